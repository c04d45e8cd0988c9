"""Means under the named laws and under laws on finitely many points."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import count

from flint import fmpq, fmpz

from hardcheck.kernel.tree import Expr, Law, Random, free_variables, names_of

from . import integrals, series, terms
from .arrays import Array, Shape, array, entries, filled, shape_of, transposed
from .calculus import coefficients, horner, nested_atoms
from .failures import NoValue, Unknown
from .integrals import Integrand
from .objects import key_of
from .regions import Cell, Region, Split
from .scalars import Scalars
from .terms import HALF, ONE, ZERO, Value

# The mean of a function of what is drawn.
Mean = Callable[[Region, Integrand], Value]
_FINITE = ("Binomial", "Bernoulli", "Rademacher")
_SLOW = ("Poisson", "Exponential")
_MAX_COPIES = 16


def expectation(scope: Scalars, body: Expr) -> Value:
    """Over each random variable that is not inside a further E. A vector's mean is taken entry by entry."""
    names = sorted(free_variables(body, past_means=False) & scope.laws.keys())
    laws = sorted(dict.fromkeys(scope.laws[name] for name in names), key=_is_infinite)
    means = [_mean(scope, law) for law in laws]
    infinite = [law for law in laws if isinstance(law, Random) and _is_infinite(law)]
    joint = len(infinite) > 1 or any(law.copies or law.law == "Sphere" for law in infinite)
    shapes: list[Shape] = []

    def average(inner: Scalars, depth: int, place: int) -> Value:
        if depth < len(laws):
            return means[depth](
                inner.region, lambda at, x: average(_drawn(inner, laws[depth], x, at), depth + 1, place)
            )
        value = inner.value(body)
        shapes[:] = [shape_of(value)]
        entry = entries(value)[place]
        if joint:
            _require_integrable(inner.region, entry, len(scope.region.cells), infinite)
        return entry

    try:
        first = average(scope, 0, 0)
        return filled(shapes[0], (average(scope, 0, place) if place else first for place in count()))
    except NoValue:
        if infinite and any(isinstance(law, Law) for law in scope.laws.values()):
            raise Unknown("an arbitrary law may be one under which a mean is not finite") from None
        raise


def _is_infinite(law: Random | Law) -> bool:
    return isinstance(law, Random) and law.law not in _FINITE


def _require_integrable(region: Region, value: Value, first: int, laws: Sequence[Random]) -> None:
    integrals.require_integrable(region, value, first)
    growing = (atom for atom in nested_atoms(value) if atom.kind == "exp" and max(atom.variables, default=-1) >= first)
    if any(law.law in _SLOW for law in laws) and any(growing):
        raise Unknown("an expectation over several variables may diverge")


def _drawn(scope: Scalars, law: Random | Law, value: Value, region: Region) -> Scalars:
    names = names_of(law)
    columns = [value] if len(names) == 1 else transposed(value) if law.copies else value
    for name, column in zip(names, columns, strict=True):
        scope = scope.bind(name, column, region)
    return scope


def _mean(scope: Scalars, law: Random | Law) -> Mean:
    if isinstance(law, Law):
        given = scope.values[key_of(law)]
        one: Mean = partial(_weighted, list(zip(given.masses, given.points, strict=True)))
    else:
        one = _named(scope, law.law, [scope.value(parameter) for parameter in law.parameters])
    if law.copies is None:
        return one
    copies = scope.integer(scope.value(law.copies), "a number of copies", 0)
    if not 0 < copies <= _MAX_COPIES:
        raise Unknown("there are no copies, or too many")
    return _together([one] * copies, lambda _, drawn: array(drawn))


def _together(means: Sequence[Mean], assemble: Callable[[Region, Sequence[Value]], Value]) -> Mean:
    """For what `assemble` makes of independent draws."""

    def mean(region: Region, body: Integrand, drawn: tuple[Value, ...] = ()) -> Value:
        if len(drawn) == len(means):
            return body(region, assemble(region, drawn))
        return means[len(drawn)](region, lambda inner, x: mean(inner, body, (*drawn, x)))

    return mean


def _weighted(outcomes: Sequence[tuple[Value, Value]], region: Region, body: Integrand) -> Value:
    region.tick()
    return sum((mass * body(region, point) for mass, point in outcomes), ZERO)


def _named(scope: Scalars, law: str, parameters: list[Value]) -> Mean:
    outer = scope.region

    def positive(value: Value, role: str, least_sign: int = 1) -> None:
        if outer.sign(value) < least_sign:
            raise NoValue(f"{role} that is {'not positive' if least_sign else 'negative'}")

    match law, parameters:
        case "Rademacher", _:
            return partial(_weighted, [(HALF, ONE), (HALF, -ONE)])
        case "Bernoulli" | "Binomial", [*number, p]:
            trials = scope.integer(number[0], "a number of trials", 0) if number else 1
            return lambda region, body: integrals.binomial_mean(region, body, trials, p)
        case "Normal", [centre, variance]:
            positive(variance, "a variance", 0)
            width = ONE if variance == 1 else outer.power(variance, HALF)
            return lambda region, body: integrals.expectation(
                region, lambda at, x: body(at, x * width + centre), law, 0
            )
        case "Uniform", [lower, upper]:
            positive(upper - lower, "a width")
            return lambda region, body: region.divide(
                integrals.integrate(region, body, Cell(lower, upper)), upper - lower
            )
        case "Exponential", [rate]:
            positive(rate, "a rate")
            return lambda region, body: integrals.integrate(
                region, lambda at, x: body(at, x) * rate * terms.exp(-rate * x), Cell(ZERO, None)
            )
        case "Poisson", [rate]:
            positive(rate, "a mean", 0)
            return partial(_poisson, rate)
        case "Sphere", [size]:
            sizes = range(scope.dimension(size, 1), 1, -1)
            means = [_named(scope, "SphereCoord", [fmpq(d)]) for d in sizes]
            return _together([*means, _named(scope, "Rademacher", [])], _on_sphere)
    dimension = scope.dimension(parameters[0], 1 if law == "Chi" else 2)
    return lambda region, body: integrals.expectation(region, body, law, dimension)


def _on_sphere(region: Region, drawn: Sequence[Value]) -> Array:
    """Given its first coordinate, the rest of a uniform unit vector is uniform on a smaller sphere."""
    radius, point = ONE, []
    for z in drawn:
        point.append(radius * z)
        radius *= region.power(1 - z * z, HALF)
    return array(point)


def _poisson(rate: Value, region: Region, body: Integrand) -> Value:
    with suppress(Split, NoValue, Unknown):
        formula = body(*region.enter(Cell(-HALF, None, whole=True)))
        if (polynomial := coefficients(formula, len(region.cells))) is not None:
            # The mean of k^n is Touchard's polynomial.
            moments = ([fmpq(fmpz.stirling_s2(n, k)) for k in range(n + 1)] for n in range(len(polynomial)))
            return sum((c * horner(moment, rate) for c, moment in zip(polynomial, moments, strict=True)), ZERO)
    if not region.sign(rate):
        raise Unknown("a Poisson law with mean 0 is degenerate")

    def summand(inner: Region, k: Value) -> Value:
        return body(inner, k) * inner.power(rate, k) * terms.power(terms.gamma(k + 1), -ONE)

    return terms.exp(-rate) * series.infinite_sum(region, summand, 0, None)
