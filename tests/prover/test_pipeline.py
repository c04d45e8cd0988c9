import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from flint import fmpq

from hardcheck.exact import families
from hardcheck.kernel.evidence import Contradicted, Rejected
from hardcheck.kernel.replay import replay
from hardcheck.language.reader import read_statement
from hardcheck.prover import pipeline
from hardcheck.prover.pipeline import check_statement, decide
from hardcheck.prover.proof import search as proof_search
from hardcheck.runtime.errors import InputError, InternalError
from hardcheck.runtime.results import CheckResult
from hardcheck.runtime.workers import Outcome

TRUE = "Sum(k, (k, 1, n)) = n*(n + 1)/2 for n in 0.."


def decided(text, seconds=60, repairs=False):
    return decide(read_statement(text), seconds, repairs=repairs)


def offer(monkeypatch, certificate):
    attempt = SimpleNamespace(certificate=certificate, outline=(), stuck=[], reason="")
    monkeypatch.setattr(proof_search, "prove", lambda *args, **options: attempt)


def test_a_proof_is_replayed_and_knows_a_point():
    result = decided(TRUE)
    assert result and result.certified and result.certificate["point"] == {"n": "0"}
    assert replay(result.certificate).statement == read_statement(TRUE)


def test_the_proof_of_another_statement_proves_nothing(monkeypatch):
    offer(monkeypatch, decided(TRUE).certificate)
    result = decided("n^2 >= n for n in 0..5")
    assert (result.verdict, result.certified, result.certificate) == ("checked", False, None)
    assert "another statement" in result.reason


def test_a_rejected_proof_proves_nothing(monkeypatch):
    other = decided("n = n for n in 0..").certificate
    offer(monkeypatch, {**other, "statement": decided(TRUE).certificate["statement"]})
    result = decided(TRUE, seconds=0.5)
    assert result.verdict == "checked" and "rejected" in result.reason


def test_a_counterexample_is_certified_where_the_kernel_can_follow():
    result = decided("x^4 - 4*x^2 + 4 > 0 for x in R")
    assert (result.verdict, result.certified, result.counterexample) == ("refuted", True, {"x": "sqrt(2)"})
    assert replay(result.certificate).establishes == "refuted"


def test_otherwise_it_names_what_it_trusts():
    result = decided("E(tanh(G)^2) = 1/2 for G ~ Normal(0, 1)")
    assert (result.verdict, result.certified, result.certificate) == ("refuted", False, None)
    assert any("Arb" in item for item in result.trusted)


def test_a_counterexample_that_the_kernel_contradicts_is_no_verdict(monkeypatch):
    monkeypatch.setattr(families, "counted", lambda name, n: fmpq(7))
    with pytest.raises(InternalError, match="the statement holds"):
        decided("factorial(3) = 6")


@pytest.mark.parametrize(
    ("change", "contradiction"),
    [
        ({"point": {"n": "1"}}, True),
        ({"point": {"n": "3"}}, True),
        ({"point": {"n": "-1"}}, True),
        ({"verdict": "undefined"}, True),
        ({"precision": 1}, False),
    ],
    ids=["true", "no value", "outside the domain", "has a value", "not judged"],
)
def test_each_other_conclusion_of_the_kernel_is_a_contradiction(change, contradiction):
    certificate = decided("n/(3 - n) > 0 for n in 0..").certificate
    with pytest.raises(Rejected) as raised:
        replay({**certificate, **change})
    assert isinstance(raised.value, Contradicted) == contradiction


def test_a_false_point_outranks_one_without_a_value():
    assert decided("n/n = indicator(n < 20) for n in 0..").counterexample == {"n": "20"}


@pytest.mark.parametrize(
    "domain", ["n in 5..3", "n in (1, 1)", "n in R, n^2 < 0", "n in 0.., n < 0", "n in {1}, n > 1"]
)
def test_an_empty_domain_is_bad_input(domain):
    with pytest.raises(InputError, match="domain is empty"):
        decided(f"n = n for {domain}")


def test_a_domain_with_no_known_point_is_unknown():
    result = decided("x = x for x in R, exp(x) + sin(x) < -2", seconds=0.4)
    assert result.verdict == "unknown" and "no point" in result.reason


