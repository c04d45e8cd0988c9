"""The classical theorems that the lower bounds cite, checked on generated finite instances."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from random import Random
from typing import Any

from hardcheck import Claim

Law = Sequence[Fraction]
Found = dict[str, object] | None


def random_law(random: Random, size: int) -> Law:
    masses = [random.randint(1, 12) for _ in range(size)]
    return [Fraction(mass, sum(masses)) for mass in masses]


def divergence(p: Law, q: Law) -> Any:
    """KL(p || q) as a rational combination of logarithms of primes, which is unique."""
    from hardcheck.bounds.reals import Real, to_fmpq, total
    from hardcheck.exact.terms import log

    return total(Real(log(to_fmpq(a / b))) * a for a, b in zip(p, q, strict=True))


def pinsker_fails() -> Found:
    random = Random(0)
    for size in [2, 3, 4, 6] * 50:
        p, q = random_law(random, size), random_law(random, size)
        variation = sum(abs(a - b) for a, b in zip(p, q, strict=True)) / 2
        if divergence(p, q).lower < 2 * variation**2:
            return {"p": p, "q": q}
    return None


def chain_rule_fails() -> Found:
    random = Random(1)
    for rows, columns in [(2, 2), (2, 3), (3, 3)] * 20:
        p, q = random_law(random, rows * columns), random_law(random, rows * columns)
        p_rows, q_rows = ([law[i * columns : (i + 1) * columns] for i in range(rows)] for law in (p, q))
        p_first, q_first = ([sum(row, Fraction(0)) for row in table] for table in (p_rows, q_rows))
        gap = divergence(p, q) - divergence(p_first, q_first)
        for p_row, q_row, a, b in zip(p_rows, q_rows, p_first, q_first, strict=True):
            gap -= divergence([mass / a for mass in p_row], [mass / b for mass in q_row]) * a
        if not gap.is_zero:
            return {"p": p, "q": q}
    return None


def neyman_pearson_fails() -> Found:
    """The power of randomised ratio tests is concave in the size, so beating every sure test beats every test."""
    random = Random(2)
    for size in [2, 4, 6] * 20:
        null, alternative = random_law(random, size), random_law(random, size)
        outcomes = sorted(zip(null, alternative, strict=True), key=lambda masses: masses[0] / masses[1])
        for rejects in product((0, 1), repeat=size):
            budget, power = (sum(r * masses[i] for r, masses in zip(rejects, outcomes, strict=True)) for i in (0, 1))
            for cost, gain in outcomes:
                share = min(Fraction(1), budget / cost)
                budget, power = budget - share * cost, power - share * gain
            if power > 0:
                return {"null": null, "alternative": alternative, "rejects": rejects}
    return None


def representer_fails() -> Found:
    from flint import fmpq, fmpq_mat

    def identity(size: int) -> Any:
        return fmpq_mat([[int(i == j) for j in range(size)] for i in range(size)])

    random = Random(3)
    for n, features in [(1, 3), (3, 8), (5, 5), (6, 2)] * 15:
        x = fmpq_mat([[random.randint(-3, 3) for _ in range(features)] for _ in range(n)])
        y, ridge = fmpq_mat([[random.randint(-5, 5)] for _ in range(n)]), fmpq(1, random.randint(1, 9))
        minimiser = (x.transpose() * x / n + identity(features) * ridge).solve(x.transpose() * y / n)
        if minimiser != x.transpose() * (x * x.transpose() + identity(n) * n * ridge).solve(y):
            return {"features": x.tolist(), "labels": y.entries(), "ridge": ridge}
    return None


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
        "pinsker", "2 TV(p, q)^2 <= KL(p || q)", scope="200 generated pairs on up to 6 outcomes", search=pinsker_fails
    ),
    bound(
        "kl-chain-rule",
        "the KL divergence of two joint laws is that of their first marginals plus the mean one of their conditionals",
        scope="60 generated pairs on up to 3 x 3 outcomes, exactly",
        search=chain_rule_fails,
    ),
    bound(
        "neyman-pearson",
        "no test has more power than the likelihood-ratio test of the same size",
        scope="every test, for 60 generated pairs on up to 6 outcomes",
        search=neyman_pearson_fails,
    ),
    bound(
        "representer-theorem",
        "the minimiser of ridge regression over all features is X'(K + n t I)^-1 y, in the span of the samples",
        scope="60 generated problems with up to 6 samples and 8 features",
        search=representer_fails,
    ),
    bound(
        "hypercontractivity",
        "||f||_p <= (p - 1)^(l/2) ||f||_2 for f of degree at most l",
        scope="p = 4 and 6, and 300 generated polynomials of degree <= 4 on the cube, the line and three spheres",
        search=hypercontractivity_fails,
    ),
]
