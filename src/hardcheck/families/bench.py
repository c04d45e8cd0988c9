"""Runs solvers on a generated folder, and judges their answers by its manifest."""

import shutil
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from hardcheck.formats.manifest import MANIFEST, Entry, read_manifest
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.executor import Task, run_all
from hardcheck.runtime.results import Result
from hardcheck.runtime.workers import MAX_SECONDS

from .attempts import File, Job, Solver, attempt
from .commands import Attempt
from .folder import JOURNAL
from .solvers import BUILTINS

# A worker has this long, beyond the solver's limit, to start and to convert a file.
_PREPARATION_SECONDS = 120


@dataclass(frozen=True)
class Run(Result):
    """One solver on one instance. A time-out counts as the limit."""

    solver: str
    instance: str
    expected: str
    answer: str | None
    outcome: Literal["correct", "wrong", "timeout", "unknown", "error"]
    seconds: float
    detail: str


@dataclass(frozen=True)
class Tally(Result):
    """One solver on all instances."""

    solver: str
    solved: int
    wrong: int
    timeouts: int
    unknown: int
    errors: int
    seconds: float


@dataclass(frozen=True)
class BenchResult(Result):
    timeout: float
    solvers: tuple[Tally, ...]
    runs: tuple[Run, ...]


@dataclass
class Scoreboard:
    """The runs that have ended, by their place in the order of all. It outlasts an interruption of `bench`."""

    timeout: float
    runs: dict[int, Run] = field(default_factory=dict)

    def result(self) -> BenchResult:
        runs = tuple(self.runs[place] for place in sorted(self.runs))
        solvers = dict.fromkeys(run.solver for run in runs)
        return BenchResult(self.timeout, tuple(_tally(solver, runs) for solver in solvers), runs)


def bench(
    folder: Path,
    solvers: Sequence[str],
    board: Scoreboard,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> BenchResult:
    """Every solver on every instance. Whatever is missing is reported before the first run."""
    entries, timeout = _entries(folder), board.timeout
    chosen = list(dict.fromkeys(map(Solver.read, solvers)))
    for solver in chosen:
        if solver.words and scheduler is None and not shutil.which(solver.words[0]):
            raise InputError(f"--solver: {solver.words[0]!r} is not a program, nor one of {', '.join(BUILTINS)}")

    @cache
    def file(name: str) -> File:
        path = (folder / name).absolute()
        if not path.is_file():
            raise InputError(f"{folder / name}: the manifest lists this file, but it is missing")
        return File(path, zlib.compress(path.read_bytes(), 1) if scheduler else None)

    pairs = [(solver, entry) for entry in entries for solver in chosen]
    with TemporaryDirectory(prefix="hardcheck-", ignore_cleanup_errors=True) as scratch:
        tasks = []
        for solver, entry in pairs:
            files = {kind: file(entry["files"][kind]) for kind in solver.needs(entry)}
            bound = entry.get("weight_bound")
            job = Job(solver, files, str(entry["model"]), bound, timeout, None if scheduler else scratch)
            tasks.append(Task(attempt, (job,), min(timeout + _PREPARATION_SECONDS, MAX_SECONDS), reuse=False))
        on_progress(0, len(tasks))
        with closing(run_all(tasks, jobs, scheduler)) as outcomes:
            for index, outcome in outcomes:
                tried = outcome.value or Attempt("error", outcome.seconds, outcome.detail)
                board.runs[index] = _judged(*pairs[index], tried)
                on_progress(len(board.runs), len(tasks))
    return board.result()


def listed_files(folder: Path) -> set[Path]:
    """The manifest and every file that it names, which no report may replace."""
    names = [name for entry in _entries(folder) for name in (*entry["files"].values(), entry.get("certificate"))]
    return {(folder / name).resolve() for name in (MANIFEST, *names) if isinstance(name, str)}


def _entries(folder: Path) -> Sequence[Entry]:
    if not (folder / MANIFEST).exists():
        if (folder / JOURNAL).exists():
            raise InputError(f"{folder}: not finished; run the same `hardcheck generate` again")
        raise InputError(f"{folder}: no {MANIFEST} there; give a folder that `hardcheck generate` wrote")
    entries = read_manifest(folder / MANIFEST).instances
    if not entries:
        raise InputError(f"{folder / MANIFEST}: it lists no instances")
    for entry in entries:
        if not entry["answer"]:
            raise InputError(f"{folder}: {entry['name']} is of a statistical family, so it has no answer to check")
    return entries


def _judged(solver: Solver, entry: Entry, tried: Attempt) -> Run:
    expected, seconds = str(entry["answer"]), round(tried.seconds, 3)
    if tried.answer == "yes" or tried.answer == "no":
        right = tried.answer == expected
        return Run(solver.name, entry["name"], expected, tried.answer, "correct" if right else "wrong", seconds, "")
    return Run(solver.name, entry["name"], expected, None, tried.answer, seconds, tried.detail)


def _tally(solver: str, runs: Sequence[Run]) -> Tally:
    own = [run for run in runs if run.solver == solver]
    solved, wrong, timeouts, unknown, errors = (
        sum(run.outcome == outcome for run in own) for outcome in ("correct", "wrong", "timeout", "unknown", "error")
    )
    return Tally(solver, solved, wrong, timeouts, unknown, errors, round(sum(run.seconds for run in own), 3))
