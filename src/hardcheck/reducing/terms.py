"""The combinator that turns a DNF into a CNF, one term at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from hardcheck.problems.formulas import Satisfiability

from .pieces import Piece
from .symbols import Value, all_of, any_of, variable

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
        clauses = list(map(list, self.start))
        for term in terms:
            added = [addition for literal in term for addition in self._additions(literal)]
            clauses = [[*clause, *addition] for clause in clauses for addition in added]
        return clauses

    @cached_property
    def _additions(self) -> Piece:
        return Piece("additions", self.additions, variable("literal", int))


def additions_of(gadget: TermGadget) -> Piece:
    return gadget._additions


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
