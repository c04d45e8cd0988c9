"""Finds the table in a text file as people save it: its separator, any title above it, and its header."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from hardcheck.problems.data import check_size
from hardcheck.runtime.errors import InputError

from .cells import is_missing
from .reading import Choices, counted

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
_SAMPLE = 200
_LABEL_NAMES = {"label", "class", "target"}
_NUMERIC = re.compile(r"[-+\N{MINUS SIGN}]?[.,]?\d[\d.,/]*(e[-+]?\d+)?|true|false", re.IGNORECASE)
_SPACED_DECIMAL_COMMAS = re.compile(r"\d,\d+ +[-+]?\d|\d +[-+]?\d+,\d+ ")


class Line(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Grid:
    """Rows of `width` cells each."""

    separator: str
    width: int
    titles: int
    header: list[str] | None
    rows: list[Line]


def read_grid(text: str, source: str, choices: Choices) -> Grid:
    texts = text.split("\n")
    filled = [line for line in texts if line.strip()]
    separator = _separator(filled[-_SAMPLE:])
    sample = list(islice(_split(texts, separator, source), _SAMPLE))
    if not sample:
        raise InputError(f"{source}: the file is empty")
    check_size(len(filled) - _SAMPLE, _usual_width(sample) - 1, source)
    lines = list(_split(texts, separator, source))
    _trim_margin(lines)
    width = _usual_width(lines[:_SAMPLE])
    titles = _count_titles(lines[:_SAMPLE], width, spaced=separator == " ")
    del lines[:titles]
    has_header = _is_header(lines, choices) if choices.header is None else choices.header
    for line in lines:
        if len(line.cells) != width:
            found = f"{counted(len(line.cells), 'cell')} where the table has {width}"
            raise InputError(f"{source}, line {line.number}: {found} (separated by {SEPARATORS[separator]})")
    header = [name.strip().removeprefix("#").strip() for name in lines.pop(0).cells] if has_header else None
    return Grid(separator, width, titles, header, lines)


def _separator(lines: Sequence[str]) -> str:
    """The first of the separators that half of the lines hold, outside quotes."""
    bare = [re.sub(r'"[^"]*"', "", line) for line in lines]
    for separator in SEPARATORS:
        holding = [line for line in bare if separator in line.strip(" ")]
        if separator == "," and any(map(_SPACED_DECIMAL_COMMAS.search, holding)):
            continue
        if 2 * len(holding) >= len(lines) and any(separator in line for line in bare[-2:]):
            return separator
    return " "


def _split(texts: Sequence[str], separator: str, source: str) -> Iterator[Line]:
    """The lines that hold anything."""
    if separator == " ":
        texts = [" ".join(_unmarked(line.split())) for line in texts]
    reader = csv.reader((line.rstrip(" ") for line in texts), delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Line(number, cells)
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source}, line {number}: a quoted cell is malformed ({error})") from None


def _unmarked(words: list[str]) -> list[str]:
    """NumPy writes a header after a `#`. A row of numbers after one is left as it is, and so refused."""
    return words[1:] if words[:1] == ["#"] and not any(map(is_numeric, words)) else words


def _usual_width(lines: Sequence[Line]) -> int:
    """The commonest length among the lines that hold a number, or failing those among all, from the last."""
    counted_lines = [line for line in lines if any(map(is_numeric, line.cells))] or lines[::-1]
    return Counter(len(line.cells) for line in counted_lines).most_common(1)[0][0]


def is_numeric(cell: str) -> bool:
    return _NUMERIC.fullmatch(cell.strip()) is not None


def _trim_margin(lines: Sequence[Line]) -> None:
    """Remove the columns at the right that are empty throughout, as a spreadsheet leaves them."""
    used = max(len(cells) - next(i for i, cell in enumerate(reversed(cells)) if cell.strip()) for _, cells in lines)
    for _, cells in lines:
        del cells[used:]


def _count_titles(lines: Sequence[Line], width: int, spaced: bool) -> int:
    """The lines above the header. With no header, only those that cannot be a damaged row or header."""
    for index, (_, cells) in enumerate(lines):
        filled = sum(bool(cell.strip()) for cell in cells)
        if 2 * filled > width and _names_numbers(lines[index:]) and not _names_numbers(lines[index + 1 :]):
            return index
        if len(cells) == width and 2 * sum(map(is_numeric, cells)) > width:
            break
    for index, (_, cells) in enumerate(lines[:-1]):
        words = [cell for cell in cells if cell.strip()]
        below = [line.cells[0] for line in lines[index + 1 :]]
        if is_numeric(cells[0]) or is_missing(cells[0]) or cells[0] in below:
            return index
        if len(words) == 1 < width:
            continue
        # R leaves the header one name short when it numbers the rows.
        prose = spaced and len(cells) != width and is_numeric(below[-1]) and below[:3] != ["1", "2", "3"]
        if 2 * sum(map(is_numeric, words)) > len(words):
            return index
        if not prose and (abs(len(cells) - width) < 2 or any(map(is_numeric, words))):
            return index
    return len(lines) - 1


def _columns(lines: Sequence[Line]) -> Iterator[tuple[str, list[str]]]:
    """Each cell of the first line, with those below it."""
    for column, name in enumerate(lines[0].cells):
        yield name.strip(), [cells[column].strip() for _, cells in lines[1:_SAMPLE] if column < len(cells)]


def _names_numbers(lines: Sequence[Line]) -> bool:
    """Whether the first line is all words, and one of them stands above numbers."""
    if not lines or any(map(is_numeric, lines[0].cells)) or len(lines[0].cells) != len(lines[-1].cells):
        return False
    if any(name in below for name, below in _columns(lines) if name):
        return False
    return any(not is_missing(name) and 2 * sum(map(is_numeric, below)) > len(below) for name, below in _columns(lines))


def _is_header(lines: Sequence[Line], choices: Choices) -> bool:
    """Names are words that do not come again in their columns. Beside numbers, only a label's usual names count."""
    first = [cell.strip() for cell in lines[0].cells]
    words = {column: cell for column, cell in enumerate(first) if not is_numeric(cell)}
    folded = {word.casefold() for word in words.values()}
    asked = {str(column).casefold() for column in (choices.label, *choices.ignore) if column is not None}
    if _names_numbers(lines) or folded & asked:
        return True
    if any(cell.strip() == words.get(column) for _, cells in lines[1:] for column, cell in enumerate(cells)):
        return False
    if len(words) < len(first):
        return bool(folded & _LABEL_NAMES)
    return not all(map(is_missing, first[:-1] or first))
