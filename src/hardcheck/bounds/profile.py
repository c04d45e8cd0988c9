"""A function of one Gaussian variable, and its correlations with the Hermite polynomials."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cache

from flint import arb, fmpq

from hardcheck.exact import families, integrals, terms
from hardcheck.exact.calculus import coefficients, derivative, numerator
from hardcheck.exact.evaluate import Scope
from hardcheck.exact.failures import Unknown
from hardcheck.exact.integrals import Integrand
from hardcheck.exact.regions import Cell, Region, Split
from hardcheck.exact.terms import Value
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Call, Expr, Relation, children, free_variables, walk
from hardcheck.runtime.errors import InputError

from .reals import Real, to_fmpq

MAX_DEGREE = 200
_WINDOW = 20


def as_function(node: Expr, variable: str) -> Integrand:
    """Every coefficient asks for the same formulas on the same intervals, so they are kept, as are the cuts."""
    formulas: dict[str, Value | Split] = {}

    def function(region: Region, x: Value) -> Value:
        key = repr((region.cells, x))
        if key not in formulas:
            try:
                formulas[key] = Scope(region, {variable: x}, {}).value(node)
            except Split as split:
                formulas[key] = split
        if isinstance(formula := formulas[key], Split):
            raise formula.with_traceback(None)
        return formula

    return function


def pieces(function: Integrand) -> list[tuple[Cell, Value]]:
    """The intervals on which a function has one formula."""
    return list(Region(math.inf).cut(Cell(None, None), function))


def polynomial_degree(function: Integrand) -> int | None:
    """None unless the function is one polynomial on the whole line."""
    first, *others = (formula for _, formula in pieces(function))
    polynomial = coefficients(first, 0) if all(formula == first for formula in others) else None
    if polynomial and len(polynomial) - 1 > MAX_DEGREE:
        raise InputError(f"the degree {len(polynomial) - 1:,} is past the limit of {MAX_DEGREE}")
    return len(polynomial) - 1 if polynomial else None


class Profile:
    """f(G) for a standard normal G, where f is `node` at `scale` times its argument.

    A function with infinitely many pieces, such as floor(x), is cut off at |G| = _WINDOW. It must grow no faster than
    a polynomial, and every answer is then widened by a bound on what the tails can add.
    """

    def __init__(self, node: Expr, variable: str, scale: Value = terms.ONE) -> None:
        whole = as_function(node, variable)
        self._node, self._variable = node, variable
        self._function: Integrand = lambda region, x: whole(region, x * scale)
        self._growth: tuple[Fraction, int] | None = None
        try:
            self.pieces = pieces(self._function)
        except Unknown:
            _refuse_poles(node, variable)
            if (growth := _growth(node, variable)) is None:
                raise
            self._growth = growth[0] * max(Fraction(1), Real(scale).upper) ** growth[1], growth[1]
            inside = Region(math.inf).cut(Cell(fmpq(-_WINDOW), fmpq(_WINDOW)), self._function)
            self.pieces = [*inside, (Cell(fmpq(_WINDOW), None), terms.ZERO)]
        self.degree = None if self._growth else polynomial_degree(self._function)

    def _part(self, power: int, parity: int) -> Integrand:
        """The even or the odd part of f^power."""

        def part(region: Region, x: Value) -> Value:
            here, opposite = (terms.whole_power(self._function(region, point), power) for point in (x, -x))
            return _undisguised(region, (here + opposite * (-1) ** parity) / 2)

        return part

    def lacks(self, parity: int) -> bool:
        """Whether the even or the odd part is proved to vanish."""
        if self._growth:
            return parity == 1 and _is_even(self._node, self._variable)
        return all(formula == 0 for _, formula in pieces(self._part(1, parity)))

    def correlation(self, power: int, k: int) -> Real:
        """E[f(G)^power He_k(G)]. Only one part of f^power counts, and what cancels in it is exactly zero."""
        if self._growth and self.lacks(k % 2):
            return Real()
        part = self._part(power, k % 2)
        return self._mean(lambda region, x: part(region, x) * hermite(k)) + self._tails(power, k)

    def energy(self, parity: int) -> Real:
        """The mean square of the even or the odd part."""
        part = self._part(1, parity)
        return self._mean(lambda region, x: terms.whole_power(part(region, x), 2)) + self._tails(2, 0)

    def _mean(self, function: Integrand) -> Real:
        """Of an even function, without the tails if they are cut off."""
        if self._growth is None:
            return Real.of_integral(integrals.expectation(Region(math.inf), function, "Normal", 0))

        def weighted(region: Region, x: Value) -> Value:
            return function(region, x) * terms.exp(-x * x / 2) * terms.power(terms.PI / 2, -terms.HALF)

        return Real.of_integral(integrals.integrate(Region(math.inf), weighted, Cell(terms.ZERO, fmpq(_WINDOW))))

    def _tails(self, power: int, k: int) -> Real:
        """By Hölder's inequality, they add at most ||f^power||_4 ||He_k||_2 P(|G| > _WINDOW)^(1/4)."""
        if self._growth is None:
            return Real()
        factor, order = self._growth
        moment = 1 + families.double_factorial(4 * order * power - 1)
        chance = 2 * arb(fmpq(-(_WINDOW**2), 2)).exp()
        bound = to_fmpq(factor**power) * (chance * moment * math.factorial(k) ** 2).root(4)
        return Real(bound * arb(0, 1))


