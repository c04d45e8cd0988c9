"""The fewest errors: the best hypothesis so far, and the searches that raise a lower bound side by side."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Protocol

from hardcheck.kernel.evidence import Json
from hardcheck.problems.data import DataSet
from hardcheck.problems.models import Model
from hardcheck.problems.networks import Hypothesis, Network

from .circuits import HalfspaceCores
from .cones import Cones
from .cores import SubsetCores
from .cover import CoverTree
from .gradient import Descent, as_network
from .intersection import IntersectionSearch
from .pacing import Deadline, Search, after, weighted
from .points import Plane
from .separation import Geometry

# By the number of coordinates that the points need: how many times over the work of the cores counts, beside cones.
_CONES_FIRST = {1: 30, 2: 30, 3: 30, 4: 30, 5: 20, 6: 4, 7: 1, 8: 0.2}
_MAX_CONE_COLUMNS = 40


class Bounder(Protocol):
    @property
    def bound(self) -> int:
        """Errors that `proof` can show to be necessary, if that is at most those of the best hypothesis."""

    def grow(self, best: Callable[[], int]) -> Search[None]:
        """Raise `bound` until it meets the errors of the best hypothesis."""

    def proof(self, bound: int) -> Json: ...


class Minimizer(ABC):
    """Holds the best hypothesis so far and a lower bound, which can be proved at any moment."""

    errors: int
    # For each proof that a certificate needs, the searches of which any one can give it.
    _sides: list[list[Bounder]]

    @abstractmethod
    def hypothesis(self) -> Hypothesis:
        """One that makes `errors` errors, which this call may lower."""

    @abstractmethod
    def searches(self) -> list[Search[None]]:
        """To be run side by side, until the bounds meet."""

    def _grow(self, bounder: Bounder) -> Search[None]:
        return bounder.grow(lambda: self.errors)

    @property
    def lower_bound(self) -> int:
        return min(self.errors, *(max(bounder.bound for bounder in side) for side in self._sides))

    def proofs(self) -> list[Json]:
        bound = self.lower_bound
        return [next(bounder for bounder in side if bounder.bound >= bound).proof(bound) for side in self._sides]


class ThresholdMinimizer(Minimizer):
    def __init__(self, data: DataSet, model: Model, deadline: Deadline) -> None:
        self._model, self._dimension = model, data.dimension
        self._geometry = geometry = Geometry(data, deadline, model.size)
        self.errors = len(data.rows) + 1
        for bias in (0, -1):
            self._offer(1, [([0] * data.dimension, bias)])
        self._sides = [[CoverTree(geometry.points, self._finder(inside))] for inside in model.inner_classes]
        self._patience = _CONES_FIRST.get(geometry.frame.coordinates.shape[1], 0)
        if model.size == 1 and data.dimension <= _MAX_CONE_COLUMNS and self._patience:
            self._sides[0].append(Cones(data, self._offer_weights))

    def _finder(self, inside: int) -> HalfspaceCores | SubsetCores[list[Plane]]:
        offer = partial(self._offer, inside)
        if self._model.size == 1:
            return HalfspaceCores(self._geometry, offer, lambda: self.errors)
        return SubsetCores(IntersectionSearch(self._geometry, self._model.size, inside, switched=True), offer)

    def _offer(self, inside: int, planes: list[Plane], rough: bool = False) -> None:
        points = self._geometry.points
        errors = int(points.counts[points.inside(planes) != (points.labels == inside)].sum())
        if errors < self.errors:
            self.errors, self._planes, self._inside, self._rough = errors, planes, inside, rough

    def _offer_weights(self, weights: list[int]) -> None:
        bias, *direction = weights
        self._offer(1, [([weight * self._geometry.points.denominator for weight in direction], bias)], rough=True)

    def hypothesis(self) -> Network:
        if self._rough:
            points = self._geometry.points
            within, positive = points.inside(self._planes), points.labels == 1
            plane = points.small_plane(self._planes[0][0], within & positive, ~within & ~positive)
            self.errors += 1  # The same errors with smaller weights are an improvement.
            self._offer(1, [plane] if plane else self._planes)
        return as_network(self._model, self._planes, self._inside, self._dimension)

    def searches(self) -> list[Search[None]]:
        others = [*(self._grow(side[0]) for side in self._sides), self._descents()]
        if len(self._sides[0]) == 1:
            return others
        delayed = [weighted(after(5000, search), self._patience) for search in others]
        return [self._grow(self._sides[0][1]), *delayed]

    def _descents(self) -> Search[None]:
        points, size = self._geometry.points, self._model.size
        descents = {c: Descent(points, self._geometry.white, size, c) for c in self._model.inner_classes}
        for turn in count():
            for inside, descent in descents.items():
                weights = yield from weighted(descent.attempt(tolerant=turn % 4 > 0), min(1 + turn / 2, 8))
                if descent.errors(weights) < self.errors and (planes := descent.rounded(weights)):
                    self._offer(inside, planes)
