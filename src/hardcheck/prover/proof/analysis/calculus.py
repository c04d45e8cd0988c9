"""Moves by the sign of a derivative, and by logarithms."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial

from ....kernel.algebra.logic import Fact, ge, gt
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term, product, total
from ....kernel.algebra.quantifiers import eventually
from ....kernel.algebra.terms import E, apply, inverse, power, substitute, variable
from ....kernel.evidence import Rejected
from ....kernel.functions import quotient
from ....kernel.identity.calculus import derivative
from ....kernel.identity.operators import mean_value
from .. import structure
from ..algebra import collect, factor, factors, lowest_terms
from ..context import Stuck, Undecided, context_of
from ..goals import Goal, shifted
from ..library import lemma
from ..normalform import equal, fractions
from ..quantifiers import conditions, obtained, specialized
from ..rewriter import Rewriter
from ..steps import Step, assume, combine, cut, infer, instance, multiply, noted
from ..structure import fresh, in_fixed_order, ordered, variables_of
from ..text import text
from .moves import (
    Move,
    calls,
    discharge,
    is_closed,
    left_to_prove,
    normal_form,
    samples,
    sequences,
    show,
    split,
    weight,
)

# Their derivatives are algebraic, so one that stands alone is gone after one step.
_PRIMITIVES = ("log", "erf", "asin", "atan")
Prover = Callable[[Goal], Step]


@dataclass(frozen=True)
class Variant:
    """The goal's term is `term` times the positive `scale`."""

    term: Term
    scale: Term = ONE

    def prove(self, goal: Goal, method: Callable[[Goal], Step]) -> Step:
        op, whole = goal.fact
        if self.scale == ONE:
            return method(goal)
        step = multiply(op, [method(goal.instead(Fact(op, self.term))), show(goal, gt(self.scale))])
        return shifted(goal.fact, step, equal(whole, step.fact.term, goal.context))


def variants(goal: Goal, x: Atom) -> Iterator[Variant]:
    """The term itself, and divided so that one of its parts is a primitive alone, or a constant, or a polynomial."""
    term, known = goal.fact.term, samples(goal)
    groups = collect(term, [atom for atom in term.atoms if x in atom.inside])
    scales = [ONE]
    for monomial, coefficient in groups.items() if len(groups) > 1 else ():
        (atoms,) = monomial.coefficients
        rest = product(as_term(atom) for atom in atoms if atom.head not in _PRIMITIVES)
        varying = product(each**count for each, count in _factors(coefficient) if each.mentions([x]))
        scales += [rest * varying, rest]
    for primitive in (atom for atom in ordered(term.atoms) if atom.head in _PRIMITIVES and x in atom.inside):
        parts = term.by_power(primitive)
        scales.append(product(each**count for each, count in _factors(parts[max(parts)]) if each.mentions([x])))
    for scale in dict.fromkeys(scales):
        if scale == ONE:
            yield Variant(term)
        elif side := known.sign(scale, strict=True):
            pieces = (lowest_terms(monomial * coefficient, side * scale) for monomial, coefficient in groups.items())
            yield Variant(total(top * _reciprocal(bottom) for top, bottom in pieces), side * scale)


def _factors(term: Term) -> tuple[tuple[Term, int], ...]:
    return factor(term)[1]


def _reciprocal(term: Term) -> Term:
    scale, parts = factor(term)
    return product(quotient(ONE, each) ** count for each, count in parts) / scale


@lru_cache(maxsize=5_000)
def slope_of(term: Term, x: Atom) -> Term | None:
    try:
        return derivative(term, x)
    except Rejected:
        return None


def solved(term: Term, x: Atom) -> Term | None:
    """An x at which `term` is 0, if x occurs once, under functions that can be undone."""
    atoms = [atom for atom in term.atoms if atom is x or x in atom.inside]
    if len(atoms) != 1 or len((parts := term.by_power(atoms[0])).keys() - {0}) != 1:
        return None
    (atom,), degree = atoms, max(parts)
    top, bottom = lowest_terms(-parts.get(0, ZERO), parts[degree])
    value = top * _reciprocal(bottom)
    value = value if degree == 1 or value in (ZERO, ONE) else power(value, Fraction(1, degree))
    if atom is x:
        return value
    first, last = atom.args[0], atom.args[-1]
    if atom.head == "log":
        return solved(first - (power(E, value) if value else ONE), x)
    if atom.head == "pow" and not last.mentions([x]):
        return solved(first - (value and power(value, inverse(last))), x)
    if atom.head == "pow" and not first.mentions([x]) and value:
        logarithm = ZERO if value == ONE else apply("log", value)
        return solved(last * (ONE if first == E else apply("log", first)) - logarithm, x)
    return solved(first, x) if not value and atom.head in ("sin", "erf", "asin", "atan") else None


