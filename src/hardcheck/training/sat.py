"""CaDiCaL, in slices, and its refutations in the kernel's form."""

import tempfile
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import pysolvers
from pysat.solvers import Cadical195

from hardcheck.kernel.evidence import Json

from .pacing import Search

_CONFLICTS_PER_SLICE = 3000
_WORK_PER_CONFLICT = 30


def decide(solver: Any, assumptions: Sequence[int] = ()) -> Search[bool]:
    """CaDiCaL cannot be interrupted, so it runs on a budget of conflicts."""
    while True:
        solver.conf_budget(_CONFLICTS_PER_SLICE)
        satisfiable = solver.solve_limited(assumptions)
        if satisfiable is not None:
            return bool(satisfiable)
        yield _CONFLICTS_PER_SLICE * _WORK_PER_CONFLICT


def shrunk_core(solver: Any, cost: Callable[[int], float]) -> Search[list[int]]:
    """After `decide` has failed: assumptions that are enough for that, less any that can go, the costly first."""
    core = set(solver.get_core())
    for switch in sorted(core, key=cost, reverse=True):
        if switch in core and not (yield from decide(solver, sorted(core - {switch}))):
            core = set(solver.get_core())
        yield 30 + solver.nof_clauses() / 50
    return sorted(core)


@dataclass(frozen=True)
class Refutation:
    """The lemmas that the empty clause needs, each with its hints: a given clause's number, or -i for lemma i."""

    lemmas: Sequence[tuple[list[int], list[int]]]

    def used(self) -> set[int]:
        return {hint for _, hints in self.lemmas for hint in hints if hint > 0}

    def steps(self, last: int, renumbered: Mapping[int, int] | None = None) -> list[Json]:
        """The kernel's steps, for given clauses numbered up to `last`."""
        moved = renumbered or {}
        return [[clause, [last - h if h < 0 else moved.get(h, h) for h in hints]] for clause, hints in self.lemmas]


def solve(clauses: Mapping[int, Sequence[int]]) -> Search[frozenset[int] | Refutation]:
    """The true variables of a model of some numbered clauses, or their refutation."""
    if not all(clauses.values()):
        return Refutation([([], [min(clauses, key=lambda key: len(clauses[key]))])])
    with Cadical195() as solver:
        # python-sat offers only DRAT. These are its own calls for that, after the options that make the proof LRAT.
        solver.configure({"lrat": 1, "binary": 0})
        solver.prfile = tempfile.TemporaryFile()  # noqa: SIM115 (the solver closes it)
        stream = pysolvers.cadical195_tracepr(solver.cadical, solver.prfile)
        for clause in clauses.values():
            solver.add_clause(clause)
        if (yield from decide(solver)):
            return frozenset(literal for literal in solver.get_model() if literal > 0)
        pysolvers.flushpr(stream)
        solver.prfile.seek(0)
        return _trim(solver.prfile, clauses.keys())


def _trim(lrat: Iterable[bytes], given: Collection[int]) -> Refutation:
    lines: dict[int, bytes] = {}
    for line in lrat:
        name, _, rest = line.partition(b" ")
        if not rest.startswith(b"d"):
            lines[int(name)] = rest
            if rest.startswith(b"0"):
                break
    # CaDiCaL numbers clauses as they come, and can derive some while the given ones are still being added.
    names = dict(zip((name for name in count(1) if name not in lines), given, strict=False))
    needed = {next(reversed(lines))}
    kept = []
    for identity in reversed(lines):
        if identity in needed:
            numbers = list(map(int, lines[identity].split()))
            end = numbers.index(0)
            kept.append((identity, numbers[:end], numbers[end + 1 : -1]))
            needed.update(kept[-1][2])
    kept.reverse()
    names.update((identity, -place) for place, (identity, _, _) in enumerate(kept, 1))
    return Refutation([(clause, [names[hint] for hint in hints]) for _, clause, hints in kept])
