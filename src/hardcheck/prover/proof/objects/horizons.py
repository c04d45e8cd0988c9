"""Induction on the length of a run or of a sum."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ....kernel.algebra.logic import Fact, ge
from ....kernel.algebra.polynomial import Atom, as_term
from ....kernel.algebra.terms import is_integer, only_atom
from ..algebra import factor
from ..context import Stuck, context_of
from ..goals import Disproved, Goal, Hints
from ..induction import Descent
from ..steps import Step, assume, cut, infer, noted
from ..structure import is_linear, variables_of
from . import logic
from .known import is_norm
from .theory import on_parameters

# What a tactic that leaves hard goals takes from their budget. A goal begins with 8.
DEAR = 3


def horizons(goal: Goal) -> Iterator[Atom]:
    """The integers that end a sum or index a sequence, and are not the length of a vector in an argument."""
    atoms = {each for term in goal.terms for atom in term.atoms for each in (atom, *atom.inside)}
    own = {each for atom in goal.fact.term.atoms for each in (atom, *atom.inside)}
    norms = (x for atom in own if is_norm(atom) and (x := only_atom(atom.args[0])) and x.head == "Sum")
    squares = [x.args[2] for x in norms if all(count % 2 == 0 for _, count in factor(x.args[0])[1])]
    kinked = any(atom.head == "step" for atom in own)
    lengths = variables_of(*(atom.args[1] for atom in atoms if atom.head == "Vec"), *(() if kinked else squares))
    times = variables_of(*(atom.args[1] for atom in own if atom.head == "apply" and is_integer(atom.args[1])))
    ends = variables_of(*(atom.args[2] for atom in own if atom.head in ("Sum", "Product")))
    nested = variables_of(*(x.args[2] for atom in own if atom.head == "Sum" for x in atom.inside if x.head == "Sum"))
    ranked = (*times, *(n for n in ends if n not in nested), *ends)
    yield from [n for n in dict.fromkeys(ranked) if n.head == "integer" and n not in lengths][:2]


def by_induction(goal: Goal, n: Atom) -> Step:
    """The hypotheses that are not also true of n - 1 are dropped."""
    goal, smaller = replace(goal, hints=Hints()), {n: as_term(n) - 1}
    if not (margins := Descent({n: -1}).margins(replace(goal, context=on_parameters(goal.context)))):
        raise Stuck
    later, kept = ge(margins[0], 1), dict[Fact, Step]()
    for fact in goal.context.facts:
        there = fact.at(smaller)
        small = replace(goal, fact=there, context=context_of(()), budget=0).assuming(
            fact, later, *filter(_is_linear, goal.context.facts)
        )
        with suppress(Stuck, Disproved):
            kept[fact] = assume(fact) if there == fact else logic.mirrored(small, assume(fact))
    claim = replace(goal, context=context_of(tuple(kept)), budget=goal.budget - DEAR)
    hypothesis = infer("hypothesis", goal.fact, list(kept), margins[0], list(smaller.items()))
    first = claim.assuming(later.negated()).solve()
    hypothesis = claim.assuming(later).context.settle(cut(hypothesis, kept.values()))
    step = cut(claim.assuming(later, hypothesis.fact).solve(), [hypothesis])
    proof = infer("induction", infer("cases", later, step, first), list(kept), margins[0])
    return noted(proof, lambda: f"Induction on {n.name}.")


def _is_linear(fact: Fact) -> bool:
    return is_linear(fact.term) and all(atom.head == "integer" for atom in fact.term.atoms)
