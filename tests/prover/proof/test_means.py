"""Proofs about arbitrary laws and random vectors. Each is replayed by the kernel."""

import tomllib
from pathlib import Path

import pytest

from hardcheck.kernel.identity.translate import translate
from hardcheck.language.reader import read_statement
from hardcheck.prover.proof.notation import condition_text

ROOT = Path(__file__).parents[3]


def claims(path):
    return tomllib.loads(path.read_text(encoding="utf-8"))["claim"]


CORPUS = [
    claim for claim in claims(ROOT / "tests/corpus/objects.toml") if claim["x-area"] in ("laws", "random-vectors")
]
SCRIPTS = {claim["name"]: claim.get("proof") for claim in claims(ROOT / "identities/parities.toml")}


@pytest.mark.parametrize("claim", [each for each in CORPUS if each["expect"] == "proved"], ids=lambda c: c["name"])
def test_the_corpus_is_proved(attempt, claim):
    assert attempt(claim["statement"], SCRIPTS.get(claim["name"])).certificate


@pytest.mark.parametrize(
    "text",
    [
        "abs(E(X)) <= E(abs(X)) for X ~ Law(R)",
        "E((X - E(X))^2) = E(X)*(1 - E(X)) for X ~ Law({0, 1})",
        "E(log(X)) <= log(E(X)) for X ~ Law((0, oo))",
        "E(1/X) >= 1/E(X) for X ~ Law((0, oo))",
        "E(L*log(L)) <= E(L^2) - 1 for L ~ Law((0, oo)), E(L) = 1",
        "(E(X*Y) - E(X)*E(Y))^2 <= (E(X^2) - E(X)^2)*(E(Y^2) - E(Y)^2) for (X, Y) ~ Law(R^2)",
        "f(E(X)) >= E(f(X)) for f: R -> R, X ~ Law(R), concave(f)",
        "f(E(X)) <= E(f(X)) for d in 1.., f: R^d -> R, X ~ Law(R^d), convex(f), differentiable(f)",
        "norm(E(X))^2 <= E(norm(X)^2) for d in 1.., X ~ Law(R^d)",
        "E(indicator(X - E(X) >= t)) <= E((X - E(X))^2)/(E((X - E(X))^2) + t^2) for t in (0, oo), X ~ Law(R)",
        "E(indicator(abs(Sum(X[i], (i, 1, n))/n - E(X[1])) >= t)) <= E((X[1] - E(X[1]))^2)/(n*t^2)"
        " for n in 1.., t in (0, oo), X ~ Law(R)^n",
        "E(indicator(Sum(X[i], (i, 1, n))/n - E(X[1]) >= t)) <= exp(-2*n*t^2)"
        " for n in 1.., t in (0, oo), X ~ Law([0, 1])^n",
        "E(indicator(X >= t)) <= exp(-t^2/2) for t in (0, oo), X ~ Law(R), all(E(exp(l*X)) <= exp(l^2/2) for l in R)",
        "E(indicator(max(X[i] for i in 1..n) >= t)) <= Sum(E(indicator(X[i] >= t)), (i, 1, n))"
        " for n in 1.., t in R, X ~ Law(R^n)",
        "E(Sum(T[i], (i, 1, n))) = n/r for n in 1.., r in (0, oo), T ~ Exponential(r)^n",
        "E(abs(X))^3 <= E(abs(X)^3) for X ~ Law(R)",
        "E(indicator(Sum(X[i], (i, 1, n)) <= (1 - t)*n*p)) <= exp(-n*p*t^2/2)"
        " for n in 1.., p in (0, 1), t in (0, 1), X ~ Bernoulli(p)^n",
        "E(exp(dot(u, G) - norm(u)^2/2)*dot(v, G)) = dot(u, v) for d in 1.., u in R^d, v in R^d, G ~ Normal(0, 1)^d",
        "E(norm(G)) <= sqrt(d) for d in 1.., G ~ Normal(0, 1)^d",
        "E(relu(dot(u, G))^2) = norm(u)^2/2 for d in 1.., u in R^d, G ~ Normal(0, 1)^d",
        "E(dot(w, v)^2) = 1/d for d in 1.., w ~ Sphere(d), v ~ Sphere(d)",
    ],
)
def test_the_textbook_is_proved(attempt, text):
    assert attempt(text).certificate


@pytest.mark.parametrize(
    "text",
    [
        "E(X*Y) = E(X)*E(Y) for (X, Y) ~ Law(R^2)",
        "E(X[1]*X[2]) = E(X[1])^2 for X ~ Law(R^2)",
        "E(X) = E(Y) for X ~ Law(R), Y ~ Law(R)",
        "E(X[i]*X[j]) = E(X[1])^2 for n in 1.., i in 1..n, j in 1..n, X ~ Law(R)^n",
        "E(indicator(X >= t)) <= E(X)/t for t in (0, oo), X ~ Law(R), E(X) >= 0",
        "E(X^2) <= E(X)^2 for X ~ Law(R)",
        "E(w[1]^4) = 3/d^2 for d in 2.., w ~ Sphere(d)",
        "E(exp(T[1])) >= 0 for T ~ Exponential(1)^2",
        "E(exp(G[1]^2)) >= 0 for G ~ Normal(0, 1)^2",
    ],
)
def test_what_is_false_or_has_no_value_is_not_proved(attempt, text):
    assert not attempt(text, seconds=2).certificate


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("E(indicator(Y^2 >= t)) <= E(Y^2)/t for t in (0, oo), Y ~ Law(R)", "use markov-inequality with X = Y^2"),
        (
            "E(A*exp(B))^2 <= E(A^2)*E(exp(B)^2) for A ~ Law(R), B ~ Law(R)",
            "use cauchy-schwarz-for-means with X = A; Y = exp(B)",
        ),
        (
            "E(sin(X[1] + X[2])^2) + E(cos(X[1] + X[2])^2) = 1 for X ~ Law(R)^2",
            "have sin(X[1] + X[2])^2 + cos(X[1] + X[2])^2 = 1",
        ),
    ],
)
def test_a_script_may_name_random_variables(attempt, text, script):
    assert attempt(text, script).certificate


@pytest.mark.parametrize("script", ["use markov-inequality with X = Y", "have Y >= 0"])
def test_a_script_cannot_assume_a_sign(attempt, script):
    found = attempt("E(indicator(Y >= t)) <= E(Y)/t for t in (0, oo), Y ~ Law(R)", script)
    assert not found.certificate and "line 1" in found.reason


def test_the_goal_that_is_left_names_the_random_variables():
    statement = read_statement("E(Y*s[n]) >= E(X) for n in 1.., (X, Y) ~ Law(R^2), s ~ Rademacher^n")
    assert condition_text(translate(statement)[1].fact, statement) in ("E(Y*s[n]) >= E(X)", "E(s[n]*Y) >= E(X)")
