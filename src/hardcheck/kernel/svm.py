"""That a function solves the kernel SVM with no intercept, by a duality gap of zero.

The primal minimises mean(max(0, 1 - y_i g(x_i))) + t |g|^2. For any a with 0 <= a_i <= 1/(2 n t), its value is at least
2t (sum a_i - |h|^2/2), where h = sum a_i y_i K(x_i, .). So if h itself attains that value, it is a minimiser. This
needs |.| to be a norm: the matrix K(x_i, x_j), computed here from the data, must be positive semidefinite.

K is a quotient of two polynomials, in the inner product ("dot") or in the squared distance ("dist").
"""

from fractions import Fraction
from functools import cache, reduce
from math import lcm
from operator import mul

from .eigenvalue import require_semidefinite
from .evidence import Certificate, Established, Json, integer, number_text, rational, require


def gram_matrix(points: list[tuple[Fraction, ...]], kernel: Json) -> list[list[Fraction]]:
    top, bottom = ([rational(c) for c in reversed(kernel[part])] for part in ("numerator", "denominator"))
    require(kernel["of"] in ("dot", "dist"), 'a kernel is a function of "dot" or of "dist"')
    scale = lcm(*(x.denominator for point in points for x in point))
    rows = [[int(x * scale) for x in point] for point in points]
    products = [[sum(map(mul, left, right)) for right in rows] for left in rows]
    if kernel["of"] == "dist":
        products = [[row[i] + products[j][j] - 2 * p for j, p in enumerate(row)] for i, row in enumerate(products)]

    @cache
    def value(scaled: int) -> Fraction:
        s = Fraction(scaled, scale * scale)
        above, below = (reduce(lambda rest, c: rest * s + c, part, Fraction(0)) for part in (top, bottom))
        require(below, "the kernel has no value at two of the points")
        return above / below

    return [list(map(value, row)) for row in products]


def is_sum_of_powers(kernel: Json) -> bool:
    """Whether it is a nonnegative combination of powers of the inner product, and so semidefinite (Schur)."""
    constant = [rational(c) for c in kernel["denominator"]] == [1]
    return kernel["of"] == "dot" and constant and all(rational(c) >= 0 for c in kernel["numerator"])


def check_svm(certificate: Certificate) -> Established:
    points = [tuple(map(rational, point)) for point in certificate["points"]]
    labels = [integer(y) for y in certificate["labels"]]
    dual = [rational(a) for a in certificate["dual"]]
    kernel, t, n = certificate["kernel"], rational(certificate["penalty"]), len(points)
    require(len(labels) == len(dual) == n and len(set(map(len, points))) == 1, "the data and the dual differ in size")
    require(set(labels) <= {1, -1}, "a label is neither 1 nor -1")
    require(t > 0, "the penalty is not positive")
    require(all(0 <= 2 * n * t * a <= 1 for a in dual), "a dual variable is outside [0, 1/(2 n t)]")
    gram = gram_matrix(points, kernel)
    if not is_sum_of_powers(kernel):
        # Repeating a point keeps a matrix semidefinite.
        require_semidefinite(gram_matrix(list(dict.fromkeys(points)), kernel), certificate["factors"])

    scale = lcm(*(a.denominator for a in dual))
    support = [(j, int(a * scale) * labels[j]) for j, a in enumerate(dual) if a]
    margins = [y * Fraction(sum(row[j] * w for j, w in support), scale) for row, y in zip(gram, labels, strict=True)]
    norm = sum(map(mul, dual, margins))
    primal = Fraction(sum(1 - margin for margin in margins if margin < 1), n) + t * norm
    require(primal == t * (2 * sum(dual) - norm), "the duality gap is not zero")
    top, bottom = (", ".join(number_text(rational(c)) for c in kernel[part]) for part in ("numerator", "denominator"))
    return Established(
        "optimum",
        f"on the {n} labelled points in the certificate, with the kernel p/q of {kernel['of']} whose coefficients are "
        f"p = ({top}) and q = ({bottom}), the least value of mean hinge loss + {number_text(t)}*|g|^2 over "
        f"combinations g of the K(x_i, .) is {number_text(primal)}, and the coefficients dual_i*y_i attain it",
    )
