"""The built-in problems as predicates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hardcheck.problems.data import DataSet
from hardcheck.problems.formulas import Formula, Satisfiability
from hardcheck.problems.hypergraphs import Coloring, Hypergraph
from hardcheck.problems.models import Model, parse_model
from hardcheck.problems.problem import Choose, Problem
from hardcheck.problems.training import Training
from hardcheck.runtime.errors import InputError

from ..symbols import NotSymbolic, Value, implies, ite
from .evaluation import Tables, entry, sparse
from .predicate import Predicate
from .sets import every, some, total


class _Named(Predicate):
    """Equal to any other of its name."""

    name: str

    def __str__(self) -> str:
        return self.name if type(self).__module__ == __name__ else type(self).__name__

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))


class IndependentSet(_Named):
    """Are there k or more vertices with no edge between them?

    >>> IndependentSet().check({"V": 3, "edge": [(0, 1)], "k": 2}, [True, False, True])
    True
    """

    name, given, witness = "independent-set", "V, edge: graph[V], k: int", "chosen: bool[V]"

    def holds(self, G: Any, chosen: Any) -> Value:
        apart = every(~(chosen[u] & chosen[v] & G.edge[u, v]) for u in G.V for v in G.V)
        return apart & (total(chosen[v] for v in G.V) >= G.k)


class Clique(_Named):
    """Are there k or more vertices with every edge between them?

    >>> Clique().check({"V": 3, "edge": [(0, 1)], "k": 2}, [True, True, False])
    True
    """

    name, given, witness = "clique", "V, edge: graph[V], k: int", "chosen: bool[V]"

    def holds(self, G: Any, chosen: Any) -> Value:
        joined = every(implies(chosen[u] & chosen[v] & (u != v), G.edge[u, v]) for u in G.V for v in G.V)
        return joined & (total(chosen[v] for v in G.V) >= G.k)


class VertexCover(_Named):
    """Are there k or fewer vertices that touch every edge?

    >>> VertexCover().check({"V": 3, "edge": [(0, 1), (1, 2)], "k": 1}, [False, True, False])
    True
    """

    name, given, witness = "vertex-cover", "V, edge: graph[V], k: int", "chosen: bool[V]"

    def holds(self, G: Any, chosen: Any) -> Value:
        covered = every(implies(G.edge[u, v], chosen[u] | chosen[v]) for u in G.V for v in G.V)
        return covered & (total(chosen[v] for v in G.V) <= G.k)


class SetCover(_Named):
    """Are there k or fewer sets that hold every element between them?

    >>> SetCover().check({"V": 2, "S": 2, "has": [(0, 0), (1, 0), (1, 1)], "k": 1}, [False, True])
    True
    """

    name, given, witness = "set-cover", "V, S, has: bool[S, V], k: int", "chosen: bool[S]"

    def holds(self, H: Any, chosen: Any) -> Value:
        return every(some(H.has[s, v] & chosen[s] for s in H.S) for v in H.V) & (total(chosen[s] for s in H.S) <= H.k)


class HittingSet(_Named):
    """Are there k or fewer elements that meet every set?

    >>> HittingSet().check({"V": 2, "S": 2, "has": [(0, 0), (1, 0), (1, 1)], "k": 1}, [True, False])
    True
    """

    name, given, witness = "hitting-set", "V, S, has: bool[S, V], k: int", "chosen: bool[V]"

    def holds(self, H: Any, chosen: Any) -> Value:
        return every(some(H.has[s, v] & chosen[v] for v in H.V) for s in H.S) & (total(chosen[v] for v in H.V) <= H.k)


class _Formulas(_Named):
    given, witness = "X, C, has: bool[C, X, 2]", "value: bool[X]"

    def __init__(self, name: str = "sat") -> None:
        self.name = name

    def holds(self, F: Any, value: Any) -> Value:
        def literal(c: Value, true: bool) -> Value:
            return some(F.has[c, x, sign] & (value[x] == (sign == true)) for x in F.X for sign in (1, 0))

        return every(literal(c, True) & (self.name != "nae-sat" or literal(c, False)) for c in F.C)

    def tables(self, instance: Formula) -> Tables:
        true = (((c, abs(l) - 1, int(l > 0)), True) for c, clause in enumerate(instance.clauses) for l in clause)
        return {"X": instance.variables, "C": len(instance.clauses), **self.signature[1][0].stored(true)}

    def instance(self, tables: Tables) -> Formula:
        clauses: list[list[int]] = [[] for _ in range(tables["C"])]
        for c, x, sign in self.signature[1][0].true(tables):
            clauses[c].append(x + 1 if sign else -x - 1)
        return Formula(tables["X"], clauses)


class ThreeSatisfiability(_Formulas):
    """Satisfiability of a Formula whose clauses have at most three different literals.

    >>> ThreeSatisfiability().admits(Formula(4, [[1, 2, 3, 4]]))
    False
    """

    def __init__(self) -> None:
        super().__init__("3-sat")

    def promise(self, F: Any) -> Value:
        return every(total(F.has[c, x, 0] + F.has[c, x, 1] for x in F.X) <= 3 for c in F.C)

    def build(self, size: int, choose: Choose) -> Formula:
        return Formula(size, [clause[:3] for clause in Satisfiability().build(size, choose).clauses])

    def instances(self, size: int) -> Any:
        return filter(self.admits, Satisfiability().instances(size))

    def scope(self, size: int) -> str:
        return Satisfiability().scope(size)


class _Colorings(_Named):
    given, witness = "V, S, has: bool[S, V]", "color: int[V]"

    def __init__(self, problem: Coloring) -> None:
        self.name, self.colors = str(Coloring(problem.colors)), problem.colors

    def holds(self, H: Any, color: Any) -> Value:
        mixed = (some(H.has[s, v] & (color[v] != c) for v in H.V) for s in H.S for c in range(self.colors))
        return every((color[v] >= 0) & (color[v] < self.colors) for v in H.V) & every(mixed)

    def tables(self, instance: Hypergraph) -> Tables:
        has = {(s,): dict.fromkeys(group, True) for s, group in enumerate(instance.sets)}
        return {"V": instance.elements, "S": len(instance.sets), "has": has}

    def instance(self, tables: Tables) -> Hypergraph:
        return Hypergraph(tables["V"], [tables["has"].get((s,), ()) for s in range(tables["S"])])


class _Fitting(_Named):
    """The rows R and columns D of a data set. A label is true for +1."""

    def __init__(self, model: Model) -> None:
        self.name, self.model, k = str(model), model, model.size
        if not (model.threshold or model.family == "dnf"):
            raise NotSymbolic(f"training {model} is not written over index sets")
        self.given = f"R, D, x: {'real' if model.threshold else 'bool'}[R, D], label: bool[R]"
        self.witness = f"w: real[{k}, D], b: real[{k}]" if model.threshold else f"has: bool[{k}, D, 2]"
        self.witness += ", out: real[3]" * (model.family == "3-node")

    def right(self, data: Any, r: Value, witness: Sequence[Any]) -> Value:
        units = range(self.model.size)
        if not self.model.threshold:
            (has,) = witness
            terms = some(every(~ite(data.x[r, j], has[c, j, 0], has[c, j, 1]) for j in data.D) for c in units)
            # With no columns no term is false, and the formula with no terms is the one to try on negative rows.
            return data.label[r] == terms & (
                data.label[r] | some(True for _ in data.D) | some(data.label[q] for q in data.R)
            )
        w, b, *output = witness
        fires = [total(w[c, j] * data.x[r, j] for j in data.D) + b[c] >= 0 for c in units]
        for out in output:
            fires = [total(ite(fires[c], out[c], -out[c]) for c in units) + out[2] >= 0]
        return data.label[r] == every(fires)

    def holds(self, data: Any, *witness: Any) -> Value:
        return every(self.right(data, r, witness) for r in data.R)

    def tables(self, instance: Any) -> Tables:
        cells = (((r, j), value) for r, row in enumerate(instance.rows) for j, value in row.items())
        x = sparse(cells if self.model.threshold else ((index, value == 1) for index, value in cells))
        label = sparse(((r,), label == 1) for r, label in enumerate(instance.labels))
        return {"R": len(instance.rows), "D": instance.dimension, "x": x, "label": label}

    def instance(self, tables: Tables) -> Any:
        rows = ({j: +value for j, value in tables["x"].get((r,), {}).items()} for r in range(tables["R"]))
        labels = [1 if entry(tables["label"], (r,)) else -1 for r in range(tables["R"])]
        return DataSet.from_sparse(rows, labels, tables["D"])

    def witness_tables(self, sizes: Tables, witness: Any) -> Tables:
        if not self.model.threshold:
            signs = [[[term[-j], term[j]] for j in range(1, sizes["D"] + 1)] for term in witness]
            return super().witness_tables(sizes, signs)
        planes, output = witness[: self.model.size], witness[self.model.size :]
        return super().witness_tables(sizes, [*zip(*planes, strict=True), *([*a, c] for a, c in output)])

    def witness_of(self, tables: Tables) -> Any:
        parts = super().witness_of(tables)
        if not self.model.threshold:
            return [{s * j: pair[s > 0] for j, pair in enumerate(term, 1) for s in (1, -1)} for term in parts]
        return [*zip(parts[0], parts[1], strict=True), *((out[:2], out[2]) for out in parts[2:])]


@dataclass(frozen=True)
class Budgeted:
    """A data set, and the number of errors that are allowed on it."""

    data: DataSet
    errors: int

    def to_json(self) -> dict[str, Any]:
        return {**self.data.to_json(), "errors": self.errors}


class FewErrors(_Fitting):
    """Is there a hypothesis of a model that gets at most k rows wrong? A witness is as for Training.

    >>> data = DataSet.from_dense([[0], [0], [1]], [1, -1, 1])
    >>> [FewErrors("halfspace").check(Budgeted(data, k), [([0], 1)]) for k in (0, 1)]
    [False, True]
    """

    def __init__(self, model: str) -> None:
        try:
            super().__init__(parse_model(model))
        except NotSymbolic:
            raise InputError(f"FewErrors is for halfspace, intersection:K, 3-node and dnf:K, not {model}") from None
        self.name, self.given = f"{self.name}-errors", f"{self.given}, k: int"

    def holds(self, data: Any, *witness: Any) -> Value:
        return total(~self.right(data, r, witness) for r in data.R) <= data.k

    def tables(self, instance: Budgeted) -> Tables:
        return super().tables(instance.data) | {"k": sparse([((), instance.errors)])}

    def instance(self, tables: Tables) -> Budgeted:
        return Budgeted(super().instance(tables), entry(tables["k"], ()))


def predicate_of(problem: Problem) -> Predicate:
    """A subclass that changes what is checked is another problem than the one that its base's predicate states."""
    kind = type(problem)
    for base in (Predicate, Satisfiability, Coloring, Training):
        if isinstance(problem, base) and (kind.check, kind.encode) == (base.check, base.encode):
            match problem:
                case Satisfiability():
                    return _Formulas("nae-sat" if problem.not_all_equal else "sat")
                case Coloring():
                    return _Colorings(problem)
                case Training():
                    return _Fitting(problem.model)
            return problem
    raise NotSymbolic(f"{problem} has a `check` or `encode` of its own; a traced map needs a Predicate's `holds`")
