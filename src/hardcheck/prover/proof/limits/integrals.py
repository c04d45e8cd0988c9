"""Closed forms of finite sums and integrals, with the antiderivatives that need atan, asin, erf or a logarithm."""

from collections.abc import Iterator
from dataclasses import replace
from math import isqrt

from ....kernel.algebra.logic import eq, ge, gt, ne
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term, product, total
from ....kernel.algebra.terms import PI, apply, bind, body_at, inverse, is_integer, power, root, substitute, variable
from ....kernel.identity.calculus import derivative
from ....kernel.identity.operators import mean_value
from ..algebra import factor, factors
from ..analysis.calculus import solved
from ..ansatz import Relation, find_relation
from ..binders import Opening, opening
from ..context import Stuck, Undecided
from ..goals import Goal
from ..normalform import equal, fractions
from ..rewriter import Rewriter, replace_inside
from ..steps import Step, combine, cut, infer, instance
from ..structure import deep_atoms, fresh, in_fixed_order, is_exponential, is_inverse, is_root, ordered
from .balls import exp
from .scale import atom_of, holds, log, split

_MAX_DEGREE = 4


def _quadratic(term: Term, t: Atom) -> tuple[Term, Term, Term] | None:
    parts = term.by_power(t)
    plain = max(parts, default=0) == 2 and not any(part.mentions([t]) for part in parts.values())
    return (parts[2], parts.get(1, ZERO), parts.get(0, ZERO)) if plain else None


def _candidates(goal: Goal, integrand: Term, t: Atom) -> Iterator[tuple[Term, Term]]:
    """Functions that an antiderivative may have, each after its derivative."""
    s, atoms = as_term(t), [atom for atom in deep_atoms(integrand) if t in atom.inside]
    yield from ((k * s ** (k - 1), s**k) for k in range(2, max(integrand.by_power(t), default=0) + 2))
    for atom in atoms:
        term, base = as_term(atom), atom.args[0]
        if atom.head in ("atan", "asin", "erf"):
            yield from ((derivative(each, t), each) for each in (term * s**k for k in range(4)))
            yield derivative(term * term, t), term * term
            extra = {"atan": log(1 + base * base), "asin": root(1 - base * base), "erf": exp(-base * base)}[atom.head]
            yield from ((derivative(each, t), each) for each in (extra, extra * s))
        elif atom.head == "log":
            yield derivative(term * term, t), term * term
        elif atom.head == "pow" and not atom.args[1].mentions([t]):
            exponent = atom.args[1]
            if is_integer(exponent) and exponent.value is not None:
                times = -int(exponent.value) * max(integrand.by_power(atom))
                for pole, count in factor(base)[1]:
                    yield from _of_pole(goal, pole, count * times, t) if pole.mentions([t]) else ()
            else:
                raised = (s**k * power(base, exponent + 1) for k in range(_MAX_DEGREE))
                yield from ((derivative(each, t), each) for each in raised)
                yield from _of_root(goal, base, t) if (exponent.value or 1).denominator == 2 else ()
            if is_root(atom) and not _quadratic(base, t):
                yield derivative(apply("atan", term), t), apply("atan", term)
        elif is_exponential(atom) and any(each.head == "pow" and atom in each.inside for each in atoms):
            yield derivative(apply("atan", term), t), apply("atan", term)
    for monomial in split(integrand, lambda atom: is_exponential(atom) and t in atom.inside):
        found = _quadratic(total(atom.args[1] for atom in monomial), t)
        if found and (rate := square_root(goal, -found[0])):
            shift = found[1] * inverse(rate) / 2
            scale = root(PI) * inverse(rate) * exp(found[2] + shift * shift) / 2
            yield Term({monomial: 1}), scale * apply("erf", rate * s - shift)


