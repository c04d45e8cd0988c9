"""What `paper` returns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from hardcheck.kernel.evidence import Certificate, Json
from hardcheck.runtime.results import Result, point_text, unlisted

# The worst first.
STATUSES = (
    "refuted",
    "undefined",
    "suspect",
    "unread",
    "open",
    "checked",
    "claim",
    "assumption",
    "definition",
    "skipped",
    "proved",
)
ALARMS = STATUSES[:3]


@dataclass(frozen=True)
class StepResult(Result):
    """One link of a display. `file` is relative to the main file's folder, and `line` is that of the relation sign."""

    file: str
    line: int
    source: str
    reading: str | None
    status: str
    assumed: tuple[str, ...] = ()
    certified: bool = False
    counterexample: Mapping[str, Json] | None = None
    repair: str | None = None
    reason: str | None = None
    certificate: Certificate | None = unlisted()
    # The number of its display; its left side, sign and right side with the macros written out; the repaired steps.
    display: int = unlisted(0)
    latex: tuple[str, str, str] = unlisted(("", "", ""))
    repaired: tuple[str, ...] = unlisted(())
    seconds: float = unlisted(0.0)

    def details(self) -> list[tuple[str, str]]:
        """What a person needs beside the source, with labels."""
        found = {"repair": self.repair, "false at": point_text(self.counterexample or {}), "reason": self.reason}
        return [(label, text) for label, text in (found | {"reading": self.reading}).items() if text]

    def fails(self, strict: bool = False) -> bool:
        return self.status in ALARMS[: 2 + strict]


@dataclass(frozen=True)
class PaperResult(Result):
    """`displays_read` counts those with no unread step. It is `ok` unless a step is refuted or undefined."""

    displays: int
    displays_read: int
    steps: tuple[StepResult, ...]
    ok: bool
    warnings: tuple[str, ...] = ()
    seconds: float = 0.0
    # The displays that have no step, by number: the place and the LaTeX of each.
    stepless: tuple[tuple[int, str, str], ...] = unlisted(())

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(step.status for step in self.steps)
        return {status: counts[status] for status in STATUSES if counts[status]}

    def attention(self) -> list[StepResult]:
        """The steps that an author should look at, the worst first."""
        return [step for status in STATUSES[:4] for step in self.steps if step.status == status]

    def tally(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in self.counts.items())
        return f"{self.displays_read} of {self.displays} displays read; {len(self.steps)} steps" + f": {counts}" * bool(
            counts
        )
