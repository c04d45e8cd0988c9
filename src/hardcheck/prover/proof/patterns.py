"""First-order matching: the values of a pattern's variables that make it a given atom."""

from collections.abc import Mapping
from itertools import product

from ...kernel.algebra.polynomial import Atom, Term, as_term
from ...kernel.algebra.terms import BINDERS, has_sort, only_atom, substitute
from .structure import deep_atoms, ordered, slope, variables_of

Values = Mapping[Atom, Term]
_MAX_GUESSED = 2


def match(pattern: Atom, atom: Atom, values: Values) -> Values | None:
    """`values`, and more. An argument is solved for a variable in which it is linear, or is a call and matched."""
    if pattern.head != atom.head or len(pattern.args) != len(atom.args):
        return None
    found, pending = values, list(zip(pattern.args, atom.args, strict=True))[pattern.head in BINDERS :]
    while pending:
        pending.sort(key=lambda pair: len(_free(pair[0], found)))
        own, wanted = pending.pop(0)
        free = _free(own, found)
        if len(free) == 1 and (rate := slope(own, free[0])):
            found = {**found, free[0]: (wanted - substitute(own - rate * as_term(free[0]), found)) / rate}
        elif free and (inner := only_atom(own)) and (other := only_atom(wanted)):
            found = match(inner, other, found) or found
    # A variable that only a body has is one of the arguments or variables of the other body.
    free, closed = _free(as_term(pattern), found), {*deep_atoms(as_term(atom))}
    parts = (each for call in ordered(atom.inside) for each in call.args if each.atoms <= closed) if free else ()
    guesses = (
        product(dict.fromkeys((*parts, *map(as_term, variables_of(as_term(atom))))), repeat=len(free))
        if len(free) <= _MAX_GUESSED * (atom.head in BINDERS)
        else ()
    )
    for trial in ({**found, **dict(zip(free, guess, strict=True))} for guess in guesses):
        if all(has_sort(value, x.head) for x, value in trial.items()) and substitute(
            as_term(pattern), trial
        ) == as_term(atom):
            return trial
    return None


def _free(term: Term, values: Values) -> list[Atom]:
    return [x for x in variables_of(term) if x not in values]
