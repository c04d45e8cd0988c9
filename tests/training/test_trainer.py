import itertools
import os
import random
from fractions import Fraction

import numpy as np
import pytest

from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.replay import replay
from hardcheck.problems.data import DataSet
from hardcheck.problems.encodings import fewest_errors_directly, solve_directly
from hardcheck.problems.models import parse_model
from hardcheck.runtime.errors import InputError
from hardcheck.training import separation
from hardcheck.training.boolean import sample_bound
from hardcheck.training.frames import BasisFrame
from hardcheck.training.gradient import descend
from hardcheck.training.pacing import Deadline
from hardcheck.training.sharing import refute
from hardcheck.training.trainer import train_here

DATA_SETS = int(os.environ.get("FUZZ_EXAMPLES", 25))  # For each model; raise it for the long run.
THRESHOLD = ["halfspace", "intersection:2", "intersection:3", "3-node"]
BOOLEAN = ["dnf:1", "dnf:2", "cnf:1", "cnf:2", "parity"]
VALUES = [[0, 1], range(-3, 4), [0, 2, Fraction(1, 3), Fraction(1, 10)], [0, 1, 2**62, 2**62 + 1], [0, 1, 10**400]]
FANO = [(0, 1, 2), (0, 3, 4), (0, 5, 6), (1, 3, 5), (1, 4, 6), (2, 3, 6), (2, 4, 5)]


def train(data, model, **options):
    return train_here(data, parse_model(model), **options)


def random_data(rng, model):
    values = rng.choice([[0, 1], [-1, 1]] if model.boolean else VALUES[:2] if model.family == "relu" else VALUES)
    dimension, count = rng.choice([0, 1, 2, 2, 3, 4]), rng.randint(0, 7 if model.family == "relu" else 13)
    rows = [tuple(rng.choices(values, k=dimension)) for _ in range(count)]
    labels = rng.choices([0, 1, Fraction(1, 2)] if model.family == "relu" else [1, -1], k=count)
    if rng.random() < 0.8:
        first = {}
        labels = [first.setdefault(row, label) for row, label in zip(rows, labels, strict=True)]
    return DataSet.from_dense(rows, labels, dimension)


def planted(rows, dimension, planes, flips=0):
    rng = np.random.default_rng(0)
    points = rng.integers(-20, 21, (rows, dimension))
    labels = np.where((points @ rng.normal(size=(dimension, planes)) > -4 * dimension**0.5).all(axis=1), 1, -1)
    labels[:flips] *= -1
    return DataSet.from_dense(points.tolist(), labels.tolist())


@pytest.mark.parametrize("name", [*THRESHOLD, *BOOLEAN, "relu:1", "relu:2"])
def test_agrees_with_z3(name):
    rng, model, answers = random.Random(name), parse_model(name), set()
    for _ in range(DATA_SETS):
        data = random_data(rng, model)
        result = train_here(data, model)
        assert result.answer == solve_directly(model, data)[0]
        assert result.certified and not result.trusted
        if result.network:
            assert tuple(map(result.network.predict, data.dense())) == data.labels
        answers.add(result.answer)
    assert answers == {"fits", "no-fit"}


@pytest.mark.parametrize("name", THRESHOLD)
def test_fewest_errors_agree_with_z3(name):
    rng, model, optima = random.Random(name), parse_model(name), set()
    grid = [rng.choices(range(4), k=2) for _ in range(16)]
    crowded = [DataSet.from_dense(grid, rng.choices([1, -1], k=16)) for _ in range(2)]
    for data in [*crowded, *(random_data(rng, model) for _ in range(15))]:
        result = train_here(data, model, minimize=True)
        fewest = len(fewest_errors_directly(model, data).mistakes(data))
        assert result.errors == result.lower_bound == len(result.network.mistakes(data)) == fewest
        assert replay(result.certificate).establishes == ("optimum" if fewest else "fits")
        optima.add(fewest)
    assert len(optima) > 2


