"""A domain of numbers as all of R^n, so that a numerical search can move freely in it."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

from flint import fmpq

from hardcheck.exact.balls import approximation
from hardcheck.exact.evaluate import Scope
from hardcheck.exact.failures import NoValue, Unknown
from hardcheck.exact.numeric import Compiled, Compiler, Values
from hardcheck.exact.ranges import ends
from hardcheck.exact.terms import Rational, Term, Value
from hardcheck.kernel.tree import Condition, Integers, OneOf, Reals, Relation, Var, free_variables

from .domain import Domain, Point, Variable

PRECISION = 192
_MAX_TERMS = 400
# Past this coordinate, a closed end is reached.
_EDGE = 12
_FARTHEST = 230


def decimal(x: float, digits: int = 7) -> Rational:
    places = digits - math.ceil(math.log10(abs(x))) if x else 0
    return round(x * 10.0**places) / fmpq(10) ** places


def bounds_of(variable: Integers | Reals) -> list[Relation]:
    closed = (True, True) if isinstance(variable, Integers) else (variable.lower_closed, variable.upper_closed)
    sides = zip("><", (variable.lower, variable.upper), closed, strict=True)
    return [Relation(op + "=" * inclusive, Var(variable.name), end) for op, end, inclusive in sides if end]


class Chart:
    """Each variable has one coordinate, on a logarithmic scale towards each of its ends."""

    def __init__(self, domain: Domain, scope_at: Callable[[Point], Scope]) -> None:
        self.domain, self.scope_at, self.compile = domain, scope_at, Compiler(scope_at, _MAX_TERMS)
        self.conditions = [self.compile(each) for each in domain.steps if isinstance(each, Condition)]
        self._fixed: dict[str, tuple[Value, Value]] = {}

    def point(self, coordinates: Sequence[float]) -> Point | None:
        """The side conditions are not looked at."""
        point: dict[str, Value] = {}
        try:
            for variable, u in zip(self.domain.variables, coordinates, strict=True):
                point[variable.name] = self.value(variable, u, point)
        except (NoValue, Unknown):
            return None
        return point

    def meets_conditions(self, point: Values) -> bool:
        return all(condition(point) == 1 for condition in self.conditions)

    @cached_property
    def _bounds(self) -> list[tuple[Variable, list[Compiled]]]:
        return [
            (x, [] if isinstance(x, OneOf) else list(map(self.compile, bounds_of(x)))) for x in self.domain.variables
        ]

    def stays_inside(self, values: Values, moved: str) -> bool:
        """Whether a point of the domain is shown to stay in it, with `values` for `moved`, which is a ball."""
        touched = [(x, tests) for x, tests in self._bounds if x.name == moved or moved in free_variables(x)]
        inside = all(not isinstance(x, OneOf) and all(test(values) == 1 for test in tests) for x, tests in touched)
        steps = (each for each in self.domain.steps if isinstance(each, Condition))
        asked = (test for each, test in zip(steps, self.conditions, strict=True) if moved in free_variables(each))
        return inside and all(test(values) == 1 for test in asked)

    def value(self, variable: Variable, u: float, earlier: Point) -> Value:
        if isinstance(variable, OneOf):
            return self.scope_at(earlier).value(variable.values[math.floor(2 * u) % len(variable.values)])
        lower, upper = self._fixed.get(variable.name) or self._ends(variable, earlier)
        u, whole = max(-_FARTHEST, min(u, _FARTHEST)), isinstance(variable, Integers)
        if lower is None and upper is None:
            x = decimal(math.sinh(u))
            return fmpq(x.floor()) if whole else x
        if lower is None or upper is None:
            end, side, distance = *((lower, 1) if upper is None else (upper, -1)), decimal(math.exp(u))
        elif (width := approximation(upper - lower) + whole) < 0 or (whole and not width):
            raise Unknown("a range is empty")
        else:
            end, side = (lower, 1) if u < 0 else (upper, -1)
            u = -abs(u)
            distance = width * decimal(1 / (1 + math.exp(-u)))
        if isinstance(variable, Integers):
            return end + side * distance.floor()
        if u < -_EDGE and (variable.lower_closed if side > 0 else variable.upper_closed):
            return end
        return (approximation(end) if isinstance(end, Term) and distance * 2**40 > 1 else end) + side * distance

    def _ends(self, variable: Integers | Reals, earlier: Point) -> tuple[Value, Value]:
        found = ends(variable, self.scope_at(earlier))
        if not free_variables(variable):
            self._fixed[variable.name] = found
        return found
