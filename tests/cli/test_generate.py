import json
import re
import shlex
from pathlib import Path

import pytest


def test_list_describes_every_family(cli):
    families = {family["name"]: family for family in cli("generate", "--list", "--json").json["families"]}
    assert len(families) == 10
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


@pytest.mark.parametrize("words", ["xor --size 6,4", "xor --size 4 6", "--size 6 --size 4 xor"])
def test_several_sizes_make_a_ladder(cli, words):
    made = cli("generate", *words.split(), "--count", 2, "-o", "out", "--json", "--jobs", 1)
    assert [entry["size"] for entry in made.json["instances"]] == [4, 4, 6, 6]


def test_a_blind_folder_holds_only_neutral_files(cli):
    ran = cli("generate", "linear", "--size", 5, "--count", 30, "--format", "csv,smt2", "-o", "out", "--blind", "key")
    manifest = json.loads(Path("key/manifest.json").read_text())
    entries, seed = manifest["instances"], manifest["command"].split("--seed ")[1].split()[0]
    assert {entry["answer"] for entry in entries} == {"yes", "no"} and int(seed) > 2**64
    assert not re.search(rf"\byes\b|\bno\b|{seed}", ran.out + ran.err)
    files = list(Path("out").iterdir())
    assert {file.name for file in files} == {name for entry in entries for name in entry["files"].values()}
    assert len({(file.suffix, file.stat().st_size, file.stat().st_mtime_ns) for file in files}) == 2
    assert all(":status unknown" in file.read_text() for file in files if file.suffix == ".smt2")
    assert Path("key").stat().st_mode & 0o077 == 0
    assert (
        cli("certify", Path("key", entries[0]["certificate"]), "--data", Path("out", entries[0]["files"]["csv"])).code
        == 0
    )
    assert (
        cli("generate", "linear", "--size", 5, "-o", "out", "--blind", "other").code == 2 and not Path("other").exists()
    )


def test_weaknesses_are_said(cli):
    ran = cli("generate", "planted-clique", "--size", 20, "--seed", 1, "-o", "out", "--blind", "key", "--json")
    assert len(ran.json["warnings"]) == 2 and all(warning in ran.err for warning in ran.json["warnings"])


def test_a_no_too_large_to_solve_is_undecided(cli):
    ran = cli("generate", "set-splitting", "--size", 300, "--answer", "no", "--timeout", 0.1, "-o", "out")
    assert ran.code == 3 and "ran out of time" in ran.err and not Path("out").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("xor", "needs --size N"),
        ("tseitin --size 9", "unknown family"),
        ("xor --size 3", "--size 4 or more"),
        ("xor --size 9,x", "--size takes whole numbers"),
        ("xor --size 9,900", "10 million cells"),
        ("xor --size 9,10 --count 60000", "limit of 100,000"),
        ("linear --size 300", "10 million cells"),
        ("linear --size 9 --set modulus=9", "expected a prime"),
        ("linear --size 9 --model dnf:2 --answer mixed", "no certified no"),
        ("linear --size 9 --blind out", "separate folders"),
        ("linear --size 9 --blind out/key", "separate folders"),
        ("linear --size 9 --blind .", "separate folders"),
        ("xor --size 5 --answer mixed", "--size 6 or more"),
        ("xor --size -1", "--size must be"),
        ("xor --size 900", "10 million cells"),
        ("coloring --size 9999999", "10 million cells"),
        ("planted-clique --size 9999", "10 million cells"),
        ("lwe --size 20000", "10 million cells"),
        ("xor --size 9 --count 0", "--count must be"),
        ("xor --size 9 --answer maybe", "yes, no or mixed"),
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
