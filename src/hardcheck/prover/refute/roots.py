"""Points at which a statement fails because one of its parts is exactly 0: by inverting it, or by a change of sign."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from flint import arb, ctx

from hardcheck.exact.balls import Ball
from hardcheck.exact.failures import NoValue, OutOfTime, Unknown
from hardcheck.exact.numeric import Compiled
from hardcheck.exact.quadrature import enclosed_value
from hardcheck.exact.terms import Rational, Term, Value
from hardcheck.kernel.tree import Call, Expr, Reals, Relation, Var, free_variables
from hardcheck.language.build import ONE, TWO, ZERO, add, arguments_of, call, integer_value, mul, subtract

from .chart import PRECISION, Chart
from .domain import Point
from .judge import Judgement, judge

_GRID = [u / 4 for u in (*range(-16, 17), *range(-60, -16, 4), *range(20, 61, 4))]
_HALVINGS = 80
_INVERSES = {"sin": "asin", "cos": "acos", "tan": "atan", "exp": "log", "log": "exp", "neg": "neg"}
_CONTINUITY = ("the intermediate value theorem",)


def critical_parts(relation: Relation) -> list[tuple[Expr, Expr]]:
    """Each part whose zeros matter, with the relation if it is then false, or else the quotient that has no value."""
    found: list[tuple[Expr, Expr]] = []
    sides = [relation.left, relation.right]
    if relation.op in ("!=", "<", ">"):
        parts = _factors(sides[1 - sides.index(ZERO)]) if ZERO in sides else [subtract(*sides)] * (relation.op == "!=")
        found += [(part, relation) for part in parts]
    while sides:
        if isinstance(node := sides.pop(), Call) and node.function not in ("E", "diff"):
            sides += node.args
            divisors = [call("cos", *node.args)] if node.function == "tan" else arguments_of(node, "div")[1:]
            found += [(part, node) for divisor in divisors for part in _factors(divisor)]
    return [pair for pair in dict.fromkeys(found) if free_variables(pair[0]) and not isinstance(pair[0], Var)]


def _factors(node: Expr) -> list[Expr]:
    """Parts that make it 0, if it has a value."""
    match node:
        case Call("mul", args):
            return [part for argument in args for part in _factors(argument)]
        case Call("abs" | "neg" | "div", (first, *_)):
            return _factors(first)
        case Call("pow", (base, exponent)) if (integer_value(exponent) or 0) > 0:
            return _factors(base)
    return [node]


def _solved(node: Expr, name: str, target: Expr) -> Expr | None:
    """A value of the variable that makes `node` equal `target`, provided that both have a value there."""
    if not isinstance(node, Call):
        return target if node == Var(name) else None
    places = [place for place, argument in enumerate(node.args) if name in free_variables(argument)]
    if len(places) != 1:
        return None
    (place,), others = places, [argument for k, argument in enumerate(node.args) if k not in places]
    match node.function:
        case "add":
            target = subtract(target, add(*others))
        case "mul":
            target = call("div", target, mul(*others))
        case "div":
            target = call("div", *others, target) if place else mul(target, *others)
        case "pow":
            logs = call("div", call("log", target), call("log", *others))
            target = logs if place else call("pow", target, call("div", ONE, *others))
        case "tanh":
            target = call("div", call("log", call("div", add(ONE, target), subtract(ONE, target))), TWO)
        case function if function in _INVERSES:
            target = call(_INVERSES[function], target)
        case _:
            return None
    return _solved(node.args[place], name, target)


def roots(chart: Chart, relation: Relation, start: Point) -> Iterator[Judgement | None]:
    """Failures on the lines through `start`, which is a point of the domain. None is a miss."""
    for part, whole in critical_parts(relation):
        for variable in chart.domain.variables:
            if isinstance(variable, Reals) and variable.name in free_variables(part):
                found = None
                with contextlib.suppress(NoValue, Unknown, OutOfTime), ctx.workprec(PRECISION):
                    line = _Line(chart, relation, part, whole, start, variable)
                    found = line.inverted() or line.crossed()
                yield found


class _Line:
    def __init__(self, chart: Chart, relation: Relation, part: Expr, whole: Expr, start: Point, x: Reals) -> None:
        self.chart, self.relation, self.part, self.whole, self.start, self.x = chart, relation, part, whole, start, x
        self.measure: Compiled = chart.compile(part)

    def _at(self, value: Value) -> Point:
        return {**self.start, self.x.name: value}

    def inverted(self) -> Judgement | None:
        if (formula := _solved(self.part, self.x.name, ZERO)) is None:
            return None
        try:
            point = self._at(self.chart.scope_at(self.start).value(formula))
        except (NoValue, Unknown):
            return None
        scope = self.chart.scope_at(point)
        if not (self.chart.domain.contains(scope) and self.measure(point).contains(0)):
            return None
        found = judge(self.relation, scope)
        if found.verdict in ("refuted", "undefined"):
            return found
        return self._failure(point, point) if self.measure(point).is_finite() else None

    def crossed(self) -> Judgement | None:
        grid = sorted(x for u in _GRID if not isinstance(x := self.chart.value(self.x, u, self.start), Term))
        samples = [(x, self.measure(self._at(x))) for x in grid]
        pairs = [(a, b) for (a, left), (b, right) in pairwise(samples) if left * right < 0]
        for low, high in sorted(pairs, key=lambda pair: abs(pair[0]))[:4]:
            around = self._narrowed(low, high)
            values = self._at(around)
            if self.measure(values).is_finite() and self.chart.stays_inside(values, self.x.name):
                root = enclosed_value(around)
                if found := self._failure(self._at(root), values):
                    return replace(found, trusted=_CONTINUITY)
        return None

    def _narrowed(self, low: Rational, high: Rational) -> Ball:
        """A ball that holds two points at which the signs are shown to differ."""
        first = self.measure(self._at(low))
        for _ in range(_HALVINGS):
            middle = (4 * low + 5 * high) / 9
            product = self.measure(self._at(middle)) * first
            if not (product > 0 or product < 0):
                break
            low, high = (middle, high) if product > 0 else (low, middle)
        return arb(low).union(arb(high))

    def _failure(self, point: Point, around: Point) -> Judgement | None:
        """At `point`, which `around` encloses, the part is 0."""
        if self.whole is not self.relation:
            lack = NoValue("division by zero")
            lack.node = self.whole
            return Judgement("undefined", point, cause=lack)
        sides = [self.chart.compile(side)(around) for side in (self.relation.left, self.relation.right)]
        if not all(side.is_finite() for side in sides):
            return None
        fixed = [side for side in (self.relation.left, self.relation.right) if self.x.name not in free_variables(side)]
        value = self.chart.scope_at(self.start).value(fixed[0]) if fixed else enclosed_value(sides[0])
        return Judgement("refuted", point, (value, value))
