"""The stored lemmas: that they replay, and how they are written, found and used."""

import json
import shutil
import subprocess
import sys

import pytest

import hardcheck
from hardcheck.kernel.identity.checker import _Replay
from hardcheck.prover import lemmas
from hardcheck.prover.proof.library import lemma, lemmas_about
from hardcheck.prover.proof.steps import serialize
from hardcheck.prover.regenerate import regenerate, sources

TOPICS = sorted(lemmas.FOLDER.glob("*.toml"))
ADVICE = "run `make lemmas`"
TWO = """
[[claim]]
name = "bound"
statement = "Sum(1/k^2, (k, 1, n)) <= 2 - 1/n for n in 1.."

[[claim]]
name = "limit"
statement = "Sum(1/k^2, (k, 1, n)) < 2 for n in 1.."
proof = "use bound"
"""


@pytest.mark.parametrize("topic", TOPICS, ids=lambda path: path.stem)
def test_the_kernel_replays_each_lemma_to_its_statement(topic):
    stated = list(sources(topic))
    stored = lemmas.read(topic.with_suffix(".proofs"))
    assert [(each.name, each.digest) for each in stored] == [(each.name, each.digest) for each in stated], ADVICE
    certificate, replay = serialize([lemma(each.name) for each in stated]), _Replay()
    for entry in certificate["terms"]:
        replay.add_term(entry)
    for entry in certificate["steps"]:
        replay.add_step(entry)
    proved = set(replay.steps)
    for each in stated:
        assert lemma(each.name).sequent == each.claim and each.claim in proved, f"{each.name}: {ADVICE}"


def test_a_proof_names_only_earlier_lemmas():
    earlier = set()
    for each in (stored for topic in TOPICS for stored in lemmas.read(topic.with_suffix(".proofs"))):
        assert {step[1] for step in json.loads(each.proof)["steps"] if step[0] == "lemma"} <= earlier
        assert each.name not in earlier
        earlier.add(each.name)


def test_the_index_is_by_relation_and_head():
    assert "lucas-positive" in [each.step.title for each in lemmas_about("lucas", ">", ">=")]
    assert "lucas-positive" not in [each.step.title for each in lemmas_about("lucas", "=")]
    assert lemmas_about("no-such-head", "=") == []


def test_a_file_can_keep_its_working_lemmas_out_of_the_index():
    offered = [each.step.title for each in lemmas_about("log", ">", ">=")]
    assert "stirling-upper" in offered and "stirling-far-upper" not in offered and lemma("stirling-far-upper")


def _run(folder, *chosen):
    said = []
    return regenerate(folder, chosen, False, said.append), [" ".join(line.split()[:2]) for line in said]


def test_only_what_is_missing_or_stale_is_proved(tmp_path):
    topic = tmp_path / "10-sums.toml"
    topic.write_text(TWO)
    assert _run(tmp_path) == (True, ["proved bound", "proved limit"])
    assert ["lemma", "bound"] in json.loads(lemmas.read(topic.with_suffix(".proofs"))[1].proof)["steps"]
    assert _run(tmp_path) == (True, [])
    assert _run(tmp_path, "limit") == (True, ["proved limit"])
    assert _run(tmp_path, "sums") == (True, ["proved bound", "proved limit"])
    assert _run(tmp_path, "summs") == (False, ["FAILED summs:"])
    topic.write_text(TWO.replace("2 - 1/n", "2 - 1/(2*n) - 1/(2*n)"))
    assert _run(tmp_path) == (True, ["proved bound", "proved limit"])
    topic.write_text(TWO.replace("< 2", "< 1"))
    assert _run(tmp_path) == (False, ["proved bound", "FAILED limit:"])
    assert [each.name for each in lemmas.read(topic.with_suffix(".proofs"))] == ["bound"]


def test_a_lemma_cannot_use_a_later_one(tmp_path):
    _, first, second = TWO.split("[[claim]]")
    (tmp_path / "10-sums.toml").write_text(f"[[claim]]{second}[[claim]]{first}")
    assert _run(tmp_path) == (False, ["FAILED limit:", "proved bound"])


def test_a_damaged_proof_is_stale(tmp_path):
    for path in lemmas.FOLDER.glob("10-sequences.*"):
        shutil.copy(path, tmp_path)
    proofs = tmp_path / "10-sequences.proofs"
    proofs.write_text(proofs.read_text().replace('"lucas-1"', '"fibonacci-0"', 1))
    assert _run(tmp_path) == (True, ["proved lucas-positive"])


def test_a_script_may_use_a_stored_lemma(tmp_path):
    claims = tmp_path / "claims.toml"
    claims.write_text(
        '[[claim]]\nname = "mine"\nstatement = "He(k + 2, 2*y) = 2*y*He(k + 1, 2*y) - (k + 1)*He(k, 2*y) for k in 0..,'
        ' y in R"\nproof = "use He-recurrence with n = k + 2; x = 2*y"'
    )
    (result,) = hardcheck.verify([claims]).claims
    assert result.verdict == "proved" and "He-recurrence" in result.outline[-1]
    assert "lemma" not in {rule for rule, *_ in result.certificate["steps"]}


def test_a_search_loads_only_the_lemmas_that_it_touches():
    code = (
        "from hardcheck.language.reader import read_statement as read\n"
        "from hardcheck.prover.proof import library, search\n"
        "assert search.prove(read('lucas(n) + 1 > 0 for n in 0..'), deadline=1e18).certificate\n"
        "print(library.load.cache_info().currsize)"
    )
    assert 1 <= int(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout) <= 5
