"""A formula for a sequence from its first terms, if those follow a short linear recurrence (Prony's method)."""

from collections.abc import Iterator

from flint import fmpq, fmpq_poly

from hardcheck.exact import terms
from hardcheck.exact.arrays import array, entries, filled, shape_of, solution
from hardcheck.exact.evaluate import Scope
from hardcheck.exact.failures import Unknown
from hardcheck.exact.objects import Function, coordinate
from hardcheck.exact.regions import Region
from hardcheck.exact.terms import ONE, ZERO, Rational, Term
from hardcheck.exact.text import exact_tree
from hardcheck.kernel.tree import Expr, Var
from hardcheck.language import build

_MAX_ORDER = 4
TERMS_NEEDED = 2 * _MAX_ORDER + 1


def closed_form(region: Region, f: Function, first: int) -> Function:
    """Fitted to the terms of its table from number `first` on. Raises Unknown if nothing fits."""
    places = range(first, first + TERMS_NEEDED)
    rows = [entries(f.table.get((t,), f.weights[0])) for t in places]
    if any(isinstance(x, Term) for row in rows for x in row):
        raise Unknown("the terms are not rational")
    features = list(dict.fromkeys([build.ONE, *_features(_characteristic(region, rows), first)]))
    values = [[Scope(region, {coordinate(0): fmpq(t)}, {}).value(x) for x in features] for t in places]
    columns = [
        dict(solution(region, [array([*at, row[k]]) for at, row in zip(values, rows, strict=True)]))
        for k in range(len(rows[0]))
    ]
    weights = (filled(shape_of(f.weights[0]), (each.get(j, ZERO) for each in columns)) for j in range(len(features)))
    return Function(f.binding, tuple(features), tuple(weights))


def _characteristic(region: Region, rows: list[list[Rational]]) -> fmpq_poly:
    for order in range(1, _MAX_ORDER + 1):
        windows = [
            array(row[k] for row in rows[t : t + order + 1])
            for t in range(len(rows) - order)
            for k in range(len(rows[0]))
        ]
        weights = dict(solution(region, windows))
        if all(sum((c * window[j] for j, c in weights.items()), ZERO) == window[-1] for window in windows):
            return fmpq_poly([*(-weights.get(j, ZERO) for j in range(order)), ONE])
    raise Unknown("the terms follow no short recurrence")


def _features(characteristic: fmpq_poly, first: int) -> Iterator[Expr]:
    t = Var(coordinate(0))
    for factor, count in characteristic.factor()[1]:
        if factor.degree() == 1:
            roots = [-factor[0] / factor[1]]
        elif factor.degree() == 2 and factor[1] ** 2 > 4 * factor[0] * factor[2]:
            roots = [terms.real_root(factor, rank) for rank in (0, 1)]
        else:
            raise Unknown("the terms oscillate")
        for root, degree in ((root, degree) for root in roots for degree in range(count)):
            if root == 0:
                yield build.call("delta", t, build.integer(first + degree))
            elif factors := [t] * degree + [build.call("pow", exact_tree(root), t)] * (root != 1):
                yield build.mul(*factors)
