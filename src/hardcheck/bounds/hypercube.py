"""A link f(z1, z2, ...) on the hypercube: its Fourier-Walsh coefficients and its leap."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, reduce
from itertools import product
from operator import add, mul, or_
from typing import Any

import numpy as np
from flint import arb, fmpq

from hardcheck.exact import terms
from hardcheck.exact.evaluate import Scope
from hardcheck.exact.regions import Region
from hardcheck.exact.terms import Monomial, Rational, Term, Value
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Call, Expr, Num, Relation, Var, children, free_variables
from hardcheck.runtime.errors import InputError

from .law import MAX_COORDINATES
from .reals import PRECISION, Real, to_fmpq

Fourier = dict[int, Real]  # The coefficients not known to be zero, each under the bit mask of its support.

MAX_TABLE_COORDINATES = 20
_MAX_PRODUCTS = 5_000
_MAX_CONSTANTS = 40
# A table may ask for a million values of these, and the evaluator takes ten times as long over each.
_OF_RATIONAL: dict[str, Callable[[Rational], Rational]] = {
    "relu": lambda x: max(x, terms.ZERO),
    "abs": abs,
    "sign": lambda x: fmpq((x > 0) - (x < 0)),
}


def bits(mask: int) -> list[int]:
    return [i for i in range(mask.bit_length()) if mask >> i & 1]


def support(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


def subset_masks(coordinates: Sequence[int]) -> list[int]:
    """The mask of each subset, in the order of a table's entries."""
    masks = [0]
    for i in coordinates:
        masks += [mask | 1 << i for mask in masks]
    return masks


def monomials(masks: Iterable[int], names: Sequence[str]) -> list[str]:
    """Each mask as a product of coordinates."""

    @cache
    def text(mask: int) -> str:
        top = mask.bit_length() - 1
        return names[top] if mask == 1 << top else f"{text(mask ^ 1 << top)}*{names[top]}"

    return [text(mask) if mask else "1" for mask in masks]


class _Dense(Exception):
    """Multiplying out would take longer than a table of values."""


def fourier(node: Expr, names: Sequence[str]) -> Fourier:
    """Bit i of a mask stands for names[i]. Raises the evaluator's NoValue or Unknown if a value is not found."""
    used = [i for i, name in enumerate(names) if name in free_variables(node)]
    most = _MAX_PRODUCTS if len(used) <= MAX_TABLE_COORDINATES else 2**MAX_TABLE_COORDINATES

    def multiply(left: Fourier, right: Fourier) -> Fourier:
        if len(left) * len(right) > most:
            raise _Dense
        return _collect((m ^ n, a * b) for (m, a), (n, b) in product(left.items(), right.items()))

    with suppress(_Dense):
        match node:
            case Call("add", args):
                return _collect(term for arg in args for term in fourier(arg, names).items())
            case Call("neg", (arg,)):
                return {mask: value * -1 for mask, value in fourier(arg, names).items()}
            case Call("mul", args):
                return reduce(multiply, (fourier(arg, names) for arg in args))
            case Call("div", (top, bottom)) if free_variables(top) and not free_variables(bottom):
                return multiply(fourier(top, names), fourier(Call("div", (Num(Fraction(1)), bottom)), names))
            case Call("pow", (base, Num(power))) if used and power in range(1, MAX_COORDINATES):
                return reduce(multiply, [fourier(base, names)] * int(power))
    if len(used) > MAX_TABLE_COORDINATES:
        raise InputError(
            f"{show(node)[:60]} needs a table of values, which has a limit of {MAX_TABLE_COORDINATES} coordinates"
        )
    # The last axis of a table changes fastest, like the lowest bit of a mask.
    table = _tabulate(node, [names[i] for i in reversed(used)])
    return {mask: value for mask, value in zip(subset_masks(used), _transform(table), strict=True) if not value.is_zero}


