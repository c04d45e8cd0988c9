"""Hypergraphs, and the problem of colouring one so that no set is all of one colour."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import Any

from hardcheck.kernel.evidence import Json
from hardcheck.runtime.errors import InputError

from .problem import Choose, Problem


@dataclass(frozen=True, init=False)
class Hypergraph:
    """Sets of the elements 0..elements-1, each stored in ascending order. A set may be empty, or repeat another.

    >>> Hypergraph(3, [{2, 0}, [1, 1]]).sets
    ((0, 2), (1,))
    """

    elements: int
    sets: tuple[tuple[int, ...], ...]

    def __init__(self, elements: int, sets: Iterable[Iterable[int]]) -> None:
        if type(elements) is not int or elements < 0:
            raise InputError(f"a hypergraph cannot have {elements!r} elements")
        members = tuple(tuple(sorted(set(group))) for group in sets)
        for group in members:
            if not all(type(element) is int and 0 <= element < elements for element in group):
                raise InputError(f"the set {list(group)} does not lie in range({elements})")
        object.__setattr__(self, "elements", elements)
        object.__setattr__(self, "sets", members)

    def __str__(self) -> str:
        sets = ", ".join(f"{{{', '.join(map(str, group))}}}" for group in self.sets)
        return f"the {self.elements}-element hypergraph with {f'the sets {sets}' if sets else 'no sets'}"

    def to_json(self) -> dict[str, Json]:
        return {"elements": self.elements, "sets": [list(group) for group in self.sets]}


@dataclass(frozen=True)
class Coloring(Problem):
    """Give each element of a Hypergraph a colour from 0 to colors-1, so that every set shows at least two.

    With two colours this is Set-Splitting, and with sets of two elements it is graph colouring.

    >>> path = Hypergraph(3, [{0, 1}, {1, 2}])
    >>> Coloring(2).check(path, [0, 1, 0]), Coloring(2).check(path, [0, 1, 1])
    (True, False)
    """

    colors: int

    def __post_init__(self) -> None:
        if type(self.colors) is not int or self.colors < 1:
            raise InputError(f"the number of colours must be a whole number from 1, not {self.colors!r}")

    def __str__(self) -> str:
        return "set-splitting" if self.colors == 2 else f"{self.colors}-coloring"

    def check(self, instance: Hypergraph, witness: Sequence[int]) -> bool:
        if len(witness) != instance.elements or not all(color in range(self.colors) for color in witness):
            return False
        return all(len({witness[element] for element in group}) > 1 for group in instance.sets)

    def encode(self, instance: Hypergraph) -> tuple[Any, Sequence[Any]]:
        import z3

        colors = [z3.Int(f"color{element}") for element in range(instance.elements)]
        palette = [z3.And(color >= 0, color < self.colors) for color in colors]
        mixed = [z3.Or([colors[other] != colors[group[0]] for other in group[1:]]) for group in instance.sets]
        return colors, palette + mixed

    def build(self, size: int, choose: Choose) -> Hypergraph:
        # Dense graphs give the NO instances that have no empty set and no singleton.
        if choose((False, True)):
            return Hypergraph(size, [edge for edge in combinations(range(size), 2) if choose((0, 1, 1, 1))])
        return Hypergraph(size, [[i for i in range(size) if choose((0, 1))] for _ in range(choose(range(size + 2)))])

    def instances(self, size: int) -> Iterator[Hypergraph]:
        """Every family of sets, up to renaming the elements. Those with fewer sets come first."""
        subsets = [group for length in range(size + 1) for group in combinations(range(size), length)]
        renamings = [
            {group: tuple(sorted(order[element] for element in group)) for group in subsets}
            for order in permutations(range(size))
        ]
        for count in range(len(subsets) + 1):
            seen: set[frozenset[tuple[int, ...]]] = set()
            for family in combinations(subsets, count):
                if frozenset(family) not in seen:
                    seen.update(frozenset(renamed[group] for group in family) for renamed in renamings)
                    yield Hypergraph(size, family)

    def scope(self, size: int) -> str:
        return f"every family of sets on at most {size} elements"
