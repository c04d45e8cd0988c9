"""Single cells as exact numbers, and exact numbers as cells."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property
from itertools import chain
from numbers import Integral, Rational, Real
from typing import Any, TypeVar

from hardcheck.kernel.evidence import PastLimit, Rejected, number_text
from hardcheck.kernel.learning.data import number
from hardcheck.problems.data import Number

T = TypeVar("T")
_NUMERIC = re.compile(r"[-+\N{MINUS SIGN}]?[.,]?\d([\d.,/]|[\s'’](?=\d{3}))*+(e[-+]?\d+)?|true|false", re.IGNORECASE)
_MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none"})
_TRUTH = {"true": 1, "false": 0}
# No text file holds this, so it can stand between the cells of a column.
END = "\0"
_PIECE = 2**18


class Column(Sequence[str]):
    """Cells as one string, with END around each, which takes a fraction of the room of a list."""

    def __init__(self, text: str) -> None:
        self.text = text

    def pieces(self) -> Iterator[str]:
        """Runs of whole cells, with END after each cell."""
        start = 1
        while start < len(self.text):
            end = self.text.find(END, start + _PIECE) + 1 or len(self.text)
            yield self.text[start:end]
            start = end

    @cached_property
    def _cells(self) -> list[str]:
        return list(iter(self))

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(piece[:-1].split(END) for piece in self.pieces())

    def __len__(self) -> int:
        return self.text.count(END) - 1

    def __getitem__(self, index: Any) -> Any:
        return self._cells[index]


class BadCell(Exception):
    """The cause alone. Whoever catches it names the place, from `row` and `column` if they were set."""

    row = column = 0


class NotANumber(BadCell):
    """A cell that is there, and is no number."""


def quoted(value: object) -> str:
    text = number_text(value) if isinstance(value, int | Fraction) and not isinstance(value, bool) else str(value)
    return repr(text if len(text) <= 40 else f"{text[:37]}...")


def is_missing(value: object) -> bool:
    return not isinstance(value, Rational) and str(value).strip().lower() in _MISSING


def folded(text: str) -> str:
    """Text without what a reader would not tell apart: its case, its spacing, and how its accents are stored."""
    return unicodedata.normalize("NFC", " ".join(text.split()).casefold())


def is_numeric(cell: str) -> bool:
    """Whether a cell looks like a number, in any locale."""
    return _NUMERIC.fullmatch(cell.strip()) is not None


def exact(value: object) -> Number:
    """A cell's exact value. A float stands for the shortest decimal that gives it, as it would in a saved file."""
    if type(value) is int:
        return value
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
        raise NotANumber(f"{quoted(value)} is not a {'finite ' * isinstance(value, Real)}number") from None


def listed(values: Any) -> list[Any]:
    """Python's own numbers where they are the same. A narrow float stays as it is, to keep its short decimal."""
    dtype = getattr(values, "dtype", None)
    kind = getattr(dtype, "kind", "")
    lossy = kind in ("m", "M") or (kind == "f" and getattr(dtype, "itemsize", 8) != 8)
    return list(values.tolist() if hasattr(values, "tolist") and not lossy else values)


def converted(cells: Any, read: Callable[[Any], T], column: int = 0) -> list[T]:
    """`read` of each cell of a column."""
    values: list[T] = []
    again = cache(read)
    try:
        values.extend(again(cell) if type(cell) in (str, float) else read(cell) for cell in listed(cells))
    except BadCell as error:
        error.row, error.column = len(values), column
        raise
    return values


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
