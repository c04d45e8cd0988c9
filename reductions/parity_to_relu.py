"""The parity of k coordinates of x in {-1, 1}^d is exactly a ReLU network with k hidden units.

The number t of those coordinates that are -1 is an affine function of x. The network is a sawtooth in t: it starts at
1, and its slope changes sign at every integer.

Size: k hidden units, and a linear output unit.
Edge cases: the empty parity is the constant 1, and has no hidden units.
"""

from fractions import Fraction
from typing import Any

from hardcheck import Embedding, Hypotheses, ite, product, total

HALF = Fraction(1, 2)


def relu(z: Any) -> Any:
    return ite(z > 0, z, 0)


class Parities(Hypotheses):
    given, inputs = "D, takes_part: bool[D]", "plus: bool[D]"

    def value(self, h: Any, plus: Any) -> Any:
        return product(ite(h.takes_part[j] & ~plus[j], -1, 1) for j in h.D)


class ReluNetworks(Hypotheses):
    given, inputs = "U, D, w: real[U, D], b: real[U], a: real[U], c: real", "x: real[D]"

    def value(self, h: Any, x: Any) -> Any:
        return total(h.a[u] * relu(total(h.w[u, j] * x[j] for j in h.D) + h.b[u]) for u in h.U) + h.c


def bend(i: Any) -> Any:
    return ite(i == 0, -2, ite(i % 2 == 1, 4, -4))


def sawtooth(h: Any) -> dict[str, Any]:
    """Unit i is relu(t - i)."""
    k = total(h.takes_part[j] for j in h.D)
    hidden = {"U": h.D.where(lambda i: i < k), "w": lambda i, j: -HALF * h.takes_part[j], "b": lambda i: HALF * k - i}
    return {**hidden, "D": h.D, "a": bend, "c": 1}


def lemmas(h: Any, plus: Any) -> list[Any]:
    """The second is by induction on the number n of teeth, so it must also say how the last one goes on."""
    n, k, count = h.D.size, total(h.takes_part[j] for j in h.D), total(h.takes_part[j] & ~plus[j] for j in h.D)
    t, linear = count // 1, total(-HALF * h.takes_part[j] * ite(plus[j], 1, -1) for j in h.D)
    ideal = total(bend(i) * relu(t - i) for i in h.D)
    past = ite(n == 0, 0, ite(n % 2 == 1, -2 - 2 * (t - n), 2 * (t - n)))
    teeth = ite(t < 0, 0, ite(t <= n, -2 * (t % 2), past))
    return [
        Parities().value(h, plus) == 1 - 2 * (t % 2),
        ideal == teeth,
        (t == count) & (linear + HALF * k == count) & (count >= 0) & (count <= k) & (k <= n),
        total(bend(i) * relu(linear + HALF * k - i) for i in h.D.where(lambda i: i < k)) == ideal,
    ]


CLAIMS = [
    Embedding.traced(
        "parity-to-relu",
        Parities(),
        ReluNetworks(),
        sawtooth,
        inputs=lambda h, plus: lambda j: ite(plus[j], 1, -1),
        have=lemmas,
        statement="A parity of k signs equals a sawtooth ReLU network with k hidden units",
    )
]
