"""Sums, integrals and expectations in a goal: opening those of one kind, and closing them by the kernel's rules."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import product as pairs

from ...kernel.algebra.logic import Fact, Sequent, ge, ne
from ...kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term, total
from ...kernel.algebra.terms import (
    BINDERS,
    MEASURES,
    E,
    bind,
    body_at,
    is_integer,
    only_atom,
    power,
    sort_of,
    substitute,
    variable,
)
from ...kernel.evidence import Rejected
from ...kernel.identity.measures import measure
from ...kernel.identity.operators import by_parts, telescoping
from .algebra import collect
from .ansatz import Relation, Setting
from .context import Context, Stuck
from .discrete import is_gaussian_kernel
from .goals import Disproved, Goal
from .steps import Step, combine, cut, infer, noted
from .structure import constant_of, fresh, in_fixed_order, is_exponential, ordered, residue
from .text import text

LAWS = ("Normal", "SphereCoord", "Chi", "Binomial")
_RULE_NAMES = dict.fromkeys(("Integral", "Tail"), "Integrate, with the antiderivative")
_RULE_NAMES["Series"] = "The series telescopes, with"
_MAX_TRIM = 3

Layers = tuple[tuple[str, tuple[Term, ...]], ...]


def layers(atom: Atom) -> Layers:
    """The laws of a joint expectation, outermost first. Any other binder has one layer."""
    found = ((atom.head, atom.args[1:]),)
    if atom.head in LAWS:
        x = fresh(variable(sort_of(atom.head), "x"), as_term(atom))
        inner = only_atom(body_at(atom, as_term(x)))
        if inner and inner.head in LAWS and not any(arg.mentions([x]) for arg in inner.args[1:]):
            return (*found, *layers(inner))
    return found


def signature(atom: Atom) -> Hashable:
    """What the binders have in common that one rule can treat together. None if no rule does."""
    if atom.head == "Sum":
        return tuple(map(residue, atom.args[1:])) if all(map(is_integer, atom.args[1:])) else None
    return layers(atom) if atom.head in MEASURES else None


def openings(goal: Goal) -> list[Opening]:
    """One for each kind of binder in which the goal is linear."""
    first = {signature(atom): atom for atom in ordered(goal.fact.term.atoms) if atom.head in BINDERS}
    found = [opening(goal, atom) for kind, atom in reversed(first.items()) if kind is not None]
    return [each for each in found if each.is_linear(goal.fact.term)]


def opening(goal: Goal, atom: Atom) -> Opening:
    return Sums(goal, atom) if atom.head == "Sum" else Integrals(goal, atom)


class Opening(ABC):
    """The binders of the same kind as `atom`, with fresh variables for their bodies."""

    def __init__(self, goal: Goal, atom: Atom) -> None:
        self.atom = atom
        self.signature = signature(atom)
        self.variables = goal.bound_variables([head for head, _ in layers(atom)])

    def members(self, term: Term) -> list[Atom]:
        return ordered(atom for atom in term.atoms if atom.head == self.atom.head and signature(atom) == self.signature)

    def is_linear(self, term: Term) -> bool:
        return all(monomial == ONE or only_atom(monomial) for monomial in collect(term, self.members(term)))

    def combination(self, term: Term) -> list[tuple[Term, Atom]]:
        return [(term.by_power(atom)[1], atom) for atom in self.members(term)]

    def integrand(self, term: Term) -> Term:
        return total(weight * self._body(atom) for weight, atom in self.combination(term))

    def _body(self, atom: Atom) -> Term:
        body = as_term(atom)
        for x in self.variables:
            body = body_at(next(iter(body.atoms)), as_term(x))
        return body

    @abstractmethod
    def setting(self, goal: Goal) -> Setting: ...

    @abstractmethod
    def close(self, goal: Goal, term: Term, relation: Relation) -> Step:
        """An equation with the same binders of this kind as `term`, whose integrands `relation` accounts for."""


def _verified(goal: Goal, need: Sequent, budget: int = 0) -> Step:
    """A guess may be wrong at an edge, which says nothing against the goal."""
    try:
        return replace(goal.deeper(need.fact, *in_fixed_order(need.assumptions)), budget=budget).solve()
    except Disproved:
        raise Stuck from None


def _common_range(sums: list[tuple[Term, Atom]]) -> tuple[Term, Term]:
    lower = max((atom.args[1] for _, atom in sums), key=constant_of)
    return lower, min((atom.args[2] for _, atom in sums), key=constant_of)


class Sums(Opening):
    def setting(self, goal: Goal) -> Setting:
        (k,), (_, lower, upper) = self.variables, self.atom.args
        index = as_term(k)
        context = goal.context.far_from(index - lower, upper - index)
        return Setting(context, {k: lambda g: substitute(g, {k: index + 1}) - g})

    def close(self, goal: Goal, term: Term, relation: Relation) -> Step:
        (k,), (field,) = self.variables, relation.fields
        sums = self.combination(term)
        if not sums:
            raise Stuck
        lower, upper = _common_range(sums)
        front, back = self._trim(goal, field, lower, upper)
        for more in range(_MAX_TRIM):
            first, last = lower + front + more, upper - back - more
            inference = telescoping(sums, k, first, last, field, "=")
            goal.context.need(ge(last + 1, first))
            try:
                premise = _verified(goal, inference.needs[0])
            except Stuck:
                continue
            step = goal.context.settle(infer("telescope", sums, k, first, last, field, premise))
            if not field:
                return noted(step, lambda: f"Compare the sums over {k.name} term by term.")
            return noted(step, lambda: f"The sum over {k.name} telescopes, with G({k.name}) = {text(field)}.")
        raise Stuck

    def bound(self, goal: Goal) -> Step:
        """Prove an inequality by showing that the summands add up to at least 0 at each index."""
        (k,), sums = self.variables, self.combination(goal.fact.term)
        lower, upper = _common_range(sums)
        goal.context.need(ge(upper + 1, lower))
        premise = _verified(goal, telescoping(sums, k, lower, upper, ZERO, ">=").needs[0], budget=2)
        step = goal.context.settle(infer("telescope", sums, k, lower, upper, ZERO, premise))
        rest = goal.deeper(Fact(goal.fact.op, goal.fact.term - step.fact.term)).solve()
        return noted(combine(goal.fact, (1, step), (1, rest)), lambda: f"Bound the sums over {k.name} term by term.")

    def _trim(self, goal: Goal, field: Term, lower: Term, upper: Term) -> tuple[int, int]:
        """How many terms to leave out at each end, so that the field has as few poles as can be in between."""
        index = as_term(self.variables[0])
        poles = [atom.args[0] for atom in field.atoms if atom.head == "pow" and ge(-atom.args[1]).evident]
        long = goal.context.assuming(ge(upper - lower, 2 * _MAX_TRIM))
        long = goal.context if long.absurdity else long

        def doubtful(context: Context, trim: tuple[int, int]) -> int:
            inside = context.assuming(ge(index, lower + trim[0]), ge(upper + 1 - trim[1], index))
            return sum(not inside.show(ne(pole)) for pole in poles)

        trims = sorted(pairs(range(_MAX_TRIM + 1), range(_MAX_TRIM + 1)), key=sum)
        least = doubtful(long, trims[-1])
        trim = next(trim for trim in trims if doubtful(long, trim) <= least)
        if doubtful(goal.context, trim) > least:
            lengths = (ge(upper - lower, length) for length in range(-1, 2 * _MAX_TRIM + 1))
            goal.context.need(next(fact for fact in lengths if doubtful(goal.context.assuming(fact), trim) <= least))
        return trim


class Integrals(Opening):
    def __init__(self, goal: Goal, atom: Atom) -> None:
        super().__init__(goal, atom)
        self.measures = [measure(head, x, args) for x, (head, args) in zip(self.variables, layers(atom), strict=True)]

    def setting(self, goal: Goal) -> Setting:
        # On the closure, so that a field is not divided by what vanishes at an end. A piece may change there, though.
        piecewise = any(inner.head == "step" for atom in self.members(goal.fact.term) for inner in atom.inside)
        ranges = (each.interior if piecewise else each.closure for each in self.measures)
        context = goal.context.assuming(*(fact for facts in ranges for fact in facts))
        return Setting(context, {each.x: each.operator for each in self.measures}, extras=self._known)

    def _known(self, products: Sequence[Term]) -> list[Term]:
        """The integrands whose integrals the kernel knows: 1, and for a Gaussian exponentials, sines and cosines."""
        known = [ONE] if self.measures[0].mass else []
        if self.signature in ((("Normal", ()),), (("Tail", (ZERO,)),)):
            for each in products:
                (monomial, *others) = each.coefficients
                if monomial and not others and all(is_exponential(atom) for atom in monomial):
                    known.append(power(E, total(atom.args[1] for atom in monomial)))
                elif (atom := only_atom(each)) and is_gaussian_kernel(atom):
                    known.append(each)
        return known

    def close(self, goal: Goal, term: Term, relation: Relation) -> Step:
        integrals, mean = self.combination(term), relation.extras.get(ONE, ZERO)
        for extra, weight in relation.extras.items():
            if extra != ONE:
                known = bind(self.atom.head, self.variables[0], extra, *self.atom.args[1:])
                integrals += [(-weight, atom) for atom in known.atoms]
        try:
            inference = by_parts(integrals, self.variables, relation.fields, mean)
        except (Rejected, ValueError):
            raise Stuck from None
        for need in inference.needs[1:]:
            if not need.fact.term.mentions(self.variables):
                goal.context.need(need.fact)
            elif not goal.context.assuming(*need.assumptions).show(need.fact):
                # A base that may be 0 needs an exponent that is not negative.
                for condition in need.assumptions:
                    if not condition.term.mentions(self.variables):
                        goal.context.need(condition.negated())
        identity, *demands = inference.needs
        smooth = [_verified(goal, need, budget=1) for need in demands]
        # That a denominator is not 0 may have taken a search, which the identity does not make again.
        inside = goal.context.assuming(*in_fixed_order(identity.assumptions))
        found = (inside.discharge(each) for each in smooth if each.fact.op != ">=" and not inside.show(each.fact))
        signs = list(filter(None, found))
        premises = [cut(_verified(goal.assuming(*(each.fact for each in signs)), identity), signs), *smooth]
        step = goal.context.settle(infer("stein", integrals, self.variables, relation.fields, mean, premises))
        fields = [(x, field) for x, field in zip(self.variables, relation.fields, strict=True) if field]
        rule = _RULE_NAMES.get(self.atom.head, "Apply Stein's rule, with")
        if not fields:
            return step
        return noted(step, lambda: f"{rule} {' and '.join(f'g({x.name}) = {text(field)}' for x, field in fields)}.")
