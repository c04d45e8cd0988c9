"""Data from Python: lists, NumPy arrays, data frames and sparse matrices."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

from hardcheck.problems.data import DataSet, check_size
from hardcheck.runtime.errors import InputError

from .cells import BadCell, listed
from .columns import Table
from .numeric import exact_table
from .reading import Choices, Reading, labelled


def _items(values: Any, what: str) -> list[Any]:
    if hasattr(values, "to_numpy"):
        values = values.to_numpy()
    if (
        isinstance(values, str | bytes | Mapping | Set)
        or not isinstance(values, Iterable)
        or not getattr(values, "ndim", 1)
    ):
        raise InputError(f"{what} must be a list or an array, not {type(values).__name__}")
    return listed(values)


def _columns(table: Any, source: str) -> tuple[int, int, Callable[[int], Any]]:
    """A table's height and width, and a function that gives a column."""
    shape: tuple[int, ...] = tuple(getattr(table, "shape", ()))
    if len(shape) == 2:
        check_size(shape[0], shape[1] - hasattr(table, "columns"), source)
        # Column by column: a frame of mixed types would otherwise turn its large integers into floats.
        if hasattr(table, "iloc"):
            return shape[0], shape[1], lambda column: table.iloc[:, column].to_numpy()
        import numpy as np

        dense = table.toarray() if hasattr(table, "toarray") else table
        if type(dense) in (np.ndarray, np.matrix, np.memmap):
            return shape[0], shape[1], lambda column: np.asarray(dense)[:, column]
    lines = _items(table, source)
    rows: list[list[Any]] = []
    for index, line in enumerate(lines, 1):
        rows.append(line if type(line) is list else _items(line, f"{source} is a table, so its row {index}"))
        if index == 1:
            check_size(len(lines), len(rows[0]), source)
        if len(rows[-1]) != len(rows[0]):
            raise InputError(f"{source}, row {index}: {len(rows[-1])} cells where the table has {len(rows[0])}")
    return len(rows), len(rows[0]) if rows else 0, lambda column: [row[column] for row in rows]


def _table(table: Any, source: str) -> Table:
    height, width, cells = _columns(table, source)
    header = [str(name).strip() for name in table.columns] if hasattr(table, "columns") else None
    return Table(source, width, height, header, cells, lambda row: f"row {row + 1}")


def unlabelled(X: Any, dimension: int, names: Sequence[str] | None) -> DataSet:
    """Rows to predict on, labelled 0. A frame's columns are matched by name; others are passed over."""
    table = _table(X, "X")
    columns = list(range(table.width))
    if names and table.header and list(table.header) != list(names):
        if any(table.header.count(name) != 1 for name in names) or len(set(names)) < dimension:
            raise InputError(f"X has the columns {list(table.header)}, and the network was trained on {list(names)}")
        columns = list(map(table.header.index, names))
    if table.height and len(columns) != dimension:
        raise InputError(f"X has {table.width} columns, and the network was trained on {dimension}")
    try:
        rows = exact_table(lambda index: table.cells(columns[index]), table.height, len(columns))
    except BadCell as error:
        raise InputError(f"{table.place(error.row, columns[error.column])}: {error}") from None
    return DataSet(dimension, rows, (0,) * len(rows))


def read_arrays(X: Any, y: Any, model: str, choices: Choices, source: str = "") -> Reading:
    """With no `y`, the labels are a column of `X`, chosen as in a file. `source` starts each message."""
    if (choices.header, choices.separator, choices.decimal) != (None, None, None):
        raise InputError("header, separator and decimal are for reading a file")
    table = _table(X, f"{source}X")
    if y is None and (table.header is not None or choices.label is not None):
        return table.read(table.roles(_unambiguous(choices, table), model), model, choices)
    if choices.label is not None:
        raise InputError("give the labels as y or name their column with label, not both")
    cells = _labels(y, table.height, source)
    # Where no column has a name, the caller has said that each is an input.
    named = any(not name.isdigit() for name in table.header or ())
    roles = table.roles(_unambiguous(choices, table), None, trusting=not named)
    rows, names = table.inputs(roles.inputs, choices.one_hot)
    reading = labelled(rows, len(names), cells, model, choices.positive, lambda row: f"{source}y, row {row + 1}")
    return replace(reading, names=names if table.header else None)


def _unambiguous(choices: Choices, table: Table) -> Choices:
    """pandas names columns from 0, so `label=2` could mean either of two."""
    for choice in map(str, (choices.label, *choices.ignore, *choices.keep)):
        if choice in (table.header or ()) and (table.header or ())[table.column(choice)] != choice:
            raise InputError(
                f"{table.source}: {choice} is the name of one column and the number, from 1, of another; "
                "name the columns with words, as add_prefix('x') does"
            )
    return choices


def _labels(y: Any, height: int, source: str) -> list[Any]:
    cells = _items(y, f"{source}y")
    if len(cells) != height:
        raise InputError(f"{source}X has {height} rows, and y has {len(cells)} labels")
    for index, cell in enumerate(cells):
        if isinstance(cell, list | tuple) or getattr(cell, "shape", None):
            if len(cell) != 1:
                raise InputError(f"{source}y, row {index + 1}: expected one label, found {len(cell)}")
            cells[index] = cell[0]
    return cells
