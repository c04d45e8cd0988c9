"""A training problem as a mixed-integer feasibility program, in CPLEX's LP format or free MPS."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import ceil, lcm
from typing import Literal, NamedTuple

from hardcheck.problems.data import DataSet, Row
from hardcheck.problems.models import Model
from hardcheck.runtime.errors import InputError

from .dnf_problem import dnf_formula

# Solvers read numbers as doubles, and HiGHS refuses a matrix entry from here on.
MAX_COEFFICIENT = 10**15
_TERMS_PER_LINE = 8


class Constraint(NamedTuple):
    terms: dict[str, int]
    sense: Literal[">=", "<="]
    limit: int


@dataclass
class Program:
    """`reals` gives each continuous variable the bound on its absolute value, or None if it is free."""

    notes: list[str]
    reals: dict[str, int | None] = field(default_factory=dict)
    binaries: list[str] = field(default_factory=list)
    constraints: list[Constraint] = field(default_factory=list)


def needs_weight_bound(model: Model) -> bool:
    return model.threshold and model.size > 1


def default_weight_bound(data: DataSet) -> int:
    """Enough for the data of a colouring problem, which a network fits with weights up to twice the largest set."""
    return max([100, *(2 * len(row.columns) for row in data.rows)])


def program(data: DataSet, model: Model, weight_bound: int | None = None) -> Program:
    """A program that is feasible iff the model fits, within the weight bound where one is needed."""
    if not model.threshold:
        return _from_clauses(data, model)
    if not needs_weight_bound(model):
        return _network(data, model, None)
    return _network(data, model, weight_bound or default_weight_bound(data))


def _from_clauses(data: DataSet, model: Model) -> Program:
    formula, legend = dnf_formula(data, model)
    result = Program(legend)
    result.binaries = [f"v{variable}" for variable in range(1, max(formula.variables, 1) + 1)]
    for clause in formula.clauses:
        terms = {f"v{abs(literal)}": 1 if literal > 0 else -1 for literal in clause}
        result.constraints.append(Constraint(terms or {"v1": 0}, ">=", 1 - sum(literal < 0 for literal in clause)))
    return result


def _network(data: DataSet, model: Model, bound: int | None) -> Program:
    """Inside, every unit's function is >= 0. Outside, some unit's is <= -1, and a binary variable picks that unit."""
    units = range(1, model.size + 1)
    norms = [ceil(sum(max(value, -value) for value in row.values)) for row in data.rows]
    # With the weights bounded, a larger bias would leave a unit constant on the data.
    bias_bound = None if bound is None else bound * max(norms, default=0) + 1
    result = Program(_notes(model, bound))
    for unit in units:
        result.reals |= {f"w{unit}_{column}": bound for column in range(1, data.dimension + 1)}
        result.reals[f"b{unit}"] = bias_bound
    either = model.family == "3-node"
    result.binaries += ["positives_inside"] * either
    add = result.constraints.append
    for index, (row, label, norm) in enumerate(zip(data.rows, data.labels, norms, strict=True), 1):
        scale = lcm(*(value.denominator for value in row.values))
        sums = [_affine(unit, row, scale) for unit in units]
        big = scale * ((bound or 0) * norm + (bias_bound or 0) + 1)
        if max([big, *map(abs, sums[0].values())]) >= MAX_COEFFICIENT:
            raise InputError(f"row {index} needs a coefficient of 10^15 or more, too large for LP and MPS; use smt2")
        if either:
            # The row's class is inside when `positives_inside` is 1 for a positive row, or 0 for a negative one.
            sign, shift = (1, 1) if label == 1 else (-1, 0)
            for terms in sums:
                add(Constraint({**terms, "positives_inside": -sign * big}, ">=", -shift * big))
        elif label == 1:
            result.constraints += [Constraint(terms, ">=", 0) for terms in sums]
            continue
        elif bound is None:
            add(Constraint(sums[0], "<=", -scale))
            continue
        cuts = [f"cut{unit}_{index}" for unit in units]
        result.binaries += cuts
        for cut, terms in zip(cuts, sums, strict=True):
            add(Constraint({**terms, cut: big}, "<=", big - scale))
        chosen = dict.fromkeys(cuts, 1)
        add(Constraint({**chosen, "positives_inside": sign}, ">=", shift) if either else Constraint(chosen, ">=", 1))
    return result


def _affine(unit: int, row: Row, scale: int) -> dict[str, int]:
    return {**{f"w{unit}_{column + 1}": int(value * scale) for column, value in row.items()}, f"b{unit}": scale}


def _notes(model: Model, bound: int | None) -> list[str]:
    if bound is None:
        return [f"Feasible iff a {model} hypothesis fits the data. The weights are free."]
    return [
        f"Feasible iff a {model} hypothesis fits the data with margin 1 and every weight in [-{bound}, {bound}].",
        "Infeasibility shows nothing beyond this weight bound, on which the big-M constants rest.",
    ]


def lp_text(problem: Program) -> str:
    lines = [f"\\ {note}" for note in problem.notes]
    # A variable that is in no constraint still has to be declared, and the objective is the place for it.
    lines += ["Minimize", " obj:" + _sum(dict.fromkeys([*problem.reals, *problem.binaries], 0)), "Subject To"]
    lines += [f" c{i}:{_sum(terms)} {sense} {limit}" for i, (terms, sense, limit) in enumerate(problem.constraints, 1)]
    lines.append("Bounds")
    lines += [f" {name} free" if top is None else f" -{top} <= {name} <= {top}" for name, top in problem.reals.items()]
    if problem.binaries:
        lines += ["Binary", _wrap(f" {name}" for name in problem.binaries)]
    return "\n".join([*lines, "End\n"])


def _sum(terms: dict[str, int]) -> str:
    return _wrap(f" {'-' if factor < 0 else '+'} {abs(factor)} {name}" for name, factor in terms.items())


def _wrap(words: Iterable[str]) -> str:
    """Readers of the LP format limit the length of a line."""
    return "".join(word if not index or index % _TERMS_PER_LINE else "\n" + word for index, word in enumerate(words))


def mps_text(problem: Program) -> str:
    return "\n".join(_mps_lines(problem)) + "\n"


def _mps_lines(problem: Program) -> Iterator[str]:
    yield from (f"* {note}" for note in problem.notes)
    yield from ("NAME training", "ROWS", " N obj")
    entries: defaultdict[str, list[str]] = defaultdict(list)
    for index, (terms, sense, _) in enumerate(problem.constraints, 1):
        yield f" {'G' if sense == '>=' else 'L'} c{index}"
        for name, factor in terms.items():
            entries[name].append(f" {name} c{index} {factor}")

    def columns(names: Iterable[str]) -> Iterator[str]:
        for name in names:
            yield from entries.pop(name, [f" {name} obj 0"])

    yield "COLUMNS"
    yield from columns(problem.reals)
    if problem.binaries:
        yield " MARKER 'MARKER' 'INTORG'"
        yield from columns(problem.binaries)
        yield " MARKER 'MARKER' 'INTEND'"
    yield "RHS"
    yield from (f" rhs c{index} {row.limit}" for index, row in enumerate(problem.constraints, 1) if row.limit)
    yield "BOUNDS"
    for name, top in problem.reals.items():
        yield f" FR bound {name}" if top is None else f" LO bound {name} {-top}\n UP bound {name} {top}"
    yield from (f" LO bound {name} 0\n UP bound {name} 1" for name in problem.binaries)
    yield "ENDATA"
