"""The exponents and lower bounds of a link function."""

import re
from typing import Any

from hardcheck.bounds.result import AnalyzeResult, Request
from hardcheck.bounds.values import Number, positive, proportion, whole
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Expr, free_variables
from hardcheck.language.reader import read_link
from hardcheck.runtime import workers
from hardcheck.runtime.errors import InputError, InternalError
from hardcheck.runtime.files import AnyPath

MAX_DIMENSION = 10**12
_REFERENCES = {"gaussian": ("constant", "zero", "radial"), "hypercube": ("constant", "zero", "reachable")}
_VARIABLES = {"gaussian": "x", "hypercube": "z_?[1-9][0-9]*"}
_RULE = "the variable is x for Gaussian input, and z1, z2, ... on the hypercube"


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
    """The coefficients and exponents of a link in x or in z1, z2, ...; with `dimension`, its lower bounds too.

    `error` is the squared error to reach, relative to E f^2. `tolerance` is that of the correlational queries. Gradient
    descent has `noise` in each coordinate, clips to norm `clip`, and must reach the error with probability `success`.
    Raises InputError for a link that is constant, not square-integrable or in other variables.

    >>> result = analyze("He(3, x)", dimension=100)
    >>> result.information_exponent, result.generative_exponent, result.kernel_samples.value
    (3, 1, 83300)
    """
    workers.check_timeout(timeout)
    if not isinstance(link, str):
        raise InputError(f'a link is text, such as "relu(x)", not {type(link).__name__}')
    node = read_link(link)
    input = _input_of(node, input)
    if reference not in _REFERENCES[input]:
        raise InputError(
            f"with {input} input the reference is one of {', '.join(_REFERENCES[input])}, not {reference!r}"
        )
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
        from hardcheck.bounds.plot import check_plot, draw

        check_plot(plot, request.dimension)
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


def _input_of(node: Expr, chosen: str | None) -> str:
    if chosen not in (None, *_VARIABLES):
        raise InputError(f"the input is gaussian or hypercube, not {chosen!r}")
    names = sorted(free_variables(node))
    kinds = {name: kind for name in names for kind, pattern in _VARIABLES.items() if re.fullmatch(pattern, name)}
    chosen = chosen or next(iter(kinds.values()), "gaussian")
    for name in names:
        if kinds.get(name) != chosen:
            cause = f"{name} is no variable of {chosen} input" if name in kinds else f"unknown variable {name}"
            raise InputError(f"the link {show(node)[:80]}: {cause}; {_RULE}")
    if len({"_" in name for name in names}) > 1:
        raise InputError(
            f"the link {show(node)[:80]}: write the coordinates all as z1, z2, ... or all as z_1, z_2, ..."
        )
    return chosen


def _run(node: Expr, request: Request) -> None:
    from hardcheck.bounds.analysis import run_analysis  # Only the worker loads the evaluator.

    run_analysis(node, request, workers.report)
