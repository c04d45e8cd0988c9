import time
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import hardcheck

SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]
XOR = [0, 1, 1, 0]


@pytest.mark.parametrize("model", ["3-node", "intersection:2", "dnf:2", "cnf:2", "parity", "relu:2"])
@pytest.mark.parametrize("convert", [list, np.array, lambda rows: np.array(rows, dtype=bool), pd.DataFrame])
def test_predicts_the_labels_it_was_given(model, convert):
    result = hardcheck.train(convert(SQUARE), convert(XOR), model=model)
    assert (result.answer, result.errors, result.certified) == ("fits", 0, True)
    assert result.predict(convert(SQUARE)) == XOR
    assert hardcheck.certify(result.certificate).establishes == "fits"


def test_frames_keep_large_integers_and_are_matched_by_name():
    frame = pd.DataFrame({"big": [2**60, 2**60 + 1], "small": [0.5, 0.5]})
    result = hardcheck.train(frame, pd.Series(["low", "high"]), model="halfspace")
    assert result.predict(frame[["small", "big"]]) == ["low", "high"]
    with pytest.raises(hardcheck.InputError, match="has the columns"):
        result.predict(frame.rename(columns={"big": "other"}))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_float_is_its_shortest_decimal(dtype):
    """As decimals these three points are on a line; as binary fractions they are not."""
    points = np.array([[0.1, 1], [0.2, 2], [0.3, 3]], dtype=dtype)
    assert hardcheck.train(points, [1, -1, 1], model="halfspace").answer == "no-fit"


def test_prediction_is_exact():
    result = hardcheck.train([[0], [Fraction(1, 10**30)]], [-1, 1], model="halfspace")
    assert result.predict([[0], ["1e-30"]]) == [-1, 1]


def test_one_class_against_the_rest():
    result = hardcheck.train([[0], [1], [2]], ["a", "b", "c"], model="intersection:2", positive="b")
    assert result.predict([[1], [2]]) == ["b", None]


def test_a_file(tmp_path):
    (tmp_path / "d.csv").write_text("y,a\nno,1\nyes,2\n")
    assert hardcheck.train(tmp_path / "d.csv", model="halfspace", label="y").predict([[2]]) == ["yes"]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([1, 2], [0, 1]), {}, "row 1 must be a list"),
        (([[1], [1, 2]], [0, 1]), {}, "row 2: 2 cells"),
        (([[float("inf")]], [1]), {}, "row 1, column 1: 'inf' is not a finite number"),
        (([[1], [2]], [1, None]), {}, "y, row 2: the value is missing"),
        (([[1]], [[1, 0]]), {}, "expected one label"),
        (([[1]],), {}, "y must be a list"),
        (([[1]], [1]), {"timeout": -1}, "timeout"),
        (([[1]], [1]), {"header": True}, "for reading a file"),
    ],
)
def test_bad_input(arguments, options, message):
    with pytest.raises(hardcheck.InputError, match=message):
        hardcheck.train(*arguments, **options)


def test_predict_refuses_what_it_cannot_answer():
    with pytest.raises(hardcheck.InputError, match="no network"):
        hardcheck.train(SQUARE, XOR, model="halfspace").predict(SQUARE)
    result = hardcheck.train(SQUARE, XOR, model="parity")
    for rows, message in [([[1]], "1 columns"), ([[2, 0]], "0/1")]:
        with pytest.raises(hardcheck.InputError, match=message):
            result.predict(rows)


def test_an_optimum_with_errors_says_that_it_is_one():
    result = hardcheck.train(SQUARE, XOR, model="halfspace", minimize=True)
    assert result.optimal and "optimal=True" in repr(result) and result.to_json()["answer"] == "no-fit"
    assert not hardcheck.train(SQUARE, XOR, model="halfspace").optimal


def test_seconds_and_the_time_limit_count_the_reading():
    def slowly():
        time.sleep(0.2)
        yield from SQUARE

    result = hardcheck.train(slowly(), XOR, model="halfspace", timeout=0.1)
    assert (result.answer, result.reason) == ("unknown", "ran out of time (0.1 s)") and result.seconds >= 0.2


class Tag(str):
    pass


def test_labels_of_a_class_that_the_worker_lacks(monkeypatch):
    monkeypatch.setattr("hardcheck.api.sources._FEW_CELLS", 0)
    monkeypatch.setattr(Tag, "__module__", "__main__")
    monkeypatch.setattr("__main__.Tag", Tag, raising=False)
    assert hardcheck.train([[0], [1]], [Tag("a"), Tag("b")], model="halfspace").predict([[1]]) == ["b"]


@pytest.mark.parametrize(("model", "labels"), [("halfspace", [-1, 1, 1]), ("relu:1", [0, 1, 3])])
def test_many_rows_are_predicted_as_each_is_alone(model, labels):
    result = hardcheck.train([[0], [0.5], [1.5]], labels, model=model)
    points = np.random.default_rng(0).normal(size=(12_000, 1))
    assert result.predict(points)[:300] == result.predict(points[:300])
    assert result.predict([]) == []
