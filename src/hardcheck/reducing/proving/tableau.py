"""A tableau for quantifiers over ranges of integers, with function variables, steps and floors."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations, count
from math import floor, gcd

from hardcheck.kernel.algebra.logic import Fact, ge, gt
from hardcheck.kernel.algebra.polynomial import ZERO, Atom, Term, as_term, product, total
from hardcheck.kernel.algebra.terms import apply, body_at, only_atom, substitute, variable, variables_in
from hardcheck.kernel.reduction.meaning import equal
from hardcheck.prover.proof.steps import Step, assume, infer, instance
from hardcheck.prover.proof.structure import ordered

from .inference import HOLE, Witness, age, binder_of, by_case, congruent, conjunct, decided, denied, parts, weak
from .search import Nogood, Search, is_whole

# The size of the set that an index lies in, if that is known.
Range = Atom | None
_MOST_CUTS = 20
_SERIALS = count()


@dataclass(frozen=True)
class Strategy:
    """`depth` bounds how often an index may come from an instance at an index before it.

    A bound on a sum singles out up to `width` terms. With `least`, each witness is the least one. With `integers`, no
    model may make an integer a fraction, or give two values to a sum at equal indices.
    Sums and products over the set of size `unfold` lose their last term.
    """

    depth: int = 1
    width: int = 1
    least: bool = False
    integers: bool = False
    unfold: Range = None
    decisions: int = 3_000
    # What to try for a quantifier over functions.
    functions: tuple[Term, ...] = ()


class Tableau(Search):
    def __init__(self, strategy: Strategy) -> None:
        super().__init__(strategy.decisions)
        self.strategy = strategy
        # How many instances led to a literal or its negation; and the sums that it was derived as a bound on.
        self.depths: dict[int, float] = {}
        self.bounded: dict[int, frozenset[Atom]] = {}
        self._witnesses: list[Witness] = []
        self._expansions: dict[object, list[Nogood]] = {}
        self._named: dict[int, Witness] = {}
        # The branch: its indices with their ranges and depths, its universal literals, and the atoms of its bounds.
        self.indices: dict[Term, tuple[Range, float]] = {}
        self._universals: list[tuple[int, Atom]] = []
        self.atoms: dict[Atom, None] = {}
        self._cuts: list[Fact] = []
        self.branch += [self.indices, self._universals, self.atoms, self._cuts]

    def refute(self, facts: Sequence[Fact], lemmas: Sequence[Step] = ()) -> Step | None:
        """Free integer variables, other than sizes, serve as indices."""
        for x in ordered(variables_in(*(fact.term for fact in facts))):
            if is_size(x):
                self.simplex.variable((x,), 1000)
            elif x.head == "integer":
                self._meet(as_term(x), None, 0)
        for fact in facts:
            if fact.negated().evident or (not fact.evident and -self.literal(fact) in self.true):
                return denied(assume(fact))
            if not fact.evident:
                self.assign(self.literal(fact), None)
                self.activate(self.literal(fact))
        self.require(nogood for step in lemmas for nogood in self.lemma(step))
        if (conflict := self.run()) is None:
            return None
        step = self._resolved(conflict, len(self.true)).refutation()
        for witness in reversed(self._witnesses):
            step = witness.forget(step)
        return step

    def lemma(self, step: Step) -> list[Nogood]:
        if step not in self._expansions:
            given = sorted(step.sequent.assumptions, key=lambda fact: age(fact.term))
            sides = (self.nogood([*given, side.fact.negated()], partial(denied, side)) for side in weak(step))
            self._expansions[step] = [nogood for side in sides for nogood in side]
        return self._expansions[step]

    def inherit(self, nogoods: list[Nogood], depth: float, bounded: frozenset[Atom] = frozenset()) -> list[Nogood]:
        for literal in (literal for nogood in nogoods for literal in nogood.literals):
            self.depths[abs(literal)] = min(depth, self.depths.get(abs(literal), depth))
            if bounded and literal not in self.active and -literal not in self.active:
                self.bounded.setdefault(-literal, bounded)
        return nogoods

    def expand(self, literal: int) -> None:
        fact, depth = self.facts[literal], self.depths.setdefault(abs(literal), 0)
        binder = binder_of(fact)
        if literal in self.bounds:
            for atom in _atoms(fact.term):
                self._define(atom, depth)
        elif binder and binder.head == "AllInteger" and fact.op == ">":
            self._universals.append((literal, binder))
            for index, at in self.candidates(binder):
                self._specialize(literal, binder, index, at)
        elif binder and binder.head == "AllFunction" and fact.op == ">":
            for function in self.strategy.functions:
                self._specialize(literal, binder, function, -1)
        else:
            if literal not in self._expansions:
                bounded = self.bounded.get(literal, frozenset())
                self._expansions[literal] = self.inherit(self._analysed(literal, binder), depth, bounded)
            self.require(self._expansions[literal])
            if binder and literal in self._named:
                self._meet(as_term(self._named[literal].x), range_of(binder), depth)

    def _analysed(self, literal: int, binder: Atom | None) -> list[Nogood]:
        fact = self.facts[literal]
        if binder is None:
            atom = next(atom for atom in _atoms(fact.term) if atom.head == "step")
            case = ge(atom.args[0])
            found = self.split(case)
            for value, condition in enumerate((case.negated(), case)):
                after = decided(fact, atom, value)
                found += self.nogood([fact, condition, after.negated()], partial(by_case, fact, atom, value))
            return found
        if binder.head == "AllFunction":
            self._witnesses.append(Witness(fact, binder, variable("function", f"f%{next(_SERIALS)}"), False))
            return self.nogood([fact, self._witnesses[-1].found.negated()], self._witnesses[-1].use)
        if binder.head == "AllInteger":
            witness = Witness(fact, binder, variable("integer", f"i%{next(_SERIALS)}"), self.strategy.least)
            self._witnesses.append(witness)
            self._named[literal] = witness
            # Apart from the start, so that two indices are equal only for a reason.
            self.simplex.variable((witness.x,), 2 * len(self._witnesses))
            return self.nogood([fact, witness.found.negated()], witness.use)
        if fact.op == ">":
            return self.nogood([fact, *parts(binder)], partial(infer, "specialize", binder, ZERO))
        each = (self.nogood([fact, part.negated()], partial(conjunct, binder, part)) for part in parts(binder))
        return [nogood for found in each for nogood in found]

    def split(self, fact: Fact) -> list[Nogood]:
        return [Nogood((self.literal(fact), -self.literal(fact)), lambda: denied(assume(fact)))]

    def candidates(self, binder: Atom) -> list[tuple[Term, float]]:
        """The indices to try for a bound variable, each with its depth."""
        size = range_of(binder)
        found = {t: depth for t, (own, depth) in self.indices.items() if None in (own, size) or own is size}
        return [*(dict.fromkeys(_equated(binder), 0) | found).items()]

    def _meet(self, index: Term, size: Range, depth: float) -> None:
        if index not in self.indices and int(depth) <= self.strategy.depth:
            self.indices[index] = size, depth
            for literal, binder in self._universals:
                if None in (size, range_of(binder)) or range_of(binder) is size:
                    self._specialize(literal, binder, index, depth)

    def _specialize(self, literal: int, binder: Atom, index: Term, depth: float) -> None:
        if (literal, index) not in self._expansions:
            found = self.nogood(
                [self.facts[literal], *parts(binder, index)], partial(infer, "specialize", binder, index)
            )
            self._expansions[literal, index] = self.inherit(found, max(int(depth) + 1, self.depths[abs(literal)]))
        self.require(self._expansions[literal, index])

    def _define(self, atom: Atom, depth: float) -> None:
        if atom in self.atoms:
            return
        self.atoms[atom] = None
        if entry := _entry(atom):
            for index in entry.args[2:]:
                if is_whole(index) and not ((x := only_atom(index)) and x.head == "integer"):
                    self._meet(index, None, depth)
        for step in self.definitions(atom):
            self.require(
                self.inherit(self.lemma(step), depth, step.fact.term.atoms if atom.head == "Sum" else frozenset())
            )

    def definitions(self, atom: Atom) -> Iterable[Step]:
        return _definitions(atom, self.strategy.unfold)

    def extend(self) -> Nogood | bool:
        return self._entries() or self._congruence() or (self.strategy.integers and self._cut())

    def _entries(self) -> bool:
        """A bound variable that is compared with a table of integers is tried at the entries that the branch has."""
        before = len(self._agenda)
        for literal, binder in self._universals:
            for atom in list(self.atoms) if (tables := _compared(binder)) else ():
                if atom.head == "floor" and (entry := _entry(atom)) and entry.args[0] in tables:
                    known = [self.indices[index][1] for index in entry.args[2:] if index in self.indices]
                    if len(known) == len(entry.args[2:]) and max(known, default=0) < self.strategy.depth:
                        self._specialize(literal, binder, as_term(atom), max(known, default=0))
        return len(self._agenda) > before

    def _congruence(self) -> bool:
        """Atoms that the model makes equal in their indices, and not in value."""
        value, added = cache(self.simplex.value), False
        for first, second, moves in self._twins():
            if value(as_term(first)) != value(as_term(second)):
                if (first, second) not in self._expansions:
                    same, gap = [equal(old, new) for _, old, new in moves], as_term(first) - as_term(second)
                    found = (self.nogood([*same, f], partial(congruent, moves, f)) for f in (gt(gap), gt(-gap)))
                    self._expansions[first, second] = self.inherit(
                        [nogood for each in found for nogood in each], 0, gap.atoms
                    )
                added |= self.require(self._expansions[first, second])
        return added

    def _twins(self) -> Iterator[tuple[Atom, Atom, list[tuple[Term, Term, Term]]]]:
        value = cache(self.simplex.value)
        firsts: dict[object, tuple[Atom, Atom]] = {}
        for atom in list(self.atoms):
            if entry := _entry(atom):
                other, old = firsts.setdefault((entry.args[0], *map(value, entry.args[2:])), (atom, entry))
                moves = []
                for place, (u, v) in enumerate(zip(old.args, entry.args, strict=True)):
                    if u != v:
                        context = apply("apply", *entry.args[:place], as_term(HOLE), *old.args[place + 1 :])
                        moves.append((context if entry is atom else apply("floor", context), u, v))
                if moves:
                    yield other, atom, moves
            elif atom.head in ("Sum", "Product") and self.strategy.integers:
                for x in (x for index in self.indices if (x := only_atom(index)) and x in atom.inside):
                    for y in (y for y in self.indices if y != as_term(x) and value(y) == value(as_term(x))):
                        twin = only_atom(_renamed(atom, x, y))
                        if twin and twin in self.atoms:
                            yield atom, twin, [(_renamed(atom, x, as_term(HOLE)), as_term(x), y)]

    def _cut(self) -> bool:
        """Branch on an integer that the model makes a fraction: a bounded form, a difference of quotients, an atom."""
        floors = {atom: apply("floor", as_term(atom)) for atom in self.atoms if atom.head == "Sum"}
        floors = {atom: own for atom, own in floors.items() if own.atoms <= self.atoms.keys()}
        forms = (_rounded(self.facts[literal].term, floors) for literal in self.active if literal in self.bounds)
        whole = [as_term(atom) for atom in self.atoms if atom.head in ("integer", "floor")]
        quotients = [as_term(atom) for atom in self.atoms if atom.head == "floor" and atom.args[0].denominator > 1]
        terms = [*filter(is_whole, forms), *(a - b for a, b in combinations(quotients, 2)), *whole]
        for term in terms if len(self._cuts) < _MOST_CUTS else ():
            if (value := self.simplex.value(term)).denominator != 1:
                self._cuts.append(ge(floor(value), term))
                return self.require(self.split(self._cuts[-1]))
        return False


def _rounded(term: Term, floors: Mapping[Atom, Term]) -> Term:
    """Without its constant and its denominator, and with floors for sums."""
    parts = [
        (product(floors.get(a) or as_term(a) for a in atoms), c) for atoms, c in term.coefficients.items() if atoms
    ]
    return total(part * c for part, c in parts) / gcd(*(c for _, c in parts))


def is_size(atom: Atom) -> bool:
    return str(atom.name).startswith("|")


@cache
def _atoms(term: Term) -> list[Atom]:
    return sorted(term.atoms, key=lambda atom: (len(atom.inside), atom.serial))


@cache
def _renamed(atom: Atom, x: Atom, value: Term) -> Term:
    return substitute(as_term(atom), {x: value})


@cache
def _entry(atom: Atom) -> Atom | None:
    """The entry of a table that an atom is, or is the floor of."""
    inner = only_atom(atom.args[0]) if atom.head == "floor" else atom
    return inner if inner and inner.head == "apply" else None


@cache
def _definitions(atom: Atom, unfold: Range) -> Iterable[Step]:
    if atom.head == "floor" and not _entry(atom):
        return [instance(name, u=atom.args[0]) for name in ("floor-below", "floor-above")]
    if unfold and atom.head in ("Sum", "Product") and atom.args[2] == as_term(unfold) - 1:
        return [infer(rule, atom) for rule in ("empty", "last")]
    return ()


@cache
def range_of(binder: Atom) -> Range:
    if binder.head == "Sum":
        return next(filter(is_size, binder.args[2].atoms), None)
    ends = (only_atom(fact.term + as_term(HOLE) + 1) for fact in parts(binder, as_term(HOLE)))
    return next((end for end in ends if end and is_size(end)), None)


@cache
def _counterparts(binder: Atom) -> list[Term]:
    """The terms that the body compares the bound variable with, for equality."""
    body = body_at(binder, as_term(HOLE))
    gaps = {a.args[0] for top in body.atoms for a in top.inside if a.head == "not>=" and HOLE in a.args[0].atoms}
    return [term for gap in gaps if -gap in gaps and not (term := as_term(HOLE) - gap).mentions([HOLE])]


@cache
def _equated(binder: Atom) -> list[Term]:
    """Those that use no inner bound variable."""
    free = (t for t in _counterparts(binder) if all(a.head != "bound" for top in t.atoms for a in (top, *top.inside)))
    return sorted(filter(is_whole, free), key=age)


@cache
def _compared(binder: Atom) -> set[Term]:
    """The tables that the others are entries of."""
    atoms = (only_atom(term) for term in _counterparts(binder) if term not in _equated(binder))
    return {entry.args[0] for atom in atoms if atom and (entry := _entry(atom))}
