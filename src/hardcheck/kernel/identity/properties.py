"""What convex, smooth, psd and the rest mean."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..algebra.logic import Fact, Sequent, ge
from ..algebra.polynomial import ZERO, Atom, Term, as_term
from ..algebra.quantifiers import converges, every
from ..algebra.terms import inverse
from .arrays import Array, Arrays, Set, Value, entry_of, pointwise, transposed


@dataclass(frozen=True)
class Function:
    """For one that is given by a formula, `smoothness` gives what makes it differentiable."""

    sources: Sequence[Set]
    at: Callable[..., Value]
    gradient: Callable[[Value], Value]
    smoothness: Callable[[], list[Sequent]] | None = None


def arbitrary(arrays: Arrays, where: Set, name: str) -> tuple[Value, tuple[Atom, list[Fact]]]:
    """A fresh member of a set, and its range."""
    value = where.member(x := arrays.fresh(where.sort, name))
    return value, (x, arrays.contains(where, value))


def of_matrix(arrays: Arrays, name: str, matrix: Array) -> list[Fact]:
    if name == "invertible":
        return arrays.inverts(matrix, arrays.inverse(matrix))
    x, over = arbitrary(arrays, Set(shape=matrix.shape[:1]), "x")
    positive = [every([over], ge(arrays.dot(x, arrays.times(matrix, x))))] if name == "psd" else []
    return arrays.equal(matrix, transposed(matrix)) + positive


def of_function(arrays: Arrays, name: str, f: Function, constant: Term = ZERO) -> list[Fact]:
    """Each is the definition, but for `differentiable`: of that, only derivatives along lines are kept."""
    (x, over_x), (y, over_y) = (arbitrary(arrays, f.sources[0], letter) for letter in "xy")
    gap = pointwise(Term.__sub__, x, y)

    def value(point: Value) -> Term:
        return entry_of(f.at(point))

    if name in ("lipschitz", "smooth"):
        g = f.at if name == "lipschitz" else f.gradient
        change = arrays.norm(pointwise(Term.__sub__, g(x), g(y)))
        bounded = every([over_x, over_y], ge(constant * arrays.norm(gap), change))
        return [bounded, *(of_function(arrays, "differentiable", f) if name == "smooth" else ())]
    if name in ("increasing", "decreasing"):
        rise = (value(x) - value(y)) * (1 if name == "increasing" else -1)
        return [every([over_x, (over_y[0], [*over_y[1], ge(entry_of(gap))])], ge(rise))]
    t = as_term(scale := arrays.fresh("real", "t"))
    if name == "differentiable":
        v, over_v = arbitrary(arrays, Set(shape=f.sources[0].shape), "v")
        slope = t * (value(pointwise(lambda p, q: p + q * inverse(t), x, v)) - value(x))
        along_lines = every([over_x, over_v], converges(scale, [slope], arrays.dot(f.gradient(x), v)))
        return [] if f.smoothness else [along_lines]
    chord = t * value(x) + (1 - t) * value(y) - value(pointwise(lambda p, q: t * p + (1 - t) * q, x, y))
    margin = -chord if name == "concave" else chord - constant * t * (1 - t) * arrays.dot(gap, gap) / 2
    return [every([over_x, over_y, (scale, [ge(t), ge(1, t)])], ge(margin))]
