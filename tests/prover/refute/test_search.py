import time
import tomllib
from pathlib import Path

import pytest
from flint import fmpq

from hardcheck.language.reader import read_statement
from hardcheck.prover.refute.report import failure, no_failure
from hardcheck.prover.refute.search import Search
from hardcheck.prover.refute.shrink import shrink

CORPUS = [
    claim
    for name in ("classical", "learning-theory", "traps")
    for claim in tomllib.loads((Path(__file__).parents[2] / "corpus" / f"{name}.toml").read_text())["claim"]
]
PATIENCE = 60


def searched(text, until=lambda search: search.undefined or search.solver_agrees, wide=True):
    search = Search(read_statement(text))
    if wide:
        search.widen()
    search.run(time.monotonic() + PATIENCE, lambda: until(search))
    return search


def smallest(text):
    search, deadline = searched(text), time.monotonic() + PATIENCE
    return failure(search.statement, shrink(search, search.failure, deadline), deadline)


@pytest.mark.parametrize("claim", [c for c in CORPUS if c["expect"] != "proved"], ids=lambda claim: claim["name"])
def test_untrue_claims_of_the_corpora_are_caught(claim):
    search = searched(claim["statement"])
    assert search.failure.verdict == claim["expect"]


@pytest.mark.parametrize("claim", [c for c in CORPUS if c["expect"] == "proved"], ids=lambda claim: claim["name"])
def test_true_claims_of_the_corpora_hold_at_their_first_points(claim):
    search = searched(claim["statement"], lambda search: search.undefined or search.held >= 12, wide=False)
    assert search.held and not (search.failure or search.doubts)


@pytest.mark.parametrize(
    ("text", "point"),
    [
        ("n^2 <= 10^12 for n in 0..", {"n": "1000001"}),
        ("n > -50 for n in Z", {"n": "-50"}),
        ("n < 0 for n in ..3", {"n": "3"}),
        ("n != 123456 for n in 1..123456", {"n": "123456"}),
        ("Mod(2^n, 1000) != 24 for n in 11..", {"n": "110"}),
        ("n < 10^6 + 5 for n in 0.., n > 10^6", {"n": "1000005"}),
        ("u^2 - 109*v^2 != -1 for u in 1.., v in 1..", {"u": "8890182", "v": "851525"}),
        ("37*a - 101*b != 7777 for a in 0..210, b in -100..100, a > 150", {"a": "202", "b": "-3"}),
        ("(x^2 - 3)^2 > 0 for x in R", {"x": "sqrt(3)"}),
        ("x^3 != 2 for x in R", {"x": "2^(1/3)"}),
        ("1/(x^5 - x - 1) != 0 for x in R", {"x": "root(t^5 - t - 1, near 1.16730397826142)"}),
        ("1/(997*x - 13) != 0 for x in R", {"x": "13/997"}),
        ("log(x) != 1 for x in (0, oo)", {"x": "exp(1)"}),
        ("sin(x) < 1 for x in R", {"x": "pi/2"}),
        ("x*y < 1/4 for x in R, y in R, x + y = 1", {"x": "1/2", "y": "1/2"}),
        ("x^2 = 2 for x in {sqrt(2), pi}", {"x": "pi"}),
        ("k < x for x in (0, oo), k in 1..x", {"x": "1", "k": "1"}),
    ],
)
def test_the_smallest_counterexample(text, point):
    assert smallest(text).counterexample == point


def test_both_sides_are_reported():
    assert smallest("E(abs(G)) = 1 for G ~ Normal(0, 1)").values == {"left": "sqrt(2)/sqrt(pi)", "right": "1"}
    close = smallest("Sum(1/k^2, (k, 1, oo)) = 1.644934066848226").values
    assert close["left"] == "about 1.64493406684823" and close["difference"].endswith("e-16")


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("He(n - 2, 0) < n! + 2 for n in 0..", "condition n - 2 >= 0"),
        ("x/(x - 1) != 1 for x in R", "condition x - 1 != 0"),
        ("log(x) < x for x in [0, 1]", "condition x > 0"),
        ("Sum(1/(k - 2), (k, 0, n)) < 9 for n in 0..5", "range of the sum"),
    ],
)
def test_no_value_comes_with_a_way_to_narrow_the_domain(text, advice):
    result = smallest(text)
    assert result.verdict == "undefined" and advice in result.reason


def test_a_point_where_the_proof_stuck_is_tried():
    search = Search(read_statement(f"Mod(3^n, 1000003) != {pow(3, 103086, 1000003)} for n in 0.., m in 0.."))
    search.widen([{"n": fmpq(103086)}])
    search.run(time.monotonic() + PATIENCE, lambda: search.held > 200)
    assert search.refuted.point == {"n": 103086, "m": 0}


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        ("He(n, -x) = (-1)^n*He(n, x) for n in 0..4, x in R", "n in 0..4, and every x, symbolically"),
        ("abs(x + y) <= abs(x) + abs(y) for x in R, y in R", "every x, y, symbolically"),
        ("k <= n for n in 0..3, k in 0..n", "n in 0..3, k in 0..n; 10 points in all"),
        ("cos(pi/7) - cos(2*pi/7) + cos(3*pi/7) = 1/2", "intervals agree to at least 1"),
        ("Q(0, d, 1) = 1 for d in 1..3", "d in 1..3, but for 1 point that could not be evaluated"),
        ("n^2 >= n for n in Z", "Z3 finds no counterexample anywhere, which the kernel has not replayed"),
    ],
)
def test_the_scope_says_what_was_done(text, scope):
    result = no_failure(searched(text), "")
    assert result.verdict == "checked" and scope in result.scope
    assert ("Z3" in result.trusted) == ("Z3" in result.scope)


def test_every_point_of_the_reported_box_was_visited():
    text = "a + b + c > -1000 for a in Z, b in a.., c in 2..a + 20"
    search = searched(text, lambda search: search.sampled and search.sampled.radius >= 10, wide=False)
    assert search.sampled.describe() == "a in -10..10, b in a..a + 10, c in 2..min(12, a + 20)"
    assert search.held == sum(11 * (min(12, a + 20) - 1) for a in range(-10, 11))


def test_intervals_cannot_show_a_strict_inequality_between_equal_numbers():
    assert no_failure(searched("cos(pi/7) - cos(2*pi/7) + cos(3*pi/7) < 1/2"), "").verdict == "unknown"
