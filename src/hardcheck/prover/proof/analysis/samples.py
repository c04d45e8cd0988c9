"""Points at which a context holds, and the values of terms there, in ball arithmetic. They only steer the search."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from random import Random
from typing import Any

from flint import arb

from ....kernel.algebra.logic import Fact
from ....kernel.algebra.polynomial import ZERO, Atom, Term, as_term
from ....kernel.algebra.terms import BINDERS, FAMILIES, body_at, variable
from ....kernel.functions import TABLE
from ....kernel.identity.table import TABLE as AXIOMS
from ..structure import is_exponential, variables_of

Ball = Any
# The value of each variable, and of each atom met so far.
Point = dict[Atom, Ball]

PRECISION = 192
NAN = arb.nan()
_COUNT = 28
_ATTEMPTS = 150
_MAX_TERMS = 70
_NEAR = [2.0**-24, 2.0**-12, 2.0**-7, 2.0**-4]
_STEPS = [2.0 ** (k / 2) for k in range(-8, 13)] + [100.0, 256.0, 1000.0, 2.0**14, 2.0**22]


def _whole(x: Ball) -> int | None:
    found = x.unique_fmpz() if x.is_finite() and x.rad() < 1e-20 else None
    return None if found is None else int(found)


def _power(base: Ball, exponent: Ball) -> Ball:
    if exponent.is_exact() and (n := _whole(exponent)) is not None and abs(n) < 2**30:
        return base**n
    return arb(0) if base.is_zero() and exponent > 0 else base**exponent


def _counted(function: Any) -> Any:
    return lambda x: NAN if (n := _whole(x)) is None or not 0 <= n <= 10**6 else arb(function(n))


CALLS: dict[str, Any] = {
    "pi": arb.pi,
    "e": arb.const_e,
    "pow": _power,
    "step": lambda x: arb(1) if x >= 0 else arb(0) if x < 0 else arb(0.5, 0.5),
    "rgamma": lambda x: x.rgamma(),
    "rf": lambda x, n: x.rising(n),
    "harmonic": lambda x: (x + 1).digamma() + arb.const_euler(),
    "fibonacci": _counted(arb.fib),
    "lucas": _counted(lambda n: 2 * arb.fib(n + 1) - arb.fib(n)),
    "factorial2": lambda x: _counted(lambda n: math.prod(range(n - 1, 0, -2)) if n < 300 else NAN)(x + 1),
    **{name: getattr(arb, name) for name, each in TABLE.items() if each.enclosure and hasattr(arb, name)},
}


def _defined(head: str) -> Any:
    """By the axiom that writes it out."""
    law = AXIOMS[head].fact.term
    (call,) = (atom for atom in law.atoms if atom.head == head)
    formula, holes = as_term(call) - law, [next(iter(each.atoms)) for each in call.args]
    return lambda *args: value(formula, dict(zip(holes, args, strict=True)))


CALLS |= {head: _defined(head) for head in (*FAMILIES, "krawtchouk", "harmonic_dim")}


@lru_cache(maxsize=20_000)
def is_opaque(atom: Atom) -> bool:
    """Whether no number can be computed for it from those of its variables."""
    known = (*CALLS, "Sum", "Product", "integer", "real", "bound")
    return any(each.head not in known for each in (atom, *atom.inside))


@lru_cache(maxsize=2_000)
def _opened(binder: Atom) -> tuple[Atom, Term]:
    index = variable("integer", f"%{sum(each.head in BINDERS for each in binder.inside)}")
    return index, body_at(binder, as_term(index))


def value(term: Term, point: Point) -> Ball:
    """Not a number at a pole, and where a variable has no value. The precision is the caller's."""
    result = arb(0)
    for monomial, c in term.coefficients.items():
        for atom in monomial:
            if (known := point.get(atom)) is None:
                known = point[atom] = _atom(atom, point)
            c = known * c
        result += c
    return result if term.denominator == 1 else result / term.denominator


