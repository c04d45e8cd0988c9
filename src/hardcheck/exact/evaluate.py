"""The value of any expression or condition. It shares nothing with the kernel's translation."""

from __future__ import annotations

from dataclasses import replace
from functools import partial, reduce

from flint import fmpq

from hardcheck.kernel import tree
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import (
    ARRAY_FUNCTIONS,
    INFINITY,
    PROPERTIES,
    QUANTIFIERS,
    Binder,
    Call,
    Expr,
    Limit,
    Ranged,
    Relation,
    Var,
    free_variables,
    walk,
)
from hardcheck.language.build import TWO, arguments_of

from . import arrays, laws, limits, properties, ranges
from .arrays import Array, array, entries, filled, mapped, shape_of, times
from .failures import NoValue, Unknown
from .objects import Function, coordinate
from .regions import Region
from .scalars import HOLDS_AT, Scalars
from .terms import ONE, ZERO, Term, Value

__all__ = ["HOLDS_AT", "Scope"]


class Scope(Scalars):
    """A variable may also be an Array or a Function, and an arbitrary law is given as Masses. Truth is 1 or 0."""

    def compares(self, op: str, left: Value, right: Value) -> bool:
        if isinstance(left, Array) or isinstance(right, Array):
            return arrays.is_zero(self.region, arrays.difference(left, right)) == (op == "=")
        return self.region.sign(left - right) in HOLDS_AT[op]

    def _other(self, node: Expr) -> Value:
        match node:
            case Relation(op):
                return fmpq(int(self.compares(op, *self.sides(node))))
            case Ranged(kind, body, bindings) if kind in QUANTIFIERS:
                wanted = kind == "all"
                holds = ranges.everywhere(self, bindings, lambda inner: bool(inner.value(body)) == wanted)
                return fmpq(int(holds == wanted))
            case Ranged():
                return ranges.extreme(self, node)
            case Limit():
                return limits.limit(self, node)
        raise Unknown(f"{show(node)[:80]} has no value of its own")

    def _call(self, node: Call) -> Value:
        name, args = node.function, node.args
        if name == "E":
            return laws.expectation(self, args[0])
        if name in PROPERTIES:
            return fmpq(int(self._has(name, *map(self.value, args))))
        if name == "norm" and args[-1] == INFINITY:
            sizes = [self._apply("abs", [x]) for x in entries(self.value(args[0]))]
            return self._apply("max", sizes)
        if name == "pow" and args[1] == TWO and len(inside := arguments_of(args[0], "norm")) == 1:
            return arrays.dot(*[self.value(inside[0])] * 2)
        return super()._call(node)

    def _apply(self, name: str, args: list[Value]) -> Value:
        if name not in ARRAY_FUNCTIONS and Array not in map(type, args):
            return super()._apply(name, args)
        region = self.region
        match name, args:
            case "mul", _:
                return reduce(times, args)
            case "div", [top, bottom]:
                return times(region.divide(ONE, bottom), top)
            case "array", _:
                return array(args)
            case "at", [whole, *indices]:
                return reduce(self._entry, indices, whole)
            case "dot", [left, right]:
                return arrays.dot(left, right)
            case "norm" | "frobenius", _:
                return arrays.norm(region, *args)
            case "outer", [left, right]:
                return array(times(x, right) for x in left)
            case "transpose", [matrix]:
                return arrays.transposed(matrix)
            case "trace", [matrix]:
                return sum((row[i] for i, row in enumerate(matrix)), ZERO)
            case "inverse", [matrix]:
                return arrays.inverse(region, matrix)
            case "opnorm", [matrix]:
                return arrays.operator_norm(region, matrix)
            case "eye", [size]:
                if not 0 < (count := self.integer(size, "a size", 0)) <= ranges.MAX_SIZE:
                    raise Unknown("a matrix is empty, or too large to write out")
                return arrays.identity(count)
            case "apply", [f, *points]:
                return self.at(f, region, self._arguments(f, points))
            case "grad", [f, point]:
                numbers = self._arguments(f, [point])
                return filled(shape_of(point), (self._slope(f, numbers, place) for place in range(len(numbers))))
        return super()._apply(name, args)

    def _entry(self, whole: Array, index: Value) -> Value:
        if (place := self.integer(index, "an index", 1)) > len(whole):
            raise NoValue("an index outside its range")
        return whole[place - 1]

    def _empty_sum(self, node: Binder) -> Value:
        """The zero of the body's shape."""
        bound = (self.values.get(name) for name in free_variables(node.body) - {node.variable})
        shaped = any(isinstance(each, Array | Function) for each in bound)
        if not (shaped or any(isinstance(part, Call) and part.function in ARRAY_FUNCTIONS for part in walk(node.body))):
            return ZERO
        for k in (ONE, ZERO, self.value(node.lower)):
            try:
                return mapped(lambda _: ZERO, self.bind(node.variable, k).value(node.body))
            except NoValue:
                continue
        raise Unknown("the shape of an empty sum")

    def maps(self, f: Function) -> bool:
        """Whether it takes each point of its sources into its target."""
        sources, target = f.binding.sources, f.binding.target
        if not any(x != 0 for weight in f.weights[1:] for x in entries(weight)):
            return all(ranges.contains(self, target, value) for value in (f.weights[0], *f.table.values()))
        if f.is_polynomial and target.entries == tree.Reals(""):
            return shape_of(f.weights[0]) == ranges.sizes(self, target)
        names = [f"%{place}" for place in range(len(sources))]
        bindings = [
            tree.Array(name, space) if space.shape or not space.entries else replace(space.entries, name=name)
            for name, space in zip(names, sources, strict=True)
        ]

        def inside(inner: Scalars) -> bool:
            numbers = [x for name in names for x in entries(inner.values[name])]
            return ranges.contains(inner, target, self.at(f, inner.region, numbers))

        return ranges.everywhere(self, bindings, inside)

    def _arguments(self, f: Function, points: list[Value]) -> list[Value]:
        if not all(map(partial(ranges.contains, self), f.binding.sources, points)):
            raise NoValue(f"an argument outside the domain of {f.binding.name}")
        return [x for point in points for x in entries(point)]

    def at(self, f: Function, region: Region, numbers: list[Value]) -> Value:
        """At the entries of its arguments."""
        if f.table:
            if any(isinstance(x, Term) for x in numbers):
                equal = (
                    key for key in f.table if not any(region.sign(x - k) for x, k in zip(numbers, key, strict=True))
                )
                return f.table.get(next(equal, ()), f.weights[0])
            return f.table.get(tuple(map(int, numbers)), f.weights[0])
        inner = Scope(region, {coordinate(place): x for place, x in enumerate(numbers)}, {})
        result = f.weights[0]
        for feature, weight in zip(f.features[1:], f.weights[1:], strict=True):
            if any(x != 0 for x in entries(weight)):
                result = result + times(inner.value(feature), weight)
        return result

    def _slope(self, f: Function, numbers: list[Value], place: int) -> Value:
        inner = Scope(self.region, {coordinate(k): x for k, x in enumerate(numbers)}, {})
        x = Var(coordinate(place))
        parts = zip(f.features, f.weights, strict=True)
        moving = ((feature, weight) for feature, weight in parts if weight != 0 and x.name in free_variables(feature))
        try:
            return sum((weight * inner.value(Call("diff", (feature, x))) for feature, weight in moving), ZERO)
        except NoValue:
            raise Unknown("the kinks of a function's parts may cancel") from None

    def _has(self, name: str, subject: Value, *constants: Value) -> bool:
        region = self.region
        if isinstance(subject, Function):
            if not properties.is_shown(self, name, subject, partial(self.at, subject), *constants):
                raise Unknown(f"{subject.binding.name} is not shown to be {name}")
            return True
        if name == "invertible":
            try:
                return bool(arrays.inverse(region, subject))
            except NoValue:
                return False
        symmetric = arrays.is_zero(region, subject - arrays.transposed(subject))
        return symmetric and (name == "symmetric" or arrays.is_nonnegative_form(region, list(subject)))
