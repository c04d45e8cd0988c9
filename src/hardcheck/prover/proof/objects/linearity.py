"""The laws of finite sums, and of Mean: linearity, swapping, shifting and telescoping."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from ....kernel.algebra.logic import Fact, eq, ge, gt
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term
from ....kernel.algebra.terms import apply, bind, is_integer, sort_of, substitute, variable
from ..context import Context, context_of
from ..steps import Step, assume, combine, cut, infer, instance
from .known import function_of, the_atom

_NOTHING = context_of(())
_bind = lru_cache(maxsize=20_000)(bind)


class Range(NamedTuple):
    """A binder but for its body."""

    head: str
    args: tuple[Term, ...]

    @staticmethod
    def of(atom: Atom) -> "Range":
        return Range(atom.head, atom.args[1:])

    @staticmethod
    def up_to(size: Term) -> "Range":
        return Range("Sum", (ONE, size))

    @property
    def is_linear(self) -> bool:
        return self.head == "Mean" or (self.head == "Sum" and all(map(is_integer, self.args)))

    def bind(self, k: Atom, body: Term) -> Term:
        return _bind(self.head, k, body, *self.args)

    def guards(self, k: Atom) -> list[Fact]:
        return [ge(as_term(k), self.args[0]), ge(self.args[1], as_term(k))] if self.args else []


def summed(
    over: Range, k: Atom, parts: Sequence[tuple[Term, Term]], premise: Step, context: Context = _NOTHING
) -> Step:
    """`premise` is `= 0` or `>= 0` of the sum of each weight times its body at k. So is that of the binders."""
    binders = [(weight, the_atom(over.bind(k, body))) for weight, body in parts]
    if over.head != "Sum":
        return infer("stein", binders, [k], [ZERO], ZERO, [premise])
    lower, upper = over.args
    step, long = infer("telescope", binders, k, lower, upper, ZERO, premise), ge(upper + 1, lower)
    if shown := context.show(long):
        return cut(step, [shown])
    short = combine(gt(lower, upper), (1, assume(long.negated())))
    nothing = combine(step.fact, *((weight, cut(infer("empty", atom), [short])) for weight, atom in binders))
    return infer("cases", long, step, nothing)


def congruent(over: Range, k: Atom, left: Term, premise: Step, context: Context = _NOTHING) -> Step:
    """From `left - right = 0` at k, the same of their binders."""
    return summed(over, k, [(ONE, left), (-ONE, left - premise.fact.term)], premise, context)


def scaled(over: Range, k: Atom, weight: Term, body: Term, context: Context = _NOTHING) -> Step:
    """weight * B(body) - B(weight * body) = 0."""
    return summed(over, k, [(weight, body), (-ONE, weight * body)], combine(eq(0)), context)


def telescoped(over: Range, k: Atom, state: Term) -> Step:
    """The sum of `state` at k + 1 less that at k, is the difference at the ends. It assumes that the range is one."""
    rise = substitute(state, {k: as_term(k) + 1}) - state
    return infer("telescope", [(ONE, the_atom(over.bind(k, rise)))], k, *over.args, state, combine(eq(0)))


def counted(over: Range, k: Atom) -> Step:
    """The binder of 1 is the number of terms, or 1."""
    if over.head == "Sum":
        return telescoped(over, k, as_term(k))
    return infer("stein", [(ONE, the_atom(over.bind(k, ONE)))], [k], [ZERO], ONE, [combine(eq(0))])


def moved(k: Atom, body: Term, old: Range, new: Range) -> Step:
    """Two sums whose limits differ by numerals differ by the terms at the ends. It assumes that both are ranges."""
    lower = min(old.args[0], new.args[0], key=lambda end: (end - old.args[0]).value or 0)
    upper = max(old.args[1], new.args[1], key=lambda end: (end - old.args[1]).value or 0)
    whole = the_atom(bind("Sum", k, body, lower, upper))
    one, other = (
        infer("telescope", [(ONE, the_atom(each.bind(k, body))), (-ONE, whole)], k, *each.args, ZERO, combine(eq(0)))
        for each in (old, new)
    )
    return combine(eq(one.fact.term, other.fact.term), (1, one), (-1, other))


def positive_sum(over: Range, k: Atom, premise: Step) -> Step:
    """From a body above 0 at each k, that its sum is. It assumes that the range is not empty."""
    (lower, upper), body = over.args, premise.fact.term
    inner = context_of((ge(as_term(k), lower), ge(upper - 1, as_term(k))))
    weak = cut(combine(ge(body), (1, premise)), [inner.need(ge(upper, as_term(k)))])
    rest = infer("telescope", [(ONE, the_atom(over.bind(k, body)))], k, lower, upper - 1, ZERO, weak)
    return combine(gt(over.bind(k, body)), (1, rest), (1, infer("instance", premise, [(k, upper)])))


def swapped(outer: Range, x: Atom, inner: Range, j: Atom, body: Term) -> Step:
    """B_x Sum_j body - Sum_j B_x body = 0, for any linear binder B."""
    names = {**dict(zip(("%c", "%d"), outer.args, strict=False)), "%a": inner.args[0], "%b": inner.args[1]}
    return instance(_swap(outer.head), **names, **{"%f": function_of([x, j], body)})


@cache
def _swap(head: str) -> Step:
    """The sum over j telescopes, with B_x of the first terms."""
    a, b, c, d = (as_term(variable("integer", f"%{name}")) for name in "abcd")
    x, j = variable(sort_of(head), "%x"), variable("integer", "%j")
    outer, term = Range(head, (c, d) if head == "Sum" else ()), apply("apply", *map(as_term, (_F, x, j)))
    now, before, whole = (bind("Sum", j, term, a, end) for end in (as_term(j), as_term(j) - 1, b))

    def of_nothing(empty: Term) -> Step:
        return summed(outer, x, [(ONE, empty)], infer("empty", the_atom(empty)))

    rise = summed(outer, x, [(ONE, now), (-ONE, before), (-ONE, term)], infer("last", the_atom(now)))
    sums = the_atom(bind("Sum", j, outer.bind(x, term), a, b))
    rise = combine(eq(-rise.fact.term), (-1, rise))
    step = infer("telescope", [(ONE, sums)], j, a, b, outer.bind(x, before), rise)
    fact, long = eq(outer.bind(x, whole), as_term(sums)), ge(b + 1, a)
    usual = combine(fact, (-1, step), (1, of_nothing(bind("Sum", j, term, a, a - 1))))
    short = combine(fact, (1, of_nothing(whole)), (-1, infer("empty", sums)))
    return infer("cases", long, usual, cut(short, [combine(gt(a, b), (1, assume(long.negated())))]))


_F = variable("function", "%f")
