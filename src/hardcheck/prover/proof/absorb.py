"""Make a guessed field valid up to the edges of its range, by moving factors into powers and gamma functions.

At a generic point x^2 * x^(n - 2) is x^n, and 1/(u*gamma(u)) is 1/gamma(u + 1). Only the latter forms mean what they
should at n = 0 and at u = 0.
"""

from collections import Counter

from ...kernel.algebra.polynomial import Term, as_term, product, total
from ...kernel.algebra.terms import inverse, only_atom, power, rf, rgamma
from .algebra import collect, factor
from .structure import is_inverse


def absorbed(field: Term) -> Term:
    calls = [atom for atom in field.atoms if atom.args]
    return total(_absorbed(monomial * weight) for monomial, weight in collect(field, calls).items())


def _absorbed(term: Term) -> Term:
    scale, parts = factor(term)
    counts: Counter[Term] = Counter()
    for each, count in parts:
        atom = only_atom(each)
        if atom and is_inverse(atom) and len(factor(atom.args[0])[1]) == 1:
            unit, ((each, multiplicity),) = factor(atom.args[0])
            scale, count = scale / unit**count, -count * multiplicity
        counts[each] += count
    result = as_term(scale)
    while trade := _trade(counts):
        old, new, side, linear, sign = trade
        unit, ((each, _),) = factor(linear)
        counts.update({old: -side})
        counts.update({new: side})
        counts.update({each: -sign})
        result *= unit**-sign
    return result * product(
        each**count if count > 0 else inverse(each) ** -count for each, count in counts.items() if count
    )


def _trade(counts: Counter[Term]) -> tuple[Term, Term, int, Term, int] | None:
    """(old, new, side, u, sign), where old^side * u^sign = new^side and the product has both on the left."""
    for old, count in counts.items():
        atom = only_atom(old)
        if atom is None or not count or not atom.args:
            continue
        side, u = (1 if count > 0 else -1), atom.args[0]
        options = []
        if atom.head == "pow" and side > 0 and atom.args[1].value is None:
            options = [(power(u, atom.args[1] + sign), u, sign) for sign in (1, -1)]
        elif atom.head == "rgamma" and u.value is None:
            options = [(rgamma(u + 1), u, -side), (rgamma(u - 1), u - 1, side)]
        elif atom.head == "rf" and side > 0:
            length = atom.args[1]
            options = [(rf(u, length + 1), u + length, 1), (rf(u - 1, length + 1), u - 1, 1)]
        for new, linear, sign in options:
            parts = factor(linear)[1]
            if len(parts) == 1 and parts[0][1] == 1 and counts[parts[0][0]] * sign > 0:
                return old, new, side, linear, sign
    return None
