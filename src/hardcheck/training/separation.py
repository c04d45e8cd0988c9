"""One plane's question: can it cut these points off from those? A warm LP proposes the answer."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import highspy
import numpy as np

from hardcheck.problems.data import DataSet

from .fallback import separate_exactly
from .frames import Frame, WhiteFrame, sparse_frame
from .pacing import Deadline
from .points import Circuit, Floats, Indices, Mask, Plane, Points

INFINITY = highspy.kHighsInf
_ZERO = 1e-9


class Geometry:
    """What all the searches on one data set share. The data must have a row."""

    def __init__(self, data: DataSet, deadline: Deadline, planes: int = 2) -> None:
        self.deadline = deadline
        self.points = Points(data)
        self.frame: Frame = sparse_frame(self.points, deadline, planes > 1) or self.white
        self._circuits: dict[bytes, Circuit | None] = {}

    @cached_property
    def white(self) -> WhiteFrame:
        return WhiteFrame(self.points)

    def confirm(self, support: Indices) -> Circuit | None:
        support = np.sort(support)
        key = support.tobytes()
        if key not in self._circuits:
            self._circuits[key] = self.points.circuit(support)
        return self._circuits[key]

    @cached_property
    def seeds(self) -> list[Circuit]:
        """The circuits that the frame shows at a glance."""
        return [circuit for support in self.frame.supports() if (circuit := self.confirm(support))]

    def separate_exactly(self, inner: Mask, outer: Mask, start: Indices) -> Plane | Circuit:
        return separate_exactly(self.points, inner, outer, start, self.deadline)


@dataclass(frozen=True)
class Cut:
    """A plane that separates. `values` is negative on the points that it cuts off; `plane` is set once it is exact."""

    values: Floats
    weights: Floats | None = None
    plane: Plane | None = None


def new_lp() -> Any:
    lp = highspy.Highs()
    for option, value in {"output_flag": False, "presolve": "off", "threads": 1, "simplex_scale_strategy": 0}.items():
        lp.setOptionValue(option, value)
    return lp


def add_columns(lp: Any, columns: Floats, cost: float) -> None:
    """Add a nonnegative variable for each row of `columns`."""
    lines, places = np.nonzero(columns)
    count = len(columns)
    starts = np.searchsorted(lines, np.arange(count))
    bounds = np.zeros(count), np.full(count, INFINITY)
    lp.addCols(count, np.full(count, cost), *bounds, len(places), starts, places, columns[lines, places])


class Separator:
    """Minimises |sum l_i s_i z_i|_1 over l >= 0 with sum l = 1, where s_i is 1 on inner points and -1 on outer ones.

    At the value 0 the support of l is a circuit. Otherwise the duals are the weights of the widest margin.
    Points become columns only once they have been violated.
    """

    def __init__(self, geometry: Geometry, inside: int) -> None:
        self._geometry = geometry
        self._signs = geometry.points.labels * inside
        coordinates = geometry.frame.coordinates
        self._unit = coordinates / np.maximum(np.linalg.norm(coordinates, axis=1, keepdims=True), _ZERO)
        self._rank = rank = coordinates.shape[1]
        self._loaded: Indices = np.empty(0, dtype=np.intp)
        self._enabled: Mask = np.empty(0, dtype=bool)
        self._waiting = np.ones(len(coordinates), dtype=bool)
        self._lp = new_lp()
        sides = np.append(np.zeros(rank), 1.0)
        self._lp.addRows(rank + 1, sides, sides, 0, [], [], [])
        add_columns(self._lp, np.vstack([np.eye(rank, rank + 1), -np.eye(rank, rank + 1)]), 1.0)
        self._work = 0.0

    def separate(self, inner: Mask, outer: Mask) -> Cut | Circuit:
        """A circuit is exact. A cut is only proposed, until `settle` has seen it."""
        if not inner.any() or not outer.any():
            plane = self._geometry.points.small_plane([0] * self._geometry.points.matrix.shape[1], inner, outer)
            return Cut(np.full(len(inner), -1.0 if outer.any() else 1.0), plane=plane)
        wanted = inner | outer
        self._enable(wanted)
        if not self._enabled.any():
            self._load(np.flatnonzero(wanted & self._waiting)[:1])
        while True:
            self._geometry.deadline.check()
            solved = self._run()
            solution, margin = self._lp.getSolution(), self._lp.getObjectiveValue()
            if not solved or margin < _ZERO:
                support = self._loaded[np.array(solution.col_value[2 * self._rank :]) > _ZERO / 100] if solved else None
                circuit = None if support is None else self._geometry.confirm(support[wanted[support]])
                return circuit or self._exactly(inner, outer)
            weights = -np.array(solution.row_dual[: self._rank])
            values = self._unit @ weights
            slack = values * self._signs
            failing = np.flatnonzero(wanted & self._waiting & (slack < margin / 2))
            if not len(failing):
                return Cut(values, weights)
            self._load(failing[np.argsort(slack[failing], kind="stable")[: self._rank]])

    def take_work(self) -> float:
        work, self._work = self._work, 0.0
        return work

    def settle(self, cut: Cut, inner: Mask, outer: Mask) -> Plane | Circuit:
        """An exact plane that separates, near the proposed one if that can be confirmed."""
        if cut.plane:
            return cut.plane
        assert cut.weights is not None
        for direction in self._geometry.frame.directions(cut.weights):
            if plane := self._geometry.points.small_plane(direction, inner, outer):
                return plane
        return self._geometry.separate_exactly(inner, outer, self._loaded[self._enabled])

    def _exactly(self, inner: Mask, outer: Mask) -> Cut | Circuit:
        found = self._geometry.separate_exactly(inner, outer, self._loaded[self._enabled])
        self._work += 2000 * self._rank
        if isinstance(found, Circuit):
            return found
        return Cut(np.where(self._geometry.points.inside([found]), 1.0, -1.0), plane=found)

    def _run(self) -> bool:
        self._lp.run()
        self._work += 300 + self._lp.getInfoValue("simplex_iteration_count")[1] * self._rank + self._unit.size / 500
        return bool(self._lp.getModelStatus() == highspy.HighsModelStatus.kOptimal)

    def _enable(self, wanted: Mask) -> None:
        enabled = wanted[self._loaded]
        changed = np.flatnonzero(enabled != self._enabled)
        upper = np.where(enabled[changed], INFINITY, 0.0)
        self._lp.changeColsBounds(len(changed), changed + 2 * self._rank, np.zeros(len(changed)), upper)
        self._enabled = enabled

    def _load(self, points: Indices) -> None:
        columns = self._unit[points] * self._signs[points, None]
        add_columns(self._lp, np.column_stack([columns, np.ones(len(points))]), 0.0)
        self._waiting[points] = False
        self._loaded = np.append(self._loaded, points)
        self._enabled = np.append(self._enabled, np.ones(len(points), dtype=bool))
