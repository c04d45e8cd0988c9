"""`hardcheck simulate`: run a learning algorithm on a link, beside the lower bounds."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .common import add_timeout, add_workers, note, print_json, progress, say

if TYPE_CHECKING:
    from hardcheck.simulations.result import Run, SimulateResult

EXAMPLE = """
hardcheck simulate "He(3, x)" --method sgd --dimension 16 32 64 128
hardcheck simulate "z1 + z1*z2*z3" --method two-layer --dimension 16 32 64 --plot steps.png
"""
UNDECIDED = 3
_LISTED = 8
_BOUNDS = {"kernel_samples": "kernel samples", "descent_steps": "descent steps", "csq_queries": "CSQ queries"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("link", metavar="LINK", help="a function of one Gaussian coordinate, or of several signs")
    parser.add_argument("--method", required=True, choices=("sgd", "smoothed", "harmonic", "two-layer", "kernel"))
    parser.add_argument("--dimension", required=True, nargs="+", metavar="D", help="two or more give an exponent")
    parser.add_argument("--input", choices=("gaussian", "hypercube"), help="the input law, where it is not plain")
    parser.add_argument("--seed", default=0, metavar="S", help="the seed of the first run in a dimension (default 0)")
    parser.add_argument("--repeats", default=5, metavar="K", help="runs in each dimension (default 5)")
    parser.add_argument("--plot", metavar="FILE", help="draw the samples against the dimension")
    add_timeout(parser, 120)
    add_workers(parser)


def run(args: argparse.Namespace) -> int:
    from hardcheck.api.simulate import simulate
    from hardcheck.runtime.workers import warm_up

    warm_up(fork=args.alone)
    names = ("method", "dimension", "input", "seed", "repeats", "plot", "timeout", "jobs", "scheduler")
    with progress("simulating") as update:
        result = simulate(args.link, progress=update, **{name: getattr(args, name) for name in names})
    if args.json:
        print_json(result)
    else:
        for line in _lines(result):
            say(line)
    if args.plot:
        note(f"wrote {args.plot}")
    return UNDECIDED if result.reason else 0


def _outcome(run: Run) -> str:
    return f"{run.samples:,}" if run.samples else f"({run.status} at {run.used:,})"


def _lines(result: SimulateResult) -> Iterator[str]:
    from hardcheck.bounds.values import count_text

    yield f"link: {result.link}, with {'Gaussian' if result.input == 'gaussian' else 'hypercube'} input"
    yield f"method: {result.method}" + (f": {result.rule}" if result.rule else "")
    yield "samples that each run needed:"
    dimensions = sorted({run.dimension for run in result.runs})
    width = len(f"{dimensions[-1]:,}")
    for d in dimensions:
        runs = [_outcome(run) for run in result.runs if run.dimension == d]
        more = f"  and {len(runs) - _LISTED:,} more, which --json lists" if runs[_LISTED:] else ""
        yield f"  d = {d:<{width},}  {'  '.join(runs[:_LISTED])}{more}"
    if result.exponent is None:
        yield "fitted exponent of d: none, which needs two dimensions in which most runs succeed"
    else:
        error = "" if result.exponent_error is None else f" +/- {result.exponent_error:.2f}"
        yield f"fitted exponent of d: {result.exponent:.2f}{error} (measured, no verdict)"
    if result.predicted is not None:
        yield f"predicted for large d, up to logarithms: {result.predicted:g} ({result.prediction})"
    if result.lower_bounds:
        yield "lower bounds from `hardcheck analyze`, each for its own kind of algorithm:"
    for row in result.lower_bounds:
        bounds = (
            f"{count_text(row[key].value)} {unit}" for key, unit in _BOUNDS.items() if row[key] and not row[key].vacuous
        )
        yield f"  d = {row['dimension']:<{width},}  {', '.join(bounds) or 'none that is not vacuous'}"
    if result.reason:
        yield f"unfinished: {result.reason}"
