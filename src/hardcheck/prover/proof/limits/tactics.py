"""Where the solver meets this package."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ....kernel.algebra.logic import Fact, eq, ge, gt
from ....kernel.algebra.polynomial import ZERO, Atom, Term, as_term, total
from ....kernel.algebra.quantifiers import FALSE, opened
from ....kernel.algebra.terms import ALL, body_at, power, substitute, variable
from ....kernel.evidence import Rejected
from .. import equations, splitting
from ..binders import layers
from ..context import Stuck, context_of
from ..goals import Disproved, Goal, Tactic
from ..normalform import equal
from ..quantifiers import conflict, existential, introduce, universal
from ..steps import Step, assume, multiply, noted
from ..structure import deep_atoms, is_exponential
from . import comparisons
from .balls import exp
from .eventually import PARTIAL, claims, converged, errors, eventual, vanishing, with_constant
from .expansions import precisely
from .integrals import by_density, closed
from .scale import split
from .values import LIMITS, RULES, evaluated

_CONSTANT = as_term(variable("real", "%c"))
_T = variable("real", "%t")
_GAUSSIAN = ("Normal", "HalfNormal")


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


def _plain(goal: Goal) -> Goal:
    """Without the quantified facts of its context, which no expansion uses."""
    facts = (fact for fact in goal.context.facts if not (universal(fact) or existential(fact)))
    return replace(goal, context=context_of(tuple(facts)))


def asymptotic(goal: Goal) -> Step | None:
    """A proof, if the goal is a quantified fact about what happens at infinity. Raises Undecided for cases."""
    if goal.budget <= 0 or (method := _method(goal)) is None:
        return None
    goal = _plain(goal)
    with suppress(Stuck, Disproved, Rejected):
        step = splitting.simplified(goal) or _with_values(goal, _limits_in(goal.fact.term), method)
        return noted(step, lambda: "Expand with bounded remainders: past a threshold, the leading terms decide.")
    return None


def tactics(goal: Goal) -> Iterator[Tactic]:
    """Those that come before the solver's own."""
    term = goal.fact.term
    if atoms := _limits_in(term):
        # A series that telescopes has a shorter proof than by its limit.
        yield from equations.evaluations(goal) if all(atom.head in PARTIAL for atom in atoms) else ()
        yield partial(_guess, partial(_with_values, _plain(goal), atoms, _with_constants))
    for atom in deep_atoms(term):
        if atom.head in _GAUSSIAN and _needs_density(goal, atom):
            yield partial(_by_equation, goal, atom, by_density)
            return
        if atom.head == "Binomial" and goal.fact.op != "=" and any(map(is_exponential, _varying(atom))):
            yield partial(_by_equation, goal, atom, _generating)
        if atom.head == "Integral" and _needs_primitive(atom):
            yield partial(_guess, partial(_by_equation, goal, atom, closed))
            return


def last_resorts(goal: Goal) -> Iterator[Tactic]:
    for atom in deep_atoms(goal.fact.term):
        if atom.head == "Integral" or (atom.head in _GAUSSIAN and len(layers(atom)) == 1 and _is_curved(atom)):
            yield partial(_guess, partial(_by_equation, goal, atom, by_density if atom.head in _GAUSSIAN else closed))
            break
    if goal.fact.op in (">=", ">") and goal.budget > 2:
        yield from (partial(_guess, each) for each in comparisons.of_integrands(goal))


def _varying(binder: Atom) -> list[Atom]:
    """The calls in its body that vary with its own variable."""
    return [atom for atom in deep_atoms(body_at(binder, as_term(_T))) if _T in atom.inside]


def _is_curved(binder: Atom) -> bool:
    return any(atom.head in ("step", "erf") or is_exponential(atom) for atom in _varying(binder))


def _needs_density(goal: Goal, binder: Atom) -> bool:
    """Stein's rule takes neither a function that may grow like exp(t^2) nor a jump away from 0."""
    return len(layers(binder)) == 1 and any(
        (is_exponential(atom) and not goal.context.show(ge(-atom.args[1].by_power(_T).get(2, ZERO))))
        or (atom.head == "step" and substitute(atom.args[0], {_T: ZERO}))
        for atom in _varying(binder)
    )


def _needs_primitive(binder: Atom) -> bool:
    """Whether its antiderivative is likely to have atan, asin or erf."""
    return any(
        atom.head in ("atan", "asin", "erf") or (atom.head == "pow" and any(2 in arg.by_power(_T) for arg in atom.args))
        for atom in _varying(binder)
    )


def _generating(goal: Goal, atom: Atom) -> Step:
    """The mean of an exponential of a Binomial variable."""
    body, (_, n, p) = body_at(atom, as_term(_T)), atom.args
    rates = {total(each.args[1] for each in atoms).by_power(_T).get(1) for atoms in split(body, is_exponential)}
    if len(rates) > 1 or (rate := rates.pop()) is None:
        raise Stuck
    return goal.deeper(eq(as_term(atom), body_at(atom, ZERO) * power(1 - p + p * exp(rate), n))).solve()


def _by_equation(goal: Goal, atom: Atom, find: Callable[[Goal, Atom], Step]) -> Step:
    return goal.rewritten(atom, find(goal, atom))


def _with_constants(goal: Goal) -> Step:
    """The limits that are left have no closed form."""
    atoms = _limits_in(goal.fact.term)
    if not atoms:
        return goal.solve()
    for tactic in comparisons.tactics(goal, atoms) if goal.fact.op in (">=", ">") else ():
        with suppress(Stuck, Disproved):
            return tactic()
    if goal.fact.op == "!=":
        for sign in (1, -1):
            with suppress(Stuck):
                return multiply("!=", [_with_constants(goal.instead(gt(sign * goal.fact.term)))], sign)
    if goal.fact.op != "=":
        raise Stuck
    return equal(goal.fact.term, ZERO, goal.context)


def _guess(tactic: Tactic) -> Step:
    try:
        return tactic()
    except Rejected:
        raise Stuck from None
