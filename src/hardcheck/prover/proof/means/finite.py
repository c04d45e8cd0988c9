"""That a function has a finite mean: it is tame, or else it lies below those that the statement takes to be finite."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial, reduce

from ....kernel.algebra.logic import ge, gt
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Monomial, Term, as_term
from ....kernel.algebra.quantifiers import opened
from ....kernel.algebra.terms import apply, body_at, inverse, is_integer, only_atom, substitute, variable
from .. import clock
from ..algebra import factor, lowest_terms
from ..context import Context, Stuck, context_of
from ..goals import Goal
from ..objects.known import Equal, grouped, of_monomial, the_atom
from ..objects.linearity import Range
from ..quantifiers import specialized, universal
from ..setting import lambdas
from ..steps import Step, combine, cut, instance
from ..structure import HALF, deep_atoms, is_exponential, is_root, ordered, variables_of
from . import maxima, products, tame
from .planes import finite_in_plane
from .space import has, settled
from .tame import Tame
from .theorems import Finite, added_up, exp, indices, size, size_above, square, stored, within_one
from .values import Values

_SEED, _RATE = variable("real", "%s"), variable("real", "%r")
_MAX_DEPTH = 8
# Finite functions, each with the way to prove it.
Assumed = dict[Term, Callable[[], Step]]
# The calls that are finite or tame by their own laws, and never need the plane of an isotropic vector.
_ELEMENTARY = {"apply", "function", "real", "integer", "bound", "Sum", "Product", "Sup", "pow", "e", "step", "floor"}


class Finiteness(Values):
    def __init__(self, goal: Goal) -> None:
        super().__init__(goal)
        self.rules = Finite(self.point)
        self._finite: dict[tuple[Term, Context], Step | None] = {}
        self._tame: dict[tuple[Atom, Context], Tame | None] = {}
        self._open: list[Term] = []

    def finite(self, body: Term, context: Context) -> Step:
        """For a function whose own means are in normal form."""
        clock.check()
        if (body, context) not in self._finite:
            if body in self._open or len(self._open) > 2 * _MAX_DEPTH:
                raise Stuck
            self._open.append(body)
            try:
                found = next(filter(None, map(_attempt, self._ways(body, context))), None)
            finally:
                self._open.pop()
            if found is None and self._open:  # It may only have failed for want of what is being shown.
                raise Stuck
            self._finite[body, context] = found
        if step := self._finite[body, context]:
            return step
        raise Stuck

    def combination(self, parts: Sequence[tuple[Term, Term]], context: Context) -> Step:
        steps = (self.rules.scaled(self.finite(body, context), weight) for weight, body in parts if weight)
        return reduce(self.rules.added, steps) if any(weight for weight, _ in parts) else self.rules.constant(ZERO)

    def by_equal(self, equal: Equal, context: Context) -> Step:
        step = self.finite(equal.value, context)
        return self.rules.equal(step, equal.step) if equal.moves else step

    def _ways(self, body: Term, context: Context) -> Iterator[Callable[[], Step | None]]:
        if body == ONE:
            yield lambda: instance("finite-one")
            return
        if (simple := self.simple(body, context)).moves:
            yield partial(self.by_equal, simple, context)
            return
        groups, known = grouped(body, self.varies), self._known(body, context)
        yield from (each for other, each in known if other == body)
        if len(groups) != 1 or ONE not in groups.values():
            for other, each in known:
                yield partial(self._less, body, other, each, context)
            yield lambda: self.combination([(weight, of_monomial(each)) for each, weight in groups.items()], context)
            return
        (monomial,) = groups
        if not all(_ELEMENTARY.issuperset(x.head for x in (atom, *atom.inside)) for atom in monomial):
            yield partial(finite_in_plane, self, body, context)
        yield lambda: (found := self.tame(body, context)) and found.finite()
        yield partial(self._without_bounded, monomial, context)
        yield from (partial(self._solved, monomial, *each, context) for each in known)
        yield partial(self._of_series, monomial, context)
        yield partial(self._by_squares, monomial, context)
        yield partial(finite_in_plane, self, body, context)
        yield partial(self._dominated, body, known, context)

    # What the statement assumes

    def _known(self, body: Term, context: Context) -> list[tuple[Term, Callable[[], Step]]]:
        """Finite functions that may bear on `body`: those assumed, at its indices and seeds, and their roots."""
        subjects = self.randoms & {*variables_of(body)}
        found: Assumed = {}
        for fact in self.finite_facts:
            if not fact.fact.term.mentions(subjects):
                continue
            for step in self._instances(fact, body, context):
                for moved in self._copies(step, body, context):
                    inner = self.normal(self.rules.body(moved), context)
                    equal = inner.then(self.simple(inner.value, context))
                    found[equal.value] = partial(self._restated, moved, equal)
                    found |= self._roots(inner.value, partial(self._restated, moved, inner), context)
                    found |= self._summands(equal.value, found[equal.value], body, context)
        return list(found.items())

    def _restated(self, step: Step, equal: Equal) -> Step:
        return self.rules.equal(step, equal.reversed().step) if equal.moves else step

    def _instances(self, step: Step, body: Term, context: Context) -> Iterator[Step]:
        if not (quantifier := universal(step.fact)):
            found = step.fact.op == ">" and only_atom(step.fact.term) and settled(step, context)
            yield from [found] if found else []
        elif quantifier.head == "AllInteger":
            places = (arg for x in deep_atoms(body) if x.head == "apply" and self.varies(x) for arg in x.args[2:])
            for i in dict.fromkeys((*filter(is_integer, places), *self._indices(body))):
                yield from self._instances(specialized(step, i), body, context)
        elif quantifier.head == "AllReal":
            pattern = opened(quantifier, as_term(_RATE))[1].term
            if atom := only_atom(pattern):
                for rate in self.rates(body_at(atom, as_term(self.point)), body, _RATE):
                    yield from self._instances(specialized(step, rate), body, context)

    @staticmethod
    def _indices(body: Term) -> list[Term]:
        return [as_term(x) for x in variables_of(body) if x.head == "integer"] or [ONE]

    def rates(self, pattern: Term, body: Term, rate: Atom) -> Iterator[Term]:
        """The values of `rate` at which an exponential of `pattern` has a term of one of `body`."""
        for own in (atom for atom in pattern.atoms if is_exponential(atom) and rate in atom.inside):
            for monomial, weight in grouped(own.args[1].by_power(rate).get(1, ZERO), self.varies).items():
                for other in (
                    atom for atom in ordered(body.atoms) if is_exponential(atom) and monomial and weight.value
                ):
                    if found := grouped(other.args[1], self.varies).get(monomial):
                        yield found / (weight.value or 1)

    def _copies(self, step: Step, body: Term, context: Context) -> Iterator[Step]:
        """The same of each seed of `body` that has the same law."""
        yield step
        own = self.rules.body(step)
        if len(seeds := self.seeds(own) or []) != 1 or not (there := self.law("Finite", None, seeds[0], context)):
            return
        function = lambdas([_SEED], substitute(own, {seeds[0]: as_term(_SEED)}))
        for seed in self.seeds(body) or ():
            here = self.law("Finite", None, seed, context) if seed is not seeds[0] else None
            if here:
                parts = (1, step), (-1, specialized(there, function)), (1, specialized(here, function))
                if (moved := added_up(">", *parts)).fact == self.rules.fact(substitute(own, {seeds[0]: as_term(seed)})):
                    yield moved

    def _roots(self, body: Term, prove: Callable[[], Step], context: Context) -> Assumed:
        """If it is a power, the lower ones."""
        scale, parts = factor(body)
        if len(parts) != 1 or len(parts[0][0].coefficients) == 1:
            return {}
        ((base, count),), x = parts, as_term(_SEED)

        def lower(n: int) -> Step:
            top = self.rules.added(
                instance("finite-one"), self._of_size(self.rules.scaled(prove(), as_term(1 / scale)))
            )
            facts = (ge(1 + size(x**count), sign * x**n) for sign in (1, -1))
            bounds = [instance(self.alone(fact, context_of(())), **{"%s": base}) for fact in facts]
            return self.rules.below(top, base**n, bounds)

        return {
            self.simple(base**n, context).value: partial(lower, n)
            for n in range(1, count)
            if not self.simple(base**n, context).moves
        }

    def _summands(self, whole: Term, prove: Callable[[], Step], body: Term, context: Context) -> Assumed:
        """If it is a sum of squares, those at the indices of `body`."""
        if not (series := only_atom(whole)) or series.head != "Sum" or not self._from_one(series):
            return {}
        _, k, summand, inside = self.opened(series, context, body)
        if not (sign := self.evidently(ge(summand), inside)):
            return {}

        def at(i: Term) -> Step:
            above, term = products.one_term(k, i, series.args[2], sign, context), substitute(summand, {k: i})
            below = added_up(">=", (1, above), (2, self.everywhere(ge(term), context)))
            return self.rules.below(prove(), term, [above, below])

        found: Assumed = {}
        for i in self._indices(body):
            if context.show(ge(i, 1)) and context.show(ge(series.args[2], i)):
                term = substitute(summand, {k: i})
                found |= {term: partial(at, i)} | self._roots(term, partial(at, i), context)
        return found

    def _of_size(self, step: Step) -> Step:
        body = self.rules.body(step)
        sign = 2 * apply("step", body) - 1
        return self.rules.multiple(step, sign, ONE, [self.context.need(ge(1, side * sign)) for side in (1, -1)])

    def _less(self, body: Term, other: Term, prove: Callable[[], Step], context: Context) -> Step | None:
        """Take away a multiple of a finite function, if that removes all its terms."""
        own, theirs = grouped(body, self.varies), grouped(other, self.varies)
        shared = [monomial for monomial in theirs if monomial]
        if len(shared) < 2 or not own.keys() >= {*shared}:
            return None
        weight, divisor = lowest_terms(own[shared[0]], theirs[shared[0]])
        rest = body - other * (weight := weight / (divisor.value or 1))
        if not grouped(rest, self.varies).keys().isdisjoint(shared):
            return None
        multiple = self.rules.scaled(prove(), weight)
        return self.rules.added(multiple, self.finite(rest, context)) if rest else multiple

    def _solved(self, monomial: Monomial, other: Term, prove: Callable[[], Step], context: Context) -> Step | None:
        """One term of a finite function, whose other terms are finite."""
        weight, body = grouped(other, self.varies).get(monomial), of_monomial(monomial)
        law = weight and context.use("pow-add-integer", b=weight, m=-1, n=1)
        if not (weight and law):
            return None
        rest = weight * body - other
        step = self.rules.added(prove(), self.finite(rest, context)) if rest else prove()
        return self.rules.equal(self.rules.scaled(step, inverse(weight)), added_up("=", (body, law)))

    def _without_bounded(self, monomial: Monomial, context: Context) -> Step | None:
        for place, atom in enumerate(monomial):
            if ends := self._ends(atom, context):
                term = as_term(atom)
                low, high = term - ends[0].fact.term, term + ends[1].fact.term
                sizes = [[instance(size_above(sign), u=end) for sign in (1, -1)] for end in (low, high)]
                halves = [[(HALF, each) for each in pair] for pair in sizes]
                above = added_up(">=", (1, ends[1]), (1, sizes[1][0]), *halves[0])
                below = added_up(">=", (1, ends[0]), (1, sizes[0][1]), *halves[1])
                rest = self.finite(of_monomial(monomial[:place] + monomial[place + 1 :]), context)
                return self.rules.multiple(rest, term, size(low) + size(high), [above, below])
        return None

    def _ends(self, atom: Atom, context: Context) -> Sequence[Step] | None:
        """That it lies between two numbers."""
        term = as_term(atom)
        if atom.head in ("step", "sin", "cos", "tanh", "erf", "Phi"):
            low, high = context.show(ge(term)) or context.show(ge(term, -1)), context.show(ge(1, term))
            return (low, high) if low and high else None
        if bounds := self.sign_bounds(atom, context):
            return bounds
        if atom.head not in ("apply", "floor"):
            return None
        return self.interval(term, context) or self._on_sphere(atom, context)

    def _on_sphere(self, atom: Atom, context: Context) -> list[Step] | None:
        """An entry of a unit vector."""
        for law in self.support(as_term(atom), context):
            series = only_atom(law.fact.term + 1) if law.fact.op == "=" else None
            if series and series.head == "Sum" and self._from_one(series):
                (_, k, body, _), x = self.opened(series, context, as_term(atom)), as_term(atom)
                entry = apply("apply", *atom.args[:-1], as_term(k))
                if body == entry * entry:
                    top = products.one_term(k, atom.args[-1], series.args[2], square(entry), context)
                    return within_one(x, added_up(">=", (1, top), (-1, law)))
        return None

    def _of_series(self, monomial: Monomial, context: Context) -> Step | None:
        series = next((x for x in ordered(monomial) if x.head == "Sum" and self._from_one(x)), None)
        if series is None:
            return None
        over, k, _, inside = self.opened(series, context, of_monomial(monomial))
        gathered = self.gathered(monomial, series, k, context)
        step = self.rules.series(k, over.args[1], self.finite(body_at(the_atom(gathered.value), as_term(k)), inside))
        return self.rules.equal(step, gathered.step)

    def _from_one(self, binder: Atom) -> bool:
        return binder.args[1] == ONE and is_integer(binder.args[2]) and not binder.args[2].mentions([self.point])

    def _by_squares(self, monomial: Monomial, context: Context) -> Step | None:
        atoms = ordered(monomial)
        if len(set(atoms)) < 2 or len(self._open) > _MAX_DEPTH or len(atoms) > 4:
            return None
        count = atoms.count(atoms[0])
        left, right = of_monomial(atoms[:count]), of_monomial(atoms[count:])
        return self.rules.product([self.finite(each * each, context) for each in (left, right)], left, right)

    def _dominated(self, body: Term, known: Sequence[tuple[Term, Callable[[], Step]]], context: Context) -> Step | None:
        """By 1 and one finite function, in size."""
        for other, prove in known if not has(body, "Sum", "Product", "Sup") else ():
            if {*self.draws(body)} <= {*self.draws(other)} and not has(other, "Sum", "Product", "Sup"):
                with suppress(Stuck):
                    bounds = [self.everywhere(ge(1 + size(other), sign * body), context) for sign in (1, -1)]
                    return self.rules.below(
                        self.rules.added(instance("finite-one"), self._of_size(prove())), body, bounds
                    )
        return None

    # Tame functions

    def tame(self, body: Term, context: Context) -> Tame | None:
        terms = []
        for monomial, weight in grouped(body, self.varies).items():
            factors = [self._tame_atom(atom, context) for atom in monomial]
            factors += [tame.constant(self.point, weight)] if weight != ONE or not monomial else []
            if not all(factors):
                return None
            terms.append(reduce(Tame.times, filter(None, factors)))
        return reduce(Tame.plus, terms) if terms else tame.constant(self.point, ZERO)

    def _tame_atom(self, atom: Atom, context: Context) -> Tame | None:
        if (atom, context) not in self._tame:
            self._tame[atom, context] = None
            with suppress(Stuck):
                self._tame[atom, context] = self._tame_afresh(atom, context)
        return self._tame[atom, context]

    def _between(self, term: Term, bounds: Sequence[Step], context: Context) -> Tame | None:
        low, high = self.tame(term - bounds[0].fact.term, context), self.tame(term + bounds[1].fact.term, context)
        return low and high and low.up_to(high, term, bounds)

    def _exponentials(self, term: Term, context: Context) -> tuple[Step, Term | None] | None:
        """For a variable with a named law, that its exponentials are finite, and the rate below which they are."""
        for draw in self.draws(term):
            for family in self.laws.get(("AllReal", self.subject(draw)), ()):
                law = family.at((self.seeds(term) or [self.point])[0], context)
                guards, fact = opened(the_atom(law.fact.term), as_term(_RATE)) if law else ([], None)
                if law and fact == self.rules.fact(exp(as_term(_RATE) * term)):
                    return law, guards[0].term + as_term(_RATE) if guards else None
        return None

    def _tame_afresh(self, atom: Atom, context: Context) -> Tame | None:
        term = as_term(atom)
        if ends := self._ends(atom, context):
            return self._between(term, ends, context)
        if found := self._exponentials(term, context):
            light = tame.light(self.point, term, found[1] or ONE, found[0])
            return light._replace(step=cut(light.step, [context.need(gt(found[1] or ONE))]))
        if atom.head in ("Sum", "Product") and self._from_one(atom):
            _, k, body, inside = self.opened(atom, context)
            return (each := self.tame(body, inside)) and each.series(atom.head, k, atom.args[2], term)
        if is_exponential(atom):
            return self._tame_exponential(atom, context)
        if is_root(atom):
            (base, _), sign = atom.args, self.everywhere(ge(atom.args[0]), context)
            law = cut(instance("pow-add-nonnegative", b=base, u=atom.args[1], v=atom.args[1]), [sign])
            above = combine(ge(1 + base, term), (1, square(term - HALF)), (1, law))
            return self._between(term, [self.everywhere(ge(term), context), above], context)
        plane = tame.by_moments(
            self.point, term, lambda body, sign: finite_in_plane(self, body, context.assuming(sign))
        )
        return plane or self._by_extreme(atom, context) or self._by_unit(atom, context)

    def _by_unit(self, atom: Atom, context: Context) -> Tame | None:
        """One that the support keeps between -1 and 1, such as an entry of a unit vector."""
        term = as_term(atom)
        if not self.support(term, context):
            return None
        return self._between(term, [self.everywhere(ge(1, side * term), context) for side in (-1, 1)], context)

    def _by_extreme(self, atom: Atom, context: Context) -> Tame | None:
        """A function of a maximum over 1..n is one of n values, so the sum of 1 and their squares bounds it."""
        term = as_term(atom)
        tops = [x for x in deep_atoms(term) if x.head == "Sup" and self.varies(x)]
        k = self.variable("integer", context, term)
        if len(tops) != 1 or not (found := maxima.candidates(tops[0], k)):
            return None
        value, count = found
        each = substitute(term, {tops[0]: value})
        inside, bound = context.assuming(*indices(k, count)), Range.up_to(count).bind(k, 1 + each * each)
        above = products.one_term(k, as_term(k), count, combine(ge(1 + each * each), (1, square(each))), inside)
        bounds = []
        for side in (1, -1):
            there = combine(ge(bound, -side * each), (1, above), (1, square(each + side * HALF)))
            bounds.append(maxima.attained(tops[0], k, ge(bound, -side * term), there, context))
        return self._between(term, bounds, context)

    def _tame_exponential(self, atom: Atom, context: Context) -> Tame | None:
        term = as_term(atom)
        if (simple := self.simple(term, context)).moves:
            return (found := self.tame(simple.value, context)) and found.equal(simple.step)
        if whole := self.as_product((atom,), context):
            return (found := self.tame(whole[3].value, context)) and found.equal(whole[3].step)
        groups = grouped(atom.args[1], self.varies)
        (monomial, weight), *others = groups.items()
        if others or len(monomial) != 1:
            return self._by_unit(atom, context)
        x = of_monomial(monomial)
        if (law := self._exponentials(x, context)) and law[1] is None:
            return tame.exponential(self.point, x, weight, law[0])
        if ends := self._ends(monomial[0], context):
            values = {"a": x - ends[0].fact.term, "b": x + ends[1].fact.term, "x": x, "t": weight}
            above = cut(instance(stored("exponential-on-an-interval"), **values), ends)
            return self._between(term, [context.need(ge(term)), above], context)
        return self._by_extreme(atom, context) or self._by_unit(atom, context)


def _attempt(way: Callable[[], Step | None]) -> Step | None:
    with suppress(Stuck):
        return way()
    return None
