"""Limits and rates at given parameters, from the leading term of an expansion that encloses the function."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flint import arb, ctx

from hardcheck.kernel import tree
from hardcheck.kernel.tree import INFINITY, MINUS_INFINITY, Approach, Call, Expr, Limit, Relation
from hardcheck.language.build import ZERO, add, subtract

from . import terms
from .expansions import Expander, Scale, sign_of
from .failures import NoValue, Unknown
from .regions import Cell, Split
from .scalars import Scalars
from .terms import HALF, ONE, Value, variables

_FAR = 2**200
_MAX_SPLITS = 20


class Leading(NamedTuple):
    """`sign` is 0 if the function is only known to be of at most this order."""

    scale: Scale
    coefficient: Value
    sign: int


# Of the function 0.
_NOTHING = Leading(Scale((((_FAR * ONE, ONE), -ONE),)), terms.ZERO, 0)


def _leading(scope: Scalars, approach: Approach, bodies: Sequence[Expr]) -> Iterator[list[Leading]]:
    """On each side of the point."""
    infinite = (approach.point == INFINITY) - (approach.point == MINUS_INFINITY)
    for side in [infinite or approach.side] if infinite or approach.side else (1, -1):
        start = 3 + HALF
        for _ in range(_MAX_SPLITS):
            region, x = scope.region.enter(Cell(start, None, approach.whole))
            place = side * x if infinite else scope.value(approach.point) + side * terms.power(x, -ONE)
            try:
                formulas = [scope.bind(approach.variable, place, region).value(body) for body in bodies]
                break
            except Split as split:
                if split.index != len(scope.region.cells):
                    raise
                start = 2 * scope.region.floor(split.point)[0] + 2 + HALF
        else:
            raise Unknown("a function has no one formula near the point")
        if start > _FAR or any(variables(each) - variables(x) for each in formulas):
            raise Unknown("a limit is taken at given parameters only")
        with ctx.workprec(256):
            expansions = [Expander(_FAR).expand(each) for each in formulas]
            found = [Leading(*each[0], sign_of(each[0][1])) if each else _NOTHING for each in expansions]
        yield found


def _ends(scope: Scalars, node: Limit) -> list[tuple[int, Value]]:
    """On each side, the sign of an infinite limit, or else 0 and the limit."""
    found = []
    for ((scale, c, sign),) in _leading(scope, node.approach, [node.body]):
        if scale.trend < 0:
            found.append((0, terms.ZERO))
        elif sign and (scale.trend or not isinstance(c, arb)):
            found.append((sign, terms.ZERO) if scale.trend else (0, c))
        else:
            raise Unknown("an expansion does not show a limit")
    return found


def limit(scope: Scalars, node: Limit) -> Value:
    (infinite, value), *others = _ends(scope, node)
    if infinite or any(each for each, _ in others):
        raise NoValue("it is infinite")
    if any(scope.region.sign(value - other) for _, other in others):
        raise NoValue("its two sides differ")
    return value


def diverges(scope: Scalars, node: Limit, sign: int) -> bool:
    return all(infinite == sign for infinite, _ in _ends(scope, node))


def has_rate(scope: Scalars, relation: Relation, approach: Approach) -> bool:
    leading, sign, last = tree.remainder(relation.right)
    assert isinstance(last, Call)
    harmless = {"=": None, "<=": -1, ">=": 1}[relation.op]
    holds = True
    for error, size in _leading(scope, approach, [subtract(relation.left, add(*leading, ZERO)), last.args[0]]):
        trend = (error.scale * size.scale**-ONE).trend
        above = error.sign == harmless or trend < (last.function != "o")
        # Each bound needs to know that one function is not smaller than its scale; its failure, that the other is not.
        bounds = {"O": [True], "o": [True], "Omega": [False], "Theta": [True, False]}[last.function]
        for upper in bounds:
            truth = above if upper else trend >= 0
            if not (size if truth == upper else error).sign or size is _NOTHING:
                raise Unknown("an expansion does not show a rate")
            holds &= truth
        if last.function in ("Theta", "Omega") and (leading or sign < 0):
            holds &= sign * error.sign * size.sign >= 0
    return holds