def _collect(summands: Iterable[tuple[int, Real]]) -> Fourier:
    result: Fourier = {}
    for mask, coefficient in summands:
        result[mask] = result[mask] + coefficient if mask in result else coefficient
    return {mask: coefficient for mask, coefficient in result.items() if not coefficient.is_zero}


@dataclass(frozen=True)
class _Table:
    """`places` has an axis for each coordinate, of length 1 if that does not matter, and points into `values`."""

    places: Any
    values: list[Value]


def _tabulate(node: Expr, axes: list[str]) -> _Table:
    match node:
        case Var(name):
            return _Table(np.arange(2).reshape([2 if axis == name else 1 for axis in axes]), [fmpq(1), fmpq(-1)])
        case Call("add" | "mul" | "max" | "min" as name, args):  # Two at a time, so that equal partial results merge.
            pair = {"add": add, "mul": mul}.get(name) or _evaluator(Call(name, (Var("0"), Var("1"))), ["0", "1"])
            return reduce(lambda left, right: _combine(pair, [left, right]), (_tabulate(arg, axes) for arg in args))
    arguments = {str(i): child for i, child in enumerate(children(node))}
    holes = tuple(map(Var, arguments))
    if isinstance(node, Relation):
        node = Relation(node.op, *holes)
    elif isinstance(node, Call) and node.function not in ("diff", "E"):
        node = replace(node, args=holes)
    else:
        arguments = {name: Var(name) for name in sorted(free_variables(node))}
    return _combine(_evaluator(node, list(arguments)), [_tabulate(argument, axes) for argument in arguments.values()])


def _evaluator(node: Expr, names: list[str]) -> Callable[..., Value]:
    region = Region(math.inf)
    shortcut = _OF_RATIONAL.get(node.function) if isinstance(node, Call) else None

    def value(*values: Value) -> Value:
        if shortcut and not isinstance(values[0], Term):
            return shortcut(values[0])
        return Scope(region, dict(zip(names, values, strict=True)), {}).value(node)

    return value


def _combine(function: Callable[..., Value], tables: list[_Table]) -> _Table:
    """Calls `function` once for each distinct tuple of values."""
    codes, firsts = np.zeros((), np.int64), None
    for table in tables:
        codes = codes * len(table.values) + table.places
        _, firsts, inverse = np.unique(codes, return_index=True, return_inverse=True)
        codes = inverse.reshape(codes.shape)
    columns = [[t.values[i] for i in np.broadcast_to(t.places, codes.shape).ravel()[firsts].tolist()] for t in tables]
    results = list(map(function, *columns)) if tables else [function()]
    keys = list(map(str, results))
    distinct = dict(zip(keys, results, strict=True))
    place = {key: i for i, key in enumerate(distinct)}
    return _Table(np.array([place[key] for key in keys])[codes], list(distinct.values()))


def integer_array(entries: Sequence[int], growth: int) -> Any:
    """Machine integers if sums of `growth` entries fit in them, and Python's otherwise."""
    return np.array(entries, np.int64 if max(map(abs, entries)) * growth < 2**63 else object)


def _butterflies(numerators: list[int], places: Any) -> list[int]:
    table = integer_array(numerators, places.size)[places.ravel()]
    for step in range(places.ndim):
        pairs = table.reshape(-1, 2, 1 << step)
        pairs[:, 0], pairs[:, 1] = pairs[:, 0] + pairs[:, 1], pairs[:, 0] - pairs[:, 1]
    return list(table.tolist())


def split_constants(values: Collection[Value]) -> tuple[list[Monomial], list[list[int]], int] | None:
    """The irrational constants in some values, and the multiples of each as numerators over one denominator.

    None if there are too many constants.
    """
    shares: list[dict[Monomial, Rational]] = [
        {m: p.leading_coefficient() for m, p in v.parts.items()} if isinstance(v, Term) else {terms.UNIT: v}
        for v in values
    ]
    monomials = list({monomial: None for share in shares for monomial in share})
    if len(monomials) > _MAX_CONSTANTS:
        return None
    scale = math.lcm(*{int(c.q) for share in shares for c in share.values()})
    return monomials, [[int(share.get(m, terms.ZERO) * scale) for share in shares] for m in monomials], scale


