import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import hardcheck
from hardcheck import ExactClassifier

SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]


def noisy(rows, columns, noise):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    return X, np.where(X[:, 0] + noise * rng.normal(size=rows) > 0, "yes", "no")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_own_checks():
    check_estimator(ExactClassifier())


def test_it_exposes_the_errors_and_their_proof():
    X, y = noisy(60, 2, 0.7)
    classifier = ExactClassifier().fit(X, y)
    assert classifier.optimal_ and classifier.errors_ == classifier.lower_bound_ == (classifier.predict(X) != y).sum()
    shown = hardcheck.certify(classifier.certificate_)
    assert (shown.establishes, shown.errors) == ("optimum", classifier.errors_)


def test_pipelines_and_cross_validation():
    X, y = noisy(60, 2, 0.3)
    assert cross_val_score(make_pipeline(StandardScaler(), ExactClassifier()), X, y, scoring="roc_auc").mean() > 0.8
    frame = pd.DataFrame({"shape": list("aabbcc"), "size": list("xyxyxy")})
    labels = [1, 1, 1, 0, 0, 0]
    assert make_pipeline(OneHotEncoder(), ExactClassifier("dnf:2")).fit(frame, labels).score(frame, labels) == 1
    line = [[0], [1], [2]]
    with pytest.raises(ValueError, match="OneVsRestClassifier"):
        ExactClassifier().fit(line, list("abc"))
    assert OneVsRestClassifier(ExactClassifier("intersection:2")).fit(line, list("abc")).score(line, list("abc")) == 1


@pytest.mark.parametrize("model", ["3-node", "intersection:3", "dnf:2", "parity"])
@pytest.mark.parametrize("labels", [[0, 1, 1, 0], [1, -1, -1, 1], ["even", "odd", "odd", "even"]])
def test_every_model_fits_xor(model, labels):
    assert ExactClassifier(model).fit(SQUARE, labels).predict(SQUARE).tolist() == labels


@pytest.mark.parametrize("X", [[[2**60], [2**60 + 1]], [[0.3], [0.1 + 0.2]], [[0.0], [5e-324]], [[1e308], [1.1e308]]])
def test_prediction_is_exact(X):
    assert ExactClassifier().fit(X, [0, 1]).predict(X).tolist() == [0, 1]


@pytest.mark.parametrize("timeout", [1e-9, 0.5])
def test_stopping_short_is_said_plainly(timeout):
    X, y = noisy(300, 12, 3)
    with pytest.warns(ConvergenceWarning, match="stopped short of the optimum: ran out of time"):
        classifier = ExactClassifier(timeout=timeout).fit(X, y)
    assert (
        not classifier.optimal_ and classifier.lower_bound_ < classifier.errors_ == (classifier.predict(X) != y).sum()
    )


def test_scikit_learn_is_an_extra():
    code = "import sys; sys.modules['sklearn'] = None; from hardcheck import ExactClassifier; ExactClassifier()"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "InputError: this needs scikit-learn" in ran.stderr
