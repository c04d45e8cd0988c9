"""Rewriting rules for factorials, sequences, short sums, and the atoms of piecewise functions."""

from ...kernel.algebra.logic import ge, gt
from ...kernel.algebra.polynomial import ZERO, Atom, Term, as_term
from ...kernel.algebra.terms import body_at, is_integer, only_atom, rgamma, variable
from .context import Context
from .rewriter import Atoms, Rewriter, Rewrites, classes, replace_inside
from .steps import Step, infer, instance
from .structure import HALF, constant_of, deep_atoms, fresh, is_exponential, is_linear, offset, ordered, residue

# The most steps between two atoms that are written one by the other.
MAX_SHIFT = 300
# How near a guard must be to holding for its exceptions to be treated one by one.
NEAR = 4


def piecewise_value(context: Context, atom: Atom) -> Step | None:
    """`atom - value = 0`, for a step or a floor whose value the context fixes."""
    if atom.head == "step":
        return context.use("step-one", u=atom.args[0]) or context.use("step-zero", u=atom.args[0])
    if atom.head == "floor":
        (argument,) = atom.args
        parts = (argument, argument - constant_of(argument) % 1)
        for whole in (*filter(is_integer, parts), ZERO, as_term(-1)):
            if step := context.use("floor-value", u=argument, n=whole):
                return step
    return None


