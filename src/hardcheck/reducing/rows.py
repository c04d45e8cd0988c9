"""The combinator that maps a hypergraph to a data set with a row for each element and for each set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

from hardcheck.problems.data import DataSet, Number
from hardcheck.problems.hypergraphs import Coloring, Hypergraph
from hardcheck.problems.training import Training
from hardcheck.runtime.errors import InputError

from .pieces import Piece
from .symbols import Value, ite, leaves, select, variable
from .traced.maps import Maps
from .traced.sets import every, some, total, union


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
        model, units, terms = self.target.model, self.target.model.size, self._has_terms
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
        data: DataSet = self.maps.instance(graph)
        return data

    def forward(self, graph: Hypergraph, colors: Sequence[Value]) -> list[Any]:
        """The hypothesis for a colouring, as a witness of Training."""
        if self.maps.traceable:
            return list(self.maps.forward(graph, colors))
        by_color = ([piece(graph.elements) for piece in unit] for unit in self._weight)
        units = [
            [*(select(c, own) for c in colors), *tail] for own, tail in zip(by_color, self.tail_weights, strict=True)
        ]
        if self._has_terms:
            return [{sign * j: sign * w > 0 for j, w in enumerate(unit, 1) for sign in (1, -1)} for unit in units]
        return [*zip(units, self.biases, strict=True), *([self.output] if self.output else [])]

    def back(self, graph: Hypergraph, witness: Sequence[Any]) -> list[Value]:
        """The colouring for a hypothesis."""
        if self.maps.traceable:
            return list(self.maps.back(graph, witness))
        planes = list(map(_as_plane, witness)) if self._has_terms else witness[: self.target.model.size]
        on_blank = [bias + self.blank * sum(w[: graph.elements]) if self.blank else bias for w, bias in planes]
        change, pairs = self.element_cell - self.blank, list(zip(on_blank, planes, strict=True))
        return [
            self._color([value + change * w[j] for value, (w, _) in pairs], on_blank) for j in range(graph.elements)
        ]

    @cached_property
    def maps(self) -> Maps:
        """The three maps over index sets. Only if a piece cannot run symbolically do the plain loops above run."""
        functions: dict[str, Any] = {"instance": self._instance, "forward": self._forward, "back": self._back}
        unless = (_has_empty_set, self.if_empty_set) if self.if_empty_set else None
        return Maps(self.source, self.target, functions, unless, pieces=[*leaves(self._weight), self._color])

    def _instance(self, H: Any) -> dict[str, Any]:
        def cell(row: Any, column: Any) -> Value:
            (kind, i), (part, j) = row, column
            if part == "tail":
                return self.fixed_rows[i][0][j] if kind == "fixed" else 0
            if kind == "fixed":
                return self.blank
            inside, value = (i == j, self.element_cell) if kind == "element" else (H.has[i, j], self.set_cell)
            return ite(inside, value, self.blank)

        def label(row: Any) -> bool:
            labels = {"element": self.element_label, "set": self.set_label}
            return (labels.get(row[0]) or self.fixed_rows[row[1]][1]) == 1

        rows = union(fixed=len(self.fixed_rows), element=H.V, set=H.S)
        return {"R": rows, "D": union(element=H.V, tail=len(self.tail_weights[0])), "x": cell, "label": label}

    def _forward(self, H: Any, color: Any) -> Any:
        def weight(unit: int, column: Any, view: Callable[[Value], Value] = lambda w: w) -> Value:
            if column[0] == "tail":
                return view(self.tail_weights[unit][column[1]])
            options = [view(piece(H.V.size)) for piece in self._weight[unit]]
            if self._has_terms:
                return some((color[column[1]] == c) & option for c, option in enumerate(options))
            # A sum, since a chain of k choices is a polynomial of 2^k terms to the kernel.
            usual = options[(unit + 1) % self.colors]
            return usual + total(ite(color[column[1]] == c, option - usual, 0) for c, option in enumerate(options))

        if self._has_terms:
            return lambda unit, column, sign: weight(unit, column, lambda w: w > 0 if sign else w < 0)
        output = [[*self.output[0], self.output[1]].__getitem__] if self.output else []
        return [weight, self.biases.__getitem__, *output]

    def _back(self, H: Any, w: Any, b: Any = None, output: Any = None) -> Any:
        units, tail = range(self.target.model.size), range(len(self.tail_weights[0]))

        def value(unit: int, element: Value) -> Value:
            """On an element's row, or with None on the blank one."""
            if not self._has_terms:
                on_blank = b[unit] + self.blank * total(w[unit, "element", j] for j in H.V)
                change = self.element_cell - self.blank
                return on_blank if element is None else on_blank + change * w[unit, "element", element]

            def false(j: Value) -> Value:
                own, others = (w[unit, "element", j, 1 - cell] for cell in (self.element_cell, self.blank))
                return others if element is None else ite(j == element, own, others)

            count = total(map(false, H.V)) + total(w[unit, "tail", j, 1] for j in tail)
            # This is -count, written so that its sign can be seen without counting.
            wrong = some(map(false, H.V)) | some(w[unit, "tail", j, 1] for j in tail)
            return ite(wrong, ite(count > 1, -count, -1), 0)

        def color(j: Value) -> Value:
            """Again a sum. What is no colour becomes -1."""
            chosen = self._color([value(unit, j) for unit in units], [value(unit, None) for unit in units])
            return total(ite(chosen == c, c + 1, 0) for c in range(self.colors)) - 1

        return color if self.colors > 4 else lambda j: self._color(*([value(u, at) for u in units] for at in (j, None)))

    @property
    def _has_terms(self) -> bool:
        """Whether the units are the terms of a DNF."""
        return self.target.model.family == "dnf"

    @cached_property
    def _weight(self) -> list[list[Piece]]:
        p, units = variable("p", int), range(self.target.model.size)
        return [[Piece("weight", partial(self.weight, c, unit), p) for c in range(self.colors)] for unit in units]

    @cached_property
    def _color(self) -> Piece:
        values = ([variable("value", Fraction) for _ in range(self.target.model.size)] for _ in range(2))
        return Piece("color", self.color, *values)


def _has_empty_set(H: Any) -> Value:
    return some(every(~H.has[s, j] for j in H.V) for s in H.S)


def _as_plane(term: dict[int, Value]) -> tuple[list[Value], Value]:
    """The affine function that is, on 0/1 rows, minus the number of the term's false literals."""
    columns = range(1, len(term) // 2 + 1)
    return [term[column] - term[-column] for column in columns], -sum(term[column] for column in columns)
