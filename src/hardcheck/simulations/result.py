"""What `simulate` runs, and what it answers."""

import math
import statistics
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from hardcheck.runtime import workers
from hardcheck.runtime.results import Result

Status = Literal["succeeded", "diverged", "stalled", "timeout", "limit", "crashed"]


@dataclass(frozen=True)
class Run(Result):
    """`samples` is None unless it succeeded. In any case it `used` so many, and `reached` this overlap or error."""

    dimension: int
    seed: int
    samples: int | None = None
    status: Status = "timeout"
    used: int = 0
    reached: float | None = None

    def __getitem__(self, key: str) -> Any:
        """A run reads like its JSON."""
        return vars(self)[key]


def ended(dimension: int, seed: int, status: Status, used: int, reached: float) -> Run:
    samples = used if status == "succeeded" else None
    return Run(dimension, seed, samples, status, used, round(float(reached), 6) if math.isfinite(reached) else None)


@dataclass(frozen=True)
class Plan:
    """`runs(d, seeds, deadline)` yields each Run, and any curve. The deadline is on the clock `time.time`."""

    runs: Callable[[int, Sequence[int], float], Iterator[Any]]
    predicted: float
    prediction: str
    rule: str


def execute(plan: Plan, d: int, seeds: Sequence[int], deadline: float) -> list[Any]:
    """What the plan yields, which is also reported as it comes."""
    import numpy as np

    found: list[Any] = []
    if time.time() < deadline:
        with np.errstate(all="ignore"):  # A run that overflows ends as "diverged".
            for item in plan.runs(d, seeds, deadline):
                found.append(item)
                workers.report(found)
    return found


@dataclass(frozen=True)
class SimulateResult(Result):
    """The samples that a method needed, as measured in floating point. It is never a verdict.

    >>> import hardcheck
    >>> result = hardcheck.simulate("x", method="sgd", dimension=[16, 32], repeats=2)
    >>> result.predicted, [run.status for run in result.runs]
    (1.0, ['succeeded', 'succeeded', 'succeeded', 'succeeded'])
    """

    link: str
    input: str
    method: str
    runs: tuple[Run, ...]
    # The slope of log(samples) against log(d), and its standard error.
    exponent: float | None = None
    exponent_error: float | None = None
    # What the theory says of that slope for large d, up to logarithms, and why.
    predicted: float | None = None
    prediction: str | None = None
    # What was run, with its step sizes.
    rule: str | None = None
    # {"dimension", "kernel_samples", "descent_steps", "csq_queries"}, as `analyze` gives them.
    lower_bounds: tuple[Mapping[str, Any], ...] = field(default=(), repr=False)
    # {"dimension", "seed", "samples", "error", "coefficients", "targets"}: the course of a `two-layer` run.
    curves: tuple[Mapping[str, Any], ...] = field(default=(), repr=False)
    # What the lower bounds rest on.
    trusted: tuple[str, ...] = ()
    # Why some runs have no number of samples.
    reason: str | None = None
    seconds: float = 0.0


def fitted_runs(runs: Sequence[Run]) -> list[tuple[int, int]]:
    """(d, samples). Where half of the runs or more failed, the others are only the lucky ones, and are left out."""
    lead = dict.fromkeys((run.dimension for run in runs), 0)
    for run in runs:
        lead[run.dimension] += 1 if run.samples else -1
    return [(run.dimension, run.samples) for run in runs if run.samples and lead[run.dimension] > 0]


def fit_exponent(runs: Sequence[Run]) -> tuple[float | None, float | None]:
    """The least-squares slope on log axes, which needs two dimensions, and its standard error, three runs."""
    points = fitted_runs(runs)
    xs, ys = [math.log(d) for d, _ in points], [math.log(samples) for _, samples in points]
    if len(set(xs)) < 2:
        return None, None
    slope, intercept = statistics.linear_regression(xs, ys)
    if len(xs) == 2:
        return round(slope, 3), None
    residual = sum((y - slope * x - intercept) ** 2 for x, y in zip(xs, ys, strict=True)) / (len(xs) - 2)
    return round(slope, 3), round(math.sqrt(residual / (len(xs) * statistics.pvariance(xs))), 3)
