from dataclasses import dataclass, replace
from fractions import Fraction

import pytest
import z3
from hardcheck.reductions.set_splitting_to_quadrant import GADGET

from hardcheck import Coloring, Hypergraph, InputError, Problem, Reduction, RowGadget, Training, certify, ite
from hardcheck.reducing import checker, growth
from hardcheck.reducing.proving import goals
from hardcheck.reducing.proving.tableau import Strategy
from hardcheck.runtime.claims import Effort


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(Coloring, "sizes", (2, 4))
    monkeypatch.setattr(checker, "_GENERATED", (8, 8))
    monkeypatch.setattr(checker, "_LARGEST", (0, 0))
    monkeypatch.setattr(checker, "_PAIRS", 0)
    monkeypatch.setattr(goals, "_strategies", lambda *about: [Strategy()])
    monkeypatch.setattr(growth, "_SIZES", (2, 3))


def run(claim):
    return claim.run(Effort(60))


def with_pieces(**pieces):
    return run(Reduction.from_gadget("mutant", replace(GADGET, **pieces)))


QUADRANT = Reduction.from_gadget("quadrant", GADGET)


def test_a_proof_is_certified():
    result = run(QUADRANT)
    assert (result.verdict, result.scope, result.certified) == ("proved", "all sizes", True)
    assert "Z3" not in result.trusted and "the code that computes traced maps" in result.trusted
    assert "|R| <= max(3, 1 + |V| + |S|)" in certify(result.certificate).summary


def test_hypothesis_leaves_nothing_in_the_users_folder(start, tmp_path):
    assert start("verify", "-k", "quadrant-without-origin").wait() == 0
    assert not list(tmp_path.iterdir())


def test_a_weight_of_1000_is_refuted_by_a_set_of_1002():
    result = with_pieces(weight=lambda color, unit, p: -1 if color == unit else 1000)
    assert result.verdict == "refuted"
    assert result.counterexample["instance"] == {"elements": 1002, "sets": [list(range(1002))]}
    assert sorted(map(result.counterexample["witness"].count, (0, 1))) == [1, 1001]


def test_a_weight_whose_counterexample_is_too_large_to_build_is_not_proved():
    result = with_pieces(weight=lambda color, unit, p: -1 if color == unit else 10**9)
    assert result.verdict == "checked"
    assert "for `forward`, the goal that is left: every(" in result.reason


def first_thousand(graph):
    return Hypergraph(graph.elements, graph.sets[:1000])


class Dropping(RowGadget):
    def instance(self, graph):
        return super().instance(first_thousand(graph))


@pytest.mark.parametrize(
    "claim",
    [
        replace(QUADRANT, instance=lambda graph: GADGET.instance(first_thousand(graph))),
        Reduction.from_gadget("subclass", Dropping(**{name: getattr(GADGET, name) for name in GADGET.__annotations__})),
        replace(QUADRANT, forward=replace(GADGET, weight=lambda color, unit, p: ite(color == unit, -1, 1000)).forward),
    ],
)
def test_a_map_that_is_not_the_gadgets_own_stops_at_every_witness(claim):
    result = run(claim)
    assert result.verdict == "checked"
    assert "with every witness" in result.scope
    assert "plain functions, so their size is measured" in result.reason


@pytest.mark.parametrize(
    ("big", "verdict", "reason"),
    [
        (lambda p: min(p, 1000) if isinstance(p, int) else p, "checked", "on symbolic ones"),
        (lambda p: p + 1 if type(p) is int else p, "checked", "on symbolic ones"),
        (lambda p: max(p, 1000), "checked", "`weight` cannot run symbolically: it branches"),
    ],
)
def test_a_piece_that_differs_on_symbolic_values_is_not_proved(big, verdict, reason):
    result = with_pieces(weight=lambda color, unit, p: -1 if color == unit else big(p))
    assert result.verdict == verdict
    assert reason in result.reason


def test_plain_python_gets_two_grades_and_the_reason():
    result = with_pieces(color=lambda on_element, on_origin: 0 if on_element[0] < 0 else 1)
    assert result.verdict == "checked"
    assert "at most 2 elements" in result.scope and "generated" in result.scope and "witness" not in result.scope
    assert result.reason.count("`color` cannot run symbolically: it branches") == 1


def test_a_decoder_that_is_wrong_for_one_rare_witness_is_refuted():
    def back(graph, planes):
        return [ite(planes[0][1] == Fraction(355, 113), 0, color) for color in GADGET.back(graph, planes)]

    result = run(replace(QUADRANT, back=back))
    assert (result.verdict, result.counterexample["direction"]) == ("refuted", "back")
    assert result.counterexample["witness"]["layers"][0]["biases"][0] == "355/113"


