"""The rule `enclose`: an inequality on a box, by interval arithmetic."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

from ..algebra.logic import Fact, Sequent, conclude, ge
from ..algebra.polynomial import Atom, Term, as_term
from ..algebra.terms import E
from ..evidence import Rejected, require
from ..functions import TABLE
from ..numbers import intervals
from ..numbers.intervals import ONE, ZERO, Interval, exact, hull
from .calculus import Regularity, derivative

Box = Mapping[Atom, Interval]


def bounds(term: Term, known: dict[Atom, Interval], bits: int) -> Interval:
    """All values of `term`, where each atom in `known` lies in its interval. More atoms are added to `known`."""
    result = ZERO
    for monomial, c in term.coefficients.items():
        part = exact(Fraction(c, term.denominator))
        for atom in dict.fromkeys(monomial):
            if atom not in known:
                known[atom] = _atom(atom, known, bits)
            part *= _whole_power(known[atom], monomial.count(atom))
        result += part
    return result


def _whole_power(x: Interval, n: int) -> Interval:
    if n < 0:
        require(x.low > 0 or x.high < 0, "the box touches a pole")
        return _whole_power(x.inverse(), -n)
    if n < 2:
        return x if n else ONE
    half = _whole_power(x, n // 2)
    square = half * half
    square = Interval(max(square.low, ZERO.low), square.high, square.bits)
    return square * x if n % 2 else square


def _atom(atom: Atom, known: dict[Atom, Interval], bits: int) -> Interval:
    if atom.head in ("pi", "e"):
        return intervals.pi(bits) if atom.head == "pi" else intervals.exp(ONE, bits)
    enclosure = TABLE[atom.head].enclosure if atom.head in TABLE else None
    require(enclosure or atom.head in ("pow", "step", "rgamma"), f"the kernel has no bounds for {atom.head}")
    x = bounds(atom.args[-1], known, bits)
    if enclosure:
        return enclosure(x, bits)
    if atom.head == "step":
        return ONE if x.low >= 0 else ZERO if x.high < 0 else hull(ZERO, ONE)
    if atom.head == "rgamma":
        steps = math.ceil(x.high) - 1
        require(0 <= steps < x.low < 1000, "the kernel bounds gamma only between two small positive integers")
        rising = math.prod((x - exact(k + 1) for k in range(steps)), start=ONE)
        return _whole_power(intervals.gamma(x - exact(steps), bits) * rising, -1)
    if atom.args[0] == E:
        return intervals.exp(x, bits)
    base = bounds(atom.args[0], known, bits)
    if x.low == x.high and x.low.denominator == 1:
        return _whole_power(base, int(x.low))
    if x.low == x.high == Fraction(1, 2):  # The root of a negative number is 0.
        return intervals.sqrt(Interval(max(base.low, ZERO.low), max(base.high, ZERO.low), bits), bits)
    if base.low == 0 < min(x.low, base.high):
        return hull(ZERO, intervals.exp(x * intervals.log(exact(base.high), bits), bits))
    return intervals.exp(x * intervals.log(base, bits), bits)


class Enclosure:
    """Decides whether intervals show `fact` on a box of `variables`."""

    def __init__(self, fact: Fact, variables: Sequence[Atom], bits: int) -> None:
        self.fact, self.variables, self.bits = fact, variables, bits

    @cached_property
    def _calculus(self) -> tuple[list[Sequent], list[Term]]:
        with suppress(Rejected):
            smooth = Regularity(frozenset(self.variables), smooth=True, unbounded=False).demands(self.fact.term)
            demands = [each for each in smooth if not each.evident]
            return demands, [derivative(self.fact.term, x) for x in self.variables]
        return [], []

    def holds(self, box: Box) -> bool:
        """Directly, or by the mean value theorem, from the corner that the signs of the slopes make lowest."""
        known = dict(box)
        with suppress(Rejected):
            if _shows(self.fact.op, bounds(self.fact.term, known, self.bits)):
                return True
            demands, slopes = self._calculus
            if slopes and all(_shows(op, bounds(term, known, self.bits)) for op, term in (d.fact for d in demands)):
                centre, change = {}, ZERO
                for x, slope in zip(self.variables, slopes, strict=True):
                    rate, side = bounds(slope, known, self.bits), box[x]
                    point = side.low if rate.low >= 0 else side.high if rate.high <= 0 else (side.low + side.high) / 2
                    centre[x] = exact(point)
                    change += rate * (side - centre[x])
                return _shows(self.fact.op, bounds(self.fact.term, centre, self.bits) + change)
        return False


def _shows(op: str, x: Interval) -> bool:
    return {">": x.low > 0, ">=": x.low >= 0, "!=": x.low > 0 or x.high < 0, "=": x.low == 0 == x.high}[op]


def halves(box: Box, x: Atom) -> list[Box]:
    side = box[x]
    middle = (side.low + side.high) / 2
    return [{**box, x: Interval(*ends, side.bits)} for ends in ((side.low, middle), (middle, side.high))]


def enclose(fact: Fact, sides: Sequence[tuple[Atom, Term, Term]], bits: int, cuts: Sequence[int]) -> Sequent:
    """`cuts` lists a tree of boxes, each before its parts: 0 is a leaf, and k halves the k-th side."""
    require(16 <= bits <= 2048, "the precision must be from 16 to 2048 bits")
    box: dict[Atom, Interval] = {}
    for x, lower, upper in sides:
        if lower.value is None or upper.value is None or lower.value > upper.value or x.head != "real" or x in box:
            raise Rejected("each side of a box is a real variable of its own, between two numerals")
        box[x] = Interval(lower.value, upper.value, bits)
    enclosure = Enclosure(fact, list(box), bits)
    pending: list[Box] = [box]
    for cut in cuts:
        piece = pending.pop()
        require(cut or enclosure.holds(piece), "the intervals do not show the fact on a part of the box")
        pending += reversed(halves(piece, enclosure.variables[cut - 1])) if cut else ()
    require(not pending, "a part of the box is left out")
    return conclude(fact, (end for x, lower, upper in sides for end in (ge(as_term(x), lower), ge(upper, as_term(x)))))
