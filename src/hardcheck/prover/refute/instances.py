"""Small random members of sets: numbers, vectors, matrices, functions and laws, each in one of a few styles."""

import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from math import prod

from flint import fmpq

from hardcheck.exact import arrays, ranges
from hardcheck.exact.arrays import Array, Shape, array, entries, filled, shape_of, times, transposed
from hardcheck.exact.evaluate import Scope
from hardcheck.exact.failures import Unknown
from hardcheck.exact.objects import Function, Masses, coordinate
from hardcheck.exact.terms import HALF, ONE, ZERO, Value
from hardcheck.kernel import tree
from hardcheck.kernel.tree import Expr, Integers, Law, Map, OneOf, Reals, Space, Var, free_variables
from hardcheck.language import build
from hardcheck.language.reader import read_expression

from .domain import Given, Variable, at_distance, interior

Source = Callable[[], Value]

_NUMBERS = [
    fmpq(text)
    for text in [
        "0",
        "1",
        "-1",
        "2",
        "1/2",
        "-2",
        "-1/2",
        "3",
        "1/4",
        "3/2",
        "-3",
        "1/3",
        "4",
        "3/4",
        "1/10",
        "10",
        "-10",
        "1/100",
        "100",
    ]
]
_SHARES = [fmpq(text) for text in ["1/2", "1/4", "3/4", "1/3", "2/3", "1/10", "9/10", "1/100", "99/100"]]
_UNITS = [[fmpq(x) for x in text.split()] for text in ("1", "3/5 4/5", "5/13 12/13", "1/3 2/3 2/3", "1/2 1/2 1/2 1/2")]
_CURVES = (
    "abs(x1); relu(x1); x1*x1*x1; x1*x1*x1*x1; exp(x1); abs(x1 - 1); indicator(x1 > 0); relu(x1)^2; min(abs(x1), 1)"
)
_CURVES += "; relu(x1 + 1)^2 - relu(x1 - 1)^2; sqrt(x1); log(x1); 1/x1; exp(-x1); sqrt(1 + x1*x1); atan(x1)"
_DECAYS = "(1/2)^x1; 2^x1; (3/4)^x1; 1/(abs(x1) + 1)"

_MAX_ARGUMENTS = 16

# With how often each is wanted.
_VECTORS = {"any": 6, "unit": 2, "constant": 1, "zero": 0.4, "copy": 0.5}
_MATRICES = _VECTORS | {"orthonormal": 1.5, "equal rows": 1}
_SQUARES = _MATRICES | {"gram": 2, "symmetric": 1, "diagonal": 1, "above": 0.7}
_FUNCTIONS: dict[str, float] = {"square": 3, "convex": 3, "quadratic": 2, "affine": 2, "curve": 3, "constant": 0.4}
_SEQUENCES: dict[str, float] = {"table": 8, "axes": 1.5, "constant": 1, "affine": 1, "geometric": 1}


@cache
def _features(text: str) -> list[Expr]:
    return [read_expression(part) for part in text.split(";")]


def numbers_in(value: Value) -> list[Value]:
    """The entries of an array, the weights and the table of a function, or the points of a law."""
    if isinstance(value, Function):
        return [x for part in (*value.weights, *value.table.values()) for x in entries(part)]
    return [x for point in value.points for x in entries(point)] if isinstance(value, Masses) else entries(value)


def with_numbers(value: Value, numbers: Sequence[Value]) -> Value:
    source = iter(numbers)

    def like(part: Value) -> Value:
        return filled(shape_of(part), source)

    if isinstance(value, Function):
        return replace(
            value, weights=tuple(map(like, value.weights)), table={k: like(x) for k, x in value.table.items()}
        )
    return replace(value, points=tuple(map(like, value.points))) if isinstance(value, Masses) else like(value)


def is_sequence(binding: Map) -> bool:
    return all(isinstance(space.entries, Integers) and not space.shape for space in binding.sources)


