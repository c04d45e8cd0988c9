"""Inequalities about an integral over a finite range: bound its integrand by the derivative of something."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from math import cos, pi

from flint import arb, arb_poly, ctx

from ....kernel.algebra.logic import Fact
from ....kernel.algebra.polynomial import ZERO, Atom, Term, as_term, product, total
from ....kernel.algebra.terms import body_at, inverse, substitute, variable
from ....kernel.evidence import Rejected
from ....kernel.identity.operators import by_parts
from ..algebra import factor
from ..goals import Goal, Tactic
from ..steps import Step, combine, infer, multiply, noted
from ..structure import fresh, in_fixed_order, ordered, variables_of
from ..text import text
from .calculus import solved
from .counting import antiderivative
from .moves import discharge, is_closed, samples
from .samples import PRECISION, fraction_of, is_opaque, value

_DEGREES = (2, 5, 9, 14)
_GRID = 200


def tactics(goal: Goal) -> Iterator[Tactic]:
    op, term = goal.fact
    for atom in ordered(term.atoms):
        if (
            atom.head != "Integral"
            or max(parts := term.by_power(atom)) > 1
            or not (sign := goal.context.sign(parts[1]))
        ):
            continue
        side, x = 1 if sign.fact.term == parts[1] else -1, fresh(variable("real", "t"), *goal.terms)
        with ctx.workprec(PRECISION):
            fields = list(dict.fromkeys(_fields(atom, x, side, -parts.get(0, ZERO) * inverse(parts[1]))))
        for field in fields:
            arguments = [(as_term(side), atom)], [x], [side * field], ZERO
            try:
                inference = by_parts(*arguments, ">=")
            except Rejected:
                continue
            rest = goal.deeper(Fact(op, term - sign.fact.term * inference.result.fact.term))
            needs = [goal.deeper(need.fact, *in_fixed_order(need.assumptions)) for need in inference.needs]
            if _plausible(rest) and _plausible(needs[0]):
                yield partial(_compare, goal, arguments, sign, rest, needs)


def _plausible(goal: Goal) -> bool:
    with ctx.workprec(PRECISION):
        return any(map(is_opaque, goal.fact.term.atoms)) or samples(goal).allow(goal.fact)


def _compare(goal: Goal, arguments: tuple[object, ...], sign: Step, rest: Goal, needs: list[Goal]) -> Step:
    remainder = rest.solve()
    bound = discharge(goal, infer("stein>=", *arguments, [each.solve() for each in needs]))
    step = combine(goal.fact, (1, multiply(">=", [sign, bound])), (1, remainder))
    return noted(step, lambda: f"Bound the integrand, so that {text(needs[0].fact.term)} >= 0.")


def _fields(atom: Atom, x: Atom, side: int, target: Term) -> Iterator[Term]:
    """Terms whose derivatives may lie below the integrand (side 1) or above it. `target` is to bound the integral."""
    (_, lower, upper), body = atom.args, body_at(atom, as_term(x))
    yield ZERO
    # The other side of the goal, as a function of a limit.
    for limit, direction in ((upper, 1), (lower, -1)):
        for y in variables_of(limit):
            if y.head == "real" and (inverted := solved(limit - as_term(x), y)) is not None:
                yield direction * substitute(target, {y: inverted})
    # All factors of the integrand but one, at an end.
    scale, parts = factor(body)
    pieces = [each**count for each, count in parts]
    for place, kept in enumerate([*pieces, as_term(1)]):
        if (whole := antiderivative(kept, x)) is not None:
            others = scale * product(pieces[:place] + pieces[place + 1 :])
            yield from (whole * substitute(others, {x: end}) for end in (lower, upper))
    if is_closed(atom):
        yield from _polynomials(body, x, side, *(float(value(end, {})) for end in (lower, upper)))


def _polynomials(body: Term, x: Atom, side: int, low: float, high: float) -> Iterator[Term]:
    """The antiderivatives of Chebyshev's interpolants, each moved by twice its largest error on a grid."""
    for degree in _DEGREES:
        nodes = [arb(low + (high - low) * (1 + cos(pi * (k + 0.5) / (degree + 1))) / 2) for k in range(degree + 1)]
        fit = arb_poly.interpolate(nodes, [value(body, {x: node}) for node in nodes])
        grid = (arb(low + (high - low) * k / _GRID) for k in range(_GRID + 1))
        error = max((value(body, {x: point}) - fit(point)).abs_upper() for point in grid)
        if not (error.is_finite() and error < 10**6):
            return
        scale = 2 ** (40 + 3 * degree)
        coefficients = [Fraction(round(fraction_of(c) * scale), scale) for c in fit.coeffs()]
        margin = Fraction(2 * float(error) + 2**-30).limit_denominator(2**40)
        yield total(as_term(x) ** (k + 1) * c / (k + 1) for k, c in enumerate(coefficients)) - side * margin * as_term(
            x
        )
