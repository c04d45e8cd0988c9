"""Tactics for inequalities."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

from flint import fmpq, fmpq_poly

from ...kernel.algebra.logic import Fact, ge, gt
from ...kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term
from ...kernel.algebra.terms import E, inverse, only_atom
from . import equations
from .algebra import collect, factor, fraction
from .binders import Sums, openings
from .context import Stuck, Undecided, divide
from .goals import Disproved, Goal, Tactic, shifted, wherever
from .induction import Descent, descents, induct
from .normalform import equal, fractions
from .positivity import by_products, degree
from .rewriter import Rewriter
from .steps import Step, assume, by_contradiction, combine, cut, instance, multiply, noted
from .structure import is_plain, is_root, ordered
from .text import text

# A goal with no more than this budget starts no induction, so that induction steps do not nest deeply.
_WITHOUT_INDUCTION = 2


def by_normal_form(goal: Goal) -> Step | None:
    """By the signs of the factors of the normal form. Raises Undecided for cases."""
    op, term = goal.fact
    if op == "!=" and (question := goal.context.question(goal.fact)) and question.op != "!=":
        raise Undecided(question)
    if is_plain(term):
        return None
    value = _normal_form(goal, term)
    if value != term and (step := goal.context.show(Fact(op, value))):
        return shifted(goal.fact, step, equal(term, value, goal.context))
    return None


def _normal_form(goal: Goal, term: Term) -> Term:
    rewriter = Rewriter(goal.context)
    (value,) = fractions([term], rewriter)
    if rewriter.question:
        raise Undecided(rewriter.question)
    return value


def tactics(goal: Goal) -> Iterator[Tactic]:
    op, term = goal.fact
    if op == "!=":
        yield from (partial(_guess, partial(_nonzero, goal, sign)) for sign in (1, -1))
        return
    yield from equations.evaluations(goal)
    if goal.hints.variable is None:
        yield partial(_algebraically, goal)
        yield from _larger_bases(goal)
        yield from _squarings(goal)
        sums = (each for each in openings(goal) if isinstance(each, Sums))
        yield from (partial(_guess, partial(wherever, goal, each.bound)) for each in sums)
    if not is_plain(term) and goal.budget > _WITHOUT_INDUCTION:
        ways = [(route, ratio) for route in descents(goal) for ratio in _ratios(goal, route)]
        for budget in range(_WITHOUT_INDUCTION, min(goal.budget, _WITHOUT_INDUCTION + 2)):
            yield from (partial(_guess, partial(_by_induction, goal, *way, budget)) for way in ways)
        yield from (partial(_guess, partial(_by_two_cases, goal, route)) for route in descents(goal))


def _guess(tactic: Tactic) -> Step:
    """A tactic that leaves a stronger goal, whose being false says nothing."""
    try:
        return tactic()
    except Disproved:
        raise Stuck from None


def _nonzero(goal: Goal, sign: int) -> Step:
    return multiply("!=", [goal.deeper(gt(sign * goal.fact.term)).solve()], sign)


def _algebraically(goal: Goal) -> Step:
    """Treat the normal form as a polynomial in its atoms, with what is known of them in normal form too."""
    op, term = goal.fact
    lemmas = [*_tangents(goal), *(assume(fact) for fact in goal.context.facts if fact.op in (">=", ">"))]
    lemmas = [step for step in lemmas if not is_plain(step.fact.term)]
    rewriter = Rewriter(goal.context)
    value, *others = fractions([term, *(step.fact.term for step in lemmas)], rewriter)
    if rewriter.question:
        raise Undecided(rewriter.question)
    known = []
    for step, other in zip(lemmas, others, strict=True):
        positive, rest = _cleared(goal, other)
        whole = multiply(step.fact.op, [positive, step])
        equation = equal(rest, whole.fact.term, goal.context)
        known.append(shifted(Fact(step.fact.op, rest), whole, equation))
    positive, rest = _cleared(goal, value)
    core = cut(_polynomial(goal.assuming(*(step.fact for step in known)), Fact(op, rest)), known)
    scaled = positive.fact.term * term
    return divide(positive, shifted(Fact(op, scaled), core, equal(scaled, rest, goal.context)), term)


def _cleared(goal: Goal, value: Term) -> tuple[Step, Term]:
    """That some u is positive, and u*value without the denominators and factors whose signs are known."""
    scale, parts = factor(value)
    multipliers, rest = [], as_term(scale)
    for each, count in parts:
        atom = only_atom(each)
        opposite = atom.args[0] if atom and atom.head == "pow" and atom.args[1] == -ONE else inverse(each)
        if (sign := goal.context.sign(opposite**count)) and sign.fact.op == ">":
            multipliers.append(sign)
            rest *= 1 if sign.fact.term == opposite**count else -1
        else:
            rest *= each**count
    return multiply(">", multipliers), rest


def _tangents(goal: Goal) -> Iterator[Step]:
    """exp(u) >= 1 + u and 1 - 1/u <= log(u) <= u - 1, for those that occur."""
    for atom in ordered(goal.fact.term.atoms):
        if atom.head == "pow" and atom.args[0] == E:
            yield instance("exp-tangent", u=atom.args[1])
        elif atom.head == "log" and (undone := goal.context.use("exp-log", b=atom.args[0])):
            yield instance("exp-tangent", u=-as_term(atom))
            tangent = instance("exp-tangent", u=as_term(atom))
            yield combine(ge(atom.args[0] - 1, as_term(atom)), (1, tangent), (-1, undone))


def _polynomial(goal: Goal, fact: Fact) -> Step:
    if step := goal.context.show(fact):
        return step
    if fact.term.value is not None:
        raise Stuck
    if step := by_products(goal.context, fact):
        return noted(step, lambda: f"{text(fact.term)} is a positive combination of products of bounds and squares.")
    for tactic in (*_completed_squares(goal, fact), *_pieces(goal, fact)):
        try:
            return _guess(tactic)
        except Stuck:
            continue
    raise Stuck


def _completed_squares(goal: Goal, fact: Fact) -> Iterator[Tactic]:
    """4a*(a*x^2 + b*x + c) = (2a*x + b)^2 + (4ac - b^2)."""

    def complete(x: Atom, parts: dict[int, Term], positive: Step) -> Step:
        a, b, c = (parts.get(count, ZERO) for count in (2, 1, 0))
        rest = goal.deeper(Fact(fact.op, 4 * a * c - b * b)).solve()
        square = instance("square", u=2 * a * as_term(x) + b)
        whole = combine(Fact(fact.op, a * fact.term), (Fraction(1, 4), square), (Fraction(1, 4), rest))
        return noted(divide(positive, whole, fact.term), lambda: f"Complete the square in {text(as_term(x))}.")

    for x in ordered(fact.term.atoms):
        parts = fact.term.by_power(x)
        if not x.args and max(parts) == 2 and (positive := goal.context.show(gt(parts[2]))):
            yield partial(complete, x, parts, positive)
            return


def _pieces(goal: Goal, fact: Fact) -> Iterator[Tactic]:
    """In one variable, cut the line near a turning point, or at a root of the derivative's derivatives."""
    if len(fact.term.atoms) != 1 or not is_plain(fact.term):
        return
    (x,) = fact.term.atoms
    parts = fact.term.by_power(x)
    values = (parts.get(count, ZERO).value or Fraction(0) for count in range(degree(fact.term) + 1))
    poly = fmpq_poly([fmpq(value.numerator, value.denominator) for value in values])
    while (poly := poly.derivative()).degree() > 0:
        for root, _ in poly.complex_roots():
            point = fraction(root.real.mid().fmpq()).limit_denominator(10**4)
            question = ge(as_term(x), point)
            if root.imag.is_zero() and not goal.context.sign(question.term):
                yield partial(goal.deeper(fact).cases, question)
                return


