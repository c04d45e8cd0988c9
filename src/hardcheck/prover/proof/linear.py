"""Farkas multipliers by Fourier-Motzkin elimination. Each monomial counts as a variable of its own."""

from collections.abc import Sequence
from fractions import Fraction
from math import gcd
from typing import NamedTuple

from ...kernel.algebra.logic import Fact
from ...kernel.algebra.polynomial import Monomial

_MAX_ROWS = 400


class _Row(NamedTuple):
    coefficients: dict[Monomial, int]
    strict: bool
    weights: dict[int, int]


def contradiction(facts: Sequence[Fact]) -> dict[int, Fraction] | None:
    """Positive weights, by position, with which these inequalities add up to a false one between numerals."""
    rows = [_Row(fact.term.coefficients, fact.op == ">", {i: fact.term.denominator}) for i, fact in enumerate(facts)]
    while len(rows) <= _MAX_ROWS:
        counts: dict[Monomial, list[int]] = {}
        for row in rows:
            constant = row.coefficients.get((), 0)
            if len(row.coefficients) == bool(constant) and constant < row.strict:
                return {i: Fraction(weight) for i, weight in row.weights.items()}
            for monomial, c in row.coefficients.items():
                if monomial:
                    counts.setdefault(monomial, [0, 0])[c < 0] += 1
        if not counts:
            break
        if one_sided := {monomial for monomial, (above, below) in counts.items() if not above * below}:
            rows = [row for row in rows if one_sided.isdisjoint(row.coefficients)]
            continue
        chosen = min(counts, key=lambda monomial: counts[monomial][0] * counts[monomial][1])
        positive = [row for row in rows if row.coefficients.get(chosen, 0) > 0]
        negative = [row for row in rows if row.coefficients.get(chosen, 0) < 0]
        rows = [row for row in rows if chosen not in row.coefficients]
        rows += [_eliminate(left, right, chosen) for left in positive for right in negative]
    return None


def _eliminate(left: _Row, right: _Row, monomial: Monomial) -> _Row:
    a, b = -right.coefficients[monomial], left.coefficients[monomial]
    common = gcd(a, b)
    a, b = a // common, b // common
    coefficients = {
        each: c
        for each in {**left.coefficients, **right.coefficients}
        if (c := a * left.coefficients.get(each, 0) + b * right.coefficients.get(each, 0))
    }
    weights = {i: a * left.weights.get(i, 0) + b * right.weights.get(i, 0) for i in {**left.weights, **right.weights}}
    return _Row(coefficients, left.strict or right.strict, weights)
