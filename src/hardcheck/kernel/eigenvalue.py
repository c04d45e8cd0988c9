"""Bounds on the largest eigenvalue of K_ij = sqrt(w_i w_j) G_ij, for a symmetric rational G and weights w > 0.

With W = diag(w), that eigenvalue is the maximum of v'Gv / v'W^-1 v, so any one `vector` bounds it from below.
It is at most `upper` exactly when upper * W^-1 - G is positive semidefinite. The `factors` show that by writing this
matrix as a sum of terms c * u u' with c >= 0, plus a remainder whose diagonal dominates each row (Gershgorin).
"""

from fractions import Fraction
from itertools import product
from math import lcm
from operator import mul

from .evidence import Certificate, Established, Json, integer, number_text, rational, require


def check_eigenvalue(certificate: Certificate) -> Established:
    gram = [[rational(entry) for entry in row] for row in certificate["matrix"]]
    weights = [rational(weight) for weight in certificate["weights"]]
    vector = [integer(entry) for entry in certificate["vector"]]
    upper = rational(certificate["upper"])
    size = len(gram)
    require({*map(len, gram), len(weights), len(vector)} == {size}, "the matrix, weights and vector differ in size")
    pairs = list(product(range(size), repeat=2))
    require(all(gram[i][j] == gram[j][i] for i, j in pairs), "the matrix is not symmetric")
    require(all(weight > 0 for weight in weights), "a weight is not positive")
    require(any(vector), "the vector is zero")

    gap = [[upper / weights[i] * (i == j) - gram[i][j] for j in range(size)] for i in range(size)]
    require_semidefinite(gap, certificate["factors"])

    form = sum(vector[i] * vector[j] * gram[i][j] for i, j in pairs)
    lower = Fraction(form, sum(entry**2 / weight for entry, weight in zip(vector, weights, strict=True)))
    value = number_text(upper)
    return Established(
        "bound",
        f"for the {size} x {size} matrix G and the weights w in the certificate, the largest eigenvalue of "
        "sqrt(w_i*w_j)*G_ij is "
        + (f"exactly {value}" if lower == upper else f"at least {number_text(lower)} and at most {value}"),
    )


def require_semidefinite(symmetric: list[list[Fraction]], factors: Json) -> None:
    for i, squares in enumerate(_sum_of_squares(factors, len(symmetric))):
        row = [entry - square for entry, square in zip(symmetric[i], squares, strict=True)]
        require(2 * row[i] >= sum(map(abs, row)), f"the factors leave row {i + 1} without a dominant diagonal")


def _sum_of_squares(factors: Json, size: int) -> list[list[Fraction]]:
    """The sum of c * u u' over the pairs [c, u], computed in integers over one denominator."""
    coefficients = [rational(coefficient) for coefficient, _ in factors]
    vectors = [[integer(entry) for entry in entries] for _, entries in factors]
    require(all(coefficient >= 0 for coefficient in coefficients), "a factor has a negative coefficient")
    require(all(len(vector) == size for vector in vectors), "a factor has the wrong length")
    scale = lcm(*(coefficient.denominator for coefficient in coefficients))
    numerators = [int(coefficient * scale) for coefficient in coefficients]
    columns = [[vector[i] for vector in vectors] for i in range(size)]
    weighted = [list(map(mul, numerators, column)) for column in columns]
    return [[Fraction(sum(map(mul, left, right)), scale) for right in columns] for left in weighted]
