"""What is assumed at a place in a proof, and the quick proofs of side conditions from it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property, lru_cache
from math import ceil, floor, gcd

from ...kernel.algebra.logic import Fact, eq, ge, gt, ne
from ...kernel.algebra.polynomial import ONE, ZERO, Atom, Monomial, Operand, Term, as_term, total
from ...kernel.algebra.terms import VARIABLES, apply, is_integer, power, rgamma
from .algebra import factor
from .library import Lemma, bounds_on
from .linear import contradiction
from .matching import closed_bounds
from .steps import Step, assume, by_contradiction, combine, cut, infer, instance, multiply
from .structure import (
    HALF,
    constant_of,
    in_fixed_order,
    is_inverse,
    is_linear,
    is_plain,
    monomials,
    ordered,
    variables_of,
)

_MAX_FACTORED = 400
_MAX_CLEARED = 4
_MAX_EXCEPTIONS = 4
_FAR = 12


class Stuck(Exception):
    """This way of proving a goal has failed."""


class Inapplicable(Stuck):
    """A side condition is false here."""


class Undecided(Exception):
    """The proof goes differently where `fact` holds and where it does not."""

    def __init__(self, fact: Fact) -> None:
        self.fact = fact


@lru_cache(maxsize=10_000)
def tightened(fact: Fact) -> Fact | None:
    """For an inequality between integers, the same as `p >= 0` with coprime coefficients: 2n > 1 is n - 1 >= 0."""
    constant = constant_of(fact.term)
    varying = fact.term - constant
    if fact.op not in (">=", ">") or not varying or not is_integer(varying * varying.denominator):
        return None
    unit = Fraction(gcd(*varying.coefficients.values()), varying.denominator)
    return ge(varying / unit + (floor(constant / unit) if fact.op == ">=" else ceil(constant / unit) - 1))


def _ratio(left: Term, right: Term) -> Fraction:
    """The ratio of the leading coefficients."""
    return monomials(left)[0][0] / monomials(right)[0][0]


def tighten(step: Step) -> Step:
    tight = tightened(step.fact)
    if tight is None or tight == step.fact:
        return step
    strict = combine(gt(tight.term + 1), (_ratio(tight.term, step.fact.term), step))
    return cut(instance("discrete", n=tight.term + 1), [strict])


def divide(positive: Step, whole: Step, quotient: Term) -> Step:
    """From u > 0 and the sign of u*v, that v has that sign. `whole` is an inequality."""
    fact = Fact(whole.fact.op, quotient)
    opposite = multiply(fact.negated().op, [positive, assume(fact.negated())])
    return by_contradiction(fact, combine(gt(0), (1, opposite), (1, whole)))


@lru_cache(maxsize=2_000)
def context_of(facts: tuple[Fact, ...]) -> Context:
    return Context(facts)


class Context:
    """Facts, and what follows from them by linear arithmetic and the signs of factors. Nothing here splits cases."""

    def __init__(self, facts: tuple[Fact, ...]) -> None:
        self.facts = facts
        self._shown: dict[Fact, Step | None] = {}
        self._bounds: dict[Monomial, list[Step]] = {}

    def assuming(self, *facts: Fact) -> Context:
        return context_of(tuple(dict.fromkeys((*self.facts, *(fact for fact in facts if not fact.evident)))))

    def far_from(self, *terms: Term) -> Context:
        """A generic part of this context, where integers that are at least 0 are well above it, if they can be."""
        far = self.assuming(*(ge(term, _FAR) for term in terms))
        return self.assuming(*map(ge, terms)) if far.absurdity else far

    @cached_property
    def rows(self) -> list[Step]:
        """The facts as inequalities."""
        rows = []
        for fact in self.facts:
            if fact.op == "=":
                rows += [tighten(combine(ge(sign * fact.term), (sign, assume(fact)))) for sign in (1, -1)]
            elif fact.op != "!=":
                rows.append(tighten(assume(fact)))
        return rows

    @cached_property
    def absurdity(self) -> Step | None:
        """A false fact about a numeral, if one follows."""
        for fact in self.facts:
            if fact.negated().evident:
                return assume(fact)
        rows = self._rows_for(ZERO)
        if weights := contradiction([row.fact for row in rows]):
            return self._sum(gt(0), rows, weights)
        for fact in self.facts:
            if fact.op in ("=", "!=") and (opposite := self.show(fact.negated())):
                nonzero, zero = (assume(fact), opposite) if fact.op == "!=" else (opposite, assume(fact))
                return clash(nonzero, zero, gt(0))
        return None

    def show(self, fact: Fact) -> Step | None:
        """A proof of `fact` from these facts, if a quick one is found."""
        if fact not in self._shown:
            self._shown[fact] = None
            self._shown[fact] = self._search(fact)
        return self._shown[fact]

    def use(self, source: str | Step, **values: Operand) -> Step | None:
        """An instance of a theorem, if its guards can be shown."""
        return self.discharge(instance(source, **values))

    def discharge(self, step: Step) -> Step | None:
        """`step` on these facts alone, if its other assumptions can be shown."""
        premises = [self.show(fact) for fact in step.sequent.assumptions.difference(self.facts)]
        return cut(step, filter(None, premises)) if all(premises) else None

    def need(self, fact: Fact) -> Step:
        """A proof of `fact`. Raises Undecided if it holds in part, and Inapplicable if it fails."""
        if step := self.show(fact):
            return step
        if question := self.question(fact):
            raise Undecided(question)
        raise Inapplicable

    def settle(self, step: Step) -> Step:
        """`step` on these facts alone. Raises as `need` does."""
        return cut(step, [self.need(fact) for fact in in_fixed_order(step.sequent.assumptions.difference(self.facts))])

    def question(self, fact: Fact) -> Fact | None:
        """The case distinction that helps to settle a fact that cannot be shown. None if it is false."""
        if self.show(fact.negated()):
            return None
        if fact.op != "!=":
            return tightened(fact) or fact
        for each, _ in factor(fact.term)[1]:
            if not self.show(ne(each)):
                if is_linear(each) and is_integer(each):
                    return tightened(gt(-each) if self.show(ge(-each)) else gt(each))
                return self.far_enough(ne(each)) or (ne(each) if is_plain(each) or len(each.atoms) == 1 else None)
        return None

    def far_enough(self, fact: Fact) -> Fact | None:
        """That an integer is not one of its few least values, if `fact` can then be shown."""
        for distance in range(1, _MAX_EXCEPTIONS + 1):
            for row in self.rows:
                bound = ge(row.fact.term, distance)
                if is_linear(bound.term) and is_integer(bound.term) and not self.show(bound):
                    further = self.assuming(bound)
                    if not further.absurdity and further.show(fact):
                        return bound
        return None

    def _search(self, fact: Fact) -> Step | None:
        op, term = fact
        if term.value is not None:
            return combine(fact) if fact.evident else None
        if fact in self.facts:
            return assume(fact)
        if op == "=":
            above = self.show(ge(term))
            below = above and self.show(ge(-term))
            return cut(instance("antisymmetry", u=term), [above, below]) if above and below else None
        if op == "!=":
            for sign in (1, -1):
                if strict := self._linear(gt(sign * term)):
                    return multiply("!=", [strict], sign)
            return self._known_nonzero(term) or self._by_factors(fact)
        if step := self._linear(fact) or self._by_factors(fact) or self._by_clearing(fact):
            return step
        if op == ">" and (nonzero := self._known_nonzero(term)) and (weak := self.show(ge(term))):
            return strictly(weak, nonzero)
        return None

    def _known_nonzero(self, term: Term) -> Step | None:
        """From a fact that says so of a multiple of `term`, or from an atom's own laws."""
        for fact in self.facts:
            if fact.op in ("!=", ">") and fact.term.atoms >= term.atoms:
                scale, parts = factor(fact.term)
                own, pieces = factor(term)
                if len(pieces) == 1 and pieces[0][1] == 1 and pieces[0][0] in dict(parts):
                    rest = as_term(scale / own)
                    for each, count in parts:
                        rest *= each ** (count - (each == pieces[0][0]))
                    return _factor_of(assume(fact), term, rest)
        for atom in term.atoms:
            if term == as_term(atom) and atom.head == "pow" and is_integer(atom.args[1]):
                base, exponent = atom.args
                if law := self.use("pow-add-integer", b=base, m=exponent, n=-exponent):
                    zero = combine(eq(1), (1, law), (power(base, -exponent), assume(eq(term))))
                    return by_contradiction(ne(term), zero)
        return None

    def _linear(self, fact: Fact) -> Step | None:
        rows = self._rows_for(fact.term)
        tight = tightened(fact)
        target = fact if tight is None else gt(tight.term + 1)
        weights = contradiction([*(row.fact for row in rows), target.negated()])
        if weights is None:
            return None
        own = weights.pop(len(rows), None)
        if own is None:
            return infer("absurd", self._sum(gt(0), rows, weights), fact)
        weights = {i: weight / own for i, weight in weights.items()}
        if tight is None:
            return self._sum(fact, rows, weights)
        slack = constant_of(tight.term) - sum(weight * constant_of(rows[i].fact.term) for i, weight in weights.items())
        whole = self._sum(tight, rows, weights) if slack >= 0 else tighten(self._sum(target, rows, weights))
        return combine(fact, (_ratio(fact.term, tight.term), whole))

    @staticmethod
    def _sum(fact: Fact, rows: list[Step], weights: dict[int, Fraction]) -> Step:
        return combine(fact, *((weight, rows[i]) for i, weight in weights.items()))

    def rows_about(self, term: Term) -> list[Step]:
        """The inequalities that share an atom with `term`, and the bounds on its atoms."""
        rows = self._rows_for(total(map(as_term, ordered(term.atoms))))
        return [row for row in rows if row.fact.term.atoms & term.atoms]

    def _rows_for(self, term: Term) -> list[Step]:
        """The facts, and the bounds on the monomials in them and in `term`."""
        rows = list(self.rows)
        seen: set[Monomial] = {()}
        pending = [*term.coefficients, *(monomial for row in rows for monomial in row.fact.term.coefficients)]
        while pending:
            monomial = pending.pop()
            if monomial not in seen and (len(monomial) > 1 or monomial[0].head not in VARIABLES):
                seen.add(monomial)
                if monomial not in self._bounds:
                    self._bounds[monomial] = []
                    self._bounds[monomial] = list(filter(None, self._monomial_bounds(monomial)))
                rows += self._bounds[monomial]
                pending += (each for row in self._bounds[monomial] for each in row.fact.term.coefficients)
        return rows

    def _monomial_bounds(self, monomial: Monomial) -> Iterable[Step | None]:
        if len(monomial) == 1:
            return self._atom_bounds(monomial[0])
        return [self._signed_product([(as_term(atom), monomial.count(atom)) for atom in ordered(set(monomial))])]

    def _atom_bounds(self, atom: Atom) -> Iterator[Step | None]:
        term, args = as_term(atom), atom.args
        if args and not variables_of(term):
            yield from closed_bounds(atom)
        match atom.head:
            case "pi" | "e":
                yield from (instance(f"{atom.head}-{side}") for side in ("lower", "upper"))
            case "floor":
                yield from (tighten(instance(f"floor-{side}", u=args[0])) for side in ("below", "above"))
            case "step":
                for bound, sign in ((ge(term), 1), (ge(1, term), -1)):
                    ends = (combine(bound, (sign, instance(f"step-{end}", u=args[0]))) for end in ("one", "zero"))
                    yield infer("cases", ge(args[0]), *ends)
            case "pow":
                if args[1] == -ONE and (negative := self.show(gt(-args[0]))):
                    law = self.use("pow-add-integer", b=args[0], m=-1, n=1)
                    yield law and divide(negative, combine(gt(term * args[0]), (-1, law)), -term)
                yield self.use("pow-positive", b=args[0], u=args[1]) or self.use(
                    "pow-nonnegative", b=args[0], u=args[1]
                )
            case "rgamma":
                yield self.use("rgamma-positive", u=args[0]) or self._whole_rgamma(args[0])
            case "rf":
                law = self.use("rf-gamma", a=args[0], n=args[1])
                top, bottom = self.sign(rgamma(args[0])), self.show(gt(rgamma(args[0] + args[1])))
                if law and bottom and top and top.fact.term == rgamma(args[0]) and top.fact.op != "!=":
                    whole = combine(Fact(top.fact.op, term * bottom.fact.term), (1, law), (1, top))
                    yield divide(bottom, whole, term)
            case "sin" | "cos":
                other = instance("square", u=apply("cos" if atom.head == "sin" else "sin", args[0]))
                for margin in (1 - term, 1 + term):
                    parts = ((HALF, instance("square", u=margin)), (HALF, other))
                    yield combine(ge(margin), *parts, (-HALF, instance("pythagoras", u=args[0])))
                yield self.use("sin-positive", u=args[0]) if atom.head == "sin" else None
        yield from map(self.discharge, _stored_bounds(atom, tuple(bounds_on(atom.head))))

    @staticmethod
    def _whole_rgamma(n: Term) -> Step | None:
        if not is_integer(n):
            return None
        fact = ge(apply("rgamma", n))
        above, below = instance("rgamma-positive", u=n), instance("rgamma-zero", n=n)
        return infer("cases", gt(n), combine(fact, (1, above)), combine(fact, (1, below)))

    def sign(self, term: Term) -> Step | None:
        """The strongest inequality about `term` or its negative that can be shown."""
        for op in (">", ">="):
            if step := self.show(Fact(op, term)) or self.show(Fact(op, -term)):
                return step
        return None

    def _signed_product(self, parts: Iterable[tuple[Term, int]]) -> Step | None:
        """An inequality about a product of powers, or about its negative."""
        steps = []
        for each, count in parts:
            sign = self.sign(each)
            if count % 2 == 0 and not (sign and sign.fact.op == ">"):
                square = instance("square", u=each)
                nonzero = self.show(ne(each))
                sign, count = strictly(square, multiply("!=", [nonzero] * 2)) if nonzero else square, count // 2
            if sign is None:
                return None
            steps += [sign] * count
        return multiply(">" if all(step.fact.op == ">" for step in steps) else ">=", steps)

    def _by_clearing(self, fact: Fact) -> Step | None:
        """The sign of p + q/u is that of p*u + q, if u is positive."""
        op, term = fact
        quotients = (atom for atom in ordered(term.atoms) if is_inverse(atom))
        for atom in quotients if 1 < len(term.coefficients) <= _MAX_CLEARED else ():
            parts, u = term.by_power(atom), atom.args[0]
            if max(parts) == 1 and (sign := self.sign(u)) and sign.fact.op == ">":
                side = 1 if sign.fact.term == u else -1
                top = self.show(Fact(op, side * (parts.get(0, ZERO) * u + parts[1])))
                if top and (unit := self.use("pow-add-integer", b=u, m=-1, n=1)):
                    return divide(sign, combine(Fact(op, side * u * term), (1, top), (-side * parts[1], unit)), term)
                return None
        return None

    def _by_factors(self, fact: Fact) -> Step | None:
        if is_linear(fact.term) or len(fact.term.coefficients) > _MAX_FACTORED:
            return None
        scale, parts = factor(fact.term)
        if len(parts) == 1 and parts[0][1] == 1 and (fact.op != "!=" or scale == 1):
            return None
        if fact.op == "!=":
            steps = [self.show(ne(each)) for each, count in parts for _ in range(count)]
            return multiply("!=", list(filter(None, steps)), scale) if all(steps) else None
        whole = self._signed_product(parts)
        if whole is None or (fact.op == ">" and whole.fact.op != ">"):
            return None
        ratio = _ratio(fact.term, whole.fact.term)
        return combine(fact, (ratio, whole)) if ratio > 0 else None


