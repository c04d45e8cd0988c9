import json
import time

import pytest

from hardcheck.kernel.identity.checker import check_proof
from hardcheck.language.reader import read_statement
from hardcheck.prover.proof.search import prove


@pytest.fixture
def attempt():
    """Searches for a proof. Whatever certificate it finds must replay, from its JSON, as a proof of that statement."""

    def run(text, script=None, lemmas=(), seconds=120):
        statement = read_statement(text)
        earlier = {name: (read_statement(lemma), None) for name, lemma in dict(lemmas).items()}
        found = prove(statement, deadline=time.monotonic() + seconds, script=script, lemmas=earlier)
        if found.certificate:
            assert check_proof(json.loads(json.dumps(found.certificate))).statement == statement
        return found

    return run
