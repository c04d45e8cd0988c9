"""Independent Set reduces to Vertex Cover: the vertices outside an independent set touch every edge.

Size: the same graph, with n - k for k.
Edge cases: if k is more than n the budget is negative, and both answers are NO.
"""

from hardcheck import IndependentSet, Reduction, VertexCover

CLAIMS = [
    Reduction.traced(
        "independent-set-to-vertex-cover",
        IndependentSet(),
        VertexCover(),
        instance=lambda G: {"V": G.V, "edge": G.edge, "k": G.V.size - G.k},
        forward=lambda G, chosen: lambda v: ~chosen[v],
        back=lambda G, chosen: lambda v: ~chosen[v],
        statement="k of n vertices are independent iff the other n - k touch every edge",
    )
]
