"""How many samples a kernel method needs for relative error 1/2: ridge regression, or the SVM on labels 1 and -1."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hardcheck.bounds.floats import Array
from hardcheck.bounds.svm import ascend

from .result import Run, Status, ended
from .two_layer import signs

GOAL = 0.5
MAX_SAMPLES, MAX_SVM_SAMPLES = 8192, 4096
_TOLERANCE = 0.01  # Of the SVM's margins.
_TEST_POINTS, _BLOCK = 2048, 256
_GROWTH = 1.05  # Of the sample sizes at which the SVM is tried.

# Numbers of samples in rising order, each with its relative error.
Course = Iterator[tuple[int, float]]


@dataclass(frozen=True)
class Regression:
    """`link` maps rows of inputs to labels. The kernel is (1 + <x, x'>/d)^degree."""

    link: Callable[[Array], Array]
    law: str
    degree: int
    ridge: float
    classify: bool = False

    def rule(self) -> str:
        learner = f"the SVM with box {1 / self.ridge:.3g}" if self.classify else f"ridge {self.ridge:.3g}"
        return f"{learner} and the kernel (1 + <x, x'>/d)^{self.degree}, until the relative error is {GOAL}"

    def draw(self, random: np.random.Generator, rows: int, d: int) -> tuple[Array, Array]:
        inputs = random.standard_normal((rows, d)) if self.law == "gaussian" else signs(random, rows, d).astype(float)
        return inputs, self.link(inputs)

    def kernel(self, left: Array, right: Array) -> Array:
        base = left @ (right.T / left.shape[1]) + 1
        return math.prod([base] * (self.degree - 1), start=base)


def ridge_errors(problem: Regression, inputs: Array, labels: Array, test: Array, truth: Array) -> Course:
    """For every number of samples, from one Cholesky factor L that grows a block at a time.

    With n samples the prediction is the sum of the first n terms of (L^-1 k(x)) . (L^-1 y).
    """
    inverse: list[Array] = []  # The blocks of rows of L^-1, each up to its diagonal.
    residual, energy = truth, truth @ truth
    tested = np.empty((len(inputs), len(test)))
    for start in range(0, len(inputs), _BLOCK):
        end = min(start + _BLOCK, len(inputs))
        gram = problem.kernel(inputs[:end], inputs[start:end])
        solved = [rows @ gram[: rows.shape[1]] for rows in inverse]
        schur = gram[start:] + problem.ridge * np.eye(end - start) - sum(part.T @ part for part in solved)
        new = np.eye(end - start, end, start)
        for part, rows in zip(solved, inverse, strict=True):
            new[:, : rows.shape[1]] -= part.T @ rows
        inverse.append(np.linalg.solve(np.linalg.cholesky(schur), new))
        tested[start:end] = problem.kernel(inputs[start:end], test)
        residuals = residual - np.cumsum((inverse[-1] @ labels[:end])[:, None] * (inverse[-1] @ tested[:end]), axis=0)
        residual = residuals[-1]
        yield from enumerate((np.einsum("ij,ij->i", residuals, residuals) / energy).tolist(), start + 1)


def svm_errors(problem: Regression, inputs: Array, labels: Array, test: Array, truth: Array, deadline: float) -> Course:
    """The error is that of the best multiple of the SVM's function, since only its sign is meant to fit."""
    dual = np.zeros(0)
    while len(dual) < len(inputs):
        n = min(math.ceil(len(dual) * _GROWTH) or 1, len(inputs))
        signed = problem.kernel(inputs[:n], inputs[:n])
        signed *= labels[:n]
        signed *= labels[:n, None]
        dual = ascend(signed, 1 / problem.ridge, np.pad(dual, (0, n - len(dual))), _TOLERANCE, deadline)
        values = problem.kernel(test, inputs[:n]) @ (dual * labels[:n])
        yield n, float(1 - max(values @ truth, 0) ** 2 / (values @ values or 1) / (truth @ truth))


def regress(problem: Regression, d: int, seeds: Sequence[int], deadline: float) -> Iterator[Run]:
    for seed in seeds:
        random = np.random.default_rng([seed, d])
        test = problem.draw(random, _TEST_POINTS, d)
        if problem.classify:
            course = svm_errors(problem, *problem.draw(random, MAX_SVM_SAMPLES, d), *test, deadline)
        else:
            course = ridge_errors(problem, *problem.draw(random, MAX_SAMPLES, d), *test)
        status: Status = "limit"
        used, error = 0, math.nan
        try:
            for point in course:
                used, error = point
                if not GOAL < error < math.inf or time.time() > deadline:
                    status = "succeeded" if error <= GOAL else "timeout" if error < math.inf else "diverged"
                    break
        except np.linalg.LinAlgError:
            status = "diverged"
        yield ended(d, seed, status, used, error)
