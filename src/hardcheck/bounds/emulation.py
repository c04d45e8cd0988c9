"""A network on which plain SGD emulates a Boolean circuit that learns from samples (Abbe and Sandon, 2020).

Gates are ramps that work in their flat parts, so SGD leaves them alone. A memory cell is a ramp whose only weight, a
bias, starts at 1/2. For one sample at most, a path from the cell to the output is open. The output is then 0, so the
step adds y/4 to the bias. That step also shifts the path's other weights, but too little to keep it from closing, and
a closed path carries 0.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from hardcheck.runtime.errors import InputError

from .ramps import RampNetwork, Weights
from .values import whole

MAX_UNITS = 10**6
_HALF, _RATE = Fraction(1, 2), Fraction(1, 4)


@dataclass(frozen=True, eq=False)
class Wire:
    """A node whose value is 0 or 1. The operators &, |, ^ and ~ add gates to its network."""

    node: int
    network: list[Weights] = field(repr=False)

    def _at_least(self, least: int, *terms: tuple[int, Wire | int]) -> Wire:
        """Whether a combination of bits reaches `least`. The unit's sum is at least 2 if so, else at most -1."""
        edges = Counter({0: 2 - 3 * least})
        for weight, bit in terms:
            if not isinstance(bit, Wire) and bit not in (0, 1):
                raise InputError(f"a gate takes wires, 0 and 1, not {bit!r}")
            edges[bit.node if isinstance(bit, Wire) else 0] += 3 * weight * (1 if isinstance(bit, Wire) else bit)
        return Wire(_unit(self.network, dict(edges)), self.network)

    def __and__(self, other: Wire | int) -> Wire:
        return self._at_least(2, (1, self), (1, other))

    def __or__(self, other: Wire | int) -> Wire:
        return self._at_least(1, (1, self), (1, other))

    def __xor__(self, other: Wire | int) -> Wire:
        return self._at_least(1, (1, self), (1, other), (-2, self & other))

    def __invert__(self) -> Wire:
        return self._at_least(0, (-1, self))

    def __bool__(self) -> bool:
        raise InputError("a circuit cannot branch on a wire: use &, |, ^ and ~ for and, or, != and not")

    def __eq__(self, other: object) -> bool:
        return bool(self)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__


Learner = Callable[[list[tuple[list[Wire], Wire]], list[Wire]], Wire | int]


def _unit(network: list[Weights], edges: Weights) -> int:
    if len(network) >= MAX_UNITS:
        raise InputError(f"the network is past the limit of {MAX_UNITS:,} units")
    network.append(edges)
    return len(network) - 1


def emulate(learner: Learner, *, bits: int, samples: int) -> RampNetwork:
    """A network that stores the first `samples` samples of SGD in its weights, and then predicts as `learner` does.

    `learner(stored, x)` gets pairs (bits, label) and the bits of an input, as wires, and returns a wire. Inputs are
    0 or 1. Labels and predictions are 1 for true and -1 for false.

    >>> network = emulate(lambda stored, x: stored[0][1] ^ stored[0][0][0] ^ x[0], bits=1, samples=1)
    >>> network.step([([1], -1)])
    >>> print(network([0]), network([1]))
    1 -1
    """
    n = whole(bits, "the number of bits", 1, MAX_UNITS)
    network: list[Weights] = [{} for _ in range(n + 1)]
    one, *x = (Wire(node, network) for node in range(n + 1))
    output: Weights = {}
    stored, full = [], one
    for _ in range(whole(samples, "the number of samples", 1)):
        cells = [_unit(network, {0: _HALF}) for _ in range(n + 1)]
        raised = [Wire(_unit(network, {cell: 16, 0: -10}), network) for cell in cells]
        lowered = [Wire(_unit(network, {cell: -16, 0: 6}), network) for cell in cells]
        written, *row = (up | down for up, down in zip(raised, lowered, strict=True))
        gate = full & ~written
        for cell, bit in zip(cells, (one, *x), strict=True):
            opened = (gate & bit).node
            output |= {_unit(network, {cell: 1, opened: 4, 0: -4}): 1, opened: -_HALF}
        stored.append((row, raised[0]))
        full = written
    true = full & learner(stored, x)
    _unit(network, output | {true.node: 1, (full & ~true).node: -1})
    return RampNetwork(n, network, _RATE)


def elimination(stored: Sequence[tuple[list[Wire], Wire]], x: list[Wire]) -> Wire | int:
    """The value at x of a parity that fits the samples, by Gaussian elimination modulo 2."""
    n = len(x)
    # Row j of the echelon form, from its column j to the label. It is all 0 until a sample fills it.
    echelon: list[list[Wire | int]] = [[0] * (n + 1 - j) for j in range(n)]
    for inputs, label in stored:
        row = [*inputs, label]
        for j, pivot in enumerate(echelon):
            fills = row[0] & (pivot[0] ^ 1)
            echelon[j] = [old | (fills & new) for old, new in zip(pivot, row, strict=True)]
            row = [entry ^ (row[0] & above) for entry, above in zip(row[1:], echelon[j][1:], strict=True)]
    parity: list[Wire | int] = []
    for _, *entries, chosen in reversed(echelon):
        for entry, later in zip(entries, parity, strict=True):
            chosen ^= entry & later
        parity.insert(0, chosen)
    prediction: Wire | int = 0
    for chosen, bit in zip(parity, x, strict=True):
        prediction ^= chosen & bit
    return prediction
