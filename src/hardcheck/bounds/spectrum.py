"""The spectrum of E_h[h h'], and the error that it forces on every kernel method."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from .reals import Real

DIMENSION_BOUND = "the dimension bound: a kernel method on n samples predicts in a label-free subspace of dimension n"


class Eigenspace(NamedTuple):
    degree: int
    eigenvalue: Real
    multiplicity: int


@dataclass(frozen=True)
class Spectrum:
    """`energy` is the trace, E ||h||^2. No eigenvalue outside `spaces` is above `rest`."""

    spaces: Sequence[Eigenspace]
    energy: Real
    rest: Fraction = Fraction(0)

    @cached_property
    def _shares(self) -> tuple[list[tuple[Fraction, int]], Fraction]:
        """Upper bounds on eigenvalue / energy: those above the rest's, in falling order with counts, and the rest's."""
        rest, scale = self.rest / self.energy.lower, self.energy.reciprocal()
        shares = [((space.eigenvalue * scale).upper, space.multiplicity) for space in self.spaces]
        return sorted((share for share in shares if share[0] > rest), reverse=True), rest

    def error(self, samples: int) -> Fraction:
        """A lower bound on the mean squared error in any subspace of this dimension, relative to the energy."""
        shares, rest = self._shares
        error = Fraction(1)
        for share, count in shares:
            error -= share * min(count, samples)
            samples -= min(count, samples)
        return max(Fraction(0), error - rest * samples)

    def samples(self, error: Fraction) -> int:
        """The least number of samples at which the bound of `error` is at most this."""
        shares, rest = self._shares
        missing, samples = 1 - error, 0
        for share, count in shares:
            if share * count >= missing:
                return samples + math.ceil(missing / share)
            missing, samples = missing - share * count, samples + count
        return samples + math.ceil(missing / rest)
