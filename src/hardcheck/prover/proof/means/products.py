"""Finite sums and products of means, and the exponentials that link them."""

from collections.abc import Sequence

from ....kernel.algebra.logic import eq, gt, ne
from ....kernel.algebra.polynomial import ONE, Atom, Term, as_term, product, total
from ....kernel.algebra.terms import E, apply, bind, is_integer, only_atom, substitute
from ....kernel.functions import term_of
from ..context import Context, Stuck
from ..discrete import piecewise_value
from ..objects.known import Equal, Known, chained, depending_on, grouped, of_monomial, replaced
from ..objects.linearity import Range, counted, summed
from ..rewriter import replace_argument
from ..setting import lambdas
from ..steps import Step, combine, cut, instance
from ..structure import is_exponential, ordered, slope
from .space import settled
from .theorems import added_up, delta, exp, for_each, given, indices, stored


def certain(step: Step, context: Context) -> Step:
    if found := settled(step, context):
        return found
    raise Stuck


def times(equal: Equal, weight: Term) -> Equal:
    return chained(equal.left * weight, equal.value * weight, lambda: [(weight, equal)])


def decided(term: Term, context: Context) -> Equal:
    """With the values of those of its steps that the context fixes."""
    values = {x: piecewise_value(context, x) for x in term.atoms if x.head == "step"}
    return replaced(term, {x: Equal.of(as_term(x), step) for x, step in values.items() if step})


def in_argument(atom: Atom, place: int, equal: Equal) -> Equal:
    value = apply(atom.head, *atom.args[:place], equal.value, *atom.args[place + 1 :])
    return Equal(as_term(atom), value, lambda: replace_argument(atom, place, equal.step))


def in_exponent(equal: Equal) -> Equal:
    atom = only_atom(exp(equal.left))
    if atom and is_exponential(atom) and equal.moves:
        return in_argument(atom, 1, equal)
    return Equal.same(exp(equal.left))


def merged(exponents: Sequence[Term], context: Context) -> Equal:
    """The product of the exponentials is the exponential of the sum."""
    left, value = product(map(exp, exponents)), exp(total(exponents))

    def prove() -> Step:
        parts = []
        for place in range(1, len(exponents)):
            law = instance("pow-add-real", b=E, u=total(exponents[:place]), v=exponents[place])
            parts.append((-product(map(exp, exponents[place + 1 :])), cut(law, [context.need(gt(E))])))
        return combine(eq(left, value), *parts)

    return Equal(left, value, prove)


def as_exponential(term: Term, context: Context) -> tuple[Term, Equal] | None:
    """The exponent, if `term` is a product of exponentials."""
    (monomial, *others) = term.coefficients or [()]
    if others or term != of_monomial(monomial) or not all(map(is_exponential, monomial)):
        return None
    exponents = [atom.args[1] for atom in monomial]
    return total(exponents), merged(exponents, context)


def spread(over: Range, k: Atom, body: Term, context: Context) -> Equal:
    """A sum as a combination of sums of monomials. One with a factor delta(k, i) is its term at i."""
    parts = [(weight, of_monomial(monomial)) for monomial, weight in grouped(body, depending_on(k)).items()]
    whole = over.bind(k, body)
    value = total(weight * over.bind(k, monomial) for weight, monomial in parts)

    def linear() -> Step:
        return summed(over, k, [(ONE, body), *((-weight, each) for weight, each in parts)], combine(eq(0)), context)

    sums = (_closed(over, k, monomial, context) for _, monomial in parts)
    values = {atom: each for each in sums if each and (atom := only_atom(each.left))}
    return Equal(whole, value, linear).then(replaced(value, values))


def over_all(over: Range, k: Atom, step: Step, context: Context) -> Step:
    """The sum of an inequality over k."""
    whole = Known.by(summed(over, k, [(ONE, step.fact.term)], step, context))
    return whole.through(spread(over, k, step.fact.term, context)).step


def _closed(over: Range, k: Atom, monomial: Term, context: Context) -> Equal | None:
    whole = over.bind(k, monomial)
    if monomial == ONE:
        return Equal.of(whole, count) if (count := settled(counted(over, k), context)) else None
    for atom in ordered(monomial.atoms) if over.args[0] == ONE else ():
        if atom.head == "step" and slope(atom.args[0], k) == 1 and is_integer(i := as_term(k) - atom.args[0]):
            (factors,), pair = map(list, monomial.coefficients), term_of("delta", as_term(k), i).atoms
            if pair <= monomial.atoms:
                for each in pair:
                    factors.remove(each)
                if equal := picked(k, i, over.args[1], of_monomial(factors), context):
                    return equal
    return None


