"""Changes a point until it meets the side conditions: one variable at a time, for the first condition that fails.

Which change suits which condition is learnt on the way.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from flint import fmpq

from hardcheck.exact import ranges
from hardcheck.exact.arrays import Array, array, entries, filled, shape_of, solution, times
from hardcheck.exact.balls import approximation
from hardcheck.exact.calculus import nested_atoms
from hardcheck.exact.evaluate import Scope
from hardcheck.exact.failures import NoValue, Unknown
from hardcheck.exact.objects import Function
from hardcheck.exact.regions import simplest_between
from hardcheck.exact.terms import HALF, ONE, ZERO, Term, Value, bits
from hardcheck.kernel import tree
from hardcheck.kernel.tree import Call, Condition, Expr, Integers, Ranged, Relation, Var, free_variables, names_of
from hardcheck.language import build

from .domain import Domain, Given, Point, key_of, simple_values
from .instances import Sampler, is_sequence, numbers_in, styles, with_numbers
from .recurrences import TERMS_NEEDED, closed_form

_MAX_MOVES = 24
_FACTORS = [fmpq(text) for text in ("8", "4", "8/3", "2", "4/3")]
# For meeting one condition. The rest is given when the point meets them all.
_LOCAL_CREDIT = 0.3
_MAX_UNKNOWNS = 30
_MAX_BITS = 2000
# How much each change is liked, beside drawing the variable again in one of its styles.
_MOVES = {"define": 40.0, "solve": 8.0, "scale": 4.0}


class _Need(NamedTuple):
    op: str
    left: Value
    right: Value


class Mender:
    def __init__(self, domain: Domain, sampler: Sampler, scope_at: Callable[[Point], Scope]) -> None:
        self.domain, self.sampler, self.scope_at = domain, sampler, scope_at
        self.rng: random.Random = sampler.rng
        self._tried, self._worked = Counter[object](), defaultdict[object, float](float)
        self.moves = 0
        stated = [x for x in domain.members if isinstance(x, Condition) and x not in domain.limits]
        self.conditions = [each for x in stated for each in (*_implied(x), x)]

    @cached_property
    def free(self) -> list[Given]:
        """All that is given but the sizes."""
        return [each for each in self.domain.given if not isinstance(each, Integers) or not self._is_size(each)]

    @cached_property
    def _movable(self) -> list[list[Given]]:
        """For each condition."""
        return [[x for x in self.free if free_variables(each).intersection(names_of(x))] for each in self.conditions]

    def _is_size(self, binding: Integers) -> bool:
        others = (*self.domain.given, *self.domain.laws.values())
        return any(binding.name in free_variables(each) for each in others)

    def mended(self, point: Point, tighten: float = 0) -> Point | None:
        """`tighten` is the chance that an inequality is made an equation, where it bounds one variable."""
        for condition in self.conditions:
            if self.rng.random() < tighten:
                point = self._attempt(self._defined, condition, point, None) or point
        met: set[int] = set()
        path: list[tuple[int, int, str]] = []
        for _ in range(_MAX_MOVES):
            for place in (place for place in range(len(self.conditions)) if place not in met):
                if not self._holds(self.conditions[place], point):
                    break
                met.add(place)
            else:
                for move in set(path):
                    self._worked[move] += 1 - _LOCAL_CREDIT
                return self._tightened(point) if self.rng.random() < tighten else point
            if not self._movable[place]:
                return None
            self.scope_at(point).region.tick()
            move = self._choose(place)
            variable, kind = self._movable[place][move[1]], move[2]
            self._tried[move] += 1
            self.moves += 1
            moved = self._moved(kind, self.conditions[place], point, variable)
            if moved is None or not self._holds(variable, moved):
                continue
            holds = self._holds(self.conditions[place], moved)
            self._worked[move] += holds * _LOCAL_CREDIT
            # A change that only helps is kept while its numbers stay short.
            if holds or kind == "define" or (kind in _MOVES and _is_short(moved[key_of(variable)])):
                point = moved
                path.append(move)
                met = {each for each in met if variable not in self._movable[each]} | ({place} if holds else set())
        return None

    def _tightened(self, point: Point) -> Point:
        """With each variable that only bounds something near the best that it could be."""
        for condition in self.conditions:
            sides = tree.children(core) if isinstance(core := _core(condition), Relation) and core.op != "=" else ()
            for side in (side for side in sides if isinstance(side, Var) and side.name in point):
                tighter = self._attempt(self._defined, condition, point, side.name)
                point = tighter if tighter and self.domain.may_contain(self.scope_at(tighter)) else point
            if isinstance(condition, Call) and isinstance(constant := condition.args[-1], Var) and condition.args[1:]:
                old = point[constant.name]
                factors = _FACTORS if condition.function == "strongly_convex" else [1 / x for x in _FACTORS]
                scaled = ({**point, constant.name: old * factor} for factor in factors)
                point = next((each for each in scaled if self._holds(condition, each)), point)
        return point

    def redefined(self, point: Point) -> Point:
        """With each equation that fails made to hold again, if it defines a variable."""
        for condition in self.conditions:
            if getattr(_core(condition), "op", "") == "=" and not self._holds(condition, point):
                point = self._attempt(self._defined, condition, point, None) or point
        return point

    def _holds(self, binding: Given | Condition, point: Point) -> bool:
        try:
            scope = self.scope_at(point)
            if isinstance(binding, Ranged) and _is_continuous(binding):
                # A few samples mostly show a failure, and cost far less than the proof that there is none.
                samples = (self.scope_at({**point, **case}) for case in _cases(binding, scope))
                if not all(each.value(_core(binding)) for each in samples):
                    return False
            return self.domain.admits(binding, scope)
        except (NoValue, Unknown):
            return binding not in self.domain.members  # A minimum may be at a kink.

    def _choose(self, place: int) -> tuple[int, int, str]:
        lone = {_named(side) for side in tree.children(_core(self.conditions[place]))}
        moves = {
            (place, rank, kind): liking
            for rank, variable in enumerate(self._movable[place])
            for kind, liking in (_MOVES | styles(variable)).items()
            if kind != "define" or key_of(variable) in lone
        }
        weights = [liking * (self._worked[move] + 0.5) / (self._tried[move] + 1) for move, liking in moves.items()]
        return self.rng.choices(list(moves), weights)[0]

    def _moved(self, kind: str, condition: Condition, point: Point, variable: Given) -> Point | None:
        def drawn(_: Condition, point: Point, key: str | None) -> Point:
            before = self.sampler.variety
            self.sampler.variety = max(before, 3)
            try:
                return {**point, key_of(variable): self.sampler.member(variable, self.scope_at(point), kind)}
            finally:
                self.sampler.variety = before

        move = {"define": self._defined, "solve": self._solved, "scale": self._scaled}.get(kind, drawn)
        moved = self._attempt(move, condition, point, key_of(variable))
        numbers = numbers_in(moved[key_of(variable)]) if moved else []
        nested = any(isinstance(x, Term) and len(nested_atoms(x)) > 1 for x in numbers)
        return None if nested or sum(map(bits, numbers)) > _MAX_BITS else moved

    def _attempt(
        self, move: Callable[..., Point | None], condition: Condition, point: Point, key: str | None
    ) -> Point | None:
        try:
            return move(condition, point, key)
        except (NoValue, Unknown):
            return None

    def _defined(self, condition: Condition, point: Point, key: str | None) -> Point | None:
        """Where one side is a variable, a row or a term of a sequence, it takes the value of the other side."""
        relation = _core(condition)
        if not isinstance(relation, Relation) or relation.op not in ("=", "<=", ">="):
            return None
        pairs = [(relation.left, relation.right), (relation.right, relation.left)]
        pairs = [pair for pair in pairs if _named(pair[0]) in ([key] if key else point)]
        if not pairs:
            return None
        target, source = pairs[0]
        name, endless = _named(target), _is_endless(condition) and relation.op == "="
        if endless and isinstance(f := point[name], Function) and len(f.binding.sources) == 1:
            return {**point, name: self._unrolled(condition, target, source, point)}
        if (
            isinstance(condition, Ranged)
            and _is_continuous(condition)
            and isinstance(target, Var)
            and relation.op != "="
        ):
            kind = "sup" if (relation.op == ">=") == (target is relation.left) else "inf"
            return {**point, name: self.scope_at(point).value(Ranged(kind, source, condition.bindings))}
        for count, indices in enumerate(_cases(condition, self.scope_at(point))):
            scope = self.scope_at({**point, **indices})
            if isinstance(target, Var) and count and scope.value(relation):
                continue
            old, value = scope.value(target), scope.value(source)
            value = value if shape_of(value) == shape_of(old) else times(ZERO, old)
            if isinstance(value, Term) and relation.op != "=":
                value = _rounded(value, 1 if (relation.op == ">=") == (target is relation.left) else -1)
            point = {**point, name: _assigned(scope, target, value)}
        return point

    def _unrolled(self, condition: Condition, target: Expr, source: Expr, point: Point) -> Function:
        """A formula for the sequence that a recurrence with no end defines."""
        scope, name = self.scope_at(point), _named(target)
        f = point[name]
        if not is_sequence(f.binding):
            raise Unknown("a function of a real has no first terms")
        first = next((t for t in range(3) if ranges.contains(scope, f.binding.sources[0], fmpq(t))), 0)
        table: dict[tuple[int, ...], Value] = {
            (t,): scope.at(f, scope.region, [fmpq(t)]) for t in range(first, first + 3)
        }
        f = Function(f.binding, f.features[:1], f.weights[:1], table)
        written = []
        calls = (each for each in tree.walk(source) if isinstance(each, Call) and _named(each) == name)
        reach = len(set(calls))  # How many earlier terms it most likely starts from.
        for indices in _cases(condition, scope, TERMS_NEEDED):
            inner = self.scope_at({**point, **indices, name: f})
            f = _assigned(inner, target, value := inner.value(source))
            written.append(int(inner.value(tree.children(target)[1])))
            if max(map(bits, entries(value))) > _MAX_BITS:
                raise Unknown("the terms grow too long")
        return closed_form(scope.region, f, max(first, min(written, default=0) - reach))

    def _needs(self, condition: Condition, point: Point) -> list[_Need]:
        relation, found = _core(condition), list[_Need]()
        if not isinstance(relation, Relation):
            raise Unknown("a property is no equation")
        for indices in _cases(condition, self.scope_at(point)):
            left, right = map(entries, self.scope_at({**point, **indices}).sides(relation))
            size = max(len(left), len(right))
            found += map(_Need, [relation.op] * size, left * (size // len(left)), right * (size // len(right)))
        return found

    def _solved(self, condition: Condition, point: Point, key: str) -> Point | None:
        """As if the condition were linear in the variable. Of inequalities, only the worst is met."""
        scope, needs, numbers = self.scope_at(point), self._needs(condition, point), numbers_in(point[key])
        failing = [place for place, need in enumerate(needs) if not scope.compares(*need)]
        if not failing or len(numbers) > _MAX_UNKNOWNS:
            return None
        op, gaps = needs[0].op, [need.left - need.right for need in needs]
        rows = range(len(needs)) if op == "=" else [max(failing, key=lambda row: abs(approximation(gaps[row])))]
        order, columns = self.rng.sample(range(len(numbers)), len(numbers)), []
        for place in order:
            nudged = [x + ONE if k == place else x for k, x in enumerate(numbers)]
            after = self._needs(condition, {**point, key: with_numbers(point[key], nudged)})
            if len(after) != len(needs):
                return None
            columns.append([after[row].left - after[row].right - gaps[row] for row in rows])
            if len(rows) == 1 and columns[-1][0] != 0:
                break
        slack = self.rng.choice((ONE, HALF, fmpq(1, 10))) * {">": 1, "<": -1, "!=": 1}.get(op, 0)
        columns.append([slack - gaps[row] for row in rows])
        for column, step in solution(scope.region, [Array(row) for row in zip(*columns, strict=True)]):
            rounds = isinstance(step, Term) and op != "="
            numbers[order[column]] += _rounded(step, scope.region.sign(step)) if rounds else step
        return {**point, key: with_numbers(point[key], numbers)}

    def _scaled(self, condition: Condition, point: Point, key: str) -> Point:
        scope, factors = self.scope_at(point), [HALF, 2 * ONE, fmpq(1, 4), 4 * ONE, -ONE]
        needs = self._needs(condition, point) if isinstance(_core(condition), Relation) else []
        for op, left, right in [need for need in needs if not scope.compares(*need)][:1]:
            if scope.region.sign(left * right) > 0:
                ratio = scope.region.divide(right, left)
                exact = [ratio, scope.region.power(ratio, HALF)]
                factors = exact if op == "=" else factors + [_rounded(x, scope.region.sign(x - 1)) for x in exact] * 3
        factor = self.rng.choice(factors)
        return {**point, key: with_numbers(point[key], [x * factor for x in numbers_in(point[key])])}


def _is_continuous(condition: Ranged) -> bool:
    plain = condition.kind == "all" and not isinstance(condition.body, Ranged)
    return plain and any(isinstance(each, tree.Reals | tree.Array) for each in condition.bindings)


def _is_endless(condition: Condition) -> bool:
    first = condition.bindings[0] if isinstance(condition, Ranged) else None
    return isinstance(first, Integers) and first.upper is None


def _is_short(value: Value) -> bool:
    return all(bits(x) <= 12 for x in numbers_in(value))


def _implied(condition: Condition) -> Iterator[Relation]:
    """Equations that follow from it where they have a value, and are easier to solve."""
    match condition:
        case Relation("=" | "<=", Call("norm" | "frobenius", (vector, *_)), right) if right == build.ZERO:
            yield Relation("=", vector, right)
        case Ranged("all", Relation("<=" | ">=", Call("apply", (f, x)), Call("apply", (g, y))), (z,)) if f == g:
            if isinstance(z, tree.Array | tree.Reals) and Var(z.name) in (x, y):
                where = z.space.entries if isinstance(z, tree.Array) else replace(z, name="")
                fixed = [each for each in (x, y) if z.name not in free_variables(each)]
                for best in fixed if where == tree.Reals("") else ():
                    yield Relation("=", build.call("grad", f, best), build.ZERO)


def _core(condition: Expr) -> Expr:
    return _core(condition.body) if isinstance(condition, Ranged) else condition


def _named(side: Expr) -> str:
    """The variable, if this is one, or an entry or a value of one."""
    if isinstance(side, Call) and side.function in ("at", "apply"):
        side = side.args[0]
    return side.name if isinstance(side, Var) else ""


def _assigned(scope: Scope, target: Expr, value: Value) -> Value:
    if not isinstance(target, Call):
        return value
    whole, *places = map(scope.value, target.args)
    if target.function == "apply" and not whole.table:
        raise Unknown("a formula has no table")
    indices = [scope.integer(place, "an index") for place in places]
    if target.function == "apply":
        return replace(whole, table={**whole.table, tuple(indices): value})

    def put(part: Array, first: int, *rest: int) -> Array:
        return array((put(x, *rest) if rest else value) if k == first else x for k, x in enumerate(part, 1))

    return put(whole, *indices)


def _cases(condition: Expr, scope: Scope, few: int = 3) -> Iterator[Point]:
    """Values of a condition's own variables: all those of a short range, and a few of any other."""

    def extend(bindings: Sequence[tree.Binding], body: Expr, chosen: Point) -> Iterator[Point]:
        inner = replace(scope, values={**scope.values, **chosen})
        if not bindings:
            yield from extend(body.bindings, body.body, chosen) if isinstance(body, Ranged) else [chosen]
        elif isinstance(first := bindings[0], Condition):
            yield from extend(bindings[1:], body, chosen) if inner.value(first) else ()
        elif isinstance(first, ranges.Numbers | tree.Array):
            for value in _few(first, inner, few):
                yield from extend(bindings[1:], body, {**chosen, first.name: value})

    return extend((), condition, {})


def _few(binding: ranges.Numbers | tree.Array, scope: Scope, count: int) -> list[Value]:
    if isinstance(binding, tree.Array):
        shape, where = ranges.sizes(scope, binding.space), binding.space.entries
        return [filled(shape, iter([x] * 10**4)) for x in (_few(where, scope, count) if where else [fmpq(1, shape[0])])]
    lower, upper = ranges.ends(binding, scope) if isinstance(binding, Integers) else (None, None)
    if lower is not None and upper is not None:
        return [lower + k for k in range(min(int(upper - lower) + 1, ranges.MAX_SIZE))]
    if isinstance(binding, Integers) and upper is None:
        return [(lower or ZERO) + k for k in range(count)]
    return simple_values(binding, scope)[:count]


def _rounded(value: Value, side: int) -> Value:
    """A simple rational just to one side."""
    if not isinstance(value, Term):
        return value
    near = approximation(value)
    return simplest_between(*sorted((near, near + side * abs(near) / 20))) if near and side else near
