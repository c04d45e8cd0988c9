import math
import runpy
from pathlib import Path

import numpy as np
import pytest

from hardcheck.bounds.analysis import gaussian_link
from hardcheck.bounds.law import link_of
from hardcheck.simulations import neuron
from hardcheck.simulations.objectives import OBJECTIVES, Objective
from hardcheck.simulations.plan import single_index
from hardcheck.simulations.result import Run, fit_exponent

PLAIN = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "simulations.py"))


def link(text):
    return single_index(gaussian_link(link_of(text)))


def agree(left, right):
    """Whether the means of two samples are within four standard errors."""
    return abs(np.mean(left) - np.mean(right)) < 4 * math.sqrt(np.var(left) / len(left) + np.var(right) / len(right))


@pytest.mark.parametrize("method", OBJECTIVES)
def test_the_gradient_is_the_closed_form(method):
    d, random = 12, np.random.default_rng(0)
    (y, a), s = random.normal(size=(2, 50)), random.chisquare(d - 1, 50)
    found = OBJECTIVES[method](link("2*He(3, x) + 7"), d).pull(y, a, s)
    assert found == pytest.approx(PLAIN["pull"](method, d, y, a, s + a * a), rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("method", OBJECTIVES)
def test_a_step_has_the_law_of_the_plain_loop(method):
    d, rate, batch, count, target = 6, 0.2, 5, 4000, link("He(3, x)")
    objective, random = OBJECTIVES[method](target, d), np.random.default_rng(0)
    drawn = neuron._draw(random, count, batch, d, objective.radial)
    ours = neuron.step(target, rate, np.full(count, d**-0.5), neuron.responded(objective, drawn))
    theirs = np.array([PLAIN["plain_loop"](method, d, rate, batch, random, batch)[1] for _ in range(count)])
    assert agree(ours, theirs) and agree(ours**2, theirs**2)


@pytest.mark.parametrize("method", OBJECTIVES)
def test_runs_need_as_many_samples_as_the_plain_loop(method):
    d, target, random = 8, link("He(3, x)"), np.random.default_rng(0)
    plan = neuron.schedule(target, OBJECTIVES[method](target, d), d)
    ours = [run.samples for run in neuron.descend(target, method, d, range(100), math.inf)]
    theirs = [PLAIN["plain_loop"](method, d, plan.rate, plan.batch, random, math.inf)[0] for _ in range(30)]
    assert agree(np.log(ours), np.log(theirs))


def test_the_squared_norm_of_a_sum_has_its_mean_and_variance():
    d, random = 6, np.random.default_rng(0)
    *_, rest, cosines = neuron._draw(random, 20_000, 7, d, radial=True)
    ours, truth = neuron._squared_sum(rest, cosines), 7 * random.chisquare(d - 2, 20_000)
    assert agree(ours, truth) and agree(ours**2, truth**2)


@pytest.mark.parametrize("method", OBJECTIVES)
@pytest.mark.parametrize("text", ["relu(x)", "-He(3, x)", "He(4, x)", "x^2*exp(-x^2)"])
def test_the_signal_is_the_mean_gradient(text, method):
    d, m, target, random = 10, 0.45, link(text), np.random.default_rng(0)
    objective = OBJECTIVES[method](target, d)
    a, b, rest, _ = neuron._draw(random, 1, 100_000, d, radial=True)
    across = math.sqrt(1 - m * m)
    along = (objective.pull(target(m * a + across * b), a, b * b + rest) * b)[0]
    assert agree(along, [across * objective.signal(np.array(m))])


def test_exponents_are_ordered_as_the_theory_says():
    def exponent(text, method):
        target = link(text)
        return fit_exponent([r for d in (16, 32, 64) for r in neuron.descend(target, method, d, range(5), math.inf)])[0]

    steep = exponent("He(3, x)", "sgd")
    assert steep > 0.4 + max(exponent("x", "sgd"), exponent("He(3, x)", "smoothed"), exponent("He(3, x)", "harmonic"))


def test_a_run_does_not_depend_on_its_company():
    target = link("He(3, x)")
    assert next(neuron.descend(target, "smoothed", 9, [3], math.inf)) in neuron.descend(
        target, "smoothed", 9, range(5), math.inf
    )


@pytest.mark.parametrize(("pull", "deadline", "status"), [(1e300, math.inf, "diverged"), (1, 0, "timeout")])
def test_a_run_that_fails_says_so(monkeypatch, pull, deadline, status):
    monkeypatch.setitem(
        OBJECTIVES, "sgd", lambda f, d: Objective(lambda a, s: (0 * a, a**0 * pull * pull), f.signal, False)
    )
    with np.errstate(all="ignore"):
        (run,) = neuron.descend(link("x"), "sgd", 1000, [0], deadline)
    assert (run.status, run.samples) == (status, None) and run.used > 0


def test_a_run_that_gets_nowhere_is_stalled(monkeypatch):
    monkeypatch.setitem(OBJECTIVES, "sgd", lambda f, d: Objective(lambda a, s: (0 * a, a), f.signal, False))
    assert next(neuron.descend(link("x"), "sgd", 1000, [0], math.inf)).status == "stalled"


def test_the_fit_leaves_out_dimensions_where_only_the_lucky_succeeded():
    runs = [Run(d, 0, d * d) for d in (2, 4, 8)] + [Run(16, 0, 5), Run(16, 1)]
    assert fit_exponent(runs) == (2, 0)
    assert fit_exponent(runs[:2]) == (2, None) and fit_exponent(runs[2:]) == (None, None)
    points = [(1, 1), (1, 100), (10, 10), (10, 1000)]
    assert fit_exponent([Run(d, 0, samples) for d, samples in points]) == (1, round(math.sqrt(2), 3))
