"""Suprema. The kernel has one form for max, min, sup and inf: the supremum of the levels that some value reaches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ....kernel.algebra.logic import Fact, ge
from ....kernel.algebra.polynomial import ZERO, Atom, Term, as_term
from ....kernel.algebra.quantifiers import for_all, some
from ....kernel.algebra.terms import apply, body_at, only_atom, substitute, variable
from .. import quantifiers
from ..context import Context
from ..library import lemma
from ..steps import Step, assume, by_contradiction, cut, instance
from ..structure import in_fixed_order, is_root, slope
from .known import Known, function_of, the_atom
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
        return step if self.atom in step.fact.term.atoms or not step.fact.term else None

    def above_all(self) -> Iterator[Universal]:
        """That a maximum over a finite range, or an operator norm, is at least each value."""
        if step := self._lemma("max-upper", m=as_term(self.law.variables[0])):
            yield Universal.schema(Known.by(step), self.law.variables, self.law.guards)
        if step := self._of_matrix("opnorm-upper"):
            yield Universal.schema(Known.by(step), self.law.variables, in_fixed_order(step.sequent.assumptions))

    def bounds(self, context: Context) -> Iterator[Known]:
        for step in filter(None, map(self._of_matrix, ("opnorm-nonnegative", "opnorm-below-frobenius"))):
            if shown := context.discharge(step):
                yield Known.by(shown)

    def _of_matrix(self, name: str) -> Step | None:
        """A lemma on opnorm(A), if this is one."""
        (x, *others), norm, law = self.law.variables, only_atom(self.value), lemma(name)
        rows = only_atom(norm.args[0]) if norm and is_root(norm) and x.head == "function" and not others else None
        if not (law and rows and rows.head == "Sum"):
            return None
        i, j = (variable("integer", letter) for letter in ("%a", "%b"))
        for row in (each for each in body_at(rows, as_term(i)).atoms if each.head == "Sum"):
            entry = body_at(row, as_term(j)).by_power(the_atom(apply("apply", as_term(x), as_term(j)))).get(1, ZERO)
            step = instance(law, A=function_of([i, j], entry), m=rows.args[2], n=row.args[2], x=as_term(x))
            if self.atom in step.fact.term.atoms:
                return step
        return None

    def attained(self, context: Context) -> Step | None:
        """That some index of a finite range gives the maximum: they are not all below it."""
        if not (step := self._lemma("max-below", c=as_term(self.atom))):
            return None
        (below,) = filter(quantifiers.universal, step.sequent.assumptions)
        return context.discharge(by_contradiction(below.negated(), step))

    def _axiom(self, name: str, bound: Term, values: Sequence[Term]) -> Step:
        """It assumes the guards at these values, and `self.below(bound)`."""
        at = dict(zip(self.law.variables, values, strict=True))
        value = substitute(self.value, at)
        step = instance(name, f=function_of([LEVEL], body_at(self.atom, as_term(LEVEL))), u=value, b=bound)
        return cut(step, [_witnessed(self.reaches(value), values)])

    def below(self, bound: Term) -> Fact:
        return for_all(LEVEL, [self.reaches(as_term(LEVEL))], ge(bound, as_term(LEVEL)))

    def upper(self, bound: Term) -> Step:
        """That the supremum is at least each value. It assumes `self.below(bound)`."""
        *outer, last = self.law.variables
        step = self._axiom("sup-upper", bound, list(map(as_term, self.law.variables)))
        for x, guards in [(last, self.law.guards), *((each, ()) for each in reversed(outer))]:
            step = quantifiers.generalized(for_all(x, guards, step.fact), x, step)
        return step

    @property
    def inhabited(self) -> Fact:
        *outer, last = self.law.variables
        return some([*((x, ()) for x in outer), (last, self.law.guards)], [])

    def least(self, bound: Term) -> Step:
        """That the supremum is at most the bound. It assumes `self.below(bound)` and `self.inhabited`."""
        facts = [self.inhabited]
        for x in self.law.variables[:-1]:
            facts += quantifiers.conditions(facts[-1], as_term(x))
        step = self._axiom("sup-least", bound, list(map(as_term, self.law.variables)))
        for x, fact in reversed(list(zip(self.law.variables, facts, strict=True))):
            step = quantifiers.obtained(assume(fact), x, step)
        return step


def _witnessed(fact: Fact, values: Sequence[Term]) -> Step:
    inner = filter(quantifiers.existential, quantifiers.conditions(fact, values[0])) if values[1:] else ()
    return quantifiers.witnessed(fact, values[0], [_witnessed(each, values[1:]) for each in inner])
