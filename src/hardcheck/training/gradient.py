"""Gradient descent on networks of sign units. It proves nothing, but often finds a fit long before the exact search."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle

import numpy as np

from hardcheck.problems.data import DataSet
from hardcheck.problems.models import Model
from hardcheck.problems.networks import Network

from .frames import WhiteFrame
from .pacing import Deadline, OutOfTime, Search
from .points import Floats, Plane, Points

_STEPS = 120
_BATCH = 2000


def as_network(model: Model, planes: Sequence[Plane], inside: int, dimension: int) -> Network:
    """The network of `model` in which `inside` is the class within all the planes. Idle units accept everything."""
    padded = [*planes, *[([0] * dimension, 0)] * (model.size - len(planes))]
    return Network.halfspace(*padded[0]) if model.family == "halfspace" else Network.intersection(padded, inside)


class Descent:
    """Descents from random weights, towards K planes with the class `inside` in their intersection."""

    def __init__(self, points: Points, frame: WhiteFrame, planes: int, inside: int, seed: int = 0) -> None:
        self._points, self._frame = points, frame
        self._signs = (points.labels * inside).astype(float)
        self._planes = max(1, min(planes, int((self._signs < 0).sum())))
        self._random = np.random.default_rng(seed)

    def attempt(self, tolerant: bool = False) -> Search[Floats]:
        """Adam on the logistic loss of the smallest of the K functions; `tolerant` lets it give up on points."""
        coordinates, signs, counts = self._frame.coordinates, self._signs, self._points.counts
        if len(signs) > _BATCH:
            sample = self._random.choice(len(signs), _BATCH, replace=False)
            coordinates, signs, counts = coordinates[sample], signs[sample], counts[sample]
        rank = coordinates.shape[1]
        weights: Floats = self._random.normal(size=(self._planes, rank)) / rank**0.5
        first, second = np.zeros_like(weights), np.zeros_like(weights)
        for step in range(1, _STEPS + 1):
            values = weights @ coordinates.T
            lowest = values.min(axis=0)
            shares = np.exp(lowest - values)
            wrong = 0.5 - 0.5 * np.tanh(signs * lowest * (step / 20 if tolerant else 0.5))
            pull = signs * counts * (wrong * (1 - wrong) if tolerant else wrong) / shares.sum(axis=0)
            gradient = (shares * pull) @ coordinates
            first += 0.1 * (gradient - first)
            second += 0.05 * (gradient**2 - second)
            weights += (0.15 if tolerant else 0.4) * first / (np.sqrt(second) + 1e-12)
            yield 40 + values.size * (0.02 + rank / 2000)
        return weights

    def polish(self, weights: Floats) -> Search[Floats]:
        """Newton's method on the squared hinge loss, with each outer point given to the plane that is nearest to it."""
        coordinates, inner = self._frame.coordinates, self._signs > 0
        rank = coordinates.shape[1]
        weights = weights.copy()
        for step in range(40):
            values = weights @ coordinates.T
            if ((values.min(axis=0) >= 0) == inner).all():
                break
            nearest = values.argmin(axis=0)
            for plane in range(self._planes):
                active = (inner | (nearest == plane)) & (self._signs * values[plane] < 1)
                near = coordinates[active]
                damping = 0.05 * 0.7**step * np.eye(rank)
                pull = near.T @ (self._signs[active] - values[plane, active])
                weights[plane] += np.linalg.solve(near.T @ near + damping, pull)
                yield 60 + rank**2 * (len(near) + rank) / 5000 + coordinates.size / 1000
        return weights

    def errors(self, weights: Floats) -> int:
        lowest = (weights @ self._frame.coordinates.T).min(axis=0)
        return int(self._points.counts[lowest * self._signs <= 0].sum())

    def rounded(self, weights: Floats) -> list[Plane] | None:
        """Exact planes that get right whatever these weights get right, if rounding can find them."""
        values = weights @ self._frame.coordinates.T
        lowest = values.min(axis=0)
        inner, outer = (self._signs > 0) & (lowest > 0), (self._signs < 0) & (lowest < 0)
        planes = [
            self._points.small_plane(self._frame.direction(unit), inner, outer & (own == lowest))
            for unit, own in zip(weights, values, strict=True)
        ]
        return None if None in planes else [plane for plane in planes if plane]

    def try_to_fit(self, polished: bool = True) -> Search[list[Plane] | None]:
        """One descent, and its exact planes if they fit."""
        weights = yield from self.attempt()
        if polished and self.errors(weights) <= self._points.row_count / 10:
            weights = yield from self.polish(weights)
        return None if self.errors(weights) else self.rounded(weights)


def descend(data: DataSet, model: Model, seconds: float, seed: int = 0) -> Network | None:
    """Plain gradient descent with restarts, for a network of sign units: one that fits exactly, or None."""
    if not data.rows:
        return as_network(model, [], 1, data.dimension)
    deadline, points = Deadline(seconds), Points(data)
    frame = WhiteFrame(points)
    descents = {inside: Descent(points, frame, model.size, inside, seed) for inside in model.inner_classes}
    with suppress(OutOfTime):
        for inside in cycle(descents):
            if planes := deadline.finish(descents[inside].try_to_fit(polished=False)):
                return as_network(model, planes, inside, data.dimension)
    return None
