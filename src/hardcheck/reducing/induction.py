"""Proofs for all sizes: an invariant of a fold, with its start, step and goal each put to Z3."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import z3

from .smt import Solver, Term, Translator
from .symbols import Value, all_of, any_of, negation

ALL_SIZES = "all sizes"


class Unproved(Exception):
    """An obligation does not hold. For a goal, `condition` describes the states that break it."""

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
        raise Unproved(f"it is not shown that {claim}")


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
        translate = Translator()
        given, candidates = translate(self.given), list(map(translate, self.candidates))

        def state_of(values: Sequence[Value]) -> list[tuple[Term, Term]]:
            return [(translate(old), translate(new, old.sort)) for old, new in zip(self.state, values, strict=True)]

        start = state_of(self.start)
        steps = [(translate(step.guard), state_of(step.after)) for step in self.steps]
        kept = _houdini(solver, given, candidates, start, steps)
        invariant = z3.And([candidates[index] for index in kept])

        if solver.model(given, z3.Not(z3.substitute(invariant, *start))) is not None:
            raise Unproved(f"it is not shown that {self.claim} (start)")
        for guard, after in steps:
            if solver.model(given, invariant, guard, z3.Not(z3.substitute(invariant, *after))) is not None:
                raise Unproved(f"it is not shown that {self.claim} (step)")
        if solver.model(given, invariant, z3.Not(translate(self.goal))) is not None:
            breach = self.given & all_of(self.candidates[index] for index in kept) & negation(self.goal)
            raise Unproved(f"it is not shown that {self.claim}", breach)


def _houdini(solver: Solver, given: Term, candidates: list[Term], start: Any, steps: list[Any]) -> list[int]:
    """Drop the candidates that the start or a step breaks, until none does. The caller checks what is left."""
    moves = [(guard, [z3.substitute(c, *after) for c in candidates]) for guard, after in [(None, start), *steps]]
    kept, settled = list(range(len(candidates))), False
    while not settled:
        settled = True
        for guard, then in moves:
            before = [] if guard is None else [guard, *(candidates[index] for index in kept)]
            model = solver.model(given, *before, z3.Not(z3.And([then[index] for index in kept])))
            if model is not None:
                holding = [index for index in kept if z3.is_true(model.eval(then[index], model_completion=True))]
                kept, settled = holding, settled and holding == kept
    return kept


def clauses_over(*atoms: Value) -> list[Value]:
    """Candidates from which every Boolean function of the atoms is a conjunction."""
    return [any_of(literals) for literals in product(*((atom, negation(atom)) for atom in atoms))]
