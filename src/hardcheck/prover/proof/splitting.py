"""Tactics that take a goal apart: by cases, by remainders, at the kinks of a summand, and into definitions."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations
from math import floor

from ...kernel.algebra.logic import eq, ge, gt, ne
from ...kernel.algebra.polynomial import Atom, Term, as_term
from ...kernel.algebra.terms import apply, body_at, is_integer, sort_of, variable
from . import polynomials
from .algebra import factors
from .context import Undecided
from .discrete import piecewise_value
from .goals import Goal, Tactic, narrow, pinned, wherever
from .normalform import equal, fractions
from .rewriter import Rewriter, replace_argument
from .steps import Step, combine, cut, infer, instance, noted
from .structure import (
    constant_of,
    deep_atoms,
    fresh,
    in_fixed_order,
    is_plain,
    is_root,
    monomials,
    offset,
    ordered,
    slope,
)
from .text import text

_MAX_MODULUS = 30
_UNFOLDED = ("Normal", "SphereCoord", "Binomial")


def simplified(goal: Goal) -> Step | None:
    """A proof through a simpler goal, if a variable is fixed or the goal is piecewise. Raises Undecided for cases."""
    context = goal.context
    if pin := pinned(context):
        return goal.rewritten(*pin)
    for fact in context.facts:
        roots = factors(fact.term) if fact.op == "=" else []
        if (len(roots) > 1 or any(each**2 == fact.term for each in roots)) and not any(
            context.show(eq(each)) for each in roots
        ):
            raise Undecided(next(eq(each) for each in roots if not context.show(ne(each))))
    if question := narrow(context):
        raise Undecided(question)
    for atom in deep_atoms(*goal.terms):
        if value := piecewise_value(context, atom):
            return goal.rewritten(atom, value)
        if atom.head == "step":
            return noted(goal.cases(ge(atom.args[0])), partial(_sign_note, atom.args[0]))
        if atom.head == "floor" and (step := _by_remainders(goal, atom.args[0])):
            return step
    return None


def _sign_note(term: Term) -> str:
    return f"Split by the sign of {text(term)}."


def _by_remainders(goal: Goal, quotient: Term) -> Step | None:
    """Write a variable as modulus*q + r, for each r in turn, so that the floor of `quotient` gets a value."""
    varying = quotient - constant_of(quotient)
    modulus = varying.denominator
    if not (is_plain(varying) and is_integer(varying * modulus) and 1 < modulus <= _MAX_MODULUS):
        return None
    fractional = Term({m: c for m, c in varying.coefficients.items() if c % modulus}, modulus)
    n = ordered(fractional.atoms)[0]
    q, whole = fresh(variable("integer", f"{n.name}'"), *goal.terms), apply("floor", as_term(n) / modulus)

    def from_remainder(case: Goal, r: int) -> Step:
        equation = eq(as_term(n), modulus * whole + r)
        if r < modulus - 1 and not case.context.show(equation):
            question = ge(-equation.term)
            rest = from_remainder(case.assuming(question.negated()), r + 1)
            return infer("cases", question, from_remainder(case.assuming(question), r), rest)
        general = goal.at(n, modulus * as_term(q) + r).solve()
        return goal.undo(n, case.context.need(equation), infer("instance", general, [(q, whole)]))

    return noted(from_remainder(goal, 0), lambda: f"Write {n.name} as {modulus}*{q.name} + r, for each remainder r.")


def radicands(goal: Goal) -> Iterator[Tactic]:
    """Simplify a square root of calls whose value is a polynomial."""
    for atom in deep_atoms(goal.fact.term):
        if is_root(atom) and any(inner.args for inner in atom.inside):
            rewriter = Rewriter(goal.context)
            (value,) = fractions(atom.args[:1], rewriter)
            if is_plain(value) and not rewriter.question:
                equation = replace_argument(atom, 0, equal(atom.args[0], value, goal.context))
                yield partial(goal.rewritten, atom, equation)
                return


def kinks(goal: Goal) -> Iterator[Tactic]:
    """Cut a sum, an integral or an expectation where its body changes from one piece to another."""
    for atom in deep_atoms(goal.fact.term):
        if atom.head not in ("Sum", "Integral", *_UNFOLDED):
            continue
        x = fresh(variable(sort_of(atom.head), "x"), *goal.terms)
        edges = [each.args[0] for each in deep_atoms(body_at(atom, as_term(x))) if each.head == "step"]
        edges = [edge for edge in edges if edge.mentions([x])]
        for scale in (each for edge in edges for each in factors(edge) if not each.mentions([x])):
            if not goal.context.show(ne(scale)) or not goal.context.sign(scale):
                yield partial(goal.cases, gt(-scale) if goal.context.show(ge(-scale)) else gt(scale))
                return
        if edges and atom.head in _UNFOLDED:
            yield partial(unfolded, goal, atom)
            return
        for edge in edges:
            inside = goal.context.assuming(ge(as_term(x), atom.args[1]), ge(atom.args[2], as_term(x)))
            if atom.head == "Integral":
                inside = inside.assuming(ne(as_term(x), atom.args[1]), ne(as_term(x), atom.args[2]))
            if piecewise_value(inside, next(iter(apply("step", edge).atoms))) is None and (rate := slope(edge, x)):
                point = as_term(x) - edge / rate
                if atom.head == "Sum":
                    point = -apply("floor", -point) - 1 if rate > 0 else apply("floor", point)
                yield partial(wherever, goal, partial(_cut, atom, _without_floor(point)))
                return


def _without_floor(term: Term) -> Term:
    for atom in term.atoms:
        if atom.head == "floor" and is_integer(whole := atom.args[0] - constant_of(atom.args[0]) % 1):
            term = term - term.by_power(atom)[1] * (as_term(atom) - whole)
    return term


def _cut(atom: Atom, point: Term, goal: Goal) -> Step:
    equation = goal.context.settle(infer("split", atom, point))
    return noted(goal.deeper(goal.fact).rewritten(atom, equation), lambda: f"Cut the range at {text(point)}.")


def alignments(goal: Goal) -> Iterator[Tactic]:
    """Cut a sum at the limit of another, so that the two can be compared."""
    sums = [
        atom for atom in ordered(goal.fact.term.atoms) if atom.head == "Sum" and all(map(is_integer, atom.args[1:]))
    ]
    for atom in sums:
        for other in sums:
            for point in (other.args[2], other.args[1] - 1):
                new = offset(point, atom.args[2]) is None and offset(point, atom.args[1]) is None
                if new and goal.context.discharge(infer("split", atom, point)):
                    yield partial(_cut, atom, point, goal)
                    return


def unfolded(goal: Goal, atom: Atom) -> Step:
    return goal.deeper(goal.fact).rewritten(atom, goal.context.settle(infer("unfold", atom)))


def by_definitions(goal: Goal, prove: Callable[[Goal], Step] = Goal.solve) -> Step:
    """Put its explicit coefficients for each polynomial of a family that stands outside all calls."""
    found = [atom for atom in ordered(goal.fact.term.atoms) if atom.head in polynomials.HEADS]
    if not found:
        return prove(goal)
    definition = instance(found[0].head, **polynomials.values_of(found[0]))
    return goal.rewritten(found[0], definition, partial(by_definitions, prove=prove))


def _floor_gaps(goal: Goal) -> Iterator[Tactic]:
    """floor(r*x + c) - r*floor(x) takes only a few values. Go through them."""
    floors = [atom for atom in deep_atoms(goal.fact.term) if atom.head == "floor"]
    for atom, other in permutations(floors, 2):
        ratio = monomials(atom.args[0])[0][0] / monomials(other.args[0])[0][0]
        if ratio.denominator == 1 and (shift := (atom.args[0] - ratio * other.args[0]).value) is not None:
            gap = as_term(atom) - ratio * as_term(other) - floor(shift)
            for fact in (ge(gap, value) for value in range(min(int(ratio), 0), abs(int(ratio)) + 1)):
                if not goal.context.show(fact) and not goal.context.show(fact.negated()):
                    yield partial(goal.cases, fact)
                    return


def _floor_values(goal: Goal) -> Iterator[Tactic]:
    """A floor is the integer that its argument lies just above."""

    def between(law: Step) -> Step:
        known = cut(law, [goal.deeper(guard).solve() for guard in in_fixed_order(law.sequent.assumptions)])
        return combine(goal.fact, (rate, known))

    for atom in ordered(goal.fact.term.atoms) if goal.fact.op == "=" else ():
        rate = (slope(goal.fact.term, atom) or 0) if atom.head == "floor" else 0
        if rate and is_integer(whole := as_term(atom) - goal.fact.term / rate):
            yield partial(between, instance("floor-value", u=atom.args[0], n=whole))
            return


def last_resorts(goal: Goal) -> Iterator[Tactic]:
    term = goal.fact.term
    for atom in ordered(term.atoms):
        if atom.head == "Binomial":
            yield partial(unfolded, goal, atom)
            break
    families = [atom for atom in term.atoms if atom.head in polynomials.HEADS and is_integer(atom.args[0])]
    if families and all(sum(atom in families for atom in monomial) <= 1 for monomial in term.coefficients):
        yield lambda: noted(
            by_definitions(goal.deeper(goal.fact)), lambda: "Expand the polynomials by their explicit coefficients."
        )
    yield from _floor_gaps(goal)
    yield from _floor_values(goal)
    for atom in deep_atoms(term):
        if atom.head in ("Sum", "Product") and (question := goal.context.question(ge(atom.args[2] + 1, atom.args[1]))):
            if not goal.context.show(question):
                yield partial(goal.deeper(goal.fact).cases, question)
            break
