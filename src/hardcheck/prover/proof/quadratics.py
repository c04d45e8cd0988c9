"""What a witness must meet when its function or matrix is given: quadratic forms in a few entries, and their roots."""

from fractions import Fraction

from ...kernel.algebra.logic import Fact
from ...kernel.algebra.polynomial import ZERO, Atom, as_term
from ...kernel.functions import term_of
from . import quantifiers
from .context import Stuck
from .goals import Goal
from .library import lemma
from .steps import Step, combine, cut, instance
from .structure import is_root, monomials, ordered


def prove(goal: Goal) -> Step:
    """By these means if they apply, and else by the whole search."""
    try:
        return _plainly(goal)
    except Stuck:
        return goal.solve()


def _plainly(goal: Goal) -> Step:
    if quantifiers.universal(goal.fact):
        return quantifiers.introduce(goal, _plainly)
    if goal.fact.op != ">=":
        raise Stuck
    roots = [(c, atom) for c, part in monomials(goal.fact.term) for atom in part.atoms if is_root(atom) and c > 0]
    return _by_lengths(goal.fact, *roots[0]) if len(roots) == 1 else _by_squares(goal.fact)


def _by_squares(fact: Fact) -> Step:
    """Completes the square in one atom after another."""
    rest, parts = fact.term, []
    while rest.value is None:
        powers = rest.by_power(x := ordered(rest.atoms)[0])
        if max(powers) != 2 or (weight := powers[2].value) is None or weight <= 0:
            raise Stuck
        base = as_term(x) + powers.get(1, ZERO) / (2 * weight)
        rest -= weight * base * base
        parts.append((weight, instance("square", u=base)))
    if rest.value < 0:
        raise Stuck
    return combine(fact, *parts)


def _by_lengths(fact: Fact, scale: Fraction, root: Atom) -> Step:
    """`scale` times `root` is at least a multiple of another root, or of an absolute value."""
    smaller = scale * as_term(root) - fact.term
    for atom in ordered(smaller.atoms):
        inner = atom.args[0] if atom.args else ZERO
        name, size = ("root-below-root", as_term(atom)) if is_root(atom) else ("size-below-root", term_of("abs", inner))
        for c in {c / d for c, x in monomials(smaller) for d, y in monomials(size) if x == y and c * d > 0}:
            if smaller == c * size and (known := lemma(name)):
                step = instance(known, a=scale / c, u=root.args[0], v=inner)
                return combine(fact, (c, cut(step, map(_by_squares, step.sequent.assumptions))))
    raise Stuck
