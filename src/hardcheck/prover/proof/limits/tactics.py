"""Where the solver meets this package."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ....kernel.algebra.logic import Fact
from ....kernel.algebra.polynomial import Atom, Term, as_term
from ....kernel.algebra.quantifiers import FALSE, opened
from ....kernel.algebra.terms import ALL, variable
from ....kernel.evidence import Rejected
from .. import equations, splitting
from ..context import Stuck, context_of
from ..goals import Disproved, Goal, Tactic
from ..quantifiers import conflict, existential, introduce, universal
from ..steps import Step, assume
from ..structure import deep_atoms
from .eventually import PARTIAL, claims, converged, errors, eventual, vanishing, with_constant
from .expansions import precisely
from .values import LIMITS, RULES, evaluated

_CONSTANT = as_term(variable("real", "%c"))


def _is_eventual(goal: Goal, fact: Fact) -> bool:
    return bool(claims(goal, fact) or claims(goal, fact.negated()))


def _method(goal: Goal) -> Callable[[Goal], Step] | None:
    atom = universal(goal.fact) or existential(goal.fact)
    if atom is None or atom.head != "AllReal" or not any(each.head in ALL.values() for each in atom.inside):
        return None
    if _is_eventual(goal, goal.fact):
        return partial(eventual, rules=RULES)
    if errors(goal, goal.fact):
        return _converging
    guards, body = opened(atom, _CONSTANT)
    if existential(goal.fact):
        return partial(with_constant, rules=RULES) if any(_is_eventual(goal, f) for f in (*guards, body)) else None
    return partial(introduce, prove=_denied) if body == FALSE and any(claims(goal, each) for each in guards) else None


def _denied(goal: Goal) -> Step:
    """The last thing assumed to hold eventually does not."""
    fact = next(each for each in reversed(goal.context.facts) if claims(goal, each))
    rest = replace(goal, context=context_of(tuple(each for each in goal.context.facts if each != fact)))
    return conflict(assume(fact), rest.instead(fact.negated()).solve(), goal.fact)


def _converging(goal: Goal) -> Step:
    if not (found := errors(goal, goal.fact)):
        return goal.solve()
    x, terms = found

    def small(term: Term) -> list[Step]:
        return precisely(goal, x, RULES, lambda far: vanishing(far, far.expand(term)))

    return converged(goal.fact, x, [step for term in terms for step in small(term)])


def _limits_in(term: Term) -> list[Atom]:
    return [atom for atom in deep_atoms(term) if atom.head in (*LIMITS, *PARTIAL)]


def _with_values(goal: Goal, atoms: Sequence[Atom], prove: Callable[[Goal], Step]) -> Step:
    """Put their values for these atoms, the last first."""
    if not atoms:
        return prove(goal)
    *rest, atom = atoms
    equation = evaluated(goal, atom)
    if not equation.fact.term:
        return _with_values(goal, rest, prove)
    return goal.rewritten(atom, equation, lambda simpler: _with_values(simpler, rest, prove))


def asymptotic(goal: Goal) -> Step | None:
    """A proof, if the goal is a quantified fact about what happens at infinity. Raises Undecided for cases."""
    if goal.budget <= 0 or (method := _method(goal)) is None:
        return None
    with suppress(Stuck, Disproved, Rejected):
        return splitting.simplified(goal) or _with_values(goal, _limits_in(goal.fact.term), method)
    return None


def tactics(goal: Goal) -> Iterator[Tactic]:
    if atoms := _limits_in(goal.fact.term):
        # A series that telescopes has a shorter proof than by its limit.
        yield from equations.evaluations(goal) if all(atom.head in PARTIAL for atom in atoms) else ()
        yield partial(_guess, partial(_by_values, goal, atoms))


def _by_values(goal: Goal, atoms: Sequence[Atom]) -> Step:
    return _with_values(goal, atoms, lambda simpler: simpler.deeper(simpler.fact).solve())


def _guess(tactic: Tactic) -> Step:
    try:
        return tactic()
    except Rejected:
        raise Stuck from None
