"""Runs claims in workers, and compares their verdicts with what was expected."""

import dataclasses
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from hardcheck.prover.recall import recall, remember
from hardcheck.runtime.cache import Cache, users_cache
from hardcheck.runtime.claims import Effort
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.executor import Finished, Task, run_all
from hardcheck.runtime.results import CheckResult
from hardcheck.runtime.workers import Outcome, check_timeout

from .discovery import discover
from .entries import ClaimResult, Entry, VerifyResult

DEFAULT_SECONDS = 30.0
THOROUGH_SECONDS = 1200.0

Progress = Callable[[int, int], None]

_trimmed: set[Cache] = set()


@dataclasses.dataclass(frozen=True)
class Suite:
    """The claims that were found, and those of them that are to run."""

    found: Sequence[Entry]
    selected: Sequence[Entry]
    effort: Effort
    warnings: tuple[str, ...]
    started: float

    def run(
        self, jobs: int | None, scheduler: str | None, cache: bool, on_progress: Progress | None = None
    ) -> VerifyResult:
        claims = run_entries(self.selected, self.effort, jobs, scheduler, on_progress, cache)
        seconds = round(time.monotonic() - self.started, 3)
        return VerifyResult(claims, all(claim.ok for claim in claims), seconds, self.warnings)


def find_suite(
    paths: Sequence[Path], select: str | None, timeout: float | None, thorough: bool, jobs: int | None
) -> Suite:
    started = time.monotonic()
    default = THOROUGH_SECONDS if thorough else DEFAULT_SECONDS
    effort = Effort(default if timeout is None else check_timeout(timeout), thorough)
    warnings: list[str] = []
    found = discover(paths, effort.seconds, jobs, warnings.append)
    selected = [entry for entry in found if not entry.named or (select or "").lower() in entry.name.lower()]
    if not selected:
        where = ", ".join(map(str, paths)) or "the catalogue"
        raise InputError(f"no claim in {where} has {select!r} in its name" if found else f"no claim found in {where}")
    return Suite(found, selected, effort, tuple(warnings), started)


def run_entries(
    entries: Sequence[Entry],
    effort: Effort,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_progress: Progress | None = None,
    cache: bool = True,
) -> tuple[ClaimResult, ...]:
    """A claim's own time limit, where it has one, takes the place of `effort.seconds`."""
    store = users_cache() if cache else None
    results: dict[int, ClaimResult] = {}

    def finish(index: int, claim: ClaimResult) -> None:
        results[index] = claim
        if on_progress:
            on_progress(len(results), len(entries))

    # Cached certificates are replayed on this machine. A surprise is searched for again, to have its repairs.
    replays = {
        index: Task(recall, (store, *entry.cached), entry.timeout or effort.seconds)
        for index, entry in enumerate(entries)
        if store and entry.cached and store.holds(entry.cached[0])
    }
    with closing(_outcomes(replays, jobs, None)) as outcomes:
        for index, outcome in outcomes:
            if outcome.value is not None and (claim := _judge(entries[index], outcome)).ok:
                finish(index, claim)

    searches = {index: _search(entry, effort) for index, entry in enumerate(entries) if index not in results}
    with closing(_outcomes(searches, jobs, scheduler)) as outcomes:
        for index, outcome in outcomes:
            finish(index, _judge(entries[index], outcome))
            if store and (cached := entries[index].cached):
                remember(store, cached[0], results[index])
    # pytest comes here once for each claim, and a look at the whole folder each time would add up.
    if store and searches and store not in _trimmed:
        _trimmed.add(store)
        store.trim()
    return tuple(results[index] for index in range(len(entries)))


def _outcomes(tasks: Mapping[int, Task[Any]], jobs: int | None, scheduler: str | None) -> Finished[Any]:
    indices = list(tasks)
    with closing(run_all(list(tasks.values()), jobs, scheduler)) as outcomes:
        for number, outcome in outcomes:
            yield indices[number], outcome


def _search(entry: Entry, effort: Effort) -> Task[CheckResult | InputError]:
    seconds = entry.timeout or effort.seconds
    return Task(_attempt, (entry.run, Effort(seconds, effort.thorough)), seconds, reuse=not entry.runs_users_code)


def _attempt(run: Callable[[Effort], CheckResult], effort: Effort) -> CheckResult | InputError:
    """Some faults, such as an empty domain, show only now. They too fail one claim alone."""
    try:
        return run(effort)
    except InputError as error:
        return InputError(str(error))


def _result(entry: Entry, outcome: Outcome[CheckResult | InputError]) -> CheckResult:
    if isinstance(outcome.value, CheckResult):
        return outcome.value
    if isinstance(outcome.value, InputError):
        return CheckResult("unknown", entry.statement, reason=str(outcome.value))
    # What was established before time or memory ran out still stands. After a crash nothing does.
    if outcome.failure in ("timeout", "memory") and isinstance(outcome.last_report, CheckResult):
        return dataclasses.replace(outcome.last_report, reason=outcome.last_report.reason or outcome.detail)
    return CheckResult("unknown", entry.statement, reason=outcome.detail or "the claim returned no result")


def _judge(entry: Entry, outcome: Outcome[CheckResult | InputError]) -> ClaimResult:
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
        error=result.reason if isinstance(outcome.value, InputError) else None,
        edge=entry.edge,
    )
