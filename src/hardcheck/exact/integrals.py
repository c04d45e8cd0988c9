"""Integrals and expectations: in closed form where a rule applies, and otherwise as rigorous enclosures."""

from collections.abc import Callable
from functools import cache

from flint import fmpq

from . import families, functions, quadrature, terms
from .calculus import coefficients, derivative, horner, nested_atoms, separate, substitute
from .failures import NoValue, Unknown
from .regions import Cell, Region
from .terms import HALF, ONE, PI, ZERO, Monomial, Rational, Value, parts, term, total, variables

Integrand = Callable[[Region, Value], Value]


class _Divergent(Exception):
    """The integral of one part of the integrand diverges."""


def require_value(body: Integrand, region: Region, point: Value) -> None:
    """A gap at a single point may or may not count against an integral, so it leaves the integral unknown."""
    try:
        body(region, point)
    except NoValue as error:
        raise Unknown(f"an integrand has no value at one point: {error}") from None


def integrate(region: Region, body: Integrand, cell: Cell) -> Value:
    return _piecewise(region, body, cell, list(region.cut(cell, body)), lambda inner, x: ONE)


def _piecewise(
    region: Region, body: Integrand, cell: Cell, pieces: list[tuple[Cell, Value]], density: Integrand
) -> Value:
    results, doubt = [], None
    for piece, formula in pieces:
        inner, x = region.enter(piece)
        try:
            results.append(_Piece(region, inner, piece).integral(formula * density(inner, x)))
        except Unknown as error:
            doubt = error  # Another piece may still diverge.
    if doubt:
        raise doubt
    for piece, _ in pieces:
        if piece.lower is not cell.lower:
            require_value(body, region, piece.lower)
    return total(results)


def expectation(region: Region, body: Integrand, law: str, d: int) -> Value:
    """The mean of `body` under the standard normal law, SphereCoord(d) or Chi(d)."""
    support = {"Normal": Cell(None, None), "SphereCoord": Cell(-ONE, ONE), "Chi": Cell(ZERO, None)}[law]
    pieces = list(region.cut(support, body))
    if len(pieces) == 1 and (polynomial := coefficients(pieces[0][1], len(region.cells))) is not None:
        return total(c * _moment(law, d, k) for k, c in enumerate(polynomial) if c != 0)

    def density(inner: Region, x: Value) -> Value:
        if law == "SphereCoord":
            return inner.power(1 - x * x, fmpq(d - 3, 2)) * terms.power(_beta(HALF, fmpq(d - 1, 2)), -ONE)
        bell = terms.exp(-x * x / 2)
        if law == "Normal":
            return bell * terms.power(2 * PI, -HALF)
        scale = terms.power(fmpq(2), fmpq(d - 2, 2)) * terms.gamma(fmpq(d, 2))
        return bell * terms.whole_power(x, d - 1) * terms.power(scale, -ONE)

    return _piecewise(region, body, support, pieces, density)


