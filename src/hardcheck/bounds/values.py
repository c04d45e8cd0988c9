"""The numbers that go into a bound, and those that come out."""

from __future__ import annotations

import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context
from fractions import Fraction
from functools import cache
from typing import Any

from hardcheck.kernel.evidence import Certificate, Json, Rejected, number_text, rational
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.results import Result, unlisted

Number = int | Fraction | float | str
DIGITS = 15
_context = cache(Context)


def exact(value: Number, name: str) -> Fraction:
    """A user's number. A float stands for the decimal that it prints as, so 0.1 is 1/10."""
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    try:
        return rational(str(value).strip())
    except Rejected as error:
        raise InputError(f"{name}: {error}") from None


def positive(value: Number, name: str) -> Fraction:
    number = exact(value, name)
    if number <= 0:
        raise InputError(f"{name} must be above 0, not {value}")
    return number


def proportion(value: Number, name: str) -> Fraction:
    number = exact(value, name)
    if not 0 < number < 1:
        raise InputError(f"{name} must be above 0 and below 1, not {value}")
    return number


def whole(value: Number, name: str, least: int = 0, most: int | None = None) -> int:
    number = exact(value, name)
    if number.denominator != 1 or number < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value}")
    if most is not None and number > most:
        raise InputError(f"{name} is past the limit of {most:,}")
    return number.numerator


def distribution(masses: Iterable[Number] | None, size: int, name: str) -> list[Fraction]:
    """`size` positive masses, scaled to add up to 1. None is the uniform distribution."""
    listed = [Fraction(1)] * size if masses is None else [positive(mass, f"each mass in {name}") for mass in masses]
    if len(listed) != size:
        raise InputError(f"{name} has {len(listed)} masses, but {size} are needed")
    mass = sum(listed)
    return [entry / mass for entry in listed]


def decimal(value: Fraction | int, rounding: str = ROUND_HALF_EVEN, digits: int = DIGITS) -> str:
    """`value` to so many significant digits, in a form that `Fraction` reads."""
    context = _context(digits, rounding)
    rounded = context.normalize(context.divide(value.numerator, value.denominator))
    return f"{rounded:f}" if -5 <= rounded.adjusted() < digits else f"{rounded:e}".replace("e+", "e")


def count_text(count: int) -> str:
    """A long count is cut to its leading digits, so it is never overstated."""
    return f"{count:,}" if count < 10**DIGITS else decimal(count, ROUND_FLOOR, 8)


@dataclass(frozen=True)
class Interval:
    """A real number that lies between two fractions, ends included. They are equal when it is known to be rational.

    `exact` is its closed form as text, or None. `trusted` names what the number, or its use, rests on.

    >>> third = Interval(Fraction(1, 3), Fraction(1, 3), "1/3")
    >>> str(third), float(third)
    ('1/3', 0.3333333333333333)
    """

    lower: Fraction
    upper: Fraction
    exact: str | None = None
    trusted: tuple[str, ...] = ()
    certificate: Certificate | None = unlisted()

    def __reduce__(self) -> tuple[object, ...]:
        """A Fraction is pickled as text, which is slow for the many coefficients that a worker may send."""
        ends = self.lower.as_integer_ratio(), self.upper.as_integer_ratio()
        return _unpickled, (*ends, self.exact, self.trusted, self.certificate)

    def __float__(self) -> float:
        return float((self.lower + self.upper) / 2)

    def __str__(self) -> str:
        """The closed form if it is short, and the digits that are certain."""
        low, high = decimal(self.lower, ROUND_FLOOR, 8), decimal(self.upper, ROUND_CEILING, 8)
        agree = decimal(self.lower, digits=8) == decimal(self.upper, digits=8)
        digits = f"about {decimal(self.lower, digits=8)}" if agree else f"between {low} and {high}"
        if self.exact is None or len(self.exact) > 60:
            return digits
        return self.exact if self.lower == self.upper and len(self.exact) < 16 else f"{self.exact} ({digits})"

    def to_json(self) -> dict[str, Json]:
        """The closed form, and the ends as decimals that are rounded outwards.

        >>> Interval(Fraction(1, 3), Fraction(1, 3), "1/3").to_json()
        {'exact': '1/3', 'lower': '0.333333333333333', 'upper': '0.333333333333334'}
        """
        lower, upper = decimal(self.lower, ROUND_FLOOR), decimal(self.upper, ROUND_CEILING)
        fields = {"exact": self.exact, "lower": lower, "upper": upper}
        return {**fields, "trusted": list(self.trusted)} if self.trusted else fields


def _unpickled(lower: tuple[int, int], upper: tuple[int, int], *others: Any) -> Interval:
    return Interval(Fraction(*lower), Fraction(*upper), *others)


def between(lower: Fraction, upper: Fraction) -> Interval:
    """A point as it is, or an interval rounded outwards to short decimals."""
    if lower == upper:
        return Interval(lower, upper, number_text(lower))
    return Interval(Fraction(decimal(lower, ROUND_FLOOR)), Fraction(decimal(upper, ROUND_CEILING)))


@dataclass(frozen=True)
class Bound(Result):
    """One bound, rounded in the safe direction, with the sentence that says what it bounds.

    It is `vacuous` if it says nothing: a count of at most 1, or a probability of at least 1. `certificate`, where there
    is one, is the kernel's evidence for the eigenvalue that the bound was computed from.

    >>> from hardcheck.bounds import descent_success
    >>> descent_success(10, steps=1000, margin=0.1, noise=0.1).vacuous
    True
    """

    value: int | Fraction
    statement: str
    vacuous: bool
    trusted: tuple[str, ...] = ()
    certificate: Certificate | None = unlisted()

    def __str__(self) -> str:
        return f"vacuous: {self.statement}" if self.vacuous else self.statement


def at_least(count: int, unit: str, purpose: str, theorem: str, certificate: Certificate | None = None) -> Bound:
    """The bound "`purpose` needs at least `count` `unit`"."""
    count = max(count, 0)
    needs = f"needs at least {count_text(count)} {unit}" if count > 1 else f"gets a bound of only {count} on its {unit}"
    return Bound(count, f"{purpose} {needs}", count <= 1, (theorem,), certificate)
