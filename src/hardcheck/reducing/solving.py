"""Answers a formula or a colouring problem, with CaDiCaL or through reductions, and certifies it on the original."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Literal

from hardcheck.kernel.evidence import Certificate, envelope
from hardcheck.kernel.learning.hypotheses import MAX_SIZE
from hardcheck.kernel.replay import replay
from hardcheck.problems.certificates import fit_certificate
from hardcheck.problems.data import DataSet
from hardcheck.problems.formulas import Formula
from hardcheck.problems.hypergraphs import Coloring, Hypergraph
from hardcheck.problems.models import Model
from hardcheck.problems.networks import CNF
from hardcheck.runtime.errors import InternalError
from hardcheck.runtime.results import Result, unlisted

from .questions import Question, Source, Target, read_instance


@dataclass(frozen=True)
class SolveResult(Result):
    """The answer to a formula or a colouring problem.

    The witness is a signed literal for each variable, or a colour from 1 for each vertex. `certified` means that the
    kernel checked it, or for a "no" a refutation, against the original instance.
    """

    answer: Literal["yes", "no", "unknown"]
    problem: str
    witness: tuple[int, ...] | None = None
    certified: bool = False
    trusted: tuple[str, ...] = ()
    # The model that was trained or the problem that was solved, and the reductions that led to it.
    model: str | None = None
    chain: tuple[str, ...] = ()
    seconds: float = 0.0
    reason: str | None = None
    warnings: tuple[str, ...] = ()
    certificate: Certificate | None = unlisted()


# Hears of a no whose certificate is still to be found.
Listener = Callable[[SolveResult], None]


def solve_directly(question: Question, listener: Listener = lambda result: None) -> SolveResult:
    instance, problem = question.instance, question.problem
    witness: Any
    if isinstance(instance, Formula):
        true, trusted = _true_variables(instance.clauses), ["CaDiCaL"]
        witness = None if true is None else [variable in true for variable in range(1, instance.variables + 1)]
    else:
        assert isinstance(problem, Coloring)
        witness, trusted = _coloring(instance, problem.colors), ["CaDiCaL", "the encoding of colouring as CNF"]
    if witness is not None:
        return _yes(question, witness)
    listener(SolveResult("no", str(problem), trusted=tuple(trusted)))
    return _no(question)


def solve_via(
    question: Question, target: Target, timeout: float | None, listener: Listener = lambda result: None
) -> SolveResult:
    started = time.monotonic()
    from hardcheck.training.trainer import train_here

    from .traced.evaluation import EVALUATOR
    from .traced.problems import Budgeted

    chain, stages = question.reduced_to(target)
    names, image, left = (
        tuple(step.name for step in chain.steps),
        stages[-1],
        timeout and max(timeout - (time.monotonic() - started), 0.001),
    )
    unknown = SolveResult("unknown", str(question.problem), model=str(target), chain=names)
    witness: Any
    if isinstance(image, dict):
        witness, trusted = _hitting(str(target), image), ("CaDiCaL", f"the encoding of {target} as CNF")
    else:
        data, allowed = (image.data, image.errors) if isinstance(image, Budgeted) else (image, 0)
        trained = train_here(data, chain.model, timeout=left, minimize=isinstance(image, Budgeted))
        fits = trained.answer == "fits" if data is image else trained.errors is not None and trained.errors <= allowed
        if not fits and (trained.answer != "no-fit" if data is image else trained.lower_bound <= allowed):
            return replace(unknown, reason="ran out of time" if timeout else trained.reason)
        witness, trusted = trained.network if fits else None, trained.trusted  # type: ignore[assignment]
    if witness is None:
        steps = (f"that {name} maps YES to YES" for name in names)
        listener(replace(unknown, answer="no", trusted=(*steps, EVALUATOR, *trusted)))
    result = _no(question) if witness is None else _yes(question, chain.back(stages, witness))
    return replace(result, model=unknown.model, chain=names)


def _hitting(name: str, instance: dict[str, Any]) -> list[bool] | None:
    """A witness of a problem on graphs or sets. Each asks for few things that hit every one of some groups."""
    from pysat.card import CardEnc

    count, left_out = instance["S" if name == "set-cover" else "V"], name in ("independent-set", "clique")
    groups: list[Any]
    if name == "clique":
        groups = sorted(set(combinations(range(count), 2)) - set(instance["edge"]))
    elif not (groups := instance.get("edge", [])) and "has" in instance:
        groups = [[] for _ in range(instance["V" if name == "set-cover" else "S"])]
        for pair in instance["has"]:
            group, member = pair[::-1] if name == "set-cover" else pair
            groups[group].append(member)
    # Of things that are pairwise a group, at most one is spared. Counting such cliques is far easier than things.
    pairs, cliques = {frozenset(group) for group in groups}, list[list[int]]()
    for member in range(count):
        if not cliques or any(frozenset((member, other)) not in pairs for other in cliques[-1]):
            cliques.append([])
        cliques[-1].append(member)
    spared, sparing = instance["k"] if left_out else count - instance["k"], range(count + 1, count + 1 + len(cliques))
    if spared > len(cliques):
        return None
    clauses = [[member + 1 for member in group] for group in groups]
    clauses += [[-name, *(-member - 1 for member in clique)] for name, clique in zip(sparing, cliques, strict=True)]
    true = _true_variables(clauses + (CardEnc.atleast(list(sparing), spared).clauses if spared > 0 else []))
    return None if true is None else [(member + 1 in true) != left_out for member in range(count)]


def _no(question: Question) -> SolveResult:
    """CaDiCaL refutes the original itself, so that the kernel needs no reduction and no other solver."""
    from hardcheck.training import sat
    from hardcheck.training.pacing import Deadline

    instance: Any = question.instance
    if isinstance(question.problem, Coloring):
        colors = question.problem.colors
        order, clauses = _sharing(instance, colors)
        edges = [[element + 1 for element in group] for group in instance.sets]
        content = {"vertices": instance.elements, "edges": edges, "colors": colors, "order": order}
        last = instance.elements + len(edges) * min(colors, instance.elements + 1)
    else:
        content, clauses, last = instance.to_json(), dict(enumerate(instance.clauses, 1)), len(instance.clauses)
    found = Deadline().finish(sat.solve(clauses))
    if not isinstance(found, sat.Refutation):
        raise InternalError(f"{question.name} was taken for a NO, and is a YES")
    certificate = envelope("unsatisfiable", version=2, **content, steps=found.steps(last))
    replay(certificate)
    return SolveResult("no", str(question.problem), certified=True, certificate=certificate)


def is_about_instance(certificate: Certificate, source: Source) -> bool:
    """Whether a refutation, already replayed, holds the clauses or the edges of a file, in any order."""
    instance = read_instance(source)[1]
    if isinstance(instance, Formula):
        own, theirs = certificate.get("clauses"), instance.clauses
    else:
        own = None if "clauses" in certificate else certificate["edges"]
        theirs = tuple(tuple(element + 1 for element in group) for group in instance.sets)
    return own is not None and set(map(frozenset, own)) == set(map(frozenset, theirs))


def _true_variables(clauses: Iterable[Sequence[int]]) -> set[int] | None:
    from pysat.solvers import Cadical195

    with Cadical195() as solver:
        for clause in clauses:
            solver.add_clause(clause)
        return {literal for literal in solver.get_model() if literal > 0} if solver.solve() else None


def _sharing(graph: Hypergraph, colors: int) -> tuple[list[int], dict[int, Any]]:
    """The vertices that break the symmetry of the colours, and the kernel's clauses."""
    from hardcheck.kernel.learning.refutations import sharing_clauses
    from hardcheck.training.sharing import leading_rows

    colors = min(colors, graph.elements + 1)
    order = [element + 1 for element in leading_rows(graph.sets, colors)]
    return order, sharing_clauses(graph.elements, colors, graph.sets, order)


def _coloring(graph: Hypergraph, colors: int) -> list[int] | None:
    true, colors = _true_variables(_sharing(graph, colors)[1].values()), min(colors, graph.elements + 1)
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
    data = DataSet.from_sparse(rows, [1] * len(rows), len(witness))
    replay(certificate := fit_certificate(Model("cnf", width), data, CNF(clauses)))
    return replace(result, certified=True, certificate=certificate)
