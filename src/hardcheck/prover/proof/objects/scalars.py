"""Hand a goal to the search among numbers, with a variable for each sum and each value of a function."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from ....kernel.algebra.logic import Fact
from ....kernel.algebra.polynomial import Atom, Term, as_term
from ....kernel.algebra.terms import BINDERS, only_atom, substitute, variable
from ..analysis import engine
from ..context import Stuck
from ..goals import Goal, Hints, shifted
from ..rewriter import replace_inside
from ..steps import Step, cut, infer
from ..structure import ordered, slope
from .known import Equal, Known, is_object, is_plain
from .multipliers import looks_true
from .normal import Place

_MAX_FACTS = 24
_ALLOWANCE = 40


def unknowns(*terms: Term) -> Iterator[Atom]:
    """The outermost sums and values of functions."""
    for atom in (atom for term in terms for atom in ordered(term.atoms) if is_object(atom)):
        whole = atom.head == "floor" and (inner := only_atom(atom.args[0])) and inner.head == "apply"
        yield from [atom] if whole or atom.head in (*BINDERS, "apply", "inverse", "entry") else unknowns(*atom.args)


def _relevant(term: Term, facts: Sequence[Known]) -> list[Known]:
    """Those that share an unknown with the term, or with one that does; the nearest first."""
    own = {each: {*unknowns(each.term)} for each in facts}
    reached, chosen = {*unknowns(term)} or {atom for atoms in own.values() for atom in atoms}, dict[Known, None]()
    while more := [each for each in facts if each not in chosen and own[each] & reached]:
        chosen.update(dict.fromkeys(sorted(more, key=lambda each: len(own[each] - reached))))
        reached = reached.union(*(own[each] for each in more))
    return list(chosen)[:_MAX_FACTS]


def _generalised(goal: Goal, facts: Sequence[Known], coordinates: Sequence[Term] = ()) -> Step:
    """`goal` has only the facts on parameters in its context.

    Each of `coordinates` that is a combination of unknowns becomes a variable itself, in place of one of these.
    """
    facts = _relevant(goal.fact.term, facts)
    atoms = dict.fromkeys(unknowns(goal.fact.term, *(each.term for each in facts)))
    names = {atom: variable("integer" if atom.head == "floor" else "real", f"%v{at}") for at, atom in enumerate(atoms)}
    forward, back = {atom: as_term(x) for atom, x in names.items()}, {x: as_term(atom) for atom, x in names.items()}
    free = {x for x in back if x.head == "real"}
    for coordinate in (each for each in coordinates if each.atoms and {*unknowns(each)} <= atoms.keys()):
        there = substitute(coordinate, forward)
        if x := next((x for x in ordered(there.atoms & free) if slope(there, x)), None):
            free.remove(x)
            value = {x: as_term(x) + (as_term(x) - there) / (slope(there, x) or 1)}
            forward, back[x] = {atom: substitute(term, value) for atom, term in forward.items()}, coordinate
    general = replace(goal, fact=goal.fact.at(forward), hints=Hints()).assuming(*(x.fact.at(forward) for x in facts))
    if not is_plain(general.fact.term) or not looks_true(general.context, general.fact):
        raise Stuck
    proof = general.context.show(general.fact)
    if not proof:
        simple = general.fact.op in (">=", ">") and len(atoms) > 2
        proof = engine.prove(general, _ALLOWANCE) if simple else replace(general, budget=min(goal.budget, 3)).solve()
    step = infer("instance", proof, list(back.items()))
    return cut(step, (each.step for each in facts if each.fact in step.sequent.assumptions))


def among_numbers(
    goal: Goal, facts: Sequence[Known], coordinates: Sequence[Term], place: Place, written: Mapping[Atom, Term]
) -> Step:
    """A norm keeps its square unexpanded, so put the normal form of that in its place first."""
    values = {atom: value for atom, value in written.items() if value != as_term(atom)}

    def expand(term: Term) -> Equal:
        same = Equal.same(term)
        for atom in values:
            if same.value.mentions([atom]):
                before = same.value
                after = substitute(before, {atom: values[atom]})
                same = same.then(Equal(before, after, partial(_inside, before, atom, place)))
        return same

    whole = expand(goal.fact.term)
    step = _generalised(
        goal.instead(Fact(goal.fact.op, whole.value)), [each.through(expand(each.term)) for each in facts], coordinates
    )
    return shifted(goal.fact, step, whole.step)


def _inside(term: Term, atom: Atom, place: Place) -> Step:
    return replace_inside(term, atom, place.normal(as_term(atom)).step)