@pytest.mark.parametrize("text", ["9^9^9 = 7", "factorial(10^8) = 7", "He(10^6, x) = x for x in R"])
def test_huge_numbers_get_no_verdict(text):
    assert check_statement(read_statement(text), 0.5).verdict == "unknown"


def test_a_killed_worker_leaves_its_best_answer(monkeypatch):
    best = CheckResult("checked", TRUE, "n in 0..9")
    monkeypatch.setattr(pipeline.workers, "call", lambda *args, **options: Outcome(None, "timeout", "too slow", best))
    result = check_statement(read_statement(TRUE))
    assert (result.verdict, result.scope) == ("checked", "n in 0..9") and "too slow" in result.reason


def test_a_fault_in_the_worker_is_no_verdict(monkeypatch):
    monkeypatch.setattr(pipeline.workers, "call", lambda *args, **options: Outcome(None, "error", "KeyError"))
    with pytest.raises(InternalError):
        check_statement(read_statement(TRUE))


@pytest.mark.parametrize(
    ("text", "repaired"),
    [
        ("He(n+1, x) = x*He(n, x) + n*He(n-1, x) for n in 1.., x in R", "x*He(n, x) - n*He(n - 1, x)"),
        ("Sum((-1)^j*j^2*binomial(d, j), (j, 0, d)) = 0 for d in 2..", "d in 3.."),
        ("E(He(n, G)^2) = 1 for n in 0.., G ~ Normal(0, 1)", "= factorial(n)"),
        ("E(hermite(n, G)^2) = n! for n in 0.., G ~ Normal(0, 1)", "E(He(n, G)^2)"),
        ("Integral(legendre(n, x)^2, (x, -1, 1)) = 1/(2*n+1) for n in 0..", "= 2/(2*n + 1)"),
        ("Sum(2*k + 1, (k, 0, n)) = n^2 for n in 0..", "(n + 1)^2"),
        ("E(Z^4) = 3/d^2 for d in 2.., Z ~ SphereCoord(d)", "d/(d + 2)"),
        ("Sum(binomial(n, k)*4^k, (k, 0, n)) = 1 for n in 0..", "= 5^n"),
        ("(1 + x)^3 >= 1 + 3*x for x in R", "x in [-1, oo)"),
        ("sqrt(x^2) = x for x in R", "x in [0, oo)"),
        ("x^2 > 0 for x in R", "x^2 >= 0"),
        ("(u^2 - 9)/(u - 3) = u + 3 for u in R", "u - 3 != 0"),
    ],
)
def test_repairs(text, repaired):
    hints = decided(text, repairs=True).repairs
    assert repaired in hints[0]["statement"]
    assert {hint["verdict"] for hint in hints} <= {"proved", "checked"}


def test_a_repair_is_called_proved_only_with_a_proof(monkeypatch):
    text = "Sum(k, (k, 1, n)) = n*(n + 1) for n in 0.."
    assert decided(text, repairs=True).repairs[0]["verdict"] == "proved"
    offer(monkeypatch, None)
    assert decided(text, repairs=True).repairs[0]["verdict"] == "checked"


def test_a_refutation_with_its_repair_loads_neither_sympy_nor_z3():
    code = """import sys
from hardcheck.language.reader import read_statement
from hardcheck.prover.pipeline import decide
result = decide(read_statement("He(n+1, x) = x*He(n, x) + n*He(n-1, x)"), 30)
print(result.verdict, len(result.repairs), {"sympy", "z3"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "refuted 1 set()\n"


def test_a_quick_part_of_the_differential_run():
    script = Path(__file__).parents[2] / "benchmarks" / "differential.py"
    ran = subprocess.run(
        [sys.executable, script, "--count", "60", "--seconds", "0.2", "--jobs", "1"], capture_output=True, text=True
    )
    counts = {name: int(count) for count, name in (line.split(maxsplit=1) for line in ran.stdout.splitlines())}
    assert ran.returncode == 0, ran.stderr
    assert counts["proved"] > 0 and counts["refuted"] > 0 and counts["contradictions and internal faults"] == 0


def test_text_that_is_not_read_in_time_is_unknown(monkeypatch):
    monkeypatch.setattr(pipeline.workers, "call", lambda *args, **options: Outcome(None, "timeout", "too slow"))
    result = check_statement(TRUE)
    assert (result.verdict, result.statement, result.reason) == ("unknown", TRUE, "it was not read: too slow")
