"""Five textbook reductions that the prover was not tuned on, written as a user would."""

from hardcheck import (
    Coloring,
    IndependentSet,
    Predicate,
    Reduction,
    Satisfiability,
    VertexCover,
    every,
    ite,
    some,
    total,
    union,
)


class DominatingSet(Predicate):
    given, witness = "V, edge: graph[V], k: int", "chosen: bool[V]"

    def holds(self, G, chosen):
        dominated = every(chosen[v] | some(G.edge[v, u] & chosen[u] for u in G.V) for v in G.V)
        return dominated & (total(chosen[v] for v in G.V) <= G.k)


def dominating(G):
    """A clique on the vertices and one more, which is forced; and a vertex for each edge, joined to its ends."""

    def edge(a, b):
        match a, b:
            case ("vertex", u), ("vertex", v):
                return u != v
            case (("vertex", w), ("edge", u, v)) | (("edge", u, v), ("vertex", w)):
                return (w == u) | (w == v)
        return {a[0], b[0]} in ({"hub", "vertex"}, {"hub", "leaf"})

    edges = (G.V * G.V).where(lambda u, v: G.edge[u, v])
    return {"V": union(vertex=G.V, edge=edges, hub=1, leaf=1), "edge": edge, "k": G.k + 1}


def cover_of(G, chosen):
    return lambda v: chosen["vertex", v] | some(chosen["edge", v, u] for u in G.V)


class SubsetSum(Predicate):
    given, witness = "N, size: int[N], goal: int", "chosen: bool[N]"

    def holds(self, x, chosen):
        return total(chosen[i] * x.size[i] for i in x.N) == x.goal


class Partition(Predicate):
    given, witness = "N, size: int[N]", "left: bool[N]"

    def holds(self, x, left):
        return total(ite(left[i], x.size[i], -x.size[i]) for i in x.N) == 0


def partition(x):
    whole = total(x.size[i] for i in x.N)
    return {"N": union(old=x.N, new=1), "size": lambda i: x.size[i[1]] if i[0] == "old" else whole - 2 * x.goal}


def halves(x, left):
    """The one hint: twice the side of the new number is the whole, give or take the difference."""
    side = total(x.size[i] * (left["old", i] == left["new", 0]) for i in x.N)
    difference = total(ite(left["old", i], x.size[i], -x.size[i]) for i in x.N)
    return [2 * side == total(x.size[i] for i in x.N) + ite(left["new", 0], difference, -difference)]


def clauses(H):
    def has(clause, variable, sign):
        v, color = variable
        if clause[0] == "colored":
            return (clause[1] == v) & (sign == 1)
        return H.has[clause[1], v] & (clause[2] == color) & (sign == 0)

    return {"X": H.V * 3, "C": union(colored=H.V, mixed=H.S * 3), "has": has}


class SetPacking(Predicate):
    given, witness = "V, S, has: bool[S, V], k: int", "chosen: bool[S]"

    def holds(self, H, chosen):
        meets = (chosen[s] & chosen[t] & H.has[s, v] & H.has[t, v] & (s != t) for s in H.S for t in H.S for v in H.V)
        return ~some(meets) & (total(chosen[s] for s in H.S) >= H.k)


def packing(G):
    edges = (G.V * G.V).where(lambda u, v: G.edge[u, v])
    return {"V": edges, "S": G.V, "has": lambda v, edge: (v == edge[0]) | (v == edge[1]), "k": G.k}


class ZeroOneProgram(Predicate):
    given, witness = "R, X, a: int[R, X], b: int[R]", "x: bool[X]"

    def holds(self, P, x):
        return every(total(P.a[r, j] * x[j] for j in P.X) >= P.b[r] for r in P.R)


def program(F):
    a = lambda c, x: F.has[c, x, 1] - F.has[c, x, 0]  # noqa: E731
    return {"R": F.C, "X": F.X, "a": a, "b": lambda c: 1 - total(F.has[c, x, 0] for x in F.X)}


def same(instance, witness):
    return witness


CLAIMS = [
    Reduction.traced(
        "vertex-cover-to-dominating-set",
        VertexCover(),
        DominatingSet(),
        dominating,
        lambda G, chosen: lambda v: chosen[v[1]] if v[0] == "vertex" else v[0] == "hub",
        cover_of,
    ),
    Reduction.traced(
        "subset-sum-to-partition",
        SubsetSum(),
        Partition(),
        partition,
        lambda x, chosen: lambda i: i[0] == "new" or chosen[i[1]],
        lambda x, left: lambda i: left["old", i] == left["new", 0],
        have={"back": halves},
    ),
    Reduction.traced(
        "3-coloring-to-sat",
        Coloring(3),
        Satisfiability(),
        clauses,
        lambda H, color: lambda x: color[x[0]] == x[1],
        lambda H, value: lambda v: ite(value[v, 0], 0, ite(value[v, 1], 1, 2)),
    ),
    Reduction.traced("independent-set-to-set-packing", IndependentSet(), SetPacking(), packing, same, same),
    Reduction.traced("sat-to-zero-one-programming", Satisfiability(), ZeroOneProgram(), program, same, same),
]
