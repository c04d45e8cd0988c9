"""Instances of stored lemmas about numbers, at the atoms of a term."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from ...kernel.algebra.logic import ge
from ...kernel.algebra.polynomial import Atom, Term, as_term
from ...kernel.algebra.terms import BINDERS, only_atom
from ...kernel.evidence import Rejected
from ...kernel.identity.enclosure import bounds
from .library import lemmas_about
from .patterns import Values, match
from .steps import Step, infer
from .structure import is_inverse, ordered, variables_of

_MAX_ATOMS = 6


def _calls(term: Term) -> list[Atom]:
    """Those that vary. A factorial is 1/rgamma, and counts as that rgamma."""
    inner = (only_atom(atom.args[0]) if is_inverse(atom) else atom for atom in term.atoms)
    return ordered({atom for atom in inner if atom and atom.args and variables_of(as_term(atom))})


@lru_cache(maxsize=1_000)
def _shape(lemma: Step) -> tuple[list[Atom], list[Atom]]:
    """Its variables and the calls of its conclusion; none if it is not about numbers alone."""
    variables = variables_of(lemma.fact.term, *(fact.term for fact in lemma.sequent.assumptions))
    patterns = _calls(lemma.fact.term)
    if subjects := [atom for atom in patterns if atom.head not in ("pow", "log")]:
        patterns = subjects + [
            atom
            for atom in patterns
            if not set(variables) <= {*variables_of(*map(as_term, subjects))} and atom not in subjects
        ]
    scalar = all(x.head != "function" for x in variables) and all(
        atom.head == "Sum" or atom.head not in BINDERS for atom in patterns
    )
    return (variables, patterns) if scalar else ([], [])


def _matches(patterns: Sequence[Atom], atoms: Sequence[Atom], values: Values, count: int) -> Iterator[Values]:
    if len(values) == count:
        yield values
        return
    for place, pattern in enumerate(patterns):
        for atom in atoms:
            if (more := match(pattern, atom, values)) and len(more) > len(values):
                yield from _matches(patterns[place + 1 :], [a for a in atoms if a is not atom], more, count)


def instances(lemma: Step, atoms: Sequence[Atom]) -> Iterator[Step]:
    """Each in which the lemma's calls, matched with some of `atoms`, fix all its variables. Its guards stay assumed."""
    variables, patterns = _shape(lemma)
    for values in _matches(patterns, atoms, {}, len(variables)) if patterns else ():
        with suppress(Rejected):
            step = _instance(lemma, tuple((x, values[x]) for x in variables))
            if not step.sequent.evident:
                yield step


@lru_cache(maxsize=20_000)
def _instance(lemma: Step, values: tuple[tuple[Atom, Term], ...]) -> Step:
    return infer("instance", lemma, values)


def bounds_on(term: Term) -> list[Step]:
    """The stored inequalities about the atoms of `term`."""
    atoms = _calls(term)[:_MAX_ATOMS]
    heads = (head for atom in atoms for head in (atom.head, *["pow"] * (atom.head == "rgamma")))
    lemmas = dict.fromkeys(each.step for head in dict.fromkeys(heads) for each in lemmas_about(head, ">=", ">"))
    fitting = (lemma for lemma in lemmas if _is_about(lemma, atoms))
    return list(dict.fromkeys(step for lemma in fitting for step in instances(lemma, atoms)))


def _is_about(lemma: Step, atoms: Sequence[Atom]) -> bool:
    """A lemma that bounds a sequence by powers and logarithms is no bound on these."""
    subjects = {atom.head for atom in _shape(lemma)[1]} - {"pow", "log"}
    return subjects <= {atom.head for atom in atoms}


@lru_cache(maxsize=5_000)
def closed_bounds(atom: Atom) -> list[Step]:
    """A call with no variable lies between two numerals that differ in the ninth digit."""
    with suppress(Rejected):
        enclosure = bounds(term := as_term(atom), {}, 48)
        unit = Fraction(2) ** (int(enclosure.size()).bit_length() - 30)
        ends = ge(term, enclosure.low // unit * unit), ge(-(-enclosure.high // unit) * unit, term)
        return [infer("enclose", fact, [], 48, [0]) for fact in ends]
    return []
