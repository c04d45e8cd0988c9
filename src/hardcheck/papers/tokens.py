"""A LaTeX file as tokens that know their place."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

PARAGRAPH = "\\par"
# A token that begins so is a comment for hardcheck, or marks a place that could not be read.
COMMENT, FAULT = "%:", "%!"

_OURS = re.compile(r"[%\s]*hardcheck\s*:(.*)", re.IGNORECASE)
_VERBATIM = re.compile(
    r"\\begin\s*\{((?:[BL]?[vV]erbatim|lstlisting|minted|comment|filecontents|alltt)\*?)\}.*?(?:\\end\s*\{\1\}|\Z)"
    r"|\\(?:verb\*?|lstinline)([^a-zA-Z\s{\[])[^\n]*?\2|\\(?:url|href|lstinline)\{[^{}\n]*\}",
    re.DOTALL,
)
_WORDS = re.compile(r"(?: ?[^\\\\%$\s])+")
_INTERNAL = re.compile(r"\\[a-zA-Z@]+")


class Token(NamedTuple):
    """A command, a character or a space. What a macro wrote has the place of the call, and a greater `depth`."""

    text: str
    file: str = ""
    line: int = 0
    start: int = 0
    end: int = 0
    depth: int = 0

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    def saying(self, text: str) -> "Token":
        return Token(text, *self[1:])


def tokenize(text: str, file: str = "") -> list[Token]:
    """Verbatim text is left out, and so are the comments that are not for hardcheck."""
    walker = LatexWalker(text, latex_context=LatexContextDb())
    state = walker.make_parsing_state()
    internal = file.endswith((".sty", ".cls")) or "\\makeatletter" in text
    tokens: list[Token] = []
    position, counted, line = 0, 0, 1
    while True:
        # Most of a paper is words, for which the walker is not needed.
        if run := _WORDS.match(text, position):
            line, counted = line + text.count("\n", counted, position), position
            tokens += [Token(each, file, line, at, at + 1) for at, each in enumerate(run[0], position)]
            position = run.end()
        try:
            found = walker.get_token(position, environments=False, parsing_state=state)
        except LatexWalkerEndOfStream:
            return tokens
        start, position = found.pos, found.pos + found.len
        line, counted = line + text.count("\n", counted, start), start
        if found.pre_space:
            blank = found.pre_space.count("\n") > 1
            tokens.append(Token(PARAGRAPH if blank else " ", file, line, start, start))
        word = text[start:position]
        if found.tok == "comment":
            if ours := _OURS.match(found.arg):
                tokens.append(Token(COMMENT + ours[1].strip(), file, line, start, start))
            continue
        if found.tok == "macro":
            if verbatim := _VERBATIM.match(text, start):
                position = verbatim.end()
                continue
            word = "\\ " if found.arg.isspace() else "\\" + found.arg
            name = _INTERNAL.match(text, start)
            if name and ((internal and "@" in name[0]) or not word.isascii()):
                word, position = name[0], name.end()
        elif word == "$$":
            word, position = "$", start + 1
        tokens.append(Token(PARAGRAPH if word == "\n\n" else word, file, line, start, start + len(word)))


def joined(words: Iterable[str]) -> str:
    """LaTeX again, with a space only where a command would run into a letter."""
    parts: list[str] = []
    for word in words:
        if parts and word[:1].isalpha() and parts[-1][:1] == "\\" and parts[-1][-1].isalpha():
            parts.append(" ")
        parts.append(word)
    return "".join(parts)


def text_of(tokens: Iterable[Token]) -> str:
    return joined(token.text for token in tokens)


class Stream:
    """Tokens that can be taken from the front, and put back there."""

    def __init__(self, tokens: Sequence[Token] = ()) -> None:
        self.pending = list(reversed(tokens))

    def __bool__(self) -> bool:
        return bool(self.pending)

    def push(self, tokens: Sequence[Token]) -> None:
        self.pending.extend(reversed(tokens))

    def pop(self) -> Token:
        return self.pending.pop() if self.pending else Token("")

    def peek(self) -> str:
        """The next token that is no space. The spaces are dropped."""
        while self.pending and self.pending[-1].text == " ":
            self.pending.pop()
        return self.pending[-1].text if self.pending else ""

    def accept(self, text: str) -> bool:
        if found := self.peek() == text:
            self.pop()
        return found

    def until(self, *closing: str) -> list[Token]:
        """Up to these tokens, outside braces; they are dropped. If they never come, nothing is taken."""
        pending, depth, wanted = self.pending, 0, list(reversed(closing))
        for at in range(len(pending) - 1, max(len(pending) - _MAX_ARGUMENT, 0) - 1, -1):
            text = pending[at].text
            if not depth and text == closing[0]:
                rest = at + 1 - len(closing)
                if rest >= 0 and [token.text for token in pending[rest : at + 1]] == wanted:
                    taken = pending[:at:-1]
                    del pending[rest:]
                    return taken
            depth += (text == "{") - (text == "}")
            if depth < 0:
                break
        return []

    def argument(self) -> list[Token]:
        """One token, or what a pair of braces holds."""
        if self.peek() in ("", "}"):
            return []
        return self.until("}") if self.accept("{") else [self.pop()]

    def optional(self) -> list[Token] | None:
        return self.until("]") if self.accept("[") else None

    def name(self) -> str:
        return "".join(token.text for token in self.argument()).strip()


_MAX_ARGUMENT = 50_000
