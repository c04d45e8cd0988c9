"""Quantifiers and extremes. A range of reals is cut into pieces, on each of which one formula holds."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import prod
from typing import TypeVar

from flint import fmpq

from hardcheck.kernel import tree
from hardcheck.kernel.tree import Binding, Condition, Integers, OneOf, Ranged, Reals, Space

from .arrays import Shape, entries, filled, shape_of
from .calculus import coefficients, derivative, substitute
from .failures import NoValue, Unknown
from .regions import Cell, Region, Split
from .scalars import Scalars
from .terms import HALF, ONE, ZERO, Value, variables

T = TypeVar("T")
Numbers = Integers | Reals | OneOf
Work = Callable[[Region, Value], T]
# What one variable's pieces give, from what `work` gives on each.
Fold = Callable[[Scalars, Numbers, Work[T]], T]

MAX_SIZE = 64
_MAX_ENTRIES = 10_000
_MAX_MEMBERS = 100_000
_MAX_HEAD = 200


def sizes(scope: Scalars, space: Space) -> Shape:
    shape = tuple(scope.integer(scope.value(size), "a size", 0) for size in space.shape)
    if not 0 < prod(shape) <= _MAX_ENTRIES:
        raise Unknown("a vector is empty, or too long to write out")
    return shape


def contains(scope: Scalars, space: Space, value: Value) -> bool:
    """Whether it is a member at every point of the region; False means at none."""
    if shape_of(value) != sizes(scope, space):
        return False
    sign, numbers = scope.region.sign, entries(value)
    if space.entries is None:
        return all(sign(x) >= 0 for x in numbers) and not sign(sum(numbers) - ONE)
    return all(is_member(scope, space.entries, x) for x in numbers)


def is_member(scope: Scalars, where: Numbers, x: Value) -> bool:
    region = scope.region
    if isinstance(where, OneOf):
        members = [scope.value(member) for member in where.values]
        return x in members or any(not region.sign(x - member) for member in members)
    if isinstance(where, Integers) and not region.is_integer(x):
        return False
    closed = (True, True) if isinstance(where, Integers) else (where.lower_closed, where.upper_closed)
    return all(
        end is None or region.sign(side * (scope.value(end) - x)) >= (not inclusive)
        for side, end, inclusive in zip((-1, 1), (where.lower, where.upper), closed, strict=True)
    )


def ends(binding: Integers | Reals, scope: Scalars) -> tuple[Value | None, Value | None]:
    """None is no bound. The ends of a range of integers are its least and greatest members."""
    lower, upper = (None if end is None else scope.value(end) for end in (binding.lower, binding.upper))
    if isinstance(binding, Reals):
        return lower, upper
    floor = scope.region.floor
    return None if lower is None else -fmpq(floor(-lower)[0]), None if upper is None else fmpq(floor(upper)[0])


def pieces(scope: Scalars, where: Numbers, work: Work[T]) -> Iterator[tuple[Cell | Value, T]]:
    """`work` on each of some points and cells that make up the set."""
    region = scope.region
    if isinstance(where, OneOf):
        yield from ((x, work(region, x)) for x in map(scope.value, where.values))
        return
    lower, upper = ends(where, scope)
    if isinstance(where, Integers):
        yield from _integers(region, lower, upper, work)
        return
    closed = [end for end, inclusive in ((lower, where.lower_closed), (upper, where.upper_closed)) if inclusive]
    width = 1 if lower is None or upper is None else region.sign(upper - lower)
    if width < 0 or (width == 0 and len(closed) < 2):
        return
    for cell, found in region.cut(Cell(lower, upper), work) if width else ():
        if cell.lower is not lower:
            yield cell.lower, work(region, cell.lower)
        yield cell, found
    yield from ((end, work(region, end)) for end in closed)


def _integers(region: Region, lower: Value, upper: Value, work: Work[T]) -> Iterator[tuple[Cell | Value, T]]:
    """One by one, up to where a single formula takes over."""
    if lower is None or upper is None:
        start = next((end for end in (lower, upper) if end is not None), ZERO)
        if upper is None:
            upper = yield from _far(region, start, 1, work)
        if lower is None:
            lower = yield from _far(region, start, -1, work)
    if upper - lower > _MAX_MEMBERS:
        raise Unknown("a range has too many members")
    for k in map(fmpq, range(int(lower), int(upper) + 1)):
        region.tick()
        yield k, work(region, k)


def _far(region: Region, start: Value, side: int, work: Work[T]) -> Generator[tuple[Cell, T], None, Value]:
    """The integers far to one side of `start`, as one cell. Gives the last integer before it."""
    last = start
    while abs(last - start) < _MAX_HEAD:
        cell = Cell(last + HALF, None, True) if side > 0 else Cell(None, last - HALF, True)
        try:
            found = work(*region.enter(cell))
        except Split as split:
            if split.index != len(region.cells):
                raise
            last = fmpq(side * (region.floor(side * split.point)[0] + 1))
        else:
            yield cell, found
            return last
    raise Unknown("a range of integers has no formula for its late members")


def over(scope: Scalars, bindings: Sequence[Binding], leaf: Callable[[Scalars], T], fold: Fold[T], empty: T) -> T:
    """`leaf` throughout the range, folded one number at a time, the innermost first."""
    if not bindings:
        return leaf(scope)
    first, *rest = bindings
    if isinstance(first, Condition):
        return over(scope, rest, leaf, fold, empty) if scope.value(first) else empty
    if not isinstance(first, Numbers | tree.Array):
        raise Unknown("a range of functions")
    name, space = first.name, first.space if isinstance(first, tree.Array) else Space(first)
    shape = sizes(scope, space)

    def entry(inner: Scalars, chosen: tuple[Value, ...]) -> T:
        if space.entries is None and len(chosen) == shape[0] - 1:
            chosen = (*chosen, ONE - sum(chosen, ZERO))
        if len(chosen) == prod(shape):
            return over(inner.bind(name, filled(shape, iter(chosen))), rest, leaf, fold, empty)
        where = space.entries or Reals("", tree.Var("%none"), tree.Var("%left"), True, True)
        inner = inner if space.entries else inner.bind("%none", ZERO).bind("%left", ONE - sum(chosen, ZERO))
        return fold(inner, where, lambda region, x: entry(inner.bind(name, x, region), (*chosen, x)))

    return entry(scope, ())


def everywhere(
    scope: Scalars, bindings: Sequence[Binding], test: Callable[[Scalars], bool], hasty: bool = False
) -> bool:
    """Unless `hasty`, it goes on past a piece that fails, since a later one may have no value."""

    def holds(found: Iterator[tuple[object, bool]]) -> bool:
        return all(truth for _, truth in (found if hasty else list(found)))

    def fold(inner: Scalars, where: Numbers, work: Work[bool]) -> bool:
        def at_parity(odd: int, region: Region, half: Value) -> bool:
            k = 2 * half + odd
            return not is_member(inner.bind("%", k, region), where, k) or work(region, k)

        try:
            return holds(pieces(inner, where, work))
        except Unknown:
            if not isinstance(where, Integers) or (where.lower and where.upper):
                raise
            # A sign may alternate.
            return holds(each for odd in (0, 1) for each in pieces(inner, Integers(""), partial(at_parity, odd)))

    return over(scope, bindings, test, fold, True)


@dataclass(frozen=True)
class _Top:
    value: Value
    reached: bool = True


def extreme(scope: Scalars, node: Ranged) -> Value:
    side = 1 if node.kind in ("max", "sup") else -1
    top: _Top | None = over(scope, node.bindings, lambda inner: _Top(side * inner.value(node.body)), _greatest, None)
    if top is None:
        raise NoValue("an empty range")
    if not top.reached and node.kind in ("max", "min"):
        raise NoValue(f"a {node.kind}imum that is not reached")
    return side * top.value


def _greatest(scope: Scalars, where: Numbers, work: Work[_Top | None]) -> _Top | None:
    region, index = scope.region, len(scope.region.cells)

    def with_slope(inner: Region, x: Value) -> tuple[_Top | None, int]:
        top = work(inner, x)
        return top, inner.sign(derivative(top.value, index)) if top and index in variables(top.value) else 0

    best = None
    for cell, (top, slope) in pieces(scope, where, with_slope):
        if top and isinstance(cell, Cell) and index in variables(top.value):
            top = _at_high_end(region, cell, top, slope)
        if top and (best is None or (region.sign(top.value - best.value), top.reached) > (0, False)):
            best = top
    return best


def _at_high_end(region: Region, cell: Cell, top: _Top, slope: int) -> _Top:
    index, end = len(region.cells), cell.upper if slope > 0 else cell.lower
    if slope and end is not None:
        end = end - slope * HALF if cell.whole else end
        return _Top(substitute(top.value, index, end), top.reached and cell.whole)
    if slope and coefficients(top.value, index):
        raise NoValue("an unbounded set")
    raise Unknown("an extreme is a limit at infinity")
