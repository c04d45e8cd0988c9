"""Orthogonal polynomials and counting functions of a given degree.

The polynomials come from recurrences here and from explicit sums in the kernel, so each tests the other.
"""

from collections.abc import Callable

import flint
from flint import fmpq

from hardcheck.functions.table import ENTRIES

from . import terms
from .failures import Unknown
from .regions import Region
from .terms import ONE, ZERO, Rational, Term, Value

# (k, *arguments) -> (a, b, c), where c p(k+1) = a p(k) - b p(k-1), p(0) = 1, p(-1) = 0 and c is a positive integer.
_RECURRENCES: dict[str, Callable[..., tuple[Value, Value, int]]] = {
    "He": lambda k, x: (x, k, 1),
    "hermite": lambda k, x: (2 * x, 2 * k, 1),
    "legendre": lambda k, x: ((2 * k + 1) * x, k, k + 1),
    "chebyshevt": lambda k, x: (2 * x if k else x, 1, 1),
    "chebyshevu": lambda k, x: (2 * x, 1, 1),
    "laguerre": lambda k, x: (2 * k + 1 - x, k, k + 1),
    "assoc_laguerre": lambda k, a, x: (2 * k + 1 + a - x, k + a, k + 1),
    "gegenbauer": lambda k, a, x: (2 * (k + a) * x, k + 2 * a - 1, k + 1),
    "krawtchouk": lambda k, x, d: (d - 2 * x, d - k + 1, k + 1),
    # Q before it is normalised: the value at 1 is 1.
    "Q": lambda k, d, x: ((2 * k + d - 2) * x, k, k + d - 2) if k else (x, 0, 1),
}
FAMILIES = (*_RECURRENCES, "jacobi")


def polynomial(region: Region, family: str, degree: int, arguments: list[Value]) -> Value:
    if degree > (3000 if any(terms.variables(argument) for argument in arguments) else 100_000):
        raise Unknown("a degree is too large to compute with")
    if family == "jacobi":
        return _jacobi(region, degree, *arguments)
    previous, current = ZERO, ONE
    for k in range(degree):
        a, b, c = _RECURRENCES[family](k, *arguments)
        previous, current = current, (a * current - b * previous) / c
        if k % 8 == 7:
            region.tick()
            terms.bounded(current)
    return current


def _jacobi(region: Region, n: int, a: Value, b: Value, x: Value) -> Value:
    """By the explicit sum: the recurrence divides by zero at some parameters."""
    result = ZERO
    for k in range(n, -1, -1):
        region.tick()
        weight = terms.rising(a + k + 1, n - k) * terms.rising(a + b + n + 1, k)
        result = terms.bounded(result * (x - 1) / 2 + weight / (terms.factorial(k) * terms.factorial(n - k)))
    return result


def falling(start: Value, count: int) -> Value:
    if not isinstance(start, Term) and start.q == 1 and 0 <= start < count:
        return ZERO
    return terms.rising(start - count + 1, count)


def binomial(top: Value, k: int) -> Value:
    if not isinstance(top, Term) and top.q == 1 and top >= 0:
        k = min(k, int(top) - k)
    return falling(top, k) / terms.factorial(k) if k >= 0 else ZERO


def harmonic_dimension(l: int, d: int) -> Rational:
    return binomial(fmpq(d + l - 1), l) - binomial(fmpq(d + l - 3), l - 2)


def double_factorial(n: int) -> Rational:
    """For n >= -1."""
    count = (n + 1) // 2
    return terms.rising(fmpq(2 - n % 2, 2), count) * 2**count


_OWN: dict[str, Callable[..., Value]] = {
    "factorial": terms.factorial,
    "factorial2": double_factorial,
    "binomial": binomial,
    "rf": terms.rising,
    "ff": falling,
    "catalan": lambda n: binomial(fmpq(2 * n), n) / (n + 1),
}


def counted(name: str, *arguments: Value) -> Value:
    """A function that is no family of polynomials, with an int for each argument that must be one."""
    if name in _OWN:
        return _OWN[name](*arguments)
    entry = ENTRIES[name]
    if entry.flint is None or max(arguments) > entry.largest:
        raise Unknown("a number is too large to compute")
    return fmpq(entry.flint(flint, *arguments))
