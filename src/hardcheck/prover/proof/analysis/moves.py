"""What the moves share: their form, normal forms without denominators, and how hard a term looks."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from ....kernel.algebra.logic import Fact, eq, ge, gt
from ....kernel.algebra.polynomial import ONE, Atom, Term, as_term
from ....kernel.algebra.terms import FAMILIES, inverse, is_integer, variable
from ..algebra import factor, factors
from ..context import Context, Stuck, Undecided, context_of, divide
from ..goals import Goal, shifted
from ..normalform import equal, fractions
from ..rewriter import Rewriter
from ..steps import Step, assume, combine, cut, infer, instance, multiply
from ..structure import deep_atoms, fresh, in_fixed_order, is_inverse, is_plain, is_root, variables_of
from .samples import Samples, samples_of

# Calls that mean little between the integers.
DISCRETE = ("Sum", "Product", "rgamma", "rf", "harmonic", "fibonacci", "lucas", "factorial2", "floor", *FAMILIES)


@dataclass(frozen=True)
class Move:
    """A way to prove a goal, worth trying where `conditions` hold. `cost` estimates what it leaves to prove.

    `run` takes the goal, which may have been narrowed to where the conditions hold.
    """

    run: Callable[[Goal], Step]
    cost: Callable[[], float]
    conditions: Sequence[Fact] = ()


def samples(goal: Goal) -> Samples:
    return samples_of(goal.context.facts, _variables(goal.context, goal.fact.term.atoms))


@lru_cache(maxsize=5_000)
def _variables(context: Context, atoms: frozenset[Atom]) -> tuple[Atom, ...]:
    return tuple(variables_of(*map(as_term, atoms), *(fact.term for fact in context.facts)))


def show(goal: Goal, fact: Fact, *assumed: Fact) -> Step:
    return goal.instead(fact).assuming(*assumed).solve()


def discharge(goal: Goal, step: Step) -> Step:
    """`step`, with what it assumes beyond the goal's context proved."""
    return cut(step, [show(goal, fact) for fact in in_fixed_order(step.sequent.assumptions - {*goal.context.facts})])


def is_closed(term: Term | Atom) -> bool:
    return not variables_of(as_term(term))


@lru_cache(maxsize=20_000)
def calls(term: Term) -> list[Atom]:
    """The atoms at any depth that vary, and are neither variables nor quotients."""
    return [atom for atom in deep_atoms(term) if atom.args and not is_inverse(atom) and not is_closed(atom)]


@lru_cache(maxsize=20_000)
def weight(term: Term) -> float:
    """Calls count most, then variables, then the products of calls, then size."""
    if is_closed(term):
        return 0

    def of_call(atom: Atom) -> float:
        if atom.head == "pow":
            return 5 if is_root(atom) else 8
        return 4 if atom.head in DISCRETE else 9

    # One logarithm does away with all the powers in which base and exponent both vary, and one induction with the rest.
    towers = any(atom.head == "pow" and not any(map(is_closed, atom.args)) for atom in calls(term))
    once = 10 * towers + 36 * any(atom.head in DISCRETE for atom in calls(term))
    products = {tuple(atom for atom in monomial if atom.args and not is_closed(atom)) for monomial in term.coefficients}
    size = math.sqrt(len(term.coefficients)) + max(map(len, term.coefficients)) / 4
    return once + sum(map(of_call, calls(term))) + 3 * len(variables_of(term)) + len(products) + size / 2


def open_factors(goal: Goal, fact: Fact) -> list[Term]:
    """Those of its normal form whose sign is not plain to see."""
    if is_closed(fact.term) or goal.context.show(fact):
        return []
    try:
        parts = factor(cleared(goal.context, fact.term)[1])[1]
    except (Stuck, Undecided):
        return [fact.term]
    return [each for each, count in parts if count % 2 and not goal.context.sign(each)]


def left_to_prove(goal: Goal, *facts: Fact) -> float:
    """The weight of the hardest open factor, and a little for the others."""
    weights = [weight(each) for fact in facts for each in open_factors(goal, fact)]
    return max(weights, default=0) + sum(weights) / 8


def sequences(term: Term) -> set[str]:
    return {atom.head for atom in calls(term) if atom.head in DISCRETE}


