"""Points as formulas, for the kernel, and as JSON, for a person."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import product

from hardcheck.exact import ranges
from hardcheck.exact.arrays import Array, entries, shape_of
from hardcheck.exact.evaluate import Scope
from hardcheck.exact.failures import Unknown
from hardcheck.exact.objects import Function, Masses, coordinate
from hardcheck.exact.terms import Term, Value
from hardcheck.exact.text import exact_text, exact_tree, has_formula
from hardcheck.kernel import tree
from hardcheck.kernel.evidence import Json
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Call, Expr, Integers, Var, names_of
from hardcheck.kernel.witness import Formula, Witness, value_text
from hardcheck.language import build

from .domain import Domain, key_of

# The kernel's work on a list grows with the square of its length.
_MAX_LISTED = 100
_MAX_EXCEPTIONS = 8


def witness_of(domain: Domain, scope: Scope) -> Witness:
    """Raises Unknown if the kernel has no form for the point, or would take too long over it."""
    for value in scope.values.values():
        parts = value.points if isinstance(value, Masses) else value.weights if isinstance(value, Function) else [value]
        if len(entries(parts[0])) > _MAX_LISTED and not _by_indices(value):
            raise Unknown("an array is too long to list")
    return {",".join(names_of(x)): _formula(scope, scope.values[key_of(x)]) for x in domain.given}


def emptied(domain: Domain, witness: Witness) -> Iterator[Witness]:
    """`witness` with one size 0, wherever its range starts there. The evaluator has no empty arrays."""
    for size in (x for x in domain.variables if isinstance(x, Integers) and x.lower in (None, build.ZERO)):
        arrays = [x for x in domain.given if isinstance(x, tree.Array) and Var(size.name) in x.space.shape]
        if arrays:
            empty = {x.name: Formula(build.ZERO, tuple("ij"[: len(x.space.shape)])) for x in arrays}
            yield {**witness, **empty, size.name: Formula(build.ZERO)}


def coordinates(domain: Domain, scope: Scope) -> dict[str, Json]:
    """Arrays are nested lists, a law lists its points with their masses, and a function is a formula or a table."""
    return {_label(names_of(x)): _shown(scope, scope.values[key_of(x)]) for x in domain.given}


def witness_coordinates(witness: Witness) -> dict[str, Json]:
    def nested(node: Expr) -> Json:
        return [nested(part) for part in parts] if (parts := build.arguments_of(node, "array")) else show(node)

    def shown(given: Json) -> Json:
        if isinstance(given, Formula):
            return value_text(given) if given.parameters else nested(given.body)
        return [(nested(point), show(mass)) for point, mass in given]

    return {_label(tuple(name.split(","))): shown(given) for name, given in witness.items()}


def _label(names: tuple[str, ...]) -> str:
    return f"({', '.join(names)})" if names[1:] else names[0]


def shown_value(value: Value, text: Json = exact_text) -> Json:
    return [shown_value(part, text) for part in value] if isinstance(value, Array) else text(value)


def _shown(scope: Scope, value: Value) -> Json:
    if isinstance(value, Masses):
        return [(shown_value(point), str(mass)) for point, mass in zip(value.points, value.masses, strict=True)]
    if not isinstance(value, Function):
        return value_text(formula) if (formula := _by_indices(value)) else shown_value(value)
    if table := {key: x for key, x in sorted(value.table.items()) if x != value.weights[0]}:
        rows = {", ".join(map(str, key)): shown_value(x) for key, x in table.items()}
        return rows | {"otherwise": shown_value(value.weights[0])}
    return value_text(_formula(scope, value))


def _tree(value: Value) -> Expr:
    if not has_formula(value):
        raise Unknown("a number has no formula")
    return Call("array", tuple(map(_tree, value))) if isinstance(value, Array) else exact_tree(value)


def _formula(scope: Scope, value: Value) -> Formula | tuple[tuple[Expr, Expr], ...]:
    if isinstance(value, Masses):
        return tuple((_tree(point), _tree(mass)) for point, mass in zip(value.points, value.masses, strict=True))
    if not isinstance(value, Function):
        return _by_indices(value) or Formula(_tree(value))
    sources = value.binding.sources
    letters = "tsr" if all(isinstance(space.entries, Integers) for space in sources) else "xyz"
    names = [letters[k] if len(sources) <= len(letters) else f"{letters[0]}{k + 1}" for k in range(len(sources))]
    places: list[Expr] = []
    for name, space in zip(names, sources, strict=True):
        grid = reduce(
            lambda done, size: [[*at, build.integer(i + 1)] for at in done for i in range(size)],
            ranges.sizes(scope, space),
            [list[Expr]()],
        )
        places += [build.call("at", Var(name), *at) if at else Var(name) for at in grid]
    renamed = {coordinate(k): place for k, place in enumerate(places)}
    parts = [(build.substitute(_powered(x), renamed), w) for x, w in zip(value.features, value.weights, strict=True)]
    for key, x in sorted(value.table.items()):
        parts.append((_at_key(places, key), x - value.weights[0]))
    summands = [_weighted(*part) for part in (*parts[1:], parts[0]) if any(x != 0 for x in entries(part[1]))]
    return Formula(build.add(*summands) if summands else _tree(value.weights[0]), tuple(names))


def _by_indices(value: Value) -> Formula | None:
    """For an array that is too long for the kernel to write out, if all but a few of its entries are alike."""
    shape, numbers = shape_of(value), entries(value)
    if len(numbers) <= _MAX_LISTED and max(shape, default=0) <= ranges.MAX_SIZE:
        return None
    names, usual = tuple("ij"[: len(shape)]), numbers[-1]
    places = zip(product(*(range(1, size + 1) for size in shape)), numbers, strict=True)
    others = [(_at_key([*map(Var, names)], key), x - usual) for key, x in places if x != usual]
    if len(others) > _MAX_EXCEPTIONS:
        return None
    summands = [_weighted(*part) for part in (*others, (build.ONE, usual)) if part[1] != 0]
    return Formula(build.add(*summands) if summands else build.ZERO, names)


def _at_key(places: Sequence[Expr], key: tuple[int, ...]) -> Expr:
    return build.mul(*(build.call("delta", place, build.integer(k)) for place, k in zip(places, key, strict=True)))


def _powered(feature: Expr) -> Expr:
    factors = build.arguments_of(feature, "mul")
    return build.raised(factors[0], len(factors)) if len(set(factors)) == 1 else feature


def _weighted(feature: Expr, weight: Value) -> Expr:
    if feature == build.ONE:
        return _tree(weight)
    if isinstance(weight, Array | Term):
        return build.mul(feature, _tree(weight))
    return build.monomial(Fraction(int(weight.p), int(weight.q)), build.arguments_of(feature, "mul") or [feature])
