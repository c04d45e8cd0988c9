"""What the readers of text share: lines of words, and messages that name the line."""

import re
from collections.abc import Iterator, Sequence
from itertools import filterfalse
from typing import NamedTuple

from hardcheck.runtime.errors import InputError
from hardcheck.runtime.files import AnyPath

MAX_COUNT = 10_000_000
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")


class Line(NamedTuple):
    path: AnyPath
    number: int
    words: Sequence[str]

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.path}, line {self.number}: {cause}")

    def unexpected(self, expected: str) -> InputError:
        return self.error(f"expected {expected}, found {' '.join(self.words)[:40]!r}")

    def integers(self, start: int = 0) -> list[int]:
        """The words from `start` on."""
        for word in filterfalse(_INTEGER.fullmatch, self.words[start:]):
            raise self.error(f"expected an integer of at most 18 digits, found {word[:40]!r}")
        return list(map(int, self.words[start:]))

    def declared(self, number: int, what: str) -> int:
        """A number that a header declares."""
        if number < 0:
            raise self.error(f"the number of {what} is negative")
        if number > MAX_COUNT:
            raise self.error(f"{number:,} {what} pass the limit of 10 million")
        return number

    def vertices(self, numbers: Sequence[int], count: int) -> tuple[int, ...]:
        """Vertices counted from 1, as the different elements counted from 0."""
        for vertex in numbers:
            if not 1 <= vertex <= count:
                raise self.error(f"vertex {vertex} is not among the header's vertices, 1 to {count}")
        return tuple(sorted({vertex - 1 for vertex in numbers}))


def text_lines(text: str) -> Iterator[str]:
    """As `text.split("\\n")`, with only a few lines in memory at once."""
    start = 0
    while (end := text.find("\n", start + 2**16)) >= 0:
        yield from text[start:end].split("\n")
        start = end + 1
    yield from text[start:].split("\n")


def lines_of(path: AnyPath, text: str, comments: str | tuple[str, ...]) -> Iterator[Line]:
    """The lines that are neither blank nor comments."""
    for number, line in enumerate(text_lines(text), 1):
        words = line.split()
        if words and not words[0].startswith(comments):
            yield Line(path, number, words)
