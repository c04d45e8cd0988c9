"""Vectors and matrices, entry by entry, and the sets that variables range over. Shapes have been checked already."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from ..algebra.logic import Fact, eq, ge
from ..algebra.polynomial import ONE, Atom, Term, as_term, total
from ..algebra.quantifiers import for_all
from ..algebra.terms import apply, bind, inverse, is_integer, root, variable
from ..functions import term_of

MAX_WRITTEN_OUT = 64


@dataclass(frozen=True)
class Array:
    """`entry` takes one index for each size. Only those from 1 to the size matter."""

    shape: tuple[Term, ...]
    entry: Callable[..., Term]


Value = Term | Array


def shape_of(value: Value) -> tuple[Term, ...]:
    return value.shape if isinstance(value, Array) else ()


def array(shape: tuple[Term, ...], entry: Callable[..., Term]) -> Value:
    return Array(shape, entry) if shape else entry()


def entry_of(value: Value, *indices: Term) -> Term:
    """A number is each of its entries."""
    return value.entry(*indices) if isinstance(value, Array) else value


def pointwise(function: Callable[..., Term], *values: Value) -> Value:
    shape = max(map(shape_of, values), key=len)
    return array(shape, lambda *indices: function(*(entry_of(value, *indices) for value in values)))


def stacked(size: Term, part: Callable[[Term], Value]) -> Array:
    """The vector of these numbers, or the matrix of these rows."""
    return Array((size, *shape_of(part(ONE))), lambda i, *rest: entry_of(part(i), *rest))


def literal(parts: Sequence[Value]) -> Array:
    def part(i: Term) -> Value:
        weights = [term_of("delta", i, as_term(place + 1)) for place in range(len(parts))]
        return pointwise(lambda *terms: total(w * t for w, t in zip(weights, terms, strict=True)), *parts)

    return stacked(as_term(len(parts)), part)


@dataclass(frozen=True)
class Set:
    """`bounds` gives the facts about one entry, which is an integer if `whole`. In a `simplex`, they add up to 1."""

    whole: bool = False
    bounds: Callable[[Term], list[Fact]] = lambda _: []
    shape: tuple[Term, ...] = ()
    simplex: bool = False

    @property
    def sort(self) -> str:
        return "function" if self.shape else "integer" if self.whole else "real"

    def member(self, x: Atom, *arguments: Term) -> Value:
        """What a variable stands for; or a function variable with values in this set, at its arguments."""
        if x.head != "function":
            return as_term(x)
        raw = partial(apply, "apply", as_term(x), *arguments)
        return array(self.shape, lambda *indices: apply("floor", raw(*indices)) if self.whole else raw(*indices))


@dataclass(frozen=True)
class Arrays:
    """If `concrete`, ranges of a few numerals are written out. `serials` numbers the fresh variables."""

    concrete: bool = False
    serials: Iterator[int] = field(default_factory=count)

    def fresh(self, sort: str, name: str) -> Atom:
        return variable(sort, f"{name}#{next(self.serials)}")

    def written_out(self, lower: Term, upper: Term) -> list[Term] | None:
        low, high = lower.value, upper.value
        if not self.concrete or low is None or high is None or not (is_integer(lower) and is_integer(upper)):
            return None
        return list(map(as_term, range(int(low), int(high) + 1))) if high - low < MAX_WRITTEN_OUT else None

    def sum(self, size: Term, body: Callable[[Term], Term]) -> Term:
        if (indices := self.written_out(ONE, size)) is not None:
            return total(map(body, indices))
        i = self.fresh("integer", "i")
        return bind("Sum", i, body(as_term(i)), 1, size)

    def each(self, shape: tuple[Term, ...], facts: Callable[..., list[Fact]]) -> list[Fact]:
        """That `facts` holds at all indices."""
        if not shape:
            return facts()
        if (indices := self.written_out(ONE, shape[0])) is not None:
            return [fact for i in indices for fact in self.each(shape[1:], partial(facts, i))]
        i = as_term(x := self.fresh("integer", "i"))
        return [for_all(x, [ge(i, 1), ge(shape[0], i)], fact) for fact in self.each(shape[1:], partial(facts, i))]

    def equal(self, left: Value, right: Value) -> list[Fact]:
        gap = pointwise(Term.__sub__, left, right)
        return self.each(shape_of(gap), lambda *indices: [eq(entry_of(gap, *indices))])

    def contains(self, where: Set, value: Value) -> list[Fact]:
        def facts(*indices: Term) -> list[Fact]:
            x = entry_of(value, *indices)
            return where.bounds(x) + [eq(apply("floor", x), x)] * (where.whole and not is_integer(x))

        mass = [eq(self.sum(where.shape[0], partial(entry_of, value)), 1)] if where.simplex else []
        return self.each(where.shape, facts) + mass

    def code(self, value: Value) -> Term:
        """The number that stands for `value` as the argument of a function."""
        if not isinstance(value, Array):
            return value
        i = self.fresh("integer", "i")
        return bind("Vec", i, self.code(array(value.shape[1:], partial(value.entry, as_term(i)))), value.shape[0])

    def times(self, left: Value, right: Value) -> Value:
        if not (isinstance(left, Array) and isinstance(right, Array)):
            return pointwise(Term.__mul__, left, right)
        shape, inner = left.shape[:1] + right.shape[1:], left.shape[1]
        return Array(shape, lambda i, *j: self.sum(inner, lambda k: left.entry(i, k) * right.entry(k, *j)))

    def dot(self, left: Value, right: Value) -> Term:
        """For numbers and matrices too."""
        value = pointwise(Term.__mul__, left, right)
        if not isinstance(value, Array):
            return value
        return self.sum(value.shape[0], lambda i: self.dot(array(value.shape[1:], partial(value.entry, i)), ONE))

    def norm(self, value: Value) -> Term:
        return root(self.dot(value, value)) if isinstance(value, Array) else term_of("abs", value)

    def inverse(self, matrix: Array) -> Array:
        """A small matrix that is written out has Cramer's rule."""
        if not (places := self.written_out(ONE, matrix.shape[0])) or len(places) > 4:
            return Array(matrix.shape, partial(apply, "inverse", self.code(matrix)))
        rows = [[matrix.entry(i, j) for j in places] for i in places]
        units = [[as_term(int(i == j)) for j in places] for i in places]
        scale = inverse(_determinant(rows))
        cofactors = ([_determinant([*rows[:j], unit, *rows[j + 1 :]]) for j in range(len(rows))] for unit in units)
        return literal([literal([scale * each for each in row]) for row in cofactors])

    def inverts(self, left: Array, right: Array) -> list[Fact]:
        one = identity(left.shape[0])
        return self.equal(self.times(left, right), one) + self.equal(self.times(right, left), one)


def _determinant(rows: Sequence[list[Term]]) -> Term:
    minors = (_determinant([row[:j] + row[j + 1 :] for row in rows[1:]]) for j in range(len(rows)))
    return total((-1) ** j * rows[0][j] * minor for j, minor in enumerate(minors)) if rows else ONE


def identity(size: Term) -> Array:
    return Array((size, size), partial(term_of, "delta"))


def transposed(matrix: Array) -> Array:
    return Array(matrix.shape[::-1], lambda i, j: matrix.entry(j, i))
