"""An exact, sparse, labelled data set."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property
from itertools import compress
from math import gcd
from typing import Any

from hardcheck.kernel.evidence import Json, number_text
from hardcheck.kernel.learning.data import Data, Number, Row, dense_rows, number, numbers
from hardcheck.runtime.errors import InputError

__all__ = ["MAX_CELLS", "DataSet", "Matrix", "Number", "Row", "check_size", "dense_row", "sparse_row", "stored"]

MAX_CELLS = 10_000_000
# Other programs read JSON numbers as doubles, so larger integers are stored as text.
_JSON_LIMIT = 2**53
# Past this many cells, or a quarter as many fractions, a certificate holds a matrix as lines of integers.
# Python reads those up to 4,300 digits.
_LARGE, _LINE_LIMIT = 20_000, 10**4000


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


class Matrix(Sequence[Row]):
    """Rows held as a NumPy array of integers (int64, or Python's own) over one denominator. It owns the array.

    It equals the tuple of its rows, which is built only if someone asks for a row.
    """

    def __init__(self, cells: Any, denominator: int = 1) -> None:
        if denominator > 1:
            common = denominator
            for line in cells:
                if (common := gcd(common, *line.tolist())) == 1:
                    break
            else:
                cells //= common if cells.any() else 1
                denominator //= common
        self.cells, self.denominator = cells, denominator

    def lines(self) -> Iterator[tuple[int, ...]]:
        """The cells of each row, times the denominator."""
        for start in range(0, len(self), 1000):
            yield from map(tuple, self.cells[start : start + 1000].tolist())

    @cached_property
    def _rows(self) -> tuple[Row, ...]:
        exact = cache(lambda cell: number(Fraction(cell, self.denominator)))
        lines = self.lines() if self.denominator == 1 else (tuple(map(exact, line)) for line in self.lines())
        return tuple(dense_rows(lines, self.cells.shape[1]))

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, index: Any) -> Any:
        return self._rows[index]

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Matrix | tuple) and self._rows == tuple(other)

    def __hash__(self) -> int:
        return hash(self._rows)

    def __repr__(self) -> str:
        return repr(self._rows)

    def __reduce__(self) -> tuple[type, tuple[Any, int]]:
        return Matrix, (self.cells, self.denominator)


@dataclass(frozen=True)
class DataSet(Data):
    """Points with labels: 1 and -1 for classes, any exact number otherwise. Rows may repeat, and labels conflict.

    >>> data = DataSet.from_sparse([{}, {2: 5}], [1, -1], dimension=3)
    >>> list(data.dense())
    [[0, 0, 0], [0, 0, 5]]
    >>> data == DataSet.from_dense([[0, 0, 0], [0, 0, 5]], [1, -1])
    True
    """

    denominator: int = field(default=1, init=False, repr=False)

    def __post_init__(self) -> None:
        if len(self.rows) != len(self.labels):
            raise InputError(f"the data has {len(self.rows)} rows and {len(self.labels)} labels")
        if isinstance(self.rows, Matrix):
            assert self.rows.cells.shape[1] == self.dimension
            return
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

    def scaled(self) -> Data:
        """The same data for the kernel, with no fraction made where a matrix holds it."""
        if not isinstance(self.rows, Matrix) or self.rows.denominator == 1:
            return self
        rows = tuple(dense_rows(self.rows.lines(), self.dimension))
        return Data(self.dimension, rows, self.labels, self.rows.denominator)

    def to_json(self) -> dict[str, Json]:
        """The form in a certificate: each row is [its nonzero columns, from 1; their values], or a matrix's line."""
        if isinstance(self.rows, Matrix) and (cells := self.rows.cells).size > _LARGE // (
            4 if self.rows.denominator > 1 else 1
        ):
            dense = 10 * (cells != 0).sum() > cells.size
            if dense and max(int(cells.max()), -int(cells.min()), self.rows.denominator) < _LINE_LIMIT:
                pattern = " ".join(["%d"] * self.dimension)
                return {
                    "dimension": self.dimension,
                    "matrix": [pattern % line for line in self.rows.lines()],
                    "denominator": stored([self.rows.denominator])[0],
                    "labels": stored(self.labels),
                }
        rows = [[[column + 1 for column in row.columns], stored(row.values)] for row in self.rows]
        return {"dimension": self.dimension, "rows": rows, "labels": stored(self.labels)}
