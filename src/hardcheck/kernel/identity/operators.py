"""The rules with a bound variable: for quantifiers, sums, products, derivatives, integrals and expectations."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..algebra import terms
from ..algebra.logic import Fact, Sequent, conclude, eq, ge, gt
from ..algebra.polynomial import Atom, Term, as_term, product, total
from ..algebra.quantifiers import converges, opened
from ..algebra.terms import bind, binomial, body_at, is_integer, power, sort_of, substitute, unused, variables_in
from ..evidence import require
from .calculus import Regularity, derivative
from .decay import decay
from .measures import measure

# A linear combination of binders.
Combination = Sequence[tuple[Term, Atom]]
_PARTIAL = {"Series": "Sum", "Tail": "Integral"}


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
    if binder.head in ("Series", "Tail"):
        (start,), gap, (x, body) = binder.args[1:], int(binder.head == "Series"), _opened(binder)
        require(not gap or (is_integer(start) and is_integer(middle)), "a sum is cut at an integer")
        parts = bind(_PARTIAL[binder.head], x, body, start, middle) + bind(binder.head, x, body, middle + gap)
        return conclude(eq(as_term(binder), parts), [ge(middle + gap, start)])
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
    """`result` holds if each of `needs` does for all values of `variables`, which `result` does not mention.

    If `Regularity` opened sums for the needs, `given_terms` has all that they were made from.
    """

    variables: Sequence[Atom]
    needs: Sequence[Sequent]
    result: Sequent
    given_terms: Sequence[Term] = ()

    def given(self, premises: Sequence[Sequent]) -> Sequent:
        """Each need takes the first premise that has its fact and assumes nothing that only other needs may."""
        local = frozenset().union(*(need.assumptions for need in self.needs))
        rests = []
        for need in self.needs:
            barred = local - need.assumptions
            fitting = [each for each in premises if each.fact == need.fact and barred.isdisjoint(each.assumptions)]
            require(fitting, "a fact under the sum or integral was not proved")
            rests.append(fitting[0].without(need.assumptions))
        result = conclude(self.result.fact, (), [self.result, *rests])
        # The indices of those sums must be no other variable, and are as arbitrary as the rule's own.
        mentioned = variables_in(*(fact.term for fact in local)) if self.given_terms else set()
        indices = [x for x in mentioned if x.head == "integer" and str(x.name).startswith("#")]
        _require_free_of(indices, self.given_terms)
        bound = [*self.variables, *indices]
        _require_free_of(bound, (result.fact.term, *(fact.term for fact in result.assumptions)))
        _require_free_of(bound, (each.measure for each in result.hypotheses))
        return result


def _require_free_of(variables: Sequence[Atom], parts: Iterable[Term]) -> None:
    require(not any(term.mentions(variables) for term in parts), "the bound variable is not fresh")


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
    result = conclude(Fact(op, total(inner) - at(upper + 1) + at(lower)), [ge(upper + 1, lower)])
    return Inference([k], [need], result)


def _count(term: Term) -> range:
    require(ge(term).evident, "a sum does not cover the range, with a fixed number of terms to spare")
    return range(int(term.value or 0))


def by_parts(
    integrals: Combination, variables: Sequence[Atom], fields: Sequence[Term], mean: Term, op: str = "="
) -> Inference:
    """Stein's rule and the fundamental theorem of calculus, for as many nested binders as there are `variables`.

    If the integrands add up to `mean` plus each measure's operator on its field, the integrals add up to `mean` times
    the mass, plus what the ends contribute. With op ">=", read "add up to at least"; their sum must be integrable.
    """
    require(len(set(variables)) == len(variables) > 0, "the bound variables must differ")
    _require_free_of(variables, (mean, *(part for weight, each in integrals for part in (weight, as_term(each)))))
    nests = [_open_nested(each, variables) for _, each in integrals]
    (laws,) = {laws for laws, _ in nests}
    _require_free_of(variables, (parameter for _, parameters in laws for parameter in parameters))
    measures = [measure(head, x, parameters) for x, (head, parameters) in zip(variables, laws, strict=True)]
    require(len(measures) == 1 or not any(each.ends for each in measures), "a measure with ends cannot be nested")
    paired = list(zip(measures, fields, strict=True))

    continuous = frozenset(x for x in variables if x.head == "real")
    regularity = Regularity(continuous, smooth=True, unbounded=any(each.unbounded for each in measures))
    demands = [demand for field in fields for demand in regularity.demands(field)]
    sums = (inner for field in fields for atom in field.atoms for inner in (atom, *atom.inside) if inner.head == "Sum")
    require(all(each.inside.isdisjoint(continuous) for each in sums), "a field has a sum in a continuous variable")
    for each, field in paired:
        if not each.mass:
            require(not mean, "a constant has no integral over an infinite range")
            demands += map(conclude, decay(field, each.x, 0))
    closure = [fact for each in measures for fact in each.closure]

    integrand = total(weight * body for (weight, _), (_, body) in zip(integrals, nests, strict=True))
    if op != "=":
        require(all(head != "Mean" for head, _ in laws), "only an axiom knows when a Mean is positive")
        demands += replace(regularity, smooth=False).demands(integrand)
        demands += [conclude(fact) for each in measures if not each.mass for fact in decay(integrand, each.x, 1)]
    identity = Fact(op, integrand - mean - total(each.operator(field) for each, field in paired))
    needs = [conclude(identity, (fact for each in measures for fact in each.interior)), *within(demands, closure)]
    ends = (weight * substitute(field, {each.x: as_term(at)}) for each, field in paired for weight, at in each.ends)
    value = mean * product(each.mass for each in measures) + total(ends)
    result = Fact(op, total(weight * as_term(each) for weight, each in integrals) - value)
    guards = (guard for each in measures for guard in each.guards)
    given = [mean, integrand, *fields, *map(as_term, variables), *(fact.term for fact in closure)]
    return Inference(variables, needs, conclude(result, guards), given if op != "=" else ())


def _open_nested(binder: Atom, variables: Sequence[Atom]) -> tuple[tuple[tuple[str, tuple[Term, ...]], ...], Term]:
    """The laws of the outer binders, with their parameters, and the body inside them."""
    laws, body = [], as_term(binder)
    for x in variables:
        (binder,) = body.atoms
        require(binder.head in terms.MEASURES and body == as_term(binder), "expected an integral or an expectation")
        require(x.head == sort_of(binder.head), "a bound variable has the wrong sort")
        laws.append((binder.head, binder.args[1:]))
        body = body_at(binder, as_term(x))
    return tuple(laws), body


def within(demands: Iterable[Sequent], facts: Sequence[Fact]) -> list[Sequent]:
    return [conclude(demand.fact, facts, [demand]) for demand in dict.fromkeys(demands) if not demand.evident]


def generalizing(universal: Atom, x: Atom) -> Inference:
    """What holds of a fresh variable holds of all values."""
    require(x.head == sort_of(universal.head), "a bound variable has the wrong sort")
    guards, fact = opened(universal, as_term(x))
    return Inference([x], [conclude(fact, guards)], conclude(gt(as_term(universal))))


def mean_value(op: str, term: Term, x: Atom, lower: Term, upper: Term) -> Inference:
    """If `term` is continuous from `lower` to `upper` and smooth between, its rise has the sign of its derivative."""
    require(op in ("=", ">=", ">") and x.head == "real", "this rule orders the values of a function of a real")
    _require_free_of([x], (lower, upper))
    inside, closure = ([order(as_term(x), lower), order(upper, as_term(x))] for order in (gt, ge))
    smooth = Regularity(frozenset([x]), smooth=True, unbounded=False)
    needs = [conclude(Fact(op, derivative(term, x)), inside), *within(smooth.demands(term), inside)]
    needs += within(replace(smooth, ends=True).demands(term), closure)
    rise = substitute(term, {x: upper}) - substitute(term, {x: lower})
    result = conclude(Fact(op, rise), [(gt if op == ">" else ge)(upper, lower)])
    return Inference([x], needs, result, [term, lower, upper])


def converging(binder: Atom, x: Atom) -> Inference:
    """A Series or a Tail whose body falls fast enough is the limit of its first parts."""
    require(binder.head in _PARTIAL and x.head == sort_of(binder.head), "this rule is for Series or Tail")
    body, start = body_at(binder, as_term(x)), binder.args[1]
    locally = Regularity(frozenset([x] * (binder.head == "Tail")), smooth=False, unbounded=False)
    limit = converges(x, [bind(_PARTIAL[binder.head], x, body, start, as_term(x))], as_term(binder))
    _require_free_of([x], [as_term(binder)])
    guards = (*decay(body, x, 1), *measure(binder.head, x, (start,)).guards)
    needs = within(locally.demands(body), [ge(as_term(x), start)])
    return Inference([x], needs, conclude(limit, guards), [body, start])


def telescope(sums: Combination, k: Atom, lower: Term, upper: Term, antidifference: Term, premise: Sequent) -> Sequent:
    return telescoping(sums, k, lower, upper, antidifference, premise.fact.op).given([premise])
