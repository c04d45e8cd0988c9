"""Parities: one that fits, by elimination over GF(2), and the one with the fewest errors, by information sets."""

import random
from collections.abc import Callable, Collection, Iterable
from functools import reduce
from itertools import combinations, count, islice
from math import comb
from operator import xor

import numpy as np

from hardcheck.kernel.evidence import Json
from hardcheck.kernel.learning.data import odd_sets, row_bits, sign_columns
from hardcheck.kernel.learning.listings import systematic
from hardcheck.problems.data import DataSet
from hardcheck.problems.networks import Parity

from .boolean import bits_of, members_of
from .cores import SubsetCores
from .cover import CoverTree
from .minimize import Minimizer
from .pacing import Deadline, Search, after, weighted
from .points import Floats, Mask, Points

_SLICE = 5000


class _Equations:
    """Bit 0 of a row's equation is its label, and bit j its column j."""

    def __init__(self, data: DataSet) -> None:
        self._data, self.odd = data, odd_sets(data)
        self.bits = [bits_of(odd) << 1 | (label == -1) for odd, label in zip(self.odd, data.labels, strict=True)]

    def solve(self, rows: Iterable[int]) -> int | list[int]:
        """The columns of a parity that fits, as bits from 1, or else rows that add up to 0 = 1."""
        pivots: dict[int, tuple[int, int]] = {}
        basis: list[int] = []
        for row in rows:
            equation, sources = self.bits[row], 1 << len(basis)
            while (top := equation.bit_length() - 1) in pivots:
                equation, sources = equation ^ pivots[top][0], sources ^ pivots[top][1]
            if equation:
                basis.append(row)
                pivots[top] = equation, sources
            if equation == 1:
                return [basis[source] for source in members_of(sources)]
        solution = 1
        for column in sorted(pivots):
            solution |= (pivots[column][0] & solution).bit_count() % 2 << column
        return solution

    def basis(self, rows: Iterable[int], rank: int | None = None) -> list[int]:
        """The first rows that determine all the others."""
        pivots: dict[int, int] = {}
        basis: list[int] = []
        for row in rows:
            if len(basis) == rank:
                break
            equation = self.bits[row] >> 1
            while (top := equation.bit_length()) in pivots:
                equation ^= pivots[top]
            if equation:
                basis.append(row)
                pivots[top] = equation
        return basis

    def parity(self, solution: int) -> Parity:
        return Parity(tuple(members_of(solution)[1:]), frozenset(column + 1 for column in sign_columns(self._data)))


def fit_parity(data: DataSet) -> Parity | list[Json]:
    equations = _Equations(data)
    found = equations.solve(range(len(data.rows)))
    return equations.parity(found) if isinstance(found, int) else [{"rows": [row + 1 for row in found]}]


class _Subsets:
    """Fits a parity to some of the points."""

    def __init__(self, equations: _Equations, points: Points) -> None:
        self._equations, self._rows = equations, np.array(points.rows)
        self._random = np.random.default_rng(0)

    def fit(self, wanted: Mask) -> Search[int | None]:
        self._wanted = np.flatnonzero(wanted)
        found = self._equations.solve(self._rows[self._wanted].tolist())
        yield 20 + 2 * len(self._wanted)
        return found if isinstance(found, int) else None

    def core(self, cost: Floats) -> Search[list[int]]:
        """The lightest of a few, since each order of the points gives another."""
        cores = []
        for _ in range(4):
            keys = cost[self._wanted] + 0.05 * self._random.random(len(self._wanted))
            rows = self._equations.solve(self._rows[self._wanted[keys.argsort()]].tolist())
            cores.append(np.searchsorted(self._rows, rows))
            yield 30 + len(self._wanted)
        lightest: list[int] = min(cores, key=lambda core: (cost[core] + 0.01).sum()).tolist()
        return lightest

    def refutation(self, deadline: Deadline, within: Collection[int]) -> Json:
        return {"rows": (self._rows[sorted(within)] + 1).tolist()}


