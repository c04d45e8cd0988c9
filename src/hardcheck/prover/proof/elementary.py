"""Rewriting rules for powers, logarithms, sines and cosines."""

from collections.abc import Iterable
from fractions import Fraction
from math import floor, gcd, lcm

from flint import fmpz

from ...functions.table import ENTRIES
from ...kernel.algebra.logic import Fact, eq, ge, gt, ne
from ...kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term
from ...kernel.algebra.terms import PI, E, is_integer, only_atom, power
from .algebra import factor
from .context import Context
from .rewriter import Atoms, Rewriter, Rewrites, classes, replace_inside
from .steps import Step, combine, instance
from .structure import constant_of, is_exponential, is_root, monomials, residue

_MAX_FACTORED_BITS = 80
_MAX_MULTIPLE = 64
# The kernel multiplies out powers up to 100. Higher ones are split into those.
_MAX_DEGREE = 1_000
_ARCS = [name for name, entry in ENTRIES.items() if entry.inverts]


def quotients_and_roots(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    """Clear denominators, and write each root by the simplest of its kind."""
    for atom, degree in reversed(list(atoms.items())):
        if atom.head != "pow":
            continue
        base, exponent = atom.args
        value = exponent.value
        if value and 0 < value < 1 and (value.numerator > 1 or degree >= value.denominator):
            times = value.numerator if value.numerator > 1 else value.denominator
            yield atom, rewriter.use("pow-pow-real", b=base, u=Fraction(1, value.denominator), v=times)
        elif (
            value
            and value.denominator == 1
            and 0 < value <= _MAX_DEGREE
            and base.value is None
            and len(base.coefficients) < 3
        ):
            yield atom, instance("pow-add-natural", b=base, m=100, n=value - 100)
        elif not base:
            yield atom, rewriter.use("pow-of-zero", u=exponent)
        elif base == -ONE and degree > 1 and is_integer(exponent):
            yield atom, instance("pow-product-integer", a=-1, b=-1, n=exponent)
        elif gt(-exponent).evident and is_integer(exponent):
            yield atom, rewriter.use("pow-add-integer", b=base, m=exponent, n=-exponent)


def _two_factors(term: Term, context: Context, op: str | None) -> tuple[Term, Term] | None:
    """`term` as a proper product. Unless `op` is None, both factors are shown to be `op` 0."""
    scale, parts = factor(term)
    signed = []
    for each, count in parts:
        flip = not context.show(ge(each)) and context.show(ge(-each))
        scale *= (-1) ** count if flip else 1
        signed += [-each if flip else each] * count
    if scale < 0:
        signed.insert(0, -ONE)
    for number, exponent in ((abs(scale.numerator), 1), (scale.denominator, -1)):
        if 1 < number < 2**_MAX_FACTORED_BITS:
            primes = fmpz(number).factor()
            signed[:0] = [as_term(Fraction(int(p)) ** exponent) for p, count in primes for _ in range(count)]
        elif number != 1:
            return None
    if len(signed) < 2:
        return None
    for place, first in enumerate(signed):
        rest = ONE
        for other in signed[:place] + signed[place + 1 :]:
            rest *= other
        if op is None or (context.show(Fact(op, first)) and context.show(Fact(op, rest))):
            return first, rest
    return None


def bases(rewriter: Rewriter, atoms: Atoms, radicands: bool = False) -> Rewrites:
    """Make each base irreducible. Splitting a square root makes linear algebra dearer, so it is left until last."""
    context = rewriter.context
    for atom in atoms:
        if atom.head != "pow":
            continue
        base, exponent = atom.args
        whole, inner = is_integer(exponent), only_atom(base)
        if not base or (exponent.value is not None and (whole or not (radicands or base.value))):
            continue
        if pair := _two_factors(base, context, None if whole else ">="):
            law = "pow-product-integer" if whole else "pow-product-real"
            yield atom, context.use(law, a=pair[0], b=pair[1], n=exponent, u=exponent)
        elif base.value and base.value.numerator == 1:
            yield atom, instance("pow-pow-real", b=base.denominator, u=-1, v=exponent)
        elif inner and inner.head == "pow":
            b, u = inner.args
            if whole and is_integer(u):
                yield atom, instance("pow-pow-integer", b=b, m=u, n=exponent)
            elif context.show(gt(b)) or not whole:
                yield atom, context.use("pow-pow-real", b=b, u=u, v=exponent)


def radicands(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    return bases(rewriter, atoms, radicands=True)


def _add_exponents(rewriter: Rewriter, base: Term, left: Term, right: Term) -> Step | None:
    context = rewriter.context
    if context.show(gt(base)):
        return context.use("pow-add-real", b=base, u=left, v=right)
    if is_integer(left) and is_integer(right):
        return rewriter.use("pow-add-integer" if context.show(ne(base)) else "pow-add-natural", b=base, m=left, n=right)
    return rewriter.use("pow-add-nonnegative", b=base, u=left, v=right) if context.show(ge(base)) else None


def _units(arguments: Iterable[Term]) -> dict[Term, Fraction]:
    """For each monomial, the largest number of which all its coefficients are multiples."""
    units: dict[Term, Fraction] = {}
    for argument in arguments:
        for c, monomial in monomials(argument):
            unit = units.get(monomial, abs(c))
            units[monomial] = Fraction(gcd(unit.numerator, c.numerator), lcm(unit.denominator, c.denominator))
    return units


def exponents(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    """Write the powers of each base by as few as possible. Where the base may be 0, exponents must stay >= 0."""
    context = rewriter.context
    for group in classes(atoms, ["pow"], lambda atom: atom.args[0]):
        base = group[0].args[0]
        symbolic = [atom for atom in group if atom.args[1].value is None]
        for atom in group:
            if (value := atom.args[1].value) and value.denominator > 1 and (whole := as_term(floor(value))):
                parts = (whole, value - whole) if value > 0 else (as_term(value), -whole)
                yield atom, _add_exponents(rewriter, base, *parts)
        if not symbolic or not base:
            continue
        integral = all(is_integer(c * monomial) for atom in symbolic for c, monomial in monomials(atom.args[1]))
        if context.show(gt(base)) or (integral and context.show(ne(base))):
            yield from _free_exponents(rewriter, base, symbolic)
        else:
            yield from _shifted_exponents(rewriter, base, symbolic)


def _free_exponents(rewriter: Rewriter, base: Term, group: list[Atom]) -> Rewrites:
    units = _units(atom.args[1] for atom in group)
    for atom in group:
        exponent = atom.args[1]
        (c, monomial), *rest = monomials(exponent)
        multiple = c / units[monomial]
        if rest:
            yield atom, _add_exponents(rewriter, base, c * monomial, exponent - c * monomial)
        elif c < 0:
            yield atom, _add_exponents(rewriter, base, exponent, -exponent)
        elif 1 < multiple <= _MAX_MULTIPLE:
            half = monomial * units[monomial] * (multiple // 2)
            yield atom, _add_exponents(rewriter, base, half, exponent - half)
        elif base == -ONE and c % 2 == 0:
            yield atom, instance("pow-pow-integer", b=-1, m=2, n=exponent / 2)
        elif base == -ONE and c > 1:
            yield atom, _add_exponents(rewriter, base, exponent - monomial, monomial)


def _shifted_exponents(rewriter: Rewriter, base: Term, group: list[Atom]) -> Rewrites:
    for shifts in classes(group, ["pow"], lambda atom: atom.args[1] - constant_of(atom.args[1])):
        shifts.sort(key=lambda atom: constant_of(atom.args[1]))
        usable = [atom for atom in shifts if not rewriter.context.show(gt(-atom.args[1]))]
        for atom in usable[1:]:
            lowest = usable[0].args[1]
            yield atom, _add_exponents(rewriter, base, lowest, atom.args[1] - lowest)


def vanishing_bases(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    """Ask whether a base is 0, if its powers would have more in common where it is not."""
    powers = [atom for atom in atoms if atom.head == "pow" and atom.args[1].value is None]

    def radicand(atom: Atom) -> Term:
        inner = only_atom(atom.args[0])
        return inner.args[0] if inner and is_root(inner) else atom.args[0]

    for group in classes(powers, ["pow"], radicand):
        if len({(atom.args[0], residue(atom.args[1])) for atom in group}) > 1:
            rewriter.holds(ne(radicand(group[0])))
    yield from ()


def logarithms(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    context = rewriter.context
    for atom in atoms:
        if atom.head != "log":
            continue
        (argument,) = atom.args
        inner = only_atom(argument)
        if argument == E:
            yield atom, instance("log-e")
        elif argument == ONE:
            yield atom, instance("log-pow", b=2, u=0)
        elif inner and inner.head == "pow":
            yield atom, context.use("log-pow", b=inner.args[0], u=inner.args[1])
        elif pair := _two_factors(argument, context, ">"):
            yield atom, context.use("log-product", a=pair[0], b=pair[1])
        elif argument.value and argument.value.numerator == 1:
            yield atom, instance("log-pow", b=argument.denominator, u=-1)


def exponentials_of_logarithms(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    """e^(u*log(b)) = b^u."""
    for atom in atoms:
        if is_exponential(atom) and len(atom.args[1].coefficients) == 1:
            for log in (each for each in atom.args[1].atoms if each.head == "log"):
                rest = atom.args[1].by_power(log).get(1)
                inverse = rewriter.context.use("exp-log", b=log.args[0])
                nested = rest and rewriter.context.use("pow-pow-real", b=E, u=as_term(log), v=rest)
                exponential = only_atom(power(E, as_term(log)))
                if rest and inverse and nested and exponential:
                    inner = replace_inside(power(as_term(exponential), rest), exponential, inverse)
                    yield atom, combine(eq(as_term(atom), power(log.args[0], rest)), (1, inner), (-1, nested))


def angles(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    """Expand to sines and cosines of independent angles, with no sine squared."""
    waves = [atom for atom in atoms if atom.head in ("sin", "cos")]
    arcs = [as_term(each) for atom in waves for each in atom.args[0].atoms if each.head in _ARCS]
    units = _units([PI / 2, *arcs, *(atom.args[0] for atom in waves)]) if waves else {}
    for atom in waves:
        head, (angle,) = atom.head, atom.args
        turns = angle.by_power(next(iter(PI.atoms))).get(1, ZERO)
        whole = turns - constant_of(turns) % 1
        if angle == whole * PI and is_integer(whole):
            yield atom, instance(f"{head}-pi", n=whole)
        elif special := next((q for q in (2, 4, 6) if angle == PI / q), None):
            yield atom, instance(f"{head}-pi/{special}")
        elif whole and is_integer(whole):
            yield atom, instance(f"{head}-add", u=whole * PI, v=angle - whole * PI)
        elif step := _expand_angle(head, angle, units):
            yield atom, step
        elif head == "sin" and atoms[atom] > 1:
            yield atom, instance("pythagoras", u=angle)


def _expand_angle(head: str, angle: Term, units: dict[Term, Fraction]) -> Step | None:
    (c, monomial), *rest = monomials(angle)
    multiple = c / units[monomial]
    if rest:
        return instance(f"{head}-add", u=c * monomial, v=angle - c * monomial)
    if c < 0:
        return instance("sin-odd" if head == "sin" else "cos-even", u=-angle)
    if 1 < multiple <= _MAX_MULTIPLE:
        half = monomial * units[monomial] * (multiple // 2)
        return instance(f"{head}-add", u=half, v=angle - half)
    return None
