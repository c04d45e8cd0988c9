"""The normal form of expectations.

A Mean is linear and passes sums. That of a monomial is a product over the seeds, which are independent. For one seed,
a named law gives the value, and any other is moved to the first copy. What is left is a moment of an arbitrary law.
"""

from __future__ import annotations

from itertools import combinations

from ....kernel.algebra.logic import eq, ge, ne
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Monomial, Term, as_term, product, total
from ....kernel.algebra.quantifiers import opened
from ....kernel.algebra.terms import (
    apply,
    bind,
    body_at,
    is_integer,
    only_atom,
    power,
    sort_of,
    substitute,
    variable,
)
from ....kernel.functions import term_of
from ....kernel.identity.sampling import SEEDS
from .. import clock
from ..context import Context
from ..goals import Goal
from ..objects.known import Equal, Known, chained, grouped, of_monomial, replaced, the_atom
from ..objects.linearity import Range, congruent, scaled, summed, swapped
from ..quantifiers import specialized, universal
from ..rewriter import replace_argument, replace_inside
from ..setting import lambdas
from ..steps import Step, assume, combine, infer, instance
from ..structure import HALF, deep_atoms, is_exponential, is_root, ordered, slope, variables_of
from . import products
from .named import evaluated
from .planes import projected
from .products import times
from .space import MEAN, Space, has, heads
from .theorems import delta, exp, for_each, given, idempotent, linearity, weaker, within_one

_SEED = variable("real", "%s")


