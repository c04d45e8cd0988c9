"""A lower bound on errors, by branch and cut on the problem of meeting every core."""

from __future__ import annotations

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import numpy as np

from hardcheck.kernel.evidence import Json
from hardcheck.kernel.learning.bounds import packing_bound

from .cores import NEAR, Core, CoreFinder
from .pacing import Search
from .points import Floats, Points
from .separation import INFINITY, new_lp

_SCALE = 10**5
# How often a case looks for new cores before it is split.
_ROUNDS, _ROOT_ROUNDS = 1, 30


@dataclass
class _Case:
    """A node of the tree: which points are taken to be wrong or right, and the packing that bounds its errors."""

    wrong: dict[int, bool]
    packing: dict[str, Json]
    bound: int
    split: tuple[int, _Case, _Case] | None = None


class _Cover:
    """The LP that gives each point a share of blame, at least 1 in every core. Its duals are a packing of the cores."""

    def __init__(self, points: Points) -> None:
        self.cores: list[Core] = []
        self._numbers: dict[Core, int] = {}
        self._members = np.empty(0, dtype=np.intp)
        self._starts = np.empty(0, dtype=np.intp)
        self._in_lp: list[int] = []
        self._count = len(points)
        self._lp = new_lp()
        # The last variable meets every core, at a cost above any optimum, so that the LP is never infeasible.
        costs = np.append(points.counts, points.row_count + 1).astype(float)
        self._lp.addCols(len(costs), costs, np.zeros(len(costs)), np.ones(len(costs)), 0, [], [], [])

    def add(self, cores: list[Core]) -> None:
        for core in cores:
            if core not in self._numbers:
                self._numbers[core] = len(self.cores)
                self.cores.append(core)
                self._starts = np.append(self._starts, len(self._members))
                self._members = np.append(self._members, list(core))

    def solve(self, wrong: dict[int, bool]) -> tuple[Floats, dict[str, Json]]:
        lower, upper = np.zeros(self._count), np.ones(self._count)
        lower[list(wrong)] = upper[list(wrong)] = list(wrong.values())
        self._lp.changeColsBounds(self._count, np.arange(self._count), lower, upper)
        while True:
            self._lp.run()
            solution = self._lp.getSolution()
            blame = np.array(solution.col_value)
            if not self._enter_missed(blame):
                break
        weights = np.rint(np.array(solution.row_dual) * _SCALE).astype(int)
        used = np.flatnonzero(weights > 0)
        packing = {"cores": [self._in_lp[row] + 1 for row in used], "weights": weights[used].tolist(), "scale": _SCALE}
        if len(self._in_lp) > 2 * len(used) + 100:
            self._drop(np.flatnonzero(np.array(solution.row_value) > 1 + NEAR).tolist())
        return blame[:-1], packing

    def _enter_missed(self, blame: Floats) -> bool:
        """Only cores that have lately been missed are rows of the LP."""
        totals = np.add.reduceat(blame[self._members], self._starts) + blame[-1]
        totals[self._in_lp] = 1
        missed = np.flatnonzero(totals < 1 - NEAR)
        for number in missed[np.argsort(totals[missed], kind="stable")[:100]].tolist():
            members = [*self.cores[number], self._count]
            self._lp.addRow(1.0, INFINITY, len(members), members, np.ones(len(members)))
            self._in_lp.append(number)
        return bool(len(missed))

    def _drop(self, rows: list[int]) -> None:
        self._lp.deleteRows(len(rows), rows)
        self._in_lp = np.delete(self._in_lp, rows).tolist()


class CoverTree:
    """The weakest case is always the next to be worked on."""

    def __init__(self, points: Points, finder: CoreFinder) -> None:
        self._points, self._finder = points, finder
        self._costs = points.counts.tolist()
        self._cover = _Cover(points)
        self._root = _Case({}, {"cores": [], "weights": [], "scale": 1}, 0)
        self._open = [(0, 0, self._root)]
        self._serial = count(1)

    @property
    def bound(self) -> int:
        """The first case may be improving past the next weakest, which is one of its two children in the heap."""
        return min(case.bound for _, _, case in self._open[:3])

    def grow(self, best: Callable[[], int]) -> Search[None]:
        while self._open[0][0] < best():
            case = self._open[0][2]
            blame = yield from self._tighten(case, best)
            heapq.heappop(self._open)
            following = [case] if case.bound >= best() else self._split(case, blame)
            for child in following:
                heapq.heappush(self._open, (child.bound, -next(self._serial), child))
            yield 1000

    def _tighten(self, case: _Case, best: Callable[[], int]) -> Search[Floats]:
        rounds = 0
        while True:
            blame, packing = self._cover.solve(case.wrong)
            bound = packing_bound(self._costs, self._cover.cores, case.wrong, packing)
            if bound >= case.bound:
                case.packing, case.bound = packing, bound
            yield 1000 + 10 * len(packing["cores"])
            fractional = (np.minimum(blame, 1 - blame) > NEAR).any()
            if case.bound >= best() or (fractional and rounds >= (_ROUNDS if case.wrong else _ROOT_ROUNDS)):
                return blame
            cores = yield from self._finder.missed(blame)
            if not cores:
                return blame
            self._cover.add(cores)
            rounds += 1

    def _split(self, case: _Case, blame: Floats) -> list[_Case]:
        doubt = np.minimum(blame, 1 - blame) * self._points.counts
        doubt[list(case.wrong)] = -1
        point = int(doubt.argmax())
        wrong, right = (_Case({**case.wrong, point: value}, case.packing, case.bound) for value in (True, False))
        case.split = point, wrong, right
        return [right, wrong]

    def proof(self, bound: int) -> Json:
        """The top of the tree, down to the cases that reach `bound`."""
        numbers: dict[int, int] = {}
        tree: list[Json] = []
        pending = [self._root]
        while pending:
            case = pending.pop()
            if case.split and case.bound < bound:
                point, wrong, right = case.split
                tree.append(self._points.rows[point] + 1)
                pending += [right, wrong]
            else:
                cores = [numbers.setdefault(core, len(numbers) + 1) for core in case.packing["cores"]]
                tree.append({**case.packing, "cores": cores})
        return {"cores": [self._finder.refutation(self._cover.cores[core - 1]) for core in numbers], "tree": tree}
