"""Problems and maps over index sets, and what keeps plain functions honest."""

import random
import runpy
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path

import pytest

from hardcheck import Clique, Coloring, Hypergraph, IndependentSet, InputError, Predicate, Reduction, every, total
from hardcheck.reducing import checker, growth
from hardcheck.reducing.proving import goals
from hardcheck.reducing.proving.tableau import Strategy
from hardcheck.reducing.traced.evaluation import Program, sparse
from hardcheck.runtime.claims import Effort

SIZES = growth._SIZES
TEXTBOOK = runpy.run_path(str(Path(__file__).parents[1] / "reductions" / "textbook.py"))["CLAIMS"]


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(checker, "_GENERATED", (4, 4))
    monkeypatch.setattr(checker, "_LARGEST", (0, 0))
    monkeypatch.setattr(IndependentSet, "sizes", (2, 2))
    monkeypatch.setattr(growth, "_MOST_STEPS", 200_000)
    monkeypatch.setattr(growth, "_SIZES", (2, 3))
    monkeypatch.setattr(checker, "_PAIRS", 0)
    monkeypatch.setattr(growth, "_MOST_SOLVED", 5)
    monkeypatch.setattr(goals, "_strategies", lambda *about: [Strategy()])


def same(instance, witness):
    return witness


def complement(edge, **options):
    def instance(G):
        return {"V": G.V, "edge": lambda u, v: (u != v) & edge(G, u, v), "k": G.k}

    return Reduction.traced("complement", IndependentSet(), Clique(), instance, same, same, **options).run(Effort(600))


@pytest.mark.parametrize("claim", TEXTBOOK, ids=lambda claim: claim.name)
def test_a_textbook_reduction_is_certified(claim):
    assert claim.run(Effort(600)).certified


def test_a_failed_proof_gives_a_smallest_counterexample_or_its_goal(quick):
    assert complement(lambda G, u, v: G.edge[u, v]).counterexample["instance"]["V"] == 2
    result = complement(lambda G, u, v: ~G.edge[u, v] & (u + v != 1000))
    assert result.verdict == "checked" and "for `forward`, the goal that is left: every(every(" in result.reason


def test_a_hint_is_proved_and_not_assumed(quick):
    result = complement(lambda G, u, v: ~G.edge[u, v], have={"back": lambda G, chosen: [G.k > 0]})
    assert result.verdict == "checked" and "for `back`, the goal that is left: floor(k) > 0" in result.reason


@pytest.mark.parametrize(
    ("edge", "cause"),
    [
        (lambda G, u, v: not G.edge[u, v], "it branches on a symbolic value"),
        (lambda G, u, v: sum(G.edge[u, w] for w in G.V) > 0, "outside `every`"),
        (lambda G, u, v: G.edge[u, next(iter(G.V))], "outside the binder"),
        (lambda G, u, v: every(G.edge[u, w] for w in range(G.k)), "as an index"),
        (lambda G, u, v: len(G.V) > 2, "write `.size`"),
        (lambda G, u, v: G.edge[u], "name no member"),
        (lambda G, u, v: 2**G.k > 3, "TypeError"),
    ],
)
def test_code_that_makes_no_tree_gets_the_cause(edge, cause):
    result = complement(edge)
    assert result.verdict == "unknown" and cause in result.reason


@pytest.mark.parametrize("given", ["V, has: bool[S]", "V; S", "V, e: graph[V, V]", "V, x: float[V]", "i1"])
def test_a_malformed_declaration_is_refused(given):
    with pytest.raises(InputError, match="declarations look like"):
        type("Bad", (Predicate,), {"given": given})().build(1, min)


def test_a_subclass_with_its_own_build_gets_its_own_instances():
    class Paths(Coloring):
        def build(self, size, choose):
            return Hypergraph(size, [(i, i + 1) for i in range(size - 1)])

    assert list(Paths(2).instances(0)) == [Hypergraph(0, [])] and "family" not in Paths(2).scope(3)
    assert Hypergraph(0, [[]]) in Coloring(2).instances(0)


