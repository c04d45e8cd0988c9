"""`hardcheck.solve`."""

import os
import time
from dataclasses import replace

from hardcheck.problems.models import Model, parse_model
from hardcheck.reducing.questions import Source, read_question
from hardcheck.reducing.solving import SolveResult, solve_by_training, solve_directly
from hardcheck.runtime import workers
from hardcheck.runtime.errors import InternalError


def solve(
    source: Source, via: str | None = None, *, colors: int | None = None, timeout: float | None = 60
) -> SolveResult:
    """Decide whether a formula is satisfiable, or whether a graph or hypergraph can be coloured with `colors` colours.

    `source` is a Formula, a Hypergraph, or the path of a DIMACS or hMETIS file. With `via`, reduce it to training that
    model, train, and map the network back; `colors` then defaults to the model's K. Raises InputError.

    >>> from hardcheck import Formula, Hypergraph
    >>> result = solve(Formula(2, [[1, 2], [-1]]), via="3-node")
    >>> result.answer, result.witness, result.certified
    ('yes', (-1, 2), True)
    >>> solve(Hypergraph(3, [{0, 1}, {1, 2}, {0, 2}]), via="dnf:2").trusted
    ('that coloring-to-dnf[k=2] maps YES to YES',)
    """
    model = None if via is None else parse_model(via)
    path = source if isinstance(source, str | os.PathLike) else None
    if path is None:
        read_question(source, colors, model)  # Refuses what is no instance, and might not reach a worker.
    outcome = workers.call(_work, source, colors, model, timeout, timeout=timeout, reads=path)
    if outcome.failure in ("error", "crash"):
        raise InternalError(outcome.detail)
    problem, warnings = outcome.last_report or ("unknown", ())
    result = outcome.value or SolveResult(
        "unknown", problem, model=str(model) if model else None, reason=outcome.detail
    )
    return replace(result, seconds=round(outcome.seconds, 3), warnings=warnings)


def _work(source: Source, colors: int | None, model: Model | None, timeout: float | None) -> SolveResult:
    """Reading counts against the time limit too."""
    started = time.monotonic()
    question = read_question(source, colors, model)
    workers.report((str(question.problem), question.warnings))
    if model is None:
        return solve_directly(question)
    return solve_by_training(question, model, timeout and max(timeout - (time.monotonic() - started), 0.001))
