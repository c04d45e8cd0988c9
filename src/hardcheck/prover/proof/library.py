"""The stored lemmas, as steps. The search never proves one: `serialize` copies its proof into the certificate."""

import json
from functools import cache
from typing import NamedTuple

from ...kernel.algebra.logic import Fact, conclude
from ...kernel.algebra.polynomial import Term
from ...kernel.identity.checker import _Replay
from ..lemmas import Stored, shelf
from .steps import LEMMA, Step


class Lemma(NamedTuple):
    """A theorem in its statement's own variables, and the left side of that statement."""

    step: Step
    left: Term


def find(name: str) -> Lemma | None:
    stored = shelf().named.get(name)
    return stored and load(stored)


def lemma(name: str) -> Step | None:
    """None if there is no such lemma, as there is not while it or an earlier one is being proved."""
    found = find(name)
    return found and found.step


def lemmas_about(head: str, *ops: str) -> list[Lemma]:
    """Those that conclude `term op 0`, for one of `ops`, where the polynomial `term` has an atom with this head."""
    return [load(stored) for op, stored in shelf().about.get(head, ()) if op in ops]


@cache
def load(stored: Stored) -> Lemma:
    claim, reader = json.loads(stored.claim), _Replay()
    for entry in claim["terms"]:
        reader.add_term(entry)
    fact, *assumptions = (Fact(op, reader.terms[place]) for op, place in (claim["fact"], *claim["assumptions"]))
    return Lemma(Step(LEMMA, (stored,), conclude(fact, assumptions), title=stored.name), reader.terms[claim["left"]])
