"""The spectrum of a hypercube link whose coordinates are placed at random, in order, among d.

The operator E[h h'] commutes with permutations of the d coordinates. The coefficients of degree l split into parts
that are lifted from harmonic functions of degree j <= min(l, d - l), and each j is an irreducible representation of
dimension C(d, j) - C(d, j - 1). So the operator is one small matrix for each j, with a row for each degree l.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np
from flint import arb, fmpq, fmpq_mat, fmpz_mat

from hardcheck.exact import terms
from hardcheck.runtime.errors import InputError

from .hypercube import (
    MAX_TABLE_COORDINATES,
    Fourier,
    bits,
    integer_array,
    rounded,
    split_constants,
    subset_masks,
    support,
)
from .reals import Real, to_fmpq
from .spectrum import Eigenspace, Spectrum

Layer = tuple[int, int]  # The part of a support among the known coordinates, and the size of the other part.
_MAX_LAYERS = 64
_MAX_PAIRED = 1000


def placed_spectra(coefficients: Fourier, d: int, known: int = 0) -> tuple[Spectrum, Spectrum]:
    """The spectrum, and that without the constant term. The coordinates in the mask `known` stay where they are.

    An eigenspace's `degree` is its j.
    """
    integers, unit, error = _integer_coefficients(coefficients)
    layers: dict[Layer, dict[int, int]] = {}
    for mask, value in sorted(integers.items()):
        layers.setdefault((mask & known, (mask & ~known).bit_count()), {})[mask & ~known] = value
    if len(layers) > _MAX_LAYERS:
        raise InputError(f"its terms fall into {len(layers)} kinds, which is past the limit of {_MAX_LAYERS}")
    norm = unit * sum(value * value for value in integers.values())
    # By Weyl's inequality, rounding moves no eigenvalue, nor the trace, by more than this.
    shift = Real(error**2 * len(integers)).ball
    drift = Real(2 * (shift * norm.ball).sqrt() + shift).upper if error else Fraction(0)
    blur = Real(arb(to_fmpq(drift)) * arb(0, 1)) if error else Real()

    def spaces(j: int, dimension: int, block: Any) -> list[Eigenspace]:
        return [Eigenspace(j, root * unit + blur, dimension * times) for root, times in _nonzero_eigenvalues(block)]

    sizes = [size for _, size in layers]
    (_, _, first), *others = _blocks(_overlaps(list(layers.values()), sizes), sizes, d - known.bit_count())
    higher = [space for block in others for space in spaces(*block)]
    whole = Spectrum(spaces(0, 1, first) + higher, norm + blur, drift)
    if 0 not in integers:
        return whole, whole
    # The constant term is the first row of the first block, and is in no other.
    centred = fmpq_mat([row[1:] for row in first.tolist()[1:]])
    return whole, Spectrum(spaces(0, 1, centred) + higher, whole.energy - unit * integers[0] ** 2, drift)


def _integer_coefficients(coefficients: Fourier) -> tuple[dict[int, int], Real, Fraction]:
    """Integers n, a unit u and an error e, such that each coefficient is within e of n * sqrt(u), up to one sign."""
    distinct = list(dict.fromkeys(coefficients.values()))
    closed = [value.closed for value in distinct if value.closed is not None]
    split = split_constants(closed) if len(closed) == len(distinct) else None
    if split and len(split[0]) == 1:
        (monomial,), (numerators,), scale = split
        root, error = Real(terms.term(terms.RING.constant(1), monomial) / scale), Fraction(0)
    else:
        numerators, scale, error = rounded(distinct, len(coefficients))
        root = Real(Fraction(1, scale))
    of = dict(zip(distinct, numerators, strict=True))
    return {mask: of[value] for mask, value in coefficients.items()}, root * root, error


def _overlaps(layers: list[dict[int, int]], sizes: list[int]) -> list[Any]:
    """For each t, the matrix of sum a_U b_V C(|U & V|, t) over the supports U, V of two layers a, b."""
    coordinates, orders = bits(support(map(support, layers))), range(max(sizes) + 1)
    matrices = [fmpz_mat(len(layers), len(layers)) for _ in orders]
    if len(coordinates) > MAX_TABLE_COORDINATES or sum(map(len, layers)) <= _MAX_PAIRED:
        for (a, left), (b, right) in product(enumerate(layers), repeat=2):
            shared: Counter[int] = Counter()
            for (u, x), (v, y) in product(left.items(), right.items()):
                shared[(u & v).bit_count()] += x * y
            for t in range(max(shared) + 1):
                matrices[t][a, b] = sum(weight * math.comb(i, t) for i, weight in shared.items())
        return matrices
    # The same number is the inner product, over the sets T of size t, of the sums of a_U and of b_V over supersets.
    masks = subset_masks(coordinates)
    place = {mask: i for i, mask in enumerate(masks)}
    entries = integer_array([value for layer in layers for value in layer.values()], len(masks))
    table = np.zeros((len(layers), len(masks)), entries.dtype)
    table[[a for a, layer in enumerate(layers) for _ in layer], [place[u] for layer in layers for u in layer]] = entries
    for step in range(len(coordinates)):
        pairs = table.reshape(len(layers), -1, 2, 1 << step)
        pairs[:, :, 0] += pairs[:, :, 1]
    counts = np.array([mask.bit_count() for mask in masks])
    for t in orders:
        rows = [a for a, size in enumerate(sizes) if size >= t]  # The other layers' sums are zero.
        sums = fmpz_mat(table[np.ix_(rows, counts == t)].tolist())
        for pair, entry in zip(product(rows, repeat=2), (sums * sums.transpose()).entries(), strict=True):
            matrices[t][pair] = entry
    return matrices


def _blocks(overlaps: list[Any], sizes: list[int], d: int) -> Iterator[tuple[int, int, Any]]:
    """Each j with its dimension and a rational matrix that has the eigenvalues of its block."""
    products: list[dict[tuple[int, int], Any]] = []  # Inner products of the layers' harmonic parts of degree j.
    for t in range(min(max(sizes), d // 2) + 1):
        rows = [a for a, size in enumerate(sizes) if t <= size <= d - t]
        # A harmonic part of degree j, lifted to degree l and summed back down to degree t, grows by C(d-t-j, l-t).
        gains = [{a: math.comb(d - t - j, sizes[a] - t) for a in rows} for j in range(t + 1)]
        norms = [math.comb(d - 2 * j, t - j) for j in range(t)]
        products.append({})
        for a, b in product(rows, repeat=2):
            below = sum(products[j][a, b] * (gains[j][a] * gains[j][b] * norms[j]) for j in range(t))
            products[t][a, b] = (fmpq(overlaps[t][a, b]) - below) / (gains[t][a] * gains[t][b])
        dimension = math.comb(d, t) - (math.comb(d, t - 1) if t else 0)
        if rows:
            yield t, dimension, fmpq_mat([[products[t][a, b] * gains[t][b] / dimension for b in rows] for a in rows])


def _nonzero_eigenvalues(block: Any) -> Iterator[tuple[Real, int]]:
    for factor, times in block.charpoly().factor()[1]:
        if factor.degree() > 1:
            yield from ((Real(root.real), times) for root, _ in factor.complex_roots())
        elif factor[0]:
            yield Real(-factor[0] / factor[1]), times
