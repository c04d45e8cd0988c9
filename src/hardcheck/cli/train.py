"""`hardcheck train`."""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from hardcheck.runtime.files import write_atomic
from hardcheck.runtime.outputs import guard

from .common import add_timeout, deliver, note, progress, say
from .dataflags import add_reading_flags, note_account, reading_choices

if TYPE_CHECKING:
    from hardcheck.training.result import Layout, TrainResult

EXAMPLE = """
hardcheck train data.csv --model 3-node --certificate answer.json
hardcheck train iris.data --model halfspace --positive Iris-versicolor --minimize
"""
_SHOWN_LINES, _SHOWN_WIDTH = 12, 400


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a table such as CSV, or an NPZ or LIBSVM file")
    parser.add_argument(
        "--model", required=True, help="halfspace, intersection:K, 3-node, dnf:K, cnf:K, parity or relu:K"
    )
    parser.add_argument("--minimize", action="store_true", help="find the fewest errors (not for cnf:K or relu:K)")
    parser.add_argument("--certificate", metavar="FILE", help="write the certificate, for `hardcheck certify`")
    parser.add_argument("--plot", metavar="FILE", help="draw two-dimensional data, or else the bounds over time")
    add_timeout(parser, 60)
    add_reading_flags(parser)


def run(args: argparse.Namespace) -> int:
    from hardcheck.api.sources import Source
    from hardcheck.api.train import TrainingRun
    from hardcheck.problems.models import parse_model
    from hardcheck.runtime.workers import warm_up
    from hardcheck.training import plot

    warm_up(fork=args.alone)
    model = parse_model(args.model)
    guard([args.certificate, args.plot], [args.data])
    picture_format = plot.format_of(args.plot) if args.plot else None
    training = None
    try:
        with _showing_progress(f"training {model}") as show:
            training = TrainingRun(model, args.minimize, args.timeout, show, keep_data=bool(args.plot))
            result = training.run(Source(args.data, None, reading_choices(args)))
    except KeyboardInterrupt:
        if training and training.latest.certificate:
            _deliver(replace(training.latest, reason="interrupted"), args)
        raise
    _deliver(result, args)
    if picture_format and training.reading:
        write_atomic(args.plot, plot.draw(training.reading, result, picture_format))
    elif picture_format:
        note(f"The data was not read in time, so {args.plot} was not written.")
    if args.minimize:
        return 0 if result.optimal else 3
    return {"fits": 0, "no-fit": 1, "unknown": 3}[result.answer]


def _deliver(result: TrainResult, args: argparse.Namespace) -> None:
    deliver(result, args, lambda: say("\n".join(_describe(result, result._layout.rows, result._layout.names))))


@contextmanager
def _showing_progress(description: str) -> Iterator[Callable[[Layout | TrainResult], None]]:
    """How the data was read, and then the bounds: on a terminal as a bar, and in a log at most a line a second."""
    from hardcheck.training.result import Layout

    next_line = 0.0
    with progress(description) as update:

        def show(report: Layout | TrainResult) -> None:
            nonlocal next_line
            if isinstance(report, Layout):
                note_account(report.account)
                return
            text = f"errors: best found {report.errors}, lower bound {report.lower_bound}"
            update(report.lower_bound, report.errors, text)
            if not sys.stderr.isatty() and time.monotonic() >= next_line:
                note(text)
                next_line = time.monotonic() + 1

        yield show


def _describe(result: TrainResult, rows: int, names: Sequence[str] | None) -> Iterator[str]:
    from hardcheck.formats.reading import counted
    from hardcheck.training.formulas import formula_lines

    size = counted(rows, "row")
    if result.answer == "fits":
        yield f"fits: {result.model} makes no error on {size}"
    elif result.optimal:
        yield f"optimum: the best {result.model} makes {counted(result.lower_bound, 'error')} on {size}"
    elif result.errors is not None:
        bounds = f"from {result.lower_bound} to {result.errors} errors"
        yield f"undecided: the best {result.model} makes {bounds} on {size}; {result.reason}"
    elif result.answer == "no-fit":
        yield f"no-fit: every {result.model} hypothesis makes an error on these {size}"
    else:
        yield f"unknown: {result.reason}"
    if result.network:
        lines = formula_lines(result.network, names)
        if len(lines) > _SHOWN_LINES or max(map(len, lines)) > _SHOWN_WIDTH:
            lines = ["(too long to show here: use --json or --certificate)"]
        yield from (f"  {line}" for line in lines)
    if bound := result.sample_bound:
        yield (
            f"sample bound: {bound['rows']:,} random rows of any {result.model} give error at most {bound['epsilon']}, "
            f"except with probability {bound['delta']} ({bound['clauses']:,} clauses)"
        )
    if result.certified:
        yield f"certified by the kernel ({result.seconds:.2f} s)"
    elif result.trusted:
        yield f"not certified; trusts {', '.join(result.trusted)} ({result.seconds:.2f} s)"
