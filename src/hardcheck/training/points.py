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
# Past this many cells, floats first narrow down the rows that need exact work.
_LARGE = 20_000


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


def _copies(cells: Exact, floats: Floats | None, labels: Sequence[Number]) -> Indices:
    """How often each example occurs, at its first row, and 0 at the others."""
    owners = np.arange(len(cells))
    suspects = owners
    if floats is not None and cells.size > _LARGE:
        # Only rows that share a hash can be equal. The shift mixes in the high bits, where small integers differ.
        bits = floats.view(np.uint64)
        factors = np.random.default_rng(0).integers(2**63, size=cells.shape[1], dtype=np.uint64)
        _, groups, sizes = np.unique((bits ^ bits >> 32) @ factors, return_inverse=True, return_counts=True)
        suspects = np.flatnonzero(sizes[groups] > 1)
    key, first = tuple if cells.dtype == object else np.ndarray.tobytes, dict[object, int]()
    owners[suspects] = [first.setdefault((key(cells[row]), labels[row]), row) for row in suspects.tolist()]
    return np.bincount(owners, minlength=len(cells))


class Points:
    """Point i is row `rows[i]` of the data, which occurs `counts[i]` times, multiplied by `denominator`."""

    def __init__(self, data: DataSet) -> None:
        matrix = data.rows if isinstance(data.rows, Matrix) else _as_matrix(data)
        cells, labels = matrix.cells, np.array(data.labels)
        self.denominator, self.row_count = matrix.denominator, len(cells)
        try:
            floats = cells.astype(float)
            self._largest = int(max(floats.max(initial=1), -floats.min(initial=0)))
        except OverflowError:
            floats, self._largest = None, _INT64_SAFE
        cells = cells.astype(np.int64 if self._fits(2) else object, copy=False)
        counts = _copies(cells, floats, data.labels)
        kept = slice(None) if counts.all() else np.flatnonzero(counts)
        self.rows: list[int] = np.flatnonzero(counts).tolist()
        self.counts, self.labels = counts[kept], labels[kept]
        self.matrix: Exact = np.ascontiguousarray(cells[kept])
        # The same, rounded, unless a cell is too large for that.
        self.floats: Floats | None = floats[kept] if floats is not None and self._largest < 2**500 else None

    def __len__(self) -> int:
        return len(self.rows)

    def _fits(self, factor: int) -> bool:
        return bool(self._largest * factor < _INT64_SAFE)

    def project(self, weights: Sequence[int], chosen: Mask | slice = slice(None)) -> Exact:
        """The exact product of each chosen point with `weights`."""
        small = self.matrix.dtype != object and self._fits(sum(map(abs, weights)))
        product: Exact = self.matrix[chosen] @ np.array(weights, dtype=np.int64 if small else object)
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
        if self.floats is not None and self.floats.size > _LARGE:
            top = max(map(abs, weights)) or 1
            rough = self.floats @ np.array([weight / top for weight in weights])
            slack = self._largest * len(weights) ** 2 * 2.0**-48
            outer = outer & (rough >= rough.max(where=outer, initial=-np.inf) - slack)
            inner = inner & (rough <= rough.min(where=inner, initial=np.inf) + slack)
        low = int(self.project(weights, outer).max()) // self.denominator + 1
        high = int(self.project(weights, inner).min()) // self.denominator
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
