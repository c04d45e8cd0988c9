"""Which of the point and the comma is a table's decimal mark. The other can only group thousands."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from hardcheck.runtime.errors import InputError

from .cells import END, quoted
from .grid import Grid

MARKS = {"point": ".", "comma": ","}
_OTHER = {".": ",", ",": "."}
_GAPS = " '’\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_LEAD = r"[1-9][0-9]{0,2}"
_ADVICE = "say --decimal point or --decimal comma"


def _cell(number: str) -> re.Pattern[str]:
    return re.compile(rf"{END}\s*+[-+\N{{MINUS SIGN}}]?+(?:{number})\s*+(?={END})")


class _Shapes(NamedTuple):
    """The cells that bear on one mark."""

    doubtful: re.Pattern[str]  # 1.200
    decimal: re.Pattern[str]  # 1.2 and 0.200
    both: re.Pattern[str]  # 1,200.5 and 1,200,000
    spelled: re.Pattern[str]  # Every number that has this decimal mark, or groups that suit it.


def _shapes(mark: str) -> _Shapes:
    own, other = re.escape(mark), re.escape(_OTHER[mark])
    doubtful, decimal = rf"{_LEAD}{own}[0-9]{{3}}", rf"[0-9]*+{own}[0-9]++(?:[eE][-+]?[0-9]++)?"
    grouped = rf"{_LEAD}(?:[{other}{_GAPS}][0-9]{{3}})++(?:{own}[0-9]++)?"
    return _Shapes(
        _cell(doubtful),
        _cell(rf"(?!{doubtful}\s*{END})(?:[0-9]{{1,3}}[{_GAPS}])*+{decimal}"),
        _cell(rf"{_LEAD}{other}[0-9]{{3}}(?=[.,])(?:{other}[0-9]{{3}})*+(?:{own}[0-9]++)?"),
        _cell(grouped if mark == "." else f"{grouped}|{decimal}"),
    )


_SHAPES = {mark: _shapes(mark) for mark in _OTHER}
_SMALL = _cell("[0-9]{1,3}")
_ROUND = _cell(rf"{_LEAD}[.,][0-9][0-9]0")


class _Found(NamedTuple):
    column: int
    match: re.Match[str]

    @property
    def row(self) -> int:
        return self.match.string.count(END, 0, self.match.start())

    @property
    def text(self) -> str:
        return quoted(self.match[0][1:].strip())


def use_decimal_points(
    grid: Grid, columns: Iterable[int], choice: str | None, place: Callable[[int, int], str]
) -> list[str]:
    """Rewrite the numbers of these columns with a decimal point and no groups, and say what was found."""
    if choice is not None and choice not in MARKS:
        raise InputError(f"the decimal mark is 'point' or 'comma', not {quoted(choice)}")
    texts = {column: grid.columns[column] for column in columns}
    mark = _decimal_mark(texts, grid.separator, MARKS.get(choice or ""), place)
    plain = str.maketrans({**dict.fromkeys(_OTHER[mark] + _GAPS), mark: "."})
    for column, text in texts.items():
        if any(sign in text for sign in "," + _GAPS + _OTHER[mark]):
            grid.columns[column] = _SHAPES[mark].spelled.sub(lambda cell: cell[0].translate(plain), text)
    if all(grid.columns[column] == text for column, text in texts.items()):
        return []
    return ["decimal commas" if mark == "," else "thousands grouped"]


def _decimal_mark(texts: dict[int, str], separator: str, chosen: str | None, place: Callable[[int, int], str]) -> str:
    def find(pattern: re.Pattern[str], holding: str) -> _Found | None:
        matches = ((column, pattern.search(text)) for column, text in texts.items() if holding in text)
        return next((_Found(column, match) for column, match in matches if match), None)

    def refusal(cell: _Found, cause: str) -> InputError:
        return InputError(f"{place(cell.row, cell.column)}: {cell.text} {cause}")

    both = {mark: find(shapes.both, _OTHER[mark]) for mark, shapes in _SHAPES.items()}
    sure = {mark: cell for mark, shapes in _SHAPES.items() if (cell := find(shapes.decimal, mark) or both[mark])}
    if chosen:
        if _OTHER[chosen] in sure:
            raise refusal(sure[_OTHER[chosen]], "does not have the decimal mark that --decimal names")
        return chosen
    if len(sure) == 2:
        raise refusal(sure[","], f"has a decimal comma and {sure['.'].text} a point; use one decimal mark")
    mark = next(iter(sure), "," if separator == ";" else ".")
    doubt = f"may have a decimal mark or group thousands; {_ADVICE}"
    other = _OTHER[mark]
    # A program that writes 900 with no decimals writes 1.2, not 1.200. Only a comma or semicolon tells the locale.
    suspect = _ROUND if separator in ",;" else _SHAPES[mark].doubtful
    for column, text in texts.items():
        match = other in text and not both[mark] and _SHAPES[other].doubtful.search(text)
        if match and not (sure and _SMALL.search(text)):
            raise refusal(_Found(column, match), doubt)
        match = mark in text and not sure and suspect.search(text)
        if match and _SMALL.search(text):
            raise refusal(_Found(column, match), doubt)
    return mark
