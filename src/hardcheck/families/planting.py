"""Random hypergraphs that a hidden colouring splits, drawn so that cheap statistics take them for unplanted ones.

Merely leaving out the sets of one colour makes elements of the same colour meet too rarely. That shows in the counts
of short cycles, and so in the spectrum, even below the Kesten-Stigum threshold. Both cures are here.
"""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from random import Random
from typing import Any

from hardcheck.problems.hypergraphs import Hypergraph

Edge = tuple[int, ...]

_ROUNDS = 12
# In log det(H), which varies by about 1 from one unplanted graph to the next.
_CLOSE = 0.02
_TRIES_PER_SWAP = 400
# Far above rounding errors, so that every machine takes the same swaps.
_LEAST_GAIN = 1e-6


def one_color_sets(hidden: Sequence[int], width: int) -> int:
    return sum(math.comb(size, width) for size in Counter(hidden).values())


def random_sets(
    hidden: Sequence[int], width: int, count: int, rng: Random, lopsided: Fraction | None = None
) -> Hypergraph:
    """`count` different sets that `hidden` splits, or as many as there are. Sorting hides the order of drawing.

    The share `lopsided` of them have all their elements but one in the same colour.
    """
    elements = len(hidden)
    count = min(count, math.comb(elements, width) - one_color_sets(hidden, width))
    classes: dict[int, list[int]] = {}
    for element, color in enumerate(hidden):
        classes.setdefault(color, []).append(element)
    groups = list(classes.values())
    weights = [math.comb(len(group), width) for group in groups]
    sets: set[Edge] = set()
    while len(sets) < count:
        if lopsided and rng.random() < lopsided:
            # A set of one colour with one element exchanged: this makes up for such sets, class by class.
            members = rng.sample(rng.choices(groups, weights)[0], width - 1)
            while hidden[odd := rng.randrange(elements)] == hidden[members[0]]:
                pass
            members.append(odd)
        else:
            members = []
            while len({hidden[element] for element in members}) < 2:
                members = rng.sample(range(elements), width)
        sets.add(tuple(sorted(members)))
    return Hypergraph(elements, sorted(sets))


def quiet_sets(hidden: Sequence[int], width: int, count: int, rng: Random) -> Hypergraph:
    """Two elements share a set equally often whether or not they share a colour, so no statistic of pairs sees it.

    Needs (width - 2) K >= width for K colours; otherwise even the lopsided sets hold too few pairs of one colour.
    """
    elements = len(hidden)
    unsplit = Fraction(one_color_sets(hidden, width), math.comb(elements, width))
    # The share of a set's pairs that have one colour: in any set, in a split one, and in a lopsided one.
    wanted = Fraction(one_color_sets(hidden, 2), math.comb(elements, 2))
    split, lopsided = (wanted - unsplit) / (1 - unsplit), Fraction(width - 2, width)
    return random_sets(hidden, width, count, rng, unsplit and (wanted - split) / (lopsided - split))


def quiet_graph(hidden: Sequence[int], count: int, rng: Random) -> Hypergraph:
    """An unplanted graph, whose edges swap ends until `hidden` colours it. So its degrees stay as they were.

    Planting multiplies a graph's probability by about det(H)^(-(K - 1)/2), for the Bethe Hessian H below: by Ihara's
    formula, that sums the evidence of the cycles of every length. Further swaps bring det(H) back to where it was.
    """
    import numpy as np

    graph = _Swaps(hidden, random_sets(range(len(hidden)), 2, count, rng).sets, rng)
    weight = 1 / (len(set(hidden)) - 1)
    goal = float(np.linalg.slogdet(graph.bethe_hessian(weight))[1])
    if not graph.repair():
        return random_sets(hidden, 2, count, rng)
    for _ in range(_ROUNDS):
        if not _approach(graph, weight, goal, rng):
            break
    return Hypergraph(len(hidden), sorted(graph.edges))


