"""The ratio test, and Poincare's form of it for a recurrence of order 2.

If u(x + 2) = A*u(x + 1) + B*u(x) in the limit, and both roots lie inside the unit circle, then a quadratic form in two
neighbours falls by a fixed share at each step. So x^k * u(x) is bounded, for every k.
"""

from ....kernel.algebra.logic import eq, ge, gt
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Monomial, Term, as_term, total
from ....kernel.algebra.terms import FAMILIES, inverse, only_atom, substitute, variable
from ..ansatz import Setting, find_relation
from ..context import Stuck, divide
from ..steps import Step, assume, combine, cut, infer, instance, multiply
from ..structure import HALF, is_inverse
from .balls import SIDES, Ball, Weighted, exp, size
from .eventually import holding, rising, since
from .expansions import Expansion, Far
from .scale import log, split

_SEQUENCES = ("rgamma", "rf", "factorial2", "fibonacci", "lucas", "harmonic_dim", *FAMILIES)
# Three neighbours, the last first.
_C, _A, _B = (variable("real", f"%{name}") for name in "cab")


def is_recurrent(atom: Atom, x: Atom) -> bool:
    """Whether its values at neighbouring x are related by polynomials."""
    if atom.head == "pow" and x in atom.args[1].atoms:
        return not atom.args[0].mentions([x]) and max(atom.args[1].by_power(x)) == 1 and _is_line(atom.args[1], x)
    if is_inverse(atom) and (inner := only_atom(atom.args[0])):
        return inner.head in ("rgamma", "rf", "factorial2", "pow") and is_recurrent(inner, x)
    return atom.head in _SEQUENCES and x in atom.inside and all(_is_line(each, x) for each in atom.args)


def _is_line(term: Term, x: Atom) -> bool:
    parts = term.by_power(x)
    return parts.keys() <= {0, 1} and not any(part.mentions([x]) for part in parts.values())


def falling(far: Far, atoms: Monomial) -> Expansion:
    x, own = far.x, tuple(atom for atom in atoms if is_recurrent(atom, far.x))
    easy = (atom.head == "pow" and (not atom.args[0].atoms or far.context.show(gt(atom.args[0]))) for atom in own)
    hidden = any(is_recurrent(each, x) for atom in atoms if atom not in own for each in atom.inside)
    if x.head != "integer" or all(easy) or hidden:
        raise Stuck
    rest = far.expand(Term({tuple(atom for atom in atoms if atom not in own): 1}))
    count = far.precision + 1 + max(atoms.count(x), 1)
    return far.times(far.once((falling, own, count), lambda: _below_power(far, Term({own: 1}), count)), rest)


def _below_power(far: Far, term: Term, count: int) -> Expansion:
    """The term is O(x^-count)."""
    x = far.x
    weights = _recurrence(far, term)
    limits = [_ratio(far, -weight, weights[0]) for weight in weights[1:]]
    a, b = (*limits, ZERO)[:2]
    if any(far.sign(far.normal(each)) <= 0 for each in ((1 - b) ** 2 - a * a, 1 - b * b)):
        raise Stuck
    power, small = as_term(x) ** count, exp(-count * log(as_term(x)))
    bounded = Expansion(power * term, (), ZERO, lambda: _bounded(far, term, power, weights, a, b))

    def equation() -> Step:
        return combine(eq(term, term * power * small), (-term, far.prove(eq(power * small, 1))))

    return far.equated(term, far.times(bounded, far.exact(small)), equation)


def _shifts(far: Far, term: Term, order: int) -> list[Term]:
    return [substitute(term, {far.x: as_term(far.x) + shift}) for shift in range(order, -1, -1)]


def _recurrence(far: Far, term: Term) -> list[Term]:
    setting = Setting(far.context.far_from(as_term(far.x)), {}, far.x)
    for order in (1, 2):
        if relation := find_relation(setting, _shifts(far, term, order)):
            return relation.weights
    raise Stuck


