"""Atoms, what they mean, and substitution.

Every term has a real value for all values of its variables. Where the usual function has none (1/0, a divergent
integral) the atom has some fixed value, on which no rule relies unless it is stated below. Whether the user's text has
a value is a separate question, which `translate.py` asks.

A binder's first argument is its body, in which the bound variable is a de Bruijn index. So names cannot be captured,
and terms that differ in the name of a bound variable alone are equal. Terms outside this file have no loose index.
"""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import count, filterfalse
from itertools import product as grid
from math import factorial, floor, prod

from ..evidence import Rejected, require
from .polynomial import ONE, ZERO, Atom, Monomial, Operand, Term, as_term, product, total

# The number of arguments of each atom that is no entry of `functions.py`, family or binder.
PRIMITIVES = {
    "e": 0,
    "pow": 2,  # 0^0 = 1. Other powers of 0, and fractional powers of a negative number, are 0.
    "step": 1,  # 1 from 0 upwards, and 0 below.
    "rgamma": 1,  # 1/gamma, which is 0 at 0, -1, -2, ...
    "krawtchouk": 3,  # (k, x, d - x)
    "entry": 2,  # Of the vector that a number codes; see Vec.
    "inverse": 3,  # An entry of the inverse of the matrix that a number codes.
    "if": 2,  # if(u, v) is 0 where u != 0 and v = 0, and 1 elsewhere.
    **{f"not{op}": 1 for op in ("=", "!=", ">=", ">")},  # 0 where `u op 0`, and 1 elsewhere.
}
# A family takes (degree, x, order, parameters...): its derivative of that order in x. It is 0 unless the degree and
# the order are integers.
FAMILIES = {"He": 3, "hermite": 3, "gegenbauer": 4, "zonal": 4, "laguerre": 4, "jacobi": 5}
# The number of arguments after the body. Each measure is the usual integral or expectation, extended to a linear map
# on all functions that ignores null sets, and is positive on those below an integrable one. Series and Tail are a sum
# and an integral from a limit to infinity. A Half law is that of the absolute value. For Mean, see `sampling.py`.
MEASURES = {"Integral": 2, "Normal": 0, "HalfNormal": 0, "SphereCoord": 1, "Chi": 1, "Binomial": 2}
MEASURES |= {"HalfSphereCoord": 1, "Series": 1, "Tail": 1, "Mean": 0}
# By sort: 1 if the body is never 0, and 0 otherwise.
ALL = {"real": "AllReal", "integer": "AllInteger", "function": "AllFunction"}
BINDERS = MEASURES | dict.fromkeys(ALL.values(), 0)
BINDERS |= {
    "Sum": 2,  # This and the next run over the integers between their limits.
    "Product": 2,
    "Lambda": 0,  # k nested ones are a function of k arguments.
    "Vec": 1,  # A number that codes the values of the body at 1..n, one to one. A matrix is a vector of rows.
    "Sup": 0,  # Of the numbers at which the body is at least 0.
    "Limit": 0,  # At infinity, over the reals.
    "WholeLimit": 0,  # The same over the integers.
    "Finite": 0,  # 1 if the body lies below a function that is integrable for Mean, in size; 0 otherwise.
    "Isotropic": 1,  # 1 if the body codes a vector that is standard normal (0), or uniform on the sphere (1).
}
# A function variable maps each tuple of reals to a real, and apply(f, ...) is its value. As a number it is f().
VARIABLES = ("integer", "real", "function")
_WHOLE = ("Sum", "Product", "Binomial", "Series", "Vec", "WholeLimit", "AllInteger")

# Calls with numerals beyond these sizes stay atoms, so that building a term is quick.
_MAX_EXPANDED = 100
_MAX_BITS = 100_000
_MAX_GRID = 10_000

_ATOMS: dict[tuple[str, str | int, tuple[Term, ...]], Atom] = {}
_SERIALS = count()


def _atom(head: str, name: str | int = "", args: tuple[Term, ...] = ()) -> Atom:
    if known := _ATOMS.get((head, name, args)):
        return known
    within = [arg.atoms.union(*(atom.inside for atom in arg.atoms)) for arg in args]
    if head in BINDERS:
        within[0] = frozenset(_shifted(atom, -1) for atom in within[0] - {_atom("bound", 0)})
    return _ATOMS.setdefault((head, name, args), Atom(head, name, args, frozenset().union(*within), next(_SERIALS)))


def _shifted(atom: Atom, by: int) -> Atom:
    return _atom("bound", int(atom.name) + by) if atom.head == "bound" else atom


def variable(sort: str, name: str) -> Atom:
    """The variable of a sort in VARIABLES. An integer variable and a real one differ, whatever their names."""
    return _atom(sort, name)


def unused(sort: str, taken: frozenset[Atom]) -> Atom:
    """The first of the variables #0, #1, ... that is not taken. No statement has these names."""
    return next(x for number in count() if (x := variable(sort, f"#{number}")) not in taken)


def sort_of(head: str) -> str:
    """The sort of the variable that a binder binds."""
    return "integer" if head in _WHOLE else "function" if head == "AllFunction" else "real"


def only_atom(term: Term) -> Atom | None:
    """The atom that `term` is, if it is one."""
    return atom if len(term.atoms) == 1 and term == as_term(atom := next(iter(term.atoms))) else None


def has_sort(term: Term, sort: str) -> bool:
    """Whether `term` may stand for a variable of this sort."""
    if sort == "function":
        return (atom := only_atom(term)) is not None and atom.head in ("function", "Lambda")
    return sort == "real" or is_integer(term)


def apply(head: str, *operands: Operand) -> Term:
    """An atom that is no variable and no binder. The caller answers for the number of arguments."""
    args = tuple(map(as_term, operands))
    value = _applied(*args) if head == "apply" else _evaluated(head, args)
    return as_term(_atom(head, "", args) if value is None else value)


