"""Each model's training problem, put to Z3 just as it is defined.

These share no lemma and no search with the trainers, so they serve as an oracle for them and for the reductions.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import Any, Literal

import z3

from hardcheck.kernel.evidence import number_text
from hardcheck.kernel.learning.data import number, odd_sets, sign_columns, truth_sets
from hardcheck.problems.data import DataSet, Number, Row
from hardcheck.problems.models import Model
from hardcheck.problems.networks import CNF, DNF, Hypothesis, Layer, Network, Parity

Term = Any
Answer = Literal["fits", "no-fit", "unknown"]


@dataclass(frozen=True)
class Encoding:
    """`rows[i]` says that the unknown hypothesis gets row i right, and `decode` reads it from a Z3 model.

    For the networks, `unknowns` is a Network whose weights are Z3 terms. For `dnf` and `cnf` it is a list of
    {signed column: whether the term or clause holds that literal}, and for `parity` one Boolean for each column.
    """

    unknowns: Any
    rows: tuple[Term, ...]
    decode: Callable[[Any], Hypothesis]
    # What the model asks of the unknowns, whatever the data.
    shape: tuple[Term, ...] = ()

    @property
    def constraints(self) -> tuple[Term, ...]:
        return self.shape + self.rows


def encode(model: Model, data: DataSet) -> Encoding:
    if model.threshold:
        return _threshold(model, data)
    return {"relu": _relu, "dnf": _dnf, "cnf": _cnf, "parity": _parity}[model.family](model, data)


def solve_directly(model: Model, data: DataSet, timeout: float | None = None) -> tuple[Answer, Hypothesis | None]:
    """Z3's answer, unchecked."""
    encoding = encode(model, data)
    solver = z3.Solver()
    solver.add(*encoding.constraints)
    answer = decide(solver, timeout)
    return answer, encoding.decode(solver.model()) if answer == "fits" else None


def fewest_errors_directly(model: Model, data: DataSet, timeout: float | None = None) -> Hypothesis | None:
    """The hypothesis that Z3 takes to be best, or None if it does not finish."""
    encoding = encode(model, data)
    solver = z3.Optimize()
    solver.add(*encoding.shape)
    for row in encoding.rows:
        solver.add_soft(row)
    return encoding.decode(solver.model()) if decide(solver, timeout) == "fits" else None


def decide(solver: Any, timeout: float | None) -> Answer:
    if timeout is not None:
        solver.set(timeout=max(1, int(min(timeout * 1000, 2**31))))
    outcome = solver.check()
    return "fits" if outcome == z3.sat else "no-fit" if outcome == z3.unsat else "unknown"


def real(value: Number) -> Term:
    return z3.RealVal(number_text(value))


def value_of(solution: Any, term: Term) -> Number:
    """The exact value that a Z3 model gives to a linear term, or to a number."""
    if not z3.is_expr(term):
        return number(term)
    top, _, bottom = solution.eval(term, model_completion=True).as_string().partition("/")
    return number(Fraction(int(Decimal(top)), int(Decimal(bottom or 1))))


def affine(weights: Sequence[Term], bias: Term, row: Row) -> Term:
    terms = [weights[column] if value == 1 else real(value) * weights[column] for column, value in row.items()]
    return z3.Sum(*terms, bias) if terms else bias


def _planes(count: int, dimension: int) -> list[tuple[list[Term], Term]]:
    return [([z3.Real(f"w{c}_{j}") for j in range(1, dimension + 1)], z3.Real(f"b{c}")) for c in range(1, count + 1)]


def _network_encoding(unknowns: Network, rows: Sequence[Term]) -> Encoding:
    def decode(solution: Any) -> Network:
        def values(terms: Sequence[Term]) -> tuple[Number, ...]:
            return tuple(value_of(solution, term) for term in terms)

        return Network(tuple(Layer(tuple(map(values, w)), values(b), kind) for w, b, kind in unknowns.layers))

    return Encoding(unknowns, tuple(rows), decode)


def _labelled(positive: Sequence[Term], data: DataSet) -> tuple[Term, ...]:
    return tuple(term if label == 1 else z3.Not(term) for term, label in zip(positive, data.labels, strict=True))


