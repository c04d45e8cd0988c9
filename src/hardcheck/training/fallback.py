"""Separation in exact arithmetic, for points on which the floating-point LP cannot be confirmed."""

from collections.abc import Sequence
from math import lcm

import numpy as np
import z3

from hardcheck.problems.data import Number, dense_row
from hardcheck.problems.encodings import Term, affine, decide, value_of

from .pacing import Deadline, OutOfTime
from .points import Circuit, Indices, Mask, Plane, Points, reduced_circuit


def separate_exactly(points: Points, inner: Mask, outer: Mask, start: Indices, deadline: Deadline) -> Plane | Circuit:
    """By Farkas's lemma, either the weights or the multipliers exist. Points beyond `start` are added as they fail."""
    weights, bias = z3.RealVector("w", points.matrix.shape[1]), z3.Real("b")
    solver = z3.SolverFor("QF_LRA")
    chosen: list[int] = []
    failing = start
    while True:
        for point in failing.tolist():
            value = affine(weights, bias, dense_row(points.matrix[point].tolist()))
            solver.add(value >= 1 if inner[point] else value <= -1)
            chosen.append(point)
        solution = _solve(solver, [*weights, bias], deadline)
        if solution is None:
            return _circuit(points, chosen, deadline)
        *direction, offset = solution
        plane = points.small_plane(direction, inner, outer)
        if plane:
            return plane
        values = points.project(direction).astype(object) + offset
        failing = np.flatnonzero(inner & (values < 0) | outer & (values >= 0))[: len(solution)]


def _circuit(points: Points, chosen: Sequence[int], deadline: Deadline) -> Circuit:
    multipliers = z3.RealVector("l", len(chosen))
    signed = [factor * label for factor, label in zip(multipliers, points.labels[chosen].tolist(), strict=True)]
    solver = z3.SolverFor("QF_LRA")
    solver.add(*(factor >= 0 for factor in multipliers), z3.Sum(multipliers) == 1, z3.Sum(signed) == 0)
    solver.add(*(affine(signed, z3.RealVal(0), dense_row(line)) == 0 for line in points.matrix[chosen].T.tolist()))
    solution = _solve(solver, multipliers, deadline)
    assert solution is not None, "Farkas's lemma"
    return reduced_circuit(chosen, solution)


def _solve(solver: Term, unknowns: Sequence[Term], deadline: Deadline) -> list[int] | None:
    """A solution, multiplied by its common denominator."""
    answer = decide(solver, deadline.left())
    if answer == "unknown":
        raise OutOfTime
    if answer == "no-fit":
        return None
    model = solver.model()
    values: list[Number] = [value_of(model, unknown) for unknown in unknowns]
    common = lcm(*(value.denominator for value in values))
    return [int(value * common) for value in values]
