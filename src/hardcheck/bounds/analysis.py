"""Everything that `analyze` reports of one link."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import takewhile
from typing import Any

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Expr, free_variables
from hardcheck.prover.exact.failures import NoValue, Unknown
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.workers import report

from .descent import DETECTION, JUNK_FLOW, queries_needed, steps_needed
from .gaussian import GaussianLink
from .reals import Real, largest, precise, total, up_to
from .result import AnalyzeResult, Request
from .spectrum import DIMENSION_BOUND, Spectrum
from .values import at_least, between

_LISTED_DEGREES = 13
_ARITHMETIC = "hardcheck's exact evaluator and the ball arithmetic of FLINT"
_REFERENCES = {
    "constant": "the constant E[f]",
    "zero": "zero",
    "radial": "the average of the targets, a function of |x|",
}


@precise
def run_analysis(link: Expr, request: Request) -> AnalyzeResult:
    """Runs in a worker, and reports each stage, so that a time limit loses only the later ones."""
    result = AnalyzeResult(show(link), request.input, dimension=request.dimension, trusted=(_ARITHMETIC,))
    stages = _gaussian if request.input == "gaussian" else _hypercube
    try:
        for result in stages(link, request, result):  # noqa: B020
            report(result)
    except InputError as error:
        raise InputError(f"the link {result.link[:80]}: {error}") from None
    return result


def _require_varying(variance: Real) -> None:
    if variance.is_zero:
        raise InputError("it is constant, so there is nothing to learn")
    if not variance.sign:
        raise InputError("it is constant as far as can be computed, so there is nothing to learn")


def _gaussian(node: Expr, request: Request, result: AnalyzeResult) -> Iterator[AnalyzeResult]:
    try:
        link = GaussianLink(node)
    except NoValue as error:
        # A fault in the link itself names its node. Without one, it is the integral of the square that diverges.
        cause = f"{show(error.node)} has no value for some x ({error})" if error.node else None
        raise InputError(cause or "it is not square-integrable under the Gaussian measure") from None
    except Unknown as error:
        raise InputError(f"it could not be shown to be square-integrable under the Gaussian measure: {error}") from None
    _require_varying(link.variance)
    information = link.information_exponent()
    listed = len(link.coefficients) if link.is_polynomial else max(_LISTED_DEGREES, (information.upper or 0) + 1)
    result = replace(
        result,
        energy=link.energy.interval(),
        coefficients={
            f"He({k}, x)": mu.interval() for k, mu in enumerate(link.coefficients[:listed]) if not mu.is_zero
        },
        coefficients_up_to=None if link.is_polynomial else listed - 1,
        information_exponent=information.value,
        information_exponent_bounds=(information.lower, information.upper),
    )
    yield result
    generative, witness = link.generative_exponent()
    result = replace(
        result, generative_exponent=generative.value, generative_exponent_bounds=(generative.lower, generative.upper)
    )
    if witness:
        transform = f"y^{witness.power}" if witness.power > 1 else "y"
        shown = {"transform": transform, "degree": witness.degree, "correlation": witness.value.interval()}
        result = replace(result, witness=shown)
    yield result
    if request.dimension is None:
        return
    spectrum = link.spectrum(request.dimension)
    result = _with_bounds(result, request, spectrum, *link.about(request.reference, spectrum))
    yield result
    if request.simulate:
        yield _with_simulation(result, request, spectrum, lambda inputs: link.floats(inputs[:, 0].tolist()))


def _hypercube(node: Expr, request: Request, result: AnalyzeResult) -> Iterator[AnalyzeResult]:
    # These load NumPy, which the Gaussian links do without.
    from .hypercube import MAX_COORDINATES, bits, floats, fourier, leap_bounds, monomials, support
    from .placement import placed_spectra

    names = sorted(free_variables(node), key=lambda name: (len(name), name))
    if len(names) > MAX_COORDINATES:
        raise InputError(f"its {len(names)} coordinates are past the limit of {MAX_COORDINATES}")
    if request.dimension is not None and request.dimension < len(names):
        raise InputError(f"its {len(names)} coordinates do not fit in dimension {request.dimension}")
    try:
        coefficients = fourier(node, names)
    except NoValue as error:
        raise InputError(f"it has no value at some point of the hypercube ({error})") from None
    except Unknown as error:
        raise InputError(f"it cannot be evaluated on the hypercube: {error}") from None
    lower, upper, order = leap_bounds(coefficients)
    if not order:
        _require_varying(next((value for mask, value in coefficients.items() if mask), Real()))
    intervals = {value: value.interval() for value in set(coefficients.values())}
    by_degree = sorted(sorted(coefficients), key=int.bit_count)
    result = replace(
        result,
        energy=total(value * value * count for value, count in Counter(coefficients.values()).items()).interval(),
        coefficients=dict(
            zip(monomials(by_degree, names), (intervals[coefficients[m]] for m in by_degree), strict=True)
        ),
        leap=lower if lower == upper else None,
        leap_bounds=(lower, upper),
        order=tuple(tuple(names[i] for i in bits(step)) for step in order),
    )
    yield result
    if request.dimension is None:
        return
    spectrum, centred = placed_spectra(coefficients, request.dimension)
    about, described = spectrum if request.reference == "zero" else centred, None
    if request.reference == "reachable":
        leap = max(step.bit_count() for step in order)
        known = support(takewhile(lambda step: step.bit_count() < leap, order))
        places = ", ".join(names[i] for i in bits(known))
        described = f"the terms in {places}, whose places are known" if known else _REFERENCES["constant"]
        remainder = {mask: value for mask, value in coefficients.items() if mask & ~known}
        about, _ = placed_spectra(remainder, request.dimension, known)
    top = largest([*(space.eigenvalue for space in about.spaces), up_to(Real(about.rest))])
    result = _with_bounds(result, request, spectrum, top, about.energy, described)
    yield result
    if request.simulate:
        yield _with_simulation(result, request, spectrum, lambda inputs: floats(coefficients, inputs))


def _with_bounds(
    result: AnalyzeResult, request: Request, spectrum: Spectrum, top: Real, distance: Real, described: str | None = None
) -> AnalyzeResult:
    """`top` and `distance` are the largest eigenvalue and the trace about the reference function."""
    goal = f"for relative error {request.error}"
    spaces = [space for space in spectrum.spaces if not space.eigenvalue.is_zero]
    least = 1 / top.upper
    margin = (distance - spectrum.energy * request.error).lower
    steps = steps_needed(least, margin, request.noise / request.clip, request.success)
    descent = (
        f"{goal} with probability {request.success}, gradient descent of noise {request.noise} and clip {request.clip}"
    )
    detection = f"to tell every target from the reference, a CSQ algorithm of tolerance {request.tolerance}"
    bounds = top.reciprocal().interval() if top.sign else None
    alignment = None if bounds is None else bounds.lower if bounds.lower == bounds.upper else bounds.exact
    return replace(
        result,
        spectrum=tuple(
            {"degree": degree, "eigenvalue": value.interval(), "multiplicity": count} for degree, value, count in spaces
        ),
        other_eigenvalues_at_most=between(Fraction(0), spectrum.rest).upper,
        reference=request.reference,
        reference_function=described or _REFERENCES[request.reference],
        alignment=alignment,
        alignment_bounds=bounds,
        kernel_samples=at_least(
            spectrum.samples(request.error), "samples", f"{goal}, a kernel method", DIMENSION_BOUND
        ),
        descent_steps=at_least(steps, "steps", descent, JUNK_FLOW),
        csq_queries=at_least(queries_needed(least, request.tolerance), "queries", detection, DETECTION),
        trusted=(*result.trusted, DIMENSION_BOUND, JUNK_FLOW, DETECTION),
    )


def _with_simulation(
    result: AnalyzeResult, request: Request, spectrum: Spectrum, target: Callable[[Any], Any]
) -> AnalyzeResult:
    from .plot import simulate

    assert request.dimension is not None
    return replace(result, simulation=simulate(target, request.input, request.dimension, spectrum))
