import math
from itertools import islice

import numpy as np
import pytest

from hardcheck.bounds import kernel_ridge
from hardcheck.bounds.analysis import gaussian_link
from hardcheck.bounds.floats import Piecewise
from hardcheck.bounds.law import link_of
from hardcheck.simulations import kernels, two_layer

PARITY = two_layer.Walsh((("z1*z2", (0, 1), 1.0),))


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("floor(x) + relu(x - 1/2)", lambda x: np.floor(x) + np.maximum(x - 0.5, 0)),
        ("sqrt(abs(x))*cos(pi*x) + 2^x", lambda x: np.sqrt(abs(x)) * np.cos(np.pi * x) + 2**x),
        ("log(1 + x^2) + tanh(x)^2", lambda x: np.log(1 + x * x) + np.tanh(x) ** 2),
    ],
)
def test_links_in_floating_point(text, function):
    x = np.random.default_rng(0).normal(size=(3, 50))
    assert Piecewise.of(gaussian_link(link_of(text)).profile.pieces)(x) == pytest.approx(function(x))


def test_each_ridge_error_is_that_of_a_fit_of_its_own():
    problem, random = kernels.Regression(lambda x: abs(x[:, 0]), "gaussian", 2, 0.5), np.random.default_rng(0)
    (inputs, labels), (test, truth) = problem.draw(random, 600, 9), problem.draw(random, 50, 9)
    errors = dict(kernels.ridge_errors(problem, inputs, labels, test, truth))
    for n in (1, 256, 257, 600):
        predict = kernel_ridge(inputs[:n], labels[:n], kernel=problem.kernel, ridge=0.5 / n)
        assert errors[n] == pytest.approx(np.mean((predict(test) - truth) ** 2) / np.mean(truth**2))


def test_a_kernel_of_too_low_a_degree_reaches_the_limit(monkeypatch):
    monkeypatch.setattr(kernels, "MAX_SAMPLES", 300)
    (run,) = kernels.regress(kernels.Regression(PARITY, "hypercube", 1, 1.0), 6, [0], math.inf)
    assert (run.status, run.samples, run.used) == ("limit", None, 300) and run.reached > 0.9


def test_a_step_of_the_network_follows_the_gradient():
    random = np.random.default_rng(0)
    network, inputs = two_layer._Network(random, 4), two_layer.signs(random, 9, 4).astype(float)
    names = ("inner", "bias", "outer")
    start = {name: getattr(network, name).astype(float) for name in names}
    nudge = {name: 1e-6 * random.normal(size=start[name].shape) for name in names}

    def loss(sign):
        vars(network).update({name: start[name] + sign * nudge[name] for name in names})
        return np.sum(network.residuals(inputs, PARITY(inputs))[0] ** 2) / 2

    slope = loss(1) - loss(0)
    network.step(inputs, PARITY(inputs), 1 / two_layer._WIDTH)
    assert sum(np.sum((start[n] - getattr(network, n)) * nudge[n]) for n in names) == pytest.approx(slope, rel=1e-3)


def test_a_staircase_is_learned_a_term_at_a_time():
    link = two_layer.Walsh((("1", (), 5.0), ("z1", (0,), 2.0), ("z1*z2*z3*z4", (0, 1, 2, 3), -2.0)))
    curve, run = islice(two_layer.train(link, 3, 32, [0], math.inf), 2)
    first, second = (np.array(values) for values in curve["coefficients"].values())
    assert run.samples == curve["samples"][-1] and curve["error"][-1] < 1 / 4 <= min(curve["error"][:-1])
    assert abs(second[np.argmax(first > 1.8)]) < 0.2 and second[-1] < -0.5
