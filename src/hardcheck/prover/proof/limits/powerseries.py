"""Sum a series by the differential equation of its terms b(k) * z^(m*k), for z from 0 to 1.

The equation gives a weight w with scale * b(k) = T(k + 1) - T(k), where T(k) is a combination of the moments
Integral(w * z^n), each for some n that grows with k. So the series telescopes; the moments are bounded, and their
coefficients tend to 0.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from math import lcm

from ....kernel.algebra.logic import Sequent, eq, ge, gt, ne
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term, exact_quotient, product, total
from ....kernel.algebra.terms import apply, bind, body_at, inverse, power, substitute, variable
from ....kernel.identity.calculus import derivative
from ....kernel.identity.operators import by_parts
from ..algebra import factor, lowest_terms
from ..ansatz import Setting, find_relation
from ..context import Stuck, Undecided
from ..goals import Disproved, Goal
from ..normalform import equal, fractions
from ..rewriter import Rewriter
from ..steps import Step, combine, cut, infer, multiply, noted
from ..structure import constant_of, fresh, in_fixed_order, is_inverse, slope
from ..text import text
from .balls import SIDES, Ball, exp, stored
from .expansions import Expansion, Far
from .integrals import antiderivative, isolated, square_root
from .recurrences import is_recurrent
from .scale import atom_of, holds, split

_Z, _N = variable("real", "%z"), variable("integer", "%n")
Z = as_term(_Z)
_BOUND = 100
_CLOSURE = ge(Z), ge(1, Z)


@dataclass(frozen=True)
class Moments:
    """T(k) is the sum of c * moment(n) over `pieces`. `field`, at k, is an antiderivative of what T(k + 1) - T(k)
    integrates. All this holds where each of `margins` is at least 0. `signs` has what is known of z.
    """

    weight: Term
    pieces: Sequence[tuple[Term, Term]]
    field: Term
    scale: Term
    margins: Sequence[Term]
    signs: Sequence[Step] = ()

    def moment(self, n: Term) -> Term:
        return bind("Integral", _Z, self.weight * power(Z, n), 0, 1)

    def inside(self, goal: Goal, need: Sequent) -> Step:
        """What a rule needs between 0 and 1."""
        inner = goal.assuming(*in_fixed_order(need.assumptions))
        signs = [cut(each, map(inner.context.need, _CLOSURE)) for each in self.signs]
        return cut(replace(inner, fact=need.fact, budget=1).assuming(*(each.fact for each in signs)).solve(), signs)

    def integrated(self, goal: Goal, rule: str, integrals: Term, field: Term) -> Step:
        pairs = [(c, atoms[0]) for atoms, c in split(integrals, lambda atom: atom.head == "Integral").items()]
        needs = by_parts(pairs, [_Z], [field], ZERO, ">=" if rule == "stein>=" else "=").needs
        return infer(rule, pairs, [_Z], [field], ZERO, [self.inside(goal, need) for need in needs])


def _in_z(term: Term) -> list[tuple[Term, Term]]:
    """Each coefficient with its exponent of z."""

    def exponent(atom: Atom) -> Term:
        if atom is not _Z and (atom.head != "pow" or atom.args[0] != Z):
            raise Stuck
        return ONE if atom is _Z else atom.args[1]

    found: dict[Term, Term] = {}
    for atoms, c in split(term, lambda atom: as_term(atom).mentions([_Z])).items():
        n = total(map(exponent, atoms))
        found[n] = found.get(n, ZERO) + c
    return [(c, n) for n, c in found.items()]


def _first_order(
    goal: Goal, setting: Setting, body: Term, k: Atom, m: int = 1, pole: Term | None = None
) -> Moments | None:
    """If (z*p*d/dz + q) of the terms telescopes, then h'/h = q/(z*p) gives the weight h/(z*p).

    With a `pole` m*k + j, the terms to sum are those of `body` over it, which takes one more integral.
    """
    n = m * as_term(k)
    setting = replace(setting, context=setting.context.assuming(gt(Z)))
    relation = find_relation(setting, [n * body * power(Z, n), body * power(Z, n)])
    if relation is None:
        return None
    (p, q), (field,) = relation.weights, relation.fields
    scale, parts = factor(Z * p)
    constant = product(each**count for each, count in parts if not each.mentions([_Z])) * scale
    poles, signs = {}, []
    for each, count in parts:
        if each.mentions([_Z]) and each != Z:
            side = -1 if holds(goal, gt(-substitute(each, {_Z: ZERO}))) else 1
            if not (sign := holds(goal.assuming(*_CLOSURE), gt(side * each))):
                return None
            signs.append(sign)
            poles[side * each], constant = count, constant * side**count
    slopes = {derivative(each, _Z) * inverse(each): each for each in (Z, *poles)}
    context = goal.context.assuming(gt(Z), *(each.fact for each in signs))
    plain = Setting(context, {_Z: lambda g: derivative(g, _Z)}, extras=lambda _: [ONE, *slopes])
    primitive = find_relation(plain, [q * inverse(Z * p)], 1)
    if primitive is None:
        return None

    def over_lead(term: Term) -> Term:
        top, bottom = lowest_terms(term, primitive.weights[0])
        return top * inverse(bottom)

    exponents = {each: over_lead(primitive.extras.get(rate, ZERO)) for rate, each in slopes.items()}
    rest = over_lead(primitive.fields[0] + primitive.extras.get(ONE, ZERO) * Z)
    for atoms, c in split(rest, lambda atom: atom.head == "log" and _Z in atom.inside).items():
        if atoms and atoms[0].args[0] in exponents:
            exponents[atoms[0].args[0]] += c
            rest -= c * as_term(atoms[0])
    (rest,) = fractions([rest - substitute(rest, {_Z: ZERO})], Rewriter(context))
    shift = exponents.pop(Z).value
    if shift is None or shift.denominator > 1:
        return _first_order(goal, setting, body, k, shift.denominator) if shift and m == 1 else None
    goal.context.need(ne(constant))
    if len(poles) == 2 and len({*exponents.values()}) == len({*poles.values()}) == 1:
        whole = multiply(">", tuple(signs))
        poles, exponents = {whole.fact.term: max(poles.values())}, {whole.fact.term: exponents.popitem()[1]}
        signs.append(whole)

    def raised(times: int, fewer: int = 0) -> Term:
        return exp(times * rest) * product(power(f, times * exponents[f] - fewer * poles[f]) for f in poles)

    pieces = [(c * inverse(constant), e + shift - dict(parts)[Z]) for c, e in _in_z(field)]
    margins, along = [n + shift - 1, *(e for _, e in pieces)], raised(1) * body * power(Z, n + shift)
    if pole is None:
        return Moments(raised(1, 1), pieces, along, substitute(raised(1), {_Z: ONE}), margins, signs)
    known = goal.assuming(*(each.fact for each in signs))
    outer = antiderivative(known, power(Z, pole - n - 1 - shift) * raised(-1), _Z, ZERO, ONE)
    outer = substitute(outer, {_Z: ONE}) - outer
    field = outer * along + body * inverse(pole) * power(Z, pole)
    return Moments(raised(1, 1) * outer, pieces, field, ONE, [*margins, pole - 1], signs)


def _with_pole(goal: Goal, setting: Setting, body: Term, k: Atom) -> Moments | None:
    for atom in body.atoms:
        if is_inverse(atom) and (m := slope(atom.args[0], k)) and m == int(m) > 0:
            return _first_order(goal, setting, body.by_power(atom).get(1, ZERO), k, int(m), atom.args[0])
    return None


def _rational(goal: Goal, body: Term, k: Atom) -> Moments | None:
    """c/(m*k + j) is a moment of c * z^(j - 1), and such c add up to 0, so 1 - z^m leaves the weight no pole at 1."""
    (value,) = fractions([body], Rewriter(goal.context, generic=True))
    lines = {atom: atom.args[0] for atom in value.atoms if k in atom.inside}
    simple = all(atom.args[1:] == (-ONE,) and value.by_power(atom).keys() == {1} for atom in lines)
    if not simple or not all(line.atoms == {k} and slope(line, k) for line in lines.values()):
        return None
    m = lcm(*(int(slope(line, k) or 1) for line in lines.values()))
    parts = []
    for atom, line in lines.items():
        n = line * m / (slope(line, k) or 1)
        residue = substitute(value.by_power(atom)[1], {k: as_term(-constant_of(n) / m)})
        parts.append((residue * m / (slope(line, k) or 1), n))
    if not parts or total(c for c, _ in parts):
        return None
    least, bottom = min((n for _, n in parts), key=constant_of), total(Z**i for i in range(m))
    top = exact_quotient(total(c * power(Z, n - least) for c, n in parts), 1 - Z)
    field = total(c * inverse(n) * power(Z, n) for c, n in parts)
    return Moments(top * inverse(bottom), [(-ONE, least - 1)], field, ONE, [least - 1])


def _second_order(goal: Goal, setting: Setting, body: Term, k: Atom) -> Moments | None:
    """If b(k + 1)/b(k) = c/((n + 1)*(n + 2)), where n - 2*k is fixed, the weight solves w'' = c*w and is 0 at 1."""
    relation = find_relation(Setting(setting.context, {}, k), [substitute(body, {k: as_term(k) + 1}), body])
    if relation is None or relation.weights[1].mentions([k]):
        return None
    lead, parts = relation.weights[0], relation.weights[0].by_power(k)
    if max(parts) != 2 or parts[2].value is None or (middle := parts.get(1, ZERO).value) is None:
        return None
    n = 2 * as_term(k) + middle / parts[2].value - Fraction(3, 2)
    if lead * 4 != (n + 1) * (n + 2) * parts[2] or constant_of(n) % 1:
        return None
    c = -4 * relation.weights[1] / parts[2].value
    goal.context.need(ne(c))
    if rate := square_root(goal, -c):
        weight = apply("sin", rate * (1 - Z))
    elif rate := square_root(goal, c):
        weight = (exp(rate * (1 - Z)) - exp(rate * (Z - 1))) / 2
    else:
        raise Undecided(gt(c))
    field = body * (weight * n * power(Z, n - 1) - derivative(weight, _Z) * power(Z, n))
    return Moments(weight, [(-n * (n - 1) * body, n - 2)], field, rate, [n - 2])


def _moment(far: Far, moments: Moments, n: Term) -> Expansion:
    """|w * z^n| is at most 1 + w^2; and, where the coefficients do not fall by themselves, a numeral times z^n."""
    goal, general, w = far.goal.assuming(ge(as_term(_N))), moments.moment(as_term(_N)), moments.weight
    tight = far.precision > 1 and all(holds(goal.assuming(*_CLOSURE), ge(_BOUND, side * w)) for side in SIDES)
    cover = bind("Integral", _Z, 1 + w * w, 0, 1)
    scale = inverse(as_term(_N) + 1) if tight else ONE

    def side(sign: int) -> Step:
        if tight:
            return moments.integrated(goal, "stein>=", -sign * general, -_BOUND * scale * power(Z, as_term(_N) + 1))
        law = stored("moment-bound", w=sign * w, z=Z, n=as_term(_N))
        return replace(moments, signs=[*moments.signs, law]).integrated(goal, "stein>=", cover - sign * general, ZERO)

    def ball() -> Ball:
        radius, steps = _BOUND * scale if tight else cover, []
        for sign in SIDES:
            step, fact = side(sign), ge(radius, sign * general)
            step = combine(fact, (1, step), (1, equal(fact.term, step.fact.term, goal.context)))
            steps.append(far.discharge(infer("instance", step, [(_N, n)])))
        return Ball(moments.moment(n), substitute(radius, {_N: n}), tuple(steps))

    return far.bounded(moments.moment(n), ZERO, substitute(scale, {_N: n}), ball)


def _telescoped(far: Far, atom: Atom, k: Atom, moments: Moments) -> Step:
    """`atom - value = 0`, with moments in the value."""
    goal, (_, lower, upper), index = far.goal, atom.args, as_term(k)
    if lower.value is None:
        raise Stuck
    first = next(
        (lower + i for i in range(2, 9) if all(each.at({k: lower + i}).evident for each in map(ge, moments.margins))),
        None,
    )
    if first is None:
        raise Stuck
    primitive = total(c * moments.moment(n) for c, n in moments.pieces)
    inner, body = goal.assuming(ge(index, first)), body_at(atom, index)
    change = substitute(primitive, {k: index + 1}) - primitive
    step = moments.integrated(inner, "stein", change, moments.field)
    fact = eq(moments.scale * body, change)
    premise = combine(fact, (-1, step), (1, replace(inner, fact=eq(fact.term + step.fact.term), budget=1).solve()))
    whole = infer("telescope", [(moments.scale, atom)], k, first, upper, primitive, premise)
    # The integral that is left at the start is often that of the first terms' own fields.
    start = substitute(primitive, {k: first})
    earlier = [lower + i for i in range(int((first - lower).value or 0))]
    with suppress(Stuck, Disproved):
        fields = total(substitute(moments.field, {k: each}) for each in earlier)
        known = moments.integrated(goal, "stein", start, fields)
        whole = combine(eq(whole.fact.term - known.fact.term), (1, whole), (-1, known))
    signs = [infer("instance", each, [(_Z, ONE)]) for each in moments.signs]
    nonzero = cut(goal.context.assuming(*(each.fact for each in signs)).need(ne(moments.scale)), signs)
    return cut(isolated(goal.assuming(nonzero.fact), atom, moments.scale, whole), [nonzero])


def by_moments(far: Far, atom: Atom, k: Atom, setting: Setting) -> Expansion:
    """Of a Sum whose upper limit alone grows. `setting` is that of its index k."""
    body, upper = body_at(atom, as_term(k)), atom.args[2]
    methods = (_second_order, _first_order, _with_pole) if any(is_recurrent(each, k) for each in body.atoms) else ()
    moments = next(filter(None, (each(far.goal, setting, body, k) for each in methods)), None)
    if (moments := moments or (None if methods else _rational(far.goal, body, k))) is None:
        raise Stuck
    weight = substitute(moments.weight, {_Z: as_term(fresh(variable("real", "z"), *far.goal.terms))})
    equation = noted(
        _telescoped(far, atom, k, moments),
        lambda: f"The series telescopes, by the moments of {text(weight)} on [0, 1].",
    )
    ends = {atom_of(moments.moment(n)): n for _, e in moments.pieces for n in [substitute(e, {k: upper + 1})]}
    value = split(as_term(atom) - equation.fact.term, ends.__contains__)
    parts = [
        far.times(_moment(far, moments, ends[each[0]]), far.expand(c)) if each else far.expand(c)
        for each, c in value.items()
    ]
    return far.by_law(atom, equation, far.linear([(ONE, each) for each in parts]))
