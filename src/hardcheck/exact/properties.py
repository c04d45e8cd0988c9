"""Shows that a given function is convex, smooth and so on: if it is quadratic, or else has one variable."""

from collections.abc import Callable
from math import prod

from hardcheck.kernel.tree import Reals, free_variables

from . import ranges, terms
from .arrays import Array, array, entries, identity, is_nonnegative_form, times, transposed
from .calculus import derivative, substitute
from .failures import NoValue
from .objects import Function, coordinate
from .regions import Cell, Region, Split
from .scalars import Scalars
from .terms import ZERO, Value, variables

# The function at the entries of its argument.
At = Callable[[Region, list[Value]], Value]


def is_shown(scope: Scalars, name: str, f: Function, at: At, constant: Value = ZERO) -> bool:
    """False does not mean that the property fails."""
    source, region = f.binding.sources[0], scope.region
    if f.table or (name in ("lipschitz", "smooth") and region.sign(constant) < 0):
        return False
    size = prod(ranges.sizes(scope, source))
    used = frozenset().union(
        *(free_variables(x) for x, w in zip(f.features, f.weights, strict=True) if any(map(_is_nonzero, entries(w))))
    )
    try:
        if used <= {coordinate(0)}:
            where = source.entries if isinstance(source.entries, Reals) else Reals("")
            if not isinstance(f.weights[0], Array):
                curved = name == "strongly_convex" and size > 1 and region.sign(constant) > 0
                line = _Line(scope, where, lambda inner, x: at(inner, [x] * size))
                return not curved and line.shows(name, constant)
        return _quadratic(region, name, at, size, constant)
    except NoValue:
        return False


def _is_nonzero(value: Value) -> bool:
    return bool(value != 0)


def _quadratic(outer: Region, name: str, at: At, size: int, constant: Value) -> bool:
    """On the whole space, and so on any part of it."""
    region, indices = outer, range(len(outer.cells), len(outer.cells) + size)
    for _ in indices:
        region, _ = region.enter(Cell(None, None))
    try:
        values = entries(at(region, list(map(terms.variable, indices))))
    except Split as split:
        if split.index in indices:
            return False
        raise

    def slopes(parts: list[Value]) -> Array:
        return array(array(derivative(part, index) for index in indices) for part in parts)

    matrix = slopes(values) if name == "lipschitz" else slopes(list(slopes(values)[0]))
    if any(variables(x).intersection(indices) for x in entries(matrix)):
        return name == "differentiable"
    if name in ("lipschitz", "smooth"):
        form = times(constant * constant, identity(size)) - times(transposed(matrix), matrix)
    else:
        form = -matrix if name == "concave" else matrix - times(constant, identity(size))
    return name == "differentiable" or is_nonnegative_form(outer, list(form))


class _Line:
    """A function of one real, which is smooth on each piece of its interval."""

    def __init__(self, scope: Scalars, where: Reals, at: Callable[[Region, Value], Value]) -> None:
        self.scope, self.where, self.at, self.index = scope, where, at, len(scope.region.cells)

    def shows(self, name: str, constant: Value) -> bool:
        """By the sign of a derivative on each piece, and by how the pieces meet."""

        def work(region: Region, x: Value) -> tuple[Value, bool]:
            value = self.at(region, x)
            first = derivative(value, self.index)
            second = derivative(first, self.index) if name not in ("increasing", "decreasing", "lipschitz") else ZERO
            margins = {
                "increasing": [first],
                "decreasing": [-first],
                "lipschitz": [constant - first, constant + first],
                "smooth": [constant - second, constant + second],
                "concave": [-second],
                "differentiable": [],
            }.get(name, [second - constant])
            return value, region is self.scope.region or all(region.sign(margin) >= 0 for margin in margins)

        found = list(ranges.pieces(self.scope, self.where, work))
        cells = [(cell, value) for cell, (value, _) in found if isinstance(cell, Cell)]
        points = [(x, value) for x, (value, _) in found if not isinstance(x, Cell)]
        return all(holds for _, (_, holds) in found) and all(self._joins(name, *each, cells) for each in points)

    def _joins(self, name: str, x: Value, value: Value, cells: list[tuple[Cell, Value]]) -> bool:
        sign = self.scope.region.sign
        sides = [formula for cell, formula in cells if cell.upper is not None and not sign(cell.upper - x)]
        sides += [formula for cell, formula in cells if cell.lower is not None and not sign(cell.lower - x)]
        if any(sign(substitute(side, self.index, x) - value) for side in sides):
            return False
        if len(sides) < 2 or name in ("increasing", "decreasing", "lipschitz"):
            return True
        left, right = (substitute(derivative(side, self.index), self.index, x) for side in sides)
        return sign(right - left) in {"concave": (0, -1), "smooth": (0,), "differentiable": (0,)}.get(name, (0, 1))
