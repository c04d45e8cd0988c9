"""Sparse regular systems of linear equations mod a prime."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from operator import mul
from random import Random
from typing import NamedTuple

from hardcheck.runtime.errors import InputError

_SWAPS = 2000
_DRAWS = 300


class Equation(NamedTuple):
    """The sum of factors[i] times the variable variables[i], counted from 1, is `right`."""

    variables: tuple[int, ...]
    factors: tuple[int, ...]
    right: int

    def violations(self, modulus: int) -> Iterator[tuple[int, ...]]:
        """The values of its variables that fail it."""
        for values in product(range(modulus), repeat=len(self.variables)):
            if (sum(map(mul, self.factors, values)) - self.right) % modulus:
                yield values


class System(NamedTuple):
    """`witness` is a solution if there is one. Otherwise it holds multipliers that sum the equations to 0 = 1."""

    equations: list[Equation]
    witness: list[int]


def singular_system(size: int, modulus: int, solvable: bool, rng: Random) -> System:
    """A square system with three variables in each equation, and each variable in three.

    The matrix is drawn before the answer is looked at. The right side is uniform in its column space, or outside it.
    """
    groups, factors, null = _singular_matrix(size, modulus, rng)
    hidden = [rng.randrange(modulus) for _ in range(size)]
    rights = [
        sum(a * hidden[v - 1] for a, v in zip(*terms, strict=True)) for terms in zip(factors, groups, strict=True)
    ]
    if not solvable:
        rights[next(row for row in range(size) if null[row])] += rng.randrange(1, modulus)
    equations = list(map(Equation, groups, factors, (right % modulus for right in rights)))
    return System(equations, hidden if solvable else null)


def _singular_matrix(
    size: int, modulus: int, rng: Random
) -> tuple[list[tuple[int, ...]], list[tuple[int, ...]], list[int]]:
    """Each row's columns and entries, and the one dependency among the rows.

    More dependencies would give a yes more solutions, and one among few rows would give a no a small core.
    """
    from flint import nmod_mat

    for _ in range(_DRAWS):
        groups = regular_groups(size, 3, 3, rng)
        factors = [tuple(rng.choices(range(1, modulus), k=3)) for _ in groups]
        transpose = nmod_mat(size, size, modulus)
        for row, group in enumerate(groups):
            for variable, factor in zip(group, factors[row], strict=True):
                transpose[variable - 1, row] = factor
        basis, nullity = transpose.nullspace()
        null = [int(basis[row, 0]) for row in range(size)]
        if nullity == 1 and 2 * null.count(0) <= size:
            return groups, factors, null
    raise InputError(f"none of {_DRAWS} matrices of size {size} had just one dependency mod {modulus}; raise --size")


def regular_groups(variables: int, uses: int, width: int, rng: Random) -> list[tuple[int, ...]]:
    """Deal `uses` copies of each variable into groups of `width` different ones. The last group may be smaller.

    Two groups that share two variables make a short cycle, which solvers exploit. Random swaps remove these too,
    unless the system is too small to do without.
    """
    groups: list[list[int]] = []
    while not groups or any(len(set(group)) < len(group) for group in groups):
        copies = rng.sample(list(range(1, variables + 1)) * uses, variables * uses)
        groups = [copies[start : start + width] for start in range(0, len(copies), width)]
    pairs = Counter(pair for group in groups for pair in _pairs(group))
    for _ in range(_SWAPS):
        crowded = [group for group in groups if any(pairs[pair] > 1 for pair in _pairs(group))]
        if not crowded:
            break
        one, other = rng.choice(crowded), rng.choice(groups)
        i, j = rng.randrange(len(one)), rng.randrange(len(other))
        if one[i] not in other and other[j] not in one:
            pairs.subtract([*_pairs(one), *_pairs(other)])
            one[i], other[j] = other[j], one[i]
            pairs.update([*_pairs(one), *_pairs(other)])
    return sorted(tuple(sorted(group)) for group in groups)


def _pairs(group: Sequence[int]) -> Iterator[tuple[int, int]]:
    return combinations(sorted(group), 2)
