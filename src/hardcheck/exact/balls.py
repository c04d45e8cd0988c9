"""Rigorous enclosures of values, by Arb's ball arithmetic."""

from operator import methodcaller
from typing import Any, TypeAlias

from flint import acb, arb, ctx, fmpq

from hardcheck.functions.table import ENTRIES

from . import functions
from .calculus import nested_atoms
from .failures import Undecided, Unknown
from .terms import Atom, Polynomial, Rational, Term, Value, variable

Ball: TypeAlias = Any  # flint.arb or flint.acb

_MAX_PRECISION = 2**17
_NAN = acb(arb.nan(), arb.nan())


def ball(value: Value, precision: int) -> Ball:
    """A real ball around a value with no variables."""
    with ctx.workprec(precision):
        return complex_ball(value).real


def complex_ball(value: Value, point: Ball = None, analytic: bool = False) -> Ball:
    """At the working precision, with `point` for the value's one variable.

    With `analytic`, the ball is finite only if the value is holomorphic on `point`, as `acb.integral` requires.
    """
    if not isinstance(value, Term):
        return acb(value)
    atoms = {atom: _atom(atom, point, analytic) for atom in value.atoms}
    result = acb(0)
    for monomial, poly in value.parts.items():
        product = _polynomial(poly, point)
        for atom, exponent in monomial:
            product *= atoms[atom] ** exponent.p if exponent.q == 1 else atoms[atom].pow(acb(exponent), analytic)
        result += product
    return result


def _polynomial(poly: Polynomial, point: Ball) -> Ball:
    if poly.is_constant():
        return acb(poly.leading_coefficient())
    return sum((coefficient * point ** sum(exponents) for exponents, coefficient in poly.terms()), acb(0))


def _atom(atom: Atom, point: Ball, analytic: bool) -> Ball:
    match atom.kind:
        case "pi":
            return acb.pi()
        case "root":
            return acb(real_roots(atom.argument[0])[atom.argument[1]])
        case "limit":
            return acb(atom.argument(ctx.prec))
    inner = complex_ball(atom.argument, point, analytic)
    if not inner.is_finite():
        return _NAN
    if atom.kind in ("radix", "base", "group"):
        return inner
    if atom.kind == "log":
        return inner.log(analytic)
    function = methodcaller(ENTRIES[atom.kind].arb)
    if not (analytic and atom.variables and ENTRIES[atom.kind].inverts):
        return function(inner)
    # Arb does not mind an inverse's branch cuts. Its continuation from the real line is bounded by its derivative.
    centre = acb(inner.real.mid())
    slope = complex_ball(functions.slope(atom.kind, variable(0)), inner.union(centre), analytic)
    return function(centre) + slope * (inner - centre)


def real_roots(poly: Any) -> list[Ball]:
    """Disjoint balls around the real roots of an fmpq_poly, in increasing order."""
    return sorted((root.real for root, _ in poly.complex_roots() if root.imag.is_zero()), key=lambda root: root.mid())


def _precisions(value: Term) -> list[int]:
    """Up to well past the size of the numbers in `value`, which bounds what cancellation or a tiny term can hide."""
    atoms = nested_atoms(value)
    if any(atom.kind == "limit" for atom in atoms):
        return [64, 160]
    inside = [value, *(atom.argument for atom in atoms if isinstance(atom.argument, Term | fmpq))]
    numbers = [
        number
        for part in inside
        for number in ([p.leading_coefficient() for p in part.parts.values()] if isinstance(part, Term) else [part])
    ]
    top = min(512 + 4 * max(number.height_bits() for number in numbers), _MAX_PRECISION)
    return [precision for precision in (64, 256, 4096) if precision < top] + [top]


def closed_sign(value: Term) -> int:
    """The sign of a value with no variables. Raises Undecided if it cannot be told from 0."""
    for precision in _precisions(value):
        enclosure = ball(value, precision)
        if enclosure > 0 or enclosure < 0:
            return 1 if enclosure > 0 else -1
    size = enclosure.abs_upper()
    if not size < arb(10) ** -12:
        raise Unknown("a number cannot be computed precisely enough")
    mantissa, exponent = size.man_exp()
    raise Undecided(int(min(-(exponent + mantissa.bit_length()), precision)) * 3 // 10)


def approximation(value: Value, places: int = 64) -> Rational:
    """A rational within 2^-places of a value with no variables."""
    if not isinstance(value, Term):
        return value
    precision = places + 64
    while precision <= _MAX_PRECISION:
        enclosure = ball(value, precision)
        if enclosure.abs_upper() < arb(2) ** -places:
            return fmpq(0)
        if (
            enclosure.is_finite()
            and enclosure.rad() < arb(2) ** -places
            and enclosure.abs_upper() < arb(2) ** precision
        ):
            mantissa, exponent = enclosure.mid().man_exp()
            return mantissa * fmpq(2) ** int(exponent)
        precision *= 4
    raise Unknown("a number cannot be computed precisely enough")
