"""Runs claims in workers, and compares their verdicts with what was expected."""

import dataclasses
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from hardcheck.runtime.claims import Effort
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.executor import Task, run_all
from hardcheck.runtime.results import CheckResult
from hardcheck.runtime.workers import Outcome, check_timeout

from .discovery import discover
from .entries import ClaimResult, Entry, VerifyResult

DEFAULT_SECONDS = 30.0
THOROUGH_SECONDS = 1200.0


def run_suite(
    paths: Sequence[Path],
    *,
    select: str | None = None,
    timeout: float | None = None,
    thorough: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> VerifyResult:
    started = time.monotonic()
    default = THOROUGH_SECONDS if thorough else DEFAULT_SECONDS
    effort = Effort(default if timeout is None else check_timeout(timeout), thorough)
    found = discover(paths, effort.seconds, jobs)
    entries = [entry for entry in found if not entry.imported or (select or "").lower() in entry.name.lower()]
    if not entries:
        where = ", ".join(map(str, paths)) or "the catalogue"
        raise InputError(f"no claim in {where} has {select!r} in its name" if found else f"no claim found in {where}")
    claims = run_entries(entries, effort, jobs, scheduler, on_progress)
    return VerifyResult(claims, all(claim.ok for claim in claims), round(time.monotonic() - started, 3))


def run_entries(
    entries: Sequence[Entry],
    effort: Effort,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> tuple[ClaimResult, ...]:
    """A claim's own time limit, where it has one, takes the place of `effort.seconds`."""
    tasks = []
    for entry in entries:
        seconds = entry.timeout or effort.seconds
        tasks.append(Task(entry.run, (Effort(seconds, effort.thorough),), seconds, reuse=not entry.runs_users_code))
    results: dict[int, ClaimResult] = {}
    with closing(run_all(tasks, jobs, scheduler)) as outcomes:
        for index, outcome in outcomes:
            results[index] = _judge(entries[index], outcome)
            if on_progress:
                on_progress(len(results), len(entries))
    return tuple(results[index] for index in range(len(entries)))


def _result(entry: Entry, outcome: Outcome[CheckResult]) -> CheckResult:
    if isinstance(outcome.value, CheckResult):
        return outcome.value
    # What was established before time or memory ran out still stands. After a crash nothing does.
    if outcome.failure in ("timeout", "memory") and isinstance(outcome.last_report, CheckResult):
        return dataclasses.replace(outcome.last_report, reason=outcome.last_report.reason or outcome.detail)
    return CheckResult("unknown", entry.statement, reason=outcome.detail or "the claim returned no result")


def _judge(entry: Entry, outcome: Outcome[CheckResult]) -> ClaimResult:
    result = dataclasses.replace(_result(entry, outcome), seconds=round(outcome.seconds, 3))
    return ClaimResult(
        **{item.name: getattr(result, item.name) for item in dataclasses.fields(CheckResult)},
        name=entry.name,
        kind=entry.kind,
        expect=entry.expect,
        ok=result.verdict == entry.expect or (result.verdict, entry.expect) == ("proved", "checked"),
        file=entry.file,
        line=entry.line,
        notes=entry.notes,
        edge=entry.edge,
    )
