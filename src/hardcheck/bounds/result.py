"""What `analyze` is asked, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from hardcheck.runtime.results import Result

from .values import Bound, Interval


@dataclass(frozen=True)
class Request:
    input: str | None
    dimension: int | None
    reference: str = "constant"
    error: Fraction = Fraction(1, 2)
    tolerance: Fraction = Fraction(1, 10)
    noise: Fraction = Fraction(1, 10)
    clip: Fraction = Fraction(1)
    success: Fraction = Fraction(1, 2)
    simulate: bool = False


@dataclass(frozen=True)
class AnalyzeResult(Result):
    """The exponents and lower bounds of a link. A field is None where it does not apply or is not established.

    >>> import hardcheck
    >>> hardcheck.analyze("z1 + z1*z2*z3*z4").order
    (('z1',), ('z2', 'z3', 'z4'))
    """

    link: str
    # None for a multilinear link whose law was not given: both laws have the same coefficients and leap.
    input: str | None
    dimension: int | None = None
    # E f^2, which relative errors are measured against.
    energy: Interval | None = None
    # E[f * polynomial] under each basis polynomial. Those left out, up to the degree given if any, are proved zero.
    coefficients: Mapping[str, Interval] = field(default_factory=dict, repr=False)
    coefficients_up_to: int | None = None
    information_exponent: int | None = None
    information_exponent_bounds: tuple[int, int | None] | None = None
    generative_exponent: int | None = None
    generative_exponent_bounds: tuple[int, int | None] | None = None
    # {"transform", "degree", "correlation"}: E[transform(y) * He(degree, G)] is not zero.
    witness: Mapping[str, Any] | None = None
    leap: int | None = None
    leap_bounds: tuple[int, int | None] | None = None
    order: tuple[tuple[str, ...], ...] | None = None
    # Each is {"degree", "eigenvalue", "multiplicity"}.
    spectrum: tuple[Mapping[str, Any], ...] | None = field(default=None, repr=False)
    other_eigenvalues_at_most: Fraction | None = None
    reference: str | None = None
    reference_function: str | None = None
    # A fraction, or another closed form as text.
    alignment: Fraction | str | None = None
    alignment_bounds: Interval | None = None
    kernel_samples: Bound | None = None
    descent_steps: Bound | None = None
    csq_queries: Bound | None = None
    # {"samples", "bound", "simulated"}: the relative errors behind a plot. The simulated ones establish nothing.
    simulation: Mapping[str, tuple[float, ...]] | None = field(default=None, repr=False)
    trusted: tuple[str, ...] = ()
    # Why the analysis stopped early, if it did.
    reason: str | None = None
    seconds: float = 0.0
