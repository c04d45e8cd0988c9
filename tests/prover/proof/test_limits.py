"""Proofs about limits, rates, series and improper integrals, and of their negations. Each is replayed by the kernel."""

import json
import time
import tomllib
from pathlib import Path

import pytest

from hardcheck.kernel.identity.checker import check_counterexample
from hardcheck.language.reader import read_statement
from hardcheck.prover.proof.search import disprove

FOLDER = Path(__file__).parents[2] / "corpus"
ANALYSIS, REPORTS = (
    tomllib.loads((FOLDER / name).read_text(encoding="utf-8"))["claim"] for name in ("analysis.toml", "reports.toml")
)
CORPUS = [each for each in ANALYSIS if each["x-topic"] in ("series", "limit", "asymptotic", "law")] + REPORTS[:3]


@pytest.mark.parametrize("claim", [each for each in CORPUS if each["expect"] == "proved"], ids=lambda c: c["name"])
def test_the_corpus_is_proved(attempt, claim):
    assert attempt(claim["statement"]).certificate


@pytest.mark.parametrize(
    "text",
    [
        "limit((asin(x) - x)/x^3, x, 0) = 1/6",
        "limit(tan(x), x, pi/2, left) = oo",
        "limit(x*exp(x^2/2)*(1 - Phi(x)), x, oo) = 1/sqrt(2*pi)",
        "limit(x*gamma(x), x, 0) = 1",
        "limit(x^n/n!, n, oo) = 0 for x in R",
        "limit(harmonic(2*n) - harmonic(n), n, oo) = log(2)",
        "limit(Sum(n/(n^2 + k^2), (k, 1, n)), n, oo) = pi/4",
        "limit(Product(4*k^2/(4*k^2 - 1), (k, 1, n)), n, oo) = pi/2",
        "limit(sin(x)/(x*(2 + cos(x))), x, oo) = 0",
        "n*(2 + (-1)^n) = Theta(n) as n -> oo",
        "Sum(1/k^2, (k, n, oo)) = 1/n + O(1/n^2) as n -> oo",
        "Sum((-1)^k*x^(2*k + 1)/(2*k + 1)!, (k, 0, oo)) = sin(x) for x in R",
        "Sum((-1)^k*x^(2*k + 1)/(k!*(2*k + 1)), (k, 0, oo)) = sqrt(pi)/2*erf(x) for x in R",
        "Sum(legendre(k, x)*t^k, (k, 0, oo)) = 1/sqrt(1 - 2*x*t + t^2) for x in [-1, 1], t in (-1, 1)",
        "Sum(1/(k*(2*k + 1)), (k, 1, oo)) = 2 - 2*log(2)",
        "Sum((-1)^(k + 1)/k^2, (k, 1, oo)) = pi^2/12",
        "Sum(1/k^4, (k, 1, oo)) = pi^4/90",
        "Sum(binomial(k, n)*x^k, (k, n, oo)) = x^n/(1 - x)^(n + 1) for n in 0.., x in (-1, 1)",
        "Sum(1/k^3, (k, 1, oo)) < 1.21",
        "Integral(exp(-t^3), (t, 1, oo)) <= exp(-1)",
        "Integral(1/(1 + t^3), (t, 0, oo)) = 2*pi/(3*sqrt(3))",
        "Integral(1/sqrt(1 - t^2), (t, -1, 1)) = pi",
        "E(exp(s*G^2)) = 1/sqrt(1 - 2*s) for s in (-oo, 1/2), G ~ Normal(0, 1)",
        "E(indicator(G > t)) = 1 - Phi(t) for t in R, G ~ Normal(0, 1)",
        "E(X^2) = a + a^2 for a in (0, oo), X ~ Poisson(a)",
    ],
)
def test_each_method(attempt, text):
    assert attempt(text).certificate


def refutation(text):
    found = disprove(read_statement(text), {}, time.monotonic() + 60)
    return found.certificate and check_counterexample(json.loads(json.dumps(found.certificate)))


@pytest.mark.parametrize(
    "text",
    [
        "limit(x*sin(1/x), x, oo) = 0",
        "limit(x/(x + 1), x, oo) = oo",
        "limit(1/x, x, 0) = oo",
        "n^2 = O(n*log(n)) as n -> oo",
        "n = o(n + 1) as n -> oo",
        "x*sin(x) = O(1) as x -> oo",
        "n*(1 + (-1)^n) = Omega(n) as n -> oo",
        "binomial(2*n, n) = Theta(4^n/n) as n -> oo",
        "Sum(1/k^2, (k, 1, oo)) <= 1.6",
    ],
)
def test_a_wrong_limit_or_rate_is_refuted(text):
    assert refutation(text)


@pytest.mark.parametrize(
    "text",
    [
        "limit(abs(x)/x, x, 0) = 1",
        "limit(sin(x), x, oo) = 0",
        "limit(q^n, n, oo) = 0 for q in (0, 1]",
        "Sum((-1)^k, (k, 0, oo)) = 1/2",
        "Sum(1/k, (k, 1, oo)) >= 0",
        "Integral(1/t, (t, 0, 1)) >= 0",
    ],
)
def test_what_has_no_limit_or_another_is_not_proved(attempt, text):
    assert not attempt(text, seconds=1).certificate