def _squarings(goal: Goal) -> Iterator[Tactic]:
    """Remove a square root: p >= q follows from p >= 0 and p^2 >= q^2."""

    def square(larger: Term) -> Step:
        op, term = goal.fact
        smaller, opposite = larger - term, assume(goal.fact.negated())
        both = combine(Fact(opposite.fact.op, larger + smaller), (1, opposite), (2, goal.deeper(ge(larger)).solve()))
        squares = goal.deeper(Fact(op, larger * larger - smaller * smaller)).solve()
        wrong = combine(gt(0), (1, multiply(opposite.fact.op, [opposite, both])), (1, squares))
        return noted(by_contradiction(goal.fact, wrong), lambda: "Square both sides.")

    for atom in reversed(ordered(filter(is_root, goal.fact.term.atoms))):
        parts = goal.fact.term.by_power(atom)
        if max(parts) > 1:
            yield partial(_in_normal_form, goal)
            return
        if sign := goal.context.sign(parts[1]):
            larger = parts[1] * as_term(atom) if sign.fact.term == parts[1] else parts.get(0, ZERO)
            yield partial(_guess, partial(square, larger))
            return


def _in_normal_form(goal: Goal) -> Step:
    op, term = goal.fact
    value = _normal_form(goal, term)
    return shifted(goal.fact, goal.deeper(Fact(op, value)).solve(), equal(term, value, goal.context))


