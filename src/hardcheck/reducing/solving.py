"""Answers a formula or a colouring problem, with CaDiCaL or by training, and checks a YES on the original."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from hardcheck.kernel.learning.hypotheses import MAX_SIZE
from hardcheck.kernel.replay import replay
from hardcheck.problems.certificates import fit_certificate
from hardcheck.problems.data import DataSet
from hardcheck.problems.formulas import Formula
from hardcheck.problems.hypergraphs import Coloring, Hypergraph
from hardcheck.problems.models import Model
from hardcheck.problems.networks import CNF
from hardcheck.runtime.errors import InternalError
from hardcheck.runtime.results import Result

from .questions import Question


@dataclass(frozen=True)
class SolveResult(Result):
    """The answer to a formula or a colouring problem.

    The witness is a signed literal for each variable, or a colour from 1 for each vertex. `certified` means that the
    kernel checked it against the original instance, so a "no" is never certified: `trusted` says what it rests on.
    """

    answer: Literal["yes", "no", "unknown"]
    problem: str
    witness: tuple[int, ...] | None = None
    certified: bool = False
    trusted: tuple[str, ...] = ()
    # The model that was trained, and the reductions that led to it.
    model: str | None = None
    chain: tuple[str, ...] = ()
    seconds: float = 0.0
    reason: str | None = None
    warnings: tuple[str, ...] = ()


def solve_directly(question: Question) -> SolveResult:
    instance, problem = question.instance, question.problem
    witness: Any
    if isinstance(instance, Formula):
        true, trusted = _true_variables(instance.clauses), ["CaDiCaL"]
        witness = None if true is None else [variable in true for variable in range(1, instance.variables + 1)]
    else:
        assert isinstance(problem, Coloring)
        witness, trusted = _coloring(instance, problem.colors), ["CaDiCaL", "the encoding of colouring as CNF"]
    return SolveResult("no", str(problem), trusted=tuple(trusted)) if witness is None else _yes(question, witness)


def solve_by_training(question: Question, model: Model, timeout: float | None) -> SolveResult:
    started = time.monotonic()
    from hardcheck.training.trainer import train_here

    chain, data = question.reduced_to(model)
    trained = train_here(data, model, timeout=timeout and max(timeout - (time.monotonic() - started), 0.001))
    if trained.answer == "fits":
        assert trained.network is not None
        result = _yes(question, chain.back(question.instance, trained.network))
    elif trained.answer == "no-fit":
        # The kernel has refuted only the data.
        steps = (
            f"that {step.name} maps YES to YES"
            + (" (`verify` does not cover this k)" if step.name in chain.unproved else "")
            for step in chain.steps
        )
        result = SolveResult("no", str(question.problem), trusted=(*steps, *trained.trusted))
    else:
        reason = "ran out of time" if timeout else trained.reason
        result = SolveResult("unknown", str(question.problem), reason=reason)
    return replace(result, model=str(model), chain=tuple(step.name for step in chain.steps))


def _true_variables(clauses: Iterable[Sequence[int]]) -> set[int] | None:
    from pysat.solvers import Cadical195

    with Cadical195() as solver:
        for clause in clauses:
            solver.add_clause(clause)
        return {literal for literal in solver.get_model() if literal > 0} if solver.solve() else None


def _coloring(graph: Hypergraph, colors: int) -> list[int] | None:
    from hardcheck.kernel.learning.refutations import sharing_clauses
    from hardcheck.training.sharing import leading_rows

    colors = min(colors, max(graph.elements, 1))
    order = [element + 1 for element in leading_rows(graph.sets, colors)]
    true = _true_variables(sharing_clauses(graph.elements, colors, graph.sets, order).values())
    if true is None:
        return None
    return [next((c for c in range(colors) if i * colors + c + 1 in true), 0) for i in range(graph.elements)]


def _yes(question: Question, witness: Sequence[int]) -> SolveResult:
    """The kernel sees the original as a CNF hypothesis, which must accept the assignment, or each colour's class."""
    instance: Any = question.instance
    if not question.problem.check(instance, witness):  # type: ignore[arg-type]
        raise InternalError(f"the witness that was found is not one of {question.name}")
    if isinstance(instance, Formula):
        shown = [variable if value else -variable for variable, value in enumerate(witness, 1)]
        clauses, rows = instance.clauses, [{column: 1 for column, value in enumerate(witness) if value}]
    else:
        shown = [color + 1 for color in witness]
        clauses = tuple(tuple(-element - 1 for element in group) for group in instance.sets)
        rows = [{column: 1 for column, color in enumerate(witness) if color == used} for used in set(witness)]
    result = SolveResult("yes", str(question.problem), tuple(shown))
    width = max(map(len, clauses), default=1)
    if width > MAX_SIZE:
        return replace(result, trusted=(f"an exact check outside the kernel, which reads widths up to {MAX_SIZE}",))
    replay(fit_certificate(Model("cnf", width), DataSet.from_sparse(rows, [1] * len(rows), len(witness)), CNF(clauses)))
    return replace(result, certified=True)