def ends(goal: Goal, x: Atom) -> Iterator[tuple[int, Term]]:
    """The bounds on x that the context gives, each with 1 if it is a lower one and -1 if not."""
    known = samples(goal)
    for row in goal.context.rows:
        term = row.fact.term
        if term.mentions([x]) and (end := solved(term, x)) is not None and (side := known.sign(as_term(x) - end)):
            with suppress(Stuck, Undecided):
                end = normal_form(goal.context, end, ONE) if calls(end) else end
            yield side, end


def critical_points(goal: Goal, slope: Term, x: Atom) -> list[Term]:
    pieces = [slope]
    with suppress(Stuck, Undecided):
        pieces = [*factors(fractions([slope], Rewriter(goal.context, generic=True), deep=True)[0]), slope]
    return list(dict.fromkeys(point for each in pieces if (point := solved(each, x)) is not None))


def special_points(term: Term, x: Atom) -> list[Term]:
    """Where a call takes its simplest value, or x is 0, 1 or another variable."""
    simple = [
        atom.args[0] - 1 if atom.head == "log" or (atom.head == "pow" and atom.args[0] != E) else atom.args[-1]
        for atom in calls(term)
    ]
    found = [solved(each, x) for each in simple if each.mentions([x])]
    others = [as_term(y) for y in variables_of(term) if y is not x]
    return list(dict.fromkeys(each for each in (ZERO, ONE, *found, *others) if each is not None))


def rise(goal: Goal, op: str, term: Term, x: Atom, start: Term, side: int, prove: Prover = Goal.solve) -> Step:
    """term - term[x := start] op 0, for x on that side of `start`, by the sign of the derivative in between."""
    y = fresh(x, term, start, *goal.terms)
    at_y, ends = substitute(term, {x: as_term(y)}), (start, as_term(x))[::side]
    inference = mean_value(op, side * at_y, y, *ends)
    first, *others = inference.needs
    between = goal.assuming(*first.assumptions)
    # The derivative is studied in x itself, under those facts about x that hold all the way from `start`.
    known = samples(between.instead(first.fact))
    kept = [fact for fact in goal.context.facts if known.allow(fact.at({x: as_term(y)}))]
    context = context_of(tuple(dict.fromkeys([*kept, gt(side * (as_term(x) - start))])))
    slope = prove(replace(goal, fact=first.fact.at({y: as_term(x)}), context=context))
    premises = [discharge(between, infer("instance", slope, [(x, as_term(y))]))]
    premises += [show(goal, need.fact, *in_fixed_order(need.assumptions)) for need in others]
    return discharge(goal, infer("monotone", op, side * at_y, y, *ends, premises))


def from_anchor(x: Atom, anchor: Term, strict: bool, goal: Goal, prove: Prover = Goal.solve) -> Step:
    """The term is least at the anchor. If `strict`, it is the rise that makes the goal strict."""
    (op, term), distance = goal.fact, as_term(x) - anchor
    side = next((side for side in (1, -1) if goal.context.show(ge(side * distance))), 0) or samples(goal).sign(distance)
    if not side:
        return split(distance, goal, partial(from_anchor, x, anchor, strict))
    there = show(goal, Fact(">=" if strict else op, substitute(term, {x: anchor})))
    step = combine(goal.fact, (1, there), (1, rise(goal, ">" if strict else ">=", term, x, anchor, side, prove)))
    name, way = x.name, "falls" if side < 0 else "rises"
    return noted(
        step,
        lambda: f"By its derivative, {text(term)} {way} in {name} {'up to' if side < 0 else 'from'} {text(anchor)}.",
    )


