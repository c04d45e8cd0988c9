"""Inequalities between means. Each is the mean of one that holds at every sample point."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import combinations
from itertools import product as grid

from ....kernel.algebra.logic import Fact, eq, ge
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term, product, total
from ....kernel.algebra.terms import apply, body_at, inverse, only_atom, root, substitute, variable
from ....kernel.evidence import Rejected
from ....kernel.identity.calculus import derivative
from ..algebra import factor
from ..context import Context, Stuck
from ..objects.known import Equal, Known, grouped, the_atom
from ..objects.linearity import Range, summed
from ..objects.properties import properties, quantified
from ..quantifiers import specialized, universal
from ..setting import lambdas
from ..steps import Step, combine, cut, infer, instance, multiply, noted
from ..structure import deep_atoms, is_root, ordered
from . import maxima, products
from .finite import Finiteness
from .products import certain
from .space import has, heads
from .theorems import exp, for_each, given, indices, linearity, square, stored

Parts = Sequence[tuple[Term, Term]]
# A way to get some facts. It may raise Stuck.
Source = Callable[[], list[Step]]
_X = variable("real", "%x")
_MAX_SPLITS = 24
_MAX_POWER = 6


class Bounds(Finiteness):
    def value(self, body: Term, context: Context | None = None) -> Term:
        return self.expect(body, context or self.context).value

    def averaged(self, parts: Parts, context: Context, pointwise: Step | None = None) -> Step:
        """That a combination of functions has a mean of at least 0, in normal form."""
        whole = total(weight * body for weight, body in parts)
        pointwise = pointwise or self.everywhere(ge(whole), context, self.signs)
        step = self.rules.positive(self.combination(parts, context), pointwise)
        return Known.by(step).through(self.expect(whole, context)).step

    # What the goal speaks of

    @cached_property
    def target(self) -> Equal:
        """The goal's term in normal form."""
        return self.normal(self.goal.fact.term, self.context)

    @cached_property
    def moments(self) -> list[Atom]:
        """The means in the normal forms of the goal and the hypotheses."""
        terms = (self.target.value, *(step.fact.term for step in self.hypotheses))
        found = [atom for term in terms for atom in deep_atoms(term) if atom.head == "Mean"]
        # The mean of a bounded variable bounds its second moment.
        bounded = (x for x in (self.body(atom, self.context) for atom in found) if x in map(as_term, self.draws(x)))
        return found + [the_atom(self.mean(x * x)) for x in bounded if self.interval(x, self.context)]

    @cached_property
    def bodies(self) -> list[Term]:
        """What is averaged, as it was typed and in the normal forms."""
        typed = (atom for fact in (self.goal.fact, *self.given) for atom in reversed(deep_atoms(fact.term)))
        atoms = [atom for atom in (*typed, *self.moments) if atom.head == "Mean"]
        return list(dict.fromkeys((*(self.body(atom, self.context) for atom in atoms), *self._others)))

    @cached_property
    def _others(self) -> list[Term]:
        """That a mean is above 0 may rest on another's being finite, as that of log(X) or of 1/X."""
        atoms = (only_atom(step.fact.term) for step in self.finite_facts if self.goal.fact.op == ">")
        return [self.body(atom, self.context) for atom in atoms if atom and atom.head == "Finite"]

    @cached_property
    def _in_sight(self) -> set[Atom]:
        terms = (self.target.value, *(step.fact.term for step in self.hypotheses))
        return {*deep_atoms(*terms, *map(self.value, self._others)), *self.moments}

    def in_sight(self, *bodies: Term) -> bool:
        """Whether their means bring in no new unknown."""
        atoms = (atom for body in bodies for atom in self.value(body).atoms if "Mean" in heads(atom))
        return self._in_sight.issuperset(atoms)

    @cached_property
    def signs(self) -> list[Step]:
        """The bounds on each mean that are plain to see."""
        found = []
        for body in self.bodies:
            if not has(self.value(body), "Mean"):
                continue
            facts = [self.evidently(fact, self.context) for fact in (ge(body), ge(-body))]
            if (atom := only_atom(body)) and atom.head == "step":
                facts.append(self.context.show(ge(1, body)))
            elif atom:
                ends = [step for step in self.support(body, self.context) if atom in step.fact.term.atoms]
                facts += [combine(ge(step.fact.term), (1, step)) for step in ends if step.fact.op in (">", ">=")]
                if (both := self.interval(body, self.context)) and self.in_sight(body * body):
                    facts.append(multiply(">=", both))
                facts += both or ()
            for step in {step.fact: step for step in facts if step}.values():
                with suppress(Stuck):
                    found.append(self.averaged([(ONE, step.fact.term)], self.context, step))
        return found

    def sources(self) -> Iterator[Source]:
        """The likeliest first."""
        parts = self._as_parts(self.goal.fact.term, self.context)
        for body in self.bodies:
            yield from self._of_maximum(body)
        compared = [partial(self._compared, parts)] * (len(parts) > 1)
        # A bound on one probability seldom holds of each outcome.
        late = len(parts) == 2 and all(atom.head == "step" for atom in parts[0][1].atoms)
        yield from () if late else compared
        for body in self.bodies:
            yield from self._at_directions(self.simple(body, self.context).value)
            yield from self._variances(body, self.simple(body, self.context).value)
            yield from self._cauchy_schwarz(body)
        yield from self._geometric_means()
        yield from self.tails()
        yield from compared if late else ()
        whole = total(weight * body for weight, body in parts)
        draws = list(dict.fromkeys(self.unknowns(whole)))
        if draws and self.in_sight(*map(as_term, draws)) and not has(whole, "Sum", "Product", "Sup"):
            yield partial(self._tangent, parts, draws)
        for body in self.bodies:
            yield from self._tangents(body)
            yield from self._chords(body)
            yield from self._powers(body)

    def tails(self) -> Iterator[Source]:
        yield from ()

    def _of_maximum(self, body: Term) -> Iterator[Source]:
        """A maximum is at least each value. A function of it that is not negative has the union bound."""
        tops = [atom for atom in deep_atoms(body) if atom.head == "Sup" and self.varies(atom)]
        k = self.variable("integer", self.context, body)
        if len(tops) != 1 or not (found := maxima.candidates(tops[0], k)):
            return
        (value, count), top = found, as_term(tops[0])
        each, inside = substitute(body, {tops[0]: value}), self.context.assuming(*indices(k, count))

        def above() -> list[Step]:
            step = self.averaged([(ONE, top), (-ONE, value)], inside, maxima.above(k, value, count))
            return [for_each(k, step, *indices(k, count))]

        def union(sign: Step) -> list[Step]:
            whole, there = Range.up_to(count).bind(k, each), products.one_term(k, as_term(k), count, sign, inside)
            pointwise = maxima.attained(tops[0], k, ge(whole, body), there, self.context)
            step = self.averaged([(ONE, whole), (-ONE, body)], self.context, pointwise)
            return [noted(step, lambda: "The union bound.")]

        if body == top:
            yield from [above] * bool(
                self.context.show(ge(self.goal.fact.term.by_power(the_atom(self.mean(top))).get(1, ONE)))
            )
        elif sign := self.evidently(ge(each), inside):
            yield partial(union, sign)

    def _at_directions(self, body: Term) -> Iterator[Source]:
        """A hypothesis on all vectors, at those whose inner product with a random one is in the body or its summand."""
        opened = self._summand(body)
        inner, context = (opened[2], opened[3]) if opened else (body, self.context)
        laws = [
            x
            for x in self.hypotheses
            if (y := universal(x.fact)) and y.head == "AllFunction" and has(x.fact.term, "Mean")
        ]

        def at(law: Step, direction: Term) -> list[Step]:
            step = certain(specialized(law, direction), context)
            return [products.over_all(opened[0], opened[1], step, self.context) if opened else step]

        for dot in (atom for atom in deep_atoms(inner) if laws and atom.head == "Sum" and self.varies(atom)):
            _, j, summand, _ = self.opened(dot, context, inner)
            weights = list(grouped(summand, self.varies).values())
            yield from (partial(at, law, lambdas([j], weights[0])) for law in laws if len(weights) == 1)

    # A goal that is linear in some means

    def _integrand(self, atom: Atom, context: Context) -> Term | None:
        """The function whose mean is this Mean, or this sum of them."""
        if atom.head == "Mean":
            return self.body(atom, context)
        if atom.head != "Sum" or "Mean" not in heads(atom) or not Range.of(atom).is_linear:
            return None
        over, k, body, inside = self.opened(atom, context)
        parts = self._as_parts(body, inside)
        return over.bind(k, total(weight * each for weight, each in parts))

    def _as_parts(self, term: Term, context: Context) -> Parts:
        """As many of its means as it is linear in, the most complex first. The others count as constants."""
        parts, rest = [], term
        for atom in reversed(ordered(term.atoms)):
            powers = rest.by_power(atom)
            if 1 in powers and max(powers) == 1 and (body := self._integrand(atom, context)) is not None:
                parts.append((self.normal(powers[1], context).value, body))
                rest = powers.get(0, ZERO)
        return [*parts, (self.normal(rest, context).value, ONE)]

    def equated(self) -> Step:
        """The goal's equation, as the mean of one at each outcome."""
        whole = total(weight * body for weight, body in self._as_parts(self.goal.fact.term, self.context))
        pointwise = self.solve(eq(whole), self.context, self.support(whole, self.context), self.goal.budget)
        return (
            Known.by(linearity(self.point, [(1, whole)], ZERO, pointwise))
            .through(self.expect(whole, self.context))
            .step
        )

    def _compared(self, parts: Parts) -> list[Step]:
        return [noted(self.averaged(parts, self.context), lambda: "Compare the two sides at each outcome.")]

    def _tangent(self, parts: Parts, draws: Sequence[Atom], lower: bool | None = None) -> list[Step]:
        """A function less its tangent plane at the means of `draws`. Unless `lower` is None, its value there too."""
        whole = total(weight * body for weight, body in parts)
        names = {atom: variable("real", f"%x{place}") for place, atom in enumerate(draws)}
        general = substitute(whole, {atom: as_term(x) for atom, x in names.items()})
        centre = {x: self.value(as_term(atom)) for atom, x in names.items()}
        if general.mentions([self.point]):
            raise Stuck
        try:
            slopes = {atom: substitute(derivative(general, x), centre) for atom, x in names.items()}
        except Rejected:
            raise Stuck from None
        constant = total(slopes[atom] * centre[x] for atom, x in names.items())
        constant -= ZERO if lower is None else substitute(general, centre)
        parts = [*parts, *((-slope, as_term(atom)) for atom, slope in slopes.items()), (constant, ONE)]
        return self._by_tangent([(-weight if lower is False else weight, body) for weight, body in parts])

    def _tangents(self, body: Term) -> Iterator[Source]:
        """For a function of one quantity."""
        calls = [atom for atom in ordered(body.atoms) if self.varies(atom)]
        inner = [arg for atom in calls if atom.head != "Sum" for arg in atom.args if arg.mentions([self.point])]
        draws = list(dict.fromkeys(self.unknowns(body)))
        curved = any(len(monomial) > 1 for monomial in grouped(body, self.varies))
        if len(calls) == 1 and calls[0].head == "apply" and calls[0] not in self.draws(body):
            yield from self._of_function(calls[0])
        elif len(inner) == len(calls) == 1 and calls[0].head != "step" and body.by_power(calls[0]).keys() == {1}:
            if self.in_sight(inner[0]) and calls[0] not in draws:
                yield from (partial(self._of_call, calls[0], inner[0], sign) for sign in (1, -1))
                yield from [partial(self._of_logarithm, inner[0])] * (calls[0].head == "log")
        elif curved and draws and not has(body, "Sum", "Product", "Sup") and self.in_sight(*map(as_term, draws)):
            yield from (partial(self._tangent, [(ONE, body)], draws, lower) for lower in (True, False))

    def _chords(self, body: Term) -> Iterator[Source]:
        """For a function of one bounded variable, the line through its values at the ends."""
        draws = list(dict.fromkeys(self.unknowns(body)))
        if len(draws) != 1 or body == as_term(draws[0]) or has(body, "Sum", "Product", "Sup"):
            return
        x, curved = (
            as_term(draws[0]),
            any(atom.head != "step" and atom is not draws[0] for atom in body.atoms if self.varies(atom)),
        )
        if curved and self.in_sight(x) and (ends := self.interval(x, self.context)):
            a, b = x - ends[0].fact.term, x + ends[1].fact.term
            left, right = (substitute(body, {draws[0]: end}) for end in (a, b))
            parts = [(right - left, x), (b * left - a * right, ONE), (a - b, body)]
            yield from (partial(self._compared, [(sign * c, each) for c, each in parts]) for sign in (1, -1))

    def _powers(self, body: Term) -> Iterator[Source]:
        """For a higher power of something else that is averaged."""
        for base, n in grid((x for x in self.bodies if len(x.coefficients) < _MAX_POWER), range(3, _MAX_POWER + 1)):
            if self.simple(base**n - body, self.context).value == ZERO:
                yield partial(self._of_one_quantity, as_term(_X) ** n, base, 1)

    def _of_call(self, call: Atom, argument: Term, sign: int) -> list[Step]:
        general = apply(call.head, *(as_term(_X) if arg == argument else arg for arg in call.args))
        return self._of_one_quantity(general, argument, sign)

    def _of_one_quantity(self, general: Term, argument: Term, sign: int) -> list[Step]:
        x, centre = as_term(_X), self.value(argument)
        try:
            slope = substitute(derivative(general, _X), {_X: centre})
        except Rejected:
            raise Stuck from None
        gap = sign * (general - substitute(general, {_X: centre}) - slope * (x - centre))
        ends = (self.evidently(Fact(op, argument), self.context) for op in (">", ">="))
        known = [step for step in ends if step][:1]
        inside = self.context.assuming(*(Fact(step.fact.op, x) for step in known))
        pointwise = cut(infer("instance", self.solve(ge(gap), inside, self.signs), [(_X, argument)]), known)
        height = slope * centre - substitute(general, {_X: centre})
        parts = [(ONE, substitute(general, {_X: argument})), (-slope, argument), (height, ONE)]
        return self._by_tangent([(sign * weight, body) for weight, body in parts], pointwise)

    def _of_logarithm(self, argument: Term) -> list[Step]:
        """The tangent at the geometric mean, which is above 0 whatever the mean is."""
        logarithm = apply("log", argument)
        centre = self.value(logarithm)
        parts = [(ONE, argument), (-exp(centre), logarithm), (exp(centre) * (centre - 1), ONE)]
        tangent = instance(stored("exp-above-its-tangents"), x=centre, y=logarithm)
        pointwise = self.everywhere(ge(total(weight * body for weight, body in parts)), self.context, [tangent])
        return [self.averaged(parts, self.context, pointwise)]

    def _of_function(self, call: Atom) -> Iterator[Source]:
        """For a convex, concave or smooth function, its tangents at the points of the goal that are not random."""
        f, facts = self.subject(call), quantified(self.goal.context.facts)
        points = (x for x in deep_atoms(self.target.value) if x.head == "apply" and x.args[0] == call.args[0])
        for base in (x for x in points if len(x.args) == len(call.args) == 2):
            gradient = partial(apply, "apply", as_term(slope := variable("function", f"{f.name}%grad")), base.args[1])
            if not any(fact.term.mentions([slope]) for fact in facts):
                yield from (partial(self._by_subgradient, call, base, sign) for sign in (1, -1))
                continue
            here, there = only_atom(call.args[1]), only_atom(base.args[1])
            gap = call.args[1] - base.args[1]
            rise, length = gradient() * gap, gap * gap
            if here and there and here.head == there.head == "Vec":
                k = self.variable("integer", self.context, as_term(call), as_term(base))
                gap, over = body_at(here, as_term(k)) - body_at(there, as_term(k)), Range.up_to(here.args[1])
                rise, length = over.bind(k, gradient(as_term(k)) * gap), over.bind(k, gap * gap)
            excess = [(ONE, as_term(call)), (-ONE, rise), (-as_term(base), ONE)]
            choices = [[(sign * weight, body) for weight, body in excess] for sign in (1, -1)]
            choices += ([(L / 2, length), *choices[1]] for each, L in properties(facts).smoothness if each is f)
            yield from (partial(self._by_tangent, parts) for parts in reversed(choices))

    def _by_tangent(self, parts: Parts, pointwise: Step | None = None) -> list[Step]:
        return [noted(self.averaged(parts, self.context, pointwise), lambda: "Jensen's inequality, by a tangent.")]

    def _by_subgradient(self, call: Atom, base: Atom, sign: int) -> list[Step]:
        f = lambdas([_X], sign * apply("apply", call.args[0], as_term(_X)))
        step = instance(stored("convex-subgradient"), f=f, x=base.args[1], y=call.args[1])
        if not step.sequent.assumptions <= {*self.goal.context.facts}:
            raise Stuck
        return self._by_tangent([(ONE, step.fact.term)], step)

    # Squares

    def _summand(self, body: Term) -> tuple[Range, Atom, Term, Context] | None:
        atom = only_atom(body)
        return self.opened(atom, self.context) if atom and atom.head == "Sum" and Range.of(atom).is_linear else None

    def _of_square(
        self, left: Term, right: Term, weight: Term, over: tuple[Range, Atom] | None, context: Context
    ) -> Step:
        """The mean of (weight * left - right)^2, or of its sum over an index."""
        parts = [(weight * weight, left * left), (-2 * weight, left * right), (ONE, right * right)]
        pointwise = square(weight * left - right)
        if over:
            pointwise = summed(*over, parts, pointwise, context)
            parts = [(c, over[0].bind(over[1], body)) for c, body in parts]
        return self.averaged(parts, context, pointwise)

    def _variances(self, body: Term, simple: Term) -> Iterator[Source]:
        """A mean square is at least the square of the mean. So it is for a vector, and for its length."""
        atom = only_atom(simple)
        opened = self._summand(atom.args[0] if atom and is_root(atom) else simple)
        over, inner, context = ((opened[0], opened[1]), opened[2], opened[3]) if opened else (None, body, self.context)
        base = _square_root(inner)
        if base is None or not (over or self.in_sight(base)):
            return
        centre = self.value(base, context)
        if over and atom and is_root(atom):
            length, dot = (over[0].bind(over[1], centre * each) for each in (centre, base))
            yield lambda: [self.averaged([(root(length), simple), (-ONE, dot)], self.context)]
        else:
            note = "A variance is not negative."
            yield lambda: [noted(self._of_square(base, centre, ONE, over, self.context), lambda: note)]

    def _cauchy_schwarz(self, body: Term) -> Iterator[Source]:
        """For each way to write it as a product of two factors whose squares the goal speaks of."""
        opened = self._summand(body)
        over, inner = ((opened[0], opened[1]), opened[2]) if opened else (None, body)
        for left, right in _splits(inner):
            pairs = [(left, right)]
            if not over and left.mentions([self.point]) and right.mentions([self.point]) and self.in_sight(left, right):
                pairs.append((left - self.value(left), right - self.value(right)))
            for pair in dict.fromkeys(pairs):
                squares = [over[0].bind(over[1], each * each) if over else each * each for each in pair]
                if self.in_sight(*squares) and (over or self._is_new(squares, inner)):
                    t = self.variable("real", self.context, body)
                    quadratic = partial(self._of_square, *pair, as_term(t), over, self.context)
                    yield partial(self._discriminant, t, squares[0], quadratic)

    def _is_new(self, squares: Sequence[Term], body: Term) -> bool:
        return all(self.simple(each, self.context).value != body for each in squares)

    def _geometric_means(self) -> Iterator[Source]:
        """Cauchy-Schwarz again, where the two factors are roots."""
        bodies = [body for body in self.bodies if not has(body, "Sum", "Product", "Sup")]
        t = as_term(x := self.variable("real", self.context, *bodies))
        for first, second in combinations(bodies, 2):
            whole = self.simple(first * second, self.context).value
            middles = [each for each in bodies if whole == self.simple(each * each, self.context).value]
            middles += [ONE] * (first == inverse(second) or second == inverse(first))
            left, right = _square_root(first), _square_root(second)
            middles += [left * right] if left and right and self.in_sight(left * right) else []
            for middle in [each for each in middles if each not in (first, second)][:1]:
                parts = [(t * t, first), (-2 * t, middle), (ONE, second)]
                yield partial(self._discriminant, x, first, partial(self.averaged, parts, self.context))

    def _discriminant(self, t: Atom, leading: Term, quadratic: Callable[[], Step]) -> list[Step]:
        step = self.discriminant(t, quadratic(), self.averaged([(ONE, leading)], self.context))
        return [noted(step, lambda: "The Cauchy-Schwarz inequality.")]

    def discriminant(self, t: Atom, quadratic: Step, leading: Step) -> Step:
        """From a quadratic in t that is never negative, and the sign of its leading coefficient."""
        parts = quadratic.fact.term.by_power(t)
        p, r, q = parts.get(2, ZERO), -parts.get(1, ZERO) / 2, parts.get(0, ZERO)
        if any(each.mentions([t]) for each in (p, r, q)) or leading.fact != ge(p):
            raise Stuck
        return given(stored("discriminant-of-a-positive-quadratic"), for_each(t, quadratic), leading, p=p, r=r, q=q)


def _square_root(term: Term) -> Term | None:
    """Up to a positive numeral."""
    scale, parts = factor(term)
    even = scale > 0 and parts and all(count % 2 == 0 for _, count in parts)
    return product(each ** (count // 2) for each, count in parts) if even else None


def _splits(term: Term) -> Iterator[tuple[Term, Term]]:
    """Each once, up to order and a numeral."""
    parts = factor(term)[1]
    for place, counts in enumerate(grid(*(range(count + 1) for _, count in parts))):
        others = tuple(count - taken for (_, count), taken in zip(parts, counts, strict=True))
        if counts < others and place < _MAX_SPLITS:
            left, right = (
                product(each**n for (each, _), n in zip(parts, side, strict=True)) for side in (counts, others)
            )
            yield left, right
