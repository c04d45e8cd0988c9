"""Use a lemma inside an expectation: on the integrand, or to average over the innermost random variable."""

from dataclasses import replace

from ...kernel.algebra.logic import eq
from ...kernel.algebra.polynomial import ZERO, Atom, Term, as_term
from ...kernel.algebra.terms import bind, body_at, only_atom
from ...kernel.identity.measures import measure
from .algebra import lowest_terms
from .binders import LAWS, layers
from .goals import Goal, Hints
from .steps import Step, combine, cut, infer
from .structure import in_fixed_order, ordered


def discharged(goal: Goal, step: Step) -> Step:
    """`step`, with each of its assumptions proved from the goal's context."""
    guards = in_fixed_order(step.sequent.assumptions.difference(goal.context.facts))
    return cut(step, [replace(goal, fact=guard, hints=Hints()).solve() for guard in guards])


def rewrite_integrand(goal: Goal, lemma: Step, left: Term) -> tuple[Atom, Step] | None:
    """An expectation in the goal, with `it - other = 0`, where the other has the lemma's right side for its left.

    The left side must be a factor of the integrand, or the innermost expectation of one.
    """
    for atom in ordered(goal.fact.term.atoms) if lemma.fact.op == "=" else ():
        if atom.head not in LAWS:
            continue
        laws = layers(atom)
        variables = goal.bound_variables([head for head, _ in laws])
        bodies = [as_term(atom)]
        for x in variables:
            bodies.append(body_at(next(iter(bodies[-1].atoms)), as_term(x)))
        average = only_atom(left)
        inner = average is not None and (average.head, average.args[1:]) == laws[-1]
        factor = body_at(average, as_term(variables[-1])) if average and inner else left
        weight, remainder = lowest_terms(bodies[-1], factor)
        if not remainder.value or (inner and weight.mentions(variables[-1:])):
            continue
        weight /= remainder.value
        depth = len(laws) - inner
        measures = [measure(head, x, args) for x, (head, args) in zip(variables[:depth], laws, strict=False)]
        inside = goal.assuming(*(fact for each in measures for fact in each.interior))
        parts = [(weight, discharged(inside, lemma))]
        if average and inner:
            pair = [(as_term(1), next(iter(bodies[depth].atoms))), (-weight, average)]
            parts.append((as_term(1), discharged(inside, _linearity(pair, variables[-1:], combine(eq(0))))))
        other = weight * (left - lemma.fact.term)
        premise = combine(eq(bodies[depth], other), *parts)
        if not depth:
            return atom, premise
        for x, (head, args) in reversed(list(zip(variables[:depth], laws, strict=False))):
            other = bind(head, x, other, *args)
        pair = [(as_term(1), atom), (as_term(-1), next(iter(other.atoms)))]
        return atom, discharged(goal, _linearity(pair, variables[:depth], premise))
    return None


def _linearity(integrals: list[tuple[Term, Atom]], variables: list[Atom], premise: Step) -> Step:
    return infer("stein", integrals, variables, [ZERO] * len(variables), ZERO, [premise])
