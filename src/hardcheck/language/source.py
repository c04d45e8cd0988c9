"""The text being read, and messages that point into it."""

import re
from dataclasses import dataclass

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Expr
from hardcheck.kernel.wellformed import MAX_DEPTH
from hardcheck.runtime.errors import InputError

MAX_CHARACTERS = 100_000
TOO_DEEP = f"the statement reaches the limit of nesting, {MAX_DEPTH} deep"
MAX_NODES = 200_000
TOO_LARGE = f"written out, the statement reaches the limit of {MAX_NODES:,} symbols"
_CONTEXT = 50
_LONGEST_OFFER = 2_000


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int


def shortened(text: str, length: int = 160) -> str:
    return text if len(text) <= length else f"{text[:length]}..."


class Source:
    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise InputError(f"expected mathematics as text, not {type(text).__name__}")
        if len(text) >= MAX_CHARACTERS:
            raise InputError(f"the statement reaches the limit of {MAX_CHARACTERS:,} characters")
        self.text = text
        self._found: dict[str, bool] = {}
        # TeX has rules of its own for `%`, `~`, `&` and for how far `^` reaches.
        self.is_latex = "\\" in text or "$" in text

    def has(self, pattern: str) -> bool:
        if pattern not in self._found:
            self._found[pattern] = bool(re.search(pattern, self.text))
        return self._found[pattern]

    def typed(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def quote(self, span: Span) -> str:
        return f"`{shortened(' '.join(self.typed(span).split()), 60)}`"

    def error(self, span: Span, cause: str) -> InputError:
        """The place and the cause, then the line with carets under `span`."""
        line_start = self.text.rfind("\n", 0, span.start) + 1
        before, after = self.text[line_start : span.start], self.text[span.start :].partition("\n")[0]
        place = f"column {len(before) + 1}"
        if "\n" in self.text.rstrip():
            number = self.text.count("\n", 0, span.start) + 1
            place = f"line {number}, {place}"
        if len(before) > _CONTEXT:
            before = f"...{before[-_CONTEXT:]}"
        excerpt = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", before + shortened(after, _CONTEXT))
        carets = "^" * max(1, min(span.end - span.start, len(after), _CONTEXT))
        return InputError(f"{place}: {cause}\n  {excerpt}\n  {' ' * len(before)}{carets}")

    def ambiguous(self, span: Span, *readings: Expr | str, why: str = "") -> InputError:
        """A refusal that offers each reading, as text that can take the place of `span`."""
        offers = [f"`{shortened(text if isinstance(text, str) else show(text), _LONGEST_OFFER)}`" for text in readings]
        reason = f" ({why})" if why else ""
        return self.error(span, f"{self.quote(span)} is ambiguous{reason}: write {' or '.join(offers)}")
