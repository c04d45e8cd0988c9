"""A function is tame if all its moments are finite. Unlike finite functions, tame ones are closed under products."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from ....kernel.algebra.logic import Fact, ge, gt
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term
from ....kernel.algebra.quantifiers import for_all
from ....kernel.algebra.terms import inverse, power, variable
from ..context import context_of
from ..normalform import equal
from ..objects.known import the_atom
from ..quantifiers import specialized
from ..setting import lambdas
from ..steps import Step, assume, combine, cut, infer, instance, multiply
from ..structure import HALF
from .theorems import (
    FINITE,
    Finite,
    K,
    W,
    a,
    added_up,
    always,
    by_length,
    exp,
    f,
    first_terms,
    for_each,
    g,
    given,
    h,
    indices,
    j,
    k,
    n,
    square,
    stored,
    w,
    weaker,
)

_P, _RATE = variable("real", "%p"), variable("real", "%rate")
p = as_term(_P)


class Tame(NamedTuple):
    """That `body`, a function of `point`, is tame."""

    point: Atom
    body: Term
    step: Step

    def _derived(self, theorem: Step, other: "Tame", body: Term, pointwise: Sequence[Step]) -> "Tame":
        step = Finite(self.point).use(theorem, [self.step, other.step], pointwise, f=self.body, g=other.body, h=body)
        return Tame(self.point, body, step)

    def plus(self, other: "Tame") -> "Tame":
        return self._derived(_closed("Sum"), other, self.body + other.body, [])

    def times(self, other: "Tame") -> "Tame":
        return self._derived(_closed("Product"), other, self.body * other.body, [])

    def up_to(self, other: "Tame", body: Term, bounds: Sequence[Step]) -> "Tame":
        """`bounds` show that `body` lies between this function and the other."""
        return self._derived(_between(), other, body, bounds)

    def equal(self, equation: Step) -> "Tame":
        """`equation` has the new function less this one."""
        change = equation.fact.term
        return self.up_to(self, self.body + change, [weaker(equation), weaker(equation, -1)]) if change else self

    def series(self, head: str, index: Atom, count: Term, whole: Term) -> "Tame":
        """`whole` is the Sum or Product over an index, which this step may assume to run from 1 to `count`."""
        each, terms = for_each(index, self.step, *indices(index, count)), lambdas([index, self.point], self.body)
        return Tame(self.point, whole, given(_series(head), each, f=terms, n=count))

    def finite(self) -> Step:
        bounds = [combine(ge(1 + self.body**2, s * self.body), (1, square(self.body - s * HALF))) for s in (1, -1)]
        return Finite(self.point).below(specialized(self.step, 1), self.body, bounds)


def _fact(point: Atom, body: Term) -> Fact:
    return for_all(_P, [ge(p)], Finite(point).fact(power(1 + body * body, p)))


def _assumed(body: Term) -> Tame:
    return Tame(W, body, assume(_fact(W, body)))


def constant(point: Atom, value: Term) -> Tame:
    return Tame(point, value, instance(_constant(), a=value))


def by_moments(point: Atom, body: Term, finite: Callable[[Term, Fact], Step | None]) -> Tame | None:
    """`finite` may show of each moment that it is finite, given the sign of its order."""
    step = finite(power(1 + body * body, p), ge(p))
    return Tame(point, body, for_each(_P, step, ge(p))) if step else None


def light(point: Atom, body: Term, rate: Term, exponentials: Step) -> Tame:
    """`exponentials` shows that exp(r * body) is finite for each r, or each below `rate`. This assumes rate > 0."""
    below = for_each(_RATE, specialized(exponentials, as_term(_RATE)), gt(rate, as_term(_RATE)))
    return Tame(point, body, Finite(point).use(_light(), [below], [], f=body, a=rate))


def exponential(point: Atom, body: Term, weight: Term, exponentials: Step) -> Tame:
    """exp(weight * body), if `exponentials` shows that exp(r * body) is finite for each r."""
    step = Finite(point).use(_exponential(), [exponentials], [], f=body, a=weight)
    return Tame(point, exp(weight * body), step)


def _from_bound(body: Term, bound: Step, above: Step) -> Step:
    """From a finite function that is at least (1 + body^2)^p."""
    base = 1 + body * body
    positive = given("pow-nonnegative", combine(ge(base), (1, square(body))), b=base, u=p)
    bounds = [above, added_up(">=", (1, above), (2, positive))]
    return for_each(_P, FINITE.below(bound, power(base, p), bounds), ge(p))


@cache
def _constant() -> Step:
    return for_each(_P, FINITE.constant(power(1 + a * a, p)), ge(p))


@cache
def _exponential() -> Step:
    faster = specialized(assume(for_all(_RATE, [], FINITE.fact(exp(as_term(_RATE) * f(w))))), 2 * p * a)
    bound = FINITE.scaled(FINITE.added(instance("finite-one"), faster), power(2, p))
    return _from_bound(exp(a * f(w)), bound, instance(stored("moments-of-an-exponential"), x=a * f(w), p=p))


@cache
def _light() -> Step:
    rate, context = as_term(_RATE), context_of((gt(a), ge(p)))
    each = assume(for_all(_RATE, [gt(a, rate)], FINITE.fact(exp(rate * f(w)))))
    b = a * inverse(2 * p + 1)
    positive, product = context.need(gt(b)), context.need(ge(2 * p * b))
    slow = combine(gt(a, 2 * p * b), (1, positive), (1, equal(a, (2 * p + 1) * b, context)))
    falling = combine(gt(a, -2 * p * b), (1, assume(gt(a))), (1, product))
    sides = (cut(specialized(each, sign * 2 * p * b), [slow, falling]) for sign in (1, -1))
    bound = FINITE.scaled(FINITE.added(*sides), power((1 + inverse(b)) ** 2, p))
    return _from_bound(f(w), bound, given(stored("moments-by-exponentials"), positive, x=f(w), p=p, b=b))


@cache
def _below() -> Step:
    """h is tame if f and g are, and 1 + h^2 <= 2 (1 + f^2) (1 + g^2)."""
    first, second, third = (1 + each(w) ** 2 for each in (f, g, h))
    context, squares = context_of((ge(p),)), []
    for each, base in ((f, first), (g, second)):
        doubled = context.need(ge(2 * p))
        law = added_up("=", (-1, context.settle(instance("pow-add-nonnegative", b=base, u=p, v=p))))
        squares.append(FINITE.equal(cut(specialized(_assumed(each(w)).step, 2 * p), [doubled]), law))
    bound = FINITE.scaled(FINITE.product(squares, power(first, p), power(second, p)), power(2, p))
    outer = context.settle(instance("pow-product-real", a=2 * first, b=second, u=p))
    inner = context.settle(instance("pow-product-real", a=2, b=first, u=p))
    premises = always(ge(2 * first * second, third)), context.need(ge(third))
    monotone = given("pow-monotone", *premises, a=third, b=2 * first * second, u=p)
    return _from_bound(h(w), bound, added_up(">=", (1, monotone), (-1, outer), (-power(second, p), inner)))


def _bounded(body: Term, *parts: tuple[int, Step]) -> Step:
    margin = combine(ge(2 * (1 + f(w) ** 2) * (1 + g(w) ** 2), 1 + body * body), *parts)
    return FINITE.use(_below(), [], [margin], h=body)


@cache
def _closed(head: str) -> Step:
    x, y = f(w), g(w)
    if head == "Sum":
        return _bounded(x + y, (1, square(x - y)), (2, square(x * y)))
    return _bounded(x * y, (2, square(x)), (2, square(y)), (1, square(x * y)))


@cache
def _between() -> Step:
    x, y, z = f(w), g(w), h(w)
    inside = multiply(">=", [always(ge(z, x)), always(ge(y, z))])
    return _bounded(z, (2, inside), (1, square(z - x - y)), (1, square(x)), (1, square(y)), (2, square(x * y)))


@cache
def _series(head: str) -> Step:
    whole, terms = the_atom(first_terms(head, j)), for_all(K, indices(K, n), _fact(W, f(k, w)))

    def longer(smaller: Step) -> Step:
        join = partial(Tame.plus if head == "Sum" else Tame.times, Tame(W, first_terms(head, j - 1), smaller))
        return join(Tame(W, f(j, w), specialized(assume(terms), j))).equal(infer("last", whole)).step

    empty = constant(W, ZERO if head == "Sum" else ONE).equal(infer("empty", whole)).step
    return by_length(lambda count: _fact(W, first_terms(head, count)), [terms], empty, longer)
