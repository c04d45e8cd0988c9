"""Certificates and steps that the kernel once accepted, or would accept without one of its guards."""

import time

import pytest

from hardcheck.kernel.algebra.logic import conclude
from hardcheck.kernel.algebra.polynomial import ONE, ZERO, as_term
from hardcheck.kernel.algebra.terms import bind, inverse, only_atom, variable
from hardcheck.kernel.evidence import Rejected, envelope
from hardcheck.kernel.identity import operators
from hardcheck.kernel.replay import replay
from hardcheck.language.reader import read_statement
from hardcheck.prover.encoding import encode
from hardcheck.prover.pipeline import decide
from hardcheck.prover.proof.search import prove

K, J, X = variable("integer", "k"), variable("integer", "j"), variable("real", "x")
k, x = as_term(K), as_term(X)


def num(value):
    return ["num", str(value)]


def var(name):
    return ["var", name]


def by_algebra(statement, kind="proof", **more):
    """Its steps show 0 = 0, and 1 > 0."""
    steps = {"terms": [["+"], ["+", [1]]], "steps": [["combine", ["=", 0], []], ["combine", [">", 1], []]]}
    stored = encode(read_statement(statement)) if isinstance(statement, str) else statement
    return envelope(kind, version=2, statement=stored, **steps, **more)


@pytest.mark.parametrize("order", ["n", "101"])
def test_the_power_rule_is_not_for_an_exponent_that_varies(order):
    text = f"diff(x^x, x, {order}) = ff(x, {order})*x^(x - {order}) for x in (0, oo), n in 0.."
    attempt = prove(read_statement(text), deadline=time.monotonic() + 60)
    assert attempt.certificate is None and "no derivative of symbolic order" in attempt.reason


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("1/2 - t = 1/2 + Omega(t) as t -> 0+", "refuted"),
        ("cos(t) = 1 + Theta(t^2) as t -> 0", "refuted"),
        ("cos(t) = 1 - Theta(t^2) as t -> 0", "proved"),
        ("exp(t) = 1 + Theta(t) as t -> 0", "proved"),
        ("-n = Theta(n) as n -> oo", "proved"),
    ],
)
def test_a_loss_is_no_advantage(text, verdict):
    result = decide(read_statement(text), 60, repairs=False)
    assert (result.verdict, result.certified) == (verdict, True)


def test_the_size_of_a_summand_does_not_depend_on_the_index():
    trace = ["trace", ["Sum", ["eye", var("k")], "k", num(1), num(3)]]
    with pytest.raises(Rejected, match="size of a term depends on k"):
        replay(by_algebra({"relation": ["=", trace, trace], "bindings": []}, witness={}))


def test_a_function_on_a_finite_set_has_no_derivative():
    given = {"f": {"of": ["t"], "value": var("t")}, "x": {"of": [], "value": num(0.5)}}
    forged = by_algebra("diff(f(x), x) = 0 for f: {1/2} -> R, x in {1/2}", "counterexample", witness=given)
    with pytest.raises(Rejected, match="an equation that holds at one point"):
        replay(forged)
    with pytest.raises(Rejected, match="an equation that holds at one point"):
        replay(by_algebra("diff(0*f(x), x) = 0 for f: {1/2} -> R, x in {1/2}", witness=given))


def pole_beside_a_trial():
    """The pole is demanded away only where the index is 5, and the number of successes, which is 0 or 1, equals it."""
    trial = variable("integer", "#0")
    mean = bind("Binomial", trial, bind("Normal", X, bind("Sum", K, inverse(x * x), 5, 5)), 1, ONE / 2)
    return operators.by_parts([(ONE, only_atom(mean))], [trial, X], [ZERO, ZERO], ZERO, ">=")


def pole_inside_a_sum():
    """The outer sum is empty wherever its limit is in the range of the inner one."""
    poles = bind("Sum", J, bind("Sum", K, inverse(x), 0, 1), 2, as_term(variable("integer", "#1")))
    return operators.mean_value(">=", x + (x * x - 1) * poles, X, -ONE, ONE)


@pytest.mark.parametrize("inference", [pole_beside_a_trial, pole_inside_a_sum])
def test_the_index_of_an_opened_sum_is_no_other_variable(inference):
    with pytest.raises(Rejected, match="not fresh"):
        (rule := inference()).given([conclude(need.fact, need.assumptions) for need in rule.needs])


def test_a_law_has_a_name():
    law = ["law", [], [["reals", "", None, None, False, False], num(0)], None]
    with pytest.raises(Rejected, match="0 names"):
        replay(by_algebra({"relation": ["=", num(0), num(0)], "bindings": [law]}, witness={}))