def _moment(law: str, d: int, k: int) -> Value:
    if law == "Chi":
        odd = terms.gamma(fmpq(d + 1, 2)) * terms.power(terms.gamma(fmpq(d, 2)), -ONE) if k % 2 else ONE
        return odd * terms.power(fmpq(2), fmpq(k, 2)) * terms.rising(fmpq(d + k % 2, 2), k // 2)
    if k % 2:
        return ZERO
    return (
        _gaussian_moment(k)
        if law == "Normal"
        else _gaussian_moment(k) / terms.rising(fmpq(d, 2), k // 2) / 2 ** (k // 2)
    )


def _gaussian_moment(k: int) -> Rational:
    return families.double_factorial(k - 1)


def binomial_mean(region: Region, body: Integrand, trials: int, p: Value) -> Value:
    if region.sign(p) < 0 or region.sign(p - 1) > 0:
        raise NoValue("a probability outside [0, 1]")
    result = ZERO
    for k in range(trials + 1):
        region.tick()
        weight = families.binomial(fmpq(trials), k) * terms.whole_power(p, k) * terms.whole_power(1 - p, trials - k)
        if (k and not region.sign(p)) or (k < trials and not region.sign(1 - p)):
            require_value(body, region, fmpq(k))
        else:
            result += weight * body(region, fmpq(k))
    return result


def require_integrable(region: Region, value: Value, first: int) -> None:
    """Averaging over one variable at a time needs an absolutely integrable value, in the variables from `first` on."""
    for monomial in parts(value):
        for atom, exponent in monomial:
            if max(atom.variables, default=-1) < first or atom.kind in functions.BOUNDED:
                continue
            if atom.kind == "base" and exponent > 0 and all(a.kind == "base" for a in nested_atoms(atom.argument)):
                require_integrable(region, atom.argument, first)
                continue
            slopes = [derivative(atom.argument, index) for index in atom.variables if index >= first]
            linear = all(max(variables(slope), default=-1) < first for slope in slopes)
            if atom.kind != "exp" or not (linear or region.sign(atom.argument) < 0):
                raise Unknown("an expectation over several variables may diverge")


def _beta(a: Rational, b: Rational) -> Value:
    return terms.gamma(a) * terms.gamma(b) * terms.power(terms.gamma(a + b), -ONE)


class _Piece:
    """Integration over one cell, on which the integrand is smooth. `inner` is `region` with that cell."""

    def __init__(self, region: Region, inner: Region, cell: Cell) -> None:
        self.region, self.inner, self.cell = region, inner, cell
        self.index = len(region.cells)
        self.x = terms.variable(self.index)

    def integral(self, integrand: Value) -> Value:
        groups: dict[Monomial, list[Value]] = {}
        for monomial, poly in parts(integrand).items():
            fixed, moving = separate(monomial, self.index)
            groups.setdefault(moving, []).append(term(poly, fixed))
        results, divergent, other = [], 0, ZERO
        for moving, summands in groups.items():
            self.region.tick()
            try:
                closed = self._closed_form(total(summands), moving)
            except _Divergent:
                divergent, closed = divergent + 1, None
            if closed is None:
                other += total(summands) * term(terms.RING.constant(1), moving)
            else:
                results.append(closed)
        # Two parts without a closed form might diverge in ways that cancel.
        if divergent == 1 and len(results) == len(groups) - 1:
            raise NoValue("a divergent integral")
        return total(results) + (quadrature.enclosed(self.inner, other) if other != 0 else ZERO)

    def _closed_form(self, factor: Value, moving: Monomial) -> Value | None:
        """The integral of the polynomial `factor` times the atoms `moving`, if a rule gives it."""
        if (as_power := self._as_power(moving)) is not None:
            scale, line, exponent = as_power
            return self._power_rule(factor * scale, line, exponent)
        shapes: dict[str, list[tuple[list[Value], Rational]]] = {}
        for atom, exponent in moving:
            polynomial = coefficients(atom.argument, self.index)
            if polynomial is None or len(polynomial) > (3 if atom.kind == "exp" else 2):
                return None
            shapes.setdefault(atom.kind, []).append((polynomial, exponent))
        bases, wave = shapes.pop("base", []), ZERO
        if "sin" in shapes or "cos" in shapes:
            wave = (
                horner(shapes.pop("cos")[0][0], self.x)
                if "cos" in shapes
                else horner(shapes.pop("sin")[0][0], self.x) - PI / 2
            )
        growth = shapes.pop("exp", [([ZERO], ONE)])[0][0]
        if list(shapes) == ["log"] and len(moving) == 1 and shapes["log"][0][1] == 1:
            return self._power_rule(factor, shapes["log"][0][0], ZERO, logarithm=True)
        if shapes or (bases and wave != 0):
            return None
        if len(growth) == 1 and wave == 0:
            if len(bases) == 2:
                return self._beta_rule(factor, bases)
            return self._power_rule(factor, *(bases[0] if bases else ([ZERO, ONE], ZERO))) if len(bases) < 2 else None
        if bases:
            return self._gamma_rule(factor, growth, *bases[0]) if len(bases) == 1 else None
        return self._gaussian_rule(factor, growth, wave) if len(growth) == 3 else self._parts_rule(factor, growth, wave)

    def _as_power(self, moving: Monomial) -> tuple[Value, list[Value], Value] | None:
        """(c, u, e) if `moving` is c u^e for a linear u and an exponent that is not rational: exp(e log u + ...)."""
        logarithms = [a for atom, _ in moving for a in nested_atoms(atom.argument) if self.index in a.variables]
        if [atom.kind for atom in logarithms] != ["log"]:
            return None
        u = logarithms[0].argument
        line = coefficients(u, self.index)
        if line is None or len(line) != 2 or any(atom.kind not in ("exp", "base") for atom, _ in moving):
            return None
        whole = terms.log(term(terms.RING.constant(1), moving))
        factor = (logarithms[0], ONE)
        exponent = total(term(p, monomial - {factor}) for monomial, p in parts(whole).items() if factor in monomial)
        rest = whole - exponent * terms.atom_power(logarithms[0])
        return None if self.index in variables(rest) | variables(exponent) else (terms.exp(rest), line, exponent)

    def _at(self, value: Value, point: Value) -> Value:
        return substitute(value, self.index, point)

    def _in_terms_of(self, factor: Value, line: list[Value]) -> list[Value]:
        """The coefficients of `factor` dx, as a polynomial in u = line[0] + line[1] x, times du."""
        if not self.region.sign(line[1]):
            raise Unknown("a substitution is degenerate")
        scale = self.region.power(line[1], -ONE)
        return coefficients(self._at(factor, (self.x - line[0]) * scale) * scale, self.index) or []

    def _power_rule(self, factor: Value, line: list[Value], exponent: Value, logarithm: bool = False) -> Value:
        """A polynomial times u^exponent or log(u), for linear u. Distinct powers cannot cancel at 0 or at infinity."""
        region, summands = self.region, []
        for k, c in enumerate(self._in_terms_of(factor, line)):
            raised = exponent + k + 1
            for side, end in ((-1, self.cell.lower), (1, self.cell.upper)) if c != 0 else ():
                u = None if end is None else horner(line, end)
                if u is None or ((exponent != 0 or logarithm) and not region.sign(u)):
                    if region.sign(raised) != (-1 if u is None else 1) and region.sign(c):
                        raise _Divergent
                elif not region.sign(raised):
                    summands.append(side * c * region.log(u))
                else:
                    extra = region.log(u) - 1 / raised if logarithm else ONE
                    summands.append(side * c * region.divide(region.power(u, raised), raised) * extra)
        return total(summands)

    def _beta_rule(self, factor: Value, bases: list[tuple[list[Value], Rational]]) -> Value | None:
        """A polynomial times powers of the distances to both ends, or to -1 and 1 on half of that interval."""
        lower, upper = self.cell.lower, self.cell.upper
        if lower is None or upper is None or min(exponent for _, exponent in bases) <= -1:
            return None
        (first, a), (second, b) = sorted(bases, key=lambda base: -self.region.sign(base[0][1]))
        if horner(first, lower) == 0 and horner(second, upper) == 0:
            scale = self.region.power(horner(first, upper), a) * self.region.power(horner(second, lower), b)
            unit = coefficients(self._at(factor, lower + self.x * (upper - lower)), self.index) or []
            return scale * (upper - lower) * total(c * _beta(a + k + 1, b + 1) for k, c in enumerate(unit) if c != 0)
        if (first, second, a) == ([1, 1], [1, -1], b) and [lower, upper] in ([0, 1], [-1, 0]):
            half = coefficients(self._at(factor, self.x * (lower + upper)), self.index) or []
            return total(c * _beta(fmpq(k + 1, 2), a + 1) / 2 for k, c in enumerate(half) if c != 0)
        return None

    def _gamma_rule(self, factor: Value, growth: list[Value], line: list[Value], exponent: Rational) -> Value | None:
        """A polynomial times u^exponent exp(c - a u) or exp(c - a u^2), as u runs from 0 to infinity."""
        ends = [end for end in (self.cell.lower, self.cell.upper) if end is not None]
        if len(ends) != 1 or horner(line, ends[0]) != 0:
            return None
        constant, *middle, top = (
            coefficients(self._at(horner(growth, self.x), self.region.divide(self.x - line[0], line[1])), self.index)
            or []
        )
        if any(c != 0 for c in middle) or self.region.sign(top) >= 0:
            return None
        summands, order = [], len(middle) + 1
        for k, c in enumerate(self._in_terms_of(factor, line)):
            shape = (exponent + k + 1) / order
            if shape > 0 and c != 0:
                self.region.tick()
                summands.append(c * terms.gamma(shape) * self.region.power(-top, -shape))
            elif shape <= 0 and self.region.sign(c):
                raise _Divergent
        return total(summands) * terms.exp(constant) * self.region.sign(line[1]) / order

    def _parts_rule(self, factor: Value, growth: list[Value], wave: Value) -> Value | None:
        """A polynomial times exp(linear) cos(linear), by repeated integration by parts."""
        exponent = horner(growth, self.x)
        a, b = derivative(exponent, self.index), derivative(wave, self.index)
        if not (self.region.sign(a) or self.region.sign(b)):
            return None
        inverse_norm = self.region.power(a * a + b * b, -ONE) if wave != 0 else ZERO
        real, imaginary = (a * inverse_norm, -b * inverse_norm) if wave != 0 else (self.region.power(a, -ONE), ZERO)
        p, q, antiderivative, remaining = real, imaginary, ZERO, factor
        while remaining != 0:
            self.region.tick()
            antiderivative += remaining * (p * terms.cos(wave) - q * terms.sin(wave))
            remaining, p, q = -derivative(remaining, self.index), p * real - q * imaginary, p * imaginary + q * real
        return self._across(antiderivative * terms.exp(exponent), factor, lambda side: self.region.sign(a) == -side)

    def _across(self, antiderivative: Value, factor: Value, decays: Callable[[int], bool]) -> Value:
        result = ZERO
        for side, end in ((-1, self.cell.lower), (1, self.cell.upper)):
            if end is not None:
                result += side * self._at(antiderivative, end)
            elif not decays(side):
                if any(self.region.sign(c) for c in coefficients(factor, self.index) or []):
                    raise _Divergent
                raise Unknown("an integrand vanishes in disguise")
        return result

    def _gaussian_rule(self, factor: Value, growth: list[Value], wave: Value) -> Value | None:
        """A polynomial times exp(quadratic), and on the whole line also times cos(linear)."""
        region, ends = self.region, (self.cell.lower, self.cell.upper)
        if (curvature := region.sign(growth[2])) >= 0:
            return self._across(ZERO, factor, lambda side: False) if curvature and None in ends else None
        if wave != 0 and ends != (None, None):
            return None
        variance = region.divide(-HALF, growth[2])
        mean, exponent = growth[1] * variance, horner(growth, self.x)
        centred = coefficients(self._at(factor, self.x + mean), self.index) or []
        mass = region.power(2 * PI * variance, HALF) * terms.exp(self._at(exponent, mean))
        if wave != 0:
            # Under Normal(0, v), the mean of y^k exp(iby) is i^k m_k exp(-v b^2/2), with m_k by Stein's identity.
            b, phase = derivative(wave, self.index), self._at(wave, mean)

            @cache
            def m(k: int) -> Value:
                return variance * (b * m(k - 1) - (k - 1) * m(k - 2)) if k > 0 else fmpq(k + 1)

            summands = (c * m(k) * terms.cos(phase + PI * fmpq(k, 2)) for k, c in enumerate(centred))
            return total(summands) * mass * terms.exp(-variance * b * b / 2)
        # Write the polynomial as g' - y g/v + constant, from the top degree down.
        g = [ZERO] * (len(centred) + 2)
        for k in range(len(centred) - 1, 0, -1):
            g[k - 1] = variance * ((k + 1) * g[k + 1] - centred[k])
        boundary = self._across(horner(g, self.x - mean) * terms.exp(exponent), factor, lambda side: True)
        low, high = (
            fmpq(side) if end is None else functions.apply("erf", (end - mean) * region.power(2 * variance, -HALF))
            for side, end in zip((-1, 1), ends, strict=True)
        )
        return boundary + (centred[0] - g[1]) * mass * (high - low) / 2
