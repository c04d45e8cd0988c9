"""When a term falls fast enough at infinity."""

from collections.abc import Iterator

from ..algebra.logic import Fact, gt, ne
from ..algebra.polynomial import ONE, ZERO, Atom, Term, as_term, product, total
from ..algebra.terms import FAMILIES, E, is_integer, power
from ..evidence import require
from ..functions import TABLE


def decay(term: Term, x: Atom, rate: int) -> Iterator[Fact]:
    """Facts without x under which `term` is O(x^-(rate + c)) for some c > 0, as x grows. Raises Rejected if none do."""
    for monomial in term.coefficients:
        varying = [atom for atom in monomial if as_term(atom).mentions([x])]
        exponentials = [atom for atom in varying if atom.head == "pow" and not atom.args[0].mentions([x])]
        others = [atom for atom in varying if atom not in exponentials and not _is_bounded(atom)]
        if factorials := [atom for atom in others if atom.head == "rgamma"]:
            # 1/gamma of a rising line falls faster than any exponential rises.
            for degree, lead in (_polynomial(atom.args[0], x) for atom in factorials):
                require(degree == 1, "the kernel needs a linear argument of gamma here")
                yield gt(lead)
            linear = all(_polynomial(atom.args[1], x)[0] == 1 for atom in exponentials)
            require(linear, "the kernel needs a linear exponent here")
            for atom in set(others).difference(factorials):
                _require_polynomial_growth(atom, x)
        elif any(atom.args[0] != -ONE for atom in exponentials):
            for atom in others:
                _require_polynomial_growth(atom, x)
            yield from _exponential_decay(exponentials, x)
        else:
            yield from _power_decay(others, x, rate)


def _is_bounded(atom: Atom) -> bool:
    return atom.head == "step" or (atom.head in TABLE and TABLE[atom.head].bounded)


def _polynomial(term: Term, x: Atom) -> tuple[int, Term]:
    """The degree and the leading coefficient of a polynomial in x."""
    parts = term.by_power(x) or {0: ZERO}
    require(not any(part.mentions([x]) for part in parts.values()), "the kernel cannot bound this at infinity")
    return max(parts), parts[max(parts)]


def _require_polynomial_growth(atom: Atom, x: Atom) -> None:
    """Any fixed power of a polynomial qualifies, since far out the polynomial is either 0 or bounded away from 0."""
    if atom is x:
        return
    place = 1 if atom.head in FAMILIES else 0
    fixed = not any(arg.mentions([x]) for arg in (*atom.args[:place], *atom.args[place + 1 :]))
    require(fixed and atom.head in ("pow", "log", *FAMILIES), f"the kernel cannot bound {atom.head} at infinity")
    _polynomial(atom.args[place], x)


def _exponential_decay(powers: list[Atom], x: Atom) -> Iterator[Fact]:
    if all(atom.args[0] == E for atom in powers):
        degree, lead = _polynomial(total(atom.args[1] for atom in powers), x)
        yield gt(-lead * degree)
        return
    ratios = []
    for base, exponent in (atom.args for atom in powers):
        degree, lead = _polynomial(exponent, x)
        require(degree == 1, "the kernel needs a linear exponent here")
        if not is_integer(exponent):
            yield gt(base)
        ratios.append(power(base, lead))
    yield gt(ONE, product(ratios) ** 2)


def _power_decay(atoms: list[Atom], x: Atom, rate: int) -> Iterator[Fact]:
    order = as_term(atoms.count(x))
    for atom in (atom for atom in atoms if atom is not x):
        if atom.head == "log":
            _require_polynomial_growth(atom, x)  # So it is below every positive power.
            continue
        require(atom.head == "pow" and not atom.args[1].mentions([x]), "the kernel cannot bound this at infinity")
        degree, lead = _polynomial(atom.args[0], x)
        order += degree * atom.args[1]
        yield ne(lead)
    yield gt(-order, rate)
