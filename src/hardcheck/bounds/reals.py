"""Real numbers that stay in the evaluator's closed form as long as they can, and are balls after that.

A number is zero only when its closed form cancels, is not zero when its ball says so, and is otherwise undecided.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import reduce, wraps
from typing import Any, ParamSpec, TypeVar

from flint import arb, ctx, fmpq

from hardcheck.exact import balls, terms
from hardcheck.exact.calculus import nested_atoms
from hardcheck.exact.failures import Unknown
from hardcheck.exact.terms import Term, Value
from hardcheck.exact.text import exact_text

from .values import DIGITS, Interval, between

PRECISION = 512
_MAX_EXPONENT = 2**17
P = ParamSpec("P")
T = TypeVar("T")


def precise(function: Callable[P, T]) -> Callable[P, T]:
    """Run with balls of PRECISION bits. Balls are rigorous at any precision, but may be too wide to decide much."""

    @wraps(function)
    def wrapped(*args: P.args, **keywords: P.kwargs) -> T:
        with ctx.workprec(PRECISION):
            return function(*args, **keywords)

    return wrapped


def to_fmpq(value: Fraction | int) -> Any:
    return fmpq(value.numerator, value.denominator)


def _require_in_range(bits: int) -> None:
    if abs(bits) >= _MAX_EXPONENT:
        raise Unknown("a number is too large or too small to work with")


def to_fraction(point: Any) -> Fraction:
    """The value of an `fmpq`, or of an `arb` of radius zero."""
    if isinstance(point, fmpq):
        return Fraction(int(point.p), int(point.q))
    mantissa, exponent = point.man_exp()
    _require_in_range(int(exponent))
    return int(mantissa) * Fraction(2) ** int(exponent)


class Real:
    """`closed` is the closed form, or None for a number that is known only as a ball."""

    __slots__ = ("_ball", "closed")

    def __init__(self, value: Fraction | int | Value | balls.Ball = 0) -> None:
        self._ball = value if isinstance(value, arb) else None
        self.closed = None if isinstance(value, arb) else value if isinstance(value, Term | fmpq) else to_fmpq(value)

    @classmethod
    def of_integral(cls, value: Value) -> Real:
        """An integral without a closed form becomes a ball now, at a precision that quadrature can afford."""
        if not any(atom.kind == "limit" for atom in nested_atoms(value)):
            return cls(value)
        ball = balls.ball(value, 64)
        return cls(ball if ball.rel_accuracy_bits() >= 40 else balls.ball(value, 128))

    @property
    def is_zero(self) -> bool:
        """Whether it is proved to be zero."""
        return isinstance(self.closed, fmpq) and not self.closed

    @property
    def ball(self) -> balls.Ball:
        if self._ball is None:
            self._ball = balls.ball(self.closed, PRECISION)
        return self._ball

    @property
    def sign(self) -> int | None:
        """-1, 0 or 1; None when that is undecided."""
        known = self.closed if isinstance(self.closed, fmpq) else self.ball
        return 1 if known > 0 else -1 if known < 0 else 0 if self.is_zero else None

    @property
    def lower(self) -> Fraction:
        return to_fraction(self.closed if isinstance(self.closed, fmpq) else self.ball.lower())

    @property
    def upper(self) -> Fraction:
        return to_fraction(self.closed if isinstance(self.closed, fmpq) else self.ball.upper())

    def interval(self) -> Interval:
        if isinstance(self.closed, fmpq):
            return between(self.lower, self.lower)
        if not self.ball.is_finite():  # FLINT would give its digits as 0 +/- 0.
            raise Unknown("a number could not be enclosed")
        middle, radius, exponent = map(int, self.ball.mid_rad_10exp(DIGITS))
        _require_in_range(3 * exponent)
        above, below = 10 ** max(exponent, 0), 10 ** max(-exponent, 0)
        lower, upper = Fraction((middle - radius) * above, below), Fraction((middle + radius) * above, below)
        return Interval(lower, upper, None if self.closed is None else exact_text(self.closed))

    def __add__(self, other: Real) -> Real:
        return Real(
            self.ball + other.ball if self.closed is None or other.closed is None else self.closed + other.closed
        )

    def __sub__(self, other: Real) -> Real:
        return self + other * -1

    def __mul__(self, other: Real | Fraction | int) -> Real:
        other = other if isinstance(other, Real) else Real(other)
        if self.closed is None or other.closed is None:
            return Real() if self.is_zero or other.is_zero else Real(self.ball * other.ball)
        return Real(self.closed * other.closed)

    def reciprocal(self) -> Real:
        """Of a number that is known to be positive."""
        assert self.sign == 1
        return Real(1 / self.ball if self.closed is None else terms.power(self.closed, fmpq(-1)))


def total(numbers: Iterable[Real]) -> Real:
    return sum(numbers, Real())


def sum_of_squares(counts: Mapping[Real, int]) -> Real:
    """Of each number, so many times. The balls are added as such, which is several times faster."""
    closed = total(value * value * count for value, count in counts.items() if value.closed is not None)
    others = [value.ball * value.ball * count for value, count in counts.items() if value.closed is None]
    return closed + Real(sum(others)) if others else closed


def up_to(bound: Real) -> Real:
    """Some number between 0 and `bound`."""
    return bound if bound.is_zero else Real(bound.ball.union(arb(0)))


def largest(numbers: Iterable[Real]) -> Real:
    def larger(left: Real, right: Real) -> Real:
        order = (left - right).sign
        return Real(left.ball.max(right.ball)) if order is None else left if order > 0 else right

    return reduce(larger, numbers)
