"""Labelled data as a table of text: CSV, and its kin with other separators."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import TypeVar

from hardcheck.kernel.evidence import number_text
from hardcheck.problems.data import DataSet, Number, Row, check_size, dense_row
from hardcheck.runtime.errors import InputError

from .cells import BadCell, decimal_text, exact, is_missing, quoted
from .grid import SEPARATORS, Grid, is_numeric, read_grid
from .reading import Choices, Reading, category, counted, in_order, labelled

T = TypeVar("T")
_DECIMAL_COMMA = re.compile(r"\s*[-+\N{MINUS SIGN}]?\d*,\d+([eE][-+]?\d+)?\s*")
_DECIMAL_POINT = re.compile(r"\s*[-+\N{MINUS SIGN}]?\d*\.\d+([eE][-+]?\d+)?\s*")
_THOUSANDS = re.compile(r"\s*[-+\N{MINUS SIGN}]?[1-9]\d{0,2},\d{3}\s*")


def render(data: DataSet) -> bytes:
    """CSV with the header x1,...,xd,label. A number with no finite decimal is written as a fraction."""
    text = cache(lambda value: decimal_text(value) or number_text(value))
    lines = [",".join([*(f"x{column}" for column in range(1, data.dimension + 1)), "label"])]
    for row, label in zip(data.rows, data.labels, strict=True):
        cells = ["0"] * data.dimension
        for column, value in row.items():
            cells[column] = text(value)
        lines.append(",".join([*cells, text(label)]))
    return "\n".join([*lines, ""]).encode()


def parse(text: str, source: str, model: str, choices: Choices) -> Reading:
    table = _Table(read_grid(text, source, choices), source)
    grid = table.grid
    ignored = sorted({table.column(column) for column in choices.ignore})
    label = table.label_column(choices.label, ignored)
    features = [column for column in range(grid.width) if column != label and column not in ignored]
    check_size(len(grid.rows), len(features), source)
    for column in features:
        if grid.header and not grid.header[column]:
            advice = f"name it, or skip it with --ignore {column + 1} if it numbers the rows"
            raise InputError(f"{source}, column {column + 1}: the header gives it no name; {advice}")

    commas = table.use_decimal_points([*features, label])
    rows, names = table.one_hot(features) if choices.one_hot else table.numeric(features)
    cells = [line.cells[label].strip() for line in grid.rows]
    if grid.header is None and choices.header is None and _word_above_numbers(cells):
        advice = "is a word above numbers; say --header or --no-header"
        raise InputError(f"{table.place(0, label)}: {quoted(cells[0])} {advice}")
    reading = labelled(rows, len(names), cells, model, choices.positive, lambda row: table.place(row, label))

    layout = [f"separated by {SEPARATORS[grid.separator]}", "a header" if grid.header else "no header"]
    layout += ["decimal commas"] * commas + [f"{counted(grid.titles, 'title line')} skipped"] * bool(grid.titles)
    columns = [f"{counted(len(features), 'input')}{f', one-hot as {len(names)}' * choices.one_hot}"]
    columns += [f"the label is {table.name(label)}", *(f"{table.name(column)} is ignored" for column in ignored)]
    account: tuple[str, ...] = (
        f"{source}: {counted(len(rows), 'row')}, {', '.join(layout)}",
        f"columns: {'; '.join(columns)}",
    )
    if choices.one_hot:
        account += (f"one-hot: {', '.join(names[:30])}{', ...' * (len(names) > 30)}",)
    return replace(reading, account=account + reading.account, names=tuple(names))


def _word_above_numbers(cells: Sequence[str]) -> bool:
    return len(cells) > 2 and not is_numeric(cells[0]) and not is_missing(cells[0]) and all(map(is_numeric, cells[1:]))


class _Table:
    def __init__(self, grid: Grid, source: str) -> None:
        self.grid, self._source = grid, source

    def name(self, column: int) -> str:
        header = self.grid.header
        return f"column {column + 1}" + (f" ({quoted(header[column])})" if header and header[column] else "")

    def place(self, row: int, column: int) -> str:
        return f"{self._source}, line {self.grid.rows[row].number} (row {row + 1}), {self.name(column)}"

    def _named(self, name: str) -> list[int]:
        header = self.grid.header or []
        same = [column for column, own in enumerate(header) if own == name]
        return same or [column for column, own in enumerate(header) if own.casefold() == name.casefold()]

    def column(self, choice: str | int) -> int:
        """A number always counts from 1, even where the header's names are numbers."""
        text = str(choice).strip()
        if re.fullmatch(r"[0-9]{1,9}", text) and 1 <= int(text) <= self.grid.width:
            return int(text) - 1
        found = self._named(text)
        if len(found) == 1:
            return found[0]
        names = f", or one of {', '.join(map(quoted, self.grid.header[:12]))}" if self.grid.header else ""
        problem = "more than one column is named" if found else "there is no column"
        raise InputError(f"{self._source}: {problem} {quoted(text)}; give a number from 1 to {self.grid.width}{names}")

    def label_column(self, choice: str | int | None, ignored: Sequence[int]) -> int:
        if choice is not None:
            if (label := self.column(choice)) in ignored:
                raise InputError(f"{self._source}: {self.name(label)} is both the label and ignored")
            return label
        kept = [column for column in range(self.grid.width) if column not in ignored]
        if not kept:
            raise InputError(f"{self._source}: every column is ignored")
        titled = [column for column in self._named("label") if column in kept]
        return (titled or kept)[-1]

    def use_decimal_points(self, columns: Sequence[int]) -> bool:
        """Rewrite decimal commas, and say whether there were any. Refuse a comma that may group thousands."""
        texts = {text for line in self.grid.rows for text in map(line.cells.__getitem__, columns)}
        commas = {text for text in texts if "," in text and _DECIMAL_COMMA.fullmatch(text)}
        if not commas:
            return False
        cells = [(r, c) for r, line in enumerate(self.grid.rows) for c in columns if line.cells[c] in commas]
        first = f"{self.place(*cells[0])}: {quoted(self.grid.rows[cells[0][0]].cells[cells[0][1]])}"
        if point := min(filter(_DECIMAL_POINT.fullmatch, texts), default=None):
            raise InputError(f"{first} has a comma and {quoted(point)} a point; use one decimal mark and no grouping")
        if self.grid.separator != ";" and all(map(_THOUSANDS.fullmatch, commas)):
            raise InputError(f"{first} may have a decimal comma or group thousands; save it with no comma")
        for row, column in cells:
            line = self.grid.rows[row].cells
            line[column] = line[column].replace(",", ".")
        return True

    def _convert(self, row: int, columns: Sequence[int], read: Callable[[str], T], advice: str = "") -> list[T]:
        cells = self.grid.rows[row].cells
        values: list[T] = []
        try:
            values.extend(map(read, map(cells.__getitem__, columns)))
        except BadCell as error:
            column = columns[len(values)]
            words = bool(advice) and "not a number" in str(error)
            raise InputError(f"{self.place(row, column)}: {error}{advice * words}") from None
        return values

    def _titles(self, columns: Sequence[int]) -> list[str]:
        header = self.grid.header
        return [header[column] if header else f"x{index}" for index, column in enumerate(columns, 1)]

    def numeric(self, columns: Sequence[int]) -> tuple[list[Row], list[str]]:
        read: Callable[[str], Number] = cache(exact)
        advice = " (for a column of words, see --label, --ignore and --one-hot)"
        rows = [dense_row(self._convert(row, columns, read, advice)) for row in range(len(self.grid.rows))]
        return rows, self._titles(columns)

    def one_hot(self, columns: Sequence[int]) -> tuple[list[Row], list[str]]:
        """One column of 0/1 for each value of each input, in ascending order."""
        read: Callable[[str], Number | str] = cache(category)
        table = [self._convert(row, columns, read) for row in range(len(self.grid.rows))]
        places: dict[tuple[int, Number | str], int] = {}
        for index, values in enumerate(zip(*table, strict=True)):
            for value in sorted(set(values), key=in_order):
                places[index, value] = len(places)
        check_size(len(table), len(places), self._source)
        rows = [Row(tuple(map(places.__getitem__, enumerate(row))), (1,) * len(row)) for row in table]
        titles = self._titles(columns)
        return rows, [f"{titles[index]}={quoted(value)[1:-1]}" for index, value in places]