def square_root(goal: Goal, term: Term) -> Term | None:
    """One whose square is the term and that is not 0, with squares taken out. Raises Undecided if it may be 0."""
    scale, parts = factor(term)
    outside = product(each ** (count // 2) for each, count in parts)
    inside = product(each for each, count in parts if count % 2) * scale
    if not holds(goal, gt(inside)):
        return None
    goal.context.need(ne(outside))
    whole = isqrt(scale.numerator * scale.denominator) if inside.value else 0
    return outside * (as_term(whole) / scale.denominator if whole**2 == scale * scale.denominator**2 else root(inside))


def _of_pole(goal: Goal, q: Term, count: int, t: Atom) -> Iterator[tuple[Term, Term]]:
    """Partial fractions."""
    powers = [as_term(t) ** k for k in range(max(*q.by_power(t), 1))]
    yield from ((derivative(f, t), f) for j in range(1, count) for each in powers if (f := each * inverse(q) ** j))
    if sign := holds(goal, gt(q)) or holds(goal, gt(-q)):
        yield derivative(q, t) * inverse(q), log(sign.fact.term)
    if (found := _quadratic(q, t)) and (width := square_root(goal, 4 * found[0] * found[2] - found[1] ** 2)):
        yield inverse(q), 2 * apply("atan", derivative(q, t) * inverse(width)) * inverse(width)


def _of_root(goal: Goal, q: Term, t: Atom) -> Iterator[tuple[Term, Term]]:
    if found := _quadratic(q, t):
        (a, b, c), slope = found, derivative(q, t)
        if rate := square_root(goal, -a):
            sine = rate * (as_term(t) + b * inverse(a) / 2) * inverse(root(c - b * b * inverse(a) / 4))
            yield inverse(root(q)), apply("asin", sine) * inverse(rate)
        elif holds(goal, gt(a)):
            yield inverse(root(q)), log(2 * root(a) * root(q) + slope) * inverse(root(a))


def antiderivative(goal: Goal, body: Term, t: Atom, *ends: Term) -> Term:
    """A guess that holds between two ends, or past one."""
    tail = bind("Integral" if ends[1:] else "Tail", t, body, *ends)
    opened = opening(goal.instead(eq(tail)), atom_of(tail))
    if (relation := relation_for(goal, opened, opened.integrand(tail))) is None:
        raise Stuck
    return substitute(relation.fields[0], {opened.variables[0]: as_term(t)}) * inverse(relation.weights[0])


def unit_step(goal: Goal, k: Atom, primitive: Term) -> Step:
    """The goal is c + primitive(k + 1) - primitive(k) >= 0: show that c + primitive' is not negative in between."""
    t, index = fresh(variable("real", "t"), *goal.terms), as_term(k)
    c = goal.fact.term - substitute(primitive, {k: index + 1}) + primitive
    arguments = ">=", c * as_term(t) + substitute(primitive, {k: as_term(t)}), t, index, index + 1
    needs = (
        goal.instead(each.fact).assuming(*in_fixed_order(each.assumptions)) for each in mean_value(*arguments).needs
    )
    return infer("monotone", *arguments, [each.solve() for each in needs])


def by_integral(goal: Goal, atom: Atom, falls: int, above: bool) -> Step:
    """A bound on a sum whose terms fall (1) or rise (-1): the integral, plus the first term or the last."""
    (k,), (_, lower, upper), t = goal.bound_variables(["Sum"]), atom.args, variable("real", "%t")
    shift, sign = int(above == (falls > 0)), -1 if above else 1
    index, first, last = as_term(k), lower + shift, upper + shift - 1
    field = sign * substitute(antiderivative(goal, body_at(atom, as_term(t)), t, lower), {t: index - shift})
    need = ge(sign * body_at(atom, index), substitute(field, {k: index + 1}) - field)
    premise = unit_step(replace(goal.deeper(need, ge(index, first), ge(last, index)), budget=2), k, -field)
    return infer("telescope", [(sign * ONE, atom)], k, first, last, field, premise)


def relation_for(goal: Goal, opened: Opening, integrand: Term) -> Relation | None:
    """weights[0] * integrand is the difference or the derivative of fields[0]."""
    (t,), setting = opened.variables, opened.setting(goal)
    if t.head == "integer":
        return find_relation(setting, [integrand]) or find_relation(setting, [integrand], 1)
    known, inside = {ONE: as_term(t)}, replace(goal, context=setting.context)
    bases = (atom.args[0] for atom in ordered(integrand.atoms) if atom.head == "pow" and not is_integer(atom.args[1]))
    context = setting.context.assuming(*(gt(each) for each in bases if each.mentions([t]) and holds(inside, gt(each))))
    setting = replace(setting, context=context, extras=lambda _: list(known))
    relation = find_relation(setting, [integrand])
    if relation is None and (more := dict(_candidates(inside, integrand, t))):
        known.update(more)
        relation = find_relation(setting, [integrand])
    if (relation := relation or find_relation(setting, [integrand], 1)) is None:
        return None
    field = relation.fields[0] + total(weight * known[extra] for extra, weight in relation.extras.items())
    return Relation(relation.weights, [field], {})


def closed(goal: Goal, atom: Atom) -> Step:
    """`atom - value = 0`, for a Sum or an Integral. Raises Undecided for cases."""
    if atom.head == "Integral" and (step := _without_kinks(goal, atom)):
        return step
    opened = opening(goal, atom)
    key = (closed, atom, goal.context)
    if key not in goal.search.kept:
        goal.search.kept[key] = relation_for(goal, opened, opened.integrand(as_term(atom)))
    if (relation := goal.search.kept[key]) is None:
        raise Stuck
    (lead,) = relation.weights
    goal.context.need(ne(lead))
    return isolated(goal, atom, lead, opened.close(goal, lead * as_term(atom), relation))


def isolated(goal: Goal, atom: Atom, lead: Term, step: Step) -> Step:
    """`atom - value = 0`, from an equation in which the atom has the coefficient `lead`, which is not 0."""
    term, unit = as_term(atom), equal(lead * inverse(lead), ONE, goal.context)
    return combine(eq(term, (lead * term - step.fact.term) * inverse(lead)), (inverse(lead), step), (-term, unit))


def _without_kinks(goal: Goal, atom: Atom) -> Step | None:
    """Give a step its value if it has just one inside the range, and otherwise cut the range where it jumps."""
    (t,), (_, lower, upper) = goal.bound_variables(["Integral"]), atom.args
    s, body = as_term(t), body_at(atom, as_term(t))
    jump = next((each for each in deep_atoms(body) if each.head == "step" and t in each.inside), None)
    if jump is None:
        return None
    (edge,), inside = jump.args, goal.assuming(gt(s, lower), gt(upper, s))
    forward = goal.context.need(ge(upper, lower))
    for name, fact in (("step-one", ge(edge)), ("step-zero", gt(-edge))):
        if sign := holds(inside, fact):
            same = replace_inside(body, jump, cut(instance(name, u=edge), [sign]))
            return followed(goal, cut(congruent(atom, t, same), [forward]), atom)
    point = next(filter(None, (solved(each, t) for each in (edge, *factors(edge)))), None)
    point = ZERO if point is None and not substitute(edge, {t: ZERO}) else point
    if point is None:
        raise Stuck
    poles = [each for each in deep_atoms(point) if is_inverse(each)]
    point = substitute(point, {f: -inverse(-f.args[0]) for f in poles if goal.context.show(gt(-f.args[0]))})
    (point,), cuts = fractions([point], Rewriter(goal.context)), []
    for fact in (ge(point, lower), ge(upper, point)):
        if not (known := holds(goal, fact)):
            raise Stuck if holds(goal, fact.negated()) else Undecided(gt(fact.term))
        cuts.append(known)
    if point in (lower, upper):
        raise Stuck
    return followed(goal, cut(infer("split", atom, point), cuts), atom)


def congruent(atom: Atom, t: Atom, same: Step) -> Step:
    """From `body - other = 0` inside the range, that the sum or integral is that of the other body."""
    other = atom_of(bind(atom.head, t, body_at(atom, as_term(t)) - same.fact.term, *atom.args[1:]))
    return infer("stein", [(ONE, atom), (-ONE, other)], [t], [ZERO], ZERO, [same])


def followed(goal: Goal, equation: Step, atom: Atom) -> Step:
    """An equation for the atom, with closed forms for the other integrals in it."""
    others = [each for each in equation.fact.term.atoms if each.head == atom.head and each is not atom]
    parts = [(ONE, equation), *((-equation.fact.term.by_power(each)[1], closed(goal, each)) for each in others)]
    return combine(eq(total(weight * step.fact.term for weight, step in parts)), *parts)


def by_density(goal: Goal, atom: Atom) -> Step:
    """Write a Gaussian expectation as integrals over the half line."""
    if atom.head == "Normal":
        return infer("unfold", atom)
    (t,) = goal.bound_variables(["Tail"])
    law = instance("gaussian-density", f=bind("Lambda", t, body_at(atom, as_term(t))))
    return isolated(goal, atom, root(PI), law)
