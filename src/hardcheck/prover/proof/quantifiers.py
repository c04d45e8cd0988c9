"""Natural deduction for quantifiers, from the kernel's two rules. `some` is the negation of a universal fact."""

from collections.abc import Callable, Iterable

from ...kernel.algebra.logic import Fact, eq, gt
from ...kernel.algebra.polynomial import Atom, Operand, as_term
from ...kernel.algebra.quantifiers import opened
from ...kernel.algebra.terms import ALL, only_atom, sort_of, variable
from .context import clash
from .goals import Goal
from .steps import Step, assume, combine, cut, infer
from .structure import fresh, in_fixed_order


def universal(fact: Fact) -> Atom | None:
    """The quantifier, if `fact` says that something holds of all values."""
    atom = only_atom(fact.term) if fact.op == ">" else None
    return atom if atom and atom.head in ALL.values() else None


def existential(fact: Fact) -> Atom | None:
    return universal(fact.negated())


def conflict(step: Step, opposite: Step, fact: Fact) -> Step:
    """Any fact, from proofs of one and of its negation."""
    if step.fact.op in ("=", "!="):
        return clash(*((step, opposite) if opposite.fact == eq(step.fact.term) else (opposite, step)), fact)
    return infer("absurd", combine(gt(0), (1, step), (1, opposite)), fact)


def specialized(step: Step, *values: Operand) -> Step:
    """A universal fact at these values, outermost first. The guards become assumptions."""
    for value in values:
        step = cut(infer("specialize", universal(step.fact), as_term(value)), [step])
    return step


def generalized(fact: Fact, x: Atom, proof: Step) -> Step:
    """A universal fact, from a proof of its instance at a fresh x, which may assume the guards."""
    return infer("generalize", universal(fact), x, [proof])


def witnessed(fact: Fact, value: Operand, proofs: Iterable[Step] = ()) -> Step:
    """An existential fact. What `conditions` lists for this value stays assumed, unless it is among `proofs`."""
    wrong = specialized(assume(fact.negated()), value)
    right = combine(wrong.fact.negated()) if wrong.fact.negated().evident else assume(wrong.fact.negated())
    return cut(infer("cases", fact, assume(fact), conflict(wrong, right, fact)), proofs)


def conditions(fact: Fact, value: Operand) -> list[Fact]:
    """What an existential fact says of its witness."""
    (atom,) = fact.term.atoms
    guards, body = opened(atom, as_term(value))
    return [each for each in in_fixed_order({*guards, body.negated()}) if not each.evident]


def obtained(step: Step, x: Atom, proof: Step) -> Step:
    """`step` proves an existential fact, and `proof` assumes its `conditions` of a fresh x. Drop those assumptions."""
    (atom,) = step.fact.term.atoms
    body = opened(atom, as_term(x))[1]
    wrong = conflict(proof, assume(proof.fact.negated()), body)
    never = generalized(step.fact.negated(), x, infer("cases", body, assume(body), wrong))
    return infer("cases", proof.fact, assume(proof.fact), conflict(step, never, proof.fact))


def new_variable(goal: Goal, fact: Fact, name: str = "") -> Atom:
    """A fresh variable of the sort that a universal or existential fact binds."""
    sort = sort_of(next(iter(fact.term.atoms)).head)
    return fresh(variable(sort, name or {"real": "t", "integer": "i", "function": "z"}[sort]), fact.term, *goal.terms)


def introduce(goal: Goal, prove: Callable[[Goal], Step] = Goal.solve) -> Step:
    """Prove a universal goal of a fresh variable."""
    (atom,), x = goal.fact.term.atoms, new_variable(goal, goal.fact)
    guards, body = opened(atom, as_term(x))
    return generalized(goal.fact, x, prove(goal.instead(body).assuming(*in_fixed_order(guards))))


def exhibit(goal: Goal, value: Operand, prove: Callable[[Goal], Step] = Goal.solve) -> Step:
    """Prove an existential goal of this value."""
    return witnessed(goal.fact, value, [prove(goal.instead(each)) for each in conditions(goal.fact, value)])


def obtain(goal: Goal, step: Step, prove: Callable[[Goal, Atom], Step], name: str = "") -> Step:
    """Prove the goal with a name for the witness of the existential fact that `step` proves."""
    x = new_variable(goal, step.fact, name)
    return obtained(step, x, prove(goal.assuming(*conditions(step.fact, as_term(x))), x))
