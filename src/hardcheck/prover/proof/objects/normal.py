"""The normal form of a term with function variables, with its proof.

Sums are expanded until each has one monomial, free of constant factors, and nested in a canonical order. The arguments
of calls are in normal form, so equal vectors have equal codes. A norm keeps its square unexpanded. The equations among
the hypotheses rewrite, as `theory.py` orients them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, cached_property, lru_cache, partial
from itertools import islice
from itertools import product as grid
from math import isqrt

from ....kernel.algebra.logic import Fact, eq, ge, gt
from ....kernel.algebra.polynomial import ONE, Atom, Monomial, Term, as_term, product, total
from ....kernel.algebra.quantifiers import for_all, opened
from ....kernel.algebra.terms import (
    BINDERS,
    E,
    apply,
    bind,
    body_at,
    is_integer,
    only_atom,
    root,
    sort_of,
    step,
    substitute,
    variable,
)
from ....kernel.functions import term_of
from .. import clock, quantifiers
from ..algebra import factor
from ..context import Context, Stuck, Undecided
from ..goals import Disproved, Goal, shifted
from ..library import lemma
from ..normalform import equal as equal_by_algebra
from ..normalform import fractions
from ..rewriter import Rewriter, replace_inside
from ..steps import Step, assume, combine, cut, infer, instance
from ..structure import HALF, deep_atoms, is_exponential, is_inverse, is_linear, is_root, ordered
from . import linearity, simplifications
from .known import (
    Equal,
    Known,
    chained,
    depending_on,
    function_of,
    grouped,
    is_object,
    is_plain,
    of_monomial,
    replaced,
    the_atom,
)
from .linearity import Range
from .multipliers import looks_true
from .networks import network, outermost
from .rules import Rule, Theory
from .universals import Universal, Values, arguments, sight_of

_MAX_NESTING = 60
_MAX_MATCHES = 30
_HOLE = variable("real", "%hole")
_body_at = lru_cache(maxsize=20_000)(body_at)


class Place:
    """Inside some binders, whose variables are %k0, %k1, ... `context` has their ranges and the facts on parameters."""

    def __init__(
        self, theory: Theory, context: Context, parent: Place | None = None, over: Range | None = None
    ) -> None:
        self.theory, self.parent, self.over = theory, parent, over or Range("", ())
        self.depth: int = parent.depth + 1 if parent else 0
        self.top: Place = parent.top if parent else self
        self.index = variable(sort_of(self.over.head), f"%k{self.depth - 1}")
        self.context = context.assuming(*self.over.guards(self.index)) if parent else context
        self._atoms: dict[Atom, Equal] = {}
        self._terms: dict[Term, Equal] = {}
        self._closed: dict[tuple[Range, Monomial], Equal] = {}
        self._reduced: dict[Monomial, Equal | None] = {}
        self._inner: dict[Range, Place] = {}
        self._shown: dict[Fact, Step | None] = {}
        self._signs: dict[Atom, list[Known]] = {}

    def inside(self, over: Range) -> Place:
        if over not in self._inner:
            self._inner[over] = Place(self.theory, self.context, self, over)
        return self._inner[over]

    def bind(self, body: Term) -> Term:
        return self.over.bind(self.index, body)

    def body(self, binder: Atom) -> Term:
        return _body_at(binder, as_term(self.index))

    @cached_property
    def bare(self) -> Place:
        """The same place, where no hypothesis but a symmetry rewrites."""
        if self.parent:
            return self.parent.bare.inside(self.over)
        return Place(Theory(symmetric=self.theory.symmetric), self.context)

    # Normal forms

    def known(self, known: Known) -> Known:
        return known.through(self.normal(known.term))

    def normal(self, term: Term) -> Equal:
        if term not in self._terms:
            values = {atom: self._of_atom(atom) for atom in term.atoms if atom.args}
            equal = replaced(term, {atom: each for atom, each in values.items() if each.moves})
            self._terms[term] = equal.then(self._reduce(equal.value))
        return self._terms[term]

    def _further(self, equal: Equal) -> Equal:
        if self.theory.nesting > _MAX_NESTING:
            raise Stuck
        self.theory.nesting += 1
        try:
            return equal.then(self.normal(equal.value))
        finally:
            self.theory.nesting -= 1

    def _of_atom(self, atom: Atom) -> Equal:
        if self.parent and self.index not in atom.inside:
            return self.parent._of_atom(atom)
        if atom not in self._atoms:
            clock.check()
            equal = self._of_binder(atom) if atom.head in BINDERS else self._of_norm(atom) or self._of_call(atom)
            self._atoms[atom] = equal
        return self._atoms[atom]

    def _of_call(self, atom: Atom) -> Equal:
        term = as_term(atom)
        args = [self.normal(arg) for arg in atom.args]
        args = [each.then(self.lowest_terms(each.value)) for each in args] if atom.head == "apply" else args
        if (equal := self.with_arguments(atom, args)).moves:
            return self._further(equal)
        if law := simplifications.of_call(self, atom):
            return self._further(Equal.of(term, law))
        return self._by_rules(atom) or Equal.same(term)

    def lowest_terms(self, term: Term) -> Equal:
        """Each coefficient as one fraction, where a sum of parameters is a denominator."""
        parts = []
        for monomial, weight in grouped(term).items():
            if any(is_inverse(x) and len(x.args[0].coefficients) > 1 for x in weight.atoms):
                with suppress(Stuck, Undecided):
                    (value,) = fractions([weight], Rewriter(self.context))
                    parts.append((of_monomial(monomial), Known.by(equal_by_algebra(weight, value, self.context))))
        return chained(term, term - total(weight * each.term for weight, each in parts), lambda: parts)

    @staticmethod
    def with_arguments(atom: Atom, values: Sequence[Equal]) -> Equal:
        """A call with equal first arguments."""
        equal, args = Equal.same(as_term(atom)), list(atom.args)
        for position, value in enumerate(values):
            if value.moves:
                call = apply(atom.head, *args[:position], as_term(_HOLE), *args[position + 1 :])
                args[position] = value.value
                equal = equal.then(Equal(equal.value, apply(atom.head, *args), partial(_put, call, value)))
        return equal

    def _of_binder(self, atom: Atom) -> Equal:
        term, over = as_term(atom), Range.of(atom)
        if atom.head in ("Vec", "Product"):
            return self._of_entries(atom)
        if not over.is_linear:
            return self._by_rules(atom) or Equal.same(term)
        if atom.head == "Sum" and (shorter := simplifications.shorter(self, atom)):
            return self._further(Equal.of(term, shorter))
        inner = self.inside(over)
        body = inner.normal(inner.body(atom))
        body = body.then(inner._apart(body.value))
        parts = [(weight, of_monomial(monomial)) for monomial, weight in inner.varying(body.value).items()]
        closed = [(weight, self._close(inner, monomial)) for weight, monomial in parts]
        if len(parts) == 1 and parts[0] == (ONE, body.left):
            return closed[0][1]

        def spread() -> Step:
            summands = [(ONE, body.left), *((-weight, monomial) for weight, monomial in parts)]
            return linearity.summed(over, inner.index, summands, body.step, self.context)

        def steps() -> list[tuple[Term, Known]]:
            return [(ONE, Equal(term, total(weight * each.left for weight, each in closed), spread)), *closed]

        equal = chained(term, total(weight * each.value for weight, each in closed), steps)
        return equal.then(self._reduce(equal.value))

    def varying(self, term: Term) -> dict[Monomial, Term]:
        """The coefficient of each monomial that depends on the innermost index."""
        return grouped(term, depending_on(self.index))

    def _apart(self, term: Term) -> Equal:
        """exp(u + v) as a product, where only u depends on the index."""
        values = {}
        for atom in term.atoms:
            varies = is_exponential(atom) and self.index in atom.inside
            if varies and (fixed := self.varying(atom.args[1]).get(())):
                law = instance("pow-add-real", b=E, u=fixed, v=atom.args[1] - fixed)
                values[atom] = Equal.of(as_term(atom), self.context.settle(law))
        return replaced(term, values)

    def _close(self, inner: Place, monomial: Term) -> Equal:
        """The normal form of the binder of a monomial that is in normal form, and has no constant factor."""
        (atoms,) = monomial.coefficients
        if (inner.over, atoms) not in self._closed:
            self._closed[inner.over, atoms] = self._closing(inner, monomial)
        return self._closed[inner.over, atoms]

    def _closing(self, inner: Place, monomial: Term) -> Equal:
        term, over, k = inner.bind(monomial), inner.over, inner.index
        if monomial == ONE:
            size = self.context.discharge(linearity.counted(over, k))
            return self._further(Equal.of(term, size)) if size else Equal.same(term)
        if collapsed := simplifications.collapsed(self, inner, monomial):
            return self._further(Equal.of(term, collapsed))
        nested = any(atom.head == "Sum" for atom in monomial.atoms)
        if nested and (graph := network(the_atom(term))) and graph.children:
            first = outermost(graph, self.theory.symmetric, self.theory.patterns)
            if first is not graph:
                return self._further(graph.lifted(first, self.context))
        return self._by_rules(the_atom(term)) or Equal.same(term)

    def _of_entries(self, atom: Atom) -> Equal:
        """Vectors with equal entries have equal codes, and products with equal factors are equal."""
        limits = atom.args[1:] if atom.head == "Product" else (ONE, atom.args[1])
        law = "vec-equal" if atom.head == "Vec" else lemma("product-equal")
        inner, term = self.inside(Range("Sum", limits)), as_term(atom)
        if atom.head == "Product" and all(map(is_integer, limits)) and (shorter := simplifications.shorter(self, atom)):
            return self._further(Equal.of(term, shorter))
        if not (law and all(map(is_integer, limits))):
            return Equal.same(term)
        body = inner.normal(inner.body(atom))
        if not (body := body.then(inner.lowest_terms(body.value))).moves:
            return Equal.same(term)
        k = inner.index

        def prove() -> Step:
            f, g = function_of([k], body.left), function_of([k], body.value)
            same = quantifiers.generalized(for_all(k, inner.over.guards(k), body.fact), k, body.step)
            return cut(instance(law, f=f, g=g, m=limits[0], n=limits[1]), [same])

        return Equal(term, bind(atom.head, k, body.value, *atom.args[1:]), prove)

    # Norms

    def as_square(self, term: Term) -> tuple[Place, Term] | None:
        """The place inside the sums, and the vector whose squares `term` adds up."""
        inner = self
        while (atom := only_atom(term)) and atom.head == "Sum" and Range.of(atom).is_linear:
            inner = inner.inside(Range.of(atom))
            term = inner.body(atom)
        scale, parts = factor(term)
        if inner is self or scale < 0 or (unit := _square_root(scale)) is None or any(n % 2 for _, n in parts):
            return None
        return inner, product(each ** (n // 2) for each, n in parts) * unit

    def up_to(self, outer: Place) -> list[Place]:
        """This place and those around it that lie inside `outer`, innermost first."""
        return [self, *self.parent.up_to(outer)] if self.parent and self is not outer else []

    def total(self, outer: Place, body: Term) -> Term:
        """The sum of `body` over the indices that lie inside `outer`."""
        for place in self.up_to(outer):
            body = place.bind(body)
        return body

    def summed(self, outer: Place, known: Known) -> Known:
        """From `= 0`, `>= 0` or `> 0` at each index, the same of the sum. That is strict if it has a term."""
        for place in self.up_to(outer):
            known = place._summed(known)
        return known

    def _summed(self, known: Known) -> Known:
        assert self.parent
        (op, body), context, k = known.fact, self.parent.context, self.index
        if op == ">" and (long := context.show(ge(self.over.args[1], self.over.args[0]))):
            return Known(gt(self.bind(body)), lambda: cut(linearity.positive_sum(self.over, k, known.step), [long]))
        weak = Fact(">=" if op == ">" else op, body)
        return Known(
            Fact(weak.op, self.bind(body)),
            lambda: linearity.summed(self.over, k, [(ONE, body)], combine(weak, (1, known.step)), context),
        )

    def squares(self, outer: Place, vector: Term) -> Known:
        return self.summed(outer, Known(ge(vector * vector), lambda: instance("square", u=vector)))

    def _of_norm(self, atom: Atom) -> Equal | None:
        """norm(c*v) is abs(c)*norm(v), where v is in normal form and has no constant factor."""
        if not is_root(atom) or not (square := self.as_square(atom.args[0])):
            return None
        (inner, vector), term, whole = square, as_term(atom), self.normal(atom.args[0])
        if is_plain(whole.value):
            return None
        scale, parts = factor(inner.normal(vector).value)
        indices = [place.index for place in inner.up_to(self)]
        weight = product(each**n for each, n in parts if not each.mentions(indices)) * scale
        vector = product(each**n for each, n in parts if each.mentions(indices))
        squares, law = inner.squares(self, vector), lemma("root-of-multiple")
        if squares.term == atom.args[0]:
            return self._by_rules(atom) or Equal.same(term)
        again = self.normal(weight * weight * squares.term)
        if again.value != whole.value or not law:
            return Equal.same(term)
        alike = self.with_arguments(atom, [whole.then(again.reversed())])
        value = term_of("abs", weight) * root(squares.term)
        pulled = Equal(alike.value, value, lambda: cut(instance(law, c=weight, u=squares.term), [squares.step]))
        return self._further(alike.then(pulled))

    # Monomials

    def _reduce(self, term: Term) -> Equal:
        parts = []
        for monomial, c in term.coefficients.items():
            if monomial not in self._reduced:
                self._reduced[monomial] = self._of_monomial(monomial) if len(monomial) > 1 else None
            if equal := self._reduced[monomial]:
                parts.append((as_term(Fraction(c, term.denominator)), equal))
        if not parts:
            return Equal.same(term)
        return chained(term, term - total(weight * each.term for weight, each in parts), lambda: parts)

    def _of_monomial(self, monomial: Monomial) -> Equal | None:
        for atom in ordered(set(monomial)):
            if found := self._of_product(atom, monomial):
                rest = list(monomial)
                for each in next(iter(found.left.coefficients)):
                    rest.remove(each)
                weight = of_monomial(rest)
                return self._further(chained(weight * found.left, weight * found.value, lambda: [(weight, found)]))  # noqa: B023
        return None

    def _of_product(self, atom: Atom, monomial: Monomial) -> Equal | None:
        """A simpler value for the product of `atom` with others of the monomial."""
        term, count = as_term(atom), monomial.count(atom)
        cancels = is_inverse(atom) and only_atom(atom.args[0]) in monomial
        if cancels and (law := self.use("pow-add-integer", b=atom.args[0], m=-1, n=1)):
            return Equal.of(ONE, law).reversed()
        if count < 2:
            return None
        if atom.head == "step":
            return Equal(term * term, term, lambda: instance(_idempotent(), u=atom.args[0]))
        if is_root(atom) and (law := self.use("pow-add-nonnegative", b=atom.args[0], u=HALF, v=HALF)):
            return Equal.of(atom.args[0], law).reversed()
        return self._by_rules(atom, count)

    # Hypotheses

    def _by_rules(self, atom: Atom, count: int = 1) -> Equal | None:
        for rule in self.theory.rules:
            if rule.degree == count or 1 < rule.degree < count:
                for known in self.matches(rule, atom):
                    left = as_term(atom) ** rule.degree
                    equal = chained(left, left - known.term, lambda: [(ONE, known)])  # noqa: B023
                    return self._further(equal) if count == 1 else equal
        return None

    def matches(self, rule: Rule, atom: Atom) -> Iterator[Known]:
        """The instances of the law that are about `atom`."""
        if not rule.may_match(atom):
            return
        law, term = rule.law, as_term(atom)
        sight = sight_of(term)
        if self.theory.symmetric:
            indices = list(dict.fromkeys(each for _, each in arguments(term)))
            sight = {slot: indices for triggers in law.triggers.values() for slot, _ in triggers}
        for chosen in islice(grid(*(law.candidates(x, sight) for x in law.variables)), _MAX_MATCHES):
            values = dict(zip(law.variables, chosen, strict=True))
            if rule.time and not self._unrolls(values[rule.time], atom):
                continue
            if (there := substitute(as_term(rule.pattern), values)) == term:
                yield from filter(None, [self.instance(law, values, law.body.op == "=")])
            elif atom.head == "Sum" or self.theory.symmetric:
                one, other = self.bare.normal(there), self.bare.normal(term)
                if one.value == other.value and only_atom(there) and (known := self.instance(law, values, True)):
                    yield known.through(replaced(known.term, {the_atom(there): one.then(other.reversed())}))

    def _unrolls(self, time: Term, atom: Atom) -> bool:
        index = only_atom(time)
        return bool(index and str(index.name).startswith("%k")) or not self.theory.unrolled.isdisjoint(atom.args)

    def instance(self, law: Universal, values: Values, asking: bool = False) -> Known | None:
        """None unless the guards can be shown. If `asking`, one that may or may not hold is noted."""
        guards = []
        for guard in law.guards:
            if not (shown := self.holds(fact := guard.at(values))):
                if asking and self is self.top and is_linear(fact.term) and not self.context.show(fact.negated()):
                    self.theory.undecided.append(fact)
                return None
            guards.append(shown)
        return Known(law.body.at(values), lambda: cut(law.prove(values), guards))

    # Side conditions

    def use(self, source: str | Step, **values: Term | Fraction | int) -> Step | None:
        """An instance of a theorem, if its guards can be shown."""
        law = instance(source, **values)
        premises = [self.show(fact) for fact in law.sequent.assumptions]
        return cut(law, filter(None, premises)) if all(premises) else None

    def holds(self, fact: Fact) -> Step | None:
        """A quick proof of a fact that need not be in normal form."""
        if fact in self.theory.given:
            return assume(fact)
        if atom := quantifiers.universal(fact):
            return self._of_all(fact, atom)
        if is_plain(fact.term):
            return self.context.show(fact) or self._of_parameters(fact)
        if shown := self.show(fact):
            return shown
        equal = self.normal(fact.term)
        shown = self.show(Fact(fact.op, equal.value)) if equal.moves else None
        return shown and shifted(fact, shown, equal.step)

    def _of_parameters(self, fact: Fact) -> Step | None:
        if self.theory.search and not is_linear(fact.term) and looks_true(self.context, fact):
            with suppress(Stuck, Disproved):
                return Goal(fact, self.context, self.theory.search, budget=2).solve()
        return None

    def _of_all(self, fact: Fact, atom: Atom) -> Step | None:
        over = Universal.of(Known.assumed(fact))
        if atom.head != "AllInteger" or not (limits := over.range_of(over.variables[0])):
            return None
        inner = self.inside(limits)
        guards, body = opened(atom, as_term(inner.index))
        shown = inner.holds(body) if {*guards} >= {*limits.guards(inner.index)} else None
        return shown and quantifiers.generalized(fact, inner.index, shown)

    def show(self, fact: Fact) -> Step | None:
        """A quick proof, from the signs of the atoms and the facts about them."""
        if is_plain(fact.term):
            return self.context.show(fact)
        if self.parent and not fact.term.mentions([self.index]):
            return self.parent.show(fact)
        if fact not in self._shown:
            self._shown[fact] = None
            atoms = [atom for atom in deep_atoms(fact.term) if is_object(atom)]
            lemmas = [each for each in self.theory.facts if not each.term.atoms.isdisjoint(atoms)]
            known = {each.fact: each for each in (*lemmas, *(each for atom in atoms for each in self.signs(atom)))}
            if (shown := self.context.assuming(*known).show(fact)) is not None:
                self._shown[fact] = cut(shown, (known[each].step for each in known.keys() & shown.sequent.assumptions))
        return self._shown[fact]

    def signs(self, atom: Atom) -> list[Known]:
        """What the hypotheses say of this atom alone; for a sum, the sign that its terms have."""
        if self.parent and self.index not in atom.inside:
            return self.parent.signs(atom)
        if atom not in self._signs:
            self._signs[atom] = found = list[Known]()
            found += (known for rule in self.theory.bounds for known in self.matches(rule, atom))
            if atom.head == "Sum" and Range.of(atom).is_linear:
                inner = self.inside(Range.of(atom))
                if square := self.as_square(as_term(atom)):
                    found.append(square[0].squares(self, square[1]))
                if shown := inner.show(gt(inner.body(atom))) or (None if square else inner.show(ge(inner.body(atom)))):
                    found.append(inner.summed(self, Known.by(shown)))
            elif atom.head == "Product" and all(map(is_integer, atom.args[1:])):
                k = variable("integer", "%i")
                for law in filter(None, map(lemma, ("product-positive", "product-nonnegative"))):
                    sign = instance(law, f=function_of([k], body_at(atom, as_term(k))), m=atom.args[1], n=atom.args[2])
                    if all(guards := [self.holds(each) for each in sign.sequent.assumptions]):
                        found.append(Known.by(cut(sign, filter(None, guards))))
        return self._signs[atom]


def _square_root(value: Fraction) -> Fraction | None:
    guess = Fraction(isqrt(value.numerator), isqrt(value.denominator))
    return guess if guess * guess == value else None


@cache
def _idempotent() -> Step:
    u = as_term(variable("real", "u"))
    fact, one, zero = eq(step(u) ** 2, step(u)), instance("step-one"), instance("step-zero")
    return infer("cases", ge(u), combine(fact, (step(u), one)), combine(fact, (step(u) - 1, zero)))


def _put(call: Term, value: Equal) -> Step:
    general = replace_inside(call, _HOLE, assume(eq(as_term(_HOLE), value.value)))
    return cut(infer("instance", general, [(_HOLE, value.left)]), [value.step])
