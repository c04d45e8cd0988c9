"""3-SAT reduces to Independent Set (Karp). So does SAT, by the same maps.

There is a vertex for each literal in each clause. Two are joined if they share a clause, or contradict each other. An
independent set with a vertex for each clause then picks a true literal in each. `forward` picks the first.

Size: a vertex for each occurrence of a literal, and k is the number of clauses.
Edge cases: an empty clause has no vertex to pick. With no clauses, the empty set will do.
"""

from typing import Any

from hardcheck import IndependentSet, Reduction, Satisfiability, ThreeSatisfiability, every, implies, some


def instance(F: Any) -> dict[str, Any]:
    def edge(u: Any, v: Any) -> Any:
        (c, x, sign), (d, y, other) = u, v
        return (c == d) & (u != v) | (x == y) & (sign != other)

    return {"V": (F.C * F.X * 2).where(lambda c, x, sign: F.has[c, x, sign]), "edge": edge, "k": F.C.size}


def forward(F: Any, value: Any) -> Any:
    def chosen(vertex: Any) -> Any:
        c, x, sign = vertex
        return (value[x] == sign) & every(implies(y < x, ~F.has[c, y, value[y]]) for y in F.X)

    return chosen


def back(F: Any, chosen: Any) -> Any:
    return lambda x: some(chosen[c, x, 1] for c in F.C)


STATEMENT = "A formula of m clauses is satisfiable iff m literals, no two in a clause or opposite, can be picked"
CLAIMS = [
    Reduction.traced(
        f"{source}-to-independent-set", source, IndependentSet(), instance, forward, back, statement=STATEMENT
    )
    for source in (ThreeSatisfiability(), Satisfiability())
]
