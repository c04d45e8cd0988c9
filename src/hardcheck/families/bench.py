"""Runs solvers on a generated folder, and judges their answers by its manifest."""

import shutil
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, get_args

from hardcheck.formats.manifest import MANIFEST, Entry, read_manifest
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.executor import Task, run_all
from hardcheck.runtime.extras import import_extra
from hardcheck.runtime.results import Result
from hardcheck.runtime.workers import MAX_SECONDS

from .attempts import File, Job, Solver, attempt
from .commands import Attempt
from .folder import JOURNAL
from .solvers import BUILTINS

# A worker has this long, beyond the solver's limit, to start, to convert a file and to check a model.
_PREPARATION_SECONDS = 120

Verdict = Literal["correct", "wrong", "timeout", "unknown", "error"]


@dataclass(frozen=True)
class Run(Result):
    """One solver on one instance. A time-out counts as the limit. `model` is None unless a yes came with one."""

    solver: str
    instance: str
    expected: str
    answer: str | None
    outcome: Verdict
    seconds: float
    detail: str
    model: Literal["valid", "invalid"] | None
    cpu_seconds: float


@dataclass(frozen=True)
class Tally(Result):
    """One solver on all instances. `par2` is its mean time, with twice the limit for each that it did not solve."""

    solver: str
    solved: int
    wrong: int
    timeouts: int
    unknown: int
    errors: int
    seconds: float
    models: int
    par2: float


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
        return BenchResult(self.timeout, tuple(_tally(solver, runs, self.timeout) for solver in solvers), runs)


def bench(
    folder: Path,
    solvers: Sequence[str],
    board: Scoreboard,
    *,
    keys: Sequence[Path] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> BenchResult:
    """Every solver on every instance. Whatever is missing is reported before the first run.

    The manifest is the folder's own, or with `keys` those of these folders.
    """
    entries, timeout = _entries(folder, keys), board.timeout
    chosen = list(dict.fromkeys(map(Solver.read, solvers)))
    for solver in chosen:
        if solver.words and scheduler is None and not shutil.which(solver.words[0]):
            raise InputError(f"--solver: {solver.words[0]!r} is not a program, nor one of {', '.join(BUILTINS)}")
        if not solver.words and scheduler is None and (module := BUILTINS[solver.name].extra):
            import_extra(module, solver.name)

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
            allowed = min(timeout + _PREPARATION_SECONDS, MAX_SECONDS)
            tasks.append(Task(attempt, (job,), allowed, reuse=False, limits=not solver.words))
        on_progress(0, len(tasks))
        with closing(run_all(tasks, jobs, scheduler)) as outcomes:
            for index, outcome in outcomes:
                tried = outcome.value or outcome.last_report or Attempt("error", outcome.seconds, outcome.detail)
                board.runs[index] = _judged(*pairs[index], tried)
                on_progress(len(board.runs), len(tasks))
    return board.result()


def listed_files(folder: Path, keys: Sequence[Path] = ()) -> set[Path]:
    """The manifests and every file that they name, which no report may replace."""
    entries = _entries(folder, keys)
    names = [name for entry in entries for name in (*entry["files"].values(), entry.get("certificate"))]
    return {place / name for place in (folder, *keys) for name in (MANIFEST, *names) if isinstance(name, str)}


def _entries(folder: Path, keys: Sequence[Path]) -> list[Entry]:
    """Keys that share an instance count it once."""
    found = (entry for place in keys or [folder] for entry in _listed(place))
    return list({(entry["name"], entry["answer"]): entry for entry in found}.values())


def _listed(folder: Path) -> Sequence[Entry]:
    if not (folder / MANIFEST).exists():
        if (folder / JOURNAL).exists():
            raise InputError(f"{folder}: not finished; run the same `hardcheck generate` again")
        raise InputError(
            f"{folder}: no {MANIFEST} there; give a folder that `hardcheck generate` wrote, and for a blind set give "
            "--key the folder that --blind named"
        )
    entries = read_manifest(folder / MANIFEST).instances
    if not entries:
        raise InputError(f"{folder / MANIFEST}: it lists no instances")
    for entry in entries:
        if not entry["answer"]:
            raise InputError(f"{folder}: {entry['name']} is of a statistical family, so it has no answer to check")
    return entries


def _judged(solver: Solver, entry: Entry, tried: Attempt) -> Run:
    expected, answer = str(entry["answer"]), None
    outcome: Verdict
    if tried.answer == "yes" or tried.answer == "no":
        answer, outcome = tried.answer, "correct" if tried.answer == expected and tried.model != "invalid" else "wrong"
    elif tried.claimed in ("yes", "no") and tried.claimed != expected:
        answer, outcome = tried.claimed, "wrong"
    else:
        outcome = tried.answer
    seconds, cpu_seconds = round(tried.seconds, 3), round(tried.cpu_seconds, 2)
    return Run(solver.name, entry["name"], expected, answer, outcome, seconds, tried.detail, tried.model, cpu_seconds)


def _tally(solver: str, runs: Sequence[Run], limit: float) -> Tally:
    own = [run for run in runs if run.solver == solver]
    solved, wrong, timeouts, unknown, errors = (sum(run.outcome == kind for run in own) for kind in get_args(Verdict))
    seconds, models = sum(run.seconds for run in own), sum(run.model is not None for run in own)
    par2 = sum(run.seconds if run.outcome == "correct" else 2 * limit for run in own) / len(own)
    return Tally(solver, solved, wrong, timeouts, unknown, errors, round(seconds, 3), models, round(par2, 3))
