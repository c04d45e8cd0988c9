"""Separation in exact arithmetic, for points on which the floating-point LP cannot be confirmed."""

import numpy as np

from hardcheck.exact.simplex import Simplex

from .pacing import Deadline
from .points import Circuit, Indices, Mask, Plane, Points, reduced_circuit


def separate_exactly(points: Points, inner: Mask, outer: Mask, start: Indices, deadline: Deadline) -> Plane | Circuit:
    """Seek l >= 0 with sum l_i s_i (x_i, 1) = 0 and sum l = 1. If there is none, the duals separate (Farkas's lemma).

    Here s_i is 1 on inner points and -1 on outer ones. Points beyond `start` are added as the duals fail them.
    """
    signs = np.where(inner, 1, -1)
    simplex = Simplex(points.matrix.shape[1] + 2)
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
