"""Creative telescoping by undetermined coefficients.

Given terms F_0, ..., F_r, find weights u_j, free of the bound variables and with u_0 != 0, and fields g_v such that
the sum of u_j*F_j is the sum of D_v(g_v). D is a difference for a sum, and Stein's operator for an expectation. Each
field is a polynomial in the bound variables times a product of the atoms that occur. All of it is done at a generic
point, so the result is only a guess.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import comb
from typing import Any

from ...kernel.algebra import polynomial
from ...kernel.algebra.logic import gt
from ...kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term
from ...kernel.algebra.terms import FAMILIES, apply, inverse, only_atom, power, substitute
from ...kernel.evidence import Rejected
from . import clock, polynomials
from .absorb import absorbed
from .algebra import Poly, Ring, factor, lowest_terms
from .context import Context, Stuck
from .normalform import normal_forms
from .nullspace import PRIME, Sample, dependence, support
from .rewriter import Rewriter
from .structure import deep_atoms, is_plain, is_root, offset, ordered, slope

_MAX_COLUMNS = 2_500
_MAX_GAP = 12
_MAX_ALGEBRAIC = 3

Exponents = tuple[int, ...]


@dataclass(frozen=True)
class Setting:
    """`operators` has one D for each bound variable. With no bound variable, atoms that mention `index` are unknowns.

    `extras` gives further terms that the right side may include, from the products that occur.
    """

    context: Context
    operators: Mapping[Atom, Callable[[Term], Term]]
    index: Atom | None = None
    extras: Callable[[Sequence[Term]], list[Term]] = lambda _: []

    def moves(self, atom: Atom) -> bool:
        if self.index is None:
            return as_term(atom).mentions(self.operators)
        return self.index in atom.inside and not is_root(atom)

    def normal_forms(self, terms: Sequence[Term]) -> tuple[Ring, list[Poly]]:
        return normal_forms(terms, Rewriter(self.context, generic=True))


@dataclass(frozen=True)
class Relation:
    """The sum of weights[j] * F_j is that of D_v(fields[v]), plus each of `extras` times its coefficient."""

    weights: list[Term]
    fields: list[Term]
    extras: dict[Term, Term]


def find_relation(setting: Setting, terms: Sequence[Term], effort: int = 0) -> Relation | None:
    """With `effort` 1, the fields may have more denominators and a higher degree."""
    algebraic = _algebraic_atoms(setting, terms)
    if len(algebraic) > _MAX_ALGEBRAIC:
        return None
    conjugates = [polynomial.product(each) for each in product(*((ONE, as_term(atom)) for atom in algebraic))]
    products, degrees = _shape(setting, terms, effort) if setting.operators else ([], ())
    extras = [extra * conjugate for extra in setting.extras(products) for conjugate in conjugates]
    products = [each * conjugate for each in products for conjugate in conjugates]
    powers = sorted(product(*(range(degree + 1) for degree in degrees)), key=sum)
    powers = [each for each in powers if sum(each) <= max(degrees, default=0) + effort]
    if len(products) * len(powers) * len(degrees) > _MAX_COLUMNS:
        return None

    # D(x^i * b) = x^i * D(b) + (the derivative or difference of x^i) * (D(x*b) - x*D(b))
    images = []
    for x, operator in setting.operators.items():
        for each in products:
            try:
                image = operator(each)
            except Rejected:
                return None
            images += [image, operator(as_term(x) * each) - as_term(x) * image]
    weighted = [(j, conjugate) for j in range(1, len(terms)) for conjugate in conjugates] + [(0, ONE)]
    ring, polys = setting.normal_forms([*images, *extras, *(terms[j] * conjugate for j, conjugate in weighted)])
    present = {atom for poly in polys for atom in ring.degrees(poly)}
    ring.include(setting.operators)
    keys = [*setting.operators]
    keys += ordered(atom for atom in present if atom not in keys and (setting.moves(atom) or atom in algebraic))
    tables = [_split(ring, ring.lift(poly), keys) for poly in polys]

    variables = list(setting.operators)
    unknowns = [(v, b, each) for each in powers for v in range(len(variables)) for b in range(len(products))]

    def column(place: int, sources: Sequence[Mapping[Exponents, Any]]) -> Mapping[Hashable, Any]:
        if place >= len(unknowns):
            return dict(sources[len(images) + place - len(unknowns)].items())
        v, b, exponents = unknowns[place]
        first = 2 * (v * len(products) + b)
        return _column(sources[first], sources[first + 1], exponents, v, variables[v].head == "integer")

    sample = Sample(ring.size)
    sampled = [{key: sample(entry) for key, entry in table.items()} for table in tables]
    count = len(unknowns) + len(extras) + len(weighted)
    found = support([{key: c % PRIME for key, c in column(place, sampled).items()} for place in range(count)])
    if found is None:
        return None
    places, rows = found
    solution = dependence([column(place, tables) for place in places], rows, ring.poly(ONE))

    relation = Relation([ZERO] * len(terms), [ZERO] * len(variables), {})
    for place, poly in zip(places, solution, strict=True):
        weight = ring.term(poly)
        if place < len(unknowns):
            v, b, exponents = unknowns[place]
            monomial = polynomial.product(as_term(x) ** i for x, i in zip(variables, exponents, strict=True))
            relation.fields[v] -= weight * monomial * products[b]
        elif (place := place - len(unknowns)) < len(extras):
            extra = extras[place - place % len(conjugates)]
            relation.extras[extra] = relation.extras.get(extra, ZERO) - weight * conjugates[place % len(conjugates)]
        else:
            j, conjugate = weighted[place - len(extras)]
            relation.weights[j] += weight * conjugate
    return _tidied(replace(relation, fields=list(map(absorbed, relation.fields))))


def _tidied(relation: Relation) -> Relation:
    """Move a factorial that all weights share into the fields, where a person would write it."""
    shared = [each for each, count in factor(relation.weights[0])[1] for _ in range(count)]
    for each in sorted(shared, key=is_plain) if not relation.extras else ():
        quotients = [lowest_terms(weight, each) for weight in relation.weights]
        fields = [absorbed(field * inverse(each)) for field in relation.fields]
        atom = only_atom(each)
        harmless = (atom and atom.head == "rgamma") or not any(field.mentions(inverse(each).atoms) for field in fields)
        if harmless and any(fields) and all(rest.value for _, rest in quotients):
            relation = Relation([top / (rest.value or 1) for top, rest in quotients], fields, {})
    return relation


def _algebraic_atoms(setting: Setting, terms: Sequence[Term]) -> list[Atom]:
    """The constant square roots and sines that rewriting brings out of arguments. Their squares are no new unknowns."""
    moving = [atom for term in terms for atom in term.atoms if setting.moves(atom)]
    varying = [setting.index] if setting.index else list(setting.operators)
    found = {atom for atom in deep_atoms(*map(as_term, moving)) if is_root(atom) and atom.inside.isdisjoint(varying)}
    if any(inner.head in ("sin", "cos") for inner in deep_atoms(*terms)):
        ring, polys = setting.normal_forms([*terms, *(operator(terms[0]) for operator in setting.operators.values())])
        found |= {
            atom for poly in polys for atom in ring.degrees(poly) if atom.head == "sin" and not setting.moves(atom)
        }
    return ordered(found)


def _split(ring: Ring, poly: Poly, keys: Sequence[Atom]) -> dict[Exponents, Poly]:
    """The coefficient of each monomial in `keys`."""
    table: dict[Exponents, Poly] = {(): poly}
    for atom in keys:
        clock.check()
        table = {
            (*exponents, count): part
            for exponents, entry in table.items()
            for count, part in ring.by_power(entry, atom).items()
        }
    return {exponents: entry for exponents, entry in table.items() if not entry.is_zero()}


def _column(
    image: Mapping[Exponents, Any], commutator: Mapping[Exponents, Any], powers: Exponents, v: int, discrete: bool
) -> dict[Hashable, Any]:
    i = powers[v]
    lowered = range(i) if discrete else range(max(i - 1, 0), i)
    parts = [(image, powers, 1)] + [(commutator, (*powers[:v], j, *powers[v + 1 :]), comb(i, j)) for j in lowered]
    column: dict[Hashable, Any] = {}
    for table, shift, scale in parts:
        for exponents, entry in table.items():
            key = (*(a + b for a, b in zip(exponents, shift, strict=False)), *exponents[len(shift) :])
            column[key] = column.get(key, 0) + entry * scale
    return column


def _shape(setting: Setting, terms: Sequence[Term], effort: int) -> tuple[list[Term], tuple[int, ...]]:
    """The products that a field may have, over their common denominator, and its degree in each bound variable."""
    ring, polys = setting.normal_forms([*terms, ONE])
    if (common := polys[-1]).is_zero():  # The context is absurd.
        raise Stuck
    for poly in polys:
        common = common.gcd(poly)
    *tops, bottom = (poly / common for poly in polys)
    present = [ring.degrees(top) for top in tops]
    atoms = ordered({atom for degrees in present for atom in degrees if atom.args and setting.moves(atom)})
    monomials = {exponents for top in tops for exponents in _split(ring, top, atoms)}

    poles = {each: count for each, count in factor(ring.term(bottom))[1] if each.mentions(setting.operators)}
    extra = _further_poles(setting, poles, atoms if effort else [])
    denominator = polynomial.product(_reciprocal(setting.context, each) ** count for each, count in poles.items())
    denominator *= polynomial.product(map(inverse, extra))

    companions = {atom: _companions(atom, atoms) for atom in atoms}
    for atom in atoms if len(terms) == 1 or effort else ():
        companions[atom] += _slopes(atom, setting.operators)
    products: dict[Term, None] = {}
    for exponents in sorted(monomials):
        choices = [companions[atom] for atom, count in zip(atoms, exponents, strict=True) for _ in range(count)]
        products |= {polynomial.product(choice) * denominator: None for choice in product(*choices)}
    real = [x for x in setting.operators if x.head == "real"]
    for wave in deep_atoms(*(atom.args[0] for atom in atoms if atom.head == "pow")):
        if wave.head in ("sin", "cos") and setting.moves(wave):
            sine, cosine = _companions(wave, atoms)
            products = {each * by: None for each in products for by in (ONE, sine, cosine, sine * cosine)}
    for pole in poles:
        if pole.mentions(real) and (sign := setting.context.sign(pole)):
            products[apply("log", sign.fact.term)] = None
    degrees = (max(degrees.get(x, 0) for degrees in present) + len(extra) + 1 + effort for x in setting.operators)
    return list(products), tuple(degrees)


def _reciprocal(context: Context, term: Term) -> Term:
    atom = only_atom(term)
    if atom and atom.head == "pow" and context.show(gt(atom.args[0])):
        return power(atom.args[0], -atom.args[1])
    return inverse(term)


def _further_poles(setting: Setting, poles: Iterable[Term], atoms: Sequence[Atom]) -> list[Term]:
    """The shifts between two poles of a summand, and the poles of the recurrences of `atoms`."""
    found: list[Term] = []
    for k, operator in setting.operators.items():
        if k.head != "integer":
            continue
        for low, high in product(poles, repeat=2):
            rate = slope(low, k)
            gap = offset(high / rate, low / rate) if rate else None
            if rate and gap and gap <= _MAX_GAP:
                found += [low + rate * i for i in range(1, gap)]
        families = [each for atom in atoms if atom.head in polynomials.HEADS for each in _companions(atom, atoms)]
        if families:
            ring, polys = setting.normal_forms([*map(operator, families), ONE])
            for each, _ in factor(ring.term(polys[-1]))[1]:
                if is_plain(each) and each.mentions([k]):
                    found += [each, substitute(each, {k: as_term(k) - 1})]
    return [each for each in dict.fromkeys(found) if each not in poles]


def _companions(atom: Atom, atoms: Sequence[Atom]) -> list[Term]:
    """Atoms whose span holds `atom`, and is closed under shifts and derivatives."""
    head, (first, *rest) = atom.head, atom.args
    if head in ("sin", "cos"):
        return [apply("sin", first), apply("cos", first)]
    if head in ("harmonic", "log"):
        return [as_term(atom), ONE]
    if head in (*polynomials.HEADS, "fibonacci", "lucas"):
        neighbours = [apply(head, first + shift, *rest) for shift in ((-1, 1) if rest else (1, -1))]
        return [as_term(atom), next((each for each in neighbours if only_atom(each) in atoms), neighbours[0])]
    return [as_term(atom)]


def _slopes(atom: Atom, variables: Iterable[Atom]) -> list[Term]:
    """A derivative or a shift in x that is no polynomial combination of two neighbouring degrees."""
    if atom.head == "krawtchouk":
        shifted = (x for x in variables if atom.args[1].mentions([x]))
        return [substitute(as_term(atom), {x: as_term(x) - 1}) for x in shifted]
    if atom.head in FAMILIES and atom.args[3:] and any(x.head == "real" for x in variables):
        return [apply(atom.head, *atom.args[:2], atom.args[2] + 1, *atom.args[3:])]
    return []
