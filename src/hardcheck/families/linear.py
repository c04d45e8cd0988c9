"""Singular square systems mod a prime P, written as clauses. Both answers have the same shape, and neither is solved.

The formula's variable P (v - 1) + a + 1 says that the system's variable v has the value a. Each has some value, and a
clause excludes each choice of values that fails an equation. No clause need forbid a second value: either would do.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from hardcheck.problems.formulas import Formula, Satisfiability
from hardcheck.runtime.errors import InputError

from .family import Family, Instance, Parameter, Request, Whole
from .reduced import Reduced, check_shape
from .systems import Equation, singular_system
from .xor import check_system

# Beyond this, not even the smallest system is within the limit on cells.
_MAX_MODULUS = 23


def _prime(text: str) -> int:
    modulus = Whole(2, _MAX_MODULUS)(text)
    if any(modulus % divisor == 0 for divisor in range(2, math.isqrt(modulus) + 1)):
        raise InputError(f"expected a prime, and {modulus} is none")
    return modulus


def _check(request: Request) -> None:
    size, modulus = request.size, request["modulus"]
    check_system(request, modulus == 2)
    check_shape(request, 2 * size * modulus + 1, size * (modulus + 1 + modulus**3 - modulus**2))


def _values(variable: int, modulus: int) -> range:
    return range(modulus * (variable - 1) + 1, modulus * variable + 1)


def _clauses(size: int, modulus: int, equations: Iterable[Equation]) -> list[Sequence[int]]:
    clauses: list[Sequence[int]] = [_values(variable, modulus) for variable in range(1, size + 1)]
    for equation in equations:
        names = [_values(variable, modulus) for variable in equation.variables]
        clauses += ([-name[a] for name, a in zip(names, bad, strict=True)] for bad in equation.violations(modulus))
    return clauses


def _draw(request: Request, index: int) -> Instance:
    assert request.answer
    size, modulus = request.size, request["modulus"]
    equations, witness = singular_system(size, modulus, request.answer == "yes", request.random(index, request.answer))
    formula = Formula(size * modulus, _clauses(size, modulus, equations))
    reduced = Reduced(request, index, Satisfiability(), formula)
    if request.answer == "yes":
        return replace(reduced.fitted([a == value for value in witness for a in range(modulus)]), source=formula)
    used = [
        Equation(variables, tuple(times * factor % modulus for factor in factors), times * right % modulus)
        for (variables, factors, right), times in zip(equations, witness, strict=True)
        if times
    ]
    sets, proof = reduced.restated(_clauses(size, modulus, used))
    unknowns = [list(map(reduced.literal, _values(variable, modulus))) for variable in range(1, size + 1)]
    proof["linear"] = {"modulus": modulus, "unknowns": unknowns, "equations": used}
    return replace(reduced.refuted(sets, proof, version=2), source=formula)


LINEAR = Family(
    "linear",
    size_counts="variables, and as many equations",
    hard_because="clause learning cannot add equations, and the solvers that can do so only mod 2. The matrix is "
    "singular, and the right side lies in its column space or does not, so yes and no have the same shape. A no is for "
    "the two networks only",
    broken_by="Gaussian elimination mod P, in polynomial time, once the equations are recovered from the data",
    check=_check,
    draw=_draw,
    parameters=(Parameter("modulus", "the prime P", _prime, "3"),),
    models=("3-node", "intersection:2", "dnf:2"),
)
