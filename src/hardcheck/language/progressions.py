"""Whether a list with dots, such as `{1, ..., n}`, is the range of integers between its ends."""

import math
import operator
import random
from collections.abc import Callable, Mapping, Sequence

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Binding, Call, Expr, Integers, Num, OneOf, Reals, Relation, Var, free_variables, walk

from . import usage

_LARGE = 10**6
_ROUGHLY: dict[str, Callable[..., float]] = {
    "add": lambda *terms: sum(terms),
    "mul": lambda *factors: math.prod(factors),
    "neg": operator.neg,
    "div": operator.truediv,
    "pow": math.pow,
    "floor": math.floor,
    "ceiling": math.ceil,
    "factorial": lambda n: math.gamma(n + 1),
    "pi": lambda: math.pi,
    "exp": math.exp,
    "sqrt": math.sqrt,
    "log": math.log,
    "abs": abs,
    "max": max,
    "min": min,
}
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def is_fractional(end: Expr) -> bool:
    """Whether `end` is a constant such as 0.5, 7/2 or pi."""
    if free_variables(end) or usage.is_integer(end, ()):
        return False
    value = estimate(end, {})
    return math.isfinite(value) and abs(value - round(value)) > 1e-9


def doubt(listed: Integers, bindings: Sequence[Binding]) -> str | None:
    """Why a list with these ends may be something else than the range, if it may."""
    start = listed.lower or listed.upper
    integers = {binding.name for binding in bindings if isinstance(binding, Integers)}
    for binding in bindings:
        if isinstance(binding, OneOf) and all(usage.is_integer(value, integers) for value in binding.values):
            integers.add(binding.name)
    is_suspect = start and (free_variables(start) - integers or _has_division(start))
    if start and is_suspect and not usage.is_integer(start, integers):
        advice = f"write `{show(listed)}` for the integers between its ends, or count its members with an integer"
        return f"the members of this list need not be integers: {advice}"
    if listed.lower and listed.upper and _descends(listed.lower, listed.upper, listed.name, bindings):
        return f"this list runs downward: write `{show(Integers(listed.name, listed.upper, listed.lower))}`"
    return None


def _has_division(node: Expr) -> bool:
    return any(isinstance(part, Call) and part.function in ("div", "sqrt", "log") for part in walk(node))


def _descends(first: Expr, last: Expr, name: str, bindings: Sequence[Binding]) -> bool:
    """Whether `last` is below `first` at some large points of the domain, and above it at none."""
    if isinstance(first, Num) and isinstance(last, Num):
        return last.value < first.value
    draw, signs = random.Random(0), set()
    for _ in range(24):
        point: dict[str, float] = {}
        for binding in bindings:
            if isinstance(binding, OneOf):
                point[binding.name] = estimate(draw.choice(binding.values), point)
            elif isinstance(binding, Integers | Reals) and binding.name != name:
                low, high = (estimate(end, point) if end else None for end in (binding.lower, binding.upper))
                low = low if low is not None else 0 if high is None else high - _LARGE
                point[binding.name] = draw.uniform(low, low + _LARGE if high is None else high)
            elif isinstance(binding, Relation) and binding.op in _ORDERS:
                sides = estimate(binding.left, point), estimate(binding.right, point)
                if not (_ORDERS[binding.op](*sides) or any(map(math.isnan, sides))):
                    break
        else:
            gap = estimate(last, point) - estimate(first, point)
            signs.add((gap > 0) - (gap < 0))
    return -1 in signs and 1 not in signs


def estimate(node: Expr, point: Mapping[str, float]) -> float:
    """Not a number where it is unknown."""
    try:
        match node:
            case Num(value):
                return float(value)
            case Var(name):
                return point.get(name, math.nan)
            case Call(function, args) if function in _ROUGHLY:
                return float(_ROUGHLY[function](*[estimate(argument, point) for argument in args]))
    except OverflowError:
        return math.inf
    except (ValueError, ZeroDivisionError):
        pass
    return math.nan
