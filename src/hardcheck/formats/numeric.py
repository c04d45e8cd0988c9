"""Columns of cells as exact rows."""

from collections.abc import Callable, Sequence
from typing import Any

from hardcheck.problems.data import Row, dense_row

from .cells import converted, exact

# Fewer cells than this are read in less time than NumPy needs to load.
MANY_CELLS = 10_000


def exact_table(cells: Callable[[int], Any], height: int, width: int) -> Sequence[Row]:
    """`cells` gives a column, as a list or an array. Raises BadCell, with its row and column."""
    if height * width >= MANY_CELLS:
        from .decimals import decimal_matrix

        if (matrix := decimal_matrix(cells, height, width)) is not None:
            return matrix
    columns = [converted(cells(column), exact, column) for column in range(width)]
    return tuple(map(dense_row, zip(*columns, strict=True)))
