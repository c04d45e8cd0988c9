"""The combinator that maps a hypergraph to a data set with a row for each element and for each set."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

from hardcheck.problems.data import DataSet, Number, check_size
from hardcheck.problems.hypergraphs import Coloring, Hypergraph
from hardcheck.problems.training import Training
from hardcheck.runtime.errors import InputError

from .pieces import Piece
from .symbols import Value, ite, leaves, select, variable


@dataclass(frozen=True, kw_only=True)
class RowGadget:
    """The local pieces of a reduction from colouring to training a threshold network or a DNF.

    The data has a column for each of the p elements, and then a tail of columns that only `fixed_rows` use. Its rows
    are the fixed ones, one for each element, and one for each set. An element's row has `element_cell` in its own
    column, a set's row has `set_cell` in those of its members, and the other element columns hold `blank`.

    A unit is a plane, or a term. Its *value* on a row is its affine function, or minus the number of the term's
    literals that are false. Either way it fires when the value is >= 0.

    >>> gadget = RowGadget(
    ...     colors=2, model="intersection:2", element_cell=1, element_label=-1, set_cell=1, set_label=1,
    ...     fixed_rows=[((), 1)], weight=lambda color, unit, p: -2 if color == unit else 2 * p, biases=(1, 1),
    ...     color=lambda on_element, on_blank: ite(on_element[0] < 0, 0, 1))
    >>> gadget.forward(Hypergraph(2, [{0, 1}]), [0, 1])
    [([-2, 4], 1), ([4, -2], 1)]
    """

    colors: int
    model: str
    blank: Number = 0
    element_cell: Number
    element_label: int
    set_cell: Number
    set_label: int
    # Each is (its tail, its label). Its element columns are blank.
    fixed_rows: Sequence[tuple[Sequence[Number], int]] = ()
    # The NO instance that is mapped in place of any hypergraph with an empty set.
    if_empty_set: Hypergraph | None = None
    # weight(color, unit, p): the unit's weight for an element of that colour. In a term, a positive weight stands for
    # the variable, a negative one for its negation, and 0 for neither.
    weight: Callable[[int, int, Any], Any]
    # One for each plane; a term has none.
    biases: Sequence[Number] = ()
    # For each unit, its weights on the tail.
    tail_weights: Sequence[Sequence[Number]] = ()
    # The 3-node network's output unit, as (weights, bias).
    output: tuple[Sequence[Number], Number] | None = None
    # color(on_element, on_blank): an element's colour, from each unit's value on its row and on the blank row.
    color: Callable[[list[Any], list[Any]], Any]

    def __post_init__(self) -> None:
        model, units, terms = self.target.model, self.target.model.size, has_terms(self)
        tails = [tuple(tail) for tail, _ in self.fixed_rows]
        frozen = {
            "fixed_rows": tuple((tuple(tail), label) for tail, label in self.fixed_rows),
            "biases": tuple(self.biases),
            "tail_weights": tuple(map(tuple, self.tail_weights)) or ((),) * units,
            "output": self.output and (tuple(self.output[0]), self.output[1]),
        }
        for name, value in frozen.items():
            object.__setattr__(self, name, value)
        cells = [self.blank, self.element_cell, self.set_cell, *leaves(tails)]
        labels = [self.element_label, self.set_label, *(label for _, label in self.fixed_rows)]
        numbers = leaves([cells, labels, self.biases, self.tail_weights, self.output or ()])
        outputs = len(self.output[0]) if self.output else None
        demands = {
            "the model must be halfspace, intersection:K, 3-node or dnf:K": model.threshold or terms,
            "numbers must be ints or Fractions": all(type(number) in (int, Fraction) for number in numbers),
            "if_empty_set must be a Hypergraph": self.if_empty_set is None or type(self.if_empty_set) is Hypergraph,
            "labels must be 1 or -1": set(labels) <= {1, -1},
            "the cells of a DNF's data must be 0 or 1": not terms or set(cells) <= {0, 1},
            "a plane needs one bias, and a term none": len(self.biases) == (0 if terms else units),
            "each unit needs its tail weights": len(self.tail_weights) == units,
            "tails and tail weights need one length": len({*map(len, tails), *map(len, self.tail_weights)}) == 1,
            "3-node, and no other model, needs an output of two weights": outputs == {"3-node": 2}.get(model.family),
        }
        for demand, met in demands.items():
            if not met:
                raise InputError(f"RowGadget from {self.source} to {model}: {demand}")

    @cached_property
    def source(self) -> Coloring:
        return Coloring(self.colors)

    @cached_property
    def target(self) -> Training:
        return Training(self.model)

    def instance(self, graph: Hypergraph) -> DataSet:
        """The data set."""
        if self.if_empty_set is not None and () in graph.sets:
            graph = self.if_empty_set
        p, dimension = graph.elements, graph.elements + len(self.tail_weights[0])
        check_size(len(self.fixed_rows) + p + len(graph.sets), dimension, f"the data for {self.target}")
        blank = dict.fromkeys(range(p), self.blank) if self.blank else {}
        rows = [blank | dict(enumerate(tail, p)) for tail, _ in self.fixed_rows]
        rows += [blank | {element: self.element_cell} for element in range(p)]
        rows += [blank | dict.fromkeys(group, self.set_cell) for group in graph.sets]
        labels = [label for _, label in self.fixed_rows] + [self.element_label] * p + [self.set_label] * len(graph.sets)
        return DataSet.from_sparse(rows, labels, dimension)

    def forward(self, graph: Hypergraph, colors: Sequence[Value]) -> list[Any]:
        """The hypothesis for a colouring, as a witness of Training."""
        units = [
            [*(select(color, by_color) for color in colors), *tail]
            for by_color, tail in zip(weights(self, graph.elements), self.tail_weights, strict=True)
        ]
        if has_terms(self):
            return [{sign * j: sign * w > 0 for j, w in enumerate(unit, 1) for sign in (1, -1)} for unit in units]
        return [*zip(units, self.biases, strict=True), *([self.output] if self.output else [])]

    def back(self, graph: Hypergraph, witness: Sequence[Any]) -> list[Value]:
        """The colouring for a hypothesis."""
        planes = list(map(_as_plane, witness)) if has_terms(self) else witness[: self.target.model.size]
        on_blank = [bias + self.blank * sum(w[: graph.elements]) if self.blank else bias for w, bias in planes]
        return [
            element_color(
                self, moved(on_blank, [w[element] for w, _ in planes], self.element_cell - self.blank), on_blank
            )
            for element in range(graph.elements)
        ]

    @cached_property
    def _weight(self) -> list[list[Piece]]:
        p, units = variable("p", int), range(self.target.model.size)
        return [[Piece("weight", partial(self.weight, c, unit), p) for c in range(self.colors)] for unit in units]

    @cached_property
    def _color(self) -> Piece:
        values = ([variable("value", Fraction) for _ in range(self.target.model.size)] for _ in range(2))
        return Piece("color", self.color, *values)


def has_terms(gadget: RowGadget) -> bool:
    """Whether the units are the terms of a DNF."""
    return gadget.target.model.family == "dnf"


def _as_plane(term: dict[int, Value]) -> tuple[list[Value], Value]:
    """The affine function that is, on 0/1 rows, minus the number of the term's false literals."""
    columns = range(1, len(term) // 2 + 1)
    return [term[column] - term[-column] for column in columns], -sum(term[column] for column in columns)


def weights(gadget: RowGadget, p: Value) -> list[list[Value]]:
    """For each unit, its weight for each colour."""
    return [[piece(p) for piece in unit] for unit in gadget._weight]


def element_color(gadget: RowGadget, on_element: list[Value], on_blank: list[Value]) -> Value:
    return gadget._color(on_element, on_blank)


def moved(values: Iterable[Value], column: Iterable[Value], change: Number) -> list[Value]:
    """The units' values once a cell has changed by `change`, given their weights for its column."""
    return [value + change * weight for value, weight in zip(values, column, strict=True)]


def contribution(gadget: RowGadget, weight: Value, cell: Number) -> Value:
    """What one cell adds to a unit's value, under a weight from `forward`."""
    if has_terms(gadget):
        return ite(weight < 0 if cell else weight > 0, -1, 0)
    return weight * cell if cell else 0


def pieces_of(gadget: RowGadget) -> list[Piece]:
    return [*leaves(gadget._weight), gadget._color]
