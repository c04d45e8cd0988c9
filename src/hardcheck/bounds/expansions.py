"""Expansions of a function of one variable in orthogonal polynomials, as text in the statement language."""

import math
from collections.abc import Callable

from hardcheck.exact import families, integrals
from hardcheck.exact.failures import NoValue, Unknown
from hardcheck.exact.regions import Region
from hardcheck.exact.terms import Value, sqrt
from hardcheck.exact.text import display_text
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Expr, free_variables
from hardcheck.runtime.errors import InputError

from .profile import as_function, polynomial_degree
from .values import whole


def in_hermite(expression: Expr, variable: str, terms: int = 8) -> str:
    """All of a polynomial, from the top degree down; of another function, the degrees below `terms`."""

    def dual(region: Region, k: int, x: Value) -> Value:
        return families.polynomial(region, "He", k, [x]) / math.factorial(k)

    return _expand(expression, variable, terms, ("Normal", 0), dual, lambda k: f"He({k}, {variable})")


def in_gegenbauer(expression: Expr, variable: str, dimension: int, terms: int = 8) -> str:
    """The same in the polynomials Q, which are orthonormal for one coordinate of the sphere."""
    d = whole(dimension, "the dimension", 2)

    def dual(region: Region, l: int, z: Value) -> Value:
        return families.polynomial(region, "Q", l, [d, z]) * sqrt(families.harmonic_dimension(l, d))

    return _expand(expression, variable, terms, ("SphereCoord", d), dual, lambda l: f"Q({l}, {d}, {variable})")


def _expand(
    expression: Expr,
    variable: str,
    terms: int,
    law: tuple[str, int],
    dual: Callable[[Region, int, Value], Value],
    name: Callable[[int], str],
) -> str:
    if others := free_variables(expression) - {variable}:
        raise InputError(f"cannot expand {show(expression)} in {variable}: it also depends on {min(others)}")
    function = as_function(expression, variable)

    def summand(k: int) -> str:
        value = integrals.expectation(Region(math.inf), lambda at, x: function(at, x) * dual(at, k, x), *law)
        text = display_text(value, longest=2000)
        factor = {"1": "", "-1": "-"}.get(text, f"({text})*" if " " in text else f"{text}*")
        return "" if value == 0 else factor + name(k)

    try:
        degree = polynomial_degree(function)
        summands = [*map(summand, range(terms)), "..."] if degree is None else map(summand, range(degree, -1, -1))
        return " + ".join(filter(None, summands)).replace(" + -", " - ") or "0"
    except (NoValue, Unknown) as error:
        raise InputError(f"cannot expand {show(expression)}: {error}") from None
