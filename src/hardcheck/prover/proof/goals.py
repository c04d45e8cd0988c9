"""A goal, and the ways of trading it for others that all tactics use."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from ...kernel.algebra.logic import Fact, eq, ge
from ...kernel.algebra.polynomial import Atom, Term, as_term
from ...kernel.algebra.terms import VARIABLES, is_integer, sort_of, substitute, variable
from ...kernel.identity.arrays import Value
from .context import Context, Inapplicable, Stuck, Undecided, clash, context_of
from .steps import Step, assume, combine, cut, infer
from .structure import fresh, is_linear, ordered, slope

# A range of at most this many steps is gone through value by value.
NARROW = 5
_MAX_SPLITS = 12

Tactic = Callable[[], Step]


class Disproved(Exception):
    """A goal came down to a nonzero polynomial, so no other tactic will do better."""


@dataclass(frozen=True)
class Hints:
    """What a script says about the next induction and the next sum. `antidifference` is a term in `index`."""

    variable: Atom | None = None
    recurrence: tuple[Term, ...] = ()
    index: Atom | None = None
    antidifference: Term | None = None
    # How each variable moves from a case of the induction to the next smaller one.
    moves: tuple[tuple[Atom, int], ...] = ()

    def at(self, values: Mapping[Atom, Term]) -> Hints:
        if self.variable in values or any(atom in values for atom, _ in self.moves):
            return Hints()
        recurrence = tuple(substitute(weight, values) for weight in self.recurrence)
        antidifference = self.antidifference and substitute(self.antidifference, values)
        return replace(self, recurrence=recurrence, antidifference=antidifference)


@dataclass(eq=False)
class Search:
    """What the goals of one search share. `names` has the user's names for bound variables, by binder."""

    solver: Callable[[Goal], Step]
    names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    stuck: list[dict[str, Fraction]] = field(default_factory=list)
    proved: dict[tuple[Fact, Context], Step] = field(default_factory=dict)
    failed: dict[tuple[Fact, Context], int] = field(default_factory=dict)
    # What a tactic has worked out for later goals, under keys of its own.
    kept: dict[Hashable, Any] = field(default_factory=dict)
    # The two sides of the claim.
    sides: Sequence[Value] = ()
    # After a failure: what the line of the script that failed asks for, and the goal that was left.
    line: str = ""
    left: Fact | None = None


