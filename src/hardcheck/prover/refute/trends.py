"""Where a limit, a rate or an estimate looks false. Numbers can only suggest that; the prover must show it."""

import contextlib
import itertools
import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from flint import arb, ctx, fmpq

from hardcheck.exact.arrays import entries, filled
from hardcheck.exact.balls import Ball
from hardcheck.exact.evaluate import Scope
from hardcheck.exact.failures import NoValue, OutOfTime, Unknown
from hardcheck.exact.numeric import FAR, Compiled, Compiler
from hardcheck.exact.ranges import sizes
from hardcheck.exact.terms import Value
from hardcheck.exact.text import exact_tree
from hardcheck.kernel import tree
from hardcheck.kernel.tree import (
    INFINITY,
    MINUS_INFINITY,
    Call,
    Expr,
    Integers,
    OneOf,
    Reals,
    Statement,
    Var,
    free_variables,
)
from hardcheck.kernel.witness import CONSTANT, Formula, Witness
from hardcheck.language import build
from hardcheck.language.build import TWO, add, call, subtract

from .chart import Chart, bounds_of
from .descent import descend
from .domain import Domain, Point, Variable

ScopeAt = Callable[[Point], Scope]

_PRECISION = 2048
# Pairs of stages. The first is for closed forms, and the others for sums that must be added up.
_STAGES = ((10**20, 10**40), (60, 900), (8, 32))
_MAX_TERMS = 1000
_SIZE = add(Var(CONSTANT), TWO)
# Slower and faster ways to grow with the constant of an estimate. Each is above 2.
_GROWTHS = [_SIZE, call("pow", _SIZE, TWO), call("pow", _SIZE, build.integer(4)), call("exp", _SIZE)]
_GROWTHS.append(call("exp", _GROWTHS[1]))
_TRIED_CONSTANTS = [fmpq(text) for text in ("1000000", "1000", "30", "5", "1", "1/100")]


def doubted(statement: Statement, points: Sequence[Point], scope_at: ScopeAt, seconds: float) -> list[Point]:
    """Those of `points` at which a limit or a rate looks wrong, as far as `seconds` of processor time allow."""
    test, stop, found = _test(statement, Compiler(scope_at, _MAX_TERMS)), time.thread_time() + seconds, []
    for point in points:
        with contextlib.suppress(OutOfTime), ctx.workprec(_PRECISION):
            found += [point] * test(point)
        if time.thread_time() > stop or len(found) >= 3:
            break
    return found


def _test(statement: Statement, compiler: Compiler) -> Callable[[Point], bool]:
    relation, approach = statement.relation, statement.approach
    if approach:
        leading, sign, last = tree.remainder(relation.right)
        error = subtract(relation.left, add(*leading)) if leading else relation.left
        order, (scale,) = last.function if isinstance(last, Call) else "", tree.children(last)
        size = {"=": call("abs", error), "<=": call("relu", error), ">=": call("relu", call("neg", error))}[relation.op]
        if order in ("Theta", "Omega") and (leading or sign < 0):
            size = call("relu", call("mul", error if sign > 0 else call("neg", error), call("sign", scale)))
        measure = compiler.near(approach, compiler(call("div", size, call("abs", scale))))
    elif relation.right in (INFINITY, MINUS_INFINITY):
        order, measure = "oo", compiler(relation.left if relation.right == INFINITY else call("neg", relation.left))
    else:
        order, measure = relation.op, compiler(subtract(relation.left, relation.right))

    def test(point: Point) -> bool:
        for stages in _STAGES:
            # Both sides of a point, and both parities.
            runs = [
                [measure({**point, FAR: fmpq(side * far + odd)}) for far in stages] for side, odd in ((1, 0), (-1, 1))
            ]
            if all(x.is_finite() for run in runs for x in run):
                return any(
                    _looks_wrong(order, *(x.mid() if not x.contains(0) else arb(0) for x in run)) for run in runs
                )
        return False

    return test


def _looks_wrong(order: str, near: Ball, far: Ball) -> bool:
    vanishes, grows = abs(far) <= abs(near) * 0.75, far > abs(near) * 1.25
    match order:
        case "O" | "Theta" if grows:
            return True
        case "Theta" | "Omega" | "!=":
            return bool(vanishes)
        case "o" | "=":
            return not vanishes
        case "oo":
            return not far > near + abs(near) / 100
        case "<" | ">" | "<=" | ">=":
            return "=" not in order if vanishes else bool(far > 0 if "<" in order else far < 0)
    return False


def _sides(statement: Statement) -> tuple[Expr, ...]:
    """Of an estimate, the smaller first."""
    return tree.children(statement.relation)[:: 1 if statement.relation.op == "<~" else -1]


