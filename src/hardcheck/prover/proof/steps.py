"""Steps of a proof, built by the kernel's own rules, and their form in a certificate."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from itertools import repeat
from typing import Any

from ...kernel.algebra.logic import Fact, Sequent, conclude, eq
from ...kernel.algebra.polynomial import Atom, Operand, Term, as_term, product
from ...kernel.algebra.terms import BINDERS, VARIABLES, body_at, only_atom, sort_of, variable
from ...kernel.evidence import Json, number_text
from ...kernel.identity.checker import RULES, Shape
from ..lemmas import Stored, shelf
from .structure import fresh, variables_of

# In place of a rule: the step is a stored lemma, and its one argument is that lemma's line.
LEMMA = "lemma"


@dataclass(eq=False, repr=False, slots=True)
class Step:
    """`note` is a line for the outline. The outline says nothing of what lies beneath a step that has a `title`."""

    rule: str
    args: tuple[Any, ...]
    sequent: Sequent
    note: Callable[[], str] | None = None
    title: str | None = None

    @property
    def fact(self) -> Fact:
        return self.sequent.fact

    def premises(self) -> list[Step]:
        found: list[Step] = []
        if self.rule != LEMMA:
            _convert(RULES[self.rule][1], self.args, lambda kind, each: found.append(each) if kind == "step" else None)
        return found


def _convert(shape: Shape, data: Any, leaf: Callable[[str, Any], Any]) -> Any:
    if isinstance(shape, str):
        return leaf(shape, data)
    pairs = zip(repeat(shape[0]), data) if isinstance(shape, list) else zip(shape, data, strict=True)
    return [leaf(part, each) if type(part) is str else _convert(part, each, leaf) for part, each in pairs]


def infer(rule: str, *args: Any) -> Step:
    """Apply one of the kernel's rules. Raises Rejected if it does not apply."""
    function, shapes = RULES[rule]
    return Step(rule, args, function(*_convert(shapes, args, lambda kind, x: x.sequent if kind == "step" else x)))


def reduction(term: Term, moves: Sequence[tuple[Atom, Step, Step, Sequence[Term]]]) -> Step:
    """The rule `reduce`, whose long algebra the caller has done already, and faster."""
    premises = (premise.sequent for _, equation, nonzero, _ in moves for premise in (equation, nonzero))
    return Step("reduce", (term, moves), conclude(eq(term), (), premises))


@cache
def axiom(name: str) -> Step:
    return infer("axiom", name)


def assume(fact: Fact) -> Step:
    return infer("assume", fact)


def cut(step: Step, premises: Iterable[Step]) -> Step:
    needed = [each for each in premises if each.fact in step.sequent.assumptions and each.rule != "assume"]
    return infer("cut", step, needed) if needed else step


def instance(source: str | Step, **values: Operand) -> Step:
    """An entry of the table, or a theorem, with terms for the variables of these names."""
    step = axiom(source) if isinstance(source, str) else source
    pairs = tuple((atom, as_term(values[str(atom.name)])) for atom in _variables(step) if atom.name in values)
    return _instance(step, pairs) if pairs else step


@lru_cache(maxsize=10_000)
def _instance(step: Step, pairs: tuple[tuple[Atom, Term], ...]) -> Step:
    return infer("instance", step, pairs)


@lru_cache(maxsize=1_000)
def _variables(step: Step) -> list[Atom]:
    return variables_of(step.fact.term, *(fact.term for fact in step.sequent.assumptions))


def combine(fact: Fact, *parts: tuple[Operand, Step]) -> Step:
    if len(parts) == 1 and parts[0][1].fact == fact:
        return parts[0][1]
    return infer("combine", fact, [(as_term(weight), part) for weight, part in parts])


def multiply(op: str, factors: Sequence[Step], scale: Operand = 1) -> Step:
    fact = Fact(op, product(factor.fact.term for factor in factors) * scale)
    if len(factors) == 1 and factors[0].fact == fact:
        return factors[0]
    return infer("multiply", fact, as_term(scale), factors)


def by_contradiction(fact: Fact, contradiction: Step) -> Step:
    """`fact`, where its negation gives a false fact about a numeral."""
    return infer("cases", fact, assume(fact), infer("absurd", contradiction, fact))


def noted(step: Step, note: Callable[[], str]) -> Step:
    return Step("cut", (step, []), step.sequent, note)


