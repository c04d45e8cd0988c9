"""A linear dependence between columns of polynomials: find its support modulo a prime, then solve that exactly."""

import random
from collections.abc import Hashable, Mapping, Sequence
from functools import reduce

from flint import fmpq, nmod_mat

from . import clock
from .algebra import Poly

PRIME = 2**61 - 1
Column = Mapping[Hashable, Poly]


class Sample:
    """The values of polynomials at one fixed pseudo-random point, modulo PRIME."""

    def __init__(self, size: int) -> None:
        generator = random.Random(size)
        self._point = [fmpq(generator.randrange(2**20, 2**30)) for _ in range(size)]

    def __call__(self, poly: Poly) -> int:
        value = poly(*self._point)
        return int(value.p) * pow(int(value.q), -1, PRIME) % PRIME


def support(columns: Sequence[Mapping[Hashable, int]]) -> tuple[list[int], list[Hashable]] | None:
    """If the last column depends on the others: the earliest columns that show it, and enough rows to solve for it."""
    keys = list(dict.fromkeys(key for column in columns for key in column))
    rows = {key: place for place, key in enumerate(keys)}
    last = len(columns) - 1
    matrix = nmod_mat(len(keys), len(columns), PRIME)
    for place, column in enumerate(columns):
        for key, value in column.items():
            matrix[rows[key], place] = value
    echelon, pivots = _echelon(matrix)
    if last in pivots:
        return None
    used = [pivot for row, pivot in enumerate(pivots) if echelon[row, last] != 0]
    keys.sort(key=lambda key: sum(key in columns[place] for place in used))
    transposed = nmod_mat(len(used), len(keys), [columns[place].get(key, 0) for place in used for key in keys], PRIME)
    return [*used, last], [keys[pivot] for pivot in _echelon(transposed)[1]]


def _echelon(matrix: nmod_mat) -> tuple[nmod_mat, list[int]]:
    echelon, rank = matrix.rref()
    pivots, place = [], 0
    for row in range(rank):
        while echelon[row, place] == 0:
            place += 1
        pivots.append(place)
    return echelon, pivots


def dependence(columns: Sequence[Column], keys: Sequence[Hashable], one: Poly) -> list[Poly]:
    """Coprime weights with which the columns add up to 0 in the rows `keys`, whose rank is their number less 1."""
    rows = [
        _primitive({place: column[key] for place, column in enumerate(columns) if key in column and column[key] != 0})
        for key in keys
    ]
    last, eliminated = len(columns) - 1, []
    while rows:
        clock.check()
        heights = [sum(place in row for row in rows) for place in range(last)]
        _, index, place = min(
            (((len(row) - 1) * (heights[place] - 1) + 1) * len(entry), index, place)
            for index, row in enumerate(rows)
            for place, entry in row.items()
            if place != last
        )
        pivot = rows.pop(index)
        eliminated.append((place, pivot))
        rows = [_eliminate(row, pivot, place) if place in row else row for row in rows]
    weights = {last: one}
    for place, row in reversed(eliminated):
        clock.check()
        rest = sum((entry * weights[other] for other, entry in row.items() if other != place), one * 0)
        common = rest.gcd(row[place])
        scale = row[place] / common
        weights = {other: weight * scale for other, weight in weights.items()} | {place: -rest / common}
    lead = weights[last].leading_coefficient()
    return [weights[place] / lead for place in range(last + 1)]


def _eliminate(row: dict[int, Poly], pivot: dict[int, Poly], place: int) -> dict[int, Poly]:
    clock.check()
    common = row[place].gcd(pivot[place])
    own, other = pivot[place] / common, row[place] / common
    combined = {each: row.get(each, 0) * own - pivot.get(each, 0) * other for each in {**row, **pivot} if each != place}
    return _primitive({each: entry for each, entry in combined.items() if not entry.is_zero()})


def _primitive(row: dict[int, Poly]) -> dict[int, Poly]:
    common = reduce(lambda left, right: left if left.is_constant() else left.gcd(right), sorted(row.values(), key=len))
    return {place: entry / common for place, entry in row.items()}
