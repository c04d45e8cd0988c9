"""Chains, estimates, objects and exact zeros, from the statement to the replayed certificate."""

import json
import lzma
import time
import tomllib
from pathlib import Path

import pytest

from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.identity.checker import RULES
from hardcheck.kernel.identity.table import TABLE
from hardcheck.kernel.replay import replay
from hardcheck.kernel.treejson import decode
from hardcheck.kernel.witness import Formula
from hardcheck.language.reader import read_expression, read_statement
from hardcheck.prover import versions
from hardcheck.prover.attempts import refutation
from hardcheck.prover.pipeline import decide
from hardcheck.prover.proof import search as proof_search
from hardcheck.prover.recall import recall, remember
from hardcheck.prover.refute.search import Search
from hardcheck.runtime.results import point_text

TESTS = Path(__file__).parents[1]
NEAR_MISSES = {
    claim["name"]: claim["statement"]
    for name in ("analysis", "objects")
    for claim in tomllib.loads((TESTS / "corpus" / f"{name}.toml").read_text())["claim"]
    if claim["expect"] == "refuted"
}


def decided(text, seconds=60, repairs=False):
    statement = read_statement(text)
    result = decide(statement, seconds, repairs=repairs)
    assert result.certified == (result.certificate is not None)
    if result.certificate:
        established = replay(json.loads(json.dumps(result.certificate)))
        assert (established.establishes, established.statement) == (result.verdict, statement)
    return result


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_each_near_miss_is_refuted(name):
    result = decided(NEAR_MISSES[name])
    assert result.verdict == "refuted" and (result.certified or any("Arb" in item for item in result.trusted))


def test_a_chain_has_a_verdict_for_each_link_and_one_certificate():
    result = decided("0 <= x^2 <= x^2 + 1 <~ x^2 + 2 for x in R")
    assert result and [link.verdict for link in result.links] == ["proved"] * 3
    assert result.to_json()["links"][2]["constant"] == "1"
    with pytest.raises(Rejected):
        replay({**result.certificate, "steps": []})


def test_the_verdict_of_a_chain_is_the_worst():
    result = decided("0 <= x^2 <= x <= 1/x for x in [0, 2]")
    assert [link.verdict for link in result.links] == ["proved", "refuted", "refuted"]
    assert (result.verdict, result.certificate["link"], result.counterexample) == ("refuted", 1, {"x": "2"})
    with pytest.raises(Rejected):
        replay({**result.certificate, "link": 0})


def test_a_chain_with_a_link_that_is_not_proved_is_not_proved():
    result = decided("0 <= n <= n + indicator(Mod(2^n, n) = 3) = n for n in 1..", seconds=0.6)
    assert result.verdict in ("checked", "unknown") and not result.certified and "link" in result.reason


def test_an_estimate_states_its_constant():
    assert decided("(x + y)^2 <~ x^2 + y^2 for x in R, y in R").constant == "2"


@pytest.mark.parametrize(
    ("text", "point"),
    [
        ("x <~ x^2 for x in (0, 1]", "x = 1/(C + 2)"),
        ("x + 1 <~ x for x in [0, 1]", "x = 0"),
        ("norm(x, 1) <~ norm(x) for d in 1.., x in R^d", "d = "),
        ("limit(g^n, n, oo) = 0 for g in [0, 1]", "g = 1"),
        ("a(n) <= 1 for n in 0.., a: Z -> R, a(0) = 1, all(a(t + 1) = a(t)/2 + 1 for t in 0..)", "n = 1, a = t -> "),
        ("norm(grad(f, v)) <= 2 for v in R^2, f: R^2 -> R, smooth(f, 3), strongly_convex(f, 1)", "v = ["),
        ("norm(x, 1) <= 4*norm(x) for d in 1.., x in R^d", "d = "),
        ("dot(x, x) >= 1 for x in R^100", "x = i -> 0"),
        ("dot(x, x) > 0 for d in 0.., x in (0, 1)^d", "d = 0"),
        ("tanh(10^6) = 1", ""),
        ("sin(x) != 1/3 for x in R", "x = asin(1/3)"),
        ("(exp(x) - 3)^2 > 0 for x in R", "x = log(3)"),
        ("E(X^2) = E(X)^2 for X ~ Law({0, 1})", "X = [("),
        ("inverse(2*A) = 2*inverse(A) for A in R^(2, 2), invertible(A)", "A = [["),
        ("a(1) <= a(0) for a: Z -> {0, 1}", "a = {"),
    ],
)
def test_a_counterexample_may_be_any_formula(text, point):
    result = decided(text)
    assert (result.verdict, result.certified) == ("refuted", True)
    assert point_text(result.counterexample).startswith(point)


