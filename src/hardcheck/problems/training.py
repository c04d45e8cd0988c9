"""Training a model on a data set, as a problem that a reduction can map to."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

from hardcheck.kernel.learning.data import sign_columns
from hardcheck.runtime.errors import InputError

from .data import DataSet
from .models import Model, parse_model
from .networks import CNF, DNF, Hypothesis, Network, Parity
from .problem import Problem


@dataclass(frozen=True, init=False)
class Training(Problem):
    """Find a hypothesis of a model that fits a DataSet. A witness is plain data:

    halfspace, intersection:K   a (weights, bias) for each plane
    3-node, relu:K              the same for each hidden unit, and then for the output unit
    dnf:K                       for each term, {signed column from 1: whether the term holds that literal}
    cnf:K                       the same for each clause; there is one clause for each negative row
    parity                      for each column, whether it takes part

    >>> data = DataSet.from_dense([[0], [1]], [1, -1])
    >>> Training("halfspace").check(data, [([-2], 1)]), Training("dnf:1").check(data, [{1: True, -1: False}])
    (True, False)
    """

    model: Model

    def __init__(self, model: str) -> None:
        object.__setattr__(self, "model", parse_model(model))

    def __str__(self) -> str:
        return str(self.model)

    def check(self, instance: DataSet, witness: Any) -> bool:
        if self.model.family == "cnf" and any(sum(clause.values()) > self.model.size for clause in witness):
            return False
        units = {"3-node": 3, "relu": self.model.size + 1}.get(self.model.family, self.model.size)
        if self.model.family not in ("cnf", "parity") and len(witness) != units:
            return False
        return to_hypothesis(self.model, instance, witness).fits(instance)

    def encode(self, instance: DataSet) -> tuple[Any, Sequence[Any]]:
        from .encodings import encode

        if self.model.family != "relu" and not set(instance.labels) <= {1, -1}:
            raise InputError(f"the labels of data for {self} must be 1 or -1")
        encoding = encode(self.model, instance)
        if self.model.family == "dnf" and not instance.dimension:
            # The one witness stands for whichever constant fits, as in `to_hypothesis`.
            return encoding.unknowns, [len(set(instance.labels)) <= 1]
        unknowns = encoding.unknowns
        return _units(self.model, unknowns) if isinstance(unknowns, Network) else unknowns, encoding.constraints


def to_hypothesis(model: Model, data: DataSet, witness: Any) -> Hypothesis:
    """The network or formula that a witness of Training stands for."""
    match model.family:
        case "halfspace":
            return Network.halfspace(*witness[0])
        case "intersection":
            return Network.intersection(witness)
        case "3-node" | "relu":
            return Network.two_layers(witness[:-1], witness[-1], "relu" if model.family == "relu" else "sign")
        case "parity":
            columns = tuple(compress(range(1, data.dimension + 1), witness))
            return Parity(columns, frozenset(column + 1 for column in sign_columns(data)))
    groups = tuple(tuple(compress(group, group.values())) for group in witness)
    if model.family == "cnf":
        return CNF(groups)
    # With no columns, no term is false. Only the empty formula is.
    return DNF(groups if data.dimension or 1 in data.labels else ())


def to_witness(model: Model, data: DataSet, hypothesis: Hypothesis) -> Any:
    """A threshold network or a DNF as a witness of Training. Idle planes or terms make up the number."""
    if isinstance(hypothesis, Network):
        units = _units(model, hypothesis)
        return units + [([0] * data.dimension, 0)] * (model.size - len(units))
    assert isinstance(hypothesis, DNF)
    literals = [sign * column for column in range(1, data.dimension + 1) for sign in (1, -1)]
    terms = [set(term) for term in hypothesis.terms] + [set(literals)] * (model.size - len(hypothesis.terms))
    return [{literal: literal in term for literal in literals} for term in terms]


def _units(model: Model, network: Network) -> list[tuple[list[Any], Any]]:
    layers = network.layers[:1] if model.family == "intersection" else network.layers
    return [(list(unit), bias) for layer in layers for unit, bias in zip(layer.weights, layer.biases, strict=True)]
