"""The exponents and lower bounds of a link function."""

from typing import Any

from hardcheck.bounds.law import coordinates, law_of, link_of
from hardcheck.bounds.result import AnalyzeResult, Request
from hardcheck.bounds.values import Number, positive, proportion, whole
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Expr
from hardcheck.runtime import workers
from hardcheck.runtime.errors import InputError, InternalError
from hardcheck.runtime.files import AnyPath

MAX_DIMENSION = 10**12
# A text of more characters may be slow to read, so a worker reads it, on the clock.
_LONG = 2_000
_REFERENCES = {"gaussian": ("constant", "zero", "radial"), "hypercube": ("constant", "zero", "reachable")}


def analyze(
    link: str,
    *,
    input: str | None = None,
    dimension: int | None = None,
    reference: str = "constant",
    error: Number = "1/2",
    tolerance: Number = "1/10",
    noise: Number = "1/10",
    clip: Number = 1,
    success: Number = "1/2",
    plot: AnyPath | None = None,
    timeout: float = 60,
) -> AnalyzeResult:
    """The coefficients and exponents of a link; with `dimension`, its lower bounds too.

    `input` is "gaussian" or "hypercube", and is needed where the link does not make its law plain.
    `error` is the squared error to reach, relative to E f^2. `tolerance` is that of the correlational queries. Gradient
    descent has `noise` in each coordinate, clips to norm `clip`, and must reach the error with probability `success`.
    Raises InputError for a link that is constant, undefined or not square-integrable.

    >>> result = analyze("He(3, x)", dimension=100)
    >>> result.information_exponent, result.generative_exponent, result.kernel_samples.value
    (3, 1, 83300)
    """
    workers.check_timeout(timeout)
    reading = workers.call(link_of, link, timeout=timeout) if isinstance(link, str) and len(link) > _LONG else None
    if reading and reading.failure in ("error", "crash"):
        raise InternalError(reading.detail)
    if reading and reading.failure:
        return AnalyzeResult(link, input, dimension, seconds=round(reading.seconds, 3), reason=reading.detail)
    node = reading.value if reading and reading.value else link_of(link)
    timeout = max(timeout - reading.seconds, timeout / 10) if reading else timeout
    input = law_of(node, input, needed=dimension is not None)
    if reference not in (references := _REFERENCES[input or "hypercube"]):
        raise InputError(f"for this input the reference is one of {', '.join(references)}, not {reference!r}")
    request = Request(
        input,
        None
        if dimension is None
        else whole(dimension, "the dimension", 2 if input == "gaussian" else 1, MAX_DIMENSION),
        reference,
        proportion(error, "the error"),
        positive(tolerance, "the tolerance"),
        positive(noise, "the noise"),
        positive(clip, "the clip"),
        proportion(success, "the chance of success"),
        simulate=plot is not None,
    )
    if plot is not None:
        from hardcheck.bounds.plot import check_dimension, check_plot, draw

        check_dimension(request.dimension)
        check_plot(plot)
        if input == "gaussian" and coordinates(node)[1:]:
            raise InputError("a plot shows the kernel bound, which for Gaussian input needs a link of one coordinate")
    found: dict[str, Any] = {}
    outcome = workers.call(_run, node, request, timeout=timeout, on_report=found.update)
    if outcome.failure in ("error", "crash"):
        raise InternalError(outcome.detail)
    if outcome.failure:
        found["reason"] = outcome.detail
    result = AnalyzeResult(show(node), input, request.dimension, seconds=round(outcome.seconds, 3), **found)
    if plot is not None and result.simulation:
        draw(result, plot)
    return result


def _run(node: Expr, request: Request) -> None:
    from hardcheck.bounds.analysis import run_analysis  # Only the worker loads the evaluator.

    run_analysis(node, request, workers.report)
