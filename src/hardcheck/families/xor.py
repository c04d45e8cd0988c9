"""Systems of equations mod 2, written as clauses. Their answers come from the construction, never from solving.

Yes: each variable is in 3 equations of 3 variables, which a hidden assignment satisfies.
No (Tseitin): the variables are the edges of a random 4-regular graph, and each vertex fixes the parity of its edges.
The parities have an odd sum, but every edge is counted twice.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product
from random import Random
from typing import NamedTuple

from hardcheck.kernel.evidence import Json
from hardcheck.kernel.learning.refutations import sharing_clauses
from hardcheck.problems.formulas import Formula, Satisfiability
from hardcheck.runtime.errors import InputError

from .family import Family, Instance, Request
from .reduced import Reduced, check_shape

_LEAST_SIZE = 4
# How often each variable is used, and how many an equation has.
_SHAPES = {"yes": (3, 3), "no": (2, 4)}
_SWAPS = 2000


class Equation(NamedTuple):
    """The number of these variables that are true is `bit` mod 2."""

    variables: tuple[int, ...]
    bit: int

    def clauses(self) -> Iterator[tuple[int, ...]]:
        for signs in product((1, -1), repeat=len(self.variables)):
            if signs.count(-1) % 2 != self.bit:
                yield tuple(sign * variable for sign, variable in zip(signs, self.variables, strict=True))


def regular_groups(variables: int, uses: int, width: int, rng: Random) -> list[tuple[int, ...]]:
    """Deal `uses` copies of each variable into groups of `width` different ones. The last group may be smaller.

    Two groups that share two variables make a short cycle, which solvers exploit. Random swaps remove these too,
    unless the system is too small to do without.
    """
    groups: list[list[int]] = []
    while not groups or any(len(set(group)) < len(group) for group in groups):
        copies = rng.sample(list(range(1, variables + 1)) * uses, variables * uses)
        groups = [copies[start : start + width] for start in range(0, len(copies), width)]
    pairs = Counter(pair for group in groups for pair in _pairs(group))
    for _ in range(_SWAPS):
        crowded = [group for group in groups if any(pairs[pair] > 1 for pair in _pairs(group))]
        if not crowded:
            break
        one, other = rng.choice(crowded), rng.choice(groups)
        i, j = rng.randrange(len(one)), rng.randrange(len(other))
        if one[i] not in other and other[j] not in one:
            pairs.subtract([*_pairs(one), *_pairs(other)])
            one[i], other[j] = other[j], one[i]
            pairs.update([*_pairs(one), *_pairs(other)])
    return sorted(tuple(sorted(group)) for group in groups)


def _pairs(group: Sequence[int]) -> Iterator[tuple[int, int]]:
    return combinations(sorted(group), 2)


def _check(request: Request) -> None:
    assert request.answer and request.model
    if request.size < _LEAST_SIZE:
        raise InputError(f"xor needs --size {_LEAST_SIZE} or more")
    if request.answer == "no" and not request.model.threshold:
        raise InputError(f"xor has no certified no for {request.model}; use 3-node or intersection:2")
    uses, width = _SHAPES[request.answer]
    full, rest = divmod(request.size * uses, width)
    check_shape(request, 2 * request.size + 1, request.size + full * 2 ** (width - 1) + 2**rest // 2)


def _draw(request: Request, index: int) -> Instance:
    assert request.answer
    rng = request.random(index, "source")
    groups = regular_groups(request.size, *_SHAPES[request.answer], rng)
    if request.answer == "yes":
        hidden = [rng.random() < 0.5 for _ in range(request.size)]
        bits = [sum(hidden[variable - 1] for variable in group) % 2 for group in groups]
    else:
        bits = [rng.getrandbits(1) for _ in groups[1:]]
        bits.append((1 + sum(bits)) % 2)
    equations = list(map(Equation, groups, bits))
    formula = Formula(request.size, [clause for equation in equations for clause in equation.clauses()])
    reduced = Reduced(request, index, Satisfiability(), formula)
    if request.answer == "yes":
        return replace(reduced.fitted(hidden), source=formula)
    return replace(
        reduced.refuted(range(len(reduced.hypergraph.sets)), _parity_proof(reduced, equations)), source=formula
    )


def _parity_proof(reduced: Reduced, equations: Sequence[Equation]) -> dict[str, Json]:
    """Derive each equation on the variables "the first plane cuts off this literal's element", and add them up.

    The first plane takes some but not all of each set. So it takes one of v and not v, and some but not all of a
    clause with the extra element F. An equation of even width also has the clause with every literal negated, and
    whichever side F is on, one of the two shows that the plane takes a literal of the clause.
    """
    count, obstructions = len(reduced.data.rows), reduced.obstructions()
    numbers = {clause: number for number, clause in sharing_clauses(count, 2, obstructions, []).items()}
    last = count + 2 * len(obstructions)
    steps: list[Json] = []

    def rows(literals: Sequence[int]) -> list[int]:
        return [reduced.row([2 * (abs(literal) - 1) + (literal < 0)], -1) for literal in literals]

    def derive(clause: Sequence[int], hints: Sequence[int]) -> int:
        steps.append([list(clause), list(hints)])
        return last + len(steps)

    some, not_all = {}, {}
    for members in obstructions:
        not_all[frozenset(members)] = numbers[tuple(-(2 * row + 1) for row in members)]
        hints = [*(row + 1 for row in members), numbers[tuple(-(2 * row + 2) for row in members)]]
        some[frozenset(members)] = derive([2 * row + 1 for row in members], hints)

    extra = reduced.row([reduced.hypergraph.elements - 1], -1)
    sums = []
    for equation in equations:
        names = {variable: 2 * rows([variable])[0] + 1 for variable in equation.variables}
        for clause in equation.clauses():
            hints = [(some if literal > 0 else not_all)[frozenset(rows([literal, -literal]))] for literal in clause]
            hints.append(some[frozenset([*rows(clause), extra])])
            hints.append(not_all[frozenset([*rows([-literal for literal in clause]), extra])])
            derive([names[literal] if literal > 0 else -names[-literal] for literal in clause], hints)
        sums.append([list(names.values()), equation.bit])
    return {"steps": steps, "parity": sums}


XOR = Family(
    "xor",
    size_counts="variables",
    hard_because="clause learning cannot add equations mod 2, and a random regular system has no small part to settle "
    "first. Yes is a planted 3-XOR system; no is a Tseitin formula, for the two networks only",
    broken_by="Gaussian elimination, once the equations are recovered from the data",
    check=_check,
    draw=_draw,
    models=("3-node", "intersection:2", "dnf:2"),
)
