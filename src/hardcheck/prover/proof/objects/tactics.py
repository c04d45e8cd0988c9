"""The order in which a goal with function variables is attacked."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from ....kernel.algebra.logic import Fact, eq, ge, gt, ne
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term, total
from ....kernel.algebra.terms import BINDERS, E, is_integer, power, substitute
from ....kernel.evidence import Rejected
from .. import quantifiers
from ..algebra import factors
from ..clock import OutOfTime
from ..context import Context, Stuck, Undecided, cancel
from ..goals import Disproved, Goal, Hints, Tactic, narrow, pinned, shifted
from ..normalform import equal
from ..steps import Step, assume, by_contradiction, combine, cut, infer, instance, multiply, noted
from ..structure import deep_atoms, is_linear, ordered, slope, variables_of
from . import inverses, linearity, logic
from .gathering import grow
from .horizons import DEAR, by_induction, horizons
from .known import Known, grouped, is_norm, is_object, is_plain, of_monomial
from .linearity import Range
from .multipliers import combination, looks_true, lower_bound, quotient
from .normal import Place
from .pool import Pool
from .properties import properties, quantified
from .scalars import among_numbers
from .summands import summands
from .theory import Hypotheses, hypotheses, is_quantified, on_parameters

_OURS = ("Sum", "Product", "Vec", "Sup", "Mean", "AllReal", "AllInteger", "AllFunction")
_FEW_KINKS = 3
_FEW_FACTS = 8


def concerns(goal: Goal) -> bool:
    """Whether the goal or a hypothesis has a function variable or a supremum, and no script asks for a recurrence."""
    scripted = goal.hints.recurrence or goal.hints.moves or goal.hints.antidifference is not None
    return not scripted and not all(map(is_plain, goal.terms))


def is_theirs_too(goal: Goal) -> bool:
    """Whether the tactics for numbers may succeed where these have failed."""
    inside = (each for atom in goal.fact.term.atoms for each in (atom, *atom.inside))
    return any(each.head in BINDERS and each.head not in _OURS for each in inside) or (
        is_quantified(goal.fact) and is_plain(goal.fact.term)
    )


def prove(goal: Goal) -> Step:
    """Raises Stuck or OutOfTime, and notes the goal that was left."""
    try:
        step = _prove(goal)
    except (Stuck, OutOfTime):
        # Of a quantified goal, the instance that failed says more.
        goal.search.left = goal.search.left if is_quantified(goal.fact) and goal.search.left else goal.fact
        raise
    goal.search.left = None
    return step


def _prove(goal: Goal) -> Step:
    plain, term = on_parameters(goal.context), goal.fact.term
    if goal.fact in goal.context.facts:
        return assume(goal.fact)
    if plain.absurdity:
        return infer("absurd", plain.absurdity, goal.fact)
    if is_plain(term) and not is_quantified(goal.fact) and looks_true(plain, goal.fact):
        with suppress(Stuck, Disproved):
            return replace(goal, context=plain).solve()
    if is_quantified(goal.fact):
        return inverses.existence(goal) or inverses.by_definition(goal) or logic.prove(goal)
    if pin := pinned(plain) or _defined(goal):
        return goal.rewritten(*pin)
    for fact in (fact for fact in plain.facts if fact.op == "!=" and is_integer(fact.term)):
        if (sign := plain.sign(fact.term)) and sign.fact not in plain.facts:
            return cut(goal.assuming(sign.fact).solve(), [sign])
    for law in (law for law in properties(quantified(goal.context.facts)).laws if not law.variables):
        if not plain.show(law.body) and all(guards := [plain.show(guard) for guard in law.guards]):
            return cut(goal.assuming(law.body).solve(), [cut(law.itself.step, filter(None, guards))])
    attack = Attack(goal)
    if step := attack.place.holds(goal.fact):
        return step
    if goal.fact.op == "=" and attack.place.theory.rules and not (bare := attack.place.bare.normal(term)).value:
        return bare.step
    for fact in (
        fact for fact in goal.context.facts if fact.op == ">" and not is_quantified(fact) and not is_plain(fact.term)
    ):
        if len(fact.term.coefficients) < 3 and (opposite := attack.place.holds(fact.negated())):
            return quantifiers.conflict(assume(fact), opposite, goal.fact)
    if source := logic.unnamed_witness(goal):
        return quantifiers.obtain(goal, assume(source), lambda named, _: named.solve())
    if goal.context.absurdity:
        return infer("absurd", goal.context.absurdity, goal.fact)
    for tactic in attack.tactics():
        try:
            return tactic()
        except (Stuck, Disproved, Rejected):
            continue
        except Undecided as undecided:
            attack.questions.append(undecided.fact)
    raise Stuck


def _ceiling(goal: Goal, term: Term) -> Term | None:
    """A bound on `term` in the parameters, if the hypotheses add up to one."""
    attack = Attack(goal.instead(ge(-term)))
    step = lower_bound(attack.normal, attack.normal.fact.term, list(attack.pool(0).facts.values()))
    return step.fact.term - attack.normal.fact.term if step else None


def _defined(goal: Goal) -> tuple[Atom, Step] | None:
    """A real variable that a hypothesis gives by function variables."""
    for fact in (fact for fact in goal.context.facts if fact.op == "="):
        if [atom.head for atom in fact.term.atoms if is_object(atom)] == ["apply"]:
            continue
        for x in ordered(fact.term.atoms):
            if x.head == "real" and (rate := slope(fact.term, x)) == 1:
                return x, combine(eq(fact.term / rate), (1 / rate, assume(fact)))
    return None


class Attack:
    """One goal, its normal form, and the facts that have been gathered about it."""

    def __init__(self, goal: Goal, unrolling: bool = False) -> None:
        self.goal, self.unrolling = goal, unrolling
        self.functions = properties(quantified(goal.context.facts))
        self.given: Hypotheses = hypotheses(goal, [law for law in self.functions.laws if law.variables], unrolling)
        self.place = self.given.place
        # The goals that this one arose from. Their vectors may no longer be plain to see.
        self._written: list[Term] = goal.search.kept.get(("written", goal.fact), [])
        self.questions: list[Fact] = []
        self._pools: dict[int, Pool] = {}

    @cached_property
    def normal(self) -> Goal:
        """In normal form, among the facts on parameters."""
        fact = Fact(self.goal.fact.op, self.place.normal(self.goal.fact.term).value)
        return replace(self.goal, fact=fact, context=self.place.context, hints=Hints())

    def _back(self, step: Step) -> Step:
        return shifted(self.goal.fact, step, self.place.normal(self.goal.fact.term).step)

    def _left(self, fact: Fact, *assumed: Fact, cost: int = DEAR) -> Goal:
        if self.goal.budget < cost:
            raise Stuck
        self.goal.search.kept.setdefault(("written", fact), [*self._written, self.goal.fact.term])
        return replace(self.goal.deeper(fact, *assumed), budget=self.goal.budget - cost)

    def pool(self, effort: int) -> Pool:
        if effort not in self._pools:
            self._pools[effort] = self._gathered(effort, [self.goal.fact.term])
        return self._pools[effort]

    def _gathered(self, effort: int, targets: Sequence[Term], depth: int = 2) -> Pool:
        pool = Pool(self.place, self.given.laws, self.functions, effort)
        for term in targets:
            pool.aim(term)
        for known in self.given.facts:
            pool.add(known, given=True)
        pool.written += self._written
        return grow(pool, depth)

    def tactics(self) -> Iterator[Tactic]:
        goal, (op, term) = self.goal, self.normal.fact
        if goal.hints.variable:
            yield partial(by_induction, goal, goal.hints.variable)
            return
        if is_plain(term) and looks_true(self.normal.context, self.normal.fact):
            yield lambda: self._back(self.normal.solve())
        if op == "=" and any(atom.head == "pow" for atom in term.atoms):
            yield self._by_algebra
        if goal.budget == 0 and op == "=":
            return
        if steps := [atom for atom in ordered(term.atoms) if atom.head == "step" and is_linear(atom.args[0])]:
            yield partial(self._cases, ge(steps[0].args[0]), 0)
            return
        if op == "!=":
            yield from (partial(self._nonzero, sign) for sign in (1, -1))
            yield self._among_numbers
            return
        deep = deep_atoms(*goal.terms)
        if not self.given.laws and not any(atom.head in BINDERS for atom in deep):
            yield self._among_numbers
        yield from inverses.cancellations(goal, 0) if op == "=" else ()
        if self.given.facts and self.given.laws:
            yield self._by_linear_arithmetic
        against = [
            as_term(x)
            for x in ordered(term.atoms)
            if x.head == "Sup" and self.place.show(ge(-term.by_power(x).get(1, ZERO)))
        ]
        if naming := next(logic.attained(goal, *against), None):
            yield naming
            return
        powers = (atom.args[1] for atom in deep_atoms(term) if atom.head == "pow" and not is_object(atom))
        geometric = [n for n in variables_of(*powers) if n in horizons(goal)]
        if goal.budget > 2 * DEAR:
            yield from (partial(by_induction, goal, n) for n in geometric)
        if 0 < sum(atom.head == "step" for atom in term.atoms) <= _FEW_KINKS:
            yield from self._kinks()
        if any(atom.head == "Sup" and any(x.head == "AllFunction" for x in atom.inside) for atom in deep):
            yield lambda: self._combined(self._gathered(1, [goal.fact.term], depth=0))
        undecided = self.place.theory.undecided[:1]
        yield partial(self._by_combination, 0)
        yield from (partial(self._cases, fact, 1) for fact in undecided)
        yield from logic.suprema(goal, _ceiling)
        if op == "=":
            yield self._among_numbers
        else:
            yield from self._squarings()
        yield from inverses.inherited(goal) if goal.budget > 1 else ()
        yield from inverses.cancellations(goal, goal.budget - DEAR) if op == "=" else ()
        yield from self._kinks()
        yield from self._two_valued()
        if op != "=" and self.given.laws and 0 < len(self.given.facts) <= _FEW_FACTS:
            yield partial(self._among_numbers, instances=False)
        yield from self._termwise(whole=True)
        if goal.budget >= DEAR:
            yield partial(self._by_combination, 1)
        if op != "=":
            yield self._among_numbers
        if not self.unrolling and any(rule.time for rule in self.place.theory.rules):
            further = Attack(goal, unrolling=True)
            if further.normal.fact != self.normal.fact:
                yield partial(further._by_combination, 1)
        if is_plain(term) and goal.budget > 2 * DEAR:
            yield self._by_last_iterate
        yield from self._exponentials()
        yield from self._termwise(whole=False)
        yield from logic.attained(goal, term, *goal.terms)
        if goal.budget > 2 * DEAR and not geometric:
            yield from (partial(by_induction, goal, n) for n in horizons(goal))
        if op == "=":
            yield self._from_both_sides
        for question in self.questions[:1]:
            yield partial(self._cases, question, DEAR)
        if few := narrow(self.place.context) or _one_of(self.place.context):
            yield partial(self._cases, few, 1)

    def _by_algebra(self) -> Step:
        """Clear the denominators, whose atoms may be sums."""
        bases = (atom.args[0] for atom in deep_atoms(self.normal.fact.term) if atom.head == "pow")
        signs = [step for base in bases if (step := self.place.show(gt(base)) or self.place.show(ne(base)))]
        with suppress(Undecided):
            context = self.place.context.assuming(*(step.fact for step in signs))
            return self._back(cut(equal(self.normal.fact.term, ZERO, context), signs))
        raise Stuck

    def _by_linear_arithmetic(self) -> Step:
        with suppress(Undecided):
            return self._back(combination(self.normal, list(map(self.place.known, self.given.facts))))
        raise Stuck

    def _by_combination(self, effort: int) -> Step:
        return self._combined(self.pool(effort))

    def _combined(self, pool: Pool) -> Step:
        step = self._back(combination(self.normal, list(pool.facts.values())))
        return noted(step, lambda: "Expand the sums, and add up multiples of the hypotheses and of squares.")

    def _among_numbers(self, instances: bool = True) -> Step:
        """With the hypotheses, the signs of the sums, and Cauchy-Schwarz for each inner product as it was written."""
        pool = self.pool(0)
        facts, coordinates = list(pool.given if instances else map(self.place.known, self.given.facts)), list[Term]()
        facts += [
            known
            for atom in deep_atoms(*(x.term for x in facts), self.normal.fact.term)
            for known in self.place.signs(atom)
        ]
        for form in pool.forms:
            for u, v in form.space.pairs if form.euclidean else ():
                coordinates.append(form.product(u, v))
                facts += (
                    [form.square(u)]
                    if u == v
                    else form.law("form-cauchy-schwarz", u, v)
                    if all((w, w) in form.space.pairs or is_plain(form.square(w).term) for w in (u, v))
                    else []
                )
        written = {
            atom: self.place.normal(as_term(atom)).value
            for atom in deep_atoms(self.normal.fact.term, *(x.term for x in facts))
            if atom.head == "Sum"
        }
        facts = list({each.fact: each for each in map(self.place.known, facts)}.values())
        return self._back(among_numbers(self.normal, facts, coordinates, self.place, written))

    def _by_last_iterate(self) -> Step:
        """Bound the square of a recurrence's last vector, and its inner product with each vector of the statement."""
        products = []
        for rule in (rule for rule in self.place.theory.rules if rule.time and len(rule.law.variables) == 2):
            (t, i), law = rule.law.variables, rule.law
            if (times := law.range_of(t)) and (entries := law.range_of(i)):
                inner = self.place.inside(entries)
                last = substitute(as_term(rule.pattern), {t: times.args[1], i: as_term(inner.index)})
                sums = (x for x in deep_atoms(*self.goal.terms) if x.head == "Sum" and Range.of(x) == entries)
                fixed = [as_term(u) for x in sums for u in ordered(inner.body(x).atoms) if len(u.args) == 2]
                products += [inner.bind(last * u) for u in dict.fromkeys((last, *fixed))]
        if not products:
            raise Stuck
        facts = list(self._gathered(0, products).facts.values())
        sides = (self.place.normal(sign * each) for each in products for sign in (1, -1))
        bounds = [
            step
            for each in sides
            if (step := lower_bound(self.normal, each.value, facts)) and step.fact != ge(each.value)
        ]
        step = cut(self._left(self.goal.fact, *(step.fact for step in bounds)).solve(), bounds)
        return noted(step, lambda: "Bound the last iterate by adding up its steps.")

    def _nonzero(self, sign: int) -> Step:
        return multiply("!=", [self._left(gt(sign * self.goal.fact.term), cost=1).solve()], sign)

    def _from_both_sides(self) -> Step:
        term = self.goal.fact.term
        return cut(instance("antisymmetry", u=term), [self._left(ge(side), cost=1).solve() for side in (term, -term)])

    def _cases(self, fact: Fact, cost: int) -> Step:
        if {fact, fact.negated()} & {*self.goal.context.facts}:
            raise Stuck
        return self._left(self.goal.fact, cost=cost).cases(fact)

    def _kinks(self) -> Iterator[Tactic]:
        terms = (self.normal.fact.term, *(self.place.known(each).term for each in self.given.facts))
        steps = (atom for term in terms for atom in deep_atoms(term) if atom.head == "step")
        if atom := next(steps, None):
            yield partial(self._cases, ge(atom.args[0]), 1)

    def _two_valued(self) -> Iterator[Tactic]:
        """Go through the two values of an entry, such as 1 and -1, that stands inside a call."""

        def split(known: Known, one: Term, other: Term) -> Step:
            whole = combine(eq(one * other), (quotient(one * other, known.term), known.step))
            second = cancel(assume(ne(one)), whole, other)
            first, last = (self._left(self.goal.fact, eq(each), cost=1).solve() for each in (one, other))
            return infer("cases", eq(one), first, cut(last, [second]))

        inside = deep_atoms(*(argument for atom in self.normal.fact.term.atoms for argument in atom.args))
        for rule in (rule for rule in self.place.theory.rules if rule.degree == 2):
            for known in (known for atom in inside for known in self.place.matches(rule, atom)):
                if len(parts := factors(known.term)) == 2:
                    yield partial(split, known, *parts)
                    return

    def _squarings(self) -> Iterator[Tactic]:
        """p >= q follows from p >= 0 and p^2 >= q^2."""
        op, term = self.normal.fact

        def square(larger: Term) -> Step:
            smaller, opposite = larger - term, assume(Fact(op, term).negated())
            sign = self.place.show(ge(larger)) or self._left(ge(larger)).solve()
            both = combine(Fact(opposite.fact.op, larger + smaller), (1, opposite), (2, sign))
            squares = self._left(Fact(op, larger * larger - smaller * smaller), cost=2).solve()
            wrong = combine(gt(0), (1, multiply(opposite.fact.op, [opposite, both])), (1, squares))
            return noted(self._back(by_contradiction(Fact(op, term), wrong)), lambda: "Square both sides.")

        parts = [weight * of_monomial(monomial) for monomial, weight in grouped(term, is_norm).items() if monomial]
        if parts:
            against = [part for part in parts if self.place.show(ge(-part))]
            if against:
                yield partial(square, term - total(against))
            elif all(self.place.show(ge(part)) for part in parts):
                yield partial(square, total(parts))

    def _exponentials(self) -> Iterator[Tactic]:
        """Compare the argument of the goal's one logarithm with an exponential."""
        op, term = self.normal.fact

        def compare(atom: Atom, rate: Term, sign: int) -> Step:
            level = as_term(atom) - quotient(term, rate)
            known = Known.by(self._left(Fact(op, sign * (atom.args[0] - power(E, level))), cost=1).solve())
            facts = [known, *(each for x in deep_atoms(atom.args[0]) for each in self.place.signs(x))]
            return noted(
                self._back(among_numbers(self.normal, facts, [], self.place, {})), lambda: "Take exponentials."
            )

        logs = [atom for atom in term.atoms if atom.head == "log" and is_object(atom)]
        if op != "=" and len(logs) == 1 and max(parts := term.by_power(logs[0])) == 1 and is_plain(parts[1]):
            signs = (sign for sign in (1, -1) if self.place.show(gt(sign * parts[1])))
            yield from (partial(compare, logs[0], parts[1], sign) for sign in signs)

    def _termwise(self, whole: bool) -> Iterator[Tactic]:
        """Prove it of each summand. What stands outside the sums is left over, or spread over the terms.

        If `whole`, only where nothing is outside and a summand has a kink.
        """
        op, term = self.normal.fact

        def compare(inner: Place, body: Term, rest: Term) -> Step:
            k = self.goal.bound_variables(["Sum"])[0]
            each = Fact("=" if op == "=" else ">=", substitute(body, {inner.index: as_term(k)}))
            left = self._left(Fact(op, rest)).solve() if rest or op == ">" else combine(eq(0))
            premise = self._left(each, *inner.over.guards(k)).solve()
            whole = self.place.known(
                Known.by(linearity.summed(inner.over, k, [(ONE, each.term)], premise, self.place.context))
            )
            gap = self._left(eq(term, whole.term + rest), cost=DEAR).solve()
            step = combine(Fact(op, term), (1, whole.step), (1, left), (1, gap))
            return noted(self._back(step), lambda: f"Compare the sums over {k.name} term by term.")

        for inner, body, rest in summands(self.place, term):
            if whole != (not rest and () not in grouped(term) and any(atom.head == "step" for atom in body.atoms)):
                continue
            if is_plain(rest) and not looks_true(self.place.context, Fact(op, rest)):
                continue
            yield partial(compare, inner, body, rest)


def _one_of(context: Context) -> Fact | None:
    """That a variable with finitely many values has the first."""
    roots = (factors(fact.term) for fact in context.facts if fact.op == "=")
    return next((eq(each) for parts in roots if parts[1:] for each in parts if not context.show(ne(each))), None)
