"""Write a goal as a combination of known facts, with multipliers that are rational functions of the parameters.

A linear program at one generic value of the parameters says which facts take part. The multipliers are then solved for
symbolically, and that they are not negative is left to the search among numbers.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from random import Random

from flint import arb

from ....kernel.algebra.logic import Fact, eq, ge, gt, ne
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Monomial, Term, total
from ....kernel.algebra.terms import inverse
from .. import clock
from ..algebra import Ring, factor, lowest_terms
from ..analysis.samples import Point, Samples, fails, samples_of, value
from ..context import Context, Stuck, Undecided
from ..goals import Disproved, Goal
from ..steps import Step, combine, cut, multiply
from ..structure import is_inverse, key, ordered, variables_of
from .known import Known, grouped, of_monomial

_TINY = 1e-8
_MAX_TRIES = 5
_MAX_LEARNT = 3

Row = dict[Monomial, Term]


class _Generic(Samples):
    """Points of moderate size, away from the ends of each range."""

    def _line(self) -> Iterator[Point]:
        return self._scattered()

    def _extend(self, x: Atom, point: Point, random: Random) -> Point | None:
        low, high, fixed = self._range(x, point)
        for _ in range(1 if fixed is not None else 4 * (low <= high)):
            distance = random.randint(2, 9) if x.head == "integer" else 2 ** random.uniform(-2.5, 2.5)
            if math.isfinite(high - low):
                number = low + (high - low) * random.uniform(0.05, 0.95)
            elif math.isfinite(low) or math.isfinite(high):
                number = low + distance if math.isfinite(low) else high - distance
            else:
                number = distance * random.choice((1, 1, -1))
            drawn = arb(round(number) if x.head == "integer" else number)
            if trial := self._fits(x, drawn if fixed is None else fixed, point):
                return trial
        return None


@lru_cache(maxsize=200)
def _generic(facts: tuple[Fact, ...], variables: tuple[Atom, ...]) -> list[Point]:
    return _Generic(facts, variables).points


def looks_true(context: Context, fact: Fact) -> bool:
    """Of a fact on parameters: no sample of the context refutes it."""
    variables = tuple(variables_of(fact.term, *(each.term for each in context.facts)))
    points = (*_generic(context.facts, variables), *samples_of(context.facts, variables).points)
    return not any(fails(fact.op, value(fact.term, point)) for point in points)


@dataclass(frozen=True)
class _Column:
    known: Known
    row: Row


def _usable(target: Row, facts: Sequence[Known], equations: bool) -> list[_Column] | None:
    """Without the facts that have a monomial which nothing could cancel. None if the target has one."""
    columns = [
        _Column(each, grouped(each.term)) for each in facts if each.fact.op in ("=", ">=", ">")[: 1 if equations else 3]
    ]
    while True:
        counts = Counter(monomial for row in (target, *(each.row for each in columns)) for monomial in row)
        kept = [each for each in columns if all(counts[monomial] > 1 for monomial in each.row if monomial)]
        if len(kept) == len(columns):
            return kept if all(counts[monomial] > 1 for monomial in target if monomial) else None
        columns = kept


def combination(goal: Goal, facts: Sequence[Known], learnt: int = 0) -> Step:
    """`goal` has only the facts on parameters in its context. Raises Stuck, or Undecided for a multiplier's sign."""
    target = grouped(goal.fact.term)
    if not (columns := _usable(target, facts, goal.fact.op == "=")):
        raise Stuck
    pending, question = list(_points(goal.context, target, columns)), None
    for _ in range(_MAX_TRIES):
        if not pending:
            break
        point = pending.pop(0)
        program = _Program(target, columns, point)
        if (support := program.support(goal.fact.op)) is None:
            # Perhaps the facts rule this point out. Then they say something of the parameters.
            if learnt < _MAX_LEARNT and (lesson := _lesson(goal, program)):
                wiser = goal.assuming(lesson.fact)
                if goal.fact.term.atoms.isdisjoint(atom for monomial in target for atom in monomial) and looks_true(
                    wiser.context, goal.fact
                ):
                    return cut(wiser.solve(), [lesson])
                return cut(combination(wiser, facts, learnt + 1), [lesson])
            if program.contradictory:
                continue
            break
        weights = _solved(target, support, point)
        *signs, left = _needs(goal.fact, support, weights)
        inequalities = [each for each in support if each.known.fact.op != "="]
        needs = [*zip(signs, inequalities, strict=True), *_denominators(support, weights), (left, None)]
        doubts = chain(
            (
                (need, each)
                for need, each in needs
                if not goal.context.show(need) and not looks_true(goal.context, need)
            ),
            ((need, each) for need, each in needs if not _is_provable(goal, need)),
        )
        if (doubt := next(doubts, None)) is None:
            return _assembled(goal, goal.fact, support, weights)
        need, culprit = doubt
        question = question or (culprit and need)
        if failing := [each for each in pending if fails(need.op, value(need.term, each))]:
            pending = failing
        elif culprit:
            columns, pending = [each for each in columns if each is not culprit], [point, *pending]
        else:
            break
    raise Undecided(question) if question else Stuck


