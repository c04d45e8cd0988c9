"""What a release wrote opens, whole, in this one. The samples are never edited."""

import json
import lzma
import tomllib
from pathlib import Path

import pytest

from hardcheck.kernel.algebra.terms import variable
from hardcheck.kernel.identity.arrays import Arrays
from hardcheck.kernel.replay import parse, replay
from hardcheck.suite.claimsfile import read_claims

FIRST = Path(__file__).parent / "samples" / "version-1"
STORED = {
    json.loads(line)["name"]: line
    for path in sorted(FIRST.parent.glob("version-*/certificates.jsonl.xz"))
    for line in lzma.decompress(path.read_bytes()).splitlines()
}


@pytest.mark.parametrize("name", STORED)
def test_a_stored_certificate_establishes_what_it_did(name):
    """Of version 1, the whole catalogue, and one for each rule, axiom and head. Of version 2, one for each new rule."""
    stored = parse(STORED[name])
    established = replay(stored["certificate"])
    assert (established.establishes, established.summary) == (stored["establishes"], stored["summary"])


@pytest.mark.parametrize("path", sorted((FIRST / "claims").glob("*.toml")), ids=lambda path: path.stem)
def test_a_claims_file_of_version_1_opens_whole(path):
    written = [claim["name"] for claim in tomllib.loads(path.read_text())["claim"]]
    assert [entry.name for entry in read_claims(path)] == written


def test_a_stored_proof_does_not_depend_on_how_fresh_variables_are_numbered(monkeypatch):
    monkeypatch.setattr(
        Arrays, "fresh", lambda self, sort, name: variable(sort, f"{name}#{3 * next(self.serials) + 7}")
    )
    for name in ("catalogue/hermite-orthogonality", "catalogue/sawtooth-parity", "catalogue/addition-theorem-legendre"):
        assert replay(parse(STORED[name])["certificate"]).establishes == "proved"
