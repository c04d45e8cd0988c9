"""Proof scripts: lines of advice to the search. A script can make a proof quicker to find, and never makes it valid."""

import re
from dataclasses import dataclass

from ...kernel.tree import Expr, Relation
from ...language.reader import read_expression, read_relation
from ...runtime.errors import InputError

_NAME = r"[A-Za-z][A-Za-z0-9_]*"
_FORMS = {
    "have": "have RELATION",
    "use": "use NAME, or use NAME with x = EXPRESSION; y = EXPRESSION",
    "cases": "cases RELATION",
    "induction": "induction n, or induction n: WEIGHT; WEIGHT; ..., or induction n with a = a + 1; b = b - 1",
    "telescope": "telescope k: EXPRESSION",
    "expand": "expand",
}


@dataclass(frozen=True)
class Line:
    """One directive. `script` holds the indented lines under a `have` or an `induction`."""

    number: int
    keyword: str
    name: str = ""
    expressions: tuple[Expr, ...] = ()
    names: tuple[str, ...] = ()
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
        while keyword.lower() in ("have", "induction") and end < len(rows) and rows[end][1] > indent:
            end += 1
        inner = _block(rows[place + 1 : end])
        try:
            lines.append(_line(number, keyword.lower(), rest.strip(), inner))
        except InputError as error:
            raise Line(number, keyword).error(str(error)) from None
        place = end
    return tuple(lines)


def _line(number: int, keyword: str, rest: str, inner: tuple[Line, ...]) -> Line:
    if keyword not in _FORMS:
        raise InputError(f"unknown directive {keyword[:40]!r}; a line begins with one of {', '.join(_FORMS)}")
    if keyword in ("have", "cases") and rest:
        relation: Relation = read_relation(rest, None)
        return Line(number, keyword, expressions=(relation,), script=inner)
    if keyword == "expand" and not rest:
        return Line(number, keyword)
    if keyword in ("induction", "telescope") and (match := re.fullmatch(rf"({_NAME})\s*(?::(.+))?", rest)):
        parts = tuple(map(read_expression, match[2].split(";"))) if match[2] else ()
        if len(parts) == 1 if keyword == "telescope" else len(parts) != 1:
            return Line(number, keyword, match[1], parts, script=inner)
    form = {"use": r"(\S+)(?:\s+with\s(.+))?", "induction": rf"({_NAME})\s+with\s(.+)"}.get(keyword)
    if form and (match := re.fullmatch(form, rest)):
        pairs = [re.fullmatch(rf"\s*({_NAME})\s*=(.+)", part) for part in match[2].split(";")] if match[2] else []
        if all(pairs):
            values = tuple(read_expression(pair[2]) for pair in pairs if pair)
            return Line(number, keyword, match[1], values, tuple(pair[1] for pair in pairs if pair), inner)
    raise InputError(f"expected {_FORMS[keyword]}")
