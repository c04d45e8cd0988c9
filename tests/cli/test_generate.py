import json
import shlex
from pathlib import Path

import pytest


def test_list_describes_every_family(cli):
    families = {family["name"]: family for family in cli("generate", "--list", "--json").json["families"]}
    assert len(families) == 9
    assert families["xor"]["answers"] == ["yes", "no"] and families["lwe"]["models"] == []
    text = cli("generate", "--list").out
    assert all(f"{name}\n  --size     counts" in text for name in families)


@pytest.mark.parametrize(("answer", "code", "shown"), [("yes", 0, "fits"), ("no", 1, "no-fit")])
def test_generate_train_and_certify_work_in_a_chain(cli, answer, code, shown):
    made = cli("generate", "set-splitting", "--size", 15, "--answer", answer, "-o", "out", "--json", "--jobs", 1)
    assert made.json["instances"] == json.loads(Path("out/manifest.json").read_text())["instances"]
    data = Path("out", made.json["instances"][0]["files"]["csv"])
    assert cli("train", data, "--model", "3-node", "--certificate", "own.json").code == code
    for certificate in ("own.json", Path("out", made.json["instances"][0]["certificate"])):
        assert cli("certify", certificate, "--data", data, "--json").json["establishes"] == shown


def test_parameters_reach_the_family_and_the_command(cli):
    made = cli("generate", "sparse", "--size", 5, "--set", "samples = 7", "--set", "link=a * b", "-o", "out", "--json")
    assert made.json["instances"][0]["rows"] == 7
    assert made.json["command"].endswith("--set 'link=a * b' --set samples=7")


def test_a_no_too_large_to_solve_is_undecided(cli):
    ran = cli("generate", "set-splitting", "--size", 1500, "--answer", "no", "--timeout", 0.1, "-o", "out")
    assert ran.code == 3 and "ran out of time" in ran.err and not Path("out").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("xor", "needs --size N"),
        ("tseitin --size 9", "unknown family"),
        ("xor --size 3", "--size 4 or more"),
        ("xor --size -1", "--size must be"),
        ("xor --size 900", "10 million cells"),
        ("coloring --size 9999999", "10 million cells"),
        ("planted-clique --size 9999", "10 million cells"),
        ("lwe --size 20000", "10 million cells"),
        ("xor --size 9 --count 0", "--count must be"),
        ("xor --size 9 --answer maybe", "yes or no"),
        ("xor --size 9 --format csv,xls", "unknown format 'xls'"),
        ("xor --size 9 --model halfspace", "it offers 3-node, intersection:2, dnf:2"),
        ("xor --size 9 --model dnf:2 --answer no", "no certified no"),
        ("xor --size 9 --model dnf:2 --disguise", "--disguise needs"),
        ("xor --size 9 --set k=1", "no parameter 'k'"),
        ("xor --size 9 --jobs 0", "number of jobs"),
        ("coloring --size 3 --model dnf:3 --answer no", "--size 4 or more"),
        ("parity --size 9 --answer no", "takes no --answer"),
        ("parity --size 9 --format smt2", "no smt2 form"),
        ("parity --size 9 --set k", "NAME=VALUE"),
        ("parity --size 9 --set k=2 --set k=3", "two values"),
        ("parity --size 9 --set k=10", "--size 10 or more"),
        ("parity --size 9 --set noise=2", "--set noise: expected a number from 0 to 1"),
        ("sparse --size 9 --set link=nosuch(z)", "--set link"),
        ("single-index --size 9 --set link=x*y", "one variable"),
    ],
)
def test_bad_requests_write_nothing(cli, arguments, message):
    ran = cli("generate", *shlex.split(arguments), "-o", "out")
    assert ran.code == 2 and message in ran.err and not Path("out").exists()
