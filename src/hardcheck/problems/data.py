"""An exact, sparse, labelled data set."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

from hardcheck.kernel.evidence import Json, number_text
from hardcheck.kernel.learning.data import Data, Number, Row, numbers
from hardcheck.runtime.errors import InputError

__all__ = ["MAX_CELLS", "DataSet", "Number", "Row", "check_size", "dense_row", "sparse_row", "stored"]

MAX_CELLS = 10_000_000
# Other programs read JSON numbers as doubles, so larger integers are stored as text.
_JSON_LIMIT = 2**53


def check_size(rows: int, columns: int, source: str) -> None:
    if max(rows, 1) * max(columns, 1) > MAX_CELLS:
        raise InputError(f"{source}: {rows:,} rows of {columns:,} columns pass the limit of 10 million cells")


def dense_row(values: Iterable[Number]) -> Row:
    """The row with these cells, which are ints or Fractions."""
    cells = numbers(tuple(values))
    return Row(tuple(compress(range(len(cells)), cells)), tuple(filter(None, cells)))


def sparse_row(cells: Mapping[int, Number]) -> Row:
    """The row with these cells, by column from 0; all others are 0."""
    columns = tuple(sorted(column for column, value in cells.items() if value))
    return Row(columns, numbers([cells[column] for column in columns]))


def stored(values: Sequence[Number]) -> list[int | str]:
    """Exact numbers as a certificate holds them."""
    return [v if type(v) is int and -_JSON_LIMIT < v < _JSON_LIMIT else number_text(v) for v in values]


@dataclass(frozen=True)
class DataSet(Data):
    """Points with labels: 1 and -1 for classes, any exact number otherwise. Rows may repeat, and labels conflict.

    >>> data = DataSet.from_sparse([{}, {2: 5}], [1, -1], dimension=3)
    >>> list(data.dense())
    [[0, 0, 0], [0, 0, 5]]
    >>> data == DataSet.from_dense([[0, 0, 0], [0, 0, 5]], [1, -1])
    True
    """

    def __post_init__(self) -> None:
        if len(self.rows) != len(self.labels):
            raise InputError(f"the data has {len(self.rows)} rows and {len(self.labels)} labels")
        for index, row in enumerate(self.rows, 1):
            if row.columns and (row.columns[0] < 0 or row.columns[-1] >= self.dimension):
                raise InputError(f"row {index} has a cell outside the {self.dimension} columns")

    @classmethod
    def from_dense(
        cls, rows: Iterable[Sequence[Number]], labels: Iterable[Number], dimension: int | None = None
    ) -> DataSet:
        """From full rows. `dimension` is needed only when there are none."""
        sparse = []
        for index, row in enumerate(rows, 1):
            dimension = len(row) if dimension is None else dimension
            if len(row) != dimension:
                raise InputError(f"row {index} has {len(row)} cells, not {dimension}")
            sparse.append(dense_row(row))
        return cls(dimension or 0, tuple(sparse), numbers(tuple(labels)))

    @classmethod
    def from_sparse(cls, rows: Iterable[Mapping[int, Number]], labels: Iterable[Number], dimension: int) -> DataSet:
        """From rows given as {column: value}, with columns counted from 0."""
        return cls(dimension, tuple(map(sparse_row, rows)), numbers(tuple(labels)))

    def dense(self) -> Iterator[list[Number]]:
        """Each row in full."""
        for row in self.rows:
            cells: list[Number] = [0] * self.dimension
            for column, value in row.items():
                cells[column] = value
            yield cells

    def to_json(self) -> dict[str, Json]:
        """The form in a certificate: each row is [its nonzero columns, from 1; their values]."""
        rows = [[[column + 1 for column in row.columns], stored(row.values)] for row in self.rows]
        return {"dimension": self.dimension, "rows": rows, "labels": stored(self.labels)}
