"""Labelled data as a table of text: CSV, and its kin with other separators."""

from dataclasses import replace
from functools import cache

from hardcheck.kernel.evidence import number_text
from hardcheck.problems.data import DataSet

from .cells import decimal_text
from .columns import Table
from .grid import Grid, separator_name
from .marks import use_decimal_points
from .reading import Choices, Reading, counted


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


def read(grid: Grid, source: str, model: str, choices: Choices) -> Reading:
    table = Table(source, len(grid.columns), len(grid.lines), grid.header, grid.cells, grid.row_name)
    roles = table.roles(choices, model)
    assert roles.label is not None
    marks = use_decimal_points(grid, [*roles.inputs, roles.label], choices.decimal, table.place)
    reading = table.read(roles, model, choices)
    layout = [counted(table.height, "row"), f"separated by {separator_name(grid.separator)}"]
    layout += ["a header" if grid.header else "no header", *marks]
    layout += [f"{counted(grid.titles, 'title line')} skipped"] * bool(grid.titles)
    return replace(reading, account=(f"{source}: {', '.join(layout)}", *reading.account))
