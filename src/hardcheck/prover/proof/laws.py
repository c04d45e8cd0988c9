"""A rewriting rule that grows by data: the stored lemmas that each function's entry names, from left to right."""

from ...functions.table import ENTRIES
from ...kernel.algebra.polynomial import Atom, as_term
from ...kernel.functions import TABLE
from .discrete import MAX_SHIFT
from .library import Lemma, find
from .rewriter import Atoms, Rewriter, Rewrites
from .steps import Step
from .structure import monomials, offset, ordered, variables_of

_NAMES = {name: entry.lemmas.split() for name, entry in ENTRIES.items() if entry.lemmas}
# The functions that are known mainly by their derivatives.
PRIMITIVES = [name for name in _NAMES if TABLE[name].derivative]


def stored(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    for atom in atoms:
        heads = dict.fromkeys(each.head for each in ordered({atom, *atom.inside}) if each.head in _NAMES)
        for law in filter(None, (find(name) for head in heads for name in _NAMES[head])):
            if (equation := law.at(atom)) and (step := _applied(rewriter, law, equation, atom, atoms)):
                yield atom, step
                break


def equations_for(atom: Atom) -> list[Step]:
    """The laws of its entry that fit a call, with their guards."""
    return [step for law in filter(None, map(find, _NAMES.get(atom.head, ()))) if (step := law.at(atom))]


def is_sum(equation: Step, atom: Atom) -> bool:
    return any(each.head == "Sum" and each is not atom for each in equation.fact.term.atoms)


def is_recurrence(equation: Step, atom: Atom) -> bool:
    others = (each for each in equation.fact.term.atoms if each.head == atom.head)
    return any((offset(atom.args[0], each.args[0]) or 0) > 0 for each in others)


def _applied(rewriter: Rewriter, law: Lemma, equation: Step, atom: Atom, atoms: Atoms) -> Step | None:
    """The equation with its guards shown, if it leads towards a normal form."""
    (pattern,), first = law.left.atoms, atom.args[0]
    variables = {*map(as_term, variables_of(law.left))}
    if -pattern.args[0] in variables:
        # A symmetry makes the leading coefficient positive.
        return rewriter.discharge(equation) if first and monomials(first)[0][0] < 0 else None
    if is_sum(equation, atom):
        return rewriter.discharge(equation) if first.value in range(MAX_SHIFT) else None
    if is_recurrence(equation, atom):
        # It goes down from a numeral, or to the lowest of its kind.
        gaps = (offset(first, other.args[0]) or 0 for other in atoms if other.head == atom.head)
        wanted = first.value in range(MAX_SHIFT) or any(0 < gap <= MAX_SHIFT for gap in gaps)
        return rewriter.discharge(equation) if wanted else None
    # A special value is a reason to split cases. A law that holds only in a range is not.
    general = len(variables.intersection(pattern.args)) == len(pattern.args)
    return rewriter.context.discharge(equation) if general else rewriter.discharge(equation)
