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
hardcheck generate xor --size 200 --answer no --count 10 --format csv,smt2,cnf -o tseitin
hardcheck generate single-index --size 50 --set "link=He(4, z)" --set samples=5000 -o hermite
"""

_SHOWN = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("family", nargs="?", metavar="FAMILY", help="one of those that --list describes")
    parser.add_argument("--list", action="store_true", help="describe the families and their parameters")
    parser.add_argument("--size", type=int, metavar="N", help="variables, elements or columns: see --list")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="a new or empty folder, or an unfinished one")
    parser.add_argument("--answer", metavar="yes|no", help="whether the model fits (default yes)")
    parser.add_argument("--model", metavar="MODEL", help="3-node (the default), intersection:K or dnf:K")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="default 0")
    parser.add_argument("--count", type=int, default=1, metavar="K", help="number of instances (default 1)")
    parser.add_argument(
        "--format", action="append", metavar="LIST", help="any of csv,npz,libsvm,smt2,cnf,lp,mps (default csv)"
    )
    parser.add_argument("--disguise", action="store_true", help="apply a random affine map and shuffle the rows")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="a family's own parameter")
    add_timeout(parser, None, "instance (default 300)")
    add_workers(parser)


def run(args: argparse.Namespace) -> int:
    from hardcheck.families.catalogue import FAMILIES, make_request
    from hardcheck.families.generation import DEFAULT_SECONDS, generate_folder

    if args.list:
        _list(FAMILIES.values(), args.json)
        return 0
    needed = {"a FAMILY": args.family, "--size N": args.size, "-o DIR": args.output}
    if missing := [what for what, value in needed.items() if value is None]:
        raise InputError(f"generate needs {' and '.join(missing)} (see `hardcheck generate --list`)")
    options = {name: getattr(args, name) for name in ("answer", "model", "seed", "count", "disguise")}
    formats = ",".join(args.format or ["csv"])
    request = make_request(args.family, args.size, formats=formats, parameters=_settings(args.set), **options)
    with progress("generating") as update:
        timeout = args.timeout or DEFAULT_SECONDS
        result = generate_folder(
            request, args.output, timeout=timeout, jobs=args.jobs, scheduler=args.scheduler, on_progress=update
        )
    if args.json:
        print_json(result)
    else:
        _print(result)
    if result.unfinished:
        first, count = result.unfinished[0], len(result.unfinished)
        note(f"{count} of {request.count} not finished; {first['name']}: {first['reason']}")
        note("There is no manifest yet. Run the command again with a longer --timeout, or use a smaller --size.")
    return 3 if result.unfinished else 0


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
            ("--answer", "yes or no, certified" if family.models else "none; the manifest holds the planted truth"),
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
        truth = f"{entry['model']}: {entry['answer']}, certified" if entry["answer"] else "planted"
        say(f"{entry['name']}  {entry['rows']} rows, {entry['dimension']} columns  {truth}")
    if len(result.instances) > _SHOWN:
        say(f"and {len(result.instances) - _SHOWN} more")
    if not result.unfinished:
        say(f"manifest: {Path(result.folder) / MANIFEST}")
