"""The DNF with the fewest errors. Cores bound them when they are few, and a listing of terms when K is small."""

import random
from collections.abc import Callable, Collection, Sequence
from functools import reduce
from itertools import count
from operator import and_, itemgetter, or_

import numpy as np
from pysat.solvers import Cadical195

from hardcheck.kernel.evidence import Json
from hardcheck.kernel.learning.data import row_bits, truth_sets
from hardcheck.kernel.learning.listings import Term, better_terms
from hardcheck.kernel.learning.refutations import dnf_clauses
from hardcheck.problems.data import DataSet
from hardcheck.problems.networks import DNF

from . import sat
from .boolean import bits_of, fit_dnf, members_of
from .cores import SubsetCores
from .cover import CoverTree
from .minimize import Minimizer
from .pacing import Deadline, Search, after, weighted
from .points import Floats, Mask, Points

Terms = Sequence[Term]
_STEPS_PER_TURN = 200
# With more terms than this, a listing never ends.
_MAX_LISTED = 12


def _part(data: DataSet, rows: Sequence[int]) -> DataSet:
    return DataSet(data.dimension, tuple(data.rows[row] for row in rows), tuple(data.labels[row] for row in rows))


class _Subsets:
    """Fits K terms to some of the points. A point's clauses join the solver once a formula has missed it."""

    def __init__(self, data: DataSet, points: Points, terms: int, wrong: Callable[[Terms], int]) -> None:
        self._data, self._rows, self._wrong = _part(data, points.rows), points.rows, wrong
        self._terms = min(terms, self._data.labels.count(1))
        self._solver = Cadical195()
        self._clauses: list[list[tuple[int, ...]]] = []
        self._first_switch = (2 * data.dimension + len(points)) * self._terms + 1
        clauses = iter(dnf_clauses(self._data, terms, []).values())
        for label in self._data.labels:
            size = self._terms if label == -1 else 1 + self._terms * data.dimension
            self._clauses.append([next(clauses) for _ in range(size)])
        self._loaded = np.zeros(len(points), dtype=bool)

    def fit(self, wanted: Mask) -> Search[Terms | None]:
        switches = np.arange(len(wanted)) + self._first_switch
        while (yield from sat.decide(self._solver, switches[wanted & self._loaded].tolist())):
            true = {literal for literal in self._solver.get_model() or () if literal > 0}
            literals = [sign * column for column in range(1, self._data.dimension + 1) for sign in (1, -1)]
            formula = [
                tuple(literal for place, literal in enumerate(literals) if place * self._terms + term in true)
                for term in range(1, self._terms + 1)
            ]
            wrong = self._wrong(formula)
            missed = [point for point in np.flatnonzero(wanted).tolist() if wrong >> self._rows[point] & 1]
            yield 100 + len(self._rows) + self._solver.nof_vars()
            if not missed:
                return formula
            for point in missed[:: len(missed) // 4 + 1]:
                self._loaded[point] = True
                for clause in self._clauses[point]:
                    self._solver.add_clause([*clause, -self._first_switch - point])
        return None

    def core(self, cost: Floats) -> Search[list[int]]:
        core = yield from sat.shrunk_core(self._solver, lambda switch: cost[switch - self._first_switch])
        return [switch - self._first_switch for switch in core]

    def refutation(self, deadline: Deadline, within: Collection[int]) -> Json:
        points = sorted(within)
        found = fit_dnf(_part(self._data, points), self._terms, deadline)
        assert isinstance(found, list), "the same rows have been refuted once already"
        return {"rows": [self._rows[point] + 1 for point in points], **found[0]}


class DNFMinimizer(Minimizer):
    def __init__(self, data: DataSet, terms: int) -> None:
        true, points = row_bits(truth_sets(data)), Points(data)
        self._terms, self._everyone = terms, (1 << len(data.rows)) - 1
        self._holds = {s * (j + 1): true[j] ^ (s < 0) * self._everyone for j in range(data.dimension) for s in (1, -1)}
        self._positives = bits_of(row for row, label in enumerate(data.labels) if label == 1)
        self._negatives = self._everyone ^ self._positives
        self._formula: Terms = ()
        self.errors = self._positives.bit_count()
        self._offer([()])
        self._tree = CoverTree(points, SubsetCores(_Subsets(data, points, terms, self._wrong), self._offer))
        self._sides = [[self._tree, self]]
        self.bound = 0

    def _accepted(self, formula: Terms) -> int:
        return reduce(or_, (reduce(and_, map(self._holds.__getitem__, term), self._everyone) for term in formula), 0)

    def _wrong(self, formula: Terms) -> int:
        return self._accepted(formula) ^ self._positives

    def _offer(self, formula: Terms) -> None:
        if (errors := self._wrong(formula).bit_count()) < self.errors:
            self.errors, self._formula = errors, formula

    def hypothesis(self) -> DNF:
        """Without the terms and literals that do no good."""
        formula = list(self._formula)
        for place in reversed(range(len(formula))):
            others = formula[:place] + formula[place + 1 :]
            for literal in (None, *formula[place]):
                shorter = others if literal is None else [*others, tuple(x for x in formula[place] if x != literal)]
                if (errors := self._wrong(shorter).bit_count()) <= self.errors:
                    self.errors, formula[place : place + 1] = errors, shorter[len(others) :]
                    if literal is None:
                        break
        self._formula = formula
        return DNF(tuple(tuple(sorted(term, key=abs)) for term in formula))

    def searches(self) -> list[Search[None]]:
        if not self._holds:  # With no column, no term is false, so the clauses cannot stand for the empty formula.
            return [self._grow(self)]
        searches = [self._climb(), after(20_000, self._grow(self._tree))]
        return searches + [after(3000, self._grow(self))] * (self._terms <= _MAX_LISTED)

    def _climb(self) -> Search[None]:
        """Local search: grow one term afresh, from some literals of a positive row that the other terms miss."""
        rng, formula = random.Random(0), list[Term]()
        size, errors = max(1, min(self._terms, self._positives.bit_count())), self._positives.bit_count()
        for turn in count():
            others = formula if len(formula) < size else rng.sample(formula, size - 1)
            free = self._everyone ^ self._accepted(others)
            row = rng.choice(members_of(self._positives & free) or [0])
            own = [literal for literal, rows in self._holds.items() if rows >> row & 1]
            start = tuple(rng.sample(own, min(len(own), rng.choice((0, 1, 2, 4, 30)))))
            term = yield from weighted(self._improved(start, own, free), min(1 + turn / 30, 8))
            changed = self._wrong([*others, term]).bit_count()
            if changed <= errors or len(formula) < size or rng.random() < 0.2:
                formula, errors = [*others, term], changed
                self._offer(formula)

    def _improved(self, term: Term, literals: Sequence[int], free: int) -> Search[Term]:
        """Add, drop or swap a literal for as long as that gains on the `free` rows, or shortens the term."""
        positives, negatives = self._positives & free, self._negatives & free
        while True:
            moves = []
            for start in [term, *(term[:k] + term[k + 1 :] for k in range(len(term)))]:
                hit, wrong = (rows := self._accepted([start])) & positives, rows & negatives
                moves.append(((hit.bit_count() - wrong.bit_count(), -len(start)), start))
                for literal in literals if len(term) < 8 or start is term else ():
                    gain = (hit & self._holds[literal]).bit_count() - (wrong & self._holds[literal]).bit_count()
                    moves.append(((gain, -len(start) - 1), (*start, literal)))
            yield 20 + (len(moves) + len(term) ** 2 / 8) * (0.4 + free.bit_length() / 3000) + free.bit_length() / 30
            score, term = max(moves, key=itemgetter(0))
            if score == moves[0][0]:
                return term

    def grow(self, best: Callable[[], int]) -> Search[None]:
        """List all formulas below a rising number of errors. It rises in steps that about triple the work."""
        step, last, literals = 1, 0, list(self._holds.items())
        while self.bound < best():
            target, steps = min(self.bound + step, best()), 0
            listing = better_terms(literals, self._positives, self._negatives, self._terms, target)
            for steps, found in enumerate(listing):
                if found is not None:
                    self._offer(found)
                if target > best():
                    break
                if not steps % _STEPS_PER_TURN:
                    yield _STEPS_PER_TURN * (1 + len(literals) / 30) * (1 + self._everyone.bit_length() / 2000)
            else:
                self.bound = target
                step = 2 * step if steps < 2 * last + 500 else max(1, step // 2) if steps > 5 * last else step
                last = steps
            yield 10

    def proof(self, bound: int) -> Json:
        return {"listing": True}
