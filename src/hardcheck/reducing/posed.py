"""One instance of a problem, with its Z3 encoding."""

import dataclasses
import json
import textwrap
from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import isfinite
from numbers import Rational
from typing import Any

import z3

from hardcheck.kernel.evidence import Json
from hardcheck.problems.formulas import Formula
from hardcheck.problems.hypergraphs import Hypergraph
from hardcheck.problems.problem import Problem
from hardcheck.problems.training import Training, to_hypothesis
from hardcheck.runtime.results import jsonable

from .smt import Solver, Term, Z3Model, read_value, term_sort
from .symbols import Value, copied, map_leaves

_WIDTH = 100
_KINDS = {bool: "true or false", int: "an integer", Fraction: "a number"}


class BadEncoding(Exception):
    """A problem's `encode` and `check` disagree, so nothing that Z3 says about it can be used."""


class Misshapen(Exception):
    """A witness does not have the shape of the unknowns."""


class Posed:
    def __init__(self, problem: Problem, instance: Any) -> None:
        self.problem, self.instance = problem, instance
        self.unknowns, constraints = problem.encode(instance)
        self.constraint = z3.And(*constraints) if isinstance(constraints, Iterable) else z3.And(constraints)

    def solve(self, solver: Solver) -> Any | None:
        """A witness, or None if Z3 says that there is none."""
        model = solver.model(self.constraint)
        return None if model is None else self.read(model)

    def read(self, model: Z3Model) -> Any:
        """The witness in a solution of the encoding."""
        witness = map_leaves(lambda term: term_sort(term)(read_value(model, term)), self.unknowns)
        if not self.problem.check(self.instance, copied(witness)):
            raise self.disagreement(witness)
        return witness

    def disagreement(self, witness: Any) -> BadEncoding:
        place = f"the witness {brief(witness)} of {named(self.instance)}"
        return BadEncoding(f"`encode` and `check` of {self.problem} disagree on {place}")

    def objection(self, witness: Any) -> str | None:
        """Why a concrete witness is not valid, if it is not."""
        try:
            exact = zip_unknowns(_exact, self.unknowns, witness)
        except Misshapen as error:
            return f"is not a witness of {self.problem}: {error}"
        return None if self.problem.check(self.instance, exact) else f"is not a valid witness of {self.problem}"

    def shown(self, witness: Any) -> Json:
        """A witness in the problem's own terms."""
        if isinstance(self.problem, Training):
            return to_hypothesis(self.problem.model, self.instance, witness).to_json()
        return plain(witness)


def zip_unknowns(function: Any, unknowns: Any, witness: Any) -> Any:
    """`function(unknown, value)` at each place of a witness."""
    if isinstance(unknowns, dict):
        if not isinstance(witness, Mapping) or witness.keys() != unknowns.keys():
            raise Misshapen(f"expected a dict with the keys {list(unknowns)}")
        return {key: zip_unknowns(function, branch, witness[key]) for key, branch in unknowns.items()}
    if isinstance(unknowns, list | tuple):
        if not isinstance(witness, list | tuple) or len(witness) != len(unknowns):
            raise Misshapen(f"expected a list of {len(unknowns)}")
        branches = [zip_unknowns(function, *pair) for pair in zip(unknowns, witness, strict=True)]
        return branches if isinstance(unknowns, list) else getattr(unknowns, "_make", tuple)(branches)
    return function(unknowns, witness)


def _exact(unknown: Term, value: Value) -> Value:
    sort = term_sort(unknown)
    is_number = isinstance(value, Rational) or (isinstance(value, float) and isfinite(value))
    if not is_number or sort(value) != value:
        raise Misshapen(f"expected {_KINDS[sort]}, found {value!r}")
    return sort(value)


def brief(value: Any) -> str:
    """A value for a sentence. The counterexample has it in full."""
    return textwrap.shorten(json.dumps(plain(value)).replace('"', ""), _WIDTH, placeholder=" ...")


def named(instance: Any) -> str:
    if isinstance(instance, Formula | Hypergraph):
        return textwrap.shorten(str(instance), _WIDTH, placeholder=" ...")
    return f"the instance {brief(instance)}"


def plain(value: Any) -> Json:
    """An author's instance or witness as JSON."""
    if hasattr(value, "to_json"):
        return value.to_json()
    if dataclasses.is_dataclass(value):
        return {item.name: plain(getattr(value, item.name)) for item in dataclasses.fields(value)}
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if hasattr(value, "nodes") and hasattr(value, "edges"):
        return plain({"nodes": list(value.nodes), "edges": list(value.edges)})
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(plain, value), key=str)
    return list(map(plain, value)) if isinstance(value, list | tuple) else jsonable(value)
