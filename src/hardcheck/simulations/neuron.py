"""Online SGD for one neuron on the sphere, at a cost for each sample that does not grow with the dimension.

By symmetry the overlap m = <theta, w> is the whole state. Let v be the unit vector orthogonal to theta in the plane of
theta and w. A sample is a theta + b v + rest, and only a, b and the squared norm of the rest are drawn. The runs have
exactly the law of those that draw every coordinate.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hardcheck.bounds.floats import Array

from .objectives import OBJECTIVES, Objective, SingleIndex, chi_square_rule, normal_rule
from .result import Run, Status, ended

GOAL = 0.5
_NOISE_SHARE = 0.05
_STEPS, _MAX_BATCH = 40, 8192
_PATIENCE = 100
_DRAWN = 4096  # Samples are drawn ahead in blocks of about this many for each run.

RULE = (
    f"from overlap d^(-1/2) to {GOAL}, at the largest rate at which the noise undoes at most {_NOISE_SHARE:.0%} of "
    f"the signal, in batches of 1/{_STEPS} of the samples that the signal alone would need"
)


@dataclass(frozen=True)
class Schedule:
    """`rate` multiplies the gradient of each sample. With no noise, the goal would take `expected` samples."""

    rate: float
    batch: int
    expected: float


def schedule(link: SingleIndex, objective: Objective, d: int) -> Schedule:
    """A sample adds rate * drift to the overlap m, and normalising takes rate^2 * noise * m/2 from it, on average."""
    (x, p), (q, r) = normal_rule(min(2 * (link.degree or 24) + 1, 48)), chi_square_rule(8, d - 2)
    a, b, rest = np.meshgrid(x, x, q, indexing="ij")
    s = b * b + rest
    noise = np.einsum("ijk,i,j,k", objective.pull(link(b), a, s) ** 2 * s, p, p, r)
    ends = np.geomspace(d**-0.5, GOAL, 65)
    m = np.sqrt(ends[1:] * ends[:-1])
    drift = objective.signal(m) * (1 - m * m)
    rate = 2 * _NOISE_SHARE * np.min(drift / m) / noise
    expected = np.sum(np.diff(ends) / drift) / rate
    return Schedule(float(rate), int(np.clip(np.nan_to_num(expected) / _STEPS, 1, _MAX_BATCH)), float(expected))


def _draw(random: np.random.Generator, steps: int, batch: int, d: int, radial: bool) -> list[Array]:
    """a, b, the squared norm of each rest and a cosine for each; or a, b and one such norm for each batch."""
    a, b = random.standard_normal((2, steps, batch))
    if not radial:
        return [a, b, random.chisquare(d - 2, (steps, 1))]
    along = random.standard_normal((steps, batch))
    rest = along**2 + random.chisquare(d - 3, (steps, batch))
    return [a, b, rest, along / np.sqrt(rest)]  # A Gaussian vector's direction is independent of its norm.


def _squared_sum(squares: Array, cosines: Array) -> Array:
    """The squared norm of a sum of independent isotropic vectors, for each row of their squared norms.

    They are added in pairs, and each addition uses up one cosine.
    """
    # With a column for each run, every slice is contiguous, which makes NumPy's calls cheaper.
    count, sums, twice = squares.shape[1], squares.T.copy(), 2 * cosines.T.copy()
    while half := count // 2:
        left, right = sums[:half], sums[count - half : count]
        left += right + np.sqrt(left * right) * twice[count - half : count]
        count -= half
    return sums[0]


def responded(objective: Objective, drawn: Sequence[Array]) -> list[Array]:
    """The samples, after the neuron's prediction and slope on each. These do not depend on the overlap."""
    a, b, rest, *cosines = drawn
    return [*objective.respond(a, b * b + rest if cosines else None), *drawn]


def step(link: SingleIndex, rate: float, m: Array, batch: Sequence[Array]) -> Array:
    """The overlaps after one step. Each array of `batch` has a row for each run."""
    prediction, slope, a, b, rest, *cosines = batch
    across = np.sqrt(1 - m * m)
    pull = (link(m[:, None] * a + across[:, None] * b) - prediction) * slope
    along = rate * np.einsum("ij,ij->i", pull, b)
    squares = pull * pull
    beside = _squared_sum(squares * rest, *cosines) if cosines else squares.sum(axis=1) * rest[:, 0]
    return (m + across * along) / np.sqrt(1 + along * along + rate * rate * beside)


def descend(link: SingleIndex, method: str, d: int, seeds: Sequence[int], deadline: float) -> Iterator[Run]:
    """The runs advance together, and each is yielded as it ends. A run depends on its own seed and on d alone."""
    objective = OBJECTIVES[method](link, d)
    plan = schedule(link, objective, d)
    steps = max(1, min(_DRAWN // plan.batch, _STEPS // 4))
    randoms = {seed: np.random.default_rng([seed, d]) for seed in seeds}
    live, m, used = np.array(seeds), np.full(len(seeds), d**-0.5), 0
    while live.size:
        draws = [_draw(randoms[seed], steps, plan.batch, d, objective.radial) for seed in live.tolist()]
        block = responded(objective, [np.stack(arrays, axis=1) for arrays in zip(*draws, strict=True)])
        for i in range(steps):
            m, used = step(link, plan.rate, m, [array[i] for array in block]), used + plan.batch
            going = np.abs(m) < GOAL
            if not going.all():
                for seed, overlap in zip(live[~going].tolist(), m[~going], strict=True):
                    yield ended(d, seed, "succeeded" if np.isfinite(overlap) else "diverged", used, overlap)
                live, m, block = live[going], m[going], [array[:, going] for array in block]
                if not live.size:
                    return
        if (late := time.time() > deadline) or used > _PATIENCE * max(plan.expected, plan.batch):
            status: Status = "timeout" if late else "stalled"
            yield from (ended(d, seed, status, used, overlap) for seed, overlap in zip(live.tolist(), m, strict=True))
            return