def _larger_bases(goal: Goal) -> Iterator[Tactic]:
    """Bound a power that counts against the goal by the same power of a larger base that occurs."""

    def bound(atom: Atom, weight: Step, law: Step) -> Step:
        loss = multiply(">=", [weight, law])
        rest = goal.deeper(Fact(goal.fact.op, goal.fact.term - loss.fact.term)).solve()
        step = combine(goal.fact, (1, rest), (1, loss))
        return noted(step, lambda: f"Bound {text(as_term(atom))} by {text(law.fact.term + as_term(atom))}.")

    term = goal.fact.term
    powers = [atom for atom in ordered(term.atoms) if atom.head == "pow" and atom.args[1].value is None]
    for atom in powers:
        parts = term.by_power(atom)
        weight = goal.context.show(ge(-parts[1])) if max(parts) == 1 else None
        for base in dict.fromkeys(other.args[0] for other in powers if other.args[0] != atom.args[0]):
            if weight and (law := goal.context.use("pow-monotone", a=atom.args[0], b=base, u=atom.args[1])):
                yield partial(_guess, partial(bound, atom, weight, law))


def _ratios(goal: Goal, route: Descent) -> Iterator[Term]:
    """For each part of the goal, the quotient of its values at a case and the one before, if that is simple; and 1."""
    found, far = {ONE}, goal.context.far_from(*route.margins(goal))
    moving = [atom for atom in goal.fact.term.atoms if route.variable in atom.inside]
    for monomial, weight in collect(goal.fact.term, moving).items():
        now, before = route.terms(monomial * weight, 1)
        try:
            (ratio,) = fractions([now * inverse(before)], Rewriter(far, generic=True))
        except Stuck:
            continue
        calls = (inner for atom in ratio.atoms for inner in (atom, *atom.inside) if route.variable in inner.inside)
        if ratio not in found and all(atom.head == "pow" and atom.args[1] == -ONE for atom in calls):
            found.add(ratio)
            yield ratio
    yield ONE


def _by_induction(goal: Goal, route: Descent, ratio: Term, budget: int) -> Step:
    """The margin at a case is at least `ratio` times that at the one before. That is tried far out first."""
    far = replace(goal, context=goal.context.far_from(*route.margins(goal)))
    if not far.context.show(Fact(goal.fact.op, ratio)):
        raise Stuck
    now, before = route.terms(goal.fact.term, 1)
    replace(far.deeper(ge(now, ratio * before)), budget=budget).solve()

    def step(case: Goal, smaller: list[Step]) -> Step:
        op, term = case.fact
        inherited = multiply(op, [case.context.need(Fact(op, ratio)), *smaller])
        gain = case.deeper(ge(term, inherited.fact.term))
        return combine(case.fact, (1, inherited), (1, replace(gain, budget=budget).solve()))

    name = route.variable.name
    return induct(goal, route, 1, step, lambda: f"Induction on {name}: the margin keeps a factor of {text(ratio)}.")


def _by_two_cases(goal: Goal, route: Descent) -> Step:
    def step(case: Goal, smaller: list[Step]) -> Step:
        return cut(_algebraically(case.assuming(*(each.fact for each in smaller))), smaller)

    return induct(goal, route, 2, step, lambda: f"Induction on {route.variable.name}, from the two cases before.")
