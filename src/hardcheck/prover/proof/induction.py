"""Induction on one integer variable, up from its least value or down from its greatest."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ...kernel.algebra.logic import Fact, ge
from ...kernel.algebra.polynomial import Atom, Term, as_term
from ...kernel.algebra.terms import substitute
from .context import context_of
from .goals import Goal, wherever
from .steps import Step, infer, noted
from .structure import is_plain, slope, variables_of


@dataclass(frozen=True)
class Descent:
    """The way from a case to the next smaller one: each variable moves by its amount. The first must be an integer."""

    moves: Mapping[Atom, int]

    @property
    def variable(self) -> Atom:
        return next(iter(self.moves))

    def values(self, times: int) -> dict[Atom, Term]:
        return {atom: as_term(atom) + amount * times for atom, amount in self.moves.items()}

    def terms(self, term: Term, order: int) -> list[Term]:
        return [substitute(term, self.values(times)) for times in range(order + 1)]

    def margins(self, goal: Goal) -> list[Term]:
        """The terms that the context bounds below by 0, scaled so that each move lowers them by at least 1."""
        terms = (row.fact.term for row in goal.context.rows if is_plain(row.fact.term))
        drops = ((term, (term - substitute(term, self.values(1))).value) for term in terms)
        return [(term / drop if drop < 1 else term) for term, drop in drops if drop and drop > 0]


def descents(goal: Goal) -> Iterator[Descent]:
    """The likelier first: variables in the limits of sums, then those that bound no other variable."""
    term = goal.fact.term
    limits = [limit for atom in term.atoms if atom.head in ("Sum", "Product") for limit in atom.args[1:]]
    calls = [inner for atom in term.atoms for inner in (atom, *atom.inside)]
    halved = [call.args[0] / 2 for call in calls if call.head == "factorial2"]
    halved += [call.args[-1] for call in calls if call.head in ("rgamma", "rf")]

    def rank(atom: Atom) -> tuple[bool, int]:
        bounds = sum((slope(row.fact.term, atom) or 0) > 0 for row in goal.context.rows)
        return not any(limit.mentions([atom]) for limit in limits), bounds

    for atom in sorted((atom for atom in variables_of(term) if atom.head == "integer"), key=rank):
        if goal.hints.variable in (None, atom):
            strides = (2, 1) if any((slope(arg, atom) or 0) % 1 for arg in halved) else (1,)
            for stride in strides:
                up, down = Descent({atom: -stride}), Descent({atom: stride})
                if up.margins(goal):
                    yield up
                if down.margins(goal) and (goal.fact.op != "=" or not up.margins(goal)):
                    yield down


def unbounded(goal: Goal) -> Fact | None:
    """If an integer variable inside a call is bounded on neither side, the fact that it is at least 0."""
    for atom in variables_of(*(as_term(each) for each in goal.fact.term.atoms if each.args)):
        if atom.head == "integer" and not any(Descent({atom: by}).margins(goal) for by in (-1, 1)):
            return ge(as_term(atom))
    return None


def induct(
    goal: Goal,
    descent: Descent,
    order: int,
    step: Callable[[Goal, list[Step]], Step],
    note: Callable[[], str],
    others: Sequence[Descent] = (),
) -> Step:
    """`step` proves the goal from its `order` smaller cases, and one along each of `others`.

    Where it cannot be used, the goal is proved afresh.
    """
    measure = descent.margins(goal)[0]
    # A fact that is not about variables alone would have to be shown again of each smaller case.
    kept = [fact for fact in goal.context.facts if is_plain(fact.term) or not fact.term.mentions(descent.moves)]
    smaller = [*(descent.values(times) for times in range(1, order + 1)), *(other.values(1) for other in others)]
    hypotheses = [infer("hypothesis", goal.fact, kept, measure, list(values.items())) for values in smaller]

    def attempt(case: Goal) -> Step:
        return step(case, [case.context.settle(each) for each in reversed(hypotheses)][::-1])

    proof = wherever(replace(goal, context=context_of(tuple(kept))), attempt)
    return noted(infer("induction", proof, kept, measure), note)
