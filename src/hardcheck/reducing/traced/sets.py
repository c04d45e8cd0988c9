"""Index sets, the tables on them, and the binders. A loop over a set runs once for each block, on fresh variables."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product as grid
from typing import Any

from ..symbols import (
    Sort,
    Symbol,
    Value,
    all_of,
    implies,
    ite,
    leaves,
    negation,
    open_binders,
    refuse,
    sort_of,
    variable,
    widest,
)

Parts = Sequence[Value]


def _truth(value: Value) -> Value:
    """Always a Symbol, so that `~` negates it."""
    return value if type(value) is Symbol else Symbol("==", (int(value), 1), bool)


class Member(tuple[Any, ...]):
    """A member of a product, or a tag with a member of that part of a union. Members are ordered as they are listed."""

    key: tuple[Value, ...]

    def __eq__(self, other: object) -> Value:
        mine, theirs = list(leaves(self)), list(leaves(other))
        return _truth(len(mine) == len(theirs) and all_of(map(_same, mine, theirs)))

    def __ne__(self, other: object) -> Value:
        return ~(self == other)

    def __lt__(self, other: Any) -> Value:
        pairs = reversed(list(zip(self.key, other.key, strict=False)))
        return _truth(reduce(lambda rest, p: (p[0] < p[1]) | (p[0] == p[1]) & rest, pairs, False))

    def __gt__(self, other: Any) -> Value:
        return other < self

    def __le__(self, other: Any) -> Value:
        return ~(other < self)

    def __ge__(self, other: Any) -> Value:
        return ~(self < other)

    __hash__ = Symbol.__hash__


def _same(first: Value, second: Value) -> Value:
    tags = isinstance(first, str) + isinstance(second, str)
    return tags != 1 and first == second


@dataclass(frozen=True)
class Block:
    """The tuples of members of the problem's own `sets` that meet `guard`. `key` puts them in order in their set."""

    sets: tuple[str, ...]
    items: Callable[[Parts], tuple[Any, ...]]
    key: Callable[[Parts], tuple[Value, ...]]
    guard: Callable[[Parts], Value] = lambda parts: True

    def fresh(self) -> list[Value]:
        return [variable(name, int) for name in self.sets]

    def member(self, parts: Parts) -> Any:
        member = Member(self.items(parts))
        member.key = self.key(parts)
        return member if member[1:] else member[0]

    def times(self, other: Block) -> Block:
        def joined(first: Any, second: Any, join: Any = operator.add) -> Any:
            return lambda parts: join(first(parts[: len(self.sets)]), second(parts[len(self.sets) :]))

        guard = joined(self.guard, other.guard, operator.and_)
        return Block(self.sets + other.sets, joined(self.items, other.items), joined(self.key, other.key), guard)


@dataclass
class _Loop:
    parts: Parts
    guard: Value
    bound: bool = False


@dataclass(frozen=True)
class IndexSet:
    """A set of a problem, or one made with `*`, `where` and `union`. The int n stands for the set 0..n-1."""

    blocks: tuple[Block, ...]

    @staticmethod
    def of(value: IndexSet | int | str) -> IndexSet:
        """A name is that of a problem's own set."""
        if isinstance(value, IndexSet):
            return value
        if isinstance(value, str):
            return IndexSet((Block((value,), tuple, tuple),))
        if type(value) is not int or value < 0:
            refuse("an index set is made of the problem's sets and of whole constants, not of a number that is read")
        return IndexSet(tuple(Block((), _constant(n), _constant(n)) for n in range(value)))

    def __iter__(self) -> Iterator[Any]:
        loops = open_binders.get()
        assert loops is not None
        for block in self.blocks:
            parts = block.fresh()
            loops.append(_Loop(parts, block.guard(parts)))
            yield block.member(parts)
            if not loops.pop().bound:
                refuse("it loops over an index set outside `every`, `some`, `total` and `product`")

    def __len__(self) -> int:
        refuse("it asks for the len() of an index set; write `.size`")

    def __mul__(self, other: IndexSet | int) -> IndexSet:
        return IndexSet(tuple(a.times(b) for a, b in grid(self.blocks, IndexSet.of(other).blocks)))

    def __rmul__(self, other: int) -> IndexSet:
        return IndexSet.of(other) * self

    def where(self, condition: Callable[..., Value]) -> IndexSet:
        """The members that meet a condition, which takes one argument for each of their components."""

        def narrowed(block: Block) -> Block:
            return replace(block, guard=lambda parts: block.guard(parts) & condition(*block.items(parts)))

        return IndexSet(tuple(map(narrowed, self.blocks)))

    @property
    def size(self) -> Value:
        return total(1 for _ in self)


