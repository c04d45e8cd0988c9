import json
import subprocess
import sys
from pathlib import Path

import pytest

import hardcheck

SOURCE = Path(hardcheck.__file__).parents[1]
STATEMENT = "Sum(k, (k, 1, n)) = n*(n+1)/2 for n in 0.."
AND = "x1,x2,label\n0,0,-1\n0,1,-1\n1,0,-1\n1,1,1\n"
XOR = "x1,x2,label\n0,0,-1\n0,1,1\n1,0,1\n1,1,-1\n"


def halfspace(bias):
    return {"layers": [{"weights": [[0.1, 0.7]], "biases": [bias], "activation": "sign"}]}


def alone(path):
    """The kernel, with no third-party package in reach."""
    command = [sys.executable, "-S", "-m", "hardcheck.kernel", path]
    return subprocess.run(command, env={"PYTHONPATH": str(SOURCE)}, capture_output=True, text=True)


def test_a_proof_is_valid_for_its_own_statement_only(cli):
    assert cli("check", STATEMENT, "--certificate", "p.json").code == 0
    ran = cli("certify", "p.json", "--statement", STATEMENT, "--json")
    assert (ran.code, ran.json["establishes"]) == (0, "proved")
    assert ran.json["statement"] == "Sum(k, (k, 1, n)) = n*(n + 1)/2 for n in 0.."
    ran = cli("certify", "p.json", "--statement", STATEMENT.replace("0..", "Z"), "--json")
    assert (ran.code, ran.json["valid"], ran.json["establishes"]) == (1, False, None)
    Path("and.csv").write_text(AND)
    assert cli("certify", "p.json", "--data", "and.csv").code == 1
    assert alone("p.json").stdout.startswith("valid: proved: Sum(k")


def test_a_refutation_is_valid_but_is_no_proof(cli):
    assert cli("check", "-x = x for x in R", "--certificate", "r.json").code == 1
    assert cli("certify", "r.json", "--json").json["establishes"] == "refuted"
    assert cli("certify", "r.json", "--statement", "-x = x for x in R").code == 1


def test_a_training_certificate_is_valid_for_its_own_data_only(cli):
    Path("xor.csv").write_text(XOR)
    Path("and.csv").write_text(AND)
    assert cli("train", "xor.csv", "--model", "halfspace", "--certificate", "n.json").code == 1
    assert cli("certify", "n.json", "--data", "xor.csv", "--json").json["establishes"] == "no-fit"
    assert "not about the given data" in cli("certify", "n.json", "--data", "and.csv").out
    assert alone("n.json").returncode == 0


def test_a_users_own_weights_are_exact_decimals(cli):
    Path("and.csv").write_text(AND)
    Path("w.json").write_text(json.dumps(halfspace(-0.8)))  # In floating point, 0.1 + 0.7 - 0.8 < 0.
    assert cli("certify", "w.json", "--data", "and.csv").code == 0
    assert hardcheck.certify(halfspace(-0.8), data="and.csv").establishes == "fits"
    assert "row 2 is misclassified" in hardcheck.certify(halfspace(-0.7), data="and.csv").summary
    assert "--data" in cli("certify", "w.json").err


def test_what_train_prints_can_be_checked(cli):
    Path("xor.csv").write_text(XOR)
    Path("out.json").write_text(cli("train", "xor.csv", "--model", "3-node", "--json").out)
    assert cli("certify", "out.json", "--data", "xor.csv").code == 0


@pytest.mark.parametrize(
    ("text", "code", "cause"),
    [
        ("", 2, "not JSON"),
        ("[" * 100_000, 2, "nested too deeply"),
        ('{"format": 1e999999999}', 2, "10,000 digits"),
        ('{"format": NaN}', 2, "exact number"),
        ("[]", 1, "malformed"),
        ("{}", 1, "not a certificate"),
        ('{"format": "hardcheck-certificate", "version": 3, "kind": "proof"}', 1, "versions 1 and 2"),
        ('{"format": "hardcheck-certificate", "version": 1, "kind": "oracle"}', 1, "unknown kind"),
        ('{"format": "hardcheck-certificate", "version": 1, "kind": "proof"}', 1, "malformed"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_no_certificate_is_refused_alike_by_both_entrances(cli, text, code, cause):
    Path("c.json").write_text(text)
    ran, kernel = cli("certify", "c.json"), alone("c.json")
    assert (ran.code, kernel.returncode) == (code, code)
    assert cause in ran.out + ran.err
    assert cause in kernel.stdout + kernel.stderr


@pytest.mark.parametrize(("name", "cause"), [("absent.json", "No such file"), ("wide.json", "not a text file")])
def test_a_file_that_cannot_be_read_is_bad_input(cli, name, cause):
    Path("wide.json").write_bytes(b"PK\3\4\0\0")
    ran = cli("certify", name)
    assert ran.code == 2
    assert name in ran.err
    assert cause in ran.err


def test_a_certificate_of_a_gigabyte_is_refused_unread(cli):
    with open("big.json", "wb") as file:
        file.truncate(10**9)
    ran = cli("certify", "big.json")
    assert ran.code == 2
    assert "1 GB" in ran.err
