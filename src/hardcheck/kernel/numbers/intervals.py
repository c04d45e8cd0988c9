"""Closed intervals with rational ends. Each operation returns an interval that contains every possible result."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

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
        """For a positive interval."""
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
    unit = exact(Fraction(2) ** (_magnitude(max(-low, high)) - bits)).low
    return Interval(math.floor(low / unit) * unit, math.ceil(high / unit) * unit, bits)


def _series(first: Interval, ratio: Callable[[int], Interval], bits: int) -> Interval:
    """The sum of first, first*ratio(1), first*ratio(1)*ratio(2), ..., where no ratio exceeds 1/2 in size."""
    total, term, count = ZERO, _rounded(first.low, first.high, bits), 0
    while term.size() * 2**bits > first.size():
        count += 1
        total, term = total + term, term * ratio(count)
    return total + Interval(-2 * term.size(), 2 * term.size(), bits)


def _halved(x: Interval) -> tuple[Interval, int]:
    """x/2^k, of size at most 1/2, and k."""
    count = max(0, _magnitude(x.size()) + 2)
    require(count <= 200, "the argument of exp, sin or cos is too large")
    return x * exact(Fraction(1, 2**count)), count


def exp(x: Interval, bits: int) -> Interval:
    small, halvings = _halved(x)
    result = _series(ONE, lambda k: small * exact(Fraction(1, k)), bits)
    for _ in range(halvings):
        result *= result
    return result


def cos_and_sin(x: Interval, bits: int) -> tuple[Interval, Interval]:
    small, halvings = _halved(x)
    square = small * small
    cos = _series(ONE, lambda k: square * exact(Fraction(-1, 2 * k * (2 * k - 1))), bits)
    sin = _series(small, lambda k: square * exact(Fraction(-1, 2 * k * (2 * k + 1))), bits)
    for _ in range(halvings):
        cos, sin = cos * cos - sin * sin, exact(2) * cos * sin
    return cos, sin


def _arc(x: Fraction, sign: int, bits: int) -> Interval:
    """artanh(x) if sign is 1, and arctan(x) if it is -1, for |x| <= 1/2."""
    return _series(exact(x), lambda k: exact(sign * x * x * Fraction(2 * k - 1, 2 * k + 1)), bits)


@cache
def _log_of_two(bits: int) -> Interval:
    return exact(2) * _arc(Fraction(1, 3), 1, bits)


def log(x: Interval, bits: int) -> Interval:
    """For a positive interval."""

    @cache
    def at(end: Fraction) -> Interval:
        doublings = _magnitude(end)
        rest = end / Fraction(2) ** doublings
        return exact(2) * _arc((rest - 1) / (rest + 1), 1, bits) + exact(doublings) * _log_of_two(bits)

    return Interval(at(x.low).low, at(x.high).high, bits)


def sqrt(x: Interval, bits: int) -> Interval:
    """For a positive interval."""
    unit = Fraction(2) ** (_magnitude(x.low) // 2 - bits)
    low, high = (math.isqrt(math.floor(end / unit**2)) for end in (x.low, x.high))
    return Interval(low * unit, (high + 1) * unit, bits)


@cache
def pi(bits: int) -> Interval:
    """By Machin's formula."""
    return exact(16) * _arc(Fraction(1, 5), -1, bits) - exact(4) * _arc(Fraction(1, 239), -1, bits)
