"""Functions of inner products with a Gaussian or spherical vector.

A product of any number of them is a combination of powers of single ones. Any other function may have two.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from itertools import product as grid
from math import factorial, prod

from ....kernel.algebra.logic import eq, ge
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term, exact_quotient, product, total
from ....kernel.algebra.terms import bind, body_at, inverse, only_atom, root, substitute, variable
from ....kernel.evidence import Rejected
from ....kernel.functions import term_of
from ....kernel.identity.sampling import projecting
from ..context import Context, Stuck, context_of
from ..objects.known import Equal, of_monomial, replaced, the_atom
from ..objects.linearity import Range, congruent, summed
from ..rewriter import replace_inside
from ..setting import lambdas
from ..steps import Step, combine, cut, infer, noted
from ..structure import HALF, deep_atoms, in_fixed_order, ordered
from . import products
from .named import evaluated, termwise
from .space import MEAN, Space, has
from .theorems import Finite, added_up, given, linearity, stored

_S, _T = variable("real", "%x"), variable("real", "%y")
_MAX_DEGREE = 8


@dataclass(frozen=True)
class Plane:
    """An isotropic vector, with its `entry` at the index k. Each of `dots` is the inner product with a direction."""

    space: Space
    context: Context
    marker: Step
    k: Atom
    size: Term
    entry: Atom
    dots: dict[Atom, Term]

    @property
    def is_sphere(self) -> bool:
        return the_atom(self.marker.fact.term).args[1] == ONE

    def sum(self, body: Term) -> Term:
        return bind("Sum", self.k, body, 1, self.size)

    def inner(self, left: Term, right: Term) -> Equal:
        """An inner product, without the sum if a direction is an axis."""
        if has(left * right, "step"):
            return products.spread(Range.up_to(self.size), self.k, left * right, self.context)
        return Equal.same(self.sum(left * right))

    def as_sums(self, body: Term) -> Equal:
        """`body` with each entry as the inner product with an axis."""
        equal = Equal.same(body)
        for atom, direction in self.dots.items():
            if atom.head != "Sum":
                each = self.inner(direction, as_term(self.entry)).reversed()
                if each.left != as_term(atom):
                    raise Stuck
                equal = equal.then(Equal.of(equal.value, replace_inside(equal.value, atom, each.step)))
        return equal

    def project(self, head: str, directions: Sequence[Term], lengths: Sequence[Term], body: Term, *known: Step) -> Step:
        functions = [lambdas([self.k], each) for each in directions]
        arguments = head, the_atom(self.marker.fact.term), functions, lengths, [_S, _T], body
        try:
            needs = projecting(*arguments).needs
        except Rejected:
            raise Stuck from None
        space, context = self.space, self.context
        premises = [space.solve(need.fact, context.assuming(*in_fixed_order(need.assumptions))) for need in needs]
        step = cut(infer("project", *arguments, premises), [self.marker, *known])
        guards = in_fixed_order(step.sequent.assumptions - {*space.goal.context.facts, *context.facts})
        return cut(step, [space.solve(guard, context) for guard in guards])

    def length(self, direction: Term) -> tuple[Term, Step]:
        """With the proof that its square is that of the direction."""
        square, space = self.inner(direction, direction), self.space
        if square.value == ONE:
            return ONE, square.step
        length, sign = root(square.left), space.everywhere(ge(square.left), self.context)
        law = given("pow-add-nonnegative", sign, b=square.left, u=HALF, v=HALF)
        if unit := self.context.show(eq(length, 1)):
            return ONE, combine(eq(square.left, 1), (1, law), (length + 1, unit))
        if unit := self.context.show(eq(square.left, 1)):
            return ONE, unit
        return length, law

    def power(self, direction: Term, n: int) -> Equal:
        """The mean of a power of one inner product."""
        square, a = self.sum(direction * direction), root(self.sum(direction * direction))
        sign = self.space.everywhere(ge(square), self.context)
        law = given("pow-add-nonnegative", sign, b=square, u=HALF, v=HALF)
        step = self.project("Mean", [direction] * 2, [a, a, ZERO], as_term(_S) ** n, law)
        left = self.space.mean(self.sum(direction * as_term(self.entry)) ** n)
        moment = as_term(0 if n % 2 else prod(range(1, n, 2)))
        moment *= product(inverse(self.size + place) for place in range(0, n, 2) if self.is_sphere)
        # With a variable for the length, one search serves every direction.
        x = variable("real", "%length")
        general = eq(substitute(left - step.fact.term, {the_atom(a): as_term(x)}), moment * as_term(x) ** n)
        least = ge(self.size, 2 if self.context.show(ge(self.size, 2)) else 1)
        closed = self.space.alone(general, context_of((least,) * (not least.evident)))
        closed = cut(infer("instance", closed, [(x, a)]), [self.context.need(least)])
        change = ZERO if n % 2 else moment * exact_quotient(square ** (n // 2) - a**n, law.fact.term)
        return Equal.of(left, combine(eq(left, moment * square ** (n // 2)), (1, step), (1, closed), (-change, law)))

    def polynomial(self, factors: Sequence[Atom]) -> Equal:
        """The mean of a product of n inner products, from those of the n-th powers of their signed sums."""
        n, atoms, weights = len(factors), ordered(set(factors)), Counter[tuple[int, ...]]()
        for signs in grid((1, -1), repeat=n - 1) if atoms[1:] else ():
            pairs = list(zip((1, *signs), factors, strict=True))
            weights[tuple(sum(sign for sign, x in pairs if x is atom) for atom in atoms)] += prod(signs)
        scales = {each: Fraction(c, 2 ** (n - 1) * factorial(n)) for each, c in weights.items() if c and any(each)}
        over, entry, parts = Range.up_to(self.size), as_term(self.entry), []
        for counts, scale in (scales or {(1,): Fraction(1)}).items():
            terms = [(as_term(c), self.dots[atom]) for c, atom in zip(counts, atoms, strict=True)]
            direction = total(c * each for c, each in terms)
            summands = [*((c, each * entry) for c, each in terms), (-ONE, direction * entry)]
            linear = summed(over, self.k, summands, combine(eq(0)), self.context)
            dot = self.sum(direction * entry)
            apart = dot + linear.fact.term
            cofactor = total(apart**place * dot ** (n - 1 - place) for place in range(n))
            pointwise = combine(eq(apart**n, dot**n), (cofactor, linear))
            same = Equal.of(self.space.mean(apart**n), congruent(MEAN, self.space.point, apart**n, pointwise))
            moment = same.then(self.power(direction, n))
            square = products.spread(over, self.k, direction * direction, self.context)
            square = square if atoms[1:] else self.inner(direction, direction)
            parts.append(
                (as_term(scale), apart**n, moment.then(replaced(moment.value, {the_atom(square.left): square})))
            )
        body = product(self.sum(self.dots[atom] * entry) for atom in factors)
        split = linearity(self.space.point, [(1, body), *((-c, each) for c, each, _ in parts)], ZERO, combine(eq(0)))
        value = total(c * each.value for c, _, each in parts)
        step = combine(eq(self.space.mean(body), value), (1, split), *((c, each.step) for c, _, each in parts))
        return Equal.of(self.space.mean(body), step)

    def flattened(self, head: str, body: Term, atoms: Sequence[Atom]) -> Step:
        """The rule itself, with the first direction as the first axis."""
        u, v = self.dots[atoms[0]], self.dots[atoms[-1]]
        flat = substitute(body, dict(zip(atoms, map(as_term, (_S, _T)), strict=False)))
        a, known = self.length(u)
        if len(atoms) == 1:
            return self.project(head, [u, u], [a, a, ZERO], flat, known)
        (other, further), b = self.length(v), self.sum(u * v) * inverse(a)
        rest = (ONE if other == ONE else self.sum(v * v)) - b * b
        more = [] if a == ONE else self._across(a, known, self.sum(u * v), rest + b * b)
        sign = more[0] if more else self.space.solve(ge(rest), self.context)
        self.space.learned |= {step.fact: step for step in (sign, *more)}
        law = given("pow-add-nonnegative", sign, b=rest, u=HALF, v=HALF)
        third = combine(eq(self.sum(v * v), b * b + root(rest) ** 2), (1, law), (int(other == ONE), further))
        return self.project(head, [u, v], [a, b, root(rest)], flat, known, third, *more)

    def _across(self, a: Term, known: Step, inner: Term, square: Term) -> list[Step]:
        """For b = inner / a, that b^2 <= square and a * b = inner, also where a is 0. `known` gives a^2."""
        solve, context = self.space.solve, self.context
        bound = solve(ge(square * (a * a + known.fact.term), inner * inner), context)
        premises = added_up(">=", (1, bound), (-square, known)), self.space.everywhere(ge(square), context)
        names = "coordinate-below-the-length", "coordinate-times-the-length"
        return [given(stored(name), *premises, a=a, r=inner, q=square) for name in names]


def plane_of(space: Space, body: Term, context: Context) -> Plane | None:
    """If `body` depends on the sample point through inner products with one isotropic vector alone."""
    subjects = {x for atom in body.atoms if space.varies(atom) for x in atom.inside if x in space.randoms}
    seeds = space.seeds(body) or [space.point]
    for subject in (x for x in ordered(subjects) if ("Isotropic", x) in space.laws):
        if not (marker := space.law("Isotropic", subject, seeds[0], context)):
            continue
        k = space.variable("integer", context, body)
        vector = the_atom(body_at(the_atom(marker.fact.term), as_term(space.point)))
        entry, size = the_atom(body_at(vector, as_term(k))), vector.args[1]
        dots = {}
        for atom in (atom for atom in deep_atoms(body) if subject in atom.inside and space.varies(atom)):
            if atom.head == "Sum" and atom.args[1:] == (ONE, size):
                parts = body_at(atom, as_term(k)).by_power(entry)
                if parts.keys() == {1} and not parts[1].mentions([space.point]):
                    dots[atom] = parts[1]
            elif atom.head == "apply" and atom.args[0] == entry.args[0]:
                places = (atom.args[-1], *(seed.args[-1] for seed in seeds if seed.args))
                for i in (i for i in places if substitute(as_term(entry), {k: i}) == as_term(atom)):
                    dots[atom] = term_of("delta", as_term(k), i)
        if dots and not substitute(body, dict.fromkeys(dots, as_term(_S))).mentions([space.point]):
            return Plane(space, context, marker, k, size, entry, dots)
    return None


def projected(space: Space, body: Term, context: Context) -> Equal | None:
    """The mean of a monomial."""
    plane = plane_of(space, body, context)
    if plane is None or not (plane.is_sphere or any(atom.head == "Sum" for atom in plane.dots)):
        return None
    (factors,), left = body.coefficients, space.mean(body)
    with suppress(Stuck):
        sums = plane.as_sums(body)
        first = Equal(left, space.mean(sums.value), lambda: congruent(MEAN, space.point, body, sums.step))
        if (
            body == of_monomial(factors)
            and body.atoms <= plane.dots.keys()
            and (len(factors) <= _MAX_DEGREE or len(plane.dots) == 1)
        ):
            return first.then(plane.polynomial(factors))
        if len(plane.dots) <= 2:
            atoms = ordered(plane.dots)
            choices = (_flat(plane, first.value, body, order) for order in (atoms, atoms[::-1])[: len(atoms)])
            return first.then(_familiar(choices, space.integrals))
    return None


def _flat(plane: Plane, left: Term, body: Term, atoms: Sequence[Atom]) -> Equal:
    step = noted(plane.flattened("Mean", body, atoms), lambda: "Pass to the plane of the inner products.")
    equal = Equal.of(left, step)
    for atom in deep_atoms(equal.value):
        if atom.head == "step" and (value := products.decided(as_term(atom), plane.context)).moves:
            equal = equal.then(Equal.of(equal.value, replace_inside(equal.value, atom, value.step)))
    outer = only_atom(equal.value)
    inner = only_atom(body_at(outer, as_term(_S))) if outer and not plane.is_sphere else None
    if not (outer and inner) or any(_T in atom.inside for atom in body_at(inner, as_term(_T)).atoms):
        return equal
    # The second coordinate stands in no call, so its moments are known.
    each = termwise(plane.space, inner, _T, plane.context)
    single = the_atom(bind("Normal", _S, each.value))
    step = infer("stein", [(ONE, outer), (-ONE, single)], [_S], [ZERO], ZERO, [each.step])
    last = (
        termwise(plane.space, single, _S, plane.context)
        if atoms[1:]
        else evaluated(plane.space, as_term(single), plane.context)
    )
    return equal.then(Equal.of(equal.value, step)).then(last)


def _familiar(choices: Iterator[Equal], known: set[Atom]) -> Equal:
    """The first with a known integral, or else the first."""
    first = next(choices)
    return next((each for each in chain([first], choices) if not known or known & each.value.atoms), first)


def finite_in_plane(space: Space, body: Term, context: Context) -> Step | None:
    plane = plane_of(space, body, context)
    if plane is None or len(plane.dots) > 2:
        return None
    with suppress(Stuck):
        sums = plane.as_sums(body)
        return Finite(space.point).equal(plane.flattened("Finite", body, ordered(plane.dots)), sums.step)
    return None
