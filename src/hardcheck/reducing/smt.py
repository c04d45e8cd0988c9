"""Puts questions about Symbols to Z3, within a deadline."""

import time
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import z3

from hardcheck.problems.encodings import real, value_of
from hardcheck.runtime.errors import InputError

from .symbols import OPERATIONS, Bindings, Sort, Symbol, Value, sort_of, subterms, widest

Term = Any
Z3Model = Any

_SORTS = {z3.Z3_BOOL_SORT: bool, z3.Z3_INT_SORT: int, z3.Z3_REAL_SORT: Fraction}
_VARIABLES = {bool: z3.Bool, int: z3.Int, Fraction: z3.Real}
# On integers Z3's `/` is floor division when the divisor is positive, and Symbols allow no other.
_OPERATIONS: dict[str, Callable[..., Term]] = {
    **OPERATIONS,
    "//": lambda left, right: left / right,
    "&": z3.And,
    "|": z3.Or,
    "^": z3.Xor,
    "ite": z3.If,
}


class Undecided(Exception):
    """Z3 gave no answer, or time ran out."""


def term_sort(term: Term) -> Sort:
    if not z3.is_expr(term) or term.sort_kind() not in _SORTS:
        raise InputError(f"the unknowns of an encoding must be Z3 Bools, Ints or Reals, not {term!r}")
    return _SORTS[term.sort_kind()]


def read_value(model: Z3Model, term: Term) -> Value:
    value = model.eval(term, model_completion=True)
    if z3.is_bool(value):
        return bool(z3.is_true(value))
    if z3.is_int_value(value):
        return value.as_long()
    if not z3.is_rational_value(value):
        raise Undecided("Z3's solution is not rational")
    return Fraction(value_of(model, value))


class Translator:
    """Symbols as Z3 terms. A Symbol keeps its term for as long as the translator lives."""

    def __init__(self) -> None:
        self._terms: dict[int, tuple[Symbol, Term]] = {}

    def assign(self, variable: Symbol, term: Term) -> None:
        self._terms[id(variable)] = variable, term

    def __call__(self, value: Value, sort: Sort = bool) -> Term:
        """The term for `value`, widened to `sort`."""
        for symbol in subterms(value, known=self._terms):
            self.assign(symbol, self._translate(symbol))
        return self._widened(value, sort)

    def _translate(self, symbol: Symbol) -> Term:
        if not symbol.operands:
            return _VARIABLES[symbol.sort](f"{symbol.name}!{len(self._terms)}")
        test, operands = symbol.operands[:-2], symbol.operands[-2:]
        sort = widest(int if symbol.name in ("<", "<=") else symbol.sort, *map(sort_of, operands))
        terms = [self._widened(condition, bool) for condition in test] + [self._widened(v, sort) for v in operands]
        return _OPERATIONS[symbol.name](*terms)

    def _widened(self, value: Value, sort: Sort) -> Term:
        sort = widest(sort, sort_of(value))
        if type(value) is not Symbol:
            return z3.BoolVal(value) if sort is bool else z3.IntVal(int(value)) if sort is int else real(+value)
        term = self._terms[id(value)][1]
        if value.sort is sort:
            return term
        if value.sort is bool:
            return z3.If(term, self._widened(1, sort), self._widened(0, sort))
        return z3.ToReal(term)


class Solver:
    def __init__(self, deadline: float) -> None:
        self.deadline = deadline

    def model(self, *constraints: Term) -> Z3Model | None:
        """A solution, or None if Z3 shows that there is none."""
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise Undecided("time ran out")
        solver = z3.SimpleSolver()
        solver.set(timeout=int(min(left, 10**6) * 1000) + 1)
        solver.add(*constraints)
        outcome = solver.check()
        if outcome == z3.unknown:
            late = time.monotonic() >= self.deadline
            raise Undecided("time ran out" if late else f"Z3 gave up ({solver.reason_unknown()})")
        return solver.model() if outcome == z3.sat else None

    def find(self, condition: Value, *others: Any) -> Bindings | None:
        """Values that meet `condition`, for its variables and for those of `others`."""
        translate = Translator()
        model = self.model(translate(condition))
        if model is None:
            return None
        variables = (symbol for symbol in subterms((condition, others)) if not symbol.operands)
        return {id(symbol): read_value(model, translate(symbol)) for symbol in variables}