def _ratio(far: Far, top: Term, bottom: Term) -> Term:
    """The limit of a quotient of polynomials in x."""
    upper, lower = top.by_power(far.x), bottom.by_power(far.x)
    if max(upper, default=0) > max(lower) or not far.sign(lower[max(lower)]):
        raise Stuck
    return far.normal(upper.get(max(lower), ZERO) * inverse(lower[max(lower)]))


def _bounded(far: Far, term: Term, power: Term, weights: list[Term], slope: Term, bend: Term) -> Ball:
    """That power * term is bounded. The weights tend to those of u(x + 2) = slope*u(x + 1) + bend*u(x)."""
    x, (lead, *others), (c, a, b) = far.x, weights, map(as_term, (_C, _A, _B))
    shifts, after = _shifts(far, term, len(others)), substitute(power, {far.x: as_term(far.x) + 1})
    if len(others) == 1:
        p, q, r = ONE, ZERO, ZERO
        values, scaled = [(_C, shifts[0]), (_A, shifts[1])], -others[0] * a
    else:
        p, q = 2 * (1 - bend), 2 * slope * bend
        r = (1 + bend) * ((1 - bend) ** 2 - slope * slope) + p * bend * bend
        values, scaled = list(zip((_C, _A, _B), shifts, strict=True)), -others[0] * a - others[1] * b

    def form(u: Term, v: Term) -> Term:
        return p * u * u + 2 * q * u * v + r * v * v

    fall = (lead * power) ** 2 * form(a, b) - after**2 * form(scaled, lead * a)
    law = assume(eq(lead * c, scaled))
    weight = -(after**2) * (p * (lead * c + scaled) + 2 * q * lead * a)
    drop = power**2 * form(a, b) - after**2 * form(c, a)
    whole = combine(ge(lead * lead * drop), *_definite(far, fall), (weight, law))
    step = infer("instance", divide(far.prove(gt(lead * lead)), whole, drop), values)
    fact = law.fact.at(dict(values))
    step = cut(step, [far.discharge(holding(far, lambda goal: goal.instead(fact).solve(), gt(as_term(x), 3)))])
    energy = substitute(power**2 * form(a, b), dict(values))
    (below,) = since(x, rising(x, -energy, step))
    parts: list[Weighted] = [(1, below)]
    if len(others) == 2:  # p*form(a, b) = (p*a + q*b)^2 + (p*r - q^2)*b^2
        square, rest = instance("square", u=power * (p * shifts[1] + q * term)), p * r - q * q
        most = multiply(">=", [below, far.prove(gt(p))])
        most = combine(ge(most.fact.term + square.fact.term), (1, most), (1, square))
        parts = [(1, multiply(">=", [most, far.reciprocal(rest)])), ((power * term) ** 2, far.unit(rest))]
    cap = size(total(w * each.fact.term for w, each in parts) + (power * term) ** 2)
    parts = [*((w * HALF, each) for w, each in parts), cap.part(HALF)]
    sides = (
        combine(ge(cap.radius / 2 + HALF, s * power * term), *parts, (HALF, instance("square", u=1 - s * power * term)))
        for s in SIDES
    )
    return far.absorbed([(1, Ball(power * term, cap.radius / 2 + HALF, tuple(sides)))], (), ZERO)


def _definite(far: Far, form: Term) -> list[Weighted]:
    """A quadratic form in _A and _B whose diagonal prevails, as a sum of terms that are not negative."""
    a, b = as_term(_A), as_term(_B)
    found = split(form, lambda atom: atom in (_A, _B))
    first, mixed, last = (found.get(next(iter(each.coefficients)), ZERO) for each in (a * a, a * b, b * b))
    pieces = [(first, a)]
    if mixed or last:
        pieces = [(first / 2, a), (last - first / 2, b), ((first + mixed) / 4, a + b), ((first - mixed) / 4, a - b)]
    return [(1, multiply(">=", [far.prove(ge(weight)), instance("square", u=base)])) for weight, base in pieces]