def normal_form(context: Context, term: Term, beside: Term) -> Term:
    """In the same members of each sequence as the context and `beside` get. Raises Undecided to ask for cases."""
    if is_plain(term):
        return term
    rewriter, heads = Rewriter(context), sequences(term)
    others = [each for each in (beside, *(fact.term for fact in context.facts)) if heads and heads & sequences(each)]
    value, *_ = fractions([term, *others], rewriter, deep=True)
    if rewriter.question:
        raise Undecided(rewriter.question)
    return value


@lru_cache(maxsize=5_000)
def cleared(context: Context, term: Term, beside: Term = ONE) -> tuple[list[Term], Term]:
    """The denominators of the normal form, with repeats, and the normal form times these."""
    value, denominators = normal_form(context, term, beside), []
    for atom in filter(is_inverse, deep_atoms(value)):
        if atom in value.atoms and len(parts := value.by_power(atom)) == 1:
            ((count, value),) = parts.items()
            denominators += [atom.args[0]] * count
    return denominators, value


def signed(goal: Goal, term: Term, strict: bool = True) -> Step:
    """That `term` or its negative is positive; the samples say which. Raises Undecided if they differ."""
    op = ">" if strict else ">="
    if step := goal.context.show(Fact(op, term)) or goal.context.show(Fact(op, -term)):
        return step
    if side := samples(goal).sign(term, strict):
        return show(goal, Fact(op, side * term))
    raise Undecided(gt(-term) if samples(goal).sign(term) < 0 else gt(term))


def split(term: Term, goal: Goal, prove: Callable[[Goal], Step] | None = None, strict: bool = False) -> Step:
    """By cases on the sign of `term`, or better on that of its simplest factor whose sign varies."""
    known = samples(goal)
    denominators, top = cleared(goal.context, term)
    chosen = min(
        (each for each in (*factors(top), *denominators) if not known.sign(each, strict)), key=weight, default=term
    )
    question = gt(chosen * (known.sign(chosen) or 1)) if strict else ge(chosen)
    if {question, question.negated()} & {*goal.context.facts}:
        raise Stuck
    return goal.cases(question, prove)


def scaled(goal: Goal, positive: Step, prove: Step) -> Step:
    """The goal, from u > 0 and the same fact about a term whose normal form is that of u times the goal's."""
    op, term = goal.fact
    whole = positive.fact.term * term
    same = (
        prove
        if whole == prove.fact.term
        else shifted(Fact(op, whole), prove, equal(whole, prove.fact.term, goal.context))
    )
    return same if positive.fact.term == ONE else divide(positive, same, term)


def denominator(goal: Goal, term: Term, beside: Term = ONE) -> tuple[Step, Term]:
    """That some u is positive, and the normal form of u * term, which has no denominator."""
    denominators, top = cleared(goal.context, term, beside)
    signs = [signed(goal, each) for each in denominators]
    flips = sum(sign.fact.term != each for sign, each in zip(signs, denominators, strict=True))
    return multiply(">", signs), top * (-1) ** flips


def unit(goal: Goal, term: Term) -> Step:
    """term * (1/term) - 1 = 0."""
    return combine(eq(term * inverse(term), 1), (-1, discharge(goal, instance("pow-add-integer", b=term, m=-1, n=1))))


def generalised(goal: Goal, atoms: Iterable[Atom], known: Sequence[Step]) -> tuple[Goal, Callable[[Step], Step]]:
    """The goal with a variable for each of `atoms` and with `known` as its context, and the way back from its proof."""
    names: dict[Atom, Term] = {}
    for place, atom in enumerate(atoms):
        name = str(atom.name) if atom.name and not atom.args else f"v{place or ''}"
        taken = [*goal.terms, *(each.fact.term for each in known), *names.values()]
        sort = "integer" if atom.args and is_integer(as_term(atom)) else "real"
        kept = not atom.args and variable("real", name) not in variables_of(*taken)
        names[atom] = as_term(variable("real", name) if kept else fresh(variable(sort, name), *taken))
    facts = tuple(dict.fromkeys(fact for each in known if not (fact := each.fact.at(names)).evident))
    back = [(next(iter(name.atoms)), as_term(atom)) for atom, name in names.items()]
    general = replace(goal, fact=goal.fact.at(names), context=context_of(facts))
    return general, lambda proof: cut(infer("instance", proof, back) if back else proof, known)


def as_given(context: Context) -> list[Step]:
    """The facts of a context, with each inequality between integers as tight as it can be."""
    rows = [row for row in context.rows if all(fact.op != "=" for fact in row.sequent.assumptions)]
    return rows + [assume(fact) for fact in context.facts if fact.op in ("=", "!=")]