def in_order(roots: Iterable[Step]) -> Iterator[Step]:
    """Each step beneath `roots` once, after its premises."""
    seen: set[Step] = set()
    pending = [(root, False) for root in reversed(list(roots))]
    while pending:
        step, ready = pending.pop()
        if ready:
            yield step
        elif step not in seen:
            seen.add(step)
            pending.append((step, True))
            pending.extend((premise, False) for premise in reversed(step.premises()))


def serialize(roots: Sequence[Step], whole: bool = True) -> dict[str, Json]:
    """The "terms" and "steps" of a certificate. Equal steps are stored once.

    Unless `whole`, lemmas are only named, and "result" is the place of the last root.
    """
    writer = _Writer()
    known: dict[Sequent, int] = {}
    for step in in_order(roots):
        if step.sequent not in known:
            if step.rule != LEMMA:
                known[step.sequent] = writer.write(step.rule, step.args, writer.terms.place, lambda s: known[s.sequent])
            else:
                known[step.sequent] = writer.splice(*step.args) if whole else writer.steps.add([LEMMA, step.title])
    stored: dict[str, Json] = {"terms": writer.terms.entries, "steps": writer.steps.entries}
    return stored if whole else {**stored, "result": known[roots[-1].sequent]}


def merged(proofs: Iterable[Json]) -> dict[str, Json]:
    """The "terms" and "steps" of several certificates, as those of one."""
    writer = _Writer()
    for proof in proofs:
        writer.copy(proof)
    return {"terms": writer.terms.entries, "steps": writer.steps.entries}


class _Entries:
    """A list without repeats."""

    def __init__(self) -> None:
        self.entries: list[Json] = []
        self._known: dict[str, int] = {}

    def add(self, entry: Json) -> int:
        place = self._known.setdefault(repr(entry), len(self.entries))
        if place == len(self.entries):
            self.entries.append(entry)
        return place


class _Writer:
    def __init__(self) -> None:
        self.terms, self.steps = Terms(), _Entries()
        self._spliced: dict[str, int] = {}

    def write(self, rule: str, args: Any, term_at: Callable[[Any], int], step_at: Callable[[Any], int]) -> int:
        def stored(kind: str, value: Any) -> Json:
            if kind == "fact":
                return [value[0], term_at(value[1])]
            return step_at(value) if kind == "step" else term_at(value) if kind in ("term", "atom") else value

        return self.steps.add([rule, *_convert(RULES[rule][1], args, stored)])

    def splice(self, lemma: Stored) -> int:
        """Copy a stored proof, and give the place of its result."""
        if lemma.name not in self._spliced:
            proof = json.loads(lemma.proof)
            self._spliced[lemma.name] = self.copy(proof)[proof["result"]]
        return self._spliced[lemma.name]

    def copy(self, proof: Json) -> list[int]:
        """Copy terms and steps, and give the new places of the steps. No term is built."""
        terms: list[int] = []
        steps: list[int] = []
        for head, *rest in proof["terms"]:
            if head == "+":
                moved: list[Json] = [[c, *(terms[each] for each in factors)] for c, *factors in rest]
            else:
                moved = [terms[each] if isinstance(each, int) else each for each in rest]
            terms.append(self.terms.add([head, *moved]))
        for rule, *args in proof["steps"]:
            if rule == LEMMA:
                steps.append(self.splice(shelf().named[args[0]]))
            else:
                steps.append(self.write(rule, args, terms.__getitem__, steps.__getitem__))
        return steps


class Terms(_Entries):
    def __init__(self) -> None:
        super().__init__()
        self._places: dict[Term, int] = {}
        self._atoms: dict[Atom, int] = {}

    def place(self, value: Operand | Atom) -> int:
        term = as_term(value)
        if term not in self._places:
            if atom := only_atom(term):
                return self._atom(atom)
            rows = [[_number(c, term.denominator), *map(self._atom, atoms)] for atoms, c in term.coefficients.items()]
            self._places[term] = self.add(["+", *rows])
        return self._places[term]

    def _atom(self, atom: Atom) -> int:
        if atom not in self._atoms:
            args = atom.args
            if atom.head in BINDERS:
                bound = as_term(fresh(variable(sort_of(atom.head), "k"), as_term(atom)))
                args = (bound, body_at(atom, bound), *args[1:])
            rest: list[Json] = [atom.name] if atom.head in VARIABLES else [self.place(arg) for arg in args]
            self._atoms[atom] = self.add([atom.head, *rest])
        return self._atoms[atom]


def _number(top: int, bottom: int) -> Json:
    """Small integers as they are; the rest as text, which every JSON reader keeps exact."""
    whole, rest = divmod(top, bottom)
    return whole if not rest and abs(whole) < 2**53 else number_text(Fraction(top, bottom))
