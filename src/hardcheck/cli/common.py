"""Flags and output that the commands share. Answers go to standard output, all else to standard error."""

import argparse
import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _seconds(text: str) -> float:
    from hardcheck.runtime.workers import check_timeout

    try:
        return check_timeout(float(text))
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected a positive number of seconds, not {text!r}") from None


def add_timeout(parser: argparse.ArgumentParser, default: float | None, per: str = "") -> None:
    """`per` names what the limit applies to, such as "claim"."""
    text = f"time limit{f' for each {per}' if per else ''}{f' (default {default:g})' if default else ''}"
    parser.add_argument("--timeout", type=_seconds, default=default, metavar="SECONDS", help=text)


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=int, metavar="N", help="worker processes (default: one for each core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask scheduler at this address")


def add_reports(parser: argparse.ArgumentParser, item: str) -> None:
    parser.add_argument("--junit", type=Path, metavar="FILE", help="write a JUnit XML report")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write the report as one self-contained page")
    parser.add_argument("--certificates", type=Path, metavar="DIR", help=f"write the certificate of each {item}")


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that a user's file cannot drive the terminal."""
    return _CONTROL.sub(lambda match: repr(match.group())[1:-1], text)


def say(text: str = "") -> None:
    print(printable(text))


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def print_json(value: object, indent: int | None = 2) -> None:
    """Print a result, or plain data, as one JSON object."""
    from hardcheck.runtime.results import jsonable

    print(json.dumps(jsonable(value), indent=indent))


def deliver(result: Any, args: argparse.Namespace, show: Callable[[], None]) -> None:
    """Write the `--certificate`, and give the answer. A disk that has filled up meanwhile does not take both."""
    from hardcheck.runtime.files import write_certificate

    try:
        if args.certificate:
            write_certificate(args.certificate, result.certificate)
            if not result.certificate:
                note(f"This answer has no certificate, so {args.certificate} was not written.")
    finally:
        if not args.json:
            show()
    if args.json:
        print_json(result)


@contextmanager
def progress(description: str) -> Iterator[Callable[..., None]]:
    """A bar on a terminal's standard error. Yields `update(done=None, total=None, description=None)`."""
    if not sys.stderr.isatty():
        yield lambda *args, **keywords: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None)

        def update(done: int | None = None, total: int | None = None, description: str | None = None) -> None:
            bar.update(task, completed=done, total=total, description=description)

        yield update
