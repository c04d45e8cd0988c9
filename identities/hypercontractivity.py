"""Hypercontractivity, which the lower bounds cite, checked on generated polynomials."""

import math
from fractions import Fraction
from functools import partial
from itertools import product
from random import Random

from hardcheck import Claim

Found = dict[str, object] | None


def cube_moments(random: Random, degree: int) -> tuple[object, dict[int, Fraction]]:
    f = {mask: random.randint(-3, 3) for mask in range(32) if mask.bit_count() <= degree}
    values = [sum(c * (-1) ** (mask & x).bit_count() for mask, c in f.items()) for x in range(32)]
    return f, {p: Fraction(sum(value**p for value in values), 32) for p in (2, 4, 6)}


def line_moments(random: Random, degree: int, d: int | None) -> tuple[object, dict[int, Fraction]]:
    """Of a polynomial in a standard normal variable, or in one coordinate of the sphere in dimension d."""
    from flint import fmpz_poly

    def moment(n: int) -> Fraction:
        return Fraction(0 if n % 2 else math.prod(range(1, n, 2)), math.prod(range(d, d + n, 2)) if d else 1)

    f = [random.randint(-9, 9) for _ in range(degree + 1)]
    powers = {p: enumerate((fmpz_poly(f) ** p).coeffs()) for p in (2, 4, 6)}
    return f, {p: sum((int(c) * moment(n) for n, c in power), Fraction(0)) for p, power in powers.items()}


def hypercontractivity_fails() -> Found:
    random = Random(4)
    spaces = {f"sphere {d}" if d else "Gaussian": partial(line_moments, d=d) for d in (None, 2, 3, 9)}
    spaces["cube"] = partial(cube_moments)
    for (space, generate), degree, _ in product(spaces.items(), (1, 2, 3, 4), range(15)):
        f, moments = generate(random, degree)
        for p in (4, 6):
            if moments[p] > ((p - 1) ** degree * moments[2]) ** (p // 2):
                return {"space": space, "f": f, "p": p}
    return None


bound = partial(Claim, kind="bound")

CLAIMS = [
    bound(
        "hypercontractivity",
        "||f||_p <= (p - 1)^(l/2) ||f||_2 for f of degree at most l",
        scope="p = 4 and 6, and 300 generated polynomials of degree <= 4 on the cube, the line and three spheres",
        search=hypercontractivity_fails,
    ),
]