@pytest.mark.parametrize("name", [*THRESHOLD, *BOOLEAN])
def test_a_certificate_does_not_survive_labels_that_fit(name):
    rng, model, tried = random.Random(name), parse_model(name), 0
    while tried < 5:
        result = train_here(data := random_data(rng, model), model)
        if result.answer == "no-fit":
            result.certificate["data"]["labels"] = [1] * len(data.rows)
            with pytest.raises(Rejected):
                replay(result.certificate)
            tried += 1


@pytest.mark.parametrize("name", THRESHOLD)
@pytest.mark.parametrize(
    ("rows", "labels", "errors"),
    [
        ([], [], 0),
        ([[1, 2]] * 3, [1, 1, 1], 0),
        ([[1, 2], [3, 4]], [-1, -1], 0),
        ([[1, 2]] * 5, [1, -1, 1, -1, 1], 2),
        ([[], []], [1, -1], 1),
        ([[0, 0], [1, 1], [2, 2], [3, 3]], [-1, -1, 1, 1], 0),
    ],
)
def test_degenerate_data(name, rows, labels, errors):
    data = DataSet.from_dense(rows, labels)
    assert train(data, name).answer == ("no-fit" if errors else "fits")
    result = train(data, name, minimize=True)
    assert (result.errors, result.lower_bound, result.certified) == (errors, errors, True)


def test_the_3_node_network_may_have_either_class_inside():
    data = DataSet.from_dense([[0], [1], [2]], [1, -1, 1])
    assert [train(data, name).answer for name in THRESHOLD] == ["no-fit", "no-fit", "no-fit", "fits"]


@pytest.mark.parametrize("name", ["halfspace", "3-node"])
def test_weights_near_two_to_the_sixty(name):
    rows = [[-1] * i + [1] + [0] * (59 - i) for i in range(60)]
    result = train(DataSet.from_dense(rows + [[-v for v in row] for row in rows], [1] * 60 + [-1] * 60), name)
    assert result.answer == "fits"
    assert name != "halfspace" or result.network.layers[0].weights[0][-1] >= 2**58


@pytest.mark.parametrize(("middle", "answer"), [(1, "fits"), (0, "no-fit"), (-1, "no-fit")])
def test_the_exact_fallback_sees_what_floats_cannot(monkeypatch, middle, answer):
    calls, original = [], separation.separate_exactly
    monkeypatch.setattr(separation, "separate_exactly", lambda *args: calls.append(1) or original(*args))
    rows = [[0, 0], [2, 2], [3, 0], [1, 1 + Fraction(middle, 10**40)], [0, 5]]
    result = train(DataSet.from_dense(rows, [1, 1, 1, -1, -1]), "halfspace")
    assert (result.answer, result.certified) == (answer, True)
    assert calls or answer == "no-fit"


def test_a_column_that_is_a_sum_of_others_but_for_rounding():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(60, 5))
    rows = [[Fraction(repr(value)) for value in [*row, sum(row)]] for row in points.tolist()]
    result = train(DataSet.from_dense(rows, rng.choice([1, -1], 60).tolist()), "intersection:2")
    assert (result.answer, result.certified) == ("no-fit", True)


def test_answers_stand_when_every_lp_fails(monkeypatch):
    monkeypatch.setattr(separation.Separator, "_run", lambda self: False)
    rng, model = random.Random(1), parse_model("intersection:2")
    for _ in range(12):
        data = random_data(rng, model)
        assert train_here(data, model).answer == solve_directly(model, data)[0]


@pytest.mark.parametrize(("sets", "answer"), [(FANO, "no-fit"), (FANO[1:], "fits")])
def test_a_disguise_is_seen_through(sets, answer):
    """Three Fano planes side by side, after an affine map and a shuffle."""
    rng = np.random.default_rng(0)
    lines = [{7 * copy + element: 1 for element in line} for copy in range(3) for line in sets]
    plain = DataSet.from_sparse([{}, *({i: 1} for i in range(21)), *lines], [1] + [-1] * 21 + [1] * len(lines), 21)
    order = rng.permutation(len(plain.rows))
    points = (np.array(list(plain.dense())) @ rng.integers(-5, 6, (21, 21)) + rng.integers(-5, 6, 21))[order]
    data = DataSet.from_dense(points.tolist(), np.array(plain.labels)[order].tolist())
    geometry = separation.Geometry(data, Deadline())
    assert isinstance(geometry.frame, BasisFrame)
    assert len(geometry.seeds) == len(lines)
    assert train(data, "intersection:2").answer == answer


