"""A goal on a sample space: bring it to normal form, and add inequalities between means until it is about numbers."""

from contextlib import suppress

from ....kernel.algebra.logic import Fact, ge, gt
from ....kernel.algebra.polynomial import as_term
from ....kernel.algebra.terms import body_at, only_atom
from .. import quantifiers
from ..context import Stuck, Undecided
from ..goals import Goal, pinned, shifted
from ..objects.theory import on_parameters
from ..steps import Step, assume, cut, instance, multiply, noted
from .finite import Finiteness
from .space import BRIEF, INTEGRALS, has, is_law
from .tails import Tails


def applies(goal: Goal) -> bool:
    """The goals that this leaves have no law among their facts."""
    return any(map(is_law, goal.context.facts))


def prove(goal: Goal) -> Step:
    if goal.fact in goal.context.facts:
        return assume(goal.fact)
    if quantifiers.universal(goal.fact):
        return quantifiers.introduce(goal)
    if pin := pinned(on_parameters(goal.context)):
        return goal.rewritten(*pin)
    try:
        return _prove(goal)
    except Stuck:
        # What the search for numbers left is in variables that the user never saw.
        goal.search.left = goal.fact
        raise
    except Undecided as undecided:
        if {undecided.fact, undecided.fact.negated()} & {*goal.context.facts} or goal.budget < 1:
            raise Stuck from None
        return goal.deeper(goal.fact).cases(undecided.fact)


def _prove(goal: Goal) -> Step:
    if (atom := only_atom(goal.fact.term)) and atom.head == "Finite" and goal.fact.op == ">":
        space = Finiteness(goal)
        return space.by_equal(space.normal(body_at(atom, as_term(space.point)), space.context), space.context)
    space = Tails(goal)
    op, term = goal.fact
    equal = space.normal(term, space.context)
    normal = Fact(op, equal.value)
    try:
        step = _in_normal_form(space, normal)
    except Stuck:
        if op == "=" and has(normal.term, "Mean"):
            return cut(instance("antisymmetry", u=term), [goal.deeper(ge(side)).solve() for side in (term, -term)])
        if op != "!=" or not has(normal.term, "Mean"):
            raise
        with suppress(Stuck):
            return multiply("!=", [goal.instead(gt(term)).solve()])
        return multiply("!=", [goal.instead(gt(-term)).solve()], -1)
    if not equal.moves:
        return step
    return shifted(goal.fact, step, noted(equal.step, lambda: "Expand the means by linearity and the laws."))


def _in_normal_form(space: Tails, fact: Fact) -> Step:
    context, budget = space.context, space.goal.budget
    if fact.op == "=" and space.pointwise and has(space.goal.fact.term, "Mean"):
        with suppress(Stuck):
            return space.solve(fact, context, [space.equated()], budget)
    if fact.op in ("=", "!=") or not space.bodies or fact.term.mentions([space.point]):
        return space.solve(fact, context, space.support(fact.term, context), budget)
    with suppress(Stuck):
        if not has(fact.term, *INTEGRALS):
            return space.solve(fact, context, space.signs)
    found: dict[Fact, Step] = {}
    for source in space.sources():
        with suppress(Stuck, Undecided):
            if new := [step for step in source() if step.fact not in found and not step.fact.evident]:
                found |= {step.fact: step for step in new}
                return space.solve(fact, context, [*space.signs, *new])
    if budget <= BRIEF and len(found) < 2:
        raise Stuck
    return space.solve(fact, context, [*space.signs, *found.values()], budget)
