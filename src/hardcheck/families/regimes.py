"""Defaults of the statistical families: enough signal to identify what was planted, too little for any known method."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, count

from .family import Request

# The samples carry this many more bits than name the hidden columns, so no other set explains them as well.
_SPARE_BITS = 20
# The hidden columns of the default sparse link take this many bits to name. Its noisy labels carry 76.
_SPARSE_BITS = 56
_RARE = 0.01


@dataclass(frozen=True)
class HardFrom:
    """A family's caveat: below `size`, its defaults fall to `attack`. It says nothing of a user's own regime."""

    size: int
    attack: str

    def __call__(self, request: Request) -> str | None:
        if request.size >= self.size or request.settings.keys() - {"samples"}:
            return None
        return (
            f"At --size {request.size}, {request.family.name} has no regime that is thought hard: {self.attack}. "
            f"Its defaults are in one from --size {self.size}."
        )


def _subset_bits(size: int) -> Iterator[float]:
    """log2 of the number of sets of 1, 2, ... of `size` things, up to half of them."""
    return accumulate(math.log2((size - k) / (k + 1)) for k in range(size // 2))


def parity_columns(size: int, samples: int, noise: float) -> int:
    """As many as the labels identify, up to half."""
    capacity = 1 + sum(p * math.log2(p) for p in (noise, 1 - noise) if p)
    return max(1, sum(bits <= capacity * samples - _SPARE_BITS for bits in _subset_bits(size)))


def sparse_link(size: int) -> str:
    """A staircase of two steps, the second too high to search."""
    leap = min(1 + sum(bits < _SPARSE_BITS for bits in _subset_bits(size - 1)), size - 1)
    return "z1 + " + "*".join(f"z{i}" for i in range(1, leap + 2))


def clique_size(size: int) -> int:
    """The least that the random graph is unlikely to have by itself."""
    return min(size, next(k for k in count(2) if math.comb(size, k) / 2 ** math.comb(k, 2) < _RARE))


def spike_size(size: int, snr: float) -> int:
    """The most entries for which, by the union bound, no other spike of signs fits the matrix as well."""
    return max(2, sum((bits + k) * math.log(2) <= snr**2 * size / 4 for k, bits in enumerate(_subset_bits(size), 1)))
