"""Finds the table in a text file as people save it: its separator, any title above it, and its header."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

from hardcheck.problems.data import MAX_CELLS
from hardcheck.runtime.errors import InputError

from .cells import END, Column, is_missing, is_numeric, quoted
from .header import Doubt, is_header, names_numbers
from .lines import text_lines
from .names import is_id_name, is_label_name
from .reading import Choices, counted

_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces", ":": "colons"}
_SAMPLE = 200
_TOO_LARGE = "the table passes the limit of 10 million cells"
_BATCH = 10_000
_SPACED_DECIMAL_COMMAS = re.compile(r"\d,\d+ +[-+]?\d|\d +[-+]?\d+,\d+ ")


class Line(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Grid:
    """`lines` has each row's line number. Each of `columns` is the text of a Column."""

    separator: str
    titles: int
    header: list[str] | None
    lines: list[int]
    columns: list[str]

    def cells(self, column: int) -> Column:
        return Column(self.columns[column])

    def row_name(self, row: int) -> str:
        return f"line {self.lines[row]} (row {row + 1})"


def separator_name(separator: str) -> str:
    return _SEPARATORS.get(separator, quoted(separator))


def read_grid(text: str, source: str, model: str, choices: Choices) -> Grid:
    separator = _separator(text) if choices.separator is None else _chosen_separator(choices.separator)
    _refuse_huge(text, separator, len(choices.ignore), source)
    lines = _split(text, separator, source)
    sample = list(islice(lines, _SAMPLE))
    if not sample:
        raise InputError(f"{source}: the file is empty")
    _trim_margin(sample)
    width = _usual_width(sample)
    if width == 1:
        raise InputError(
            f"{source}, line {sample[-1].number}: {quoted(sample[-1].cells[0])} is one cell, and a row needs an input "
            "and a label; if something separates them, name it with --separator"
        )
    titles = _count_titles(sample, width, spaced=separator == " ")
    first, rest = sample[titles], chain(sample[titles + 1 :], lines)
    _fit(first, width, separator, source)
    names = [cell.strip() for cell in first.cells]
    if text.count("\n") * width > MAX_CELLS:
        filled = sum(bool(line.strip(separator + " ")) for line in text_lines(text))
        inputs = sum(bool(name) and not is_id_name(name) for name in names) - 1 - len(choices.ignore)
        if (filled - titles - 1) * inputs > MAX_CELLS:
            raise InputError(f"{source}: {_TOO_LARGE}")
    body = Grid(separator, titles, None, *_columns(rest, width, separator, source))
    try:
        has_header = is_header(names, body.cells, choices, model) if choices.header is None else choices.header
    except Doubt as doubt:
        row = quoted(separator.join(names))
        raise InputError(f"{source}, line {first.number}: {row} {doubt}; say --header or --no-header") from None
    if has_header:
        return replace(body, header=[name.removeprefix("#").strip() or name for name in names])
    body.lines.insert(0, first.number)
    for column, cell in enumerate(names):
        body.columns[column] = END + cell + body.columns[column]
    return body


def _refuse_huge(text: str, separator: str, ignored: int, source: str) -> None:
    """A rough count before anything is split. It allows for a header, and for a few columns that are no inputs."""
    lines = text.count("\n")
    gaps = text.count(separator) - (2 * text.count("  ") if separator == " " else 0)
    if lines > 3 * MAX_CELLS or gaps > MAX_CELLS + MAX_CELLS // 10 + lines * (ignored + 3):
        raise InputError(f"{source}: {_TOO_LARGE}")


def _fit(line: Line, width: int, separator: str, source: str) -> None:
    if len(line.cells) < width or any(map(str.strip, line.cells[width:])):
        found = f"{counted(len(line.cells), 'cell')} where the table has {width}"
        raise InputError(f"{source}, line {line.number}: {found} (separated by {separator_name(separator)})")
    del line.cells[width:]


def _columns(lines: Iterator[Line], width: int, separator: str, source: str) -> tuple[list[int], list[str]]:
    numbers: list[int] = []
    parts = [[""] for _ in range(width)]
    while batch := list(islice(lines, 10 + _BATCH // width)):
        for line in batch:
            if len(line.cells) != width:
                _fit(line, width, separator, source)
        numbers += [line.number for line in batch]
        cells = list(chain.from_iterable([line.cells for line in batch]))
        for column, part in enumerate(parts):
            text = END.join(own := cells[column::width])
            part.append(text if text.split(None, 1) == [text] else END.join(map(str.strip, own)))
    return numbers, [END.join([*parts.pop(), ""]) for _ in range(width)][::-1]


def _chosen_separator(name: str) -> str:
    words = {word.removesuffix("s"): separator for separator, word in _SEPARATORS.items()} | {"\\t": "\t"}
    separator = words.get(str(name).lower(), str(name))
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"the separator is one character, or `tab` or `space`, not {quoted(name)}")
    return separator


def _separator(text: str) -> str:
    """The first of the separators that half of the last lines hold, outside quotes."""
    lines = [line for line in text.rstrip("\n ")[-(10**6) :].rsplit("\n", _SAMPLE)[-_SAMPLE:] if line.strip()]
    bare = [re.sub(r'"[^"]*"', "", line) for line in lines]
    for separator in _SEPARATORS:
        holding = [line for line in bare if separator in line.strip(" ")]
        if separator == "," and any(" " in line and _SPACED_DECIMAL_COMMAS.search(line) for line in holding):
            continue
        if 2 * len(holding) >= len(lines) and any(separator in line for line in bare[-2:]):
            return separator
    return " "


def _split(text: str, separator: str, source: str) -> Iterator[Line]:
    """The lines that hold anything."""
    if '"' not in text:  # The same cells as below, in a third of the time.
        for number, line in enumerate(text_lines(text), 1):
            cells = _unmarked(line.split()) if separator == " " else line.split(separator)
            if any(map(str.strip, cells)):
                yield Line(number, cells)
        return
    texts = (" ".join(_unmarked(line.split())) if separator == " " else line.rstrip(" ") for line in text_lines(text))
    reader = csv.reader(
        (f"{line}\n" for line in texts), delimiter=separator, skipinitialspace=separator != " ", strict=True
    )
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
        below = [line.cells[0].strip() for line in lines[index + 1 :]]
        if is_numeric(cells[0]) or is_missing(cells[0]) or cells[0].strip() in below:
            return index
        if len(words) == 1 < width:
            continue
        # R leaves the header one name short when it numbers the rows.
        prose = spaced and len(cells) != width and is_numeric(below[-1]) and below[:3] != ["1", "2", "3"]
        if 2 * sum(map(is_numeric, words)) > len(words) or (not spaced and is_label_name(words[-1].strip())):
            return index
        if not prose and (abs(len(cells) - width) < 2 or any(map(is_numeric, words))):
            return index
    return len(lines) - 1


def _names_numbers(lines: Sequence[Line]) -> bool:
    if not lines or len(lines[0].cells) != len(lines[-1].cells):
        return False
    first = [cell.strip() for cell in lines[0].cells]
    return names_numbers(first, lambda column: [cells[column].strip() for _, cells in lines[1:] if column < len(cells)])
