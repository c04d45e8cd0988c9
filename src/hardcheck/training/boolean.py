"""Learners for DNF and CNF formulas. Each returns a hypothesis that fits, or a list of one refutation."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations
from math import comb
from operator import and_, or_

from hardcheck.kernel.evidence import Json, number_text
from hardcheck.kernel.learning.data import truth_sets
from hardcheck.kernel.learning.refutations import dnf_clauses
from hardcheck.problems.data import DataSet
from hardcheck.problems.networks import CNF, DNF
from hardcheck.runtime.errors import InputError

from . import sat
from .pacing import Deadline
from .sharing import leading_rows

MAX_CLAUSES = 10_000_000
# Pairs of positive rows that are tried for a clique, on which the symmetry of the terms is broken.
_CLIQUE_ROWS = 150


def bits_of(members: Iterable[int]) -> int:
    return sum(1 << member for member in members)


def members_of(bits: int) -> list[int]:
    return [place for place, digit in enumerate(reversed(f"{bits:b}")) if digit == "1"]


def _rows_by_literal(true: Sequence[frozenset[int]], rows: Iterable[int], dimension: int) -> dict[int, int]:
    """For each signed column, the rows among `rows` on which it holds, as the bits of an integer."""
    holds, everyone = dict.fromkeys(range(1, dimension + 1), 0), 0
    for row in rows:
        everyone |= 1 << row
        for column in true[row]:
            holds[column + 1] |= 1 << row
    return holds | {-column: everyone ^ bits for column, bits in holds.items()}


def _class(data: DataSet, label: int) -> list[int]:
    return [row for row, own in enumerate(data.labels) if own == label]


def fit_dnf(data: DataSet, terms: int, deadline: Deadline) -> DNF | list[Json]:
    """Proper learning of K terms, by SAT. It is NP-hard for K >= 2."""
    true, positives, negatives = truth_sets(data), _class(data, 1), _class(data, -1)
    passing, all_negatives = _rows_by_literal(true, negatives, data.dimension), bits_of(negatives)

    def common(rows: Sequence[int]) -> list[int]:
        some, every = (reduce(operation, (true[row] for row in rows)) for operation in (or_, and_))
        return [j + 1 for j in sorted(every)] + [-j - 1 for j in range(data.dimension) if j not in some]

    def accepts_negative(term: Iterable[int]) -> bool:
        return bool(reduce(and_, map(passing.__getitem__, term), all_negatives))

    clashes = [pair for pair in combinations(positives[:_CLIQUE_ROWS], 2) if accepts_negative(common(pair))]
    order = [row + 1 for row in leading_rows([*clashes, *([row] for row in positives)], terms)]
    clauses = dnf_clauses(data, terms, order)
    found = deadline.finish(sat.solve(clauses))
    if isinstance(found, sat.Refutation):
        return [{"order": order, "steps": found.steps(len(clauses))}]

    units = min(terms, len(positives))
    shares: dict[int, list[int]] = {}
    for row in positives:
        first = (2 * data.dimension + row) * units + 1
        shares.setdefault(next(unit for unit in range(units) if first + unit in found), []).append(row)
    formula = []
    for rows in shares.values():
        # Of the literals that these rows have in common, keep those that reject the most negative rows still left.
        candidates, term, left = common(rows), [], all_negatives
        while left:
            term.append(min(((passing[literal] & left).bit_count(), literal) for literal in candidates)[1])
            left &= passing[term[-1]]
        formula.append(tuple(sorted(term, key=abs)))
    return DNF(tuple(dict.fromkeys(formula)))


def clause_count(dimension: int, width: int) -> int:
    """The clauses on exactly min(K, d) distinct columns, from which the elimination starts."""
    width = min(width, dimension)
    return int(2**width) * comb(dimension, width)


def sample_bound(dimension: int, width: int) -> dict[str, Json]:
    """Occam's bound: (M ln 2 + ln(1/delta)) / epsilon rows suffice for the AND of any of M clauses."""
    epsilon, delta, clauses = Fraction(1, 10), Fraction(1, 20), clause_count(dimension, width)
    # Both logarithms are rounded up, so the bound stays valid.
    rows = -(-(clauses * Fraction("0.6931471806") + Fraction("2.9957322736")) // epsilon)
    return {"clauses": clauses, "epsilon": number_text(epsilon), "delta": number_text(delta), "rows": rows}


def fit_cnf(data: DataSet, width: int, deadline: Deadline) -> CNF | list[Json]:
    """Valiant's elimination: keep each clause of at most K literals that no positive row falsifies.

    A clause is left out when a part of it is kept, which changes no value.
    """
    if clause_count(data.dimension, width) > MAX_CLAUSES:
        raise InputError(f"cnf:{width} on {data.dimension} columns passes the limit of 10 million clauses")
    true, positives = truth_sets(data), bits_of(_class(data, 1))
    holds = _rows_by_literal(true, range(len(true)), data.dimension)
    everyone = (1 << len(true)) - 1

    def falsifying(clause: Iterable[int]) -> int:
        return reduce(and_, (holds[-literal] for literal in clause), everyone)

    def survivors(clause: tuple[int, ...], rows: int) -> Iterator[tuple[int, ...]]:
        if not rows:
            if all(falsifying(set(clause) - {literal}) & positives for literal in clause):
                yield clause
        elif len(clause) < width:
            deadline.check()
            for column in range(abs(clause[-1]) + 1 if clause else 1, data.dimension + 1):
                for literal in (column, -column):
                    if (left := rows & holds[-literal]) != rows:
                        yield from survivors((*clause, literal), left)

    clauses = tuple(survivors((), positives))
    accepted = everyone & ~positives & ~reduce(or_, map(falsifying, clauses), 0)
    return [{"row": members_of(accepted)[0] + 1}] if accepted else CNF(clauses)
