"""Sums of terms c sqrt(m) u0^e0 u1^e1 ..., for an interval c, a positive integer m and positive variables u.

Square roots of integers stay symbolic, so that a side can be exactly 0 at a point such as sqrt(2).
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction

from ..evidence import require
from . import intervals
from .intervals import Interval, exact

Exponent = Fraction | int
Powers = tuple[tuple[int, Exponent], ...]  # (variable, nonzero exponent), sorted
Monomial = tuple[int, Powers]  # (m, powers)

MAX_PRODUCTS = 100_000
BEYOND = "the kernel's evaluator cannot follow this: "


class Value:
    def __init__(self, terms: Iterable[tuple[Monomial, Interval]]) -> None:
        sums: dict[Monomial, Interval] = {}
        for monomial, c in terms:
            sums[monomial] = sums[monomial] + c if monomial in sums else c
        self.terms = {monomial: c for monomial, c in sums.items() if c.low or c.high}

    def __add__(self, other: Value | Exponent) -> Value:
        return Value([*self.terms.items(), *number(other).terms.items()])

    def __neg__(self) -> Value:
        return Value((monomial, -c) for monomial, c in self.terms.items())

    def __sub__(self, other: Value | Exponent) -> Value:
        return self + -other

    def __mul__(self, other: Value | Exponent) -> Value:
        right = number(other).terms
        require(len(self.terms) * len(right) <= MAX_PRODUCTS, "a product is too large to expand")
        return Value(_product(*first, *second) for first in self.terms.items() for second in right.items())

    def __pow__(self, exponent: int) -> Value:
        """For an exponent >= 0. 0^0 is 1."""
        result = number(1)
        for digit in f"{exponent:b}":
            result = result * result * (self if digit == "1" else 1)
        return result

    def rational(self) -> Fraction | None:
        """The value, if it is plainly rational."""
        c = self.terms.get((1, ()), intervals.ZERO)
        return c.low if self.terms.keys() <= {(1, ())} and c.low == c.high else None

    def interval(self, bits: int) -> Interval:
        total = intervals.ZERO
        for (radicand, powers), c in self.terms.items():
            require(not powers, BEYOND + "a function of a variable of integration or differentiation")
            total += c * intervals.sqrt(exact(radicand), bits) if radicand > 1 else c
        return total

    def by_powers(self) -> dict[Powers, Value]:
        """The numbers that multiply each product of variables."""
        groups: dict[Powers, list[tuple[Monomial, Interval]]] = {}
        for (radicand, powers), c in self.terms.items():
            groups.setdefault(powers, []).append(((radicand, ()), c))
        return {powers: Value(terms) for powers, terms in groups.items()}

    def by_exponent(self, index: int) -> dict[Exponent, Value]:
        """The values that multiply each power of one variable."""
        groups: dict[Exponent, list[tuple[Monomial, Interval]]] = {}
        for (radicand, powers), c in self.terms.items():
            others = dict(powers)
            groups.setdefault(others.pop(index, 0), []).append(((radicand, tuple(others.items())), c))
        return {exponent: Value(terms) for exponent, terms in groups.items()}

    def sign(self, bits: int) -> int:
        """The sign for all positive values of the variables."""
        signs = {factor.interval(bits).sign() for factor in self.by_powers().values()}
        require(len(signs) <= 1, BEYOND + "a sign that may change")
        return sum(signs)


def number(value: Value | Interval | Exponent) -> Value:
    if isinstance(value, Value):
        return value
    return Value([((1, ()), value if isinstance(value, Interval) else exact(value))])


def product_of_powers(powers: Powers) -> Value:
    return Value([((1, powers), intervals.ONE)])


def total(values: Iterable[Value]) -> Value:
    return Value(term for value in values for term in value.terms.items())


def _product(first: Monomial, c: Interval, second: Monomial, d: Interval) -> tuple[Monomial, Interval]:
    exponents = dict(first[1])
    for index, exponent in second[1]:
        exponents[index] = exponents.get(index, 0) + exponent
    powers = tuple(sorted(item for item in exponents.items() if item[1]))
    common = math.gcd(first[0], second[0])
    return (first[0] * second[0] // common**2, powers), (c * d * exact(common) if common > 1 else c * d)


def square_root(value: Fraction) -> Value:
    """For a positive rational."""
    radicand, outside = value.numerator * value.denominator, Fraction(1, value.denominator)
    for factor in (math.isqrt(radicand), *range(2, 100)):
        while factor > 1 and radicand % factor**2 == 0:
            radicand, outside = radicand // factor**2, outside * factor
    return Value([((radicand, ()), exact(outside))])


def positive_power(base: Value, exponent: Value, bits: int) -> Value:
    """For a positive base."""
    e, groups = exponent.rational(), base.by_powers()
    if e is not None and e.denominator == 1 and e >= 0:
        return base ** int(e)
    if e is not None and len(groups) == 1 and () not in groups:
        ((powers, factor),) = groups.items()
        return positive_power(factor, exponent, bits) * product_of_powers(tuple((i, k * e) for i, k in powers))
    if e is not None and e.denominator == 1:
        square = (base * base).rational()
        return (base * (1 / square) if square else number(base.interval(bits).inverse())) ** int(-e)
    if e is not None and e.denominator == 2 and (plain := base.rational()):
        return square_root(plain if e > 0 else 1 / plain) ** abs(e.numerator)
    logarithm = intervals.log(base.interval(bits), bits)
    return number(intervals.exp(exponent.interval(bits) * logarithm, bits))
