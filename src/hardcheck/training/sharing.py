"""Sharing rows among K planes so that no plane takes a whole obstruction: the colouring of a hypergraph."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from pysat.solvers import Cadical195

from hardcheck.kernel.evidence import Json
from hardcheck.kernel.learning.refutations import sharing_clauses

from . import sat
from .pacing import Deadline, Search


def leading_rows(obstructions: Iterable[Sequence[int]], units: int) -> list[int]:
    """The K - 1 rows on which to break the symmetry of the units: a greedy clique, then the most constrained."""
    weight: defaultdict[int, float] = defaultdict(float)
    neighbours = defaultdict(list)
    for obstruction in obstructions:
        for row in obstruction:
            weight[row] += 0.5 ** len(obstruction)
            if len(obstruction) == 2:
                neighbours[row].append(sum(obstruction) - row)
    chosen: list[int] = []
    links: Counter[int] = Counter()
    while weight and len(chosen) < units - 1:
        chosen.append(max(weight, key=lambda row: (links[row], weight[row])))
        links.update(set(neighbours[chosen[-1]]))
        del weight[chosen[-1]]
    return chosen


def refute(
    count: int, planes: int, obstructions: Sequence[Sequence[int]], deadline: Deadline | None = None
) -> tuple[list[int], dict[str, Json]] | None:
    """The obstructions that a refutation needs, and its "order" and "steps" for just those. None if there is none.

    There are `count` rows, numbered from 0. The result does not depend on the clock.
    """
    order = [row + 1 for row in leading_rows(obstructions, planes)]
    found = (deadline or Deadline()).finish(sat.solve(sharing_clauses(count, planes, obstructions, order)))
    if not isinstance(found, sat.Refutation):
        return None
    kept = sorted({(clause - count - 1) // planes for clause in found.used() if clause > count})
    renumbered = {
        count + old * planes + plane: count + new * planes + plane
        for new, old in enumerate(kept)
        for plane in range(1, planes + 1)
    }
    return kept, {"order": order, "steps": found.steps(count + len(kept) * planes, renumbered)}


class Sharing:
    """The problem as it grows. The solver knows only of the rows that have been introduced.

    A row's switch is a variable that says that the row must be labelled correctly. Only with `switched` are they used.
    """

    def __init__(self, planes: int, switched: bool) -> None:
        self._planes = planes
        self._switched = switched
        self._solver = Cadical195()
        self._variables = 0
        self._first: dict[int, int] = {}
        self._switches: dict[int, int] = {}
        self._last_plane: dict[int, int] = {}

    def _unless_off(self, rows: Iterable[int]) -> list[int]:
        if not self._switched:
            return []
        for row in rows:
            if row not in self._switches:
                self._variables += 1
                self._switches[row] = self._variables
        return [-self._switches[row] for row in rows]

    def introduce(self, row: int, plane: int = 0) -> None:
        """Require that some plane takes `row`, and suggest one."""
        if row not in self._first:
            first = self._first[row] = self._variables + 1
            self._variables += self._planes
            self._last_plane[row] = plane
            reach = min(len(self._first), self._planes)
            self._solver.add_clause([*range(first, first + reach), *self._unless_off([row])])

    def forbid(self, outer: Sequence[int], inner: Sequence[int]) -> None:
        """No plane takes all of `outer`, as long as all of `inner` is inside."""
        for row in outer:
            self.introduce(row)
        escape = self._unless_off(inner)
        for plane in range(self._planes):
            self._solver.add_clause([-self._first[row] - plane for row in outer] + escape)

    def share(self, wanted: Sequence[bool]) -> Search[list[list[int]] | None]:
        """Each plane's share of the introduced rows that are wanted, or None if there is no way."""
        on = [switch for row, switch in self._switches.items() if wanted[row]]
        if not (yield from sat.decide(self._solver, on)):
            return None
        model = self._solver.get_model()
        model += [0] * (self._variables - len(model))
        shares: list[list[int]] = [[] for _ in range(self._planes)]
        for row, first in self._first.items():
            if wanted[row]:
                # A row stays with its plane if it may, which keeps that plane's LP warm.
                if model[first - 1 + self._last_plane[row]] <= 0:
                    self._last_plane[row] = next(c for c in range(self._planes) if model[first - 1 + c] > 0)
                shares[self._last_plane[row]].append(row)
        return shares

    def core(self, cost: Sequence[float]) -> Search[list[int]]:
        """After `share` has failed: switched rows that are enough for that, less any that can go, the costly first."""
        rows = {switch: row for row, switch in self._switches.items()}
        core = yield from sat.shrunk_core(self._solver, lambda switch: cost[rows[switch]])
        return sorted(rows[switch] for switch in core)
