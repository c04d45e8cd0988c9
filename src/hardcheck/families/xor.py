"""Systems of equations mod 2, written as clauses. Their answers come from the construction, never from solving.

Yes: each variable is in 3 equations of 3 variables, which a hidden assignment satisfies.
No (Tseitin): the variables are the edges of a random 4-regular graph, and each vertex fixes the parity of its edges.
The parities have an odd sum, but every edge is counted twice.
Where the shape must not tell the answer, both answers are singular systems of the first shape.
"""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from hardcheck.problems.formulas import Formula, Satisfiability
from hardcheck.runtime.errors import InputError

from .family import Family, Instance, Request
from .reduced import Reduced, check_shape
from .systems import Equation, System, regular_groups, singular_system

_LEAST_SIZE = 4
# For a matrix with just one dependency mod 2.
_LEAST_BINARY = 6
# How often each variable is used, and how many an equation has.
_SHAPES = {"yes": (3, 3), "no": (2, 4)}


def _clauses(equation: Equation) -> Iterator[tuple[int, ...]]:
    for values in equation.violations(2):
        yield tuple(-v if value else v for v, value in zip(equation.variables, values, strict=True))


def check_system(request: Request, singular_mod_2: bool) -> None:
    assert request.model
    if request.size < (least := _LEAST_BINARY if singular_mod_2 else _LEAST_SIZE):
        raise InputError(f"{request.family.name} needs --size {least} or more")
    if request.answer == "no" and not request.model.threshold:
        raise InputError(f"{request.family.name} has no certified no for {request.model}; use 3-node or intersection:2")


def _check(request: Request) -> None:
    assert request.answer
    check_system(request, request.alike)
    uses, width = _SHAPES["yes" if request.alike else request.answer]
    full, rest = divmod(request.size * uses, width)
    check_shape(request, 2 * request.size + 1, request.size + full * 2 ** (width - 1) + 2**rest // 2)


def _system(size: int, answer: str, rng: Random) -> System:
    groups = regular_groups(size, *_SHAPES[answer], rng)
    if answer == "yes":
        witness = [int(rng.random() < 0.5) for _ in range(size)]
        bits = [sum(witness[variable - 1] for variable in group) % 2 for group in groups]
    else:
        witness, bits = [1] * len(groups), [rng.getrandbits(1) for _ in groups[1:]]
        bits.append((1 + sum(bits)) % 2)
    return System([Equation(group, (1,) * len(group), bit) for group, bit in zip(groups, bits, strict=True)], witness)


def _draw(request: Request, index: int) -> Instance:
    assert request.answer
    if request.alike:
        equations, witness = singular_system(
            request.size, 2, request.answer == "yes", request.random(index, request.answer)
        )
    else:
        equations, witness = _system(request.size, request.answer, request.random(index, "source"))
    formula = Formula(request.size, [clause for equation in equations for clause in _clauses(equation)])
    reduced = Reduced(request, index, Satisfiability(), formula)
    if request.answer == "yes":
        return replace(reduced.fitted(list(map(bool, witness))), source=formula)
    used = [equation for equation, multiplier in zip(equations, witness, strict=True) if multiplier]
    sets, proof = reduced.restated([clause for equation in used for clause in _clauses(equation)])
    # The kernel's variable is true where the formula's is false.
    proof["parity"] = [
        [[-reduced.literal(variable) for variable in variables], (bit + len(variables)) % 2]
        for variables, _, bit in used
    ]
    return replace(reduced.refuted(sets, proof), source=formula)


XOR = Family(
    "xor",
    size_counts="variables",
    hard_because="clause learning cannot add equations mod 2, and a random regular system has no small part to settle "
    "first. Yes is a planted 3-XOR system; no is a Tseitin formula, for the two networks only. These differ in shape, "
    "so with --answer mixed or --blind both are singular 3-XOR systems",
    broken_by="Gaussian elimination, which CryptoMiniSat has built in, once the equations are recovered from the data",
    check=_check,
    draw=_draw,
    models=("3-node", "intersection:2", "dnf:2"),
)
