"""Minimizes a number over a domain of numbers, by a (1+1) evolution strategy from many starts. It only proposes."""

import contextlib
import math
import random
from collections.abc import Callable, Iterator

from flint import ctx

from hardcheck.exact.failures import OutOfTime
from hardcheck.kernel.tree import Relation

from .chart import PRECISION, Chart
from .domain import Point

# Infinite where there is nothing to learn.
Objective = Callable[[Point], float]

_STARTS_A_DESCENT = 12
_MAX_STEPS = 400
_BATCH = 10


def slack(chart: Chart, relation: Relation, floor: int) -> Objective:
    """By how much an inequality holds, over the size of its sides plus `floor`. Negative only where it fails."""
    small, large = map(chart.compile, (relation.left, relation.right)[:: 1 if "<" in relation.op else -1])

    def objective(point: Point) -> float:
        a, b = small(point), large(point)
        gap = b - a
        return float(gap / (abs(a) + abs(b) + floor).abs_upper()) if gap > 0 or gap < 0 else math.inf

    return objective


def descend(chart: Chart, objective: Objective, rng: random.Random) -> Iterator[tuple[float, Point] | None]:
    """One descent. After each few steps, it yields the least value so far and its point, if there is one."""

    def measured(coordinates: list[float]) -> tuple[float, Point, list[float]]:
        with contextlib.suppress(OutOfTime), ctx.workprec(PRECISION):
            point = chart.point(coordinates)
            if point is not None and chart.meets_conditions(point) and not math.isnan(value := objective(point)):
                return value, point, coordinates
        return math.inf, {}, coordinates

    size, starts, spread = len(chart.domain.variables), [], rng.choice((1, 1, 2, 2, 4, 10, 40))
    for _ in range(_STARTS_A_DESCENT):
        starts.append(measured([rng.gauss(0, rng.choice((1, spread, spread))) for _ in range(size)]))
        yield None
    # The best start mostly leads to a point of equality, so others get their chance.
    starts = sorted((start for start in starts if start[0] < math.inf), key=lambda start: start[0])
    if not starts:
        return
    best, step = starts[0] if starts[0][0] < 0 or rng.random() < 0.4 else rng.choice(starts), 0.5
    for count in range(min(_MAX_STEPS, 60 * size)):
        if count % _BATCH == 0:
            yield best[:2]
        alone = rng.randrange(size) if rng.random() < 0.4 else None
        moved = measured([u + rng.gauss(0, step) * (alone in (None, k)) for k, u in enumerate(best[2])])
        step *= 1.6 if moved[0] < best[0] else 0.9
        best, step = moved if moved[0] <= best[0] else best, min(step, 20)
        if step < 1e-6:
            break
    yield best[:2]