@pytest.mark.parametrize(
    ("claim", "true"),
    [
        ("inverse(A) = [[-2, 1], [3/2, -1/2]]", True),
        ("inverse(A) = [[-2, 3/2], [1, -1/2]]", False),
        ("indicator(invertible(A)) = 1", True),
        ("indicator(invertible(A - [[0, 0], [0, -2]])) = 0", True),
        ("inverse(A - [[0, 0], [0, -2]]) = A", None),
    ],
)
def test_the_kernel_inverts_a_given_matrix(claim, true):
    witness = {"A": Formula(read_expression("[[1, 2], [3, 4]]"))}
    refuted = refutation(read_statement(f"{claim} for A in R^(2, 2)"), witness, time.monotonic() + 5)
    assert (refuted is not None) == (true is False)


def test_a_change_of_sign_refutes_and_says_what_it_trusts():
    result = decided("cos(x) != x for x in R")
    assert (result.verdict, result.counterexample) == ("refuted", {"x": "about 0.739085133215161"})
    assert "the intermediate value theorem" in result.trusted


@pytest.mark.parametrize(
    "text",
    [
        "floor(x) + sin(x)/9 != 1/2 for x in [-2, 2]",
        "sign(cos(x) - x + 1/9)*(2 + sin(x)) != 1 for x in [0, 1/2]",
        "1/(cos(x) - x) != 0 for x in [0, 2], abs(cos(x) - x) > 1/10^40",
    ],
)
def test_a_jump_is_no_root(text):
    search = Search(read_statement(text))
    search.glance(0.05, time.monotonic() + 60)
    search.widen()
    search.glance(0.4, time.monotonic() + 60)
    assert search.held and not search.failure


def test_a_limit_that_only_looks_false_gets_no_verdict(monkeypatch):
    monkeypatch.setattr(proof_search, "disprove", lambda *_: proof_search.Attempt())
    result = decided("limit(Sum(1/k^2, (k, 1, n)), n, oo) = 1", seconds=8)
    assert result.verdict == "unknown" and "looks false" in result.reason


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("limit(sin(t)/t, t, 0) = 1", "checked"),
        ("limit(sin(t)/t, t, 0) = 0", "refuted"),
        ("limit(1/t, t, 0) = oo", "refuted"),
        ("limit(sin(x), x, oo) = 0", "unknown"),
        ("log(n!) = n*log(n) - n + log(n)/2 + O(1) as n -> oo", "checked"),
        ("log(n!) = n*log(n) - n + O(1) as n -> oo", "refuted"),
        ("-x^2 <= 1 + o(1) as x -> oo", "checked"),
        ("x^a = o(x) as x -> oo for a in {1/2, 1}", "refuted"),
        ("x*sin(x) = Theta(x) as x -> oo", "unknown"),
    ],
)
def test_without_the_prover_an_expansion_may_decide(monkeypatch, text, verdict):
    for name in ("prove", "disprove"):
        monkeypatch.setattr(proof_search, name, lambda *_, **__: proof_search.Attempt())
    result = decided(text)
    assert (result.verdict, result.certified) == (verdict, False)


@pytest.mark.parametrize(("limit", "cause"), [("abs(t)/t", "its two sides differ"), ("1/t^2", "it is infinite")])
def test_a_limit_may_have_no_value(limit, cause):
    result = decided(f"limit({limit}, t, 0) = 1")
    assert result.verdict == "undefined" and cause in result.reason


