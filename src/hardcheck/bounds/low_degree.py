"""Squared norms of likelihood ratios, projected on the polynomials of degree at most D.

If that norm is R, then sqrt(R - 1) is the largest gap in means that such a polynomial of unit null variance attains.
Its link to running time is a conjecture, and each result says so under `trusted`.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from hardcheck.exact.terms import PI
from hardcheck.runtime.errors import InputError

from .reals import Real, precise, total
from .values import Interval, Number, exact, whole

MAX_DEGREE = 200
CONJECTURE = "that a bounded low-degree norm rules out every efficient test is a conjecture; a large one gives no test"


def _norm(value: Real) -> Interval:
    return replace(value.interval(), trusted=(CONJECTURE,))


def sphere_moments(dimension: int) -> Iterator[Fraction]:
    """E Z^0, E Z^2, E Z^4, ... for one coordinate Z of a uniform unit vector."""
    moment, power = Fraction(1), 0
    while True:
        yield moment
        moment *= Fraction(power + 1, dimension + power)
        power += 2


def wigner_norm(*, dimension: int, signal: Number, degree: int) -> Interval:
    """For Y = signal * u u' + W, with u a uniform unit vector and W of variance 1/d off the diagonal and 2/d on it.

    >>> wigner_norm(dimension=10, signal=0.5, degree=2).exact
    '293/256'
    """
    d = whole(dimension, "dimension", 1)
    rate = d * exact(signal, "signal") ** 2 / 2
    moments = islice(sphere_moments(d), whole(degree, "degree", 0, MAX_DEGREE) + 1)
    return _norm(Real(sum(rate**j * moment / math.factorial(j) for j, moment in enumerate(moments))))


def clique_norm(*, vertices: int, clique: int, degree: int) -> Interval:
    """For a clique planted on exactly `clique` of the vertices of a random graph with edge probability 1/2.

    >>> clique_norm(vertices=6, clique=3, degree=2).exact
    '7/4'
    """
    d = whole(vertices, "vertices", 1)
    k, top = whole(clique, "clique", 0, 10_000), whole(degree, "degree", 0, MAX_DEGREE)
    if k > d:
        raise InputError(f"a clique of {k} does not fit in {d} vertices")
    count, ways = 0, 1  # `ways` counts the cliques that share exactly `shared` vertices with a given one.
    for shared in range(k, -1, -1):
        count += ways * sum(math.comb(math.comb(shared, 2), edges) for edges in range(top + 1))
        ways = ways * shared * (d - 2 * k + shared) // (k - shared + 1) ** 2
    return _norm(Real(Fraction(count, math.comb(d, k))))


def _label_series(labels: str | Iterable[Number], degree: int) -> list[Real]:
    """F_k = E[E(He_k(G) | y)^2] / k! for k = 0, ..., degree."""
    degrees = range(1, degree + 1)
    if not isinstance(labels, str):
        given = [exact(value, "labels") for value in labels]
        if len(given) < degree or not all(0 <= value <= 1 for value in given):
            raise InputError(f"labels must list F_1 to F_{degree}, each between 0 and 1")
        series = [Real(value) for value in given[:degree]]
    elif labels == "sign":  # (2/pi) * arcsin(t)
        arcsine = (Fraction(k % 2 * math.comb(k - 1, k // 2), 2 ** (k - 1) * k) for k in degrees)
        series = [Real(PI).reciprocal() * (2 * coefficient) for coefficient in arcsine]
    elif labels in ("abs", "identity"):
        series = [Real(int(labels == "identity" or k % 2 == 0)) for k in degrees]
    else:
        raise InputError(f'labels is "identity", "abs", "sign" or a list of numbers, not {labels!r}')
    return [Real(1), *series]


@precise
def single_index_norm(labels: str | Iterable[Number], *, samples: int, dimension: int, degree: int) -> Interval:
    """For Gaussian x and a label y that depends on G = <w, x>, against independent labels. Degree counts in x only.

    `labels` is "identity", "abs" or "sign", which also serve for any link with the same level sets. For another,
    list F_k = E[E(He_k(G) | y)^2] / k! from k = 1 to the degree.

    >>> single_index_norm("abs", samples=2, dimension=3, degree=4).exact
    '34/15'
    """
    n, top = whole(samples, "samples"), whole(degree, "degree", 0, MAX_DEGREE)
    series, power = _label_series(labels, top), [Real(1)]
    for m in range(1, top + 1):  # The coefficients of F^n, from F * (F^n)' = n * F' * F^n.
        power.append(total(series[k] * power[m - k] * Fraction((n + 1) * k - m, m) for k in range(1, m + 1)))
    moments = sphere_moments(whole(dimension, "dimension", 1))
    return _norm(total(coefficient * moment for coefficient, moment in zip(power[::2], moments, strict=False)))
