"""One function of an author's gadget, tied to the expression that proofs are about."""

import random
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from hardcheck.runtime.results import jsonable

from .symbols import NotSymbolic, Sort, Value, bind, copied, is_symbolic, leaves, substitute, trace

_PROBES = 40


class Diverged(RuntimeError):
    """A function gave one result on symbolic values and another on concrete ones."""


class Piece:
    """The function is run symbolically once, on `variables`, and every proof is about the expression that it gave.

    Every concrete call is compared with that expression, so no result that differs from it is ever used.
    """

    def __init__(self, name: str, function: Callable[..., Any], *variables: Any) -> None:
        self.name, self._function, self._variables = name, function, variables

    @cached_property
    def _expression(self) -> Any:
        try:
            return trace(self.name, self._function, *self._variables)
        except NotSymbolic as error:
            return error

    def __call__(self, *arguments: Any) -> Any:
        expression = self._expression
        if isinstance(expression, NotSymbolic):
            if is_symbolic(arguments):
                raise NotSymbolic(str(expression))
            return self._function(*arguments)
        expected = substitute(expression, bind(self._variables, arguments))
        if not is_symbolic(arguments):
            compare(self.name, self._function, arguments, expected)
        return expected

    def probe(self) -> None:
        """Compare the two kinds of run on values of every magnitude, which small instances do not supply."""
        generator = random.Random(0)
        for round_ in range(_PROBES):
            self(*sample(self._variables, generator, 3**round_))


def compare(name: str, function: Callable[..., Any], arguments: Sequence[Any], expected: Any) -> None:
    """Run `function` on concrete arguments, for which its symbolic run gave `expected`."""
    try:
        found = function(*copied(arguments))
    except Exception as error:
        found = error
    if not _same(found, expected):
        runs = f"{jsonable(found)} on concrete values and {jsonable(expected)} on symbolic ones"
        raise Diverged(f"`{name}` gives {runs}, at {jsonable(arguments)}")


def _same(first: Any, second: Any) -> bool:
    """Whether two concrete results are equal, counting a tuple as a list."""
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return len(first) == len(second) and all(map(_same, first, second))
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(_same(first[key], second[key]) for key in first)
    return bool(first == second)


def sample(variables: Any, generator: random.Random, bound: int) -> Any:
    """Random values for variables. The numbers lie between -bound and bound."""

    def draw(sort: Sort) -> Value:
        if sort is bool:
            return generator.random() < 0.5
        whole = generator.randint(-bound, bound)
        return whole if sort is int else Fraction(whole, generator.randint(1, 3))

    return substitute(variables, {id(leaf): draw(leaf.sort) for leaf in leaves(variables)})
