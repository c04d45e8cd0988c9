"""Claims as pytest items."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from hardcheck.runtime.claims import Effort
from hardcheck.runtime.errors import InputError

from .discovery import entries_of, holds_claims, read_source
from .entries import Entry, complaint
from .reports import annotation, on_github
from .runner import DEFAULT_SECONDS, run_entries

_ANNOTATION = "hardcheck-annotation"


class ClaimsFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            entries = entries_of([read_source(self.path) or []], DEFAULT_SECONDS)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for entry in entries:
            yield ClaimItem.from_parent(self, name=entry.name, entry=entry)


class ClaimItem(pytest.Item):
    def __init__(self, *, entry: Entry, **options: Any) -> None:
        super().__init__(**options)
        self.entry = entry

    def runtest(self) -> None:
        (claim,) = run_entries([self.entry], Effort(DEFAULT_SECONDS))
        self.user_properties.append(("verdict", claim.verdict))
        if not claim.ok:
            if on_github():
                self.user_properties.append((_ANNOTATION, annotation(claim)))
            pytest.fail(complaint(claim), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.entry.line - 1, f"claim {self.name}"


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return ClaimsFile.from_parent(parent, path=file_path) if holds_claims(file_path) else None


def pytest_terminal_summary(terminalreporter: Any) -> None:
    for report in terminalreporter.getreports("failed"):
        for key, value in getattr(report, "user_properties", ()):
            if key == _ANNOTATION:
                terminalreporter.write_line(value)
