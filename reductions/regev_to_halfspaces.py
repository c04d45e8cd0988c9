"""Decryption in Regev's cryptosystem is an intersection of halfspaces in the products of two bits (Klivans, Sherstov).

For odd q >= 5, a ciphertext (a, b) decrypts to 1 when r = (b - <a, s>) mod q lies between q/4 and 3q/4. Written in N
bits, it gives a linear form L that is congruent to r and lies in [0, Nq]. So it decrypts to 1 when (L - tq)^2 > u^2
for t = 0..N, where u = floor(q/4). This shows representation only: keys of these sizes have no security.

Size: N + 1 halfspaces in N(N + 1)/2 dimensions, where N = (n + 1) ceil(log2 q) for a key of n numbers.
Edge cases: bit strings for numbers of q or more are read mod q. The key may be zero.
"""

from collections.abc import Callable, Iterator
from itertools import combinations, product
from typing import Any

from hardcheck import Embedding

# The modulus q and the length n of the key, by size.
PARAMETERS = [(5, 1), (7, 1), (11, 1), (13, 1), (5, 2), (7, 2)]

Key = dict[str, Any]
Plane = tuple[list[int], int]


def decrypt(key: Key, bits: list[Any]) -> Any:
    """The bits are those of each a_i and then of b, lowest first."""
    q, width = key["q"], key["q"].bit_length()
    *a, b = (sum(2**j * bits[start + j] for j in range(width)) for start in range(0, len(bits), width))
    r = (b - sum(s_i * a_i for s_i, a_i in zip(key["s"], a, strict=True))) % q
    return (q < 4 * r) & (4 * r < 3 * q)


def halfspaces(key: Key) -> list[Plane]:
    q, u = key["q"], key["q"] // 4
    c = [factor * 2**j % q for factor in (*(-s_i for s_i in key["s"]), 1) for j in range(q.bit_length())]
    products = [2 * c_i * c_j for c_i, c_j in combinations(c, 2)]
    return [([c_i**2 - 2 * t * q * c_i for c_i in c] + products, (t * q) ** 2 - u**2) for t in range(len(c) + 1)]


def in_all(planes: list[Plane], bits: list[Any]) -> Any:
    features = bits + [x_i & x_j for x_i, x_j in combinations(bits, 2)]
    values = [sum(w * x for w, x in zip(weights, features, strict=True)) + bias for weights, bias in planes]
    return sum(value <= 0 for value in values) == 0


def cases(size: int, unknown: Callable[[type], Any]) -> Iterator[tuple[Key, list[Any]]]:
    q, n = PARAMETERS[size]
    for s in product(range(q), repeat=n):
        yield {"q": q, "s": s}, [unknown(bool) for _ in range((n + 1) * q.bit_length())]


CLAIMS = [
    Embedding(
        "regev-to-halfspaces",
        statement="Regev decryption of N bits equals an intersection of N + 1 halfspaces in their products",
        cases=cases,
        sizes=(2, 5),
        scope=lambda size: f"every key for (q, n) = {', '.join(map(str, PARAMETERS[: size + 1]))}",
        embed=halfspaces,
        before=decrypt,
        after=in_all,
    )
]
