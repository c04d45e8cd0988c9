"""Points worth trying away from the boundary. They need not lie in the domain."""

import itertools
import random
from collections.abc import Iterator

from flint import fmpq

from hardcheck.exact import balls, terms
from hardcheck.exact.evaluate import Scope
from hardcheck.exact.failures import NoValue, Unknown
from hardcheck.exact.ranges import ends
from hardcheck.exact.terms import PI, Term, Value
from hardcheck.kernel.tree import Call, Expr, Integers, Num, OneOf, Relation, Statement, free_variables, walk

from .domain import Variable, at_distance, interior, simple_values

_MAX_CONSTANTS = 24


def constants(statement: Statement, scope: Scope) -> list[Value]:
    """The values of the statement's closed subexpressions."""
    nodes: dict[Expr, None] = {}
    for part in (statement.relation, *statement.bindings):
        for node in itertools.islice(walk(part), 2000):
            if isinstance(node, Num | Call) and not free_variables(node) and node != Call("oo"):
                nodes[node] = None
    periodic = any(
        isinstance(node, Call) and node.function in ("sin", "cos", "tan") for node in walk(statement.relation)
    )
    found: list[Value] = [PI / 2] if periodic else []
    for node in nodes:
        try:
            value = scope.value(node) if Call("oo") not in walk(node) else None
        except (NoValue, Unknown):
            continue
        if value is not None and value not in found and terms.bits(value) < 4000:
            found.append(value)
    return sorted(found, key=terms.bits, reverse=True)[:_MAX_CONSTANTS]


def near_constant(constant: Value, whole: bool) -> list[Value]:
    """Where a statement that mentions `constant` may change its behaviour."""
    if not whole:
        inverse = [] if isinstance(constant, Term) or constant == 0 else [1 / constant, 1 / (2 * constant)]
        return [side * x for x in (constant, constant + 1, 2 * constant, *inverse) for side in (1, -1)]
    size = abs(balls.approximation(constant))
    centres = (size, size / 2, 2 * size, size * size, 1 / size if size else size)
    return [fmpq(side * (c.floor() + shift)) for c in centres for shift in (0, 1, -1, 2) for side in (1, -1)]


def convergents(constant: Value) -> Iterator[tuple[Value, Value]]:
    """The best rational approximations p/q of a constant, or of its root if it is rational.

    They are where a floor comes closest to jumping, and where a quadratic form in two integers is smallest.
    """
    target = constant if isinstance(constant, Term) else terms.sqrt(abs(constant))
    if not isinstance(target, Term):
        return
    rest = abs(balls.approximation(target, 400))
    (p, q), (previous_p, previous_q) = (fmpq(1), fmpq(0)), (fmpq(0), fmpq(1))
    while rest and q < 2**180:
        whole = rest.floor()
        p, q, previous_p, previous_q = whole * p + previous_p, whole * q + previous_q, p, q
        yield p, q
        rest = 1 / (rest - whole) if rest != whole else fmpq(0)


def is_diophantine(relation: Relation) -> bool:
    """Whether the statement can turn on how close a number comes to an integer."""
    rounds = any(isinstance(node, Call) and node.function in ("floor", "ceiling", "Mod") for node in walk(relation))
    return rounds or relation.op != "="


def random_value(binding: Variable, scope: Scope, rng: random.Random, reach: int) -> list[Value]:
    """One value, or none: integers within `reach` of an end, and reals of every scale, also very near an end."""
    if isinstance(binding, OneOf):
        return [scope.value(rng.choice(binding.values))]
    lower, upper = ends(binding, scope)
    if isinstance(binding, Integers):
        if lower is not None and upper is not None:
            width = int(upper - lower)
            distance = rng.randint(0, max(min(width, reach), 0))
            return [lower + distance if rng.random() < 0.7 else upper - distance]
        found = [value for _, value in at_distance(binding, scope, [rng.randint(0, rng.choice((3, reach, reach)))])]
        return [rng.choice(found)]
    style = rng.random()
    if style < 0.2:
        return rng.sample(values, 1) if (values := simple_values(binding, scope)) else []
    if style < 0.25:
        return [PI * fmpq(rng.randint(-12, 12), rng.choice((1, 2, 3, 4, 6)))]
    size = fmpq(rng.randint(1, 60), rng.randint(5, 20)) * fmpq(10) ** round(rng.gauss(0, rng.choice((0.3, 1, 4))))
    if lower is None or upper is None:
        start, side = (lower, 1) if lower is not None else (upper, -1)
        return [rng.choice((size, -size)) if start is None else start + side * size]
    if scope.region.sign(upper - lower) <= 0:
        return []
    share = size / (1 + size) if rng.random() < 0.5 else 1 / (1 + size)
    x = lower + (upper - lower) * share
    return [interior(x, x + (upper - x) / 100) if isinstance(x, Term) else x]
