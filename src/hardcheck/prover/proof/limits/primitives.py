"""The expansion of a sum or an integral with no closed form, from that of its body.

A sum P of monomials is found whose steps, or whose slope, match the body up to those of C*G. If G tends to 0, the
intervals s - P +- C*G are nested, so they have a point in common: a constant such as Euler's, named as a limit.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from ....kernel.algebra.logic import Fact, eq, ge, gt
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term
from ....kernel.algebra.quantifiers import for_all, some
from ....kernel.algebra.terms import apply, bind, body_at, inverse, is_integer, only_atom, sort_of, substitute, variable
from ....kernel.evidence import Rejected
from ....kernel.identity.calculus import derivative
from ....kernel.identity.operators import by_parts
from ..context import Stuck
from ..goals import Disproved
from ..quantifiers import generalized, obtained, witnessed
from ..steps import Step, assume, combine, cut, infer, instance, multiply
from ..structure import HALF
from .balls import SIDES, Ball, exp, joined, stored
from .calls import member
from .eventually import (
    PARTIAL,
    beyond,
    convergence,
    growing,
    later,
    moved,
    named_limit,
    rising,
    shown,
    since,
    whole_limit,
)
from .expansions import Expansion, Far, engine, is_rough
from .scale import atom_of, log, split

_MAX_GUESSES = 5
_T = variable("real", "%t")
# Given F, a sign, and that change(F) - sign*slope >= 0: that F - sign*term is no less at a later place than at x.
Rise = Callable[[Term, int, Step], Step]


@dataclass(frozen=True)
class Estimate:
    """A term in `x` is within a constant times `scale` of `near`. `ball` proves it for large x."""

    x: Atom
    near: Term
    scale: Term
    ball: Callable[[], Ball]


def at(far: Far, atom: Atom, estimate: Estimate, place: Term) -> Expansion:
    """Of the atom, which is the estimated term at a place that grows."""
    values = {estimate.x: place}
    near, scale = (substitute(each, values) for each in (estimate.near, estimate.scale))
    c, rate = far.expand(place).lead
    if far.sign(c) <= 0 or far.compare(rate, ZERO) <= 0:
        raise Stuck

    def ball() -> Ball:
        general = estimate.ball()
        bound, steps = beyond(estimate.x, general.steps)
        past = _exceeding(far, place, bound)
        there = tuple(cut(infer("instance", step, list(values.items())), [past]) for step in steps)
        return Ball(as_term(atom) - near, substitute(general.radius, values), there)

    return far.bounded(as_term(atom), near, scale, ball)


def _exceeding(far: Far, place: Term, bound: Term) -> Step:
    """place > bound. The bound stays out of the expansion, since its constants are long."""
    if place == as_term(far.x):
        return assume(gt(place, bound))
    c, rate = far.expand(place).lead
    half = far.prove(gt(2 * place, c * exp(rate)))
    return combine(gt(place, bound), (HALF, half), (HALF, far.outweighs(c, exp(rate), [(-2 * bound, ONE)])))


def change(x: Atom, term: Term) -> Term:
    return substitute(term, {x: as_term(x) + 1}) - term if x.head == "integer" else derivative(term, x)


def _primitive(far: Far, rate: Term) -> tuple[Term, Term]:
    """The rate of a monomial whose change is a constant times exp(rate), in the main; and that constant."""
    level = log(as_term(far.x))
    guess = rate + level
    for _ in range(_MAX_GUESSES):
        if not guess:
            guess = level = log(level)
        c, found = far.expand(change(far.x, member(far, guess))).lead
        if found == rate:
            return guess, c
        guess += rate - found
    raise Stuck


def _without_waves(far: Far, slope: Term) -> tuple[Term, Term]:
    """Sum or integrate by parts: P, and what is left of `slope` after the change of P."""
    x, found = far.x, ZERO
    for atoms, weight in split(slope, lambda atom: far.varies(atom) and is_rough(atom)).items():
        if len(atoms) == 1 and atoms[0].head != "step" and (rate := derivative(atoms[0].args[-1], x)):
            (wave,) = atoms
            if wave.head == "pow" and rate.value and rate.value % 2 == 1:
                found -= as_term(wave) * weight / 2
            elif wave.head in ("sin", "cos") and x.head == "real" and far.sign_of(rate):
                other = -apply("cos", *wave.args) if wave.head == "sin" else apply("sin", *wave.args)
                found += other * weight * inverse(rate)
    return found, slope - change(x, found)


def estimated(far: Far, term: Term, slope: Term, rise: Rise) -> Estimate:
    """Of a term that changes by `slope`."""
    x = far.x
    waves, rest = _without_waves(far, slope)
    near, lasting = waves, ZERO
    for count in range(far.precision + 1):
        f = far.expand(rest)
        if not f.terms or count == far.precision:
            break
        (c, rate), (guess, unit) = f.lead, _primitive(far, f.lead[1])
        if not far.sign(unit):
            raise Stuck
        part = far.normal(c * inverse(unit)) * member(far, guess)
        near, rest = near + part, rest - change(x, part)
        lasting += part if far.compare(guess, ZERO) > 0 else ZERO
    rate = -2 * log(as_term(x)) if f.rate is None else f.rate
    guess, _ = _primitive(far, rate)
    scale, falls = member(far, guess), far.compare(guess, ZERO) < 0
    if falls and not far.falls(far.expand(waves).rate):
        raise Stuck
    constant, renaming = _constant(far, term - lasting) if falls else (ZERO, combine(eq(0)))

    @cache
    def ball() -> Ball:
        sign = -1 if falls else 1
        local, bound = far.dominated(rest, sign * change(x, scale))
        margin, gap = sign * bound.fact.term * scale, term - near
        rises = [rise(side * near + margin, side, local.side(side)) for side in SIDES]
        if not falls:
            return _from_start(far, gap, margin, scale, rises)
        point, around = _nested(far, gap, multiply(">", [bound, far.is_positive(scale)]), rises)
        error = far.bounded(term - lasting - point, near - lasting, scale, lambda: around)
        name = named_limit(x, term - lasting, point, convergence(far, term - lasting, point, error))
        return joined([(1, around)], [(-1, name), (1, renaming)])

    return Estimate(x, near + constant, scale, ball)


def _constant(far: Far, term: Term) -> tuple[Term, Step]:
    """A name for the limit of the term, and `limit - name = 0`. Laws know a Series or a Tail, so that is preferred."""
    x, atom = far.x, only_atom(term)
    for head in (head for head, part in PARTIAL.items() if atom and atom.head == part):
        whole = bind(head, x, body_at(atom_of(term), as_term(x)), atom_of(term).args[1])
        with suppress(Stuck, Disproved, Rejected):
            return whole, whole_limit(replace(far.goal, budget=2), atom_of(whole), x)
    return bind("WholeLimit" if x.head == "integer" else "Limit", x, term), combine(eq(0))


def _from_start(far: Far, gap: Term, margin: Term, scale: Term, rises: Sequence[Step]) -> Ball:
    """margin - gap and margin + gap rise, so they stay above constants, which `scale` outgrows."""
    steps = []
    for side, step in zip(SIDES, since(far.x, *rises), strict=True):
        start = margin - side * gap - step.fact.term
        steps.append(combine(ge(margin + scale, side * gap), (1, step), (1, far.outgrows(scale, ONE, -start))))
    return Ball(gap, margin + scale, tuple(steps))


def _nested(far: Far, centre: Term, radius: Step, rises: Sequence[Step]) -> tuple[Term, Ball]:
    """A point of all the intervals centre +- radius, which `rises` show to be nested: the lower ends' supremum."""
    x, m, width = far.x, later(far.x), radius.fact.term
    bound, (down, up, wide) = beyond(x, [*rises, radius])
    low, high, swap = centre - width, centre + width, [(x, as_term(m)), (m, as_term(x))]
    reached, order = substitute(low, {x: as_term(m)}), ge(as_term(m), as_term(x))
    swapped = cut(infer("instance", up, swap), [combine(ge(-order.term), (1, assume(order.negated())))])
    cases = ((down, infer("instance", wide, swap)), (swapped, wide))
    crossing = infer("cases", order, *(combine(ge(high, reached), (1, step), (2, each)) for step, each in cases))
    t = as_term(_T)
    below = some([(m, [gt(as_term(m), bound)])], [ge(reached, t)])
    inside = obtained(assume(below), m, combine(ge(high, t), (1, crossing), (1, assume(ge(reached, t)))))
    premises = witnessed(below.at({_T: low}), as_term(x)), generalized(for_all(_T, [below], ge(high, t)), _T, inside)
    values = {"f": bind("Lambda", _T, below.term), "u": low, "b": high}
    point = bind("Sup", _T, below.term)
    steps = tuple(cut(instance(name, **values), premises) for name in ("sup-upper", "sup-least"))
    return point, Ball(centre - point, width, steps)