def _applied(function: Term, *args: Term) -> Term | None:
    """The value of a Lambda at its arguments, or None for a function variable."""
    if (atom := only_atom(function)) and atom.head in ("function", "bound"):
        return None
    for _ in args:
        if (atom := only_atom(function)) is None or atom.head != "Lambda":
            raise Rejected("this is no function of so many arguments")
        function = atom.args[0]
    return substitute(function, {_atom("bound", index): arg for index, arg in enumerate(reversed(args))})


def _evaluated(head: str, args: tuple[Term, ...]) -> Operand | None:
    """The value of a call whose last argument is a numeral, where that is a small polynomial."""
    if head == "pow" and args[0] == ONE:
        return 1
    last = args[-1].value if args else None
    if last is None:
        return None
    if head in ("step", "floor"):
        return int(last >= 0) if head == "step" else floor(last)
    if last.denominator != 1:
        return None
    n, first = last.numerator, args[0]
    if head == "pow" and (base := first.value) is not None:
        if abs(n) * (base.numerator * base.denominator).bit_length() <= _MAX_BITS:
            return base**n if base else int(n == 0)
    elif head == "pow" and 0 <= n <= _MAX_EXPANDED:
        return first**n
    elif head == "rf" and 0 <= n <= _MAX_EXPANDED:
        return product(first + i for i in range(n))
    elif head == "rgamma" and n <= 10 * _MAX_EXPANDED:
        return Fraction(1, factorial(n - 1)) if n > 0 else 0
    return None


def bind(head: str, bound: Atom, body: Term, *operands: Operand) -> Term:
    """One of BINDERS, with the variable `bound` bound in `body` only."""
    require(BINDERS[head] == len(operands), "a binder has the wrong number of arguments")
    require((bound.head == "function") == (head == "AllFunction"), "a bound variable has the wrong sort")
    body = substitute(body, {bound: as_term(_atom("bound", 0))})
    return as_term(_atom(head, "", (body, *map(as_term, operands))))


def body_at(binder: Atom, value: Term) -> Term:
    return substitute(binder.args[0], {_atom("bound", 0): value})


def substitute(term: Term, values: Mapping[Atom, Term]) -> Term:
    """`term` with each atom in `values` replaced, at any depth and all at once."""
    images = {atom: _image(atom, values) for atom in term.atoms if atom in values or not atom.inside.isdisjoint(values)}
    if not images:
        return term
    if alone := only_atom(term):
        return images[alone]
    groups: dict[Monomial, dict[Monomial, int]] = {}
    for monomial, c in term.coefficients.items():
        changed = tuple(filter(images.__contains__, monomial))
        groups.setdefault(changed, {})[tuple(filterfalse(images.__contains__, monomial))] = c
    return total([product(map(images.__getitem__, m)) * Term(kept, term.denominator) for m, kept in groups.items()])


def _image(atom: Atom, values: Mapping[Atom, Term]) -> Term:
    if atom in values:
        return values[atom]
    if atom.head not in BINDERS:
        return apply(atom.head, *[substitute(arg, values) for arg in atom.args])
    # Under a binder, indices are one higher.
    lifted = {_shifted(key, 1): _lifted(value) for key, value in values.items()}
    body, *rest = atom.args
    return as_term(_atom(atom.head, "", (substitute(body, lifted), *(substitute(arg, values) for arg in rest))))


@lru_cache(maxsize=10_000)
def _lifted(value: Term) -> Term:
    loose = (inner for atom in value.atoms for inner in (atom, *atom.inside) if inner.head == "bound")
    return substitute(value, {atom: as_term(_shifted(atom, 1)) for atom in loose})


def variables_in(*terms: Term) -> set[Atom]:
    return {x for term in terms for atom in term.atoms for x in (atom, *atom.inside) if x.head in VARIABLES}


def is_integer(term: Term) -> bool:
    """True only if `term` is an integer at every point, as n*(n + 1)/2 is."""
    atoms = list(term.atoms)
    if not all(atom.head in ("integer", "floor", "step") or _is_sign(atom) for atom in atoms):
        return False
    if term.denominator == 1:
        return True
    # Values on a box with one more point than the degree on each side give all finite differences at 0, and by
    # Newton's formula the polynomial is a combination of binomial coefficients with these as weights.
    sides = [range(max(term.by_power(atom)) + 1) for atom in atoms]
    if prod(map(len, sides)) > _MAX_GRID:
        return False
    points = (dict(zip(atoms, point, strict=True)) for point in grid(*sides))
    values = (sum(c * prod(map(point.__getitem__, m)) for m, c in term.coefficients.items()) for point in points)
    return all(value % term.denominator == 0 for value in values)


def _is_sign(atom: Atom) -> bool:
    return atom.head == "pow" and atom.args[0] == -ONE


def power(base: Operand, exponent: Operand) -> Term:
    return apply("pow", base, exponent)


def inverse(term: Operand) -> Term:
    return power(term, -1)


def root(term: Operand) -> Term:
    return power(term, Fraction(1, 2))


def rgamma(term: Operand) -> Term:
    return apply("rgamma", term)


def rf(start: Operand, length: Operand) -> Term:
    return apply("rf", start, length)


def step(term: Operand) -> Term:
    return apply("step", term)


def binomial(top: Term, bottom: Term) -> Term:
    """For an integer `bottom`. It is 0 when that is negative, as 1/bottom! is."""
    return rf(top - bottom + 1, bottom) * rgamma(bottom + 1)


def family(head: str, degree: Operand, x: Operand, *parameters: Operand) -> Term:
    return apply(head, degree, x, ZERO, *parameters)


PI = apply("pi")
E = apply("e")
