"""Inequalities about limits, series and integrals that have no closed form, by bounds on the way."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from flint import ctx

from ....kernel.algebra.logic import Fact, Sequent, ge, gt
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term, exact_quotient, total
from ....kernel.algebra.terms import body_at, inverse, only_atom, substitute, variable
from ....kernel.evidence import Rejected
from ....kernel.identity.operators import by_parts
from ..analysis.moves import samples
from ..analysis.samples import PRECISION
from ..binders import Integrals, openings
from ..context import Stuck
from ..goals import Disproved, Goal, Tactic
from ..normalform import equal, fractions
from ..rewriter import Rewriter
from ..steps import Step, assume, by_contradiction, combine, cut, infer, multiply, noted
from ..structure import HALF, in_fixed_order, slope, variables_of
from ..text import text
from .balls import exp
from .eventually import ERROR, picked, solved, vanishing
from .expansions import precisely
from .integrals import antiderivative, unit_step
from .scale import atom_of, holds
from .values import RULES, approach, limit_of

# How many first terms of a series may be kept as they are.
_HEADS = (0, 1, 2, 4, 8, 16, 32)
_MAX_TRIED = 4


def _plausible(goal: Goal, fact: Fact, *assumed: Fact) -> bool:
    with ctx.workprec(PRECISION):
        known = samples(goal.instead(fact).assuming(*assumed))
        return known.allow(fact) and not (fact.op == ">" and known.vanishes(fact.term))


def _in_the_limit(goal: Goal, x: Atom, step: Step, value: Term) -> Step:
    """From that a term is not negative for large x, that its limit, which is `value`, is not."""
    near, _ = precisely(goal, x, RULES, lambda far: vanishing(far, far.expand(step.fact.term - value)))
    fact, error = ge(value), as_term(ERROR)
    general = combine(ge(error + value), (1, near), (1, step))
    wrong = infer("instance", picked(x, general)[0], [(ERROR, -value / 2)])
    opposite = assume(fact.negated())
    wrong = cut(wrong, [combine(gt(-value / 2), (HALF, opposite))])
    return by_contradiction(fact, combine(gt(0), (2, wrong), (1, opposite)))


def by_first_parts(goal: Goal, atoms: Sequence[Atom]) -> Step:
    """A weak inequality holds of limits if it holds on the way."""
    x, _ = approach(goal, atoms[0])
    ways = [approach(goal, atom) for atom in atoms]
    if any(own is not x for own, _ in ways):
        raise Stuck
    term = substitute(goal.fact.term, {atom: way for atom, (_, way) in zip(atoms, ways, strict=True)})
    far = [gt(as_term(x), start) for start in dict.fromkeys((ONE, *(atom.args[-1] for atom in atoms if atom.args[1:])))]
    step = replace(goal.deeper(ge(term), *far), budget=3).solve()
    return noted(_in_the_limit(goal, x, step, goal.fact.term), lambda: "It holds on the way to the limit.")


def _bounds(goal: Goal, body: Term, k: Atom, start: Term, rest: Term) -> Iterator[tuple[Term, bool]]:
    """Guesses at the sum from k on, up to a constant. Each says whether its slope is to be compared with the term."""
    index, t = as_term(k), variable("real", "%t")
    for n in variables_of(start):
        if slope(start, n) == 1 and not body.mentions([n]):
            yield substitute(rest, {n: index - start + as_term(n)}), False
    with suppress(Stuck):
        if sum(atom.head == "log" for atom in body.atoms) > 1:
            raise Stuck
        primitive = antiderivative(goal, substitute(body, {k: as_term(t)}), t, start)
        for shift in (0, 1):
            yield -substitute(primitive, {t: index - shift}), True
        yield -substitute(primitive, {t: index - HALF}), False
        yield body / 2 - substitute(primitive, {t: index}), False
    yield ZERO, False
    yield from ((factor * body, False) for factor in (1, 2, 4, 2 * index))
    yield body * inverse(1 - substitute(body, {k: start + 1}) * inverse(substitute(body, {k: start}))), False
    yield from ((side * inverse(each), False) for side in (1, -1) for each in (index - 1, 2 * index - 2, 2 * index - 1))


def by_telescoping(goal: Goal, atom: Atom) -> Step:
    """Go a few steps along a sequence, and bound each further step by that of a guess."""
    (op, term), (x, way), (k,) = goal.fact, approach(goal, atom), goal.bound_variables(["Series"])
    parts, index, whole = term.by_power(atom), as_term(k), only_atom(way)
    weight, rest, before = parts[1], parts.get(0, ZERO), substitute(way, {x: index - 1})
    gain = substitute(way, {x: index}) - before
    if whole and whole.head == "Sum" and not whole.args[0].mentions([x]):
        start, body = whole.args[1], body_at(whole, index)
    else:
        start = as_term(2)
        (body,) = fractions([gain], Rewriter(goal.context.assuming(ge(index, start))))
    if not (positive := holds(goal, gt(weight)) or holds(goal, gt(-weight))):
        raise Stuck
    sign = 1 if positive.fact.term == weight else -1

    def choices() -> Iterator[tuple[Term, bool, Term, Fact, Fact]]:
        for guess, by_slope in _bounds(goal, body, k, start, -rest * inverse(weight)):
            need = ge(sign * (body - guess + substitute(guess, {k: index + 1})))
            with suppress(Stuck):
                end = precisely(goal, x, RULES, partial(limit_of, term=substitute(guess, {k: as_term(x) + 1})))
                for count in _HEADS:
                    head, first = substitute(before, {k: start + count}), start + count
                    (head,) = fractions([head], Rewriter(goal.context))
                    left = Fact(op, rest + weight * (head + substitute(guess, {k: first}) - end))
                    if _plausible(goal, left) and _plausible(goal, need, ge(index, first)):
                        yield guess, by_slope, first, need, left
                        break

    for guess, by_slope, first, need, left in islice(choices(), _MAX_TRIED):
        with suppress(Stuck, Disproved):
            inner = replace(goal.deeper(need, ge(index, first)), budget=3)
            premise = unit_step(inner, k, sign * guess) if by_slope else inner.solve()
            same = equal(gain, body, inner.context)
            premise = combine(ge(need.term + sign * same.fact.term), (1, premise), (sign, same))
            step = infer("telescope", [], k, first, as_term(x), -sign * (before + guess), premise)
            head = substitute(before, {k: first})
            known = equal(head, fractions([head], Rewriter(goal.context))[0], goal.context)
            step = combine(ge(step.fact.term + sign * known.fact.term), (1, step), (sign, known))
            step = cut(step, [combine(ge(as_term(x) + 1, first), (1, assume(gt(as_term(x), first))))])
            bound = _in_the_limit(goal, x, step, exact_quotient(term - left.term, sign * weight))
            steps = multiply(">=", [bound, positive]), replace(goal.deeper(left), budget=3).solve()
            return noted(combine(goal.fact, *((1, each) for each in steps)), partial(_note, k, first, guess))
    raise Stuck


def _note(k: Atom, first: Term, guess: Term) -> str:
    name = k.name
    return f"From {name} = {text(first)} on, compare each term with G({name}) - G({name} + 1), for G = {text(guess)}."


def by_majorant(goal: Goal, atom: Atom) -> Step:
    """Compare the integrand of a Tail with the slope of a guess that starts at the bound, and falls to 0."""
    (x, way), (t,), start = approach(goal, atom), goal.bound_variables(["Tail"]), atom.args[1]
    s, parts = as_term(t), goal.fact.term.by_power(atom)
    integrals, rest = [(parts[1], atom_of(way))], parts.get(0, ZERO)
    shapes = [start * inverse(s), exp(start - s), body_at(atom, s) * inverse(body_at(atom, start))]
    for field in (-rest * shape for shape in shapes):
        with suppress(Stuck, Disproved, Rejected):
            first, *_ = needs = by_parts(integrals, [t], [-field], ZERO, ">=").needs
            if _plausible(goal, first.fact, gt(s, start)):
                premises = [_needed(goal, each) for each in needs]
                step = infer("stein>=", integrals, [t], [-field], ZERO, premises)
                step = cut(step, [combine(ge(as_term(x), start), (1, assume(gt(as_term(x), start))))])
                return noted(_in_the_limit(goal, x, step, goal.fact.term), lambda: "Compare the integrands.")
    raise Stuck


def _needed(goal: Goal, need: Sequent) -> Step:
    return replace(goal.deeper(need.fact, *in_fixed_order(need.assumptions)), budget=2).solve()


def pointwise(goal: Goal, opened: Integrals) -> Step:
    """An integral is no less than that of a constant below its integrand."""
    integrals, (measure, *_) = opened.combination(goal.fact.term), opened.measures
    rest = goal.fact.term - total(weight * as_term(atom) for weight, atom in integrals)
    fields = [ZERO] * len(opened.variables)
    mean = -rest * inverse(measure.mass) if measure.mass and goal.fact.op == ">=" else ZERO
    needs = by_parts(integrals, opened.variables, fields, mean, ">=").needs
    premises = [_needed(goal, each) for each in needs]
    step = solved(goal, infer("stein>=", integrals, opened.variables, fields, mean, premises))
    left = goal.deeper(Fact(goal.fact.op, goal.fact.term - step.fact.term)).solve()
    return noted(combine(goal.fact, (1, step), (1, left)), lambda: "Compare the integrands.")


def of_integrands(goal: Goal) -> Iterator[Tactic]:
    for each in openings(goal):
        if isinstance(each, Integrals) and each.atom.head != "Mean":
            yield partial(pointwise, goal, each)


def tactics(goal: Goal, atoms: Sequence[Atom]) -> Iterator[Tactic]:
    """For an inequality with these limits, which have no closed form."""
    yield from of_integrands(goal)
    if len(atoms) == 1 and max(goal.fact.term.by_power(atoms[0])) == 1:
        if atoms[0].head in ("Series", "WholeLimit"):
            yield partial(by_telescoping, goal, atoms[0])
        elif atoms[0].head == "Tail" and goal.fact.op == ">=":
            yield partial(by_majorant, goal, atoms[0])
    if atoms and goal.fact.op == ">=":
        yield partial(by_first_parts, goal, atoms)
