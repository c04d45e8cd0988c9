"""The displays of a document, each with what surrounds it: environments, sentences, comments and inline formulas."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from .tokens import COMMENT, PARAGRAPH, Stream, Token, text_of
from .vocabulary import DISPLAYS, HEADINGS, REFERENCES, words

_KINDS = {
    "proof": "proof|pf$",
    "assumption": "assum|hypoth|condition|axiom|asm|ass$",
    "definition": "def|notation",
    "claim": "theorem|thm|lem|prop|cor|claim|fact|conj|observation|restatable",
}
_ABBREVIATIONS = words("eq eqs eqn e g i cf fig sec thm lem def prop resp s t w r d")


@dataclass(eq=False)
class Block:
    """An environment. A proof `proves` some theorems."""

    name: str
    kind: str
    start: Token
    labels: list[str] = field(default_factory=list)
    proves: list[Block] = field(default_factory=list)


@dataclass(frozen=True)
class Comment:
    """`% hardcheck: word tokens`. It lasts until `block` ends or, with none, until a heading of `level` or above."""

    word: str
    tokens: tuple[Token, ...]
    start: Token
    block: Block | None = None
    level: int = -1


@dataclass(eq=False)
class Formula:
    """Inline or displayed. `lead` is its sentence so far, in lower case, with `$` for each formula; `trail` goes on.

    `cited` has the labels in that sentence, and for a display in the one before too.
    """

    tokens: list[Token]
    start: Token
    environment: str
    section: int
    paragraph: int
    blocks: tuple[Block, ...]
    lead: str
    trail: str = ""
    cited: tuple[str, ...] = ()
    comments: tuple[Comment, ...] = ()
    fault: str = ""

    @property
    def displayed(self) -> bool:
        return self.environment != "$"

    def within(self, kind: str) -> Block | None:
        return next((block for block in reversed(self.blocks) if block.kind == kind), None)


class Outline:
    """`formulas` is the result, in the document's order."""

    def __init__(self, tokens: Sequence[Token], titles: Mapping[str, str], warn: Callable[[Token, str], None]) -> None:
        self.formulas: list[Formula] = []
        self.blocks: list[Block] = []
        self._titles, self._warn = titles, warn
        self._stream = Stream(tokens)
        self._open: list[Block] = []
        self._comments: list[Comment] = []
        self._section = self._paragraph = 0
        self._preamble = any(token.text == "\\begin{document}" for token in tokens)
        self._level = len(HEADINGS)
        self._sentence: list[str] = []
        self._cited: list[str] = []
        self._cited_before: list[str] = []
        self._unfinished: list[tuple[Formula, int]] = []
        while self._stream:
            self._take(self._stream.pop())
        self._end_sentence()
        for block in self._open:
            warn(block.start, f"\\begin{{{block.name}}} is never closed")

    def _take(self, token: Token) -> None:
        text, stream = token.text, self._stream
        if text == COMMENT + "(":
            self._comment(token, self._open[-1] if self._open else None)
        elif self._preamble:
            self._preamble = text != "\\begin{document}"
        elif text == "$":
            double = bool(stream) and stream.pending[-1].text == "$" and stream.pop()
            self._formula(token, "$$" if double else "$", "$")
        elif len(text) == 1:
            if text in ".?!" and not (text == "." and self._abbreviated()):
                self._end_sentence()
            elif text not in "{}":
                self._sentence.append(" " if text == "~" else text)
        elif text in ("\\[", "\\("):
            self._formula(token, *(("\\[", "\\]") if text == "\\[" else ("$", "\\)")))
        elif text.startswith("\\begin{"):
            self._begin(token, text[7:-1])
        elif text.startswith("\\end{"):
            self._end(token, text[5:-1])
        elif text in REFERENCES:
            stream.accept("*")
            self._cited += labels_in(stream.name())
        elif text == "\\label":
            label = stream.name()
            for block in [each for each in self._open if each.kind or each.name == "subequations"][-1:]:
                block.labels.append(label)
        elif text in HEADINGS:
            stream.accept("*"), stream.optional(), stream.argument()
            self._level, self._section = HEADINGS[text], self._section + 1
            self._comments = [each for each in self._comments if each.block or each.level < self._level]
            self._break()
        elif text in (PARAGRAPH, "\\item"):
            self._end_sentence()
            self._paragraph += 1

    def _abbreviated(self) -> bool:
        return re.split(r"[^a-z]", "".join(self._sentence[-6:]).lower())[-1] in _ABBREVIATIONS

    def _said(self, start: int = 0) -> str:
        return " ".join("".join(self._sentence[start:][-400:]).lower().split())

    def _end_sentence(self) -> None:
        for formula, start in self._unfinished:
            formula.trail = " ".join("".join(self._sentence[start : start + 80]).lower().split())
        if self._said():
            self._cited_before, self._cited = self._cited, []
        self._sentence, self._unfinished = [], []

    def _break(self) -> None:
        self._end_sentence()
        self._cited_before, self._cited = [], []
        self._paragraph += 1

    def _begin(self, token: Token, name: str) -> None:
        if name.rstrip("*") in DISPLAYS or name == "math":
            if name.startswith(("alignat", "IEEE")):
                self._stream.argument()
            return self._formula(token, "$" if name == "math" else name, f"\\end{{{name}}}")
        if name == "document":
            return
        titles = (self._titles.get(name, "").lower(), name.lower())
        kinds = (
            kind for title in titles for kind, pattern in _KINDS.items() if re.match(f"(my|re)?({pattern})", title)
        )
        block = Block(name, "proof" if "proof" in name.lower() else next(kinds, ""), token)
        if block.kind:
            self._break()
        if block.kind == "proof":
            heading = self._stream.optional() or (self._stream.argument() if self._stream.peek() == "{" else [])
            named = set(re.findall(r"[^{},\s]+", text_of(heading)))
            claims = [each for each in self.blocks if each.kind == "claim"]
            block.proves = [each for each in claims if named.intersection(each.labels)]
            if not block.proves:  # The last one stated and, where a lemma and its proof came between, the one before.
                done = {claim for each in self.blocks for claim in each.proves}
                block.proves = [each for each in claims[-2:-1] if claims[-1] in done and each not in done] + claims[-1:]
        self.blocks.append(block)
        self._open.append(block)

    def _end(self, token: Token, name: str) -> None:
        if name not in [block.name for block in self._open]:
            return None if name == "document" else self._warn(token, f"\\end{{{name}}} closes nothing")
        while (block := self._open.pop()).name != name:
            self._warn(block.start, f"\\begin{{{block.name}}} is never closed")
        self._comments = [each for each in self._comments if each.block is None or each.block in self._open]
        if block.kind:
            self._break()

    def _comment(self, start: Token, block: Block | None) -> None:
        tokens = []
        while self._stream and (token := self._stream.pop()).text != COMMENT + ")":
            tokens.append(token)
        word = re.split(r"[^a-z]", "".join(token.text for token in tokens))[0]
        if word in ("for", "let", "using", "assume", "skip"):
            level = -1 if self._preamble else self._level
            self._comments.append(Comment(word, tuple(tokens[len(word) :]), start, block, level))
        else:
            self._warn(start, "a comment for hardcheck begins with for, let, using, assume or skip")

    def _formula(self, start: Token, environment: str, closing: str) -> None:
        own = Block(environment, "", start)
        tokens, closed = self._mathematics(own, closing)
        if closed and environment == "$$":
            self._stream.accept("$")
        place = (self._section, self._paragraph, tuple(self._open))
        formula = Formula(tokens, start, environment, *place, self._said(), comments=tuple(self._comments))
        if not closed:
            formula.fault = f"the formula that begins at {start.place} is never closed"
            self._warn(start, "this formula is never closed")
        self.formulas.append(formula)
        self._sentence.append(" $ ")
        self._unfinished.append((formula, len(self._sentence)))
        if formula.displayed:
            formula.cited = (*self._cited, *self._cited_before)
            self._comments = [each for each in self._comments if each.word in ("for", "let") and each.block is not own]
            self._cited, self._cited_before = [], []
            if re.search(r"\.(\s|\\[\\,;:! ]|\\label\{[^{}]*\}|\\nonumber|\\end\{\w+\})*$", text_of(tokens[-80:])):
                self._end_sentence()

    def _mathematics(self, own: Block, closing: str) -> tuple[list[Token], bool]:
        """Up to `closing`. A formula that lacks it ends where the text plainly goes on."""
        tokens: list[Token] = []
        depth, inner = 0, 0
        while self._stream:
            token = self._stream.pop()
            text = token.text
            if text == closing and (depth <= 0 or closing != "$"):
                return tokens, True
            if text == COMMENT + "(":
                self._comment(token, own)
                continue
            depth += (text == "{") - (text == "}")
            inner += text.startswith("\\begin{") - text.startswith("\\end{")
            opens = text == "\\[" or (text.startswith("\\begin{") and text[7:-1].rstrip("*") in DISPLAYS)
            if opens or inner < 0 or text in HEADINGS or (text == PARAGRAPH and closing == "$"):
                self._stream.push([token])
                break
            tokens.append(token)
        return tokens, False


def labels_in(text: str) -> list[str]:
    return [label.strip() for label in text.split(",") if label.strip()]
