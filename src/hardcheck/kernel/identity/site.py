"""A place in a statement: what names mean there, what is known, and what has been demanded so far."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from .. import tree
from ..algebra.logic import Fact, Sequent, conclude, eq, ge, gt
from ..algebra.polynomial import ONE, Atom, Term, product
from ..algebra.quantifiers import every
from ..algebra.terms import apply, is_integer, variable, variables_in
from ..evidence import Rejected, require
from ..tree import Expr, Integers, OneOf
from .arrays import Arrays, Set, Value, entry_of
from .calculus import Regularity
from .properties import Function

MAX_OUTCOMES = 5_000

# A named law with its parameters, or a list of masses with their points.
Part = tuple[str, tuple[Term, ...]] | list[tuple[Term, Value]]
Assemble = Callable[[Sequence[Value]], Value]


@dataclass(frozen=True)
class Source:
    """A random binding. `assemble` gives its value from one of each of `parts`, or else from the sample point."""

    names: tuple[str, ...]
    assemble: Assemble
    parts: Sequence[Part] = ()
    arbitrary: bool = False


@dataclass(frozen=True)
class Site:
    """`facts` is what is known here, and `varying` is what `diff` varies around it.

    The first `outer` facts are the statement's own. `seeds` is None unless the random variables share a sample space
    with several seeds, and then counts those so far. `demands` and `finite` gather what is met on the way: `finite` has
    what the statement assumes of its arbitrary laws.
    """

    names: Mapping[str, Value | Function] = field(default_factory=dict)
    sources: tuple[Source, ...] = ()
    facts: tuple[Fact, ...] = ()
    outer: int = 0
    varying: frozenset[Atom] = frozenset()
    ways: frozenset[str] = frozenset()
    sampled: bool = False
    seeds: Term | None = None
    arrays: Arrays = field(default_factory=Arrays)
    demands: list[Sequent] = field(default_factory=list)
    finite: list[Fact] = field(default_factory=list)
    work: Iterator[int] = field(default_factory=itertools.count)

    def value(self, node: Expr) -> Value:
        """See `scope.py`."""
        raise NotImplementedError

    def naming(self, name: str, meaning: Value | Function, facts: Iterable[Fact] = ()) -> Self:
        return replace(self, names={**self.names, name: meaning}, facts=(*self.facts, *facts))

    def assuming(self, facts: Iterable[Fact]) -> Self:
        return replace(self, facts=(*self.facts, *facts))

    def term(self, node: Expr) -> Term:
        return entry_of(self.value(node))

    def set(self, space: tree.Space) -> Set:
        entries, shape = space.entries, tuple(map(self.term, space.shape))
        self.demand(*(ge(size, int(entries is None)) for size in shape))
        if entries is None:
            return Set(False, lambda x: [ge(x)], shape, simplex=True)
        if isinstance(entries, OneOf):
            values = [self.term(value) for value in entries.values]
            return Set(all(map(is_integer, values)), lambda x: [eq(product(x - value for value in values))], shape)
        lower, upper = ([] if end is None else [self.term(end)] for end in (entries.lower, entries.upper))
        if isinstance(entries, Integers):
            return Set(True, lambda x: [ge(x, a) for a in lower] + [ge(b, x) for b in upper], shape)
        above, below = ge if entries.lower_closed else gt, ge if entries.upper_closed else gt
        return Set(False, lambda x: [above(x, a) for a in lower] + [below(b, x) for b in upper], shape)

    def count(self, size: Term) -> list[Term]:
        if not (indices := self.arrays.written_out(ONE, size)):
            raise Rejected("at a point, a size must be a small positive numeral")
        return indices

    def demand(self, *facts: Fact) -> None:
        """Under `diff` the facts must hold near the point too: they must be strict, and their terms continuous."""
        for fact in facts:
            if fact.term.mentions(self.varying):
                require(fact.op != "=", "under diff, the value needs an equation that holds at one point only")
                self.adopt(Regularity(self.varying, smooth=True, unbounded=False).demands(fact.term))
                fact = Fact(">" if fact.op == ">=" else fact.op, fact.term)
            self.adopt([conclude(fact)])

    def adopt(self, demands: Iterable[Sequent]) -> None:
        self.demands.extend(conclude(demand.fact, self.facts, [demand]) for demand in demands if not demand.evident)

    def demand_integer(self, term: Term, least: int | None = None) -> None:
        require(not term.mentions(self.varying), "a degree or a limit depends on the variable of diff")
        if not is_integer(term):
            self.demand(eq(apply("floor", term), term))
        if least is not None:
            self.demand(ge(term, least))

    def still(self) -> None:
        require(not self.varying, "the kernel has no derivative of an integral, an expectation, a series or a limit")

    def demand_integrable(self, body: Term, variables: list[Atom], unbounded: bool) -> None:
        self.still()
        self.adopt(Regularity(frozenset(variables), smooth=False, unbounded=unbounded).demands(body))


def serial(x: Atom) -> int:
    """That of a fresh variable; -1 for the statement's own. The indices that `Regularity` opens come after all."""
    name, _, number = str(x.name).partition("#")
    return int(number or -1) + (0 if name else 10**9)


def closed(demand: Sequent, since: int) -> Fact:
    """As one fact, for all values of the variables that were made after number `since`."""
    mentioned = variables_in(demand.fact.term, *(fact.term for fact in demand.assumptions))
    local = sorted((x for x in mentioned if serial(x) > since), key=serial)
    *outer, last = local or [variable("real", "%unused")]
    ranges = [*((x, []) for x in outer), (last, [*demand.assumptions])]
    return every(ranges, demand.fact) if local or demand.assumptions else demand.fact
