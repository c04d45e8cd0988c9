"""The hypotheses: networks, DNF and CNF formulas, and parities. Each predicts exactly and has a JSON form."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from hardcheck.kernel.evidence import Json, number_text
from hardcheck.kernel.learning.hypotheses import Layer, evaluate, outputs
from hardcheck.problems.data import DataSet, Number, dense_row

__all__ = ["CNF", "DNF", "Hypothesis", "Layer", "Network", "Parity", "Plane"]

# The weights and the bias of an affine function.
Plane = tuple[Sequence[Number], Number]


class Hypothesis(ABC):
    @abstractmethod
    def predict(self, point: Sequence[Number]) -> Number:
        """The value at one point, given in full."""

    @abstractmethod
    def to_json(self) -> dict[str, Json]: ...

    def mistakes(self, data: DataSet) -> list[int]:
        """The rows, from 0, whose label it misses. Raises Rejected if it does not suit the data's columns."""
        values = outputs(self.to_json(), data.scaled())
        return [row for row, label in enumerate(data.labels) if values[row] != label]

    def fits(self, data: DataSet) -> bool:
        return not self.mistakes(data)


@dataclass(frozen=True)
class Network(Hypothesis):
    """Layers of sign, ReLU or identity units with exact weights, where sign(0) = +1.

    >>> quadrant = Network.intersection([([1, 0], 0), ([0, 1], 0)])
    >>> quadrant.predict([0, 2]), quadrant.predict([-1, 2])
    (1, -1)
    """

    layers: tuple[Layer, ...]

    @classmethod
    def halfspace(cls, weights: Sequence[Number], bias: Number) -> Network:
        return cls((_layer([(weights, bias)], "sign"),))

    @classmethod
    def intersection(cls, planes: Sequence[Plane], inside: int = 1) -> Network:
        """The network that gives `inside` where every plane's function is >= 0, and the other label elsewhere."""
        output = ([inside] * len(planes), inside * (1 - len(planes)))
        return cls.two_layers(planes, output)

    @classmethod
    def two_layers(cls, hidden: Sequence[Plane], output: Plane, activation: str = "sign") -> Network:
        """Sign units under a sign unit, or ReLU units under a linear one."""
        return cls((_layer(hidden, activation), _layer([output], "sign" if activation == "sign" else "identity")))

    def predict(self, point: Sequence[Number]) -> Number:
        return evaluate(self.layers, [dense_row(point)])[0]

    def to_json(self) -> dict[str, Json]:
        layers = [
            {
                "weights": [list(map(number_text, unit)) for unit in layer.weights],
                "biases": list(map(number_text, layer.biases)),
                "activation": layer.activation,
            }
            for layer in self.layers
        ]
        return {"layers": layers}


def _layer(units: Sequence[Plane], activation: str) -> Layer:
    return Layer(tuple(tuple(weights) for weights, _ in units), tuple(bias for _, bias in units), activation)


def _holds(literal: int, point: Sequence[Number]) -> bool:
    return (point[abs(literal) - 1] == 1) == (literal > 0)


@dataclass(frozen=True)
class DNF(Hypothesis):
    """An OR of terms, each an AND of signed columns counted from 1. A cell is true when it holds 1.

    >>> DNF(((1, -2),)).predict([1, 0])
    1
    """

    terms: tuple[tuple[int, ...], ...]

    def predict(self, point: Sequence[Number]) -> int:
        return 1 if any(all(_holds(literal, point) for literal in term) for term in self.terms) else -1

    def to_json(self) -> dict[str, Json]:
        return {"terms": [list(term) for term in self.terms]}


@dataclass(frozen=True)
class CNF(Hypothesis):
    """An AND of clauses, each an OR of signed columns counted from 1. A cell is true when it holds 1.

    >>> CNF(((1, -2),)).predict([0, 1])
    -1
    """

    clauses: tuple[tuple[int, ...], ...]

    def predict(self, point: Sequence[Number]) -> int:
        return 1 if all(any(_holds(literal, point) for literal in clause) for clause in self.clauses) else -1

    def to_json(self) -> dict[str, Json]:
        return {"clauses": [list(clause) for clause in self.clauses]}


@dataclass(frozen=True)
class Parity(Hypothesis):
    """The product of some columns, counted from 1. Those in `signs` hold -1/1; in the others 0 is +1 and 1 is -1.

    >>> Parity((1, 2)).predict([1, 0]), Parity((1, 2), signs=frozenset({1, 2})).predict([1, 1])
    (-1, 1)
    """

    columns: tuple[int, ...]
    signs: frozenset[int] = frozenset()

    def predict(self, point: Sequence[Number]) -> int:
        odd = sum(point[column - 1] == (-1 if column in self.signs else 1) for column in self.columns)
        return -1 if odd % 2 else 1

    def to_json(self) -> dict[str, Json]:
        return {"parity": list(self.columns)}
