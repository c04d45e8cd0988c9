"""A statement's domain: which points lie in it, and its points from the boundary outwards."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from flint import fmpq

from hardcheck.exact import balls, objects
from hardcheck.exact.evaluate import Scope
from hardcheck.exact.failures import NoValue, Unknown
from hardcheck.exact.ranges import contains, ends, everywhere, is_member
from hardcheck.exact.regions import Region, simplest_between
from hardcheck.exact.terms import Term, Value
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import (
    Array,
    Condition,
    Integers,
    Law,
    Limit,
    Map,
    OneOf,
    Random,
    Ranged,
    Reals,
    Statement,
    free_variables,
    names_of,
    walk,
)

Point = Mapping[str, Value]
Variable = Integers | Reals | OneOf
Given = Variable | Array | Map | Law
Step = Variable | Condition
Chooser = Callable[[Variable, Scope], Iterable[Value]]

_MAX_KNOWN = 5000
_PLAIN_REALS = [fmpq(*ratio) for ratio in ((0,), (1,), (-1,), (2,), (1, 2), (-2,), (-1, 2), (3,), (1, 3), (-3,))]


def key_of(variable: Given) -> str:
    return objects.key_of(variable) if isinstance(variable, Law) else variable.name


class Domain:
    """`variables` are the numbers among what is `given` at a point. A `plain` domain has nothing but numbers.

    Of its steps, `discrete` holds those that can be counted through without a real variable; `continuous` the others.
    """

    def __init__(self, statement: Statement) -> None:
        bindings = self._bindings = statement.bindings
        self._known: dict[tuple[int, ...], tuple[bool, list[Value]]] = {}
        self.laws = {name: each for each in bindings if isinstance(each, Random | Law) for name in names_of(each)}
        self.members: list[Given | Condition] = [each for each in bindings if not isinstance(each, Random)]
        self.given = [each for each in self.members if not isinstance(each, Condition)]
        self.steps: list[Step] = [each for each in bindings if isinstance(each, Step)]
        self.variables = [each for each in self.given if isinstance(each, Variable)]
        # No evaluation shows these conditions. They are left to the prover.
        self.limits = [x for x in bindings if isinstance(x, Condition) and Limit in map(type, walk(x))]
        vectors = any(isinstance(law, Law) or law.copies or law.law == "Sphere" for law in self.laws.values())
        self.plain = self.variables == self.given and not vectors
        self.discrete: list[Step] = []
        self.continuous: list[Step] = []
        real: set[str] = set()
        for binding in bindings:
            depends = isinstance(binding, Reals) or bool(free_variables(binding) & real)
            if depends:
                real.update(names_of(binding))
            if isinstance(binding, Step):
                (self.continuous if depends else self.discrete).append(binding)

    def scope(self, point: Point, deadline: float) -> Scope:
        return Scope(Region(deadline), point, self.laws)

    def contains(self, scope: Scope) -> bool:
        """Whether the point of `scope` is shown to lie in the domain."""
        try:
            return all(self.admits(each, scope) for each in self.members)
        except (NoValue, Unknown):
            return False

    def admits(self, binding: Given | Condition, scope: Scope) -> bool:
        """Most points differ from an earlier one in a single variable, so the answers for objects are remembered."""
        if self.plain or id(binding) not in self._depends:
            return _admits(binding, scope)
        values = [scope.values[key] for key in self._depends[id(binding)]]
        if (key := (id(binding), *map(id, values))) not in self._known:
            if len(self._known) > _MAX_KNOWN:
                self._known.clear()
            # The values are kept, so that no others get their identities.
            self._known[key] = _admits(binding, scope), values
        return self._known[key][0]

    @functools.cached_property
    def _depends(self) -> dict[int, list[str]]:
        """By a binding's identity, all that is given and bears on it."""
        found = {}
        for binding in self.members:
            names = {*names_of(binding), *free_variables(binding)}
            for earlier in reversed(self._bindings):
                names |= free_variables(earlier) if names.intersection(names_of(earlier)) else set()
            found[id(binding)] = [key_of(x) for x in self.given if names.intersection(names_of(x))]
        return found

    def may_contain(self, scope: Scope) -> bool:
        """Whether it is shown to meet all but the conditions with a limit."""
        try:
            return all(self.admits(each, scope) for each in self.members if each not in self.limits)
        except (NoValue, Unknown):
            return False

    def samples(self, scope: Scope, count: int) -> list[Scope]:
        """The discrete point of `scope`, with simple values of the real variables and last with generic ones."""
        names = [step.name for step in self.continuous if not isinstance(step, Condition)]

        def choose(ranks: tuple[int, ...], binding: Variable, inner: Scope) -> list[Value]:
            values = simple_values(binding, inner)
            return values and [values[min(ranks[names.index(binding.name)], len(values) - 1)]]

        choosers = (functools.partial(choose, ranks) for ranks in _rank_tuples(len(names), count))
        return [inner for chooser in choosers for inner in assignments(self.continuous, scope, chooser)]


