"""The search for the proof of an inequality: take the likeliest move, and allow more and more departures from that."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, islice

from flint import ctx

from ....kernel.algebra.logic import Fact, eq, ge, gt
from ....kernel.algebra.polynomial import Atom, Term, as_term, exact_quotient
from ....kernel.algebra.terms import ALL
from ....kernel.evidence import Rejected
from .. import clock, splitting
from ..algebra import factor
from ..context import Context, Stuck, Undecided, context_of, divide
from ..goals import Disproved, Goal, Hints, Search
from ..quantifiers import conflict, existential, universal
from ..steps import Step, assume, combine, cut, infer, multiply
from ..structure import deep_atoms, is_linear, ordered, variables_of
from . import algebraic, calculus, counting, line, squares
from .moves import (
    DISCRETE,
    Move,
    as_given,
    calls,
    denominator,
    generalised,
    is_closed,
    samples,
    scaled,
    sequences,
    show,
    signed,
)
from .samples import CALLS, PRECISION, is_opaque

_MAX_DEPTH = 26
_MAX_TERMS = 1_500
_MAX_MOVES = 7
_MAX_ROUNDS = 7


class Spent(Exception):
    """The search has met as many goals as it was allowed."""


class Engine:
    """A goal's budget is how far the moves beneath it may depart from the likeliest ones, in all."""

    def __init__(self, outer: Search) -> None:
        self.outer, self.search = outer, Search(self.solve, outer.names)
        self._open: set[tuple[Fact, Context]] = set()
        self._moves: dict[tuple[Fact, Context], list[Move]] = {}
        self.exhausted, self.allowance = True, 0.0

    def solve(self, goal: Goal) -> Step:
        clock.check()
        # Shared tactics count their own depth in the budget.
        goal, place = replace(goal, budget=max(goal.budget, 0)), (goal.fact, goal.context)
        if place not in self.search.proved:
            if place in self._open or len(self._open) > _MAX_DEPTH:
                raise Stuck
            if self.search.failed.get(place, -1) >= goal.budget:
                self.exhausted &= self.search.failed[place] == _MAX_ROUNDS
                raise Stuck
            self.allowance -= not goal.context.show(goal.fact)
            if self.allowance < 0:
                raise Spent
            self._open.add(place)
            before, self.exhausted = self.exhausted, True
            try:
                self.search.proved[place] = self._solve(goal)
            except (Stuck, Disproved, Rejected):
                self.search.failed[place] = _MAX_ROUNDS if self.exhausted else goal.budget
                raise Stuck from None
            finally:
                self.exhausted &= before
                self._open.remove(place)
        return self.search.proved[place]

    def _solve(self, goal: Goal) -> Step:
        (op, term), context = goal.fact, goal.context
        if step := context.show(goal.fact):
            return step
        if context.absurdity:
            return infer("absurd", context.absurdity, goal.fact)
        if op == "=" or any(map(is_opaque, term.atoms)):
            return Goal(goal.fact, context, self.outer, 3).solve()
        if len(term.coefficients) > _MAX_TERMS or not samples(goal).allow(goal.fact):
            raise Stuck
        try:
            return splitting.simplified(goal) or self._prepared(goal)
        except Undecided as undecided:
            if {undecided.fact, undecided.fact.negated()} & {*context.facts}:
                raise Stuck from None
            return goal.cases(undecided.fact)

    def _prepared(self, goal: Goal) -> Step:
        op, term = goal.fact
        if not samples(goal).points and (step := _refuting_context(goal)):
            return step
        if op == "!=":
            sign = signed(goal, term)
            return multiply("!=", [sign], 1 if sign.fact.term == term else -1)
        for fact in goal.context.facts:
            if (
                fact.op == "!="
                and is_linear(fact.term)
                and not any(gt(side * fact.term) in goal.context.facts for side in (1, -1))
            ):
                return goal.cases(ge(fact.term), partial(_off_zero, fact))
            if simpler := _factor_of(goal.context, fact):
                return _exchanged(goal, fact, simpler)
        if is_closed(term) and not samples(goal).vanishes(term):
            with suppress(Stuck):
                return line.enclosed(0, goal)
        if (narrowed := _narrowed(goal)) is not None:
            with suppress(Stuck):
                return narrowed[1](narrowed[0].solve())
            # The samples may have missed the place where the rest of the context is needed.
            if not goal.budget:
                self.exhausted = False
                raise Stuck
            goal = replace(goal, budget=goal.budget - 1)
        if (blind := _without_sequences(goal)) is not None:
            with suppress(Stuck):
                return blind[1](blind[0].solve())
        positive, top = denominator(goal, term)
        normal = goal.instead(Fact(op, top))
        if step := goal.context.show(normal.fact) or squares.by_binomials(normal.fact) or algebraic.by_factors(normal):
            return scaled(goal, positive, step)
        if top.value is not None:
            raise Stuck
        if op == ">=" and calls(top) and samples(goal).vanishes(top):
            with suppress(Stuck):
                return combine(goal.fact, (1, show(goal, eq(term))))
        if (goal.fact, goal.context) not in self._moves:
            moves = [replace(m, run=partial(_in_normal_form, m, positive, top)) for m in _moves(normal)]
            if top != term:
                moves[:0] = line.boxes(goal)
                real = (x for x in variables_of(term) if x.head == "real" and len(samples(goal).variables) > 1)
                moves += [move for x in real for move in calculus.monotonicity(goal, x, divided=False)]
                moves += [
                    move for move in algebraic.eliminations(goal, normal=False) if samples(goal).allow(*move.conditions)
                ]
            self._moves[goal.fact, goal.context] = _ranked(moves)
        for rank, move in enumerate(self._moves[goal.fact, goal.context]):
            if (departure := (rank + 1) // 2) > goal.budget:
                self.exhausted = False
                break
            with suppress(Stuck, Undecided, Rejected):
                return move.run(replace(goal, budget=goal.budget - departure))
        raise Stuck


def _off_zero(nonzero: Fact, goal: Goal) -> Step:
    """With the sign of a term that is not 0, as a strict inequality, in place of that fact."""
    return _exchanged(goal, nonzero, signed(goal, nonzero.term))


def _exchanged(goal: Goal, old: Fact, new: Step) -> Step:
    facts = (*(fact for fact in goal.context.facts if fact != old), new.fact)
    return cut(replace(goal, context=context_of(tuple(dict.fromkeys(facts)))).solve(), [new])


def _factor_of(context: Context, fact: Fact) -> Step | None:
    """What an inequality says once it is divided by a factor that is positive without it."""
    parts = factor(fact.term)[1] if fact.op in (">=", ">") and not is_linear(fact.term) else ()
    for each, _ in parts if len(parts) > 1 else ():
        sign = context_of(tuple(other for other in context.facts if other != fact)).sign(each)
        if sign and sign.fact.op == ">":
            return divide(sign, assume(fact), exact_quotient(fact.term, sign.fact.term))
    return None


def _ranked(moves: list[Move]) -> list[Move]:
    """The likeliest first. Two whose costs agree to the last digit are mostly one move, in two guises."""
    found: dict[tuple[float, int], Move] = {}
    for place, move in enumerate(moves):
        cost = move.cost()
        found.setdefault((cost, place if (8 * cost) % 1 == 0 or cost < 1 else 0), move)
    return [found[key] for key in sorted(found)[:_MAX_MOVES]]


def _in_normal_form(move: Move, positive: Step, top: Term, goal: Goal) -> Step:
    return scaled(goal, positive, move.run(goal.instead(Fact(goal.fact.op, top))))


def _moves(goal: Goal) -> Iterator[Move]:
    term, known = goal.fact.term, samples(goal)
    variables = variables_of(term)
    general = chain(
        algebraic.eliminations(goal),
        algebraic.squares(goal),
        algebraic.contrapositions(goal),
        algebraic.roots(goal),
        algebraic.boundaries(goal),
        calculus.logarithms(goal),
        counting.moves(goal),
        squares.moves(goal),
        squares.orderings(goal),
        calculus.exponentials(goal),
        line.boxes(goal),
    )
    if len(known.variables) == 1 and known.variables[0].head == "real":
        yield from line.moves(goal, known.variables[0], general)
        return
    yield from (move for move in general if known.allow(*move.conditions))
    for x in variables:
        if x.head == "real":
            yield from (move for move in calculus.monotonicity(goal, x) if known.allow(*move.conditions))


def _refuting_context(goal: Goal) -> Step | None:
    """No point was found, so one of the facts may contradict the others."""
    for fact in reversed(goal.context.facts):
        rest = replace(goal, fact=fact.negated(), context=context_of(tuple(f for f in goal.context.facts if f != fact)))
        if fact.op != "!=" and samples(rest).points and samples(rest).allow(rest.fact):
            with suppress(Stuck):
                return conflict(assume(fact), rest.solve(), goal.fact)
    return None


def _narrowed(goal: Goal) -> tuple[Goal, Callable[[Step], Step]] | None:
    """The goal with less in its context, if it still looks true: only what bears on its own variables, or is plain."""
    variables, given = {*variables_of(goal.fact.term)}, as_given(goal.context)
    plain = [
        each for each in given if not calls(each.fact.term) or sequences(each.fact.term) & sequences(goal.fact.term)
    ]
    known = [each for each in given if variables.issuperset(variables_of(each.fact.term))]
    if len(known) == len(plain) == len(given):
        return None
    implied: list[Step] = []
    for x in ordered(variables):
        numbers = [float(point[x]) for point in samples(goal).points]
        for side in (1, -1) if numbers else ():
            least = min(side * number for number in numbers)
            ends = [end for end in dict.fromkeys((math.floor(least), 1, 0, -1)) if end <= least and abs(end) < 3]
            facts = (order(side * as_term(x), end) for end in sorted(ends, reverse=True) for order in (gt, ge))
            implied += islice(filter(None, map(goal.context.show, facts)), 1)
    for kept in ([each for each in known if each in plain], known, plain):
        smaller, back = generalised(goal, [], [*kept, *implied])
        if (
            len(kept) < len(given)
            and samples(smaller).points
            and samples(smaller).allow(smaller.fact)
            and _gaps(smaller) <= _gaps(goal)
        ):
            return smaller, back
    return None


def _without_sequences(goal: Goal) -> tuple[Goal, Callable[[Step], Step]] | None:
    """The goal with a variable for each member of a sequence, if the context alone still seems to give it."""
    members = [atom for atom in deep_atoms(*goal.terms) if atom.head in DISCRETE and not is_closed(atom)]
    if not any(sequences(fact.term) & sequences(goal.fact.term) for fact in goal.context.facts):
        return None
    general, back = generalised(goal, members, [*as_given(goal.context), *_bounds(goal.context, members)])
    return (general, back) if samples(general).points and samples(general).allow(general.fact) else None


def _bounds(context: Context, atoms: list[Atom]) -> list[Step]:
    rows = (row for atom in atoms for row in context.rows_about(as_term(atom)))
    return [row for row in rows if row.fact.term.atoms <= {*atoms} and row not in context.rows]


def _gaps(goal: Goal) -> bool:
    return not all(each.is_finite() for each in samples(goal).values(goal.fact.term))


def _unknowns(*terms: Term) -> Iterator[Atom]:
    """The outermost atoms for which no number can be computed, though one can for what lies around them."""
    for atom in (atom for term in terms for atom in ordered(term.atoms) if is_opaque(atom)):
        yield from _unknowns(*atom.args) if atom.head in CALLS else [atom]


def _connected(term: Term, steps: list[Step]) -> list[Step]:
    """Those that share a variable or an unknown with `term`, or with one that does."""

    def leaves(term: Term) -> set[Atom]:
        found = (
            {atom}
            if atom.head not in CALLS and (is_opaque(atom) or not atom.args)
            else set().union(*map(leaves, atom.args))
            for atom in term.atoms
        )
        return {atom for each in found for atom in each if atom.head != "bound"}

    reached, own = leaves(term), [leaves(each.fact.term) for each in steps]
    while more := {x for each in own if each & reached for x in each} - reached:
        reached |= more
    return [step for step, each in zip(steps, own, strict=True) if each & reached or not reached]


def prove(goal: Goal, allowance: int) -> Step:
    """By way of at most `allowance` goals. Each unknown atom becomes a variable, with the context's bounds on it."""
    known = [each for each in as_given(goal.context) if not (universal(each.fact) or existential(each.fact))]
    known = _connected(goal.fact.term, known)
    if any(atom.head in ALL.values() for atom in goal.fact.term.atoms):
        raise Stuck
    unknowns = list(dict.fromkeys(_unknowns(goal.fact.term, *(each.fact.term for each in known))))
    known += _bounds(goal.context, unknowns)
    general, back = generalised(goal, unknowns, known)
    engine = _engine(goal.search)
    saved = engine.allowance, engine.exhausted
    engine.allowance = allowance
    try:
        with ctx.workprec(PRECISION), suppress(Spent):
            for budget in range(_MAX_ROUNDS):
                engine.exhausted = True
                with suppress(Stuck):
                    return back(replace(general, search=engine.search, budget=budget, hints=Hints()).solve())
                if engine.exhausted:
                    break
    finally:
        engine.allowance, engine.exhausted = saved
    raise Stuck


@lru_cache(maxsize=4)
def _engine(outer: Search) -> Engine:
    return Engine(outer)
