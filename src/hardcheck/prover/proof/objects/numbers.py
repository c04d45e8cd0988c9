"""What is known of the steps, roots, logarithms and quotients whose arguments have function variables."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

from ....kernel.algebra.logic import ge, gt
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, as_term
from ....kernel.algebra.terms import E, inverse, only_atom, step, variable
from ..library import lemma
from ..steps import Step, assume, combine, cut, infer, instance
from ..structure import HALF, is_root, ordered
from .known import Known, added, is_object, is_plain
from .multipliers import quotient
from .normal import Place


@cache
def _of_step() -> list[Step]:
    """relu(u) >= 0, relu(u) >= u, and that a step lies between 0 and 1."""
    u = as_term(variable("real", "u"))
    s, one, zero, above, below = (
        step(u),
        instance("step-one"),
        instance("step-zero"),
        assume(ge(u)),
        assume(ge(u).negated()),
    )
    cases = (
        (u * s, [(u, one), (ONE, above)], [(u, zero)]),
        (u * s - u, [(u, one)], [(u, zero), (ONE, below)]),
        (s, [(ONE, one)], [(ONE, zero)]),
        (1 - s, [(-ONE, one)], [(-ONE, zero)]),
    )
    return [infer("cases", ge(u), combine(ge(term), *yes), combine(ge(term), *no)) for term, yes, no in cases]


def _known(step: Step | None) -> Iterator[Known]:
    return iter([Known.by(step)] if step else [])


def about(place: Place, atom: Atom, others: Sequence[Atom]) -> Iterator[Known]:
    """`others` are the calls in sight. A logarithm is compared with its tangent at each of theirs, and at 1."""
    head, args = atom.head, atom.args
    kin = [each for each in others if each.head == head and each is not atom]
    if head == "step":
        yield from (Known.by(instance(law, u=args[0])) for law in _of_step())
        for other in kin:
            if (ratio := quotient(other.args[0], args[0]).value) and (law := lemma("relu-of-multiple")):
                yield Known.by(instance(law, c=ratio, u=args[0]))
    elif head == "log" and (tangent := lemma("log-tangent-at")):
        points = [ONE, *(each.args[0] for each in kin if not place.parent or place.index not in each.inside)]
        for point in points:
            yield from _known(place.use(tangent, u=args[0], c=point))
            yield from _known(place.use(tangent, u=point, c=args[0]))
        for point in points[1:] if (opposite := lemma("log-of-inverse")) else ():
            yield from _known(place.use(tangent, u=args[0], c=inverse(point)))
            yield from _known(place.use(tangent, u=inverse(point), c=args[0]))
            yield from _known(opposite and place.use(opposite, u=point))
    elif head == "pow" and args[0] == E and (tangent := lemma("exp-tangent-at")):
        powers = (each for each in kin if each.args[0] == E and (not place.parent or place.index not in each.inside))
        yield from (Known.by(instance(tangent, u=args[1], c=c)) for c in (ZERO, *(each.args[1] for each in powers)))
    elif head == "pow" and args[1] == -ONE:
        if unit := place.use("pow-add-integer", b=args[0], m=-1, n=1):
            yield Known.by(unit)
            if any(map(is_root, args[0].atoms)):
                yield added("=", (1 + as_term(atom) * args[0], Known.by(unit)))
    elif is_root(atom):
        for other in filter(is_root, kin):
            one, two = place.normal(args[0]), place.normal(other.args[0])
            if one.value == two.value:
                yield place.with_arguments(atom, [one.then(two.reversed())])


def roots_of_bounds(place: Place, atom: Atom, facts: Sequence[Known]) -> list[Known]:
    """A bound on the square of a norm in sight bounds the norm."""
    found = []
    for known in facts if is_root(atom) else ():
        if known.fact.op != "!=" and is_plain(bound := known.term + place.normal(atom.args[0]).value):
            gap = added(">=", (1, known), (-1, place.normal(atom.args[0])))
            if sign := place.show(ge(atom.args[0])):
                law = instance("pow-monotone", a=atom.args[0], b=bound, u=HALF)
                found.append(Known.by(cut(law, [sign, gap.step])))
    return found


def divided(place: Place, known: Known, atoms: Sequence[Atom]) -> Iterator[Known]:
    """An inequality between two positive numbers whose inverses are in sight, divided by both."""
    inverses = [inverse(as_term(atom)) for atom in ordered(known.term.atoms) if is_object(atom)]
    if known.fact.op in (">=", ">") and len(inverses) == 2 and any(only_atom(each) in atoms for each in inverses):
        for weight in _known(place.show(gt(inverses[0] * inverses[1]))):
            yield known.times(weight)


def consequences(place: Place, known: Known) -> Iterator[Known]:
    """A bound on a norm bounds its square, and one on an absolute value is two bounds."""
    op, term = known.fact
    for atom in ordered(term.atoms) if op in (">=", ">") else ():
        if not is_object(atom) or not (is_root(atom) or atom.head == "step") or max(parts := term.by_power(atom)) > 1:
            continue
        if atom.head == "step":
            weight = quotient(-parts[1], atom.args[0])
            if not any(map(is_object, weight.atoms - parts[1].atoms)) and weight * atom.args[0] == -parts[1]:
                for scale, law in product(_known(place.show(ge(weight))), _of_step()[:2]):
                    yield added(op, (1, known), (1, scale.times(Known.by(instance(law, u=atom.args[0])))))
            continue
        with_root = parts[1] * as_term(atom)
        for smaller in (-with_root, with_root - term):
            if smaller and (sign := place.show(ge(smaller))):
                yield known.times(added(op, (1, known), (2, Known.by(sign))))
                break
