"""A fact in the notation of the statement that it arose from: with its vectors, functions and quantifiers."""

import re
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction

from ...kernel import tree
from ...kernel.algebra.logic import Fact
from ...kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term, exact_quotient
from ...kernel.algebra.quantifiers import opened
from ...kernel.algebra.terms import ALL, BINDERS, body_at, only_atom, sort_of, variable
from ...kernel.evidence import Rejected
from ...kernel.functions import term_of
from ...kernel.identity.translate import scope_of
from ...kernel.printer import show
from .algebra import factor
from .structure import fresh, has_objects, in_fixed_order, is_inverse, is_root, monomials, ordered
from .text import text

_MAX_LENGTH = 400
_SETS = {"integer": "Z", "real": "R", "function": "R^_"}


def condition_text(fact: Fact, statement: tree.Statement) -> str:
    arguments = {each.name: len(each.sources) for each in statement.bindings if isinstance(each, tree.Map)}
    typed = _as_typed(statement)
    written = typed.get(fact) or _Writer(arguments, _first_seeds(statement), typed).fact(fact)
    return written if len(written) <= _MAX_LENGTH else f"{written[:_MAX_LENGTH]} ..."


def _as_typed(statement: tree.Statement) -> dict[Fact | Term, str]:
    """The claim, and each part that is one atom or its negative, as the statement has them."""
    found: dict[Fact | Term, str] = {}
    with suppress(Rejected):
        scope = scope_of(statement)
        for node in (node for part in (statement.relation, *statement.bindings) for node in tree.walk(part)):
            # A part under a binder has names that mean nothing here.
            with suppress(Rejected, LookupError):
                if node is statement.relation and node.op in tree.RELATIONS:
                    found[scope.fact(statement.relation)] = show(node)
                elif (isinstance(node, tree.Ranged) and node.kind in tree.EXTREMES) or (
                    isinstance(node, tree.Call) and node.function in ("norm", "opnorm", "frobenius", "trace", "dot")
                ):
                    found |= {scope.term(node): show(node), -scope.term(node): f"(-{show(node)})"}
    return found


def _first_seeds(statement: tree.Statement) -> dict[str, Term | None]:
    """For each random binding, the number of seeds before its copies. None if it has no copies."""
    found: dict[str, Term | None] = {}
    before = ZERO
    for binding in statement.bindings:
        if isinstance(binding, tree.Random | tree.Law):
            found[",".join(tree.names_of(binding))] = before if binding.copies else None
            before += scope_of(statement).term(binding.copies) if binding.copies else ONE
    return found


