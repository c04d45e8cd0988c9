from dataclasses import replace

import pytest

from hardcheck import Embedding, TermGadget, ite
from hardcheck.reducing.proving import goals
from hardcheck.runtime.claims import Effort

STRATEGIES = goals._strategies
DOUBLING = Embedding(
    "doubling",
    statement="w x > 0 iff 2 w x > 0",
    cases=lambda size, unknown: [(size, unknown(int))],
    embed=lambda w: 2 * w,
    before=lambda w, x: w * x > 0,
    after=lambda w, x: w * x > 0,
)


def run(claim, thorough=False):
    return claim.run(Effort(60, thorough))


def from_additions(additions):
    return replace(Embedding.from_gadget("mutant", TermGadget(start=[[]], additions=additions)), sizes=(1, 1))


def test_without_a_gadget_the_verdict_is_checked_on_stated_sizes():
    assert (run(DOUBLING).verdict, run(DOUBLING).scope) == ("checked", "every case of size <= 3, on every input")
    assert "size <= 5" in run(DOUBLING, thorough=True).scope


def test_one_bad_input_among_all_integers_is_found():
    result = run(replace(DOUBLING, after=lambda w, x: ite(x == 10**12, False, w * x > 0)))
    assert result.counterexample == {"instance": 1, "direction": "forward", "witness": 10**12}


def test_plain_python_is_sampled():
    result = run(replace(DOUBLING, after=lambda w, x: bool(w * x > 0)))
    assert result.verdict == "checked" and result.scope.endswith("sampled inputs") and "Z3" not in result.trusted
    assert run(replace(DOUBLING, after=lambda w, x: bool(w * x >= 0))).verdict == "refuted"
    assert run(replace(DOUBLING, embed=lambda w: 1 // w)).verdict == "undefined"


def test_no_cases_give_no_verdict():
    assert run(replace(DOUBLING, cases=lambda size, unknown: [])).verdict == "unknown"


@pytest.mark.parametrize(
    "additions",
    [
        lambda literal: [[ite(literal > 1000, -literal, literal)]],
        lambda literal: [[ite(literal > 1000, 1, literal)]],
        lambda literal: [[literal, literal]],
        lambda literal: [[-literal if type(literal) is int and literal > 1000 else literal]],
    ],
)
def test_a_gadget_that_only_small_formulas_vouch_for_is_not_proved(additions, monkeypatch):
    monkeypatch.setattr(goals, "_strategies", lambda *about: [replace(next(STRATEGIES(*about)), depth=1)])
    result = run(from_additions(additions))
    assert result.verdict == "checked" and result.reason.startswith("not all sizes")


def test_only_the_gadgets_own_embedding_is_proved():
    claim = from_additions(lambda literal: [[literal]])
    assert run(claim).certified and claim.embed([[1, 2], [], [3]]) == [] and claim.embed([]) == [[]]
    assert run(replace(claim, embed=lambda terms: claim.embed(terms[:1000]))).verdict == "checked"
