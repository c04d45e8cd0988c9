"""The three losses that one neuron descends on the sphere.

On one sample, the negative gradient of each is a multiple of the part of x orthogonal to theta. That multiple, the
`pull`, depends only on the label y, on a = <theta, x> and on the squared norm s of that part.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import HermiteE, Polynomial

from hardcheck.bounds.floats import Array, Piecewise

Rule = tuple[Array, Array]  # The nodes and weights of a Gaussian quadrature.


@dataclass(frozen=True)
class SingleIndex:
    """A link, which is learned after scaling to mean 0 and variance 1.

    `coefficients` are then those in the orthonormal Hermite basis. `degree` is None unless it is a polynomial.
    """

    function: Piecewise
    derivative: Piecewise
    mean: float
    deviation: float
    coefficients: tuple[float, ...]
    information_exponent: int
    degree: int | None

    def __call__(self, x: Array) -> Array:
        return (self.function(x) - self.mean) / self.deviation

    def slope(self, x: Array) -> Array:
        return self.derivative(x) / self.deviation

    def signal(self, m: Array) -> Array:
        """The derivative in the overlap m of E[f(<w, x>) f(<theta, x>)]."""
        return np.polyval(np.polyder(np.square(self.coefficients)[::-1]), m)


@dataclass(frozen=True)
class Objective:
    """`signal` is the slope of the population's gain in the overlap.

    `respond` gives a prediction and a slope from a and s, of which it ignores s unless it is `radial`.
    """

    respond: Callable[[Array, Array], tuple[Array, Array]]
    signal: Callable[[Array], Array]
    radial: bool

    def pull(self, y: Array, a: Array, s: Array) -> Array:
        prediction, slope = self.respond(a, s)
        return (y - prediction) * slope


def _gauss(means: Array, squares: Array) -> Rule:
    """From the recurrence of the monic orthogonal polynomials (Golub and Welsch)."""
    nodes, vectors = np.linalg.eigh(np.diag(means) + np.diag(np.sqrt(squares), -1))
    return nodes, vectors[0] ** 2


def normal_rule(count: int) -> Rule:
    return _gauss(np.zeros(count), np.arange(1, count))


def chi_square_rule(count: int, d: int) -> Rule:
    k = np.arange(count)
    return _gauss(4.0 * k + d, 2.0 * k[1:] * (2 * k[1:] + d - 2))


def sphere_rule(count: int, d: int) -> Rule:
    """For one coordinate of a uniform unit vector in dimension d >= 3."""
    k = np.arange(1.0, count)
    return _gauss(np.zeros(count), k * (k + d - 3) / ((2 * k + d - 2) * (2 * k + d - 4)))


def squared_loss(link: SingleIndex, d: int) -> Objective:
    return Objective(lambda a, s: (link(a), link.slope(a)), link.signal, radial=False)


def smoothed_loss(link: SingleIndex, d: int) -> Objective:
    """-y f(<theta', x>), averaged over theta' = (theta + lambda u)/sqrt(1 + lambda^2) for unit u orthogonal to theta.

    The squared loss has the same mean, but its term f^2 has low degrees, whose noise smoothing does not damp enough.
    The quadrature over u is exact for a polynomial.
    """
    width = d**0.25 if link.information_exponent > 2 else 0.0
    shrink = 1 / math.hypot(1, width)
    nodes, weights = sphere_rule(1 if not width else link.degree // 2 + 1 if link.degree else 16, d - 1)
    shifts, weights = width * nodes[:, None], shrink * weights

    def averaged(slope: Callable[[Array], Array], along: Array, square: Array) -> Array:
        """For a vector with this part along theta and this squared norm across it."""
        a, r = along.ravel(), np.sqrt(square).ravel()
        return (weights @ (slope(shrink * (a + shifts * r)) * (1 - shifts * (a / r)))).reshape(along.shape)

    def respond(a: Array, s: Array) -> tuple[Array, Array]:
        return np.zeros_like(a), averaged(link.slope, a, s)

    return Objective(respond, lambda m: averaged(link.signal, m, 1 - m * m), radial=True)


def harmonic_loss(link: SingleIndex, d: int) -> Objective:
    """The squared loss of R(|x|) a + He_k(a) for odd k, and of R(|x|) He_2(a) for even k.

    R is the radial factor of the target's harmonic of degree 1 or 2. Each summand is scaled to norm 1: as it stands
    in the target, that harmonic is too small to give any more signal than He_k does.
    """
    k = link.information_exponent
    l = 2 - k % 2
    z, masses = sphere_rule(link.degree + 2 if link.degree else 200, d)
    harmonic = z if l == 1 else z * z - 1 / d
    norm = masses @ harmonic**2

    def part(squares: Array) -> Array:
        """The multiple of `harmonic` in the target, on the spheres of these squared radii."""
        return link(np.sqrt(squares)[:, None] * z) @ (masses * harmonic) / norm

    squares, weights = chi_square_rule(40, d)
    strength = math.sqrt(norm * weights @ part(squares) ** 2)
    grid = np.linspace(max(math.sqrt(d) - 7, 0.01), math.sqrt(d) + 7, 2000)
    table = part(grid**2) / grid**l / strength
    top = HermiteE.basis(k).convert(kind=Polynomial) * math.copysign(math.factorial(k) ** -0.5, link.coefficients[k])
    values: Array = top.coef[::-1]
    slopes = np.polyder(values)

    def respond(a: Array, s: Array) -> tuple[Array, Array]:
        factor = np.interp(np.sqrt(s + a * a), grid, table)
        if l == 2:
            return factor * (a * a - 1), 2 * factor * a
        return factor * a + np.polyval(values, a), factor + np.polyval(slopes, a)

    def signal(m: Array) -> Array:
        return strength * 2 * m * d / (d - 1) if l == 2 else strength + k * abs(link.coefficients[k]) * m ** (k - 1)

    return Objective(respond, signal, radial=True)


OBJECTIVES = {"sgd": squared_loss, "smoothed": smoothed_loss, "harmonic": harmonic_loss}
