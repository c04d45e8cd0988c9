"""Finds the certificates that `kernel.eigenvalue` checks. Floats propose; the kernel decides."""

import math
from fractions import Fraction

import numpy as np
from flint import fmpq_mat

from hardcheck.kernel.evidence import Json, envelope, number_text
from hardcheck.kernel.replay import replay

from .reals import to_fmpq, to_fraction
from .values import Interval

Matrix = list[list[Fraction]]
Factor = tuple[Fraction, list[int]]
_SLACK = 1e-9
_SCALE = 2**52


def flint_matrix(rows: Matrix) -> fmpq_mat:
    return fmpq_mat([[to_fmpq(entry) for entry in row] for row in rows])


def fraction_matrix(matrix: fmpq_mat) -> Matrix:
    return [[to_fraction(entry) for entry in row] for row in matrix.tolist()]


def largest_eigenvalue(gram: Matrix, weights: list[Fraction]) -> Interval:
    """Encloses the top eigenvalue of sqrt(w_i w_j) G_ij, for a nonzero Gram matrix G and positive weights.

    The ends are equal when it is a simple fraction, and agree to about nine digits otherwise.
    """
    unit = max(weight * gram[i][i] for i, weight in enumerate(weights))  # Scaled by this, no float overflows.
    roots = [Fraction(math.isqrt(w.numerator * w.denominator * _SCALE**2), w.denominator * _SCALE) for w in weights]
    scaled = np.array(
        [[float(g * r * s / unit) for g, s in zip(row, roots, strict=True)] for row, r in zip(gram, roots, strict=True)]
    )
    values, vectors = np.linalg.eigh(scaled)

    upper = Fraction(values[-1]).limit_denominator(10**6) * unit
    evidence = _exact_factors(_gap(gram, weights, upper))
    if evidence is None:
        upper = Fraction(f"{values[-1] * (1 + _SLACK):.12g}") * unit
        evidence = _rounded_factors(values, vectors, roots, unit)
    factors, vector = evidence
    certificate = envelope(
        "eigenvalue",
        matrix=[[number_text(entry) for entry in row] for row in gram],
        weights=[number_text(weight) for weight in weights],
        upper=number_text(upper),
        factors=[[number_text(coefficient), entries] for coefficient, entries in factors],
        vector=vector,
    )
    replay(certificate)
    form = sum(u * v * entry for u, row in zip(vector, gram, strict=True) for v, entry in zip(vector, row, strict=True))
    lower = Fraction(form, sum(v**2 / weight for v, weight in zip(vector, weights, strict=True)))
    return Interval(lower, upper, certificate=certificate)


def _gap(gram: Matrix, weights: list[Fraction], upper: Fraction) -> Matrix:
    return [[upper / weights[i] * (i == j) - entry for j, entry in enumerate(row)] for i, row in enumerate(gram)]


def _integers(vector: list[Fraction]) -> tuple[list[int], int]:
    denominator = math.lcm(*(entry.denominator for entry in vector))
    return [int(entry * denominator) for entry in vector], denominator


def _exact_factors(gap: Matrix) -> tuple[list[Factor], list[int]] | None:
    """L D L' of a singular positive semidefinite matrix, and a vector in its kernel; None for any other matrix."""
    size = len(gap)
    echelon, rank = flint_matrix(gap).rref()
    if rank == size:
        return None
    # The first column without a pivot is a combination of those before it.
    free = next(j for j in range(size) if not echelon[j, j])
    null = [-to_fraction(echelon[i, free]) for i in range(free)] + [Fraction(i == free) for i in range(free, size)]
    factors = _ldl(gap)
    return None if factors is None else (factors, _integers(null)[0])


def semidefinite_factors(symmetric: Matrix) -> list[Factor] | None:
    """What the kernel needs to see that a matrix is positive semidefinite; None if it is not."""
    unit = max(abs(entry) for row in symmetric for entry in row) or Fraction(1)
    scaled = np.array([[float(entry / unit) for entry in row] for row in symmetric])
    try:
        # The slack stays on the diagonal, and dominates the rounding errors.
        columns = np.linalg.cholesky(scaled - _SLACK * np.eye(len(scaled))).T.tolist()
    except np.linalg.LinAlgError:
        return _ldl(symmetric)
    return [(unit / _SCALE**2, [round(entry * _SCALE) for entry in column]) for column in columns]


def _ldl(symmetric: Matrix) -> list[Factor] | None:
    """L D L', exactly; None unless the matrix is positive semidefinite."""
    size, factors, rest = len(symmetric), [], flint_matrix(symmetric)
    for k in range(size):
        row = [rest[k, j] for j in range(size)]
        if not any(row):
            continue
        if row[k] <= 0:
            return None
        entries, denominator = _integers([to_fraction(entry / row[k]) for entry in row])
        factors.append((to_fraction(row[k]) / denominator**2, entries))
        rest -= fmpq_mat(size, 1, row) * fmpq_mat(1, size, row) / row[k]
    return factors


def _rounded_factors(
    values: Json, vectors: Json, roots: list[Fraction], unit: Fraction
) -> tuple[list[Factor], list[int]]:
    """Factors for half of the slack. The other half stays on the diagonal, and dominates the rounding errors."""
    shifted = (vectors * (values[-1] * (1 + _SLACK / 2) - values)) @ vectors.T
    factors = [
        (unit / _SCALE**2, [round(Fraction(entry) * _SCALE / root) for entry, root in zip(column, roots, strict=True)])
        for column in np.linalg.cholesky(shifted).T.tolist()
    ]
    return factors, [round(Fraction(entry) * root * 2**30) for entry, root in zip(vectors[:, -1], roots, strict=True)]