def test_weights_are_small_integers_and_runs_repeat():
    data = planted(300, 4, 3)
    first, second = (train(data, "intersection:3") for _ in range(2))
    assert first.network == second.network
    assert all(
        type(weight) is int and abs(weight) < 5000 for unit in first.network.layers[0].weights for weight in unit
    )


def test_an_optimum_that_needs_a_tree(monkeypatch):
    monkeypatch.setattr("hardcheck.training.minimize._CONES_FIRST", {})
    result = train(planted(40, 3, 1, flips=14), "halfspace", minimize=True)
    assert result.errors == result.lower_bound > 5
    assert len(result.certificate["bounds"][0]["tree"]) > 1
    result.certificate.update(claim="bound", lower_bound=result.errors + 1)
    with pytest.raises(Rejected, match="falls short"):
        replay(result.certificate)


def test_a_time_out_leaves_certified_bounds():
    heard = []
    result = train(planted(300, 6, 1, flips=120), "halfspace", minimize=True, timeout=0.6, listener=heard.append)
    assert result.lower_bound < result.errors and "time" in result.reason
    shown = replay(result.certificate)
    assert (shown.establishes, shown.errors, shown.lower_bound) == ("bound", result.errors, result.lower_bound)
    assert [report.errors for report in heard] == sorted((report.errors for report in heard), reverse=True)


def test_a_time_out_is_no_answer():
    result = train(planted(300, 6, 2), "3-node", timeout=1e-9)
    assert (result.answer, result.certified, result.certificate, result.errors) == ("unknown", False, None, None)


def test_bounds_that_settle_nothing_are_not_a_certified_answer(monkeypatch):
    monkeypatch.setattr("hardcheck.training.minimize.ThresholdMinimizer.searches", lambda self: [])
    result = train(planted(60, 3, 1), "halfspace", minimize=True)
    assert (result.answer, result.lower_bound, result.certified) == ("unknown", 0, False)
    assert replay(result.certificate).errors == result.errors > 0


def test_descent_alone():
    data = planted(60, 3, 2)
    assert descend(data, parse_model("3-node"), 60).fits(data)
    assert descend(DataSet.from_dense([[1], [1]], [1, -1]), parse_model("halfspace"), 0.05) is None


def test_lrat_comes_out_of_cadical():
    """Five pigeons do not go into four holes. The unrelated obstruction is left out of the proof."""
    pairs = [list(pair) for pair in itertools.combinations(range(5), 2)]
    kept, proof = refute(7, 4, [[5, 6], *pairs])
    assert kept == list(range(1, 11)) and proof["steps"][-1][0] == []
    assert refute(7, 5, pairs) is None


def test_elimination_keeps_exactly_what_the_positives_allow():
    rng, cube = random.Random(0), list(itertools.product((0, 1), repeat=4))
    for width in (1, 2, 3, 5):
        positives = rng.sample(cube, 5)
        formula = train(DataSet.from_dense(positives, [1] * 5), f"cnf:{width}").network
        for point in cube:
            sets = itertools.combinations(range(4), min(width, 4))
            seen = all(any(all(row[j] == point[j] for j in columns) for row in positives) for columns in sets)
            assert (formula.predict(point) == 1) == seen


def test_sample_bound():
    assert sample_bound(10, 3) == {"clauses": 960, "epsilon": "1/10", "delta": "1/20", "rows": 6685}


@pytest.mark.parametrize(
    ("model", "rows", "options", "message"),
    [
        ("cnf:1", [[0]], {"minimize": True}, "not for cnf:1"),
        ("dnf:2", [[2]], {}, "columns of 0/1 or of -1/1, but row 1"),
        ("cnf:5", [[0] * 100], {}, "10 million clauses"),
        ("dnf:0", [[0]], {}, "unknown model"),
    ],
)
def test_refusals(model, rows, options, message):
    with pytest.raises(InputError, match=message):
        train(DataSet.from_dense(rows, [1]), model, **options)
