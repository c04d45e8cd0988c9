"""Set-Splitting reduces to training a network of three threshold nodes (Blum and Rivest).

The data is the quadrant's: the origin positive, each unit vector negative, each set's indicator vector positive. Six
more points in three more dimensions force the output node to accept a single one of the hidden nodes' four cells.
Either hidden node may arrive negated, so an element's side is read by comparing it with the origin.

Size: p elements and m sets give p + m + 7 rows in p + 3 dimensions.
Edge cases: a singleton gives one point both labels. A hypergraph with an empty set is replaced by a fixed NO instance.
With no sets, the data can always be fitted.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from hardcheck import Coloring, DataSet, Hypergraph, Problem, Reduction, RowGadget, ite

GADGET = RowGadget(
    colors=2,
    model="3-node",
    fixed_rows=[
        ((0, 0, 0), +1),
        ((1, 0, 1), +1),
        ((0, 1, 1), +1),
        ((1, 0, 0), -1),
        ((0, 1, 0), -1),
        ((0, 0, 1), -1),
        ((1, 1, 1), -1),
    ],
    element_cell=1,
    element_label=-1,
    set_cell=1,
    set_label=+1,
    if_empty_set=Hypergraph(1, [{0}]),
    weight=lambda color, unit, p: -1 if color == unit else p,
    tail_weights=[(1, 1, -1), (-1, -1, 1)],
    biases=[Fraction(1, 2), Fraction(1, 2)],
    output=((1, 1), -1),
    color=lambda on_element, on_origin: ite((on_element[0] >= 0) != (on_origin[0] >= 0), 0, 1),
)


class AnyOutputNode(Problem):
    """Two threshold nodes under any Boolean function. A witness is the two planes, and that function's table."""

    def check(self, instance: DataSet, witness: Any) -> bool:
        planes, table = witness
        return all(
            table[self.fires(planes[0], row)][self.fires(planes[1], row)] == (label == 1)
            for row, label in zip(instance.dense(), instance.labels, strict=True)
        )

    def encode(self, instance: DataSet) -> tuple[Any, Sequence[Any]]:
        import z3

        planes = [(z3.RealVector(f"w{unit}", instance.dimension), z3.Real(f"b{unit}")) for unit in (1, 2)]
        table = [z3.BoolVector(f"output{first}", 2) for first in (0, 1)]
        constraints = []
        for row, label in zip(instance.dense(), instance.labels, strict=True):
            off, on = (z3.If(self.fires(planes[1], row), line[1], line[0]) for line in table)
            constraints.append(z3.If(self.fires(planes[0], row), on, off) == (label == 1))
        return (planes, table), constraints

    @staticmethod
    def fires(plane: Any, row: Sequence[Any]) -> Any:
        weights, bias = plane
        return sum((weight * cell for weight, cell in zip(weights, row, strict=True) if cell), bias) >= 0


CLAIMS = [
    Reduction.from_gadget(
        "set-splitting-to-3-node",
        GADGET,
        statement="Sets can be split iff a 3-node threshold network fits the quadrant's data and six more points",
    ),
    Reduction(
        "3-node-with-any-output",
        Coloring(2),
        AnyOutputNode(),
        GADGET.instance,
        statement="The gadget works for any Boolean output node",
        expect="refuted",
    ),
]
