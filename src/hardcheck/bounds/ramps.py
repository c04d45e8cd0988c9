"""Networks of ramp units, and plain SGD on all of their weights in exact arithmetic."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from heapq import heappop, heappush

from hardcheck.runtime.errors import InputError

from .values import Number, exact

Exact = int | Fraction
Weights = dict[int, Exact]  # Under each earlier node, the weight of its edge.


class RampNetwork:
    """Node 0 is the constant 1, and the next `inputs` nodes are the inputs.

    Each later node sums earlier ones by its `weights` and clips the sum to [0, 1]. The last is the output, and does
    not clip. `rate` is the step size of SGD on the loss (output - y)^2 / 2.
    """

    def __init__(self, inputs: int, weights: Sequence[Weights], rate: Fraction) -> None:
        self.inputs, self.rate, self.weights = inputs, rate, [dict(edges) for edges in weights]
        self._readers: list[list[int]] = [[] for _ in weights]
        for node, edges in enumerate(weights):
            for source in edges:
                self._readers[source].append(node)
        # A pass computes only the nodes whose weights or sources have changed since the last one.
        self._sums: list[Exact] = [0] * len(weights)
        self._values: list[Exact] = [1, *self._sums[1:]]
        self._stale = set(range(inputs + 1, len(weights)))

    def __call__(self, x: Sequence[Number]) -> Exact:
        if len(x) != self.inputs:
            raise InputError(f"the network has {self.inputs} inputs, not {len(x)}")
        values, stale = self._values, self._stale
        for node, entry in enumerate([entry if type(entry) is int else exact(entry, "an input") for entry in x], 1):
            if entry != values[node]:
                values[node] = entry
                stale.update(self._readers[node])
        pending = sorted(stale)
        while pending:
            node = heappop(pending)
            total = sum(weight * values[source] for source, weight in self.weights[node].items() if values[source])
            self._sums[node], value = total, 0 if total <= 0 else 1 if total >= 1 else total
            if value != values[node]:
                values[node] = value
                for reader in self._readers[node]:
                    if reader not in stale:
                        stale.add(reader)
                        heappush(pending, reader)
        stale.clear()
        return self._sums[-1]

    def gradient(self, x: Sequence[Number], y: Number) -> dict[tuple[int, int], Exact]:
        """The loss's derivative in the weight of each edge (node, source), where it is not 0, by backpropagation."""
        output = len(self.weights) - 1
        adjoints: defaultdict[int, Exact] = defaultdict(int, {output: self(x) - exact(y, "a label")})
        gradient = {}
        for node in range(output, self.inputs, -1):
            if adjoints.get(node) and (node == output or 0 < self._sums[node] < 1):
                for source, weight in self.weights[node].items():
                    if 0 < self._values[source] < 1:  # Through a flat unit nothing goes back.
                        adjoints[source] += adjoints[node] * weight
                    if self._values[source]:
                        gradient[node, source] = adjoints[node] * self._values[source]
        return gradient

    def step(self, batch: Iterable[tuple[Sequence[Number], Number]]) -> None:
        """One step on the mean gradient of some samples (x, y)."""
        gradients = [self.gradient(x, y) for x, y in batch]
        for gradient in gradients:
            for (node, source), slope in gradient.items():
                self.weights[node][source] -= self.rate * slope / len(gradients)
                self._stale.add(node)
