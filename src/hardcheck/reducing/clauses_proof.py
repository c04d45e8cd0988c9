"""Proves a ClauseGadget's reduction for every formula, by induction over the literals of one arbitrary clause.

The state says whether a true literal, a false literal, colour 0 and colour 1 have been seen. None of these changes when
a literal repeats, and each literal is given a variable of its own, which covers the case of a shared one.
"""

from collections.abc import Sequence

from .clauses import ClauseGadget, block_colors, block_value, pieces_of
from .induction import Induction, Proof, Step, Unproved, clauses_over, show
from .smt import Solver
from .symbols import Value, all_of, among, any_of, implies, ite, negation, variable


def prove_clauses(gadget: ClauseGadget, solver: Solver) -> Proof:
    for piece in pieces_of(gadget):
        piece.probe()

    value = variable("value", bool)
    block = block_colors(gadget, value)
    if len(block) != gadget.block:
        raise Unproved(f"`block_colors` must give {gadget.block} colours")
    valid = _are_colors(gadget.shared_colors) & _is_split(gadget, block)
    show(solver, "`forward` splits the sets of a block", valid)
    _over_literals(gadget, solver, value, block, gadget.shared_colors, forward=True)

    block = [variable("color", int) for _ in range(gadget.block)]
    shared = [variable("shared", int) for _ in gadget.shared_colors]
    value = block_value(gadget, block, shared)
    show(solver, "`value` is true or false", implies(_are_colors(shared) & _is_split(gadget, block), among(value, 2)))
    _over_literals(gadget, solver, value == 1, block, shared, forward=False)

    outline = (
        "forward: by induction over a clause's literals, the set of a satisfied clause shows both colours",
        "back: by the same induction, a clause whose set shows both colours is satisfied",
    )
    return Proof(outline, ("the ClauseGadget combinator, which builds the maps and states the inductions",))


def _are_colors(colors: Sequence[Value]) -> Value:
    return all_of(among(color, 2) for color in colors)


def _seen(colors: Sequence[Value]) -> list[Value]:
    return [any_of(color == wanted for color in colors) for wanted in (0, 1)]


def _is_split(gadget: ClauseGadget, block: Sequence[Value]) -> Value:
    return _are_colors(block) & all_of(all_of(_seen([block[place] for place in group])) for group in gadget.block_sets)


def _over_literals(
    gadget: ClauseGadget, solver: Solver, value: Value, block: Sequence[Value], shared: Sequence[Value], forward: bool
) -> None:
    """`value` and `block` belong to the variable of the literal that is read."""
    state = saw_true, saw_false, saw_0, saw_1 = [variable("saw", bool) for _ in range(4)]
    positive = variable("positive", bool)
    true, color = value == positive, ite(positive, block[gadget.positive], block[gadget.negative])
    after = [saw_true | true, saw_false | negation(true), saw_0 | (color == 0), saw_1 | (color == 1)]
    satisfied, split = saw_true & saw_false if gadget.not_all_equal else saw_true, saw_0 & saw_1
    fixed_atoms = [] if forward else [shared_color == 0 for shared_color in shared]
    Induction(
        claim="`forward` splits the set of every clause" if forward else "`back` satisfies every clause",
        given=_are_colors(shared),
        state=state,
        start=[False, False, *_seen([shared[place] for place in gadget.in_clauses])],
        steps=[Step(_is_split(gadget, block), after)],
        candidates=clauses_over(*state, *fixed_atoms),
        goal=implies(satisfied, split) if forward else implies(split, satisfied),
    ).prove(solver)