@dataclass(frozen=True)
class Goal:
    """`budget` is how many tactics may still be nested. With 0, only cases and normal forms are tried."""

    fact: Fact
    context: Context
    search: Search
    budget: int = 8
    hints: Hints = field(default_factory=Hints)
    pins: tuple[tuple[Atom, Term], ...] = ()

    def solve(self) -> Step:
        return self.search.solver(self)

    def deeper(self, fact: Fact, *assumed: Fact) -> Goal:
        """A goal that a tactic leaves."""
        return Goal(fact, self.context.assuming(*assumed), self.search, self.budget - 1, pins=self.pins)

    def instead(self, fact: Fact) -> Goal:
        """Another goal in the same place, at no cost."""
        return replace(self, fact=fact)

    def assuming(self, *facts: Fact) -> Goal:
        return replace(self, context=self.context.assuming(*facts))

    @property
    def terms(self) -> list[Term]:
        return [self.fact.term, *(fact.term for fact in self.context.facts)]

    def bound_variables(self, heads: Sequence[str]) -> list[Atom]:
        """Fresh variables for nested binders, with the user's names where these are free."""
        found: list[Atom] = []
        for place, head in enumerate(heads):
            names = self.search.names.get(head, ())
            rank = heads[:place].count(head)
            name = names[rank] if rank < len(names) else "k" if sort_of(head) == "integer" else "x"
            found.append(fresh(variable(sort_of(head), name), *self.terms, *map(as_term, found)))
        return found

    def cases(self, fact: Fact, prove: Callable[[Goal], Step] | None = None) -> Step:
        """Prove the goal where `fact` fails, which is mostly the exception and so the quicker, and where it holds."""
        prove = prove or Goal.solve
        when_false = prove(self.assuming(fact.negated()))
        return infer("cases", fact, prove(self.assuming(fact)), when_false)

    def rewritten(self, atom: Atom, equation: Step, prove: Callable[[Goal], Step] | None = None) -> Step:
        """Given `atom - value = 0`, prove the goal with the value for the atom, here and in the context."""
        value = as_term(atom) - equation.fact.term
        return self.undo(atom, equation, (prove or Goal.solve)(self.at(atom, value)))

    def at(self, atom: Atom, value: Term) -> Goal:
        values = {atom: value}
        facts = (fact.at(values) for fact in self.context.facts)
        pins = (*((each, substitute(term, values)) for each, term in self.pins), (atom, value))
        context = context_of(tuple(dict.fromkeys(fact for fact in facts if not fact.evident)))
        return replace(self, fact=self.fact.at(values), context=context, hints=self.hints.at(values), pins=pins)

    def undo(self, atom: Atom, equation: Step, proof: Step) -> Step:
        """From a proof of `self.at(atom, value)` and `atom - value = 0`, one of this goal."""
        changed = [fact for fact in self.context.facts if fact.term.mentions([atom])]
        return cut(infer("rewrite", proof, atom, as_term(atom) - equation.fact.term, self.fact, changed), [equation])

    def note_stuck(self) -> None:
        point = {str(atom.name): value for atom, term in self.pins if atom.name and (value := term.value) is not None}
        if point and point not in self.search.stuck:
            self.search.stuck.append(point)


def shifted(fact: Fact, rest: Step, equation: Step) -> Step:
    """`fact`, whose term is that of `rest` plus that of an equation."""
    if fact.op != "!=":
        return combine(fact, (1, rest), (1, equation))
    zero = combine(eq(rest.fact.term), (1, assume(fact.negated())), (-1, equation))
    return infer("cases", fact, assume(fact), clash(rest, zero, fact))


def pinned(context: Context) -> tuple[Atom, Step] | None:
    """A variable that the context fixes, with `variable - value = 0`."""
    equations = [fact.term for fact in context.facts if fact.op == "="]
    for term in (*equations, *(row.fact.term for row in context.rows if row.fact.op == ">=")):
        if (term in equations or context.show(ge(-term))) and (zero := context.show(eq(term))):
            candidates = [atom for atom in reversed(ordered(term.atoms)) if atom.head in VARIABLES]
            for atom in sorted(candidates, key=lambda atom: atom.head != "real"):
                rate = slope(term, atom)
                if rate and (atom.head == "real" or is_integer(term / rate)):
                    return atom, combine(eq(term / rate), (1 / rate, zero))
    return None


def narrow(context: Context, width: int = NARROW) -> Fact | None:
    """If an integer takes only a few values, the fact that it is not the least of them."""
    for row in context.rows:
        term = row.fact.term
        few = is_linear(term) and is_integer(term) and term.value is None and context.show(ge(width, term))
        if few and not context.show(ge(-term)) and not context.show(ge(term, 1)):
            return ge(term, 1)
    return None


def wherever(goal: Goal, attempt: Callable[[Goal], Step], splits: int = 0) -> Step:
    """Prove `goal` by `attempt`, splitting as its side conditions ask. The exceptional cases are proved afresh."""
    context = goal.context
    if splits > _MAX_SPLITS:
        raise Stuck
    try:
        if not (splits and (context.absurdity or pinned(context) or narrow(context))):
            return attempt(goal)
    except Undecided as undecided:
        return goal.cases(undecided.fact, lambda case: wherever(case, attempt, splits + 1))
    except Inapplicable:
        if not splits:
            raise
    return goal.deeper(goal.fact).solve()
