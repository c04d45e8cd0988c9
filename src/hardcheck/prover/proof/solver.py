"""The order in which tactics are tried. Each package of tactics is imported by the first goal that may be its own."""

from collections.abc import Iterator
from functools import partial

from ...kernel.algebra.logic import ge
from ...kernel.algebra.polynomial import Atom, Term
from ...kernel.algebra.terms import ALL, BINDERS
from . import clock, equations, inequalities, pieces, quantifiers, specials, splitting
from .context import Stuck, Undecided
from .goals import Disproved, Goal, Tactic, narrow
from .induction import Descent, unbounded
from .normalform import Reduction, prove_zero
from .steps import Step, cut, infer, instance
from .structure import deep_atoms, is_linear, is_root, offset

_MAX_FACTS = 40
_MANY_ATOMS = 8
_MAX_ENUMERATED = 60
_OBJECTS = {"apply", "Sup", "Mean", "Finite", "Isotropic"}
_ANALYTIC = BINDERS.keys() - {"Sum", "Product"}


def solve(goal: Goal) -> Step:
    """A proof of the goal from its context. Raises Stuck, Disproved or OutOfTime."""
    clock.check()
    search, place = goal.search, (goal.fact, goal.context)
    if place not in search.proved:
        if search.failed.get(place, -1) >= goal.budget or len(goal.context.facts) > _MAX_FACTS:
            raise Stuck
        try:
            search.proved[place] = _solve(goal)
        except (Stuck, Disproved) as failure:
            goal.note_stuck()
            search.failed[place] = goal.budget
            # That a side condition was false in a subgoal does not make it so for the caller.
            raise (failure if isinstance(failure, Disproved) else Stuck()) from None
    return search.proved[place]


def _heads(*terms: Term) -> set[str]:
    return {each.head for term in terms for atom in term.atoms for each in (atom, *atom.inside)}


def _solve(goal: Goal) -> Step:
    if _heads(*goal.terms) & _OBJECTS:
        from .means import tactic as means
        from .objects import tactics as objects

        if means.applies(goal):
            return means.prove(goal)
        if objects.concerns(goal):
            try:
                return objects.prove(goal)
            except Stuck:
                if not objects.is_theirs_too(goal):
                    raise
    if goal.context.absurdity:
        return infer("absurd", goal.context.absurdity, goal.fact)
    if goal.fact.op == ">=" and len(goal.fact.term.atoms) > _MANY_ATOMS:
        from .analysis.squares import by_binomials

        if step := by_binomials(goal.fact):
            return step
    quick = goal.fact.op != "=" or len(goal.fact.term.atoms) < 4 or goal.fact in goal.context.facts
    if quick and (step := goal.context.show(goal.fact)):
        return step
    if ALL["real"] in _heads(goal.fact.term):
        from .limits.tactics import asymptotic

        try:
            if step := asymptotic(goal):
                return step
        except Undecided as undecided:
            return _split(goal, undecided)
    if quantifiers.universal(goal.fact):
        return quantifiers.introduce(goal)
    if goal.hints.recurrence and goal.fact.op == "=":
        return equations.by_script(goal)
    if goal.hints.moves and goal.fact.op == "=":
        return equations.by_descent(goal, Descent(dict(goal.hints.moves)))
    try:
        if step := pieces.settle(goal) or splitting.simplified(goal) or _by_normal_form(goal):
            return step
    except Undecided as undecided:
        return _split(goal, undecided)
    for tactic in _tactics(goal) if goal.budget > 0 else ():
        try:
            return tactic()
        except Stuck:
            continue
        except Undecided as undecided:
            return _split(goal, undecided)
    raise Stuck


def _split(goal: Goal, undecided: Undecided) -> Step:
    if undecided.fact in goal.context.facts or undecided.fact.negated() in goal.context.facts:
        raise Stuck
    return goal.cases(undecided.fact)


def _by_normal_form(goal: Goal) -> Step | None:
    if goal.fact.op != "=":
        if goal.fact.term.value is not None and all(is_linear(fact.term) for fact in goal.context.facts):
            raise Disproved
        return inequalities.by_normal_form(goal)
    try:
        result = prove_zero(goal.fact.term, goal.context)
    except Undecided:
        # Cases that would only tidy the terms beside a sum of symbolic length can wait until the sum is gone.
        if goal.budget > 0 and any(map(_is_open, goal.fact.term.atoms)):
            return None
        raise
    if not isinstance(result, Reduction):
        return result
    simple = all(is_linear(fact.term) and fact.op != "=" for fact in goal.context.facts)
    if simple and not result.atoms and not narrow(goal.context, _MAX_ENUMERATED):
        raise Disproved
    return None


def _is_open(atom: Atom) -> bool:
    """Whether normal forms leave this atom as it is, because it is an integral or a sum of symbolic length."""
    return atom.head in BINDERS and atom.head != "Product" and (atom.head != "Sum" or offset(*atom.args[1:]) is None)


def _from_both_sides(goal: Goal) -> Step:
    term = goal.fact.term
    return cut(instance("antisymmetry", u=term), [goal.deeper(ge(side)).solve() for side in (term, -term)])


def _tactics(goal: Goal) -> Iterator[Tactic]:
    if analytic := _heads(goal.fact.term) & _ANALYTIC:
        from .limits import tactics as limits

        yield from limits.tactics(goal)
    yield from splitting.radicands(goal)
    yield from splitting.kinks(goal)
    yield from splitting.alignments(goal)
    if question := unbounded(goal):
        yield partial(goal.cases, question)
        return
    yield from specials.triangles(goal) if goal.fact.op == ">=" else ()
    yield from (equations if goal.fact.op == "=" else inequalities).tactics(goal)
    yield from specials.equation(goal) if goal.fact.op == "=" else ()
    yield from limits.last_resorts(goal) if analytic else ()
    yield from splitting.last_resorts(goal)
    if goal.fact.op == "=" and all(is_root(atom) or not atom.args for atom in deep_atoms(goal.fact.term)):
        yield partial(_from_both_sides, goal)
    if question := narrow(goal.context, _MAX_ENUMERATED):
        yield partial(goal.cases, question)
