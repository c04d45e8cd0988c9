"""Closed intervals with rational ends. Each operation returns an interval that contains every possible result."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache

from ..evidence import Imprecise, require

MAX_BITS = 2**19


@dataclass(frozen=True, slots=True)
class Interval:
    """Results are rounded outwards to `bits` significant bits. An exact number has 0 bits and is never rounded."""

    low: Fraction
    high: Fraction
    bits: int = 0

    def __add__(self, other: Interval) -> Interval:
        if not (self.bits or other.bits):
            return exact(self.low + other.low)
        return _rounded(self.low + other.low, self.high + other.high, max(self.bits, other.bits))

    def __neg__(self) -> Interval:
        return Interval(-self.high, -self.low, self.bits)

    def __sub__(self, other: Interval) -> Interval:
        return self + -other

    def __mul__(self, other: Interval) -> Interval:
        if not (self.bits or other.bits):
            return exact(self.low * other.low)
        products = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return _rounded(min(products), max(products), max(self.bits, other.bits))

    def sign(self) -> int:
        require(self.low > 0 or self.high < 0 or self.size() == 0, "the precision is too low to tell a sign", Imprecise)
        return (self.low > 0) - (self.high < 0)

    def size(self) -> Fraction:
        return max(-self.low, self.high)

    def inverse(self) -> Interval:
        """For an interval without 0."""
        return Interval(1 / self.high, 1 / self.low, self.bits)


def exact(value: Fraction | int) -> Interval:
    number = Fraction(value)
    require(number.numerator.bit_length() + number.denominator.bit_length() <= MAX_BITS, "a number is too large")
    return Interval(number, number)


ZERO, ONE = exact(0), exact(1)


def _magnitude(value: Fraction) -> int:
    """The base-2 logarithm of |value|, to within 1."""
    return value.numerator.bit_length() - value.denominator.bit_length()


def _rounded(low: Fraction, high: Fraction, bits: int) -> Interval:
    shift = bits - _magnitude(max(-low, high))
    require(abs(shift) < MAX_BITS, "a number is too large")
    up, down = 1 << max(shift, 0), 1 << max(-shift, 0)
    below = low.numerator * up // (low.denominator * down)
    above = -(-high.numerator * up // (high.denominator * down))
    return Interval(Fraction(below * down, up), Fraction(above * down, up), bits)


def hull(*parts: Interval) -> Interval:
    return Interval(min(x.low for x in parts), max(x.high for x in parts), max(64, *(x.bits for x in parts)))


def _increasing(at: Callable[[Fraction, int], Interval]) -> Callable[[Interval, int], Interval]:
    """The enclosure of an increasing function, from its enclosures at points."""
    at = lru_cache(maxsize=20_000)(at)
    return lambda x, bits: Interval(at(x.low, bits).low, at(x.high, bits).high, bits)


def _series(x: Fraction, ratio: Callable[[int], tuple[int, int]], bits: int, settled: int = 0) -> Interval:
    """1 + r(1) + r(1) r(2) + ..., for r(k) = x * p/q with (p, q) = ratio(k), q > 0, and |r(k)| <= 1/2 past `settled`.

    It is summed in integers. `error` bounds the rounding in the term, and `slack` that in the sum.
    """
    if not x:
        return ONE
    unit = term = 1 << (bits + 24)
    total = slack = error = count = 0
    while count <= settled or abs(term) > 4:
        total, slack, count = total + term, slack + error, count + 1
        p, q = ratio(count)
        top, bottom = p * x.numerator, q * x.denominator
        term, error = term * top // bottom, error * abs(top) // bottom + 2
    slack += 2 * (abs(term) + error)
    return Interval(Fraction(total - slack, unit), Fraction(total + slack, unit), bits)


def _halved(x: Fraction) -> tuple[Fraction, int]:
    """x/2^k, of size at most 1/2, and k."""
    count = max(0, _magnitude(x) + 2)
    require(count <= 200, "the argument of exp, sin or cos is too large")
    return x / 2**count, count


def floor(x: Interval, bits: int) -> Interval:
    low, high = Fraction(math.floor(x.low)), Fraction(math.floor(x.high))
    return Interval(low, high, bits * (low != high))


@_increasing
def exp(x: Fraction, bits: int) -> Interval:
    small, halvings = _halved(x)
    result = _series(small, lambda k: (1, k), bits)
    for _ in range(halvings):
        result *= result
    return result


@lru_cache(maxsize=20_000)
def cos_and_sin(x: Interval, bits: int) -> tuple[Interval, Interval]:
    """At the middle of x, and from there by Taylor's theorem."""
    small, halvings = _halved((x.low + x.high) / 2)
    cos = _series(small * small, lambda k: (-1, 2 * k * (2 * k - 1)), bits)
    sin = _series(small * small, lambda k: (-1, 2 * k * (2 * k + 1)), bits) * exact(small)
    for _ in range(halvings):
        cos, sin = cos * cos - sin * sin, exact(2) * cos * sin
    radius = (x.high - x.low) / 2
    shift, bend = (Interval(-size, size, bits) for size in (radius, radius * radius / 2))
    cos, sin = cos + sin * shift + bend, sin + cos * shift + bend
    return _within_one(cos), _within_one(sin)