def _finitely_pieced(node: Expr, variable: str) -> Integrand | None:
    try:
        pieces(function := as_function(node, variable))
    except Unknown:
        return None
    return function


def _refuse_poles(node: Expr, variable: str) -> None:
    for part in walk(node):
        if isinstance(part, Call) and part.function == "tan" and free_variables(part) == {variable}:
            argument = _finitely_pieced(part.args[0], variable)
            if argument and polynomial_degree(argument):
                raise InputError(f"{show(part)} has poles, where it has no value, and so is not square-integrable")


def _is_even(node: Expr, variable: str) -> bool:
    """A function of even functions is even."""
    if function := _finitely_pieced(node, variable):
        return all(gap == 0 for _, gap in pieces(lambda region, x: function(region, x) - function(region, -x)))
    return all(_is_even(child, variable) for child in children(node))


def _growth(node: Expr, variable: str) -> tuple[Fraction, int] | None:
    """C and p such that the expression has a value everywhere, of size at most C max(1, |x|)^p; None if not found."""
    function = _finitely_pieced(node, variable)
    polynomials = [coefficients(formula, 0) for _, formula in pieces(function)] if function else [None]
    if len(polynomials) == 1 and (polynomial := polynomials[0]) is not None:
        return sum((max(Real(c).upper, -Real(c).lower) for c in polynomial), Fraction()), max(len(polynomial) - 1, 0)
    if not isinstance(node, Call | Relation):
        return None
    inner = [growth for child in children(node) if (growth := _growth(child, variable))]
    if len(inner) < len(children(node)):
        return None
    sizes, orders = zip(*inner, strict=True)
    last = children(node)[-1]
    fixed = None if free_variables(last) else Real(Scope(Region(math.inf), {}, {}).value(last))
    match "indicator" if isinstance(node, Relation) else node.function:
        case "indicator" | "sign" | "sin" | "cos" | "tanh":
            return Fraction(1), 0
        case "add" | "neg" | "abs" | "relu" | "max" | "min" | "floor" | "ceiling":
            return sum(sizes, Fraction(1)), max(orders)
        case "mul":
            return math.prod(sizes, start=Fraction(1)), sum(orders)
        case "Mod" if fixed and fixed.sign:
            return inner[1]
        case "div" if fixed and fixed.sign:
            return sizes[0] / min(abs(fixed.lower), abs(fixed.upper)), orders[0]
        case "pow" if fixed and fixed.lower == fixed.upper and fixed.lower in range(MAX_DEGREE):
            return sizes[0] ** int(fixed.lower), orders[0] * int(fixed.lower)
    return None


def _undisguised(region: Region, formula: Value) -> Value:
    """A formula whose second derivative cancels is a line. So is one part of the sigmoid, of softplus and of SiLU."""
    if coefficients(formula, 0) is not None or numerator(derivative(slope := derivative(formula, 0), 0)) != 0:
        return formula
    x = terms.variable(0)
    return region.sample(formula) + region.sample(slope) * (x - region.sample(x))


@cache
def hermite(k: int, depth: int = 0) -> Value:
    """He_k in the variable of an integral that is inside `depth` others."""
    return families.polynomial(Region(math.inf), "He", k, [terms.variable(depth)])
