"""The addition theorem for spherical harmonics, from an explicit basis.

For an orthonormal basis Y_1, ..., Y_N of the harmonics of degree l in d variables, and unit vectors x and y,

    Y_1(x) Y_1(y) + ... + Y_N(x) Y_N(y) = N P_l(<x, y>),

where P_l is the Gegenbauer polynomial of the sphere with P_l(1) = 1. The statement language has no sum over a basis, so
this module checks each (d, l) as an identity of polynomials over Q. If the rows of H are any basis and A is its Gram
matrix, the left side has the coefficient matrix H^T A^-1 H, so no square root arises.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from flint import fmpq, fmpq_mat, fmpq_mpoly_ctx

from hardcheck import Claim

LARGEST_DIMENSION = LARGEST_DEGREE = 6

Exponents = tuple[int, ...]
Rational = Any  # flint.fmpq
Polynomial = Any  # flint.fmpq_mpoly


def monomials(variables: int, degree: int) -> Iterator[Exponents]:
    if degree >= 0:
        for chosen in itertools.combinations_with_replacement(range(variables), degree):
            yield tuple(chosen.count(i) for i in range(variables))


def laplacian(poly: Polynomial, variables: int) -> Polynomial:
    """In the first `variables` coordinates."""
    return sum(poly.derivative(i).derivative(i) for i in range(variables))


def harmonic_basis(d: int, l: int) -> Iterator[Polynomial]:
    """A harmonic polynomial is fixed by its terms of degree 0 and 1 in the last coordinate, and those are free."""
    ring = fmpq_mpoly_ctx.get(("x", d), "lex")
    last = ring.gen(d - 1)
    for start in (0, 1):
        for exponents in monomials(d - 1, l - start):
            layer, harmonic = ring.from_dict({(*exponents, 0): 1}), ring.constant(0)
            for power in range(start, l + 1, 2):
                harmonic += layer * last**power / math.factorial(power)
                layer = -laplacian(layer, d - 1)
            yield harmonic


def sphere_moment(exponents: Exponents) -> Rational:
    """The mean of a monomial with even exponents on the unit sphere."""
    pairings = math.prod(math.prod(range(k - 1, 0, -2)) for k in exponents)
    return fmpq(pairings, math.prod(range(len(exponents), len(exponents) + sum(exponents), 2)))


def zonal_coefficients(d: int, l: int) -> list[Rational]:
    """Those of z^l, z^(l-2), ... in P_l."""
    if l == 0:
        return [fmpq(1)]
    scale = fmpq(math.factorial(l), 2 * math.prod(range(d - 1, d + l - 2)))
    return [
        scale
        * math.prod(fmpq(d, 2) + i for i in range(l - j - 1))
        * fmpq((-1) ** j * 2 ** (l - 2 * j), math.factorial(j) * math.factorial(l - 2 * j))
        for j in range(l // 2 + 1)
    ]


def basis_sum(d: int, l: int) -> dict[Exponents, Rational]:
    """The left side, by its coefficients in x and y. Monomials whose exponents differ in parity are orthogonal."""
    blocks: dict[Exponents, list[dict[Exponents, Rational]]] = defaultdict(list)
    for harmonic in harmonic_basis(d, l):
        if laplacian(harmonic, d) != 0:
            raise ArithmeticError(f"{harmonic} is not harmonic")
        terms = {tuple(map(int, exponents)): c for exponents, c in harmonic.terms()}
        (parity,) = {tuple(k % 2 for k in exponents) for exponents in terms}
        blocks[parity].append(terms)
    result: dict[Exponents, Rational] = {}
    for rows in blocks.values():
        columns = sorted(set().union(*rows))
        basis = fmpq_mat([[row.get(column, 0) for column in columns] for row in rows])
        moments = fmpq_mat([[sphere_moment(tuple(map(sum, zip(a, b, strict=True)))) for a in columns] for b in columns])
        kernel = basis.transpose() * (basis * moments * basis.transpose()).solve(basis)
        result |= {a + b: kernel[i, j] for i, a in enumerate(columns) for j, b in enumerate(columns)}
    return result


def disagreement(d: int, l: int, coefficients: list[Rational]) -> dict[str, object] | None:
    """A monomial in which the sides differ, if P_l has these coefficients. The right side is made homogeneous."""
    ring = fmpq_mpoly_ctx.get(("v", 2 * d), "lex")
    x, y = ring.gens()[:d], ring.gens()[d:]
    inner, norms = sum(a * b for a, b in zip(x, y, strict=True)), sum(a * a for a in x) * sum(b * b for b in y)
    count = math.comb(d + l - 1, l) - (math.comb(d + l - 3, l - 2) if l >= 2 else 0)
    right = count * sum(c * inner ** (l - 2 * j) * norms**j for j, c in enumerate(coefficients))
    gap = ring.from_dict(basis_sum(d, l)) - right
    if gap == 0:
        return None
    exponents = [int(k) for k in gap.monomial(0)]
    return {"d": d, "l": l, "exponents of x": exponents[:d], "exponents of y": exponents[d:]}


def search() -> dict[str, object] | None:
    cases = itertools.product(range(2, LARGEST_DIMENSION + 1), range(LARGEST_DEGREE + 1))
    return next(filter(None, (disagreement(d, l, zonal_coefficients(d, l)) for d, l in cases)), None)


CLAIMS = [
    Claim(
        "addition-theorem-basis",
        "the sum of Y(x)*Y(y) over an orthonormal basis of the harmonics of degree l on the sphere in R^d"
        " is sqrt(harmonic_dim(l, d))*Q(l, d, <x, y>)",
        scope=f"d in 2..{LARGEST_DIMENSION}, l in 0..{LARGEST_DEGREE}, and every x, y, as polynomials",
        search=search,
        trusted=("the formula for the moments of the sphere", "FLINT (python-flint)"),
    )
]