def lower_bound(goal: Goal, term: Term, facts: Sequence[Known]) -> Step | None:
    """That `term` is at least some function of the parameters: the best at one value of them."""
    target = grouped(term)
    columns = _usable(target, facts, False)
    if not columns or not (points := _points(goal.context, target, columns)):
        return None
    if not (support := _Program(target, columns, points[0]).best()):
        return None
    weights = _solved(target, support, points[0])
    *signs, left = _needs(ge(term), support, weights)
    needs = [*signs, *(need for need, _ in _denominators(support, weights))]
    if not all(looks_true(goal.context, need) and _is_provable(goal, need) for need in needs):
        return None
    return _assembled(goal, ge(term, left.term), support, weights)


def _points(context: Context, target: Row, columns: Sequence[_Column]) -> list[Point]:
    coefficients = (part for row in (target, *(each.row for each in columns)) for part in row.values())
    return _generic(context.facts, tuple(variables_of(*coefficients, *(fact.term for fact in context.facts))))


def _is_provable(goal: Goal, fact: Fact) -> bool:
    with suppress(Stuck, Disproved):
        return bool(goal.context.show(fact) or goal.instead(fact).solve())
    return False


def _denominators(support: Sequence[_Column], weights: Sequence[Term]) -> Iterator[tuple[Fact, _Column]]:
    for weight, each in zip(weights, support, strict=True):
        yield from ((ne(atom.args[0]), each) for atom in ordered(weight.atoms) if is_inverse(atom))


def _lesson(goal: Goal, program: _Program) -> Step | None:
    """A fact on the parameters that follows from the columns, and fails at the program's point."""
    if not program.contradictory or not (support := program.refutation()):
        return None
    for place, first in enumerate(support):
        if first.known.fact.op != "=":
            rest = [*support[:place], *support[place + 1 :]]
            weights = _solved({monomial: -part for monomial, part in first.row.items()}, rest, program.point)
            support, weights = [first, *rest], [ONE, *weights]
            fact = ge(total(weight * each.row.get((), ZERO) for weight, each in zip(weights, support, strict=True)))
            if all(looks_true(goal.context, need) for need in _needs(fact, support, weights)[:-1]):
                return _assembled(goal, fact, support, weights)
            break
    return None


class _Program:
    """Maximise the constant that is left of the target."""

    def __init__(self, target: Row, columns: Sequence[_Column], point: Point) -> None:
        import highspy  # Most proofs need no linear program, and loading takes as long as they do.

        self.columns, self.point, self.contradictory = columns, point, False
        self._statuses, self._infinity = highspy.HighsModelStatus, highspy.kHighsInf
        rows = {monomial for each in columns for monomial in each.row} | {*target, ()}
        self._rows = {row: place for place, row in enumerate(sorted(rows, key=lambda row: sorted(map(key, row))))}
        self._lp = lp = highspy.Highs()
        for option, setting in {"output_flag": False, "threads": 1, "presolve": "off"}.items():
            lp.setOptionValue(option, setting)
        sides = [_number(target.get(row, ZERO), point) for row in self._rows]
        lp.addRows(len(sides), sides, sides, 0, [], [], [])
        for each in columns:
            entries = sorted((self._rows[row], _number(part, point)) for row, part in each.row.items())
            least = -self._infinity if each.known.fact.op == "=" else 0
            lp.addCol(0, least, self._infinity, len(entries), [at for at, _ in entries], [x for _, x in entries])
        lp.addCol(-1, -self._infinity, self._infinity, 1, [0], [1.0])

    def _run(self) -> list[float] | None:
        clock.check()
        self._lp.run()
        optimal = self._lp.getModelStatus() == self._statuses.kOptimal
        return list(self._lp.getSolution().col_value) if optimal else None

    def _cheapest(self, slack: float, strict: bool = False) -> list[_Column] | None:
        self._lp.changeColBounds(len(self.columns), slack - 1e-11, slack)
        for place, each in enumerate(self.columns):
            op = each.known.fact.op
            self._lp.changeColCost(place, -(op == ">") if strict else (op != "=") * (1 + len(each.row)))
        if (weights := self._run()) is None:
            return None
        chosen = [each for each, weight in zip(self.columns, weights, strict=False) if abs(weight) > _TINY]
        return chosen if not strict or any(each.known.fact.op == ">" for each in chosen) else None

    def support(self, op: str) -> list[_Column] | None:
        if (weights := self._run()) is None:
            self.contradictory = True
            return None
        if weights[-1] < -_TINY or (op == "=" and weights[-1] > _TINY):
            return None
        return self._cheapest(weights[-1], strict=op == ">" and weights[-1] < _TINY)

    def best(self) -> list[_Column] | None:
        weights = self._run()
        return self._cheapest(weights[-1]) if weights else None

    def refutation(self) -> list[_Column] | None:
        """The columns that add up to -1."""
        for place in self._rows.values():
            self._lp.changeRowBounds(place, 0, 0)
        support = self._cheapest(1)
        self.contradictory = bool(support)
        return support


