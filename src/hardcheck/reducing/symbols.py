"""Symbolic bools, integers and reals, on which an author's own Python code can run.

A Symbol supports only operators that mean the same on bool, int and Fraction. Whatever needs its value, such as `if`,
is refused. Nothing here needs Z3, so concrete runs of a reduction do not load it.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from functools import reduce
from typing import Any, NoReturn

# A bool, an int, a Fraction or a Symbol.
Value = Any
Sort = type[bool] | type[int] | type[Fraction]
# Values for variables, by the variable's id().
Bindings = Mapping[int, Value]

_SORTS: tuple[Sort, ...] = (bool, int, Fraction)
_refusals: ContextVar[list[str] | None] = ContextVar("refusals", default=None)
# While a tree is being built: the loops over index sets that are running, outermost first.
open_binders: ContextVar[list[Any] | None] = ContextVar("open_binders", default=None)


class NotSymbolic(TypeError):
    """Some code cannot run on symbolic values."""


def refuse(reason: str) -> NoReturn:
    if (refusals := _refusals.get()) is not None:
        refusals.append(reason)
    raise NotSymbolic(reason)


def _refusing(reason: str) -> Callable[..., NoReturn]:
    return lambda *operands: refuse(reason)


def sort_of(value: Value) -> Sort:
    if type(value) is Symbol:
        return value.sort
    if type(value) not in _SORTS:
        refuse(f"it uses {value!r}, which is not a bool, an int or a Fraction")
    return type(value)


def widest(*sorts: Sort) -> Sort:
    return max(sorts, key=_SORTS.index)


def _arithmetic(name: str, left: Value, right: Value) -> Value:
    sort = widest(int, sort_of(left), sort_of(right))
    for factor, other in ((left, right), (right, left)):
        if name == "*" and type(factor) is Symbol and factor.sort is bool:
            return ite(factor, +other, 0)  # This keeps a product with a bit linear.
    return Symbol(name, (left, right), sort)


def _comparison(name: str, left: Value, right: Value) -> Symbol:
    sort_of(left), sort_of(right)
    return Symbol(name, (left, right), bool)


def _logic(name: str, left: Value, right: Value) -> Symbol:
    if widest(sort_of(left), sort_of(right)) is not bool:
        refuse(f"it applies `{name}` to a number")
    return Symbol(name, (left, right), bool)


def _division(name: str, left: Value, right: Value) -> Symbol:
    # Python and Z3 round differently when the divisor is negative.
    if sort_of(left) is Fraction or type(right) is not int or right <= 0:
        refuse(f"it applies `{name}` to something other than an integer and a positive constant")
    return Symbol(name, (left, right), int)


def _both_ways(build: Callable[[str, Value, Value], Value], name: str) -> tuple[Any, Any]:
    return (lambda self, other: build(name, self, other)), (lambda self, other: build(name, other, self))


class Symbol:
    """An operation on values, or with no operands a variable."""

    __slots__ = ("name", "operands", "sort")

    def __init__(self, name: str, operands: tuple[Value, ...], sort: Sort) -> None:
        self.name, self.operands, self.sort = name, operands, sort

    __add__, __radd__ = _both_ways(_arithmetic, "+")
    __sub__, __rsub__ = _both_ways(_arithmetic, "-")
    __mul__, __rmul__ = _both_ways(_arithmetic, "*")
    __floordiv__, __rfloordiv__ = _both_ways(_division, "//")
    __mod__, __rmod__ = _both_ways(_division, "%")
    __and__, __rand__ = _both_ways(_logic, "&")
    __or__, __ror__ = _both_ways(_logic, "|")
    __xor__, __rxor__ = _both_ways(_logic, "^")
    __lt__, __gt__ = _both_ways(_comparison, "<")
    __le__, __ge__ = _both_ways(_comparison, "<=")

    def __eq__(self, other: Value) -> Value:
        return _comparison("==", self, other)

    def __ne__(self, other: Value) -> Value:
        return _comparison("!=", self, other)

    def __neg__(self) -> Value:
        return 0 - self

    def __pos__(self) -> Value:
        return 0 + self if self.sort is bool else self

    def __abs__(self) -> Value:
        return ite(self < 0, -self, +self)

    def __invert__(self) -> Value:
        if open_binders.get() is None:  # Such code also runs on concrete values.
            refuse("it uses `~`, which does not negate a Python bool; write `x == 0`")
        return self ^ True

    __bool__ = _refusing("it branches on a symbolic value (`if`, `and`, `or`, `not`, `min`, `any`...); use `ite`")
    __index__ = __int__ = __float__ = _refusing("it uses a symbolic value as an index, or converts it; use `ite`")
    __hash__ = _refusing("it puts a symbolic value in a set, or looks it up in a dict")
    __truediv__ = __rtruediv__ = _refusing("it uses `/`, which is not exact on ints; multiply by a Fraction")


def variable(name: str, sort: Sort) -> Value:
    """A new variable, different from every other whatever its name."""
    return Symbol(name, (), sort)


def ite(condition: Value, then: Value, otherwise: Value) -> Value:
    """`then if condition else otherwise`, for bools and exact numbers that may be symbolic.

    >>> ite(3 > 2, 1, -1)
    1
    """
    if type(condition) is not Symbol:
        return then if condition else otherwise
    test = condition if condition.sort is bool else condition != 0
    return Symbol("ite", (test, then, otherwise), widest(sort_of(then), sort_of(otherwise)))


def negation(condition: Value) -> Value:
    return condition ^ True


def implies(premise: Value, conclusion: Value) -> Value:
    """That the conclusion holds if the premise does. Either may be symbolic.

    >>> implies(False, False)
    True
    """
    return negation(premise) | conclusion


def all_of(conditions: Iterable[Value]) -> Value:
    return reduce(operator.and_, list(conditions) or [True])


def any_of(conditions: Iterable[Value]) -> Value:
    return reduce(operator.or_, list(conditions) or [False])


def among(value: Value, count: int) -> Value:
    """Whether `value` is one of 0..count-1."""
    return any_of(value == option for option in range(count))


def select(index: Value, options: list[Value]) -> Value:
    """`options[index]`, for an index that is known to be in range."""
    if type(index) is not Symbol:
        return options[index]
    return reduce(lambda rest, place: ite(index == place, options[place], rest), range(len(options) - 1), options[-1])


def leaves(tree: Any) -> Iterator[Value]:
    """The values in nested lists, tuples and dicts."""
    if isinstance(tree, dict | list | tuple):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from leaves(branch)
    else:
        yield tree


def map_leaves(function: Callable[[Value], Value], tree: Any) -> Any:
    if isinstance(tree, dict):
        return {key: map_leaves(function, branch) for key, branch in tree.items()}
    if isinstance(tree, list | tuple):
        branches = [map_leaves(function, branch) for branch in tree]
        return branches if isinstance(tree, list) else getattr(tree, "_make", tuple)(branches)
    return function(tree)


def copied(tree: Any) -> Any:
    """A copy to hand to, or take from, code that might change it in place."""
    return map_leaves(lambda leaf: leaf, tree)


def is_symbolic(tree: Any) -> bool:
    return any(type(leaf) is Symbol for leaf in leaves(tree))


def bind(variables: Any, values: Any) -> dict[int, Value]:
    return dict(zip(map(id, leaves(variables)), leaves(values), strict=True))


def subterms(tree: Any, known: Container[int] = ()) -> Iterator[Symbol]:
    """Each Symbol in `tree` once, after its operands. Those whose id() is `known` are passed over."""
    seen: set[int] = set()
    pending = [(leaf, False) for leaf in leaves(tree)][::-1]
    while pending:
        value, ready = pending.pop()
        if ready:
            yield value
        elif type(value) is Symbol and id(value) not in seen and id(value) not in known:
            seen.add(id(value))
            pending += [(value, True), *((operand, False) for operand in reversed(value.operands))]


OPERATIONS: dict[str, Callable[..., Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    "ite": ite,
}


def substitute(tree: Any, bindings: Bindings) -> Any:
    """`tree` with values in place of variables. What no longer holds a variable is computed."""
    done = dict(bindings)

    def result(value: Value) -> Value:
        return done.get(id(value), value)

    for symbol in subterms(tree):
        if symbol.operands:
            done[id(symbol)] = OPERATIONS[symbol.name](*map(result, symbol.operands))
    return map_leaves(result, tree)


@contextmanager
def watched(name: str) -> Iterator[None]:
    """Around an author's code on symbolic values. Any failure is NotSymbolic, even a refusal that it caught."""
    refusals: list[str] = []
    token = _refusals.set(refusals)
    try:
        yield
    except Exception as error:
        refusals.append(str(error) if isinstance(error, NotSymbolic) else f"{type(error).__name__}: {error}")
    finally:
        _refusals.reset(token)
    if refusals:
        raise NotSymbolic(f"`{name}` cannot run symbolically: {refusals[0]}")


def trace(name: str, function: Callable[..., Any], *arguments: Any) -> Any:
    with watched(name):
        result = copied(function(*copied(arguments)))
        for leaf in leaves(result):
            sort_of(leaf)
    return result
