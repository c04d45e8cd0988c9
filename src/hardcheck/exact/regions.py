"""Signs of values throughout an open region, and the functions that need them.

Variable i ranges over cell i, whose ends may depend on earlier variables. A question whose answer changes inside a cell
raises Split; whoever opened that cell cuts it there and asks again. So every value that is computed is smooth on its
region, and abs, max, floor, division and roots need no case distinctions in the normal form.
"""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from flint import ctx, fmpq, fmpq_poly

from hardcheck.functions.table import ENTRIES

from . import balls, functions, terms
from .calculus import coefficients, derivative, numerator, substitute
from .failures import NoValue, OutOfTime, Undecided, Unknown
from .terms import ONE, PI, RING, UNIT, ZERO, Atom, Polynomial, Rational, Term, Value, atom_power, term, variables

T = TypeVar("T")
MAX_TRIES = 600


@dataclass(frozen=True)
class Cell:
    """An open interval; None is no bound. With `whole`, only its integers."""

    lower: Value | None
    upper: Value | None
    whole: bool = False


@dataclass
class Beside:
    """The points just to one side (1 or -1) of `centre`. `touched` records that the side made a difference."""

    centre: Value
    side: int
    touched: bool = False


class Split(Exception):
    """A sign changes, or may change, where variable `index` equals `point`, which lies inside its cell."""

    def __init__(self, index: int, point: Value) -> None:
        self.index, self.point = index, point


