"""Online SGD on both layers of a network with one hidden layer, for a link of a few hypercube coordinates."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hardcheck.bounds.floats import Array

from .result import Run, Status, ended

_WIDTH, _RATE = 64, 0.25
_MAX_CELLS = 2**20  # Of the inputs and the hidden units of one batch.
_TEST_POINTS = 2048
_GROWTH = 1.03  # The error is measured whenever the samples have grown by this factor.
_TRACKED = 8

RULE = (
    f"{_WIDTH} tanh units in the mean-field scaling, batches of d^max(1, leap/2) samples and steps of {_RATE}, until "
    "the error is below half the smallest squared coefficient"
)


@dataclass(frozen=True)
class Walsh:
    """A sum of products of the first coordinates, each with its name, its coordinates and its coefficient."""

    terms: tuple[tuple[str, tuple[int, ...], float], ...]

    def __call__(self, inputs: Array) -> Array:
        columns = inputs[:, : 1 + max(max(support, default=0) for _, support, _ in self.terms)].T.copy()
        return sum(c * columns[list(support)].prod(axis=0) for _, support, c in self.terms)


def signs(random: np.random.Generator, rows: int, d: int) -> Array:
    bits = np.unpackbits(np.frombuffer(random.bytes((rows * d + 7) // 8), np.uint8), count=rows * d)
    return (bits.astype(np.float32) * 2 - 1).reshape(rows, d)


class _Network:
    """The mean over the units of outer * tanh(<inner, x> + bias)."""

    def __init__(self, random: np.random.Generator, d: int) -> None:
        self.inner = random.standard_normal((d, _WIDTH), np.float32) / np.float32(math.sqrt(d))
        self.bias = random.uniform(-1, 1, _WIDTH).astype(np.float32)
        self.outer = signs(random, 1, _WIDTH)[0]

    def residuals(self, inputs: Array, labels: Array) -> tuple[Array, Array]:
        """And the values of the hidden units."""
        hidden = np.tanh(inputs @ self.inner + self.bias)
        return labels - hidden @ self.outer / _WIDTH, hidden

    def step(self, inputs: Array, labels: Array, rate: float) -> None:
        """`rate` multiplies the gradient of each sample, and is taken _WIDTH times for the mean-field scaling."""
        residuals, hidden = self.residuals(inputs, labels)
        residuals *= rate
        back = (1 - hidden * hidden) * residuals[:, None] * self.outer
        self.outer += residuals @ hidden
        self.inner += inputs.T @ back
        self.bias += back.sum(axis=0)


def train(link: Walsh, leap: int, d: int, seeds: Sequence[int], deadline: float) -> Iterator[Run | dict[str, Any]]:
    """Each run, after its curve. The link is learned without its constant term, and scaled to variance 1."""
    scale = math.hypot(*(c for _, support, c in link.terms if support))
    target = Walsh(tuple((name, support, c / scale) for name, support, c in link.terms if support))
    goal = min(c * c for _, _, c in target.terms) / 2
    tracked = sorted(target.terms, key=lambda term: -abs(term[2]))[:_TRACKED]
    size = d ** max(1, leap / 2)
    batch = min(round(size), _MAX_CELLS // (d + _WIDTH))
    for seed in seeds:
        random = np.random.default_rng([seed, d])
        network, test = _Network(random, d), signs(random, _TEST_POINTS, d)
        truth, characters = target(test), np.array([test[:, support].prod(axis=1) for _, support, _ in tracked])
        used, course = 0, []
        status: Status | None = None
        while status is None:
            residuals, _ = network.residuals(test, truth)
            error = float(np.mean(residuals * residuals))
            learned = [c for _, _, c in tracked] - characters @ residuals / _TEST_POINTS
            late = time.time() > deadline
            status = "succeeded" if error < goal else "diverged" if not error < 1e6 else "timeout" if late else None
            if status != "diverged":
                course.append([used, *(float(f"{value:.5g}") for value in (error, *(learned * scale)))])
            until = used * _GROWTH
            while status is None and used <= until and time.time() <= deadline:
                inputs = signs(random, batch, d)
                network.step(inputs, target(inputs), _RATE / size)
                used += batch
        samples, errors, *coefficients = zip(*course, strict=True)
        yield {
            "dimension": d,
            "seed": seed,
            "samples": samples,
            "error": errors,
            "coefficients": {name: values for (name, _, _), values in zip(tracked, coefficients, strict=True)},
            "targets": {name: float(f"{c * scale:.5g}") for name, _, c in tracked},
        }
        yield ended(d, seed, status, used, error)
