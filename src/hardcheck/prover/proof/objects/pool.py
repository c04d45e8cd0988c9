"""The facts that may bear on a goal, in normal form, and the terms in sight among them."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import count

from ....kernel.algebra.logic import Fact
from ....kernel.algebra.polynomial import Atom, Monomial, Term
from .. import clock
from ..context import Stuck
from ..steps import Step, cut
from ..structure import in_fixed_order, key
from .forms import Form, Spaces
from .known import Known, grouped, is_object
from .normal import Place
from .properties import Properties
from .universals import Slot, Universal, arguments

_MAX_WORK = 3_000


class Pool:
    """`targets` are the terms that the facts are to bound. With more `effort`, more is looked at."""

    def __init__(
        self, place: Place, laws: Sequence[Universal], functions: Properties, effort: int, outer: Pool | None = None
    ) -> None:
        self.place, self.laws, self.functions, self.effort, self.outer = place, list(laws), functions, effort, outer
        self.facts: dict[Fact, Known] = {}
        self.targets: list[Term] = []
        self.written: list[Term] = []
        self.monomials: dict[Monomial, None] = {}
        self.sight: dict[Slot, dict[Term, None]] = {slot: {**x} for slot, x in outer.sight.items()} if outer else {}
        self.spaces = Spaces(place)
        self.forms: list[Form] = []
        # The hypotheses and their instances, without what holds of all vectors and numbers.
        self.given: list[Known] = []
        self.indices = [each.index for each in place.up_to(place.top)]
        self._atoms: dict[Atom, None] = {}
        self.first: list[Monomial] = []
        self._work: Iterator[int] = outer._work if outer else count()
        self._tried: set[Hashable] = set()

    def _is_unknown(self, atom: Atom) -> bool:
        return is_object(atom) or atom in self.indices or not atom.inside.isdisjoint(self.indices)

    def is_new(self, *what: Hashable) -> bool:
        known = what in self._tried
        self._tried.add(what)
        return not known

    def see(self, term: Term) -> Term:
        self.written.append(term)
        value = self.place.normal(term).value
        for monomial in self.monomials_of(value):
            self.monomials[monomial] = None
            self._atoms.update(dict.fromkeys(monomial))
        for slot, argument in arguments(value):
            self.sight.setdefault(slot, {})[argument] = None
        return value

    def monomials_of(self, term: Term) -> list[Monomial]:
        return sorted(filter(None, grouped(term, self._is_unknown)), key=lambda atoms: sorted(map(key, atoms)))

    def aim(self, term: Term) -> None:
        self.targets.append(self.see(term))

    def add(self, known: Known, seen: bool = True, given: bool = False) -> None:
        """Unless it is `seen`, its terms suggest no further facts."""
        clock.check()
        if next(self._work) > _MAX_WORK:
            raise Stuck
        normal = self.place.known(known)
        if normal.fact not in self.facts and not normal.fact.evident:
            self.facts[normal.fact] = normal
            self.given += [normal] * given
            if seen:
                self.see(known.term)
        elif given and not self.outer:
            self.written.append(known.term)

    @property
    def atoms(self) -> list[Atom]:
        return list(self._atoms)

    def in_sight(self, term: Term) -> bool:
        return all(monomial in self.monomials for monomial in grouped(term, self._is_unknown) if monomial)

    def has_atoms(self, term: Term) -> bool:
        return self._atoms.keys() >= {*filter(is_object, term.atoms)}

    def discharged(self, step: Step) -> Known | None:
        proofs = []
        for fact in in_fixed_order(step.sequent.assumptions):
            if not (proof := self.place.holds(fact)):
                return None
            proofs.append(proof)
        return Known.by(cut(step, proofs))

    @property
    def nest(self) -> list[Pool]:
        return [self, *self.outer.nest] if self.outer else [self]
