"""The closed forms behind the bounds on the hypercube, each against a computation from its definition."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, permutations, product
from random import Random
from typing import Any

from hardcheck import Claim

Link = dict[int, int]  # The coefficient of each support, which is a bit mask.
Found = dict[str, object] | None

# z1 + z1*z2*z3*z4 + z2*z3*z4*z5
STAIRCASE = {0b00001: 1, 0b01111: 1, 0b11110: 1}


def random_links(count: int) -> Iterator[tuple[Link, int]]:
    """Links on three coordinates, each with a dimension."""
    random = Random(0)
    for _ in range(count):
        yield {mask: random.choice((-2, -1, 1, 3)) for mask in random.sample(range(8), 4)}, random.randint(3, 5)


def values(link: Link, places: Sequence[int], d: int) -> list[int]:
    """The target whose coordinate i stands at places[i], on every point of the hypercube."""
    return [
        sum(c * math.prod(x[place] for i, place in enumerate(places) if mask >> i & 1) for mask, c in link.items())
        for x in product((1, -1), repeat=d)
    ]


def targets(link: Link, d: int) -> list[list[int]]:
    return [values(link, places, d) for places in permutations(range(d), 3)]


def spectrum(link: Link, d: int, known: int = 0) -> Any:
    from hardcheck.bounds.placement import placed_spectra
    from hardcheck.bounds.reals import Real, precise

    return precise(placed_spectra)({mask: Real(c) for mask, c in link.items()}, d, known)[0]


def spectrum_differs() -> Found:
    from flint import fmpq_mat

    for link, d in random_links(30):
        rows = fmpq_mat(targets(link, d))
        roots = (rows.transpose() * rows / (rows.nrows() * 2**d)).charpoly().complex_roots()
        brute = sorted((root.real for root, count in roots for _ in range(count) if not root.is_zero()), key=float)
        closed = sorted((s.eigenvalue.ball for s in spectrum(link, d).spaces for _ in range(s.multiplicity)), key=float)
        if len(brute) != len(closed) or not all(a.overlaps(b) for a, b in zip(brute, closed, strict=True)):
            return {"link": link, "d": d}
    return None


def simple_bound_fails() -> Found:
    from hardcheck.bounds import FiniteClass

    for link, d in random_links(4):
        masses = [sum(abs(c) for mask, c in link.items() if mask.bit_count() == l) for l in range(4)]
        simple = sum(Fraction(mass**2, math.comb(d, l)) for l, mass in enumerate(masses))
        signed = FiniteClass(targets(link, d)).alignment()
        unsigned = FiniteClass(targets({mask: abs(c) for mask, c in link.items()}, d)).alignment()
        if signed.upper < 1 / simple or not unsigned.lower <= 1 / simple <= unsigned.upper:
            return {"link": link, "d": d}
    return None


def reachable_alignment_differs() -> Found:
    from hardcheck.bounds import FiniteClass

    remainder = {mask: c for mask, c in STAIRCASE.items() if mask != 1}
    for d in (5, 6):
        rows = [values(STAIRCASE, (0, *places), d) for places in permutations(range(1, d), 4)]
        brute = FiniteClass(rows).alignment(reference=values({1: 1}, [0], d))
        top = max(space.eigenvalue.upper for space in spectrum(remainder, d, known=1).spaces)
        if not brute.lower == brute.upper == 1 / top:
            return {"d": d}
    return None


def clique_differs() -> Found:
    from hardcheck.bounds import clique_norm

    for d, degree in product(range(1, 7), range(4)):
        edges = list(combinations(range(d), 2))
        touched = [set().union(*chosen) for n in range(degree + 1) for chosen in combinations(edges, n)]
        for k in range(d + 1):  # A product of edge signs has the mean 1 if all lie in the clique, and otherwise 0.
            cliques = list(combinations(range(d), k))
            norm = sum(Fraction(sum(map(vertices.issubset, cliques)), len(cliques)) ** 2 for vertices in touched)
            if norm != clique_norm(vertices=d, clique=k, degree=degree).lower:
                return {"d": d, "k": k, "degree": degree}
    return None


def perceptron_updates(d: int) -> int:
    """On d + 1 points labelled by the parity of their highest bit, each with all lower bits of the other parity set."""
    signed = [
        [(-1) ** (i + 1) * int(j in (0, i) or (j < i and (i - j) % 2)) for j in range(d + 1)] for i in range(d + 1)
    ]
    weights, updates, before = [0] * (d + 1), 0, -1
    while updates > before:
        before = updates
        for row in signed:
            if sum(w * x for w, x in zip(weights, row, strict=True)) <= 0:
                weights, updates = [w + x for w, x in zip(weights, row, strict=True)], updates + 1
    return updates


def perceptron_is_slow() -> Found:
    for d in range(2, 13):
        if (updates := perceptron_updates(d)) > d**4:
            return {"d": d, "updates": updates}
    return None


bound = partial(Claim, kind="bound")
_STAIRCASE = "z1 + z1*z2*z3*z4 + z2*z3*z4*z5"

CLAIMS = [
    bound(
        "hypercube-spectrum",
        "the blocks of the symmetric group give the eigenvalues of E[h h'] over all placements of a link",
        scope="30 generated links on 3 coordinates, in dimensions 3 to 5, as overlapping intervals",
        search=spectrum_differs,
    ),
    bound(
        "hypercube-top-eigenvalue",
        "the top eigenvalue is at most Sum_l (Sum_{|U| = l} |a_U|)^2 / binomial(d, l), and equal to it if all a_U >= 0",
        scope="4 generated links on 3 coordinates, in dimensions up to 5, against certified intervals",
        search=simple_bound_fails,
    ),
    bound(
        "reachable-alignment",
        "the closed form of the alignment about the reachable terms equals that of the class of all placements",
        scope=f"{_STAIRCASE} in dimensions 5 and 6",
        search=reachable_alignment_differs,
    ),
    bound(
        "clique-low-degree-norm",
        "the closed form of the planted clique low-degree norm equals its sum over the sets of edges",
        scope="up to 6 vertices, every clique size, degree <= 3",
        search=clique_differs,
    ),
    bound(
        "perceptron-within-quartic-updates",
        "the perceptron separates d + 1 separable Boolean points in dimension d >= 2 within d^4 updates",
        scope="odd-max-bit labels for d <= 12",
        search=perceptron_is_slow,
        expect="refuted",
    ),
]
