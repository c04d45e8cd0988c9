"""Tactics for an equation that normal forms leave open: telescoping, Stein's rule, and recurrences."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ...kernel.algebra.logic import eq, ne
from ...kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term, total
from ...kernel.algebra.terms import BINDERS, FAMILIES, inverse, substitute
from .algebra import collect
from .ansatz import Relation, Setting, find_relation
from .binders import Opening, opening, openings, signature
from .context import Stuck, cancel
from .goals import Goal, Tactic, wherever
from .induction import Descent, descents, induct
from .normalform import equal
from .polynomials import HEADS
from .steps import Step, combine
from .structure import deep_atoms
from .text import multiple, text

_MAX_ORDER = 4
_MAX_ORDER_WITHOUT_BINDERS = 8


def tactics(goal: Goal) -> Iterator[Tactic]:
    """Each is found only when those before it have failed."""
    opened = openings(goal)
    if goal.hints.antidifference is not None:
        yield partial(by_script, goal)
        return
    routes: list[Descent] = []
    for effort in (0, 1):
        routes += (route for route in descents(goal) if _is_dimension(route.variable, goal.fact.term) == effort)
        for each in opened if goal.hints.variable is None else ():
            if relation := find_relation(each.setting(goal), [each.integrand(goal.fact.term)], effort):
                yield partial(wherever, goal, partial(_by_relation, each, relation, known=[]))
        if not effort:
            yield from evaluations(goal, [atom for each in opened for atom in each.members(goal.fact.term)])
        for order in range(1, (_MAX_ORDER if opened else _MAX_ORDER_WITHOUT_BINDERS) + 1):
            if order == 2 and opened and not effort:
                yield from _borrowed_recurrences(goal, routes)
            yield from _inductions(goal, routes, opened, order, effort)


def _borrowed_recurrences(goal: Goal, routes: list[Descent]) -> Iterator[Tactic]:
    """A sum often has the three-term recurrence of the one polynomial that it is said to equal, which is cheap."""
    binders = [atom for atom in goal.fact.term.atoms if atom.head in BINDERS]
    closed = collect(goal.fact.term, binders).get(ONE, ZERO)
    if sum(atom.head in HEADS for atom in closed.atoms) == 1:
        for route in routes:
            relation = _recurrence(replace(goal, fact=eq(closed)), route, None, 2, 0)
            if relation and relation.weights[2] and route.moves[route.variable] == -1:
                yield partial(_by_induction, goal, route, None, relation)


def _is_dimension(variable: Atom, term: Term) -> bool:
    """Recurrences in a parameter of a family are dear, and seldom the way."""
    families = [inner.args for atom in term.atoms for inner in (atom, *atom.inside) if inner.head in FAMILIES]
    in_degree = any(args[0].mentions([variable]) for args in families)
    return not in_degree and any(parameter.mentions([variable]) for args in families for parameter in args[3:])


def _inductions(goal: Goal, routes: list[Descent], opened: list[Opening], order: int, effort: int) -> Iterator[Tactic]:
    """Those whose leading coefficient may vanish come last. A route that has a recurrence is taken off the list."""
    doubtful = []
    for route in list(routes):
        for each in (*opened, None):
            if relation := _recurrence(goal, route, each, order, effort):
                routes.remove(route)
                tactic = partial(_by_induction, goal, route, each, relation)
                if goal.context.far_from(*route.margins(goal)).show(ne(relation.weights[0])):
                    yield tactic
                else:
                    doubtful.append(tactic)
                break
    yield from doubtful


def _recurrence(goal: Goal, route: Descent, opened: Opening | None, order: int, effort: int) -> Relation | None:
    terms = route.terms(goal.fact.term, order)
    goal = replace(goal, context=goal.context.far_from(*route.margins(goal)))
    if opened is None:
        definite = any(atom.head in BINDERS and atom.args[0].mentions([route.variable]) for atom in terms[0].atoms)
        return None if effort or definite else find_relation(Setting(goal.context, {}, route.variable), terms)
    if not all(map(opened.members, terms)) or not as_term(opened.atom).mentions([route.variable]):
        return None
    return find_relation(opened.setting(goal), [opened.integrand(term) for term in terms], effort)


def _by_relation(opened: Opening | None, relation: Relation, goal: Goal, known: Sequence[Step]) -> Step:
    """`known` are the equations, after the goal's own, that the weights of `relation` apply to."""
    lead, *others = relation.weights
    nonzero = goal.context.need(ne(lead))
    whole = lead * goal.fact.term + total(weight * each.fact.term for weight, each in zip(others, known, strict=True))
    if opened is None:
        zero = goal.deeper(eq(whole)).solve()
    else:
        closed = opened.close(goal, whole, relation)
        zero = combine(eq(whole), (1, closed), (1, goal.deeper(eq(whole, closed.fact.term)).solve()))
    parts = [(-weight, each) for weight, each in zip(others, known, strict=True)]
    return cancel(nonzero, combine(eq(lead * goal.fact.term), (1, zero), *parts), goal.fact.term)


