"""Large tables of decimals, read in bulk as integers over one power of ten."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hardcheck.problems.data import Matrix

from .cells import converted, decimal_text, exact, listed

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
        for start in range(0, height, _BATCH):
            part = values[start : start + _BATCH]
            found = _of_array(part) or _of_texts(listed(part))
            if found is None:
                # The whole column, so that an error gives the right row.
                values = list(map(decimal_text, converted(values, exact, column)))
                if (found := _of_texts(values[start : start + _BATCH])) is None:
                    return None
            if found[0].dtype == object:
                digits = digits.astype(object, copy=False)
            digits[start : start + _BATCH, column], powers[start : start + _BATCH, column] = found
    return digits, powers


def scattered_matrix(columns: Sequence[int], values: list[str], starts: list[int], width: int) -> Matrix | None:
    """As `decimal_matrix`, for sparse rows whose entries begin at `starts`."""
    if (entries := _decimals(lambda _: values, len(values), 1)) is None:
        return None
    digits, powers = (np.zeros((len(starts) - 1, width), part.dtype) for part in entries)
    places = np.repeat(np.arange(len(digits)), np.diff(starts)), columns
    digits[places], powers[places] = (part[:, 0] for part in entries)
    del entries, places
    return _over_one_power(digits, powers)


def _over_one_power(digits: Any, powers: Any) -> Matrix | None:
    places = max(0, -int(powers.min()))
    if max(places, powers.max()) > _PLACES:
        return None
    powers += places
    if digits.dtype != object and _fits_words(digits, powers):
        return Matrix(digits * 10 ** np.minimum(powers, 18).astype(np.int64), 10**places)
    scaled = digits if digits.dtype == object else np.empty(digits.shape, object)
    step = 1 + _BATCH // digits.shape[1]
    for start in range(0, len(digits), step):
        rows = slice(start, start + step)
        scaled[rows] = digits[rows] * _POWERS[powers[rows]]
    return Matrix(scaled, 10**places)


def _fits_words(digits: Any, powers: Any) -> bool:
    """Whether every product stays within 64 bits."""
    return all(np.abs(digits[powers == power] * 10.0**power).max() < 2**62 for power in np.unique(powers).tolist())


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


def _of_texts(values: list[Any]) -> Decimals | None:
    """None unless every value is written as a plain decimal."""
    try:
        text = ",".join(map(str, values)) + ","
    except ValueError:  # An integer of thousands of digits.
        return None
    if text.count(",") != len(values) or not _PLAIN.fullmatch(text):
        return None
    raw = text.encode().lower()
    letters = np.frombuffer(raw, np.uint8)
    ends, points, marks = (np.flatnonzero(letters == letter) for letter in b",.e")
    pointed, marked = np.searchsorted(ends, points), np.searchsorted(ends, marks)
    ends[marked] = marks
    powers = np.zeros(len(values), np.int64)
    powers[pointed] = points + 1 - ends[pointed]

    integers = list(map(int, raw.replace(b".", b"").replace(b"e", b",")[:-1].split(b",")))
    try:
        words = np.array(integers, np.int64)
    except OverflowError:
        words = np.array(integers, object)
    exponents = marked + np.arange(1, len(marked) + 1)
    powers[marked] += words[exponents].astype(np.int64)
    return np.delete(words, exponents), powers
