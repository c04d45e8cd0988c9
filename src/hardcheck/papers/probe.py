"""A step's two sides in floating point, with every vector and matrix of size one. It only says where to search."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from .nodes import Link, Node

_FUNCTIONS: dict[str, Callable[..., float]] = {
    **{
        name: getattr(math, name)
        for name in ("exp", "log", "sin", "cos", "tan", "tanh", "sqrt", "asin", "acos", "atan")
    },
    **{"abs": abs, "floor": math.floor, "ceiling": math.ceil, "max": max, "min": min, "trace": float},
    "relu": lambda x: max(x, 0),
    "sign": lambda x: (x > 0) - (x < 0),
    "factorial": lambda n: math.gamma(n + 1),
    "factorial2": lambda n: math.prod(range(round(min(n, 300)), 0, -2)),
    "binomial": lambda a, k: math.prod((a - i) / (i + 1) for i in range(round(min(k, 300)))) * (k >= 0),
}
_FAILURES = (ArithmeticError, ValueError, TypeError)
_SAMPLES = ((0.25, 0.5), (0.5, 0.3), (0.75, 0.2))
_TOLERANCE = 1e-7
# The terms of sums and integrals, at one point.
_MAX_WORK = 5_000
# The ranges of the unknowns: small, large, mixed, and then of either sign.
_REGIMES = ((0.05, 0.95), (1.05, 3.0), (0.1, 4.0), (0.02, 0.3), (-2.5, 2.5))


class Blind(Exception):
    """The probe has no value for this kind of expression."""


class Point:
    """Each unknown gets its value, at each list of arguments, when it is first asked for."""

    def __init__(
        self, seed: int, whole: Mapping[str, int], fixed: Mapping[str, float], arrays: Collection[str] = ()
    ) -> None:
        self.whole, self.arrays = whole, arrays
        self.low, self.high = _REGIMES[seed % len(_REGIMES)]
        self.values: dict[tuple[str, ...], float] = {(form,): value for form, value in fixed.items()}
        self.bound: dict[str, float] = {}
        self.random = random.Random(seed)
        self.work = 0

    def value(self, node: Node) -> float:
        args = node.args
        match node.kind:
            case "symbol":
                if not args and node.form in self.bound:
                    return self.bound[node.form]
                key = (node.form, *[f"{self.value(part):.9g}" for part in args])
                if key not in self.values:
                    least = self.whole.get(node.form)
                    drawn = self.random.uniform(self.low, self.high)
                    drawn *= self.random.choice((1, -1)) if node.form in self.arrays else 1
                    self.values[key] = drawn if least is None else max(least, 1) + self.random.randrange(4)
                return self.values[key]
            case "num":
                return float(node.text)
            case "add":
                return sum([self.value(part) for part in args])
            case "mul" | "inner":
                return math.prod([self.value(part) for part in args])
            case "neg":
                return -self.value(args[0])
            case "div":
                return self.value(args[0]) / self.value(args[1])
            case "pow":
                return math.pow(self.value(args[0]), self.value(args[1]))
            case "T" | "at":
                return self.value(args[0])
            case "norm":
                return abs(self.value(args[0]))
            case "const":
                return math.pi if node.text == "pi" else math.e
            case "call":
                return _FUNCTIONS[node.text](*[self.value(part) for part in args])
            case "sum" | "prod":
                first, last = round(self.value(args[2])), round(self.value(args[3]))
                terms = [self.under(args[1], index, args[0]) for index in range(first, last + 1)]
                return sum(terms) if node.kind == "sum" else math.prod(terms)
            case "int":
                rough, fine = (self._simpson(node, panels) for panels in (16, 32))
                if abs(fine - rough) < 1e-5 * max(abs(fine), 1e-3):
                    return fine + (fine - rough) / 15
            case "mean" if args[1:]:
                return sum(mass * self.under(args[1], place, args[0]) for place, mass in _SAMPLES)
            case "diff" if node.text in "12":
                at = self.value(args[1])
                step = (1e-3 if node.text == "1" else 4e-3) * abs(at)
                near = [self.under(args[1], at + step * k, args[0]) for k in range(-2, 3)]
                weights = (1, -8, 0, 8, -1) if node.text == "1" else (-1, 16, -30, 16, -1)
                return sum(map(float.__mul__, map(float, near), weights)) / 12 / math.pow(step, int(node.text))
        raise Blind

    def _simpson(self, integral: Node, panels: int) -> float:
        body, variable, lower, upper = integral.args
        start = self.value(lower)
        width = (self.value(upper) - start) / panels / 2
        weights = [1, *[4, 2] * (panels - 1), 4, 1]
        try:
            return width / 3 * sum(w * self.under(variable, start + k * width, body) for k, w in enumerate(weights))
        except _FAILURES:
            raise Blind from None

    def under(self, variable: Node, value: float, body: Node) -> float:
        self.work += 1
        if self.work > _MAX_WORK:
            raise Blind
        before, self.bound = self.bound, {**self.bound, variable.form: value}
        try:
            return self.value(body)
        finally:
            self.bound = before

    def slack(self, link: Link) -> float:
        """By how much it holds, beside the size of its sides. It is below 0 where it fails."""
        if link.op == "all":
            inner = Link(link.left.text, *link.left.args)
            slacks = []
            for place, _ in _SAMPLES:
                self.bound = {link.right.form: place}
                slacks.append(self.slack(inner))
            self.bound = {}
            return min(slacks)
        left, right = self.value(link.left), self.value(link.right)
        if not math.isfinite(left + right):
            raise OverflowError
        gap = (right - left) / max(abs(left), abs(right), 1e-6)
        return {"=": -abs(gap), "!": abs(gap), "<": gap, ">": -gap}[link.op[0]]

    def holds(self, link: Link) -> bool:
        return self.slack(link) > (1e-12 if link.op in ("<", ">", "!=") else -_TOLERANCE)

    def solve(self, link: Link, used: set[tuple[str, ...]]) -> None:
        """Moves one value that is not yet `used` so that an equation holds, by the secant method."""
        self.slack(link)
        for key in [x for x in reversed(self.values) if x not in used and x[0] not in self.whole][:6]:
            start = self.values[key]
            with suppress(*_FAILURES):
                x, gap = start * 1.1, self.value(link.left) - self.value(link.right)
                last = start
                for _ in range(12):
                    self.values[key] = x
                    if abs(self.slack(link)) < 1e-12 and abs(x) < 1e4:
                        used.update(self.values)
                        return
                    new = self.value(link.left) - self.value(link.right)
                    x, last, gap = x - new * (x - last) / (new - gap), x, new
            self.values[key] = start


class Trial(NamedTuple):
    """The slack of a step at the points where its conditions hold: at those with positive unknowns, and at the rest."""

    positive: list[float]
    signed: list[float]

    @property
    def holds(self) -> bool:
        return bool(self.positive or self.signed) and min(self.positive + self.signed) > -_TOLERANCE

    @property
    def failures(self) -> float:
        """Their share, among the positive points."""
        return sum(slack < -_TOLERANCE for slack in self.positive) / max(len(self.positive), 1)

    @property
    def least(self) -> float:
        return min(self.positive + self.signed)

    @property
    def equal(self) -> bool:
        return max(map(abs, self.positive + self.signed)) < _TOLERANCE


def _meeting(conditions: Sequence[Link], points: Iterable[Point]) -> Iterator[Point]:
    for point in points:
        used = set[tuple[str, ...]]()
        with suppress(*_FAILURES):
            for link in conditions:
                point.solve(link, used) if link.op == "=" else None
            if all(map(point.holds, conditions)):
                yield point


def trial(
    links: Sequence[Link], whole: Mapping[str, int], ones: Collection[str], arrays: Collection[str], hasty: bool
) -> Trial:
    """Of the first link, under the others. `arrays` have either sign at each point. Raises Blind.

    If `hasty`, it stops at the first failure.
    """
    step, found = links[0], Trial([], [])
    wanted = 10 if step.op == "=" else 120 if hasty else 40
    if any(node.kind == "int" for link in links[1:] for node in link.nodes()):
        raise Blind  # Solving for a point would take thousands of quadratures.
    seeds = range(wanted * (8 if links[1:] else 2))
    for point in _meeting(links[1:], (Point(seed, whole, dict.fromkeys(ones, 1.0), arrays) for seed in seeds)):
        with suppress(*_FAILURES):
            slack = point.slack(step)
            signed = any(value < 0 and key[0] not in arrays for key, value in point.values.items())
            (found.signed if signed else found.positive).append(slack)
            if (hasty and slack < -_TOLERANCE) or len(found.positive) + len(found.signed) >= wanted:
                break
    return found


def fingerprint(node: Node) -> str:
    """The same for two symbols whose arguments are equal as polynomials."""

    def value(node: Node) -> float:
        parts = [value(part) for part in node.args]
        if node.kind in ("num", "add", "mul", "neg", "div", "pow", "T", "inner"):
            with suppress(*_FAILURES):
                return point.value(node.having(*[Node("num", text=repr(part)) for part in parts]))
        return random.Random(f"{node.kind}{node.text}{node.form}{[f'{part:.9g}' for part in parts]}").uniform(0.3, 0.9)

    point = Point(0, {}, {})
    return f"{value(node):.9g}"
