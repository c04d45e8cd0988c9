"""Substitution, differentiation and coefficients of values in normal form."""

from . import functions, terms
from .terms import ONE, RING, UNIT, ZERO, Atom, Monomial, Polynomial, Term, Value, parts, term, total, variables


def separate(monomial: Monomial, index: int) -> tuple[Monomial, Monomial]:
    """The factors that are free of a variable, and those that are not."""
    moving = frozenset(factor for factor in monomial if index in factor[0].variables)
    return monomial - moving, moving


def by_power(poly: Polynomial, index: int) -> dict[int, Polynomial]:
    """The nonzero coefficients of `poly` as a polynomial in one variable."""
    groups: dict[int, dict[tuple[int, ...], object]] = {}
    for exponents, coefficient in poly.terms():
        groups.setdefault(int(exponents[index]), {})[(*exponents[:index], 0, *exponents[index + 1 :])] = coefficient
    return {degree: RING.from_dict(group) for degree, group in groups.items()}


def coefficients(value: Value, index: int) -> list[Value] | None:
    """From the constant one up, if `value` is a polynomial in the variable."""
    groups: dict[int, list[Value]] = {0: []}
    for monomial, poly in parts(value).items():
        if separate(monomial, index)[1]:
            return None
        for degree, coefficient in by_power(poly, index).items():
            groups.setdefault(degree, []).append(term(coefficient, monomial))
    return [total(groups.get(degree, ())) for degree in range(max(groups) + 1)]


def horner(polynomial: list[Value], point: Value) -> Value:
    result = ZERO
    for coefficient in reversed(polynomial):
        result = result * point + coefficient
    return result


def substitute(value: Value, index: int, point: Value) -> Value:
    """Valid where every base, logarithm and gamma keeps a positive argument, or a base tends to 0."""
    if index not in variables(value):
        return value
    summands = []
    for monomial, poly in value.parts.items():
        fixed, moving = separate(monomial, index)
        if not isinstance(point, Term):
            summand = term(poly.subs({index: point}), fixed)
        elif point.parts.keys() == {UNIT}:
            images = [point.parts[UNIT] if i == index else gen for i, gen in enumerate(RING.gens())]
            summand = term(poly.compose(*images), fixed)
        else:
            summand = horner(coefficients(term(poly, fixed), index) or [], point)
        for atom, exponent in moving:
            argument = substitute(atom.argument, index, point)
            inner = argument if atom.kind == "base" else functions.apply(atom.kind, argument)
            summand *= terms.power(inner, exponent)
        summands.append(summand)
    return total(summands)


def derivative(value: Value, index: int) -> Value:
    summands = []
    for monomial, poly in parts(value).items():
        summands.append(term(poly.derivative(index), monomial))
        for atom, exponent in separate(monomial, index)[1]:
            others = term(poly, monomial - {(atom, exponent)})
            lowered = terms.atom_power(atom, exponent - 1) if exponent != 1 else ONE
            outer = ONE if atom.kind == "base" else functions.slope(atom.kind, atom.argument)
            summands.append(others * exponent * lowered * outer * derivative(atom.argument, index))
    return total(summands)


def nested_atoms(value: Value) -> list[Atom]:
    """The atoms of `value`, each after those in its argument."""
    if not isinstance(value, Term):
        return []
    return [inner for atom in value.atoms for inner in (*nested_atoms(atom.argument), atom)]


def numerator(value: Value) -> Value:
    """A positive multiple of `value` with no base in a denominator, and no positive atom common to all its parts."""
    for _ in range(8):
        if not isinstance(value, Term):
            break
        monomials = [dict(monomial) for monomial in value.parts]
        lowest = {
            atom: min(exponents.get(atom, ZERO) for exponents in monomials)
            for atom in value.atoms
            if atom.kind in terms.POSITIVE_KINDS
        }
        lowest = {atom: exponent for atom, exponent in lowest.items() if exponent}
        if not lowest:
            break
        summands = []
        for exponents, poly in zip(monomials, value.parts.values(), strict=True):
            summand = term(poly, ((atom, count) for atom, count in exponents.items() if atom not in lowest))
            for atom, least in lowest.items():
                inner = atom.argument if atom.kind in ("base", "radix") else terms.atom_power(atom)
                summand *= terms.power(inner, exponents.get(atom, ZERO) - least)
            summands.append(summand)
        value = total(summands)
    return value
