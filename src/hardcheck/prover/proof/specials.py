"""Tactics for a function that is known by its derivative, by a sum, or by a recurrence in two arguments."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import lcm

from ...kernel.algebra.logic import Fact, eq, ge
from ...kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term, total
from ...kernel.algebra.terms import only_atom, substitute
from ...kernel.evidence import Rejected
from ...kernel.identity.calculus import derivative
from ...kernel.identity.operators import mean_value
from .context import Stuck
from .goals import Disproved, Goal, Tactic
from .induction import Descent, induct
from .laws import PRIMITIVES, equations_for, is_recurrence, is_sum
from .library import lemma
from .steps import Step, combine, cut, infer, instance, multiply, noted
from .structure import deep_atoms, fresh, in_fixed_order, ordered, slope, variables_of

# The most tactics that may be nested inside these.
_BUDGET = 2


def equation(goal: Goal) -> Iterator[Tactic]:
    yield from triangles(goal)
    for atom in ordered(goal.fact.term.atoms):
        for law in equations_for(atom):
            if is_sum(law, atom) and (known := goal.context.discharge(law)):
                yield partial(goal.deeper(goal.fact).rewritten, atom, known)
    yield from _angles(goal)
    calls = [as_term(atom) for atom in deep_atoms(goal.fact.term) if atom.head in PRIMITIVES]
    reals = [x for x in variables_of(*calls) if x.head == "real"] if goal.budget > _BUDGET else []
    yield from (partial(_from_point, goal, x, as_term(point)) for x in reals for point in (0, 1, -1))
    # Whether the sides are smooth along one variable may depend on the sign of the other.
    if len(reals) == 2 and not goal.context.sign(other := as_term(reals[1])):
        yield partial(goal.cases, ge(other))


def _angles(goal: Goal) -> Iterator[Tactic]:
    """A small angle is 0 if its sine is, as in Machin's formula."""
    term, law = goal.fact.term, lemma("sin-zero")
    inverses = [atom for atom in ordered(term.atoms) if atom.head in ("atan", "asin")]
    rates = [slope(term, atom) for atom in inverses]
    if law and len(inverses) > 1 and all(rates) and not variables_of(term) and goal.budget > _BUDGET:
        scale = lcm(*(rate.denominator for rate in rates if rate))
        yield partial(_by_sine, goal, scale, instance(law, u=scale * term))


def _by_sine(goal: Goal, scale: int, law: Step) -> Step:
    needs = in_fixed_order(law.sequent.assumptions)
    try:
        whole = cut(law, [replace(goal.deeper(fact), budget=_BUDGET).solve() for fact in needs])
    except Disproved:
        raise Stuck from None
    return noted(combine(goal.fact, (Fraction(1, scale), whole)), lambda: "The difference is small, and its sine is 0.")


def triangles(goal: Goal) -> Iterator[Tactic]:
    for atom in ordered(goal.fact.term.atoms):
        for law in equations_for(atom):
            moving = [variables_of(argument) for argument in atom.args]
            if is_recurrence(law, atom) and [*map(len, moving)] == [1, 1] and slope(goal.fact.term, atom):
                yield partial(_by_triangle, goal, atom, law, moving[0][0], moving[1][0])


def _by_triangle(goal: Goal, atom: Atom, equation: Step, n: Atom, k: Atom) -> Step:
    """Induction from the two neighbours in the row above, as in Pascal's triangle, with the recurrence's weights."""
    routes = Descent({n: -1}), Descent({n: -1, k: -1})
    if n is k or not routes[0].margins(goal) or goal.budget <= _BUDGET:
        raise Stuck
    neighbours = [only_atom(route.terms(as_term(atom), 1)[1]) for route in routes]
    weights = [-equation.fact.term.by_power(each).get(1, ZERO) if each else ZERO for each in neighbours]
    scale = goal.fact.term.by_power(atom)[1]

    def step(case: Goal, above: list[Step]) -> Step:
        parts = [(scale, case.context.settle(equation)), *zip(weights, above, strict=True)]
        if goal.fact.op != "=":
            parts[1:] = [(ONE, multiply(">=", [case.context.need(ge(weight)), each])) for weight, each in parts[1:]]
        rest = case.deeper(
            Fact(case.fact.op, case.fact.term - total(weight * each.fact.term for weight, each in parts))
        )
        try:
            return combine(case.fact, *parts, (1, replace(rest, budget=_BUDGET).solve()))
        except Disproved:  # What is left is a stronger goal.
            raise Stuck from None

    note = f"Induction on {n.name}, by the recurrence of {atom.head}."
    return induct(goal, routes[0], 1, step, lambda: note, routes[1:])


def _from_point(goal: Goal, x: Atom, point: Term) -> Step:
    """The sides have one derivative, and agree at `point`."""
    t = fresh(x, *goal.terms)
    along = substitute(goal.fact.term, {x: as_term(t)})

    def side(case: Goal) -> Step:
        if case.context.absurdity:
            return case.solve()
        sign = 1 if case.context.show(ge(as_term(x), point)) else -1
        lower, upper = (point, as_term(x))[::sign]
        needs = mean_value("=", along, t, lower, upper).needs
        slopes, *smooth = (case.deeper(need.fact, *in_fixed_order(need.assumptions)) for need in needs)
        premises = [replace(need, budget=_BUDGET).solve() for need in smooth]
        near = {*slopes.context.facts}
        known = [each for each in premises if each.fact.op == "!=" and each.sequent.assumptions <= near]
        flat = cut(replace(slopes.assuming(*(each.fact for each in known)), budget=_BUDGET).solve(), known)
        rise = case.context.settle(infer("monotone", "=", along, t, lower, upper, [flat, *premises]))
        return combine(goal.fact, (sign, rise), (1, start))

    try:
        derivative(along, t)  # There is none of an integral.
        start = goal.deeper(eq(substitute(goal.fact.term, {x: point}))).solve()
        step = goal.cases(ge(as_term(x), point), side)
    except (Disproved, Rejected):
        raise Stuck from None
    return noted(step, lambda: f"The sides have the same derivative in {x.name}, and agree at {point.value}.")