def pieces(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    for atom in atoms:
        if any(each.head in ("step", "floor") for each in (atom, *atom.inside)):
            for inner in deep_atoms(as_term(atom)):
                if value := piecewise_value(rewriter.context, inner):
                    yield atom, replace_inside(as_term(atom), inner, value)
                    break


def equations(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    """Use each equation of the context to eliminate its most complex atom."""
    for fact in rewriter.context.facts:
        if fact.op == "=" and fact.term.atoms:
            atom = ordered(fact.term.atoms)[-1]
            if atoms.get(atom, 0) >= max(fact.term.by_power(atom)):
                yield atom, rewriter.context.show(fact)


def vanishing(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    for atom in atoms:
        if atom.head == "rgamma" and is_integer(atom.args[0]):
            yield atom, rewriter.context.use("rgamma-zero", n=atom.args[0])


def nearly_vanishing(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    """Ask for the few cases in which a 1/gamma is not 0."""
    for atom in atoms:
        if atom.head == "rgamma" and is_integer(atom.args[0]) and rewriter.context.show(ge(NEAR, atom.args[0])):
            rewriter.holds(ge(atom.args[0], 1))
    yield from ()


def sums(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    """Write out short sums and products, and write those that differ in a few last terms by the shortest."""
    finite = [atom for atom in atoms if atom.head in ("Sum", "Product") and all(map(is_integer, atom.args[1:]))]
    for group in classes(finite, ["Sum", "Product"], lambda atom: (*atom.args[:2], residue(atom.args[2]))):
        shortest = min(constant_of(atom.args[2]) for atom in group)
        for atom in group:
            _, lower, upper = atom.args
            length = offset(upper, lower)
            if empty := rewriter.context.discharge(infer("empty", atom)):
                yield atom, empty
            elif 0 < constant_of(upper) - shortest <= MAX_SHIFT or (length is not None and length <= MAX_SHIFT):
                yield atom, rewriter.discharge(infer("last", atom))


def is_gaussian_kernel(atom: Atom) -> bool:
    """Whether the table may have the Gaussian integral of this atom."""
    return atom.head in ("sin", "cos") or is_exponential(atom)


def gaussian_integrals(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    for atom in atoms:
        if atom.head in ("Normal", "Tail"):
            x = fresh(variable("real", "x"), as_term(atom))
            body = only_atom(body_at(atom, as_term(x)))
            if body and is_gaussian_kernel(body):
                parts = body.args[-1].by_power(x)
                law = f"gaussian-{'tail' if atom.head == 'Tail' else 'integral' if body.head == 'pow' else body.head}"
                step = rewriter.use(law, a=-parts.get(2, ZERO), b=parts.get(1, ZERO))
                yield atom, step if step and atom in step.fact.term.atoms else None


def rising_factorials(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    """As quotients of gamma functions where these have no pole, and otherwise by the factors that they share."""
    whole = [atom for atom in atoms if atom.head == "rf" and is_integer(atom.args[1])]
    for group in classes(whole, ["rf"], lambda atom: tuple(map(residue, atom.args))):
        end = min((atom.args[0] + atom.args[1] for atom in group), key=constant_of)
        if _has_no_pole(rewriter, end, min((atom.args[1] for atom in group), key=constant_of)):
            for atom in group:
                step = instance("rf-gamma", a=atom.args[0], n=atom.args[1])
                yield atom, step if rewriter.generic else rewriter.context.discharge(step)
            continue
        start = max((atom.args[0] for atom in group), key=constant_of)
        for atom in group:
            a, n = atom.args
            if a != start or a + n != end:
                yield atom, rewriter.use("rf-first" if a != start else "rf-last", a=a, n=n)


def _has_no_pole(rewriter: Rewriter, end: Term, length: Term) -> bool:
    """Whether end > 0. If that fails in a few cases only, ask for them to be set apart."""
    context = rewriter.context
    if context.show(gt(end)):
        return True
    if context.show(ge(-end)):
        return False
    if is_linear(end) and is_integer(end):
        return bool(context.show(gt(end + NEAR)) and rewriter.holds(gt(end)))
    if context.show(gt(length + NEAR)) and context.assuming(ge(length, NEAR)).show(gt(end)):
        least = next(least for least in range(-NEAR, NEAR + 1) if context.assuming(ge(length, least)).show(gt(end)))
        return bool(rewriter.holds(ge(length, least)))
    return False


def gammas(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    """Move each 1/gamma up to the highest argument of its kind, which needs no division."""
    for group in classes(atoms, ["rgamma"], lambda atom: residue(atom.args[0])):
        group.sort(key=lambda atom: constant_of(atom.args[0]))
        lowest, highest = group[0].args[0], group[-1].args[0]
        if highest.value is not None and residue(highest).value == HALF:
            if 1 < highest.value <= MAX_SHIFT:
                yield group[-1], instance("rgamma-step", u=highest - 1)
                continue
            if lowest.value == HALF:
                yield group[0], instance("rgamma-half")
            highest = as_term(HALF)
        distance = offset(highest, lowest) or 0
        for u in (lowest + shift for shift in range(distance if distance <= MAX_SHIFT else 0)):
            yield from ((atom, instance("rgamma-step", u=u)) for atom in rgamma(u).atoms)


def sequences(rewriter: Rewriter, atoms: Atoms) -> Rewrites:
    """Move each sequence down to the lowest indices of its kind."""
    for atom in atoms:
        if atom.head == "harmonic_dim" and is_integer(atom.args[0]):
            yield atom, instance("harmonic_dim", n=atom.args[0], a=atom.args[1])
    heads = ("factorial2", "fibonacci", "lucas", "harmonic")
    whole = [atom for atom in atoms if atom.head in heads and is_integer(atom.args[0])]
    for group in classes(whole, heads, lambda atom: residue(atom.args[0], 2 if atom.head == "factorial2" else 1)):
        head, lowest = group[0].head, min(constant_of(atom.args[0]) for atom in group)
        reach = 1 if head == "harmonic" else 2
        for atom in sorted(group, key=lambda atom: -constant_of(atom.args[0])):
            (n,) = atom.args
            if head == "factorial2" and n.value in (-1, 0):
                yield atom, instance("factorial2-empty", n=n)
            elif head != "factorial2" and n.value in range(reach):
                yield atom, instance(f"{head}-{n.value}")
            elif reach <= constant_of(n) - lowest <= MAX_SHIFT or n.value in range(MAX_SHIFT):
                yield atom, rewriter.use(f"{head}-step", n=n)
