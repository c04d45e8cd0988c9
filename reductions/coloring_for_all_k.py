"""The two reductions from colouring, for all numbers of colours at once: K is an index set like the others.

The constructions are those of coloring_to_halfspaces.py and coloring_to_dnf.py.
"""

from fractions import Fraction
from typing import Any

from hardcheck import Predicate, Reduction, every, first, ite, some, total, union


class KColoring(Predicate):
    given, witness = "V, S, K, has: bool[S, V]", "color: int[V]"

    def promise(self, H: Any) -> Any:
        return some(True for _ in H.K)

    def holds(self, H: Any, color: Any) -> Any:
        mixed = every(some(H.has[s, v] & (color[v] != c) for v in H.V) for s in H.S for c in H.K)
        return mixed & every((color[v] >= 0) & (color[v] < H.K.size) for v in H.V)


class KHalfspaces(Predicate):
    given, witness = "R, D, K, x: real[R, D], label: bool[R]", "w: real[K, D], b: real[K]"

    def holds(self, data: Any, w: Any, b: Any) -> Any:
        def inside(r: Any) -> Any:
            return every(total(w[c, j] * data.x[r, j] for j in data.D) + b[c] >= 0 for c in data.K)

        return every(data.label[r] == inside(r) for r in data.R)


class KTerms(Predicate):
    given, witness = "R, D, K, x: bool[R, D], label: bool[R]", "has: bool[K, D, 2]"

    def holds(self, data: Any, has: Any) -> Any:
        def accepted(r: Any) -> Any:
            return some(every(~has[c, j, ~data.x[r, j]] for j in data.D) for c in data.K)

        return every(data.label[r] == accepted(r) for r in data.R)


def marked(H: Any, row: Any, j: Any) -> Any:
    return row[1] == j if row[0] == "element" else row[0] == "set" and H.has[row[1], j]


def points(H: Any) -> dict[str, Any]:
    rows = {"R": union(origin=1, element=H.V, set=H.S), "label": lambda row: row[0] != "element"}
    return {**rows, "D": H.V, "K": H.K, "x": lambda row, j: marked(H, row, j)}


def complements(H: Any) -> dict[str, Any]:
    rows = {"R": union(element=H.V, set=H.S), "label": lambda row: row[0] == "element"}
    return {**rows, "D": H.V, "K": H.K, "x": lambda row, j: ~marked(H, row, j)}


def by_first_unit(takes: Any) -> dict[str, Any]:
    """An element's colour is the first unit that takes it. The hint says that this unit does take it."""

    def back(H: Any, *units: Any) -> Any:
        return lambda v: first(H.K, lambda c: takes(H, c, v, *units))

    def hint(H: Any, *units: Any) -> list[Any]:
        return [every(some((back(H, *units)(v) == c) & takes(H, c, v, *units) for c in H.K) for v in H.V)]

    return {"back": back, "have": {"back": hint}}


EMPTY_SET = lambda H: some(every(~H.has[s, v] for v in H.V) for s in H.S), {"V": 1, "S": 1, "K": 1, "has": [(0, 0)]}
CLAIMS = [
    Reduction.traced(
        "coloring-to-halfspaces",
        KColoring(),
        KHalfspaces(),
        points,
        forward=lambda H, color: (lambda c, j: ite(color[j] == c, -1, H.V.size), Fraction(1, 2)),
        **by_first_unit(lambda H, c, v, w, b: w[c, v] + b[c] < 0),
        unless=EMPTY_SET,
        statement="For every k, sets can be k-coloured iff k halfspaces hold the origin and the sets, and no element",
    ),
    Reduction.traced(
        "coloring-to-dnf",
        KColoring(),
        KTerms(),
        complements,
        forward=lambda H, color: lambda c, j, sign: (sign == 1) & (color[j] != c),
        **by_first_unit(lambda H, c, v, has: every(~has[c, j, j == v] for j in H.V)),
        unless=EMPTY_SET,
        statement="For every k, sets can be k-coloured iff k terms accept each element's complement, and no set's",
    ),
]
