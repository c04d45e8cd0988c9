"""`hardcheck.simulate`."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from typing import Any

from hardcheck.bounds.law import coordinates, law_of, link_of, refusal
from hardcheck.bounds.values import Bound, Number, whole
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Expr
from hardcheck.runtime import workers
from hardcheck.runtime.errors import InputError, InternalError
from hardcheck.runtime.executor import Task, run_all
from hardcheck.runtime.files import AnyPath
from hardcheck.simulations.result import Plan, Run, SimulateResult, execute, fit_exponent

MAX_RUNS = 10_000
# For each method: its input laws, its least and its largest dimension, and how many runs advance together.
METHODS = {
    "sgd": (("gaussian",), 5, 10**9, 8),
    "smoothed": (("gaussian",), 5, 10**9, 8),
    "harmonic": (("gaussian",), 5, 10**9, 8),
    "two-layer": (("hypercube",), 1, 10**4, 1),
    "kernel": (("gaussian", "hypercube"), 2, 1000, 1),
}
_FAILURES = {
    "timeout": "ran out of time",
    "diverged": "diverged",
    "stalled": "stalled, far past the samples expected",
    "limit": "reached the limit of samples",
    "crashed": "ran out of memory or lost their worker",
}


def simulate(
    link: str,
    *,
    method: str,
    dimension: Number | Iterable[Number],
    input: str | None = None,
    seed: int = 0,
    repeats: int = 5,
    plot: AnyPath | None = None,
    timeout: float = 120,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> SimulateResult:
    """Run a method on a link, `repeats` times in each dimension, and fit the exponent of d in the samples needed.

    `method` is "sgd", "smoothed", "harmonic", "two-layer" or "kernel". The runs have the seeds from `seed` on. After
    `timeout` seconds in all, those that are not done end as they stand. `progress` hears how many of all have ended.

    >>> result = simulate("He(3, x)", method="sgd", dimension=[16, 32, 64])
    >>> result.predicted, result.exponent > 1.5
    (2.0, True)
    """
    started = time.time()
    deadline = started + workers.check_timeout(timeout)
    if method not in tuple(METHODS):
        raise InputError(f"the method is one of {', '.join(METHODS)}, not {method!r}")
    laws, least, most, together = METHODS[method]
    node = link_of(link)
    law = _law(node, input, method, laws)
    given = [dimension] if isinstance(dimension, str) or not isinstance(dimension, Iterable) else dimension
    least = max(least, len(coordinates(node)))
    dimensions = sorted({whole(d, f"the dimension for {method} on this link", least, most) for d in given})
    if not dimensions:
        raise InputError("give at least one dimension")
    first = whole(seed, "the seed", 0, 2**62)
    seeds = range(first, first + whole(repeats, "the number of repeats", 1, MAX_RUNS // len(dimensions)))
    if plot is not None:
        from hardcheck.bounds.plot import check_plot

        check_plot(plot)

    plan, bounds = _prepare(node, law, method, dimensions, timeout)
    runs = {(d, s): Run(d, s) for d in dimensions for s in seeds}
    groups = [(d, seeds[i : i + together]) for d in dimensions for i in range(0, len(seeds), together)]
    tasks = [Task(execute, (plan, d, group, deadline), timeout) for d, group in groups] if plan else []
    curves, done = [], 0
    with closing(run_all(tasks, jobs, scheduler)) as finished:
        for index, outcome in finished:
            if outcome.failure == "error":
                raise InternalError(outcome.detail)
            d, group = groups[index]
            if outcome.failure in ("memory", "crash"):
                runs |= {(d, s): Run(d, s, status="crashed") for s in group}
            for item in outcome.value or outcome.last_report or ():
                if isinstance(item, Run):
                    runs[d, item.seed] = item
                elif item["seed"] == first:
                    curves.append(item)
            done += len(group)
            if progress:
                progress(done, len(runs))

    failed = Counter(run.status for run in runs.values() if run.samples is None)
    theorems = (name for row in bounds for bound in row.values() if isinstance(bound, Bound) for name in bound.trusted)
    exponent, uncertainty = fit_exponent(list(runs.values()))
    result = SimulateResult(
        show(node),
        law,
        method,
        tuple(runs.values()),
        exponent,
        uncertainty,
        predicted=plan.predicted if plan else None,
        prediction=plan.prediction if plan else None,
        rule=plan.rule if plan else None,
        lower_bounds=tuple(bounds),
        curves=tuple(sorted(curves, key=lambda curve: curve["dimension"])),
        trusted=tuple(dict.fromkeys(theorems)),
        reason="; ".join(f"{count} of {len(runs)} runs {_FAILURES[why]}" for why, count in failed.items()) or None,
        seconds=round(time.time() - started, 3),
    )
    if plot is not None:
        from hardcheck.simulations.plot import draw

        draw(result, plot)
    return result


def _law(node: Expr, chosen: str | None, method: str, laws: Sequence[str]) -> str:
    """A link that suits both laws takes that of the method."""
    law = law_of(node, chosen, needed=len(laws) > 1) or laws[0]
    several = len(coordinates(node)) > 1
    if law not in laws:
        advice = "" if chosen or (several and law == "hypercube") else f"; --input {laws[0]} reads it so"
        raise refusal(node, f"it has {law} input, and {method} needs {laws[0]} input{advice}")
    if law == "gaussian" and several:
        raise refusal(node, f"with Gaussian input, {method} needs a link of one coordinate")
    return law


def _prepare(
    node: Expr, law: str, method: str, dimensions: Sequence[int], timeout: float
) -> tuple[Plan | None, list[dict[str, Any]]]:
    """The plan and the lower bounds, as far as they were found in time."""
    found: list[Any] = []
    outcome = workers.call(_plan, node, law, method, dimensions, timeout=timeout, on_report=found.append)
    if outcome.failure in ("error", "crash"):
        raise InternalError(outcome.detail)
    return found[0] if found else None, found[1:]


def _plan(node: Expr, law: str, method: str, dimensions: Sequence[int]) -> None:
    from hardcheck.simulations.plan import prepare  # Only the worker loads the evaluator.

    prepare(node, law, method, dimensions)
