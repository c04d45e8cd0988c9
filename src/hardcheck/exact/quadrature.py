"""Integrals with no closed form, by Arb's rigorous quadrature and bounds on the tails."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count, pairwise

from flint import acb, arb, ctx, fmpq

from . import balls, functions, terms
from .balls import Ball
from .calculus import coefficients, substitute
from .expansions import Expander
from .failures import NoValue, Unknown
from .regions import Cell, Region, Split, middle
from .terms import ONE, ZERO, Atom, Rational, Value, parts, term, variables

_MAX_PRECISION = 512
_STARTS = (4**2, 4**3, 4**5, 4**8, 4**12)
_SERIAL = count()


class Limit:
    """A number known only through its enclosures. It equals no other."""

    def __init__(self, enclose: Callable[[int], Ball]) -> None:
        self._enclose, self._serial = enclose, next(_SERIAL)
        self._known: dict[int, Ball] = {}

    def __repr__(self) -> str:
        return f"#{self._serial}"

    def __call__(self, precision: int) -> Ball:
        precision = min(precision, _MAX_PRECISION)
        if precision not in self._known:
            with ctx.workprec(precision + 16):
                self._known[precision] = self._enclose(precision)
        return self._known[precision]


def limit_value(enclose: Callable[[int], Ball]) -> Value:
    """A finite enclosure is the proof of convergence, so it is demanded before the number can cancel."""
    limit = Limit(enclose)
    if not limit(64).is_finite():
        raise Unknown("an integral or a series could not be enclosed")
    return terms.atom_power(Atom("limit", limit))


def enclosed_value(ball: Ball) -> Value:
    """A number of which no more is known than this ball."""
    return limit_value(lambda _: ball)


def enclosed(region: Region, integrand: Value) -> Value:
    """The integral over the last cell of `region`."""
    index, cell = len(region.cells) - 1, region.cells[-1]
    assert isinstance(cell, Cell)
    if (variables(integrand) | variables(cell.lower) | variables(cell.upper)) - {index}:
        raise Unknown("an integral has no closed form")
    try:
        return _regular(region, integrand, index, cell)
    except Unknown:
        return _improper(region, integrand, index, cell)


def with_tail(value: Value, starts: Sequence[int], summed: bool, head: Callable[[int, int], Ball]) -> Value:
    """A sum or an integral to infinity: `head` up to one of `starts`, at a precision, and an expansion from there."""

    def tail(start: int) -> Ball:
        try:
            found = Expander(start).tail(value, summed)
        except Unknown:
            return arb.nan()
        if found is None:
            raise NoValue(f"a divergent {'sum' if summed else 'integral'}")
        return found

    def enclose(precision: int) -> Ball:
        # Most claims are told by a few digits.
        for start in starts:
            if (rest := tail(start)).rad() < arb(2) ** -(10 if precision <= 64 else precision):
                break
        return head(start, precision) + rest if rest.is_finite() else rest

    return limit_value(enclose)


def _improper(region: Region, integrand: Value, index: int, cell: Cell) -> Value:
    """From the middle, each end is sent to infinity."""
    centre, t, result = middle(cell), terms.variable(index), ZERO
    for side, end in ((-1, cell.lower), (1, cell.upper)):
        if end is None:
            outwards = substitute(integrand, index, centre + side * (t - 1))
        else:
            inverse = terms.power(t, -ONE)
            outwards = substitute(integrand, index, end + (centre - end) * inverse)
            outwards *= side * (end - centre) * inverse * inverse
        result += with_tail(outwards, _STARTS, False, partial(_head, region, outwards)) if outwards != 0 else ZERO
    return result


def _head(region: Region, integrand: Value, end: int, precision: int) -> Ball:
    """From 1 to a power of 4."""
    cuts = [fmpq(4) ** k for k in range(end.bit_length() // 2 + 1)]
    return sum((_finite(region, integrand, *ends, min(precision, 160) // 2) for ends in pairwise(cuts)), arb(0))


def _regular(region: Region, integrand: Value, index: int, cell: Cell) -> Value:
    if cell.lower is not None and cell.upper is not None:
        return limit_value(lambda precision: _finite(region, integrand, cell.lower, cell.upper, precision))
    start = next((end for end in (cell.lower, cell.upper) if end is not None), ZERO)
    result = ZERO
    for side, end in ((-1, cell.lower), (1, cell.upper)):
        if end is None:
            outwards = substitute(integrand, index, start + side * terms.variable(index))
            result += _half_line(Region(region.deadline, region.cells[:-1]), outwards)
    return result


def _finite(region: Region, integrand: Value, lower: Value, upper: Value, precision: int) -> Ball:
    def function(point: Ball, analytic: bool) -> Ball:
        # An exception must not pass through Arb.
        return acb(arb.nan()) if region.is_late() else balls.complex_ball(integrand, point, analytic)

    tolerance = arb(2) ** -precision
    ends = balls.complex_ball(lower), balls.complex_ball(upper)
    if not all(function(end, False).is_finite() for end in ends):
        region.tick()
        return arb.nan()
    result = acb.integral(function, *ends, rel_tol=tolerance, abs_tol=tolerance, eval_limit=60 * precision).real
    region.tick()
    return result


def _half_line(outer: Region, integrand: Value) -> Value:
    """The integral from 0 to infinity."""
    region, _ = outer.enter(Cell(ONE, None))
    index = len(outer.cells)
    if all(atom.kind == "base" and coefficients(atom.argument, index) for atom in integrand.atoms if atom.variables):
        # An algebraic function: x = 1/t brings the tail to (0, 1).
        near, t = outer.enter(Cell(ZERO, ONE))
        return enclosed(near, integrand) + enclosed(near, _inverted(integrand, index, t))
    bounds = [_majorant(region, term(poly, monomial)) for monomial, poly in parts(integrand).items()]

    def enclose(precision: int) -> Ball:
        for end in (2**k for k in range(1, 12)):
            tail = arb(0)
            for size, linear, quadratic in bounds:
                # Past `end`, a concave exponent lies below its tangent there.
                slope = balls.complex_ball(linear + 2 * quadratic * end).real
                height = balls.complex_ball(size * terms.exp((linear + quadratic * end) * end)).real
                tail += height / -slope if slope < 0 else arb.nan()
            if tail < arb(2) ** -precision:
                return _finite(region, integrand, ZERO, fmpq(end), precision) + arb(0, tail.abs_upper())
        return arb.nan()

    return limit_value(enclose)


def _inverted(integrand: Value, index: int, t: Value) -> Value:
    """f(1/t)/t^2, for a sum of products of powers of polynomials, with the powers of t collected."""

    def reverse(polynomial: Value) -> tuple[Value, int]:
        found = coefficients(polynomial, index) or []
        return terms.total(c * terms.whole_power(t, k) for k, c in enumerate(reversed(found))), len(found) - 1

    summands = []
    for monomial, poly in parts(integrand).items():
        summand, degree = reverse(term(poly, (factor for factor in monomial if not factor[0].variables)))
        for atom, exponent in monomial:
            if atom.variables:
                base, order = reverse(atom.argument)
                summand, degree = summand * terms.power(base, exponent), degree + order * exponent
        summands.append(summand * terms.power(t, -fmpq(2) - degree))
    return terms.total(summands)


def _majorant(region: Region, value: Value) -> tuple[Value, Rational, Rational]:
    """(c, a, b) with b <= 0 and |value| <= c exp(a x + b x^2) for x > 1, the last cell of `region`."""
    index, bounds = len(region.cells) - 1, []
    for monomial, poly in parts(value).items():
        # x^k <= 4^k k! exp(x/4)
        size = sum((abs(c) * 4 ** int(sum(k)) * terms.factorial(int(sum(k))) for k, c in poly.terms()), ZERO)
        linear, quadratic = ZERO if poly.is_constant() else fmpq(1, 4), ZERO
        for atom, exponent in monomial:
            if not atom.variables:
                size *= _above(terms.atom_power(atom, exponent), absolute=True)
            elif atom.kind == "exp":
                polynomial = coefficients(atom.argument, index) or []
                constant, slope, curvature, *rest = [*polynomial, ZERO, ZERO, ZERO]
                if not polynomial or any(c != 0 for c in rest) or region.sign(curvature) > 0:
                    raise Unknown("the tail of an integral cannot be bounded")
                size *= terms.exp(constant)
                linear, quadratic = linear + _above(slope), quadratic + min(_above(curvature), ZERO)
            elif atom.kind not in functions.BOUNDED:
                c, a = _growth(region, atom, exponent)
                size, linear = size * terms.power(c, abs(exponent)), linear + a * abs(exponent)
        bounds.append((size, linear, quadratic))
    sizes, linears, quadratics = zip(*bounds, strict=True)
    return terms.total(sizes), max(linears), max(quadratics)


def _growth(region: Region, atom: Atom, exponent: Rational) -> tuple[Value, Rational]:
    """(c, a) with c exp(a x) above a base, the reciprocal of a base, or the size of a logarithm."""
    if atom.kind not in ("base", "log"):
        raise Unknown("the tail of an integral cannot be bounded")
    size, linear, _ = _majorant(region, atom.argument)
    if atom.kind == "base" and exponent > 0:
        return size, linear
    least = terms.constant_part(atom.argument)
    try:
        stays_above = least > 0 and region.sign(atom.argument - least) > 0
    except Split:
        stays_above = False
    if not stays_above:
        raise Unknown("the tail of an integral cannot be bounded")
    # |log u| <= u + 1/u
    return (1 / least, ZERO) if atom.kind == "base" else (size + 1 / least, max(linear, ZERO))


def _above(value: Value, absolute: bool = False) -> Rational:
    """A rational at or just above a number, or its absolute value."""
    near = balls.approximation(value, 32)
    return (abs(near) if absolute else near) + (fmpq(1, 2**32) if isinstance(value, terms.Term) else 0)
