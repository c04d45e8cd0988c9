"""The values of limits, series and improper integrals, and the expansions that rest on such values."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import cast

from ....kernel.algebra.logic import eq, ge, gt
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term
from ....kernel.algebra.terms import PI, E, apply, bind, body_at, inverse, root, sort_of
from ..context import Stuck
from ..goals import Goal
from ..steps import Step, combine, infer, instance, noted
from ..structure import deep_atoms
from ..text import text
from . import calls, factorials, primitives, recurrences, series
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
    if not far.falls(far.expand(term).order):
        raise Imprecise
    return value


def _tends(far: Far, term: Term) -> tuple[Term, Step]:
    value = limit_of(far, term)
    return value, convergence(far, term, value, far.expand(term - value))


def evaluated(goal: Goal, atom: Atom) -> Step:
    """`atom - value = 0`. The value may be another limit, which names a constant that has no closed form."""
    kept = goal.search.kept
    for step in kept.setdefault((evaluated, atom), []):
        if step.sequent.assumptions <= {*goal.context.facts}:
            return cast(Step, step)
    if (evaluated, atom, goal.context) in kept:
        raise Stuck
    x, term = approach(goal, atom)
    try:
        value, step = precisely(goal, x, RULES, partial(_tends, term=term))
    except Stuck:
        kept[evaluated, atom, goal.context] = None
        raise
    step = named_limit(x, term, value, step)
    if atom.head in PARTIAL:
        step = combine(eq(as_term(atom), value), (1, step), (-1, whole_limit(goal, atom, x)))
    if not any(each.head in (*LIMITS, *PARTIAL) for each in deep_atoms(value)):
        what = {"Series": "series", "Tail": "integral"}.get(atom.head, "limit")
        step = noted(step, lambda: f"By an expansion with a bounded remainder, the {what} is {text(value)}.")
    kept[evaluated, atom].append(step)
    return step


def _for_large(far: Far, atom: Atom, tactic: Callable[..., Step], *options: Hashable) -> Step | None:
    """What the tactic says of a Sum or an Integral, once x is large."""

    def find() -> Step:
        return holding(far, lambda goal: tactic(goal, atom, *options), ge(atom.args[2], atom.args[1]))

    with suppress(Stuck):
        return far.once((tactic, atom, options), find, any_precision=True)
    return None


def _finite(far: Far, atom: Atom) -> Expansion:
    """Of a Sum or an Integral."""
    body, lower, upper = atom.args
    if equation := _for_large(far, atom, closed):
        return far.by_law(atom, equation)
    if body.mentions([far.x]):
        return _riemann(far, atom)
    if lower.mentions([far.x]):
        whole = atom_of(bind(atom.head, far.x, body_at(atom, as_term(far.x)), ONE, upper))
        return far.by_law(atom, infer("split", whole, lower - int(atom.head == "Sum")))
    if atom.head == "Sum" and far.precision <= 2:
        with suppress(Stuck):
            return series.summed(far, atom)
    return primitives.partial_sum(far, atom)


def _riemann(far: Far, atom: Atom) -> Expansion:
    """Of a Sum whose terms move with x."""
    for falls in (1, -1) if atom.head == "Sum" else ():
        upper = _for_large(far, atom, by_integral, falls, True)
        if upper and (lower := _for_large(far, atom, by_integral, falls, False)):
            return far.between(as_term(atom), upper, lower)
    raise Stuck


def _remainder(far: Far, atom: Atom) -> Expansion:
    """Of a Series or a Tail from a place that grows."""
    body, start = atom.args
    if body.mentions([far.x]):
        raise Stuck
    whole = atom_of(bind(atom.head, far.x, body_at(atom, as_term(far.x)), ONE))
    law = infer("split", whole, start - int(atom.head == "Series"))
    (first,) = (each for each in law.fact.term.atoms if each.head == PARTIAL[atom.head])
    if _for_large(far, first, closed):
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
