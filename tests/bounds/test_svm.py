from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq
from sklearn.svm import LinearSVC

import hardcheck
from hardcheck.bounds import kernel_svm, svm

KERNELS = {
    "dot": lambda dot, dist: dot,
    "(1 + dot/3)^3": lambda dot, dist: (1 + dot / 3) ** 3,
    "(1 + dist/2)^-1": lambda dot, dist: 1 / (1 + dist / 2),
}


def problem(seed, n=24):
    """Small entries, so that points repeat and the matrices are singular."""
    random = np.random.default_rng(seed)
    inputs = random.integers(-2, 3, (n, 3)) / 2
    return inputs, np.where(inputs[:, 0] * (1 + inputs[:, 1]) + random.normal(0, 0.4, n) > 0, 1, -1)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kernel", KERNELS)
def test_against_scikit_learn(kernel, seed):
    (inputs, labels), t = problem(seed), 0.02
    machine = kernel_svm(inputs, labels, kernel=kernel, penalty=t)
    values, vectors = np.linalg.eigh(KERNELS[kernel](inputs @ inputs.T, ((inputs[:, None] - inputs) ** 2).sum(axis=2)))
    features, box = vectors * np.sqrt(values.clip(0)), 1 / (2 * len(labels) * t)
    peer = LinearSVC(loss="hinge", fit_intercept=False, C=box, tol=1e-9, max_iter=10**6, random_state=0)
    fitted = peer.fit(features, labels).decision_function(features)
    assert [float(machine(x)) for x in inputs] == pytest.approx(fitted, abs=1e-5)
    objective = np.maximum(0, 1 - labels * fitted).mean() + t * (peer.coef_**2).sum()
    assert float(machine.objective) == pytest.approx(objective, abs=1e-6)
    assert f"is {machine.objective}," in hardcheck.certify(machine.certificate).summary


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_answer_does_not_rest_on_the_floats(monkeypatch, kernel):
    expected = kernel_svm(*problem(0), kernel=kernel, penalty="1/50").objective
    monkeypatch.setattr(svm, "_proposal", lambda signed, box: [box * fmpq(i % 3, 2) for i in range(signed.nrows())])
    assert kernel_svm(*problem(0), kernel=kernel, penalty="1/50").objective == expected


def test_extreme_data():
    assert kernel_svm([[0], [0]], [1, -1], penalty=1).objective == 1
    assert kernel_svm([[10**400]], [1], penalty=1).objective == Fraction(1, 10**800)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"kernel": "exp(dot)"}, "rational"),
        ({"kernel": "dot + dist"}, "either"),
        ({"kernel": lambda a, b: a @ b.T}, "text"),
        ({"kernel": "dist"}, "not positive semidefinite"),
        ({"kernel": "1/dist"}, "no value"),
        ({"kernel": "dot^101"}, "limit"),
        ({"labels": [1, 0]}, "1 or -1"),
        ({"labels": [1]}, "a label for each row"),
        ({"inputs": [[1], [1, 2]]}, "a label for each row"),
        ({"inputs": [1, 2]}, "a label for each row"),
        ({"inputs": [], "labels": []}, "a label for each row"),
        ({"penalty": 0}, "above 0"),
    ],
)
def test_bad_input(changes, message):
    with pytest.raises(hardcheck.InputError, match=message):
        kernel_svm(**{"inputs": [[1], [2]], "labels": [1, -1], "penalty": 1} | changes)
