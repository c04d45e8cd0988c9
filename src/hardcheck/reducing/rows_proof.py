"""Proves a RowGadget's reduction for every hypergraph and every hypothesis.

Whether a hypothesis fits is decided row by row, so each direction is about one arbitrary set, read an element at a
time. No formula here depends on the number of elements or of sets; p is a variable.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from hardcheck.problems.data import Number
from hardcheck.problems.hypergraphs import Hypergraph

from .induction import Induction, Proof, Step, Unproved, clauses_over, show
from .posed import Posed
from .rows import RowGadget, contribution, element_color, has_terms, moved, pieces_of, weights
from .smt import Solver
from .symbols import Value, all_of, among, any_of, implies, ite, negation, substitute, variable

# The data of a larger suspect would pass the limit on cells.
_LARGEST_SUSPECT = 3000


def prove_rows(gadget: RowGadget, solver: Solver) -> Proof:
    for piece in pieces_of(gadget):
        piece.probe()
    stand_in = gadget.if_empty_set
    if stand_in is not None and (() in stand_in.sets or Posed(gadget.source, stand_in).solve(solver) is not None):
        raise Unproved("`if_empty_set` must be a NO instance that has no empty set")
    _forward(gadget, solver)
    _back(gadget, solver)
    trusted = ["the RowGadget combinator, which builds the maps and states the inductions"]
    if has_terms(gadget):
        trusted.append("the lemma that minus a term's number of false literals is affine in a row, and never positive")
    outline = (
        "forward: by induction over the elements, a unit's value on a row is fixed by the count of each colour in it",
        "back: by induction over a set of one colour, its row is on the wrong side of some unit",
    )
    return Proof(outline, tuple(trusted))


def _labelled(gadget: RowGadget, values: Sequence[Value], output: Any, label: int) -> Value:
    """Whether a row on which the units have these values gets this label."""
    fires = [value >= 0 for value in values]
    if gadget.output:
        factors, bias = output
        positive = sum(ite(on, factor, -factor) for on, factor in zip(fires, factors, strict=True)) + bias >= 0
    else:
        positive = any_of(fires) if has_terms(gadget) else all_of(fires)
    return positive if label == 1 else negation(positive)


def _forward(gadget: RowGadget, solver: Solver) -> None:
    """All p elements are read. Each has a colour, and is inside the row's set or outside it."""
    p, colors = variable("p", int), range(gadget.colors)
    table = weights(gadget, p)
    inside, outside = ([variable(name, int) for _ in colors] for name in ("inside", "outside"))
    counts, sums = inside + outside, [variable("sum", Fraction) for _ in table]

    def right(label: int, tail: Sequence[Number] = ()) -> Value:
        cells = tail or [0] * len(gadget.tail_weights[0])
        rest = [sum(contribution(gadget, *pair) for pair in zip(w, cells, strict=True)) for w in gadget.tail_weights]
        values = [sum(parts) for parts in zip(sums, rest, gadget.biases or [0] * len(sums), strict=True)]
        return _labelled(gadget, values, gadget.output, label)

    def prove(rows: str, cell: Number, goal: Value) -> None:
        gains = [[contribution(gadget, unit[c], x) for unit in table] for x in (cell, gadget.blank) for c in colors]
        totals = [sum(count * gain[u] for count, gain in zip(counts, gains, strict=True)) for u in range(len(sums))]
        steps = [
            Step(True, [*counts[:kind], counts[kind] + 1, *counts[kind + 1 :], *moved(sums, gain, 1)])
            for kind, gain in enumerate(gains)
        ]
        closed_form = [value == total for value, total in zip(sums, totals, strict=True)]
        Induction(
            claim=f"`forward` gets {rows} right",
            state=counts + sums,
            start=[0] * len(counts + sums),
            steps=steps,
            candidates=[all_of([*(count >= 0 for count in counts), *closed_form])],
            goal=implies(sum(counts) == p, goal),
        ).prove(solver)

    fixed = implies(sum(inside) == 0, all_of(right(label, tail) for tail, label in gadget.fixed_rows))
    elements = implies(sum(inside) == 1, right(gadget.element_label))
    is_mixed = sum(count > 0 for count in inside) > 1
    try:
        prove("the fixed rows and the elements' rows", gadget.element_cell, fixed & elements)
        prove("the row of every set with two colours", gadget.set_cell, implies(is_mixed, right(gadget.set_label)))
    except Unproved as failure:
        failure.suspect = _smallest(solver, failure.condition, p, inside, outside)
        raise


def _smallest(
    solver: Solver, condition: Value, p: Value, inside: list[Value], outside: list[Value]
) -> tuple[Hypergraph, list[int]] | None:
    """The smallest coloured hypergraph with counts that meet `condition`. A set of one colour is left out."""
    best, low, high = None, 0, _LARGEST_SUSPECT
    while low <= high:
        middle = (low + high) // 2
        found = solver.find(condition & (p >= 0) & (p <= middle), inside, outside)
        low, high, best = (middle + 1, high, best) if found is None else (low, found[id(p)] - 1, found)
    if best is None:
        return None
    members, others = (
        [c for c, n in enumerate(substitute(part, best)) for _ in range(n)] for part in (inside, outside)
    )
    sets = [range(len(members))] if len(set(members)) > 1 else []
    return Hypergraph(len(members + others), sets), members + others


def _back(gadget: RowGadget, solver: Solver) -> None:
    """The hypothesis is arbitrary: its values on the blank row, and its weights, are unknown reals."""

    def reals(name: str, count: int = gadget.target.model.size) -> list[Value]:
        return [variable(name, Fraction) for _ in range(count)]

    on_blank, weight, on_set = reals("blank"), reals("weight"), reals("set")
    tail_weights = [reals("tail") for _ in gadget.tail_weights[0]]
    output = reals("output", 2), variable("bias", Fraction)

    def possible(values: Sequence[Value]) -> Value:
        return all_of(value <= 0 for value in values) if has_terms(gadget) else True

    def fits(values: Sequence[Value], label: int) -> Value:
        return possible(values) & _labelled(gadget, values, output, label)

    given = possible(on_blank)
    for tail, label in gadget.fixed_rows:
        values = on_blank
        for column, cell in zip(tail_weights, tail, strict=True):
            values = moved(values, column, cell)
        given &= fits(values, label)

    on_element = moved(on_blank, weight, gadget.element_cell - gadget.blank)
    element_fits, color = fits(on_element, gadget.element_label), element_color(gadget, on_element, on_blank)
    show(solver, "`color` always gives a colour", implies(given & element_fits, among(color, gadget.colors)))

    empty, grown = variable("empty", bool), moved(on_set, weight, gadget.set_cell - gadget.blank)
    pairs = list(zip(on_set, on_blank, strict=True))
    candidates = [implies(empty, all_of(value == blank for value, blank in pairs)), possible(on_set)]
    candidates += [empty | c for value, blank in pairs for c in clauses_over(value >= 0, blank >= 0)]
    wrong = negation(fits(on_set, gadget.set_label))
    for chosen in range(gadget.colors):
        Induction(
            claim=f"`back` leaves no set all of colour {chosen}",
            given=given,
            state=[empty, *on_set],
            start=[True, *on_blank],
            steps=[Step(element_fits & (color == chosen) & possible(grown), [False, *grown])],
            candidates=candidates,
            goal=wrong if gadget.if_empty_set is None else empty | wrong,
        ).prove(solver)
