"""Forged certificates of reductions, embeddings and refutations. Each must fail, for the reason that is named."""

import json
import time
from pathlib import Path

import pytest

from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.reduction.checker import obligations
from hardcheck.kernel.replay import replay
from hardcheck.prover.proof import clock
from hardcheck.prover.proof.steps import serialize
from hardcheck.reducing.proving.goals import Unproved, prove

SAMPLES = Path(__file__).parents[1] / "samples"
CASE = "cases", 0


def forged(sample, *changes):
    certificate = json.loads((SAMPLES / f"{sample}.json").read_text())
    for (*path, last), value in changes:
        holder = certificate
        for key in path:
            holder = holder[key]
        holder[last] = value
    return certificate


def reproved(certificate):
    """With steps for whichever obligations hold, so that only a check of the kernel can stop it."""
    steps = []
    for _, sequent, _ in obligations(certificate):
        try:
            with clock.until(time.monotonic() + 60):
                steps.append(prove(sequent.fact, list(sequent.assumptions)))
        except Unproved:
            continue
    return certificate | serialize(steps)


def test_the_samples_replay():
    summary = replay(forged("reduction")).summary
    assert summary.startswith("proved for all sizes: independent-set reduces to vertex-cover\nindependent-set:")
    assert "\nvertex-cover:\n  given V, edge: bool[V, V], k: int" in summary and "|V| <= |V|; O(n^2) numbers" in summary
    summary = replay(forged("embedding")).summary
    assert "bit[i1] = (not plus[i1])" in summary and "size" not in summary.partition("\n")[2]
    assert "3 vertices, 3 edges) has no 2-coloring" in replay(forged("unsatisfiable-coloring")).summary
    assert replay(forged("unsatisfiable-formula")).establishes == "unsatisfiable"
    assert replay(reproved(forged("reduction"))).establishes == "proved"


CHOSEN = ["at", "chosen", "i1"]


@pytest.mark.parametrize(
    ("path", "value", "reason"),
    [
        # What a map must not see.
        ((*CASE, "instance", "k"), [[[], ["total", "i1", "V", CHOSEN]]], "chosen cannot be read"),
        ((*CASE, "instance", "k"), [[[], ["total", "i1", "V", ["at", "chosen'0", "i1"]]]], "cannot be read"),
        ((*CASE, "sets", "V"), [[[["i1", "V"]], CHOSEN]], "chosen cannot be read"),
        ((*CASE, "forward", "chosen"), [[["i1"], ["at", "chosen'0", "i1"]]], "cannot be read"),
        ((*CASE, "back", "chosen"), [[["i1"], CHOSEN]], "chosen cannot be read"),
        (("source", "promise"), ["some", "i1", "V", CHOSEN], "chosen cannot be read"),
        (("source", "given", "chosen'0"), ["bool", ["V"]], "a prime"),
        (("source", "given", "chosen"), ["bool", ["V"]], "declared twice"),
        # Indices and sorts.
        ((*CASE, "instance", "k"), [[[], "i1"]], "i1 is not bound"),
        ((*CASE, "instance", "edge"), [[["i1", "i1"], False]], "a new name"),
        ((*CASE, "instance", "edge"), [], "malformed"),
        ((*CASE, "instance", "k"), [[[], ["num", "1/2"]]], "not of the sort int"),
        ((*CASE, "forward", "chosen"), [[["i1"], 2]], "not of the sort bool"),
        (("target", "value"), ["at", "chosen", 0], "outside its sets"),
        (("target", "value"), ["some", "True", "V", ["at", "chosen", True]], "outside its sets"),
        (("target", "name"), "sat\nproved", "a name has a character"),
        # Sizes.
        ((*CASE, "sets", "V"), [[[["i1", "V^V"]], True]], "no index set"),
        ((*CASE, "sets", "V"), [[[["i1", "k"]], True]], "no index set"),
        ((*CASE, "instance", "k"), [[[], ["total", "i1", ["at", "k"], 1]]], "no index set"),
        ((*CASE, "instance", "k"), [[[], ["pow", 2, ["at", "k"]]]], "malformed tree"),
        ((*CASE, "instance", "k"), [[[], ["//", 1, 0]]], "malformed tree"),
        # Other claims than the one that was proved.
        ((*CASE, "instance", "k"), [[[], ["at", "k"]]], '"forward" must do'),
        ((*CASE, "back", "chosen"), [[["i1"], True]], '"back" must do'),
        ((*CASE, "instance", "edge"), [[["i1", "i2"], True]], '"instance" must do'),
        ((*CASE, "when"), False, "the last case"),
        (("cases",), [], "malformed"),
        (("steps",), [], "no step proves"),
    ],
)
def test_a_forged_reduction_is_rejected(path, value, reason):
    with pytest.raises(Rejected, match=reason):
        replay(forged("reduction", (path, value)))


