"""Exact labelled data, and its form in a certificate. JSON counts rows and columns from 1; the code from 0."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress
from math import lcm
from operator import lt, mul
from typing import NamedTuple

from ..evidence import Json, integer, rational, require

Number = int | Fraction


class Row(NamedTuple):
    """The nonzero cells of one point, by ascending column."""

    columns: tuple[int, ...]
    values: tuple[Number, ...]

    def items(self) -> Iterator[tuple[int, Number]]:
        return zip(self.columns, self.values, strict=True)

    def dot(self, weights: Sequence[Number]) -> Number:
        own = weights if len(weights) == len(self.columns) else map(weights.__getitem__, self.columns)
        return sum(map(mul, own, self.values))  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Data:
    """Points and their labels. A point is a row over `denominator`, and may recur, under other labels too."""

    dimension: int
    rows: Sequence[Row]
    labels: tuple[Number, ...]
    denominator: int = 1


def number(value: Json) -> Number:
    """An exact number, as an int where it is whole: that arithmetic is many times faster."""
    if type(value) is int:
        return value
    exact = rational(value)
    return exact.numerator if exact.denominator == 1 else exact


def listed(value: Json) -> Sequence[Json]:
    """A JSON list. Text and objects, over which Python would also loop, are refused."""
    require(isinstance(value, list | tuple), "expected a list")
    return value  # type: ignore[no-any-return]


def numbers(values: Json) -> tuple[Number, ...]:
    return tuple(values) if set(map(type, listed(values))) <= {int} else tuple(map(number, values))


def integers(values: Json) -> tuple[int, ...]:
    require(set(map(type, listed(values))) <= {int}, "expected a list of integers")
    return tuple(values)


def positions(values: Json, count: int, what: str) -> tuple[int, ...]:
    """Numbers in 1..count, as indices from 0."""
    found = integers(values)
    require(not found or (min(found) >= 1 and max(found) <= count), f"a {what} number lies outside 1..{count}")
    return tuple([position - 1 for position in found])


def read_data(content: Json) -> Data:
    dimension = integer(content["dimension"])
    require(dimension >= 0, "the dimension is negative")
    if "matrix" in content:
        (denominator,) = integers([number(content["denominator"])])
        require(denominator > 0 and "rows" not in content, 'a matrix needs a positive denominator, and no "rows"')
        rows = tuple(dense_rows((tuple(map(int, line.split())) for line in listed(content["matrix"])), dimension))
    else:
        rows, denominator = tuple(_read_row(row, dimension) for row in listed(content["rows"])), 1
    labels = numbers(content["labels"])
    require(len(labels) == len(rows), "the data needs one label for each row")
    return Data(dimension, rows, labels, denominator)


def dense_rows(lines: Iterable[tuple[Number, ...]], dimension: int) -> Iterator[Row]:
    full: tuple[int, ...] = ()
    for cells in lines:
        require(len(cells) == dimension, "a row needs one cell for each column")
        full = full or tuple(range(dimension))
        yield Row(full, cells) if all(cells) else Row(tuple(compress(full, cells)), tuple(filter(None, cells)))


def _read_row(content: Json, dimension: int) -> Row:
    columns, values = content
    row = Row(positions(columns, dimension, "column"), numbers(values))
    require(len(row.columns) == len(row.values), "a row needs one value for each of its columns")
    require(all(map(lt, row.columns, row.columns[1:])), "the columns of a row must ascend")
    require(all(row.values), "a row lists only its nonzero cells")
    return row


def whole(data: Data, factor: int = 1) -> Data:
    """The same points, with the rows multiplied by the least multiple of `factor` that makes them integers."""
    factor = lcm(factor, *{value.denominator for row in data.rows for value in row.values})
    rows = (Row(row.columns, tuple([v.numerator * factor // v.denominator for v in row.values])) for row in data.rows)
    return data if factor == 1 else Data(data.dimension, tuple(rows), data.labels, data.denominator * factor)


def truth_sets(data: Data) -> list[frozenset[int]]:
    """For each row of Boolean data, the columns that are true: those that hold 1."""
    sign_columns(data)
    return [frozenset(column for column, value in row.items() if value == 1) for row in data.rows]


def odd_sets(data: Data) -> list[frozenset[int]]:
    """For each row of Boolean data, the columns that stand for -1: a 1 among 0/1, or a -1 among -1/1."""
    signs = sign_columns(data)
    return [frozenset(c for c, value in row.items() if (value == -1) == (c in signs)) for row in data.rows]


def row_bits(sets: Sequence[Iterable[int]]) -> Counter[int]:
    """For each column, the rows whose set holds it, as the bits of an integer."""
    columns: Counter[int] = Counter()
    for row, members in enumerate(sets):
        for column in members:
            columns[column] |= 1 << row
    return columns


def sign_columns(data: Data) -> frozenset[int]:
    """The columns of -1/1; all others must be of 0/1. A column of ones is of -1/1 iff some other column is."""
    require(data.denominator == 1, "the data has a denominator")
    signs = {column for row in data.rows for column, value in row.items() if value == -1}
    full = set(data.rows[0].columns) if data.rows else set()
    for index, row in enumerate(data.rows, 1):
        require(set(row.values) <= {1, -1}, f"row {index} holds a value other than 0, 1 and -1")
        full.intersection_update(row.columns)
    mixed = signs - full
    require(not mixed, f"column {min(mixed, default=0) + 1} holds both 0 and -1")
    return frozenset(full if signs else ())
