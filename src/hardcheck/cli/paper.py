"""`hardcheck paper`."""

from __future__ import annotations

import argparse
import gc
import os
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from .common import add_reports, add_timeout, add_workers, note, print_json, progress, say

if TYPE_CHECKING:
    from hardcheck.papers.results import PaperResult

EXAMPLE = """
hardcheck paper main.tex --html report.html
hardcheck paper paper/main.tex --strict --junit report.xml
"""

_WIDTH = 300


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("main", type=Path, metavar="MAIN.tex", help="the document's main file")
    parser.add_argument("--root", type=Path, metavar="DIR", help="also read the document's files in this folder")
    parser.add_argument("--strict", action="store_true", help="exit with 1 on a suspect step too")
    add_timeout(parser, None, "step (default 5)")
    add_workers(parser)
    add_reports(parser, "step")
    parser.add_argument("--no-cache", action="store_true", help="search again, and keep nothing for later runs")


def run(args: argparse.Namespace) -> int:
    from hardcheck.papers import reports
    from hardcheck.papers.runner import Paper
    from hardcheck.runtime.files import write_atomic, write_certificate
    from hardcheck.runtime.outputs import guard
    from hardcheck.runtime.workers import warm_up
    from hardcheck.suite.reports import on_github

    if not args.scheduler:
        warm_up(fork=args.alone)
    if args.alone:
        gc.set_threshold(100_000)  # Reading makes a great many small objects, and no garbage.
    with progress("reading") as update:
        paper = Paper(args.main, args.root)
        places = [(step.sign.file, step.sign.line) for step in paper.steps]
        certificates = reports.certificate_paths(places, args.certificates) if args.certificates else []
        guard([args.junit, args.html, *certificates], paper.expansion.paths, folders=[args.certificates])
        update(description="checking")
        result = paper.check(args.timeout, args.jobs, args.scheduler, not args.no_cache, update)
    folder = args.main.parent
    for warning in result.warnings:
        note(f"warning: {warning}")
    if not args.json:
        _show(result, folder)
    for path, step in zip(certificates, result.steps, strict=False):
        write_certificate(path, step.certificate)
    for path in reports.outdated(args.certificates, certificates) if args.certificates else ():
        write_certificate(path, None)
    if args.junit:
        write_atomic(args.junit, reports.junit(result, folder, args.strict))
    if args.html:
        from hardcheck.papers.page import page

        write_atomic(args.html, page(result, args.main.name))
    if args.json:
        print_json(result)
    for line in reports.annotations(result, folder, args.strict) if on_github() else ():
        (note if args.json else say)(line)
    return int(any(step.fails(args.strict) for step in result.steps))


def _show(result: PaperResult, folder: Path) -> None:
    for step in result.attention():
        say(f"{os.path.normpath(folder / step.file)}:{step.line}: {step.status}")
        for label, text in [("step", step.source), *step.details()]:
            if label != "reason" or not step.repair:
                say(f"  {label:9} {textwrap.shorten(text, _WIDTH, placeholder=' ...')}")
        say()
    say(result.tally())
