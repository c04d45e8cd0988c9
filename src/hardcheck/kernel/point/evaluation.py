"""The value of an expression at a point.

A variable of integration, averaging or differentiation is written as c + u and as c - u, for a positive symbol u.
So a kink at c is followed exactly, and a value, or the lack of one, holds for every u > 0.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, reduce

from ..algebra.polynomial import Atom, Term, as_term
from ..algebra.terms import E, substitute, variable
from ..evidence import Imprecise, Rejected, require
from ..functions import TABLE, term_of
from ..numbers import formulas, intervals
from ..numbers.values import BEYOND, Value, number, positive_power, product_of_powers, total
from ..tree import INFINITY, MINUS_INFINITY, Binder, Call, Expr, Num, Random, Relation, Var, free_variables

MAX_STEPS = 300_000
HALF = Fraction(1, 2)
_UNIT = Num(Fraction(1))
# The signs of left - right at which each relation holds.
_HOLDS_AT = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


class NoValue(Rejected):
    """The expression certainly has no value."""


def _needs(condition: bool, lack: str) -> None:
    if not condition:
        raise NoValue(lack)


_OPERATORS: dict[str, Callable[..., Value]] = {
    "indicator": lambda _, x: x,
    "neg": lambda _, x: -x,
    "add": lambda _, *args: total(args),
    "mul": lambda _, first, *rest: math.prod(rest, start=first),
    "div": lambda scope, top, bottom: scope._quotient(top, bottom),
    "pow": lambda scope, base, exponent: scope._power(base, exponent),
}


@cache
def _definition(name: str, count: int) -> tuple[list[Atom], Term]:
    holes = [variable("real", f"#{place}") for place in range(count)]
    return holes, term_of(name, *map(as_term, holes))


def _polynomial(formula: Value, index: int) -> dict[int, Value]:
    """The coefficients in one symbol."""
    found = formula.by_exponent(index)
    require(all(k >= 0 and k.denominator == 1 for k in found), BEYOND + "a function that is no polynomial")
    return {int(k): c for k, c in found.items()}


@dataclass(frozen=True)
class Scope:
    """`depth` symbols are in use. `steps` counts the work of all the scopes that grow from one."""

    bits: int
    values: Mapping[str, Value] = field(default_factory=dict)
    laws: Mapping[str, Random] = field(default_factory=dict)
    depth: int = 0
    steps: Iterator[int] = field(default_factory=itertools.count)

    def bind(self, name: str, value: Value) -> Scope:
        return replace(self, values={**self.values, name: value})

    def beside(self, name: str, centre: Value, side: int) -> Scope:
        """With `name` = centre + side*u, for a new symbol u whose number is this scope's depth."""
        return replace(self, depth=self.depth + 1).bind(name, centre + product_of_powers(((self.depth, 1),)) * side)

    def sign(self, value: Value) -> int:
        return value.sign(self.bits)

    def holds(self, relation: Relation) -> bool:
        try:
            left = self.value(relation.left)
        except Rejected:
            self.value(relation.right)  # It may have no value, which settles the matter.
            raise
        return self.sign(left - self.value(relation.right)) in _HOLDS_AT[relation.op]

    def value(self, node: Expr) -> Value:
        require(next(self.steps) < MAX_STEPS, "the evaluation is too long")
        match node:
            case Num():
                return number(node.value)
            case Var():
                return self.values[node.name]
            case Relation():
                return number(int(self.holds(node)))
            case Binder():
                return self._integral(node) if node.kind == "Integral" else self._sum_or_product(node)
            case Call("E", (body,)):
                laws = [self.laws[name] for name in sorted(free_variables(body) & self.laws.keys())]
                return self._mean(body, laws, self.depth)
            case Call("diff", (body, Var(name), *order)):
                return self._derivative(body, name, self._integer(self.value(order[0]), "an order", 0) if order else 1)
            case Call("pi"):
                return number(intervals.pi(self.bits))
            case Call(name, args) if name in _OPERATORS or name in TABLE:
                return self._call(name, [self.value(argument) for argument in args])
        raise Rejected(BEYOND + "a limit, a range, a vector or an unknown function")

    def _call(self, name: str, args: list[Value]) -> Value:
        if name in _OPERATORS:
            return _OPERATORS[name](self, *args)
        if name == "gamma":
            return self._gamma(args[0])
        function = TABLE[name]
        if function.value:
            whole = {place: self._counter(args[place], *role) for place, role in function.whole.items()}
            is_family = name == "Q" or name in formulas.FAMILIES
            require(not is_family or whole[0] <= formulas.MAX_DEGREE, "a degree is too large")
            return number(function.value(*(whole.get(place, x) for place, x in enumerate(args))))
        if len(args) > 2 and function.arity is None:
            return reduce(lambda left, right: self._call(name, [left, right]), args)
        holes, term = _definition(name, len(args))
        values = dict(zip(holes, args, strict=True))
        for op, margin in function.domain(*map(as_term, holes)):
            _needs(self.sign(self._term(margin, values)) in _HOLDS_AT[op], function.lack)
        return self._term(term, values)

    def _term(self, term: Term, values: Mapping[Atom, Value]) -> Value:
        """A function's definition. Its pieces are chosen first, so that an argument that is not taken drops out."""
        steps = (atom for atom in term.atoms if atom.head == "step")
        term = substitute(term, {s: as_term(int(self.sign(self._term(s.args[0], values)) >= 0)) for s in steps})
        atoms = {atom: values[atom] if atom in values else self._atom(atom, values) for atom in term.atoms}
        return total(
            math.prod((atoms[atom] for atom in monomial), start=number(Fraction(c, term.denominator)))
            for monomial, c in term.coefficients.items()
        )

    def _atom(self, atom: Atom, values: Mapping[Atom, Value]) -> Value:
        if atom.head == "pow" and atom.args[0] == E:
            return number(intervals.exp(self._term(atom.args[1], values).interval(self.bits), self.bits))
        args = [self._term(argument, values) for argument in atom.args]
        if atom.head in ("pi", "pow"):
            return self._power(*args) if args else number(intervals.pi(self.bits))
        enclosure = TABLE[atom.head].enclosure if atom.head in TABLE else None
        if enclosure is None:
            raise Rejected(BEYOND + atom.head)
        return number(enclosure(args[0].interval(self.bits), self.bits))

    def _counter(self, x: Value, role: str, least: int | None) -> int:
        return self._dimension(x, 1) if role == "a dimension" else self._integer(x, role, least)

    def _quotient(self, top: Value, bottom: Value) -> Value:
        return top * self._power(bottom, number(-1))

    def _power(self, base: Value, exponent: Value) -> Value:
        plain = exponent.rational()
        if plain is not None and plain.denominator == 1 and plain >= 0:
            return base ** int(plain)
        side = self.sign(base)
        if side == 0:
            _needs(self.sign(exponent) >= 0, "division by zero")
            return number(1 - self.sign(exponent))
        odd = side < 0 and self._integer(exponent, "the exponent of a negative number") % 2
        return positive_power(base * side, exponent, self.bits) * (-1 if odd else 1)

    def _floor(self, x: Value) -> int:
        whole = intervals.floor(x.interval(self.bits), self.bits)
        require(whole.low == whole.high, "the precision is too low to tell a floor", Imprecise)
        return int(whole.low)

    def _integer(self, x: Value, role: str, least: int | None = None) -> int:
        whole = self._floor(x)
        _needs(self.sign(x - whole) == 0, f"{role} is not an integer")
        _needs(least is None or whole >= least, f"{role} is below {least}")
        return whole

    def _dimension(self, x: Value, least: int) -> int:
        _needs(self.sign(x) > 0, "a dimension is not positive")
        whole = self._floor(x)
        require(x.rational() == whole >= least, BEYOND + "a small or fractional dimension")
        return whole

    def _gamma(self, x: Value) -> Value:
        steps = -self._floor(-x) - 1
        start = (x - steps).rational()
        if start in (HALF, 1):
            seed = number(1 if start == 1 else intervals.sqrt(intervals.pi(self.bits), self.bits))
        else:
            seed = number(intervals.gamma((x - steps).interval(self.bits), self.bits))
        if steps < 0:
            return self._quotient(seed, formulas.rising(x, -steps))
        return seed * formulas.rising(x - steps, steps)

    def _sum_or_product(self, node: Binder) -> Value:
        require(not {node.lower, node.upper} & {INFINITY, MINUS_INFINITY}, BEYOND + "an infinite sum or product")
        lower, upper = (self._integer(self.value(limit), "a limit") for limit in (node.lower, node.upper))
        items = (self.bind(node.variable, number(k)).value(node.body) for k in range(lower, upper + 1))
        return total(items) if node.kind == "Sum" else math.prod(items, start=number(1))

    def _integral(self, node: Binder) -> Value:
        """Each half line adds the integral in u between the parts of the two limits that lie on it."""
        result, halves = number(0), 0
        for side in (1, -1):
            start, end = (self._distance(limit, side) for limit in (node.lower, node.upper))
            require(start or end, BEYOND + "the same infinity as both limits")
            if start and end and self.sign(end - start) == 0:
                continue
            halves += 1
            formula = self.beside(node.variable, number(0), side).value(node.body)
            for k, c in formula.by_exponent(self.depth).items():
                result += (self._antiderivative(c, k, end) - self._antiderivative(c, k, start)) * side
        if halves != 1:
            self._at_one_point(node.variable, number(0) if halves else self.value(node.lower), node.body, [])
        return result

    def _distance(self, limit: Expr, side: int) -> Value | None:
        """max(side*limit, 0), where None is infinite."""
        if limit in (INFINITY, MINUS_INFINITY):
            return None if (limit == INFINITY) == (side > 0) else number(0)
        return self._call("relu", [self.value(limit) * side])

    def _antiderivative(self, c: Value, exponent: Fraction | int, u: Value | None) -> Value:
        """Of c u^exponent. Distinct powers cannot cancel at 0 or at infinity, so one that diverges is enough."""
        if u is None or self.sign(u) == 0:
            converges = exponent < -1 if u is None else exponent > -1
            _needs(converges or self.sign(c) == 0, "a divergent integral")
            return number(0)
        if exponent == -1:
            return c * self._call("log", [u])
        return c * self._power(u, number(exponent + 1)) * (1 / Fraction(exponent + 1))

    def _at_one_point(self, name: str, point: Value, body: Expr, laws: list[Random]) -> None:
        """A gap at a point of measure 0 is taken neither for a value nor for the lack of one."""
        try:
            self.bind(name, point)._mean(body, laws, self.depth)
        except NoValue:
            raise Rejected(BEYOND + "a gap at a point of measure 0") from None

    def _mean(self, body: Expr, laws: list[Random], outer: int) -> Value:
        """The symbols from number `outer` on stand for the variables of this expectation."""
        if not laws:
            value = self.value(body)
            # Checked before anything is added up, since singular parts could cancel.
            for index in range(outer, self.depth):
                _polynomial(value, index)
            return value
        law, *others = laws
        known = law.law in ("SphereCoord", "Binomial", "Chi") or (law.law, *law.parameters[1:]) == ("Normal", _UNIT)
        require(known and not law.copies, BEYOND + "this law")
        # A name that is bound inside a parameter may be that of a later random variable.
        earlier = replace(self, laws=dict(itertools.takewhile(lambda each: each[1] is not law, self.laws.items())))
        first, *second = (earlier.value(parameter) for parameter in law.parameters)
        if law.law == "Binomial":
            return self._binomial_mean(body, laws, outer, self._integer(first, "a number of trials", 0), second[0])
        d = 0 if law.law == "Normal" else self._dimension(first, 1 if law.law == "Chi" else 2)
        centre, sides = first if law.law == "Normal" else number(0), (1,) if law.law == "Chi" else (1, -1)
        halves = [self.beside(law.name, centre, side)._mean(body, others, outer) for side in sides]
        if law.law != "Chi":
            self._at_one_point(law.name, centre, body, others)
        moments = (c * self._absolute_moment(law.law, d, k) for k, c in _polynomial(total(halves), self.depth).items())
        return total(moments) * Fraction(1, len(sides))

    def _binomial_mean(self, body: Expr, laws: list[Random], outer: int, trials: int, p: Value) -> Value:
        _needs(self.sign(p) >= 0 >= self.sign(p - 1), "a probability outside [0, 1]")
        result = number(0)
        for k in range(trials + 1):
            weight = formulas.binomial(number(trials), k) * p**k * (-p + 1) ** (trials - k)
            if self.sign(weight) == 0:
                self._at_one_point(laws[0].name, number(k), body, laws[1:])
            else:
                result += weight * self.bind(laws[0].name, number(k))._mean(body, laws[1:], outer)
        return result

    def _absolute_moment(self, law: str, d: int, k: int) -> Value:
        """|G| is Chi(1), and |G| is also Chi(d) times the size of an independent SphereCoord(d)."""
        if law == "SphereCoord":
            return self._quotient(self._absolute_moment("Chi", 1, k), self._absolute_moment("Chi", d, k))
        half = number(Fraction(d or 1, 2))
        odd = self._quotient(self._gamma(half + HALF), self._gamma(half)) if k % 2 else number(1)
        return odd * formulas.rising(half + HALF * (k % 2), k // 2) * self._power(number(2), number(k * HALF))

    def _derivative(self, body: Expr, name: str, order: int) -> Value:
        """It exists if the Taylor coefficients from the two sides agree up to its order, and with the value."""
        at_centre = self.value(body)
        if order == 0:
            return at_centre
        try:
            sides = [self.beside(name, self.values[name], side).value(body) for side in (1, -1)]
        except NoValue:
            raise Rejected(BEYOND + "a derivative with a value on one side only") from None
        (right, left), zero = (_polynomial(side, self.depth) for side in sides), number(0)
        gaps = [right.get(k, zero) - left.get(k, zero) * (-1) ** k for k in sorted(right | left) if k <= order]
        _needs(not any(self.sign(gap) for gap in (at_centre - right.get(0, zero), *gaps)), "a derivative at a kink")
        return right[order] * formulas.factorial(order) if order in right else zero
