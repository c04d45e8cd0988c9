"""`hardcheck repl`: check statements at a prompt, or from piped lines."""

import argparse
import re
import sys
from collections.abc import Iterable, Iterator

from hardcheck.runtime.errors import InputError

from .common import add_timeout, print_json

EXAMPLE = """hardcheck repl
echo "E(G^4) for G ~ Normal(0, 1)" | hardcheck repl"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_timeout(parser, 10, per="entry")


def run(args: argparse.Namespace) -> int:
    from hardcheck.runtime.workers import warm_up

    from .dialogue import Dialogue

    warm_up(fork=args.alone)
    dialogue = Dialogue(args.timeout, as_json=args.json)
    if sys.stdin is not None and sys.stdin.isatty():
        from .terminal import converse

        converse(dialogue)
    else:
        for number, entry in _entries(_lines()):
            dialogue.answer(entry, place=f"line {number}: ")
            sys.stdout.flush()
            if dialogue.is_over:
                break
    if args.json:
        print_json({"results": dialogue.records})
    return 0


def _lines() -> Iterator[str]:
    chunks = sys.stdin.buffer if sys.stdin else ()
    for number, line in enumerate((line for chunk in chunks for line in chunk.splitlines(keepends=True)), 1):
        try:
            yield line.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise InputError(f"standard input, line {number}: not UTF-8 text") from None


def _entries(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each entry with the number of its first line. A LaTeX display runs on until it is closed."""
    entry: list[str] = []
    first = depth = dollars = 0
    for number, line in enumerate(lines, 1):
        if not entry and line.lstrip().startswith(("#", "%")):
            continue
        first = first if entry else number
        entry.append(line)
        marks = re.findall(r"\\\\|\\begin\b|\\end\b|\\\[|\\\]|\$\$", line)
        depth += sum(mark in (r"\begin", r"\[") for mark in marks) - sum(mark in (r"\end", r"\]") for mark in marks)
        dollars += marks.count("$$")
        if depth <= 0 and dollars % 2 == 0:
            yield first, "".join(entry)
            entry, depth, dollars = [], 0, 0
    if entry:
        yield first, "".join(entry)
