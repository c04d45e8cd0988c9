"""From a statement to a verdict: a glance for counterexamples, the proof search, then the long search."""

import time
from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Statement
from hardcheck.runtime import workers
from hardcheck.runtime.errors import InternalError
from hardcheck.runtime.results import CheckResult

DEFAULT_TIMEOUT = 10.0

# By name: a statement, and the script that proves it.
Lemmas = Mapping[str, tuple[Statement, str | None]]
NO_LEMMAS: Lemmas = MappingProxyType({})


def decide(
    statement: Statement, seconds: float, script: str | None = None, lemmas: Lemmas = NO_LEMMAS, repairs: bool = True
) -> CheckResult:
    """In this process. Each better answer is also reported, so that it outlives a worker that is killed.

    Raises InputError if the domain is empty.
    """
    from .decision import Decision  # Only the process that decides needs the evaluator and the prover.

    if statement.rest:
        from .chains import decide_chain

        return decide_chain(statement, seconds, script, lemmas, repairs)
    return Decision(statement, seconds, script, lemmas, workers.report).run(repairs)


def _read_and_decide(text: str, seconds: float, script: str | None, lemmas: Lemmas) -> CheckResult:
    from hardcheck.language.reader import read_statement

    deadline = time.monotonic() + seconds
    statement = read_statement(text)
    workers.report(CheckResult("unknown", show(statement)))
    return decide(statement, max(deadline - time.monotonic(), seconds / 10), script, lemmas)


def check_statement(
    statement: Statement | str, timeout: float = DEFAULT_TIMEOUT, script: str | None = None, lemmas: Lemmas = NO_LEMMAS
) -> CheckResult:
    """`decide` in a warm worker, which is killed if it overruns `timeout`. Text is read there, on the same clock."""
    timeout = workers.check_timeout(timeout)
    work = _read_and_decide if isinstance(statement, str) else decide
    outcome = workers.call(work, statement, timeout, script, dict(lemmas), timeout=timeout)
    if outcome.value is not None:
        return outcome.value
    if outcome.failure == "error":
        raise InternalError(outcome.detail)
    cause = outcome.detail if outcome.failure != "memory" else "ran out of memory"
    best = outcome.last_report
    if not isinstance(best, CheckResult):
        if isinstance(statement, str):
            return CheckResult("unknown", statement, seconds=outcome.seconds, reason=f"it was not read: {cause}")
        best = CheckResult("unknown", show(statement))
    reason = best.reason if best.verdict in ("refuted", "undefined") else f"no proof was found: {cause}"
    return replace(best, reason=reason, seconds=outcome.seconds)
