"""Vertex Cover reduces to Hitting Set: each edge is a set of two elements.

Size: an element for each vertex, a set for each edge, and the same k.
"""

from typing import Any

from hardcheck import HittingSet, Reduction, VertexCover


def instance(G: Any) -> dict[str, Any]:
    edges = (G.V * G.V).where(lambda u, v: (u < v) & G.edge[u, v])
    return {"V": G.V, "S": edges, "has": lambda edge, v: (v == edge[0]) | (v == edge[1]), "k": G.k}


CLAIMS = [
    Reduction.traced(
        "vertex-cover-to-hitting-set",
        VertexCover(),
        HittingSet(),
        instance,
        forward=lambda G, chosen: chosen,
        back=lambda G, chosen: chosen,
        statement="k vertices touch every edge iff they hit the set of the two ends of each",
    )
]
