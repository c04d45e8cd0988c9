"""Finds cores: sets of points of which every hypothesis gets one wrong. Those that a fractional cover misses matter."""

from collections.abc import Callable, Collection
from typing import Generic, Protocol, TypeVar

import numpy as np

from hardcheck.kernel.evidence import Json
from hardcheck.problems.data import stored

from .pacing import Deadline, Search
from .points import Circuit, Floats, Mask, Plane
from .separation import Geometry, Separator, add_columns, new_lp

Core = frozenset[int]
Offer = Callable[[list[Plane]], None]
H = TypeVar("H")
H_co = TypeVar("H_co", covariant=True)
NEAR = 1e-6


class CoreFinder(Protocol):
    def missed(self, blame: Floats) -> Search[list[Core]]:
        """Cores whose blame adds up to less than 1. If none is found, the blameless points have been fitted."""

    def refutation(self, core: Core) -> Json: ...


class HalfspaceCores:
    """For one plane, the cores are the circuits."""

    def __init__(self, geometry: Geometry, offer: Offer) -> None:
        self._geometry, self._offer = geometry, offer
        self._separator = Separator(geometry, 1)
        self._circuits: dict[Core, Circuit] = {}
        self._random = np.random.default_rng(0)
        coordinates = geometry.frame.coordinates * geometry.points.labels[:, None]
        # Its vertices are the circuits. Each point's multiplier costs that point's blame.
        self._lp = new_lp()
        self._lp.setOptionValue("simplex_strategy", 4)  # Primal, since only the costs change.
        sides = np.append(np.zeros(coordinates.shape[1]), 1.0)
        self._lp.addRows(len(sides), sides, sides, 0, [], [], [])
        add_columns(self._lp, np.column_stack([coordinates, np.ones(len(coordinates))]), 0.0)

    def missed(self, blame: Floats) -> Search[list[Core]]:
        """After each circuit its points are made dearer, so that the next vertex is another."""
        found: list[Core] = []
        costs, everyone = blame + 1e-4 * self._random.random(len(blame)), np.arange(len(blame))
        failures = 0
        while failures < 3 and len(found) < 10:
            self._lp.changeColsCost(len(costs), everyone, costs)
            self._lp.run()
            multipliers = np.array(self._lp.getSolution().col_value)
            support = np.flatnonzero(multipliers > 1e-10)
            yield 200 + (1 + self._lp.getInfoValue("simplex_iteration_count")[1]) * self._lp.getNumNz() / 1000
            if not len(support):
                break
            circuit = self._geometry.confirm(support) if blame[support].sum() < 0.95 else None
            if circuit and frozenset(circuit.points) not in self._circuits:
                found.append(self._keep(circuit))
                costs[support] += 1 / len(support)
            else:
                failures += 1
                costs[support] *= 1 + 0.2 / (multipliers[support] + 0.02) * self._random.random(len(support))
        return found or self._fit(blame < NEAR)

    def _fit(self, wanted: Mask) -> list[Core]:
        positive = self._geometry.points.labels == 1
        inner, outer = wanted & positive, wanted & ~positive
        proposed = self._separator.separate(inner, outer)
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


class SubsetSearch(Protocol[H_co]):
    def fit(self, wanted: Mask) -> Search[H_co | None]:
        """A hypothesis that gets the wanted points right, or None if there is none."""

    def core(self, cost: Floats) -> Search[list[int]]:
        """After `fit` has failed: wanted points that cannot all be right, and cost little."""

    def refutation(self, deadline: Deadline, within: Collection[int]) -> Json: ...


class SubsetCores(Generic[H]):
    """A core is a set of points on which an exact search fails."""

    def __init__(self, search: SubsetSearch[H], offer: Callable[[H], None]) -> None:
        self._search = search
        self._offer = offer
        self._refutations: dict[Core, Json] = {}
        self._random = np.random.default_rng(0)

    def missed(self, blame: Floats) -> Search[list[Core]]:
        """Try to fit the least blamed points. After each core, drop half of it and try again."""
        found: list[Core] = []
        for level in (NEAR, 0.2, 0.4):
            wanted = blame < level
            while (hypothesis := (yield from self._search.fit(wanted))) is None:
                core = yield from self._search.core(blame)
                if blame[core].sum() > 1 - NEAR:
                    return found
                found.append(frozenset(core))
                wanted[self._random.choice(core, (len(core) + 1) // 2, replace=False)] = False
            self._offer(hypothesis)
            if found:
                break
        return found

    def refutation(self, core: Core) -> Json:
        if core not in self._refutations:
            self._refutations[core] = self._search.refutation(Deadline(), core)
        return self._refutations[core]