def of_sequence(far: Far, term: Term, law: Step) -> Estimate:
    """`law` gives the term at x + 1 by that at x, under guards that hold for large x."""

    def rise(known: Term, side: int, step: Step) -> Step:
        gain = known - side * term
        return rising(far.x, gain, combine(ge(change(far.x, gain)), (1, step), (-side, far.discharge(law))))

    return estimated(far, term, change(far.x, term) - law.fact.term, rise)


def of_integral(far: Far, body: Term, start: Term) -> Estimate:
    """Of the integral from `start` to x, where `body` is a term in x."""
    x, here, end = far.x, as_term(far.x), as_term(later(far.x))

    def rise(known: Term, side: int, step: Step) -> Step:
        piece, field = atom_of(bind("Integral", x, body, here, end)), -substitute(known, {x: as_term(_T)})
        arguments = [(as_term(-side), piece)], [_T], [field], ZERO
        premises = [moved(x, _T, step, gt(as_term(_T), here))]
        for need in by_parts(*arguments, ">=").needs[1:]:
            guards = [each.at({_T: here}) for each in need.assumptions if not each.term.mentions([x, later(x)])]
            premises.append(moved(x, _T, _demanded(far, need.fact.at({_T: here}), guards), ge(as_term(_T), here)))
        whole = cut(infer("split", atom_of(bind("Integral", x, body, start, end)), here), [far.prove(ge(here, start))])
        gain = known - side * bind("Integral", x, body, start, here)
        return combine(
            ge(substitute(gain, {x: end}), gain), (1, infer("stein>=", *arguments, premises)), (-side, whole)
        )

    return estimated(far, bind("Integral", x, body, start, here), body, rise)


