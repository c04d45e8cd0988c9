"""Random graphs and hypergraphs at the density where a colouring stops being likely.

Yes: only sets that a hidden balanced colouring splits are drawn. No: hypergraphs are drawn until one is refuted.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random

from hardcheck.problems.formulas import Formula
from hardcheck.problems.hypergraphs import Coloring, Hypergraph
from hardcheck.runtime.errors import InputError

from .family import Family, Instance, Parameter, Request, UpTo, Whole
from .reduced import Reduced, check_shape

_DRAWS = 300
_MAX_WIDTH = 20


def threshold_density(colors: int, width: int) -> Fraction:
    """Sets per element near the threshold, which lies a little below the density at which one colouring is expected."""
    first_moment = -math.log(colors) / math.log1p(-(float(colors) ** (1 - width)))
    return Fraction(round(100 * first_moment) - (37 if width == 2 else 30), 100)


def _shape(request: Request) -> tuple[int, int, int]:
    """The number of colours, the size of each set, and the number of sets."""
    assert request.model
    colors = request.model.size
    width = request["width"] or (3 if colors == 2 else 2)
    density = threshold_density(colors, width) if request["density"] is None else request["density"]
    return colors, width, round(density * request.size)


def _check(request: Request) -> None:
    check_shape(request, request.size, 0)
    colors, width, sets = _shape(request)
    if request.size < width:
        raise InputError(f"sets of {width} elements need --size {width} or more")
    check_shape(request, request.size, min(sets, math.comb(request.size, width)))
    if request.answer == "no" and request.size <= colors * (width - 1):
        least = colors * (width - 1) + 1
        raise InputError(f"every instance of this size has a colouring; a no needs --size {least} or more")


def _random_sets(elements: int, width: int, count: int, hidden: Sequence[int], rng: Random) -> Hypergraph:
    """`count` different sets that `hidden` splits, or as many as there are. Sorting hides the order of drawing."""
    unsplit = sum(math.comb(hidden.count(color), width) for color in set(hidden))
    count = min(count, math.comb(elements, width) - unsplit)
    sets: set[tuple[int, ...]] = set()
    while len(sets) < count:
        members = rng.sample(range(elements), width)
        if len({hidden[element] for element in members}) > 1:
            sets.add(tuple(sorted(members)))
    return Hypergraph(elements, sorted(sets))


def _draw(request: Request, index: int) -> Instance:
    colors, width, count = _shape(request)
    rng, elements = request.random(index, "source"), request.size
    if request.answer == "yes":
        hidden = [element % colors for element in rng.sample(range(elements), elements)]
        graph = _random_sets(elements, width, count, hidden, rng)
        instance = Reduced(request, index, Coloring(colors), graph).fitted(hidden)
        return replace(instance, source=coloring_formula(graph, colors))
    for _ in range(_DRAWS):
        graph = _random_sets(elements, width, count, range(elements), rng)
        if refuted := Reduced(request, index, Coloring(colors), graph).solved():
            return replace(refuted, source=coloring_formula(graph, colors))
    raise InputError(f"{_DRAWS} random instances all had a colouring; raise --size, or the density with --set")


def coloring_formula(graph: Hypergraph, colors: int) -> Formula:
    """With two colours, variable i is the side of element i. Otherwise (i - 1) K + c says that it has colour c."""
    if colors == 2:
        return Formula(graph.elements, [[sign * (i + 1) for i in group] for group in graph.sets for sign in (1, -1)])
    palette = range(1, colors + 1)
    colored = [[i * colors + color for color in palette] for i in range(graph.elements)]
    split = [[-(i * colors + color) for i in group] for group in graph.sets for color in palette]
    return Formula(graph.elements * colors, colored + split)


SET_SPLITTING = Family(
    "set-splitting",
    size_counts="elements",
    hard_because="random sets are drawn at the density where a splitting stops being likely, and search is slowest "
    "there. A no has to be solved first, so only sizes that finish are possible",
    broken_by="a SAT solver: a no is only as hard as what CaDiCaL solved to write it, and planting can make a yes "
    "easier than a random one",
    check=_check,
    draw=_draw,
    parameters=(
        Parameter("width", "elements in each set", Whole(2, _MAX_WIDTH), "3"),
        Parameter("density", "sets per element (default: near the threshold, 2.11 for width 3)", UpTo(10**6)),
    ),
    models=("3-node", "intersection:2", "dnf:2"),
)

COLORING = replace(
    SET_SPLITTING,
    name="coloring",
    size_counts="vertices",
    hard_because="random edges are drawn at the density where a colouring with the model's K colours stops being "
    "likely. A no has to be solved first, so only sizes that finish are possible",
    parameters=(
        Parameter("width", "vertices in each edge (default: 2, or 3 with two colours)", Whole(2, _MAX_WIDTH)),
        Parameter("density", "edges per vertex (default: near the threshold, 2.34 for K = 3)", UpTo(10**6)),
    ),
    models=("3-node", "intersection:K", "dnf:K"),
)
