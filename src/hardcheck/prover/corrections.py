"""Factors and terms that would make a false equation hold at a few points, fitted to the values of its sides."""

from collections.abc import Iterator

from flint import fmpq_mat

from hardcheck.exact.arrays import Array
from hardcheck.exact.failures import NoValue, Unknown
from hardcheck.exact.terms import Rational, Term, Value
from hardcheck.exact.text import short_tree
from hardcheck.kernel.tree import Expr, Integers, Statement
from hardcheck.language.reader import read_expression

from .refute.domain import Domain, Point

_LONGEST = 28


def offsets(sides: tuple[Value, Value]) -> Iterator[Expr]:
    if not any(isinstance(side, Array) for side in sides):
        yield from filter(None, [short_tree(sides[0] - sides[1], _LONGEST)])


def factors(statement: Statement, point: Point, deadline: float) -> Iterator[Expr]:
    """For the right side: a constant; then, in each integer variable n, c*q^n and (a*n + b)/(c*n + d)."""
    domain = Domain(statement)

    def ratio(at: Point) -> Value | None:
        scope = domain.scope(at, deadline)
        try:
            left, right = scope.sides(statement.relation)
            return None if Array in (type(left), type(right)) else scope.region.divide(left, right)
        except (NoValue, Unknown):
            return None

    if (constant := ratio(point)) is None or constant == 0:
        return
    yield from filter(None, [short_tree(constant, _LONGEST)])
    for name in (binding.name for binding in domain.variables if isinstance(binding, Integers) and domain.plain):
        steps = [point[name] + step for step in range(3)]
        ratios = [ratio({**point, name: n}) for n in steps]
        if all(r is not None and not isinstance(r, Term) and r != 0 for r in ratios) and abs(steps[0]) < 100:
            yield from (read_expression(text) for text in _fitted(name, steps, ratios) if len(text) <= _LONGEST)


def _fitted(name: str, steps: list[Rational], ratios: list[Rational]) -> Iterator[str]:
    growth = ratios[1] / ratios[0]
    if ratios[2] / ratios[1] == growth:
        scale = ratios[0] / growth ** int(steps[0])
        base = growth if growth.q == 1 and growth > 0 else f"({growth})"
        yield from [f"{scale}*{base}^{name}".removeprefix("1*")] if growth != 1 else []
        return
    # a n + b - r (c n + d) = 0 at the three points; the minors of that system solve it.
    rows = [[n, 1, -r * n, -r] for n, r in zip(steps, ratios, strict=True)]
    minors = [(-1) ** i * fmpq_mat([row[:i] + row[i + 1 :] for row in rows]).det() for i in range(4)]
    unit = minors[0].gcd(minors[1]).gcd(minors[2]).gcd(minors[3])
    if minors[2] or minors[3]:
        a, b, c, d = (minor / unit * (1 if (minors[2] or minors[3]) > 0 else -1) for minor in minors)
        yield f"{_linear(a, b, name)}/{_linear(c, d, name)}".removesuffix("/1")


def _linear(slope: Rational, constant: Rational, name: str) -> str:
    term = {1: name, -1: f"-{name}"}.get(slope, f"{slope}*{name}")
    if not slope or (term == name and not constant):
        return term if slope else str(constant)
    return f"({term} {'+' if constant > 0 else '-'} {abs(constant)})" if constant else f"({term})"