def test_deep_nests_of_abs_are_no_harder_to_refute():
    assert decided("abs(2*" * 30 + "x" + " - 1)" * 30 + " <= 1 for x in [0, 1.001]").verdict == "refuted"


def test_what_looks_false_at_one_point_is_not_checked(monkeypatch):
    for name in ("prove", "disprove"):
        monkeypatch.setattr(proof_search, name, lambda *_, **__: proof_search.Attempt())
    assert decided("limit(a*sin(x), x, oo) = 0 for a in {0, 1}").verdict == "unknown"


def test_a_proof_about_objects_has_a_witness():
    certificate = decided("dot(u, u) > 0 for d in 1.., u in R^d, dot(u, u) = 1").certificate
    assert certificate["version"] == 2
    with pytest.raises(Rejected):
        replay(
            {**certificate, "witness": {**certificate["witness"], "u": {"of": [], "value": ["array", ["num", "0"]]}}}
        )


def test_hypotheses_that_nothing_meets_give_no_verdict():
    assert decided("norm(u) = 7 for d in 1.., u in R^d, norm(u) < 0", seconds=0.5).verdict == "unknown"


def test_what_is_not_proved_is_checked_on_instances(monkeypatch):
    monkeypatch.setattr(proof_search, "prove", lambda *_, **__: 1 / 0)
    result = decided("dot(x, A*x) >= 0 for n in 1.., A in R^(n, n), x in R^n, psd(A)", seconds=0.5)
    assert result.verdict == "checked" and "instances that meet the hypotheses, with 1 <= n <= " in result.scope
    assert "broke down" in result.reason


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("co-coercivity-without-convexity", "with the hypothesis convex(f)"),
        ("exp-quadratic-range-too-wide", "only for x in (-oo, 1.79]"),
        ("log-below-root-rounded-down", "0.7358 in place of 0.7357"),
    ],
)
def test_repairs(name, change):
    assert decided(NEAR_MISSES[name], repairs=True).repairs[0]["change"] == change


@pytest.mark.parametrize("text", ["0 <= x^2 <~ 2*x^2 for x in R", "dot(u, u) = 1 for u in R^2"])
def test_a_cached_certificate_gives_the_same_answer(text):
    class Cache(dict):
        store, load = dict.__setitem__, dict.__getitem__

    cache, result = Cache(), decided(text)
    remember(cache, "key", result)
    again = recall(cache, "key", read_statement(text))
    assert (again.verdict, again.counterexample) == (result.verdict, result.counterexample)
    assert [link.constant for link in again.links] == [link.constant for link in result.links]


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("counterexample", "is false at f = x -> -x^2, X = [(1, 1/2), (0, 1/2)]"),
        ("counterexample-estimate", "is false at x = 1/(C + 2), for each constant C"),
        ("proof-chain", "<~ holds with the constant 1"),
    ],
)
def test_stored_samples(name, ending):
    assert replay(json.loads((TESTS / "samples" / f"{name}.json").read_text())).summary.endswith(ending)


def test_what_the_first_release_wrote_is_of_version_1():
    with lzma.open(TESTS / "samples" / "version-1" / "certificates.jsonl.xz", "rt") as lines:
        stored = [json.loads(line)["certificate"] for line in lines]
    stored = [each for each in stored if each["kind"] in ("proof", "point")]
    assert {versions.versioned(each, decode(each["statement"]))["version"] for each in stored} == {1}
    steps = [step for each in stored for step in each.get("steps", ())]
    assert {step[0] for step in steps} == versions.RULES < RULES.keys()
    assert {step[1] for step in steps if step[0] == "axiom"} == versions.AXIOMS < TABLE.keys()
    assert {term[0] for each in stored for term in each.get("terms", ())} == versions.HEADS


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ("Sum(k, (k, 1, n)) = n*(n + 1)/2 for n in 0..", 1),
        ("x^2 > 0 for x in R", 1),
        ("erf(x) > 0 for x in R", 2),
        ("E(X) = 0 for X ~ Rademacher", 2),
        ("cos(x) >= 1 - x^2/2 for x in R", 2),
    ],
)
def test_a_certificate_has_the_least_version_that_replays_it(text, version):
    assert decided(text).certificate["version"] == version
