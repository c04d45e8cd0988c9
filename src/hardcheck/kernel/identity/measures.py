"""The integrals and the laws of random variables, each with its rule of integration by parts."""

from collections.abc import Callable
from dataclasses import dataclass

from ..algebra.logic import Fact, ge, gt
from ..algebra.polynomial import ONE, ZERO, Atom, Operand, Term, as_term
from ..algebra.terms import MEASURES, PI, apply, inverse, rgamma, root, substitute
from ..evidence import require
from .calculus import derivative


@dataclass(frozen=True)
class Measure:
    """A measure in the variable `x`, for parameters that meet `guards`.

    It lives where each of `margins` is positive or, if `x` is an integer, at least 0. For a g that is smooth on the
    closure of that set, and at most C*exp(C*|x|) with its derivative, `operator(g)` has the integral given by `ends`:
    the sum of weight * g(point). If `x` is an integer, g need not be smooth. If the mass is 0, which stands for
    infinite, g must tend to 0 as x grows.
    """

    x: Atom
    operator: Callable[[Term], Term]
    margins: tuple[Term, ...] = ()
    guards: tuple[Fact, ...] = ()
    unbounded: bool = False
    ends: tuple[tuple[Term, Operand], ...] = ()
    mass: Term = ONE

    @property
    def closure(self) -> list[Fact]:
        return [ge(margin) for margin in self.margins]

    @property
    def interior(self) -> list[Fact]:
        return self.closure if self.x.head == "integer" else [gt(margin) for margin in self.margins]


def measure(head: str, variable: Atom, parameters: tuple[Term, ...]) -> Measure:
    """One of MEASURES, in a variable of its sort."""
    require(head in MEASURES, "expected an integral or an expectation")
    x = as_term(variable)

    def pearson(scale: Operand, drift: Operand) -> Callable[[Term], Term]:
        """The operator g -> (scale * density * g)' / density."""
        return lambda g: derivative(g, variable) * scale + g * drift

    def following(g: Term) -> Term:
        return substitute(g, {variable: x + 1})

    if head == "Mean":
        return Measure(variable, lambda _: ZERO)
    if head == "Normal":
        return Measure(variable, pearson(1, -x), unbounded=True)
    if head == "HalfNormal":
        return Measure(variable, pearson(1, -x), (x,), unbounded=True, ends=((-root(2) * inverse(root(PI)), 0),))
    if head in ("SphereCoord", "HalfSphereCoord"):
        (d,) = parameters
        operator = pearson(1 - x * x, (1 - d) * x)
        if head == "SphereCoord":
            return Measure(variable, operator, (1 + x, 1 - x), (ge(d, 2),))
        density_at_zero = 2 * rgamma((d - 1) / 2) * inverse(rgamma(d / 2)) * inverse(root(PI))
        return Measure(variable, operator, (x, 1 - x), (ge(d, 2),), ends=((-density_at_zero, 0),))
    if head == "Chi":
        (d,) = parameters
        return Measure(variable, pearson(x, d - x * x), (x,), (ge(d, 1),), unbounded=True)
    if head == "Binomial":
        n, p = parameters
        return Measure(
            variable,
            lambda g: p * (n - x) * following(g) - (1 - p) * x * g,
            (x, n - x),
            (ge(n), ge(apply("floor", n), n), ge(p), ge(1, p)),
        )
    if head in ("Series", "Tail"):
        (start,) = parameters
        if head == "Tail":
            return Measure(variable, pearson(1, 0), (x - start,), ends=((-ONE, start),), mass=ZERO)
        whole = ge(apply("floor", start), start)
        return Measure(variable, lambda g: following(g) - g, (x - start,), (whole,), ends=((-ONE, start),), mass=ZERO)
    lower, upper = parameters
    ends = ((ONE, upper), (-ONE, lower))
    return Measure(variable, pearson(1, 0), (x - lower, upper - x), (ge(upper, lower),), False, ends, upper - lower)
