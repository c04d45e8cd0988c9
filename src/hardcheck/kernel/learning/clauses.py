"""Checks that a set of clauses is unsatisfiable: LRAT steps without RAT, then at most one sum of equations mod P."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import product
from operator import getitem, mul

from ..evidence import Json, integer, require
from .data import integers, listed, positions

Clause = tuple[int, ...]
# Unknowns, their coefficients, and the right side. An unknown is its literals for the values 0 to P - 1.
Equation = tuple[Sequence[Clause], Sequence[int], int]


def refute(given: Mapping[int, Clause], last: int, proof: Json) -> None:
    """`given` holds the clauses by number, none above `last`. The steps take the numbers from `last + 1` on."""
    clauses = dict(given)
    for index, (literals, hints) in enumerate(listed(proof["steps"]), last + 1):
        clause = integers(literals)
        require(all(clause), f"clause {index} holds the literal 0")
        require(_propagates(clause, integers(hints), clauses), f"clause {index} does not follow from its hints")
        clauses[index] = clause
    if "parity" in proof:
        sums = [([(-v, v) for v in integers(content)], integer(bit)) for content, bit in listed(proof["parity"])]
        _add_equations(2, [(bits, [1] * len(bits), bit) for bits, bit in sums], set(map(frozenset, clauses.values())))
    elif "linear" in proof:
        _check_linear(proof["linear"], set(map(frozenset, clauses.values())))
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


def _check_linear(system: Json, known: Collection[frozenset[int]]) -> None:
    modulus, unknowns = integer(system["modulus"]), list(map(integers, listed(system["unknowns"])))
    require(modulus >= 2, "the modulus must be 2 or more")
    for index, literals in enumerate(unknowns, 1):
        require(len(literals) == modulus, f"unknown {index} needs one literal for each value")
        require(frozenset(literals) in known, f"no clause says that unknown {index} has a value")
    equations = [
        ([unknowns[place] for place in positions(places, len(unknowns), "variable")], integers(factors), integer(right))
        for places, factors, right in listed(system["equations"])
    ]
    _add_equations(modulus, equations, known)


def _add_equations(modulus: int, equations: Sequence[Equation], known: Collection[frozenset[int]]) -> None:
    """A model of the clauses makes a literal of each unknown true: give the unknown the first such value.

    A clause excludes each choice of values that fails an equation, so these satisfy all the equations, and their sum.
    """
    left: Counter[Clause] = Counter()
    for index, (unknowns, factors, right) in enumerate(equations, 1):
        require(len(factors) == len(unknowns), f"equation {index} needs one coefficient for each unknown")
        missing = f"a clause of equation {index} is missing"
        # At least half of all choices fail an equation that says anything. This bounds the work.
        require(modulus ** len(unknowns) <= 2 * len(known), missing)
        for values in product(range(modulus), repeat=len(unknowns)):
            excluding = frozenset(-literal for literal in map(getitem, unknowns, values))
            require((sum(map(mul, factors, values)) - right) % modulus == 0 or excluding in known, missing)
        for unknown, factor in zip(unknowns, factors, strict=True):
            left[unknown] += factor
    cancels = not any(factor % modulus for factor in left.values())
    require(cancels and sum(right for *_, right in equations) % modulus, "the equations do not add up to 0 = 1")
