"""Colouring a hypergraph with k colours reduces to fitting a DNF of k terms (Pitt and Valiant).

A row is all ones but for zeros at one element, which is positive, or at one set, which is negative. Term c is the AND
of the variables that do not have colour c, so it accepts a set's row exactly when the whole set has colour c. An
element's colour is the first term that accepts its row.

Size: p elements and m sets give p + m rows in p dimensions.
Edge cases: a singleton gives one point both labels. A hypergraph with an empty set is replaced by a fixed NO instance.
With no sets, every row is positive.
"""

from dataclasses import replace
from typing import Any

from hardcheck import Coloring, Hypergraph, Reduction, RowGadget, Training, ite


def first_to_accept(on_element: list[Any], on_ones: list[Any]) -> Any:
    color = 0
    for term, value in reversed(list(enumerate(on_element))):
        color = ite(value >= 0, term, color)
    return color


def gadget(k: int) -> RowGadget:
    return RowGadget(
        colors=k,
        model=f"dnf:{k}",
        blank=1,
        element_cell=0,
        element_label=+1,
        set_cell=0,
        set_label=-1,
        if_empty_set=Hypergraph(1, [{0}]),
        weight=lambda color, unit, p: 0 if color == unit else 1,
        color=first_to_accept,
    )


def with_colors(k: int) -> Reduction:
    statement = f"Sets can be {k}-coloured iff a {k}-term DNF accepts each element's complement, and no set's"
    return Reduction.from_gadget(f"coloring-to-dnf[k={k}]", gadget(k), statement=statement)


CLAIMS = [
    *(with_colors(k) for k in (2, 3, 4)),
    Reduction(
        "dnf-with-empty-set",
        Coloring(2),
        Training("dnf:2"),
        replace(gadget(2), if_empty_set=None).instance,
        statement="An empty set needs no special case",
        expect="refuted",
    ),
    # A 2-term DNF fits this data exactly when the sets can be split, so a 2-CNF would have to do the same.
    Reduction(
        "cnf-fit-gives-dnf-fit",
        Coloring(2),
        Training("cnf:2"),
        gadget(2).instance,
        statement="If a 2-CNF fits a hypergraph's data then so does a 2-term DNF, and the sets can be split",
        expect="refuted",
    ),
]
