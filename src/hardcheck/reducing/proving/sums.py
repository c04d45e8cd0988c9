"""The tableau's rule for sums: if all terms but a few that are singled out are at least L, the sum is bounded below.

Sums over one range are bounded together, so the rule also gives linearity, counting and the pigeonhole principle.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import combinations, islice, product

from hardcheck.kernel.algebra.logic import Fact, eq, ge, gt
from hardcheck.kernel.algebra.polynomial import ZERO, Atom, Term, as_term, total
from hardcheck.kernel.algebra.quantifiers import some
from hardcheck.kernel.algebra.terms import apply, bind, body_at, step, substitute, variable, variables_in
from hardcheck.kernel.reduction.meaning import equal
from hardcheck.prover.proof.steps import Step, by_contradiction, combine, cut, infer, instance

from .inference import HOLE, binder_of, decided, denied, function, parts
from .search import Nogood, is_whole
from .tableau import Strategy, Tableau, is_size

_MOST_NESTED, _MOST_STEPS = 2, 6
# What singling out a term adds to the depth of its index: three in a row count as one instance.
_SINGLED = 0.34
_F, _LAST = as_term(variable("function", "f")), as_term(variable("integer", "|last|"))
_K = variable("integer", "k")


@dataclass(frozen=True)
class Termwise:
    """`sums` is a combination of sums with one upper limit. Their terms add up to `least` or more, but at `singled`."""

    sums: Term
    least: Term
    singled: tuple[Term, ...]

    @cached_property
    def last(self) -> Term:
        return next(iter(self.sums.atoms)).args[2]

    @cached_property
    def premise(self) -> Fact:
        j = as_term(HOLE)
        others = [ge(j), ge(self.last, j), *(equal(j, index).negated() for index in self.singled)]
        return some([(HOLE, others)], [gt(self.least, _term(self.sums, j))]).negated()

    @cached_property
    def conditions(self) -> list[Fact]:
        inside = [fact for index in self.singled for fact in (ge(index), ge(self.last, index))]
        return [ge(self.last + 1), *inside, *(equal(a, b).negated() for a, b in combinations(self.singled, 2))]

    @cached_property
    def conclusion(self) -> Fact:
        excess = total(_term(self.sums, index) - self.least for index in self.singled)
        return ge(self.sums, (self.last + 1) * self.least + excess)

    def refutation(self) -> Step:
        body, named = _term(self.sums, as_term(HOLE)), {f"j{place}": t for place, t in enumerate(self.singled)}
        values = {"f": function(body), "L": self.least, "|last|": self.last, **named}
        bound = instance(_termwise(len(self.singled)), **values)
        if bound.fact == self.conclusion:
            return denied(bound)
        gathered = _same(self.sums - bind("Sum", HOLE, body, 0, self.last), combine(eq(0)))
        return denied(combine(self.conclusion, (1, bound), (1, gathered)))


def _weighted(sums: Term) -> list[tuple[Term, Atom]]:
    return [(as_term(Fraction(c, sums.denominator)), atom) for (atom,), c in sums.coefficients.items()]


@cache
def _term(sums: Term, index: Term) -> Term:
    return total(weight * body_at(atom, index) for weight, atom in _weighted(sums))


def _same(sums: Term, premise: Step) -> Step:
    """A combination of sums is 0, as its term at _K is."""
    return infer("telescope", _weighted(sums), _K, ZERO, next(iter(sums.atoms)).args[2], ZERO, premise)


def _shown(fact: Fact, given: Sequence[Fact], lemmas: Sequence[Step] = (), unfold: Atom | None = None) -> Step:
    refutation = Tableau(Strategy(integers=True, unfold=unfold, decisions=10**6)).refute(
        [fact.negated(), *given], lemmas
    )
    assert refutation
    return by_contradiction(fact, refutation)


@cache
def _termwise(count: int) -> Step:
    """The rule for an arbitrary function. The partial sums of its bound jump at each index that is singled out."""
    singled, least = tuple(as_term(variable("integer", f"j{place}")) for place in range(count)), variable("real", "L")
    rule, k = (
        Termwise(bind("Sum", _K, apply("apply", _F, ZERO, as_term(_K)), 0, _LAST), as_term(least), singled),
        as_term(_K),
    )
    partial = rule.least * k + total((_term(rule.sums, j) - rule.least) * step(k - j - 1) for j in singled)
    rise = ge(_term(rule.sums, k) - substitute(partial, {_K: k + 1}) + partial)
    premise = _shown(rise, [rule.premise, *rule.conditions, ge(k), ge(_LAST, k)])
    summed = infer("telescope", _weighted(rule.sums), _K, ZERO, _LAST, partial, premise)
    return cut(_shown(rule.conclusion, [summed.fact, *rule.conditions]), [summed])


@cache
def _integers() -> Step:
    """A sum of floors is an integer, by induction."""
    size = variable("integer", "|n|")
    n = as_term(size)
    sum_ = bind("Sum", _K, apply("floor", apply("apply", _F, ZERO, as_term(_K))), 0, n - 1)
    claim, final = ge(apply("floor", sum_), sum_), apply("floor", apply("apply", _F, ZERO, n - 1))
    before = infer("hypothesis", claim, [], n, [(size, n - 1)])
    value = apply("floor", substitute(sum_, {size: n - 1})) + final
    lemmas = [before, *(instance("floor-value", u=sum_, n=each) for each in (value, ZERO))]
    return infer("induction", _shown(claim, [], lemmas, size), [], n)


@cache
def _integral(atom: Atom) -> Step:
    """That a sum of integers is an integer."""
    body = body_at(atom, as_term(_K))
    floors = bind("Sum", _K, apply("floor", body), *atom.args[1:])
    whole = instance(_integers(), **{"f": function(body_at(atom, as_term(HOLE))), "|n|": atom.args[2] + 1})
    same, n = _same(floors - as_term(atom), instance("floor-value", u=body, n=body)), apply("floor", floors)
    above = combine(ge(as_term(atom), n), (1, instance("floor-below", u=floors)), (-1, same))
    below = combine(gt(n + 1, as_term(atom)), (1, whole), (1, same))
    value = cut(instance("floor-value", u=as_term(atom), n=n), [above, below])
    return combine(ge(apply("floor", as_term(atom)), as_term(atom)), (1, whole), (1, same), (1, value))


@cache
def _linear(atom: Atom) -> list[Step]:
    """A sum, as a combination of those of its monomials."""
    body = _term(as_term(atom), as_term(HOLE))
    sums = (bind("Sum", HOLE, Term({m: 1}), *atom.args[1:]) * c for m, c in body.coefficients.items())
    gap = as_term(atom) - total(sums) / body.denominator
    return [_same(gap, combine(eq(0)))] if gap else []


@cache
def _levels(sums: Term) -> list[Term]:
    """The numerals that a term of the sums can be, or is likely to be bounded by."""
    body = _term(sums, as_term(HOLE))
    facts = [ge(body)]
    for atom in islice((atom for atom in body.atoms if atom.head == "step"), _MOST_STEPS):
        facts = list({decided(fact, atom, value) for fact in facts for value in (0, 1)})
    values = {fact.term.value for fact in facts}
    counts = any(atom.head == "Sum" for fact in facts for atom in fact.term.atoms)
    levels = {Fraction(v) for v in (0, *values, *[-1, 1] * counts) if v is not None}
    return list(map(as_term, sorted(levels)))


@cache
def _groups(term: Term) -> list[Term]:
    """The parts of a term that are combinations of sums with one upper limit."""
    groups: defaultdict[Term, list[Term]] = defaultdict(list)
    for monomial, c in term.coefficients.items():
        if len(monomial) == 1 and monomial[0].head == "Sum":
            groups[monomial[0].args[2]].append(Term({monomial: c}, term.denominator))
    return list(map(total, groups.values()))


class SumTableau(Tableau):
    """A premise is tried as a subgoal, and leaves nothing behind if it fails. Only then is a failing term named."""

    def __init__(self, strategy: Strategy) -> None:
        super().__init__(strategy)
        self._rules: dict[Termwise, tuple[Termwise, list[Nogood]]] = {}
        self._scores: Counter[Termwise] = Counter()
        # The branch: what was tried, and how many literals were active as each subgoal began.
        self._tried: dict[tuple[Termwise, int], None] = {}
        self._naming: dict[Termwise, None] = {}
        self._subgoals: list[int] = []
        self.branch += [self._tried, self._naming]

    def extend(self) -> Nogood | bool:
        if super().extend():
            return True
        candidates = sorted(self._candidates(), key=lambda candidate: self._promise(candidate[0]))
        turn = len(self._naming) * (self.strategy.depth > 1)  # A premise may hold once more is known.
        for rule, depth in candidates if len(self._subgoals) < _MOST_NESTED else ():
            if (rule, turn) not in self._tried and not self._holds(rule.conclusion):
                self._tried[rule, turn] = None
                if outcome := self._prove(rule, depth):
                    return outcome
                higher = _levels(rule.sums)[_levels(rule.sums).index(rule.least) :]
                self._tried.update({(Termwise(rule.sums, least, rule.singled), turn): None for least in higher})
        for rule, depth in sorted(candidates, key=lambda c: max(len(atom.inside) for atom in c[0].sums.atoms)):
            naming = not rule.least and len(rule.singled) < self.strategy.width and int(depth) <= self.strategy.depth
            if naming and rule not in self._naming and not self._holds(rule.conclusion):
                self._naming[rule] = None
                if self.require(self._nogoods(rule, depth)):
                    return True
        return False

    def _promise(self, rule: Termwise) -> tuple[int, ...]:
        """What has worked comes first, then comparing sums term by term, then the bounds that are easiest to meet."""
        comparing = len(rule.sums.atoms) > 1 and not rule.least and not rule.singled
        return -self._scores[rule], not comparing, _levels(rule.sums).index(rule.least)

    def _prove(self, rule: Termwise, depth: float) -> Nogood | bool:
        premise = self.literal(rule.premise)
        self.depths.setdefault(abs(premise), min(int(depth), self.strategy.depth))
        if -premise in self.true:  # What was learned says that it would close the branch, so look at why it fails.
            self.activate(-premise)
            return True
        if premise not in self.true:
            self._subgoals.append(len(self.active))
            learned = self.attempt(-premise)
            self._subgoals.pop()
            self._scores[rule] += 1 if learned else -1
            if learned is None or -premise not in learned.literals:
                return learned or False
            self.assign(premise, learned)
        self.require(self._nogoods(rule, depth))
        return True

    def _nogoods(self, rule: Termwise, depth: float) -> list[Nogood]:
        nogoods = self._rules[rule][1]
        if not nogoods:
            nogoods += self.nogood([rule.premise, *rule.conditions, rule.conclusion.negated()], rule.refutation)
            self.bounded.setdefault(self.literal(rule.conclusion), rule.sums.atoms)
        self.depths.setdefault(abs(self.literal(rule.premise)), depth)
        return self.inherit(
            nogoods, max([depth, *(self.indices.get(t, (None, 0))[1] + _SINGLED for t in rule.singled)])
        )

    def _combinations(self) -> dict[Term, float]:
        """What the branch bounds from above, with its depth. A subgoal looks at its own sums."""
        found: list[dict[Term, float]] = [{}, {}]
        for place, literal in enumerate(self.active):
            for sums in _groups(self.facts[literal].term) if literal in self.bounds else ():
                if not sums.atoms <= self.bounded.get(literal, frozenset()):
                    found[place >= max(self._subgoals, default=0)].setdefault(-sums, self.depths[abs(literal)])
        old, new = found
        pairs = ((a, b) for a, b in (*combinations(new, 2), *product(new, old)) if _alike(a, b))
        return new | {a + b: max(new[a], (old | new)[b]) for a, b in pairs if a + b and a + b not in new}

    def _candidates(self) -> Iterator[tuple[Termwise, float]]:
        value = cache(self.simplex.value)
        for sums, depth in self._combinations().items():
            if support := _support(sums):
                last = value(next(iter(sums.atoms)).args[2])
                rule = Termwise(sums, ZERO, tuple({value(t): t for t in support if 0 <= value(t) <= last}.values()))
                yield self._rules.setdefault(rule, (rule, []))[0], depth
                continue
            atoms = sorted(sums.atoms, key=lambda atom: atom.serial)
            indices = dict.fromkeys(t for atom in atoms for t, _ in self.candidates(atom))
            inside = [t for t in indices if 0 <= value(t) <= value(atoms[0].args[2])]
            for count in range(self.strategy.width + 1):
                for singled, least in product(combinations(inside, count), _levels(sums)):
                    if all((a - b).value is None and value(a) != value(b) for a, b in combinations(singled, 2)):
                        rule = Termwise(sums, least, singled)
                        yield self._rules.setdefault(rule, (rule, []))[0], depth

    def _holds(self, fact: Fact) -> bool:
        """Whether the branch has a say in every atom of a fact, and its model meets it."""
        for atom in [atom for atom in fact.term.atoms if atom.head == "step"]:
            case = self.literal(Fact(">=", atom.args[0]))
            if case in self.active or -case in self.active:
                fact = decided(fact, atom, int(case in self.active))
        known = all(atom in self.atoms or atom.head == "integer" for atom in fact.term.atoms)
        return known and self.simplex.value(fact.term) >= 0

    def definitions(self, atom: Atom) -> Iterable[Step]:
        if atom.head == "Sum" and not self.strategy.integers:
            return _linear(atom)
        whole = self.strategy.integers and atom.head == "Sum" and is_whole(_term(as_term(atom), as_term(HOLE)))
        return [*super().definitions(atom), *([_integral(atom)] if whole else [])]


@cache
def _alike(first: Term, second: Term) -> bool:
    """Whether two combinations of sums have one range and the same free indices, and read a common table."""
    one, other = variables_in(first), variables_in(second)
    if any(x.head == "integer" and not is_size(x) for x in one ^ other):
        return False
    return len({atom.args[2] for atom in first.atoms | second.atoms}) == 1 and any(
        x.head == "function" for x in one & other
    )


@cache
def _support(sums: Term) -> list[Term] | None:
    """The few indices off which the term of the sums is plainly 0, if there are such."""
    found: list[Term] = []
    for monomial in _term(sums, as_term(HOLE)).coefficients:
        pins = (_pins(ge(atom.args[0])) for atom in monomial if atom.head == "step")
        if not (own := next(filter(None, pins), None)):
            return None
        found += own
    return list(dict.fromkeys(found))


def _pins(fact: Fact) -> list[Term]:
    """Values, one of which HOLE has if the fact holds."""
    if not (binder := binder_of(fact)) or binder.head != "AllReal":
        return []
    if fact.op == ">":
        cases = [_pins(part.negated()) for part in parts(binder)]
        return [pin for case in cases for pin in case] if all(cases) else []
    pins = (as_term(HOLE) - part.term for part in parts(binder) if part.op == ">=" and ge(-part.term) in parts(binder))
    own = [pin for pin in pins if is_whole(pin) and not pin.mentions([HOLE])]
    return own[:1] or next(filter(None, map(_pins, parts(binder))), [])