class _Writer:
    """`arguments` says how many each function takes. Any further ones of a function variable are indices."""

    def __init__(
        self, arguments: Mapping[str, int], randoms: Mapping[str, Term | None], typed: Mapping[Fact | Term, str]
    ) -> None:
        self.arguments, self.randoms, self.typed = arguments, randoms, typed

    def fact(self, fact: Fact) -> str:
        for word, each in (("all", fact), ("any", fact.negated())):
            if each.op == ">" and (atom := only_atom(each.term)) and atom.head in ALL.values():
                x = self._bound(atom)
                guards, body = opened(atom, as_term(x))
                parts = [*in_fixed_order(guards), body if word == "all" else body.negated()]
                *others, last = [self.fact(part) for part in parts if not part.evident] or ["0 = 0"]
                return f"{word}({last} for {', '.join([f'{x.name} in {_SETS[x.head]}', *others])})"
        term = self._with_sizes(fact.term)
        left = Term({m: c for m, c in term.coefficients.items() if c > 0}, term.denominator)
        return f"{self.term(left)} {fact.op} {self.term(left - term)}"

    def _with_sizes(self, term: Term) -> Term:
        """With a name for each abs(u), which the kernel writes 2*u*step(u) - u."""
        for atom in ordered(each for each in term.atoms if each.head == "step"):
            with suppress(Rejected, LookupError):
                (u,), part = atom.args, term.by_power(atom)[1]
                size = as_term(variable("real", f"abs({self.term(u)})"))
                short = term + exact_quotient(part, 2 * u) * (size - term_of("abs", u))
                term = min(term, short, key=lambda each: len(each.coefficients))
        return term

    def term(self, term: Term, index: Atom | None = None) -> str:
        """With an `index`, the vector of these entries."""
        summands = [self._product(c, monomial, index) for c, monomial in monomials(self._with_sizes(term))]
        return " + ".join(sorted(summands, key=lambda each: each[0] == "-")).replace("+ -", "- ") or "0"

    def _product(self, c: Fraction, monomial: Term, index: Atom | None) -> str:
        (atoms,) = monomial.coefficients
        above, below = list[str](), [str(c.denominator)] * (c.denominator > 1)
        for atom in ordered(set(atoms)):
            inverted = is_inverse(atom)
            base = self._operand(atom.args[0], index) if inverted else self._atom(atom, index)
            (below if inverted else above).append(base + f"^{atoms.count(atom)}" * (atoms.count(atom) > 1))
        top = "*".join([str(abs(c.numerator))] * (abs(c.numerator) > 1 or not above) + above)
        return "-" * (c < 0) + "/".join([top, *below])

    def _operand(self, term: Term, index: Atom | None = None) -> str:
        return self.term(term, index) if only_atom(term) else f"({self.term(term, index)})"

    def _atom(self, atom: Atom, index: Atom | None) -> str:
        head, args = atom.head, atom.args
        if not has_objects(as_term(atom)):
            return text(as_term(atom))
        if as_term(atom) in self.typed:
            return self.typed[as_term(atom)]
        if head == "apply":
            name, _, gradient = str(next(iter(args[0].atoms)).name).partition("%")
            count = self.arguments.get(name, 0)
            if name in self.randoms and args[1:]:
                name, args = self._drawn(name, args)
            points = [self.term(each) for each in args[1 : count + 1]]
            indices = [self.term(each) for each in args[count + 1 :] if index is None or each != as_term(index)]
            call = f"grad({name}, {', '.join(points)})" if gradient else name + f"({', '.join(points)})" * bool(count)
            return call + f"[{', '.join(indices)}]" * bool(indices)
        if head in BINDERS:
            return self._binder(atom)
        if is_root(atom):
            inside = self.term(args[0])
            return inside[:-2] if only_atom(args[0]) and inside.endswith(")^2") else f"sqrt({inside})"
        if head == "pow":
            return f"exp({self.term(args[1])})" if text(args[0]) == "exp(1)" else "^".join(map(self._operand, args))
        if head == "inverse" and (code := only_atom(args[0])):
            rows = self._binder(code)
            matrix = re.sub(r"^\[(\w+)\[(\w+)\] for \2\]$", r"\1", rows)
            return f"inverse({matrix})[{self.term(args[1])}, {self.term(args[2])}]"
        if head == "step":
            return f"indicator({self.fact(Fact('>=', args[0]))})"
        return self.term(args[0], index) if head == "floor" else f"{head}({', '.join(map(self.term, args))})"

    def _drawn(self, name: str, args: tuple[Term, ...]) -> tuple[str, tuple[Term, ...]]:
        """A random variable's name and arguments, with the number of its copy in place of the sample point."""
        (function, point, *indices), before, names = args, self.randoms[name], name.split(",")
        seed = only_atom(point)
        copy = [seed.args[-1] - before] if seed and seed.args and before is not None else []
        if names[1:] and indices[-1].value:
            name = names[int(indices.pop().value or 1) - 1]
        return name, (function, *copy, *indices)

    def _binder(self, atom: Atom) -> str:
        if atom.head in ALL.values():
            return f"indicator({self.fact(Fact('>', as_term(atom)))})"
        x = self._bound(atom)
        body = body_at(atom, as_term(x))
        if atom.head == "Vec":
            return self.term(body, x) if self._is_vector(body, x) else f"[{self.term(body)} for {x.name}]"
        if atom.head == "Sup":
            return f"sup({x.name} for {x.name} in R, {self.fact(Fact('>=', body))})"
        if atom.head in ("Mean", "Finite"):
            return f"E({self.term(body)})" if atom.head == "Mean" else f"indicator(E(abs({self.term(body)})) < oo)"
        if atom.head == "Sum" and atom.args[1] == ONE:
            scale, parts = factor(body)
            vectors = [each for each, count in parts for _ in range(count)]
            if len(vectors) == 2 and all(self._is_vector(each, x) for each in vectors):
                u, v = self.term(vectors[0] * scale, x), self.term(vectors[1], x)
                return f"norm({u})^2" if u == v else f"dot({u}, {v})"
        return f"{atom.head}({self.term(body)}, ({', '.join([str(x.name), *map(self.term, atom.args[1:])])}))"

    def _is_vector(self, entry: Term, index: Atom) -> bool:
        """Whether `entry` is a combination of the entries of vectors at `index`."""

        def is_entry(atom: Atom) -> bool:
            name = str(next(iter(atom.args[0].atoms)).name).partition("%")[0] if atom.head == "apply" else None
            indices = atom.args[self.arguments.get(name, 0) + 1 :] if name else ()
            return indices[-1:] == (as_term(index),) and not any(arg.mentions([index]) for arg in atom.args[:-1])

        varying = ([atom for atom in monomial if index in (atom, *atom.inside)] for monomial in entry.coefficients)
        return all(len(atoms) == 1 and is_entry(atoms[0]) for atoms in varying)

    @staticmethod
    def _bound(atom: Atom) -> Atom:
        sort = sort_of(atom.head)
        names = {"integer": "ijkl", "real": "stuv", "function": "zwv"}[sort]
        options = (fresh(variable(sort, name), as_term(atom)) for name in names)
        return min(options, key=lambda x: len(str(x.name)))
