"""Checks an embedding: Z3 compares the two hypotheses on every input, case by case."""

from __future__ import annotations

import random
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count as count_from
from typing import TYPE_CHECKING, Any

from hardcheck.runtime.claims import Effort
from hardcheck.runtime.results import CheckResult
from hardcheck.runtime.workers import report

from .pieces import Diverged, compare, sample
from .posed import brief, plain
from .proving.goals import Unproved
from .smt import Solver, Undecided
from .symbols import NotSymbolic, Value, all_of, bind, copied, substitute, subterms, trace, variable
from .traced.certification import certified
from .trial import Failure

if TYPE_CHECKING:
    from .embedding import Embedding

# The magnitudes of the sampled inputs: a few to compare the two kinds of run, and many when there is no symbolic run.
_COMPARED = (1, 3, 10**9)
_SAMPLED = (1, 2, 5, 100) * 10


def check_embedding(embedding: Embedding, effort: Effort) -> CheckResult:
    solver = Solver(time.monotonic() + effort.seconds)
    result, count, not_symbolic = CheckResult("unknown", embedding.statement, reason="`cases` gave no case"), 0, None
    try:
        if embedding.maps and not embedding.maps.pieces:
            embedding.maps.claim  # noqa: B018 (maps that cannot be traced cannot run either)
        for size in range(embedding.sizes[effort.thorough] + 1):
            for case in embedding.cases(size, partial(variable, "unknown")):
                count += 1
                try:
                    _every_input(embedding, case, solver)
                except (NotSymbolic, Diverged) as error:
                    not_symbolic = f"not every input: {error}"
                    for point in _samples(case, _SAMPLED):
                        _try_point(embedding, *point)
            if count:
                result = _checked(embedding, size, not_symbolic)
                report(result)
            if size == 1 and count and embedding.expect == "proved" and not (not_symbolic or effort.thorough):
                with suppress(Unproved, Diverged, NotSymbolic):  # Larger cases are only of use if there is no proof.
                    if proved := _prove(embedding, solver, result, patient=False):
                        return proved
        return _prove(embedding, solver, result) if count and not not_symbolic else result
    except Failure as failure:
        return failure.result(embedding.statement)
    except (Undecided, Unproved, Diverged, NotSymbolic) as error:
        return replace(result, reason=f"not all sizes: {error}" if result.scope else str(error))


def _checked(embedding: Embedding, size: int, not_symbolic: str | None) -> CheckResult:
    scope = f"{embedding.scope(size)}, on {'sampled inputs' if not_symbolic else 'every input'}"
    trusted = (*(() if not_symbolic else ("Z3",)), "the claim's definitions of the two functions")
    return CheckResult("checked", embedding.statement, scope, trusted=trusted, reason=not_symbolic)


def _prove(embedding: Embedding, solver: Solver, checked: CheckResult, patient: bool = True) -> CheckResult:
    if not (maps := embedding.maps):
        return checked
    cases = (case for size in count_from(0) for case in embedding.cases(size, partial(variable, "unknown")))
    hypothesis: Any = (0, []) if maps.pieces else next(cases)[0]
    return certified(embedding.statement, maps, {"yes": (hypothesis, None)}, solver.deadline, [checked.scope], patient)


def _both(embedding: Embedding, hypothesis: Any, x: Any) -> list[Value]:
    image = embedding.embed(copied(hypothesis))
    return [embedding.before(copied(hypothesis), copied(x)), embedding.after(image, copied(x))]


def _variables(case: Any) -> list[Value]:
    return [symbol for symbol in subterms(case) if not symbol.operands]


def _samples(case: Any, bounds: tuple[int, ...]) -> list[Any]:
    variables, generator = _variables(case), random.Random(0)
    return [substitute(case, bind(variables, sample(variables, generator, bound))) for bound in bounds]


def _every_input(embedding: Embedding, case: Any, solver: Solver) -> None:
    both = partial(_both, embedding)
    left, right = values = trace(embedding.name, both, *case)
    for point, expected in _samples((case, values), _COMPARED):
        compare(embedding.name, both, point, expected)
    found = solver.find(left != right, case)
    if found is not None:
        small = all_of(abs(symbol) <= 1 for symbol in _variables(case))
        point = substitute(case, solver.find((left != right) & small, case) or found)
        _try_point(embedding, *point)
        raise Diverged(f"the two functions differ at {brief(point)} on symbolic values only")


def _try_point(embedding: Embedding, hypothesis: Any, x: Any) -> None:
    try:
        left, right = _both(embedding, hypothesis, x)
    except Diverged:
        raise
    except Exception as error:
        reason = f"on {brief(hypothesis)} and the input {brief(x)}, the code raised {type(error).__name__}: {error}"
        raise Failure(reason, hypothesis, "forward", plain(x), "undefined") from error
    if left != right:
        reason = f"on the input {brief(x)}, {brief(hypothesis)} gives {brief(left)} and its image gives {brief(right)}"
        raise Failure(reason, hypothesis, "forward", plain(x))
