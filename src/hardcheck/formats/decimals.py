"""Large tables of decimals, read in bulk as integers over one power of ten."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from hardcheck.problems.data import Matrix

from .cells import END, Column, converted, decimal_text, exact, listed

# Every cell grows by the most decimal places that any cell has. Past this many, fractions take less room.
_PLACES = 120
_POWERS = np.array([10**power for power in range(2 * _PLACES + 1)], dtype=object)
_BATCH = 50_000
_PLAIN = re.compile(r"(?:[-+]?+(?=\.?[0-9])[0-9]{0,100}+\.?+[0-9]{0,100}+(?:[eE][-+]?+[0-9]{1,3}+)?+,)*+")

# The digits of each number as an integer, and the power of ten by which to multiply it.
Decimals = tuple[Any, Any]


def decimal_matrix(cells: Callable[[int], Any], height: int, width: int) -> Matrix | None:
    """None if some cell has no short decimal, as with 1/3. Raises BadCell."""
    found = _decimals(cells, height, width)
    return None if found is None else _over_one_power(*found)


def _decimals(cells: Callable[[int], Any], height: int, width: int) -> Decimals | None:
    digits, powers = np.empty((height, width), np.int64), np.empty((height, width), np.int16)
    for column in range(width):
        values = cells(column)
        if (parts := _plain(values)) is None:
            parts = _plain(list(map(decimal_text, converted(values, exact, column))))
        if parts is None:
            return None
        start = 0
        for part in parts:
            if part[0].dtype == object:
                digits = digits.astype(object, copy=False)
            rows, start = slice(start, start + len(part[0])), start + len(part[0])
            digits[rows, column], powers[rows, column] = part
    return digits, powers


def _plain(values: Any) -> list[Decimals] | None:
    """A column in parts, unless some cell is no plain decimal."""
    found: Iterator[Decimals | None]
    if isinstance(values, Column):
        found = (None if "," in piece else _of_text(piece.replace(END, ",")) for piece in values.pieces())
    else:
        batches = (values[start : start + _BATCH] for start in range(0, len(values), _BATCH))
        found = (_of_array(batch) or _of_values(listed(batch)) for batch in batches)
    parts = []
    for part in found:
        if part is None:
            return None
        parts.append(part)
    return parts


def scattered_matrix(columns: Sequence[int], values: Column, starts: list[int], width: int) -> Matrix | None:
    """As `decimal_matrix`, for sparse rows whose entries begin at `starts`."""
    if (entries := _decimals(lambda _: values, len(values), 1)) is None:
        return None
    digits, powers = (np.zeros((len(starts) - 1, width), part.dtype) for part in entries)
    places = np.repeat(np.arange(len(digits)), np.diff(starts)), np.asarray(columns)
    digits[places], powers[places] = (part[:, 0] for part in entries)
    del entries, places
    return _over_one_power(digits, powers)


def _over_one_power(digits: Any, powers: Any) -> Matrix | None:
    places = max(0, -int(powers.min()))
    if max(places, powers.max()) > _PLACES:
        return None
    powers += places
    if digits.dtype != object and _fits_words(digits, powers):
        digits *= _POWERS[:19].astype(np.int64)[np.minimum(powers, 18)]
        return Matrix(digits, 10**places)
    scaled = digits if digits.dtype == object else np.empty(digits.shape, object)
    step = 1 + _BATCH // digits.shape[1]
    for start in range(0, len(digits), step):
        rows = slice(start, start + step)
        scaled[rows] = digits[rows] * _POWERS[powers[rows]]
    return Matrix(scaled, 10**places)


def _fits_words(digits: Any, powers: Any) -> bool:
    """Whether every product stays within 64 bits."""
    scales, step = _POWERS.astype(float), 1 + _BATCH // digits.shape[1]
    batches = (slice(start, start + step) for start in range(0, len(digits), step))
    return all(np.abs(digits[rows] * scales[powers[rows]]).max() < 2**62 for rows in batches)


def _of_array(values: Any) -> Decimals | None:
    """Integers, and doubles of at most 15 digits, of which no two decimals give the same double."""
    if not isinstance(values, np.ndarray):
        return None
    if np.can_cast(values.dtype, np.int64):
        return values, 0
    if values.dtype == np.float64 and (largest := np.abs(values).max()) < 1e15:
        for places in range(16):
            scale = float(10**places)
            if largest * scale < 1e15 and ((digits := np.rint(values * scale)) / scale == values).all():
                return digits.astype(np.int64), -places
    return None


def _of_values(values: list[Any]) -> Decimals | None:
    """None unless every value is written as a plain decimal."""
    try:
        text = ",".join(map(str, values)) + ","
    except ValueError:  # An integer of thousands of digits.
        return None
    return _of_text(text) if text.count(",") == len(values) else None


def _of_text(text: str) -> Decimals | None:
    """The same for values with a comma after each."""
    if not _PLAIN.fullmatch(text):
        return None
    raw = text.encode().lower()
    letters = np.frombuffer(raw, np.uint8)
    ends, points, marks = (np.flatnonzero(letters == letter) for letter in b",.e")
    pointed, marked = np.searchsorted(ends, points), np.searchsorted(ends, marks)
    ends[marked] = marks
    powers = np.zeros(len(ends), np.int16)
    powers[pointed] = points + 1 - ends[pointed]

    integers = raw.replace(b".", b"").replace(b"e", b",")[:-1]
    words = np.fromstring(integers, np.int64, sep=",")
    if max(int(words.max()), -int(words.min())) >= 2**63 - 1:  # One that overflows is read as the largest there is.
        words = np.array(list(map(int, integers.split(b","))), object)
    exponents = marked + np.arange(1, len(marked) + 1)
    powers[marked] += words[exponents].astype(np.int16)
    return np.delete(words, exponents), powers