class Values(Space):
    def __init__(self, goal: Goal) -> None:
        super().__init__(goal)
        self._means: dict[tuple[Monomial, Context], Equal] = {}
        self._atoms: dict[tuple[Atom, Context], Equal] = {}
        self.given = [step.fact for step in self.hypotheses]
        self.hypotheses = [self.restated(step, self.context) for step in self.hypotheses]

    def body(self, atom: Atom, context: Context) -> Term:
        """That of a Mean or a Finite at the sample point, with the means inside it in normal form."""
        return self.normal(body_at(atom, as_term(self.point)), context).value

    def restated(self, step: Step, context: Context) -> Step:
        """The same fact in normal form."""
        if not has(step.fact.term, "Mean"):
            return step
        if quantifier := universal(step.fact):
            sort = sort_of(quantifier.head)
            x = self.variable(sort, context, step.fact.term)
            guards = opened(quantifier, as_term(x))[0]
            return for_each(x, self.restated(specialized(step, as_term(x)), context.assuming(*guards)), *guards)
        return Known.by(step).through(self.normal(step.fact.term, context)).step

    def normal(self, term: Term, context: Context) -> Equal:
        values = {atom: self._of_atom(atom, context) for atom in term.atoms if "Mean" in heads(atom)}
        return replaced(term, {atom: each for atom, each in values.items() if each.moves})

    def _of_atom(self, atom: Atom, context: Context) -> Equal:
        if (atom, context) not in self._atoms:
            self._atoms[atom, context] = self._afresh(atom, context)
        return self._atoms[atom, context]

    def _afresh(self, atom: Atom, context: Context) -> Equal:
        if atom.head == "Mean":
            return self.through(self.normal(body_at(atom, as_term(self.point)), context), context)
        if atom.head == "Sum" and Range.of(atom).is_linear:
            return self._of_sum(atom, context, spread=not self.varies(atom))
        if atom.head == "Product" and atom.args[1] == ONE and context.show(ge(atom.args[2])):
            _, k, body, inside = self.opened(atom, context)
            equal = self.normal(body, inside)
            whole = products.each_factor(k, atom.args[2], equal, context)
            return whole.then(products.multiplied(k, atom.args[2], equal.value, context))
        equal = Equal.same(as_term(atom))
        for inner in reversed(deep_atoms(*map(as_term, atom.inside))):
            if inner.head in ("Mean", "Sum", "Product") and "Mean" in heads(inner) and equal.value.mentions([inner]):
                # A norm keeps its one sum.
                norm = inner.head == "Sum" and is_root(atom) and Range.of(inner).is_linear
                each = self._of_sum(inner, context, spread=False) if norm else self._of_atom(inner, context)
                if each.moves:
                    equal = equal.then(Equal.of(equal.value, replace_inside(equal.value, inner, each.step)))
        return equal

    def _of_sum(self, atom: Atom, context: Context, spread: bool) -> Equal:
        over, k, body, inside = self.opened(atom, context)
        return self._summed(over, k, self.normal(body, inside), context, spread)

    @staticmethod
    def _summed(over: Range, k: Atom, each: Equal, context: Context, spread: bool = True) -> Equal:
        left, value = over.bind(k, each.left), over.bind(k, each.value)
        equal = Equal(left, value, lambda: congruent(over, k, each.left, each.step, context))
        return equal.then(products.spread(over, k, each.value, context)) if spread else equal

    def through(self, pointwise: Equal, context: Context) -> Equal:
        """The mean of a function, by that of an equal one."""
        return self.inside(pointwise).then(self.expect(pointwise.value, context))

    def inside(self, each: Equal) -> Equal:
        return Equal(
            self.mean(each.left), self.mean(each.value), lambda: congruent(MEAN, self.point, each.left, each.step)
        )

    def linear(self, body: Term) -> Equal:
        groups = grouped(body, self.varies)
        constant = groups.pop((), ZERO)
        parts = [(weight, of_monomial(monomial)) for monomial, weight in groups.items()]
        value = constant + total(weight * self.mean(each) for weight, each in parts)
        others = [(-weight, each) for weight, each in parts]
        return Equal(
            self.mean(body), value, lambda: linearity(self.point, [(1, body), *others], constant, combine(eq(0)))
        )

    def expect(self, body: Term, context: Context) -> Equal:
        """The mean of a function whose own means are in normal form."""
        whole = projected(self, body, context) if self.integrals and len(body.coefficients) == 1 else None
        if whole and not self.integrals.isdisjoint(whole.value.atoms):  # With its constant factors, as a fact has it.
            return whole
        equal, values = self.linear(body), {}
        for monomial in filter(None, grouped(body, self.varies)):
            if (monomial, context) not in self._means:
                self._means[monomial, context] = self._of_monomial(monomial, context)
            values[the_atom(self._means[monomial, context].left)] = self._means[monomial, context]
        return equal.then(replaced(equal.value, {atom: each for atom, each in values.items() if each.moves}))

    def _of_monomial(self, monomial: Monomial, context: Context) -> Equal:
        clock.check()
        body = of_monomial(monomial)
        if (simpler := self.simple(body, context)).moves:
            return self.through(simpler, context)
        if equal := self._by_products(monomial, context) or projected(self, body, context):
            return equal
        if series := next((x for x in ordered(monomial) if x.head == "Sum" and self._passes(x)), None):
            over, k, _, inside = self.opened(series, context, body)
            gathered = self.gathered(monomial, series, k, context)
            summand = body_at(the_atom(gathered.value), as_term(k))
            outside = over.bind(k, self.mean(summand))
            swap = Equal(self.mean(gathered.value), outside, lambda: swapped(MEAN, self.point, over, k, summand))
            return self.inside(gathered).then(swap).then(self._summed(over, k, self.expect(summand, inside), context))
        return self._by_seeds(monomial, context) or Equal.same(self.mean(body))

    def _passes(self, series: Atom) -> bool:
        return Range.of(series).is_linear and not any(end.mentions([self.point]) for end in series.args[1:])

    def gathered(self, monomial: Monomial, series: Atom, k: Atom, context: Context) -> Equal:
        """With the other factors inside this sum."""
        over, body, place = Range.of(series), body_at(series, as_term(k)), monomial.index(series)
        weight = of_monomial(monomial[:place] + monomial[place + 1 :])
        return Equal(of_monomial(monomial), over.bind(k, weight * body), lambda: scaled(over, k, weight, body, context))

    # Pointwise

    def simple(self, body: Term, context: Context) -> Equal:
        """With no square of a step or a root, and one exponential for each seed."""
        parts = [(weight, self._simple(each, context)) for each, weight in grouped(body, self.varies).items()]
        moved = [(weight, each) for weight, each in parts if each.moves]
        if not moved:
            return Equal.same(body)
        equal = chained(body, total(weight * each.value for weight, each in parts), lambda: moved)
        return equal.then(self.simple(equal.value, context))

    def _simple(self, monomial: Monomial, context: Context) -> Equal:
        for atom in ordered(set(monomial)):
            count = monomial.count(atom)
            if count > 1 and (law := self.power_law(atom, context)):
                parts = law.fact.term.by_power(atom)
                if (degree := max(parts)) <= count and (lead := parts[degree].value):
                    place = monomial.index(atom)
                    weight = of_monomial(monomial[:place] + monomial[place + degree :]) / lead
                    whole = of_monomial(monomial)
                    return chained(whole, whole - weight * law.fact.term, lambda: [(weight, Known.by(law))])  # noqa: B023
        exponents = [atom.args[1] for atom in monomial if is_exponential(atom)]
        if not exponents:
            return Equal.same(of_monomial(monomial))
        exponent = self.simple(total(exponents), context)
        exponent = exponent.then(self._one_sum(exponent.value, context))
        pieces: dict[object, Term] = {}
        for each, weight in grouped(exponent.value, self.varies).items():
            seeds = self.seeds(term := weight * of_monomial(each))
            key = None if seeds is None else tuple(seeds)
            pieces[key] = pieces.get(key, ZERO) + term
        apart = products.merged(list(pieces.values()), context).reversed()
        equal = products.merged(exponents, context).then(products.in_exponent(exponent)).then(apart)
        if equal.value == product(map(exp, exponents)):
            return Equal.same(of_monomial(monomial))
        return times(equal, of_monomial(atom for atom in monomial if not is_exponential(atom)))

    def power_law(self, atom: Atom, context: Context) -> Step | None:
        """An equation that lowers the powers of an atom."""
        if atom.head == "step":
            return instance(idempotent(), u=atom.args[0])
        if is_root(atom):
            sign = self.evidently(ge(atom.args[0]), context)
            return sign and given("pow-add-nonnegative", sign, b=atom.args[0], u=HALF, v=HALF)
        if atom.head == "pow" and is_integer(atom.args[1]) and (base := only_atom(atom.args[0])):
            sign, (x, n) = self.power_law(base, context), atom.args
            if not sign or sign.fact != eq(x * x, 1):
                return None
            one = replace_argument(the_atom(power(x * x, n)), 0, sign)
            return combine(eq(as_term(atom) ** 2, 1), (1, one), (-1, instance("pow-product-integer", a=x, b=x, n=n)))
        if atom.head == "Product" and atom.args[1] == ONE and context.show(ge(count := atom.args[2])):
            _, k, body, inside = self.opened(atom, context)
            sign = self.power_law(factor, inside) if (factor := only_atom(body)) else None
            if not sign or sign.fact != eq(body * body, 1):
                return None
            ones = products.each_factor(k, count, Equal.of(body * body, sign), context)
            whole = products.gathered(k, count, [body, body], context).then(ones)
            return whole.then(products.multiplied(k, count, ONE, context)).step
        laws = self.support(as_term(atom), context) if atom.head in ("floor", "apply") else ()
        return next((law for law in laws if law.fact.op == "=" and atom in law.fact.term.atoms), None)

    def sign_bounds(self, atom: Atom, context: Context) -> list[Step]:
        law = self.power_law(atom, context) if self.varies(atom) else None
        return within_one(as_term(atom), weaker(law, -1)) if law and law.fact == eq(as_term(atom) ** 2, 1) else []

    def _one_sum(self, term: Term, context: Context) -> Equal:
        """With the sums over one range added up."""
        groups = grouped(term, self.varies)
        sums = ordered(each[0] for each in groups if len(each) == 1 and each[0].head == "Sum" and self._passes(each[0]))
        if not sums:
            return Equal.same(term)
        over, k, *_ = self.opened(sums[0], context, term)
        parts = [(groups[(each,)], body_at(each, as_term(k))) for each in sums if Range.of(each) == over]
        body = total(weight * each for weight, each in parts)
        value = term - total(weight * over.bind(k, each) for weight, each in parts) + over.bind(k, body)
        return Equal(term, value, lambda: summed(over, k, [*parts, (-ONE, body)], combine(eq(0)), context))

    # Independence

    def seed(self, index: Term) -> Term:
        return apply("apply", as_term(SEEDS), as_term(self.point), index)

    def as_product(self, monomial: Monomial, context: Context) -> tuple[Atom, Term, Term, Equal] | None:
        """An index, its upper limit and a factor, if the monomial is one product of them."""
        binders = [only_atom(atom.args[1]) if is_exponential(atom) else atom for atom in monomial]
        wanted = ["Sum" if is_exponential(atom) else "Product" for atom in monomial]
        found = [each for each, head in zip(binders, wanted, strict=True) if each and each.head == head]
        if len(found) < len(monomial) or len({each.args[1:] for each in found}) > 1 or found[0].args[1] != ONE:
            return None
        k, count = self.variable("integer", context, of_monomial(monomial)), found[0].args[2]
        if not context.show(ge(count)) or count.mentions([self.point]):
            return None
        bodies = [body_at(each, as_term(k)) for each in found]
        pairs = list(zip(monomial, bodies, strict=True))
        values = {
            atom: products.of_exponentials(k, count, body, context) for atom, body in pairs if is_exponential(atom)
        }
        factors = [exp(body) if is_exponential(atom) else body for atom, body in pairs]
        equal = replaced(of_monomial(monomial), values).then(products.gathered(k, count, factors, context))
        return k, count, product(factors), equal

    def factorised(self, monomial: Monomial, context: Context) -> tuple[Atom, Term, Term, Equal] | None:
        """The same, with the mean of the monomial as the product of the means of the factors."""
        if not (found := self.as_product(monomial, context)):
            return None
        k, count, factor, equal = found
        seed = self.seed(as_term(k))
        if count not in self.independence or self.seeds(factor) != [the_atom(seed)]:
            return None
        return k, count, factor, self.inside(equal).then(self._independent(k, count, factor))

    def _independent(self, k: Atom, count: Term, factor: Term) -> Equal:
        function = lambdas([k, _SEED], substitute(factor, {the_atom(self.seed(as_term(k))): as_term(_SEED)}))
        left, value = self.mean(bind("Product", k, factor, 1, count)), bind("Product", k, self.mean(factor), 1, count)
        return Equal(left, value, lambda: specialized(self.independence[count], function))

    def _by_products(self, monomial: Monomial, context: Context) -> Equal | None:
        if not (found := self.factorised(monomial, context)):
            return None
        k, count, factor, equal = found
        each = self.expect(factor, context.assuming(*Range.up_to(count).guards(k)))
        whole = products.each_factor(k, count, each, context)
        return equal.then(whole).then(products.multiplied(k, count, each.value, context))

    def _by_seeds(self, monomial: Monomial, context: Context) -> Equal | None:
        groups: dict[Atom, Term] = {}
        for atom in ordered(monomial):
            seeds = self.seeds(as_term(atom))
            if seeds is None or len(seeds) != 1:
                return None
            groups[seeds[0]] = groups.get(seeds[0], ONE) * as_term(atom)
        seeds = ordered(groups)
        if len(seeds) == 1:
            return self._of_one_seed(seeds[0], groups[seeds[0]], context)
        for one, other in combinations(seeds, 2):
            if not context.show(ne(one.args[-1], other.args[-1])):
                return self._by_cases(monomial, one.args[-1] - other.args[-1], context)
        places = [seed.args[-1] for seed in seeds]
        fitting = (
            n for n in self.independence if all(context.show(ge(i, 1)) and context.show(ge(n, i)) for i in places)
        )
        if (count := next(fitting, None)) is None:
            return None
        k = self.variable("integer", context, of_monomial(monomial))
        factors = [(seed.args[-1], substitute(groups[seed], {seed: self.seed(as_term(k))})) for seed in seeds]
        means = [(i, self.mean(each)) for i, each in factors]
        left, apart = self.mean(of_monomial(monomial)), product(self.mean(groups[seed]) for seed in seeds)

        def prove() -> Step:
            joint, weights = products.sparse(k, factors), [term_of("delta", as_term(k), i) for i in places]
            parts = [(ONE, joint), *((-weight, each) for weight, (_, each) in zip(weights, factors, strict=True))]
            each = Equal.of(self.mean(joint), linearity(self.point, parts, 1 - total(weights), combine(eq(0))))
            equal = self.inside(products.collapsed(k, count, factors, context).reversed())
            equal = equal.then(self._independent(k, count, joint)).then(products.each_factor(k, count, each, context))
            return equal.then(products.collapsed(k, count, means, context)).step

        values = {the_atom(self.mean(each)): self.expect(each, context) for each in groups.values()}
        return Equal(left, apart, prove).then(replaced(apart, values))

    def _by_cases(self, monomial: Monomial, gap: Term, context: Context) -> Equal | None:
        """Two seeds are the same where `gap` is 0."""
        recent = (x for fact in reversed(context.facts) for x in variables_of(fact.term))
        if (x := next((x for x in recent if slope(gap, x) in (1, -1)), None)) is None:
            return None
        gap *= slope(gap, x) or 1
        body, weight = of_monomial(monomial), term_of("delta", gap, ZERO)
        left, moved = self.mean(body), substitute(body, {x: as_term(x) - gap})
        same = Equal(left, self.mean(moved), lambda: replace_inside(left, x, assume(eq(gap))))
        same = same.then(self.expect(moved, context.assuming(eq(gap))))
        apart = self.expect(body, context.assuming(ne(gap)))
        change = same.value - apart.value
        fact = eq(left, apart.value + weight * change)

        def case(equal: Equal, holds: bool) -> Step:
            return combine(fact, (1, equal.step), (-change, instance(delta(holds), u=gap)))

        return Equal(left, left - fact.term, lambda: infer("cases", eq(gap), case(same, True), case(apart, False)))

    def _of_one_seed(self, seed: Atom, body: Term, context: Context) -> Equal | None:
        left, x = self.mean(body), as_term(_SEED)
        for draw in self.draws(body)[:1]:
            if law := self.law("Mean", self.subject(draw), seed, context):
                whole = the_atom(apply("floor", as_term(draw)))
                rounded = whole in deep_atoms(*(step.fact.term for step in self.support(as_term(draw), context)))
                function = substitute(body, {whole if rounded else draw: x})
                if not function.mentions([self.point]):
                    equal = Equal.of(left, specialized(law, lambdas([_SEED], function)))
                    return equal.then(evaluated(self, equal.value, context))
        if law := self.law("Mean", None, seed, context):
            return Equal.of(left, specialized(law, lambdas([_SEED], substitute(body, {seed: x}))))
        return None
