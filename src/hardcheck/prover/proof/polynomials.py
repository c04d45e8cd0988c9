"""Rewriting rules for the polynomial families. Each class ends with two neighbouring degrees at one parameter."""

from collections.abc import Hashable

from ...kernel.algebra.logic import ge, gt
from ...kernel.algebra.polynomial import ZERO, Atom, Term
from ...kernel.algebra.terms import FAMILIES, is_integer
from .discrete import MAX_SHIFT
from .library import lemma
from .rewriter import Atoms, Rewriter, Rewrites, classes
from .structure import constant_of, offset, residue

HEADS = (*FAMILIES, "krawtchouk")
# The step by which lemmas move a family's parameters.
_PARAMETER_STEP = {"zonal": 2, "krawtchouk": -1}


def parameters(atom: Atom) -> tuple[Term, ...]:
    return atom.args[1:] if atom.head == "krawtchouk" else atom.args[3:]


def _order(atom: Atom) -> Term:
    return ZERO if atom.head == "krawtchouk" else atom.args[2]


def values_of(atom: Atom) -> dict[str, Term]:
    """The atom's arguments, by their names in the table and the library."""
    return dict(zip("nab" if atom.head == "krawtchouk" else "nxmab", atom.args, strict=False))


def _families(atoms: Atoms) -> list[Atom]:
    return [atom for atom in atoms if atom.head in HEADS and is_integer(atom.args[0]) and is_integer(_order(atom))]


def kind(atom: Atom) -> Hashable:
    """What the atoms that can be written by one another have in common."""
    step = abs(_PARAMETER_STEP.get(atom.head, 1))
    argument = () if atom.head == "krawtchouk" else atom.args[1:3]
    return residue(atom.args[0]), argument, tuple(residue(each, step) for each in parameters(atom))


def definitions(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    for atom in _families(atoms):
        degree = atom.args[0]
        if degree.value in range(MAX_SHIFT) or rewriter.context.show(gt(-degree)):
            yield atom, rewriter.use(atom.head, **values_of(atom))


def derivatives(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    found = [atom for atom in _families(atoms) if _order(atom)]
    for atom in found:
        order = _order(atom)
        lower = any(other.head == atom.head and (offset(order, _order(other)) or 0) > 0 for other in found)
        if gt(order).evident or lower:
            yield atom, rewriter.use(lemma(f"{atom.head}-derivative"), **values_of(atom))
        else:
            yield atom, rewriter.use(lemma(f"{atom.head}-higher-derivative"), **values_of(atom))


def conversions(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    """Beside a zonal polynomial, a Gegenbauer polynomial of a positive parameter becomes one too."""
    if any(atom.head == "zonal" for atom in atoms):
        for atom in _families(atoms):
            if atom.head == "gegenbauer" and not _order(atom) and rewriter.context.show(gt(atom.args[3])):
                yield atom, rewriter.use(lemma("gegenbauer-zonal"), **values_of(atom))


def contiguity(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    """Move parameters in the direction that does not divide by a polynomial in x."""
    for group in classes((atom for atom in _families(atoms) if not _order(atom)), HEADS, kind):
        head = group[0].head
        step = _PARAMETER_STEP.get(head, 1)
        for place, name in enumerate("ab"[: len(parameters(group[0]))]):
            heights = {atom: constant_of(parameters(atom)[place]) / step for atom in group}
            lowest = min(heights.values())
            if 0 < max(heights.values()) - lowest <= MAX_SHIFT:
                for atom in group:
                    if heights[atom] == lowest:
                        yield atom, rewriter.use(lemma(f"{head}-shift-{name}"), **values_of(atom))
                break


def recurrences(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    plain = (atom for atom in _families(atoms) if not _order(atom))
    for group in classes(plain, HEADS, lambda atom: (residue(atom.args[0]), atom.args[1:])):
        group.sort(key=lambda atom: constant_of(atom.args[0]))
        top = group[-1]
        if ge(top.args[0] - group[0].args[0], 2).evident:
            yield top, rewriter.use(lemma(f"{top.head}-recurrence"), **values_of(top))
