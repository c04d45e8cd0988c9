"""Taylor's theorem for a function near 0, from the mean value theorem, and its use on an expansion."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from math import factorial

from ....kernel.algebra.logic import Fact, eq, ge
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term, exact_quotient, total
from ....kernel.algebra.terms import E, substitute, variable
from ....kernel.identity.calculus import derivative
from ....kernel.identity.operators import mean_value
from ..context import Stuck, context_of
from ..rewriter import replace_inside
from ..steps import Step, assume, combine, cut, infer, instance
from ..structure import HALF
from .balls import SIDES, Ball, assumed, exactly, exp, joined, nonnegative, scaled, size, stored, times
from .expansions import Expansion, Far, Imprecise, Parts
from .scale import split

_V, _R, _S = (variable("real", f"%{name}") for name in "vrs")
# The argument of the functions here. All that is proved of them assumes |V| <= r <= 1/2.
V = as_term(_V)
_NEAR = assumed(V, as_term(_R))
_SMALL = ge(HALF, as_term(_R))


def _shown(fact: Fact, known: Sequence[Step]) -> Step:
    step = context_of(tuple(each.fact for each in known)).show(fact)
    if step is None:
        raise Stuck
    return cut(step, known)


def _atom_ball(atom: Atom) -> Ball:
    """Of V, or of a call that a derivative may have."""
    term, half = as_term(atom), joined([(1, _NEAR)], (), as_term(HALF), [(1, assume(_SMALL))])
    if atom is _V:
        return half
    if atom.head in ("sin", "cos"):
        return wave_ball(term)
    base, exponent = atom.args
    if base == E:
        law = stored("exp-bounded", u=exponent)
    else:
        law = stored("power-bounded" if base == 1 + V else "power-below-1", u=base, a=exponent)
    known = [*half.steps, *squares(base if base != E else exponent)]
    upper = cut(law, [_shown(fact, known) for fact in law.sequent.assumptions])
    sign = instance("pow-nonnegative", b=base, u=exponent)
    lower = cut(sign, [_shown(ge(base), known)])
    cap = size(upper.fact.term + term)
    return joined([(1, nonnegative(lower))], (), cap.radius, [(1, upper), cap.part(1)])


def squares(term: Term) -> list[Step]:
    """(V + c)^2 >= 0, where `term` is that or its negative, plus a constant."""
    parts = term.by_power(_V)
    return [instance("square", u=V + parts.get(1, ZERO) * parts[2] / 2)] if 2 in parts else []


def wave_ball(term: Term) -> Ball:
    return Ball(term, ONE, tuple(_shown(ge(1, sign * term), ()) for sign in SIDES))


@lru_cache(maxsize=500)
def _taylor(function: Term, count: int) -> Ball:
    """That the function is within C * r^count of the first `count` terms of its series."""
    if not count:
        groups = split(function, lambda atom: as_term(atom).mentions([_V]))
        return joined([scaled(c, reduce(times, map(_atom_ball, atoms), size(ONE))) for atoms, c in groups.items()])
    inner, s = _taylor(derivative(function, _V), count - 1), as_term(_S)
    unit = [assume(ge(s)), assume(ge(1, s))]
    closer = times(Ball(s, ONE, (unit[1], combine(ge(1 + s), (1, unit[0])))), _NEAR)
    weak = [combine(ge(s), (1, assume(ge(-s).negated()))), combine(ge(1, s), (1, assume(ge(s, 1).negated())))]
    there = (cut(infer("instance", step, [(_V, s * V)]), closer.steps) for step in inner.steps)
    slope = times(_NEAR, Ball(substitute(inner.error, {_V: s * V}), inner.radius, tuple(there)))
    error, steps = function - polynomial(function, count), []
    bases = [atom.args[0] for atom in function.atoms if atom.args and atom.args[0].mentions([_V])]
    known = [*closer.steps, assume(_SMALL)]
    known += [infer("instance", each, [(_V, s * V)]) for base in bases for each in squares(base)]
    for sign, step in zip(SIDES, slope.steps, strict=True):
        along = slope.radius * s - sign * substitute(error, {_V: s * V})
        _, *smooth = mean_value(">=", along, _S, ZERO, ONE).needs
        premises = [cut(step, weak)]
        for need in smooth:
            shown = _shown(need.fact, known)
            premises.append(shown if unit[0].fact in need.assumptions else cut(shown, weak))
        steps.append(infer("monotone", ">=", along, _S, ZERO, ONE, premises))
    return Ball(error, slope.radius, tuple(steps))


def coefficients(function: Term, count: int) -> list[Term]:
    found = []
    for k in range(count):
        found.append(substitute(function, {_V: ZERO}) * Fraction(1, factorial(k)))
        function = derivative(function, _V)
    return found


def polynomial(function: Term, count: int) -> Term:
    return total(c * V**k for k, c in enumerate(coefficients(function, count)))


def composed(far: Far, function: Term, u: Expansion) -> Expansion:
    """Of the function, which is one atom, at a term that tends to 0."""
    term, rate = substitute(function, {_V: u.term}), u.rate
    if not far.falls(rate):
        raise Imprecise
    # The powers are those of V, so that no long term is multiplied out.
    named = Expansion(V, u.terms, u.order, lambda: assumed(V - u.known, u.ball.radius))

    def renamed(ball: Ball) -> Ball:
        steps = tuple(cut(infer("instance", step, [(_V, u.term)]), u.ball.steps) for step in ball.steps)
        return Ball(substitute(ball.error, {_V: u.term}), ball.radius, steps)

    if rate is None:
        constant = substitute(function, {_V: ZERO})
        same = exactly(replace_inside(function, _V, assume(eq(V))))
        return far.tidied(term, constant, None, lambda: ([(1, renamed(same))], ()))
    series = coefficients(function, far.precision + 2)
    count = next((k for k in (far.precision, far.precision + 1) if far.normal(series[k])), far.precision)
    powers = [far.exact(ONE), named]
    while len(powers) < count:
        powers.append(far.times(powers[-1], named))
    near = far.linear([(c, each) for c, each in zip(series[:count], powers, strict=False) if c])

    def parts() -> Parts:
        bound, law = far.magnitude(named), _taylor(function, count)
        below = far.outgrows(ONE, exp(rate), 2 * exact_quotient(bound.radius, exp(rate)))
        known = *bound.steps, combine(ge(HALF, bound.radius), (HALF, below))
        steps = (cut(infer("instance", step, [(_R, bound.radius)]), known) for step in law.steps)
        rest = Ball(law.error, substitute(law.radius, {_R: bound.radius}), tuple(steps))
        return [(1, near.ball), (1, rest)], ()

    general = far.tidied(function, near.known, far.fastest([near.order, count * rate]), parts)
    return Expansion(term, general.terms, general.order, lambda: renamed(general.ball))
