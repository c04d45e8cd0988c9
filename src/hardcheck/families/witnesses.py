"""Finds the model in a solver's output, and checks it exactly against the file that the solver was given."""

import json
import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from hardcheck.formats import dimacs
from hardcheck.formats.problem import DATA_FORMATS
from hardcheck.kernel.evidence import Json, Rejected, rational, require
from hardcheck.kernel.learning.checker import check_network
from hardcheck.kernel.learning.hypotheses import belongs, read_model
from hardcheck.kernel.replay import rejecting_malformed
from hardcheck.problems.formulas import Formula

from .solvers import read_instance

# MiniSat writes its model after the word SAT, with no `v`.
_VALUE_LINE = re.compile(r"^(?:[ \t]*v[ \t]|SAT\s*\n)((?:[ \t]*+-?\d{1,18}+\b)++)[ \t\r]*$", re.MULTILINE)
_TOKEN = re.compile(r"[()]|[^\s()]+")
_NETWORK_KEYS = {"layers", "terms", "clauses", "parity"}
# All that our SMT-LIB files use, and all that a rational value needs.
_OPERATORS: dict[str, Callable[..., Any]] = {
    "and": lambda *terms: all(terms),
    "or": lambda *terms: any(terms),
    "not": operator.not_,
    "=": operator.eq,
    ">=": operator.ge,
    "+": lambda *terms: sum(terms),
    "*": lambda *terms: math.prod(terms),
    "-": operator.neg,
    "/": operator.truediv,
}


class Checked(NamedTuple):
    """A model was found. `fault` is empty if it is right."""

    fault: str = ""


def check_model(output: str, kind: str, path: Path, model: str) -> Checked | None:
    """None if the output holds no model, in a form that we read, of a file of this kind."""
    if kind in DATA_FORMATS:
        return _network(output, path, model)
    return {"cnf": _assignment, "smt2": _interpretation}.get(kind, lambda *_: None)(output, path)


def _assignment(output: str, path: Path) -> Checked | None:
    """As in the competitions, it may be partial, but must make a literal of each clause true."""
    if not (lines := _VALUE_LINE.findall(output)):
        return None
    true = {int(word) for line in lines for word in re.findall(r"-?\d+", line)} - {0}
    if both := [literal for literal in true if literal > 0 and -literal in true]:
        return Checked(f"variable {min(both)} is both true and false")
    formula, _ = dimacs.read(path)
    assert isinstance(formula, Formula)
    failed = (number for number, clause in enumerate(formula.clauses, 1) if true.isdisjoint(clause))
    return Checked(next((f"clause {number} has no true literal" for number in failed), ""))


def _network(output: str, path: Path, model: str) -> Checked | None:
    found = [value for value in _objects(output) if isinstance(value, dict) and value.keys() & _NETWORK_KEYS]
    # Statistics may use such a word too, but for a number.
    networks = [value for value in found if any(isinstance(value.get(key), list) for key in _NETWORK_KEYS)]
    if not networks:
        return None
    data = read_instance(str(path), model)
    try:
        with rejecting_malformed():
            require(belongs(networks[-1], *read_model(model)), f"the network is not of the model {model}")
            check_network(networks[-1], data)
    except Rejected as error:
        return Checked(str(error))
    return Checked()


def _objects(output: str) -> Iterator[Json]:
    """Each JSON object that begins a line, or what it holds under "network"."""
    decoder = json.JSONDecoder(parse_float=rational)
    for start in re.finditer(r"^\{", output, re.MULTILINE):
        with suppress(ValueError, RecursionError, Rejected):
            value, _ = decoder.raw_decode(output, start.start())
            yield value.get("network", value)


def _interpretation(output: str, path: Path) -> Checked | None:
    """The reply to `get-model`, which leaves out values that do not matter, or to `get-value` for all the constants."""
    commands = [item for item in _lists(path.read_text(encoding="utf-8")) if item[:1] in (["assert"], ["declare-fun"])]
    values: dict[str, Any] = {item[1]: Fraction(0) for item in commands if item[0] == "declare-fun"}
    defined, asked = {}, {}
    for item in _lists(output.replace("|", "")):
        match item:
            case ["define-fun", str(name), [], _, term] if name in values:
                defined[name] = term
            case [str(name), term] if name in values:
                asked[name] = term
    if not defined and len(asked) < max(len(values), 1):
        return None
    try:
        values |= {name: _value(term, {}) for name, term in (defined or asked).items()}
        holds = [_value(item[1], values) for item in commands if item[0] == "assert"]
    except (Rejected, LookupError, TypeError, ZeroDivisionError, RecursionError):
        return None
    return Checked("" if all(holds) else f"assertion {holds.index(False) + 1} is false")


def _lists(text: str) -> Iterator[list[Any]]:
    """Each list of the S-expressions in `text`, at any depth, as it closes."""
    stack: list[list[Any]] = []
    for match in _TOKEN.finditer(text):
        if (token := match[0]) == "(":
            stack.append([])
        elif stack:
            item = stack.pop() if token == ")" else token
            if stack:
                stack[-1].append(item)
            if isinstance(item, list):
                yield item


def _value(term: Any, values: Mapping[str, Any]) -> Any:
    if isinstance(term, list):
        return _OPERATORS[term[0]](*(_value(argument, values) for argument in term[1:]))
    if term in values:
        return values[term]
    return term == "true" if term in ("true", "false") else rational(term)