def styles(binding: Given) -> dict[str, float]:
    if isinstance(binding, Map):
        return _SEQUENCES if is_sequence(binding) else _FUNCTIONS
    if isinstance(binding, Law):
        return {"any": 6, "centred": 1.5, "symmetric": 1, "unit": 0.5, "constant": 0.4}
    if not isinstance(binding, tree.Array):
        return {"any": 1}
    rows, *columns = binding.space.shape
    return _VECTORS if not columns else _SQUARES if columns == [rows] else _MATRICES


class Sampler:
    """`reach` bounds how far an integer is from its boundary, and `variety` how many values an entry may take."""

    def __init__(self, rng: random.Random) -> None:
        self.rng, self.reach, self.variety = rng, 0, 1

    def member(self, binding: Given, scope: Scope, style: str = "") -> Value:
        """Most likely a member. Raises Unknown if the set seems empty."""
        if isinstance(binding, Integers):
            return self._integer(binding, scope)
        if isinstance(binding, Reals | OneOf):
            return self._source(binding, scope)()
        if not style:
            options = styles(binding)
            (style,) = self.rng.choices(list(options), list(options.values())) if self.variety > 1 else ["constant"]
        if isinstance(binding, Map):
            # A quadratic is easier to read, and to certify.
            return self._function(binding, scope, "quadratic" if style == "curve" and self.variety < 8 else style)
        if isinstance(binding, Law):
            return self._law(binding.space, scope, style)
        return self._array(binding.space, scope, style)

    def _integer(self, binding: Integers, scope: Scope) -> Value:
        near = [n for _, n in at_distance(binding, scope, range(self.reach + 2))]
        near = [n for n in near if n] or near if self.rng.random() < 0.7 or self.variety == 1 else near
        if not near:
            raise Unknown("a range is empty")
        near = near[: (self.reach + 1) * (1 if binding.lower or binding.upper else 2)]
        return near[-1] if binding.lower and self.rng.random() < 0.4 else self.rng.choice(near)

    def _source(self, where: Variable | None, scope: Scope) -> Source:
        """None stands for the weights of a simplex, not yet scaled."""
        if where is None:
            menu = [x for x in _NUMBERS[1::-1] + _NUMBERS[2:] if x >= 0]
        elif isinstance(where, OneOf):
            menu = [scope.value(member) for member in where.values]
        else:
            menu = self._menu(where, scope)
        if not menu:
            raise Unknown("a set is empty")
        menu = menu[: self.variety] if self.variety == 1 or not isinstance(where, OneOf) else menu
        return lambda: self.rng.choice(menu)

    def _menu(self, where: Integers | Reals, scope: Scope) -> list[Value]:
        (lower, upper), sign = ranges.ends(where, scope), scope.region.sign
        if isinstance(where, Integers):
            return [n for _, n in at_distance(where, scope, range(4))]
        closed = [end for end, inclusive in ((lower, where.lower_closed), (upper, where.upper_closed)) if inclusive]
        if lower is not None and upper is not None:
            if sign(upper - lower) <= 0:
                return closed
            return [*closed, interior(lower, upper), *(lower + (upper - lower) * share for share in _SHARES)]
        if lower is None and upper is None:
            return _NUMBERS
        end, side = (lower, 1) if upper is None else (upper, -1)
        return [*closed, *(end + side * x for x in _NUMBERS if x > 0)]

    def _array(self, space: Space, scope: Scope, style: str) -> Value:
        shape, source = ranges.sizes(scope, space), self._source(space.entries, scope)
        value = self._styled(shape, source, style) if space.entries and shape else self._styled(shape, source, "any")
        if style in ("copy", "above"):
            alike = [x for x in scope.values.values() if isinstance(x, Array) and shape_of(x) == shape]
            if alike and style == "copy":
                value = times(self.rng.choice(_NUMBERS[1:5]), self.rng.choice(alike))
            elif alike:
                value += self.rng.choice(alike)
        if space.entries is None:
            return on_simplex(value)
        free = style == "any" or space.entries == Reals("")
        return value if free or ranges.contains(scope, space, value) else self._styled(shape, source, "any")

    def _styled(self, shape: Shape, source: Source, style: str) -> Value:
        if style in ("zero", "constant"):
            return filled(shape, itertools.repeat(source() if style == "constant" else ZERO))
        if style == "unit":
            return self._unit(shape[0]) if len(shape) == 1 else array(self._unit(shape[1]) for _ in range(shape[0]))
        value = filled(shape, (source() for _ in itertools.count()))
        match style:
            case "equal rows":
                return array([self._unit(shape[1]) if self.rng.random() < 0.5 else value[0]] * shape[0])
            case "orthonormal":
                rows = list(self._reflection(max(shape)))
                self.rng.shuffle(rows)
                return array(Array(row.parts[: shape[1]]) for row in rows[: shape[0]])
            case "gram" | "above":
                factor = Array(value.parts[: self.rng.randint(1, shape[0])])
                return times(transposed(factor), factor)
            case "symmetric" | "diagonal":
                places = range(shape[0])
                keep = style == "symmetric"
                return array(array(value[min(i, j)][max(i, j)] * (keep or i == j) for j in places) for i in places)
        return value

    def _unit(self, size: int) -> Array:
        pattern = self.rng.choice([unit for unit in _UNITS[: max(self.variety - 1, 1)] if len(unit) <= size])
        numbers = [x * self.rng.choice((1, 1, -1)) for x in pattern] + [ZERO] * (size - len(pattern))
        return array(self.rng.sample(numbers, size))

    def _reflection(self, size: int) -> Array:
        normal = array(self.rng.choice(_NUMBERS[: min(self.variety, 4)]) for _ in range(size))
        scale = 2 / length if (length := arrays.dot(normal, normal)) else ZERO
        return arrays.identity(size) - array(times(scale * x, normal) for x in normal)

    def _law(self, space: Space, scope: Scope, style: str) -> Masses:
        if style == "symmetric":
            point, mass = self._array(space, scope, "any"), self.rng.choice((ONE, ONE, *_SHARES[:2], *_SHARES[5::2]))
            outcomes = [(-point, mass / 2), (point, mass / 2), (times(ZERO, point), 1 - mass)][: 2 + (mass < 1)]
            return Masses(tuple(x for x, _ in outcomes), tuple(p for _, p in outcomes))
        count = 1 if style == "constant" else 2 if self.variety < 8 else self.rng.choice((2, 2, 3))
        points = [self._array(space, scope, "unit" if style == "unit" else "any") for _ in range(count)]
        masses, left = [], ONE
        for _ in range(count - 1):
            masses.append(left * self.rng.choice(_SHARES[: max(self.variety - 2, 1)]))
            left -= masses[-1]
        masses.append(left)
        if style == "centred":
            first, *others = (times(mass, point) for mass, point in zip(masses, points, strict=True))
            points = [point - sum(others, first) for point in points]
        return Masses(tuple(points), tuple(masses))

    def _function(self, binding: Map, scope: Scope, style: str) -> Function:
        def value() -> Value:
            return self._array(binding.target, scope, "any")

        def weight(rarely: bool = False) -> Value:
            chosen = self._array(Space(Reals(""), binding.target.shape), scope, "any")
            return times(ZERO, chosen) if rarely and self.rng.random() < 0.6 else chosen

        if style == "axes" and len(shape := ranges.sizes(scope, binding.target)) == 1:
            axes = itertools.cycle(arrays.identity(shape[0]))
            return Function(
                binding, (build.ONE,), (next(axes),), dict(zip(self._keys(binding, scope), axes, strict=False))
            )
        if style in ("constant", "table", "axes"):
            keys = self._keys(binding, scope) if is_sequence(binding) else []
            default = value()
            if style == "constant":
                table = dict.fromkeys(keys if self.variety == 1 else (), default)
            else:
                table = {key: value() for key in keys}
            return Function(binding, (build.ONE,), (default,), table)
        size = sum(prod(ranges.sizes(scope, source)) for source in binding.sources)
        if size > _MAX_ARGUMENTS:
            return Function(binding, (build.ONE,), (value(),))
        xs = [Var(coordinate(place)) for place in range(size)]
        parts: list[tuple[Expr, Value]] = [
            (build.ONE, value() if binding.target.entries != Reals("") else weight(True))
        ]
        if style != "geometric":
            parts += [(x, weight(style != "affine")) for x in xs]
        if style in ("curve", "geometric"):
            parts.append((self.rng.choice(_features(_CURVES if style == "curve" else _DECAYS)), weight()))
        elif style != "affine":
            parts += self._quadratic(xs, style, weight) if not binding.target.shape else []
        return Function(binding, tuple(feature for feature, _ in parts), tuple(weight for _, weight in parts))

    def _quadratic(self, xs: list[Var], style: str, weight: Source) -> Iterator[tuple[Expr, Value]]:
        shape = (len(xs), len(xs))
        form = self._styled(shape, weight, "gram" if style == "convex" else "symmetric")
        form = (
            times(self.rng.choice((ONE, ONE, 2 * ONE, -ONE)), arrays.identity(len(xs))) if style == "square" else form
        )
        for i, j in itertools.combinations_with_replacement(range(len(xs)), 2):
            yield build.mul(xs[i], xs[j]), form[i][j] * (HALF if i == j else ONE)

    def _keys(self, binding: Map, scope: Scope) -> list[tuple[int, ...]]:
        """The arguments from 0 to just past the integers so far."""
        whole = [abs(int(x)) for x in scope.values.values() if isinstance(x, fmpq) and x.q == 1]
        last = min(max(whole, default=0), self.reach + 2) + 1
        grid = itertools.product(range(last + 1), repeat=len(binding.sources))
        return [
            key
            for key in itertools.islice(grid, 100)
            if all(ranges.contains(scope, space, fmpq(k)) for space, k in zip(binding.sources, key, strict=True))
        ]


