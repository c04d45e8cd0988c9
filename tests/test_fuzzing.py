"""Damaged input reaches every reader. FUZZ_EXAMPLES=20000 makes this the long run."""

import contextlib
import copy
import json
import os
import tomllib
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hardcheck import InputError
from hardcheck.formats import dimacs, hmetis
from hardcheck.formats.datafile import read_data
from hardcheck.formats.manifest import read_manifest
from hardcheck.formats.reading import Choices
from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.printer import show
from hardcheck.kernel.replay import Unreadable, load, replay
from hardcheck.language.reader import read_statement
from hardcheck.prover.proof.search import parse_script
from hardcheck.suite.claimsfile import read_claims

HERE = Path(__file__).parent
SAMPLES = HERE / "samples"
FUZZ = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 60)),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
CERTIFICATES = [json.loads(path.read_text()) for path in sorted(SAMPLES.glob("*.json"))]
STATEMENTS = [entry["typed"] for entry in tomllib.loads((HERE / "corpus/spellings.toml").read_text())["spelling"]]
STATEMENTS += [entry["statement"] for entry in tomllib.loads((HERE / "corpus/traps.toml").read_text())["claim"]]
PIECES = [*"\n\r\t\0 ,;:.\"'\\/-+^_=%#(){}[]|!019ex²−∑", "1e400", "9" * 5000, "nan", "\ufeff", "oo", " for ", " in "]
ODD_VALUES = [None, True, -1, 0, 1, 2, 10**30, "", "0", "-1", "1/2", "x", "=", ">=", [], [[]], [0], {}]


@st.composite
def damaged(draw, texts):
    text = draw(st.sampled_from(texts))
    for _ in range(draw(st.integers(1, 4))):
        start, source = draw(st.integers(0, len(text))), draw(st.integers(0, len(text)))
        piece = draw(st.sampled_from(["", text[source : source + 8]]) | st.sampled_from(PIECES))
        text = text[:start] + piece + text[start + draw(st.integers(0, 3)) :]
    return text


def places(node):
    keys = node.keys() if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from places(node[key])


@st.composite
def forged(draw):
    certificate = copy.deepcopy(draw(st.sampled_from(CERTIFICATES)))
    for _ in range(draw(st.integers(1, 3))):
        found = list(places(certificate))
        (node, key), (other, other_key) = (found[draw(st.integers(0, len(found) - 1))] for _ in range(2))
        if draw(st.integers(0, 4)):
            node[key] = copy.deepcopy(draw(st.just(other[other_key]) | st.sampled_from(ODD_VALUES)))
        else:
            del node[key]
    return certificate


@FUZZ
@given(forged())
def test_a_forged_certificate_is_rejected_or_is_about_what_it_says(certificate):
    with contextlib.suppress(Rejected):
        established = replay(certificate)
        assert established.statement is None or show(established.statement) in established.summary


@FUZZ
@given(damaged(STATEMENTS))
def test_a_damaged_statement_is_refused_or_has_a_stable_reading(text):
    try:
        statement = read_statement(text)
    except InputError:
        return
    assert read_statement(show(statement)) == statement


def table(path):
    return read_data(path, "halfspace", Choices())


READERS = {
    "table.csv": (
        table,
        ["x,y,label\n1.5,2,1\n-3,4e2,-1\n", "Title\na;b;class\n1,5;2;yes\n3;4;no\n", " 1 2 1\n 0 1 0\n"],
    ),
    "data.libsvm": (table, ["+1 1:0.5 3:2\n-1 2:1\n1\n"]),
    "formula.cnf": (dimacs.read, ["c note\np cnf 3 2\n1 -2 0\n2 3\n0\n%\n0\n", "p edge 3 2\ne 1 2\ne 2 3\n"]),
    "sets.hgr": (hmetis.read, ["% note\n2 4\n1 2 3\n3 4\n", "1 2 11\n5 1 2\n1\n1\n"]),
    "claims.toml": (read_claims, [(SAMPLES / "claims.toml").read_text()]),
    "manifest.json": (read_manifest, [(SAMPLES / "instances/manifest.json").read_text()]),
    "script.txt": (
        lambda path: parse_script(path.read_text()),
        ["induction n: 1; -x\nhave x > 0\n  cases n = 0\nuse a with x = 2; y = n\ntelescope k: k^2\n"],
    ),
    "certificate.json": (lambda path: replay(load(path)), [(SAMPLES / "point.json").read_text()]),
}


@pytest.mark.parametrize("name", READERS)
def test_a_damaged_file_is_read_or_refused_with_a_message(name, tmp_path):
    read, texts = READERS[name]
    refusals = []

    @FUZZ
    @given(damaged(texts))
    def attempt(text):
        (tmp_path / name).write_bytes(text.encode())
        try:
            read(tmp_path / name)
        except (InputError, Rejected, Unreadable) as error:
            refusals.append(str(error))

    attempt()
    assert refusals
    assert all(refusals)
