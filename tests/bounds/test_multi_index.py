import math
import random
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from numpy.polynomial.hermite_e import hermegauss, hermeval

from hardcheck import InputError
from hardcheck.bounds.analysis import run_analysis
from hardcheck.bounds.law import link_of
from hardcheck.bounds.result import AnalyzeResult, Request


def analysis(link):
    found = {}
    run_analysis(link_of(link), Request("gaussian", None, "constant", *[Fraction(1, 2)] * 5, False), found.update)
    return AnalyzeResult(link, "gaussian", **found)


@pytest.mark.parametrize(
    ("link", "information", "leap"),
    [
        ("z1*z2", 2, 2),
        ("He(2, z1) + He(2, z2)", 2, 2),
        ("z1 + z1*He(3, z2)", 1, 3),
        ("z1 + z2 + z1*z2", 1, 1),
        ("(a + b) + (a - b) + (a + b)*(a - b)", 1, 2),  # The same link in other axes.
        ("He(3, (a + b)/sqrt(2))", 3, 3),
        ("x^3*y - 3*x*y", 4, 4),
        ("tanh(x)*abs(y)", 1, 2),
        ("relu(x + 2*y - 1)", 1, 1),
        ("sign(x*y)", 2, 2),
        ("x + floor(abs(y))", 1, 2),
        ("abs(x)*He(12, y) + He(15, z)", 12, 15),
    ],
)
def test_exponents(link, information, leap):
    result = analysis(link)
    assert (result.information_exponent, result.leap) == (information, leap)


@pytest.mark.parametrize(
    ("link", "function"),
    [
        ("(x - y/2 + 1)^3*x + sqrt(2)*y", lambda x, y: (x - y / 2 + 1) ** 3 * x + 2**0.5 * y),
        ("Sum(He(k, x)*y^k, (k, 1, 2))", lambda x, y: x * y + (x * x - 1) * y * y),
        ("x^2*sin(x - 2*y + 1)", lambda x, y: x * x * np.sin(x - 2 * y + 1)),
        ("cos(x)*exp(y/2) + cos(x + y)", lambda x, y: np.cos(x) * np.exp(y / 2) + np.cos(x + y)),
    ],
)
def test_coefficients_against_quadrature(link, function):
    result, (points, weights) = analysis(link), hermegauss(80)
    x, y, mass = points[:, None], points[None, :], np.outer(weights, weights) / (2 * math.pi)
    assert float(result.energy) == pytest.approx((mass * function(x, y) ** 2).sum())
    for i, j in np.ndindex(5, 5):
        name = "*".join(f"He({k}, {v})" for k, v in ((i, "x"), (j, "y")) if k) or "1"
        truth = (mass * function(x, y) * hermeval(x, [0] * i + [1]) * hermeval(y, [0] * j + [1])).sum()
        assert float(result.coefficients.get(name, 0)) == pytest.approx(truth, abs=1e-8)


def test_the_leap_is_that_of_the_best_order():
    rng = random.Random(0)
    for _ in range(30):
        terms = {
            (rng.randint(1, 3), *(rng.choice((0, 0, 1, 3)) for _ in range(3)))[:: rng.choice((1, -1))] for _ in "1234"
        }
        link = " + ".join("*".join(f"He({k}, x{i})" for i, k in enumerate(term)) for term in terms)

        def largest_step(order):
            return max(
                sum(k for i, k in enumerate(term) if not any(old[i] for old in order[:place]))
                for place, term in enumerate(order)
            )

        assert analysis(link).leap == min(map(largest_step, permutations(terms)))


def test_what_is_beyond_the_listed_degrees_is_left_open():
    # The factor in x has no term below degree 10, and then has one that lets y come second.
    hidden = "(cos(x) - exp(-1/2)*Sum((-1)^k*He(2*k, x)/(2*k)!, (k, 0, 4)))"
    lower, upper = analysis(f"x + He(3, y) + {hidden}*y").leap_bounds
    assert lower <= 1 <= upper
    assert analysis("x + abs(y) - abs(-y)").leap_bounds == (1, None)


@pytest.mark.parametrize(
    ("link", "message"), [("x*y - y*x", "constant"), ("y*exp(x^2)", "square-integrable"), ("log(x + y)", "no value")]
)
def test_bad_links(link, message):
    with pytest.raises(InputError, match=message):
        analysis(link)
