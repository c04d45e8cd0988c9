"""The sample space of a goal: what its context says of the random variables, and the way out to goals about numbers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from ....kernel.algebra.logic import Fact, ge
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term
from ....kernel.algebra.quantifiers import opened
from ....kernel.algebra.terms import ALL, BINDERS, MEASURES, bind, body_at, has_sort, only_atom, sort_of, variable
from ....kernel.identity.sampling import SEEDS
from ..algebra import factors
from ..analysis.moves import generalised
from ..context import Context, Stuck, Undecided, context_of
from ..goals import Disproved, Goal, Hints
from ..objects.known import is_object, the_atom
from ..objects.linearity import Range, summed
from ..quantifiers import specialized, universal
from ..setting import lambdas
from ..steps import Step, assume, combine, cut, instance, multiply
from ..structure import HALF, deep_atoms, fresh, is_root, monomials, ordered, variables_of
from .theorems import added_up, for_each, given, indices, size, size_above, stored

INTEGRALS = tuple(MEASURES.keys() - {"Mean"})
MEAN = Range("Mean", ())
# The budget of a goal that is one guess among several.
BRIEF = 4
_COPY, _ANY = variable("integer", "%copy"), variable("function", "%h")


@cache
def heads(atom: Atom) -> frozenset[str]:
    return frozenset(each.head for each in (atom, *atom.inside))


def has(term: Term, *wanted: str) -> bool:
    return any(not heads(atom).isdisjoint(wanted) for atom in term.atoms)


def is_closed(atom: Atom) -> bool:
    return "bound" not in heads(atom)


def is_law(fact: Fact) -> bool:
    """Whether a random binding gave this fact, or else the assumption that each E is finite."""
    if has(fact.term, "Finite", "Isotropic"):
        return True
    return has(fact.term, "Mean") and any(_applies_bound(atom) for top in fact.term.atoms for atom in top.inside)


def _applies_bound(atom: Atom) -> bool:
    """Whether a quantified function is applied to something random."""
    function = only_atom(atom.args[0]) if atom.head == "apply" else None
    return bool(function and function.head == "bound" and atom.args[1:] and _is_random(atom.args[-1]))


def _is_random(term: Term) -> bool:
    return has(term, "apply") and has(term, "bound")


@dataclass(frozen=True)
class Family:
    """A law of one random binding. If it is about each copy, `before` counts the seeds of the earlier bindings."""

    step: Step
    before: Term | None

    def at(self, seed: Atom, context: Context) -> Step | None:
        if self.before is None:
            return self.step
        copy = specialized(self.step, seed.args[-1] - self.before)
        return settled(copy, context, self.step.sequent.assumptions)


def settled(step: Step, context: Context, kept: Iterable[Fact] = ()) -> Step | None:
    """With quick proofs of the guards that have no quantifier."""
    guards = [fact for fact in step.sequent.assumptions.difference(kept) if not has(fact.term, "Finite", *ALL.values())]
    premises = [context.show(fact) for fact in guards]
    return cut(step, filter(None, premises)) if all(premises) else None


class Space(ABC):
    """`context` has the facts without quantifier or Mean, and `hypotheses` the others that the user gave.

    The steps that this package builds rest on the goal's facts and on those of the context that they are given, which
    never mentions `point`.
    """

    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self._taken = {x.name for x in variables_of(*goal.terms)}
        # The laws of one variable are filed under it, and those of all copies under the head of their binder.
        self.laws: dict[tuple[str, Atom | None], list[Family]] = {}
        self.independence: dict[Term, Step] = {}
        self.finite_facts: list[Step] = []
        self.supports: dict[Atom, list[Step]] = {}
        # What a script has shown of each outcome.
        self.pointwise: list[Step] = []
        self.hypotheses: list[Step] = []
        # Side conditions that were dear to prove, and that the goal that is left will need again.
        self.learned: dict[Fact, Step] = {}
        self.randoms = {x for term in goal.terms for atom in term.atoms for x in _randoms(atom)}
        self.point = _named_point(goal.fact.term, self.randoms) or fresh(variable("real", "w"), *goal.terms)
        plain = []
        for fact in goal.context.facts:
            if is_law(fact):
                self._file(assume(fact))
            elif subject := self._supported(fact):
                self.supports.setdefault(subject, []).append(assume(fact))
            elif universal(fact) and fact.term.mentions(self.randoms) and not has(fact.term, "Mean"):
                self.pointwise.append(assume(fact))
            elif has(fact.term, "Mean", *ALL.values()):
                self.hypotheses.append(assume(fact))
            else:
                plain.append(fact)
        self.context = context_of(tuple(plain))
        self.integrals = {atom for fact in plain for atom in fact.term.atoms if atom.head in INTEGRALS}

    def _supported(self, fact: Fact) -> Atom | None:
        """The random variable, if this says of it at every seed what its binding might."""
        quantifier, own = universal(fact), self.randoms & {*variables_of(fact.term)}
        if not quantifier or quantifier.head != "AllReal" or len(own) != 1 or fact.term.mentions([SEEDS]):
            return None
        return None if has(fact.term, "Mean") else own.pop()

    def _file(self, step: Step) -> None:
        fact, quantifier = step.fact, universal(step.fact)
        each = bool(quantifier and quantifier.head == "AllInteger")
        if quantifier and each:
            fact = opened(quantifier, as_term(_COPY))[1]
        kind, binder = "", universal(fact)
        if binder:
            kind, fact = binder.head, opened(binder, as_term(variable(sort_of(binder.head), "%h")))[1]
        atoms = [atom for atom in ordered(fact.term.atoms) if atom.head in ("Mean", "Finite", "Isotropic")]
        body = next((body_at(x, as_term(self.point)) for x in atoms if not each or _COPY in x.inside), ZERO)
        product, head = only_atom(body), atoms[0].head if atoms else ""
        if kind == "AllFunction" and product and product.head == "Product" and product.args[0].mentions([_ANY]):
            self.independence |= {product.args[2]: step} if head == "Mean" else {}
            return
        seeds = [atom for atom in deep_atoms(body) if self.is_seed(atom)]
        family = Family(step, seeds[0].args[-1] - as_term(_COPY) if each and seeds else None)
        subject = next(iter(ordered(self.randoms & {*variables_of(body)})), None)
        if head == "Isotropic" or (kind == "AllFunction" and (head == "Mean" or subject is None)):
            self.laws.setdefault((head, subject), []).append(family)
        else:
            self.finite_facts.append(step)
            self.laws.setdefault((kind, subject), []).append(family)

    def law(self, kind: str, subject: Atom | None, seed: Atom, context: Context) -> Step | None:
        return next(filter(None, (family.at(seed, context) for family in self.laws.get((kind, subject), ()))), None)

    # Looking into functions of the sample point

    def mean(self, body: Term) -> Term:
        return bind("Mean", self.point, body)

    def varies(self, atom: Atom) -> bool:
        return atom is self.point or self.point in atom.inside

    def is_seed(self, atom: Atom) -> bool:
        return atom.head == "apply" and atom.args[:2] == (as_term(SEEDS), as_term(self.point))

    def seeds(self, term: Term) -> list[Atom] | None:
        """Those that it depends on. None if it runs over some of them."""
        inside = {each for atom in term.atoms if self.varies(atom) for each in (atom, *atom.inside)}
        seeds = {atom for atom in inside if self.is_seed(atom)}
        return None if not all(map(is_closed, seeds)) else ordered(seeds) or [self.point] * bool(inside)

    def draws(self, term: Term) -> list[Atom]:
        """The values of random variables in it, but for those under a binder."""
        return [x for x in deep_atoms(term) if x.head == "apply" and self.varies(x) and self.subject(x) in self.randoms]

    @staticmethod
    def subject(draw: Atom) -> Atom:
        return the_atom(draw.args[0])

    def variable(self, sort: str, context: Context, *terms: Term) -> Atom:
        taken = self._taken | {x.name for x in variables_of(*terms, *(fact.term for fact in context.facts))}
        letters = "ijkl" if sort == "integer" else "tsxy"
        names = (letter + "'" * primes for primes in range(len(taken) + 1) for letter in letters)
        return variable(sort, next(name for name in names if name not in taken))

    def opened(self, binder: Atom, context: Context, *terms: Term) -> tuple[Range, Atom, Term, Context]:
        """The range of a Sum or Product, a new index, the body at it, and the context inside."""
        over, k = Range.of(binder), self.variable("integer", context, as_term(binder), *terms)
        return over, k, body_at(binder, as_term(k)), context.assuming(*over.guards(k))

    # Goals about numbers

    def solve(self, fact: Fact, context: Context, known: Sequence[Step] = (), budget: int = BRIEF) -> Step:
        """From these facts and the hypotheses. Where no binder or quantifier is in the way, all becomes a variable."""
        if step := context.show(fact):
            return step
        steps = [step for step in (*map(assume, context.facts), *self.hypotheses, *known) if not step.fact.evident]
        terms = (fact.term, *(step.fact.term for step in steps))
        if has(fact.term, *INTEGRALS) or (fact.op == "=" and any(x.op == "=" for x in self.learned)):
            integrals = [atom for atom in ordered(fact.term.atoms) if atom.head in INTEGRALS]
            if budget <= BRIEF and integrals and known and known[-1].fact.term.atoms.issuperset(integrals):
                return self._with_integrals(fact, context, steps, budget, integrals)
            with suppress(Stuck):
                return self._with_integrals(fact, context, steps, budget)
        means = {each for term in terms for atom in term.atoms for each in (atom, *atom.inside) if each.head == "Mean"}
        hidden = ordered(means) if all(map(is_closed, means)) else []
        sums = [atom for atom in ordered(fact.term.atoms) if atom.head == "Sum" and "Mean" in heads(atom)]
        if sums and known and known[-1].fact.term.atoms.issuperset(sums):
            with suppress(Stuck):
                return self._hiding(
                    fact,
                    sums,
                    [step for step in steps if not universal(step.fact) or not has(step.fact.term, "Mean")],
                    budget,
                )
        if not has(fact.term, "Sum", "Product", "Sup", "Vec"):
            plain = [step for step in steps if not has(step.fact.term, *ALL.values())]
            unknowns = [x for term in (fact.term, *(step.fact.term for step in plain)) for x in self.unknowns(term)]
            try:
                return self._hiding(fact, [*ordered(filter(is_closed, means)), *unknowns], plain, budget)
            except Stuck:
                if len(plain) == len(steps) and hidden == ordered(means):
                    raise
        return self._hiding(fact, hidden, steps, budget)

    def _with_integrals(
        self, fact: Fact, context: Context, steps: list[Step], budget: int, bounded: Sequence[Atom] = ()
    ) -> Step:
        """Lengths and inner products become variables, and so do the integrals that are already `bounded`."""
        steps = [step for step in (*steps, *self.learned.values()) if not has(step.fact.term, *ALL.values())]
        steps = [step for step in steps if step.sequent.assumptions <= {*self.goal.context.facts, *context.facts}]
        atoms = deep_atoms(fact.term, *(step.fact.term for step in steps))
        hidden = [
            x for x in atoms if x.head in ("Sum", "Mean", "apply") and is_object(x) and not has(as_term(x), *INTEGRALS)
        ]
        for atom in (atom for atom in atoms if is_root(atom) and only_atom(atom.args[0]) in hidden):
            if sign := self.evidently(ge(atom.args[0]), context):
                values = {"b": atom.args[0], "u": as_term(HALF)}
                laws = instance("pow-nonnegative", **values), instance("pow-add-nonnegative", **values, v=HALF)
                steps += (cut(law, [sign]) for law in laws)
                hidden.append(atom)
        return self._hiding(fact, [*hidden, *bounded], steps, budget)

    def _hiding(self, fact: Fact, hidden: Iterable[Atom], steps: Sequence[Step], budget: int) -> Step:
        hints = self.goal.hints if budget > BRIEF else Hints()
        goal = replace(self.goal, fact=fact, budget=min(budget, self.goal.budget), hints=hints)
        general, back = generalised(goal, dict.fromkeys(hidden), steps)
        try:
            return back(general.solve())
        except (Disproved, Undecided):
            raise Stuck from None

    def alone(self, fact: Fact, context: Context) -> Step:
        """From this context alone."""
        try:
            return Goal(fact, context, self.goal.search).solve()
        except Disproved:
            raise Stuck from None

    def unknowns(self, term: Term) -> Iterator[Atom]:
        for atom in ordered(term.atoms):
            whole = atom.head == "floor" and only_atom(atom.args[0]) in self.draws(atom.args[0])
            if whole or atom in self.draws(as_term(atom)):
                yield atom
            elif atom.head not in BINDERS and atom.head != "apply":
                yield from (each for arg in atom.args for each in self.unknowns(arg))

    def support(self, term: Term, context: Context) -> list[Step]:
        """What is known of the values of the random variables in `term`."""
        found = []
        for draw in self.draws(term):
            for step in self.supports.get(self.subject(draw), ()):
                for argument in draw.args[1:]:
                    fits = (quantifier := universal(step.fact)) and has_sort(argument, sort_of(quantifier.head))
                    step = specialized(step, argument) if fits else step
                found.append(settled(step, context))
        inner = (x for atom in term.atoms for x in atom.inside if x.head == "apply" and self.varies(x))
        shown = self.pointwise if term.mentions([self.point]) else ()
        loose = ordered({self.subject(x) for x in inner if not is_closed(x)} & self.supports.keys())
        return [*filter(None, found), *(step for x in loose for step in self.supports[x]), *shown]

    def evidently(self, fact: Fact, context: Context) -> Step | None:
        """A quick proof of an inequality at the sample point."""
        known = [step for step in self.support(fact.term, context) if not universal(step.fact)]
        known += (step for atom in ordered(fact.term.atoms) for step in self.sign_bounds(atom, context))
        if step := context.assuming(*(each.fact for each in known)).show(fact):
            return cut(step, known)
        for u in (x.args[0] for x in ordered(fact.term.atoms) if x.head == "step" and fact.op == ">="):
            if fact.term == size(u):
                return added_up(">=", *((HALF, instance(size_above(sign), u=u)) for sign in (1, -1)))
        if fact.op != ">=" or len(fact.term.coefficients) != 1 or not fact.term.atoms:
            return None
        ((weight, monomial),) = monomials(fact.term)
        if weight > 0 and (atom := only_atom(monomial)) and atom.head == "Sum" and Range.of(atom).is_linear:
            over, k, body, inside = self.opened(atom, context)
            each = self.evidently(ge(body), inside)
            return each and multiply(">=", [summed(over, k, [(as_term(1), body)], each, context)], weight)
        if weight > 0 and atom and atom.head == "Product" and atom.args[1] == ONE:
            _, k, body, inside = self.opened(atom, context)
            if each := self.evidently(ge(body), inside):
                values = {"f": lambdas([k], body), "n": atom.args[2], "j": atom.args[2]}
                law = given(stored("first-factors-nonnegative"), for_each(k, each, *indices(k, atom.args[2])), **values)
                return (whole := settled(law, context)) and multiply(">=", [whole], weight)
        if weight > 0 and atom and atom.head == "pow" and (base := self.evidently(ge(atom.args[0]), context)):
            return (inner := context.assuming(base.fact).show(fact)) and cut(inner, [base])
        return None

    @abstractmethod
    def sign_bounds(self, atom: Atom, context: Context) -> list[Step]:
        """That it is at least -1 and at most 1, if its square is 1."""

    def everywhere(self, fact: Fact, context: Context, known: Sequence[Step] = ()) -> Step:
        """A proof of a fact at the sample point."""
        if fact.evident:
            return combine(fact)
        return self.evidently(fact, context) or self.solve(fact, context, [*known, *self.support(fact.term, context)])

    def interval(self, value: Term, context: Context) -> tuple[Step, Step] | None:
        """That a random variable is at least one number, and at most another."""
        ends: dict[int, Step] = {}
        for step in self.support(value, context):
            parts = step.fact.term.by_power(the_atom(value))
            if step.fact.op in (">", ">=") and max(parts) == 1 and (sign := parts[1].value) in (1, -1):
                ends[int(sign or 0)] = combine(ge(step.fact.term), (1, step))
            elif step.fact.op == "=" and max(parts) > 0 and (roots := _roots(step.fact.term, the_atom(value))):
                facts = ge(value, roots[0]), ge(roots[-1], value)
                ends |= {sign: self.everywhere(fact, context) for sign, fact in zip((1, -1), facts, strict=True)}
        return (ends[1], ends[-1]) if len(ends) == 2 else None


def _named_point(term: Term, randoms: set[Atom]) -> Atom | None:
    """The sample point of a goal that is about every outcome, as the demands under an E are."""
    calls = (x for atom in term.atoms for x in (atom, *atom.inside) if x.head == "apply" and x.args[1:])
    seeds = (only_atom(x.args[1]) for x in calls if only_atom(x.args[0]) in (SEEDS, *randoms))
    return next(iter(ordered(x for x in seeds if x and x.head == "real")), None)


def _roots(term: Term, x: Atom) -> list[Term]:
    """Those of a product of linear factors with numerals alone, in order."""
    found = [
        -(each.by_power(x).get(0, ZERO)) / (each.by_power(x)[1].value or 1) for each in factors(term) if x in each.atoms
    ]
    return sorted(found, key=lambda root: root.value or 0) if all(root.value is not None for root in found) else []


@cache
def _randoms(atom: Atom) -> frozenset[Atom]:
    """The function variables that a Mean or a Finite in it applies to its sample point, or to a seed."""
    if heads(atom).isdisjoint(("Mean", "Finite", "Isotropic")):
        return frozenset()
    x = as_term(variable(sort_of(atom.head), f"%{len(atom.inside)}"))
    args = [body_at(atom, x), *atom.args[1:]] if atom.head in BINDERS else atom.args
    found = {each for arg in args for inner in arg.atoms for each in _randoms(inner)}
    if atom.head in ("Mean", "Finite", "Isotropic"):
        for call in (each for top in args[0].atoms for each in (top, *top.inside) if each.head == "apply"):
            seed = only_atom(call.args[1]) if call.args[1:] else None
            if seed and (as_term(seed) == x or seed.args[:2] == (as_term(SEEDS), x)):
                found.add(the_atom(call.args[0]))
    return frozenset(x for x in found if x is not SEEDS and not str(x.name).startswith("%"))
