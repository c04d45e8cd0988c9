"""Proof scripts: lines of advice to the search. A script can make a proof quicker to find, and never makes it valid.

This is their layout. What a line's mathematics means depends on the statement, and is read in `setting.py`.
"""

import re
from dataclasses import dataclass
from types import MappingProxyType

from ...language.cursor import Definitions
from ...runtime.errors import InputError

_NAME = r"[A-Za-z][A-Za-z0-9_]*"
_FORMS = {
    "have": "have CONDITION, or have NAME: CONDITION for BINDINGS",
    "use": "use NAME, or use NAME with x = EXPRESSION; y = EXPRESSION",
    "let": "let x = EXPRESSION, or let x[i] = EXPRESSION for i in 1..n, or let f(t) = EXPRESSION for t in R",
    "obtain": "obtain BINDINGS, or obtain CONDITION for BINDINGS",
    "take": "take x = EXPRESSION; y = EXPRESSION",
    "cases": "cases CONDITION",
    "suppose": "suppose CONDITION",
    "induction": "induction n, or induction n: WEIGHT; WEIGHT; ..., or induction n with a = a + 1; b = b - 1",
    "telescope": "telescope k: EXPRESSION",
    "expand": "expand",
}
_WITH_SCRIPTS = ("have", "obtain", "suppose", "induction")


class Script(str):
    """The text of a script, with the definitions of the file that it stands in."""

    definitions: Definitions = MappingProxyType({})

    @classmethod
    def under(cls, definitions: Definitions, text: str) -> "Script":
        script = cls(text)
        script.definitions = dict(definitions)
        return script


@dataclass(frozen=True)
class Given:
    """`name = text`, or `name[parameters] = text` for the entries of an array, or `name(parameters) = text`."""

    name: str
    text: str
    parameters: tuple[str, ...] = ()
    indexed: bool = False


@dataclass(frozen=True)
class Line:
    """One directive. `ranges` is what follows its `for`, and `script` holds the lines indented under it."""

    number: int
    keyword: str
    name: str = ""
    texts: tuple[str, ...] = ()
    givens: tuple[Given, ...] = ()
    ranges: str = ""
    script: tuple["Line", ...] = ()

    def error(self, cause: str) -> InputError:
        return InputError(f"proof script, line {self.number}: {cause}")


def parse_script(text: str) -> tuple[Line, ...]:
    """The directives of a script. Raises InputError, with the line and the cause, if it is malformed."""
    rows: list[tuple[int, int, str]] = []
    for number, line in enumerate(text.splitlines(), 1):
        content = line.partition("#")[0].expandtabs().rstrip()
        if not content:
            continue
        if rows and content.split()[0].lower() not in _FORMS and len(content) - len(content.lstrip()) > rows[-1][1]:
            rows[-1] = (*rows[-1][:2], f"{rows[-1][2]} {content.lstrip()}")
        else:
            rows.append((number, len(content) - len(content.lstrip()), content.lstrip()))
    return _block(rows)


def _block(rows: list[tuple[int, int, str]]) -> tuple[Line, ...]:
    lines, place = [], 0
    while place < len(rows):
        number, indent, content = rows[place]
        keyword, _, rest = content.partition(" ")
        end = place + 1
        while keyword.lower() in _WITH_SCRIPTS and end < len(rows) and rows[end][1] > indent:
            end += 1
        inner = _block(rows[place + 1 : end])
        try:
            lines.append(_line(number, keyword.lower(), rest.strip(), inner))
        except InputError as error:
            raise Line(number, keyword).error(str(error)) from None
        place = end
    return tuple(lines)


def _cut_at(word: str, text: str) -> tuple[str, str]:
    """What stands before and after the first `word` outside all brackets."""
    for match in re.finditer(rf"\s{word}\s", text):
        before = text[: match.start()]
        if sum(map(before.count, "([{")) == sum(map(before.count, ")]}")):
            return before.strip(), text[match.end() :].strip()
    return text, ""


def _givens(text: str) -> tuple[Given, ...]:
    """Nothing, if one of them is malformed."""
    names = rf"\s*{_NAME}\s*(?:,\s*{_NAME}\s*)*"
    found = [re.fullmatch(rf"\s*({_NAME})(?:\[({names})\]|\(({names})\))?\s*=(.+)", part) for part in text.split(";")]
    givens = (Given(m[1], m[4].strip(), tuple(re.findall(_NAME, m[2] or m[3] or "")), bool(m[2])) for m in found if m)
    return tuple(givens) if all(found) else ()


def _line(number: int, keyword: str, rest: str, inner: tuple[Line, ...]) -> Line:
    if keyword not in _FORMS:
        raise InputError(f"unknown directive {keyword[:40]!r}; a line begins with one of {', '.join(_FORMS)}")
    body, ranges = _cut_at("for", rest)
    if keyword in ("have", "obtain") and body:
        named = re.fullmatch(r"([A-Za-z][\w-]*):\s(.+)", body) if keyword == "have" else None
        return Line(number, keyword, named[1] if named else "", (named[2] if named else body,), (), ranges, inner)
    if keyword in ("cases", "suppose") and rest:
        return Line(number, keyword, texts=(rest,), script=inner)
    if keyword == "expand" and not rest:
        return Line(number, keyword)
    if keyword in ("let", "take") and (givens := _givens(body)) and not (ranges and keyword == "take"):
        return Line(number, keyword, givens=givens, ranges=ranges)
    if keyword in ("induction", "telescope") and (match := re.fullmatch(rf"({_NAME})\s*(?::(.+))?", rest)):
        parts = tuple(match[2].split(";")) if match[2] else ()
        if len(parts) == 1 if keyword == "telescope" else len(parts) != 1:
            return Line(number, keyword, match[1], parts, script=inner)
    name, values = _cut_at("with", body)
    fits = name if keyword == "use" else keyword == "induction" and values and not ranges and re.fullmatch(_NAME, name)
    if fits and (not values or _givens(values)) and (" " not in name or "(" in name):
        return Line(number, keyword, name, (), _givens(values), ranges, inner)
    raise InputError(f"expected {_FORMS[keyword]}")
