"""Damaged input reaches every reader. FUZZ_EXAMPLES=20000 makes this the long run."""

import contextlib
import copy
import json
import lzma
import os
import tomllib
from fractions import Fraction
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
from hardcheck.kernel.identity.checker import RULES
from hardcheck.kernel.identity.translate import WAYS, translate
from hardcheck.kernel.printer import show
from hardcheck.kernel.replay import Unreadable, load, rejecting_malformed, replay
from hardcheck.kernel.treejson import decode
from hardcheck.language.reader import read_definitions, read_statement
from hardcheck.prover.encoding import encode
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
SECOND = lzma.decompress((SAMPLES / "version-2/certificates.jsonl.xz").read_bytes()).splitlines()
PROOFS = [json.loads(line)["certificate"] for line in SECOND]
STATEMENTS = [entry["typed"] for entry in tomllib.loads((HERE / "corpus/spellings.toml").read_text())["spelling"]]
STATEMENTS += [entry["statement"] for entry in tomllib.loads((HERE / "corpus/traps.toml").read_text())["claim"]]
FORMS = [
    show(read_statement(claim["statement"], read_definitions(corpus.get("let", []))))
    for corpus in (tomllib.loads((HERE / f"corpus/{name}.toml").read_text()) for name in ("analysis", "objects"))
    for claim in corpus["claim"]
]
PIECES = [*"\n\r\t\0 ,;:.\"'\\/-+^_=%#(){}[]|!019ex²−∑", "1e400", "9" * 5000, "nan", "\ufeff", "oo", " for ", " in "]
PIECES += [
    " as ",
    " -> ",
    " ~ ",
    " <~ ",
    "O(",
    "E(",
    "R^d",
    "[i]",
    "all(",
    "\\|",
    "\\sup_",
    "\\lim_{",
    "\\top",
    "⟨",
    "∀",
]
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
def forged(draw, originals):
    """One of `originals`, with a few parts lost, made odd, or replaced by a part of the same type."""
    random = draw(st.randoms(use_true_random=True))
    content = copy.deepcopy(random.choice(originals))
    for _ in range(random.randint(1, 3)):
        # The statement and the witness are short, and would hardly ever be hit beside the steps.
        part = random.choice([content, *(each for each in content.values() if each and isinstance(each, list | dict))])
        node, key = random.choice(list(places(part)) or [({0: 0}, 0)])
        donor = random.choice([content, random.choice(originals)])
        alike = [other[place] for other, place in places(donor) if type(other[place]) is type(node[key])]
        if (choice := random.randrange(8)) == 0:
            del node[key]
        else:
            node[key] = copy.deepcopy(random.choice(alike if choice > 2 and alike else ODD_VALUES))
    return content


def test_the_proofs_to_forge_use_each_rule_of_version_2():
    assert {step[0] for proof in PROOFS for step in proof["steps"]} >= set(list(RULES)[list(RULES).index("stein>=") :])


@FUZZ
@given(forged(CERTIFICATES) | forged(PROOFS))
def test_a_forged_certificate_is_rejected_or_is_about_what_it_says(certificate):
    with contextlib.suppress(Rejected):
        established = replay(certificate)
        assert established.statement is None or show(established.statement) in established.summary


@FUZZ
@given(forged([encode(read_statement(text)) for text in FORMS]), st.sets(st.sampled_from(WAYS)))
def test_a_legal_tree_prints_as_itself_and_is_translated_or_refused(content, ways):
    with contextlib.suppress(Rejected):
        with rejecting_malformed():
            statement = decode(content)
        with contextlib.suppress(InputError):
            # The reader takes a limit to be over the integers where only those can have a value.
            assert over_the_reals(show(read_statement(show(statement)))) == over_the_reals(show(statement))
        for link in statement.links:
            translate(link, ways, Fraction(1))


def over_the_reals(text):
    return text.replace("oo in Z", "oo").replace("oo, Z)", "oo)")


@FUZZ
@given(damaged(STATEMENTS) | damaged(FORMS))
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
