"""A piecewise function of one variable in floating point, on whole arrays. For simulations only."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hardcheck.exact import terms
from hardcheck.exact.calculus import coefficients, separate
from hardcheck.exact.regions import Cell
from hardcheck.exact.terms import Value
from hardcheck.runtime.errors import InputError

from .reals import Real

Array = Any
# Each summand is a polynomial's coefficients, the highest first, and its factors (function, argument, exponent).
Formula = tuple[tuple[tuple[float, ...], tuple[tuple[str, "Formula", float], ...]], ...]

_FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "base": np.asarray,
    "exp": np.exp,
    "log": np.log,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "erf": np.vectorize(math.erf, otypes=[float]),
    "gamma": np.vectorize(math.gamma, otypes=[float]),
}


@dataclass(frozen=True)
class Piecewise:
    """Formula i holds up to `ends[i]`, and the last one from there on."""

    ends: tuple[float, ...]
    formulas: tuple[Formula, ...]

    @classmethod
    def of(cls, pieces: Sequence[tuple[Cell, Value]]) -> Piecewise:
        formulas = {math.inf if cell.upper is None else float(Real(cell.upper).ball): f for cell, f in pieces}
        ends = sorted(formulas)
        return cls(tuple(ends[:-1]), tuple(_formula(formulas[end]) for end in ends))

    def __call__(self, x: Array) -> Array:
        if not self.ends:
            return _value(self.formulas[0], x)
        places, values = np.searchsorted(self.ends, x), np.empty_like(x)
        for place in range(places.min(), places.max() + 1):
            chosen = places == place
            values[chosen] = _value(self.formulas[place], x[chosen])
        return values

    def of_first_column(self, inputs: Array) -> Array:
        return self(inputs[:, 0])


def _formula(value: Value) -> Formula:
    summands = []
    for monomial, poly in terms.parts(value).items():
        fixed, moving = separate(monomial, 0)
        if unknown := {atom.kind for atom, _ in moving} - _FUNCTIONS.keys():
            raise InputError(f"it cannot be simulated: a {min(unknown)} in it has no formula in floating point")
        polynomial = [float(Real(c).ball) for c in coefficients(terms.term(poly, fixed), 0) or ()]
        factors = sorted((atom.kind, _formula(atom.argument), float(exponent)) for atom, exponent in moving)
        summands.append((tuple(reversed(polynomial)), tuple(factors)))
    return tuple(sorted(summands))


def _value(formula: Formula, x: Array) -> Array:
    result = None
    for (top, *lower), factors in formula:
        summand = np.full_like(x, top)
        for c in lower:
            summand *= x
            if c:
                summand += c
        for kind, argument, exponent in factors:
            summand *= _FUNCTIONS[kind](_value(argument, x)) ** exponent
        result = summand if result is None else result + summand
    return np.zeros_like(x) if result is None else result
