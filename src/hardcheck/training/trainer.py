"""Runs the search for a model, and has the kernel replay what it found."""

import gc
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from hardcheck.kernel.evidence import Certificate, Json, PastLimit, Rejected
from hardcheck.kernel.replay import replay
from hardcheck.problems.certificates import bound_certificate, fit_certificate, no_fit_certificate
from hardcheck.problems.data import DataSet
from hardcheck.problems.models import Model, check_task
from hardcheck.problems.networks import Hypothesis
from hardcheck.runtime.errors import InputError, InternalError

from .boolean import fit_cnf, fit_dnf, sample_bound
from .gradient import as_network
from .minimize import Minimizer, ThresholdMinimizer
from .pacing import Deadline, OutOfTime
from .parities import ParityMinimizer, fit_parity
from .relu import fit_relu
from .result import Answer, Layout, TrainResult
from .terms import DNFMinimizer
from .threshold import fit_threshold

Listener = Callable[[TrainResult], None]
_CHECKPOINT_SECONDS = 0.5


def train_here(
    data: DataSet,
    model: Model,
    *,
    timeout: float | None = None,
    spent: float = 0.0,
    minimize: bool = False,
    listener: Listener = lambda result: None,
) -> TrainResult:
    """Train in this process. A solver may overrun `timeout`, so a caller that must end on time uses a worker.

    `spent` seconds have gone already. While minimizing, `listener` now and then gets bounds that have been replayed.
    """
    check_task(model, data, minimize)
    deadline = Deadline(timeout, spent)
    stopped = f"ran out of time ({timeout or 0:g} s)"
    dimension, thresholds = data.dimension, gc.get_threshold()
    gc.set_threshold(100_000)  # Data and proofs are many small objects, which the collector would visit over and over.
    try:
        deadline.check()
        if minimize and data.rows:
            result = _minimize(data, model, deadline, listener)
        else:
            found = _fit(data, model, deadline)
            del data  # The kernel reads its own copy, and large data should not be held twice.
            result = _replayed(*found)
    except OutOfTime:
        result = TrainResult("unknown", str(model), reason=stopped)
    except PastLimit as error:
        raise InputError(str(error)) from None
    finally:
        gc.set_threshold(*thresholds)
    if minimize and not result.optimal:
        result = replace(result, reason=stopped)
    if model.family == "cnf":
        result = replace(result, sample_bound=sample_bound(dimension, model.size))
    return replace(result, seconds=deadline.elapsed(), _layout=Layout(dimension))


def _fit(data: DataSet, model: Model, deadline: Deadline) -> tuple[Certificate, Hypothesis | None]:
    found: Hypothesis | list[Json]
    if model.threshold:
        found = fit_threshold(data, model, deadline) if data.rows else as_network(model, [], 1, data.dimension)
    elif model.family == "dnf":
        found = fit_dnf(data, model.size, deadline)
    elif model.family == "cnf":
        found = fit_cnf(data, model.size, deadline)
    elif model.family == "parity":
        found = fit_parity(data)
    else:
        found = fit_relu(data, model.size, deadline)
    if isinstance(found, Hypothesis):
        return fit_certificate(model, data, found), found
    return no_fit_certificate(model, data, found), None


def _replayed(certificate: Certificate, network: Hypothesis | None) -> TrainResult:
    """The result is read off what the kernel established, never off the search."""
    try:
        shown = replay(certificate)
    except PastLimit:
        raise
    except Rejected as error:
        raise InternalError(f"the kernel rejected the trainer's certificate: {error}") from None
    bound = shown.lower_bound or 0
    answer: Answer = "no-fit" if bound else "fits" if shown.errors == 0 else "unknown"
    certified = answer != "unknown"
    return TrainResult(answer, certificate["model"], shown.errors, bound, network, certified, certificate=certificate)


def _minimizer(data: DataSet, model: Model, deadline: Deadline) -> Minimizer:
    if model.threshold:
        return ThresholdMinimizer(data, model, deadline)
    return DNFMinimizer(data, model.size) if model.family == "dnf" else ParityMinimizer(data)


def _minimize(data: DataSet, model: Model, deadline: Deadline, listener: Listener) -> TrainResult:
    search = _minimizer(data, model, deadline)
    history: list[tuple[float, int, int]] = []

    def certify() -> TrainResult:
        best = search.hypothesis()
        if search.errors:
            certificate = bound_certificate(model, data, best, search.errors, search.lower_bound, search.proofs())
        else:
            certificate = fit_certificate(model, data, best)
        return replace(_replayed(certificate, best), _history=tuple(history), seconds=deadline.elapsed())

    # A worker that is killed loses whatever is not certified. So that is done often, for a small share of the time.
    # Time is kept for the last replay. The first shows what the data costs, and the rest grows with the search.
    latest, next_checkpoint, base, rate = None, 0.0, 0.0, 0.0
    with suppress(OutOfTime):
        for _ in deadline.interleave(dict(enumerate(search.searches()))):
            now, bounds = deadline.elapsed(), (search.errors, search.lower_bound)
            if not history or history[-1][1:] != bounds:
                history.append((now, *bounds))
            if bounds[0] == bounds[1] or deadline.left() < base + rate * now:
                break
            if now > next_checkpoint and not _shows(latest, bounds):
                listener(latest := certify())
                cost = deadline.elapsed() - now
                base, rate = (base, max(cost - base, 0) / now) if base else (cost, 0.0)
                next_checkpoint = now + max(8 * cost, _CHECKPOINT_SECONDS)
    return latest if latest and _shows(latest, (search.errors, search.lower_bound)) else certify()


def _shows(result: TrainResult | None, bounds: tuple[int, int]) -> bool:
    return result is not None and (result.errors, result.lower_bound) == bounds
