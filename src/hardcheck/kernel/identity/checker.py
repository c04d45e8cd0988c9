"""Replay a proof: a list of terms, and a list of steps, each of which may refer to earlier ones only."""

from collections.abc import Callable
from typing import Any

from ..algebra.logic import OPS, Fact, Sequent
from ..algebra.polynomial import Atom, Term, as_term, product, total
from ..algebra.terms import BINDERS, VARIABLES, apply, bind, variable
from ..evidence import Certificate, Established, Json, integer, rational, require
from ..printer import show
from ..treejson import decode
from . import operators, rules
from .translate import translate

# How an argument is stored: a kind, a list of any length of one shape, or a tuple with a shape for each place.
Shape = str | list[Any] | tuple[Any, ...]

_VALUES: Shape = [("atom", "term")]
_COMBINATION: Shape = [("term", "atom")]
RULES: dict[str, tuple[Callable[..., Sequent], tuple[Shape, ...]]] = {
    "axiom": (rules.axiom, ("name",)),
    "assume": (rules.assume, ("fact",)),
    "cut": (rules.cut, ("step", ["step"])),
    "instance": (rules.instance, ("step", _VALUES)),
    "rewrite": (rules.rewrite, ("step", "atom", "term", "fact", ["fact"])),
    "cases": (rules.cases, ("fact", "step", "step")),
    "absurd": (rules.absurd, ("step", "fact")),
    "combine": (rules.combine, ("fact", [("term", "step")])),
    "multiply": (rules.multiply, ("fact", "term", ["step"])),
    "reduce": (rules.reduce, ("term", [("atom", "step", "step", ["term"])])),
    "hypothesis": (rules.hypothesis, ("fact", ["fact"], "term", _VALUES)),
    "induction": (rules.induction, ("step", ["fact"], "term")),
    "empty": (operators.empty, ("atom",)),
    "last": (operators.last, ("atom",)),
    "split": (operators.split, ("atom", "term")),
    "unfold": (operators.unfold, ("atom",)),
    "telescope": (operators.telescope, (_COMBINATION, "atom", "term", "term", "term", "step")),
    "stein": (operators.stein, (_COMBINATION, ["atom"], ["term"], "term", ["step"])),
}

_TRUSTED_TABLE = "the kernel's table of definitions"
_TRUSTED_DERIVATIVES = "the kernel's rules of differentiation"
_TRUSTED_MEASURES = {
    "Integral": "the fundamental theorem of calculus, for smooth functions on a closed interval",
    "Tail": "the fundamental theorem of calculus on a half line, for smooth functions that tend to 0",
    "Series": "telescoping of an infinite series, for terms that tend to 0",
    "Normal": "Stein's rule for Normal, for smooth functions of at most exponential growth",
    "HalfNormal": "Stein's rule for Normal on the half line, for smooth functions of at most exponential growth",
    "SphereCoord": "Stein's rule for SphereCoord, for smooth functions on [-1, 1]",
    "HalfSphereCoord": "Stein's rule for SphereCoord on [0, 1], for smooth functions",
    "Chi": "Stein's rule for Chi, for smooth functions of at most exponential growth",
    "Binomial": "Stein's rule for Binomial",
}
_CONTINUOUS = _TRUSTED_MEASURES.keys() - {"Binomial", "Series"}


def check_proof(certificate: Certificate) -> Established:
    """Check that the statement has a value at each point of its domain, and holds there."""
    statement = decode(certificate["statement"])
    replay = _Replay()
    for entry in certificate["terms"]:
        replay.add_term(entry)
    for entry in certificate["steps"]:
        replay.add_step(entry)

    proved: dict[Fact, list[Sequent]] = {}
    for step in replay.steps:
        proved.setdefault(step.fact, []).append(step)

    def holds(goal: Sequent) -> bool:
        return any(step.covers(goal) for step in proved.get(goal.fact, ()))

    demands, claim = translate(statement)
    require(all(map(holds, demands)), "no step shows that the statement has a value on its whole domain")
    require(holds(claim), "no step proves the statement")
    text = show(statement)
    differentiates = "diff(" in text or not replay.integrated.isdisjoint(_CONTINUOUS)
    trusted = [_TRUSTED_TABLE, _TRUSTED_DERIVATIVES] if differentiates else [_TRUSTED_TABLE]
    trusted += [description for head, description in _TRUSTED_MEASURES.items() if head in replay.integrated]
    return Established("proved", f"proved: {text}", statement=statement, trusted=tuple(trusted))


class _Replay:
    def __init__(self) -> None:
        self.terms: list[Term] = []
        self.steps: list[Sequent] = []
        self.integrated: set[str] = set()

    def add_term(self, entry: Json) -> None:
        head, *rest = entry
        if head in VARIABLES:
            (name,) = rest
            require(isinstance(name, str), "a variable's name is not text")
            term = as_term(variable(head, name))
        elif head == "+":
            term = total(product(self._read(["term"], factors)) * rational(c) for c, *factors in rest)
        elif head in BINDERS:
            bound = self._read("atom", rest[0])
            require(bound.head in VARIABLES, "only a variable can be bound")
            term = bind(head, bound, *self._read(["term"], rest[1:]))
        else:
            term = apply(head, *self._read(["term"], rest))
        self.terms.append(term)

    def add_step(self, entry: Json) -> None:
        name, *stored = entry
        rule, shapes = RULES[name]
        arguments = self._read(shapes, stored)
        self.steps.append(rule(*arguments))
        if name == "stein":
            self.integrated.update(atom.head for _, each in arguments[0] for atom in (each, *each.inside))

    def _read(self, shape: Shape, data: Json) -> Any:
        if isinstance(shape, list):
            return [self._read(shape[0], each) for each in data]
        if isinstance(shape, tuple):
            return tuple(self._read(part, each) for part, each in zip(shape, data, strict=True))
        if shape == "name":
            return data
        if shape == "fact":
            op, term = data
            return Fact(OPS[OPS.index(op)], self._read("term", term))
        require(integer(data) >= 0, "a reference is negative")
        if shape == "step":
            return self.steps[data]
        return self.terms[data] if shape == "term" else _only_atom(self.terms[data])


def _only_atom(term: Term) -> Atom:
    (atom,) = term.atoms
    require(term == as_term(atom), "expected an atom")
    return atom