def _within_one(x: Interval) -> Interval:
    return Interval(max(x.low, -ONE.low), min(x.high, ONE.low), x.bits)


def _arc(x: Fraction, sign: int, bits: int) -> Interval:
    """artanh(x) if sign is 1, and arctan(x) if it is -1, for |x| <= 1/2."""
    return _series(x * x, lambda k: (sign * (2 * k - 1), 2 * k + 1), bits) * exact(x)


@cache
def _log_of_two(bits: int) -> Interval:
    return exact(2) * _arc(Fraction(1, 3), 1, bits)


@_increasing
def log(x: Fraction, bits: int) -> Interval:
    require(x > 0, "the precision is too low to tell a sign", Imprecise)
    doublings = _magnitude(x)
    rest = x / Fraction(2) ** doublings
    return exact(2) * _arc((rest - 1) / (rest + 1), 1, bits) + exact(doublings) * _log_of_two(bits)


def sqrt(x: Interval, bits: int) -> Interval:
    """For an interval of numbers >= 0."""
    unit = Fraction(2) ** (_magnitude(x.low or x.high) // 2 - bits)
    low, high = (math.isqrt(math.floor(end / unit**2)) for end in (x.low, x.high))
    return Interval(low * unit, (high + bool(x.high)) * unit, bits)


@_increasing
def atan(x: Fraction, bits: int) -> Interval:
    size = abs(x)
    if 2 * size <= 1:
        return _arc(x, -1, bits)
    quarters, rest = (1, (size - 1) / (size + 1)) if size <= 2 else (2, -1 / size)
    return (pi(bits) * exact(Fraction(quarters, 4)) + _arc(rest, -1, bits)) * exact(x / size)


@_increasing
def asin(x: Fraction, bits: int) -> Interval:
    require(abs(x) <= 1, "the precision is too low to tell that a number is in [-1, 1]", Imprecise)
    return exact(2) * atan(exact(x) * (ONE + sqrt(exact(1 - x * x), bits)).inverse(), bits)


@_increasing
def erf(x: Fraction, bits: int) -> Interval:
    """By a series of terms of one sign. Far out, by 1 - erf(x) <= exp(-x^2)."""
    if x * x > bits:
        return Interval(1 - Fraction(1, 2**bits), ONE.low, bits) * exact(x / abs(x))
    series = _series(2 * x * x, lambda k: (1, 2 * k + 1), bits, math.ceil(2 * x * x))
    return exact(2 * x) * series * exp(exact(-x * x), bits) * sqrt(pi(bits), bits).inverse()


def gamma(x: Interval, bits: int) -> Interval:
    """For 0 < x <= 1. Euler's integral up to N is a series, which falls as x grows; the rest is below exp(-N)."""
    require(x.low > 0 and x.high <= 1, "the precision is too low for gamma", Imprecise)
    end = exact(bits)

    def series(s: Fraction) -> Interval:
        p, q = s.numerator, s.denominator
        return _series(end.low, lambda k: (q, p + k * q), bits, 2 * bits) * exact(1 / s)

    return (exp(x * log(end, bits), bits) * hull(series(x.low), series(x.high)) + hull(ZERO, ONE)) * exp(-end, bits)


@cache
def pi(bits: int) -> Interval:
    """By Machin's formula."""
    return exact(16) * _arc(Fraction(1, 5), -1, bits) - exact(4) * _arc(Fraction(1, 239), -1, bits)
