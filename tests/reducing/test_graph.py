import random

import pytest

from hardcheck import Coloring, Formula, Hypergraph, InputError, Satisfiability
from hardcheck.problems.models import parse_model
from hardcheck.problems.networks import DNF, Network
from hardcheck.reducing.graph import catalogue_graph, chain


def test_near_misses_and_embeddings_are_not_edges():
    graph = catalogue_graph()
    assert graph.number_of_edges() == 19
    assert "cnf:2" not in graph


@pytest.mark.parametrize("model", ["3-node", "intersection:2", "dnf:2"])
@pytest.mark.parametrize("problem", [Satisfiability(), Satisfiability(not_all_equal=True)])
def test_a_planted_assignment_goes_there_and_back(problem, model):
    generator = random.Random(0)
    values = [generator.random() < 0.5 for _ in range(30)]
    clauses = [[generator.randint(1, 30) * generator.choice((1, -1)) for _ in range(4)] for _ in range(100)]
    formula = Formula(30, [clause for clause in clauses if problem.check(Formula(30, [clause]), values)])
    path = chain(problem, parse_model(model))
    hypothesis = path.forward(formula, values)
    assert hypothesis.fits(path.instance(formula))
    assert path.back(path.stages(formula), hypothesis) == values


@pytest.mark.parametrize(
    ("model", "hypothesis"),
    [("dnf:5", DNF(((2,), (1,)))), ("intersection:5", Network.intersection([([-2, 2], 1), ([2, -2], 1)]))],
)
def test_any_number_of_colours_and_a_hypothesis_with_fewer_units(model, hypothesis):
    path = chain(Coloring(5), parse_model(model))
    assert path.back(path.stages(Hypergraph(2, [{0, 1}])), hypothesis) == [0, 1]


@pytest.mark.parametrize(("colors", "reached"), [(3, "dnf:3, intersection:3"), (5000, "no model")])
def test_with_no_path_the_message_says_what_can_be_reached(colors, reached):
    with pytest.raises(InputError, match=f"it reaches {reached}$"):
        chain(Coloring(colors), parse_model("3-node"))
