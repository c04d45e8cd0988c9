"""Goals in one real variable. The line is cut until each piece has at most one end at which the goal is delicate.

A compact piece with no such end is enclosed. Near a delicate end, a derivative or a bound is simpler than the goal.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise
from itertools import product as grid

from flint import arb

from ....kernel.algebra.logic import Fact, ge, gt
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term
from ....kernel.algebra.terms import PI
from ....kernel.identity.enclosure import Box, Enclosure, halves
from ....kernel.numbers.intervals import Interval
from .. import clock
from ..context import Stuck, context_of
from ..goals import Goal
from ..steps import Step, infer, noted
from ..structure import variables_of
from .calculus import (
    concavity,
    critical_points,
    ends,
    from_anchor,
    from_limit,
    slope_of,
    special_points,
    variants,
)
from .moves import Move, calls, discharge, is_closed, left_to_prove, samples, weight
from .samples import fails, fraction_of, is_tiny, simplest_between, value

_MAX_ORDER = 11
_MAX_TERMS = 200
_MANY_PARTS = 600
_ODD = {"sin", "erf", "asin", "atan"}


def hull(goal: Goal, x: Atom) -> dict[int, Term]:
    """The tightest bound on x below (1) and above (-1) that has no variable."""
    found = sorted(
        (side, side * float(value(end, {})), place, end)
        for place, (side, end) in enumerate(ends(goal, x))
        if is_closed(end)
    )
    return {side: end for side, *_, end in found}


def _outwards(end: Term, side: int) -> Fraction:
    if end.value is not None:
        return end.value
    return side * Fraction(math.floor(side * fraction_of(value(end, {})) * 2**20) - 1, 2**20)


def enclosed(limit: int, goal: Goal) -> Step:
    """By intervals on the box of the goal's variables, with at most `limit` parts."""
    variables = variables_of(goal.fact.term)
    if any(len(hull(goal, x)) < 2 for x in variables):
        raise Stuck
    sides = [(x, _outwards(hull(goal, x)[1], 1), _outwards(hull(goal, x)[-1], -1)) for x in variables]
    least = min((abs(float(each)) for each in samples(goal).values(goal.fact.term) if each.is_finite()), default=1)
    bits = 48 if least > 1e-6 else 128 if least > 1e-25 else 512
    enclosure, cuts = Enclosure(goal.fact, variables, bits), []
    whole = {x: Interval(low, high, bits) for x, low, high in sides}
    pending: list[Box] = [whole]
    while pending:
        clock.check()
        box = pending.pop()
        if enclosure.holds(box):
            cuts.append(0)
            continue
        middle = {x: arb(float(side.low + side.high) / 2) for x, side in box.items()}
        if not variables or len(cuts) > limit or not value(goal.fact.term, middle) > 0:
            raise Stuck
        widest = max(variables, key=lambda x: (box[x].high - box[x].low) / (whole[x].high - whole[x].low or 1))
        cuts.append(variables.index(widest) + 1)
        pending += reversed(halves(box, widest))
    step = infer("enclose", goal.fact, [(x, as_term(low), as_term(high)) for x, low, high in sides], bits, cuts)
    ranges = " x ".join(f"[{low}, {high}]" for _, low, high in sides)
    return noted(discharge(goal, step), lambda: f"Intervals settle it on {ranges}.") if sides else step


def boxes(goal: Goal) -> Iterator[Move]:
    """For a few variables that are all bounded, where the goal has room to spare at each corner."""
    variables = variables_of(goal.fact.term)
    hulls = [hull(goal, x) for x in variables] if len(variables) <= 3 else [{}]
    if all(len(each) == 2 for each in hulls) and all(x.head == "real" for x in variables):
        corners = grid(*([value(end, {}) for end in each.values()] for each in hulls))
        points = [*samples(goal).points, *(dict(zip(variables, corner, strict=True)) for corner in corners)]
        if all(value(goal.fact.term, point) > 0 for point in points):
            yield Move(partial(enclosed, 24), lambda: 0.5 if len(variables) == 1 else weight(goal.fact.term) - 4)
            yield Move(partial(enclosed, _MANY_PARTS), lambda: weight(goal.fact.term) + 1)


def _zeros(goal: Goal, x: Atom) -> Iterator[Term]:
    """Points inside at which the term is 0: the special ones, and simple numbers near its least values."""
    term, points = goal.fact.term, samples(goal).points
    slope = slope_of(term, x) or ZERO
    guesses = [*special_points(term, x), *(critical_points(goal, slope, x) if slope else ())]
    for left, right in pairwise(points) if slope else ():
        if value(slope, left) < 0 <= value(slope, right).upper():
            low, high = left[x], right[x]
            for _ in range(16):
                middle = ((low + high) / 2).mid()
                low, high = (middle, high) if value(slope, {x: middle}) < 0 else (low, middle)
            guesses += [fraction_of(high / value(unit, {})).limit_denominator(24) * unit for unit in (ONE, PI)]
    for guess in dict.fromkeys(guesses):
        number = value(guess, {})
        if points[0][x] < number < points[-1][x] and is_tiny(value(term, {x: number})):
            yield guess


