"""`hardcheck solve`."""

from __future__ import annotations

import argparse
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .common import add_timeout, deliver, note, progress, say
from .reduce import TARGETS, add_source

if TYPE_CHECKING:
    from hardcheck.reducing.solving import SolveResult

EXAMPLE = """
hardcheck solve formula.cnf --via 3-node
hardcheck solve graph.col --colors 4 --certificate answer.json
"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument("--via", metavar="MODEL", help=f"reduce to {TARGETS}, solve that, and map the answer back")
    parser.add_argument("--certificate", metavar="FILE", help="write the evidence for the answer, for `certify`")
    add_timeout(parser, 60)


def run(args: argparse.Namespace) -> int:
    from hardcheck.api.solve import solve
    from hardcheck.runtime.outputs import guard
    from hardcheck.runtime.workers import warm_up

    guard([args.certificate], [args.file])
    warm_up(fork=args.alone)
    with progress("solving"):
        result = solve(args.file, args.via, colors=args.colors, timeout=args.timeout)
    for warning in result.warnings:
        note(f"warning: {warning}")

    def show() -> None:
        for line in _describe(result):
            say(line)

    deliver(result, args, show)
    return {"yes": 0, "no": 1, "unknown": 3}[result.answer]


def _describe(result: SolveResult) -> Iterator[str]:
    if result.answer == "unknown":
        yield f"unknown: {result.reason}"
        return
    witness = {"sat": "satisfying assignment", "set-splitting": "2-coloring"}.get(result.problem, result.problem)
    yield f"{result.answer}: there is {'a' if result.answer == 'yes' else 'no'} {witness}"
    yield from textwrap.wrap(" ".join(map(str, result.witness or ())), 80, initial_indent="  ", subsequent_indent="  ")
    if result.chain:
        yield f"via {', '.join(result.chain)}: the answer for {result.model} is {result.answer}"
    if result.certified:
        evidence = "the witness on" if result.answer == "yes" else "a refutation of"
        yield f"certified: the kernel checked {evidence} the original ({result.seconds:.2f} s)"
    else:
        yield f"not certified; trusts {', '.join(result.trusted)} ({result.seconds:.2f} s)"
