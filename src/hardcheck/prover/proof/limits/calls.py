"""The expansions of the elementary functions."""

from contextlib import suppress

from ....kernel.algebra.logic import eq, ge
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term, total
from ....kernel.algebra.terms import PI, E, apply, inverse, is_integer, only_atom, power
from ..context import Stuck, context_of
from ..rewriter import replace_argument
from ..steps import Step, combine, cut, instance
from ..structure import HALF, constant_of
from .balls import SIDES, Ball, exp, exp_law, joined, nonnegative, positive, stored
from .expansions import Expansion, Far, Imprecise, Parts, Rule
from .scale import atom_of, log
from .taylor import V, composed, wave_ball


def is_level(far: Far, term: Term) -> bool:
    atom = only_atom(term)
    return atom is not None and (atom is far.x or (atom.head == "log" and is_level(far, atom.args[0])))


def member(far: Far, rate: Term) -> Term:
    """The monomial, written as a level if it is one."""
    return atom_of(rate).args[0] if is_level(far, rate) and rate != as_term(far.x) else exp(rate)


def level(far: Far, atom: Atom) -> Expansion:
    term = as_term(atom)
    return far.equated(term, far.exact(exp(log(term))), lambda: far.as_monomial(term))


def bounded(far: Far, term: Term, ball: Ball) -> Expansion:
    return far.tidied(term, ZERO, ZERO, lambda: ([(1, ball)], ()))


def parted(far: Far, u: Term) -> tuple[Term, Term]:
    """The part of u that grows, as a rate, and the constant part."""
    growing, constant = ZERO, ZERO
    for c, rate in far.expand(u).terms:
        if not rate:
            constant = c
        elif far.compare(rate, ZERO) > 0:
            growing += c * member(far, rate)
    return growing, constant


def _relative(far: Far, f: Expansion) -> Expansion:
    """f over its leading term, less 1."""
    c, rate = f.lead
    return far.linear([(inverse(c), far.times(f, far.exact(exp(-rate)))), (-ONE, far.exact(ONE))])


def exponential(far: Far, atom: Atom) -> Expansion:
    term, u = as_term(atom), atom.args[1]
    rate, constant = parted(far, u)
    if rate == u:
        return far.exact(term)
    rest = far.expand(u - rate - constant)
    if rest.rate == ZERO:

        def parts() -> Parts:
            bound = far.magnitude(rest)
            upper = stored("exp-rises", u=rest.term, v=bound.radius)
            ball = nonnegative(positive(exp(rest.term)))
            return [(1, joined([(1, ball)], (), exp(bound.radius), [(1, cut(upper, bound.steps))]))], ()

        small = far.tidied(exp(rest.term), ZERO, ZERO, parts)
    else:
        small = composed(far, exp(V), rest)
    if not (rate or constant):
        return small

    def equation() -> Step:
        law = exp_law("pow-add-real")
        first, second = instance(law, u=rate + constant, v=rest.term), instance(law, u=rate, v=constant)
        return combine(eq(term, exp(rate) * exp(constant) * small.term), (1, first), (small.term, second))

    return far.equated(term, far.times(small, far.exact(exp(rate) * exp(constant))), equation)


def _sign_power(far: Far, atom: Atom) -> Expansion:
    term, n = as_term(atom), atom.args[1]
    for odd in (0, 1):
        if is_integer((n - odd) / 2):
            value = as_term((-1) ** odd)
            return far.equated(term, far.exact(value), lambda: far.same(term, value))  # noqa: B023
    square = instance("pow-product-integer", a=-1, b=-1, n=n)
    steps = (combine(ge(1, s * term), (HALF, instance("square", u=1 - s * term)), (HALF, square)) for s in SIDES)
    return bounded(far, term, Ball(term, ONE, tuple(steps)))


def power_(far: Far, atom: Atom) -> Expansion:
    base, exponent = atom.args
    if base == E:
        return exponential(far, atom)
    if base == -ONE and is_integer(exponent):
        return _sign_power(far, atom)
    sign = far.sign_of(base)
    if not sign:
        if not base:
            return far.by_law(atom, instance("pow-of-zero", u=exponent))
        zero = far.prove(eq(base))
        return far.equated(as_term(atom), far.expand(power(0, exponent)), lambda: replace_argument(atom, 0, zero))
    if sign < 0:
        if not is_integer(exponent):
            raise Stuck
        return far.by_law(atom, instance("pow-product-integer", a=-1, b=-base, n=exponent))
    if exponent.mentions([far.x]) or not far.expand(base).terms:
        return far.by_law(atom, stored("power-as-exp", u=base, a=exponent))
    f = far.expand(base)
    c, rate = f.lead
    near = composed(far, power(1 + V, exponent), _relative(far, f))
    if c == ONE and not rate:
        return near
    whole = far.times(near, far.expand(power(c, exponent) * exp(exponent * rate)))
    return far.by_law(atom, stored("power-split", u=base, a=exponent, c=c, r=rate), whole)


