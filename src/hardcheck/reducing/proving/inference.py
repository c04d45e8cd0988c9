"""The kernel's steps for the moves of the tableau. A refutation is a step that concludes FALSE."""

from collections.abc import Sequence
from functools import cache, lru_cache

from hardcheck.kernel.algebra.logic import Fact, eq, ge, gt
from hardcheck.kernel.algebra.polynomial import ZERO, Atom, Term, as_term, exact_quotient, total
from hardcheck.kernel.algebra.quantifiers import FALSE, opened, some
from hardcheck.kernel.algebra.terms import ALL, apply, bind, only_atom, variable
from hardcheck.kernel.reduction.meaning import IDLE, equal
from hardcheck.prover.proof.steps import Step, assume, by_contradiction, combine, cut, infer, instance

# Stands for the bound variable of a binder that is looked into.
HOLE = variable("integer", "%hole")
_REMEMBERED = 50_000


@lru_cache(maxsize=_REMEMBERED)
def binder_of(fact: Fact) -> Atom | None:
    """The quantifier of a fact or of its negation. One over the reals is a disjunction, or a conjunction."""
    atom = only_atom(fact.term if fact.op == ">" else -fact.term)
    return atom if atom and atom.head in ALL.values() else None


@lru_cache(maxsize=_REMEMBERED)
def parts(binder: Atom, value: Term = ZERO) -> list[Fact]:
    """The facts that cannot all hold at this value, if the quantifier is true."""
    return opened(binder, value)[0]


def age(term: Term) -> tuple[list[int], list[int]]:
    """An order on terms that is the same in each run. Spelling out nested binders would take too long."""
    return sorted(atom.serial for atom in term.atoms), sorted(term.coefficients.values())


def function(body: Term) -> Term:
    """A value for a function variable, from its entry at HOLE. As in the kernel's tables, a first argument idles."""
    return bind("Lambda", variable("real", "idle"), bind("Lambda", HOLE, body))


def denied(step: Step) -> Step:
    """Refutes the negation of what a step proves."""
    return combine(FALSE, (1, step), (1, assume(step.fact.negated())))


def _by_part(binder: Atom, part: Fact) -> Step:
    """A disjunction, from the failure of one of its `parts`."""
    return infer("generalize", binder, IDLE, [denied(assume(part))])


def conjunct(binder: Atom, part: Fact) -> Step:
    """Refutes a conjunction together with the negation of a part."""
    return denied(_by_part(binder, part))


def conjoined(fact: Fact, proofs: Sequence[Step]) -> Step:
    return by_contradiction(fact, cut(infer("specialize", binder_of(fact), ZERO), proofs))


@lru_cache(maxsize=_REMEMBERED)
def decided(fact: Fact, atom: Atom, value: int) -> Fact:
    """With a value for a step, where it stands outside every other atom."""
    return Fact(fact.op, total(part * value**power for power, part in fact.term.by_power(atom).items()))


def by_case(fact: Fact, atom: Atom, value: int) -> Step:
    """Refutes a fact, the case in which a step has this value, and the negation of what the fact then says."""
    after, known = decided(fact, atom, value), instance("step-one" if value else "step-zero", u=atom.args[0])
    factor = exact_quotient(after.term - fact.term, known.fact.term)
    return combine(FALSE, (1, assume(fact)), (1, assume(after.negated())), (factor, known))


@cache
def _leibniz() -> Step:
    u, v, f = variable("real", "u"), as_term(variable("real", "v")), as_term(variable("function", "f"))
    same = infer("rewrite", combine(eq(0)), u, v, eq(apply("apply", f, as_term(u)), apply("apply", f, v)), [])
    return cut(same, [instance("antisymmetry", u=as_term(u) - v)])


def congruent(moves: Sequence[tuple[Term, Term, Term]], fact: Fact) -> Step:
    """Refutes that two terms differ, as `fact` says. Each move is a term with a HOLE, and two `equal` values for it."""
    steps = []
    for context, old, new in moves:
        binder = binder_of(equal(old, new))
        assert binder
        sides = [by_contradiction(side, conjunct(binder, side)) for side in parts(binder)]
        steps.append(cut(instance(_leibniz(), f=bind("Lambda", HOLE, context), u=old, v=new), sides))
    sign = 1 if total(step.fact.term for step in steps) == -fact.term else -1
    return combine(FALSE, (1, assume(fact)), *((sign, step) for step in steps))


class Witness:
    """A name for what an existential fact says that there is, or for the least such.

    Refutations may assume `axiom`, that the fact implies `found`, until `forget` takes it out.
    """

    def __init__(self, fact: Fact, binder: Atom, x: Atom, least: bool) -> None:
        self.fact, self.binder, self.x = fact, binder, x
        self.known = parts(binder, as_term(x))
        self.smaller = variable("integer", f"{x.name}'")
        below = [ge(as_term(x), as_term(self.smaller) + 1), *parts(binder, as_term(self.smaller))] if least else []
        self.least = [some([(self.smaller, [])], below).negated()] if least else []
        self.found = some([(IDLE, [])], self.known + self.least)
        self.axiom = some([(IDLE, [])], [fact, self.found.negated()]).negated()

    def use(self) -> Step:
        return infer("specialize", binder_of(self.axiom), ZERO)

    def forget(self, refutation: Step) -> Step:
        if self.axiom not in refutation.sequent.assumptions:
            return refutation
        either = binder_of(self.axiom)
        assert either
        without, found = (cut(refutation, [_by_part(either, part)]) for part in (self.fact, self.found.negated()))
        found = infer("cases", self.found, found, infer("specialize", binder_of(self.found), ZERO))
        for least in self.least:
            x, rest = as_term(self.x), [*(found.sequent.assumptions - {least})]
            below = infer("hypothesis", FALSE, rest, x, [(self.x, as_term(self.smaller))])
            found = infer(
                "induction", cut(found, [infer("generalize", binder_of(least), self.smaller, [below])]), rest, x
            )
        return cut(without, [infer("generalize", self.binder, self.x, [found])])


def weak(step: Step) -> list[Step]:
    """An equation as two inequalities."""
    term = step.fact.term
    return [combine(ge(sign * term), (sign, step)) for sign in (1, -1)] if step.fact.op == "=" else [step]


def tightened(fact: Fact) -> Step:
    """Of a strict inequality between integers."""
    assert fact == gt(fact.term)
    return instance("discrete", n=fact.term)
