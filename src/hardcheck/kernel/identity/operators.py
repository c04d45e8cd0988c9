"""The rules for sums, products, integrals and expectations."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..algebra.logic import Fact, Sequent, conclude, eq, ge, gt
from ..algebra.polynomial import Atom, Term, as_term, product, total
from ..algebra.terms import BINDERS, bind, binomial, body_at, is_integer, power, substitute, unused
from ..evidence import require
from .calculus import Regularity
from .decay import decay
from .measures import measure, sort_of

# A linear combination of binders.
Combination = Sequence[tuple[Term, Atom]]


def _limits(binder: Atom, *heads: str) -> tuple[Term, Term]:
    require(binder.head in heads, f"this rule is for {' or '.join(heads)}")
    _, lower, upper = binder.args
    require(binder.head == "Integral" or (is_integer(lower) and is_integer(upper)), "a limit may not be an integer")
    return lower, upper


def _opened(binder: Atom) -> tuple[Atom, Term]:
    x = unused(sort_of(binder.head), binder.inside)
    return x, body_at(binder, as_term(x))


def empty(binder: Atom) -> Sequent:
    lower, upper = _limits(binder, "Sum", "Product")
    return conclude(eq(as_term(binder), int(binder.head == "Product")), [gt(lower, upper)])


def last(binder: Atom) -> Sequent:
    """Take off the last term or factor."""
    lower, upper = _limits(binder, "Sum", "Product")
    rest, final = bind(binder.head, *_opened(binder), lower, upper - 1), body_at(binder, upper)
    return conclude(eq(as_term(binder), rest + final if binder.head == "Sum" else rest * final), [ge(upper, lower)])


def split(binder: Atom, middle: Term) -> Sequent:
    """Cut a sum after the index `middle`, or an integral at that point."""
    lower, upper = _limits(binder, "Sum", "Integral")
    gap = int(binder.head == "Sum")
    require(not gap or is_integer(middle), "a sum is cut at an integer")
    x, body = _opened(binder)
    parts = bind(binder.head, x, body, lower, middle) + bind(binder.head, x, body, middle + gap, upper)
    return conclude(eq(as_term(binder), parts), [ge(middle + gap, lower), ge(upper, middle)])


def unfold(binder: Atom) -> Sequent:
    """A Binomial expectation as a sum, or a symmetric one as the mean of two over the positive half."""
    require(binder.head in ("Normal", "SphereCoord", "Binomial"), "this rule is for Normal, SphereCoord or Binomial")
    x, body = _opened(binder)
    k, parameters = as_term(x), binder.args[1:]
    if binder.head == "Binomial":
        n, p = parameters
        value = bind("Sum", x, binomial(n, k) * power(p, k) * power(1 - p, n - k) * body, 0, n)
    else:
        value = total(bind(f"Half{binder.head}", x, body_at(binder, side), *parameters) for side in (k, -k)) / 2
    return conclude(eq(as_term(binder), value), measure(binder.head, x, parameters).guards)


@dataclass(frozen=True)
class Inference:
    """`result` holds if each of `needs` does for all values of `variables`, which `result` does not mention."""

    variables: Sequence[Atom]
    needs: Sequence[Sequent]
    result: Sequent

    def given(self, premises: Sequence[Sequent]) -> Sequent:
        """Each need takes the first premise that has its fact and assumes nothing that only other needs may."""
        local = frozenset().union(*(need.assumptions for need in self.needs))
        rests = []
        for need in self.needs:
            fitting = [
                each for each in premises if each.fact == need.fact and each.assumptions & local <= need.assumptions
            ]
            require(fitting, "a fact under the sum or integral was not proved")
            rests.append(fitting[0].without(need.assumptions))
        result = conclude(self.result.fact, (), [self.result, *rests])
        require(not result.hypotheses, "an induction hypothesis is used under a sum or an integral")
        _require_free_of(self.variables, (fact.term for fact in result.assumptions))
        return result


def _require_free_of(variables: Sequence[Atom], terms: Iterable[Term]) -> None:
    require(not any(term.mentions(variables) for term in terms), "the bound variable is not fresh")


def telescoping(sums: Combination, k: Atom, lower: Term, upper: Term, antidifference: Term, op: str) -> Inference:
    """If the summands add up to G(k + 1) - G(k) from `lower` to `upper`, there the sums add up to a difference of G.

    Each sum may have a fixed number of further terms at either end. With op ">=", read "add up to at least".
    """
    require(k.head == "integer" and is_integer(lower) and is_integer(upper), "a sum runs over integers")
    require(op in ("=", ">="), "only equations and weak inequalities are summed")
    _require_free_of([k], (lower, upper, *(part for weight, each in sums for part in (weight, as_term(each)))))
    inner = []
    for weight, each in sums:
        first, final = _limits(each, "Sum")
        edges = [first + i for i in _count(lower - first)] + [final - i for i in _count(final - upper)]
        inner.append(weight * (as_term(each) - total(body_at(each, edge) for edge in edges)))

    def at(index: Term) -> Term:
        return substitute(antidifference, {k: index})

    index = as_term(k)
    summand = total(weight * body_at(each, index) for weight, each in sums)
    need = conclude(Fact(op, summand - at(index + 1) + antidifference), [ge(index, lower), ge(upper, index)])
    return Inference([k], [need], conclude(Fact(op, total(inner) - at(upper + 1) + at(lower)), [ge(upper + 1, lower)]))


def _count(term: Term) -> range:
    require(ge(term).evident, "a sum does not cover the range, with a fixed number of terms to spare")
    return range(int(term.value or 0))


def by_parts(integrals: Combination, variables: Sequence[Atom], fields: Sequence[Term], mean: Term) -> Inference:
    """Stein's rule and the fundamental theorem of calculus, for as many nested binders as there are `variables`.

    If the integrands add up to `mean` plus each measure's operator on its field, the integrals add up to `mean` times
    the mass, plus what the ends contribute.
    """
    require(len(set(variables)) == len(variables) > 0, "the bound variables must differ")
    _require_free_of(variables, (mean, *(part for weight, each in integrals for part in (weight, as_term(each)))))
    opened = [_open_nested(each, variables) for _, each in integrals]
    (laws,) = {laws for laws, _ in opened}
    _require_free_of(variables, (parameter for _, parameters in laws for parameter in parameters))
    measures = [measure(head, x, parameters) for x, (head, parameters) in zip(variables, laws, strict=True)]
    require(len(measures) == 1 or not any(each.ends for each in measures), "a measure with ends cannot be nested")
    paired = list(zip(measures, fields, strict=True))

    continuous = frozenset(x for x in variables if x.head == "real")
    regularity = Regularity(continuous, smooth=True, unbounded=any(each.unbounded for each in measures))
    demands = {demand for field in fields for demand in regularity.demands(field) if not demand.evident}
    sums = (inner for field in fields for atom in field.atoms for inner in (atom, *atom.inside) if inner.head == "Sum")
    require(all(each.inside.isdisjoint(continuous) for each in sums), "a field has a sum in a continuous variable")
    for each, field in paired:
        if not each.mass:
            require(not mean, "a constant has no integral over an infinite range")
            demands |= {conclude(fact) for fact in decay(field, each.x, 0) if not fact.evident}
    closure = [fact for each in measures for fact in each.closure]

    integrand = total(weight * body for (weight, _), (_, body) in zip(integrals, opened, strict=True))
    identity = eq(integrand, mean + total(each.operator(field) for each, field in paired))
    needs = [conclude(identity, (fact for each in measures for fact in each.interior))]
    needs += [conclude(demand.fact, closure, [demand]) for demand in demands]
    value = mean * product(each.mass for each in measures) + total(
        weight * substitute(field, {each.x: as_term(point)}) for each, field in paired for weight, point in each.ends
    )
    result = eq(total(weight * as_term(each) for weight, each in integrals), value)
    return Inference(variables, needs, conclude(result, (guard for each in measures for guard in each.guards)))


def _open_nested(binder: Atom, variables: Sequence[Atom]) -> tuple[tuple[tuple[str, tuple[Term, ...]], ...], Term]:
    """The laws of the outer binders, with their parameters, and the body inside them."""
    laws, body = [], as_term(binder)
    for x in variables:
        (binder,) = body.atoms
        is_measure = binder.head in BINDERS and binder.head not in ("Sum", "Product")
        require(is_measure and body == as_term(binder), "expected an integral or an expectation")
        require(x.head == sort_of(binder.head), "a bound variable has the wrong sort")
        laws.append((binder.head, binder.args[1:]))
        body = body_at(binder, as_term(x))
    return tuple(laws), body


def telescope(sums: Combination, k: Atom, lower: Term, upper: Term, antidifference: Term, premise: Sequent) -> Sequent:
    return telescoping(sums, k, lower, upper, antidifference, premise.fact.op).given([premise])


def stein(
    integrals: Combination, variables: Sequence[Atom], fields: Sequence[Term], mean: Term, premises: Sequence[Sequent]
) -> Sequent:
    return by_parts(integrals, variables, fields, mean).given(premises)