@dataclass(frozen=True)
class Region:
    deadline: float
    cells: tuple[Cell | Beside, ...] = ()
    _signs: dict[str, int] = field(default_factory=dict, repr=False)
    _powers: dict[str, Value] = field(default_factory=dict, repr=False)

    def is_late(self) -> bool:
        return time.monotonic() > self.deadline

    def tick(self) -> None:
        if self.is_late():
            raise OutOfTime

    def enter(self, cell: Cell | Beside) -> tuple[Region, Term]:
        """The region with one more variable, and that variable."""
        return Region(self.deadline, (*self.cells, cell)), terms.variable(len(self.cells))

    def cut(self, cell: Cell, work: Callable[[Region, Term], T]) -> Iterator[tuple[Cell, T]]:
        """`work` on each piece of `cell`. The points between pieces, their `lower` ends, are left to the caller."""
        pending = deque([cell])
        unbounded = 0
        for _ in range(MAX_TRIES):
            piece = pending.popleft()
            unbounded += piece.lower is None or piece.upper is None
            if unbounded > MAX_TRIES // 10:  # An unbounded piece that keeps splitting will do so for ever.
                break
            try:
                result = work(*self.enter(piece))
            except Split as split:
                if split.index != len(self.cells):
                    raise
                pending += [Cell(split.point, piece.upper), Cell(piece.lower, split.point)]
            else:
                yield piece, result
                if not pending:
                    return
        raise Unknown("a function has too many pieces")

    def sign(self, value: Value) -> int:
        """1, 0 or -1: the sign of `value` at every point of the region."""
        if not isinstance(value, Term):
            return int(value > 0) - int(value < 0)
        self.tick()
        if not value.variables:
            try:
                return balls.closed_sign(value)
            except Undecided:
                if numerator(value) == 0:
                    return 0
                raise
        key = repr(value)
        if key not in self._signs:
            cleared = numerator(value)
            self._signs[key] = self._varying_sign(cleared) if variables(cleared) else self.sign(cleared)
        return self._signs[key]

    def _varying_sign(self, value: Term) -> int:
        index = max(value.variables)
        cell = self.cells[index]
        if isinstance(cell, Beside):
            return self._sign_beside(value, index, cell)
        if len(value.parts) == 1:
            ((monomial, poly),) = value.parts.items()
            result = self._polynomial_sign(poly)
            for atom, exponent in monomial:
                result *= self._atom_sign(atom) ** int(exponent) if atom.kind not in terms.POSITIVE_KINDS else 1
            return result
        polynomial = coefficients(value, index)
        if polynomial is not None and len(polynomial) <= 3:
            return self._quadratic_sign(polynomial, index)
        for atom in value.atoms:
            if index in atom.variables and (found := self._sign_by_inverting(value, atom)) is not None:
                return found
        return self._common_sign(term(poly, monomial) for monomial, poly in value.parts.items())

    def _sign_beside(self, value: Value, index: int, cell: Beside) -> int:
        """By the first derivative that does not vanish at the centre."""
        self.require_smooth(value, index, cell.centre)
        for order in range(12):
            if found := self.sign(substitute(value, index, cell.centre)):
                return int(found * cell.side**order)
            cell.touched = True
            value = derivative(value, index)
        raise Unknown("a function is too flat to tell its sign")

    def require_smooth(self, value: Value, index: int, point: Value) -> None:
        """Raises Unknown unless the formula `value` is analytic at `point`."""
        for atom in value.atoms if isinstance(value, Term) else ():
            if index in atom.variables:
                self.require_smooth(atom.argument, index, point)
                there = substitute(atom.argument, index, point)
                needs = [(">", there)] if atom.kind in ("base", "gamma") else functions.conditions(atom.kind, there)
                if any(self.sign(margin) <= 0 for _, margin in needs):
                    raise Unknown("a function is singular at the point")

    def _common_sign(self, summands: Iterator[Value]) -> int:
        signs = {self.sign(summand) for summand in summands} - {0}
        if len(signs) > 1:
            raise Unknown("the sign of an expression cannot be told")
        return sum(signs)

    def _polynomial_sign(self, poly: Polynomial) -> int:
        if len(poly) > 2000 or poly.total_degree() > 200:
            raise Unknown("a polynomial is too large to factor")
        content, factors = poly.factor()
        result = self.sign(content)
        for factor, count in factors:
            result *= self._irreducible_sign(term(factor)) ** int(count)
        return result

    def _irreducible_sign(self, value: Term) -> int:
        index = max(value.variables)
        polynomial = coefficients(value, index) or []
        if isinstance(self.cells[index], Beside):
            return self.sign(value)
        if len(polynomial) <= 3:
            return self._quadratic_sign(polynomial, index)
        if len(value.variables) > 1:
            return self._common_sign(term(RING.term(c, exponents)) for exponents, c in value.parts[UNIT].terms())
        minimal = fmpq_poly(polynomial)
        with ctx.workprec(64):
            count = len(balls.real_roots(minimal))
        result = self.sign(polynomial[-1])
        for rank in range(count):
            result *= self._side(index, terms.real_root(minimal, rank))
        return result

    def _quadratic_sign(self, polynomial: list[Value], index: int) -> int:
        *lower, top = polynomial
        direction = self.sign(top)
        if not lower or not direction:
            return direction if not lower else self._quadratic_sign(lower, index)
        if len(lower) == 1:
            return direction * self._side(index, self.divide(-lower[0], top))
        discriminant = lower[1] * lower[1] - 4 * top * lower[0]
        if self.sign(discriminant) < 0:
            return direction
        width = self.power(discriminant, terms.HALF)
        first, second = (self.divide(offset - lower[1], 2 * top) for offset in (width, -width))
        return direction * self._side(index, first) * self._side(index, second)

    def _side(self, index: int, point: Value) -> int:
        """The sign of variable `index` minus `point`, which depends on earlier variables only."""
        cell = self.cells[index]
        assert isinstance(cell, Cell)
        if cell.lower is not None and self.sign(cell.lower - point) >= 0:
            return 1
        if cell.upper is not None and self.sign(cell.upper - point) <= 0:
            return -1
        raise Split(index, point)

    def _atom_sign(self, atom: Atom) -> int:
        if not atom.variables:
            return self.sign(atom_power(atom))
        if atom.kind in ("sin", "cos"):
            phase = atom.argument * terms.power(PI, -ONE) + (terms.HALF if atom.kind == "cos" else 0)
            half_turns, exact = self.floor(phase)
            return 0 if exact else -1 if half_turns % 2 else 1
        if atom.kind != "log" and not ENTRIES[atom.kind].odd:
            raise Unknown("the sign of an expression cannot be told")
        return self.sign(atom.argument - 1 if atom.kind == "log" else atom.argument)

    def _sign_by_inverting(self, value: Term, atom: Atom) -> int | None:
        """The sign of a*f(u) + b by comparing u with the inverse of f, where f is a square root, exp or log."""
        exponent = terms.HALF if atom.kind == "base" else ONE
        factor = (atom, exponent)
        a = terms.total(term(poly, monomial - {factor}) for monomial, poly in value.parts.items() if factor in monomial)
        b = value - a * atom_power(*factor)
        if atom.kind not in ("base", "exp", "log") or any(isinstance(c, Term) and atom in c.atoms for c in (a, b)):
            return None
        if atom.kind != "base" and max(atom.variables) in variables(a) | variables(b):
            return None
        direction = self.sign(a)
        if not direction:
            return self.sign(b)
        if atom.kind == "log":
            return direction * self.sign(atom.argument - terms.exp(self.divide(-b, a)))
        if self.sign(b) != -direction:
            return direction
        if atom.kind == "exp":
            return direction * self.sign(atom.argument - self.log(self.divide(-b, a)))
        return direction * self.sign(a * a * atom.argument - b * b)

    def _factored(self, value: Value) -> list[tuple[Value, int]]:
        """Positive factors, with multiplicities, of the absolute value of a value that is nowhere 0."""
        if not variables(value) or len(value.parts) > 1:
            return [(self.sign(value) * value, 1)]
        ((monomial, poly),) = value.parts.items()
        content, factors = poly.factor()
        found = [(term(RING.constant(content), monomial), 1), *((term(factor), int(n)) for factor, n in factors)]
        return [(self.sign(factor) * factor, count) for factor, count in found]

    def divide(self, top: Value, bottom: Value) -> Value:
        if not self.sign(bottom):
            raise NoValue("division by zero")
        if not isinstance(bottom, Term):
            return top / bottom
        if bottom.parts.keys() == {UNIT}:
            common = bottom.parts[UNIT]
            for poly in terms.parts(top).values():
                common = common.gcd(poly)
            top = terms.total(term(poly / common, monomial) for monomial, poly in terms.parts(top).items())
            bottom = term(bottom.parts[UNIT] / common)
        return top * self.power(bottom, -ONE)

    def power(self, base: Value, exponent: Value) -> Value:
        if not isinstance(exponent, Term) and exponent.q == 1 and exponent >= 0:
            return terms.whole_power(base, int(exponent))
        if not variables(base):
            return self._other_power(base, exponent)
        key = f"({base})^{exponent}"
        if key not in self._powers:
            self._powers[key] = self._other_power(base, exponent)
        return self._powers[key]

    def _other_power(self, base: Value, exponent: Value) -> Value:
        direction = self.sign(base)
        if direction == 0:
            if (growth := self.sign(exponent)) < 0:
                raise NoValue("division by zero")
            return ZERO if growth else ONE
        result = ONE
        if direction < 0:
            if not self.is_integer(exponent):
                raise NoValue("a fractional power of a negative number")
            result = -ONE if self._is_odd(exponent) else ONE
        for factor, count in self._factored(base):
            result *= terms.power(factor, exponent * count)
        return result

    def log(self, value: Value) -> Value:
        if self.sign(value) <= 0:
            raise NoValue("the logarithm of a number that is not positive")
        return terms.total(terms.log(factor) * count for factor, count in self._factored(value))

    def is_integer_polynomial(self, value: Value) -> bool:
        whole = all(getattr(self.cells[index], "whole", False) for index in variables(value))
        return whole and all(not monomial and all(c.q == 1 for c in p.coeffs()) for monomial, p in value.parts.items())

    def is_integer(self, value: Value) -> bool:
        """Whether `value` is an integer everywhere; False means that it is one nowhere."""
        return (isinstance(value, Term) and self.is_integer_polynomial(value)) or self.floor(value)[1]

    def _is_odd(self, value: Value) -> bool:
        for remainder in (0, 1):
            if isinstance(value, Term) and self.is_integer_polynomial((value - remainder) / 2):
                return bool(remainder)
        if variables(value):
            raise Unknown("a sign alternates")
        return bool(self.floor(value)[0] % 2)

    def floor(self, value: Value) -> tuple[int, bool]:
        """The floor of `value`, which is then the same throughout the region, and whether it equals `value`."""
        if not isinstance(value, Term):
            return int(value.floor()), value.q == 1
        nearest = int((balls.approximation(self.sample(value)) + terms.HALF).floor())
        side = self.sign(value - nearest)
        if side and self.sign(value - (nearest + side)) != -side:
            raise Unknown("the floor of an expression cannot be told")
        return nearest - (side < 0), side == 0

    def sample(self, value: Value) -> Value:
        """`value` at one point of the region, or on its edge."""
        for index in reversed(range(len(self.cells))):
            cell = self.cells[index]
            if isinstance(cell, Beside):
                self.require_smooth(value, index, cell.centre)
            value = substitute(value, index, cell.centre if isinstance(cell, Beside) else middle(cell))
        return value


def middle(cell: Cell) -> Value:
    if cell.lower is None:
        return ZERO if cell.upper is None else cell.upper - 1
    return cell.lower + 1 if cell.upper is None else (cell.lower + cell.upper) / 2


def simplest_between(lower: Rational | None, upper: Rational | None) -> Rational:
    """The rational of least height in an open interval, by continued fractions."""
    if (lower is None or lower < 0) and (upper is None or upper > 0):
        return ZERO
    if lower is None or lower < 0:
        assert upper is not None
        return -simplest_between(-upper, None if lower is None else -lower)
    whole = fmpq(lower.floor())
    if upper is None or whole + 1 < upper:
        return whole + 1
    return whole + 1 / simplest_between(1 / (upper - whole), None if lower == whole else 1 / (lower - whole))
