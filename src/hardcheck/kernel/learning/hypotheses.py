"""What each model's hypotheses are, and the value that one gives to every row."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from ..evidence import Json, Rejected, require
from .data import Data, Number, Row, integers, listed, numbers, odd_sets, positions, row_bits, truth_sets

MAX_SIZE = 1000


class Layer(NamedTuple):
    """A row of weights and a bias for each unit. The activation is "sign", "relu" or "identity"."""

    weights: tuple[tuple[Number, ...], ...]
    biases: tuple[Number, ...]
    activation: str


def read_model(text: Json) -> tuple[str, int]:
    """The family of a model and its K, which is 1 for a halfspace or a parity and 2 for the 3-node network."""
    if text in ("halfspace", "parity", "3-node"):
        return text, 2 if text == "3-node" else 1
    match = re.fullmatch(r"(intersection|dnf|cnf|relu):([1-9][0-9]{0,3})", text)
    if match is None or int(match[2]) > MAX_SIZE:
        raise Rejected(f"unknown model {text[:40]!r}")
    return match[1], int(match[2])


def read_layers(content: Json) -> tuple[Layer, ...]:
    layers: list[Layer] = []
    for index, item in enumerate(listed(content), 1):
        layer = Layer(tuple(map(numbers, listed(item["weights"]))), numbers(item["biases"]), item["activation"])
        require(layer.activation in ("sign", "relu", "identity"), f"layer {index} has an unknown activation")
        require(len(layer.weights) == len(layer.biases), f"layer {index} needs one bias for each row of weights")
        layers.append(layer)
    require(layers and len(layers[-1].biases) == 1, "a network must end in a layer of one unit")
    return tuple(layers)


def evaluate(layers: Sequence[Layer], rows: Sequence[Row]) -> list[Number]:
    """The network's output on each row, where sign(0) = +1."""
    for depth, (weights, biases, activation) in enumerate(layers, 1 - len(layers)):
        units = [[row.dot(unit) + bias for row in rows] for unit, bias in zip(weights, biases, strict=True)]
        if activation == "sign":
            units = [[1 if total >= 0 else -1 for total in sums] for sums in units]
        elif activation == "relu":
            units = [[max(total, 0) for total in sums] for sums in units]
        columns = tuple(range(len(units)))
        rows = [Row(columns, tuple(sums[k] for sums in units)) for k in range(len(rows))] if depth else ()
    return units[0]


def _accepted(terms: Iterable[Iterable[int]], data: Data) -> int:
    """The rows on which some term holds, as the bits of an integer. A literal is a signed column, from 1."""
    columns, accepted = row_bits(truth_sets(data)), 0
    for term in terms:
        rows = -1
        for literal in term:
            rows &= columns[literal - 1] if literal > 0 else ~columns[-literal - 1]
        accepted |= rows
    return accepted


def _form(hypothesis: Json) -> str:
    forms = [key for key in ("layers", "terms", "clauses", "parity") if key in hypothesis]
    require(len(forms) == 1, 'a network has exactly one of "layers", "terms", "clauses" and "parity"')
    return forms[0]


def outputs(hypothesis: Json, data: Data) -> list[Number]:
    """The value of a hypothesis on each row."""
    form = _form(hypothesis)
    if form == "layers":
        layers = read_layers(hypothesis[form])
        inputs = data.dimension
        for index, layer in enumerate(layers, 1):
            for unit in layer.weights:
                require(len(unit) == inputs, f"a unit of layer {index} has {len(unit)} weights for {inputs} inputs")
            inputs = len(layer.biases)
        # Rows are `scale` times too large. So are all sums, if the biases grow alike, up to the first sign layer.
        scale, scaled = data.denominator, []
        for layer in layers:
            scaled.append(layer._replace(biases=tuple(bias * scale for bias in layer.biases)))
            scale = 1 if layer.activation == "sign" else scale
        return [value if scale == 1 else Fraction(value, scale) for value in evaluate(scaled, data.rows)]
    if form == "parity":
        columns = positions(hypothesis[form], data.dimension, "column")
        return [-1 if sum(column in odd for column in columns) % 2 else 1 for odd in odd_sets(data)]
    groups = [integers(group) for group in listed(hypothesis[form])]
    positions([abs(literal) for group in groups for literal in group], data.dimension, "column")
    if form == "terms":
        accepted = _accepted(groups, data)
    else:
        accepted = ~_accepted(([-literal for literal in clause] for clause in groups), data)
    return [1 if accepted >> row & 1 else -1 for row in range(len(data.rows))]


def model_of(hypothesis: Json) -> str:
    """The model that a hypothesis's shape names; for other networks, "classifier" or "regressor" by the output."""
    form = _form(hypothesis)
    if form == "parity":
        return form
    if form == "terms":
        return f"dnf:{max(1, len(hypothesis[form]))}"
    if form == "clauses":
        return f"cnf:{max([1, *map(len, hypothesis[form])])}"
    layers = read_layers(hypothesis[form])
    activations, units = [layer.activation for layer in layers], len(layers[0].biases)
    if activations == ["sign"]:
        return "halfspace"
    if activations == ["sign", "sign"] and units == 2:
        return "3-node"
    if _is_intersection(layers):
        return f"intersection:{units}"
    if activations == ["relu", "identity"]:
        return f"relu:{units}"
    return "classifier" if activations[-1] == "sign" else "regressor"


def belongs(hypothesis: Json, family: str, size: int) -> bool:
    """Whether a hypothesis is of a model. It may have fewer than K units, terms, or literals in a clause."""
    if family == "intersection":
        layers = read_layers(hypothesis["layers"])
        return _is_intersection(layers) and len(layers[0].biases) <= size
    found, _, count = model_of(hypothesis).partition(":")
    return found == family and int(count or size) <= size


def _is_intersection(layers: Sequence[Layer]) -> bool:
    """Whether the output is +1 when all hidden sign units are, and -1 as soon as one is not."""
    if [layer.activation for layer in layers] != ["sign", "sign"]:
        return False
    weights = layers[1].weights[0]
    top = sum(weights) + layers[1].biases[0]
    return top >= 0 and all(top < 2 * weight for weight in weights)
