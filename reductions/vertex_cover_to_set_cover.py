"""Vertex Cover reduces to Set Cover: the elements are the edges, and a vertex is the set of those at it (Karp).

Size: an element for each edge, a set for each vertex, and the same k.
Edge cases: an isolated vertex gives an empty set.
"""

from typing import Any

from hardcheck import Reduction, SetCover, VertexCover


def instance(G: Any) -> dict[str, Any]:
    edges = (G.V * G.V).where(lambda u, v: (u < v) & G.edge[u, v])
    return {"V": edges, "S": G.V, "has": lambda v, edge: (v == edge[0]) | (v == edge[1]), "k": G.k}


CLAIMS = [
    Reduction.traced(
        "vertex-cover-to-set-cover",
        VertexCover(),
        SetCover(),
        instance,
        forward=lambda G, chosen: chosen,
        back=lambda G, chosen: chosen,
        statement="k vertices touch every edge iff their sets of edges cover the edges",
    )
]
