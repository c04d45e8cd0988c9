"""Exact real numbers and functions, in a normal form.

A value is a rational, or a sum of monomials in atoms (roots, pi, exp, log, sin, ...) whose coefficients are
polynomials over Q in numbered variables. Every rewriting here is an identity, but the form is not canonical: a value
that is not the rational 0 may still be zero. Functions take their arguments' validity (a positive base, say) on trust;
`regions` establishes it.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx, fmpz

from .failures import Unknown

MAX_VARIABLES = 12
MAX_BITS = 2**22  # of one rational
MAX_POLYNOMIAL_BITS = 2**27
MAX_PRODUCTS = 20_000  # of monomials, in one multiplication
RING = fmpq_mpoly_ctx.get(("v", MAX_VARIABLES), "lex")
ZERO, HALF, ONE = fmpq(0), fmpq(1, 2), fmpq(1)

Rational: TypeAlias = Any  # flint.fmpq
Polynomial: TypeAlias = Any  # flint.fmpq_mpoly
Value: TypeAlias = Any  # Rational | Term
Monomial: TypeAlias = frozenset[tuple["Atom", Rational]]
UNIT: Monomial = frozenset()

POSITIVE_KINDS = ("radix", "pi", "base", "exp", "gamma")


class Atom:
    """An irreducible factor. By kind:

    radix   an integer > 1, under an exponent between 0 and 1
    base    a positive value, under an exponent below 1
    group   a closed value whose powers and products are too long to expand
    root    a real algebraic number: `argument` is (its minimal polynomial, its rank among the real roots)
    limit   an integral or a series with no closed form: `argument` maps a precision to a ball
    pi, exp, log, sin, cos, gamma of a positive value, and each other function whose entry names one of Arb's
    """

    __slots__ = ("argument", "key", "kind", "variables")

    def __init__(self, kind: str, argument: Any = None) -> None:
        self.kind, self.argument = kind, argument
        self.key = f"{kind}({argument})"
        self.variables = variables(argument)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Atom) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)


class Term:
    """A value that is not plainly rational. Immutable; no coefficient in `parts` is 0."""

    def __init__(self, parts: dict[Monomial, Polynomial]) -> None:
        self.parts = parts

    @cached_property
    def variables(self) -> frozenset[int]:
        inner = [atom.variables for atom in self.atoms]
        used = {index for poly in self.parts.values() for index, degree in enumerate(poly.degrees()) if degree > 0}
        return frozenset(used).union(*inner)

    @cached_property
    def atoms(self) -> list[Atom]:
        return sorted({atom for monomial in self.parts for atom, _ in monomial}, key=lambda atom: atom.key)

    def __repr__(self) -> str:
        return "+".join(sorted(f"({poly}){_key(monomial)}" for monomial, poly in self.parts.items()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.parts == other.parts

    def __add__(self, other: Value) -> Value:
        return _collect([*self.parts.items(), *parts(other).items()])

    def __neg__(self) -> Value:
        return Term({monomial: -poly for monomial, poly in self.parts.items()})

    def __sub__(self, other: Value) -> Value:
        return self + -other

    def __rsub__(self, other: Value) -> Value:
        return -self + other

    def __mul__(self, other: Value) -> Value:
        if not isinstance(other, Term):
            return _collect((monomial, poly * other) for monomial, poly in self.parts.items())
        left, right = _grouped(self).parts, _grouped(other).parts
        lengths = [sum(map(len, side.values())) for side in (left, right)]
        if len(left) * len(right) > MAX_PRODUCTS or lengths[0] * lengths[1] > 4_000_000:
            raise Unknown("an expression is too large to expand")
        return _collect(
            (monomial, p * q * extra)
            for first, p in left.items()
            for second, q in right.items()
            for monomial, extra in _monomial_product(first, second).items()
        )

    def __truediv__(self, rational: Rational) -> Value:
        return self * (ONE / rational)

    __radd__ = __add__
    __rmul__ = __mul__


def parts(value: Value) -> dict[Monomial, Polynomial]:
    if isinstance(value, Term):
        return value.parts
    return {UNIT: RING.constant(value)} if value else {}


def variables(value: object) -> frozenset[int]:
    return value.variables if isinstance(value, Term) else frozenset()


def variable(index: int) -> Term:
    if index >= MAX_VARIABLES:
        raise Unknown("there are too many nested variables")
    return Term({UNIT: RING.gen(index)})


def term(poly: Polynomial, monomial: Iterable[tuple[Atom, Rational]] = UNIT) -> Value:
    """`poly` times some of the factors of a monomial in normal form."""
    return _collect([(frozenset(monomial), poly)])


def atom_power(atom: Atom, exponent: Rational = ONE) -> Term:
    return Term({frozenset([(atom, exponent)]): RING.constant(1)})


def total(values: Iterable[Value]) -> Value:
    return _collect(item for value in values for item in parts(value).items())


def constant_part(value: Value) -> Rational:
    """The rational among its summands."""
    return parts(value)[UNIT][(0,) * MAX_VARIABLES] if UNIT in parts(value) else ZERO


def bits(value: Value) -> int:
    """Roughly the memory that the coefficients take."""
    if isinstance(value, Term):
        return sum(c.height_bits() + 64 for poly in value.parts.values() for c in poly.coeffs())
    return int(value.height_bits())


def bounded(value: Value) -> Value:
    """`value`, unless it is too large to go on with."""
    if bits(value) > (MAX_POLYNOMIAL_BITS if variables(value) else MAX_BITS):
        raise Unknown("a number is too large to compute")
    return value


def _key(monomial: Monomial) -> str:
    return "".join(sorted(f"*{atom.key}^{exponent}" for atom, exponent in monomial))


def _collect(items: Iterable[tuple[Monomial, Polynomial]]) -> Value:
    sums: dict[Monomial, Polynomial] = {}
    for monomial, poly in items:
        sums[monomial] = sums[monomial] + poly if monomial in sums else poly
    sums = {monomial: poly for monomial, poly in sums.items() if not poly.is_zero()}
    if not sums:
        return ZERO
    if len(sums) == 1 and UNIT in sums and sums[UNIT].is_constant():
        return sums[UNIT].leading_coefficient()
    return Term(sums)


def _grouped(value: Term) -> Term:
    return atom_power(Atom("group", value)) if len(value.parts) > 100 and not value.variables else value


def _monomial_product(first: Monomial, second: Monomial) -> Mapping[Monomial, Any]:
    return _mixed_product(first, second) if first and second else {first or second: 1}


@lru_cache(maxsize=4096)
def _mixed_product(first: Monomial, second: Monomial) -> Mapping[Monomial, Polynomial]:
    exponents = dict(first)
    for atom, exponent in second:
        exponents[atom] = exponents.get(atom, ZERO) + exponent
    return parts(_normalised(exponents))


def _normalised(exponents: Mapping[Atom, Rational]) -> Value:
    """A product of powers of atoms, with at most one exp and one sin or cos in each monomial."""
    kept, outside, growth, waves = [], ONE, ZERO, []
    for atom, exponent in exponents.items():
        if atom.kind == "exp":
            growth += atom.argument * exponent
        elif atom.kind in ("sin", "cos"):
            waves += [atom] * int(exponent)
        elif atom.kind == "root" and exponent >= atom.argument[0].degree():
            minimal = atom.argument[0]
            remainder = (type(minimal)([0, 1]) ** int(exponent) % minimal).coeffs()
            outside *= total(c * atom_power(atom, fmpq(i)) if i else c for i, c in enumerate(remainder))
        else:
            if atom.kind == "radix" or (atom.kind == "base" and exponent >= 1):
                outside *= whole_power(atom.argument, int(exponent.floor()))
                exponent -= exponent.floor()
            if exponent:
                kept.append((atom, exponent))
    if len(waves) == 2:
        a, b = (wave.argument - (PI / 2 if wave.kind == "sin" else 0) for wave in waves)
        outside *= (cos(a - b) + cos(a + b)) / 2
    elif waves:
        kept.append((waves[0], ONE))
    if growth != 0:
        plain, powers = _split_logarithms(growth)
        outside *= powers
        kept += [(Atom("exp", plain), ONE)] if plain != 0 else []
    return term(RING.constant(1), kept) * outside


def whole_power(value: Value, exponent: int) -> Value:
    """The exponent may be negative only for a nonzero rational."""
    if not isinstance(value, Term):
        if abs(value) == 1 or value == 0:
            return value ** (2 - exponent % 2) if exponent else ONE
        size = (value.height_bits() - 1) * abs(exponent)
        if size > MAX_BITS // 32 and abs(value - 1) * abs(exponent) < 1000:
            # Such as (1 + 1/n)^n: long to write out, but of modest size.
            return atom_power(Atom("group", value if exponent > 0 else 1 / value), fmpq(abs(exponent)))
        if size > MAX_BITS:
            raise Unknown("a number is too large to compute")
        return value**exponent
    if exponent > (3000 if value.variables else MAX_BITS):
        raise Unknown("a power is too large to expand")
    if exponent <= 1:
        return value if exponent else ONE
    root = whole_power(value, exponent // 2)
    # Squaring can multiply the size many times over, so stop well short of the limit.
    if exponent > 16 and bits(root) > MAX_POLYNOMIAL_BITS // 32:
        raise Unknown("a power is too large to expand")
    return root * root * value if exponent % 2 else root * root


def _factors(number: Any) -> list[tuple[Any, int]]:
    """A factorisation of a positive integer, into primes as far as that is cheap."""
    if number.bit_length() > 5000:
        return [(number, 1)]
    found = number.factor() if number.bit_length() <= 64 else number.factor_smooth(15, 0)
    return [(factor.isqrt(), 2 * count) if factor.is_square() else (factor, count) for factor, count in found]


def _positive_factors(value: Value) -> dict[Atom, Rational]:
    """A positive value as a product of powers of positive atoms."""
    exponents: dict[Atom, Rational] = {}
    content = value
    if isinstance(value, Term):
        content = abs(leading(value))
        (monomial, poly), *others = value.parts.items()
        if not others and poly.is_constant() and all(atom.kind in POSITIVE_KINDS for atom, _ in monomial):
            exponents = dict(monomial)
        else:
            exponents = {Atom("base", value / content): ONE}
    for number, side in ((content.p, 1), (content.q, -1)):
        for factor, count in _factors(number):
            atom = Atom("radix", fmpq(factor))
            exponents[atom] = exponents.get(atom, ZERO) + side * count
    return exponents


def leading(value: Term) -> Rational:
    """A coefficient that changes sign with `value`, chosen whatever the order of its parts."""
    return value.parts[min(value.parts, key=_key)].leading_coefficient()


def power(base: Value, exponent: Value) -> Value:
    """For a positive base."""
    if isinstance(exponent, Term):
        return exp(exponent * log(base))
    if exponent.q == 1 and (exponent >= 0 or not isinstance(base, Term)):
        return whole_power(base, int(exponent))
    if base == 0:
        if exponent < 0:
            raise Unknown("a function is singular at the point")
        return ZERO
    if exponent.q == 2 and not isinstance(base, Term) and base.p.is_square() and base.q.is_square():
        return whole_power(fmpq(base.p.isqrt(), base.q.isqrt()), int(exponent.p))
    small = not isinstance(base, Term) and max(base.height_bits(), exponent.height_bits() * 50) <= 500
    return (_remembered_power if small else _power)(base, exponent)


def _power(base: Value, exponent: Rational) -> Value:
    return _normalised({atom: count * exponent for atom, count in _positive_factors(base).items()})


_remembered_power = lru_cache(maxsize=4096)(_power)


def sqrt(value: Value) -> Value:
    return power(value, HALF)


def real_root(poly: Any, rank: int) -> Value:
    """The real root of an fmpq_poly of degree >= 2 with `rank` others below it; as a radical where that is easy."""
    constant, *middle, _ = (poly / poly.leading_coefficient()).coeffs()
    if len(middle) == 1:
        return ((1 if rank else -1) * sqrt(middle[0] ** 2 - 4 * constant) - middle[0]) / 2
    if any(middle):
        return atom_power(Atom("root", (poly, rank)))
    positive = rank if poly.degree() % 2 == 0 else constant < 0
    return (1 if positive else -1) * power(abs(constant), fmpq(1, poly.degree()))


def _split_logarithms(argument: Value) -> tuple[Value, Value]:
    """(rest, p) with exp(argument) = exp(rest)*p, where p takes the rational multiples of logarithms."""
    powers = ONE
    for monomial, poly in parts(argument).items():
        if len(monomial) == 1:
            ((atom, exponent),) = monomial
            if atom.kind == "log" and exponent == 1 and (count := poly[(0,) * MAX_VARIABLES]):
                argument -= count * atom_power(atom)
                powers *= power(atom.argument, count)
    return argument, powers


def exp(argument: Value) -> Value:
    return _normalised({Atom("exp", argument): ONE})


def log(argument: Value) -> Value:
    """For a positive argument."""
    if argument == 0:
        raise Unknown("a function is singular at the point")

    def of_atom(atom: Atom) -> Value:
        if atom.kind == "exp":
            return atom.argument
        return atom_power(Atom("log", atom.argument if atom.kind in ("radix", "base") else atom_power(atom)))

    return total(of_atom(atom) * count for atom, count in _positive_factors(argument).items())


PI = atom_power(Atom("pi"))
(_PI_MONOMIAL,) = PI.parts


def _half_turns(angle: Value) -> Rational:
    """The rational multiple of pi among the summands of `angle`."""
    poly = parts(angle).get(_PI_MONOMIAL)
    return ZERO if poly is None else poly[(0,) * MAX_VARIABLES]


def cos(angle: Value) -> Value:
    turns = _half_turns(angle)
    rest = angle - PI * turns
    if (leading(rest) if isinstance(rest, Term) else rest) < 0:
        rest, turns = -rest, -turns
    quarters = (2 * turns).floor()
    turns -= fmpq(quarters, 2)
    kind, sign = (("cos", 1), ("sin", -1), ("cos", -1), ("sin", 1))[int(quarters % 4)]
    if rest != 0:
        return sign * atom_power(Atom(kind, rest + PI * turns))
    turns = turns if kind == "cos" else HALF - turns
    if turns.q in (1, 2, 3, 4, 6):
        return sign * sqrt(fmpq({1: 4, 6: 3, 4: 2, 3: 1, 2: 0}[int(turns.q)])) / 2
    return sign * atom_power(Atom("cos", PI * turns))


def sin(angle: Value) -> Value:
    return cos(angle - PI / 2)


def factorial(n: int) -> Rational:
    if n * n.bit_length() > MAX_BITS:
        raise Unknown("a number is too large to compute")
    return fmpq(fmpz.fac_ui(n))


def rising(start: Value, count: int) -> Value:
    """start (start + 1) ... with `count` factors, multiplied as a balanced tree."""
    if count * (count.bit_length() + bits(start)) > MAX_BITS or (count > 2000 and isinstance(start, Term)):
        raise Unknown("a number is too large to compute")
    if not isinstance(start, Term) and start.q == 1:
        return fmpq(start.p.rising(count))
    if count <= 1:
        return start if count else ONE
    return rising(start, count // 2) * rising(start + count // 2, count - count // 2)


def gamma(argument: Value) -> Value:
    """For a positive argument, or a rational one that is no pole."""
    if isinstance(argument, Term):
        return atom_power(Atom("gamma", argument))
    steps = int(argument.ceil()) - 1
    start = argument - steps
    seed = ONE if start == 1 else sqrt(PI) if start == HALF else atom_power(Atom("gamma", start))
    return seed * rising(start, steps) if steps >= 0 else seed / rising(argument, -steps)
