"""The named functions of a whole degree, by their explicit formulas."""

import math
from collections.abc import Callable
from fractions import Fraction

from ..evidence import require
from .values import BEYOND, Value, number, square_root, total

MAX_COUNT = 20_000
MAX_DEGREE = 300


def counted(n: int) -> int:
    require(n <= MAX_COUNT, "a count is too large")
    return n


def factorial(n: int) -> Fraction:
    return Fraction(math.factorial(counted(n)))


def rising(start: Value, count: int) -> Value:
    if counted(count) <= 1:
        return start**count
    if (plain := start.rational()) is not None and count <= 64:
        return number(math.prod(plain + k for k in range(count)))
    return rising(start, count // 2) * rising(start + count // 2, count - count // 2)


def falling(start: Value, count: int) -> Value:
    return rising(start - count + 1, count)


def binomial(top: Value, k: int) -> Value:
    return falling(top, k) * (1 / factorial(k)) if k >= 0 else number(0)


def double_factorial(n: int) -> Value:
    """For n >= -1."""
    return number(math.prod(range(counted(n), 0, -2)))


def catalan(n: int) -> Fraction:
    return factorial(2 * n) / factorial(n) / factorial(n + 1)


def harmonic(n: int) -> Fraction:
    return sum((Fraction(1, k + 1) for k in range(counted(n))), Fraction(0))


def recurrent(current: int, following: int, n: int) -> Fraction:
    """Term n of the sequence that starts with these two, and in which each is the sum of the two before."""
    for _ in range(counted(n)):
        current, following = following, current + following
    return Fraction(current)


def _stirling_row(kind: int, n: int) -> list[int]:
    require(n <= 5 * MAX_DEGREE, "a count is too large")
    row = [1]
    for size in range(n):
        pairs = enumerate(zip([*row, 0], [0, *row], strict=True))
        row = [(size if kind == 1 else k) * same + fewer for k, (same, fewer) in pairs]
    return row


def stirling(kind: int, n: int, k: int) -> Fraction:
    return Fraction(_stirling_row(kind, n)[k] if k <= n else 0)


def bell(n: int) -> Fraction:
    return Fraction(sum(_stirling_row(2, n)))


def bernoulli(n: int) -> Fraction:
    return sum(((-1) ** k * factorial(k) * s / (k + 1) for k, s in enumerate(_stirling_row(2, n + 1)[1:])), Fraction(0))


def harmonic_dimension(l: int, d: int) -> Fraction:
    return Fraction(math.comb(d + l - 1, counted(l)) - (math.comb(d + l - 3, l - 2) if l >= 2 else 0))


def _power_sum(n: int, coefficient: Callable[[int], Value], x: Value) -> Value:
    """The sum of coefficient(k) x^k/(k! (n - k)!) for k from 0 to n."""
    result = number(0)
    for k in range(n, -1, -1):
        result = result * x + coefficient(k) * (1 / factorial(k) / factorial(n - k))
    return result


def _alternating_sum(n: int, coefficient: Callable[[int], Value], x: Value) -> Value:
    """The sum of (-1)^j coefficient(j) x^(n - 2j)/(j! (n - 2j)!) for j from 0 to n/2."""
    result, square = number(0), x * x
    for j in range(n // 2 + 1):
        result = result * square + coefficient(j) * ((-1) ** j / factorial(j) / factorial(n - 2 * j))
    return result * x ** (n % 2)


def _gegenbauer(n: int, a: Value, x: Value) -> Value:
    return _alternating_sum(n, lambda j: rising(a, n - j), x * 2)


def _laguerre(n: int, a: Value, x: Value) -> Value:
    return _power_sum(n, lambda k: rising(a + k + 1, n - k), -x)


def _jacobi(n: int, a: Value, b: Value, x: Value) -> Value:
    return _power_sum(n, lambda k: rising(a + k + 1, n - k) * rising(a + b + n + 1, k), (x - 1) * Fraction(1, 2))


def _zonal(l: int, d: int, z: Value) -> Value:
    """The polynomial of degree l that is orthogonal for one coordinate of the sphere in R^d, and is 1 at 1."""
    if l == 0:
        return number(1)
    scale = factorial(l) / 2 / math.prod(range(d - 1, d + l - 2))
    return _alternating_sum(l, lambda j: rising(number(Fraction(d, 2)), l - j - 1), z * 2) * scale


def normalised_zonal(l: int, d: int, z: Value) -> Value:
    require(d >= 2, BEYOND + "a small or fractional dimension")
    return square_root(harmonic_dimension(l, d)) * _zonal(l, d, z)


FAMILIES: dict[str, Callable[..., Value]] = {
    "He": lambda n, x: _alternating_sum(n, lambda j: number(factorial(n) / 2**j), x),
    "hermite": lambda n, x: _alternating_sum(n, lambda j: number(factorial(n)), x * 2),
    "legendre": lambda n, x: _gegenbauer(n, number(Fraction(1, 2)), x),
    "chebyshevt": lambda n, x: _zonal(n, 2, x),
    "chebyshevu": lambda n, x: _gegenbauer(n, number(1), x),
    "laguerre": lambda n, x: _laguerre(n, number(0), x),
    "assoc_laguerre": _laguerre,
    "gegenbauer": _gegenbauer,
    "jacobi": _jacobi,
    "krawtchouk": lambda k, x, d: total(binomial(x, j) * binomial(d - x, k - j) * (-1) ** j for j in range(k + 1)),
}