def picked(k: Atom, i: Term, count: Term, body: Term, context: Context) -> Equal | None:
    """The sum of delta(k, i) * body over k = 1..count."""
    law = settled(instance(stored("sum-delta"), lo=1, hi=count, m=i, a=lambdas([k], body)), context)
    return Equal.of(bind("Sum", k, term_of("delta", as_term(k), i) * body, 1, count), law) if law else None


def one_term(k: Atom, i: Term, count: Term, sign: Step, context: Context) -> Step:
    """A sum over k = 1..count is at least its term at i. `sign` shows that the term at k is not negative."""
    premise, terms = for_each(k, sign, *indices(k, count)), lambdas([k], sign.fact.term)
    return certain(given(stored("term-below-sum"), premise, a=terms, lo=1, hi=count, m=i), context)


def each_factor(k: Atom, count: Term, equal: Equal, context: Context) -> Equal:
    """Two products over k = 1..count whose factors are equal."""

    def prove() -> Step:
        values = {"f": lambdas([k], equal.left), "g": lambdas([k], equal.value), "m": ONE, "n": count}
        return certain(given(stored("product-equal"), for_each(k, equal.step, *indices(k, count)), **values), context)

    return Equal(bind("Product", k, equal.left, 1, count), bind("Product", k, equal.value, 1, count), prove)


def of_exponentials(k: Atom, count: Term, exponent: Term, context: Context) -> Equal:
    """The exponential of a sum over k = 1..count, as a product."""
    law = certain(instance(stored("exp-of-a-sum"), n=count, f=lambdas([k], exponent)), context)
    return Equal.of(exp(bind("Sum", k, exponent, 1, count)), law)


def gathered(k: Atom, count: Term, bodies: Sequence[Term], context: Context) -> Equal:
    """A product of products over k = 1..count, as one."""
    if len(bodies) == 1:
        return Equal.same(bind("Product", k, bodies[0], 1, count))
    first, rest = bodies[0], product(bodies[1:])
    law = certain(
        instance(stored("product-of-products"), n=count, f=lambdas([k], first), g=lambdas([k], rest)), context
    )
    joined = Equal.of(bind("Product", k, first * rest, 1, count), law).reversed()
    return times(gathered(k, count, bodies[1:], context), bind("Product", k, first, 1, count)).then(joined)


def multiplied(k: Atom, count: Term, body: Term, context: Context) -> Equal:
    """A product of exponentials or of a constant in closed form. Any other stays."""
    whole = bind("Product", k, body, 1, count)
    if body != ONE and (found := as_exponential(body, context)):
        exponent, equal = found
        summands = spread(Range.up_to(count), k, exponent, context)
        together = of_exponentials(k, count, exponent, context).reversed()
        return each_factor(k, count, equal, context).then(together).then(in_exponent(summands))
    if not body.mentions([k]):
        return Equal.of(whole, certain(instance(stored("product-of-a-constant"), n=count, c=body), context))
    return Equal.same(whole)


def sparse(k: Atom, factors: Sequence[tuple[Term, Term]]) -> Term:
    """Each of these terms where k is its index, and 1 elsewhere."""
    return 1 + total(term_of("delta", as_term(k), i) * (body - 1) for i, body in factors)


def collapsed(k: Atom, count: Term, factors: Sequence[tuple[Term, Term]], context: Context) -> Equal:
    """The product of `sparse` over k = 1..count. The indices must be known to differ."""
    if not factors:
        return multiplied(k, count, ONE, context)
    *others, (i, body) = factors
    zeros = [
        (substitute(each, {k: i}) - 1, given(delta(False), context.need(ne(i, other)), u=i - other))
        for other, each in others
    ]
    values = {"n": count, "i": i, "f": lambdas([k], sparse(k, others)), "g": lambdas([k], body)}
    law = certain(given(stored("one-factor-of-a-product"), added_up("=", *zeros), **values), context)
    equal, inner = Equal.of(bind("Product", k, sparse(k, factors), 1, count), law), collapsed(k, count, others, context)
    inside = Equal.of(apply("step", count - i), certain(instance("step-one", u=count - i), context))
    return equal.then(replaced(equal.value, {x: each for each in (inner, inside) if (x := only_atom(each.left))}))
