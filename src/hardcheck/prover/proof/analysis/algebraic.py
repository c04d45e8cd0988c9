"""Moves that treat the goal as a polynomial in its atoms: put a bound for an atom, or remove a root or a square."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from ....kernel.algebra.logic import Fact, ge, gt, ne
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term, exact_quotient
from ..algebra import factor, lowest_terms
from ..context import Stuck, Undecided, context_of, divide, strictly
from ..goals import Goal, shifted
from ..matching import bounds_on
from ..normalform import equal
from ..quantifiers import conflict
from ..steps import Step, assume, by_contradiction, combine, infer, instance, multiply, noted
from ..structure import deep_atoms, is_linear, is_plain, ordered, slope, variables_of
from ..text import text
from .moves import (
    DISCRETE,
    Move,
    as_given,
    calls,
    cleared,
    denominator,
    discharge,
    generalised,
    is_closed,
    left_to_prove,
    samples,
    show,
    split,
    weight,
)

_MAX_DEGREE = 8


@dataclass(frozen=True)
class Row:
    """An inequality that is proved only once a move has used it."""

    fact: Fact
    prove: Callable[[Goal], Step]
    guards: tuple[Fact, ...] = ()


def rows(goal: Goal, normal: bool) -> Iterator[Row]:
    """What the context and the lemmas say of the goal's atoms. If `normal`, in normal form too."""
    term, known = goal.fact.term, samples(goal)
    given = dict.fromkeys([*goal.context.rows_about(term), *goal.context.rows])
    lemmas = [step for step in bounds_on(term) if known.allow(*step.sequent.assumptions)]
    for step in (*given, *lemmas):
        row = Row(step.fact, partial(_discharged, step), tuple(step.sequent.assumptions - {*goal.context.facts}))
        if not normal or is_plain(step.fact.term) or step.fact.term.atoms <= term.atoms:
            yield row
            continue
        with suppress(Stuck, Undecided):
            denominators, top = cleared(goal.context, step.fact.term, term)
            for each in denominators:
                top *= known.sign(each, strict=True)
            if top:
                yield Row(Fact(step.fact.op, top), partial(_in_normal_form, row, term), row.guards)


def _discharged(step: Step, goal: Goal) -> Step:
    return discharge(goal, step)


def _in_normal_form(row: Row, beside: Term, goal: Goal) -> Step:
    positive, top = denominator(goal, row.fact.term, beside)
    whole = multiply(row.fact.op, [positive, row.prove(goal)])
    return shifted(Fact(row.fact.op, top), whole, equal(top, whole.fact.term, goal.context))


def eliminations(goal: Goal, normal: bool = True) -> Iterator[Move]:
    """Divide the goal by a bound on an atom: m*goal = q*bound + r, with m > 0, q >= 0 and r free of the atom."""
    (op, term), known, seen = goal.fact, samples(goal), set()
    for row in rows(goal, normal):
        for atom in ordered(row.fact.term.atoms & term.atoms):
            parts, own = row.fact.term.by_power(atom), term.by_power(atom)
            if max(parts) != 1 or max(own) > _MAX_DEGREE or is_closed(atom):
                continue
            if max(own) == 1:
                quotient, scale = lowest_terms(own[1], parts[1])
            else:
                scale = parts[1] ** max(own) if parts[1].value is None else ONE
                quotient = _quotient(scale * term, row.fact.term, atom)
            if not (side := known.sign(scale, strict=True)):
                continue
            scale, quotient = scale * side, quotient * side
            rest = scale * term - quotient * row.fact.term
            if (rest, quotient, row.fact.op) in seen:
                continue
            seen.add((rest, quotient, row.fact.op))
            needs = [Fact(">=", quotient), Fact(op, rest)]
            if op == ">" and row.fact.op == ">" and (known.allow(gt(quotient)) or not rest):
                needs = [gt(quotient), ge(rest)]
            cost = partial(_after_elimination, goal, [*needs, *row.guards], atom)
            yield Move(partial(_eliminate, row, atom, scale, needs[0], needs[1]), cost, needs)


