"""The combinator that turns a DNF into a CNF, one term at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

from hardcheck.problems.formulas import Satisfiability

from .pieces import Piece
from .symbols import Symbol, Value, all_of, any_of, implies, ite, refuse, variable
from .traced.evaluation import Tables, entry, sparse
from .traced.maps import Maps
from .traced.predicate import Hypotheses
from .traced.sets import IndexSet, every, first, some

Groups = Sequence[Sequence[int]]


@dataclass(frozen=True, kw_only=True)
class TermGadget:
    """The local pieces of an embedding of k-term DNF in CNF of width at most k. Literals are signed numbers from 1.

    The clauses begin as `start`. For each term, each clause is replaced by copies of it: for each of the term's
    literals, one copy for each list in `additions(literal)`, which is appended to that copy.

    >>> TermGadget(start=[[]], additions=lambda literal: [[literal]]).embed([[1, 2], [-3]])
    [[1, -3], [2, -3]]
    """

    start: Groups
    additions: Callable[[Any], Sequence[Sequence[Any]]]

    def __post_init__(self) -> None:
        object.__setattr__(self, "start", tuple(map(tuple, self.start)))

    def embed(self, terms: Groups) -> list[list[int]]:
        """The clauses."""
        if self.maps.traceable:
            return list(self.maps.instance((max((abs(l) for term in terms for l in term), default=0), terms)))
        clauses = list(map(list, self.start))
        for term in terms:
            added = [addition for literal in term for addition in self._additions(literal)]
            clauses = [[*clause, *addition] for clause in clauses for addition in added]
        return clauses

    @cached_property
    def _additions(self) -> Piece:
        return Piece("additions", self.additions, variable("literal", int))

    @cached_property
    def maps(self) -> Maps:
        """A clause is a function that picks a place in each term. Only if it has no tree do the loops above run."""
        functions: dict[str, Any] = {"instance": self._clauses, "forward": lambda h, x: x}
        return Maps(
            _DNFs(), _CNFs(), functions, hints={"forward": _lemmas}, pieces=[self._additions], pick=_first_false
        )

    def _clauses(self, h: Any) -> dict[str, Any]:
        def place(pick: Value, t: Value) -> Value:
            return Symbol("pick", (pick, t), int)

        def literal(clause: Any, t: Value) -> Value:
            p = place(clause[1], t)
            added = self._additions(ite(h.sign[t, p], h.var[t, p] + 1, -h.var[t, p] - 1))
            if any(self.start) or list(map(len, added)) != [1]:
                refuse("a proof needs empty clauses to start from, and one literal to add")
            return added[0][0]

        picks = IndexSet.of("P^T").where(lambda pick: every(h.used[t, place(pick, t)] for t in h.T))
        tables = {"var": lambda c, t: abs(literal(c, t)) - 1, "sign": lambda c, t: literal(c, t) > 0}
        return {"X": h.X, "C": len(self.start) * picks, "W": h.T, **tables}


def _true(h: Any, x: Any, *at: Value) -> Value:
    return some((j == h.var[at]) & (x[j] == h.sign[at]) for j in h.X)


class _DNFs(Hypotheses):
    """Term t has a literal at each place p that it uses. A hypothesis is the number of variables, and the terms."""

    given, inputs = "X, T, P, used: bool[T, P], var: int[T, P], sign: bool[T, P]", "x: bool[X]"

    def __str__(self) -> str:
        return "dnf"

    def promise(self, h: Any) -> Value:
        return every(implies(h.used[t, p], h.var[t, p] >= 0) for t in h.T for p in h.P)

    def value(self, h: Any, x: Any) -> Value:
        return some(every(implies(h.used[t, p], _true(h, x, t, p)) for p in h.P) for t in h.T)

    def tables(self, instance: tuple[int, Groups]) -> Tables:
        variables, terms = instance
        literals = [((t, p), literal) for t, term in enumerate(terms) for p, literal in enumerate(term)]
        tables: Tables = {"X": variables, "T": len(terms), "P": max(map(len, terms), default=0)}
        tables |= {"used": sparse((at, True) for at, _ in literals), "sign": sparse((at, l > 0) for at, l in literals)}
        picks = list(product(*(range(len(term)) for term in terms)))
        return tables | {"var": sparse((at, abs(l) - 1) for at, l in literals), "P^T": picks}


class _CNFs(Hypotheses):
    """Each clause has a literal at each place of W, so its width is at most the size of W."""

    given, inputs = "X, C, W, var: int[C, W], sign: bool[C, W]", "x: bool[X]"

    def __str__(self) -> str:
        return "cnf"

    def value(self, h: Any, x: Any) -> Value:
        return every(some(_true(h, x, c, w) for w in h.W) for c in h.C)

    def instance(self, tables: Tables) -> list[list[int]]:
        def literal(*at: int) -> int:
            return int(entry(tables["var"], at) + 1) * (1 if entry(tables["sign"], at) else -1)

        return [[literal(c, w) for w in range(tables["W"])] for c in range(tables["C"])]


def _false(h: Any, x: Any, t: Value, p: Value) -> Value:
    return h.used[t, p] & ~_true(h, x, t, p)


def _first_false(h: Any, x: Any, t: Value) -> Value:
    return first(h.P, lambda p: _false(h, x, t, p))


def _lemmas(h: Any, x: Any) -> list[Value]:
    """If no term is true, their first false literals make a false clause."""
    found = (
        implies(
            some(_false(h, x, t, p) for p in h.P),
            some((p == _first_false(h, x, t) // 1) & _false(h, x, t, p) for p in h.P),
        )
        for t in h.T
    )
    return [every(found)]


def _holds(literal: int, x: Sequence[Value]) -> Value:
    if not 1 <= abs(literal) <= len(x):
        raise ValueError(f"{literal} is not a literal of {len(x)} variables")
    return x[abs(literal) - 1] == (literal > 0)


def dnf_value(terms: Groups, x: Sequence[Value]) -> Value:
    return any_of(all_of(_holds(literal, x) for literal in term) for term in terms)


def cnf_value(clauses: Groups, x: Sequence[Value]) -> Value:
    return all_of(any_of(_holds(literal, x) for literal in clause) for clause in clauses)


def small_dnfs(size: int, unknown: Callable[[type], Value]) -> Iterator[tuple[Groups, list[Value]]]:
    for formula in Satisfiability().instances(size):
        yield formula.clauses, [unknown(bool) for _ in range(size)]
