"""Alignments and statistical dimensions of finite classes, straight from their definitions."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product

import networkx as nx
import numpy as np

from hardcheck.runtime.errors import InputError

from .descent import DETECTION, queries_needed
from .eigenvalue import Matrix, flint_matrix, fraction_matrix, largest_eigenvalue
from .spectrum import DIMENSION_BOUND
from .values import Bound, Interval, Number, at_least, between, distribution, exact, positive, proportion, whole

MAX_MEMBERS = 256
MAX_CELLS = 10**6
MAX_SDA_MEMBERS = 22
SZORENYI = "Szörényi's bound on the targets that one correlational query rules out"


def _rows(rows: Iterable[Iterable[Number]], name: str) -> Matrix:
    table = []
    for i, row in enumerate(rows, 1):
        if isinstance(row, str) or not isinstance(row, Iterable):
            raise InputError(f"{name} {i} must be a row of values, not {row!r}")
        table.append([exact(entry, f"{name} {i}") for entry in row])
        _check_size(i, len(table[0]))
    if not table or not table[0]:
        raise InputError(f"there must be at least one {name}, with at least one value")
    for i, row in enumerate(table, 1):
        if len(row) != len(table[0]):
            raise InputError(f"{name} {i} has {len(row)} values, but {name} 1 has {len(table[0])}")
    return table


def _check_size(members: int, points: int) -> None:
    if members > MAX_MEMBERS or members * points > MAX_CELLS:
        raise InputError(f"the class is past the limit of {MAX_MEMBERS} members and {MAX_CELLS:,} values")


def _gram(rows: Matrix, weights: list[Fraction]) -> Matrix:
    weighted = [[entry * weight for entry, weight in zip(row, weights, strict=True)] for row in rows]
    return fraction_matrix(flint_matrix(weighted) * flint_matrix(rows).transpose())


def _alignment(gram: Matrix, prior: list[Fraction]) -> Interval:
    if not any(map(any, gram)):
        raise InputError("every member equals the reference, so the alignment is infinite")
    top = largest_eigenvalue(gram, prior)
    return replace(between(1 / top.upper, 1 / top.lower), certificate=top.certificate)


def _largest_clique(gram: Matrix, members: Iterable[int], level: Fraction) -> int:
    """The most members whose inner products, off the diagonal, are at most `level` in size."""
    conflicts = nx.empty_graph(members)
    conflicts.add_edges_from((i, j) for i, j in combinations(conflicts, 2) if abs(gram[i][j]) > level)
    parts = (nx.complement(conflicts.subgraph(part)) for part in nx.connected_components(conflicts))
    return sum(nx.max_weight_clique(part, weight=None)[1] for part in parts)


class FiniteClass:
    """Real-valued targets on finitely many inputs, each given as the row of its values.

    `inputs` weighs the columns and `prior` the rows. Both are scaled to add up to 1, and are uniform unless given.

    >>> print(FiniteClass([[1, 1, -1, -1], [1, -1, 1, -1], [1, 1, 1, -1]]).alignment())
    about 1.7573593
    """

    def __init__(
        self,
        targets: Iterable[Iterable[Number]],
        *,
        inputs: Iterable[Number] | None = None,
        prior: Iterable[Number] | None = None,
    ) -> None:
        self._targets = _rows(targets, "target")
        self._inputs = distribution(inputs, len(self._targets[0]), "inputs")
        self._prior = distribution(prior, len(self._targets), "prior")
        self._gram = _gram(self._targets, self._inputs)

    @classmethod
    def parities(cls, dimension: int, degree: int | None = None) -> FiniteClass:
        """The parities of `degree` coordinates, or all parities, on the uniform hypercube.

        >>> FiniteClass.parities(5, 2).alignment().exact
        '10'
        """
        d = whole(dimension, "dimension", 1, 20)
        degrees = range(d + 1) if degree is None else [whole(degree, "degree", 0, d)]
        _check_size(sum(math.comb(d, k) for k in degrees), 2**d)
        supports = [support for k in degrees for support in combinations(range(d), k)]
        return cls([math.prod(x[i] for i in support) for x in product((1, -1), repeat=d)] for support in supports)

    def alignment(self, reference: Iterable[Number] | None = None) -> Interval:
        """1 / max E_h <phi, h - reference>^2 over unit phi. The reference is a row of values, zero unless given.

        The result's `certificate` encloses the eigenvalue whose reciprocal this is. The kernel has replayed it.

        >>> FiniteClass([[1, 1], [1, -1]]).alignment(reference=[1, 0]).exact
        '2'
        """
        if reference is None:
            return _alignment(self._gram, self._prior)
        centre = [exact(value, "the reference") for value in reference]
        if len(centre) != len(self._inputs):
            raise InputError(f"the reference has {len(centre)} values, but a target has {len(self._inputs)}")
        centred = [[value - mean for value, mean in zip(row, centre, strict=True)] for row in self._targets]
        return _alignment(_gram(centred, self._inputs), self._prior)

    def kernel_samples(self, error: Number) -> Bound:
        """The dimension bound: the samples that a kernel method needs for this mean squared error, relative to E h^2.

        >>> FiniteClass.parities(4).kernel_samples(error=0.25).value
        12
        """
        share, alignment = proportion(error, "error"), self.alignment()
        energy = sum(weight * self._gram[i][i] for i, weight in enumerate(self._prior))
        count = math.ceil((1 - share) * energy * alignment.lower)
        purpose = f"for relative error {share}, a kernel method"
        return at_least(count, "samples", purpose, DIMENSION_BOUND, alignment.certificate)

    def sq_dimension(self) -> int:
        """The largest N such that N targets have pairwise correlations of at most 1/N in size. Norms must be 1.

        >>> FiniteClass.parities(3).sq_dimension()
        8
        """
        self._require_unit_norms()
        members = range(len(self._gram))
        low, high = 1, len(members)
        while low < high:  # A family that serves for N serves for every smaller N.
            size = (low + high + 1) // 2
            found = _largest_clique(self._gram, members, Fraction(1, size)) >= size
            low, high = (size, high) if found else (low, size - 1)
        return low

    def szorenyi_queries(self, tolerance: Number) -> Bound:
        """Szörényi's bound, on the targets that witness the SQ dimension.

        >>> print(FiniteClass.parities(6).szorenyi_queries(tolerance=0.5))
        for squared error below 15/16 on every target, a CSQ learner of tolerance 1/2 needs at least 8 queries
        """
        return szorenyi_bound(self.sq_dimension(), positive(tolerance, "tolerance"))

    def against_random_labels(self) -> DetectionProblem:
        """Telling examples (x, h(x)) from examples whose label is a fair sign. Values must be 1 or -1.

        >>> FiniteClass.parities(3).against_random_labels().alignment().exact
        '8'
        """
        if any(abs(value) != 1 for row in self._targets for value in row):
            raise InputError("random labels are signs, so every value of every target must be 1 or -1")
        alternatives = (
            [mass * (value == label) for label in (1, -1) for value, mass in zip(row, self._inputs, strict=True)]
            for row in self._targets
        )
        return DetectionProblem(alternatives, null=self._inputs * 2, prior=self._prior)

    def _require_unit_norms(self) -> None:
        for i, row in enumerate(self._gram):
            if row[i] != 1:
                raise InputError(f"target {i + 1} has squared norm {row[i]}, but the SQ dimension needs norm 1")


def szorenyi_bound(size: int, tolerance: Fraction) -> Bound:
    """For `size` unit targets with correlations of at most 2/size: more than size * tolerance^2 / 2 - 1 queries."""
    error = max(Fraction(0), 1 - Fraction(4, size))
    count = math.floor(size * tolerance**2 / 2) if error else 0
    purpose = f"for squared error below {error} on every target, a CSQ learner of tolerance {tolerance}"
    return at_least(count, "queries", purpose, SZORENYI)


class DetectionProblem:
    """Telling any of several distributions on finitely many outcomes from a null distribution.

    Each row of masses is scaled to add up to 1. The masses of `null` are positive, and uniform unless given.

    >>> DetectionProblem([[3, 1], [1, 3]]).alignment().exact
    '4'
    """

    def __init__(
        self,
        alternatives: Iterable[Iterable[Number]],
        *,
        null: Iterable[Number] | None = None,
        prior: Iterable[Number] | None = None,
    ) -> None:
        rows = _rows(alternatives, "alternative")
        masses = distribution(null, len(rows[0]), "null")
        ratios = []
        for i, row in enumerate(rows, 1):
            if min(row) < 0 or not (mass := sum(row)):
                raise InputError(f"alternative {i} is no distribution: its masses must be at least 0, and not all 0")
            ratios.append([entry / mass / base - 1 for entry, base in zip(row, masses, strict=True)])
        self._gram = _gram(ratios, masses)
        self._prior = distribution(prior, len(rows), "prior")

    def alignment(self) -> Interval:
        """The SQ alignment: that of the likelihood ratios about 1, with its replayed `certificate`.

        >>> DetectionProblem([[1, 0], [0, 1]]).alignment().exact
        '1'
        """
        return _alignment(self._gram, self._prior)

    def queries(self, tolerance: Number) -> Bound:
        """The queries to STAT(tolerance) that a deterministic test needs, by the SQ alignment.

        >>> FiniteClass.parities(4).against_random_labels().queries(tolerance=0.5).value
        4
        """
        tau, alignment = positive(tolerance, "tolerance"), self.alignment()
        purpose = f"to tell every alternative from the null, a test that uses STAT({tau})"
        return at_least(queries_needed(alignment.lower, tau), "queries", purpose, DETECTION, alignment.certificate)

    def sda(self, level: Number) -> Fraction | None:
        """The statistical dimension with average correlation `level`; None if it is infinite.

        It is N/m, where m is the size of the largest subset whose mean |correlation|, diagonal included, is above
        `level`. Detection needs that many queries to STAT(sqrt(level)) or VSTAT(1/(3*level)).

        >>> FiniteClass.parities(3).against_random_labels().sda("3/10")
        Fraction(8, 3)
        """
        bar, size = positive(level, "level"), len(self._gram)
        if size > MAX_SDA_MEMBERS:
            raise InputError(f"the SDA looks at every subset, and has a limit of {MAX_SDA_MEMBERS} alternatives")
        scale = math.lcm(bar.denominator, *(entry.denominator for row in self._gram for entry in row))
        excess = [[int((abs(entry) - bar) * scale) for entry in row] for row in self._gram]
        kind = np.int64 if sum(abs(entry) for row in excess for entry in row) < 2**63 else object
        sums, sizes = np.zeros(1, kind), np.zeros(1, np.int8)  # Indexed by subsets of the members so far.
        for i, row in enumerate(excess):
            gains = np.array([row[i]], kind)
            for entry in row[:i]:
                gains = np.concatenate([gains, gains + 2 * entry])
            sums, sizes = np.concatenate([sums, sums + gains]), np.concatenate([sizes, sizes + 1])
        largest = int(sizes[sums > 0].max(initial=0))
        return Fraction(size, largest) if largest else None

    def sdc(self, gamma: Number, beta: Number) -> int:
        """The size of the largest subfamily with correlations at most `beta` on the diagonal and `gamma` off it.

        >>> FiniteClass.parities(3).against_random_labels().sdc(gamma=0, beta=1)
        8
        """
        ceiling = exact(beta, "beta")
        members = [i for i, row in enumerate(self._gram) if row[i] <= ceiling]
        return _largest_clique(self._gram, members, exact(gamma, "gamma"))