def _after_elimination(goal: Goal, needs: list[Fact], atom: Atom) -> float:
    """A bound for a variable that stays inside calls loses much and gains nothing."""
    return left_to_prove(goal, *needs) + 1 + 12 * needs[1].term.mentions([atom])


def _quotient(term: Term, divisor: Term, atom: Atom) -> Term:
    """Of polynomials in the atom, where the divisor is linear and its leading coefficient divides what it must."""
    lead, result = divisor.by_power(atom)[1], ZERO
    while term and (degree := max(parts := term.by_power(atom))):
        piece = exact_quotient(parts[degree], lead) * as_term(atom) ** (degree - 1)
        term, result = term - piece * divisor, result + piece
    return result


def _eliminate(row: Row, atom: Atom, scale: Term, quotient: Fact, rest: Fact, goal: Goal) -> Step:
    remainder, factors = show(goal, rest), [show(goal, quotient), row.prove(goal)]
    loss = multiply(">" if all(each.fact.op == ">" for each in factors) else ">=", factors)
    whole = combine(Fact(goal.fact.op, scale * goal.fact.term), (1, remainder), (1, loss))
    step = whole if scale == ONE else divide(show(goal, gt(scale)), whole, goal.fact.term)
    return step if not atom.args else noted(step, lambda: f"Use {text(row.fact.term)} {row.fact.op} 0.")


def squares(goal: Goal) -> Iterator[Move]:
    """4a*(a*x^2 + b*x + c) = (2a*x + b)^2 + (4ac - b^2), for an atom x."""
    op, term = goal.fact

    def complete(x: Atom, a: Term, b: Term, rest: Fact, goal: Goal) -> Step:
        square = instance("square", u=2 * a * as_term(x) + b)
        whole = combine(Fact(op, 4 * a * term), (1, square), (1, show(goal, rest)))
        step = divide(show(goal, gt(4 * a)), whole, term)
        return noted(step, lambda: f"Complete the square in {text(as_term(x))}.")

    for x in ordered(term.atoms):
        parts = term.by_power(x)
        if max(parts) == 2 and 1 in parts and not is_closed(x):
            a, b, rest = parts[2], parts[1], Fact(op, 4 * parts[2] * parts.get(0, ZERO) - parts[1] ** 2)
            if samples(goal).allow(gt(a)):
                yield Move(partial(complete, x, a, b, rest), partial(left_to_prove, goal, gt(a), rest), [rest])
            elif samples(goal).allow(ge(a), ge(rest.term)) and not goal.context.show(ge(-a)):
                yield Move(partial(Goal.cases, fact=gt(a)), lambda: weight(term) + 2)


def roots(goal: Goal) -> Iterator[Move]:
    """p >= q follows from p >= 0 and p^2 >= q^2. Or make the root a variable, where that fixes another."""
    (op, term), known = goal.fact, samples(goal)

    def square(larger: Term, goal: Goal) -> Step:
        smaller, opposite = larger - term, assume(goal.fact.negated())
        squares = show(goal, Fact(op, larger * larger - smaller * smaller))
        both = combine(Fact(opposite.fact.op, larger + smaller), (1, opposite), (2, show(goal, ge(larger))))
        wrong = combine(gt(0), (1, multiply(opposite.fact.op, [opposite, both])), (1, squares))
        return noted(by_contradiction(goal.fact, wrong), lambda: "Square both sides.")

    for atom in reversed(deep_atoms(term)):
        if atom.head != "pow" or (degree := _root_degree(atom)) is None:
            continue
        if any(x.head == "real" and slope(atom.args[0], x) for x in variables_of(atom.args[0])):
            yield Move(partial(_name_root, atom, degree), lambda: weight(term) - 5)
        if degree == 2 and max(parts := term.by_power(atom)) == 1 and 0 in parts:
            for larger in (parts[1] * as_term(atom), parts[0], _positive_part(term)):
                needs = [ge(larger), Fact(op, larger * larger - (larger - term) ** 2)]
                if known.allow(needs[0]) and larger != term:
                    yield Move(
                        partial(square, larger), partial(_after_squaring, goal, needs, 2 * is_closed(atom)), needs
                    )
            for each in parts.values():
                if not known.sign(each):
                    yield Move(partial(split, each), lambda: weight(term) + 3)


