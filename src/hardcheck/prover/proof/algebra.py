"""Terms as FLINT polynomials, for the arithmetic that only has to be fast."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from ...kernel.algebra.polynomial import Atom, Term
from .structure import monomials, ordered, spelling

Poly = Any


class Ring:
    """Polynomials with one generator for each atom met so far. After it grows, older polynomials need `lift`."""

    def __init__(self, atoms: Iterable[Atom], spare: int = 0) -> None:
        self.atoms = ordered(set(atoms))
        self.places = {atom: place for place, atom in enumerate(self.atoms)}
        self._resize(max(1, len(self.atoms) + spare))

    def _resize(self, size: int) -> None:
        self.size = size
        self.context = fmpq_mpoly_ctx.get(("x", size), "lex")

    def include(self, atoms: Iterable[Atom]) -> None:
        for atom in ordered(atom for atom in atoms if atom not in self.places):
            self.places[atom] = len(self.atoms)
            self.atoms.append(atom)
        if len(self.atoms) > self.size:
            self._resize(len(self.atoms) + 24)

    def lift(self, poly: Poly) -> Poly:
        return poly if poly.context() is self.context else poly.project_to_context(self.context)

    def narrowed(self, poly: Poly, also: Iterable[Atom]) -> tuple["Ring", Poly]:
        """The same polynomial in a ring of its own atoms and `also`, where arithmetic is faster."""
        present = self.degrees(poly)
        ring = Ring([*present, *also])
        mapping = {self.places[atom]: ring.places[atom] for atom in present}
        return ring, poly.project_to_context(ring.context, mapping)

    def gen(self, atom: Atom) -> Poly:
        return self.context.gen(self.places[atom])

    def poly(self, term: Term) -> Poly:
        table = {}
        for atoms, c in term.coefficients.items():
            exponents = [0] * self.size
            for atom in atoms:
                exponents[self.places[atom]] += 1
            table[tuple(exponents)] = c
        return self.context.from_dict(table) / term.denominator

    def term(self, poly: Poly) -> Term:
        used = sorted((atom.serial, self.places[atom], atom) for atom in self.degrees(poly))
        coefficients = poly.coeffs()
        denominator = 1
        for c in coefficients:
            denominator = c.q.lcm(denominator)
        table = {
            tuple(atom for _, place, atom in used for _ in range(exponents[place])): int((c * denominator).p)
            for exponents, c in zip(poly.monoms(), coefficients, strict=True)
        }
        return Term(table, int(denominator))

    def degrees(self, poly: Poly) -> dict[Atom, int]:
        """The atoms that occur, with their degrees."""
        return {atom: int(degree) for atom, degree in zip(self.atoms, poly.degrees(), strict=False) if degree > 0}

    def by_power(self, poly: Poly, atom: Atom) -> dict[int, Poly]:
        """The nonzero coefficient of each power of `atom`, found by halving the range of exponents."""
        parts, gen = {}, self.gen(atom)
        pending = [(poly, 0, int(poly.degrees()[self.places[atom]]) + 1)]
        while pending:
            part, start, width = pending.pop()
            if part.is_zero():
                continue
            if width == 1:
                parts[start] = part
            else:
                half = width // 2
                high, low = divmod(part, gen**half)
                pending += [(high, start + half, width - half), (low, start, half)]
        return parts


def fraction(value: Any) -> Fraction:
    value = fmpq(value)
    return Fraction(int(value.p), int(value.q))


@lru_cache(maxsize=20_000)
def factor(term: Term) -> tuple[Fraction, tuple[tuple[Term, int], ...]]:
    """A numeral, and the irreducible factors with their multiplicities. Each has coprime integer coefficients."""
    if term.value is not None:
        return term.value, ()
    ring = Ring(term.atoms)
    content, found = ring.poly(term).factor()
    scale, factors = fraction(content), []
    for poly, multiplicity in found:
        each = ring.term(poly)
        if monomials(each)[0][0] < 0:
            each, scale = -each, scale * (-1) ** int(multiplicity)
        factors.append((each, int(multiplicity)))
    return scale, tuple(factors)


def factors(term: Term) -> list[Term]:
    return [each for each, _ in factor(term)[1]]


def lowest_terms(top: Term, bottom: Term) -> tuple[Term, Term]:
    ring = Ring(top.atoms | bottom.atoms)
    upper, lower = ring.poly(top), ring.poly(bottom)
    common = upper.gcd(lower)
    return ring.term(upper / common), ring.term(lower / common)


def collect(term: Term, atoms: Iterable[Atom]) -> dict[Term, Term]:
    """The coefficient of each monomial in `atoms`."""
    chosen = set(atoms)
    groups: dict[tuple[Atom, ...], dict[tuple[Atom, ...], int]] = {}
    for monomial, c in term.coefficients.items():
        inside = tuple(atom for atom in monomial if atom in chosen)
        groups.setdefault(inside, {})[tuple(atom for atom in monomial if atom not in chosen)] = c
    pairs = ((Term({inside: 1}), Term(rest, term.denominator)) for inside, rest in groups.items())
    return dict(sorted(pairs, key=lambda pair: spelling(pair[0])))