@lru_cache(maxsize=5_000)
def _stored_bounds(atom: Atom, lemmas: tuple[Lemma, ...]) -> list[Step]:
    return [known for each in lemmas if (known := each.at(atom))]


def strictly(weak: Step, nonzero: Step) -> Step:
    """From u >= 0 and u != 0, u > 0."""
    term = weak.fact.term
    zero = cut(instance("antisymmetry", u=term), [weak])
    return infer("cases", gt(term), assume(gt(term)), clash(nonzero, zero, gt(term)))


def clash(nonzero: Step, zero: Step, fact: Fact) -> Step:
    """Any fact, from u != 0 and u = 0."""
    return infer("absurd", cut(instance("distinct", u=zero.fact.term), [nonzero, zero]), fact)


def cancel(nonzero: Step, zero: Step, quotient: Term) -> Step:
    """From u != 0 and u*v = 0, v = 0."""
    whole = multiply("!=", [nonzero, assume(ne(quotient))])
    return infer("cases", eq(quotient), assume(eq(quotient)), clash(whole, zero, eq(quotient)))


def _factor_of(whole: Step, term: Term, rest: Term) -> Step:
    """That `term` is not 0, since term * rest is not."""
    zero = combine(eq(whole.fact.term), (rest, assume(eq(term))))
    return infer("cases", ne(term), assume(ne(term)), clash(multiply("!=", [whole]), zero, ne(term)))
