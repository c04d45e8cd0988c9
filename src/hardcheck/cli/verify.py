"""`hardcheck verify`."""

from __future__ import annotations

import argparse
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from .common import add_reports, add_timeout, add_workers, note, print_json, printable, progress, say

if TYPE_CHECKING:
    from collections.abc import Mapping

    from hardcheck.kernel.evidence import Json
    from hardcheck.suite.entries import ClaimResult, VerifyResult

EXAMPLE = """
hardcheck verify -k hermite
hardcheck verify paper/claims.toml --junit report.xml --html report.html
"""

_POINT_WIDTH = 70


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="a claims file, a module or a folder")
    parser.add_argument("-k", metavar="TEXT", help="run only the claims with this text in their names")
    parser.add_argument("--thorough", action="store_true", help="check reductions on larger instances")
    add_timeout(parser, None, "claim that sets none (default 30, or 1200 with --thorough)")
    add_workers(parser)
    add_reports(parser, "claim")
    parser.add_argument("--no-cache", action="store_true", help="search again, and keep no certificate for later runs")


def run(args: argparse.Namespace) -> int:
    from hardcheck.runtime.files import write_atomic, write_certificate
    from hardcheck.runtime.outputs import guard
    from hardcheck.suite import reports
    from hardcheck.suite.runner import find_suite

    with progress("verifying") as update:
        suite = find_suite(args.paths, args.k, args.timeout, args.thorough, args.jobs)
        certificates = reports.certificate_paths(suite, args.certificates) if args.certificates else []
        inputs = {*args.paths, *(entry.file for entry in suite.found)}
        guard([args.junit, args.html, *certificates], inputs, folders=[args.certificates])
        result = suite.run(args.jobs, args.scheduler, not args.no_cache, update)
    for warning in result.warnings:
        note(f"warning: {warning}")
    if not args.json:
        _print_table(result)
    for path, claim in zip(certificates, result.claims, strict=False):
        write_certificate(path, claim.certificate if claim.certified else None)
    if args.junit:
        write_atomic(args.junit, reports.junit(result))
    if args.html:
        from hardcheck.suite.page import page

        write_atomic(args.html, page(result))
    if args.json:
        print_json(result)
    if reports.on_github():
        for claim in result.claims:
            if not claim.ok:
                (note if args.json else say)(reports.annotation(claim))
    if result.error:
        if args.json or not sys.stdout.isatty():  # On a terminal the table has just said it.
            sys.stdout.flush()
            note(f"hardcheck: {result.error}")
        return 2
    return 0 if result.ok else 1


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _place(claim: ClaimResult) -> Mapping[str, Json]:
    """Where a claim fails. A row has room for a reduction's instance, and not for its witness."""
    point = claim.counterexample or {}
    if claim.kind != "reduction" or "instance" not in point:
        return point
    instance = point["instance"]
    return instance if isinstance(instance, dict) else {"instance": instance}


def _print_table(result: VerifyResult) -> None:
    from rich.console import Console
    from rich.text import Text

    from hardcheck.runtime.results import point_text
    from hardcheck.suite.entries import complaint, tally

    trusted = list(dict.fromkeys(item for claim in result.claims for item in claim.trusted))
    rows = [("", "claim", "verdict", "trusts", "scope")]
    for claim in result.claims:
        numbers = ",".join(str(number) for number in sorted({trusted.index(item) + 1 for item in claim.trusted}))
        point = textwrap.shorten(point_text(_place(claim)), _POINT_WIDTH, placeholder=" ...")
        scope = "it cannot be read" if claim.error else f"at {point}" if point else claim.scope or claim.reason or ""
        if claim.ok and claim.kind == "reduction" and claim.verdict == "checked" and claim.reason:
            scope += f" ({claim.reason})"
        trusts = " ".join(filter(None, ["kernel" * claim.certified, numbers]))
        rows.append(("ok" if claim.ok else "FAIL", _one_line(claim.name), claim.verdict, trusts, _one_line(scope)))

    widths = [max(len(row[column]) for row in rows) for column in range(4)]
    styles = {"": "bold", "FAIL": "bold red", "ok": ""}
    console = Console(soft_wrap=True, highlight=False)
    with console.capture() as table:  # Rich would exit with 1, a verdict, on a closed pipe.
        for row in rows:
            line = Text("  ".join([*map(str.ljust, row, widths), row[-1]]).rstrip(), styles[row[0]])
            line.stylize("green" if row[0] == "ok" else "", 0, 2)
            console.print(line)
    print(table.get(), end="")
    if trusted:
        say("\ntrusts:")
        for number, item in enumerate(trusted, 1):
            say(f"{number:4}  {_one_line(item)}")
    for claim in result.claims:
        if not claim.ok:
            say(f"\nFAIL {_one_line(claim.name)} ({claim.file}:{claim.line}): {complaint(claim)}")
    say(f"\n{tally(result)}")
