"""Fill a pool. What holds at each index of a range is gathered in a pool of its own, and summed."""

from __future__ import annotations

from collections.abc import Collection
from itertools import permutations

from ....kernel.algebra.logic import ge
from ....kernel.algebra.polynomial import Term, as_term, product, total
from ....kernel.algebra.terms import (
    BINDERS,
    apply,
    bind,
    body_at,
    is_integer,
    sort_of,
    substitute,
    variable,
)
from ..library import lemma
from ..steps import cut, infer, instance
from ..structure import offset, ordered, slope
from . import linearity
from .geometry import of_forms, of_overlaps
from .instances import instantiate, of_terms
from .known import Known, function_of, grouped, is_object, of_monomial
from .linearity import Range
from .networks import Node
from .pool import Pool
from .products import multiply, of_bounds, of_numbers, of_squares
from .summands import bodies_of, nodes_of
from .universals import Slot, arguments


def grow(pool: Pool, depth: int) -> Pool:
    """`depth` is how many sums, one inside the other, are looked into."""
    # The normal form of a hypothesis may have lost a point, as that of grad(f, x) = 0 has.
    for slot, argument in arguments(*(fact.term for fact in pool.place.theory.given)) if not pool.outer else ():
        if not is_integer(argument):
            pool.sight.setdefault(slot, {})[pool.place.normal(argument).value] = None
    if not pool.outer:
        of_bounds(pool, seen=True)
    pool.first = list(pool.monomials)
    for _ in range(2 if pool.effort else 1):
        instantiate(pool, pool.laws)
    if depth:
        _recut(pool)
        for over in _ranges(pool):
            _sum_over(pool, over, depth - 1)
        instantiate(pool, [law for law in pool.laws if pool.effort or len(law.variables) == 1])
    of_terms(pool)
    if pool.effort and not pool.outer:
        of_overlaps(pool)
    of_numbers(pool)
    of_forms(pool)
    multiply(pool)
    if pool.effort and not pool.outer:
        of_squares(pool)
    return pool


def _recut(pool: Pool) -> None:
    """Cut a sum at a limit of another with the same terms, and turn round one that runs backwards."""
    sums = [atom for atom in pool.atoms if atom.head == "Sum" and Range.of(atom).is_linear]
    for atom in sums:
        cuts = dict.fromkeys(end for x in sums if x.args[0] == atom.args[0] for end in (x.args[1] - 1, x.args[2]))
        (_, lower, upper), inner = atom.args, pool.place.inside(Range.of(atom))
        for end in (end for end in cuts if offset(end, lower) is None and offset(end, upper) is None):
            if step := pool.place.context.discharge(infer("split", atom, end)):
                pool.add(Known.by(step))
        backwards = (each for _, each in arguments(inner.body(atom)) if slope(each, inner.index) == -1)
        if (first := next(backwards, None)) and is_integer(first) and (law := lemma("sum-reversed")):
            c = first + as_term(inner.index)
            a = function_of([inner.index], substitute(inner.body(atom), {inner.index: first}))
            pool.add(Known.by(instance(law, a=a, c=c, lo=lower, hi=upper)))


def _ranges(pool: Pool) -> list[Range]:
    """Those of the sums in sight, and those of the hypotheses that a sum or a recurrence could reach."""
    slots = {slot for law in pool.laws for x in law.variables if x.head == "integer" for slot, _ in law.triggers[x]}
    graphs = [nodes for atom in pool.atoms if (nodes := nodes_of(atom))]
    summed = [node.over for nodes in graphs for node in nodes if not _is_bare(nodes[0], node, slots)]
    sums = (atom for term in (*pool.written, *map(as_term, pool.atoms)) for atom in ordered(term.atoms))
    outermost = dict.fromkeys(Range.of(atom) for atom in sums if atom.head == "Sum")
    summed += [over for over, other in permutations(outermost, 2) if _is_near(over, other)]
    laws = [*pool.laws, *(rule.law for rule in pool.place.theory.rules if rule.time)] if not pool.outer else []
    ruled = [over for law in laws for x in law.variables[:1] if x.head == "integer" and (over := law.range_of(x))]
    return [over for over in dict.fromkeys((*ruled, *summed)) if over.is_linear and over.head == "Sum"]


