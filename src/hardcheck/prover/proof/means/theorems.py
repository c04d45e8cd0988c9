"""What follows from the axioms of Mean and Finite. The language cannot state Finite, so no lemma stores it."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from ....kernel.algebra.logic import Fact, eq, ge, gt, ne
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Operand, Term, as_term, total
from ....kernel.algebra.quantifiers import for_all
from ....kernel.algebra.terms import E, apply, bind, body_at, power, variable
from ....kernel.functions import term_of
from ..context import Stuck, clash
from ..library import lemma
from ..objects.known import the_atom
from ..quantifiers import generalized, specialized
from ..setting import lambdas
from ..steps import Step, assume, combine, cut, infer, instance, multiply
from ..structure import HALF

W, K, J = variable("real", "w"), variable("integer", "k"), variable("integer", "j")
w, k, j = map(as_term, (W, K, J))
n, u, a, b = as_term(variable("integer", "n")), *(as_term(variable("real", name)) for name in "uab")
f, g, h = (partial(apply, "apply", as_term(variable("function", name))) for name in "fgh")
size = partial(term_of, "abs")
exp = partial(power, E)


def given(theorem: str | Step, *premises: Step, **values: Operand) -> Step:
    return cut(instance(theorem, **values), premises)


def stored(name: str) -> Step:
    if found := lemma(name):
        return found
    raise Stuck


def square(term: Operand) -> Step:
    return instance("square", u=term)


def for_each(x: Atom, step: Step, *guards: Fact) -> Step:
    return generalized(for_all(x, guards, step.fact), x, step)


def indices(index: Atom, count: Term) -> list[Fact]:
    return [ge(as_term(index), 1), ge(count, as_term(index))]


def weaker(equation: Step, sign: int = 1) -> Step:
    return combine(ge(sign * equation.fact.term), (sign, equation))


def added_up(op: str, *parts: tuple[Operand, Step]) -> Step:
    """The fact that these multiples add up to."""
    parts = tuple(part for part in parts if part[0])
    return combine(Fact(op, total(step.fact.term * weight for weight, step in parts)), *parts)


def within_one(x: Term, step: Step) -> list[Step]:
    """From x^2 <= 1, that x is at least -1 and at most 1."""
    return [added_up(">=", (HALF, step), (HALF, square(1 + side * x))) for side in (1, -1)]


def linearity(point: Atom, parts: Sequence[tuple[Operand, Term]], constant: Term, premise: Step) -> Step:
    """If some multiples of functions add up to a constant, so do those of their means."""
    means = [(as_term(weight), the_atom(bind("Mean", point, body))) for weight, body in parts]
    return infer("stein", means, [point], [ZERO], constant, [premise])


def _by_sign(fact: Fact, slope: Term, above: Sequence[tuple[int, Step]], below: Sequence[tuple[int, Step]]) -> Step:
    one, zero = ((slope, instance(f"step-{value}")) for value in ("one", "zero"))
    return infer("cases", ge(u), combine(fact, one, *above), combine(fact, zero, *below))


@cache
def size_above(sign: int) -> Step:
    """|u| >= sign * u."""
    rests = ([], [(2, assume(gt(-u)))]) if sign > 0 else ([(2, assume(ge(u)))], [])
    return _by_sign(ge(size(u), sign * u), 2 * u, *rests)


@cache
def size_below() -> Step:
    return _by_sign(ge(b, size(u)), -2 * u, [(1, assume(ge(b, u)))], [(1, assume(ge(b, -u)))])


@cache
def idempotent() -> Step:
    """The square of a step is that step."""
    s = apply("step", u)
    one, zero = combine(eq(s * s, s), (s, instance("step-one"))), combine(eq(s * s, s), (s - 1, instance("step-zero")))
    return infer("cases", ge(u), one, zero)


@cache
def delta(same: bool) -> Step:
    """delta(u, 0) is 1 where u = 0, and 0 elsewhere."""
    up, down = apply("step", u), apply("step", -u)
    if same:
        ones = [given("step-one", weaker(assume(eq(u)), sign), u=sign * u) for sign in (1, -1)]
        return combine(eq(up * down, 1), (down, ones[0]), (1, ones[1]))
    fact = eq(up * down)
    never = clash(assume(ne(u)), instance("antisymmetry"), fact)
    positive = infer("cases", ge(-u), never, combine(fact, (up, instance("step-zero", u=-u))))
    return infer("cases", ge(u), positive, combine(fact, (down, instance("step-zero"))))


class Finite:
    """The rules for functions of `point` that are finite. A pointwise premise is a step about that variable."""

    def __init__(self, point: Atom) -> None:
        self.point = point

    def fact(self, body: Term) -> Fact:
        return gt(bind("Finite", self.point, body))

    def body(self, step: Step) -> Term:
        return body_at(the_atom(step.fact.term), as_term(self.point))

    def use(self, theorem: str | Step, premises: Sequence[Step], pointwise: Sequence[Step], **bodies: Term) -> Step:
        """f, g and h are functions of the point. The other variables are numbers."""
        values = {name: lambdas([self.point], body) if name in "fgh" else body for name, body in bodies.items()}
        return given(theorem, *premises, *(for_each(self.point, each) for each in pointwise), **values)

    def constant(self, value: Term) -> Step:
        return self.scaled(instance("finite-one"), value)

    def scaled(self, step: Step, weight: Term) -> Step:
        if weight == ONE:
            return step
        bounds = [instance(size_above(sign), u=weight) for sign in (1, -1)]
        return self.multiple(step, weight, size(weight), bounds)

    def multiple(self, step: Step, factor: Term, bound: Term, bounds: Sequence[Step]) -> Step:
        """`bounds` show that `bound` is at least the factor and its negative."""
        return self.use(_finite_multiple(), [step], bounds, f=self.body(step), g=factor, a=bound)

    def added(self, first: Step, second: Step) -> Step:
        return self.use(_finite_sum(), [first, second], [], f=self.body(first), g=self.body(second))

    def below(self, step: Step, body: Term, bounds: Sequence[Step]) -> Step:
        """`bounds` show that the finite function is at least `body` and its negative."""
        return self.use(_finite_below(), [step], bounds, f=self.body(step), h=body)

    def equal(self, step: Step, equation: Step) -> Step:
        """`equation` has the new function less the old."""
        old = self.body(step)
        if not equation.fact.term:
            return step
        return self.use(_finite_equal(), [step], [equation], f=old, h=old + equation.fact.term)

    def product(self, squares: Sequence[Step], left: Term, right: Term) -> Step:
        """From the two squares."""
        both = (square(left), square(right))
        bounds = [added_up(">=", *((HALF, each) for each in (*both, square(left - s * right)))) for s in (1, -1)]
        return self.below(self.added(*squares), left * right, bounds)

    def series(self, index: Atom, count: Term, step: Step) -> Step:
        """The sum over an index, which `step` may assume to run from 1 to `count`."""
        terms = lambdas([index, self.point], self.body(step))
        return given(_finite_series(), for_each(index, step, *indices(index, count)), f=terms, n=count)

    def positive(self, step: Step, pointwise: Step) -> Step:
        return self.use("mean-positive", [step], [pointwise], f=self.body(step))


def _dominated(body: Term, first: Term, second: Term, scale: Operand, above: Callable[[int], Step]) -> Step:
    bound = scale * (size(first) + size(second))
    pointwise = given(size_below(), above(1), above(-1), b=bound, u=body)
    return FINITE.use("finite-dominated", [], [pointwise], f=first, g=second, h=body, a=as_term(scale))


def always(fact: Fact) -> Step:
    return specialized(assume(for_all(W, [], fact)), w)


def _size(term: Term, sign: int) -> Step:
    return instance(size_above(sign), u=term)


FINITE = Finite(W)


@cache
def _finite_sum() -> Step:
    return _dominated(f(w) + g(w), f(w), g(w), 1, lambda s: added_up(">=", (1, _size(f(w), s)), (1, _size(g(w), s))))


@cache
def _finite_below() -> Step:
    def above(sign: int) -> Step:
        return added_up(">=", (1, _size(f(w), 1)), (1, always(ge(f(w), sign * h(w)))))

    return _dominated(h(w), f(w), f(w), HALF, above)


@cache
def _finite_equal() -> Step:
    return _dominated(
        h(w), f(w), f(w), HALF, lambda s: added_up(">=", (1, _size(f(w), s)), (-s, always(eq(h(w), f(w)))))
    )


@cache
def _finite_multiple() -> Step:
    def above(sign: int) -> Step:
        parts = (multiply(">=", [always(ge(a, side * sign * g(w))), _size(f(w), -side)]) for side in (1, -1))
        return added_up(">=", *((HALF, part) for part in parts))

    return _dominated(f(w) * g(w), f(w), f(w), a / 2, above)


def first_terms(head: str, count: Term) -> Term:
    """The Sum or Product of f(k, w) over k = 1..count."""
    return bind(head, K, f(k, w), 1, count)


def by_length(claim: Callable[[Term], Fact], assumed: list[Fact], empty: Step, longer: Callable[[Step], Step]) -> Step:
    """`claim` of the length n, from proofs of it for j < 1, and for 1 <= j <= n given that for j - 1."""
    kept = [*assumed, ge(n, j)]
    smaller = cut(infer("hypothesis", claim(j), kept, j, [(J, j - 1)]), [combine(ge(n, j - 1), (1, assume(kept[-1])))])
    return instance(infer("induction", infer("cases", ge(j, 1), longer(smaller), empty), kept, j), j=n)


@cache
def _finite_series() -> Step:
    whole, terms = the_atom(first_terms("Sum", j)), for_all(K, indices(K, n), FINITE.fact(f(k, w)))

    def longer(smaller: Step) -> Step:
        return FINITE.equal(FINITE.added(smaller, specialized(assume(terms), j)), infer("last", whole))

    empty = FINITE.equal(FINITE.constant(ZERO), infer("empty", whole))
    return by_length(lambda count: FINITE.fact(first_terms("Sum", count)), [terms], empty, longer)