def _number(term: Term, point: Point) -> float:
    if not math.isfinite(number := float(value(term, point).mid())):
        raise Stuck
    return number


def _cleared(equation: list[Term]) -> list[Term]:
    """Multiplied by its denominators."""
    while atom := max((x for part in equation for x in part.atoms if is_inverse(x)), key=key, default=None):
        parts = [part.by_power(atom) for part in equation]
        degree = max(count for part in parts for count in part)
        equation = [total(each * atom.args[0] ** (degree - count) for count, each in part.items()) for part in parts]
    return equation


def _solved(target: Row, support: Sequence[_Column], point: Point) -> list[Term]:
    """Gauss-Jordan elimination, whose pivots floats choose."""
    rows = sorted({row for each in support for row in each.row if row}, key=lambda row: sorted(map(key, row)))
    system = [_cleared([each.get(row, ZERO) for each in (*(x.row for x in support), target)]) for row in rows]
    ring = Ring(atom for equation in system for part in equation for atom in part.atoms)
    exact = [[ring.poly(part) for part in equation] for equation in system]
    rough = [[_number(part, point) for part in equation] for equation in system]
    pivots: dict[int, int] = {}
    while len(pivots) < len(support):
        clock.check()
        options = (
            (sum(not part.is_zero() for part in exact[row]), len(exact[row][column]), row, column)
            for row in range(len(rows))
            if row not in pivots.values()
            for column in range(len(support))
            if column not in pivots and abs(rough[row][column]) > _TINY
        )
        if (best := min(options, default=None)) is None:
            raise Stuck
        *_, row, column = best
        pivots[column] = row
        for other in range(len(rows)):
            if other != row and not (weight := exact[other][column]).is_zero():
                parts = [x * exact[row][column] - y * weight for x, y in zip(exact[other], exact[row], strict=True)]
                common = parts[0]
                for part in parts:
                    common = common.gcd(part)
                exact[other] = parts if common.is_zero() else [part / common for part in parts]
                ratio = rough[other][column] / rough[row][column]
                rough[other] = [x - y * ratio for x, y in zip(rough[other], rough[row], strict=True)]
    return [
        quotient(ring.term(exact[pivots[column]][-1]), ring.term(exact[pivots[column]][column]))
        for column in range(len(support))
    ]


def quotient(top: Term, bottom: Term) -> Term:
    """In lowest terms, with the inverses of irreducible factors."""
    if not bottom:
        raise Stuck
    top, bottom = lowest_terms(top, bottom)
    scale, parts = factor(bottom)
    for each, count in parts:
        top *= inverse(each) ** count
    return top / scale


def _needs(fact: Fact, support: Sequence[_Column], weights: Sequence[Term]) -> list[Fact]:
    """The signs of the multipliers of inequalities, and then of the constant that is left."""
    pairs = list(zip(weights, support, strict=True))
    left = grouped(fact.term).get((), ZERO) - total(weight * each.row.get((), ZERO) for weight, each in pairs)
    signs = [Fact(">=", weight) for weight, each in pairs if each.known.fact.op != "="]
    if fact.op == ">":
        inequalities = [each for _, each in pairs if each.known.fact.op != "="]
        if (place := next((at for at, x in enumerate(inequalities) if x.known.fact.op == ">"), None)) is not None:
            return [*signs[:place], gt(signs[place].term), *signs[place + 1 :], ge(left)]
    return [*signs, Fact(fact.op, left)]


def _assembled(goal: Goal, fact: Fact, support: Sequence[_Column], weights: Sequence[Term]) -> Step:
    def shown(need: Fact) -> Step:
        return goal.context.show(need) or goal.instead(need).solve()

    *signs, constant = map(shown, _needs(fact, support, weights))
    parts = [(ONE, constant)]
    for weight, each in zip(weights, support, strict=True):
        sign = None if each.known.fact.op == "=" else signs.pop(0)
        if sign is None or (weight and weight.value is not None):
            parts.append((weight, each.known.step))
        else:
            parts.append(
                (ONE, multiply(">" if sign.fact.op == each.known.fact.op == ">" else ">=", [sign, each.known.step]))
            )
    rest = grouped(fact.term - total(weight * step.fact.term for weight, step in parts))
    return combine(fact, *parts, *((of_monomial(monomial), shown(eq(part))) for monomial, part in rest.items()))
