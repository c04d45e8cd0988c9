"""A claim that has been found, and what became of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from hardcheck.kernel.evidence import Json
from hardcheck.kernel.tree import Statement
from hardcheck.runtime.claims import Effort, Expectation, Kind
from hardcheck.runtime.errors import InputError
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
    # False for what stands in for claims whose names are not known, which no selection by name may drop.
    named: bool = True
    # For a statement of the language: its key in the cache, and its tree.
    cached: tuple[str, Statement] | None = None


def unreadable(name: str, text: str, file: str, line: int, error: InputError, named: bool) -> Entry:
    """Stands for a claim that cannot be read, so that the others still run."""
    return Entry(name, "identity", "proved", text, file, line, partial(_refuse, str(error)), named=named)


def _refuse(message: str, effort: Effort) -> CheckResult:
    raise InputError(message)


@dataclass(frozen=True, kw_only=True)
class ClaimResult(CheckResult):
    """One claim's verdict. `ok` says whether it is the expected one, and `error` why the claim could not be read."""

    name: str
    kind: Kind
    expect: Expectation
    ok: bool
    file: str
    line: int
    notes: Mapping[str, Json]
    error: str | None = None
    edge: tuple[str, str] | None = unlisted()


@dataclass(frozen=True)
class VerifyResult(Result):
    """The verdicts of a suite, in the order of its files. It is true when every claim is as expected."""

    claims: tuple[ClaimResult, ...]
    ok: bool
    seconds: float
    # Places that should perhaps have held claims, and did not.
    warnings: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.ok

    @property
    def error(self) -> str | None:
        """Why some claims could not be read, if so."""
        return "\n".join(claim.error for claim in self.claims if claim.error) or None

    def to_json(self) -> dict[str, Json]:
        return super().to_json() | ({"error": self.error} if self.error else {})


def findings(claim: ClaimResult) -> list[tuple[str, str]]:
    """Whatever is known beyond the verdict, as labelled lines."""
    lines = [
        ("scope", claim.scope),
        *((f"link {place}", link.verdict) for place, link in enumerate(claim.links, 1)),
        ("constant", claim.constant or ""),
        ("at", point_text(claim.counterexample or {})),
        *((f"{side} side", value) for side, value in (claim.values or {}).items()),
        ("reason", claim.reason or ""),
        *(("repair", f"{item['change']} ({item['verdict']}): {item['statement']}") for item in claim.repairs),
    ]
    return [(label, text) for label, text in lines if text]


def complaint(claim: ClaimResult) -> str:
    """Why a claim is not as expected. The first line stands alone."""
    lines = [("statement", claim.statement), *findings(claim)]
    headline = "it cannot be read" if claim.error else f"expected {claim.expect}, got {claim.verdict}"
    details = [f"  {label}: {_shortened(text)}" for label, text in lines if text]
    return "\n".join([headline, *details])


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]} ... (--json has the rest)"


def tally(result: VerifyResult) -> str:
    verdicts = ["unreadable" if claim.error else claim.verdict for claim in result.claims]
    order = ("proved", "refuted", "undefined", "checked", "unknown", "unreadable")
    counts = ", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in order if verdict in verdicts)
    good = sum(claim.ok for claim in result.claims)
    return f"{good} of {len(verdicts)} claims as expected ({counts}) in {result.seconds:.1f} s"