def _approach(graph: "_Swaps", weight: float, goal: float, rng: Random) -> bool:
    """One round of swaps that take log det(H) towards the goal. False if it found none to make."""
    import numpy as np

    hessian, count = graph.bethe_hessian(weight), len(graph.edges)
    missing = goal - float(np.linalg.slogdet(hessian)[1])
    if not _CLOSE < abs(missing) < math.inf:
        return False
    inverse = np.linalg.inv(hessian)
    # What a swap of ab, cd for ac, bd adds to H, in the rows and columns a, b, c, d.
    change = weight * np.array([[0, -1, 1, 0], [-1, 0, 0, 1], [1, 0, 0, -1], [0, 1, -1, 0]])
    # The inverse goes stale as swaps are made, so a round moves few of the edges.
    made, most = 0, max(math.isqrt(count), count // 20)
    for _ in range(_TRIES_PER_SWAP * most):
        if ends := graph.propose(rng.randrange(count)):
            ratio = np.linalg.det(np.eye(4) + change @ inverse[np.ix_(ends, ends)])
            if ratio > 0 and abs(missing - math.log(ratio)) < abs(missing) - _LEAST_GAIN:
                graph.swap(*ends)
                missing, made = missing - math.log(ratio), made + 1
                if made == most or abs(missing) <= _CLOSE:
                    break
    return made > 0


class _Swaps:
    """A graph that changes only by swaps whose new edges join different colours."""

    def __init__(self, hidden: Sequence[int], edges: Sequence[Edge], rng: Random) -> None:
        self._hidden, self._rng = hidden, rng
        self.edges = list(edges)
        self._places = {edge: place for place, edge in enumerate(edges)}

    def propose(self, place: int) -> list[int] | None:
        """The ends a, b of this edge and c, d of a random one, if ac and bd may take their places."""
        (a, b), (c, d) = self.edges[place], self._rng.sample(self._rng.choice(self.edges), 2)
        free = all(self._hidden[u] != self._hidden[v] and _edge(u, v) not in self._places for u, v in ((a, c), (b, d)))
        return [a, b, c, d] if free else None

    def swap(self, a: int, b: int, c: int, d: int) -> None:
        for old, new in ((_edge(a, b), _edge(a, c)), (_edge(c, d), _edge(b, d))):
            place = self._places[new] = self._places.pop(old)
            self.edges[place] = new

    def repair(self) -> bool:
        """Swap away each edge within a colour. In a nearly complete graph, that can fail."""
        for place in self._rng.sample(range(len(self.edges)), len(self.edges)):
            a, b = self.edges[place]
            if self._hidden[a] == self._hidden[b]:
                ends = next(filter(None, (self.propose(place) for _ in range(_TRIES_PER_SWAP))), None)
                if not ends:
                    return False
                self.swap(*ends)
        return True

    def bethe_hessian(self, weight: float) -> Any:
        """I + weight A + weight^2 (D - I), for the adjacency matrix A and the degrees D."""
        import numpy as np

        matrix = np.zeros((len(self._hidden),) * 2)
        for a, b in self.edges:
            matrix[a, b] = matrix[b, a] = weight
        np.fill_diagonal(matrix, 1 + weight * (matrix.sum(axis=0) - weight))
        return matrix


def _edge(a: int, b: int) -> Edge:
    return (a, b) if a < b else (b, a)


def stirred(graph: Hypergraph, rng: Random) -> Hypergraph:
    """The graph after a few swaps that ignore colours: enough to spoil a colouring, and too few to move a statistic."""
    swaps = _Swaps(range(graph.elements), graph.sets, rng)
    for _ in range((math.isqrt(len(graph.sets)) + 1) // 2):
        if ends := swaps.propose(rng.randrange(len(graph.sets))):
            swaps.swap(*ends)
    return Hypergraph(graph.elements, sorted(swaps.edges))