def rounded(values: Iterable[Real], count: int) -> tuple[list[int], int, Fraction]:
    """Numerators over one denominator, and a bound on the error of each value.

    With a large `count` of coefficients to come, fewer bits are kept.
    """
    scale = 2 ** (PRECISION if count <= 4096 else 96)
    balls = [value.ball * scale for value in values]
    numerators = [int(ball.mid().floor().mid().unique_fmpz()) for ball in balls]
    error = reduce(arb.max, (abs(ball - n) for ball, n in zip(balls, numerators, strict=True)))
    return numerators, scale, Real(error).upper / scale


def _vanishing_parity(table: _Table) -> int | None:
    """1 if the function is even, so that its terms of odd degree vanish; 0 if it is odd; None if it is neither."""
    places = table.places.ravel().tolist()
    opposites = [(table.values[i], table.values[j]) for i, j in set(zip(places, reversed(places), strict=True))]
    return 1 if all(a == b for a, b in opposites) else 0 if all(a == -b for a, b in opposites) else None


def _transform(table: _Table) -> list[Real]:
    """The Walsh-Hadamard transform. Equal coefficients are one object.

    Each irrational constant is transformed apart, so that it cancels exactly. With too many, coefficients are balls.
    """
    size, split = table.places.size, split_constants(table.values)
    if split is None:
        numerators, scale, error = rounded(map(Real, table.values), size)
        sums, blur = _butterflies(numerators, table.places), arb(to_fmpq(error)) * arb(0, 1)
        balls = {n: Real(arb(n) / (scale * size) + blur) for n in set(sums)}
        vanishing, zero = _vanishing_parity(table), Real()
        return [zero if mask.bit_count() % 2 == vanishing else balls[n] for mask, n in enumerate(sums)]
    monomials, columns, scale = split
    units = [terms.term(terms.RING.constant(1), monomial) / (scale * size) for monomial in monomials]
    rows = list(zip(*(_butterflies(column, table.places) for column in columns), strict=True))
    reals = {row: Real(sum((unit * n for unit, n in zip(units, row, strict=True)), terms.ZERO)) for row in set(rows)}
    return [reals[row] for row in rows]


def discovery_order(supports: Iterable[int]) -> list[int]:
    """The masks of the new coordinates, step by step, when each step takes a support that brings the fewest.

    Knowing more coordinates never makes a later step larger, so the largest step is as small as it can be.
    """
    steps, pending = [], set(supports) - {0}
    while pending:
        steps.append(min(pending, key=lambda mask: (mask.bit_count(), mask)))
        pending = {mask & ~steps[-1] for mask in pending} - {0}
    return steps


def leap_bounds(coefficients: Fourier) -> tuple[int, int, list[int]]:
    """Bounds on the leap, and the order that the supports with certainly nonzero coefficients give."""
    undecided = {value for value in set(coefficients.values()) if not value.sign}
    order = discovery_order(mask for mask, value in coefficients.items() if value not in undecided)
    # The undecided supports may ease the way to the certain coordinates, or may bring new ones of their own.
    found, known, lower = support(order), 0, 0
    for step in discovery_order(coefficients) if undecided else order:
        if found & ~known:
            lower, known = max(lower, step.bit_count()), known | step
    return lower, max(mask.bit_count() for mask in (*order, *(mask & ~found for mask in coefficients), 0)), order


def floats(coefficients: Fourier, inputs: Any) -> Any:
    """Approximate values at the rows of a matrix of signs, for simulations."""
    columns, values = inputs.T.copy(), np.zeros(len(inputs))
    for mask, coefficient in coefficients.items():
        values += float(coefficient.ball) * columns[bits(mask)].prod(axis=0)
    return values
