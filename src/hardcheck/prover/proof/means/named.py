"""Closed forms for the means under named laws, which the bindings give as integrals and series."""

from contextlib import suppress
from dataclasses import replace

from ....kernel.algebra.logic import eq, ne
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term
from ....kernel.algebra.terms import MEASURES, bind, body_at, inverse
from ..ansatz import find_relation
from ..binders import opening
from ..context import Context, Stuck, Undecided, context_of
from ..discrete import gaussian_integrals
from ..goals import Hints
from ..normalform import equal, fractions
from ..objects.known import Equal, depending_on, grouped, of_monomial, replaced, the_atom
from ..rewriter import Rewriter
from ..steps import combine, infer
from ..structure import is_inverse
from .space import Space


def evaluated(space: Space, term: Term, context: Context) -> Equal:
    """With the values that Stein's rule gives at once. The other integrals stay."""
    integrals = [atom for atom in term.atoms if atom.head in MEASURES and atom.head != "Mean"]
    whole = replaced(term, {atom: value for atom in integrals if (value := _value(space, atom, context))})
    return whole.then(cancelled(whole.value, context)) if whole.moves else whole


def termwise(space: Space, atom: Atom, x: Atom, context: Context) -> Equal:
    """A Normal mean, one monomial in its variable x at a time. Their weights stay as they are."""
    groups = grouped(body_at(atom, as_term(x)), depending_on(x))
    constant = groups.pop((), ZERO)
    parts = [(weight, the_atom(bind("Normal", x, of_monomial(each)))) for each, weight in groups.items()]
    linear = infer("stein", [(ONE, atom), *((-c, each) for c, each in parts)], [x], [ZERO], constant, [combine(eq(0))])
    whole = Equal.of(as_term(atom), linear)
    return whole.then(replaced(whole.value, {each: evaluated(space, as_term(each), context) for _, each in parts}))


def cancelled(term: Term, context: Context) -> Equal:
    """In lowest terms."""
    if any(is_inverse(atom) for atom in term.atoms):
        with suppress(Stuck, Undecided):
            (value,) = fractions([term], Rewriter(context))
            return Equal.of(term, equal(term, value, context))
    return Equal.same(term)


def _value(space: Space, atom: Atom, context: Context) -> Equal | None:
    term = as_term(atom)
    for _, law in gaussian_integrals(Rewriter(context), {atom: 1}):
        if law and law.fact.term.by_power(atom)[1] == ONE:
            return Equal.of(term, law)
    about = tuple(fact for fact in context.facts if not fact.term.atoms.isdisjoint(atom.inside))
    goal = replace(space.goal, fact=eq(term), context=context_of(about), hints=Hints())
    opened = opening(goal, atom)
    with suppress(Stuck, Undecided):
        if relation := find_relation(opened.setting(goal), [opened.integrand(term)]):
            (lead,) = relation.weights
            context.need(ne(lead))
            closed, unit = opened.close(goal, lead * term, relation), equal(lead * inverse(lead), ONE, context)
            value = (lead * term - closed.fact.term) * inverse(lead)
            if atom not in value.atoms:
                found = Equal.of(term, combine(eq(term, value), (inverse(lead), closed), (-term, unit)))
                return found.then(evaluated(space, value, context))
    return None