def moves(goal: Goal, x: Atom, others: Iterator[Move]) -> Iterator[Move]:
    """The moves that hold on the whole range, and those that hold near its one delicate end, with the cut for them."""
    term, known, bounds = goal.fact.term, samples(goal), hull(goal, x)
    if len(known.points) < 2:
        yield from others
        return
    if known.points[-1][x] <= 0 and goal.context.show(ge(-as_term(x))) and _ODD & {atom.head for atom in calls(term)}:
        yield Move(partial(_reflected, x), lambda: 0.25)
    if (zero := next(_zeros(goal, x), None)) is not None and not goal.context.sign(as_term(x) - zero):
        if goal.fact.op == ">":
            return
        yield Move(partial(Goal.cases, fact=ge(as_term(x), zero)), lambda: 3.0)
    delicate = [side for side in (1, -1) if side not in bounds or not value(term, {x: value(bounds[side], {})}) > 1e-30]
    numbers = [fraction_of(point[x]) for point in known.points]
    if len(delicate) == 2:
        quarter = len(numbers) // 3
        middle = simplest_between(numbers[quarter], numbers[-1 - quarter]) if len(numbers) > 3 else numbers[1]
        for side, end in bounds.items() if len(bounds) == 1 else ():
            middle = Fraction(round(fraction_of(value(end, {})) + 2 * side))
        yield Move(partial(Goal.cases, fact=ge(as_term(x), middle)), lambda: weight(term) + 1)
    elif delicate and goal.fact.op == ">" and (side := delicate[0]) in bounds and len(numbers) > 12:
        # A derivative need only be strictly positive near the end at which the goal is tight.
        question = ge(side * (simplest_between(*sorted(numbers[::side][len(numbers) // 2 :][:4:3])) - as_term(x)))
        yield Move(partial(Goal.cases, fact=question), lambda: weight(term) + 2)
    yield from concavity(goal, x, list(bounds.items()))
    for move in (*others, *_slopes(goal, x, bounds), *_expansions(goal, x, bounds, delicate)):
        if known.allow(*move.conditions):
            yield move
        elif len(delicate) == 1:
            (side,) = delicate
            good = 0
            for point in known.points[::side]:
                if any(fails(op, value(each, point)) for op, each in move.conditions):
                    break
                good += 1
            # Far out, a condition may only seem to hold because its two sides agree to all digits.
            inside = known.points[::side][:good]
            plain = (
                known.vanishes(each) or any(value(each, point) >= 0 for point in inside) for _, each in move.conditions
            )
            if good >= 4 and all(plain):
                # Well inside the part that is good, so that the cut is not delicate for the subgoals.
                near, far = sorted((numbers[::side][good - 1 - min(good // 3, 3)], numbers[::side][good - 1]))
                question = ge(side * (simplest_between(near, far) - as_term(x)))
                yield Move(partial(_near, question, move), partial(_plus, move, 2.5))


def _reflected(x: Atom, goal: Goal) -> Step:
    """The stored bounds on odd functions are for the positive side."""
    mirror = {x: -as_term(x)}
    context = context_of(tuple(fact.at(mirror) for fact in goal.context.facts))
    return infer("instance", replace(goal, fact=goal.fact.at(mirror), context=context).solve(), [*mirror.items()])


def _plus(move: Move, extra: float) -> float:
    return move.cost() + extra


def _near(question: Fact, move: Move, goal: Goal) -> Step:
    return infer("cases", question, move.run(goal.assuming(question)), goal.assuming(question.negated()).solve())


def _expansions(goal: Goal, x: Atom, bounds: dict[int, Term], delicate: list[int]) -> Iterator[Move]:
    """Taylor's theorem at a tight end: the first derivative that is not 0 there keeps its sign nearby."""
    if len(delicate) != 1 or (side := delicate[0]) not in bounds:
        return
    term, at_end = goal.fact.term, {x: value(bounds[side], {})}
    for order in range(_MAX_ORDER):
        if value(term, at_end) > 0 and order > 1:
            yield Move(partial(_expand, x, bounds[side], order), lambda: weight(goal.fact.term) - 1, [gt(term)])
        if not is_tiny(value(term, at_end)) or len(term.coefficients) > _MAX_TERMS:
            return
        term = side * (slope_of(term, x) or ZERO)


def _expand(x: Atom, end: Term, order: int, goal: Goal) -> Step:
    if not order:
        return goal.context.show(goal.fact) or enclosed(_MANY_PARTS, goal)
    return from_anchor(x, end, goal.fact.op == ">", goal, partial(_expand, x, end, order - 1))


def _slopes(goal: Goal, x: Atom, bounds: dict[int, Term]) -> Iterator[Move]:
    known = samples(goal)
    for variant in variants(goal, x):
        slope = slope_of(variant.term, x) or ZERO
        for side in (1, -1) if slope else ():
            end = bounds.get(side)
            reached = end is not None and value(variant.term, {x: value(end, {})}).is_finite()
            # Otherwise the move is of use only with a cut, which then is its anchor.
            limit = not reached and not fails(">=", value(side * slope, known.points[0 if side > 0 else -1]))
            need = ge(side * slope)
            cost = partial(_after, goal, need, 2 + (variant.scale != ONE) / 2 + 9 * limit)
            yield Move(partial(variant.prove, method=partial(_from_end, x, side)), cost, [need])


def _after(goal: Goal, need: Fact, extra: float) -> float:
    return left_to_prove(goal, need) + extra


def _from_end(x: Atom, side: int, goal: Goal) -> Step:
    end = hull(goal, x).get(side)
    there = None if end is None else value(goal.fact.term, {x: value(end, {})})
    if end is None or there is None or not there.is_finite():
        return from_limit(x, end, side, goal)
    return from_anchor(x, end, goal.fact.op == ">" and is_tiny(there), goal)
