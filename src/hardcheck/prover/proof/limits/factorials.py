"""The expansions of gamma, by Stirling's series, and of the sequences and products that it or a power gives."""

from functools import cache, partial

from ....kernel.algebra.logic import Fact, eq, ge, gt
from ....kernel.algebra.polynomial import ZERO, Atom, Term, as_term
from ....kernel.algebra.terms import FAMILIES, body_at, inverse, is_integer, only_atom, power, rf, rgamma, variable
from ..algebra import factor
from ..context import Stuck, context_of
from ..normalform import equal, fractions
from ..rewriter import Rewriter
from ..steps import Step, instance
from ..structure import is_inverse, slope
from . import calls
from .balls import exp, stored
from .eventually import holding
from .expansions import Expansion, Far, Rule
from .scale import log

_K, _U, _A = variable("integer", "k"), as_term(variable("real", "u")), as_term(variable("real", "a"))
_MAX_SHIFT = 20


def _gamma_of(term: Term) -> Term | None:
    """u, if the term is gamma(u)."""
    outer = only_atom(term)
    inner = only_atom(outer.args[0]) if outer and is_inverse(outer) else None
    return inner.args[0] if inner and inner.head == "rgamma" else None


def logarithm(far: Far, atom: Atom) -> Expansion:
    term, u = as_term(atom), _gamma_of(atom.args[0])
    if u is None:
        return calls.logarithm(far, atom)
    growing, c = calls.parted(far, u)
    if growing:
        return far.between(term, stored("stirling-upper", u=u), stored("stirling-lower", u=u))
    if far.sign(c) <= 0 or not (side := far.sign_of(u - c)):
        return calls.logarithm(far, atom)
    return far.between(term, *(stored(f"gamma-near-{each}", u=u, c=c, s=side) for each in ("upper", "lower")))


@cache
def _identity(left: Term, right: Term, *guards: Fact) -> Step:
    return equal(left, right, context_of(guards))


def power_(far: Far, atom: Atom) -> Expansion:
    """A power of gamma goes straight to its logarithm."""
    inner, a = only_atom(atom.args[0]), atom.args[1]
    if inner and inner.head == "rgamma" and far.varies(inner) and calls.parted(far, inner.args[0])[0]:
        law = _identity(power(rgamma(_U), _A), exp(-_A * log(inverse(rgamma(_U)))), gt(_U))
        return far.by_law(atom, instance(law, u=inner.args[0], a=a))
    return calls.power_(far, atom)


def reciprocal_gamma(far: Far, atom: Atom) -> Expansion:
    (u,) = atom.args
    growing, c = calls.parted(far, u)
    if not growing and c.value is not None and -_MAX_SHIFT < c.value <= 0:
        return far.by_law(atom, instance("rgamma-step", u=u))
    if far.sign_of(u) <= 0:
        raise Stuck
    return far.by_law(atom, instance(_identity(rgamma(_U), exp(-log(inverse(rgamma(_U)))), gt(_U)), u=u))


def rising(far: Far, atom: Atom) -> Expansion:
    a, n = atom.args
    if far.sign_of(a + n) <= 0:
        return far.by_law(atom, stored("rising-reflected", a=a, n=n))
    law = _identity(rf(_A, as_term(_K)), rgamma(_A) * inverse(rgamma(_A + as_term(_K))), gt(_A + as_term(_K)))
    return far.by_law(atom, instance(law, a=a, k=n))


def _by_lemma(name: str, far: Far, atom: Atom) -> Expansion:
    return far.by_law(atom, stored(name, n=atom.args[0]))


def double_factorial(far: Far, atom: Atom) -> Expansion:
    for name, half in (("factorial2-even", atom.args[0] / 2), ("factorial2-odd", (atom.args[0] + 1) / 2)):
        if is_integer(half):
            return far.by_law(atom, stored(name, n=half))
    raise Stuck


def polynomial(far: Far, atom: Atom) -> Expansion:
    """A member of a family, of a degree that is a numeral."""
    (value,) = fractions([as_term(atom)], Rewriter(far.context)) if atom.args[0].value is not None else [as_term(atom)]
    if value.mentions([atom]):
        raise Stuck
    return far.equated(as_term(atom), far.expand(value), partial(far.same, as_term(atom), value))


def rational_product(far: Far, atom: Atom) -> Expansion:
    """A product of a quotient of linear factors is one of rising factorials."""
    _, lower, upper = atom.args
    length, k = upper - lower + 1, variable("integer", "%k")
    scale, parts = factor(*fractions([body_at(atom, as_term(k))], Rewriter(far.context, generic=True)))
    value = power(scale, length)
    for each, count in parts:
        pole = only_atom(each)
        flipped = pole is not None and is_inverse(pole)
        line = pole.args[0] if pole and flipped else each
        if (rate := slope(line, k)) is None:
            raise Stuck
        start = (line - rate * as_term(k)) / rate + lower if rate else ZERO
        whole = power(rate, length) * rf(start, length) if rate else power(line, length)
        value *= (inverse(whole) if flipped else whole) ** count
    fact = eq(as_term(atom), value)
    return far.by_law(atom, holding(far, lambda goal: goal.instead(fact).solve(), ge(upper, lower)))


RULES: dict[str, Rule] = {
    "log": logarithm,
    "pow": power_,
    "rgamma": reciprocal_gamma,
    "rf": rising,
    "fibonacci": partial(_by_lemma, "fibonacci-binet"),
    "lucas": partial(_by_lemma, "lucas-binet"),
    "harmonic_dim": lambda far, atom: far.by_law(atom, instance("harmonic_dim", n=atom.args[0], a=atom.args[1])),
    "factorial2": double_factorial,
    **dict.fromkeys(FAMILIES, polynomial),
    "Product": rational_product,
}
