"""A parity of signs is a linear form over GF(2), so Gaussian elimination learns it.

Inputs and labels alike are written as bits, with 0 for +1 and 1 for -1. A product of signs is then a sum of bits.

Size: one coefficient for each coordinate.
Edge cases: the empty parity is +1, and the empty sum is its bit, 0.
"""

from typing import Any

from hardcheck import Embedding, Hypotheses, ite, product, total


class Parities(Hypotheses):
    """An input says which signs are +1."""

    given, inputs = "D, takes_part: bool[D]", "plus: bool[D]"

    def value(self, h: Any, plus: Any) -> Any:
        return product(ite(h.takes_part[j] & ~plus[j], -1, 1) for j in h.D)


class LinearForms(Hypotheses):
    """The value is the sign that the form's bit stands for."""

    given, inputs, sign_of_0 = "D, a: bool[D]", "bit: bool[D]", 1

    def value(self, h: Any, bit: Any) -> Any:
        return self.sign_of_0 * (1 - 2 * (total(h.a[j] & bit[j] for j in h.D) % 2))


class SwappedForms(LinearForms):
    sign_of_0 = -1


def embed(h: Any) -> dict[str, Any]:
    return {"D": h.D, "a": h.takes_part}


CLAIMS = [
    Embedding.traced(
        "parity-to-gf2",
        Parities(),
        LinearForms(),
        embed,
        inputs=lambda h, plus: lambda j: ~plus[j],
        statement="With bit(v) = (1 - v)/2, a parity is linear over GF(2)",
    ),
    Embedding.traced(
        "parity-with-swapped-bits",
        Parities(),
        SwappedForms(),
        embed,
        statement="With bit(v) = (v + 1)/2, a parity is linear over GF(2)",
        expect="refuted",
    ),
]
