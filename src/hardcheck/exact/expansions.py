"""Taylor models at infinity: a function of x as a few terms that enclose it for all x past a threshold.

A term is a coefficient times a scale. A coefficient is an exact value, so that terms can cancel, or a ball, within
which it may vary with x.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cmp_to_key, reduce

from flint import acb, arb, ctx, fmpq

from . import balls, functions, terms
from .balls import Ball
from .calculus import derivative, substitute
from .failures import Unknown
from .terms import HALF, ONE, PI, ZERO, Atom, Rational, Term, Value

# (r, s) stands for x^r log(x)^s, and (0, 0) for log(log(x)). They are ordered by growth.
Growth = tuple[Rational, Rational]
_LOG, _LOGLOG = (ZERO, ONE), (ZERO, ZERO)
_MAX_TERMS = 6
_ORDER = 4
_UNIT = arb(0).union(arb(1))
_BEYOND = "a function has no known expansion at infinity"


def _ball(c: Value) -> Ball:
    return balls.ball(c, ctx.prec) if isinstance(c, Term) else arb(c)


def sign_of(c: Value) -> int:
    return balls.closed_sign(c) if isinstance(c, Term) else int(c > 0) - int(c < 0)


@dataclass(frozen=True)
class Scale:
    """The exponential of a sum of growths with exact weights, the fastest first."""

    weights: tuple[tuple[Growth, Value], ...] = ()

    @staticmethod
    def of(weights: Iterable[tuple[Growth, Value]]) -> Scale:
        sums: dict[Growth, Value] = {}
        for growth, weight in weights:
            sums[growth] = sums.get(growth, ZERO) + weight
        return Scale(tuple((growth, sums[growth]) for growth in sorted(sums, reverse=True) if sums[growth] != 0))

    def __mul__(self, other: Scale) -> Scale:
        return Scale.of(self.weights + other.weights)

    def __pow__(self, exponent: Value) -> Scale:
        return Scale.of((growth, weight * exponent) for growth, weight in self.weights)

    @property
    def trend(self) -> int:
        """1 if it tends to infinity, -1 if to 0, and 0 if it is 1."""
        return sign_of(self.weights[0][1]) if self.weights else 0

    @property
    def powers(self) -> tuple[Value, Value] | None:
        """(p, q), if it is x^p log(x)^q."""
        weights = dict(self.weights)
        return None if weights.keys() - {_LOG, _LOGLOG} else (weights.get(_LOG, ZERO), weights.get(_LOGLOG, ZERO))

    def at(self, x: Ball) -> Ball:
        log = x.log()
        parts = (_ball(c) * (x ** arb(r) * log ** arb(s) if r or s else log.log()) for (r, s), c in self.weights)
        return sum(parts, arb(0)).exp()

    def falling_from(self, start: Ball) -> Ball:
        """Its value at `start`. Raises Unknown unless it is shown to fall from there on."""
        slopes: list[tuple[Growth, Ball]] = []
        for (r, s), c in self.weights:  # Of its logarithm, times x.
            parts = (((r, s), r), ((r, s - 1), s if r or s else ONE))
            slopes += [(growth, _ball(c) * factor) for growth, factor in parts if factor]
        ((r, s), lead), log = slopes[0], start.log()
        for (a, b), c in slopes[1:]:
            # x^(a - r) log(x)^(b - s) is greatest at `start`, or where log(x) = (b - s)/(r - a).
            peak = log.max(arb((b - s) / (r - a))) if a < r else log
            lead += c.max(arb(0)) * ((a - r) * peak).exp() * peak ** arb(b - s)
        if not lead < 0:
            raise Unknown("a scale is not yet falling")
        return self.at(start)


CONSTANT, X = Scale(), Scale(((_LOG, ONE),))
# The largest scale first.
Expansion = list[tuple[Scale, Value]]


def _order(first: tuple[Scale, Value], second: tuple[Scale, Value]) -> int:
    ratio: Scale = second[0] * first[0] ** -ONE
    return ratio.trend


def _times(left: Value, right: Value) -> Value:
    return _ball(left) * _ball(right) if isinstance(left, arb) or isinstance(right, arb) else left * right


def _plus(left: Value, right: Value) -> Value:
    return _ball(left) + _ball(right) if isinstance(left, arb) or isinstance(right, arb) else left + right


class Expander:
    """For x >= `start`, which is above e. A value must be smooth there, and have x for its only variable."""

    def __init__(self, start: int) -> None:
        self.start = arb(start)

    def expand(self, value: Value) -> Expansion:
        found: Expansion = []
        for monomial, poly in terms.parts(value).items():
            factors = [self._sum((X ** fmpq(sum(powers)), c) for powers, c in poly.terms())]
            factors += [self._factor(atom, exponent) for atom, exponent in monomial]
            found += reduce(self._product, factors)
        return self._sum(found)

    def _sum(self, parts: Iterable[tuple[Scale, Value]]) -> Expansion:
        """The terms after the first few, or after the first ball, become part of a ball."""
        merged: Expansion = []
        for scale, c in sorted(parts, key=cmp_to_key(_order)):
            if merged and merged[-1][0] == scale:
                c = _plus(merged.pop()[1], c)
            merged += [(scale, c)] * (not (c.is_zero() if isinstance(c, arb) else c == 0))
        cut = next((k for k, (_, c) in enumerate(merged[:_MAX_TERMS]) if isinstance(c, arb)), _MAX_TERMS - 1)
        if len(merged) <= cut + 1:
            return merged
        return [*merged[:cut], (merged[cut][0], self._range(self._over(merged[cut:], merged[cut][0])))]

    def _over(self, parts: Expansion, scale: Scale) -> Expansion:
        return [(each * scale**-ONE, c) for each, c in parts]

    def _range(self, parts: Expansion) -> Ball:
        """All values of an expansion that does not grow."""
        sizes = (_ball(c) * (_UNIT * scale.falling_from(self.start) if scale.weights else 1) for scale, c in parts)
        return sum(sizes, arb(0))

    def _product(self, left: Expansion, right: Expansion) -> Expansion:
        return self._sum((s * t, _times(a, b)) for s, a in left for t, b in right)

    def _factor(self, atom: Atom, exponent: Rational) -> Expansion:
        if not atom.variables:
            return [(CONSTANT, terms.atom_power(atom, exponent))]
        if atom.kind == "gamma":
            return self._exp(self._product([(CONSTANT, exponent)], self._log_gamma(atom.argument)))
        inner = self.expand(atom.argument) if atom.kind == "base" else self._call(atom.kind, atom.argument)
        if exponent.q == 1 and 0 < exponent <= 4:
            return reduce(self._product, [inner] * int(exponent))
        scale, c, ratio = self._leading(inner)
        raised = self._taylor(terms.power(terms.variable(0), exponent), ratio, positive=True)
        return self._product([(scale**exponent, terms.power(c, exponent))], raised)

    def _leading(self, parts: Expansion) -> tuple[Scale, Value, Expansion]:
        """A scale, a positive exact coefficient, and the expansion over their product."""
        if not parts or not _ball(parts[0][1]) > 0:
            raise Unknown(_BEYOND)
        scale, c = parts[0][0], ONE if isinstance(parts[0][1], arb) else parts[0][1]
        return scale, c, self._product([(scale**-ONE, terms.power(c, -ONE))], parts)

    def _taylor(self, formula: Value, argument: Expansion, positive: bool = False) -> Expansion:
        """`formula`, in variable 0, of an argument that does not grow; with Lagrange's remainder."""
        whole = self._range(argument)
        if positive and not whole > 0:
            raise Unknown(_BEYOND)
        constant = bool(argument) and not argument[0][0].weights
        centre, small = (argument[0][1], argument[1:]) if constant else (ZERO, argument)
        found: Expansion = []
        power: Expansion = [(CONSTANT, ONE)]
        for order in range(0 if isinstance(centre, arb) else _ORDER):
            found += self._product([(CONSTANT, substitute(formula, 0, centre))], power)
            formula, power = derivative(formula, 0) / (order + 1), self._product(power, small)
        rest = balls.complex_ball(formula, acb(whole), analytic=True).real
        if not rest.is_finite():
            raise Unknown(_BEYOND)
        return self._sum([*found, *self._product([(CONSTANT, rest)], power)])

    def _call(self, name: str, u: Value) -> Expansion:
        argument = self.expand(u)
        if name in ("exp", "log"):
            return self._exp(argument) if name == "exp" else self._log(argument)
        if not argument or argument[0][0].trend <= 0:
            if name == "asin" and not abs(self._range(argument)) < 1:
                raise Unknown(_BEYOND)
            return self._taylor(functions.apply(name, terms.variable(0)), argument)
        if name in ("sin", "cos"):
            return [(CONSTANT, 2 * _UNIT - 1)]
        side = sign_of(self._range(self._over(argument, argument[0][0])))
        if not side or name not in ("erf", "tanh", "atan"):
            raise Unknown(_BEYOND)
        if name == "atan":
            return self.expand(side * (PI / 2 - functions.apply(name, terms.power(side * u, -ONE))))
        gap = self.expand(terms.exp(-u * u if name == "erf" else -2 * side * u))
        return self._sum([(CONSTANT, fmpq(side)), *self._product([(CONSTANT, -2 * side * _UNIT)], gap)])

    def _log(self, argument: Expansion) -> Expansion:
        scale, c, ratio = self._leading(argument)
        if _LOGLOG in dict(scale.weights):
            raise Unknown(_BEYOND)
        parts = [(Scale.of([(_LOG, r), (_LOGLOG, s)]), weight) for (r, s), weight in scale.weights]
        rest = self._taylor(terms.log(terms.variable(0)), ratio, positive=True)
        return self._sum([*parts, (CONSTANT, terms.log(c)), *rest])

    def _exp(self, argument: Expansion) -> Expansion:
        weights, rest = [], [part for part in argument if part[0].trend <= 0]
        for scale, c in argument[: len(argument) - len(rest)]:
            powers = scale.powers
            if powers is None or isinstance(c, arb) or any(isinstance(each, Term) for each in powers):
                # exp(-v) <= 12!/v^12
                top, size = argument[0][0], -self._range(self._over(argument, argument[0][0]))
                if not size > 0:
                    raise Unknown(_BEYOND)
                return [(top ** fmpq(-12), _UNIT * terms.factorial(12) / size**12)]
            weights.append((powers, c))
        return self._product([(Scale.of(weights), ONE)], self._taylor(terms.exp(terms.variable(0)), rest))

    def _log_gamma(self, u: Value) -> Expansion:
        """By Stirling's series, whose remainder for u > 0 is smaller than its next term, and of the same sign."""
        series = (u - HALF) * terms.log(u) - u + terms.log(2 * PI) / 2 + terms.power(u, -ONE) / 12
        remainder = self._product([(CONSTANT, -_UNIT / 360)], self.expand(terms.power(u, fmpq(-3))))
        return self._sum([*self.expand(series), *remainder])

    def tail(self, value: Value, summed: bool) -> Ball | None:
        """The integral from `start` on, or the sum over the integers from there. None if it is shown to diverge."""
        parts, result = self.expand(value), arb(0)
        for scale, c in parts:
            (p, q), log = scale.powers or (-2 * ONE, ZERO), self.start.log()
            if scale.trend >= 0 or (sign_of(p + 1), sign_of(q + 1)) >= (0, 0):
                if scale == parts[0][0] and sign_of(c):
                    return None
                raise Unknown("a series or an integral may diverge")
            if scale.powers is None:
                area = _UNIT * (scale * X * X).falling_from(self.start) / self.start
            elif sign_of(p + 1):
                rate = -_ball(p + 1)
                area = (rate * log).gamma_upper(_ball(q + 1)) / rate ** _ball(q + 1)
            else:
                area = -(log ** _ball(q + 1)) / _ball(q + 1)
            result += _ball(c) * (area + _UNIT * scale.falling_from(self.start) if summed else area)
        return result