def _constant(*items: Any) -> Callable[[Parts], tuple[Any, ...]]:
    return lambda parts: items


def union(**parts: IndexSet | int) -> IndexSet:
    """The disjoint union of index sets. A member is the name of its part, followed by a member of that part.

    >>> [block.member([]) for block in union(left=2, right=1).blocks]
    [('left', 0), ('left', 1), ('right', 0)]
    """
    tags = (Block((), _constant(name), _constant(place)) for place, name in enumerate(parts))
    tagged = (IndexSet((tag,)) * part for tag, part in zip(tags, parts.values(), strict=True))
    return IndexSet(tuple(block for part in tagged for block in part.blocks))


@dataclass(frozen=True)
class Table:
    """`cell` takes the number of a block on each axis, and the parts of each member. Off its sets, a table is 0."""

    name: str
    sort: Sort
    axes: Sequence[IndexSet]
    cell: Callable[[Sequence[int], Sequence[Parts]], Value]

    def __getitem__(self, key: Any) -> Value:
        given, found = list(leaves(key)), []
        for picks in grid(*(enumerate(axis.blocks) for axis in self.axes)):
            pattern = [item for _, block in picks for item in block.items([None] * len(block.sets))]
            if len(pattern) != len(given):
                continue
            pairs = list(zip(pattern, given, strict=True))
            tests = [_same(own, item) for own, item in pairs if own is not None]
            rest = [item for own, item in pairs if own is None]
            if not any(test is False for test in tests) and not any(isinstance(item, str) for item in rest):
                parts = [[rest.pop(0) for _ in block.sets] for _, block in picks]
                tests += [block.guard(own) for (_, block), own in zip(picks, parts, strict=True)]
                found.append((all_of(tests), self.cell([number for number, _ in picks], parts)))
        if not found:
            refuse(f"it reads `{self.name}` at {len(given)} indices that name no member of its sets")
        return reduce(lambda rest, case: ite(case[0], case[1], rest), found, self.sort(0))

    def __iter__(self) -> Iterator[Any]:
        refuse(f"it loops over the table `{self.name}`; loop over its index set")


def _bound(binder: str, items: Iterable[Value], guarded: Callable[[Value, Value], Value]) -> list[Value]:
    """Each item of a generator, under the loops over index sets that are running as it comes."""
    loops = [] if (running := open_binders.get()) is None else running
    outer, found = len(loops), []
    for item in items:
        body = guarded(all_of(loop.guard for loop in loops[outer:]), item)
        sort = widest(sort_of(body), bool if binder in ("every", "some") else int)
        for loop in reversed(loops[outer:]):
            loop.bound = True
            for x in reversed(loop.parts):
                body = Symbol(binder, (x, body), sort)
        found.append(body)
    return found


def every(conditions: Iterable[Value]) -> Value:
    """Whether all hold. Like the other binders, it takes a generator, which may loop over index sets.

    >>> every(n < 3 for n in range(3))
    True
    """
    found = all_of(_bound("every", conditions, implies))
    return found if open_binders.get() is None else _truth(found)


def some(conditions: Iterable[Value]) -> Value:
    """Whether one holds.

    >>> some(n > 2 for n in range(3))
    False
    """
    found = reduce(operator.or_, _bound("some", conditions, operator.and_), False)
    return found if open_binders.get() is None else _truth(found)


def total(terms: Iterable[Value]) -> Value:
    """The sum, in which a truth counts as 1.

    >>> total(n > 0 for n in range(3))
    2
    """
    return sum(_bound("total", terms, lambda guard, term: ite(guard, term, 0)))


def product(factors: Iterable[Value]) -> Value:
    """The product.

    >>> product(n + 1 for n in range(3))
    6
    """
    return reduce(operator.mul, _bound("product", factors, lambda guard, factor: ite(guard, factor, 1)), 1)


def first(indices: Iterable[Value], condition: Callable[[Value], Value]) -> Value:
    """The least member of one of a problem's own sets that meets a condition, or 0 if none does.

    >>> first(range(5), lambda n: n * n > 5)
    3
    """
    return total(
        ite(condition(i) & every(implies(j < i, negation(condition(j))) for j in indices), i, 0) for i in indices
    )
