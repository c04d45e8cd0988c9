"""Vectors and matrices of exact values. Shapes have been checked already."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import add, sub

from flint import fmpq, fmpq_mat

from . import terms
from .failures import NoValue, Unknown
from .regions import Region
from .terms import HALF, ONE, ZERO, Term, Value

Shape = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Array:
    """The numbers of a vector, or the rows of a matrix. It is never empty."""

    parts: tuple[Value, ...]

    def __iter__(self) -> Iterator[Value]:
        return iter(self.parts)

    def __len__(self) -> int:
        return len(self.parts)

    def __getitem__(self, place: int) -> Value:
        return self.parts[place]

    def __add__(self, other: Array) -> Array:
        return Array(tuple(map(add, self.parts, other.parts)))

    def __sub__(self, other: Array) -> Array:
        return Array(tuple(map(sub, self.parts, other.parts)))

    def __neg__(self) -> Array:
        return array(-part for part in self.parts)


def array(parts: Iterable[Value]) -> Array:
    return Array(tuple(parts))


def shape_of(value: Value) -> Shape:
    return (len(value), *shape_of(value[0])) if isinstance(value, Array) else ()


def entries(value: Value) -> list[Value]:
    """Row by row. A number is its one entry."""
    return [x for part in value for x in entries(part)] if isinstance(value, Array) else [value]


def filled(shape: Shape, source: Iterator[Value]) -> Value:
    return array([filled(shape[1:], source) for _ in range(shape[0])]) if shape else next(source)


def mapped(function: Callable[[Value], Value], value: Value) -> Value:
    return array([mapped(function, part) for part in value]) if isinstance(value, Array) else function(value)


def difference(left: Value, right: Value) -> Value:
    """An array may be compared with the number 0."""
    if isinstance(left, Array) == isinstance(right, Array):
        return left - right
    return left if isinstance(left, Array) else -right


def times(left: Value, right: Value) -> Value:
    if not isinstance(left, Array):
        return mapped(lambda x: left * x, right)
    if not isinstance(right, Array):
        return times(right, left)
    if isinstance(right[0], Array):
        return transposed(array(times(left, column) for column in transposed(right)))
    return array(dot(row, right) for row in left)


def dot(left: Value, right: Value) -> Value:
    return sum(map(dot, left, right), ZERO) if isinstance(left, Array) else left * right


def transposed(matrix: Array) -> Array:
    return array(map(Array, zip(*matrix, strict=True)))


def identity(size: int) -> Array:
    return array(array(fmpq(int(i == j)) for j in range(size)) for i in range(size))


def norm(region: Region, value: Value, order: Value = 2) -> Value:
    if order == 2 and isinstance(value, Array):
        return region.power(dot(value, value), HALF)
    if region.sign(order - ONE) < 0:
        raise NoValue("a norm of order below 1")
    powers = (region.power(x * region.sign(x), order + ZERO) for x in entries(value))
    return region.power(sum(powers, ZERO), region.divide(ONE, order + ZERO))


def inverse(region: Region, matrix: Array) -> Array:
    """By Gauss-Jordan elimination."""
    size = len(matrix)
    rows = [array([*row, *unit]) for row, unit in zip(matrix, identity(size), strict=True)]
    for k in range(size):
        place = next((i for i in range(k, size) if region.sign(rows[i][k])), None)
        if place is None:
            raise NoValue("the inverse of a singular matrix")
        rows[k], rows[place] = rows[place], rows[k]
        pivot = times(region.divide(ONE, rows[k][k]), rows[k])
        rows = [pivot if i == k else row - times(row[k], pivot) for i, row in enumerate(rows)]
    return array(Array(row.parts[size:]) for row in rows)


def is_zero(region: Region, value: Value) -> bool:
    return not any(map(region.sign, entries(value)))


def is_nonnegative_form(region: Region, rows: Sequence[Array]) -> bool:
    """Whether a symmetric matrix is positive semidefinite: by its Schur complements."""
    while rows:
        first, *others = rows
        side = region.sign(first[0])
        if side < 0 or (side == 0 and not is_zero(region, first)):
            return False
        cleared = (times(first[0], row) - times(row[0], first) if side else row for row in others)
        rows = [Array(row.parts[1:]) for row in cleared]
    return True


def operator_norm(region: Region, matrix: Array) -> Value:
    if 1 in shape_of(matrix):
        return norm(region, matrix)
    gram = times(transposed(matrix), matrix)
    if any(isinstance(x, Term) for x in entries(gram)):
        raise Unknown("the operator norm is computed for rational matrices only")
    largest = ZERO
    for factor, _ in fmpq_mat([list(row) for row in gram]).charpoly().factor()[1]:
        root = -factor[0] / factor[1] if factor.degree() == 1 else terms.real_root(factor, factor.degree() - 1)
        largest = root if region.sign(root - largest) > 0 else largest
    return region.power(largest, HALF)


def solution(region: Region, rows: list[Array]) -> list[tuple[int, Value]]:
    """The unknowns that need not be 0, by place. The last column is the right side. Rows that clash are ignored."""
    pivots: dict[int, Array] = {}
    for row in rows:
        for column, pivot in pivots.items():
            row -= times(row[column], pivot)
        if (first := next((k for k in range(len(row) - 1) if region.sign(row[k])), None)) is not None:
            row = times(region.divide(ONE, row[first]), row)
            pivots = {column: pivot - times(pivot[first], row) for column, pivot in pivots.items()} | {first: row}
    return [(column, pivot[-1]) for column, pivot in pivots.items()]
