"""Terms: polynomials over the rationals in atoms. Equal polynomials are equal objects, so `==` decides ring laws."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm
from operator import attrgetter

from ..evidence import require


@dataclass(frozen=True, eq=False, slots=True)
class Atom:
    """A variable, a function applied to terms, or a binder. `terms.py` builds each once, so identity is equality."""

    head: str
    name: str | int
    args: tuple[Term, ...]
    inside: frozenset[Atom]
    serial: int


# A product of atoms, with repeats, in the order of their serial numbers.
Monomial = tuple[Atom, ...]
_SERIAL = attrgetter("serial")
_MANY = 1_000


class Term:
    """The sum of `coefficient * monomial / denominator`, in lowest terms. Never changed once built."""

    __slots__ = ("_atoms", "_hash", "coefficients", "denominator")

    def __init__(self, coefficients: dict[Monomial, int], denominator: int = 1) -> None:
        common = 1 if denominator == 1 else gcd(denominator, *coefficients.values())
        lowest = common == 1 and 0 not in coefficients.values()
        self.coefficients = dict(coefficients) if lowest else {m: c // common for m, c in coefficients.items() if c}
        self.denominator: int = denominator // common
        self._hash: int | None = None
        self._atoms: frozenset[Atom] | None = None

    def __eq__(self, other: object) -> bool:
        return type(other) is Term and self.denominator == other.denominator and self.coefficients == other.coefficients

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash((frozenset(self.coefficients.items()), self.denominator))
        return self._hash

    def __bool__(self) -> bool:
        return bool(self.coefficients)

    def __add__(self, other: Operand) -> Term:
        return total((self, other)) if (other := as_term(other)) else self

    def __neg__(self) -> Term:
        return Term({m: -c for m, c in self.coefficients.items()}, self.denominator)

    def __sub__(self, other: Operand) -> Term:
        return self + -as_term(other)

    def __rsub__(self, other: Operand) -> Term:
        return -self + other

    def __mul__(self, other: Operand) -> Term:
        other = as_term(other)
        if self is ONE or other is ONE:
            return other if self is ONE else self
        sizes = len(self.coefficients), len(other.coefficients)
        if sizes[0] * sizes[1] > _MANY and min(sizes) > 4:
            return _long_product(self, other, 1)
        result: dict[Monomial, int] = {}
        for left, c in self.coefficients.items():
            for right, d in other.coefficients.items():
                monomial = tuple(sorted(left + right, key=_SERIAL)) if left and right else left or right
                result[monomial] = result.get(monomial, 0) + c * d
        return Term(result, self.denominator * other.denominator)

    __radd__ = __add__
    __rmul__ = __mul__

    def __truediv__(self, divisor: int | Fraction) -> Term:
        return self * (1 / Fraction(divisor))

    def __pow__(self, exponent: int) -> Term:
        """For an exponent >= 0."""
        if exponent < 2:
            return self if exponent else ONE
        if exponent > 7 and len(self.coefficients) > 1:
            return _long_product(self, self, exponent - 1)
        return self ** (exponent // 2) * self ** (exponent - exponent // 2)

    @property
    def value(self) -> Fraction | None:
        """The number that this term is, or None if it has an atom."""
        return None if self.atoms else Fraction(self.coefficients.get((), 0), self.denominator)

    @property
    def atoms(self) -> frozenset[Atom]:
        """The atoms of the polynomial itself, without those in their arguments."""
        if self._atoms is None:
            self._atoms = frozenset().union(*self.coefficients)
        return self._atoms

    def mentions(self, atoms: Iterable[Atom]) -> bool:
        """Whether one of `atoms` occurs, at any depth."""
        return any(sought is atom or sought in atom.inside for sought in atoms for atom in self.atoms)

    def by_power(self, atom: Atom) -> dict[int, Term]:
        """The nonzero coefficient of each power of `atom`."""
        parts: dict[int, dict[Monomial, int]] = {}
        for monomial, c in self.coefficients.items():
            count = monomial.count(atom)
            start = monomial.index(atom) if count else 0
            parts.setdefault(count, {})[monomial[:start] + monomial[start + count :]] = c
        return {count: Term(part, self.denominator) for count, part in parts.items()}


Operand = Term | int | Fraction
ZERO = Term({})


def as_term(value: Operand | Atom) -> Term:
    return value if isinstance(value, Term) else _single(value)


@lru_cache(maxsize=10_000, typed=True)
def _single(value: int | Fraction | Atom) -> Term:
    return Term({(value,): 1}) if isinstance(value, Atom) else Term({(): value.numerator}, value.denominator)


ONE = as_term(1)


def total(terms: Iterable[Term]) -> Term:
    terms = list(terms)
    if len(terms) == 1:
        return terms[0]
    denominator = lcm(*[term.denominator for term in terms])
    result: dict[Monomial, int] = {}
    for term in terms:
        scale = denominator // term.denominator
        for monomial, c in term.coefficients.items():
            result[monomial] = result.get(monomial, 0) + c * scale
    return Term(result, denominator)


def product(terms: Iterable[Term]) -> Term:
    result = ONE
    for term in terms:
        result *= term
    return result


@lru_cache(maxsize=32)
def _long_product(left: Term, right: Term, times: int) -> Term:
    """left * right^times. A monomial is one integer here, whose digits are its exponents, so products are sums."""
    atoms = sorted(left.atoms | right.atoms, key=_SERIAL)
    base = 1 + max(map(len, left.coefficients)) + times * max(map(len, right.coefficients))
    units = {atom: base**place for place, atom in enumerate(atoms)}
    result, factor = ({sum(map(units.__getitem__, m)): c for m, c in t.coefficients.items()} for t in (left, right))
    for _ in range(times):
        before, result = result.items(), defaultdict(int)
        for shift, d in factor.items():
            for key, c in before:
                result[key + shift] += c * d

    def monomial(key: int) -> Monomial:
        return sum(((atom,) * (key // unit % base) for atom, unit in units.items() if key >= unit), ())

    return Term({monomial(key): c for key, c in result.items() if c}, left.denominator * right.denominator**times)


def _from_powers(parts: dict[int, Term], atom: Atom) -> Term:
    return total(part * Term({(atom,) * count: 1}) for count, part in parts.items())


def pseudo_remainder(term: Term, divisor: Term, atom: Atom) -> tuple[Term, Term]:
    """(r, lead), where lead is the leading coefficient of `divisor` in `atom` and lead^j * term = q * divisor + r."""
    parts, lower = term.by_power(atom), divisor.by_power(atom)
    degree = max(lower)
    lead = lower.pop(degree)
    while parts and (highest := max(parts)) >= degree:
        top = parts.pop(highest)
        parts = {count: part * lead for count, part in parts.items()}
        _subtract(parts, top, lower, highest - degree)
    return _from_powers(parts, atom), lead


def exact_quotient(term: Term, divisor: Term) -> Term:
    """The q with term = q * divisor. Raises Rejected if there is none."""
    if divisor.value is not None:
        return term / divisor.value
    atom = min(divisor.atoms, key=_SERIAL)
    parts, lower = term.by_power(atom), divisor.by_power(atom)
    degree = max(lower)
    lead = lower.pop(degree)
    quotient = {}
    while parts:
        shift = max(parts) - degree
        require(shift >= 0, "a cancelled factor does not divide the term")
        quotient[shift] = exact_quotient(parts.pop(shift + degree), lead)
        _subtract(parts, quotient[shift], lower, shift)
    return _from_powers(quotient, atom)


def _subtract(parts: dict[int, Term], factor: Term, others: dict[int, Term], shift: int) -> None:
    """Take factor * atom^shift * others from `parts`, in place. Both are coefficients by power of the atom."""
    for count, other in others.items():
        if difference := parts.pop(count + shift, ZERO) + -factor * other:
            parts[count + shift] = difference
