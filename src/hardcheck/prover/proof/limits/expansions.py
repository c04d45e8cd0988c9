"""Expansions in the scale, with remainders, and the facts that they show of all large x.

Terms are found first, and proofs only when they are asked for, so that too low a precision costs little.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, cmp_to_key, partial
from typing import TypeVar, cast

from ....kernel.algebra.logic import Fact, eq, ge, gt
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Monomial, Term, as_term, exact_quotient, total
from ....kernel.algebra.terms import inverse, is_integer, substitute
from .. import clock
from ..context import Stuck
from ..goals import Goal
from ..rewriter import replace_inside
from ..steps import Step, assume, combine, cut, infer, instance, multiply
from ..structure import HALF, constant_of, ordered
from .balls import Ball, Weighted, exactly, exp, joined, nonnegative, positive, scaled, times
from .scale import Scale, holds, split

# What bounds an error: balls and equations, each with its weight.
Parts = tuple[Sequence[tuple[int | Fraction, Ball]], Sequence[Weighted]]
# Their expansions may have a remainder that no precision makes smaller.
_ROUGH = ("step", "floor", "sin", "cos")
PRECISIONS = (1, 2, 3, 4, 6, 8, 12)
Found = TypeVar("Found")


class Imprecise(Stuck):
    """The remainder hides what is sought. More terms may show it."""


@dataclass(frozen=True)
class Expansion:
    """`term` is the sum of constant * exp(rate) over `terms`, fastest first, plus O(exp(order)) unless that is None."""

    term: Term
    terms: Sequence[tuple[Term, Term]]
    order: Term | None
    prove: Callable[[], Ball]

    @cached_property
    def ball(self) -> Ball:
        return self.prove()

    @cached_property
    def known(self) -> Term:
        return total(c * exp(rate) for c, rate in self.terms)

    @property
    def rate(self) -> Term | None:
        """That of a bound on the whole term. None if it is 0."""
        return self.terms[0][1] if self.terms else self.order

    @property
    def lead(self) -> tuple[Term, Term]:
        if not self.terms:
            raise Stuck if self.order is None else Imprecise
        return self.terms[0]


Rule = Callable[["Far", Atom], Expansion]


@dataclass(frozen=True, eq=False)
class Rules:
    """How to expand the atoms of each head, and how to bound a product that falls faster than any power."""

    calls: Mapping[str, Rule]
    falling: Callable[[Far, Monomial], Expansion]


class Far(Scale):
    """Expands terms by `rules`. A function is replaced by `precision` terms of its series."""

    def __init__(self, goal: Goal, x: Atom, precision: int, rules: Rules) -> None:
        super().__init__(goal, x)
        self.precision, self.rules = precision, rules
        self.expand = cache(self._expand)
        self.prove = cache(self._prove)
        self._product = cache(self._of_product)

    def once(self, name: Hashable, find: Callable[[], Found], any_precision: bool = False) -> Found:
        """What `find` gives, or that it is stuck, is kept for the rest of the search."""
        key, kept = (name, self.context if any_precision else self), self.goal.search.kept
        if key not in kept:
            try:
                kept[key] = find()
            except Stuck as failure:
                kept[key] = failure
        if isinstance(kept[key], Stuck):
            raise kept[key]
        return cast(Found, kept[key])

    # Arithmetic

    def exact(self, known: Term) -> Expansion:
        """Of a polynomial in monomials."""
        return self.tidied(known, known, None, lambda: ((), ()))

    def tidied(self, term: Term, near: Term, order: Term | None, parts: Callable[[], Parts]) -> Expansion:
        """`near` is a polynomial in monomials, and `parts` bound term - near by one in those up to exp(order)."""
        clock.check()
        products, by_rate = split(near, self.varies), dict[Term, Term]()
        for atoms, c in products.items():
            rate = total(atom.args[1] for atom in atoms)
            by_rate[rate] = by_rate.get(rate, ZERO) + c
        kept = [rate for rate, c in by_rate.items() if c and (order is None or self.compare(rate, order) > 0)]
        values = {rate: self.normal(by_rate[rate]) for rate in kept}
        rates = sorted(filter(values.get, kept), key=cmp_to_key(self.compare), reverse=True)
        zeros = []
        while rates and values[rates[0]].value is None and (zero := self.context.show(eq(values[rates[0]]))):
            zeros.append((exp(rates.pop(0)), zero))

        def prove() -> Ball:
            own, given = parts()
            balls, equations = list(own), list(given)
            equations += [(-c, self.merged(atoms)[1]) for atoms, c in products.items() if len(atoms) > 1]
            equations += [(exp(r), self.same(by_rate[r], c)) for r, c in values.items() if c != by_rate[r]]
            balls += [self._bound(c, rate) for rate, c in by_rate.items() if c and rate not in values]
            return self.absorbed(balls, [*equations, *zeros], order)

        return Expansion(term, [(values[rate], rate) for rate in rates], order, prove)

    @staticmethod
    def _bound(c: Term, rate: Term) -> tuple[Fraction, Ball]:
        return scaled(c, nonnegative(positive(exp(rate))))

    def magnitude(self, f: Expansion) -> Ball:
        """A bound on the term itself, by a constant times its fastest monomial."""
        if not f.terms:
            return f.ball
        return self.absorbed([(1, f.ball), *(self._bound(c, rate) for c, rate in f.terms)], (), f.rate)

    def linear(self, parts: Sequence[tuple[Term, Expansion]]) -> Expansion:
        if len(parts) == 1 and parts[0][0] == ONE:
            return parts[0][1]
        term, near = total(c * f.term for c, f in parts), total(c * f.known for c, f in parts)
        order = self.fastest([f.order for _, f in parts])
        return self.tidied(term, near, order, lambda: ([scaled(c, f.ball) for c, f in parts], ()))

    def times(self, f: Expansion, g: Expansion) -> Expansion:
        """f*g - p*q = (f - p)*g + p*(g - q)."""
        pairs = ((f.order, g.rate), (f.terms[0][1] if f.terms else None, g.order))
        order = self.fastest([a + b for a, b in pairs if a is not None and b is not None])

        def parts() -> Parts:
            balls = [exactly(f.ball.steps[0], g.term) if f.order is None else times(f.ball, self.magnitude(g))]
            if f.terms and g.order is None:
                balls.append(exactly(g.ball.steps[0], f.known))
            elif f.terms:
                balls.append(times(self.absorbed([self._bound(*each) for each in f.terms], (), f.rate), g.ball))
            return [(1, ball) for ball in balls], ()

        return self.tidied(f.term * g.term, f.known * g.known, order, parts)

    def equated(self, term: Term, f: Expansion, equation: Callable[[], Step]) -> Expansion:
        """`equation` proves that `term` is f's, written either way round."""

        def prove() -> Ball:
            step = equation()
            return joined([(1, f.ball)], [(1 if step.fact.term == term - f.term else -1, step)])

        return Expansion(term, f.terms, f.order, prove)

    def by_law(self, atom: Atom, law: Step, f: Expansion | None = None) -> Expansion:
        """By an equation for the atom, whose guards hold for large x. `f` expands the other side."""
        other = as_term(atom) - law.fact.term * law.fact.term.by_power(atom)[1]
        return self.equated(as_term(atom), f or self.expand(other), lambda: self.discharge(law))

    def bounded(self, term: Term, near: Term, scale: Term, prove: Callable[[], Ball]) -> Expansion:
        """`prove` bounds term - near by a constant times `scale`. Those two are any terms that can be expanded."""
        centre, margin = self.expand(near), self.expand(scale)

        def parts() -> Parts:
            ball = prove()
            wide = joined([scaled(exact_quotient(ball.radius, scale), self.magnitude(margin))])
            return [(1, centre.ball), (1, joined([(1, ball)], (), wide.radius, [wide.part(1)]))], ()

        return self.tidied(term, centre.known, self.fastest([centre.order, margin.rate]), parts)

    def between(self, term: Term, upper: Step, lower: Step) -> Expansion:
        """From bounds on both sides, whose guards hold for large x."""
        near, gap = upper.fact.term + term, upper.fact.term + lower.fact.term

        def ball() -> Ball:
            above, below = self.discharge(upper), self.discharge(lower)
            return Ball(term - near, gap, (combine(ge(gap, term - near), (2, above), (1, below)), below))

        return self.bounded(term, near, gap, ball)

    def _expand(self, term: Term) -> Expansion:
        if not any(map(self.varies, term.atoms)):
            return self.exact(term)
        for atom in term.atoms:
            if is_sign(atom) and self.varies(atom) and (shift := constant_of(atom.args[1]) // 1):
                law = instance("pow-add-integer", b=-1, m=atom.args[1] - shift, n=shift)
                other = substitute(term, {atom: as_term(atom) - law.fact.term})
                return self.equated(term, self.expand(other), partial(replace_inside, term, atom, law))
        for atom in (atom for atom in term.atoms if atom.head == "step" and self.varies(atom) and len(term.atoms) > 1):
            if (jump := self._product((atom,))).order is None:
                flat = self.expand(substitute(term, {atom: jump.known}))
                return self.equated(term, flat, lambda: replace_inside(term, atom, jump.ball.steps[0]))  # noqa: B023
        # What multiplies a rough atom is added up first, so that it cancels before the remainder spreads.
        groups = split(term, lambda atom: self.varies(atom) and is_rough(atom))
        if groups.keys() != {()} and len(groups) < len(term.coefficients):
            products = [self._beside(atoms, rest) for atoms, rest in groups.items()]
            return self.linear([(ONE, each) for each in products])
        return self.linear([(c, self._whole(atoms)) for atoms, c in split(term, self.varies).items()])

    def _whole(self, atoms: Monomial) -> Expansion:
        """That a product falls fast may be much easier to see than how fast."""
        if self.precision == 1:
            with suppress(Stuck):
                return self.rules.falling(self, atoms)
        try:
            return self._product(atoms)
        except Imprecise:
            raise
        except Stuck:
            return self.rules.falling(self, atoms)

    def _beside(self, atoms: Monomial, rest: Term) -> Expansion:
        return self.times(self._product(atoms), self.expand(rest)) if atoms else self.expand(rest)

    def _of_product(self, atoms: Monomial) -> Expansion:
        if len(atoms) != 1:
            half = len(atoms) // 2
            return self.times(self._product(atoms[:half]), self._product(atoms[half:])) if atoms else self.exact(ONE)
        if (rule := self.rules.calls.get(atoms[0].head)) is None:
            raise Stuck
        return rule(self, atoms[0])

    # Facts

    def sign_of(self, term: Term) -> int:
        f = self.expand(term)
        if not f.terms and (extremes := self._extremes(term)):
            signs = {self.sign_of(value) for _, value in extremes}
            if signs in ({1}, {-1}):
                return signs.pop()
        return 0 if f.rate is None else self.sign(f.lead[0])

    def _extremes(self, term: Term) -> list[tuple[Step, Term]]:
        """If the term is linear in an atom w that swings: 1 + w >= 0 with the term at w = 1, and the like for -1."""
        for atom in ordered(term.atoms):
            swings = self.varies(atom) and (atom.head in ("sin", "cos") or is_sign(atom))
            parts = term.by_power(atom)
            if swings and max(parts) == 1 and not (f := self._product((atom,))).terms and f.rate == ZERO:
                return [(f.ball.side(-s), parts.get(0, ZERO) + s * parts[1]) for s in (1, -1)]
        return []

    def _prove(self, fact: Fact) -> Step:
        """From the context and thresholds."""
        op, term = fact
        if not any(map(self.varies, term.atoms)):
            if step := holds(self.goal, fact):
                return step
            if op in (">=", ">") and self.sign(term) > 0:
                return combine(fact, (1, self.signed(term)))
            raise Stuck
        if op != "=" and not (rest := term - as_term(self.x)).mentions([self.x]):
            return multiply(op, [assume(gt(as_term(self.x) + rest))])
        f = self.expand(term)
        if f.rate is None and op in ("=", ">="):
            return combine(fact, (1, f.ball.steps[0]))
        if not f.terms and op in (">=", ">") and (extremes := self._extremes(term)):
            # The term is a mean of its two extremes, so it is no less than the smaller.
            (up, high), (down, low) = extremes
            ends, order = [self.prove(Fact(op, each)) for each in (low, high)], ge(high, low)
            gaps = ((up, assume(order)), (down, assume(order.negated())))
            cases = (combine(fact, (1, end), (HALF, multiply(">=", gap))) for end, gap in zip(ends, gaps, strict=True))
            return infer("cases", order, *cases)
        sign = self.sign_of(term)
        if op == "!=" and sign:
            return multiply(op, [self.prove(gt(sign * term))], sign)
        if op == "=" or sign <= 0:
            raise Stuck
        (c, rate), *others = f.terms
        slower = [(weight, exp(each)) for weight, each in others]
        if f.order is not None:
            slower.append((-exact_quotient(f.ball.radius, exp(f.order)), exp(f.order)))
        if not rate and not slower:
            return combine(fact, (1, self.signed(c)), f.ball.part(-1))
        return combine(fact, (1, self.outweighs(c, exp(rate), slower)), f.ball.part(-1))

    def discharge(self, step: Step) -> Step:
        """`step`, with the guards of a law proved."""
        return cut(step, [self.prove(fact) for fact in step.sequent.assumptions.difference(self.context.facts)])

    def extreme(self, term: Term, side: int) -> tuple[Term, Term]:
        """The leading term or, if the term swings, that of its greatest (1) or least (-1) extreme."""
        if self.expand(term).terms or not (extremes := self._extremes(term)):
            return self.expand(term).lead
        (_, high), (_, low) = extremes
        return self.extreme(high if side * self.sign_of(high - low) >= 0 else low, side)

    def dominated(self, small: Term, large: Term) -> tuple[Ball, Step]:
        """|small| <= C * large, and C > 0, for some constant C."""
        f, (c, rate) = self.expand(small), self.extreme(large, -1)
        if self.sign(c) <= 0:
            raise Stuck
        if f.rate is not None and self.compare(f.rate, rate) > 0:
            raise Stuck if f.terms else Imprecise
        ball = self.absorbed([(1, self.magnitude(f))], (), rate)
        constant = exact_quotient(ball.radius, exp(rate))
        factors = [positive(constant), self.prove(ge(2 * large * inverse(c), exp(rate)))]
        bound = multiply(">", [factors[0], self.reciprocal(c)], 2)
        return joined([(1, ball)], (), bound.fact.term * large, [(1, multiply(">=", factors))]), bound


def engine(goal: Goal, x: Atom, precision: int, rules: Rules) -> Far:
    """The goals of one search share their expansions."""
    key = (Far, goal.context, x, precision, rules)
    if key not in goal.search.kept:
        goal.search.kept[key] = Far(goal, x, precision, rules)
    far: Far = goal.search.kept[key]
    return far


def precisely(goal: Goal, x: Atom, rules: Rules, attempt: Callable[[Far], Found]) -> Found:
    """At the least precision that is enough."""
    for precision in PRECISIONS:
        with suppress(Imprecise):
            return attempt(engine(goal, x, precision, rules))
    raise Stuck


def is_rough(atom: Atom) -> bool:
    return atom.head in _ROUGH or is_sign(atom)


def is_sign(atom: Atom) -> bool:
    return atom.head == "pow" and atom.args[0] == -ONE and is_integer(atom.args[1])
