"""Checks a lower bound on errors: a tree of cases, with a weighted packing of cores at each leaf.

A core is a set of rows of which every hypothesis gets at least one wrong.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ..evidence import Json, integer, require
from .data import Data, integers, listed, positions


def copies(data: Data) -> list[int]:
    """What an error on each row costs. Equal rows with one label fail together, so the first pays for them all."""
    examples = list(zip(data.rows, data.labels, strict=True))
    counts = Counter(examples)
    return [counts.pop(example, 0) for example in examples]


def leaves(tree: Json, count: int) -> Iterator[tuple[dict[int, bool], Json]]:
    """Each leaf of a tree in preorder, with its case. A number v splits a case into "v is true", then "v is false"."""
    cases: list[dict[int, bool]] = [{}]
    for index, node in enumerate(listed(tree), 1):
        require(cases, "the tree goes on after its last case")
        case = cases.pop()
        if isinstance(node, Mapping):
            yield case, node
        else:
            (variable,) = positions([node], count, "row")
            require(variable not in case, f"node {index} splits on a row that is already decided")
            cases += [{**case, variable: False}, {**case, variable: True}]
    require(not cases, "the tree leaves a case open")


def check_tree(costs: Sequence[int], cores: Sequence[frozenset[int]], tree: Json, bound: int) -> None:
    """Every set of rows that meets all cores costs at least `bound`. Variable r says that row r is wrong."""
    for case, leaf in leaves(tree, len(costs)):
        require(packing_bound(costs, cores, case, leaf) >= bound, "a packing falls short")


def packing_bound(costs: Sequence[int], cores: Sequence[frozenset[int]], wrong: Mapping[int, bool], leaf: Json) -> int:
    """The least cost in a case. Give core j the weight l_j >= 0; a row's load is the weight of its cores.

    The loads of the wrong rows add up to at least sum l_j, so their cost is at least sum l_j plus the sum, over them,
    of cost - load. An undecided row is taken as wrong when that lowers the total. All is multiplied by `scale`.
    """
    chosen, weights = positions(leaf["cores"], len(cores), "core"), integers(leaf["weights"])
    scale = integer(leaf["scale"])
    require(scale > 0, "the scale of a packing must be positive")
    require(len(chosen) == len(weights), "a packing needs one weight for each core")
    require(min(weights, default=0) >= 0, "a packing has a negative weight")
    load: Counter[int] = Counter()
    for core, weight in zip(chosen, weights, strict=True):
        for row in cores[core]:
            load[row] += weight
    total = sum(weights)
    total += sum(scale * costs[row] - load[row] for row in wrong if wrong[row])
    total += sum(min(0, scale * costs[row] - load[row]) for row in load if row not in wrong)
    return -(-total // scale)
