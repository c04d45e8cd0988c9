"""The parity of k coordinates of x in {-1, 1}^d is exactly a ReLU network with k hidden units.

With X the sum of those coordinates, the network is a sawtooth in X: it starts at (-1)^k where X = -k, and its slope
changes sign at every second integer.

Size: k hidden units, and a linear output unit.
Edge cases: the empty parity is the constant 1, and has no hidden units.
"""

from collections.abc import Callable, Iterator
from typing import Any

from hardcheck import Embedding, ite

Unit = tuple[list[int], int]


def parity(chosen: tuple[int, ...], x: list[Any]) -> Any:
    value = 1
    for takes_part, sign in zip(chosen, x, strict=True):
        value = ite(takes_part * sign < 0, -value, value)
    return value


def affine(unit: Unit, x: list[Any]) -> Any:
    weights, bias = unit
    return sum(weight * value for weight, value in zip(weights, x, strict=True)) + bias


def network(layers: tuple[list[Unit], Unit], x: list[Any]) -> Any:
    hidden, output = layers
    return affine(output, [ite(z > 0, z, 0) for z in (affine(unit, x) for unit in hidden)])


def sawtooth(chosen: tuple[int, ...]) -> tuple[list[Unit], Unit]:
    k = sum(chosen)
    hidden = [(list(chosen), k - 2 * i) for i in range(k)]
    slopes = [(2 if i else 1) * (-1) ** (k - i + 1) for i in range(k)]
    return hidden, (slopes, (-1) ** k)


def cases(d: int, unknown: Callable[[type], Any]) -> Iterator[tuple[tuple[int, ...], list[Any]]]:
    """Up to the order of the coordinates, a parity is known by its degree."""
    for k in range(d + 1):
        yield (1,) * k + (0,) * (d - k), [ite(unknown(bool), 1, -1) for _ in range(d)]


CLAIMS = [
    Embedding(
        "parity-to-relu",
        statement="A parity of k signs equals a sawtooth ReLU network with k hidden units",
        cases=cases,
        sizes=(8, 13),
        scope="the parity of the first k of d signs, for k <= d <= {}".format,
        embed=sawtooth,
        before=parity,
        after=network,
    )
]