def _after_squaring(goal: Goal, needs: list[Fact], extra: float) -> float:
    return left_to_prove(goal, *needs) + extra + 10 * any(atom.head in DISCRETE for atom in calls(goal.fact.term))


def boundaries(goal: Goal) -> Iterator[Move]:
    """Set apart the end of a variable's range, where a strict goal or a quotient may need another reason."""
    for fact in goal.context.facts:
        real = any(x.head == "real" for x in fact.term.atoms & {*variables_of(goal.fact.term)})
        if fact.op == ">=" and is_linear(fact.term) and real and not goal.context.show(gt(fact.term)):
            yield Move(partial(Goal.cases, fact=gt(fact.term)), lambda: weight(goal.fact.term) + 9)


def _positive_part(term: Term) -> Term:
    return Term({monomial: c for monomial, c in term.coefficients.items() if c > 0}, term.denominator)


def _root_degree(atom: Atom) -> int | None:
    exponent = atom.args[1].value
    return exponent.denominator if exponent and exponent.numerator == 1 and 1 < exponent.denominator <= 6 else None


def _name_root(atom: Atom, degree: int, goal: Goal) -> Step:
    (base, exponent), root = atom.args, as_term(atom)
    power = discharge(goal, instance("pow-pow-real", b=base, u=exponent, v=degree))
    sign = goal.context.show(gt(root)) or show(goal, ge(root))
    general, back = generalised(goal, [atom], [*as_given(goal.context), power, sign])
    return back(general.solve())


def contrapositions(goal: Goal) -> Iterator[Move]:
    """A hypothesis that is harder than the goal serves better as a goal, with the goal's negation as a bound."""

    def swapped(fact: Fact, goal: Goal) -> Goal:
        others = (each for each in goal.context.facts if each != fact)
        return replace(goal, fact=fact.negated(), context=context_of((*others, goal.fact.negated())))

    def swap(fact: Fact, goal: Goal) -> Step:
        wrong = conflict(assume(fact), swapped(fact, goal).solve(), goal.fact)
        return infer("cases", goal.fact, assume(goal.fact), wrong)

    own = weight(goal.fact.term)
    for fact in goal.context.facts:
        if fact.op in (">=", ">") and not is_linear(fact.term) and weight(fact.term) > own:
            other = swapped(fact, goal)
            if samples(other).points and samples(other).allow(other.fact):
                yield Move(partial(swap, fact), lambda: own + 1 if calls(goal.fact.term) else own / 2)


def by_factors(goal: Goal) -> Step | None:
    """A product has a sign if its factors have. Raises Undecided if two of them change sign together."""
    op, term = goal.fact
    scale, parts = factor(term)
    if sum(count for _, count in parts) < 2:
        return None
    known, steps = samples(goal), []
    odd = [each for each, count in parts if count % 2]
    if unsigned := [each for each in odd if not known.sign(each)]:
        raise Undecided(ge(min(unsigned, key=weight)))
    for each, count in parts:
        if count % 2:
            side = known.sign(each)
            strict = goal.context.show(gt(side * each))
            steps.append(strict or show(goal, Fact(op, side * each)))
        if count > 1:
            square = instance("square", u=each)
            steps += [square if op == ">=" else strictly(square, multiply("!=", [show(goal, ne(each))] * 2))] * (
                count // 2
            )
    whole = multiply(op, steps)
    for ratio in (scale, -scale):
        if ratio > 0 and whole.fact.term * ratio == term:
            return combine(goal.fact, (ratio, whole))
    # The samples lie where a factor vanishes.
    raise Stuck
