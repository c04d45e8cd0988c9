"""The value of an expression at a point.

A variable of integration, averaging or differentiation is written as c + u and as c - u, for a positive symbol u.
So a kink at c is followed exactly, and a value, or the lack of one, holds for every u > 0.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from ..evidence import Imprecise, Rejected, require
from ..numbers import formulas, intervals
from ..numbers.values import BEYOND, Value, number, positive_power, product_of_powers, total
from ..tree import INFINITY, MINUS_INFINITY, Binder, Call, Expr, Num, Random, Relation, Var, free_variables

MAX_STEPS = 300_000
HALF = Fraction(1, 2)
# The signs of left - right at which each relation holds.
_HOLDS_AT = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


class NoValue(Rejected):
    """The expression certainly has no value."""


def _needs(condition: bool, lack: str) -> None:
    if not condition:
        raise NoValue(lack)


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
        return self._elementary(node.function, [self.value(argument) for argument in node.args])

    def _elementary(self, name: str, args: list[Value]) -> Value:
        bits, x = self.bits, args[0] if args else number(0)
        match name:
            case "pi":
                return number(intervals.pi(bits))
            case "indicator":
                return x
            case "neg":
                return -x
            case "add":
                return total(args)
            case "mul":
                return math.prod(args[1:], start=x)
            case "div":
                return self._quotient(*args)
            case "pow":
                return self._power(*args)
            case "sqrt":
                return self._power(x, number(HALF))
            case "exp":
                return number(intervals.exp(x.interval(bits), bits))
            case "log":
                _needs(self.sign(x) > 0, "the logarithm of a number that is not positive")
                return number(intervals.log(x.interval(bits), bits))
            case "cos" | "sin" | "tan":
                cos, sin = map(number, intervals.cos_and_sin(x.interval(bits), bits))
                return cos if name == "cos" else sin if name == "sin" else self._quotient(sin, cos)
            case "tanh":
                growth = self._elementary("exp", [x * 2])
                return self._quotient(growth - 1, growth + 1)
            case "sign":
                return number(self.sign(x))
            case "abs":
                return x * self.sign(x)
            case "relu":
                return x * max(self.sign(x), 0)
            case "max" | "min":
                for other in args[1:]:
                    x = other if self.sign(other - x) == (1 if name == "max" else -1) else x
                return x
            case "delta":
                return number(int(self.sign(x - args[1]) == 0))
            case "floor":
                return number(self._floor(x))
            case "ceiling":
                return number(-self._floor(-x))
            case "Mod":
                return x - args[1] * self._floor(self._quotient(*args))
        return self._counting(name, args)

    def _counting(self, name: str, args: list[Value]) -> Value:
        match name:
            case "gamma":
                return self._gamma(args[0])
            case "factorial2":
                return formulas.double_factorial(self._integer(args[0], "an argument", -1))
            case "binomial":
                return formulas.binomial(args[0], self._integer(args[1], "a lower index"))
            case "rf" | "ff":
                count = self._integer(args[1], "a number of factors", 0)
                return (formulas.rising if name == "rf" else formulas.falling)(args[0], count)
            case "harmonic_dim":
                degree = self._integer(args[0], "a degree", 0)
                return number(formulas.harmonic_dimension(degree, self._dimension(args[1], 1)))
        if name not in (*formulas.FAMILIES, "Q"):
            return formulas.sequence(name, self._integer(args[0], "an argument", 0))
        degree = self._integer(args[0], "a degree", 0)
        require(degree <= formulas.MAX_DEGREE, "a degree is too large")
        if name == "Q":
            return formulas.normalised_zonal(degree, self._dimension(args[1], 2), args[2])
        return formulas.FAMILIES[name](degree, *args[1:])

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
        interval = x.interval(self.bits)
        require(
            math.floor(interval.low) == math.floor(interval.high), "the precision is too low to tell a floor", Imprecise
        )
        return math.floor(interval.low)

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
        require(start in (HALF, 1), BEYOND + "gamma, other than at halves of integers")
        seed = number(1 if start == 1 else intervals.sqrt(intervals.pi(self.bits), self.bits))
        return (
            seed * formulas.rising(x - steps, steps) if steps >= 0 else self._quotient(seed, formulas.rising(x, -steps))
        )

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
        return self._elementary("relu", [self.value(limit) * side])

    def _antiderivative(self, c: Value, exponent: Fraction | int, u: Value | None) -> Value:
        """Of c u^exponent. Distinct powers cannot cancel at 0 or at infinity, so one that diverges is enough."""
        if u is None or self.sign(u) == 0:
            converges = exponent < -1 if u is None else exponent > -1
            _needs(converges or self.sign(c) == 0, "a divergent integral")
            return number(0)
        if exponent == -1:
            return c * self._elementary("log", [u])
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
        first, *second = (self.value(parameter) for parameter in law.parameters)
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
