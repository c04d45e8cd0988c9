"""The values of limits, series and improper integrals, and the expansions that rest on such values."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import cast

from ....kernel.algebra.logic import eq, ge, gt
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term
from ....kernel.algebra.terms import PI, E, apply, bind, body_at, inverse, root, sort_of
from ..context import Stuck, Undecided
from ..goals import Goal
from ..steps import Step, combine, infer, instance
from . import calls, factorials, powerseries, primitives, recurrences
from .balls import exp, stored
from .eventually import PARTIAL, convergence, growing, holding, named_limit, whole_limit
from .expansions import Expansion, Far, Imprecise, Rules, precisely
from .integrals import by_integral, closed
from .scale import atom_of
from .taylor import V

LIMITS = ("Limit", "WholeLimit")


def approach(goal: Goal, atom: Atom) -> tuple[Atom, Term]:
    """A variable that grows, and the term in it of which the atom is the limit."""
    x = growing(goal, sort_of(atom.head), as_term(atom))
    body = body_at(atom, as_term(x))
    return x, body if atom.head in LIMITS else bind(PARTIAL[atom.head], x, body, atom.args[1], as_term(x))


def limit_of(far: Far, term: Term) -> Term:
    grows, value = calls.parted(far, term)
    if grows:
        far.sign_of(term)
        raise Stuck
    if (order := far.expand(term).order) is not None and far.compare(order, ZERO) >= 0:
        raise Imprecise
    return value


def _tends(far: Far, term: Term) -> tuple[Term, Step]:
    value = limit_of(far, term)
    return value, convergence(far, term, value, far.expand(term - value))


def evaluated(goal: Goal, atom: Atom) -> Step:
    """`atom - value = 0`. The value may be another limit, which names a constant that has no closed form."""
    key = (evaluated, atom, goal.context)
    if key not in goal.search.kept:
        goal.search.kept[key] = None
        x, term = approach(goal, atom)
        try:
            value, step = precisely(goal, x, RULES, partial(_tends, term=term))
        except Undecided:
            del goal.search.kept[key]
            raise
        step = named_limit(x, term, value, step)
        if atom.head in PARTIAL:
            step = combine(eq(as_term(atom), value), (1, step), (-1, whole_limit(goal, atom, x)))
        goal.search.kept[key] = step
    found: Step | None = goal.search.kept[key]
    if found is None:
        raise Stuck
    return found


def _closed(far: Far, atom: Atom) -> Step:
    return _once(far, (closed, atom), lambda: holding(far, partial(closed, atom=atom), ge(atom.args[2], atom.args[1])))


def _finite(far: Far, atom: Atom) -> Expansion:
    """Of a Sum or an Integral."""
    body, lower, upper = atom.args
    with suppress(Stuck):
        equation = _closed(far, atom)
    if far.goal.search.kept[(closed, atom), far.context]:
        return far.by_law(atom, equation)
    if body.mentions([far.x]):
        return _riemann(far, atom)
    if lower.mentions([far.x]):
        whole = atom_of(bind(atom.head, far.x, body_at(atom, as_term(far.x)), ONE, upper))
        return far.by_law(atom, infer("split", whole, lower - int(atom.head == "Sum")))
    if atom.head == "Sum" and far.precision <= 2:
        with suppress(Stuck):
            return powerseries.summed(far, atom)
    return primitives.partial_sum(far, atom)


def _riemann(far: Far, atom: Atom) -> Expansion:
    """Of a Sum whose terms move with x."""

    def bound(falls: int, above: bool) -> Step:
        attempt = partial(by_integral, atom=atom, falls=falls, above=above)
        return _once(far, (atom, falls, above), lambda: holding(far, attempt, ge(atom.args[2], atom.args[1])))

    for falls in (1, -1) if atom.head == "Sum" else ():
        with suppress(Stuck):
            upper, lower = bound(falls, True), bound(falls, False)
            break
    else:
        raise Stuck
    return far.between(as_term(atom), upper, lower)


def _once(far: Far, name: Hashable, find: Callable[[], Step]) -> Step:
    """What is the same at every precision."""
    key, kept = (name, far.context), far.goal.search.kept
    if key not in kept:
        try:
            kept[key] = find()
        except Stuck:
            kept[key] = None
    if (step := kept[key]) is None:
        raise Stuck
    return cast(Step, step)


def _remainder(far: Far, atom: Atom) -> Expansion:
    """Of a Series or a Tail from a place that grows."""
    body, start = atom.args
    if body.mentions([far.x]):
        raise Stuck
    whole = atom_of(bind(atom.head, far.x, body_at(atom, as_term(far.x)), ONE))
    law = infer("split", whole, start - int(atom.head == "Series"))
    (first,) = (each for each in law.fact.term.atoms if each.head == PARTIAL[atom.head])
    with suppress(Stuck):
        _closed(far, first)
        value = evaluated(far.goal, whole)
        return far.by_law(atom, combine(eq(law.fact.term - value.fact.term), (1, law), (-1, value)))
    rest = far.linear([(ONE, far.exact(as_term(whole))), (-ONE, primitives.partial_sum(far, first))])
    return far.by_law(atom, law, rest)


def _error_function(far: Far, atom: Atom) -> Expansion:
    (u,) = atom.args
    if not calls.parted(far, u)[0]:
        return calls.near_constant(far, atom)
    if far.sign_of(u) < 0:
        return far.by_law(atom, stored("erf-odd", u=-u))
    bell, scale = exp(-V * V), 2 * inverse(root(PI))
    integral, field = atom_of(bind("Integral", atom_of(V), bell, ZERO, u)), apply("erf", V)
    needs = combine(eq(0)), far.context.need(gt(E))
    law = infer("stein", [(scale, integral)], [atom_of(V)], [field], ZERO, needs)
    law = combine(eq(as_term(atom), scale * as_term(integral)), (-1, law), (1, instance("erf-0")))
    return far.by_law(atom, law, far.linear([(scale, primitives.partial_sum(far, integral))]))


RULES = Rules(
    {
        **calls.RULES,
        **factorials.RULES,
        "erf": _error_function,
        "harmonic": primitives.harmonic,
        "Sum": _finite,
        "Integral": _finite,
        "Series": _remainder,
        "Tail": _remainder,
    },
    recurrences.falling,
)
