"""Everything that `analyze` reports of one link."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import takewhile
from typing import Any

from hardcheck.exact.failures import NoValue, Unknown
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Expr
from hardcheck.runtime.errors import InputError

from .descent import DETECTION, JUNK_FLOW, queries_needed, steps_needed
from .gaussian import GaussianLink
from .law import MAX_COORDINATES, coordinates, refusal
from .reals import Real, largest, precise, sum_of_squares, up_to
from .result import Request
from .spectrum import DIMENSION_BOUND, Spectrum
from .values import at_least, between

Fields = dict[str, Any]  # Some of those of an AnalyzeResult.

_LISTED_DEGREES = 13
_ARITHMETIC = "hardcheck's exact evaluator and the ball arithmetic of FLINT"
_REFERENCES = {
    "constant": "the constant E[f]",
    "zero": "zero",
    "radial": "the average of the targets, a function of |x|",
}


@precise
def run_analysis(link: Expr, request: Request, report: Callable[[Fields], None]) -> None:
    """Reports the fields of the result stage by stage, so that a time limit loses only the later ones."""
    report({"trusted": (_ARITHMETIC,)})
    analysis = _hypercube if request.input != "gaussian" else _multi_index if coordinates(link)[1:] else _gaussian
    try:
        for fields in analysis(link, request):
            report(fields)
    except InputError as error:
        raise refusal(link, error) from None
    except Unknown as error:
        report({"reason": f"the link is beyond the exact evaluator: {error}"})


def _require_varying(variance: Real) -> None:
    if variance.is_zero:
        raise InputError("it is constant, so there is nothing to learn")
    if not variance.sign:
        raise InputError("it is constant as far as can be computed, so there is nothing to learn")


def _without_value(error: NoValue) -> InputError:
    """A fault in the link itself names its node. Without one, it is the integral of the square that diverges."""
    cause = f"{show(error.node)} has no value for some input ({error})" if error.node else None
    return InputError(cause or "it is not square-integrable under the Gaussian measure")


def _coordinates(node: Expr, request: Request) -> list[str]:
    names = coordinates(node)
    if len(names) > MAX_COORDINATES:
        raise InputError(f"its {len(names)} coordinates are past the limit of {MAX_COORDINATES}")
    if request.dimension is not None and request.dimension < len(names):
        raise InputError(f"its {len(names)} coordinates do not fit in dimension {request.dimension}")
    return names


def _multi_index(node: Expr, request: Request) -> Iterator[Fields]:
    from .multi_index import Index, MultiIndexLink, degree

    place = {name: i for i, name in enumerate(_coordinates(node, request))}
    try:
        link = MultiIndexLink(node)
    except NoValue as error:
        raise _without_value(error) from None
    exponents = link.exponents()
    if exponents is None and link.up_to is not None:
        raise Unknown(f"no coefficient of a degree from 1 to {link.up_to} was shown to differ from 0")
    if exponents is None:
        return _require_varying(next((value for index, value in link.coefficients.items() if index), Real()))

    def factors(index: Index) -> list[tuple[int, int, str]]:
        return sorted((place[name], -k, f"He({k}, {name})") for name, k in index)

    information, leap, order = exponents
    yield {
        "coefficients": {
            "*".join(text for *_, text in factors(index)) or "1": link.coefficients[index].interval()
            for index in sorted(link.coefficients, key=lambda index: (degree(index), factors(index)))
        },
        "coefficients_up_to": link.up_to,
        "information_exponent": information.value,
        "information_exponent_bounds": (information.lower, information.upper),
        "leap": leap.value,
        "leap_bounds": (leap.lower, leap.upper),
        "order": tuple(tuple(sorted(step, key=place.__getitem__)) for step in order),
    }
    if (energy := link.energy()) is not None:
        yield {"energy": energy.interval()}


def gaussian_link(node: Expr) -> GaussianLink:
    try:
        link = GaussianLink(node)
    except NoValue as error:
        raise _without_value(error) from None
    _require_varying(link.variance)
    return link


def _gaussian(node: Expr, request: Request) -> Iterator[Fields]:
    link = gaussian_link(node)
    (name,) = coordinates(node)
    information = link.information_exponent()
    listed = len(link.coefficients) if link.is_polynomial else max(_LISTED_DEGREES, (information.upper or 0) + 1)
    yield {
        "energy": link.energy.interval(),
        "coefficients": {
            f"He({k}, {name})": mu.interval() for k, mu in enumerate(link.coefficients[:listed]) if not mu.is_zero
        },
        "coefficients_up_to": None if link.is_polynomial else listed - 1,
        "information_exponent": information.value,
        "information_exponent_bounds": (information.lower, information.upper),
    }
    generative, witness = link.generative_exponent()
    yield {"generative_exponent": generative.value, "generative_exponent_bounds": (generative.lower, generative.upper)}
    if witness:
        transform = f"y^{witness.power}" if witness.power > 1 else "y"
        yield {"witness": {"transform": transform, "degree": witness.degree, "correlation": witness.value.interval()}}
    if request.dimension is not None:
        spectrum = link.spectrum(request.dimension)
        top, distance = link.about(request.reference, spectrum)
        yield _bounds(request, spectrum, top, distance, _REFERENCES[request.reference])
        if request.simulate:
            from .floats import Piecewise

            yield from _simulation(request, spectrum, Piecewise.of(link.profile.pieces).of_first_column)


def hypercube_link(node: Expr, names: list[str]) -> dict[int, Real]:
    """Its coefficients, each under the bit mask of its support."""
    from .hypercube import fourier

    try:
        coefficients = fourier(node, names)
    except NoValue as error:
        raise InputError(f"it has no value at some point of the hypercube ({error})") from None
    if not any(mask and value.sign for mask, value in coefficients.items()):
        _require_varying(next((value for mask, value in coefficients.items() if mask), Real()))
    return coefficients


def _hypercube(node: Expr, request: Request) -> Iterator[Fields]:
    # These load NumPy, which the Gaussian links do without.
    from .hypercube import bits, floats, leap_bounds, monomials, support
    from .placement import placed_spectra

    names = _coordinates(node, request)
    coefficients = hypercube_link(node, names)
    lower, upper, order = leap_bounds(coefficients)
    counts = Counter(coefficients.values())
    intervals = {value: value.interval() for value in counts}
    masks = sorted(sorted(coefficients), key=int.bit_count)
    yield {
        "energy": sum_of_squares(counts).interval(),
        "coefficients": dict(zip(monomials(masks, names), (intervals[coefficients[m]] for m in masks), strict=True)),
        "leap": lower if lower == upper else None,
        "leap_bounds": (lower, upper),
        "order": tuple(tuple(names[i] for i in bits(step)) for step in order),
    }
    if request.input is None:
        least = min(mask.bit_count() for mask in coefficients if mask), order[0].bit_count()
        yield {"information_exponent": least[0] if least[0] == least[1] else None, "information_exponent_bounds": least}
    if request.dimension is None:
        return
    spectrum, centred = placed_spectra(coefficients, request.dimension)
    about, reference = (spectrum, "zero") if request.reference == "zero" else (centred, _REFERENCES["constant"])
    leap = max(step.bit_count() for step in order)
    if request.reference == "reachable" and (known := support(takewhile(lambda step: step.bit_count() < leap, order))):
        reference = f"the terms in {', '.join(names[i] for i in bits(known))}, whose places are known"
        remainder = {mask: value for mask, value in coefficients.items() if mask & ~known}
        about, _ = placed_spectra(remainder, request.dimension, known)
    top = largest([*(space.eigenvalue for space in about.spaces), up_to(Real(about.rest))])
    yield _bounds(request, spectrum, top, about.energy, reference)
    yield from _simulation(request, spectrum, lambda inputs: floats(coefficients, inputs))


def _bounds(request: Request, spectrum: Spectrum, top: Real, distance: Real, reference: str) -> Fields:
    """`top` and `distance` are the largest eigenvalue and the trace about the reference function."""
    least = 1 / top.upper
    bounds = top.reciprocal().interval() if top.sign else None
    margin = (distance - spectrum.energy * request.error).lower
    steps = steps_needed(least, margin, request.noise / request.clip, request.success)
    goal = f"for relative error {request.error}"
    descent = (
        f"{goal} with probability {request.success}, gradient descent of noise {request.noise} and clip {request.clip}"
    )
    detection = f"to tell every target from the reference, a CSQ algorithm of tolerance {request.tolerance}"
    return {
        "spectrum": tuple(
            {"degree": degree, "eigenvalue": value.interval(), "multiplicity": count}
            for degree, value, count in spectrum.spaces
            if not value.is_zero
        ),
        "other_eigenvalues_at_most": between(Fraction(0), spectrum.rest).upper,
        "reference": request.reference,
        "reference_function": reference,
        "alignment": None if bounds is None else bounds.lower if bounds.lower == bounds.upper else bounds.exact,
        "alignment_bounds": bounds,
        "kernel_samples": at_least(
            spectrum.samples(request.error), "samples", f"{goal}, a kernel method", DIMENSION_BOUND
        ),
        "descent_steps": at_least(steps, "steps", descent, JUNK_FLOW),
        "csq_queries": at_least(queries_needed(least, request.tolerance), "queries", detection, DETECTION),
        "trusted": (_ARITHMETIC, DIMENSION_BOUND, JUNK_FLOW, DETECTION),
    }


def _simulation(request: Request, spectrum: Spectrum, target: Callable[[Any], Any]) -> Iterator[Fields]:
    if request.simulate and request.dimension and request.input:
        from .plot import simulate

        yield {"simulation": simulate(target, request.input, request.dimension, spectrum)}