def _sum_over(pool: Pool, over: Range, depth: int) -> None:
    place, inner = pool.place, pool.place.inside(over)
    deeper, k = Pool(inner, pool.laws, pool.functions, pool.effort, pool), inner.index
    for atom in pool.atoms:
        near = atom.head == "Sum" and Range.of(atom) != over and _is_near(Range.of(atom), over)
        if near and (step := place.context.discharge(linearity.moved(k, inner.body(atom), Range.of(atom), over))):
            pool.add(Known.by(step))
    for term in pool.written:
        for atom in (atom for atom in ordered(term.atoms) if atom.head == "Sum" and Range.of(atom) == over):
            deeper.written.append(inner.body(atom))
    for term in (*pool.targets, *(each.term for each in pool.facts.values())):
        bodies = [
            weight * body
            for monomial, weight in grouped(term).items()
            for atom in ordered(set(monomial))
            for body in bodies_of(inner, atom, of_monomial(monomial))
        ]
        for body in bodies:
            deeper.see(body)
        if term in pool.targets and bodies:
            deeper.targets.append(inner.normal(total(bodies)).value)
    telescoped = _telescope(pool, deeper)
    grow(deeper, depth)
    if not telescoped:
        _telescope(pool, deeper)
    for known in deeper.facts.values():
        if known.fact.op != "!=" and known.term.mentions([k]):
            pool.add(inner.summed(place, known), seen=known in deeper.given, given=known in deeper.given)


def _telescope(pool: Pool, deeper: Pool) -> bool:
    """Where the index is shifted, each monomial in sight may be a state whose rises add up."""
    inner, k = deeper.place, as_term(deeper.place.index)
    lower, upper = inner.over.args
    shifts = {shift for seen in deeper.sight.values() for each in seen if (shift := offset(each, k)) is not None}
    recurrences = [rule.law for rule in inner.theory.rules if rule.time and rule.law.range_of(rule.time) == inner.over]
    for law in (
        *recurrences,
        *(law for law in pool.laws if len(law.variables) == 1 and law.range_of(law.variables[0]) == inner.over),
    ):
        t = as_term(law.variables[0])
        shifts |= {shift for _, each in arguments(law.body.term) if (shift := offset(each, t)) is not None}
    if len(shifts) < 2 or not (long := pool.place.context.show(ge(upper + 1, lower))):
        return False
    states = [
        retimed(of_monomial(monomial), end + shift, k + shift)
        for monomial in (pool.monomials if pool.effort else pool.first)
        if not any(node.over == inner.over for atom in monomial for node in nodes_of(atom))
        for end in (lower, upper + 1)
        for shift in range(min(shifts), max(shifts))
    ]
    for monomial in list(deeper.monomials):
        state = of_monomial(monomial)
        own = {shift for _, each in arguments(state) if (shift := offset(each, k)) is not None}
        states += [state] * (bool(own) and max(own) < max(shifts))
        states += [substitute(state, {inner.index: k - 1})] * (bool(own) and min(own) > min(shifts))
    states = [state for state in dict.fromkeys(states) if state.mentions([inner.index])]
    if pool.effort and any(part.mentions(upper.atoms) for term in pool.targets for part in grouped(term).values()):
        states += [k * state for state in states if any(each.head == "apply" for each in state.atoms)]
    for state in states:
        deeper.aim(substitute(state, {inner.index: k + 1}) - state)
        step = linearity.telescoped(inner.over, inner.index, state)
        pool.add(Known.by(cut(step, [long])))
    return True


def _is_near(one: Range, other: Range) -> bool:
    gaps = [offset(a, b) for a, b in zip(one.args, other.args, strict=True)]
    return all(gap is not None and abs(gap) <= 2 for gap in gaps)


def _is_bare(root: Node, node: Node, slots: Collection[Slot]) -> bool:
    """Whether the index only picks entries of vectors of which no law speaks, so there is nothing to say of one."""
    index, factors = as_term(node.index), root.touching(node)
    others = [each.index for each in root.nodes if each is not node]
    mentions = [(slot, each) for slot, each in arguments(*map(as_term, factors)) if each.mentions([node.index])]
    entries = all(each.head == "apply" for each in factors)
    linked = any(as_term(other) in each.args[1:] for each in factors for other in others)
    plain = all(each == index and slot not in slots for slot, each in mentions)
    return entries and plain and len(factors) <= 2 and not linked


def retimed(term: Term, old: Term, new: Term, depth: int = 0) -> Term:
    """With `new` for each first argument of a function that is `old`."""
    values = {}
    for atom in filter(is_object, term.atoms):
        if atom.head in BINDERS:
            x = variable(sort_of(atom.head), f"%r{depth}")
            values[atom] = bind(atom.head, x, retimed(body_at(atom, as_term(x)), old, new, depth + 1), *atom.args[1:])
        else:
            args = [retimed(argument, old, new, depth) for argument in atom.args]
            values[atom] = apply(
                atom.head, *(new if at == 1 and atom.head == "apply" and x == old else x for at, x in enumerate(args))
            )
    return (
        total(product(values.get(atom, as_term(atom)) for atom in atoms) * c for atoms, c in term.coefficients.items())
        / term.denominator
    )
