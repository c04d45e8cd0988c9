"""Replay a proof: a list of terms, and a list of steps, each of which may refer to earlier ones only."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from .. import functions
from ..algebra.logic import OPS, Fact, Sequent, conclude
from ..algebra.polynomial import Atom, Term, as_term, product, total
from ..algebra.terms import BINDERS, FAMILIES, PRIMITIVES, VARIABLES, apply, bind, variable, variables_in
from ..evidence import Certificate, Established, Json, integer, number_text, rational, require
from ..printer import show
from ..tree import ESTIMATES, Statement
from ..treejson import decode
from ..witness import CONSTANT, decode_witness, value_text
from . import enclosure, operators, rules, sampling
from .operators import Inference
from .translate import at_witness, translate

# How an argument is stored: a kind, a list of any length of one shape, or a tuple with a shape for each place.
Shape = str | list[Any] | tuple[Any, ...]


def _given(inference: Callable[..., Inference]) -> Callable[..., Sequent]:
    """The rule whose last argument lists the proofs of what an inference needs."""
    return lambda *args: inference(*args[:-1]).given(args[-1])


_VALUES: Shape = [("atom", "term")]
_COMBINATION: Shape = [("term", "atom")]
RULES: dict[str, tuple[Callable[..., Sequent], tuple[Shape, ...]]] = {
    "axiom": (rules.axiom, ("name",)),
    "assume": (rules.assume, ("fact",)),
    "cut": (rules.cut, ("step", ["step"])),
    "instance": (rules.instance, ("step", _VALUES)),
    "rewrite": (rules.rewrite, ("step", "atom", "term", "fact", ["fact"])),
    "cases": (rules.cases, ("fact", "step", "step")),
    "absurd": (rules.absurd, ("step", "fact")),
    "combine": (rules.combine, ("fact", [("term", "step")])),
    "multiply": (rules.multiply, ("fact", "term", ["step"])),
    "reduce": (rules.reduce, ("term", [("atom", "step", "step", ["term"])])),
    "hypothesis": (rules.hypothesis, ("fact", ["fact"], "term", _VALUES)),
    "induction": (rules.induction, ("step", ["fact"], "term")),
    "empty": (operators.empty, ("atom",)),
    "last": (operators.last, ("atom",)),
    "split": (operators.split, ("atom", "term")),
    "unfold": (operators.unfold, ("atom",)),
    "telescope": (operators.telescope, (_COMBINATION, "atom", "term", "term", "term", "step")),
    "stein": (_given(operators.by_parts), (_COMBINATION, ["atom"], ["term"], "term", ["step"])),
    # Version 2
    "stein>=": (_given(partial(operators.by_parts, op=">=")), (_COMBINATION, ["atom"], ["term"], "term", ["step"])),
    "specialize": (rules.specialize, ("atom", "term")),
    "generalize": (_given(operators.generalizing), ("atom", "atom", ["step"])),
    "monotone": (_given(operators.mean_value), ("name", "term", "atom", "term", "term", ["step"])),
    "converges": (_given(operators.converging), ("atom", "atom", ["step"])),
    "project": (_given(sampling.projecting), ("name", "atom", ["term"], ["term"], ["atom"], "term", ["step"])),
    "enclose": (enclosure.enclose, ("fact", [("atom", "term", "term")], "count", ["count"])),
}
_ARITY = {name: each.arity for name, each in functions.TABLE.items() if not each.term}
_ARITY |= PRIMITIVES | FAMILIES | functions.PIECES

_TRUSTED_TABLE = "the kernel's table of definitions"
_TRUSTED_DERIVATIVES = "the kernel's rules of differentiation"
_TRUSTED_MEASURES = {
    "Integral": "the fundamental theorem of calculus, for smooth functions on a closed interval",
    "Tail": "the fundamental theorem of calculus on a half line, for smooth functions that tend to 0",
    "Series": "telescoping of an infinite series, for terms that tend to 0",
    "Normal": "Stein's rule for Normal, for smooth functions of at most exponential growth",
    "HalfNormal": "Stein's rule for Normal on the half line, for smooth functions of at most exponential growth",
    "SphereCoord": "Stein's rule for SphereCoord, for smooth functions on [-1, 1]",
    "HalfSphereCoord": "Stein's rule for SphereCoord on [0, 1], for smooth functions",
    "Chi": "Stein's rule for Chi, for smooth functions of at most exponential growth",
    "Binomial": "Stein's rule for Binomial",
}
_CONTINUOUS = _TRUSTED_MEASURES.keys() - {"Binomial", "Series"}
_TRUSTED_RULES = {
    "monotone": "the mean value theorem",
    "enclose": "the kernel's interval arithmetic",
    "stein>=": "that an integrable function with no negative value has no negative integral",
    "converges": "that a series or an integral converges if its terms fall fast enough",
    "project": "the law of a Gaussian or spherical vector in a plane",
}


def check_proof(certificate: Certificate) -> Established:
    """Check that the statement has a value at each point of its domain, and holds there; and any "witness"."""
    statement, replay = decode(certificate["statement"]), _Replay.of(certificate)
    options = certificate.get("links", [{}] * len(statement.links))
    text = f"proved: {show(statement)}"
    for link, chosen in zip(statement.links, options, strict=True):
        constant = rational(chosen["constant"]) if link.relation.op in ESTIMATES else None
        demands, claim = translate(link, chosen.get("ways", ()), constant)
        require(all(map(replay.shows, demands)), "no step shows that the statement has a value on its whole domain")
        require(replay.shows(claim), "no step proves the statement")
        text += "" if constant is None else f"; {link.relation.op} holds with the constant {number_text(constant)}"
        if "witness" in certificate:
            inside = at_witness(link, decode_witness(certificate["witness"]), False, chosen.get("ways", ()))
            require(all(map(replay.shows, inside)), "no step shows that the witness lies in the domain")
    return Established("proved", text, statement=statement, trusted=replay.trusted(statement))


def check_counterexample(certificate: Certificate) -> Established:
    """Check that the witness lies in the domain, and that one link has a value there and is false."""
    statement, replay = decode(certificate["statement"]), _Replay.of(certificate)
    link = dict(enumerate(statement.links))[integer(certificate.get("link", 0))]
    witness = decode_witness(certificate["witness"])
    goals = at_witness(link, witness, True, certificate.get("ways", ()))
    require(all(map(replay.shows, goals)), "no step shows that the witness is in the domain, and refutes the statement")
    where = ", ".join(f"{name} = {value_text(given)}" for name, given in witness.items())
    where = f" at {where}" * bool(where) + f", for each constant {CONSTANT}" * (link.relation.op in ESTIMATES)
    return Established("refuted", f"{show(statement)} is false{where}", statement, trusted=replay.trusted(statement))


def _renamed(sequent: Sequent) -> Sequent:
    """With the variables name#i of each name numbered afresh, in their order, so that no counter's values matter."""
    numbered = []
    for x in variables_in(sequent.fact.term, *(fact.term for fact in sequent.assumptions)):
        name, _, number = str(x.name).partition("#")
        numbered += [(name, int(number), x)] if name and number.isdecimal() else []
    ranks: Counter[str] = Counter()
    values = {}
    for name, _, x in sorted(numbered, key=lambda each: each[1]):
        values[x] = as_term(variable(x.head, f"{name}#{ranks[name]}"))
        ranks[name] += 1
    return conclude(sequent.fact.at(values), (fact.at(values) for fact in sequent.assumptions))


