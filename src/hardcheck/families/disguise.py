"""Random invertible integer affine maps. They change neither which labels a network can fit nor any circuit."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import mul
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hardcheck.problems.data import DataSet, Number
from hardcheck.problems.networks import Layer, Network

_MAX_OFFSET = 3


class Shear(NamedTuple):
    """Adds signs[i] times coordinate sources[i] to coordinate targets[i]. No coordinate is named twice."""

    targets: list[int]
    sources: list[int]
    signs: NDArray[np.int64]


@dataclass(frozen=True)
class AffineMap:
    """x -> Ax + offset. A is a product of shears, so A and its inverse are both dense with small integer entries."""

    shears: tuple[Shear, ...]
    offset: tuple[int, ...]

    @classmethod
    def random(cls, dimension: int, rng: Random) -> "AffineMap":
        half, shears = dimension // 2, []
        # A round spreads a coordinate over 1.5 times as many, so this many rounds reach most of them.
        for _ in range(2 * dimension.bit_length() + 2):
            order = rng.sample(range(dimension), dimension)
            signs = np.array(rng.choices((1, -1), k=half), dtype=np.int64).reshape(half, 1)
            shears.append(Shear(order[:half], order[half : 2 * half], signs))
        return cls(tuple(shears), tuple(rng.randint(-_MAX_OFFSET, _MAX_OFFSET) for _ in range(dimension)))

    def data(self, data: DataSet) -> DataSet:
        """The image of Boolean data."""
        coordinates = np.array(list(data.dense()), dtype=np.int64).T.copy()
        for targets, sources, signs in self.shears:
            coordinates[targets] += signs * coordinates[sources]
        return DataSet.from_dense((row.tolist() for row in coordinates.T + self.offset), data.labels)

    def network(self, network: Network) -> Network:
        """The network that gives each point's image the value that `network` gives the point."""
        first, *rest = network.layers
        weights: list[Sequence[Number]] = self._weights(np.array(first.weights, dtype=object).T.copy()).T.tolist()
        biases = [bias - sum(map(mul, unit, self.offset)) for unit, bias in zip(weights, first.biases, strict=True)]
        return Network((Layer(tuple(map(tuple, weights)), tuple(biases), first.activation), *rest))

    def stretch(self) -> int:
        """The most by which carrying a network over can multiply its largest weight."""
        return int(np.abs(self._weights(np.eye(len(self.offset), dtype=np.int64))).sum(axis=1).max())

    def _weights(self, weights: NDArray[Any]) -> NDArray[Any]:
        """Multiplies by the inverse transpose of A, in place."""
        for targets, sources, signs in self.shears:
            weights[sources] -= signs.astype(weights.dtype) * weights[targets]
        return weights
