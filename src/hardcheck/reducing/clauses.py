"""The combinator that maps a formula to Set-Splitting, with a block of elements for each variable."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from hardcheck.problems.formulas import Formula, Satisfiability
from hardcheck.problems.hypergraphs import Coloring, Hypergraph
from hardcheck.runtime.errors import InputError

from .pieces import Piece
from .symbols import Value, leaves, variable


@dataclass(frozen=True, kw_only=True)
class ClauseGadget:
    """The local pieces of a reduction from SAT or NAE-SAT to Set-Splitting.

    Each variable gets a block of `block` elements, and a few shared elements follow the blocks. The sets are those of
    each block, and then one for each clause: an element for each of its literals, and the shared ones in `in_clauses`.

    >>> gadget = ClauseGadget(
    ...     not_all_equal=True, block=2, block_sets=[(0, 1)], positive=0, negative=1,
    ...     block_colors=lambda value: [value, 1 - value], value=lambda block, shared: block[0] == 1)
    >>> gadget.instance(Formula(2, [[1, -2]])).sets
    ((0, 1), (2, 3), (0, 3))
    """

    not_all_equal: bool = False
    block: int
    # Sets within a block, and the elements that stand for its two literals, all by their place in the block.
    block_sets: Sequence[Sequence[int]]
    positive: int
    negative: int
    # The colours that `forward` gives to the shared elements. Their number is the number of those elements.
    shared_colors: Sequence[int] = ()
    # The shared elements that every clause's set holds, by their place.
    in_clauses: Sequence[int] = ()
    # block_colors(value): the colours of a block, from its variable's value.
    block_colors: Callable[[Any], Sequence[Any]]
    # value(block, shared): a variable's value, from the colours of its block and of the shared elements.
    value: Callable[[list[Any], list[Any]], Any]

    def __post_init__(self) -> None:
        object.__setattr__(self, "block_sets", tuple(map(tuple, self.block_sets)))
        object.__setattr__(self, "shared_colors", tuple(self.shared_colors))
        object.__setattr__(self, "in_clauses", tuple(self.in_clauses))
        places = [self.positive, self.negative, *leaves(self.block_sets)]
        if not all(type(number) is int for number in (self.block, *places, *self.shared_colors, *self.in_clauses)):
            raise InputError("ClauseGadget: sizes, places and colours must be ints")
        if not all(0 <= place < self.block for place in places):
            raise InputError(f"ClauseGadget: a place lies outside the block of {self.block} elements")
        if not all(0 <= place < len(self.shared_colors) for place in self.in_clauses):
            raise InputError(f"ClauseGadget: in_clauses must be places among {len(self.shared_colors)} shared elements")

    @property
    def source(self) -> Satisfiability:
        return Satisfiability(not_all_equal=self.not_all_equal)

    @property
    def target(self) -> Coloring:
        return Coloring(2)

    def instance(self, formula: Formula) -> Hypergraph:
        """The hypergraph."""
        end = formula.variables * self.block
        sets = [[start + place for place in group] for start in range(0, end, self.block) for group in self.block_sets]
        shared = [end + place for place in self.in_clauses]
        for clause in formula.clauses:
            own = [(abs(l) - 1) * self.block + (self.positive if l > 0 else self.negative) for l in clause]
            sets.append(own + shared)
        return Hypergraph(end + len(self.shared_colors), sets)

    def forward(self, formula: Formula, values: Sequence[Value]) -> list[Value]:
        """The colouring for an assignment."""
        return [*(color for value in values for color in block_colors(self, value)), *self.shared_colors]

    def back(self, formula: Formula, colors: Sequence[Value]) -> list[Value]:
        """The assignment for a colouring."""
        end = formula.variables * self.block
        starts, shared = range(0, end, self.block), list(colors[end:])
        return [block_value(self, list(colors[start : start + self.block]), shared) for start in starts]

    @cached_property
    def _block_colors(self) -> Piece:
        return Piece("block_colors", self.block_colors, variable("value", bool))

    @cached_property
    def _value(self) -> Piece:
        block = [variable("color", int) for _ in range(self.block)]
        return Piece("value", self.value, block, [variable("shared", int) for _ in self.shared_colors])


def block_colors(gadget: ClauseGadget, value: Value) -> list[Value]:
    return list(gadget._block_colors(value))


def block_value(gadget: ClauseGadget, block: list[Value], shared: list[Value]) -> Value:
    return gadget._value(block, shared)


def pieces_of(gadget: ClauseGadget) -> list[Piece]:
    return [gadget._block_colors, gadget._value]
