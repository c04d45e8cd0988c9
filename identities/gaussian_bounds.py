"""The closed forms behind the bounds for Gaussian input, each against a computation from its definition.

Here a function of x and w is written out in monomials, and only the moments of the two laws are taken as known.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import combinations_with_replacement, product
from typing import Any

from hardcheck import Claim

Powers = tuple[int, ...]
Found = dict[str, object] | None

# Polynomial links, by their coefficients from the constant one up.
LINKS = ([0, 1], [-1, 0, 1], [0, -3, 0, 1], [2, 1, -1, 1])


def gaussian_moment(powers: Sequence[int]) -> int:
    return math.prod(0 if n % 2 else math.prod(range(1, n, 2)) for n in powers)


def sphere_moment(powers: Sequence[int]) -> Fraction:
    return Fraction(gaussian_moment(powers), math.prod(range(len(powers), len(powers) + sum(powers), 2)))


def monomials(count: int, degree: int) -> list[Powers]:
    """Those of at most this degree in `count` variables, with 1 first."""
    choices = (Counter(c) for n in range(degree + 1) for c in combinations_with_replacement(range(count), n))
    return [tuple(choice[i] for i in range(count)) for choice in choices]


def times(*factors: Powers) -> Powers:
    return tuple(map(sum, zip(*factors, strict=True)))


def multi_factorial(powers: Powers) -> int:
    return math.prod(map(math.factorial, powers))


def ridge(link: Sequence[int], d: int) -> dict[Powers, int]:
    """f(<w, x>), as the coefficient of each w^a x^a."""
    return {a: link[sum(a)] * math.factorial(sum(a)) // multi_factorial(a) for a in monomials(d, len(link) - 1)}


@cache
def hermite(k: int) -> list[int]:
    return [(-1) ** ((k - n) // 2) * math.comb(k, n) * gaussian_moment([k - n]) for n in range(k + 1)]


def operator(link: Sequence[int], d: int, reference: str) -> Any:
    """The matrix of E_w[(h - g)(h - g)'] on the monomials in x."""
    from hardcheck.bounds.eigenvalue import flint_matrix

    h = ridge(link, d)
    mean = {a: c * sphere_moment(a) for a, c in h.items()}
    constant = sum(c * gaussian_moment([n]) for n, c in enumerate(link))
    g = {a: mean[a] if reference == "radial" else constant * (reference == "constant" and not any(a)) for a in h}
    moments = [
        [h[a] * h[b] * sphere_moment(times(a, b)) - g[a] * mean[b] - mean[a] * g[b] + g[a] * g[b] for b in h] for a in h
    ]
    return flint_matrix(moments) * flint_matrix([[Fraction(gaussian_moment(times(a, b))) for b in h] for a in h])


def nonzero_eigenvalues(matrix: Any) -> dict[Fraction, int]:
    """With multiplicities. An irrational one would be left out, and so would show as a difference."""
    return {Fraction(str(root)): count for root, count in matrix.charpoly().roots() if root}


def analysed(link: Sequence[int]) -> Any:
    from hardcheck.bounds.gaussian import GaussianLink
    from hardcheck.language.reader import read_expression

    return GaussianLink(read_expression(" + ".join(f"({c})*x^{n}" for n, c in enumerate(link))))


def spectrum_differs() -> Found:
    for link, d in product(LINKS, (2, 3, 4)):
        closed: Counter[Fraction] = Counter()
        for space in analysed(link).spectrum(d).spaces:
            if not space.eigenvalue.is_zero:
                closed[space.eigenvalue.lower] += space.multiplicity
        if closed != nonzero_eigenvalues(operator(link, d, "zero")):
            return {"link": link, "d": d}
    return None


def alignment_differs() -> Found:
    for link, d, reference in product(LINKS, (2, 3, 4), ("zero", "constant", "radial")):
        closed, matrix = analysed(link), operator(link, d, reference)
        top, trace = closed.about(reference, closed.spectrum(d))
        eigenvalues = nonzero_eigenvalues(matrix)
        if (top.lower, trace.lower) != (max(eigenvalues), sum(value * count for value, count in eigenvalues.items())):
            return {"link": link, "d": d, "reference": reference}
    return None


def wigner_differs() -> Found:
    from hardcheck.bounds import wigner_norm

    for d, degree, s in product((1, 2, 3), range(5), (Fraction(1, 2), Fraction(3, 2))):
        entries = list(combinations_with_replacement(range(d), 2))
        norm = Fraction(0)
        for a in monomials(len(entries), degree):  # Given u, He_n of a standardised entry has the mean (its mean)^n.
            powers = [sum(n * entry.count(i) for entry, n in zip(entries, a, strict=True)) for i in range(d)]
            scale = math.prod((s * s * d / (1 + (i == j))) ** n for (i, j), n in zip(entries, a, strict=True))
            norm += sphere_moment(powers) ** 2 * scale / multi_factorial(a)
        if norm != wigner_norm(dimension=d, signal=s, degree=degree).lower:
            return {"d": d, "degree": degree, "s": s}
    return None


@cache
def overlap(k: int, alpha: Powers) -> dict[Powers, int]:
    """E_x[He_k(<w, x>) He_alpha(x)], as a polynomial in w."""

    def against(n: int, power: int) -> int:
        return sum(c * gaussian_moment([m + power]) for m, c in enumerate(hermite(n)))

    found = {a: c * math.prod(map(against, alpha, a)) for a, c in ridge(hermite(k), len(alpha)).items()}
    return {a: c for a, c in found.items() if c}


def single_index_terms(labels: str, d: int, degree: int) -> Iterator[Fraction]:
    """For two samples: each squared planted mean of He_a(x1) He_j(y1) He_b(x2) He_k(y2), over its null norm."""
    transforms = range(0, degree + 1, 2 if labels == "abs" else 1)
    for both, j, k in product(monomials(2 * d, degree), transforms, transforms):
        pairs = product(overlap(j, both[:d]).items(), overlap(k, both[d:]).items())
        mean = sum((u * v * sphere_moment(times(a, b)) for (a, u), (b, v) in pairs), Fraction(0))
        yield mean**2 / multi_factorial((*both, j, k))


def single_index_differs() -> Found:
    from hardcheck.bounds import single_index_norm

    for labels, d, degree in product(("abs", "identity"), (2, 3), (2, 3, 4)):
        closed = single_index_norm(labels, samples=2, dimension=d, degree=degree)
        if sum(single_index_terms(labels, d, degree)) != closed.lower:
            return {"labels": labels, "d": d, "degree": degree}
    return None


def harmonic_part_differs() -> Found:
    """(1 + o(1)) times zero is zero, so one dimension is enough."""
    for k, d in product(range(1, 5), (2, 3)):
        link = analysed(hermite(k))
        for l, space in enumerate(link.spectrum(d).spaces[: k + 1]):
            if l and link.coefficients[l].is_zero and not space.eigenvalue.is_zero:
                return {"f": f"He({k}, x)", "k": l, "d": d, "norm": space.eigenvalue.lower * space.multiplicity}
    return None


bound = partial(Claim, kind="bound")
_SMALL = "four polynomial links of degree at most 3, in dimensions 2 to 4"

CLAIMS = [
    bound(
        "single-index-spectrum",
        "E_w[h h'] has the eigenvalues Sum_k mu_k^2/k! E[Z^k P_l(Z)], with multiplicities harmonic_dim(l, d)",
        scope=_SMALL,
        search=spectrum_differs,
    ),
    bound(
        "single-index-alignment",
        "the alignment about the zero, constant and radial references follows from the eigenvalues of degree 0, 1, 2",
        scope=_SMALL,
        search=alignment_differs,
    ),
    bound(
        "wigner-low-degree-norm",
        "the closed form of the spiked Wigner low-degree norm equals its sum over the Hermite basis",
        scope="d <= 3, degree <= 4, signals 1/2 and 3/2",
        search=wigner_differs,
    ),
    bound(
        "single-index-low-degree-norm",
        "the closed form of the single-index low-degree norm equals its sum over the Hermite basis",
        scope="y = G and y = |G|, two samples, d = 2 and 3, degrees 2 to 4",
        search=single_index_differs,
    ),
    bound(
        "harmonic-part-relative-to-hermite",
        "the squared norm of the degree-k harmonic part of f(<w, x>) is (1 + o(1)) mu_k^2/k!, so it is 0 if mu_k is",
        scope="f = He_1 to He_4, d = 2 and 3",
        search=harmonic_part_differs,
        expect="refuted",
    ),
]
