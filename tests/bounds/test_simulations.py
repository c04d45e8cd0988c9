import statistics
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from hardcheck import InputError
from hardcheck.bounds import FiniteClass, Oracle, kernel_ridge, noisy_descent, recover_support

CUBE = list(product((1, -1), repeat=5))
PARITY = [(x, x[3] * x[4]) for x in CUBE]


def agrees(x, y):
    return y * x[3] * x[4]


def test_exact_answers_are_counted():
    oracle = Oracle("STAT", [(0, 1), (1, -1)], masses=[3, 1], tolerance=0.1)
    assert [oracle(lambda x, y: y), oracle(lambda x, y: x), oracle.queries] == [Fraction(1, 2), Fraction(1, 4), 2]


def test_the_adversary_stays_within_the_tolerance_and_near_the_null():
    oracle = Oracle("STAT", PARITY, tolerance=0.25, answers="adversarial")
    assert oracle(agrees) == Fraction(3, 4)
    assert oracle(lambda x, y: agrees(x, y) / 4) == 0
    assert Oracle("STAT", PARITY, tolerance=0.25, answers="adversarial", null=PARITY)(agrees) == 1


def test_the_vstat_tolerance_depends_on_the_mean():
    oracle = Oracle("VSTAT", PARITY, tolerance=0.1, answers="adversarial")
    assert oracle(lambda x, y: agrees(x, y) == 1) == 1 - Fraction(1, 100)
    assert oracle(lambda x, y: agrees(x, y) == 1 == x[0]) == Fraction(1, 2) - Fraction(1, 20)


@pytest.mark.parametrize("options", [{"kind": "Gaussian"}, {"kind": "STAT", "answers": "sampled", "samples": 25}])
def test_random_answers_have_the_right_spread_and_follow_the_seed(options):
    first, second = (Oracle(examples=PARITY, tolerance=0.2, **options) for _ in range(2))
    answers = [first(lambda x, y: y) for _ in range(200)]
    assert statistics.pstdev(answers, 0) == pytest.approx(0.2, rel=0.2)
    assert second(lambda x, y: y) == answers[0]


def test_support_recovery_needs_the_leap_and_respects_the_query_bound():
    oracle = Oracle("CSQ", PARITY, tolerance=0.4, answers="adversarial")
    assert recover_support(oracle, dimension=5, leap=1) == []
    assert oracle.queries == 5
    assert recover_support(oracle, dimension=5, leap=2) == [(3, 4)]
    assert oracle.queries - 5 >= FiniteClass.parities(5, 2).against_random_labels().queries(0.4).value


def test_kernel_ridge_minimises_its_objective():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(8, 3)), random.normal(size=8)
    weights = kernel_ridge(x, y, kernel=lambda a, b: a @ b.T, ridge=0.3)(np.eye(3))
    assert x.T @ (x @ weights - y) / 8 + 0.3 * weights == pytest.approx(np.zeros(3), abs=1e-12)


def test_descent_learns_and_its_junk_flow_does_not():
    run, junk = noisy_descent(CUBE, [x[0] for x in CUBE], steps=200, noise=0.01)
    assert (len(run), run[0], junk[0]) == (201, 1, 1)
    assert run[-1] < 0.05 and junk[-1] > 0.9


def test_the_junk_flow_shares_the_noise_and_clipping_bounds_the_drift():
    run, junk = noisy_descent(CUBE, [x[0] for x in CUBE], steps=50, noise=0.1, clip=1e-12)
    assert run == pytest.approx(junk)


@pytest.mark.parametrize(
    "call",
    [
        lambda: Oracle("SQ", PARITY, tolerance=1),
        lambda: Oracle("STAT", [], tolerance=1),
        lambda: Oracle("STAT", PARITY, tolerance=1, answers="sampled"),
        lambda: Oracle("Gaussian", PARITY, tolerance=1, answers="adversarial"),
        lambda: Oracle("STAT", PARITY, tolerance=1)(lambda x, y: 2),
        lambda: Oracle("VSTAT", PARITY, tolerance=1)(lambda x, y: y),
        lambda: recover_support(Oracle("STAT", PARITY, tolerance=1), dimension=5, leap=1),
        lambda: noisy_descent(CUBE, [1], steps=1, noise=1),
    ],
)
def test_bad_input(call):
    with pytest.raises(InputError):
        call()