def complemented(graph):
    return {**graph, "edge": sorted(set(combinations(range(graph["V"]), 2)) - set(graph["edge"]))}


PLAIN = Reduction("plain", IndependentSet(), Clique(), complemented, same, same)


def by_brute_force(graph):
    sets = (s for s in product((0, 1), repeat=graph["V"]) if not any(s[u] and s[v] for u, v in graph["edge"]))
    return {"V": 0, "edge": [], "k": int(max(map(sum, sets)) < graph["k"])}


def test_brute_force_and_an_exponential_image_get_no_pass(quick, monkeypatch):
    monkeypatch.setattr(growth, "_SIZES", SIZES)
    for instance in by_brute_force, lambda graph: {**complemented(graph), "padding": [0] * 2 ** graph["V"]}:
        result = Reduction("cheat", IndependentSet(), Clique(), instance).run(Effort(600))
        assert result.verdict == "unknown" and "looks exponential" in result.reason and " at size " in result.reason


def test_a_bug_at_size_7_is_found(quick, monkeypatch):
    assert PLAIN.run(Effort(600)).scope.endswith("near the yes/no boundary, up to size 4")
    monkeypatch.setattr(checker, "_LARGEST", (8, 8))

    def instance(graph):
        return complemented({**graph, "edge": [edge for edge in graph["edge"] if edge[1] != 6]})

    assert replace(PLAIN, instance=instance).run(Effort(600)).counterexample["instance"]["V"] == 7


def test_a_predicate_is_checked_as_written():
    class Few(Predicate):
        given, witness = "N, cost: int[N, 2]", "pick: bool[N]"

        def holds(self, x, pick):
            return total(x.cost[i, pick[i]] for i in x.N) == 5

    assert [Few().check({"N": 2, "cost": [[1, 2], [3, 9]]}, [p, False]) for p in (False, True)] == [False, True]


def random_tree(generator, names, depth):
    """A truth."""
    op = generator.choice(["at", "=="] + ["and", "or", "not", "ite", "some", "every", "total", "<"] * (depth > 0))
    if op in ("at", "==", "<"):
        return [op, *[generator.choice("pq")] * (op == "at"), *generator.choices(names, k=2)]
    if op in ("some", "every", "total"):
        bound = [
            op,
            f"i{len(names)}",
            generator.choice("AB"),
            random_tree(generator, [*names, f"i{len(names)}"], depth - 1),
        ]
        return ["<", 1, bound] if op == "total" else bound
    return [op, *(random_tree(generator, names, depth - 1) for _ in range({"not": 1, "ite": 3}.get(op, 2)))]


def naive(tree, tables, at):
    if not isinstance(tree, list):
        return at.get(tree, tree)
    if tree[0] == "at":
        return at[tree[3]] in tables[tree[1]].get((at[tree[2]],), {})
    if fold := {"some": any, "every": all, "total": sum}.get(tree[0]):
        return fold(naive(tree[3], tables, at | {tree[1]: i}) for i in range(tables[tree[2]]))
    a, b, c = [*(naive(each, tables, at) for each in tree[1:]), 0, 0][:3]
    return {"and": a and b, "or": a or b, "not": not a, "ite": b if a else c, "==": a == b, "<": a < b}[tree[0]]


def test_sparse_evaluation_agrees_with_the_definition():
    generator = random.Random(0)
    for _ in range(1500):
        tree, program = random_tree(generator, ["i0", "i1"], 3), Program("pq")
        cells = {name: sparse((at, generator.random() < 0.3) for at in product(range(3), repeat=2)) for name in "pq"}
        tables = {"A": generator.randint(0, 3), "B": generator.randint(1, 4), **cells}
        name, _ = program.add(tree, [("i0", "A"), ("i1", "B")])
        grid = product(range(tables["A"]), range(tables["B"]))
        expected = {(a, b) for a, b in grid if naive(tree, tables, {"i0": a, "i1": b})}
        assert {at for at, value in program.on(tables)[name]() if value} == expected, tree
