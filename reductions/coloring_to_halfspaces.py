"""Colouring a hypergraph with k colours reduces to fitting an intersection of k halfspaces.

The origin is positive, each unit vector negative, and each set's indicator vector positive. Plane c cuts off the
elements of colour c, and an element's colour is the first plane that cuts it off.

Size: p elements and m sets give p + m + 1 rows in p dimensions.
Edge cases: a singleton gives one point both labels. A hypergraph with an empty set is replaced by a fixed NO instance.
With no sets, the data can always be fitted.
"""

from fractions import Fraction
from typing import Any

from hardcheck import Hypergraph, Reduction, RowGadget, ite


def first_to_cut_off(on_element: list[Any], on_origin: list[Any]) -> Any:
    color = 0
    for plane, value in reversed(list(enumerate(on_element))):
        color = ite(value < 0, plane, color)
    return color


def with_colors(k: int) -> Reduction:
    gadget = RowGadget(
        colors=k,
        model=f"intersection:{k}",
        fixed_rows=[((), +1)],
        element_cell=1,
        element_label=-1,
        set_cell=1,
        set_label=+1,
        if_empty_set=Hypergraph(1, [{0}]),
        weight=lambda color, unit, p: -1 if color == unit else p,
        biases=[Fraction(1, 2)] * k,
        color=first_to_cut_off,
    )
    statement = f"Sets can be {k}-coloured iff {k} halfspaces hold the origin and the sets' vectors, and no unit vector"
    return Reduction.from_gadget(f"coloring-to-halfspaces[k={k}]", gadget, statement=statement)


CLAIMS = [with_colors(k) for k in (2, 3, 4)]
