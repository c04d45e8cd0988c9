"""The scale of growth in a variable x, and proofs that one member outgrows another.

A level is x, log(x), log(log(x)), ... A monomial is exp(L), and is named by its rate L: a sum of constants times levels
and growing monomials. So x^a is exp(a*log(x)), and to multiply monomials is to add rates. A proof may assume any number
of thresholds x > c, each with a c that is free of x.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, cmp_to_key, partial

from ....kernel.algebra.logic import Fact, eq, ge, gt
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Monomial, Term, as_term, product, total
from ....kernel.algebra.terms import apply, inverse, only_atom, substitute
from ..context import Context, Stuck, Undecided
from ..goals import Disproved, Goal, Hints
from ..normalform import equal, fractions
from ..rewriter import Rewriter, replace_inside
from ..steps import Step, assume, combine, cut, instance, multiply
from ..structure import is_inverse, is_plain, is_root, variables_of
from .balls import Ball, Weighted, exp, exp_law, joined, positive, stored

_SIGN_BUDGET = 2


def log(term: Term) -> Term:
    return apply("log", term)


def atom_of(term: Term) -> Atom:
    (atom,) = term.atoms
    return atom


def split(term: Term, chosen: Callable[[Atom], bool]) -> dict[Monomial, Term]:
    """The coefficient of each product of the chosen atoms."""
    atoms = {atom for atom in term.atoms if chosen(atom)}
    groups: dict[Monomial, dict[Monomial, int]] = {}
    for monomial, c in term.coefficients.items():
        inside = tuple(atom for atom in monomial if atom in atoms)
        groups.setdefault(inside, {})[tuple(atom for atom in monomial if atom not in atoms)] = c
    return {inside: Term(rest, term.denominator) for inside, rest in groups.items()}


def rate_of(member: Term) -> Term:
    """The logarithm of a level, of a monomial or of 1."""
    if member == ONE:
        return ZERO
    atom = atom_of(member)
    return atom.args[1] if atom.head == "pow" else log(member)


def is_level(member: Term) -> bool:
    return member != ONE and atom_of(member).head != "pow"


def holds(goal: Goal, fact: Fact) -> Step | None:
    """With a little search."""
    if (step := goal.context.show(fact)) or goal.context.show(fact.negated()):
        return step
    with suppress(Stuck, Disproved):
        return replace(goal, fact=fact, budget=_SIGN_BUDGET).solve()
    return None


def _surds(term: Term) -> dict[Atom, Term]:
    """sqrt(n)/n for each 1/sqrt(n), as the laws of special values have it."""
    inner = {each for atom in term.atoms for each in (atom, *atom.inside)}
    roots = {atom: only_atom(atom.args[0]) for atom in inner if is_inverse(atom)}
    numerals = {atom: each for atom, each in roots.items() if each and is_root(each) and each.args[0].value}
    return {atom: as_term(each) * inverse(each.args[0]) for atom, each in numerals.items()}


class Scale:
    """`goal` gives the context, which does not mention x."""

    def __init__(self, goal: Goal, x: Atom) -> None:
        self.goal, self.x, self.context = replace(goal, hints=Hints()), x, goal.context
        self.found: list[Step] = []  # The signs that took a search. Normal forms may rely on them.
        self.normal = cache(self._normal)
        self.signed = cache(self._signed)
        self.leading = cache(self._leading)
        self.merged = cache(self._merged)
        self.outgrows = cache(self._outgrows)

    def varies(self, atom: Atom) -> bool:
        return atom is self.x or self.x in atom.inside

    # Constants

    def _informed(self) -> Context:
        return self.context.assuming(*(step.fact for step in self.found))

    def _normal(self, constant: Term) -> Term:
        if not is_plain(constant):
            with suppress(Stuck):
                rewriter = Rewriter(self._informed())
                (value,) = fractions([substitute(constant, _surds(constant))], rewriter)
                return constant if rewriter.question else substitute(value, _surds(value))
        return constant

    def _signed(self, constant: Term) -> Step:
        """That the constant or its negative is positive, or else that it is 0. Raises Undecided to ask for cases."""
        options = gt(constant), gt(-constant), eq(constant)
        for prove in (self.context.show, partial(holds, self.goal)):
            if step := next(filter(None, map(prove, options)), None):
                self.found += [step] * (not self.context.show(step.fact))
                return step
        if not variables_of(constant):
            raise Stuck
        logs = split(constant, lambda atom: atom.head == "log")
        weights = {abs(c.value or 0) for c in logs.values()}
        if len(weights) == 1 and 0 not in weights and all(len(atoms) == 1 for atoms in logs):
            # Compare the products of the arguments instead, so that an equation between them fixes a variable.
            above, below = (
                product(atoms[0].args[0] for atoms, c in logs.items() if gt(s * c).evident) for s in (1, -1)
            )
            constant = above - below
        for question in (gt(constant), gt(-constant)):
            if not self.context.show(question) and not self.context.show(question.negated()):
                raise Undecided(question)
        raise Stuck

    def sign(self, constant: Term) -> int:
        if constant.value is not None:
            return (constant.value > 0) - (constant.value < 0)
        op, term = self.signed(constant).fact
        return 0 if op == "=" else 1 if term == constant else -1

    def unit(self, constant: Term) -> Step:
        """constant * inverse(constant) = 1, for one that is not 0."""
        law = instance("pow-add-integer", b=constant, m=1, n=-1)
        if constant.value is None:
            sign = self.signed(constant)
            law = cut(law, [multiply("!=", [sign], 1 if sign.fact.term == constant else -1)])
        return combine(eq(constant * inverse(constant), 1), (-1, law))

    def reciprocal(self, constant: Term) -> Step:
        """inverse(constant) > 0, for a positive one."""
        return cut(instance("pow-positive", b=constant, u=-1), [self.signed(constant)])

    def same(self, left: Term, right: Term) -> Step:
        fact, steps = eq(left, right), []
        for atom, value in _surds(left).items():
            steps.append(replace_inside(left, atom, equal(as_term(atom), value, self.context)))
            left -= steps[-1].fact.term
        steps.append(cut(equal(left, right, self._informed()), self.found))
        return combine(fact, *((1, each) for each in steps))

    # Order

    def members(self, rate: Term) -> list[tuple[Term, Term]]:
        """Each constant with its level or monomial."""
        return [(c, Term({atoms: 1})) for atoms, c in split(rate, self.varies).items()]

    def _leading(self, rate: Term) -> tuple[Term, Term]:
        def faster(left: tuple[Term, Term], right: tuple[Term, Term]) -> int:
            if is_level(left[1]) and is_level(right[1]):
                return len(atom_of(right[1]).inside) - len(atom_of(left[1]).inside)
            return self.compare(rate_of(left[1]), rate_of(right[1]))

        return max(self.members(rate), key=cmp_to_key(faster))

    def compare(self, left: Term, right: Term) -> int:
        """Of two rates: 1 if the first outgrows the second, and 0 if they are the same."""
        if left == right:
            return 0
        if not (sign := self.sign(self.leading(left - right)[0])):
            raise Stuck
        return sign

    def falls(self, rate: Term | None) -> bool:
        """Whether the monomial tends to 0. None stands for 0 itself."""
        return rate is None or self.compare(rate, ZERO) < 0

    def fastest(self, rates: Sequence[Term | None]) -> Term | None:
        return max((each for each in rates if each is not None), key=cmp_to_key(self.compare), default=None)

    # Proofs

    def as_monomial(self, member: Term) -> Step:
        """exp(rate_of(member)) = member."""
        if not is_level(member):
            return combine(eq(0))
        return cut(instance("exp-log", b=member), [self.outgrows(member, ONE, ZERO)])

    def _merged(self, atoms: Monomial) -> tuple[Term, Step]:
        """The rate of a product of monomials, and `exp(rate) - product = 0`."""
        if len(atoms) < 2:
            return rate_of(Term({atoms: 1})), combine(eq(0))
        (rate, first), last = self.merged(atoms[:-1]), atoms[-1]
        law = instance(exp_law("pow-add-real"), u=rate, v=last.args[1])
        fact = eq(exp(rate + last.args[1]), Term({atoms: 1}))
        return rate + last.args[1], combine(fact, (1, law), *[(as_term(last), first)] * (len(atoms) > 2))

    def _outgrows(self, large: Term, small: Term, constant: Term) -> Step:
        """large > constant * small, for levels, monomials or 1."""
        fact, atom = gt(large, constant * small), only_atom(large)
        if small == ONE and atom:
            if atom is self.x:
                return assume(fact)
            if atom.head == "log":
                law = stored("log-exceeds", u=atom.args[0], c=constant)
                return cut(law, [self.outgrows(atom.args[0], ONE, exp(constant))])
            if constant.value is not None and constant.value <= 0:
                return combine(fact, (1, positive(large)))
            rate = atom.args[1]
            c, member = self.leading(rate)
            exceeds = self.outweighs(c, member, self.members(rate - c * member - constant + 1))
            return combine(fact, (1, exceeds), (1, instance("exp-tangent", u=rate)))
        if is_level(large) and is_level(small):
            (inner,) = atom_of(small).args
            bounds = (self.outgrows(inner, ONE, ZERO), *(self.outgrows(small, ONE, c) for c in (ZERO, 4 * constant)))
            step = cut(stored("log-slower", u=inner, c=constant), bounds)
            return step if inner == large else combine(fact, (1, step), (1, self.outgrows(large, inner, ONE)))
        top, bottom = rate_of(large), rate_of(small)
        whole = multiply(">", [self.outgrows(exp(top - bottom), ONE, constant), positive(exp(bottom))])
        law = instance(exp_law("pow-add-real"), u=top - bottom, v=bottom)
        return combine(fact, (1, whole), (1, law), (-1, self.as_monomial(large)), (constant, self.as_monomial(small)))

    def outweighs(self, c: Term, member: Term, rest: Sequence[tuple[Term, Term]]) -> Step:
        """That c * member, with c > 0, plus the constants times the slower members in `rest` is positive."""
        fact = gt(c * member + total(weight * each for weight, each in rest))
        harmless = [(w, each) for w, each in rest if w.value is not None and w.value >= 0]
        others = [pair for pair in rest if pair not in harmless] or [(ZERO, ONE)]
        parts: list[Weighted] = [(w, self.is_positive(each)) for w, each in harmless if w]
        share = Fraction(1, len(others))
        for weight, each in others:
            step = self.outgrows(member, each, -weight * inverse(c) / share) if weight else self.is_positive(member)
            if c.value is not None:
                parts.append((share * c, step))
            else:
                parts += [(share, multiply(">", [self.signed(c), step])), (-weight * each, self.unit(c))]
        return combine(fact, *parts)

    def is_positive(self, member: Term) -> Step:
        return self.outgrows(member, ONE, ZERO) if is_level(member) else positive(member)

    def absorbed(
        self, balls: Sequence[tuple[int | Fraction, Ball]], equations: Sequence[Weighted], order: Term | None
    ) -> Ball:
        """`joined`, with one constant times exp(order) for a radius that is a polynomial in monomials no faster."""
        if order is None:
            return joined(balls, equations)
        monomial, slack, constant = exp(order), list[Weighted](), ZERO
        for atoms, weight in split(total(ball.radius * abs(Fraction(w)) for w, ball in balls), self.varies).items():
            rate, equation = self.merged(atoms)
            constant += weight
            if (own := Term({atoms: 1})) != monomial:
                slower = [] if rate == order else [(1, self.outgrows(monomial, exp(rate), ONE))]
                step = combine(ge(monomial, own), (1, equation), *slower)
                slack.append((weight, step) if weight.value else (1, multiply(">=", [positive(weight), step])))
        if constant.value is not None:
            cap = as_term(max(-(-constant.value // 1), 1))
            slack += [(cap - constant, positive(monomial))] * (cap != constant)
        elif len(constant.coefficients) == len(constant.atoms) == 1:
            cap = constant
        else:
            cap, tangent = exp(constant), instance("exp-tangent", u=constant)
            slack += [(1, multiply(">=", [tangent, positive(monomial)])), (1, positive(monomial))]
        return joined(balls, equations, cap * monomial, slack)
