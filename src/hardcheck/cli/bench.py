"""`hardcheck bench`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from .common import add_timeout, add_workers, note, print_json, progress, say

if TYPE_CHECKING:
    from hardcheck.families.bench import BenchResult

EXAMPLE = """
hardcheck bench tseitin --solver hardcheck --solver z3 --solver highs --csv runs.csv --plot solved.png
hardcheck bench tseitin --solver "kissat -q {cnf}" --timeout 600
hardcheck bench contest --key secret --solver cadical --solver cryptominisat
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a folder that `hardcheck generate` wrote")
    parser.add_argument(
        "--solver",
        action="append",
        metavar="NAME_OR_COMMAND",
        help="hardcheck (the default), z3, highs, gradient, cadical, cryptominisat, or a command in which {smt2}, "
        "{cnf}, {csv} and so on stand for the instance's files; may be repeated",
    )
    parser.add_argument(
        "--key",
        action="append",
        default=[],
        type=Path,
        metavar="KEY",
        help="the folder that `generate --blind` wrote the answers to; may be repeated if DIR merges several sets",
    )
    add_timeout(parser, 60, "run")
    add_workers(parser)
    parser.add_argument("--csv", type=Path, metavar="FILE", help="write a row for each run")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw instances solved against time (png, svg, pdf)")


def run(args: argparse.Namespace) -> int:
    from hardcheck.families import reports
    from hardcheck.families.bench import Scoreboard, bench, listed_files
    from hardcheck.runtime.files import write_atomic
    from hardcheck.runtime.outputs import guard

    picture = args.plot and reports.picture_format(args.plot)
    guard([args.csv, args.plot], listed_files(args.folder, args.key), writes=[".csv"])
    board = Scoreboard(args.timeout)
    table = reports.RunsFile(args.csv, board)
    try:
        with progress("solving") as update:

            def on_progress(done: int, total: int) -> None:
                update(done, total)
                table.keep_up()

            options = {"keys": args.key, "jobs": args.jobs, "scheduler": args.scheduler}
            bench(args.folder, args.solver or ["hardcheck"], board, on_progress=on_progress, **options)
    except BaseException:
        if board.runs:
            note(f"Stopped early. Runs that had ended: {len(board.runs)}{f', kept in {args.csv}' * bool(args.csv)}.")
        raise
    finally:
        result = board.result()
        try:
            table.save()
        finally:
            if result.runs and not args.json:
                _print(result)
    if picture:
        write_atomic(args.plot, reports.solved_plot(result, picture))
    if args.json:
        print_json(result)
    return 1 if any(tally.wrong for tally in result.solvers) else 0


def _print(result: BenchResult) -> None:
    rows = [["solved", "wrong", "timeout", "unknown", "error", "seconds", "PAR-2", "models", "solver"]]
    for t in result.solvers:
        counts = (t.solved, t.wrong, t.timeouts, t.unknown, t.errors)
        rows.append([*map(str, counts), f"{t.seconds:.2f}", f"{t.par2:.2f}", str(t.models), t.solver])
    for *numbers, solver in rows:
        say("".join(f"{number:>7}  " for number in numbers) + solver)
    for tally in result.solvers:
        own = [run for run in result.runs if run.solver == tally.solver]
        for run in own:
            if run.outcome == "wrong":
                why = (
                    f"the manifest says {run.expected}" if run.answer != run.expected else f"in its model, {run.detail}"
                )
                say(f"WRONG: {run.solver} answered {run.answer} on {run.instance}; {why}")
        # One cause usually lies behind all of a solver's failures, so the first stands for the rest.
        if failed := next((run for run in own if run.detail and not run.answer), None):
            say(f"{failed.outcome}: {failed.solver} on {failed.instance}: {failed.detail}")