@functools.cache
def _rank_tuples(length: int, count: int) -> list[tuple[int, ...]]:
    """Positions in each variable's list of simple values: the first `count` - 1 by their sum, then the last of each."""

    def with_sum(slots: int, total: int) -> Iterator[tuple[int, ...]]:
        if slots == 1:
            yield (total,)
        else:
            yield from ((first, *rest) for first in range(total + 1) for rest in with_sum(slots - 1, total - first))

    if length == 0:
        return [()]
    by_sum = itertools.chain.from_iterable(with_sum(length, total) for total in range(16))
    return [*itertools.islice(by_sum, count - 1), (1000,) * length]


def _admits(binding: Given | Condition, scope: Scope) -> bool:
    if isinstance(binding, Ranged) and binding.kind == "all":
        return everywhere(scope, binding.bindings, lambda inner: bool(inner.value(binding.body)), hasty=True)
    if isinstance(binding, Condition):
        return bool(scope.value(binding))
    value = scope.values[key_of(binding)]
    match binding:
        case Map():
            return scope.maps(value)
        case Array():
            return contains(scope, binding.space, value)
        case Law():
            whole = sum(value.masses) == 1 and min(value.masses) > 0
            return whole and all(contains(scope, binding.space, point) for point in value.points)
        case Integers() if isinstance(value, Term):
            return False
    return is_member(scope, binding, value)


def at_distance(binding: Integers, scope: Scope, distances: Iterable[int]) -> Iterator[tuple[int, Value]]:
    """The integers at increasing distances from the lower end, or else from the upper end, or else from 0."""
    lower, upper = ends(binding, scope)
    for distance in distances:
        if lower is not None:
            if upper is not None and lower + distance > upper:
                return
            yield distance, lower + distance
        elif upper is not None:
            yield distance, upper - distance
        else:
            yield from ((distance, fmpq(n)) for n in dict.fromkeys((distance, -distance)))


def interior(lower: Value | None, upper: Value | None) -> Value:
    """A simple number in an open interval: a rational, unless the interval is very short."""
    low, high = (
        balls.approximation(end) + side * fmpq(1, 2**63) if isinstance(end, Term) else end
        for side, end in ((1, lower), (-1, upper))
    )
    if low is not None and high is not None and low >= high:
        assert lower is not None
        return (lower + upper) / 2
    return simplest_between(low, high)


def generic(lower: Value | None, upper: Value | None, salt: int) -> Value:
    """A number in an open interval that is unlikely to be special; `salt` varies it."""
    share, inside = fmpq(3 + 2 * salt, 7 + 4 * salt), interior(lower, upper)
    if upper is None:
        return inside + 3 * share
    return inside + (interior(inside, upper) - inside) * share


