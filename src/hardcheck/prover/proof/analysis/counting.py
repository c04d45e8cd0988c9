"""Moves for integers: treat them as reals, induct, or compare a sum with an integral."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import product as product_of

from ....kernel.algebra.logic import Fact, eq, ge
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term, total
from ....kernel.algebra.terms import (
    FAMILIES,
    apply,
    body_at,
    inverse,
    is_integer,
    only_atom,
    power,
    rf,
    substitute,
    variable,
)
from ....kernel.identity.operators import Combination, telescoping
from ..algebra import collect, factor
from ..ansatz import Relation, find_relation
from ..binders import Opening, openings
from ..goals import Goal, narrow, wherever
from ..induction import Descent, descents, induct
from ..normalform import fractions
from ..rewriter import Rewriter
from ..steps import Step, combine, cut, infer, multiply, noted
from ..structure import deep_atoms, fresh, in_fixed_order, is_inverse, is_plain, ordered, slope, variables_of
from ..text import text
from .calculus import variants
from .moves import (
    DISCRETE,
    Move,
    as_given,
    calls,
    discharge,
    generalised,
    left_to_prove,
    open_factors,
    samples,
    show,
    weight,
)
from .samples import fails, fraction_of, value

_MAX_ENUMERATED = 64


def moves(goal: Goal) -> Iterator[Move]:
    term = goal.fact.term
    integers = [x for x in variables_of(term) if x.head == "integer"]
    if smooth := [x for x in integers if not _counts(goal, x, term)]:
        yield from _relaxations(goal, smooth)
    if integers and not is_plain(term):
        yield from _inductions(goal)
    yield from _comparisons(goal)
    yield from _closed_forms(goal)
    yield from _products(goal)
    if integers and (question := narrow(goal.context, _MAX_ENUMERATED)):
        yield Move(partial(Goal.cases, fact=question), lambda: 2 if len(variables_of(term)) == 1 else weight(term) + 4)


def _counts(goal: Goal, x: Atom, term: Term) -> bool:
    """Whether x has to be an integer."""
    inside = [atom for atom in deep_atoms(term) if x in atom.inside]
    bases = (atom.args[0] for atom in inside if atom.head == "pow" and atom.args[1].mentions([x]))
    return any(atom.head in DISCRETE for atom in inside) or not samples(goal).allow(*map(ge, bases))


def _relaxed(goal: Goal, integers: list[Atom]) -> tuple[Goal, Callable[[Step], Step]]:
    known = [each for each in as_given(goal.context) if not any(_counts(goal, x, each.fact.term) for x in integers)]
    return generalised(goal, integers, known)


def _relaxations(goal: Goal, integers: list[Atom]) -> Iterator[Move]:
    """If the goal fails between small integers only, those are set apart."""

    def relax(goal: Goal) -> Step:
        general, back = _relaxed(goal, integers)
        return back(general.solve())

    general = _relaxed(goal, integers)[0]
    known = samples(general)
    wrong = [point for point in known.points if fails(goal.fact.op, value(general.fact.term, point))]
    if not wrong:
        yield Move(relax, lambda: 1.0)
    for x in integers if wrong else ():
        real = next(y for y in known.variables if y.name == x.name and y.head == "real")
        question = ge(as_term(x), math.floor(max(fraction_of(point[real]) for point in wrong)) + 1)
        few = goal.context.assuming(question.negated()).show(ge(_MAX_ENUMERATED, question.negated().term))
        if few and not goal.context.show(question) and not goal.context.show(question.negated()):
            yield Move(partial(Goal.cases, fact=question), lambda: 4.0)


def _inductions(goal: Goal) -> Iterator[Move]:
    """The term, or a quotient of it, does not fall from one case to the next, at least after the first few."""
    known = samples(goal)
    for route in descents(goal):
        margin, kinds = route.margins(goal)[0], {*map(_kind, _sequences(goal.fact.term, route))}
        if any(_kind(atom) in kinds for fact in goal.context.facts for atom in _sequences(fact.term, route)):
            continue
        if kinds and route.moves[route.variable] < 0:
            order = 2 if {"fibonacci", "lucas", *FAMILIES} & dict(kinds).keys() else 1
            yield Move(
                partial(_from_hypotheses, route, order),
                partial(float, weight(goal.fact.term) - 24 * (order == 2 or "Product" in dict(kinds))),
            )
        for variant in variants(goal, route.variable):
            now, before = route.terms(variant.term, 1)
            rows = [(value(margin, point), value(now - before, point)) for point in known.points]
            first = max((int(fraction_of(size)) + 1 for size, gain in rows if gain < 0), default=1)
            later = goal.assuming(*(ge(each, first if each == margin else 1) for each in route.margins(goal)))
            seen = sum(gain.is_finite() and size >= first for size, gain in rows)
            if first <= 12 and seen > 2 and samples(later).allow(ge(now, before)):
                left = {
                    _kind(atom) for each in open_factors(later, ge(now, before)) for atom in _sequences(each, route)
                }
                if left.isdisjoint(kinds):
                    extra = 2 + first / 2 + 4 * (route.moves[route.variable] > 0)
                    method = partial(_by_induction, route, ge(margin, first))
                    yield Move(
                        partial(variant.prove, method=method), partial(_after_induction, later, ge(now, before), extra)
                    )


def _sequences(term: Term, route: Descent) -> list[Atom]:
    return [atom for atom in calls(term) if atom.head in DISCRETE and route.variable in atom.inside]


def _kind(atom: Atom) -> tuple[str, Term | None]:
    """An induction that leaves a sequence of the same kind has gained nothing."""
    return atom.head, atom.args[0] if atom.head in ("Sum", "Product") else None


def _after_induction(goal: Goal, need: Fact, extra: float) -> float:
    return left_to_prove(goal, need) + extra


def _from_hypotheses(route: Descent, order: int, goal: Goal) -> Step:
    def step(case: Goal, smaller: list[Step]) -> Step:
        return cut(show(case, case.fact, *(each.fact for each in smaller)), smaller)

    return induct(goal, route, order, step, lambda: f"Induction on {route.variable.name}.")


def _by_induction(route: Descent, later: Fact, goal: Goal) -> Step:
    def step(case: Goal, smaller: list[Step]) -> Step:
        case.context.need(later)
        return combine(case.fact, (1, smaller[0]), (1, show(case, ge(case.fact.term, smaller[0].fact.term))))

    name, term = route.variable.name, goal.fact.term
    return induct(goal, route, 1, step, lambda: f"Induction on {name}: {text(term)} does not fall.")


def _closed_forms(goal: Goal) -> Iterator[Move]:
    """Sums that telescope together, as those in a derivative often do."""

    def close(opened: Opening, relation: Relation, goal: Goal) -> Step:
        closed = opened.close(goal, goal.fact.term, relation)
        return combine(goal.fact, (1, closed), (1, show(goal, Fact(goal.fact.op, goal.fact.term - closed.fact.term))))

    for each in openings(goal):
        if relation := find_relation(each.setting(goal), [each.integrand(goal.fact.term)]):
            (lead,) = relation.weights
            whole = Relation([ONE], [field * inverse(lead) for field in relation.fields], {})
            yield Move(partial(wherever, attempt=partial(close, each, whole)), lambda: 2.0)


def _products(goal: Goal) -> Iterator[Move]:
    """A product of linear factors and their inverses is a quotient of rising factorials."""
    for atom in (atom for atom in ordered(goal.fact.term.atoms) if atom.head == "Product"):
        k, (_, lower, upper) = fresh(variable("integer", "k"), *goal.terms), atom.args
        inside = goal.context.assuming(ge(as_term(k), lower), ge(upper, as_term(k)))
        scale, parts = factor(fractions([body_at(atom, as_term(k))], Rewriter(inside, generic=True))[0])
        length = upper - lower + 1
        whole, simple = power(scale, length), True
        for each, count in parts:
            call = only_atom(each)
            line, sign = (call.args[0], -1) if call and is_inverse(call) else (each, 1)
            rate = slope(line, k)
            simple &= rate is not None
            piece = (
                power(rate, length) * rf(substitute(line, {k: lower}) / rate, length) if rate else power(line, length)
            )
            whole *= (piece if sign > 0 else inverse(piece)) ** count
        if simple and samples(goal).vanishes(as_term(atom) - whole):
            rest = goal.fact.at({atom: whole})
            yield Move(partial(_rewritten, atom, whole), partial(_after_induction, goal, rest, 3))


def _rewritten(atom: Atom, value: Term, goal: Goal) -> Step:
    return goal.rewritten(atom, show(goal, eq(as_term(atom), value)))


def antiderivative(term: Term, k: Atom) -> Term | None:
    """Of a sum of powers and logarithms of lines, each times a constant."""
    result = ZERO
    for monomial, coefficient in collect(term, [atom for atom in term.atoms if as_term(atom).mentions([k])]).items():
        (atoms,) = monomial.coefficients
        inner = [(atom.args[0], atom.args[1]) if atom.head == "pow" else (as_term(atom), ONE) for atom in atoms]
        # 1/sqrt(u) is a power of a power.
        for place, (base, exponent) in enumerate(inner):
            while (nested := only_atom(base)) and nested.head == "pow":
                base, exponent = nested.args[0], nested.args[1] * exponent
            scale, parts = factor(base)
            if scale == 1 and len(parts) == 1 and is_integer(exponent):
                base, exponent = parts[0][0], exponent * parts[0][1]
            inner[place] = base, exponent
        bases, exponent = {base for base, _ in inner} or {as_term(k)}, total(each for _, each in inner)
        base = bases.pop()
        line = call.args[0] if (call := only_atom(base)) and call.head == "log" and exponent == ONE else None
        if bases:
            return None
        if line is not None and (rate := slope(line, k)):
            result += coefficient * line * (base - 1) / rate
        elif not exponent.mentions([k]) and (rate := slope(base, k)):
            whole = apply("log", base) if exponent == -ONE else power(base, exponent + 1) * inverse(exponent + 1)
            result += coefficient * whole / rate
        else:
            return None
    return result


def _comparisons(goal: Goal) -> Iterator[Move]:
    """Bound each term of a sum by the step of an antiderivative, by its first or last term, or by 0."""
    (op, term), known = goal.fact, samples(goal)
    for atom in ordered(term.atoms):
        if atom.head != "Sum" or max(parts := term.by_power(atom)) > 1 or not all(map(is_integer, atom.args[1:])):
            continue
        if not (side := known.sign(parts[1])):
            continue
        k, (_, lower, upper) = fresh(variable("integer", "k"), *goal.terms), atom.args
        index, body = as_term(k), body_at(atom, as_term(k))
        fields = [ZERO, index * body_at(atom, lower), index * body_at(atom, upper)]
        if whole := antiderivative(body, k):
            fields += [substitute(whole, {k: index - shift}) for shift in (0, 1, Fraction(1, 2))]
        for field, skipped in product_of(fields, range(3)):
            inference = telescoping([(as_term(side), atom)], k, lower + skipped, upper, side * field, ">=")
            (need,), rest = inference.needs, Fact(op, term - side * parts[1] * inference.result.fact.term)
            inner = goal.instead(need.fact).assuming(*in_fixed_order(need.assumptions))
            if not (known.defines(rest.term) and samples(goal.assuming(ge(upper + 1, lower + skipped))).allow(rest)):
                continue
            if samples(inner).allow(need.fact) and all(
                each.is_finite() for each in samples(inner).values(need.fact.term)
            ):
                arguments = [(as_term(side), atom)], k, lower + skipped, upper, side * field
                cost = partial(_after_comparison, goal, inner, rest, skipped)
                yield Move(partial(_by_comparison, arguments, ge(side * parts[1]), rest), cost)


def _after_comparison(goal: Goal, inner: Goal, rest: Fact, skipped: int) -> float:
    return max(left_to_prove(inner, inner.fact), left_to_prove(goal, rest)) + 3 + skipped


def _by_comparison(arguments: tuple[Combination, Atom, Term, Term, Term], weight: Fact, rest: Fact, goal: Goal) -> Step:
    inference = telescoping(*arguments, ">=")

    def attempt(case: Goal) -> Step:
        for fact in inference.result.assumptions:
            case.context.need(fact)
        (need,) = inference.needs
        summed = discharge(
            case, infer("telescope", *arguments, show(case, need.fact, *in_fixed_order(need.assumptions)))
        )
        return combine(case.fact, (1, multiply(">=", [show(case, weight), summed])), (1, show(case, rest)))

    field = arguments[-1]
    return noted(wherever(goal, attempt), lambda: f"Bound each term of the sum by the step of {text(field)}.")
