"""Floating-point coordinates in which the points are easy to work with, whatever affine map they came through.

A frame's coordinates are homogeneous: an affine function of the data is a linear function of them.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from math import isqrt, lcm
from typing import Any

import numpy as np
from flint import fmpz_mat

from .pacing import Deadline
from .points import Exact, Floats, Indices, Points

# A prime whose square fits in an int64.
_PRIME = 2_147_483_587
_SPARSE = 0.25
_BLOCK = 12_000


class WhiteFrame:
    """Coordinates with mean 0 and the identity as covariance, and then a constant."""

    def __init__(self, points: Points) -> None:
        shifted: Exact = points.matrix - points.matrix[0] if (floats := points.floats) is None else floats - floats[0]
        spans = np.abs(shifted).max(axis=0)
        if (
            floats is not None and (1e3 * spans < np.abs(floats[0])).any()
        ):  # Rounding may have hidden a column's spread.
            shifted = points.matrix - points.matrix[0]
            spans = np.abs(shifted).max(axis=0)
        self._spans = [int(span) or 1 for span in spans]
        scaled = (shifted / np.array(self._spans, dtype=shifted.dtype)).astype(float, copy=False)
        del shifted
        scaled -= scaled.mean(axis=0)
        # LAPACK makes four copies of its matrix. The triangles of a tall one's blocks have the same singular values.
        blocks = np.array_split(scaled, 1 + len(scaled) // max(_BLOCK, 10 * scaled.shape[1]))
        short = np.vstack([np.linalg.qr(block, mode="r") for block in blocks]) if blocks[1:] else scaled
        left, singular, right = np.linalg.svd(short, full_matrices=False)
        kept = singular > 1e-13 * singular.max(initial=0)
        self._back = right[kept].T / singular[kept]
        self.coordinates: Floats = np.ones((len(points), kept.sum() + 1))
        self.coordinates[:, :-1] = scaled @ self._back if blocks[1:] else left[:, kept]
        self.coordinates[:, :-1] *= len(points) ** 0.5

    def direction(self, weights: Floats) -> list[int]:
        """The normal vector, on the points' own coordinates, of the plane with these weights."""
        scaled = self._back @ weights[:-1]
        widest = max(self._spans, default=1)
        return [value * widest // span for value, span in zip(_as_integers(scaled), self._spans, strict=True)]

    def directions(self, weights: Floats) -> Iterator[list[int]]:
        yield self.direction(weights)

    def supports(self) -> Iterator[Indices]:
        """Sets of points that are likely to be circuits."""
        return iter(())


class BasisFrame:
    """Coordinates in a basis of the points themselves, for data in which most points depend on just a few others."""

    def __init__(self, points: Points, basis: dict[int, int], coordinates: Floats) -> None:
        self._points = points
        self._columns = list(basis)
        self._basis = np.array(list(basis.values()), dtype=np.intp)
        self.coordinates = coordinates

    def directions(self, weights: Floats) -> Iterator[list[int]]:
        """A weight is the function's value at a point of the basis. Solve in floats, and should that fail, exactly."""
        square = _homogeneous(self._points.matrix[self._basis])[:, self._columns]
        with suppress(np.linalg.LinAlgError, OverflowError, ValueError), np.errstate(all="ignore"):
            yield self._spread(_as_integers(np.linalg.solve(square.astype(float), weights)))
        values = fmpz_mat([[value] for value in _as_integers(weights)])
        solution = fmpz_mat(square.tolist()).solve(values).entries()
        common = lcm(*(int(entry.q) for entry in solution))
        yield self._spread([int(entry.p) * (common // int(entry.q)) for entry in solution])

    def _spread(self, solution: list[int]) -> list[int]:
        found = dict(zip(self._columns, solution, strict=True))
        return [found.get(column, 0) for column in range(self._points.matrix.shape[1])]

    def supports(self) -> Iterator[Indices]:
        """A point and the basis points that it depends on make a circuit when the signs agree with the labels."""
        labels = self._points.labels
        signs = self.coordinates * labels[self._basis] * labels[:, None]
        for point in np.flatnonzero((signs <= 0).all(axis=1)):
            yield np.append(self._basis[signs[point] < 0], point)


Frame = WhiteFrame | BasisFrame


def _as_integers(values: Floats) -> list[int]:
    top = np.abs(values).max(initial=0) or 1.0
    return [round(value) for value in (values / top * 2**48).tolist()]


def _homogeneous(matrix: Exact) -> Exact:
    return np.column_stack([matrix, np.ones(len(matrix), dtype=matrix.dtype)])


def sparse_frame(points: Points, deadline: Deadline, disguised: bool) -> BasisFrame | None:
    """Look for a basis in which the points are sparse, by elimination modulo a prime.

    Dense points are tried only if they are few, and it is worth seeing through a disguise.
    """
    count, dimension = points.matrix.shape
    filled = ((points.matrix if points.floats is None else points.floats) != 0).sum(axis=1)
    if (count > 20 * dimension or not disguised) and filled.mean() > _SPARSE * dimension:
        return None
    residues = (_homogeneous(points.matrix) % _PRIME).astype(np.int64)
    # The class whose size is nearer to the dimension is the likelier to be a basis that generates the other.
    first_class = min((-1, 1), key=lambda label: abs(int((points.labels == label).sum()) - dimension))
    basis: dict[int, int] = {}
    free = np.ones(dimension + 1, dtype=bool)
    for point in np.lexsort((filled, points.labels != first_class)).tolist():
        columns = np.flatnonzero(free & (residues[point] != 0))
        if len(columns):
            deadline.check()
            _pivot(residues, point, columns[0])
            basis[int(columns[0])], free[columns[0]] = point, False
    residues = residues[:, list(basis)]
    if not _is_sparse(residues, 2 * _SPARSE):
        return None
    while exchange := _best_exchange(residues):
        deadline.check()
        _pivot(residues, *exchange)
        basis[list(basis)[exchange[1]]] = exchange[0]
    coordinates = _reconstruct(residues) if _is_sparse(residues, _SPARSE) else None
    return None if coordinates is None else BasisFrame(points, basis, coordinates)


def _is_sparse(residues: Exact, density: float) -> bool:
    count, rank = residues.shape
    return bool(np.count_nonzero(residues) - rank <= density * (count - rank) * rank)


def _after_pivot(residues: Exact, point: int, column: int) -> tuple[Any, Exact]:
    """The block of cells that change when `point` takes the place of a column in the basis, and their new values."""
    lines, columns = np.flatnonzero(residues[:, column]), np.flatnonzero(residues[point])
    factors = residues[lines, column] * pow(int(residues[point, column]), -1, _PRIME) % _PRIME
    change = -residues[point]
    change[column] += 1
    # Whole lines are much quicker to gather than most of their cells.
    whole = 4 * len(columns) > len(change)
    block = lines if whole else (lines[:, None], columns)
    values = residues[block] + np.outer(factors, change if whole else change[columns])
    return block, values - values // _PRIME * _PRIME


def _pivot(residues: Exact, point: int, column: int) -> None:
    block, values = _after_pivot(residues, point, column)
    residues[block] = values


def _best_exchange(residues: Exact) -> tuple[int, int] | None:
    """Among the sparsest points that use the fullest columns, the pivot that empties the most cells."""
    filled = residues != 0
    sizes = filled.sum(axis=1)
    best, best_gain = None, 0
    for column in np.argsort(-filled.sum(axis=0), kind="stable")[:3].tolist():
        users = np.flatnonzero(filled[:, column] & (sizes > 1))
        for point in users[np.argsort(sizes[users], kind="stable")[:8]].tolist():
            block, values = _after_pivot(residues, point, column)
            gain = int(np.count_nonzero(filled[block]) - np.count_nonzero(values))
            if gain > best_gain:
                best, best_gain = (point, column), gain
    return best


def _reconstruct(residues: Exact) -> Floats | None:
    """The small fractions that have these residues, or None if there are many different ones."""
    filled = residues != 0
    distinct, places = np.unique(residues[filled], return_inverse=True)
    fractions = [_small_fraction(residue) for residue in distinct[:1000].tolist()]
    if len(distinct) > 1000 or None in fractions:
        return None
    coordinates = np.zeros(residues.shape)
    coordinates[filled] = np.array(fractions, dtype=float)[places]
    return coordinates


def _small_fraction(residue: int) -> Fraction | None:
    """Rational reconstruction. The bound is tight enough that a residue seldom passes by chance."""
    bound = isqrt(_PRIME) // 32
    (top, bottom), (last_top, last_bottom) = (residue, 1), (_PRIME, 0)
    while top > bound:
        quotient = last_top // top
        top, bottom, last_top, last_bottom = last_top - quotient * top, last_bottom - quotient * bottom, top, bottom
    return Fraction(top, bottom) if abs(bottom) <= bound else None