def on_simplex(weights: Array) -> Array:
    positive = array(x if isinstance(x, fmpq) and x > 0 else ZERO for x in weights)
    return times(1 / total, positive) if (total := sum(positive)) else array([fmpq(1, len(weights))] * len(weights))


def without(binding: Given, value: Value, size: str, place: int) -> Value:
    """With the entries at `place` left out, along each axis whose length is the variable `size`."""

    def cut(part: Value, shape: Sequence[Expr]) -> Value:
        if not shape:
            return part
        return array(cut(x, shape[1:]) for k, x in enumerate(part) if k != place or shape[0] != Var(size))

    if isinstance(binding, tree.Array):
        return cut(value, binding.space.shape) if binding.space.entries else on_simplex(cut(value, binding.space.shape))
    if isinstance(binding, Law):
        return replace(value, points=tuple(cut(point, binding.space.shape) for point in value.points))
    if not isinstance(binding, Map):
        return value
    parts = list(zip(value.features, value.weights, strict=True))
    if any(Var(size) in source.shape for source in binding.sources):
        if [source.shape for source in binding.sources] != [(Var(size),)]:
            raise Unknown("a function has several axes")
        moved: dict[str, Expr] = {coordinate(k + 1): Var(coordinate(k)) for k in range(place, ranges.MAX_SIZE)}
        parts = [(build.substitute(x, moved), w) for x, w in parts if coordinate(place) not in free_variables(x)]
    table = {key: cut(x, binding.target.shape) for key, x in value.table.items()}
    return Function(binding, tuple(x for x, _ in parts), tuple(cut(w, binding.target.shape) for _, w in parts), table)
