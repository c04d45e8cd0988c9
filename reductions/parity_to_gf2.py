"""A parity of signs is a linear form over GF(2), so Gaussian elimination learns it.

Inputs and labels alike are written as bits, with 0 for +1 and 1 for -1. A product of signs is then a sum of bits.

Size: one coefficient for each coordinate.
Edge cases: the empty parity is +1, and the empty sum is its bit, 0.
"""

from collections.abc import Callable
from typing import Any

from hardcheck import Embedding, ite


def parity(h: dict[str, list[Any]], x: list[Any]) -> Any:
    value = 1
    for takes_part, sign in zip(h["takes_part"], x, strict=True):
        value = ite(takes_part & (sign < 0), -value, value)
    return value


def cases(d: int, unknown: Callable[[type], Any]) -> list[tuple[Any, Any]]:
    return [({"takes_part": [unknown(bool) for _ in range(d)]}, [ite(unknown(bool), 1, -1) for _ in range(d)])]


def as_bits(name: str, statement: str, bit: Callable[[Any], Any], **options: Any) -> Embedding:
    return Embedding(
        name,
        statement=statement,
        cases=cases,
        sizes=(6, 10),
        scope="every parity of at most {} signs".format,
        embed=lambda h: [ite(takes_part, 1, 0) for takes_part in h["takes_part"]],
        before=lambda h, x: bit(parity(h, x)),
        after=lambda row, x: sum(ite(a == 1, bit(sign), 0) for a, sign in zip(row, x, strict=True)) % 2,
        **options,
    )


CLAIMS = [
    as_bits("parity-to-gf2", "With bit(v) = (1 - v)/2, a parity is linear over GF(2)", lambda v: (1 - v) // 2),
    as_bits(
        "parity-with-swapped-bits",
        "With bit(v) = (v + 1)/2, a parity is linear over GF(2)",
        lambda v: (v + 1) // 2,
        expect="refuted",
    ),
]
