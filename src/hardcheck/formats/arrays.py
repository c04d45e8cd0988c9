"""Data from Python: lists, NumPy arrays, data frames and sparse matrices."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

from hardcheck.problems.data import Number, check_size, dense_row
from hardcheck.runtime.errors import InputError

from .cells import BadCell, exact
from .reading import Reading, labelled


def column_names(table: Any) -> tuple[str, ...] | None:
    return tuple(map(str, table.columns)) if hasattr(table, "columns") else None


def _items(values: Any, what: str) -> list[Any]:
    """Python's own numbers where they are the same; a narrow float stays as it is, to keep its short decimal."""
    if hasattr(values, "to_numpy"):
        values = values.to_numpy()
    if (
        isinstance(values, str | bytes | Mapping | Set)
        or not isinstance(values, Iterable)
        or not getattr(values, "ndim", 1)
    ):
        raise InputError(f"{what} must be a list or an array, not {type(values).__name__}")
    dtype = getattr(values, "dtype", None)
    narrow = getattr(dtype, "kind", "") == "f" and getattr(dtype, "itemsize", 8) != 8
    return list(values.tolist() if hasattr(values, "tolist") and not narrow else values)


def exact_rows(table: Any, source: str = "X") -> tuple[list[list[Number]], int]:
    """The rows of a table, and its number of columns."""
    shape: tuple[int, ...] = tuple(getattr(table, "shape", ()))
    if len(shape) == 2:
        check_size(shape[0], shape[1], source)
    if hasattr(table, "toarray"):
        table = table.toarray()
    elif hasattr(table, "iloc") and len(shape) == 2:
        # Column by column: a frame of mixed types would otherwise turn its large integers into floats.
        columns = [_items(table.iloc[:, column], source) for column in range(shape[1])]
        table = [[column[row] for column in columns] for row in range(shape[0])]
    lines = _items(table, source)
    width: int | None = shape[1] if len(shape) == 2 else None
    rows = []
    for index, line in enumerate(lines, 1):
        cells = _items(line, f"{source} is a table, so its row {index}")
        if width is None:
            width = len(cells)
            check_size(len(lines), width, source)
        if len(cells) != width:
            raise InputError(f"{source}, row {index}: {len(cells)} cells where the table has {width}")
        rows.append(cells if set(map(type, cells)) <= {int} else _exact_row(cells, f"{source}, row {index}"))
    return rows, width or 0


def _exact_row(cells: Sequence[object], place: str) -> list[Number]:
    row: list[Number] = []
    try:
        row.extend(map(exact, cells))
    except BadCell as error:
        raise InputError(f"{place}, column {len(row) + 1}: {error}") from None
    return row


def read_arrays(table: Any, labels: Any, model: str, positive: object = None, source: str = "") -> Reading:
    """`source` starts each message."""
    rows, dimension = exact_rows(table, f"{source}X")
    cells = _items(labels, f"{source}y")
    if len(cells) != len(rows):
        raise InputError(f"{source}X has {len(rows)} rows, and y has {len(cells)} labels")
    for index, cell in enumerate(cells):
        if isinstance(cell, list | tuple) or getattr(cell, "shape", None):
            if len(cell) != 1:
                raise InputError(f"{source}y, row {index + 1}: expected one label, found {len(cell)}")
            cells[index] = cell[0]
    sparse = list(map(dense_row, rows))
    reading = labelled(sparse, dimension, cells, model, positive, lambda row: f"{source}y, row {row + 1}")
    return replace(reading, names=column_names(table))