class _InformationSets:
    """Lists the parities that make 0, 1, 2, ... errors on each of some nearly disjoint bases of the rows."""

    def __init__(self, data: DataSet, equations: _Equations, offer: Callable[[int], None]) -> None:
        self._equations, self._offer, self._count = equations, offer, len(data.rows)
        self._words = [*row_bits(equations.odd).values(), bits_of(r for r, y in enumerate(data.labels) if y == -1)]
        self._rank = len(equations.basis(range(self._count)))
        # By its place, each basis that has been listed, and up to how many errors.
        self._listed: dict[int, tuple[list[int], int]] = {}
        self.bound = 0

    def _bases(self) -> Iterable[tuple[list[int], int]]:
        """Each basis, and how many of its rows earlier ones hold."""
        fresh, used = dict.fromkeys(range(self._count)), list[int]()
        while True:
            rows = self._equations.basis((row for group in (fresh, used) for row in group), self._rank)
            new = [row for row in rows if row in fresh]
            yield rows, len(rows) - len(new)
            if not new:
                return
            used += new
            for row in new:
                del fresh[row]

    def _list(self, rows: list[int], errors: int, best: Callable[[], int]) -> Search[None]:
        *flips, word = systematic(self._words, rows)
        length = 1 + self._count / 1000
        yield 10 + len(self._words) * len(rows) * length / 10
        words = (reduce(xor, some, word) for some in combinations(flips, errors))
        while chunk := list(islice(words, int(_SLICE / length) + 1)):
            if (nearest := min(chunk, key=int.bit_count)).bit_count() < best():
                self._offer(nearest)
            yield len(chunk) * length * (1 + errors) / 15

    def grow(self, best: Callable[[], int]) -> Search[None]:
        bases = list(islice(self._bases(), best() + 1))
        yield self._count
        for errors in count():
            # Listing every parity once may be less work than going on.
            everything = 2**self._rank <= len(bases) * (comb(self._rank, errors) + self._rank**2 / 2)
            if everything or errors >= self._rank:
                for size in range(self._rank + 1):
                    yield from self._list(bases[0][0], size, best)
                self._listed, self.bound = {0: (bases[0][0], self._rank)}, best()
                return
            for place, (rows, overlap) in enumerate(bases):
                if errors >= overlap:
                    for size in range(errors if place in self._listed else 0, errors + 1):
                        yield from self._list(rows, size, best)
                    self._listed[place], self.bound = (rows, errors), self.bound + 1
                    if self.bound >= best():
                        return

    def wander(self, best: Callable[[], int]) -> Search[None]:
        """Lee and Brickell's decoding: some random basis holds few errors of the best parity."""
        rng, rows = random.Random(0), list(range(self._count))
        while True:
            rng.shuffle(rows)
            basis = self._equations.basis(rows, self._rank)
            yield self._count / 2 + self._rank**2 / 10
            for errors in range(3):
                yield from self._list(basis, errors, best)

    def proof(self, bound: int) -> Json:
        return {"sets": [[[row + 1 for row in rows], most] for _, (rows, most) in sorted(self._listed.items())]}


class ParityMinimizer(Minimizer):
    def __init__(self, data: DataSet) -> None:
        self._equations, points = _Equations(data), Points(data)
        self.errors = len(data.rows) + 1
        self._offer(1)
        self._sets = _InformationSets(data, self._equations, self._offer_errors)
        self._tree = CoverTree(points, SubsetCores(_Subsets(self._equations, points), self._offer))
        self._sides = [[self._tree, self._sets]]

    def _offer(self, solution: int) -> None:
        errors = sum((equation & solution).bit_count() % 2 for equation in self._equations.bits)
        if errors < self.errors:
            self.errors, self._solution = errors, solution

    def _offer_errors(self, wrong: int) -> None:
        solution = self._equations.solve(members_of(wrong ^ (1 << len(self._equations.bits)) - 1))
        assert isinstance(solution, int)
        self._offer(solution)

    def hypothesis(self) -> Parity:
        return self._equations.parity(self._solution)

    def searches(self) -> list[Search[None]]:
        wandering = weighted(self._sets.wander(lambda: self.errors), 6)
        return [self._grow(self._sets), after(20_000, weighted(self._grow(self._tree), 2)), after(20_000, wandering)]