def logarithm(far: Far, atom: Atom) -> Expansion:
    if is_level(far, as_term(atom)):
        return level(far, atom)
    (u,), f = atom.args, far.expand(atom.args[0])
    if not f.terms:
        (low, slowest), (high, fastest) = far.extreme(u, -1), far.extreme(u, 1)
        upper = stored("log-increasing", x=u, y=2 * high * exp(fastest))
        return far.between(as_term(atom), upper, stored("log-increasing", x=low * exp(slowest) / 2, y=u))
    c, rate = f.lead
    if far.sign(c) <= 0:
        raise Stuck
    near = composed(far, log(1 + V), _relative(far, f))
    if c == ONE and not rate:
        return near
    whole = far.linear([(ONE, near), (ONE, far.expand(log(c) + rate))])
    return far.by_law(atom, stored("log-split", u=u, c=c, r=rate), whole)


def near_constant(far: Far, atom: Atom) -> Expansion:
    (u,), (_, constant) = atom.args, parted(far, atom.args[0])
    return composed(far, apply(atom.head, constant + V), far.expand(u - constant))


def wave(far: Far, atom: Atom) -> Expansion:
    """Whole half turns are taken out of the angle."""
    (angle,), x = atom.args, as_term(far.x)
    growing, _ = parted(far, angle)
    if not growing:
        with suppress(Imprecise):
            return near_constant(far, atom)
    turns = total(c * x**k for k, c in enumerate(_in_powers(far, angle, PI)) if k)
    if turns and is_integer(turns):
        rest, term = apply(atom.head, angle - turns * PI), as_term(atom)
        value = power(-1, turns) * rest

        def equation() -> Step:
            law = instance(f"{atom.head}-add", u=angle - turns * PI, v=turns * PI)
            other = apply("cos", angle - turns * PI) if atom.head == "sin" else -apply("sin", angle - turns * PI)
            ends = (rest, instance("cos-pi", n=turns)), (other, instance("sin-pi", n=turns))
            return combine(eq(term, value), (1, law), *ends)

        return far.equated(term, far.expand(value), equation)
    return bounded(far, as_term(atom), wave_ball(as_term(atom)))


def _in_powers(far: Far, term: Term, unit: Term) -> list[Term]:
    """The coefficients of 1, x and x^2 in the expansion, as multiples of `unit`."""
    found = {rate: c for c, rate in far.expand(term).terms}
    return [far.normal(found.get(k * log(as_term(far.x)), ZERO) * inverse(unit)) for k in range(3)]


def arctangent(far: Far, atom: Atom) -> Expansion:
    (u,) = atom.args
    if not parted(far, u)[0]:
        with suppress(Imprecise):
            return near_constant(far, atom)
        steps = (
            combine(ge(2, s * as_term(atom)), (HALF, instance(f"atan-{end}", u=u)), (HALF, instance("pi-upper")))
            for s, end in ((1, "upper"), (-1, "lower"))
        )
        return bounded(far, as_term(atom), Ball(as_term(atom), as_term(2), tuple(steps)))
    return far.by_law(atom, stored("atan-reciprocal", u=u) if far.sign_of(u) > 0 else stored("atan-odd", u=-u))


def arcsine(far: Far, atom: Atom) -> Expansion:
    return far.by_law(atom, stored("asin-as-atan", u=atom.args[0]))


def jump(far: Far, atom: Atom) -> Expansion:
    term, (u,) = as_term(atom), atom.args
    with suppress(Imprecise):
        return far.by_law(atom, instance("step-one" if far.sign_of(u) >= 0 else "step-zero", u=u))
    lower, upper = context_of(()).need(ge(term)), context_of(()).need(ge(1, term))
    return bounded(far, term, joined([(1, nonnegative(lower))], (), ONE, [(1, upper)]))


def floor(far: Far, atom: Atom) -> Expansion:
    term, (u,) = as_term(atom), atom.args
    whole = u - constant_of(u) % 1
    if is_integer(whole):
        return far.by_law(atom, instance("floor-value", u=u, n=whole))
    growing, constant = parted(far, u)
    if not growing and far.falls(far.expand(u).order):
        with suppress(Imprecise):
            n = apply("floor", constant)
            return far.by_law(atom, instance("floor-value", u=u, n=n if far.sign_of(u - n) >= 0 else n - 1))
    below, over = (instance(f"floor-{side}", u=u) for side in ("below", "above"))
    steps = combine(ge(1, term - u), (1, below)), combine(ge(1, u - term), (1, over))
    return far.bounded(term, u, ONE, lambda: Ball(term - u, ONE, steps))


RULES: dict[str, Rule] = {
    "real": level,
    "integer": level,
    "pow": power_,
    "log": logarithm,
    "sin": wave,
    "cos": wave,
    "atan": arctangent,
    "asin": arcsine,
    "step": jump,
    "floor": floor,
}
