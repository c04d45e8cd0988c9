"""Equations that simplify one call or one sum, where their side conditions can be shown."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ....kernel.algebra.logic import eq
from ....kernel.algebra.polynomial import ZERO, Atom, Term, as_term, product
from ....kernel.algebra.terms import (
    body_at,
    is_integer,
    only_atom,
    step,
    variable,
)
from ..algebra import factor
from ..discrete import piecewise_value
from ..library import lemma
from ..steps import Step, combine, infer, instance
from ..structure import is_inverse, offset, ordered, residue, slope, spelling
from . import linearity
from .known import (
    function_of,
    grouped,
    of_monomial,
    the_atom,
)

if TYPE_CHECKING:
    from .normal import Place

_MAX_WRITTEN_OUT = 12


def of_call(place: Place, atom: Atom) -> Step | None:
    head, args = atom.head, atom.args
    if head == "step":
        (u,) = args
        return place.use("step-one", u=u) or place.use("step-zero", u=u)
    if head == "floor":
        return piecewise_value(place.context, atom) if is_integer(args[0]) else None
    if head == "entry" and (code := only_atom(args[0])) and code.head == "Vec":
        i = variable("integer", "%i")
        return place.use("vec-entry", f=function_of([i], body_at(code, as_term(i))), n=code.args[1], m=args[1])
    if head == "pow" and place.theory.lowest and is_integer(args[1]):
        fixed = grouped(args[1], lambda x: str(x.name).startswith("%k")).get((), ZERO)
        if (spare := offset(fixed, place.theory.lowest.get((residue(fixed), fixed != args[1]), fixed)) or 0) > 0:
            values = {"b": args[0], "m": args[1] - spare, "n": as_term(spare)}
            return place.use("pow-add-natural", **values) or place.use("pow-add-integer", **values)
    if head == "pow" and (n := args[1].value) and n < 0 and n.denominator == 1:
        base, inner = args[0], only_atom(args[0])
        if n < -1:
            law = instance("pow-pow-integer", b=base, m=-1, n=-n)
            return combine(eq(-law.fact.term), (-1, law))
        if inner and is_inverse(inner):
            return instance("pow-pow-integer", b=inner.args[0], m=-1, n=-1)
        scale, parts = factor(base)
        if parts and parts[0][0] != base:
            rest = product(each ** (count - (each == parts[0][0])) for each, count in parts) * scale
            return instance("pow-product-integer", a=parts[0][0], b=rest, n=-1)
    if (symmetry := place.theory.symmetric.get((head, args[:-2]))) and _order(args[-2]) > _order(args[-1]):
        turned = place.instance(symmetry, dict(zip(symmetry.variables, args[-2:], strict=True)))
        return turned.step if turned else None
    return None


def shorter(place: Place, atom: Atom) -> Step | None:
    _, lower, upper = atom.args
    length, least = offset(upper, lower), place.theory.shortest.get(residue(upper), upper)
    if length is None and (empty := place.context.discharge(infer("empty", atom))):
        return empty
    if (length is not None and length < _MAX_WRITTEN_OUT) or 0 < (offset(upper, least) or 0) < _MAX_WRITTEN_OUT:
        return place.context.discharge(infer("empty" if (length or 0) < 0 else "last", atom))
    return None


def collapsed(place: Place, inner: Place, monomial: Term) -> Step | None:
    """A sum with the factor delta(k, m) is its term at m. At an end of the range, one of its two steps is 1."""
    k, (atoms,), law = inner.index, monomial.coefficients, lemma("sum-delta")
    for atom in ordered(each for each in atoms if each.head == "step") if law and inner.over.args else ():
        (u,), (lower, upper) = atom.args, inner.over.args
        if (rate := slope(u, k)) not in (1, -1) or not is_integer(m := as_term(k) - u * (rate or 1)):
            continue
        other = the_atom(step(-u))
        rest = of_monomial(each for each in atoms if each not in (atom, other))
        one = None if other in atoms else inner.use("step-one", u=-u)
        if law and (one or other in atoms):
            found = place.use(law, a=function_of([k], rest), m=m, lo=lower, hi=upper)
            if found and one:
                premise = combine(eq(monomial, monomial * as_term(other)), (-monomial, one))
                same = linearity.congruent(inner.over, k, monomial, premise, place.context)
                return combine(eq(same.fact.term + found.fact.term), (1, same), (1, found))
            if found:
                return found
    return None


def _order(index: Term) -> tuple[bool, str]:
    """Outer indices come first."""
    text = spelling(index)
    return "%k" in text, text
