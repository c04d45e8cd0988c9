"""An intersection of k halfspaces with integer weights is, on Boolean inputs, exactly a ReLU network.

On integers relu(z) - relu(z - 1) is the step [z > 0]. The k steps add up to k when all hold, and to less otherwise.

Size: 2k hidden units, and one output unit.
Edge cases: with no halfspaces the network is the constant 1. A closed halfspace z >= 0 is z + 1 > 0.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from hardcheck import Embedding, ite


class Unit(NamedTuple):
    weights: list[Any]
    bias: Any


def affine(unit: Unit, x: list[Any]) -> Any:
    return sum(weight * value for weight, value in zip(unit.weights, x, strict=True)) + unit.bias


def intersection(planes: list[Unit], x: list[Any]) -> Any:
    return ite(sum(affine(plane, x) > 0 for plane in planes) == len(planes), 1, 0)


def network(layers: list[list[Unit]], x: list[Any]) -> Any:
    for layer in layers:
        x = [ite(z > 0, z, 0) for z in (affine(unit, x) for unit in layer)]
    return x[0]


def embed(planes: list[Unit]) -> list[list[Unit]]:
    hidden = [Unit(weights, bias - shift) for weights, bias in planes for shift in (0, 1)]
    return [hidden, [Unit([1, -1] * len(planes), 1 - len(planes))]]


def cases(weight: type, d: int, unknown: Callable[[type], Any]) -> Iterator[tuple[list[Unit], list[Any]]]:
    for k in range(5):
        planes = [Unit([unknown(weight) for _ in range(d)], unknown(weight)) for _ in range(k)]
        yield planes, [unknown(bool) for _ in range(d)]


CLAIMS = [
    Embedding(
        "halfspaces-to-relu",
        statement="An intersection of k integer halfspaces equals, on bits, a ReLU network with 2k hidden units",
        cases=partial(cases, int),
        sizes=(4, 8),
        scope="all integer weights, for at most 4 halfspaces on {} bits".format,
        embed=embed,
        before=intersection,
        after=network,
    ),
    Embedding(
        "relu-step-on-reals",
        statement="relu(z) - relu(z - 1) is the step function, so the weights need not be integers",
        cases=partial(cases, Fraction),
        embed=embed,
        before=intersection,
        after=network,
        expect="refuted",
    ),
]
