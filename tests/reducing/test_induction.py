import time

import pytest

from hardcheck.reducing import induction
from hardcheck.reducing.induction import Induction, Step, Unproved
from hardcheck.reducing.smt import Solver
from hardcheck.reducing.symbols import variable

n = variable("n", int)


def counting(start, step, candidates, goal):
    fold = Induction(claim="it", state=[n], start=[start], steps=[Step(True, [step])], candidates=candidates, goal=goal)
    fold.prove(Solver(time.monotonic() + 60))


def test_wrong_candidates_are_dropped():
    counting(0, n + 2, [n < 1000, n % 2 == 0, n > 0], n != 7)
    with pytest.raises(Unproved):
        counting(0, n + 2, [n < 1000, n % 2 == 0, n > 0], n != 1000)


@pytest.mark.parametrize(("start", "step", "broken"), [(1, n + 2, "start"), (0, n + 1, "step")])
def test_the_search_for_an_invariant_is_not_trusted(monkeypatch, start, step, broken):
    monkeypatch.setattr(induction, "_houdini", lambda *arguments: [0])
    with pytest.raises(Unproved, match=broken):
        counting(start, step, [n % 2 == 0], n != 7)
