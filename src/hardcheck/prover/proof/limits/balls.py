"""Proofs that |error| <= radius, and their arithmetic."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

from ....kernel.algebra.logic import eq, ge, gt
from ....kernel.algebra.polynomial import ZERO, Atom, Operand, Term, as_term, total
from ....kernel.algebra.terms import E, power, variable
from ..context import Stuck
from ..library import lemma
from ..steps import Step, assume, combine, cut, instance, multiply

SIDES = (1, -1)
Weighted = tuple[Operand, Step]


class Ball(NamedTuple):
    """`steps` prove that `error` is 0, or else that it is at most `radius` and at least its negative."""

    error: Term
    radius: Term
    steps: tuple[Step, ...]

    def part(self, weight: int | Fraction) -> Weighted:
        """For a combination that gives |weight| * radius - weight * error >= 0."""
        return (-weight, self.steps[0]) if len(self.steps) == 1 else (abs(Fraction(weight)), self.steps[weight < 0])

    def side(self, sign: int) -> Step:
        return combine(ge(self.radius, sign * self.error), self.part(sign))


def exactly(equation: Step, weight: Operand = 1) -> Ball:
    error = equation.fact.term * weight
    return Ball(error, ZERO, (combine(eq(error), (weight, equation)),))


def assumed(error: Term, radius: Term) -> Ball:
    facts = [ge(radius, sign * error) for sign in SIDES] if radius else [eq(error)]
    return Ball(error, radius, tuple(map(assume, facts)))


def joined(
    balls: Sequence[tuple[int | Fraction, Ball]],
    equations: Sequence[Weighted] = (),
    radius: Term | None = None,
    slack: Sequence[Weighted] = (),
) -> Ball:
    """The sum of the errors and the equations. `slack` adds up to what `radius` has to spare."""
    error = total([*(ball.error * w for w, ball in balls), *(step.fact.term * w for w, step in equations)])
    if radius is None:
        radius = total(ball.radius * abs(Fraction(weight)) for weight, ball in balls)
    if not radius and all(len(ball.steps) == 1 for _, ball in balls):
        return Ball(error, ZERO, (combine(eq(error), *((w, ball.steps[0]) for w, ball in balls), *equations),))

    def side(sign: int) -> Step:
        parts = [ball.part(sign * weight) for weight, ball in balls if weight]
        return combine(ge(radius, sign * error), *parts, *((-sign * w, step) for w, step in equations), *slack)

    return Ball(error, radius, tuple(map(side, SIDES)))


@cache
def _product_law() -> Step:
    a, b, u, v = (as_term(variable("real", name)) for name in "abuv")
    pairs = ((assume(ge(a, sign * u)), assume(ge(b, -sign * v))) for sign in SIDES)
    return combine(ge(a * b, u * v), *((Fraction(1, 2), multiply(">=", pair)) for pair in pairs))


def times(left: Ball, right: Ball) -> Ball:
    for one, other in ((left, right), (right, left)):
        if len(one.steps) == 1:
            return exactly(one.steps[0], other.error)
    laws = (instance(_product_law(), a=left.radius, b=right.radius, u=s * left.error, v=right.error) for s in SIDES)
    steps = tuple(cut(law, (*left.steps, *right.steps)) for law in laws)
    return Ball(left.error * right.error, left.radius * right.radius, steps)


def exp(term: Operand) -> Term:
    return power(E, term)


@cache
def exp_law(name: str) -> Step:
    """An axiom about the powers of a positive base, for the base e."""
    return cut(instance(name, b=E), [combine(gt(E), (1, instance("e-lower")))])


def positive(term: Term) -> Step:
    """Of a polynomial in exponentials, with positive coefficients."""

    def of_atom(atom: Atom) -> Step:
        return instance(exp_law("pow-positive"), u=atom.args[1])

    monomials = ((Fraction(c, term.denominator), atoms) for atoms, c in term.coefficients.items() if atoms)
    return combine(gt(term), *((c, multiply(">", list(map(of_atom, atoms)))) for c, atoms in monomials))


def above(terms: Iterable[Term]) -> tuple[Term, list[Step]]:
    """A positive polynomial in exponentials, and that it exceeds each of `terms`."""
    terms = list(terms)
    numeral = max([Fraction(0), *(each.value or 0 for each in terms)]) // 1 + 1
    caps = [exp(each) for each in terms if each.value is None]
    bound, steps = total(caps) + numeral, []
    for each in terms:
        own = [] if each.value is not None else [instance("exp-tangent", u=each)]
        others = [positive(cap) for cap in caps if not own or cap != exp(each)]
        steps.append(combine(gt(bound, each), *((1, step) for step in (*own, *others))))
    return bound, steps


@lru_cache(maxsize=5_000)
def size(term: Term) -> Ball:
    """A bound on any term: a numeral or one exponential. Constants are kept in that form, so that they stay short."""
    if term.value is not None:
        return Ball(term, as_term(abs(term.value)), tuple(combine(ge(abs(term.value), s * term)) for s in SIDES))
    both = exp(term) + exp(-term)
    radius, cap = exp(both), instance("exp-tangent", u=both)
    steps = (
        combine(ge(radius, s * term), (1, cap), (1, instance("exp-tangent", u=s * term)), (1, positive(exp(-s * term))))
        for s in SIDES
    )
    return Ball(term, radius, tuple(steps))


def scaled(weight: Term, ball: Ball) -> tuple[Fraction, Ball]:
    """weight * ball, as a part for `joined`."""
    return (weight.value, ball) if weight.value is not None else (Fraction(1), times(size(weight), ball))


def nonnegative(step: Step) -> Ball:
    """From u >= 0, that u is its own bound."""
    term = step.fact.term
    return Ball(term, term, (combine(ge(0)), combine(ge(2 * term), (2, step))))


def stored(name: str, **values: Operand) -> Step:
    """An instance of a stored lemma, with its guards assumed."""
    if (step := lemma(name)) is None:
        raise Stuck
    return instance(step, **values)
