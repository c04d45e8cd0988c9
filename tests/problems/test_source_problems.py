import time
from itertools import product

import pytest
import z3

from hardcheck import Coloring, DataSet, Formula, Hypergraph, InputError, Problem, Satisfiability, Training
from hardcheck.reducing.posed import Posed
from hardcheck.reducing.smt import Solver


def test_families_are_listed_once_up_to_renaming():
    # The numbers of Boolean functions up to permuting their inputs.
    assert [sum(1 for _ in Coloring(2).instances(size)) for size in range(4)] == [2, 4, 12, 80]


def test_every_sequence_of_choices_is_listed():
    class Lists(Problem):
        check = encode = None

        def build(self, size, choose):
            return [choose("ab") for _ in range(choose(range(size + 1)))]

    assert ["".join(word) for word in Lists().instances(2)] == ["", "a", "b", "aa", "ab", "ba", "bb"]


@pytest.mark.parametrize(
    ("problem", "values"),
    [(Coloring(2), (0, 1)), (Satisfiability(), (False, True)), (Satisfiability(not_all_equal=True), (False, True))],
)
def test_z3_agrees_with_trying_every_witness(problem, values):
    solver = Solver(time.monotonic() + 60)
    for instance in problem.instances(2):
        expected = any(problem.check(instance, witness) for witness in product(values, repeat=2))
        assert (Posed(problem, instance).solve(solver) is not None) == expected


def test_witnesses_of_the_wrong_kind_are_rejected():
    edge = Hypergraph(2, [{0, 1}])
    assert not any(Coloring(2).check(edge, witness) for witness in ([0, 2], [0, -1], [0, 1, 0], [0]))
    assert not Satisfiability().check(Formula(2, [[1]]), [True, 2])
    data = DataSet.from_dense([[0, 0], [1, 1]], [-1, 1])
    assert not Training("intersection:1").check(data, [([1, 1], -1), ([1, 1], -1)])
    assert not Training("cnf:1").check(data, [{1: True, -1: False, 2: True, -2: False}])


@pytest.mark.parametrize(
    ("model", "fits"),
    [("halfspace", 0), ("intersection:2", 1), ("3-node", 1), ("dnf:1", 0), ("cnf:2", 1), ("parity", 1), ("relu:2", 1)],
)
def test_every_model_is_a_target(model, fits):
    xor = DataSet.from_dense([[0, 0], [0, 1], [1, 0], [1, 1]], [1, -1, -1, 1])
    assert (Posed(Training(model), xor).solve(Solver(time.monotonic() + 60)) is not None) == fits


@pytest.mark.parametrize(("labels", "fits"), [([], True), ([1, 1], True), ([-1], True), ([1, -1], False)])
def test_a_dnf_of_no_columns_is_a_constant(labels, fits):
    posed = Posed(Training("dnf:2"), DataSet.from_dense([[]] * len(labels), labels, 0))
    assert z3.is_true(z3.simplify(posed.constraint)) == fits == (posed.objection([{}, {}]) is None)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Hypergraph(2, [{2}]),
        lambda: Hypergraph(2, [{-1}]),
        lambda: Hypergraph(-1, []),
        lambda: Formula(2, [[0]]),
        lambda: Formula(2, [[-3]]),
        lambda: Formula(1.0, []),
        lambda: Coloring(0),
        lambda: Training("halfspace").encode(DataSet.from_dense([[0]], [0])),
    ],
)
def test_malformed_instances_are_refused(make):
    with pytest.raises(InputError):
        make()
