"""Random graphs and hypergraphs at the density where a colouring stops being likely.

Yes: a hidden balanced colouring is planted, quietly where that is possible. No: they are drawn until one is refuted.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import NamedTuple

from hardcheck.problems.formulas import Formula
from hardcheck.problems.hypergraphs import Coloring, Hypergraph
from hardcheck.runtime.errors import InputError

from .family import Family, Instance, Parameter, Request, UpTo, Whole
from .planting import one_color_sets, quiet_graph, quiet_sets, random_sets, stirred
from .reduced import Reduced, check_shape

_DRAWS = 300
_STIRS = 30
_MAX_WIDTH = 20
# With fewer elements, a no needs nearly every set of 5.
_LEAST_FOR_WIDE_SETS = 12
# Expected in an unplanted instance. Unless nearly all have none, choosing those for a no leaves a trace.
_COLORINGS = 0.05


class Shape(NamedTuple):
    elements: int
    colors: int
    width: int

    @property
    def quiet(self) -> bool:
        """Whether colourings run out below the Kesten-Stigum threshold, above which a planted one would show."""
        return self.width >= (5 if self.colors == 2 else 3 if self.colors < 5 else 2)

    @property
    def balanced(self) -> list[int]:
        return [element % self.colors for element in range(self.elements)]

    @property
    def most_sets(self) -> int:
        """That can have a colouring."""
        return math.comb(self.elements, self.width) - one_color_sets(self.balanced, self.width)

    def default_sets(self) -> int:
        """A number of sets near the threshold of colourability."""
        elements, colors, width = self
        if not self.quiet:
            # For large sizes, it lies a little below the density at which one colouring is expected.
            first_moment = -math.log(colors) / math.log1p(-(float(colors) ** (1 - width)))
            return round(Fraction(round(100 * first_moment) - (37 if width == 2 else 30), 100) * elements)
        total = math.comb(elements, width)
        if not (unsplit := total - self.most_sets):
            return total
        # The log of the number of balanced colourings, up to the names of the colours, over the number to remain.
        small, large = divmod(elements, colors)
        orders = [small + 1] * large + [small] * (colors - large) + [large, colors - large]
        excess = math.lgamma(elements + 1) - sum(math.lgamma(order + 1) for order in orders) - math.log(_COLORINGS)
        # One survives m different sets with a probability of about (1 - m/total)^exponent.
        exponent = -total * math.log1p(-unsplit / total)
        return math.ceil(-total * math.expm1(-excess / exponent))


def _shape(request: Request) -> tuple[Shape, int]:
    """With the number of sets."""
    assert request.model
    colors = request.model.size
    width = request["width"] or (2 if colors > 2 else 5 if request.size >= _LEAST_FOR_WIDE_SETS else 3)
    shape = Shape(request.size, colors, width)
    return shape, shape.default_sets() if request["density"] is None else round(request["density"] * request.size)


def _check(request: Request) -> None:
    check_shape(request, request.size, 0)
    (_, colors, width), sets = _shape(request)
    if request.size < width:
        raise InputError(f"sets of {width} elements need --size {width} or more")
    check_shape(request, request.size, min(sets, math.comb(request.size, width)))
    if request.answer == "no" and request.size <= colors * (width - 1):
        least = colors * (width - 1) + 1
        raise InputError(f"every instance of this size has a colouring; a no needs --size {least} or more")


def _caveat(request: Request) -> str | None:
    shape, sets = _shape(request)
    elements, colors, width = shape
    if request.alike and sets > shape.most_sets:
        return f"At --size {elements}, a yes cannot have as many sets as a no, so their number tells the answer."
    if request.answer == "no":
        return None
    if not shape.quiet:
        cure = "sets of 5 or more elements" if colors == 2 else "5 or more colours, or --set width=3"
        return (
            f"With {colors} colours and sets of {width}, the planting is not quiet: the hidden colouring shows in "
            f"short cycles and the spectrum. Quiet planting needs {cure}."
        )
    if width == 2 and 2 * sets >= (colors - 1) ** 2 * elements:
        return (
            f"From the density {(colors - 1) ** 2 / 2:g} on, the Kesten-Stigum threshold, the planting is not quiet: "
            "the hidden colouring shows in the spectrum."
        )
    return None


def _planted(shape: Shape, count: int, rng: Random) -> tuple[Hypergraph, list[int]]:
    hidden = rng.sample(shape.balanced, shape.elements)
    if shape.width == 2 and shape.colors > 2:
        return quiet_graph(hidden, count, rng), hidden
    return (quiet_sets if shape.quiet else random_sets)(hidden, shape.width, count, rng), hidden


def _candidates(shape: Shape, count: int, rng: Random) -> Iterator[Hypergraph]:
    """For a no. A graph begins as a yes, so that what little trace the planting leaves is in both answers."""
    from_yes = shape.width == 2 and shape.colors > 2 and count < shape.most_sets
    for draw in range(_DRAWS):
        if not from_yes:
            yield random_sets(range(shape.elements), shape.width, count, rng)
            continue
        # Swaps keep the degrees, and some degrees have no graph without a colouring.
        if draw % _STIRS == 0:
            graph, _ = _planted(shape, count, rng)
        yield (graph := stirred(graph, rng))


def _draw(request: Request, index: int) -> Instance:
    shape, count = _shape(request)
    # Plain planting keeps the stream with which its instances were published.
    plain = shape.colors == 2 and not shape.quiet
    rng, problem = request.random(index, "source" if plain else str(request.answer)), Coloring(shape.colors)
    if request.answer == "yes":
        graph, hidden = _planted(shape, count, rng)
        instance = Reduced(request, index, problem, graph).fitted(hidden)
        return replace(instance, source=coloring_formula(graph, shape.colors))
    for graph in _candidates(shape, count, rng):
        if refuted := Reduced(request, index, problem, graph).solved():
            return replace(refuted, source=coloring_formula(graph, shape.colors))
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
    "there. With sets of 5 or more, a yes is planted quietly, and has no algebraic structure. A no has to be solved "
    "first, so only sizes that finish are possible",
    broken_by="a SAT solver: a no is only as hard as what CaDiCaL solved to write it. With smaller sets, a yes shows "
    "in the spectrum",
    check=_check,
    draw=_draw,
    parameters=(
        Parameter("width", "elements in each set (default: 5, or 3 below size 12)", Whole(2, _MAX_WIDTH)),
        Parameter("density", "sets per element (default: near the threshold)", UpTo(10**6)),
    ),
    models=("3-node", "intersection:2", "dnf:2"),
    caveat=_caveat,
)

COLORING = replace(
    SET_SPLITTING,
    name="coloring",
    size_counts="vertices",
    hard_because="random edges are drawn at the density where a colouring with the model's K colours stops being "
    "likely. With 5 or more colours, or 2 and edges of 5 vertices, a yes is planted quietly. A no has to be solved "
    "first, so only sizes that finish are possible",
    broken_by="a SAT solver: a no is only as hard as what CaDiCaL solved to write it. With 3 or 4 colours, a yes shows "
    "in the spectrum unless width is 3 or more",
    parameters=(
        Parameter(
            "width", "vertices in each edge (default: 2; with two colours, as in set-splitting)", Whole(2, _MAX_WIDTH)
        ),
        Parameter("density", "edges per vertex (default: near the threshold)", UpTo(10**6)),
    ),
    models=("3-node", "intersection:K", "dnf:K"),
)
