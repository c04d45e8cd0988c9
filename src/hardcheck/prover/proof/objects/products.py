"""The laws of the functions in sight, and products of facts."""

from __future__ import annotations

from collections import Counter
from itertools import combinations, islice

from ....kernel.algebra.logic import ge, gt
from ....kernel.algebra.polynomial import ZERO, Monomial, Term, as_term
from ..steps import Step, instance
from ..structure import is_root, ordered
from . import numbers
from .known import Known, is_object, is_plain, of_monomial
from .pool import Pool

_MAX_PRODUCTS = 150
_MAX_FACTORS = 8
_MAX_VECTORS = 12


def of_numbers(pool: Pool) -> None:
    calls = (atom for outer in pool.nest for term in outer.targets for atom in ordered(term.atoms) if atom.args)
    others = list(dict.fromkeys((*calls, *(atom for outer in pool.nest for atom in outer.atoms))))
    for atom in pool.atoms:
        if is_object(atom) and (not pool.outer or pool.place.index in atom.inside):
            for known in numbers.roots_of_bounds(pool.place, atom, pool.given):
                pool.add(known, given=True)
            for known in numbers.about(pool.place, atom, others):
                pool.add(known, seen=atom.head != "pow" or pool.effort > 0)
    of_bounds(pool, seen=pool.effort > 0)


def of_bounds(pool: Pool, seen: bool) -> None:
    for known in [each for each in pool.given if pool.is_new("bound", each)]:
        for each in (*numbers.consequences(pool.place, known), *numbers.divided(pool.place, known, pool.atoms)):
            pool.add(each, seen=seen or not any(map(is_root, known.term.atoms)), given=True)


def of_squares(pool: Pool) -> None:
    """Complete the square of a sum that stands squared in a fact."""
    found: dict[Term, None] = {}
    for known in pool.facts.values():
        for atom in (atom for atom in ordered(known.term.atoms) if atom.head == "Sum" and atom in pool.atoms):
            if (
                max(parts := known.term.by_power(atom)) == 2
                and is_plain(parts[2])
                and is_plain(linear := parts.get(1, ZERO))
            ):
                found.update({c * parts[2] * as_term(atom) + linear: None for c in (1, 2)})
    for u in islice(found, _MAX_VECTORS):
        pool.add(Known.by(instance("square", u=u)), seen=False)


def _sign(pool: Pool, monomial: Monomial) -> Known | None:
    """That the monomial is at least 0, from the signs of its atoms."""
    known = Known.by(pool.place.context.need(gt(1)))
    for atom, degree in Counter(monomial).items():
        term = as_term(atom)
        if shown := pool.place.show(gt(term)) or (pool.place.show(ge(term)) if degree % 2 else None):
            factors = [Known.by(shown)] * degree
        elif ge(term) in pool.facts:
            factors = [pool.facts[ge(term)]] * degree
        elif degree % 2:
            return None
        else:
            factors = [Known.by(instance("square", u=term))] * (degree // 2)
        for each in factors:
            known = known.times(each)
    return known


def multiply(pool: Pool) -> None:
    """Products of facts with monomials and with each other, where they give monomials in sight."""
    for monomial in list(pool.monomials):
        if sign := _sign(pool, monomial):
            pool.add(sign, seen=False)
    small = [
        each for each in pool.facts.values() if len(each.term.coefficients) <= 4 * _MAX_FACTORS and each.fact.op != "!="
    ]
    rows = {known: pool.monomials_of(known.term) for known in sorted(small, key=lambda each: each not in pool.given)}
    found: list[Known] = []
    for _ in range(2):
        for whole in [each for each in pool.monomials if len(each) > 1 and pool.is_new("divided", each)]:
            for known, parts in rows.items():
                for rest in dict.fromkeys(filter(None, (_without(whole, part) for part in parts))):
                    weight = Known(ge(of_monomial(rest)), _never) if known.fact.op == "=" else _sign(pool, rest)
                    if weight and len(parts) <= _MAX_FACTORS * (2 if pool.outer else 1) and len(found) < _MAX_PRODUCTS:
                        found.append(known.times(weight))
                        pool.add(found[-1], seen=known in pool.given or len(parts) < 3)
    bounds = [known for known, parts in rows.items() if len(parts) <= 3 and (known in pool.given or pool.effort)]
    bounds += [known for known, parts in rows.items() if len(parts) == 1 and known not in bounds]
    for one, other in islice(combinations(bounds, 2), 4 * _MAX_PRODUCTS):
        if rows[one] and rows[other] and pool.in_sight(pool.place.normal(one.term * other.term).value):
            pool.add(one.times(other), seen=False)


def _never() -> Step:
    raise AssertionError("the multiplier of an equation needs no sign")


def _without(whole: Monomial, part: Monomial) -> Monomial | None:
    rest = list(whole)
    for atom in part:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)