def simple_values(binding: Variable, scope: Scope) -> list[Value]:
    """The boundary values first, then simple ones, and last one that is unlikely to be special."""
    if isinstance(binding, OneOf):
        return [scope.value(member) for member in binding.values]
    if isinstance(binding, Integers):
        return [value for _, value in at_distance(binding, scope, range(8))]
    lower, upper = ends(binding, scope)
    sign = scope.region.sign
    found = [end for end, closed in ((lower, binding.lower_closed), (upper, binding.upper_closed)) if closed]
    if lower is not None and upper is not None and sign(upper - lower) <= 0:
        return found[:1] if len(found) == 2 and sign(upper - lower) == 0 else []
    found += [
        x for x in _PLAIN_REALS if (lower is None or sign(x - lower) > 0) and (upper is None or sign(upper - x) > 0)
    ]
    inside = interior(lower, upper)
    extra = (inside, interior(lower, inside), interior(inside, upper), generic(lower, upper, len(scope.values)))
    return found + [x for x in extra if x not in found]


def assignments(steps: Sequence[Step], scope: Scope, choose: Chooser) -> Iterator[Scope]:
    """Each way of giving the variables chosen values that passes the side conditions."""
    if not steps:
        yield scope
        return
    step, *rest = steps
    try:
        if isinstance(step, Condition):
            scopes = [scope] if scope.value(step) else []
        else:
            scopes = [scope.bind(step.name, value) for value in choose(step, scope)]
    except (NoValue, Unknown):
        return
    for inner in scopes:
        yield from assignments(rest, inner, choose)


@dataclass
class Box:
    """The discrete points whose integers all lie within `radius` of their boundary, in growing shells."""

    domain: Domain
    scope_at: Callable[[Point], Scope]
    radius: int = -1
    # The variables whose ranges reach past `radius`.
    cut_short: set[str] = field(default_factory=set)
    # Whether a range or a side condition could not be evaluated.
    gaps: bool = False

    @property
    def exhausted(self) -> bool:
        return self.radius >= 0 and not self.cut_short

    def shell(self) -> Iterator[Point | None]:
        """The points of the next shell, with None for a miss. The box grows once they have all been taken."""
        radius, cut_short = self.radius + 1 + self.radius // 8 * (self.radius > 0), set[str]()
        steps = self.domain.discrete
        last = max((i for i, step in enumerate(steps) if isinstance(step, Integers)), default=-1)

        def extend(position: int, point: Point, new: bool) -> Iterator[Point | None]:
            if position == len(steps):
                yield point
                return
            step, scope = steps[position], self.scope_at(point)
            try:
                if isinstance(step, Condition):
                    choices: Iterable[tuple[int, Point]] = [(0, point)] if scope.value(step) else []
                elif isinstance(step, OneOf):
                    choices = [(0, {**point, step.name: scope.value(member)}) for member in step.values]
                else:
                    assert isinstance(step, Integers)
                    if any(at_distance(step, scope, [radius + 1])):
                        cut_short.add(step.name)
                    distances = range(self.radius + 1 if position == last and not new else 0, radius + 1)
                    choices = [(d, {**point, step.name: n}) for d, n in at_distance(step, scope, distances)]
            except (NoValue, Unknown):
                self.gaps, choices = True, []
            yield None
            for distance, inner in choices:
                yield from extend(position + 1, inner, new or distance > self.radius)

        yield from extend(0, {}, self.radius < 0)
        self.radius, self.cut_short = radius, cut_short

    def describe(self) -> str:
        """The box as bindings, such as "n in 1..40, k in 0..n"."""
        return ", ".join(
            self._range(step) if isinstance(step, Integers) and step.name in self.cut_short else show(step)
            for step in self.domain.discrete
        )

    def _range(self, binding: Integers) -> str:
        start, radius = binding.lower or binding.upper, self.radius
        if start is None:
            return f"{binding.name} in {-radius}..{radius}"
        side = 1 if binding.lower else -1
        if free_variables(start):
            near, far = show(start), f"{show(start)} {'+' if side > 0 else '-'} {radius}"
        else:
            scope = self.scope_at({})
            first = -side * scope.region.floor(-side * scope.value(start))[0]
            near, far = str(first), str(first + side * radius)
        if binding.lower and binding.upper and free_variables(binding):
            far = f"min({far}, {show(binding.upper)})"
        return f"{binding.name} in {near}..{far}" if side > 0 else f"{binding.name} in {far}..{near}"
