"""For one plane, the cores are the circuits. They are the vertices of one polytope, on which it is cheap to walk."""

from collections.abc import Callable

import highspy
import numpy as np

from hardcheck.kernel.evidence import Json
from hardcheck.problems.data import stored

from .cores import NEAR, Core
from .pacing import Search
from .points import Circuit, Floats, Indices, Mask, Plane
from .separation import Cut, Geometry, Separator, add_columns, new_lp

_STEPS, _KEPT = 12, 15
# What a point costs beyond its blame, so that small circuits come first.
_TOLL = 0.01
_ZERO, _NEVER = 1e-9, 1e9


class HalfspaceCores:
    def __init__(self, geometry: Geometry, offer: Callable[[list[Plane]], None], best: Callable[[], int]) -> None:
        self._geometry, self._offer, self._best = geometry, offer, best
        self._separator = Separator(geometry, 1)
        self._positive = geometry.points.labels == 1
        self._circuits: dict[Core, Circuit] = {}
        self._random = np.random.default_rng(0)
        coordinates = geometry.frame.coordinates * geometry.points.labels[:, None]
        self._columns = np.column_stack([coordinates, np.ones(len(coordinates))]).T
        self._sides = np.append(np.zeros(coordinates.shape[1]), 1.0)
        # Each point's multiplier costs that point's blame.
        self._lp = new_lp()
        self._lp.setOptionValue("simplex_strategy", 4)  # Primal, since only the costs change.
        self._lp.addRows(len(self._sides), self._sides, self._sides, 0, [], [], [])
        add_columns(self._lp, self._columns.T, 0.0)
        self._calls, self._next_dive = 0, 3

    def missed(self, blame: Floats) -> Search[list[Core]]:
        """The LP finds a vertex of little blame, and a walk from it meets many more."""
        self._calls += 1
        if self._calls >= self._next_dive:
            self._next_dive += 6 + self._calls // 20
            yield from self._dive(blame)
        costs = blame + 1e-4 * self._random.random(len(blame))
        for _ in range(2):
            self._lp.changeColsCost(len(costs), np.arange(len(costs)), costs)
            self._lp.run()
            yield 200 + (1 + self._lp.getInfoValue("simplex_iteration_count")[1]) * self._columns.size / 1000
            if self._lp.getModelStatus() != highspy.HighsModelStatus.kOptimal:
                break
            met = yield from self._walk(np.array(self._lp.getBasicVariables()[1]), blame)
            if met and (found := (yield from self._choose(np.array(met), blame))):
                return found
            costs *= 1 + 2 * self._random.random(len(costs))
        wanted = blame < NEAR
        return self._settle(self._separate(wanted), wanted)

    def _walk(self, basis: Indices, blame: Floats) -> Search[list[Mask]]:
        """Pivot to the neighbour of least blame, again and again. Gives the supports seen whose blame is below 1."""
        size, count = self._columns.shape
        # A negative number stands for the slack of a row, which must stay 0.
        basis = np.where(basis < 0, count - 1 - basis, basis)
        try:
            square = np.hstack([self._columns, np.eye(size)])[:, basis]
            tableau = np.linalg.solve(square, np.column_stack([self._columns, self._sides]))
        except np.linalg.LinAlgError:
            return []
        weights, barred = np.append(blame + _TOLL, np.full(size, _NEVER)), np.zeros(count + size)
        met: dict[bytes, Mask] = {}
        for step in range(_STEPS):
            values, rates = np.maximum(tableau[:, -1:], 0), tableau[:, :-1]
            ratios = np.where(rates > 100 * _ZERO, values / np.maximum(rates, _ZERO), _NEVER)
            lengths = ratios.min(axis=0)
            staying, moving = np.abs(values - lengths * rates) > _ZERO, lengths > _ZERO
            loads = weights[basis] @ staying + weights[:count] * moving
            loads[basis[basis < count]] = np.inf
            light = np.flatnonzero(loads - _TOLL * (staying.sum(axis=0) + moving) < 0.95)
            for point in light[loads[light].argsort()[:4]].tolist():
                support = np.zeros(count + size, dtype=bool)
                support[basis], support[point] = staying[:, point], moving[point]
                met[support.tobytes()] = support[:count]
            entering = int((loads + 10 * (barred[:count] > step) + 0.05 * self._random.random(count)).argmin())
            row = int(ratios[:, entering].argmin())
            if ratios[row, entering] >= _NEVER:
                break
            barred[basis[row]], basis[row] = step + 8, entering
            pivot = tableau[row] / tableau[row, entering]
            tableau -= np.outer(tableau[:, entering], pivot)
            tableau[row] = pivot
            yield 40 + tableau.size / 100
        return list(met.values())

    def _choose(self, supports: Mask, blame: Floats) -> Search[list[Core]]:
        """The lightest supports that are new circuits. Each makes those that overlap it heavier."""
        found, loads = [], supports @ (blame + _TOLL)
        for _ in range(min(len(supports), _KEPT)):
            place = int(loads.argmin())
            loads[place], support = np.inf, np.flatnonzero(supports[place])
            if frozenset(support.tolist()) not in self._circuits and (circuit := self._geometry.confirm(support)):
                found.append(self._keep(circuit))
                loads += supports[:, support].mean(axis=1) / 2
            yield 50 + len(support) ** 3 / 100
        return found

    def _dive(self, blame: Floats) -> Search[None]:
        """Round the blame to a halfspace: drop a point of each circuit that is left, and then take back what can be."""
        counts, wanted = self._geometry.points.counts, blame < 0.5
        while isinstance(cut := self._separate(wanted), Circuit):
            points, top = list(cut.points), max(cut.multipliers)
            shares = np.array([multiplier / top for multiplier in cut.multipliers])
            scores = (blame[points] + shares * (1.5 + self._random.random(len(points)) / 2)) / counts[points]
            wanted[points[scores.argmax()]] = False
            yield self._separator.take_work()
        if counts[~wanted].sum() > 2 * self._best():
            return
        for point in np.flatnonzero(~wanted)[blame[~wanted].argsort(kind="stable")].tolist():
            wanted[point] = True
            if (cut.values[point] > 0) != self._positive[point]:
                if isinstance(wider := self._separate(wanted), Circuit):
                    wanted[point] = False
                else:
                    cut = wider
                yield self._separator.take_work()
        if counts[~wanted].sum() < self._best():
            self._settle(cut, wanted)  # Should rounding have hidden a circuit, the cover will meet it again.

    def _separate(self, wanted: Mask) -> Cut | Circuit:
        return self._separator.separate(wanted & self._positive, wanted & ~self._positive)

    def _settle(self, proposed: Cut | Circuit, wanted: Mask) -> list[Core]:
        """Offer a plane that fits the wanted points, or give the circuit that stands in the way."""
        inner, outer = wanted & self._positive, wanted & ~self._positive
        answer = proposed if isinstance(proposed, Circuit) else self._separator.settle(proposed, inner, outer)
        if isinstance(answer, Circuit):
            return [self._keep(answer)]
        self._offer([answer])
        return []

    def _keep(self, circuit: Circuit) -> Core:
        core = frozenset(circuit.points)
        self._circuits[core] = circuit
        return core

    def refutation(self, core: Core) -> Json:
        """The one plane must cut off each negative row, and cannot cut off them all."""
        circuit, points = self._circuits[core], self._geometry.points
        negative = [points.rows[point] + 1 for point in circuit.points if points.labels[point] == -1]
        return {
            "circuits": [[[points.rows[point] + 1 for point in circuit.points], stored(circuit.multipliers)]],
            "steps": [[[], [*negative, points.row_count + 1]]],
        }
