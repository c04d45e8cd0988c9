"""`hardcheck analyze`: print the exponents and lower bounds of a link function."""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from .common import add_timeout, note, print_json, say

if TYPE_CHECKING:
    from hardcheck.bounds.result import AnalyzeResult

EXAMPLE = """
hardcheck analyze "He(3, x)" --dimension 100
hardcheck analyze "z1 + z1*z2*z3*z4" --dimension 12 --plot bound.png
hardcheck analyze "z1 + z1*He(3, z2)" --input gaussian
"""
UNDECIDED = 3
_ROWS = 12
_MAX_INDENTED = 2000  # Coefficients. Python writes JSON several times faster on one line.
_LAWS = {"gaussian": "Gaussian input", "hypercube": "hypercube input", None: "Gaussian or hypercube input alike"}
_SETTINGS = {
    "error": "the squared error to reach, as a share of E[f^2] (default 1/2)",
    "tolerance": "the tolerance of a correlational query (default 1/10)",
    "noise": "the standard deviation of the noise in each coordinate of a gradient step (default 1/10)",
    "clip": "the norm that the model's gradients are clipped to (default 1)",
    "success": "the chance with which gradient descent must reach the error (default 1/2)",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("link", metavar="LINK", help="a function of one or more coordinates of the input")
    parser.add_argument("--input", choices=("gaussian", "hypercube"), help="the input law, where it is not plain")
    parser.add_argument("--dimension", metavar="D", help="also give the spectrum and the lower bounds in dimension D")
    parser.add_argument(
        "--reference",
        choices=("constant", "zero", "radial", "reachable"),
        help="the function that the alignment is taken about (default constant)",
    )
    for name, text in _SETTINGS.items():
        parser.add_argument(f"--{name}", metavar="NUMBER", help=text)
    parser.add_argument("--plot", metavar="FILE", help="draw the kernel bound below a simulated ridge regression")
    add_timeout(parser, 60)


def run(args: argparse.Namespace) -> int:
    from hardcheck.api.analyze import analyze
    from hardcheck.runtime.workers import warm_up

    warm_up(fork=args.alone)
    given = {name: value for name in ("reference", *_SETTINGS) if (value := getattr(args, name)) is not None}
    result = analyze(
        args.link, input=args.input, dimension=args.dimension, plot=args.plot, timeout=args.timeout, **given
    )
    if given and args.dimension is None:
        note(f"--{next(iter(given))} has no effect without --dimension")
    if args.json:
        print_json(result, indent=None if len(result.coefficients) > _MAX_INDENTED else 2)
    else:
        for line in (*_exponents(result), *_bounds(result)):
            say(line)
    if result.simulation:
        note(f"wrote {args.plot}")
    elif args.plot:
        note(f"{args.plot} was not written")
    return UNDECIDED if result.reason else 0


def _table(rows: Sequence[tuple[str, object]]) -> Iterator[str]:
    width = max((len(label) for label, _ in rows[:_ROWS]), default=0)
    yield from (f"  {label:<{width}}  {value}" for label, value in rows[:_ROWS])
    if len(rows) > _ROWS:
        yield f"  and {len(rows) - _ROWS:,} more, which --json lists"


def _exponent(bounds: tuple[int, int | None]) -> str:
    lower, upper = bounds
    if lower == upper:
        return str(lower)
    return f"not established; at least {lower}" + (f" and at most {upper}" if upper else "")


def _exponents(result: AnalyzeResult) -> Iterator[str]:
    yield f"link: {result.link}, with {_LAWS[result.input]}"
    if result.energy:
        yield f"E[f^2]: {result.energy}"
    if result.coefficients:
        reach = "" if result.coefficients_up_to is None else f" up to degree {result.coefficients_up_to}"
        yield f"coefficients E[f * basis function] (the others{reach} are 0):"
        yield from _table(list(result.coefficients.items()))
    if result.information_exponent_bounds:
        yield f"information exponent: {_exponent(result.information_exponent_bounds)}"
    if result.generative_exponent_bounds:
        yield f"generative exponent: {_exponent(result.generative_exponent_bounds)}"
    if witness := result.witness:
        yield "  witness: with y = f(x), E[{transform} * He({degree}, x)] is {correlation}".format_map(witness)
    if result.leap_bounds and result.order:
        yield f"leap: {_exponent(result.leap_bounds)}"
        yield f"  coordinates are found in the order {', then '.join(' '.join(step) for step in result.order)}"


def _bounds(result: AnalyzeResult) -> Iterator[str]:
    from decimal import ROUND_CEILING

    from hardcheck.bounds.values import count_text, decimal

    if result.spectrum is not None:
        yield f"eigenvalues in dimension {result.dimension:,}:"
        rows = [
            (f"degree {s['degree']}", f"{s['eigenvalue']}, multiplicity {count_text(s['multiplicity'])}")
            for s in result.spectrum
        ]
        yield from _table(rows)
        if result.other_eigenvalues_at_most:
            yield f"  any other is at most {decimal(result.other_eigenvalues_at_most, ROUND_CEILING, 3)}"
        yield f"alignment about {result.reference_function}: {result.alignment_bounds or 'not established'}"
        yield "lower bounds:"
        yield from (f"  {bound}" for bound in (result.kernel_samples, result.descent_steps, result.csq_queries))
    elif result.dimension and not result.reason:
        yield "lower bounds: none are computed for several Gaussian coordinates"
    if result.trusted:
        yield "trusts:"
        yield from (f"  {source}" for source in result.trusted)
    if result.reason:
        yield f"unknown: the analysis stopped early: {result.reason}"
