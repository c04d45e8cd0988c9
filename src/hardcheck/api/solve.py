"""`hardcheck.solve`."""

import os
import time
from dataclasses import replace

from hardcheck.reducing.questions import Source, Target, parse_target, read_question
from hardcheck.reducing.solving import SolveResult, solve_directly, solve_via
from hardcheck.runtime import workers
from hardcheck.runtime.errors import InternalError


def solve(
    source: Source, via: str | None = None, *, colors: int | None = None, timeout: float | None = 60
) -> SolveResult:
    """Decide whether a formula is satisfiable, or whether a graph or hypergraph can be coloured with `colors` colours.

    `source` is a Formula, a Hypergraph, or the path of a DIMACS or hMETIS file. With `via`, reduce it to that model or
    problem, solve that, and map the answer back; `colors` then defaults to the model's K. Raises InputError.

    >>> from hardcheck import Formula, Hypergraph
    >>> result = solve(Formula(2, [[1, 2], [-1]]), via="3-node")
    >>> result.answer, result.witness, result.certified
    ('yes', (-1, 2), True)
    >>> solve(Hypergraph(3, [{0, 1}, {1, 2}, {0, 2}]), via="dnf:2").certificate["edges"]
    [[1, 2], [2, 3], [1, 3]]
    """
    model = None if via is None else parse_target(via)
    path = source if isinstance(source, str | os.PathLike) else None
    if path is None:
        read_question(source, colors, model)  # Refuses what is no instance, and might not reach a worker.
    outcome = workers.call(_work, source, colors, model, timeout, timeout=timeout, reads=path)
    if outcome.failure in ("error", "crash"):
        raise InternalError(outcome.detail)
    so_far = outcome.last_report or SolveResult("unknown", "unknown", model=str(model) if model else None)
    result = outcome.value or replace(so_far, reason=outcome.detail)
    return replace(result, seconds=round(outcome.seconds, 3), warnings=so_far.warnings)


def _work(source: Source, colors: int | None, model: Target | None, timeout: float | None) -> SolveResult:
    """Reading counts against the time limit too."""
    started = time.monotonic()
    question = read_question(source, colors, model)

    def tell(result: SolveResult) -> None:
        workers.report(replace(result, warnings=question.warnings))

    tell(SolveResult("unknown", str(question.problem), model=str(model) if model else None))
    if model is None:
        return solve_directly(question, tell)
    return solve_via(question, model, timeout and max(timeout - (time.monotonic() - started), 0.001), tell)
