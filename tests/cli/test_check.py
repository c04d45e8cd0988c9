import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from hardcheck.kernel.replay import replay

FALSE = "Sum(k, (k, 1, n)) = n^2 for n in 0.."
UNPROVED = "Integral(log(1 + x)/(1 + x^2), (x, 0, 1)) = pi*log(2)/8"


@pytest.mark.parametrize(
    ("statement", "verdict", "code"),
    [
        ("-x*(-x) = x^2 for x in R", "proved", 0),
        (FALSE, "refuted", 1),
        ("1/n > 0 for n in 0..3", "undefined", 1),
        (UNPROVED, "checked", 3),
        ("9^9^9 = 7", "unknown", 3),
    ],
)
def test_verdicts_and_exit_codes(cli, statement, verdict, code):
    ran = cli("check", statement, "--json", "--timeout", 3)
    assert (ran.code, ran.json["verdict"]) == (code, verdict)
    assert {"statement", "scope", "certified", "trusted", "counterexample", "seconds"} <= ran.json.keys()


def test_a_refutation_shows_the_reading_the_point_and_both_sides(cli):
    lines = [" ".join(line.split()) for line in cli("check", FALSE).out.splitlines()]
    assert lines[:4] == [f"refuted {FALSE}", "at n = 2", "left 3", "right 4"]


def test_checked_is_not_worded_as_a_proof(cli):
    assert "This is not a proof" in cli("check", UNPROVED, "--timeout", 3).out


def test_standard_input(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\ufeff2² = 4\r\n".encode())))
    assert cli("check", "-").code == 0
    for content, cause in (
        (b"1 = 1\xff", "UTF-8"),
        (b"1 = 1\xc3", "UTF-8"),
        (b"1 = 1" + b" " * 200_000 + b"+ 1", "limit"),
    ):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
        ran = cli("check", "-")
        assert ran.code == 2 and cause in ran.err


@pytest.mark.parametrize(("statement", "verdict"), [("2*n = n + n for n in Z", "proved"), (FALSE, "refuted")])
def test_certificates_replay(cli, statement, verdict):
    cli("check", statement, "--certificate", "out.json")
    assert replay(json.loads(Path("out.json").read_text())).establishes == verdict


def test_no_certificate_is_written_without_one(cli):
    ran = cli("check", "9^9^9 = 7", "--certificate", "out.json", "--timeout", 1)
    assert "was not written" in ran.err and not Path("out.json").exists()


@pytest.mark.parametrize("arguments", [["1 +"], ["n = n for n in 3..1"], ["1 = 1", "--timeout", "0"], []])
def test_bad_input(cli, arguments):
    ran = cli("check", *arguments)
    assert (ran.code, ran.out) == (2, "") and ran.err.startswith("hardcheck: ")


def test_an_identity_of_numbers_loads_no_other_tactics():
    script = """if True:
        import sys
        from hardcheck.language.reader import read_statement
        from hardcheck.prover.pipeline import decide
        assert decide(read_statement("Sum(k, (k, 1, n)) = n*(n + 1)/2 for n in 0.."), 60)
        print(*sys.modules)"""
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    packages = {f"hardcheck.prover.proof.{name}" for name in ("analysis", "limits", "means", "objects")}
    assert "hardcheck.prover.proof.solver" in loaded and not {*packages, "numpy", "z3", "sympy"} & {*loaded}
