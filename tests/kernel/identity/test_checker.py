"""What a statement must be shown to satisfy, and how a certificate is read."""

import copy
import json
from pathlib import Path

import pytest

from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.identity.checker import check_proof
from hardcheck.kernel.identity.translate import translate
from hardcheck.kernel.replay import replay
from hardcheck.language.reader import read_statement
from hardcheck.prover.encoding import encode

SAMPLE = json.loads((Path(__file__).parents[2] / "samples" / "proof.json").read_text())
DOMAIN = "for x in R, y in R, n in Z, s in {0, 1}, G ~ Normal(0, 1)"


def zero_is_zero(text, terms=(), steps=()):
    """A certificate whose last step shows 0 = 0, which is all that the claim of a statement like 0*f = 0 needs."""
    return {
        "statement": encode(read_statement(text)),
        "terms": [["+"], *terms],
        "steps": [*steps, ["combine", ["=", 0], []]],
    }


def test_the_stored_sample_replays():
    established = replay(SAMPLE)
    assert established.establishes == "proved"
    assert established.statement == read_statement("E(He(n, x + G)) = x^n for n in 0.., x in R, G ~ Normal(0, 1)")
    assert [each.split(",")[0] for each in established.trusted] == [
        "the kernel's table of definitions",
        "the kernel's rules of differentiation",
        "Stein's rule for Normal",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "E(He(n, x + G)) = x^n + 1 for n in 0.., x in R, G ~ Normal(0, 1)",
        "E(He(n, x + G)) = x^n for n in 0.., x in R, G ~ Normal(1, 1)",
    ],
)
def test_a_proof_of_another_statement_is_rejected(text):
    with pytest.raises(Rejected, match="no step proves"):
        check_proof({**copy.deepcopy(SAMPLE), "statement": encode(read_statement(text))})


def test_what_is_defined_everywhere_needs_no_further_step():
    assert check_proof(zero_is_zero(f"0*(x^2 + abs(y)^3 + 2^x + E(x*G^3)) = 0 {DOMAIN}"))


@pytest.mark.parametrize(
    "part",
    [
        *("1/x", "Mod(x, y)", "tan(x)", "gamma(x)", "sqrt(x)", "log(x^2)", "x^n", "x^(1/2)", "0^x", "(-1)^x"),
        *("n!", "(n^2/2)!", "factorial2(n)", "binomial(n, x)", "rf(x, n)", "ff(x, n)", "He(n, x)", "Q(0, 1, x)"),
        *("Sum(k, (k, 0, x))", "Sum(1/k, (k, 0, n))", "Product(k, (k, n/2, n))", "Sum(1/k, (k, 1, oo))"),
        *("Sum(x^k, (k, 0, oo))", "Sum(0, (k, x, oo))", "Integral(1/t, (t, 0, 1))", "Integral(1/t, (t, 1, -1))"),
        *("Integral(1, (t, 0, oo))", "Integral(exp(t), (t, -oo, oo))", "E(exp(G^2))", "E(1/G)"),
        *("Sum(k!/2^k, (k, 0, oo))", "Sum(harmonic(k), (k, 1, oo))", "Sum(k^k/k^2, (k, 1, oo))", "diff(abs(s), s)"),
        *("Sum(2^(k^2)/4^k, (k, 0, oo))", "Sum((-1)^k, (k, 0, oo))", "Sum(2^k/gamma(x*k), (k, 1, oo))"),
        *("diff(abs(x), x)", "diff(sqrt(x^2), x)", "diff(0*sqrt(-x^2), x)", "diff(x, x, n)"),
    ],
)
def test_what_lacks_a_value_is_rejected_even_when_multiplied_by_zero(part):
    with pytest.raises(Rejected, match="has a value"):
        check_proof(zero_is_zero(f"0*{part} = 0 {DOMAIN}"))


@pytest.mark.parametrize("binding", ["z in [0, 1/x]", "1/x > 0", "Z ~ SphereCoord(n)", "B ~ Binomial(3, x)"])
def test_bindings_must_have_values_too(binding):
    with pytest.raises(Rejected, match="has a value"):
        check_proof(zero_is_zero(f"0 = 0 {DOMAIN}, {binding}"))


@pytest.mark.parametrize(
    ("part", "reason"),
    [
        ("Product(1, (k, 0, oo))", "infinite limit"),
        ("diff(0*Sum(1, (k, 0, floor(x))), x)", "depends on the variable of diff"),
        ("diff(E(x*G), x)", "no derivative of an integral"),
        ("diff(floor(x), x)", "smooth or integrable"),
        ("diff(sin(x), x, n)", "symbolic order"),
        ("diff(exp(x^2), x, n)", "symbolic order"),
        ("E(exp(G^3))", "grow too fast"),
        ("E(exp(exp(G)))", "not a polynomial"),
        ("E((1 + G^2)^(G^2))", "both vary"),
    ],
)
def test_what_the_kernel_has_no_rule_for(part, reason):
    with pytest.raises(Rejected, match=reason):
        translate(read_statement(f"{part} = 0 {DOMAIN}"))


def test_no_derivative_through_the_mean_of_a_normal():
    with pytest.raises(Rejected, match="Normal with this mean"):
        translate(read_statement("E(diff(G*mu, mu)) = 0 for mu in R, G ~ Normal(mu, 1)"))


@pytest.mark.parametrize(
    ("terms", "steps", "reason"),
    [
        ([["sin", -1]], [], "negative"),
        ([["sin", 0, 0]], [], "wrong number of arguments"),
        ([["no-such-head", 0]], [], "unknown function"),
        ([["real", 1]], [], "not text"),
        ([["pi"], ["Normal", 1, 0]], [], "only a variable can be bound"),
        ([["real", "x"], ["+", [2, 1]], ["Normal", 2, 0]], [], "expected an atom"),
    ],
)
def test_malformed_entries(terms, steps, reason):
    with pytest.raises(Rejected, match=reason):
        check_proof(zero_is_zero("0 = 0", terms, steps))


def test_a_step_cannot_use_itself():
    certificate = {**SAMPLE, "steps": [["cut", 0, []], *SAMPLE["steps"]]}
    with pytest.raises(Rejected, match="malformed"):
        replay(certificate)


def test_an_open_induction_hypothesis_proves_nothing():
    terms = [["integer", "n"], ["+", [1, 1], [1]], ["+", [1, 1], [-1]]]
    steps = [["hypothesis", ["=", 2], [], 1, [[1, 3]]]]
    with pytest.raises(Rejected, match="no step proves"):
        check_proof(zero_is_zero("n = 0 for n in 1..", terms, steps))
