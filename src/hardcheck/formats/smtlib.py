"""A training problem in SMT-LIB 2.6: linear real arithmetic for the networks, pure Booleans for a DNF."""

from collections.abc import Iterator, Sequence

from hardcheck.kernel.evidence import number_text
from hardcheck.problems.data import DataSet, Number, Row
from hardcheck.problems.models import Model

from .dnf_problem import dnf_formula

_STATUS = {"yes": "sat", "no": "unsat", None: "unknown"}


def smtlib_text(data: DataSet, model: Model, answer: str | None = None) -> str:
    """A script that is satisfiable iff the model fits. Only its status line depends on `answer`."""
    header = [
        "(set-info :smt-lib-version 2.6)",
        f"(set-logic {'QF_LRA' if model.threshold else 'QF_UF'})",
        "(set-info :source |",
        "Generator: hardcheck",
        "Application: exact training of a small model",
        f"Does a {model} hypothesis fit these {len(data.rows)} labelled points in {data.dimension} dimensions?",
        "|)",
        '(set-info :license "unspecified")',
        '(set-info :category "crafted")',
        f"(set-info :status {_STATUS[answer]})",
    ]
    body = _network(data, model) if model.threshold else _dnf(data, model)
    return "\n".join([*header, *body, "(check-sat)", "(exit)\n"])


def _network(data: DataSet, model: Model) -> Iterator[str]:
    units = range(1, model.size + 1)
    for unit in units:
        yield from (f"(declare-fun w{unit}_{column} () Real)" for column in range(1, data.dimension + 1))
        yield f"(declare-fun b{unit} () Real)"
    if model.family == "3-node":
        yield "; On finite data, a 3-node network is an intersection of two halfspaces that holds either class."
        yield "(declare-fun positives_inside () Bool)"
    for row, label in zip(data.rows, data.labels, strict=True):
        inside = _join("and", [f"(>= {_affine(unit, row)} 0.0)" for unit in units])
        positive = f"(= positives_inside {inside})" if model.family == "3-node" else inside
        yield f"(assert {positive})" if label == 1 else f"(assert (not {positive}))"


def _dnf(data: DataSet, model: Model) -> Iterator[str]:
    formula, legend = dnf_formula(data, model)
    yield from (f"; {line}" for line in legend)
    yield from (f"(declare-fun v{variable} () Bool)" for variable in range(1, formula.variables + 1))
    for clause in formula.clauses:
        literals = [f"v{literal}" if literal > 0 else f"(not v{-literal})" for literal in clause]
        yield f"(assert {_join('or', literals or ['false'])})"


def _join(operator: str, terms: Sequence[str]) -> str:
    """The standard's operators take at least two arguments."""
    return terms[0] if len(terms) == 1 else f"({operator} {' '.join(terms)})"


def _affine(unit: int, row: Row) -> str:
    terms = [f"w{unit}_{j + 1}" if x == 1 else f"(* {_constant(x)} w{unit}_{j + 1})" for j, x in row.items()]
    return _join("+", [*terms, f"b{unit}"])


def _constant(value: Number) -> str:
    top = number_text(abs(value.numerator))
    top = top if value >= 0 else f"(- {top})"
    return top if value.denominator == 1 else f"(/ {top} {number_text(value.denominator)})"
