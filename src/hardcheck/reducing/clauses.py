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
from .traced.maps import Maps
from .traced.sets import union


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
        graph: Hypergraph = self.maps.instance(formula)
        return graph

    def forward(self, formula: Formula, values: Sequence[Value]) -> list[Value]:
        """The colouring for an assignment."""
        if self.maps.traceable:
            return list(self.maps.forward(formula, values))
        return [*(color for value in values for color in self._block_colors(value)), *self.shared_colors]

    def back(self, formula: Formula, colors: Sequence[Value]) -> list[Value]:
        """The assignment for a colouring."""
        if self.maps.traceable:
            return list(self.maps.back(formula, colors))
        end = formula.variables * self.block
        starts, shared = range(0, end, self.block), list(colors[end:])
        return [self._value(list(colors[start : start + self.block]), shared) for start in starts]

    @cached_property
    def maps(self) -> Maps:
        """The three maps over index sets. Only if a piece cannot run symbolically do the plain loops above run."""
        functions: dict[str, Any] = {"instance": self._instance, "forward": self._forward, "back": self._back}
        return Maps(self.source, self.target, functions, pieces=[self._block_colors, self._value])

    def _instance(self, F: Any) -> dict[str, Any]:
        def has(group: Any, element: Any) -> Value:
            match group, element:
                case ("block", x, number), ("block", y, place):
                    return (x == y) & (place in self.block_sets[number])
                case ("clause", c), ("block", x, place):
                    return F.has[c, x, 1] & (place == self.positive) | F.has[c, x, 0] & (place == self.negative)
            return group[0] == "clause" and element[1] in self.in_clauses

        elements = union(block=F.X * self.block, shared=len(self.shared_colors))
        return {"V": elements, "S": union(block=F.X * len(self.block_sets), clause=F.C), "has": has}

    def _forward(self, F: Any, value: Any) -> Any:
        def color(element: Any) -> Value:
            if element[0] == "shared":
                return self.shared_colors[element[1]]
            return dict(zip(range(self.block), self._block_colors(value[element[1]]), strict=True))[element[2]]

        return color

    def _back(self, F: Any, color: Any) -> Any:
        shared = [color["shared", place] for place in range(len(self.shared_colors))]
        return lambda x: self._value([color["block", x, place] for place in range(self.block)], shared)

    @cached_property
    def _block_colors(self) -> Piece:
        return Piece("block_colors", self.block_colors, variable("value", bool))

    @cached_property
    def _value(self) -> Piece:
        block = [variable("color", int) for _ in range(self.block)]
        return Piece("value", self.value, block, [variable("shared", int) for _ in self.shared_colors])
