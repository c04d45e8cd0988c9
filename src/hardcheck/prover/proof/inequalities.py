"""Tactics for inequalities."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...kernel.algebra.logic import Fact, ge, gt
from ...kernel.algebra.polynomial import ONE, Term
from ...kernel.algebra.terms import inverse, only_atom
from . import equations
from .algebra import collect
from .binders import Sums, openings
from .context import Stuck, Undecided
from .goals import Disproved, Goal, Tactic, shifted, wherever
from .induction import Descent, descents, induct
from .normalform import equal, fractions
from .rewriter import Rewriter
from .steps import Step, combine, cut, instance, multiply
from .structure import HALF, is_inverse, is_plain, is_root
from .text import text

# A goal with no more than this budget starts no induction, so that induction steps do not nest deeply.
_WITHOUT_INDUCTION = 2
# The number of goals that the analysis may meet, where other tactics have yet to be tried.
_BRIEFLY = 30


def by_normal_form(goal: Goal) -> Step | None:
    """By the signs of the factors of the normal form. Raises Undecided for cases."""
    op, term = goal.fact
    if op == "!=" and (question := goal.context.question(goal.fact)) and question.op != "!=":
        raise Undecided(question)
    if is_plain(term):
        return None
    value = _normal_form(goal, term)
    if value != term and (step := goal.context.show(Fact(op, value))):
        return shifted(goal.fact, step, equal(term, value, goal.context))
    return None


def _normal_form(goal: Goal, term: Term) -> Term:
    rewriter = Rewriter(goal.context)
    (value,) = fractions([term], rewriter)
    if rewriter.question:
        raise Undecided(rewriter.question)
    return value


def tactics(goal: Goal) -> Iterator[Tactic]:
    from .analysis import engine, integrals

    op, term = goal.fact
    if op == "!=":
        if (atom := only_atom(term)) and is_root(atom):
            yield partial(_guess, partial(_nonzero_root, goal, atom.args[0]))
        yield partial(engine.prove, goal, 2 * _BRIEFLY)
        yield from (partial(_guess, partial(_nonzero, goal, sign)) for sign in (1, -1))
        return
    yield from equations.evaluations(goal)
    if goal.hints.variable is None:
        yield partial(engine.prove, goal, _BRIEFLY if goal.budget <= _WITHOUT_INDUCTION else 4 * _BRIEFLY)
        yield from (partial(_guess, each) for each in integrals.tactics(goal))
        sums = (each for each in openings(goal) if isinstance(each, Sums))
        yield from (partial(_guess, partial(wherever, goal, each.bound)) for each in sums)
    if not is_plain(term) and goal.budget > _WITHOUT_INDUCTION:
        ways = [(route, ratio) for route in descents(goal) for ratio in _ratios(goal, route)]
        for budget in range(_WITHOUT_INDUCTION, min(goal.budget, _WITHOUT_INDUCTION + 2)):
            yield from (partial(_guess, partial(_by_induction, goal, *way, budget)) for way in ways)
    if goal.hints.variable is None and goal.budget > 2 * _WITHOUT_INDUCTION:
        yield partial(engine.prove, goal, 100 * _BRIEFLY)


def _guess(tactic: Tactic) -> Step:
    """A tactic that leaves a stronger goal, whose being false says nothing."""
    try:
        return tactic()
    except Disproved:
        raise Stuck from None


def _nonzero_root(goal: Goal, radicand: Term) -> Step:
    return multiply("!=", [cut(instance("pow-positive", b=radicand, u=HALF), [goal.deeper(gt(radicand)).solve()])])


def _nonzero(goal: Goal, sign: int) -> Step:
    return multiply("!=", [goal.deeper(gt(sign * goal.fact.term)).solve()], sign)


def _ratios(goal: Goal, route: Descent) -> Iterator[Term]:
    """For each part of the goal, the quotient of its values at a case and the one before, if that is simple; and 1."""
    found, far = {ONE}, goal.context.far_from(*route.margins(goal))
    moving = [atom for atom in goal.fact.term.atoms if route.variable in atom.inside]
    for monomial, weight in collect(goal.fact.term, moving).items():
        now, before = route.terms(monomial * weight, 1)
        try:
            (ratio,) = fractions([now * inverse(before)], Rewriter(far, generic=True))
        except Stuck:
            continue
        calls = (inner for atom in ratio.atoms for inner in (atom, *atom.inside) if route.variable in inner.inside)
        if ratio not in found and all(is_inverse(atom) for atom in calls):
            found.add(ratio)
            yield ratio
    yield ONE


def _by_induction(goal: Goal, route: Descent, ratio: Term, budget: int) -> Step:
    """The margin at a case is at least `ratio` times that at the one before. That is tried far out first."""
    far = replace(goal, context=goal.context.far_from(*route.margins(goal)))
    if not far.context.show(Fact(goal.fact.op, ratio)):
        raise Stuck
    now, before = route.terms(goal.fact.term, 1)
    replace(far.deeper(ge(now, ratio * before)), budget=budget).solve()

    def step(case: Goal, smaller: list[Step]) -> Step:
        op, term = case.fact
        inherited = multiply(op, [case.context.need(Fact(op, ratio)), *smaller])
        gain = case.deeper(ge(term, inherited.fact.term))
        return combine(case.fact, (1, inherited), (1, replace(gain, budget=budget).solve()))

    name = route.variable.name
    return induct(goal, route, 1, step, lambda: f"Induction on {name}: the margin keeps a factor of {text(ratio)}.")
