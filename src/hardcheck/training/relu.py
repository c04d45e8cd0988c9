"""Exact fit of real labels by one hidden layer of ReLUs. Z3 decides; rows are added as the network misses them."""

from itertools import pairwise

import z3

from hardcheck.problems.data import DataSet
from hardcheck.problems.encodings import decide, encode
from hardcheck.problems.models import Model
from hardcheck.problems.networks import Hypothesis

from .pacing import Deadline, OutOfTime


def fit_relu(data: DataSet, model: Model, deadline: Deadline) -> Hypothesis | None:
    """A network that fits, or None on Z3's word that there is none."""
    encoding = encode(model, data)
    solver = z3.Solver()
    # The units are interchangeable, so those that are added may come before those that are subtracted.
    solver.add(*(first >= second for first, second in pairwise(encoding.unknowns.layers[1].weights[0])))
    points = list(data.dense())
    while (answer := decide(solver, deadline.left())) == "fits":
        network = encoding.decode(solver.model())
        misses = [(network.predict(point) - label) ** 2 for point, label in zip(points, data.labels, strict=True)]
        if not any(misses):
            return network
        deadline.check()
        solver.add(encoding.rows[misses.index(max(misses))])
    if answer == "unknown":
        raise OutOfTime
    return None