def from_limit(x: Atom, end: Term | None, side: int, goal: Goal) -> Step:
    """The term falls towards an end that it does not reach (None is infinity), where its limit is not negative."""
    op, term = goal.fact
    far, size, margin = (fresh(variable("real", name), *goal.terms) for name in ("far", "size", "margin"))

    def place(distance: Term) -> Term:
        return -side * distance if end is None else end + side * inverse(distance)

    limit = eventually(far, [gt(substitute(term, {x: place(as_term(far))}) + as_term(margin))])
    free = tuple(fact for fact in goal.context.facts if not fact.term.mentions([x]))
    near = replace(goal, fact=limit, context=context_of((*free, gt(as_term(margin))))).solve()
    start = fresh(x, term, *goal.terms)
    inside = [gt(side * (as_term(x) - as_term(start))), *([] if end is None else [gt(side * (as_term(start) - end))])]
    gain = rise(goal.assuming(*inside), op, term, x, as_term(start), side)
    # If the term were negative at x, it would be below that at every point nearer to the end.
    if op == ">":
        nearer = as_term(x) - side if end is None else (as_term(x) + end) / 2
        weak = infer("instance", from_limit(x, end, side, goal.instead(ge(term))), [(x, nearer)])
        parts = discharge(goal, weak), discharge(goal, infer("instance", gain, [(start, nearer)]))
        return combine(goal.fact, *((1, each) for each in parts))
    near = infer("instance", near, [(margin, -term)])
    (beyond,), distance = (
        conditions(near.fact, as_term(size)),
        -side * as_term(x) if end is None else inverse(side * (as_term(x) - end)),
    )
    chosen = fresh(variable("real", "chosen"), *goal.terms)
    bounds = [gt(as_term(chosen), as_term(size)), gt(as_term(chosen), distance)]
    low = specialized(assume(beyond), as_term(chosen))
    lower = discharge(goal.assuming(*bounds), infer("instance", gain, [(start, place(as_term(chosen)))]))
    wrong = infer("absurd", combine(gt(0), (1, low), (1, lower)), goal.fact)
    larger = ge(as_term(size), distance)
    picks = []
    for case, value in ((larger, as_term(size) + 1), (larger.negated(), distance + 1)):
        picked = infer("instance", wrong, [(chosen, value)])
        own = context_of((case,))
        picks.append(cut(picked, filter(None, (own.show(fact.at({chosen: value})) for fact in bounds))))
    step = obtained(near, size, infer("cases", larger, *picks))
    where = f"{x.name} -> {text(end) if end is not None else '-oo' if side > 0 else 'oo'}"
    step = infer("cases", goal.fact, assume(goal.fact), step)
    return noted(step, lambda: f"By its derivative, {text(term)} falls as {where}, and its limit is not negative.")


def between_ends(x: Atom, low: Term, high: Term, goal: Goal) -> Step:
    """A concave term is least at an end: where its slope is positive, it has been so since the lower one."""
    term = goal.fact.term
    slope, y = derivative(term, x), fresh(x, *goal.terms)

    def towards(case: Goal, side: int, end: Term) -> Step:
        at_y, points = substitute(term, {x: as_term(y)}), (end, as_term(x))[::side]
        first, *others = mean_value(">=", side * at_y, y, *points).needs
        z = fresh(x, as_term(y), *goal.terms)
        inner = case.assuming(*first.assumptions)
        bend = mean_value(">=", -substitute(slope, {x: as_term(z)}), z, *(as_term(y), as_term(x))[::side])
        curved = infer("instance", concave, [(x, as_term(z))])
        proofs = [discharge(inner.assuming(*bend.needs[0].assumptions), curved)]
        proofs += [show(inner, need.fact, *in_fixed_order(need.assumptions)) for need in bend.needs[1:]]
        fall = discharge(
            inner,
            infer("monotone", ">=", -substitute(slope, {x: as_term(z)}), z, *(as_term(y), as_term(x))[::side], proofs),
        )
        sign = assume(ge(slope) if side > 0 else gt(-slope))
        premises = [combine(first.fact, (1, fall), (1, sign))]
        premises += [show(case, need.fact, *in_fixed_order(need.assumptions)) for need in others]
        gain = discharge(case, infer("monotone", ">=", side * at_y, y, *points, premises))
        return combine(goal.fact, (1, gain), (1, show(goal, goal.fact.at({x: end}))))

    free = [fact for fact in goal.context.facts if not fact.term.mentions([x])]
    inside = context_of((*free, gt(as_term(x), low), gt(high, as_term(x))))
    concave = replace(goal, fact=ge(-derivative(slope, x)), context=inside).solve()
    cases = towards(goal.assuming(ge(slope)), 1, low), towards(goal.assuming(gt(-slope)), -1, high)
    return noted(
        infer("cases", ge(slope), *cases), lambda: f"{text(term)} is concave in {x.name}, so look at the ends."
    )


