"""An intersection of k halfspaces with integer weights is, on Boolean inputs, exactly a ReLU network.

On integers relu(z) - relu(z - 1) is the step [z > 0]. The k steps add up to k when all hold, and to less otherwise.

Size: 2k hidden units, and one output unit.
Edge cases: with no halfspaces the network is the constant 1. A closed halfspace z >= 0 is z + 1 > 0.
"""

from fractions import Fraction
from typing import Any

from hardcheck import Embedding, Hypotheses, every, ite, total


def relu(z: Any) -> Any:
    return ite(z > 0, z, 0)


class Intersections(Hypotheses):
    given, inputs = "K, D, w: int[K, D], b: int[K]", "x: bool[D]"

    def value(self, h: Any, x: Any) -> Any:
        return every(total(h.w[c, j] * x[j] for j in h.D) + h.b[c] > 0 for c in h.K)


class ReluNetworks(Hypotheses):
    given, inputs = "U, D, w: real[U, D], b: real[U], a: real[U], c: real", "x: bool[D]"

    def value(self, h: Any, x: Any) -> Any:
        return relu(total(h.a[u] * relu(total(h.w[u, j] * x[j] for j in h.D) + h.b[u]) for u in h.U) + h.c)


def embed(h: Any) -> dict[str, Any]:
    """A unit is a plane, and its shift by 0 or 1."""
    hidden = {"U": h.K * 2, "D": h.D, "w": lambda u, j: h.w[u[0], j], "b": lambda u: h.b[u[0]] - u[1]}
    return {**hidden, "a": lambda u: 1 - 2 * u[1], "c": 1 - h.K.size}


class RealIntersections(Intersections):
    given = "K, D, w: real[K, D], b: real[K]"

    def build(self, size: int, choose: Any) -> dict[str, Any]:
        return {"K": 1, "D": size, "w": [[1] * size], "b": [Fraction(choose(range(4)), 2)]}


CLAIMS = [
    Embedding.traced(
        "halfspaces-to-relu",
        Intersections(),
        ReluNetworks(),
        embed,
        statement="An intersection of k integer halfspaces equals, on bits, a ReLU network with 2k hidden units",
    ),
    Embedding.traced(
        "relu-step-on-reals",
        RealIntersections(),
        ReluNetworks(),
        embed,
        statement="relu(z) - relu(z - 1) is the step function, so the weights need not be integers",
        expect="refuted",
    ),
]