def test_a_failure_beyond_the_exhaustive_sizes_is_shrunk(monkeypatch):
    monkeypatch.setattr(checker, "_GENERATED", (50, 50))
    monkeypatch.setattr(Coloring, "sizes", (1, 6))

    def spoil_large_sets(graph):
        return Hypergraph(graph.elements, [group if len(group) < 3 else [] for group in graph.sets])

    found = run(Reduction("spoiled", Coloring(2), Coloring(2), spoil_large_sets))
    assert found.counterexample["instance"] == {"elements": 3, "sets": [[0, 1, 2]]}


@pytest.mark.parametrize(
    ("maps", "verdict", "reason"),
    [
        ({"instance": lambda graph: 1 // 0}, "undefined", "raised ZeroDivisionError"),
        ({"back": lambda graph, planes: planes[5]}, "undefined", "`back` or the check of its result raised IndexError"),
        ({"back": lambda graph, planes: [0, 1]}, "refuted", "expected a list of 0"),
        ({"forward": lambda graph, colors: None}, "refuted", "expected a list of 2"),
        ({"back": None}, "checked", "`forward` or `back` is missing"),
    ],
)
def test_faulty_maps(maps, verdict, reason):
    result = run(replace(QUADRANT, **maps))
    assert result.verdict == verdict
    assert reason in result.reason


@dataclass
class Halve(Problem):
    """Is the number even? `slack` makes the encoding wrong."""

    step: int = 1
    slack: int = 0
    strict: bool = False

    def build(self, size, choose):
        return size * self.step

    def check(self, n, half):
        return 2 * half == n

    def encode(self, n):
        half = z3.Int("half")
        return half, [2 * half >= n, 2 * half <= n + self.slack, not (self.strict and n == 2)]


def identity(source, target):
    return Reduction("same", source, target, lambda n: n, lambda n, half: half, lambda n, half: half)


def test_a_check_need_not_survive_numbers_that_its_encoding_rules_out():
    class Indexed(Halve):
        def check(self, n, half):
            return range(0, 20, 2)[half] == n

    assert "with every witness" in run(identity(Indexed(), Indexed())).scope


def test_a_run_with_one_answer_is_vacuous():
    result = run(identity(Halve(step=2), Halve()))
    assert result.verdict == "unknown"
    assert result.reason.startswith("vacuous") and "YES" in result.reason


@pytest.mark.parametrize("target", [Halve(slack=1), Halve(strict=True)])
def test_an_encoding_that_disagrees_with_its_check_gives_no_verdict(target):
    result = run(identity(Halve(), target))
    assert result.verdict == "unknown"
    assert "`encode` and `check` of Halve disagree" in result.reason


def test_unknowns_that_are_not_variables_give_no_claim_about_every_witness():
    class Shifted(Halve):
        def encode(self, n):
            below = z3.Int("below")
            return below + 1, [2 * (below + 1) == n]

    result = run(identity(Halve(), Shifted()))
    assert result.verdict == "checked" and "witness" not in result.scope
    assert "not all different variables" in result.reason


def test_a_size_with_too_many_instances_is_not_called_exhausted(monkeypatch):
    monkeypatch.setattr(checker, "_EXHAUSTIVE_CAP", (5, 5))
    result = run(replace(QUADRANT, back=None))
    assert result.scope.startswith("every family of sets on at most 1 element")
    assert "size 2 has more than 5" in result.reason


def test_no_time_gives_no_verdict():
    assert QUADRANT.run(Effort(1e-9)).verdict == "unknown"


@pytest.mark.parametrize("stand_in", [Hypergraph(1, [set()]), Hypergraph(2, [{0, 1}])])
def test_the_stand_in_for_an_empty_set_must_be_a_no(stand_in):
    assert with_pieces(if_empty_set=stand_in).verdict == "refuted"


@pytest.mark.parametrize(
    ("pieces", "message"),
    [
        ({"model": "parity"}, "the model must be"),
        ({"biases": [0.5, 0.5]}, "ints or Fractions"),
        ({"set_label": 0}, "labels must be"),
        ({"model": "dnf:2", "biases": [], "blank": 2}, "must be 0 or 1"),
        ({"biases": [1]}, "one bias"),
        ({"tail_weights": [()]}, "each unit needs"),
        ({"fixed_rows": [((0,), 1)]}, "one length"),
        ({"model": "3-node"}, "output of two weights"),
        ({"if_empty_set": [[0]]}, "must be a Hypergraph"),
    ],
)
def test_a_malformed_gadget_is_refused(pieces, message):
    with pytest.raises(InputError, match=message):
        replace(GADGET, **pieces)


def test_a_reduction_needs_problems_and_a_source_that_builds_instances():
    with pytest.raises(InputError, match="is not a Problem"):
        Reduction("class", Coloring, Coloring(2), lambda graph: graph)
    with pytest.raises(InputError, match="no `build` method"):
        run(Reduction("from-data", Training("parity"), Training("parity"), lambda data: data))
