"""Infinite sums: of hypergeometric terms, and else of those that have an expansion at infinity.

The summand is evaluated once for an integer variable beyond a threshold, which shows that it has a value there and
gives the ratio of its consecutive terms. The terms before the threshold are added one by one.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from flint import acb, arb, fmpq, fmpq_poly

from . import balls, terms
from .balls import Ball
from .calculus import coefficients, horner, separate, substitute
from .expansions import Expander
from .failures import NoValue, Unknown
from .quadrature import limit_value, with_tail
from .regions import Cell, Region, Split
from .terms import ONE, ZERO, Monomial, Value, parts, term, total, variables

Summand = Callable[[Region, Value], Value]
_MAX_HEAD = 5000
_COUNTS = (16, 100, 1500)


def by_gamma(region: Region, name: str, args: list[Value]) -> Value | None:
    """A counting function whose count is a varying integer, as a quotient of gammas. None for any other call."""
    count = args[-1]
    if name not in ("factorial", "catalan", "binomial", "rf") or not variables(count):
        return None
    if not any(getattr(region.cells[index], "whole", False) for index in count.variables):
        return None
    if not region.is_integer(count) or region.sign(count) <= 0:
        raise Unknown("a count varies")
    first = args[0]
    if name == "binomial" and region.is_integer(first) and region.sign(first + 1) > 0 > region.sign(first - count):
        return ZERO
    above, below = {
        "factorial": (count + 1, []),
        "catalan": (2 * count + 1, [count + 1, count + 2]),
        "binomial": (first + 1, [count + 1, first - count + 1]),
        "rf": (first + count, [first]),
    }[name]
    if any(region.sign(argument) <= 0 for argument in (above, *below)):
        raise Unknown("a count varies")
    result = terms.gamma(above)
    for argument in below:
        result *= terms.power(terms.gamma(argument), -ONE)
    return result


def infinite_sum(region: Region, summand: Summand, lower: int | None, upper: int | None) -> Value:
    """None is an infinite limit."""
    if lower is None:
        end = -1 if upper is None else upper
        left = infinite_sum(region, lambda inner, k: summand(inner, -k), -end, None)
        return left if upper is not None else left + infinite_sum(region, summand, 0, None)
    try:
        return _hypergeometric_sum(region, summand, lower)
    except Unknown as doubt:
        for step in (1, 2):
            with suppress(Unknown):
                return _expanded_sum(region, summand, lower, step)
        raise doubt from None


def _expanded_sum(region: Region, summand: Summand, lower: int, step: int) -> Value:
    """With the terms taken `step` at a time, which is the same sum if they tend to 0."""
    start, formulas = _eventually(region, summand, -(-lower // step), step)
    if any(variables(each) - {len(region.cells)} for each in formulas) or start > _MAX_HEAD:
        raise Unknown("a series has no closed form")
    if step > 1 and any(scale.trend >= 0 for each in formulas for scale, _ in Expander(2**20).expand(each)):
        raise Unknown("a series may diverge")
    formula = total(formulas)

    def head(end: int, _: int) -> Ball:
        result = arb(0)
        for j in range(start, end):
            region.tick()
            result += balls.complex_ball(formula, acb(j)).real
        return result

    late = with_tail(formula, [max(start, 0) + count for count in _COUNTS], True, head)
    return total(summand(region, fmpq(k)) for k in range(lower, step * start)) + late


def _hypergeometric_sum(region: Region, summand: Summand, lower: int) -> Value:
    try:
        start, (formula,) = _eventually(region, summand, lower, 1)
        return total(summand(region, fmpq(k)) for k in range(lower, start)) + _tail(region, formula, start)
    except Unknown:
        # A sign may alternate: take the terms two at a time, which is the same sum if they tend to 0.
        start, (even, odd) = _eventually(region, summand, -(-lower // 2), 2)
    head = total(summand(region, fmpq(k)) for k in range(lower, 2 * start))
    groups = _groups(region, even, start)
    if not all(group.tends_to_zero() for group in groups):
        if len(groups) == 1:
            raise NoValue("a divergent sum")
        raise Unknown("a series may diverge")
    return head + _tail(region, even + odd, start)


def _eventually(region: Region, summand: Summand, start: int, step: int) -> tuple[int, list[Value]]:
    """A threshold, and formulas in j for the terms number step*j, step*j + 1, ... that hold from it on."""
    first = start
    for _ in range(40):
        inner, j = region.enter(Cell(fmpq(start) - terms.HALF, None, whole=True))
        try:
            return start, [summand(inner, step * j + offset) for offset in range(step)]
        except Split as split:
            if split.index != len(region.cells):
                raise
            start = region.floor(split.point)[0] + 2
            if start - first > _MAX_HEAD:
                break
        except NoValue:
            summand(region, fmpq(step * start))
            break
    raise Unknown("a series has no formula for its late terms")


def _groups(region: Region, formula: Value, start: int) -> list["_Hypergeometric"]:
    grouped: dict[Monomial, list[Value]] = {}
    for monomial, poly in parts(formula).items():
        fixed, moving = separate(monomial, len(region.cells))
        grouped.setdefault(moving, []).append(term(poly, fixed))
    return [_Hypergeometric(region, total(factors), moving, start) for moving, factors in grouped.items()]


def _tail(region: Region, formula: Value, start: int) -> Value:
    # Rational functions with the same constant factor are added first, since their poles at infinity may cancel.
    fractions: dict[str, tuple[Value, Any, Any]] = {}
    others = []
    for group in _groups(region, formula, start):
        if (rational := group.as_rational()) is None:
            others.append(group)
        else:
            scale, above, below = rational
            _, top, bottom = fractions.get(repr(scale), (scale, 0, 1))
            fractions[repr(scale)] = scale, top * below + above * bottom, bottom * below
    sums = [(scale, top, bottom) for scale, top, bottom in fractions.values() if top != 0]
    divergent = sum(not group.converges() for group in others)
    divergent += sum(top.degree() > bottom.degree() - 2 for _, top, bottom in sums)
    if divergent:
        # Two divergent parts might cancel.
        raise NoValue("a divergent sum") if divergent == 1 else Unknown("a series may diverge")
    enclosed = (scale * limit_value(partial(_rational_sum, top, bottom, start)) for scale, top, bottom in sums)
    return total(group.sum() for group in others) + total(enclosed)


def _rational_sum(top: Any, bottom: Any, start: int, precision: int) -> Ball:
    """The sum of top(j)/bottom(j) from `start` on: the late terms expand in powers of 1/j, which sum to zeta values."""
    radius = max(int(root.abs_upper().ceil().unique_fmpz()) for root, _ in bottom.complex_roots()) + 1
    late = max(start, 32 * radius)
    if late - start > 100 * _MAX_HEAD:
        return arb.nan()
    result = sum((arb(top(j) / bottom(j)) for j in range(start, late)), arb(0))
    order = precision // 4 + 8
    quotient, remainder = divmod(top.left_shift(order), bottom)
    for k, c in enumerate(quotient.coeffs()):
        result += c * arb(order - k).zeta(late)
    # What is left is j^-order remainder(j)/bottom(j), and |bottom(j)| >= |leading| (j - radius)^degree.
    size = sum(abs(c) * fmpq(late) ** k for k, c in enumerate(remainder.coeffs()))
    ratio = size / abs(bottom.leading_coefficient()) / fmpq(late - radius) ** bottom.degree()
    return result + arb(0, (ratio * arb(order).zeta(late)).abs_upper())


class _Hypergeometric:
    """The terms factor(j) moving(j) for j >= start, where moving(j+1)/moving(j) = rate * up(j)/down(j)."""

    def __init__(self, region: Region, factor: Value, moving: Monomial, start: int) -> None:
        self.region, self.start, self.index = region, start, len(region.cells)
        self.factor, self.moving = factor, term(terms.RING.constant(1), moving)
        self.kinds = {atom.kind for atom, _ in moving}
        self.polynomial = coefficients(factor, self.index) or []
        if not region.sign(self.polynomial[-1]):
            raise Unknown("a term of a series vanishes in disguise")
        self.rate, self.up, self.down, self.below = ONE, fmpq_poly([1]), fmpq_poly([1]), fmpq_poly([1])
        for atom, exponent in moving:
            argument = coefficients(atom.argument, self.index) or []
            if atom.kind == "exp" and len(argument) == 2:
                self.rate = terms.exp(argument[1])
                continue
            plain = argument and exponent.q == 1 and not any(isinstance(c, terms.Term) for c in argument)
            if plain and atom.kind == "base":
                up, down = fmpq_poly(argument)(fmpq_poly([1, 1])), fmpq_poly(argument)
                self.below *= down ** int(-exponent)
            elif plain and atom.kind == "gamma" and len(argument) == 2 and argument[1].q == 1:
                up, down = (
                    fmpq_poly(coefficients(terms.rising(atom.argument, int(argument[1])), self.index)),
                    fmpq_poly([1]),
                )
            else:
                raise Unknown("a series is not hypergeometric")
            up, down = (up, down) if exponent > 0 else (down, up)
            self.up, self.down = self.up * up ** abs(int(exponent)), self.down * down ** abs(int(exponent))

    def as_rational(self) -> tuple[Value, Any, Any] | None:
        """(c, p, q) if the terms are c p(j)/q(j) for polynomials over Q."""
        ratios = [terms.leading(c) if isinstance(c, terms.Term) else c for c in self.polynomial]
        scale = self.polynomial[-1] / ratios[-1]
        if self.kinds <= {"base"} and all(c == scale * ratio for c, ratio in zip(self.polynomial, ratios, strict=True)):
            return scale, fmpq_poly(ratios), self.below
        return None

    def _limiting_ratio(self) -> Value:
        return self.rate * self.up.leading_coefficient() / self.down.leading_coefficient()

    def _decays_faster_than(self, power: int) -> bool:
        """Whether the terms are of smaller order than j^power, by the ratio test and Gauss's refinement of it."""
        degree = self.up.degree()
        if degree != self.down.degree():
            return bool(degree < self.down.degree())
        if side := self.region.sign(self._limiting_ratio() - 1):
            return side < 0
        drift = self.up[degree - 1] / self.up[degree] - self.down[degree - 1] / self.down[degree] if degree else 0
        return bool(drift + len(self.polynomial) - 1 < power)

    def tends_to_zero(self) -> bool:
        return self._decays_faster_than(0)

    def converges(self) -> bool:
        return self._decays_faster_than(-1)

    def sum(self) -> Value:
        """For a convergent series."""
        if self.kinds == {"exp"}:
            # The sum of p(j) r^j is that of the differences of p times r^k/(1 - r)^(k+1).
            inverse, x = self.region.power(1 - self.rate, -ONE), terms.variable(self.index)
            differences, remaining = [], self.factor
            while remaining != 0:
                differences.append(substitute(remaining, self.index, fmpq(self.start)))
                remaining = substitute(remaining, self.index, x + 1) - remaining
            first = substitute(self.moving, self.index, fmpq(self.start))
            return first * inverse * horner(differences, self.rate * inverse)
        if (variables(self.factor) | variables(self.moving)) - {self.index}:
            raise Unknown("a series has no closed form")
        return limit_value(self._enclose)

    def _enclose(self, precision: int) -> Ball:
        rate = balls.complex_ball(self.rate).real
        weights = [balls.complex_ball(c).real for c in self.polynomial]
        moving = balls.complex_ball(substitute(self.moving, self.index, fmpq(self.start))).real
        result, degree = arb(0), self.down.degree()
        for j in range(self.start, self.start + 10 * _MAX_HEAD):
            if j > 0 and j % 16 == 0:
                self.region.tick()
                # Both bounds, on up/j^degree and on down/j^degree, only improve as j grows.
                upper = sum(abs(c) * fmpq(j) ** (k - degree) for k, c in enumerate(self.up.coeffs()))
                *rest, lower = (abs(c) * fmpq(j) ** (k - degree) for k, c in enumerate(self.down.coeffs()))
                if lower > sum(rest):
                    ratio = rate * upper / (lower - sum(rest)) * fmpq(j + 1, j) ** (len(weights) - 1)
                    tail = abs(moving) * sum(abs(c) * j**k for k, c in enumerate(weights)) / (1 - ratio)
                    if ratio < 1 and tail < arb(2) ** -precision:
                        return result + arb(0, tail.abs_upper())
            result += moving * sum(c * j**k for k, c in enumerate(weights))
            moving *= rate * self.up(j) / self.down(j)
        return arb.nan()
