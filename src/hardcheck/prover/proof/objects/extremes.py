"""Suprema. The kernel has one form for max, min, sup and inf: the supremum of the levels that some value reaches."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ....kernel.algebra.logic import Fact, ge
from ....kernel.algebra.polynomial import Atom, Term, as_term
from ....kernel.algebra.terms import body_at, variable
from ..context import Context
from ..library import lemma
from ..steps import Step, instance
from ..structure import slope
from .known import Known, function_of
from .linearity import Range
from .universals import Universal

LEVEL = variable("real", "%level")


@dataclass(frozen=True)
class Supremum:
    """Of `value`, over the variables that meet the guards."""

    atom: Atom
    law: Universal
    value: Term

    @staticmethod
    def of(atom: Atom) -> Supremum | None:
        never = Universal.of(Known.assumed(ge(body_at(atom, as_term(LEVEL))).negated()))
        reached = [guard for guard in never.guards if guard.term.mentions([LEVEL])]
        if len(reached) != 1 or slope(reached[0].term, LEVEL) != -1:
            return None
        guards = [guard for guard in never.guards if guard not in reached]
        return Supremum(
            atom, Universal(never.variables, guards, never.body, never.prove), reached[0].term + as_term(LEVEL)
        )

    def reaches(self, level: Term) -> Fact:
        return ge(body_at(self.atom, level))

    @property
    def over(self) -> Range | None:
        """The range, if it is that of one integer and nothing else is asked."""
        return (
            self.law.range_of(self.law.variables[0])
            if len(self.law.variables) == 1 and len(self.law.guards) == 2
            else None
        )

    def _lemma(self, name: str, **values: Term) -> Step | None:
        if not (
            self.over and self.over.is_linear and self.law.variables[0].head == "integer" and (stored := lemma(name))
        ):
            return None
        lower, upper = self.over.args
        step = instance(stored, a=function_of(self.law.variables, self.value), lo=lower, hi=upper, **values)
        return step if step.fact.term.mentions([self.atom]) else None

    def above_all(self) -> Iterator[Universal]:
        """That a maximum over a finite range is at least each value."""
        if step := self._lemma("max-upper", m=as_term(self.law.variables[0])):
            yield Universal.schema(Known.by(step), self.law.variables, self.law.guards)

    def attained(self, context: Context) -> Step | None:
        """That some index of a finite range gives the maximum."""
        if not (step := self._lemma("max-attained")):
            return None
        return context.discharge(step)

    def upper(self, bound: Term) -> Step:
        """That the supremum is at least the value at the variables. It assumes their guards, and `self.below(bound)`."""
        f = function_of([LEVEL], body_at(self.atom, as_term(LEVEL)))
        return instance("sup-upper", f=f, u=self.value, b=bound)
