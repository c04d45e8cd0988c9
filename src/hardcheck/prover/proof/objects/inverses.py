"""Inverse matrices."""

from collections.abc import Iterator

from ....kernel.algebra.polynomial import Term
from ..goals import Goal, Tactic
from .normal import Place
from .universals import Universal


def laws(goal: Goal) -> list[Universal]:
    return []


def tactics(goal: Goal, place: Place, term: Term) -> Iterator[Tactic]:
    yield from ()