def constants(statement: Statement, points: Sequence[Point], scope_at: ScopeAt, seconds: float) -> list[Fraction]:
    """For an estimate: the least round constant that seems to do, and then some with room to spare."""
    chart = Chart(Domain(statement), scope_at)
    small, large = map(chart.compile, _sides(statement))

    def objective(point: Point) -> float:
        bottom = large(point)
        return -float(small(point) / bottom) if bottom > 0 else math.inf

    values, rng, stop = [0.0], random.Random(0), time.thread_time() + seconds
    with contextlib.suppress(OutOfTime):
        values += map(objective, points)
    for _ in range(20 if chart.domain.plain and chart.domain.variables else 0):
        for best in itertools.takewhile(lambda _: time.thread_time() < stop, descend(chart, objective, rng)):
            values += best[:1] if best else ()
    ratio = min(-min(value for value in values if not math.isnan(value)) * (1 - 1e-9), 1e12)
    unit = 10 ** max(math.floor(math.log10(max(ratio, 1))), 0)
    least = max(math.ceil(ratio / unit), 1) * unit
    return [Fraction(least * room) for room in (1, 2, 16)]


def escapes(statement: Statement, points: Sequence[Point], scope_at: ScopeAt, seconds: float) -> Iterator[Witness]:
    """Witnesses, in terms of an estimate's constant, that seem to beat it whatever it is."""
    domain, compiler, stop = Domain(statement), Compiler(scope_at, _MAX_TERMS), time.thread_time() + seconds
    vectors = [x for x in domain.given if isinstance(x, tree.Array)]
    if len(vectors) + len(domain.variables) < len(domain.given):
        return
    small, large = _sides(statement)
    tests = [*(each for x in domain.variables if not isinstance(x, OneOf) for each in bounds_of(x))]
    tests += [each for each in domain.steps if isinstance(each, tree.Relation)]
    compiled = [compiler(tree.Relation(">", small, build.mul(Var("%constant"), large))), *map(compiler, tests)]
    for point, path in _paths(domain.variables, points):
        if time.thread_time() > stop:
            return
        # Each vector repeats one number, whatever its size.
        repeated = {x: entries(point[x.name])[0] for x in vectors}
        beaten = False
        with contextlib.suppress(OutOfTime), ctx.workprec(_PRECISION):
            beaten = _beats({name: compiler(formula) for name, formula in path.items()}, repeated, compiled, scope_at)
        if beaten:
            filling = {x.name: Formula(exact_tree(c), tuple("ij"[: len(x.space.shape)])) for x, c in repeated.items()}
            yield {name: Formula(formula) for name, formula in path.items()} | filling


def _beats(
    path: dict[str, Compiled], repeated: dict[tree.Array, Value], tests: list[Compiled], scope_at: ScopeAt
) -> bool:
    """A large constant may be past computing, but most must be tried."""
    passed = 0
    for constant in _TRIED_CONSTANTS:
        values = {"%constant": constant}
        for name, formula in path.items():
            x = formula({CONSTANT: constant})
            values[name] = fmpq(x.unique_fmpz()) if x.is_integer() and abs(x) < 2**_PRECISION else x
        try:
            for vector, entry in repeated.items():
                if any(isinstance(values[name], arb) for name in free_variables(vector)):
                    raise Unknown("a size is too large")
                values[vector.name] = filled(sizes(scope_at(values), vector.space), itertools.repeat(entry))
        except (NoValue, Unknown):
            continue
        truths = [test(values) for test in tests]
        if any(truth == 0 for truth in truths):
            return False
        passed += truths[0] == 1
    return passed >= 3


def _paths(variables: Sequence[Variable], points: Sequence[Point]) -> Iterator[tuple[Point, dict[str, Expr]]]:
    """A few variables run to an end of their range, or to 0, and the others stay as at one of the points."""
    movable = [x.name for x in variables if not isinstance(x, OneOf)]
    for count in range(min(len(movable), 3) + 1):
        starts, growths = (points[:6], _GROWTHS) if count else (points, _GROWTHS[:1])
        aims = itertools.product(("upper", "lower", "zero"), repeat=count)
        for growth, point, moved, towards in itertools.product(
            growths, starts, itertools.combinations(movable, count), aims
        ):
            if (path := _path(variables, point, dict(zip(moved, towards, strict=True)), growth)) is not None:
                yield point, path


def _path(variables: Sequence[Variable], point: Point, aims: dict[str, str], growth: Expr) -> dict[str, Expr] | None:
    path: dict[str, Expr] = {}
    for x in variables:
        if isinstance(x, OneOf) or x.name not in aims:
            path[x.name] = exact_tree(point[x.name])
        elif (formula := _towards(x, aims[x.name], growth, path)) is not None:
            path[x.name] = formula
        else:
            return None
    return path


def _towards(x: Integers | Reals, aim: str, growth: Expr, earlier: dict[str, Expr]) -> Expr | None:
    lower, upper = (end and build.substitute(end, earlier) for end in (x.lower, x.upper))
    if aim == "zero":
        return None if isinstance(x, Integers) or lower == build.ZERO else call("div", build.ONE, growth)
    end, other, step = (upper, lower, subtract) if aim == "upper" else (lower, upper, add)
    if end is None:
        far = call("ceiling", growth) if isinstance(x, Integers) else growth
        far = far if aim == "upper" else call("neg", far)
        return far if other is None or other == build.ZERO else add(other, far)
    if isinstance(x, Integers):
        return end
    width = build.ONE if lower is None or upper is None else upper if lower == build.ZERO else subtract(upper, lower)
    part = call("div", width, growth)
    return part if aim == "lower" and end == build.ZERO else step(end, part)
