"""Case analysis with unit propagation, linear arithmetic and learning. It knows nothing of what a literal says.

A literal is a signed number. One that is true is *active* if the branch needs it, and only then is it looked into.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from hardcheck.kernel.algebra.logic import Fact
from hardcheck.kernel.algebra.polynomial import Term
from hardcheck.kernel.algebra.quantifiers import FALSE
from hardcheck.kernel.algebra.terms import is_integer
from hardcheck.prover.proof import clock
from hardcheck.prover.proof.steps import Step, assume, combine, infer

from .inference import binder_of, tightened
from .simplex import Bound, Conflict, Simplex


class Spent(Exception):
    """The search has made as many decisions as it may."""


@dataclass(eq=False, slots=True)
class Nogood:
    """Literals that cannot all be true. `build` refutes them, from the refutations of the `premises`."""

    literals: tuple[int, ...]
    build: Callable[..., Step]
    premises: Sequence["Nogood"] = ()

    def refutation(self) -> Step:
        steps: dict[Nogood, Step] = {}
        pending = [self]
        while pending:
            if missing := [each for each in pending[-1].premises if each not in steps]:
                pending += missing
            elif (last := pending.pop()) not in steps:
                steps[last] = last.build(*(steps[each] for each in last.premises))
        return steps[self]


class Search(ABC):
    def __init__(self, decisions: int) -> None:
        self.decisions = decisions
        self.simplex = Simplex()
        self.facts: dict[int, Fact] = {}
        self.bounds: dict[int, Bound] = {}
        self._literals: dict[Fact, int] = {}
        self._holding: defaultdict[int, list[Nogood]] = defaultdict(list)
        # The branch. Each of these grows at its end, and is cut back to where it was.
        self.true: dict[int, Nogood | None] = {}
        self.active: dict[int, None] = {}
        self._needed: dict[Nogood, None] = {}
        self._agenda: list[Nogood] = []
        self.branch: list[Any] = [self.true, self.active, self._needed, self._agenda]
        self._head = 0
        self._assigned: list[int] = []
        self._unseen: list[Nogood] = []

    @abstractmethod
    def expand(self, literal: int) -> None:
        """`require` what an active literal implies."""

    @abstractmethod
    def extend(self) -> Nogood | bool:
        """Of a branch that meets all that is required: whether more could be added, or a conflict."""

    def literal(self, fact: Fact) -> int:
        if fact not in self._literals:
            number = len(self.facts) // 2 + 1
            linear = not binder_of(fact) and all(atom.head != "step" for atom in fact.term.atoms)
            for literal, each in ((number, fact), (-number, fact.negated())):
                self._literals[each], self.facts[literal] = literal, each
                if linear:
                    tight = _is_tight(each)
                    self.bounds[literal] = self.simplex.bound(each.term - tight, each.op == ">" and not tight, literal)
        return self._literals[fact]

    def nogood(self, facts: Iterable[Fact], build: Callable[[], Step]) -> list[Nogood]:
        """None, if one of the facts is plainly false."""
        facts = [fact for fact in facts if not fact.evident]
        if any(fact.term.value is not None for fact in facts):
            return []
        return [self._learn(Nogood(tuple(dict.fromkeys(map(self.literal, facts))), build))]

    def _learn(self, nogood: Nogood) -> Nogood:
        for literal in nogood.literals:
            self._holding[literal].append(nogood)
        return nogood

    def require(self, nogoods: Iterable[Nogood]) -> bool:
        """The branch must make some literal of each false. Says whether one is new to it."""
        new = [each for each in nogoods if each not in self._needed]
        self._needed.update(dict.fromkeys(new))
        self._agenda += new
        self._unseen += new
        return bool(new)

    def assign(self, literal: int, reason: Nogood | None) -> None:
        self.true[literal] = reason
        self._assigned.append(literal)

    def activate(self, literal: int) -> None:
        if literal not in self.active:
            self.active[literal] = None
            self.expand(literal)

    def run(self) -> Nogood | None:
        """A nogood whose literals are all true, or None if the branch stays open."""
        while not (conflict := self._propagate()):
            clock.check()
            if self._head == len(self._agenda):
                if (outcome := self.extend()) is not True:
                    return outcome or None
            elif literal := self._choose():
                learned = self.attempt(literal)
                if learned is None or literal not in learned.literals:
                    return learned
                self.assign(-literal, learned)
        return conflict

    def attempt(self, literal: int) -> Nogood | None:
        """Refute one more literal, in terms of it and of those that are true now."""
        self.decisions -= 1
        if self.decisions < 0:
            raise Spent
        lengths, head, bounds = list(map(len, self.branch)), self._head, len(self.simplex.trail)
        self.assign(literal, None)
        self.activate(literal)
        conflict = self.run()
        learned = conflict and self._resolved(conflict, len(self.true) - lengths[0] - 1)
        for part, length in zip(self.branch, lengths, strict=True):
            while len(part) > length:
                part.popitem() if isinstance(part, dict) else part.pop()
        self._head, self._assigned, self._unseen = head, [], []
        self.simplex.undo(bounds)
        return learned

    def _resolved(self, conflict: Nogood, count: int) -> Nogood:
        """Without the last `count` true literals, each of which has a reason."""
        literals, pivots, premises = dict.fromkeys(conflict.literals), [], [conflict]
        for (literal, reason), _ in zip(reversed(self.true.items()), range(count), strict=False):
            if reason and literal in literals:
                literals.update(dict.fromkeys(reason.literals))
                del literals[literal], literals[-literal]
                pivots.append(self.facts[literal])
                premises.append(reason)
        return self._learn(Nogood(tuple(literals), partial(_resolve, pivots), premises)) if pivots else conflict

    def _choose(self) -> int:
        """A literal to try for the first nogood on the agenda, or 0 if that needs no decision."""
        while self._head < len(self._agenda):
            nogood = self._agenda[self._head]
            options = [-literal for literal in nogood.literals if literal not in self.true]
            if any(option in self.active for option in options):
                self._head += 1
            elif true := [option for option in options if option in self.true]:
                self.activate(min(true, key=self._cost))
                return 0
            elif len(options) > 1:
                return min(options, key=self._cost)
            else:
                self._unseen.append(nogood)
                return 0
        return 0

    def _cost(self, literal: int) -> int:
        if bound := self.bounds.get(literal):
            return not self.simplex.holds(bound)
        return 2 + sum(len(atom.inside) for atom in self.facts[literal].term.atoms)

    def _propagate(self) -> Nogood | None:
        true = self.true
        while self._assigned or self._unseen:
            if self._assigned:
                literal = self._assigned.pop()
                if literal in self.bounds and (conflict := self.simplex.impose(self.bounds[literal])):
                    return self._linear(conflict)
                nogoods = self._holding[literal]
            else:
                nogoods, self._unseen = self._unseen, []
            for nogood in nogoods:
                left = 0
                for each in nogood.literals:
                    if each not in true:
                        if left:
                            break
                        left = each
                else:
                    if not left:
                        return nogood
                    if -left not in true:
                        self.assign(-left, nogood)
                    if nogood in self._needed:
                        self.activate(-left)
        conflict = self.simplex.check()
        return self._linear(conflict) if conflict else None

    def _linear(self, conflict: Conflict) -> Nogood:
        return self._learn(Nogood(tuple(conflict), partial(_added, [(w, self.facts[k]) for k, w in conflict.items()])))


def is_whole(term: Term) -> bool:
    return term.denominator == 1 and is_integer(term)


def _is_tight(fact: Fact) -> bool:
    return fact.op == ">" and is_whole(fact.term)


def _added(parts: Sequence[tuple[Any, Fact]]) -> Step:
    steps = ((Fraction(int(w.p), int(w.q)), tightened(f) if _is_tight(f) else assume(f)) for w, f in parts)
    return combine(FALSE, *steps)


def _resolve(pivots: Sequence[Fact], step: Step, *reasons: Step) -> Step:
    for fact, reason in zip(pivots, reasons, strict=True):
        step = infer("cases", fact, step, reason) if fact in step.sequent.assumptions else step
    return step
