"""The result of checking one statement or claim, and the JSON form of every result."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from hardcheck.kernel.evidence import Certificate, Json, number_text

Verdict = Literal["proved", "refuted", "undefined", "checked", "unknown"]


def point_text(point: Mapping[str, Json]) -> str:
    """A counterexample on one line."""
    return ", ".join(f"{name} = {value_text(value)}" for name, value in point.items() if value is not None)


def value_text(value: Json) -> str:
    """Like JSON, with no quotation marks around the exact numbers."""
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{key}: {value_text(item)}' for key, item in value.items())}}}"
    if isinstance(value, list | tuple):
        return ("[{}]" if isinstance(value, list) else "({})").format(", ".join(map(value_text, value)))
    return value if isinstance(value, str) else json.dumps(value)


def unlisted(default: Any = None) -> Any:
    """A field of a result that its JSON and its repr leave out."""
    return field(default=default, repr=False, compare=False, metadata={"unlisted": True})


def jsonable(value: object) -> Json:
    """`value` as plain JSON data. Exact numbers become strings; an object with `to_json` gives its own form."""
    if hasattr(value, "to_json"):
        return value.to_json()
    if isinstance(value, Fraction):
        return number_text(value)
    if isinstance(value, Mapping):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    return value if value is None or isinstance(value, str | int | float) else str(value)


@dataclass(frozen=True)
class Result:
    """A frozen answer whose fields are the keys of a command's JSON."""

    def to_json(self) -> dict[str, Json]:
        """The object that the command prints with `--json`."""
        listed = (item.name for item in dataclasses.fields(self) if not item.metadata.get("unlisted"))
        return {name: jsonable(getattr(self, name)) for name in listed}


@dataclass(frozen=True)
class CheckResult(Result):
    """What is known of one statement. It is true only when proved."""

    verdict: Verdict
    statement: str
    scope: str = ""
    certified: bool = False
    trusted: tuple[str, ...] = ()
    counterexample: Mapping[str, Json] | None = None
    seconds: float = 0.0
    # Why the verdict is no stronger, or what fails at the counterexample.
    reason: str | None = None
    # Both sides at the counterexample, under "left" and "right".
    values: Mapping[str, str] | None = None
    outline: tuple[str, ...] = ()
    # Nearby statements that hold, each as {"statement", "change", "verdict"}.
    repairs: tuple[Mapping[str, str], ...] = ()
    # The constant with which an estimate is proved.
    constant: str | None = None
    # For a chain, the result for each link. Its own verdict is the worst of theirs.
    links: tuple[CheckResult, ...] = ()
    certificate: Certificate | None = unlisted()
    latex: str | None = unlisted()

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def _repr_markdown_(self) -> str | None:
        """For Jupyter. A claim that is not a statement of the language has no LaTeX, and prints as usual."""
        if self.latex is None:
            return None
        details = {
            "scope": self.scope if self.verdict == "checked" else "",
            "at": point_text(self.counterexample or {}),
            **(self.values or {}),
            "constant": self.constant,
            "reason": self.reason,
            **{f"link {place}": f"{link.statement} ({link.verdict})" for place, link in enumerate(self.links, 1)},
            "try": "; or ".join(f"{item['statement']} ({item['verdict']})" for item in self.repairs),
            "certified, trusting" if self.certified else "trusting": "; ".join(self.trusted),
        }
        items = [f"- {label}: `` {text} ``" for label, text in details.items() if text]
        return "\n".join([f"**{self.verdict}**", "", f"$${self.latex}$$", "", *items])

    def _repr_latex_(self) -> str | None:
        """For notebook exports that take no Markdown."""
        return self.latex and rf"$\textbf{{{self.verdict}:}}\quad {self.latex}$"
