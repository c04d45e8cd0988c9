"""Decides whether a network of sign units fits."""

import numpy as np

from hardcheck.kernel.evidence import Json
from hardcheck.problems.data import DataSet
from hardcheck.problems.models import Model
from hardcheck.problems.networks import Network

from .gradient import Descent, as_network
from .intersection import IntersectionSearch
from .pacing import Deadline, Search, weighted
from .points import Plane
from .separation import Geometry

# The exact search settles most small problems before a descent would be worth starting.
_HEAD_START = 100_000
# With more coordinates than this, one descent costs little beside a halfspace's one LP.
_WIDE = 50


def fit_threshold(data: DataSet, model: Model, deadline: Deadline) -> Network | list[Json]:
    """A network that fits, or a refutation for each class that could have been the intersection."""
    geometry = Geometry(data, deadline, model.size)
    wide = model.size == 1 and geometry.frame.coordinates.shape[1] > _WIDE
    if wide and (found := deadline.finish(Descent(geometry.points, geometry.white, 1, 1).try_to_fit())):
        return as_network(model, found, 1, data.dimension)
    exact = {inside: IntersectionSearch(geometry, model.size, inside) for inside in model.inner_classes}
    refuted: set[int] = set()
    searches = {("exact", inside): exact[inside].fit(np.ones(len(geometry.points), dtype=bool)) for inside in exact}
    searches |= {("descent", inside): _descent(geometry, model.size, inside, refuted) for inside in exact}
    for (_, inside), planes in filter(None, deadline.interleave(searches)):
        if planes is not None:
            return as_network(model, planes, inside, data.dimension)
        refuted.add(inside)
        if len(refuted) == len(exact):
            break
    return [search.refutation(deadline) for search in exact.values()]


def _descent(geometry: Geometry, planes: int, inside: int, refuted: set[int]) -> Search[list[Plane] | None]:
    """Descents take a fifth of the work, until their class has been refuted."""
    matrix = geometry.points.matrix
    yield _HEAD_START + matrix.size * min(matrix.shape) / 500
    descent = Descent(geometry.points, geometry.white, planes, inside)
    while inside not in refuted:
        if found := (yield from weighted(descent.try_to_fit(), 4)):
            return found
    return None