def test_a_case_cannot_be_chosen_by_the_witness():
    certificate = forged("reduction")
    certificate["cases"].insert(0, certificate["cases"][0] | {"when": ["some", "i1", "V", CHOSEN]})
    with pytest.raises(Rejected, match="chosen cannot be read"):
        replay(certificate)


@pytest.mark.parametrize(
    ("changes", "example"),
    [
        ([(("source", "promise"), False)], "yes"),
        ([(("source", "value"), False), (("target", "value"), False)], "yes"),
        ([(("source", "value"), True), (("target", "value"), True)], "no"),
    ],
)
def test_a_vacuous_reduction_is_rejected(changes, example):
    with pytest.raises(Rejected, match=f'"{example}" must do'):
        replay(reproved(forged("reduction", *changes)))


def test_an_index_of_a_set_with_gaps_is_no_number():
    ordered = ("target", "value"), ["every", "i1", "V", ["<", "i1", 5]]
    with pytest.raises(Rejected, match="no plain range"):
        replay(forged("reduction", ordered, ((*CASE, "sets", "V"), [[[["i1", "V"]], ["<", 0, 1]]])))


@pytest.mark.parametrize(
    ("path", "value", "reason"),
    [
        ((*CASE, "forward", "bit"), [[["i1"], ["at", "takes_part", "i1"]]], "takes_part cannot be read"),
        ((*CASE, "instance", "a"), [[["i1"], ["at", "plus", "i1"]]], "plus cannot be read"),
        ((*CASE, "instance", "a"), [[["i1"], ["some", "f", "D^D", ["<", "f", 1]]]], "not bound to a number"),
        ((*CASE, "instance", "a"), [[["i1"], ["<", 0, ["total", "f", "D^D", 1]]]], "malformed"),
        ((*CASE, "instance", "a"), [[["i1"], ["<", 0, ["pick", "i1", "i1"]]]], "malformed tree"),
        ((*CASE, "instance", "a"), [[["i1"], True]], '"forward" must do'),
        (("kind",), "reduction", "not of the sort bool"),
    ],
)
def test_a_forged_embedding_is_rejected(path, value, reason):
    with pytest.raises(Rejected, match=reason):
        replay(forged("embedding", (path, value)))


@pytest.mark.parametrize(
    ("sample", "key", "value"),
    [
        ("formula", "clauses", [[1, 2], [-1, 2], [1, -2], [1, -2]]),
        ("formula", "variables", 1),
        ("formula", "steps", []),
        ("formula", "steps", [[[], []]]),
        ("coloring", "colors", 3),
        ("coloring", "colors", 0),
        ("coloring", "edges", [[1, 2], [2, 3], [2, 3]]),
        ("coloring", "vertices", 2),
    ],
)
def test_a_forged_refutation_is_rejected(sample, key, value):
    with pytest.raises(Rejected):
        replay(forged(f"unsatisfiable-{sample}", ((key,), value)))


def test_an_embedding_cannot_choose_its_inputs_by_the_hypothesis():
    relevant = (*CASE, "sets", "D"), [[[["i1", "D"]], ["at", "takes_part", "i1"]]]
    with pytest.raises(Rejected, match="can see the hypothesis"):
        replay(reproved(forged("embedding", relevant, ((*CASE, "instance", "a"), [[["i1"], True]]))))


def test_an_embedding_cannot_choose_its_map_by_the_hypothesis():
    certificate = forged("embedding")
    empty = {"when": ["every", "i1", "D", ["not", ["at", "takes_part", "i1"]]], "forward": {"bit": [[["i1"], False]]}}
    certificate["cases"].insert(0, certificate["cases"][0] | empty)
    with pytest.raises(Rejected, match="can see the hypothesis"):
        replay(reproved(certificate))
