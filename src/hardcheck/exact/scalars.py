"""The value of an expression in numbers, under the language's conventions on what has none."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Self

from flint import fmpq

from hardcheck.kernel.functions import TABLE
from hardcheck.kernel.tree import (
    INFINITY,
    MINUS_INFINITY,
    Binder,
    Call,
    Expr,
    Law,
    Num,
    Random,
    Relation,
    Var,
    free_variables,
)

from . import families, functions, integrals, series, terms
from .calculus import derivative, substitute
from .failures import NoValue, Unknown
from .regions import Beside, Cell, Region
from .terms import HALF, ONE, ZERO, Term, Value, variables

# The signs of left - right at which each relation holds.
HOLDS_AT = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
MAX_TERMS = 2_000_000

_TOTAL_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "pi": lambda: terms.PI,
    "neg": lambda x: -x,
    "add": lambda first, *rest: sum(rest, first),
    "mul": lambda *factors: reduce(_times, factors),
}


def _times(left: Value, right: Value) -> Value:
    product = left * right
    return product if isinstance(product, Term) else terms.bounded(product)


@dataclass(frozen=True)
class Scalars:
    """The values of the variables, the region in which those values vary, and the laws of the random variables."""

    region: Region
    values: Mapping[str, Value]
    laws: Mapping[str, Random | Law]

    def bind(self, name: str, value: Value, region: Region | None = None) -> Self:
        return type(self)(region or self.region, {**self.values, name: value}, self.laws)

    def value(self, node: Expr) -> Value:
        """Raises NoValue if `node` has no value anywhere in the region, Split if that depends on the point."""
        if isinstance(node, Var):
            return self.values[node.name]
        if isinstance(node, Num):
            return fmpq(node.value.numerator, node.value.denominator)
        try:
            if isinstance(node, Call):
                return self._call(node)
            if isinstance(node, Binder):
                return self._integral(node) if node.kind == "Integral" else self._sum_or_product(node)
            return self._other(node)
        except NoValue as error:
            error.node = error.node or node
            raise

    def _other(self, node: Expr) -> Value:
        raise NotImplementedError

    def sides(self, relation: Relation) -> tuple[Value, Value]:
        try:
            left = self.value(relation.left)
        except Unknown:
            self.value(relation.right)  # It may have no value, which settles the matter.
            raise
        return left, self.value(relation.right)

    def _call(self, node: Call) -> Value:
        if node.function == "diff":
            return self._derivative(node)
        return self._apply(node.function, [self.value(argument) for argument in node.args])

    def _apply(self, name: str, args: list[Value]) -> Value:
        region = self.region
        if name not in TABLE and name not in (*_TOTAL_FUNCTIONS, "indicator", "div", "pow"):
            raise Unknown(f"{name} is not implemented")
        if name in _TOTAL_FUNCTIONS:
            return _TOTAL_FUNCTIONS[name](*args)
        match name, args:
            case "indicator", [truth]:
                return truth
            case "div", [top, bottom]:
                return region.divide(top, bottom)
            case "pow", [base, exponent]:
                return region.power(base, exponent)
            case "sqrt", [x]:
                return region.power(self._inside(name, x), HALF)
            case "log", [x]:
                return region.log(x)
            case "tan", [x]:
                return region.divide(terms.sin(x), terms.cos(x))
            case "abs", [x]:
                return x * region.sign(x)
            case "sign", [x]:
                return fmpq(region.sign(x))
            case "relu", [x]:
                return x if region.sign(x) > 0 else ZERO
            case "max" | "min", [*_]:
                direction = 1 if name == "max" else -1
                return reduce(lambda best, x: x if region.sign(x - best) == direction else best, args)
            case "delta", [x, y]:
                return ZERO if region.sign(x - y) else ONE
            case "floor", [x]:
                return self._floor(x)
            case "ceiling", [x]:
                return -self._floor(-x)
            case "Mod", [x, modulus]:
                return x - modulus * self._floor(region.divide(x, modulus))
        if name == "gamma" or TABLE[name].whole:
            return self._counting(name, args)
        return functions.apply(name, self._inside(name, *args))

    def _inside(self, name: str, x: Value) -> Value:
        """`x`, if it lies in the function's domain."""
        if any(self.region.sign(margin) not in HOLDS_AT[op] for op, margin in functions.conditions(name, x)):
            raise NoValue(TABLE[name].lack)
        return x

    def _floor(self, x: Value) -> Value:
        if variables(x) and self.region.is_integer_polynomial(moving := x - (fixed := terms.constant_part(x))):
            return moving + fixed.floor()
        return x if variables(x) and self.region.is_integer(x) else fmpq(self.region.floor(x)[0])

    def _counting(self, name: str, args: list[Value]) -> Value:
        """The functions with a degree, a count or poles at integers."""
        if (as_gammas := series.by_gamma(self.region, name, args)) is not None:
            return as_gammas
        match name, args:
            case "gamma", [x]:
                if self.region.sign(x) > 0:
                    return terms.gamma(x)
                if self.region.is_integer(x):
                    raise NoValue("a pole of gamma")
                if isinstance(x, Term):
                    raise Unknown("gamma is not implemented at negative irrational numbers")
                return terms.gamma(x)
            case "harmonic_dim", [l, d]:
                return families.harmonic_dimension(self.integer(l, "a degree", 0), self.dimension(d, 1))
            case "Q", [l, d, z]:
                degree, dimension = self.integer(l, "a degree", 0), self.dimension(d, 2)
                norm = terms.sqrt(families.harmonic_dimension(degree, dimension))
                return norm * families.polynomial(self.region, name, degree, [dimension, z])
        for at, (role, least) in TABLE[name].whole.items():
            args[at] = self.integer(args[at], role, least)
        if name in families.FAMILIES:
            return families.polynomial(self.region, name, args[0], args[1:])
        return families.counted(name, *args)

    def integer(self, value: Value, role: str, least: int | None = None) -> int:
        if variables(value):
            raise Unknown(f"{role} varies")
        number, exact = self.region.floor(value)
        if not exact or (least is not None and number < least):
            raise NoValue(f"{role} that is not an integer" + ("" if least is None else f" >= {least}"))
        return number

    def dimension(self, value: Value, least: int) -> int:
        """Authors differ on what a small or fractional dimension means, so it is left unknown."""
        if self.region.sign(value) <= 0:
            raise NoValue("a dimension that is not positive")
        if isinstance(value, Term) or value.q != 1 or value < least:
            raise Unknown(f"a dimension is evaluated only if it is an integer >= {least}")
        return int(value)

    def _sum_or_product(self, node: Binder) -> Value:
        lower, upper = (
            None if limit in (INFINITY, MINUS_INFINITY) else self.integer(self.value(limit), "a limit")
            for limit in (node.lower, node.upper)
        )

        def summand(region: Region, k: Value) -> Value:
            region.tick()
            return self.bind(node.variable, k, region).value(node.body)

        if lower is None or upper is None:
            if node.kind == "Product":
                raise Unknown("infinite products are not implemented")
            return series.infinite_sum(self.region, summand, lower, upper)
        if upper < lower and node.kind == "Sum":
            return self._empty_sum(node)
        result = ZERO if node.kind == "Sum" else ONE
        for k in range(lower, upper + 1):
            value = summand(self.region, fmpq(k))
            if upper - lower > MAX_TERMS and k - lower > 100:
                raise Unknown("a sum or product has too many terms")
            result = value if k == lower else result + value if node.kind == "Sum" else result * value
            if (k - lower) % 16 == 15 and isinstance(result, Term | fmpq):
                terms.bounded(result)
        return result

    def _empty_sum(self, node: Binder) -> Value:
        return ZERO

    def _integral(self, node: Binder) -> Value:
        ends: list[Value] = [
            limit if limit in (INFINITY, MINUS_INFINITY) else self.value(limit) for limit in (node.lower, node.upper)
        ]
        infinite = [(end == INFINITY) - (end == MINUS_INFINITY) for end in ends]
        direction = infinite[1] - infinite[0] if any(infinite) else self.region.sign(ends[1] - ends[0])
        lower, upper = (None if side else end for side, end in zip(infinite, ends, strict=True))

        def body(region: Region, x: Value) -> Value:
            return self.bind(node.variable, x, region).value(node.body)

        if not direction:
            if any(infinite):
                raise Unknown("an integral has the same infinity for both limits")
            integrals.require_value(body, self.region, lower)
            return ZERO
        if direction > 0:
            return integrals.integrate(self.region, body, Cell(lower, upper))
        return -integrals.integrate(self.region, body, Cell(upper, lower))

    def _derivative(self, node: Call) -> Value:
        """The partial derivative, from the formulas that hold just to the right and just to the left of the point."""
        body, name = node.args[0], next(iter(free_variables(node.args[1])))
        order = self.integer(self.value(node.args[2]), "an order", 0) if len(node.args) == 3 else 1
        centre, index = self.values[name], len(self.region.cells)
        if order == 0:
            return self.value(body)

        def one_sided(cell: Beside) -> list[Value]:
            region, x = self.region.enter(cell)
            try:
                formula = self.bind(name, x, region).value(body)
            except NoValue:
                self.value(body)
                raise Unknown("a function has a value on one side of the point only") from None
            if cell.touched:
                self.value(body)
            region.require_smooth(formula, index, centre)
            found = [formula]
            while len(found) <= order and found[-1] != 0:
                region.tick()
                found.append(terms.bounded(derivative(found[-1], index)))
            return [substitute(item, index, centre) for item in (found if cell.touched else found[-1:])]

        cell = Beside(centre, 1)
        right = one_sided(cell)
        if cell.touched:
            left = one_sided(Beside(centre, -1, touched=True))
            left, right = (side + [ZERO] * (max(len(left), len(right)) - len(side)) for side in (left, right))
            if any(self.region.sign(a - b) for a, b in [(self.value(body), right[0]), *zip(left, right, strict=True)]):
                raise NoValue("a derivative at a kink or a jump")
        return right[-1]
