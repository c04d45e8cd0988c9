"""Single cells as exact numbers, and exact numbers as cells."""

from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational, Real

from hardcheck.kernel.evidence import PastLimit, Rejected, number_text
from hardcheck.kernel.learning.data import number
from hardcheck.problems.data import Number

_MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none"})
_TRUTH = {"true": 1, "false": 0}


class BadCell(Exception):
    """The cause alone. Whoever catches it knows the place."""


def quoted(value: object) -> str:
    text = number_text(value) if isinstance(value, int | Fraction) and not isinstance(value, bool) else str(value)
    return repr(text if len(text) <= 40 else f"{text[:37]}...")


def is_missing(value: object) -> bool:
    return not isinstance(value, Rational) and str(value).strip().lower() in _MISSING


def exact(value: object) -> Number:
    """A cell's exact value. A float stands for the shortest decimal that gives it, as it would in a saved file."""
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Rational):
        return number(Fraction(int(value.numerator), int(value.denominator)))
    text = str(value).strip().replace("\N{MINUS SIGN}", "-")
    if text.lower() in _TRUTH:
        return _TRUTH[text.lower()]
    try:
        return number(text)
    except PastLimit as error:
        raise BadCell(str(error)) from None
    except Rejected:
        if is_missing(value):
            raise BadCell(f"the value is missing{f' ({quoted(text)})' if text else ''}") from None
        raise BadCell(f"{quoted(value)} is not a {'finite ' * isinstance(value, Real)}number") from None


def decimal_text(value: Number) -> str | None:
    """A number in decimal notation, or None if its digits never end."""
    if value.denominator == 1:
        return number_text(value)
    places = value.denominator.bit_length()
    scaled, remainder = divmod(value.numerator * 10**places, value.denominator)
    if remainder:
        return None
    sign, digits, _ = Decimal(scaled).as_tuple()
    return f"{Decimal((sign, digits, -places)):f}".rstrip("0")
