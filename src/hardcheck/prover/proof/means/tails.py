"""Bounds on probabilities and on exponential moments: Markov, Chebyshev, Cantelli, Hoeffding and Chernoff."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from ....kernel.algebra.logic import ge, gt
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term, total
from ....kernel.algebra.terms import apply, inverse, only_atom, substitute, variable
from ..algebra import lowest_terms
from ..context import Context, Stuck, context_of
from ..normalform import fractions
from ..objects.known import Equal, Known, grouped, of_monomial, replaced, the_atom
from ..objects.linearity import Range
from ..quantifiers import specialized, universal
from ..rewriter import Rewriter
from ..setting import lambdas
from ..steps import Step, assume, combine, cut, infer, instance, multiply, noted
from ..structure import deep_atoms, is_exponential, ordered
from . import maxima, products
from .bounds import Bounds, Source
from .named import cancelled
from .products import certain
from .space import settled
from .theorems import added_up, exp, for_each, given, indices, size, stored

_X, _T = variable("real", "%x"), variable("real", "%t")
_SEED = variable("real", "%s")
# A bound on the mean of an exponential at one seed: from the exponent, another and the proof.
OneSeed = Callable[[Term, Context], tuple[Term, Step]]


class Tails(Bounds):
    def tails(self) -> Iterator[Source]:
        events = dict.fromkeys(atom for body in self.bodies for atom in ordered(body.atoms) if atom.head == "step")
        for atom in (atom for atom in events if {as_term(atom), 1 - as_term(atom)} & {*self.bodies}):
            sides = sorted((1, -1), key=lambda side: _event(side * atom.args[0], side) != self._typed(atom))
            for side in sides:
                yield from self._tails(side * atom.args[0], side)
        for body in self.bodies:
            if found := products.as_exponential(body, self.context):
                yield partial(self._moment, found[0])
            elif (top := only_atom(body)) and top.head == "Sup":
                yield partial(self._maximal, top)

    def _typed(self, atom: Atom) -> Term:
        return next(body for body in self.bodies if body in (as_term(atom), 1 - as_term(atom)))

    def _tails(self, margin: Term, side: int) -> Iterator[Source]:
        """Upper bounds on the chance that `margin` is at least 0, or above 0 if `side` is -1."""
        inner = self._absolute(margin)
        first = any(map(is_exponential, deep_atoms(self.goal.fact.term)))
        yield from [partial(self._multiplicative, margin, side)] * (first and inner is None)
        yield from [partial(self._chernoff, margin, side, inner)] * first
        level = inner[0] * size(inner[1]) - margin if inner is not None else -grouped(margin, self.varies).get((), ZERO)
        levels = [level] if inner is not None else [level, -self.value(margin)]
        for level in dict.fromkeys(levels):
            for n in (1, 2, 4):
                if self.in_sight((margin + level) ** n):
                    yield partial(self._markov, margin, side, level, n)
        if inner is None and self.in_sight(margin * margin):
            yield partial(self._cantelli, margin, side)
        yield from [partial(self._chernoff, margin, side, inner)] * (not first)

    def _absolute(self, margin: Term) -> tuple[Term, Term] | None:
        """The a and u such that `margin` is a * |u| less a constant."""
        for atom in (atom for atom in ordered(margin.atoms) if atom.head == "step" and self.varies(atom)):
            top, bottom = lowest_terms(margin.by_power(atom).get(1, ZERO), 2 * atom.args[0])
            scale = top / (bottom.value or 1)
            if not (margin - scale * size(atom.args[0])).mentions([self.point]) and not scale.mentions([self.point]):
                return scale, atom.args[0]
        return None

    def _in_general(self, gap: Term, values: dict[Atom, Term], known: list[Step], *facts: Term) -> Step:
        """An inequality between numbers, of which `facts` are at least 0, at these values."""
        general = self.alone(ge(gap), context_of(tuple(map(ge, facts))))
        return cut(infer("instance", general, list(values.items())), known)

    def _markov(self, margin: Term, side: int, level: Term, n: int) -> list[Step]:
        x, t, value = as_term(_X), as_term(_T), margin + level
        known = [self.solve(ge(level), self.context, self.signs)] if n > 1 else []
        known += [self.everywhere(ge(value), self.context, self.signs)] if n == 1 else []
        pointwise = self._in_general(
            x**n - t**n * _event(x - t, side), {_X: value, _T: level}, known, x if n == 1 else t
        )
        step = self.averaged([(ONE, value**n), (-(level**n), _event(margin, side))], self.context, pointwise)
        return [noted(step, lambda: "Chebyshev's inequality." if n == 2 else "Markov's inequality.")]

    def _cantelli(self, margin: Term, side: int) -> list[Step]:
        """The event lies below (1 + t * margin)^2 for each t >= 0."""
        context, event = self.context, _event(margin, side)
        gap = self.solve(ge(-self.value(margin)), context, self.signs)
        x, t = as_term(_X), as_term(variable_t := self.variable("real", context, margin))
        pointwise = self._in_general((1 + as_term(_T) * x) ** 2 - _event(x, side), {_X: margin, _T: t}, [], as_term(_T))
        parts = [(t * t, margin * margin), (2 * t, margin), (ONE, 1 - event)]
        rising = self.averaged(parts, context.assuming(ge(t)), pointwise)
        leading, rest = (self.averaged([(ONE, body)], context) for body in (margin * margin, 1 - event))
        slope, bend = multiply(">=", [assume(gt(-t)), gap]), multiply(">=", [assume(gt(-t))] * 2 + [leading])
        falling = combine(rising.fact, (1, bend), (2, slope), (1, rest))
        step = self.discriminant(variable_t, infer("cases", ge(t), rising, falling), leading)
        return [noted(step, lambda: "Cantelli's inequality, which is the second moment method."), gap]

    def _chernoff(self, margin: Term, side: int, inner: tuple[Term, Term] | None) -> list[Step]:
        """The event lies below exp(t * margin). The bound on the mean of that is least at one t."""
        t = as_term(rate := self.variable("real", self.context, margin))
        context, (a, x) = self.context.assuming(ge(t)), inner or (ONE, margin)
        level = a * size(x) - margin if inner else ZERO
        halves = [a * x - level, -a * x - level] if inner else [margin]
        exponents, bounds = zip(*(_tidy(*self.exponential(t * half, context), context) for half in halves), strict=True)
        powers = exponents[0].by_power(rate)
        if len(set(exponents)) > 1 or powers.keys() != {1, 2} or any(each.mentions([rate]) for each in powers.values()):
            raise Stuck
        best = -powers[1] * inverse(2 * powers[2])
        sign = self.solve(ge(best), self.context, self.signs)
        name = ("exponential-above-a-tail" if inner is None else "exponentials-above-two-tails") + "-open" * (side < 0)
        pointwise = instance(stored(name), a=a, x=x, c=level, t=t)
        parts = [*((ONE, exp(t * half)) for half in halves), (-ONE, _event(margin, side))]
        step = added_up(">=", (1, self.averaged(parts, context, pointwise)), *((1, each) for each in bounds))
        step = cut(infer("instance", step, [(rate, best)]), [sign])
        step = _tidy(substitute(exponents[0], {rate: best}), step, self.context)[1]
        return [noted(step, lambda: "Chernoff's bound, at the best exponent.")]

    def _multiplicative(self, margin: Term, side: int) -> list[Step]:
        """For a sum of variables in [0, 1] with the mean m, and the level a, the best exponent is log(a / m)."""
        context, level = self.context, -grouped(margin, self.varies).get((), ZERO)
        sign = 1 if self.evidently(ge(margin + level), context) else -1
        whole, level = sign * (margin + level), sign * level
        if not (series := only_atom(whole)) or series.head != "Sum":
            raise Stuck
        mean = self.value(whole)
        t = apply("log", cancelled(level * inverse(mean), context).value)
        rising = self.solve(ge(sign * t), context, self.signs)
        exponent, bound = self.exponential(t * (whole - level), context, self._of_unit)
        pointwise = given(stored("exponential-above-a-tail" + "-open" * (side < 0)), rising, x=margin, t=sign * t)
        step = self.averaged([(ONE, exp(t * (whole - level))), (-ONE, _event(margin, side))], context, pointwise)
        facts = [added_up(">=", (1, step), (1, bound))]
        # The goal's own bound is an exponential too, so compare the exponents.
        for other in (atom.args[1] for atom in ordered(self.target.value.atoms) if is_exponential(atom)):
            wider = given(
                stored("exp-increasing"),
                self.solve(ge(other, exponent), context, self.signs, self.goal.budget),
                x=exponent,
                y=other,
            )
            facts = [added_up(">=", (1, facts[0]), (1, wider))]
        return [noted(facts[0], lambda: "Chernoff's multiplicative bound.")]

    def _maximal(self, top: Atom) -> list[Step]:
        """The mean of a maximum of sub-Gaussian terms. Their variance is their own, or else read off the goal."""
        k, rate = (self.variable(sort, self.context, as_term(top)) for sort in ("integer", "real"))
        if not (found := maxima.candidates(top, k)):
            raise Stuck
        (value, count), t, mean = found, as_term(rate), self.value(as_term(top))
        over, context = Range.up_to(count), self.context.assuming(ge(t))
        inside, each = context.assuming(*over.guards(k)), t * (value - mean)
        exponent, bound = _tidy(*self.exponential(each, inside), inside)
        variance = 2 * exponent.by_power(rate).get(2, ZERO)
        if variance.mentions([k]):
            variance = self._variance_in_goal(mean, count)
        widest = variance * t * t / 2 - t * mean
        gap = cut(
            instance(stored("exp-increasing"), x=exponent, y=widest), [self._wider(widest - exponent, rate, inside)]
        )
        counted = products.over_all(over, k, added_up(">=", (1, bound), (1, gap)), context)
        largest = products.one_term(k, as_term(k), count, inside.need(ge(exp(each))), inside)
        tangent = added_up(">=", (1, largest), (1, instance("exp-tangent", u=each)))
        parts = [(ONE, over.bind(k, exp(each))), (-t, as_term(top)), (t * mean - 1, ONE)]
        pointwise = maxima.attained(top, k, ge(total(c * body for c, body in parts)), tangent, context)
        whole = added_up(">=", (1, self.averaged(parts, context, pointwise)), (1, counted))
        premises = for_each(rate, whole, ge(t)), self.solve(ge(variance), self.context)
        step = given(stored("best-exponent-for-a-maximum"), *premises, m=mean, v=variance, n=count)
        return [noted(certain(step, self.context), lambda: "Bound the maximum by a sum of exponentials.")]

    def _wider(self, gap: Term, rate: Atom, context: Context) -> Step:
        """That a polynomial in the rate is not negative, since no coefficient is."""
        parts = [
            (1, multiply(">=", [self.solve(ge(weight), context), *[assume(ge(as_term(rate)))] * power]))
            for power, weight in gap.by_power(rate).items()
        ]
        return combine(ge(gap), *parts)

    def _variance_in_goal(self, mean: Term, count: Term) -> Term:
        """The v for which the goal's bound on this mean is sqrt(2 v log(count))."""
        parts = self.target.value.by_power(the_atom(mean))
        bound = parts.get(0, ZERO) * inverse(parts.get(1, ONE))
        logarithm = apply("log", count)
        generic = Rewriter(self.context.assuming(gt(logarithm)))
        return fractions([bound * bound * inverse(2 * logarithm)], generic)[0]

    def _moment(self, exponent: Term) -> list[Step]:
        return [self.exponential(exponent, self.context)[1]]

    def exponential(self, exponent: Term, context: Context, one: OneSeed | None = None) -> tuple[Term, Step]:
        """A number, and that its exponential is at least the mean of that of `exponent`, in normal form."""
        whole, body = self.expect(exp(exponent), context), exp(exponent)
        if found := products.as_exponential(whole.value, context):
            return found[0], added_up(">=", (-1, found[1].step))
        simple = self.simple(body, context)
        ((monomial, weight),) = grouped(simple.value, self.varies).items()
        if len(monomial) != 1 or not (scale := products.as_exponential(weight, context)):
            raise Stuck
        if product := self.factorised(monomial, context):
            bound, step = self._of_product(*product, context, one)
        else:
            bound, step = (one or self._of_one)(monomial[0].args[1], context)
        joined = products.merged([scale[0], bound], context)
        outside = self.inside(simple).then(self.linear(simple.value))
        parts = [(ONE, multiply(">=", [context.need(ge(weight)), step])), (-exp(bound), scale[1].step)]
        fact = ge(exp(scale[0] + bound), whole.value)
        return scale[0] + bound, combine(fact, *parts, (-1, joined.step), (-1, outside.step), (1, whole.step))

    def _of_product(
        self, k: Atom, count: Term, factor: Term, equal: Equal, context: Context, one: OneSeed | None
    ) -> tuple[Term, Step]:
        guards = indices(k, count)
        inside = context.assuming(*guards)
        exponent, above = self.exponential(the_atom(factor).args[1], inside, one)
        mean = self.expect(factor, inside)
        above = added_up(">=", (1, above), (-1, mean.step))
        sign = self.rules.positive(self.finite(factor, inside), inside.need(ge(factor)))
        values = {"f": lambdas([k], mean.left), "g": lambdas([k], exp(exponent)), "n": count, "j": count}
        ordered_ = given(stored("first-factors-ordered"), *(for_each(k, x, *guards) for x in (sign, above)), **values)
        closed = products.multiplied(k, count, exp(exponent), context)
        step = added_up(">=", (1, certain(ordered_, context)), (-1, closed.step), (-1, equal.step))
        return the_atom(closed.value).args[1], step

    def _of_one(self, exponent: Term, context: Context) -> tuple[Term, Step]:
        """For one seed, and the Mean as it stands: by a hypothesis of that form, or by Hoeffding's lemma."""
        mean = self.expect(exp(exponent), context)
        for step in self._assumed(mean.value, context):
            weight = -step.fact.term.by_power(the_atom(mean.value)).get(1, ZERO)
            rest = step.fact.term + weight * mean.value
            if step.fact.op == ">=" and weight == ONE and (found := products.as_exponential(rest, context)):
                return found[0], added_up(">=", (1, step), (-1, found[1].step), (-1, mean.step))
        ((monomial, weight), *others) = grouped(exponent, self.varies).items()
        if others or len(monomial) != 1 or not (ends := self._ends(monomial[0], context)):
            raise Stuck
        x = of_monomial(monomial)
        low, high = x - ends[0].fact.term, x + ends[1].fact.term
        finite = [self.finite(body, context) for body in (x, exp(exponent))]
        lemma = self.rules.use(
            stored("hoeffding-lemma"), finite, ends, a=low, b=high, t=weight, X=lambdas([self.point], x)
        )
        raw = weight * self.mean(x) + weight * weight * (high - low) ** 2 / 8
        bound = self.normal(raw, context)
        step = added_up(">=", (1, lemma), (-1, products.in_exponent(bound).step))
        return bound.value, noted(step, lambda: "Hoeffding's lemma.")

    def _of_unit(self, exponent: Term, context: Context) -> tuple[Term, Step]:
        """For a multiple of a variable in [0, 1], by the bound that is exact for Poisson's law."""
        ((monomial, weight), *others) = grouped(exponent, self.varies).items()
        if others:
            raise Stuck
        x = of_monomial(monomial)
        ends = [self.everywhere(fact, context) for fact in (ge(x), ge(1, x))]
        finite = [self.finite(body, context) for body in (x, exp(exponent))]
        lemma = self.rules.use(stored("poisson-moment-bound"), finite, ends, t=weight, X=lambdas([self.point], x))
        bound = self.normal(self.mean(x) * (exp(weight) - 1), context)
        return bound.value, added_up(">=", (1, lemma), (-1, products.in_exponent(bound).step))

    def _assumed(self, mean: Term, context: Context) -> Iterator[Step]:
        """The hypotheses that speak of this moment, at the rate that makes them do so."""
        if not (atom := only_atom(mean)) or atom.head != "Mean":
            return
        for step in self.hypotheses:
            if (quantifier := universal(step.fact)) and quantifier.head == "AllReal":
                general = specialized(step, as_term(_T))
                for pattern in (each for each in ordered(general.fact.term.atoms) if each.head == "Mean"):
                    rates = self.rates(self.body(pattern, context), self.body(atom, context), _T)
                    found = (settled(specialized(step, rate), context, step.sequent.assumptions) for rate in rates)
                    yield from filter(None, found)
            elif atom in step.fact.term.atoms:
                yield step


def _tidy(exponent: Term, step: Step, context: Context) -> tuple[Term, Step]:
    """An inequality with the exponential of `exponent` in it, with that in lowest terms."""
    equal, atom = cancelled(exponent, context), only_atom(exp(exponent))
    if not (equal.moves and atom):
        return exponent, step
    return equal.value, Known.by(step).through(replaced(step.fact.term, {atom: products.in_exponent(equal)})).step


def _event(margin: Term, side: int) -> Term:
    return apply("step", margin) if side > 0 else 1 - apply("step", -margin)
