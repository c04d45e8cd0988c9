"""What every checker shares: its two outcomes, and strict readers for untrusted JSON."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal

from .tree import Statement

FORMAT = "hardcheck-certificate"
# A certificate has the least version that can replay it.
VERSIONS = (1, 2)
MAX_DIGITS = 10_000

Json = Any
Certificate = Mapping[str, Json]


class Rejected(Exception):
    """The evidence is malformed, or does not establish what it claims."""


class PastLimit(Rejected):
    """The input is past a stated limit, so it was not judged."""


class Imprecise(Rejected):
    """The intervals are too wide to tell. More precision may help."""


class Contradicted(Rejected):
    """The kernel followed the evidence to another conclusion than the one claimed."""


@dataclass(frozen=True)
class Established:
    """What a replay showed. Only checkers in the kernel build this."""

    establishes: Literal["proved", "refuted", "undefined", "fits", "no-fit", "optimum", "bound", "unsatisfiable"]
    summary: str
    statement: Statement | None = None
    model: str | None = None
    errors: int | None = None
    lower_bound: int | None = None
    trusted: tuple[str, ...] = ()


def envelope(kind: str, *, version: int = 1, **content: Json) -> dict[str, Json]:
    """A certificate of one kind, not yet replayed."""
    return {"format": FORMAT, "version": version, "kind": kind, **content}


def require(condition: object, reason: str, refusal: type[Rejected] = Rejected) -> None:
    if not condition:
        raise refusal(reason)


def integer(value: Json) -> int:
    """A JSON integer. Booleans, which Python counts as integers, are refused."""
    require(type(value) is int, "expected an integer")
    return int(value)


_NUMBER = re.compile(r"([+-]?)(?:([0-9]+)/([0-9]+)|(?=\.?[0-9])([0-9]*)\.?([0-9]*)(?:[eE]([+-]?[0-9]+))?)")


def rational(value: Json) -> Fraction:
    """An exact number from an int, a Fraction, or text such as "-3/2", "0.1" or "1e-3". Never from a float."""
    if type(value) in (int, Fraction):
        return Fraction(value)
    match = _NUMBER.fullmatch(value) if isinstance(value, str) else None
    if match is None:
        raise Rejected(f"expected an exact number, found {str(value)[:40]!r}")
    sign, numerator, denominator, whole, decimals, exponent = match.groups(default="")
    digits = max(len(numerator), len(denominator), len(whole + decimals))
    if len(exponent) > 9 or digits + abs(int(exponent or 0)) >= MAX_DIGITS:
        raise PastLimit(f"the number {value[:20]}{'...' * (len(value) > 20)} reaches the limit of 10,000 digits")
    if not denominator:
        return Fraction(Decimal(value))
    require(denominator.strip("0"), f"the number {value[:40]} divides by zero")
    return Fraction(Decimal(sign + numerator)) / Fraction(Decimal(denominator))


def number_text(value: Fraction | int) -> str:
    """An exact number as text. Unlike `str`, it is not bound by Python's limit of 4,300 digits."""
    top = str(Decimal(value.numerator))
    return top if value.denominator == 1 else f"{top}/{Decimal(value.denominator)}"
