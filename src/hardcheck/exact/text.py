"""Values with no variables, as trees and as text."""

import contextlib
from fractions import Fraction

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Expr, Var
from hardcheck.language.build import add, call, monomial, raised

from . import balls
from .calculus import nested_atoms
from .failures import OutOfTime
from .terms import HALF, ONE, Atom, Monomial, Rational, Term, Value, atom_power, bits

_LONGEST = 80


def exact_tree(value: Value) -> Expr:
    """In the statement language, but for the roots of polynomials of degree above 2."""
    if not isinstance(value, Term):
        return monomial(_fraction(value))
    summands = [(len(factors), _summand(factors, poly.leading_coefficient())) for factors, poly in value.parts.items()]
    return add(*(tree for _, tree in sorted(summands, key=lambda pair: (pair[0], show(pair[1])))))


def exact_text(value: Value) -> str:
    """Or the leading digits, of a number that is known by its enclosures only."""
    if not isinstance(value, Term):
        return str(value)
    return show(exact_tree(value)) if has_formula(value) else f"about {_digits(value)}"


def has_formula(value: Value) -> bool:
    return all(atom.kind != "limit" for atom in nested_atoms(value))


def short_tree(value: Value, longest: int = _LONGEST) -> Expr | None:
    """The exact value, if it has a closed form of at most `longest` characters."""
    if bits(value) >= 8 * max(longest, _LONGEST) or not has_formula(value):
        return None
    return tree if len(show(tree := exact_tree(value))) <= longest else None


def display_text(value: Value, longest: int = _LONGEST) -> str:
    """Exact if that is possible within about `longest` characters, and otherwise the leading digits."""
    return show(tree) if (tree := short_tree(value, longest)) else f"about {_digits(value)}"


def _digits(value: Value) -> str:
    enclosure = balls.ball(value, 64)
    # An integral is known to this precision already; more may cost time that has run out.
    with contextlib.suppress(OutOfTime):
        for precision in (160, 4096):
            if enclosure.rel_accuracy_bits() <= 50:
                enclosure = balls.ball(value, precision)
    return "0" if enclosure.contains(0) and enclosure.is_finite() else str(enclosure.str(15, radius=False))


def _fraction(number: Rational) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def _summand(factors: Monomial, coefficient: Rational) -> Expr:
    radicand = ONE
    above: list[Expr] = []
    below: list[Expr] = []
    for atom, exponent in sorted(factors, key=lambda factor: factor[0].key):
        if atom.kind == "radix" and exponent == HALF:
            radicand *= atom.argument
        else:
            (above if exponent > 0 else below).append(raised(_atom(atom), _fraction(abs(exponent))))
    return monomial(_fraction(coefficient), [call("sqrt", exact_tree(radicand))] * (radicand != 1) + above, below)


def _atom(atom: Atom) -> Expr:
    if atom.kind == "root":
        powers = reversed(list(enumerate(atom.argument[0].coeffs())))
        polynomial = add(*(monomial(_fraction(c), [raised(Var("t"), k)] if k else []) for k, c in powers if c))
        return call("root", polynomial, Var(f"near {_digits(atom_power(atom))}"))
    if atom.kind in ("radix", "base", "group"):
        return exact_tree(atom.argument)
    return call("pi") if atom.kind == "pi" else call(atom.kind, exact_tree(atom.argument))
