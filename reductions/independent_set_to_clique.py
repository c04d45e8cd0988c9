"""Independent Set reduces to Clique: take the complement of the graph (Karp).

Size: the same vertices, and the same k.
"""

from hardcheck import Clique, IndependentSet, Reduction

CLAIMS = [
    Reduction.traced(
        "independent-set-to-clique",
        IndependentSet(),
        Clique(),
        instance=lambda G: {"V": G.V, "edge": lambda u, v: (u != v) & ~G.edge[u, v], "k": G.k},
        forward=lambda G, chosen: chosen,
        back=lambda G, chosen: chosen,
        statement="A set of vertices is independent iff it is a clique of the complement",
    )
]
