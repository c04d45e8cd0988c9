"""An exact change of coordinates after which the directions of some points are spread evenly."""

import numpy as np
from flint import fmpz_mat

from .points import Exact, Floats, echelon

_ROUNDS, _STEPS = 8, 6


def unit_rows(exact: Exact) -> tuple[Floats, list[int]]:
    """Each row of integers over its largest cell, and those divisors."""
    scales = np.abs(exact).max(axis=1, initial=1)
    return (exact / scales[:, None]).astype(float), scales.tolist()


def isotropic_basis(points: Exact) -> Exact:
    """The rows of a triangular matrix of integers with a nonzero diagonal.

    Each is 0 on all the points or else part of a basis in which they are near radial isotropic position. Floats see
    only so far, so points that nearly lie in a plane take several rounds.
    """
    count, size = points.shape
    reduced, pivots, denominator = echelon(fmpz_mat(count, size, points.ravel().tolist()))
    basis = np.eye(size, dtype=int).astype(object)
    for column in set(range(size)) - set(pivots):
        basis[column, pivots], basis[column, column] = -reduced[:, column], denominator
    for _ in range(_ROUNDS if pivots else 0):
        exact = points @ basis[pivots].T
        bits = np.array([int(top).bit_length() for top in np.abs(exact).max(axis=0)], dtype=object)
        widen = 2 ** (bits.max() - bits)
        change = _whitening(unit_rows(exact * widen)[0])
        condition = np.linalg.cond(change)
        whole = np.rint(change * (64 / np.abs(change.diagonal()).min()))
        basis[pivots] = (np.vectorize(int, otypes=[object])(whole) * widen) @ basis[pivots]
        if condition < 1e5:
            break
    return basis


def _whitening(points: Floats) -> Floats:
    """Tyler's iteration, with triangular factors."""
    size = points.shape[1]
    change = np.eye(size)
    for _ in range(_STEPS):
        points = points / np.linalg.norm(points, axis=1, keepdims=True)
        step = np.tril(np.linalg.inv(np.linalg.qr(np.vstack([points, 1e-6 * np.eye(size)]), mode="r")).T)
        points, change = points @ step.T, step @ change
        if np.linalg.cond(change) > 1e5:
            break
    return change
