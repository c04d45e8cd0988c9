"""Looking into terms, in an order that does not depend on what the process has built before."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache

from ...kernel.algebra.logic import Fact
from ...kernel.algebra.polynomial import ONE, Atom, Term
from ...kernel.algebra.terms import VARIABLES, E, variable

HALF = Fraction(1, 2)


@cache
def key(atom: Atom) -> tuple[int, str]:
    """Sorts an atom after those inside it."""
    return len(atom.inside), f"{atom.head}{atom.name}({','.join(map(spelling, atom.args))})"


def spelling(term: Term) -> str:
    monomials = ("*".join(sorted(key(atom)[1] for atom in atoms)) + f"*{c:x}" for atoms, c in term.coefficients.items())
    return "+".join(sorted(monomials)) + f"/{term.denominator:x}"


def ordered(atoms: Iterable[Atom]) -> list[Atom]:
    return sorted(atoms, key=key)


def in_fixed_order(facts: Iterable[Fact]) -> tuple[Fact, ...]:
    return tuple(sorted(facts, key=lambda fact: (fact.op, spelling(fact.term))))


def monomials(term: Term) -> list[tuple[Fraction, Term]]:
    """Each coefficient with its monomial, the highest degree first."""
    keyed = sorted(term.coefficients, key=lambda atoms: (-len(atoms), sorted(map(key, atoms))))
    return [(Fraction(term.coefficients[atoms], term.denominator), Term({atoms: 1})) for atoms in keyed]


def deep_atoms(*terms: Term) -> list[Atom]:
    """The atoms at any depth that use no bound variable, inner ones first."""
    found = {inner for term in terms for atom in term.atoms for inner in (atom, *atom.inside)}
    return ordered(atom for atom in found if all(inner.head != "bound" for inner in (atom, *atom.inside)))


def variables_of(*terms: Term) -> list[Atom]:
    found = {inner for term in terms for atom in term.atoms for inner in (atom, *atom.inside)}
    return ordered(atom for atom in found if atom.head in VARIABLES)


def has_objects(*terms: Term) -> bool:
    """Whether a vector, a matrix, an arbitrary function or a supremum occurs."""
    return any(
        inner.head in ("apply", "Sup") for term in terms for atom in term.atoms for inner in (atom, *atom.inside)
    )


def fresh(like: Atom, *terms: Term) -> Atom:
    """A variable of the same sort, with primes added to its name until no variable in `terms` has that name."""
    taken, name = {atom.name for atom in variables_of(*terms)}, str(like.name)
    while name in taken:
        name += "'"
    return variable(like.head, name)


def constant_of(term: Term) -> Fraction:
    return Fraction(term.coefficients.get((), 0), term.denominator)


def offset(left: Term, right: Term) -> int | None:
    """left - right, if that is a fixed integer."""
    value = (left - right).value
    return value.numerator if value is not None and value.denominator == 1 else None


def residue(term: Term, modulus: int = 1) -> Term:
    """What `term` has in common with its shifts by multiples of `modulus`."""
    return term - constant_of(term) // modulus * modulus


def is_linear(term: Term) -> bool:
    """Whether `term` has degree at most 1, in variables alone."""
    return is_plain(term) and all(len(atoms) <= 1 for atoms in term.coefficients)


def is_plain(term: Term) -> bool:
    """Whether `term` is a polynomial in variables."""
    return all(atom.head in VARIABLES for atom in term.atoms)


def slope(term: Term, atom: Atom) -> Fraction | None:
    """The c with term = c*atom + (something that does not mention the atom), if there is one."""
    parts = term.by_power(atom)
    rest = parts.pop(0, None)
    if parts.keys() - {1} or (rest is not None and rest.mentions([atom])):
        return None
    return parts[1].value if parts else Fraction(0)


def is_inverse(atom: Atom) -> bool:
    return atom.head == "pow" and atom.args[1] == -ONE


def is_exponential(atom: Atom) -> bool:
    return atom.head == "pow" and atom.args[0] == E


def is_root(atom: Atom) -> bool:
    return atom.head == "pow" and atom.args[1].value == HALF