def _atom(atom: Atom, point: Point) -> Ball:
    if is_exponential(atom):
        return value(atom.args[1], point).exp()
    if atom.head in CALLS:
        return CALLS[atom.head](*[value(each, point) for each in atom.args])
    if atom.head not in ("Sum", "Product"):
        return NAN
    lower, upper = (_whole(value(each, point)) for each in atom.args[1:])
    if lower is None or upper is None or upper - lower > _MAX_TERMS:
        return NAN
    (index, body), outer = _opened(atom), {x: ball for x, ball in point.items() if not x.args}
    items = [value(body, {**outer, index: arb(k)}) for k in range(lower, upper + 1)]
    return sum(items, arb(0)) if atom.head == "Sum" else math.prod(items, start=arb(1))


def fails(op: str, x: Ball) -> bool:
    """Certainly."""
    return bool(x < 0 if op == ">=" else x <= 0 if op == ">" else x.is_zero() if op == "!=" else x < 0 or x > 0)


def _meets(op: str, x: Ball) -> bool:
    return bool(x >= 0 if op == ">=" else x > 0 if op == ">" else x.is_finite() and (op == "=") == x.contains(0))


def is_tiny(x: Ball) -> bool:
    """Whether it is 0, as far as can be told."""
    return bool(x.contains(0) and x.abs_upper() < 1e-18)


class Samples:
    """With one variable the points are a fine grid, in increasing order."""

    def __init__(self, facts: Sequence[Fact], variables: Sequence[Atom]) -> None:
        self.variables = variables
        self._facts = [(fact, frozenset(variables_of(fact.term))) for fact in facts]
        self._linear = {
            x: [
                (fact.op, parts[1], fact.term - parts[1] * as_term(x), needs - {x})
                for fact, needs in self._facts
                if x in needs and fact.op != "!=" and (parts := fact.term.by_power(x)).keys() - {0} == {1}
                if not any(part.mentions([x]) for part in parts.values())
            ]
            for x in variables
        }
        self.points: list[Point] = list(self._line() if len(variables) == 1 else self._scattered())

    def _range(self, x: Atom, point: Point) -> tuple[float, float, Ball | None]:
        """The ends that the variables with values so far give to x, and its value if an equation does."""
        low, high = -math.inf, math.inf
        for op, rate, rest, needs in self._linear[x]:
            if needs <= point.keys() and not (slope := value(rate, point)).contains(0):
                end = -value(rest, point) / slope
                if op == "=":
                    return low, high, end
                if end.is_finite():
                    low, high = (max(low, float(end)), high) if slope > 0 else (low, min(high, float(end)))
        return low, high, None

    def _fits(self, x: Atom, number: Ball, point: Point) -> Point | None:
        if x.head == "integer" and _whole(number) is None:
            return None
        trial = {**point, x: number}
        ready = (fact for fact, needs in self._facts if x in needs and needs <= trial.keys())
        return trial if all(_meets(fact.op, value(fact.term, trial)) for fact in ready) else None

    def _line(self) -> Iterator[Point]:
        (x,) = self.variables
        low, high, fixed = self._range(x, {})
        numbers = {0.0, 1.0, -1.0, 0.5, 2.0}
        if math.isfinite(high - low):
            shares = [*_NEAR, *(k / 32 for k in range(33)), *(1 - near for near in _NEAR)]
            numbers |= {low + (high - low) * share for share in shares} | {high}
        for centre in [end for end in (low, high) if math.isfinite(end)] or [0.0]:
            numbers |= {centre + side * step for step in (0, *_NEAR, *_STEPS) for side in (1, -1)}
        if x.head == "integer":
            start = math.ceil(low) if math.isfinite(low) else math.floor(min(high, 8)) - 16
            numbers = {*map(round, numbers), *range(start, start + 17)}
        for number in [fixed] if fixed is not None else map(arb, sorted(n for n in numbers if low <= n <= high)):
            if point := self._fits(x, number, {}):
                yield point

    def _scattered(self) -> Iterator[Point]:
        random, order, found = Random(0), list(self.variables), 0
        for _ in range(_ATTEMPTS if order else 1):
            point: Point | None = {}
            # An equation fixes the last of its variables, so that had better be a real.
            random.shuffle(order)
            order.sort(key=lambda x: x.head == "real" and any(each[0] == "=" for each in self._linear[x]))
            for x in order:
                point = None if point is None else self._extend(x, point, random)
            if point is not None:
                yield point
                if (found := found + 1) == _COUNT:
                    return

    def _extend(self, x: Atom, point: Point, random: Random) -> Point | None:
        low, high, fixed = self._range(x, point)
        for _ in range(1 if fixed is not None else 4 * (low <= high)):
            number = _drawn(low, high, x.head == "integer", point, random) if fixed is None else fixed
            if trial := self._fits(x, number, point):
                return trial
        return None

    def values(self, term: Term) -> Iterator[Ball]:
        return (value(term, point) for point in self.points)

    def allow(self, *facts: Fact) -> bool:
        """Whether no point refutes one of the facts, and each has a value somewhere."""
        for op, term in facts:
            finite = not self.points
            for x in self.values(term):
                if fails(op, x):
                    return False
                finite = finite or x.is_finite()
            if not finite:
                return False
        return True

    def sign(self, term: Term, strict: bool = False) -> int:
        """1 or -1 if the points agree on it, and 0 if not."""
        op = ">" if strict else ">="
        return next((side for side in (1, -1) if self.allow(Fact(op, side * term))), 0)

    def vanishes(self, term: Term) -> bool:
        return bool(self.points) and all(map(is_tiny, self.values(term)))

    def defines(self, term: Term, x: Atom | None = None, place: Term = ZERO) -> bool:
        """Whether it mostly has a value, perhaps with `place` for x. Substitution would not tell, since 1/0 is 0."""
        moved = (
            {y: point[y] for y in self.variables} | {x: value(place, point)} if x else point for point in self.points
        )
        return sum(value(term, point).is_finite() for point in moved) * 4 >= 3 * len(self.points)


