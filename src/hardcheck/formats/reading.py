"""What the readers of data share: the user's choices, the rule for class labels, and the account of what was read."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from hardcheck.problems.data import DataSet, Number, Row
from hardcheck.runtime.errors import InputError

from .cells import BadCell, converted, exact, folded, is_missing, listed, quoted

_YES = frozenset({1, "yes", "y", "t", "+", "pos", "positive"})
_NO = frozenset({0, -1, "no", "n", "f", "-", "neg", "negative"})
_NO_LABEL = ""


@dataclass(frozen=True)
class Choices:
    """How to read a table. A column is a name, or a number from 1. None lets the table decide."""

    label: str | int | None = None
    positive: object = None
    ignore: tuple[str | int, ...] = ()
    one_hot: bool = False
    header: bool | None = None
    keep: tuple[str | int, ...] = ()
    separator: str | None = None
    decimal: str | None = None

    def two_classes(self, model: str) -> bool:
        """Whether the labels may have two values at most."""
        return self.positive is None and not _fits_numbers(model)


def column_choices(columns: str | int | Iterable[str | int]) -> tuple[str | int, ...]:
    return (columns,) if isinstance(columns, str | int) else tuple(columns)


def _fits_numbers(model: str) -> bool:
    return model.startswith(("relu", "regressor"))


@dataclass(frozen=True)
class Reading:
    """A data set, and how it was read. `classes` holds the labels that became 1 and -1: None for none or for many."""

    data: DataSet
    account: tuple[str, ...]
    names: tuple[str, ...] | None = None
    classes: tuple[object, object] | None = None


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def category(value: object) -> Number | str:
    """What makes two labels, or two categories, the same: their value as numbers, or else their text in any case."""
    try:
        return exact(value)
    except BadCell:
        if is_missing(value):
            raise
        return folded(str(value))


def in_order(value: Number | str) -> tuple[bool, Number | str]:
    return isinstance(value, str), value


def labelled(
    rows: Sequence[Row],
    dimension: int,
    cells: Any,
    model: str,
    positive: object,
    place: Callable[[int], str],
) -> Reading:
    """Put labels on rows, as `model` reads them. `place` describes where the label of a row, from 0, stands."""
    cells, real = listed(cells), _fits_numbers(model) and positive is None
    try:
        if real:
            return Reading(DataSet(dimension, rows, tuple(converted(cells, exact))), ("labels: exact numbers",))
        keys = converted(cells, category)
    except BadCell as error:
        raise InputError(f"{place(error.row)}: {error}") from None

    counts = Counter(keys)
    spelled = {key: cells[keys.index(key)] for key in list(counts)[:6]}
    shown = ", ".join(map(quoted, list(spelled.values())[:5])) + ", ..." * (len(counts) > 5)
    if positive is not None:
        chosen = _NO_LABEL if is_missing(positive) else category(positive)
        if chosen not in counts:
            raise InputError(f"{place(0)}: no row has the label {quoted(positive)}; the labels are {shown}")
    elif len(counts) > 2:
        raise InputError(
            f"{place(keys.index(list(counts)[2]))}: a third label, among {len(counts):,} ({shown}). "
            "Name one class with --positive, or another column with --label"
        )
    else:
        odd_is_one = model == "parity" and (len(counts) == 2 or not any(-1 in row.values for row in rows))
        chosen = _positive_class(set(counts), odd_is_one)

    others = [key for key in counts if key != chosen]
    first = cells[keys.index(chosen)] if chosen in counts else None
    second = spelled[others[0]] if len(others) == 1 else None
    parts = [f"{quoted(first)} is +1 ({counted(counts[chosen], 'row')})"] if chosen in counts else []
    if others:
        rest = quoted(second) if len(others) == 1 else f"each of {len(others):,} others"
        parts.append(f"{rest} is -1 ({counted(sum(counts[key] for key in others), 'row')})")
    data = DataSet(dimension, rows, tuple(1 if key == chosen else -1 for key in keys))
    return Reading(data, (f"labels: {', '.join(parts)}",), classes=(first, second))


def _positive_class(keys: set[Number | str], odd_is_one: bool) -> Number | str:
    """A yes before a no, and otherwise the later in order. For a parity's labels of 0/1, it is 0 that stands for +1."""
    if odd_is_one and keys <= (_YES | _NO) - {-1, "+", "-"}:
        return next(iter(keys - _YES), _NO_LABEL)
    if len(keys) == 1 and keys <= _NO:
        return _NO_LABEL
    return max(
        keys,
        key=lambda key: ((key in _YES) - (key in _NO) if isinstance(key, str) else 0, in_order(key)),
        default=_NO_LABEL,
    )
