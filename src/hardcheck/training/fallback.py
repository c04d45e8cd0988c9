"""Separation in exact arithmetic, for points on which the floating-point LP cannot be confirmed."""

from collections.abc import Iterator

import numpy as np
from flint import fmpq, fmpz_mat

from .pacing import Deadline
from .points import Circuit, Indices, Mask, Plane, Points, reduced_circuit


def separate_exactly(points: Points, inner: Mask, outer: Mask, start: Indices, deadline: Deadline) -> Plane | Circuit:
    """Seek l >= 0 with sum l_i s_i (x_i, 1) = 0 and sum l = 1. If there is none, the duals separate (Farkas's lemma).

    Here s_i is 1 on inner points and -1 on outer ones. Points beyond `start` are added as the duals fail them.
    """
    signs = np.where(inner, 1, -1)
    simplex = _Simplex(points.matrix.shape[1] + 2)
    chosen: list[int] = start.tolist()
    while True:
        columns = [[int(signs[p]) * value for value in (*points.matrix[p].tolist(), 1)] + [1] for p in chosen]
        for _ in simplex.pivots(columns):
            deadline.check()
        if (solution := simplex.solution()) is not None:
            return reduced_circuit([chosen[column] for column in solution], list(solution.values()))
        *direction, offset, _ = (-dual for dual in simplex.duals())
        if plane := points.small_plane(direction, inner, outer):
            return plane
        slack = (points.project(direction).astype(object) + offset) * signs
        failing = np.flatnonzero((inner | outer) & (slack <= 0))
        chosen += failing[np.argsort(slack[failing], kind="stable")[: len(direction) + 1]].tolist()


class _Simplex:
    """The first phase of the simplex method for A l = (0, ..., 0, 1), in integers.

    `_inverse` is the inverse of the basis times its determinant, so its last column holds the basic values.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._inverse = fmpz_mat([[int(i == j) for j in range(size)] for i in range(size)])
        self._determinant = 1
        # The column that is basic in each row, or None for the artificial variable that started there.
        self._basis: list[int | None] = [None] * size

    def duals(self) -> list[int]:
        costs = fmpz_mat([[int(column is None) for column in self._basis]])
        return list(map(int, (costs * self._inverse).entries()))

    def solution(self) -> dict[int, int] | None:
        """A multiple of l, once no artificial variable is left above 0."""
        values = [(column, int(self._inverse[row, self._size - 1])) for row, column in enumerate(self._basis)]
        if any(column is None and value for column, value in values):
            return None
        return {column: value for column, value in values if column is not None}

    def pivots(self, columns: list[list[int]]) -> Iterator[None]:
        """Pivot until there is a solution or no column helps. Earlier calls' columns must keep their places."""
        matrix = fmpz_mat(columns)
        while columns and self.solution() is None:
            gains = (matrix * fmpz_mat(self._size, 1, self.duals())).entries()
            entering = max(range(len(gains)), key=gains.__getitem__)
            if gains[entering] <= 0:
                return
            rates = (self._inverse * fmpz_mat(self._size, 1, columns[entering])).entries()
            row = self._leaving(rates)
            pivot, rates[row] = rates[row], rates[row] - self._determinant
            pivot_row = fmpz_mat([[self._inverse[row, place] for place in range(self._size)]])
            # Bareiss's update, whose division is exact.
            self._inverse = (self._inverse * pivot - fmpz_mat(self._size, 1, rates) * pivot_row) / self._determinant
            self._determinant, self._basis[row] = pivot, entering
            yield

    def _leaving(self, rates: list[int]) -> int:
        """The ratio test, with ties broken lexicographically so that the method cannot cycle."""
        rows = [row for row, rate in enumerate(rates) if rate > 0]
        for place in reversed(range(self._size)):
            ratios = {row: fmpq(self._inverse[row, place], rates[row]) for row in rows}
            least = min(ratios.values())
            rows = [row for row in rows if ratios[row] == least]
            if len(rows) == 1:
                break
        return rows[0]