def monotonicity(goal: Goal, x: Atom, divided: bool = True) -> Iterator[Move]:
    """For a goal in several variables."""
    (op, whole), known, bounds = goal.fact, samples(goal), list(dict.fromkeys(ends(goal, x)))
    for variant in variants(goal, x) if divided else [Variant(whole)]:
        term = variant.term
        if not (slope := slope_of(term, x)):
            continue
        side = known.sign(slope)
        zeros = [point for point in special_points(whole, x) if known.vanishes(substitute(term, {x: point}))]
        inner = [] if side else critical_points(goal, slope, x)
        for peak in inner:
            if known.allow(ge(slope * (peak - as_term(x)))):
                yield Move(
                    partial(split, as_term(x) - peak), partial(_after_derivative, goal, ge(slope), [], variant, 6)
                )
        for anchor in dict.fromkeys([*zeros, *(end for sign, end in bounds if sign == side), *inner]):
            there = substitute(term, {x: anchor})
            if not known.allow(ge(slope * (as_term(x) - anchor))) or not known.defines(term, x, anchor):
                continue
            strict = (op == ">" and not known.allow(gt(there))) or (op == ">" and known.vanishes(there))
            if known.allow(ge(there)):
                rest = [] if known.vanishes(there) else [ge(there)]
                cost = partial(_after_derivative, goal, ge(slope * (side or 1)), rest, variant, 4 * len(calls(anchor)))
                yield Move(partial(variant.prove, method=partial(from_anchor, x, anchor, strict)), cost)
            elif anchor in inner and variant.scale == ONE:
                for _, end in bounds:
                    if not known.sign(anchor - end):
                        yield Move(partial(split, anchor - end), lambda: weight(whole) + 0.1)
        if side and not any(sign == side and known.defines(term, x, end) for sign, end in bounds):
            edge = next((end for sign, end in bounds if sign == side), None)
            far = as_term(-side * 2**40) if edge is None else edge + Fraction(side, 2**40)
            cost = partial(_after_derivative, goal, ge(slope * side), [], variant, 14)
            method = partial(from_limit, x, edge, side)
            yield Move(
                partial(variant.prove, method=method), cost, [ge(substitute(term, {x: far}))] * (not sequences(term))
            )
        if not side and variant.scale == ONE:
            yield from concavity(goal, x, bounds)
        if side and sum(sign == side for sign, _ in bounds) > 1:
            first, second, *_ = (end for sign, end in bounds if sign == side)
            if not known.sign(first - second):
                yield Move(partial(split, first - second), lambda: weight(whole) - 2)


def concavity(goal: Goal, x: Atom, bounds: list[tuple[int, Term]]) -> Iterator[Move]:
    known, slope = samples(goal), slope_of(goal.fact.term, x)
    bend = slope and slope_of(slope, x)
    for low in (end for sign, end in bounds if sign > 0):
        for high in (end for sign, end in bounds if sign < 0):
            needs = [goal.fact.at({x: low}), goal.fact.at({x: high})]
            if (
                bend is not None
                and known.allow(ge(-bend), *needs)
                and all(known.defines(goal.fact.term, x, end) for end in (low, high))
            ):
                cost = partial(_after_derivative, goal, ge(-bend), needs, Variant(ONE))
                yield Move(partial(between_ends, x, low, high), cost)


def _after_derivative(goal: Goal, slope: Fact, rest: list[Fact], variant: Variant, extra: float = 0) -> float:
    return left_to_prove(goal, slope, *rest) + 2 + (variant.scale != ONE) / 2 + extra


def logarithms(goal: Goal) -> Iterator[Move]:
    """Compare the logarithms of two products with exponents that vary."""
    (op, term), known = goal.fact, samples(goal)
    powers = [atom for atom in term.atoms if atom.head == "pow" and atom.args[1].value is None and not is_closed(atom)]
    for base in dict.fromkeys(atom.args[0] for atom in ordered(powers)):
        if not known.allow(gt(base)) and not goal.context.show(ge(-base)):
            yield Move(partial(split, base, strict=True), lambda: weight(term) - 9)
            return
    parts = [monomial * coefficient for monomial, coefficient in collect(term, powers).items()]
    if len(parts) != 2 or not (law := lemma("log-reflects" + ("-strictly" if op == ">" else ""))):
        return
    for larger, smaller in ((parts[0], -parts[1]), (parts[1], -parts[0])):
        if known.allow(gt(larger), gt(smaller)):
            step = instance(law, x=smaller, y=larger)
            need = Fact(op, apply("log", larger) - apply("log", smaller))
            yield Move(partial(_by_logarithms, step), partial(left_to_prove, goal, need))
        elif known.allow(ge(larger)) and not known.sign(smaller, strict=True) and not goal.context.show(ge(-smaller)):
            yield Move(partial(split, smaller, strict=True), lambda: weight(term) + 1)


def exponentials(goal: Goal) -> Iterator[Move]:
    """Undo logarithms whose coefficients are small whole multiples of one number."""
    op, term = goal.fact
    logs = [atom for atom in term.atoms if atom.head == "log" and not is_closed(atom)]
    rates = [abs(rate) for atom in logs if (rate := structure.slope(term, atom))]
    law = lemma("exp-reflects" + ("-strictly" if op == ">" else ""))
    if law and logs and len(rates) == len(logs) and all(rate / min(rates) in range(5) for rate in rates):
        step = instance(law, x=term / min(rates))
        (need,) = step.sequent.assumptions
        yield Move(partial(_by_exponentials, step, min(rates)), lambda: left_to_prove(goal, need) + 2)


def _by_exponentials(step: Step, scale: Fraction, goal: Goal) -> Step:
    return noted(combine(goal.fact, (scale, discharge(goal, step))), lambda: "Take exponentials.")


def _by_logarithms(step: Step, goal: Goal) -> Step:
    return noted(discharge(goal, step), lambda: "Take logarithms.")
