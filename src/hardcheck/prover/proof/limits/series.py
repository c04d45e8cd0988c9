"""Bring a partial sum to one whose limit is known: up to terms that telescope, by a shift, or in blocks."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import lcm

from ....kernel.algebra.logic import eq, ge, ne
from ....kernel.algebra.polynomial import ONE, Atom, Term, as_term, product, total
from ....kernel.algebra.terms import bind, body_at, inverse, substitute
from ..algebra import factor, factors
from ..ansatz import find_relation
from ..binders import Sums
from ..context import Stuck
from ..goals import Goal
from ..normalform import fractions
from ..rewriter import Rewriter
from ..steps import Step, combine, infer
from ..structure import deep_atoms, is_plain, slope
from .balls import stored
from .eventually import holding
from .expansions import Expansion, Far, Rule, is_sign
from .integrals import isolated
from .powerseries import by_moments
from .primitives import partial_sum
from .recurrences import is_recurrent
from .scale import atom_of, split

_MAX_BLOCK = 12


def _bases(goal: Goal, body: Term, k: Atom) -> Iterator[Term]:
    """The products of the sequences in the body, alone and over each of its simple poles."""
    if any(k in atom.inside and not is_recurrent(atom, k) and not is_plain(atom.args[0]) for atom in body.atoms):
        (body,) = fractions([body], Rewriter(goal.context.far_from(as_term(k)), generic=True))
    for atoms in split(body, lambda atom: k in atom.inside):
        own = product(as_term(atom) for atom in atoms if is_recurrent(atom, k))
        poles = (atom.args[0] for atom in atoms if atom.head == "pow" and not is_recurrent(atom, k))
        lines = [each for pole in poles for each in factors(pole) if slope(each, k)]
        yield from (own * each for each in (ONE, *map(inverse, lines)) if own != ONE)


def _reduced(far: Far, opened: Sums, bases: Sequence[Term]) -> Expansion:
    """The terms are a combination of `bases`, plus some that telescope."""
    atom, (k,), (_, lower, upper) = opened.atom, opened.variables, opened.atom.args
    relation = find_relation(opened.setting(far.goal), [opened.integrand(as_term(atom)), *bases])
    if relation is None:
        raise Stuck
    lead, *weights = relation.weights
    rest = total(w * bind("Sum", k, each, lower, upper) for w, each in zip(weights, bases, strict=True))

    def attempt(goal: Goal) -> Step:
        goal.context.need(ne(lead))
        return isolated(goal, atom, lead, opened.close(goal, lead * as_term(atom) + rest, relation))

    return far.by_law(atom, holding(far, attempt, ge(upper, lower + 6)))


def _regrouped(far: Far, atom: Atom, k: Atom, size: int, count: Term) -> tuple[Term, Step]:
    """The sum of `count` blocks of terms, numbered from 1; and that it is the sum of their terms."""
    lower, index = atom.args[1], as_term(k)
    terms = [body_at(atom, lower + size * (index - 1) + i) for i in range(size)]
    block = total(fractions(terms, Rewriter(far.context.assuming(ge(index, 1)))) if size > 1 else terms)
    blocks, before = (
        bind("Sum", k, block, 1, count),
        bind("Sum", k, body_at(atom, index), lower, lower + size * (index - 1) - 1),
    )
    need = eq(block, substitute(before, {k: index + 1}) - before)
    premise = replace(far.goal, fact=need, budget=0).assuming(ge(index, 1)).solve()
    step = infer("telescope", [(ONE, atom_of(blocks))], k, ONE, count, before, premise)
    start = far.context.settle(infer("empty", atom_of(substitute(before, {k: ONE}))))
    return blocks, combine(eq(step.fact.term - start.fact.term), (1, step), (-1, start))


def _from_one(far: Far, atom: Atom, k: Atom, rule: Rule) -> Expansion:
    shifted, law = _regrouped(far, atom, k, 1, atom.args[2] - atom.args[1] + 1)
    return far.equated(as_term(atom), rule(far, atom_of(shifted)), lambda: far.discharge(law))


def _in_blocks(far: Far, atom: Atom, k: Atom, size: int) -> Expansion:
    """The first size*x terms have the same limit, and make x blocks."""
    blocks, law = _regrouped(far, atom, k, size, atom.args[2])
    longer = partial_sum(far, atom_of(blocks - law.fact.term))
    whole = far.linear([(ONE, partial_sum(far, atom)), (-ONE, longer), (ONE, far.expand(blocks))])
    return far.equated(as_term(atom), whole, lambda: far.discharge(law))


def _by_euler(far: Far, opened: Sums) -> Expansion:
    """By Euler's sums of the inverse squares and fourth powers."""
    atom, (k,), (_, lower, upper) = opened.atom, opened.variables, opened.atom.args
    body, index = opened.integrand(as_term(atom)), as_term(k)
    if lower != ONE:
        return _from_one(far, atom, k, summed)
    known = {inverse(index**2): "squares", inverse(index**4): "fourths"}
    odd = inverse((2 * index - 1) ** 2)
    if body in known:
        return far.between(as_term(atom), *(stored(f"inverse-{known[body]}-{s}", n=upper) for s in ("upper", "lower")))
    if body == odd:
        return far.by_law(atom, stored("odd-squares", n=upper))
    return _reduced(far, opened, [*known, odd])


def _has_even_pole(body: Term, k: Atom) -> bool:
    calls = [atom for atom in body.atoms if k in atom.inside]
    if not all(atom.head == "pow" and is_plain(atom.args[0]) and atom.args[1].value in (-1, -2, -4) for atom in calls):
        return False
    orders = (
        n * int(-(atom.args[1].value or 0)) * max(body.by_power(atom))
        for atom in calls
        for _, n in factor(atom.args[0])[1]
    )
    return max(orders, default=0) in (2, 4)


def summed(far: Far, atom: Atom) -> Expansion:
    """Of a Sum whose upper limit alone grows."""
    opened = Sums(far.goal.instead(eq(as_term(atom))), atom)
    (k,), body = opened.variables, opened.integrand(as_term(atom))
    if atom.args[1].value is None:
        if not any(_bases(far.goal, body, k)):
            raise Stuck
        return _from_one(far, atom, k, summed)
    periods = [slope(each.args[0], k) for each in deep_atoms(body) if each.head == "floor" and k in each.inside]
    if periods and all(periods) and 1 < (size := lcm(*(each.denominator for each in periods if each))) <= _MAX_BLOCK:
        return _in_blocks(far, atom, k, size)
    for sign in (each for each in body.atoms if is_sign(each) and slope(each.args[1], k) == 1):
        if _has_even_pole(substitute(body, {sign: ONE}), k):
            return _in_blocks(far, atom, k, 2)
    if _has_even_pole(body, k):
        return _by_euler(far, opened)
    bases = list(dict.fromkeys(_bases(far.goal, body, k)))
    if bases and body not in bases:
        with suppress(Stuck):
            return _reduced(far, opened, bases)
    return by_moments(far, atom, k, opened.setting(far.goal))
