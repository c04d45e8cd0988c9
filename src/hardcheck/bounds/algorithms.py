"""Short algorithms to try against the bounds. They are simulations: no run of one proves or refutes anything."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from hardcheck.runtime.errors import InputError

from .oracles import Oracle
from .values import Number, positive, whole

Array = Any


def recover_support(oracle: Oracle, *, dimension: int, leap: int) -> list[tuple[int, ...]]:
    """Sequential support recovery on the hypercube: the coordinates, from 0, in the groups in which they are found.

    It asks a CSQ oracle for each parity with at most `leap` coordinates that are not yet known, fewest first. An answer
    beyond the tolerance shows a nonzero coefficient, and every coefficient beyond twice the tolerance gives one.

    >>> from itertools import product
    >>> examples = [(x, x[3] + x[0] * x[2] * x[3]) for x in product((1, -1), repeat=5)]
    >>> recover_support(Oracle("CSQ", examples, tolerance=0.25), dimension=5, leap=2)
    [(3,), (0, 2)]
    """
    if oracle.kind != "CSQ":
        raise InputError(f"support recovery needs a CSQ oracle, not {oracle.kind}")
    d, most = whole(dimension, "dimension", 1), whole(leap, "leap", 1)
    groups: list[tuple[int, ...]] = []
    asked: set[frozenset[int]] = set()

    def correlates(support: frozenset[int]) -> bool:
        if support in asked:
            return False
        asked.add(support)
        return abs(oracle(lambda x: math.prod(x[i] for i in support))) > oracle.tolerance

    while True:
        known = [i for group in groups for i in group]
        news = _subsets([i for i in range(d) if i not in known], range(1, most + 1))
        found = (
            new for new in news for old in _subsets(known, range(len(known) + 1)) if correlates(frozenset(new + old))
        )
        if (group := next(found, None)) is None:
            return groups
        groups.append(group)


def _subsets(items: Sequence[int], sizes: range) -> Iterator[tuple[int, ...]]:
    return (subset for size in sizes for subset in combinations(items, size))


def kernel_ridge(
    inputs: Array, labels: Array, *, kernel: Callable[[Array, Array], Array], ridge: Number
) -> Callable[[Array], Array]:
    """The function that minimises mean((y - f(x))^2) + ridge * ||f||^2, in floating point.

    Inputs are the rows of a matrix, and `kernel(A, B)` is the matrix of its values on the rows of A and of B.

    >>> predict = kernel_ridge([[1.0]], [2.0], kernel=lambda a, b: a @ b.T, ridge=1)
    >>> predict([[3.0]]).tolist()
    [3.0]
    """
    points, values = _examples(inputs, labels)
    penalty = len(points) * float(positive(ridge, "ridge"))
    weights = np.linalg.solve(kernel(points, points) + penalty * np.eye(len(points)), values)
    return lambda new: kernel(np.asarray(new, float), points) @ weights


def _examples(inputs: Array, labels: Array) -> tuple[Array, Array]:
    points, values = np.asarray(inputs, float), np.asarray(labels, float)
    if points.ndim != 2 or values.shape != points.shape[:1] or not len(points):
        raise InputError(
            f"expected a matrix of inputs and a label for each row, not shapes {points.shape} and {values.shape}"
        )
    return points, values


def noisy_descent(
    inputs: Array,
    labels: Array,
    *,
    steps: int,
    noise: Number,
    clip: Number = 1,
    rate: Number = "1/10",
    width: int = 32,
    seed: int = 0,
) -> tuple[list[float], list[float]]:
    """Noisy clipped gradient descent on one hidden layer of tanh units, beside its junk flow, in floating point.

    The rows of `inputs` are the whole population. The junk flow has the same start and the same noise, but sees the
    mean label everywhere. Returns the mean squared errors of both on the true labels, before each step and at the end.

    >>> run, junk = noisy_descent([[1], [-1]], [1, -1], steps=100, noise=0.01)
    >>> run[-1] < 0.01 < 0.9 < junk[-1]
    True
    """
    points, values = _examples(inputs, labels)
    points = np.column_stack([points, np.ones(len(points))])
    count, units = whole(steps, "steps"), whole(width, "width", 1)
    sigma, radius, eta = (float(positive(*pair)) for pair in ((noise, "noise"), (clip, "clip"), (rate, "rate")))

    def flow(seen: Array) -> list[float]:
        random = np.random.default_rng(whole(seed, "seed"))
        inner, outer = random.normal(size=(points.shape[1], units)) / math.sqrt(points.shape[1]), np.zeros(units)
        errors = []
        for _ in range(count + 1):
            hidden = np.tanh(points @ inner)
            outputs, slopes = hidden @ outer, (1 - hidden**2) * outer
            errors.append(float(np.mean((values - outputs) ** 2)))
            norms = np.sqrt((hidden**2).sum(axis=1) + (slopes**2).sum(axis=1) * (points**2).sum(axis=1))
            pull = (seen - outputs) * radius / np.maximum(norms, radius) / len(points)
            inner = inner + eta * (points.T @ (slopes * pull[:, None]) + random.normal(0, sigma, inner.shape))
            outer = outer + eta * (hidden.T @ pull + random.normal(0, sigma, outer.shape))
        return errors

    return flow(values), flow(values.mean())
