"""Checks that a set of clauses is unsatisfiable: LRAT steps without RAT, then at most one sum of equations mod 2."""

from collections.abc import Collection, Mapping
from itertools import product

from ..evidence import Json, require
from .data import integers, listed

Clause = tuple[int, ...]


def refute(given: Mapping[int, Clause], last: int, proof: Json) -> None:
    """`given` holds the clauses by number, none above `last`. The steps take the numbers from `last + 1` on."""
    clauses = dict(given)
    for index, (literals, hints) in enumerate(listed(proof["steps"]), last + 1):
        clause = integers(literals)
        require(all(clause), f"clause {index} holds the literal 0")
        require(_propagates(clause, integers(hints), clauses), f"clause {index} does not follow from its hints")
        clauses[index] = clause
    if "parity" in proof:
        _add_equations(proof["parity"], set(map(frozenset, clauses.values())))
    else:
        require(() in clauses.values(), "the proof never reaches the empty clause")


def _propagates(clause: Clause, hints: tuple[int, ...], clauses: Mapping[int, Clause]) -> bool:
    """With `clause` taken as false, each hint must leave one literal, which is then true, until one leaves none."""
    false = set(clause)
    for hint in hints:
        if hint not in clauses:
            return False
        left = set(clauses[hint]) - false
        if len(left) != 1:
            return not left
        false.add(-left.pop())
    return False


def _add_equations(equations: Json, known: Collection[frozenset[int]]) -> None:
    """Each equation, [variables, bit], says how many of the variables are true, mod 2. They must sum to 0 = 1."""
    unpaired: set[int] = set()
    total = 0
    for index, (content, bit) in enumerate(listed(equations), 1):
        variables, parity = integers(content), integers([bit])[0] % 2
        for values in product((0, 1), repeat=len(variables)):
            excluding = frozenset(-v if value else v for v, value in zip(variables, values, strict=True))
            require(sum(values) % 2 == parity or excluding in known, f"a clause of equation {index} is missing")
        for variable in variables:
            unpaired ^= {variable}
        total ^= parity
    require(not unpaired and total, "the equations do not add up to 0 = 1")
