"""The functions of one real argument, on exact values, as the two tables describe them.

Like those of `terms`, they take the argument's validity on trust.
"""

from collections.abc import Callable
from functools import cache, reduce
from operator import mul

from flint import fmpq

from hardcheck.functions.table import ENTRIES
from hardcheck.kernel import functions as kernel
from hardcheck.kernel.algebra import polynomial
from hardcheck.kernel.algebra.terms import E

from . import terms
from .failures import Unknown
from .terms import ONE, PI, ZERO, Atom, Term, Value

# These have laws of their own in the normal form.
_OWN: dict[str, Callable[[Value], Value]] = {
    name: getattr(terms, name) for name in ("exp", "log", "sin", "cos", "gamma")
}
BOUNDED = {"tanh", *(name for name, entry in kernel.TABLE.items() if entry.bounded)}


def apply(name: str, argument: Value) -> Value:
    if name in _OWN:
        return _OWN[name](argument)
    entry = ENTRIES[name]
    if not entry.arb:
        return _value(kernel.term_of(name, kernel.u), argument)
    if entry.odd and argument == 0:
        return ZERO
    if entry.odd and (terms.leading(argument) if isinstance(argument, Term) else argument) < 0:
        return -apply(name, -argument)
    angle = next((angle for angle, image in _angles(entry.inverts) if image == argument), None)
    return terms.atom_power(Atom(name, argument)) if angle is None else angle


@cache
def _angles(name: str) -> list[tuple[Value, Value]]:
    """The first quadrant's angles at which the normal form knows this function, with its values."""
    angles = [PI / q for q in (6, 4, 3, 2)] if name else []
    return [(angle, apply(name, angle)) for angle in angles]


def slope(name: str, argument: Value) -> Value:
    """The derivative, strictly inside the domain."""
    if name == "exp":
        return terms.exp(argument)
    if name == "tanh":
        return 1 - terms.whole_power(apply(name, argument), 2)
    if (derivative := kernel.TABLE[name].derivative) is None:
        raise Unknown(f"the derivative of {name} is not implemented")
    return _value(derivative(kernel.u), argument)


def conditions(name: str, argument: Value) -> list[tuple[str, Value]]:
    """Each `value op 0` that the domain asks for."""
    return [(op, _value(term, argument)) for op, term in kernel.TABLE[name].domain(kernel.u)]


def _value(term: polynomial.Term, argument: Value) -> Value:
    """A term of the kernel's table, with `argument` for its variable."""

    def of(atom: polynomial.Atom) -> Value:
        if not atom.args:
            return {"pi": PI, "e": terms.exp(ONE), "real": argument}[atom.head]
        last = _value(atom.args[-1], argument)
        if atom.head != "pow":
            return apply(atom.head, last)
        return terms.exp(last) if atom.args[0] == E else terms.power(_value(atom.args[0], argument), last)

    return terms.total(reduce(mul, map(of, atoms), fmpq(c, term.denominator)) for atoms, c in term.coefficients.items())
