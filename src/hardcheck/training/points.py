"""A data set's distinct examples as an integer matrix, and the exact tests on them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from math import gcd, lcm
from typing import Any

import numpy as np
from flint import fmpz_mat
from numpy.typing import NDArray

from hardcheck.problems.data import DataSet, Matrix, Number

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
# Exact integers: int64 where no overflow is possible, and Python's own otherwise.
Exact = NDArray[Any]
# Integer weights and bias, on the data's own coordinates.
Plane = tuple[list[int], int]

_INT64_SAFE = 2**62


@dataclass(frozen=True)
class Circuit:
    """Points with positive multipliers l_i such that sum l_i y_i (x_i, 1) = 0. No plane separates their classes."""

    points: tuple[int, ...]
    multipliers: tuple[int, ...]


def _as_matrix(data: DataSet) -> Matrix:
    values: list[Any] = list(chain.from_iterable(row.values for row in data.rows))
    denominator = lcm(*{value.denominator for value in values})
    if denominator > 1:
        values = [value.numerator * (denominator // value.denominator) for value in values]
    small = max(max(values, default=0), -min(values, default=0)) < _INT64_SAFE
    cells = np.zeros((len(data.rows), data.dimension), np.int64 if small else object)
    lines = np.repeat(np.arange(len(cells)), [len(row.columns) for row in data.rows])
    columns = np.fromiter(chain.from_iterable(row.columns for row in data.rows), np.intp, len(values))
    cells[lines, columns] = np.array(values, dtype=cells.dtype)
    return Matrix(cells, denominator)


def _copies(cells: Exact, labels: Sequence[Number]) -> Indices:
    """How often each example occurs, at its first row, and 0 at the others."""
    keys = map(tuple if cells.dtype == object else np.ndarray.tobytes, cells)
    first: dict[object, int] = {}
    owners = [first.setdefault(example, row) for row, example in enumerate(zip(keys, labels, strict=True))]
    return np.bincount(owners, minlength=len(cells))


class Points:
    """Point i is row `rows[i]` of the data, which occurs `counts[i]` times, multiplied by `denominator`."""

    def __init__(self, data: DataSet) -> None:
        matrix = data.rows if isinstance(data.rows, Matrix) else _as_matrix(data)
        cells, labels = matrix.cells, np.array(data.labels)
        self.denominator, self.row_count = matrix.denominator, len(cells)
        self._largest = max(int(cells.max(initial=1)), -int(cells.min(initial=0)))
        cells = cells.astype(np.int64 if self._fits(2) else object, copy=False)
        counts = _copies(cells, data.labels)
        self.rows: list[int] = np.flatnonzero(counts).tolist()
        self.counts, self.labels = counts[self.rows], labels[self.rows]
        self.matrix: Exact = np.ascontiguousarray(cells if len(self.rows) == len(cells) else cells[self.rows])

    def __len__(self) -> int:
        return len(self.rows)

    def _fits(self, factor: int) -> bool:
        return bool(self._largest * factor < _INT64_SAFE)

    def project(self, weights: Sequence[int]) -> Exact:
        """The exact product of each point with `weights`."""
        small = self.matrix.dtype != object and self._fits(sum(map(abs, weights)))
        product: Exact = self.matrix @ np.array(weights, dtype=np.int64 if small else object)
        return product

    def inside(self, planes: Sequence[Plane]) -> Mask:
        """Which points lie on the nonnegative side of every plane."""
        within = np.ones(len(self), dtype=bool)
        for weights, bias in planes:
            within &= self.project(weights) >= -bias * self.denominator
        return within

    def circuit(self, support: Indices) -> Circuit | None:
        """The circuit within `support`, if these points have just one affine dependency and its signs are right."""
        block = self.matrix[support]
        equations = [*block[:, (block != 0).any(axis=0)].T.tolist(), [1] * len(support)]
        kernel, nullity = fmpz_mat(equations).nullspace()
        if nullity != 1:
            return None
        signed = [int(kernel[place, 0]) * label for place, label in enumerate(self.labels[support].tolist())]
        if min(signed) < 0 < max(signed):
            return None
        return reduced_circuit(support.tolist(), signed)

    def small_plane(self, direction: Sequence[int], inner: Mask, outer: Mask) -> Plane | None:
        """A plane with small weights near `direction` that has `inner` on its nonnegative side and `outer` not."""
        if not outer.any() or not inner.any():
            return [0] * len(direction), -1 if outer.any() else 0
        if self._bias([weight * self.denominator for weight in direction], inner, outer) is None:
            return None
        top, scale = max(map(abs, direction)), 1
        while True:
            exact = scale >= top * self.denominator
            weights = [w * self.denominator if exact else (2 * w * scale + top) // (2 * top) for w in direction]
            bias = self._bias(weights, inner, outer)
            if bias is not None:
                common = gcd(bias, *weights)
                return [weight // common for weight in weights], bias // common
            scale = scale + 1 + scale // 2 if scale < 2**10 else scale << scale.bit_length() // 8

    def _bias(self, weights: Sequence[int], inner: Mask, outer: Mask) -> int | None:
        """The whole bias in the middle of those that separate."""
        values = self.project(weights)
        low, high = int(values[outer].max()) // self.denominator + 1, int(values[inner].min()) // self.denominator
        return -((low + high + 1) // 2) if low <= high else None


def echelon(matrix: Any) -> tuple[Exact, list[int], int]:
    """The nonzero rows of an fmpz_mat's reduced echelon form, their leading columns, and their positive denominator."""
    form, denominator, rank = (matrix.transpose() * matrix if matrix.nrows() > matrix.ncols() else matrix).rref()
    rows = np.array(list(map(int, form.entries())), dtype=object).reshape(-1, matrix.ncols())[:rank]
    return rows if denominator > 0 else -rows, [int(row.nonzero()[0][0]) for row in rows], abs(int(denominator))


def reduced_circuit(points: Sequence[int], multipliers: Sequence[int]) -> Circuit:
    """From multipliers of one sign, some of which may be 0."""
    common = gcd(*multipliers)
    pairs = sorted((point, abs(factor) // common) for point, factor in zip(points, multipliers, strict=True) if factor)
    return Circuit(tuple(point for point, _ in pairs), tuple(factor for _, factor in pairs))