def _threshold(model: Model, data: DataSet) -> Encoding:
    planes = _planes(model.size, data.dimension)
    hidden = [[affine(weights, bias, row) >= 0 for weights, bias in planes] for row in data.rows]
    if model.family != "3-node":
        unknowns = Network.halfspace(*planes[0]) if model.family == "halfspace" else Network.intersection(planes)
        return _network_encoding(unknowns, _labelled([z3.And(units) for units in hidden], data))
    a, b, c = z3.Reals("a1 a2 c")
    # The output unit is decided once for each of the four cells, which keeps arithmetic out of the rows' clauses.
    positive = [
        z3.If(first, z3.If(second, a + b + c >= 0, a - b + c >= 0), z3.If(second, b - a + c >= 0, c - a - b >= 0))
        for first, second in hidden
    ]
    return _network_encoding(Network.two_layers(planes, ([a, b], c)), _labelled(positive, data))


def _relu(model: Model, data: DataSet) -> Encoding:
    """Since |a| relu(z) = relu(|a| z), each output weight is taken to be 1 or -1, which keeps the problem linear."""
    planes, offset = _planes(model.size, data.dimension), z3.Real("c")
    adds = [z3.Bool(f"adds{unit}") for unit in range(1, model.size + 1)]
    rows = []
    for row, label in zip(data.rows, data.labels, strict=True):
        sums = [affine(weights, bias, row) for weights, bias in planes]
        units = [z3.If(z >= 0, z3.If(add, z, -z), real(0)) for z, add in zip(sums, adds, strict=True)]
        rows.append(z3.Sum(*units, offset) == real(label))
    output = ([z3.If(add, real(1), real(-1)) for add in adds], offset)
    return _network_encoding(Network.two_layers(planes, output, "relu"), rows)


def _literal_choices(count: int, dimension: int) -> list[dict[int, Term]]:
    literals = [sign * column for column in range(1, dimension + 1) for sign in (1, -1)]
    return [{literal: z3.Bool(f"has{c}_{literal}") for literal in literals} for c in range(1, count + 1)]


def _chosen(solution: Any, groups: Sequence[dict[int, Term]]) -> tuple[tuple[int, ...], ...]:
    return tuple(tuple(key for key, term in group.items() if z3.is_true(solution[term])) for group in groups)


def _true_literals(data: DataSet) -> list[list[int]]:
    return [[j + 1 if j in true else -j - 1 for j in range(data.dimension)] for true in truth_sets(data)]


def _dnf(model: Model, data: DataSet) -> Encoding:
    terms = _literal_choices(model.size, data.dimension)
    # With no columns, no choice of literals makes a term false, so the formula may also be left empty.
    empty = z3.BoolVal(False) if data.dimension else z3.Bool("empty")
    accepts = [
        z3.And(z3.Not(empty), z3.Or([z3.And([z3.Not(term[-literal]) for literal in row]) for term in terms]))
        for row in _true_literals(data)
    ]

    def decode(solution: Any) -> DNF:
        return DNF(() if z3.is_true(solution.eval(empty)) else _chosen(solution, terms))

    return Encoding(terms, _labelled(accepts, data), decode)


def _cnf(model: Model, data: DataSet) -> Encoding:
    """One clause for each negative row is enough."""
    clauses = _literal_choices(data.labels.count(-1), data.dimension)
    accepts = [z3.And([z3.Or([c[literal] for literal in row]) for c in clauses]) for row in _true_literals(data)]
    narrow = tuple(z3.AtMost(*clause.values(), model.size) for clause in clauses if clause)
    return Encoding(clauses, _labelled(accepts, data), lambda solution: CNF(_chosen(solution, clauses)), narrow)


def _parity(model: Model, data: DataSet) -> Encoding:
    chosen = [z3.Bool(f"in{column}") for column in range(1, data.dimension + 1)]
    even = [reduce(z3.Xor, [chosen[column] for column in sorted(odd)], z3.BoolVal(True)) for odd in odd_sets(data)]

    def decode(solution: Any) -> Parity:
        (columns,) = _chosen(solution, [dict(enumerate(chosen, 1))])
        return Parity(columns, frozenset(column + 1 for column in sign_columns(data)))

    return Encoding(chosen, _labelled(even, data), decode)
