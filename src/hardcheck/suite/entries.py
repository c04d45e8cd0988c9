"""A claim that has been found, and what became of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from hardcheck.kernel.evidence import Json
from hardcheck.runtime.claims import Effort, Expectation, Kind
from hardcheck.runtime.results import CheckResult, Result, point_text, unlisted

_LONGEST_LINE = 600


@dataclass(frozen=True)
class Entry:
    """One claim, ready to be sent to a worker, where `run` decides it."""

    name: str
    kind: Kind
    expect: Expectation
    statement: str
    file: str
    line: int
    run: Callable[[Effort], CheckResult]
    timeout: float | None = None
    notes: Mapping[str, Json] = field(default_factory=dict)
    # The names of a reduction's source and target problems.
    edge: tuple[str, str] | None = None
    runs_users_code: bool = False
    # False for the stand-in of a module that failed to import, which no selection by name may drop.
    imported: bool = True


@dataclass(frozen=True, kw_only=True)
class ClaimResult(CheckResult):
    """One claim's verdict. `ok` says whether it is the expected one."""

    name: str
    kind: Kind
    expect: Expectation
    ok: bool
    file: str
    line: int
    notes: Mapping[str, Json]
    edge: tuple[str, str] | None = unlisted()


@dataclass(frozen=True)
class VerifyResult(Result):
    """The verdicts of a suite, in the order of its files. It is true when every claim is as expected."""

    claims: tuple[ClaimResult, ...]
    ok: bool
    seconds: float

    def __bool__(self) -> bool:
        return self.ok


def findings(claim: ClaimResult) -> list[tuple[str, str]]:
    """Whatever is known beyond the verdict, as labelled lines."""
    lines = [
        ("scope", claim.scope),
        ("at", point_text(claim.counterexample or {})),
        *((f"{side} side", value) for side, value in (claim.values or {}).items()),
        ("reason", claim.reason or ""),
        *(("repair", f"{item['change']} ({item['verdict']}): {item['statement']}") for item in claim.repairs),
    ]
    return [(label, text) for label, text in lines if text]


def complaint(claim: ClaimResult) -> str:
    """Why a claim is not as expected. The first line stands alone."""
    lines = [("statement", claim.statement), *findings(claim)]
    details = [f"  {label}: {_shortened(text)}" for label, text in lines if text]
    return "\n".join([f"expected {claim.expect}, got {claim.verdict}", *details])


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]} ... (--json has the rest)"


def tally(result: VerifyResult) -> str:
    verdicts = [claim.verdict for claim in result.claims]
    order = ("proved", "refuted", "undefined", "checked", "unknown")
    counts = ", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in order if verdict in verdicts)
    good = sum(claim.ok for claim in result.claims)
    return f"{good} of {len(verdicts)} claims as expected ({counts}) in {result.seconds:.1f} s"