def _demanded(far: Far, fact: Fact, guards: Sequence[Fact]) -> Step:
    if guards and (step := far.context.assuming(*guards, gt(as_term(far.x), 1)).show(fact)):
        return step
    return shown(far.goal, far.x, far.rules, fact)


def _beside(far: Far, sort: str, *terms: Term) -> Far:
    """An engine for a variable of this sort."""
    x = far.x if far.x.head == sort else growing(far.goal, sort, as_term(far.x), *terms)
    return engine(far.goal, x, far.precision, far.rules)


def partial_sum(far: Far, atom: Atom) -> Expansion:
    """Of a Sum or an Integral in whose upper limit alone x occurs."""
    _, start, end = atom.args
    own = _beside(far, sort_of(atom.head), as_term(atom))
    y, body = as_term(own.x), body_at(atom, as_term(own.x))
    if atom.head == "Integral":
        return at(far, atom, own.once((body, start), lambda: of_integral(own, body, start)), end)
    term, law = bind("Sum", own.x, body, start, y), infer("last", atom_of(bind("Sum", own.x, body, start, y + 1)))
    return at(far, atom, own.once((body, start), lambda: of_sequence(own, term, law)), end)


def harmonic(far: Far, atom: Atom) -> Expansion:
    own = _beside(far, "integer", as_term(atom))
    term, law = apply("harmonic", as_term(own.x)), stored("harmonic-next", n=as_term(own.x))
    if not is_integer(atom.args[0]):
        raise Stuck
    return at(far, atom, own.once(term, lambda: of_sequence(own, term, law)), atom.args[0])