def _drawn(low: float, high: float, whole: bool, point: Point, random: Random) -> Ball:
    """Often a number that is special: an end, one near an end, 0, 1, or the value of another variable."""
    if whole:
        low, high = (
            end if math.isinf(end) else rounded(end) for end, rounded in ((low, math.ceil), (high, math.floor))
        )
    roll = random.random()
    if roll < 0.12:
        return random.choice([arb(0), arb(1), *(ball for x, ball in point.items() if x.head in ("real", "integer"))])
    distance = (
        0 if roll < 0.25 else random.choice(_NEAR) if roll < 0.35 else 2 ** random.uniform(-3, 3 if roll < 0.85 else 8)
    )
    if whole:
        distance = 0 if roll < 0.25 else random.choice((1, 1, 2, 2, 3, 4, 5, 7, 11, 19, 40))
    side = random.choice((1, -1))
    if math.isinf(low) and math.isinf(high):
        return arb(side * distance)
    if distance > high - low or (math.isfinite(high - low) and roll > 0.5):
        distance = round((high - low) * random.random()) if whole else (high - low) * random.random()
    return arb(low + distance if math.isinf(high) or (side > 0 and math.isfinite(low)) else high - distance)


@lru_cache(maxsize=2_000)
def samples_of(facts: tuple[Fact, ...], variables: tuple[Atom, ...]) -> Samples:
    return Samples(facts, variables)


def fraction_of(x: Ball) -> Fraction:
    mantissa, exponent = x.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """A number of few binary digits strictly between the two."""
    if low < 0 < high:
        return Fraction(0)
    unit = Fraction(2) ** math.ceil(math.log2(high - low))
    while not (found := (low // unit + 1) * unit) < high:
        unit /= 2
    return found
