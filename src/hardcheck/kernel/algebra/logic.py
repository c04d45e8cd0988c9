"""Facts and sequents: what a step of a proof says."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from .polynomial import Atom, Operand, Term, as_term
from .terms import substitute

OPS = ("=", "!=", ">=", ">")
_OPPOSITE = {"=": "!=", "!=": "=", ">=": ">", ">": ">="}


class Fact(NamedTuple):
    """`term op 0`, for an op in OPS."""

    op: str
    term: Term

    def negated(self) -> Fact:
        return Fact(_OPPOSITE[self.op], self.term if self.op in ("=", "!=") else -self.term)

    def at(self, values: Mapping[Atom, Term]) -> Fact:
        return Fact(self.op, substitute(self.term, values))

    @property
    def evident(self) -> bool:
        """Whether this is a true fact about a numeral."""
        value = self.term.coefficients.get((), 0)  # The denominator is positive.
        return not self.term.atoms and {"=": value == 0, "!=": value != 0, ">=": value >= 0, ">": value > 0}[self.op]


class Hypothesis(NamedTuple):
    """An induction hypothesis: `claim` holds wherever `measure` is at least 0 and less than it is here."""

    claim: Sequent
    measure: Term


@dataclass(frozen=True, slots=True)
class Sequent:
    """For all values of the variables at which `assumptions` and `hypotheses` hold, `fact` holds."""

    assumptions: frozenset[Fact]
    fact: Fact
    hypotheses: frozenset[Hypothesis] = frozenset()

    @property
    def evident(self) -> bool:
        """Whether the fact is true of numerals, or an assumption false of them."""
        return self.fact.evident or any(each.negated().evident for each in self.assumptions)

    def covers(self, other: Sequent) -> bool:
        """Whether `other` follows from this by assuming more."""
        return self.fact == other.fact and self.assumptions <= other.assumptions and not self.hypotheses

    def without(self, facts: Iterable[Fact]) -> Sequent:
        """The same with fewer assumptions. The rule that calls this must justify dropping them."""
        return Sequent(self.assumptions.difference(facts), self.fact, self.hypotheses)


def conclude(fact: Fact, assumptions: Iterable[Fact] = (), premises: Iterable[Sequent] = ()) -> Sequent:
    """`fact`, under `assumptions` and all that `premises` rest on."""
    needed = {each for each in assumptions if not each.evident}
    hypotheses: set[Hypothesis] = set()
    for premise in premises:
        needed |= premise.assumptions
        hypotheses |= premise.hypotheses
    return Sequent(frozenset(needed), fact, frozenset(hypotheses))


def eq(left: Operand, right: Operand = 0) -> Fact:
    return Fact("=", as_term(left) - right)


def ne(left: Operand, right: Operand = 0) -> Fact:
    return Fact("!=", as_term(left) - right)


def ge(left: Operand, right: Operand = 0) -> Fact:
    return Fact(">=", as_term(left) - right)


def gt(left: Operand, right: Operand = 0) -> Fact:
    return Fact(">", as_term(left) - right)
