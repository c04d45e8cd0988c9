"""Set-Splitting reduces to fitting an intersection of two halfspaces (Blum and Rivest).

The origin is positive, each unit vector negative, and each set's indicator vector positive. Plane c cuts off the
elements of colour c. One element of the other colour outweighs them all, so a set that is split stays inside.
Conversely, a plane that cuts off every element of a set, and not the origin, cuts off the set.

Size: p elements and m sets give p + m + 1 rows in p dimensions.
Edge cases: a singleton gives one point both labels. An empty set would give just the origin again, so a hypergraph
that has one is replaced by a fixed NO instance. With no sets, the data can always be fitted.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from hardcheck import Coloring, DataSet, Hypergraph, Problem, Reduction, RowGadget, Training, ite

GADGET = RowGadget(
    colors=2,
    model="intersection:2",
    fixed_rows=[((), +1)],
    element_cell=1,
    element_label=-1,
    set_cell=1,
    set_label=+1,
    if_empty_set=Hypergraph(1, [{0}]),
    weight=lambda color, unit, p: -1 if color == unit else p,
    biases=[Fraction(1, 2), Fraction(1, 2)],
    color=lambda on_element, on_origin: ite(on_element[0] < 0, 0, 1),
)


class EitherClassInside(Problem):
    """Two halfspaces whose intersection holds exactly one class. A witness is the planes, and whether it is +1."""

    def check(self, instance: DataSet, witness: Any) -> bool:
        planes, positive_inside = witness
        return GADGET.target.check(instance if positive_inside else self.flipped(instance), planes)

    def encode(self, instance: DataSet) -> tuple[Any, Sequence[Any]]:
        import z3

        planes, as_given = GADGET.target.encode(instance)
        _, flipped = GADGET.target.encode(self.flipped(instance))
        positive_inside = z3.Bool("positive_inside")
        return (planes, positive_inside), [z3.If(positive_inside, z3.And(as_given), z3.And(flipped))]

    @staticmethod
    def flipped(data: DataSet) -> DataSet:
        return DataSet.from_dense(data.dense(), [-label for label in data.labels], data.dimension)


def near_miss(name: str, statement: str, gadget: RowGadget, target: Problem = GADGET.target) -> Reduction:
    """A claim about the answers alone, so that its counterexample stands whatever maps the witnesses."""
    return Reduction(name, Coloring(2), target, gadget.instance, statement=statement, expect="refuted")


CLAIMS = [
    Reduction.from_gadget(
        "set-splitting-to-quadrant",
        GADGET,
        statement="Sets can be split iff two halfspaces hold the origin and the sets' vectors, and no unit vector",
    ),
    near_miss(
        "quadrant-with-swapped-labels",
        "The unit vectors may be labelled positive and the sets negative",
        replace(GADGET, element_label=+1, set_label=-1),
    ),
    near_miss("quadrant-without-origin", "The origin can be left out of the data", replace(GADGET, fixed_rows=[])),
    near_miss("quadrant-with-empty-set", "An empty set needs no special case", replace(GADGET, if_empty_set=None)),
    near_miss("quadrant-holding-either-class", "The quadrant may hold either class", GADGET, EitherClassInside()),
    near_miss(
        "3-node-without-gadget", "The quadrant's data already makes the 3-node network hard", GADGET, Training("3-node")
    ),
    Reduction.from_gadget(
        "quadrant-with-unit-weights",
        replace(GADGET, weight=lambda color, unit, p: -1 if color == unit else 1),
        statement="A weight of +1 serves in place of p",
        expect="refuted",
    ),
]
