"""Hitting Set reduces to finding a halfspace with at most k errors, so agnostic learning of a halfspace is NP-hard.

Each unit vector is negative. The origin and each set's indicator vector are positive, and come p + 1 times, which is
more than the errors allowed. A plane that cuts off every element of a set, and not the origin, cuts off the set. So the
unit vectors that are wrong hit every set.

Size: p elements and m sets give p + (p + 1)(m + 1) rows in p dimensions, and min(k, p) errors.
Edge cases: an empty set gives the origin both labels, p + 1 times each.
"""

from typing import Any

from hardcheck import FewErrors, HittingSet, Reduction, ite, some, union


def instance(H: Any) -> dict[str, Any]:
    def cell(row: Any, j: Any) -> Any:
        return row[1] == j if row[0] == "element" else row[0] == "set" and H.has[row[1], j]

    def label(row: Any) -> Any:
        return some(H.has[row[1], j] for j in H.V) if row[0] == "set" else row[0] == "origin"

    p, copies = H.V.size, union(first=1, more=H.V)
    rows = union(origin=copies, element=H.V, set=H.S * copies)
    return {"R": rows, "D": H.V, "x": cell, "label": label, "k": ite(H.k < p, H.k, p)}


def forward(H: Any, chosen: Any) -> Any:
    return (lambda plane, j: ite(chosen[j], H.V.size, -1)), 0


def back(H: Any, w: Any, b: Any) -> Any:
    return lambda j: w[0, j] + b[0] >= 0


CLAIMS = [
    Reduction.traced(
        "hitting-set-to-halfspace-errors",
        HittingSet(),
        FewErrors("halfspace"),
        instance,
        forward,
        back,
        statement="k elements hit every set iff a halfspace holds the origin, the sets, and at most k unit vectors",
    )
]