def _by_induction(goal: Goal, route: Descent, opened: Opening | None, relation: Relation) -> Step:
    def note() -> str:
        name = route.variable.name
        cases = (text(value) for value in route.terms(as_term(route.variable), len(relation.weights) - 1))
        parts = [multiple(weight, f"D({case})") for weight, case in zip(relation.weights, cases, strict=True) if weight]
        recurrence = " + ".join(parts).replace("+ -", "- ")
        return f"Induction on {name}: the difference D({name}) of the two sides satisfies {recurrence} = 0."

    return induct(goal, route, len(relation.weights) - 1, partial(_by_relation, opened, relation), note)


def by_script(goal: Goal) -> Step:
    """Use the recurrence and the antidifference that a script gives. The latter may have either sign."""
    hints = goal.hints
    weights = list(hints.recurrence or [ONE])
    choices: list[tuple[Opening | None, Relation]] = [(None, Relation(weights, [], {}))]
    if hints.antidifference is not None and hints.index is not None:
        choices = [
            (each, Relation(weights, [substitute(sign * hints.antidifference, {hints.index: as_term(k)})], {}))
            for each in openings(goal)
            if each.atom.head == "Sum"
            for k in each.variables
            for sign in (1, -1)
        ]
    routes = [route for route in descents(goal) if abs(route.moves[route.variable]) == 1]
    for each, relation in choices:
        with suppress(Stuck):
            if not hints.recurrence:
                return wherever(goal, partial(_by_relation, each, relation, known=[]))
            if routes:
                return _by_induction(goal, routes[0], each, relation)
    raise Stuck


def evaluations(goal: Goal, skipped: Sequence[Atom] = ()) -> Iterator[Tactic]:
    """Put a closed form for a sum or an integral, wherever in the goal it stands."""
    for atom in deep_atoms(goal.fact.term):
        if atom not in skipped and atom.head in BINDERS and signature(atom) is not None:
            opened = opening(goal, atom)
            if relation := find_relation(opened.setting(goal), [opened.integrand(as_term(atom))]):
                yield partial(wherever, goal, partial(_by_value, opened, relation))
                return


def _by_value(opened: Opening, relation: Relation, goal: Goal) -> Step:
    (lead,), atom = relation.weights, as_term(opened.atom)
    goal.context.need(ne(lead))
    closed = opened.close(goal, lead * atom, relation)
    unit = equal(lead * inverse(lead), ONE, goal.context)
    value = combine(eq(atom, (lead * atom - closed.fact.term) * inverse(lead)), (inverse(lead), closed), (-atom, unit))
    return goal.deeper(goal.fact).rewritten(opened.atom, value)


def by_descent(goal: Goal, route: Descent) -> Step:
    """Induction from one smaller case, along a given route."""
    relation = _recurrence(goal, route, None, 1, 0) if route.margins(goal) else None
    if relation is None:
        raise Stuck
    return _by_induction(goal, route, None, relation)
