"""Formulas in conjunctive normal form, and their two satisfiability problems."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations, product
from typing import Any

from hardcheck.kernel.evidence import Json
from hardcheck.runtime.errors import InputError

from .problem import Choose, Problem

_MOST_CLAUSES = 3


@dataclass(frozen=True, init=False)
class Formula:
    """Clauses of literals, numbered as in DIMACS: v or -v for a variable v from 1. A clause may be empty.

    >>> Formula(2, [[1, -2], []]).clauses
    ((1, -2), ())
    """

    variables: int
    clauses: tuple[tuple[int, ...], ...]

    def __init__(self, variables: int, clauses: Iterable[Iterable[int]]) -> None:
        if type(variables) is not int or variables < 0:
            raise InputError(f"a formula cannot have {variables!r} variables")
        listed = tuple(map(tuple, clauses))
        for clause in listed:
            if not all(type(literal) is int and 1 <= abs(literal) <= variables for literal in clause):
                raise InputError(f"the clause {list(clause)} is not over the variables 1..{variables}")
        object.__setattr__(self, "variables", variables)
        object.__setattr__(self, "clauses", listed)

    def __str__(self) -> str:
        clauses = (" or ".join(f"x{l}" if l > 0 else f"not x{-l}" for l in clause) for clause in self.clauses)
        text = " and ".join(f"({clause or 'false'})" for clause in clauses)
        return f"the {self.variables}-variable formula {text or 'with no clauses'}"

    def to_json(self) -> dict[str, Json]:
        return {"variables": self.variables, "clauses": [list(clause) for clause in self.clauses]}


@dataclass(frozen=True, kw_only=True)
class Satisfiability(Problem):
    """Give a Formula's variables values, listed in order, so that each clause has a true literal.

    With `not_all_equal`, each clause needs a false literal too.

    >>> formula = Formula(2, [[1, -2]])
    >>> Satisfiability().check(formula, [True, False]), Satisfiability(not_all_equal=True).check(formula, [True, False])
    (True, False)
    """

    not_all_equal: bool = False
    sizes = (2, 5)

    def __str__(self) -> str:
        return "nae-sat" if self.not_all_equal else "sat"

    def check(self, instance: Formula, witness: Sequence[bool]) -> bool:
        if len(witness) != instance.variables or not all(value in (False, True) for value in witness):
            return False
        needed = {False, True} if self.not_all_equal else {True}
        return all(needed <= {witness[abs(l) - 1] == (l > 0) for l in clause} for clause in instance.clauses)

    def encode(self, instance: Formula) -> tuple[Any, Sequence[Any]]:
        import z3

        values = [z3.Bool(f"x{variable}") for variable in range(1, instance.variables + 1)]
        clauses = [[values[l - 1] if l > 0 else z3.Not(values[-l - 1]) for l in clause] for clause in instance.clauses]
        some_false = [z3.Not(z3.And(clause)) for clause in clauses if self.not_all_equal]
        return values, [z3.Or(clause) for clause in clauses] + some_false

    def build(self, size: int, choose: Choose) -> Formula:
        literals = _literals(size)
        widths = [choose((1, 2, 2, 3, 3, 3, 4, 5)) if size else 0 for _ in range(choose(range(2 * size + 2)))]
        return Formula(size, [[choose(literals) for _ in range(width)] for width in widths])

    def instances(self, size: int) -> Iterator[Formula]:
        """Every formula of a few different clauses, up to renaming and negating variables."""
        clauses = [frozenset(c) for width in range(2 * size + 1) for c in combinations(_literals(size), width)]
        renamings = [
            {c: frozenset(order[abs(l) - 1] * signs[abs(l) - 1] * (1 if l > 0 else -1) for l in c) for c in clauses}
            for order in permutations(range(1, size + 1))
            for signs in product((1, -1), repeat=size)
        ]
        for count in range(_MOST_CLAUSES + 1):
            seen: set[frozenset[frozenset[int]]] = set()
            for chosen in combinations(clauses, count):
                if frozenset(chosen) not in seen:
                    seen.update(frozenset(renamed[clause] for clause in chosen) for renamed in renamings)
                    yield Formula(size, [sorted(clause, key=lambda l: (abs(l), -l)) for clause in chosen])

    def scope(self, size: int) -> str:
        return f"every formula of at most {size} variables and {_MOST_CLAUSES} clauses"


def _literals(variables: int) -> list[int]:
    return [sign * variable for variable in range(1, variables + 1) for sign in (1, -1)]
