"""`hardcheck generate`."""

from __future__ import annotations

import argparse
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from hardcheck.runtime.errors import InputError

from .common import add_timeout, add_workers, note, print_json, progress, say

if TYPE_CHECKING:
    from hardcheck.families.family import Family
    from hardcheck.families.generation import GenerateResult

EXAMPLE = """
hardcheck generate --list
hardcheck generate linear --size 160 --answer no --format csv,smt2,cnf -o hard
hardcheck generate linear --size 80,120,160 --answer mixed --count 10 --format cnf -o contest --blind secret
hardcheck generate single-index --size 50 --set "link=He(4, z)" --set samples=5000 -o hermite
"""

_SHOWN = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("family", nargs="?", metavar="FAMILY", help="one of those that --list describes")
    parser.add_argument("--list", action="store_true", help="describe the families and their parameters")
    parser.add_argument(
        "--size",
        action="extend",
        nargs="+",
        metavar="N",
        help="variables, elements or columns (see --list); several make a ladder",
    )
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="a new or empty folder, or an unfinished one")
    parser.add_argument(
        "--answer",
        metavar="yes|no|mixed",
        help="whether the model fits, or a coin for each instance (default yes; mixed with --blind)",
    )
    parser.add_argument("--blind", type=Path, metavar="KEY", help="keep the answers and the seed in the folder KEY")
    parser.add_argument("--model", metavar="MODEL", help="3-node (the default), intersection:K or dnf:K")
    parser.add_argument("--seed", type=int, metavar="S", help="default 0; with --blind, a secret one")
    parser.add_argument("--count", type=int, default=1, metavar="K", help="instances of each size (default 1)")
    parser.add_argument(
        "--format", action="append", metavar="LIST", help="any of csv,npz,libsvm,smt2,cnf,lp,mps (default csv)"
    )
    parser.add_argument("--disguise", action="store_true", help="apply a random affine map and shuffle the rows")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="a family's own parameter")
    add_timeout(parser, None, "instance (default 300)")
    add_workers(parser)


def run(args: argparse.Namespace) -> int:
    from hardcheck.families.catalogue import FAMILIES, make_plan
    from hardcheck.families.generation import DEFAULT_SECONDS, choose_seed, generate_folder

    if args.list:
        _list(FAMILIES.values(), args.json)
        return 0
    words = " ".join(args.size or []).replace(",", " ").split()
    if args.family is None and words and words[-1][0].isalpha():  # As in `--size 20 xor`.
        args.family = words.pop()
    needed = {"a FAMILY": args.family, "--size N": words or None, "-o DIR": args.output}
    if missing := [what for what, value in needed.items() if value is None]:
        raise InputError(f"generate needs {' and '.join(missing)} (see `hardcheck generate --list`)")
    plan = make_plan(
        args.family,
        list(map(_size, words)),
        seed=choose_seed(args.seed, args.blind),
        formats=",".join(args.format or ["csv"]),
        parameters=_settings(args.set),
        blind=args.blind is not None,
        **{name: getattr(args, name) for name in ("answer", "model", "count", "disguise")},
    )
    for warning in plan.caveats():
        note(warning)
    with progress("generating") as update:
        options = {"timeout": args.timeout or DEFAULT_SECONDS, "jobs": args.jobs, "scheduler": args.scheduler}
        result = generate_folder(plan, args.output, args.blind, on_progress=update, **options)
    if args.json:
        print_json(result)
    else:
        _print(result)
    if result.unfinished:
        first, count = result.unfinished[0], len(result.unfinished)
        note(f"{count} of {count + len(result.instances)} not finished; {first['name']}: {first['reason']}")
        note("There is no manifest yet. Run the command again with a longer --timeout, or use a smaller --size.")
    return 3 if result.unfinished else 0


def _size(word: str) -> int:
    try:
        return int(word)
    except ValueError:
        raise InputError(f"--size takes whole numbers, as in 80,120,160, not {word!r}") from None


def _settings(assignments: Iterable[str]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for assignment in assignments:
        name, equals, value = map(str.strip, assignment.partition("="))
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not {assignment!r}")
        if settings.setdefault(name.lower(), value) != value:
            raise InputError(f"--set gives {name} two values")
    return settings


def _list(families: Iterable[Family], as_json: bool) -> None:
    if as_json:
        print_json({"families": list(families)})
        return
    for family in families:
        fields = [
            ("--size", f"counts {family.size_counts}"),
            ("--model", ", ".join(family.models) or "none"),
            (
                "--answer",
                "yes, no or mixed; certified" if family.models else "none; the manifest holds the planted truth",
            ),
            *(("--set", f"{p.name}{f'={p.default}' if p.default else ''}: {p.meaning}") for p in family.parameters),
            ("why hard", family.hard_because),
            ("broken by", family.broken_by),
        ]
        say(family.name)
        for label, text in fields:
            say(textwrap.fill(text, 100, initial_indent=f"  {label:11}", subsequent_indent=" " * 13))
        say()


def _print(result: GenerateResult) -> None:
    from hardcheck.formats.manifest import MANIFEST

    for entry in result.instances[:_SHOWN]:
        answer = "answer withheld" if result.key else entry["answer"]
        truth = f"{entry['model']}: {answer}, certified" if entry["answer"] else "planted"
        say(f"{entry['name']}  {entry['rows']} rows, {entry['dimension']} columns  {truth}")
    if len(result.instances) > _SHOWN:
        say(f"and {len(result.instances) - _SHOWN} more")
    if not result.unfinished:
        say(f"manifest: {Path(result.key or result.folder) / MANIFEST}")
