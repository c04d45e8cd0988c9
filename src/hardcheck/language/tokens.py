"""Tokens, which nest by their brackets, and ways to find, join and cut them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Literal

from .source import Source, Span
from .symbols import BRACES

# A "word" is a run of letters, which may turn out to be a product. A "name" is one name, and a "command" is never a
# variable. The kinds after "group" do not leave the scanner, but for "end", which a cursor finds past the last token.
Kind = Literal["number", "word", "name", "command", "symbol", "property", "group", "open", "close", "font", "end"]


class Space(IntEnum):
    """What stands before a token."""

    NONE = 0
    BLANK = 1
    THIN = 2
    WIDE = 3
    LINE = 4


@dataclass(frozen=True, slots=True)
class Token(Span):
    kind: Kind
    text: str
    space: Space = Space.NONE
    # The inside of a group, or the parts of a name with a subscript.
    items: tuple[Token, ...] = ()
    # What the name is called if the text also has the same letter in another style: `ell`, `x_sf`.
    styled: str = ""

    def is_symbol(self, *texts: str) -> bool:
        return self.kind == "symbol" and self.text in texts

    def is_group(self, *brackets: str) -> bool:
        return self.kind == "group" and self.text in brackets

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "name")

    def piece(self, start: int, end: int | None = None) -> Token:
        """Some of the characters of a word or a number."""
        text = self.text[start:end]
        kind: Kind = "number" if text[0].isdigit() else self.kind
        return Token(
            self.start + start, self.start + start + len(text), kind, text, Space.NONE if start else self.space
        )

    def characters(self) -> list[Token]:
        """A word's or a number's first character, which is all that TeX takes for an argument, then the rest."""
        if self.kind not in ("word", "number"):
            return [self]
        return [self.piece(*match.span()) for match in re.finditer(r"^.|[0-9.]+|.+", self.text)]


Tokens = Sequence[Token]


def flattened(tokens: Tokens) -> Iterator[Token]:
    pending = list(tokens)
    while pending:
        yield (token := pending.pop())
        if token.kind == "group":
            pending.extend(token.items)


ESTIMATES = ("<~", ">~", "≍")
# The order of symmetric matrices.
LOEWNER = ("⪰", "⪯", "≻", "≺")
RELATIONS = ("=", "!=", "<", "<=", ">", ">=", "≡", *ESTIMATES, *LOEWNER)


def join_names(tokens: Tokens) -> list[Token]:
    """Make one token of `x_1`, `x_{1}` or `assoc_laguerre`. It keeps its parts, in case it is no name after all."""
    joined, at = [], 0
    while at < len(tokens):
        end = at + 1
        if tokens[at].is_name and not tokens[at].items and end < len(tokens) and tokens[end].is_symbol("_"):
            while end < len(tokens) and not tokens[end].space and _continues_name(tokens[end - 1], tokens[end]):
                end += 1
            if tokens[end - 1].is_symbol("_") and end < len(tokens) and _is_script(tokens[end]):
                end -= 1
        joined.append(name_of(tokens[at:end]))
        at = end
    return joined


def _is_script(token: Token) -> bool:
    return token.kind != "symbol" or (token.text in "+-" and not token.space)


def _continues_name(previous: Token, token: Token) -> bool:
    if token.is_group(BRACES):
        return previous.is_symbol("_") and len(token.items) == 1 and _is_label(token.items[0])
    follows_script = previous.kind == "group" or (token.kind == "name" and not previous.is_symbol("_"))
    return not follows_script and (token.is_symbol("_") or _is_label(token))


def _is_label(token: Token) -> bool:
    return token.kind in ("word", "name", "number") and token.text.isalnum()


def name_of(parts: Tokens) -> Token:
    if len(parts) == 1:
        return parts[0]
    text = "".join(part.items[0].text if part.kind == "group" else part.text for part in parts)
    return replace(parts[0], end=max(parts[0].end, parts[-1].end), text=text, items=tuple(parts), styled="")


def find(tokens: Tokens, texts: Collection[str]) -> list[Token]:
    """The symbols among `tokens` that are one of `texts`. Groups are not entered."""
    return [token for token in tokens if token.kind == "symbol" and token.text in texts]


def split(source: Source, whole: Token, *separators: str) -> list[Token]:
    """The inside of a group, cut at `separators`. Each piece is a group; none is empty."""
    pieces, start = [], 0
    for at, token in enumerate((*whole.items, None)):
        if token is None or token.is_symbol(*separators):
            if at == start:
                raise source.error(token or Span(whole.end - 1, whole.end), "something is missing before this")
            pieces.append(grouped(whole.items[start:at]))
            start = at + 1
    return pieces


def grouped(tokens: Tokens) -> Token:
    """Some tokens, at least one, as a group with no brackets."""
    return Token(tokens[0].start, tokens[-1].end, "group", BRACES, tokens[0].space, tuple(tokens))


def lone_name(group: Token) -> Token | None:
    """The name that is all that a group holds."""
    return group.items[0] if len(group.items) == 1 and group.items[0].is_name else None


def lone_group(group: Token, *brackets: str) -> Token | None:
    """The group in one of `brackets` that is all that `group` holds."""
    return group.items[0] if len(group.items) == 1 and group.items[0].is_group(*brackets) else None
