"""Inverse matrices: that one exists, what it inherits, and multiplying an equation by a matrix to be rid of one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product

from ....kernel.algebra.logic import Fact, ge
from ....kernel.algebra.polynomial import Atom, Term, as_term
from ....kernel.algebra.quantifiers import for_all
from ....kernel.algebra.terms import apply, only_atom, variable
from ....kernel.identity.arrays import Array, Arrays, transposed
from ..context import Stuck, context_of
from ..goals import Disproved, Goal, Tactic
from ..library import lemma
from ..quantifiers import generalized
from ..steps import Step, cut, instance, noted
from ..structure import in_fixed_order, ordered, variables_of
from .known import function_of
from .properties import quantified
from .universals import decoded, is_closed

_X = variable("function", "%x")
_I, _J = (variable("integer", name) for name in ("%a", "%b"))


def inverted(*terms: Term) -> Iterator[Array]:
    """The matrices whose inverses occur, the simplest first."""
    calls = {each for term in terms for atom in term.atoms for each in (atom, *atom.inside) if each.head == "inverse"}
    for code in ordered({atom for call in calls if is_closed(call.args[0]) and (atom := only_atom(call.args[0]))}):
        if entries := decoded(as_term(code)):
            yield Array((code.args[1],) * 2, partial(apply, "apply", entries))


def _entries(matrix: Array) -> Term:
    return function_of([_I, _J], matrix.entry(as_term(_I), as_term(_J)))


def _invertible(matrix: Array) -> list[Fact]:
    arrays = Arrays()
    return arrays.inverts(matrix, arrays.inverse(matrix))


def _discharged(goal: Goal, step: Step) -> Step:
    return cut(step, [goal.instead(fact).solve() for fact in in_fixed_order(step.sequent.assumptions)])


def existence(goal: Goal) -> Step | None:
    """If the goal says that a matrix is invertible: by the inverse that the claim gives it, or as it is definite."""
    matrix = next((each for each in inverted(goal.fact.term) if goal.fact in _invertible(each)), None)
    if matrix is None or goal.budget < 2:
        return None
    inner, own = goal.deeper(goal.fact), _entries(Arrays().inverse(matrix))
    sides = [side for side in goal.search.sides if isinstance(side, Array) and side.shape == matrix.shape]
    for other in (side for side in sides if own in map(_entries, sides) and _entries(side) != own):
        with suppress(Stuck, Disproved):
            value = _discharged(inner, instance("inverse", f=_entries(matrix), g=_entries(other), n=matrix.shape[0]))
            return cut(replace(goal, budget=1).assuming(value.fact).solve(), [value])
    name = ("definite-right-inverse", "definite-left-inverse")[_invertible(matrix).index(goal.fact)]
    if not (law := lemma(name)):
        return None
    step = _discharged(inner, instance(law, A=_entries(matrix), n=matrix.shape[0]))
    return noted(step, lambda: "The matrix is invertible, since it is positive definite.")


def by_definition(goal: Goal) -> Step | None:
    """If the goal gives the inverse of a matrix, that their products are the identity."""
    for matrix, other in product(inverted(goal.fact.term), goal.search.sides):
        if isinstance(other, Array) and other.shape == matrix.shape:
            step = instance("inverse", f=_entries(matrix), g=_entries(other), n=matrix.shape[0])
            with suppress(Stuck, Disproved):
                if step.fact == goal.fact and goal.budget > 1:
                    return _discharged(goal.deeper(goal.fact), step)
    return None


def inherited(goal: Goal) -> Iterator[Tactic]:
    """The inverse of a symmetric matrix is symmetric, and that of a psd one is psd."""
    if (
        goal.search.kept.setdefault(
            ("inherited", quantified(goal.context.facts), *map(_entries, inverted(goal.fact.term))), goal
        )
        is not goal
    ):
        return
    plain = tuple(fact for fact in goal.context.facts if not any(True for _ in inverted(fact.term)))
    found = []
    for matrix in (each for each in inverted(goal.fact.term) if {*_invertible(each)} <= {*goal.context.facts}):
        small = replace(goal, context=context_of((*plain, *_invertible(matrix))), budget=1)
        for law in filter(None, map(lemma, ("inverse-symmetric", "inverse-psd"))):
            step = instance(law, A=_entries(matrix), n=matrix.shape[0], x=as_term(_X))
            step = generalized(for_all(_X, [], step.fact), _X, step) if step.fact.term.mentions([_X]) else step
            if step.fact not in goal.context.facts:
                with suppress(Stuck, Disproved):
                    found.append(_discharged(small, step))
    if found:
        yield lambda: cut(goal.assuming(*(step.fact for step in found)).solve(), found)


def cancellations(goal: Goal, budget: int) -> Iterator[Tactic]:
    """An entry of a vector is 0 if an invertible matrix sends the vector to 0."""

    def cancel(law: Step, matrix: Array, inverse: Array, i: Atom) -> Step:
        values = {"A": _entries(matrix), "G": _entries(inverse), "x": function_of([i], goal.fact.term)}
        step = _discharged(replace(goal, budget=budget), instance(law, n=matrix.shape[0], i=as_term(i), **values))
        return noted(step, lambda: "Multiply both sides by an invertible matrix.")

    law = lemma("matrix-cancels")
    for matrix in reversed(list(inverted(*goal.terms))) if law and goal.budget >= 3 else ():
        inverse = Arrays().inverse(matrix)
        for i in (x for x in variables_of(goal.fact.term) if x.head == "integer"):
            bounds = ge(as_term(i), 1), ge(matrix.shape[0], as_term(i))
            if law and {*_invertible(matrix), *bounds} <= {*goal.context.facts}:
                yield partial(cancel, law, matrix, inverse, i)
                yield partial(cancel, law, transposed(matrix), transposed(inverse), i)