class _Replay:
    def __init__(self) -> None:
        self.terms: list[Term] = []
        self.steps: list[Sequent] = []
        self.used: set[str] = set()  # Rules, and the measures that they were used on.
        self._proved: dict[Fact, list[Sequent]] = {}

    @classmethod
    def of(cls, certificate: Certificate) -> "_Replay":
        replay = cls()
        for entry in certificate["terms"]:
            replay.add_term(entry)
        for entry in certificate["steps"]:
            replay.add_step(entry)
        return replay

    def shows(self, goal: Sequent) -> bool:
        if any(step.covers(goal) for step in self._proved.get(goal.fact, ())):
            return True
        goal, alike = _renamed(goal), (step for step in self.steps if step.fact.op == goal.fact.op)
        return any(_renamed(step).covers(goal) for step in alike if not step.hypotheses)

    def trusted(self, statement: Statement) -> tuple[str, ...]:
        differentiates = "diff(" in show(statement) or not self.used.isdisjoint({*_CONTINUOUS, "monotone", "enclose"})
        more = [description for name, description in (_TRUSTED_MEASURES | _TRUSTED_RULES).items() if name in self.used]
        return _TRUSTED_TABLE, *[_TRUSTED_DERIVATIVES] * differentiates, *more

    def add_term(self, entry: Json) -> None:
        head, *rest = entry
        if head in VARIABLES:
            (name,) = rest
            require(isinstance(name, str), "a variable's name is not text")
            term = as_term(variable(head, name))
        elif head == "+":
            term = total(product(self._read(["term"], factors)) * rational(c) for c, *factors in rest)
        elif head in BINDERS:
            bound = self._read("atom", rest[0])
            require(bound.head in VARIABLES, "only a variable can be bound")
            term = bind(head, bound, *self._read(["term"], rest[1:]))
        else:
            known = len(rest) > 1 if head == "apply" else _ARITY.get(head) == len(rest)
            require(known, "unknown function, or the wrong number of arguments")
            term = apply(head, *self._read(["term"], rest))
        self.terms.append(term)

    def add_step(self, entry: Json) -> None:
        name, *stored = entry
        rule, shapes = RULES[name]
        arguments = self._read(shapes, stored)
        self.steps.append(rule(*arguments))
        self._proved.setdefault(self.steps[-1].fact, []).append(self.steps[-1])
        self.used.add(name)
        if name.startswith("stein"):
            self.used.update(atom.head for _, each in arguments[0] for atom in (each, *each.inside))

    def _read(self, shape: Shape, data: Json) -> Any:
        if isinstance(shape, list):
            return [self._read(shape[0], each) for each in data]
        if isinstance(shape, tuple):
            return tuple(self._read(part, each) for part, each in zip(shape, data, strict=True))
        if shape == "name":
            return data
        if shape == "fact":
            op, term = data
            return Fact(OPS[OPS.index(op)], self._read("term", term))
        require(integer(data) >= 0, "a reference is negative")
        if shape == "count":
            return data
        if shape == "step":
            return self.steps[data]
        return self.terms[data] if shape == "term" else _only_atom(self.terms[data])


def _only_atom(term: Term) -> Atom:
    (atom,) = term.atoms
    require(term == as_term(atom), "expected an atom")
    return atom
