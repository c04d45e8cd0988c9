"""`hardcheck check`: prove or refute one statement."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from hardcheck.runtime.errors import InputError

from .common import add_timeout, deliver, say

if TYPE_CHECKING:
    from hardcheck.runtime.results import CheckResult

EXAMPLE = 'hardcheck check "He(n+1, x) = x*He(n, x) - n*He(n-1, x) for n in 1.., x in R"'

_EXIT_CODES = {"proved": 0, "refuted": 1, "undefined": 1, "checked": 3, "unknown": 3}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("statement", metavar="STATEMENT", help="in plain text or LaTeX; - reads standard input")
    parser.add_argument("--certificate", metavar="FILE", help="write the proof or the counterexample, for `certify`")
    add_timeout(parser, 10)


def run(args: argparse.Namespace) -> int:
    from hardcheck.api.check import check
    from hardcheck.runtime.outputs import guard
    from hardcheck.runtime.workers import warm_up

    warm_up(fork=args.alone)
    guard([args.certificate], ["/dev/stdin"] if args.statement == "-" else [])
    result = check(_standard_input() if args.statement == "-" else args.statement, timeout=args.timeout)
    deliver(result, args, lambda: print_result(result))
    return _EXIT_CODES[result.verdict]


def _standard_input() -> str:
    """No more of it than the reader needs in order to refuse a statement as too long."""
    from hardcheck.language.source import MAX_CHARACTERS

    try:
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="strict")  # type: ignore[union-attr]
        return sys.stdin.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise InputError("standard input is not UTF-8 text") from None


def _claim_of(link: CheckResult) -> str:
    """Its statement, without the bindings."""
    depth = 0
    for place, letter in enumerate(link.statement):
        depth += (letter in "([{") - (letter in ")]}")
        if not depth and link.statement.startswith(" for ", place):
            return link.statement[:place]
    return link.statement


def print_result(result: CheckResult) -> None:
    """The verdict and the reading, then whatever else the result holds, one labelled line each."""
    from hardcheck.runtime.results import point_text

    lines: list[tuple[str, str]] = [(result.verdict, result.statement)]
    for number, link in enumerate(result.links, 1):
        constant = f", with the constant {link.constant}" if link.constant else ""
        lines.append((f"link {number}", f"{link.verdict}{constant}: {_claim_of(link)}"))
    if result.constant:
        lines.append(("constant", result.constant))
    if result.counterexample:
        lines.append(("at", point_text(result.counterexample)))
    lines += (result.values or {}).items()
    if result.verdict == "checked":
        lines.append(("scope", f"{result.scope}. This is not a proof."))
    if result.reason:
        lines.append(("reason", result.reason))
    lines += (("" if number else "proof", step) for number, step in enumerate(result.outline))
    for repair in result.repairs:
        standing = "proved" if repair["verdict"] == "proved" else "checked, not proved"
        lines += [("try", repair["statement"]), ("", f"({repair['change']}: {standing})")]
    if result.trusted:
        lines.append(("certified" if result.certified else "uncertified", f"trusting {'; '.join(result.trusted)}"))
    for label, text in lines:
        say(f"{label:<12}{text}")
