"""A link f(x) with Gaussian input: its Hermite coefficients, its exponents, and the spectrum of f(<w, x>)."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from flint import fmpq

from hardcheck.exact import families, terms
from hardcheck.exact.calculus import coefficients, separate
from hardcheck.exact.failures import NoValue, Unknown
from hardcheck.exact.terms import Value
from hardcheck.kernel.tree import Expr, free_variables
from hardcheck.runtime.errors import InputError

from .low_degree import sphere_moments
from .profile import Profile, hermite
from .reals import Real, largest, total, up_to
from .spectrum import Eigenspace, Spectrum

# How many Hermite coefficients are computed when there are infinitely many.
_EXACT_COUNT, _NUMERICAL_COUNT = 61, 17
_LEVELS = 41
_WITNESS_POWERS = range(2, 9)


def harmonic_dimension(l: int, d: int) -> int:
    return int(families.harmonic_dimension(l, d))


def power_weight(k: int, l: int, d: int) -> Fraction:
    """E[Z^k P_l(Z)] for l <= k of the same parity, where P_l is the Gegenbauer polynomial with P_l(1) = 1."""
    j = (k - l) // 2
    return Fraction(math.factorial(k), 2**j * math.factorial(j) * math.prod(range(d, d + k + l, 2)))


@dataclass(frozen=True)
class Exponent:
    """An integer between `lower` and `upper`. None is no upper bound."""

    lower: int
    upper: int | None

    @property
    def value(self) -> int | None:
        return self.upper if self.upper == self.lower else None


@dataclass(frozen=True)
class Witness:
    """E[y^power * He_degree(G)] is `value`, which is not zero."""

    power: int
    degree: int
    value: Real


class GaussianLink:
    """`coefficients` holds mu_k = E[f(G) He_k(G)] from k = 0: all that are not zero if `is_polynomial`.

    Raises the evaluator's NoValue if the link is undefined or its square has a divergent integral.
    """

    def __init__(self, node: Expr) -> None:
        self.profile = Profile(node, min(free_variables(node), default="x"))
        self._pieces, self._correlation, degree = self.profile.pieces, self.profile.correlation, self.profile.degree
        self.is_polynomial = degree is not None
        try:
            self.energy = self._correlation(2, 0)
        except Unknown as error:
            raise InputError(f"it could not be shown to be square-integrable: {error}") from None
        listed = _NUMERICAL_COUNT if self.energy.closed is None else _EXACT_COUNT
        self.coefficients: list[Real] = []
        while len(self.coefficients) < (listed if degree is None else degree + 1):
            self.coefficients.append(self._correlation(1, len(self.coefficients)))
            if self.coefficients[-1].closed is None:
                listed = _NUMERICAL_COUNT
        self.variance = self.energy - self.coefficients[0] * self.coefficients[0]

    def information_exponent(self) -> Exponent:
        later = list(enumerate(self.coefficients))[1:]
        lower = next((k for k, mu in later if not mu.is_zero), len(self.coefficients))
        return Exponent(lower, next((k for k, mu in later if mu.sign), None))

    def generative_exponent(self) -> tuple[Exponent, Witness | None]:
        """For a link that is not constant. The witness attains the upper bound; only powers of the label are tried."""
        even, lower = self.profile.lacks(1), 1
        while (even and lower % 2) or self._is_function_of_antiderivative(lower):
            lower += 1
        upper = self.information_exponent().upper
        best = Witness(1, upper, self.coefficients[upper]) if upper else None
        for power in _WITNESS_POWERS:
            degrees = range(lower, best.degree if best else lower + 4)
            try:
                if degrees and not self.is_polynomial:
                    self._correlation(2 * power, 0)  # A transform has to be square-integrable.
                tried = (Witness(power, k, self._correlation(power, k)) for k in degrees)
                best = next((witness for witness in tried if witness.value.sign), best)
            except (NoValue, Unknown):
                break
        return Exponent(lower, best.degree if best else None), best

    def _is_function_of_antiderivative(self, k: int) -> bool:
        """Whether f is a polynomial in h = He_(k-1)(x) exp(-x^2/2), in which case no transform of f sees He_k.

        For h' = -He_k exp(-x^2/2) and h vanishes at both ends, so the integral of T(h) h' is zero for every T.
        """
        (_, rest), *others = self._pieces
        x = terms.variable(0)
        h = hermite(k - 1) * terms.exp(-x * x / 2)
        groups: dict[terms.Monomial, Value] = {}
        for monomial, poly in terms.parts(rest).items():
            fixed, moving = separate(monomial, 0)
            groups[moving] = groups.get(moving, terms.ZERO) + terms.term(poly, fixed)
        for moving, factor in groups.items():
            for atom, _ in moving:
                exponent = coefficients(atom.argument, 0) if atom.kind == "exp" else None
                times = -2 * exponent[-1] if exponent else None
                if not isinstance(times, fmpq) or times.q != 1 or times < 1:
                    return False
                rest -= (coefficients(factor, 0) or [])[-1] * terms.whole_power(h, int(times))
        return not others and not terms.variables(rest)

    def _unlisted_energy(self, parity: int, listed: list[Real]) -> Real:
        """By Parseval, the sum of mu_k^2 / k! over the k of this parity that were not computed."""
        if self.is_polynomial:
            return Real()
        return self.profile.energy(parity) - total(listed[parity::2])

    def spectrum(self, d: int) -> Spectrum:
        """For w uniform on the sphere: degree l has the eigenvalue sum_k mu_k^2/k! * E[Z^k P_l(Z)]."""
        energies = [mu * mu * Fraction(1, math.factorial(k)) for k, mu in enumerate(self.coefficients)]
        count = len(energies)
        tails = [self._unlisted_energy(parity, energies) for parity in (0, 1)]
        # With a tail the sum cannot be exact, and balls add faster.
        energies = [energy if tails[k % 2].is_zero else Real(energy.ball) for k, energy in enumerate(energies)]
        # For each k that is not listed, E[Z^k P_l] <= E|Z|^k, which falls with k. Also N_l * E[Z^k P_l] <= 1.
        reach = next(islice(sphere_moments(d), count // 2, None))
        spaces = []
        for l in range(max(count, 3) if self.is_polynomial else min(count, _LEVELS)):
            size = harmonic_dimension(l, d)
            tail = up_to(tails[l % 2] * min(reach, Fraction(1, size)))
            value = total(energies[k] * power_weight(k, l, d) for k in range(l, count, 2) if not energies[k].is_zero)
            spaces.append(Eigenspace(l, value + tail, size))
        # Term by term, the eigenvalue of degree l + 2 is at most that of degree l.
        rest = Fraction(0) if self.is_polynomial else max(space.eigenvalue.upper for space in spaces[-2:])
        return Spectrum(spaces, self.energy, rest)

    def about(self, reference: str, spectrum: Spectrum) -> tuple[Real, Real]:
        """The top eigenvalue and the trace of E[(h - g)(h - g)'], for the reference g of this name."""
        radial, *others = (space.eigenvalue for space in spectrum.spaces[:3])
        removed = {"zero": Real(), "constant": self.coefficients[0] * self.coefficients[0], "radial": radial}[reference]
        return largest(others if reference == "radial" else [radial - removed, *others]), self.energy - removed
