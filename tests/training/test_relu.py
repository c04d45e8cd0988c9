import os
import random
from fractions import Fraction

import numpy as np
import pytest

from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.replay import replay
from hardcheck.problems.data import DataSet
from hardcheck.problems.encodings import solve_directly
from hardcheck.problems.models import parse_model
from hardcheck.training import patterns, relu
from hardcheck.training.trainer import train_here

DATA_SETS = int(os.environ.get("FUZZ_EXAMPLES", 12))


def planted(rng, rows, dimension, units):
    points = rng.integers(-9, 10, (rows, dimension))
    hidden = np.maximum(points @ rng.integers(-5, 6, (dimension, units)) + rng.integers(-5, 6, units), 0)
    return DataSet.from_dense(points.tolist(), (hidden @ rng.choice([-2, -1, 1, 3], units) + 3).tolist())


def degenerate(rng):
    """Few distinct points, often on a line or with a dependent column, and few distinct labels."""
    values = rng.choice([range(3), range(-3, 4), [0, Fraction(1, 3), 1, 1 + Fraction(1, 10**30)], [0, 1, 2, 10**400]])
    dimension, labels = rng.randint(1, 2), rng.choice([[0, 1], [0, 0, 1, Fraction(1, 2)], [0, 1, 10**30]])
    examples = {tuple(rng.choices(values, k=dimension)): rng.choice(labels) for _ in range(rng.randint(4, 8))}
    rows = [*examples, rng.choice(list(examples))]
    dependent = rng.random() < 0.3
    return DataSet.from_dense([[*row, *[sum(row)] * dependent] for row in rows], [examples[row] for row in rows])


@pytest.mark.parametrize("floats", [True, False], ids=["floats propose", "floats fail"])
@pytest.mark.parametrize("name", ["relu:1", "relu:2"])
def test_the_tree_alone_agrees_with_z3(monkeypatch, name, floats):
    monkeypatch.setattr(patterns.Regression, "snap", lambda *args: None)
    if not floats:
        monkeypatch.setattr(relu._Tree, "_examine", relu._Tree._examine_exactly)
    rng, model, answers = random.Random(name), parse_model(name), set()
    for data in (degenerate(rng) for _ in range(DATA_SETS)):
        result = train_here(data, model)
        assert (result.answer, result.certified) == (solve_directly(model, data)[0], True)
        answers.add(result.answer)
    assert answers == {"fits", "no-fit"}


@pytest.mark.parametrize(("rows", "dimension", "units"), [(20, 5, 2), (200, 8, 2), (30, 5, 3), (12, 3, 8)])
def test_planted_networks_are_found(rows, dimension, units):
    for seed in range(3):
        data = planted(np.random.default_rng(seed), rows, dimension, units)
        assert train_here(data, parse_model(f"relu:{units}")).answer == "fits"


def test_a_refutation_does_not_survive_labels_that_fit():
    data = planted(np.random.default_rng(1), 12, 2, 2)
    spoiled = DataSet(2, data.rows, (data.labels[0] + 1, *data.labels[1:]))
    certificate = train_here(spoiled, parse_model("relu:2")).certificate
    assert (certificate["version"], replay(certificate).establishes) == (2, "no-fit")
    with pytest.raises(Rejected, match="no contradiction"):
        replay({**certificate, "data": data.to_json()})


@pytest.mark.parametrize(
    ("rows", "answer"), [([[0, 0], [0, 1], [1, 0], [1, 1]], "fits"), ([[0], [1], [2], [0]], "no-fit")]
)
def test_with_many_units_only_two_labels_for_one_point_stand_in_the_way(rows, answer):
    result = train_here(DataSet.from_dense(rows, [5, -1, Fraction(1, 3), 2]), parse_model("relu:1000"))
    assert (result.answer, result.certified) == (answer, True)
