"""Proofs for all sizes: an invariant of a fold, with its start, step and goal each put to Z3."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import z3

from .smt import Solver, Translator
from .symbols import Value, all_of, any_of, bind, implies, negation, substitute

ALL_SIZES = "all sizes"


class Unproved(Exception):
    """An obligation does not hold. `condition` describes the values that break it."""

    def __init__(self, reason: str, condition: Value = False) -> None:
        super().__init__(reason)
        self.condition = condition
        # An instance and a witness on which `forward` may really fail, where the values give them.
        self.suspect: tuple[Any, Any] | None = None


@dataclass(frozen=True)
class Proof:
    outline: tuple[str, ...]
    trusted: tuple[str, ...]


def show(solver: Solver, claim: str, condition: Value) -> None:
    """Show that `condition` holds for all values of its variables."""
    if solver.find(negation(condition)) is not None:
        raise Unproved(f"it is not shown that {claim}", negation(condition))


@dataclass(frozen=True)
class Step:
    """Reading one more item: what is known of it, and the state afterwards."""

    guard: Value
    after: Sequence[Value]


@dataclass(frozen=True, kw_only=True)
class Induction:
    """The claim that `goal` holds of `state` after any number of steps from `start`.

    `given` is assumed of the variables that stay fixed throughout. Variables that occur only in a step stand for the
    item read. The invariant is the largest set of `candidates` that is inductive, so a wrong candidate does no harm.
    """

    claim: str
    given: Value = True
    state: Sequence[Value]
    start: Sequence[Value]
    steps: Sequence[Step]
    candidates: Sequence[Value]
    goal: Value

    def prove(self, solver: Solver) -> None:
        invariant = all_of(self._inductive(solver))
        show(solver, f"{self.claim} (start)", implies(self.given, self._at(self.start, invariant)))
        for step in self.steps:
            before = self.given & invariant & step.guard
            show(solver, f"{self.claim} (step)", implies(before, self._at(step.after, invariant)))
        show(solver, f"{self.claim} (goal)", implies(self.given & invariant, self.goal))

    def _at(self, values: Sequence[Value], conditions: Any) -> Any:
        return substitute(conditions, bind(self.state, values))

    def _inductive(self, solver: Solver) -> list[Value]:
        """Houdini: drop the candidates that the start or a step breaks, until none does."""
        translate, candidates = Translator(), list(self.candidates)
        given, now = translate(self.given), list(map(translate, candidates))
        moves = [(None, self.start), *((translate(step.guard), step.after) for step in self.steps)]
        images = [(guard, list(map(translate, self._at(after, candidates)))) for guard, after in moves]
        kept, settled = list(range(len(candidates))), False
        while not settled:
            settled = True
            for guard, then in images:
                before = [] if guard is None else [guard, z3.And([now[index] for index in kept])]
                model = solver.model(given, *before, z3.Not(z3.And([then[index] for index in kept])))
                if model is not None:
                    kept = [index for index in kept if z3.is_true(model.eval(then[index], model_completion=True))]
                    settled = False
        return [candidates[index] for index in kept]


def clauses_over(*atoms: Value) -> list[Value]:
    """Candidates from which every Boolean function of the atoms is a conjunction."""
    return [any_of(literals) for literals in product(*((atom, negation(atom)) for atom in atoms))]
