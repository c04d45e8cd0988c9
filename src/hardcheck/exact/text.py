"""Values with no variables, as text."""

import contextlib

from . import balls
from .calculus import nested_atoms
from .failures import OutOfTime
from .terms import HALF, ONE, Atom, Monomial, Rational, Term, Value, atom_power, bits


def exact_text(value: Value) -> str:
    """In the statement language, but for erf and the roots of polynomials of degree above 2."""
    if not isinstance(value, Term):
        return str(value)
    summands = sorted((len(m), _summand(m, poly.leading_coefficient())) for m, poly in value.parts.items())
    return " + ".join(text for _, text in summands).replace(" + -", " - ")


def display_text(value: Value, longest: int = 80) -> str:
    """Exact if that is possible within about `longest` characters, and otherwise the leading digits."""
    exact = bits(value) < 8 * longest and not any(atom.kind == "limit" for atom in nested_atoms(value))
    if exact and len(text := exact_text(value)) <= longest:
        return text
    return f"about {_digits(value)}"


def _digits(value: Value) -> str:
    enclosure = balls.ball(value, 64)
    # An integral is known to this precision already; more may cost time that has run out.
    with contextlib.suppress(OutOfTime):
        for precision in (160, 4096):
            if enclosure.rel_accuracy_bits() <= 50:
                enclosure = balls.ball(value, precision)
    return "0" if enclosure.contains(0) and enclosure.is_finite() else str(enclosure.str(15, radius=False))


def _summand(monomial: Monomial, coefficient: Rational) -> str:
    radicand = ONE
    above: list[str] = []
    below: list[str] = []
    for atom, exponent in sorted(monomial, key=lambda factor: factor[0].key):
        if atom.kind == "radix" and exponent == HALF:
            radicand *= atom.argument
        else:
            (above if exponent > 0 else below).append(_power(atom, abs(exponent)))
    above = [f"sqrt({radicand})"] * (radicand != 1) + above
    above = [str(abs(coefficient.p))] * (abs(coefficient.p) != 1 or not above) + above
    below = [str(coefficient.q)] * (coefficient.q != 1) + below
    denominator = "" if not below else f"/{below[0]}" if len(below) == 1 else f"/({'*'.join(below)})"
    return ("-" if coefficient < 0 else "") + "*".join(above) + denominator


def _power(atom: Atom, exponent: Rational) -> str:
    if atom.kind == "root":
        summands = [(c, "" if k == 0 else "t" if k == 1 else f"t^{k}") for k, c in enumerate(atom.argument[0].coeffs())]
        written = " + ".join(f"{c}*{t}".removeprefix("1*").rstrip("*") or "1" for c, t in reversed(summands) if c)
        inner = f"root({written.replace('+ -1*', '- ').replace('+ -', '- ')}, near {_digits(atom_power(atom))})"
    elif atom.kind == "pi":
        inner = "pi"
    elif atom.kind in ("radix", "base", "group"):
        inner = exact_text(atom.argument)
        if exponent != HALF and not inner.isdigit():
            inner = f"({inner})"
    else:
        inner = f"{atom.kind}({exact_text(atom.argument)})"
    if exponent == HALF:
        return f"sqrt({inner})"
    return inner if exponent == 1 else f"{inner}^{exponent}" if exponent.q == 1 else f"{inner}^({exponent})"
