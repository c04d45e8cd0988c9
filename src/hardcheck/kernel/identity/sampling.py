"""Random variables.

A few numbers with named laws are averaged one at a time, each by its own binder. If a statement has a random vector or
an arbitrary law, all its random variables are instead functions of one sample point, over which Mean averages. That
point holds independent seeds, one for each copy of each variable. Mean averages over them one after the other, so the
facts below hold of every function h, measurable or not.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from ..algebra import terms
from ..algebra.logic import Fact, conclude, eq, ge, gt
from ..algebra.polynomial import ONE, ZERO, Atom, Operand, Term, as_term, product, total
from ..algebra.quantifiers import for_all
from ..algebra.terms import E, apply, bind, body_at, inverse, only_atom, power, rgamma, root, step, substitute, variable
from ..evidence import Rejected, require
from ..tree import WHOLE_LAWS
from .arrays import Arrays, Set, Value, entry_of, stacked
from .calculus import Regularity
from .measures import measure
from .operators import Inference, within

# Each mass with its point.
Outcomes = Sequence[tuple[Term, Value]]
SEEDS = variable("function", "%seed")
_HALF = as_term(Fraction(1, 2))


@dataclass(frozen=True)
class Draw:
    """A number with a named law: it is `value`, a term in `x`, and `mean` averages a term in x.

    If the law has a `density` on a half line, a function is integrable when its product with that is.
    """

    x: Atom
    value: Term
    support: list[Fact]
    mean: Callable[[Term], Term]
    unbounded: bool = False
    density: Term | None = None


def conditions(law: str, parameters: Sequence[Term]) -> list[Fact]:
    """What the parameters must meet. Those that count something must be integers too."""
    first, last = (parameters[0], parameters[-1]) if parameters else (ZERO, ZERO)
    if law in ("Binomial", "Bernoulli"):
        return [ge(last), ge(1, last)]
    needs = {"Normal": ge(last), "Uniform": gt(last, first), "Poisson": ge(first), "Exponential": gt(first)}
    return [needs[law]] if law in needs else []


def outcomes(law: str, parameters: Sequence[Term]) -> Outcomes | None:
    if law == "Bernoulli":
        return [(parameters[0], ONE), (1 - parameters[0], ZERO)]
    return [(_HALF, ONE), (_HALF, -ONE)] if law == "Rademacher" else None


def draw(arrays: Arrays, name: str, law: str, parameters: tuple[Term, ...]) -> Draw:
    t = as_term(x := arrays.fresh("integer" if law in WHOLE_LAWS else "real", name))
    if points := outcomes(law, parameters):
        pairs = [(mass, entry_of(point)) for mass, point in points]
        support = [eq(product(t - point for _, point in pairs))]
        return Draw(x, t, support, lambda body: total(mass * substitute(body, {x: point}) for mass, point in pairs))
    first, last = parameters[0], parameters[-1]
    if law == "Normal":
        value = first + t * (ONE if last == ONE else root(last))
        return Draw(x, value, [], lambda body: bind(law, x, body), unbounded=True)
    if law == "Uniform":
        support = [ge(t, first), ge(last, t)]
        return Draw(x, t, support, lambda body: bind("Integral", x, body, first, last) * inverse(last - first))
    if law in ("Poisson", "Exponential"):
        head, density = "Tail", first * power(E, -first * t)
        if law == "Poisson":
            head, density = "Series", power(E, -first) * power(first, t) * rgamma(t + 1)
        return Draw(x, t, [ge(t)], lambda body: bind(head, x, body * density, 0), density=density)
    each = measure(law, x, parameters)
    return Draw(x, t, each.closure, lambda body: bind(law, x, body, *parameters), each.unbounded)


@dataclass(frozen=True)
class Sampler:
    """Puts one random binding on the sample space. `before` counts the seeds of the earlier ones, if there are any."""

    arrays: Arrays
    name: str
    copies: Term | None
    before: Term | None

    def seed(self, point: Term, copy: Term) -> Term:
        return point if self.before is None else apply("apply", as_term(SEEDS), point, self.before + copy)

    def value(self, one: Callable[[Term], Value], point: Term) -> Value:
        """At a sample point, given the value of one copy at its seed."""
        if self.copies is None:
            return one(self.seed(point, ONE))
        return stacked(self.copies, lambda i: one(self.seed(point, i)))

    def _binder(self, head: str, body: Callable[[Term], Term], *rest: Operand) -> Term:
        point = self.arrays.fresh("real", "w")
        return bind(head, point, body(as_term(point)), *rest)

    def _average(self, head: str, h: Callable[[Term], Term], copy: Term) -> Term:
        return self._binder(head, lambda point: h(self.seed(point, copy)))

    def _each_copy(self, fact: Callable[[Term], Fact]) -> list[Fact]:
        return [fact(ONE)] if self.copies is None else self.arrays.each((self.copies,), lambda i: [fact(i)])

    def _everywhere(self, facts: Callable[[Term], list[Fact]]) -> list[Fact]:
        seed = self.arrays.fresh("real", "s")
        return [for_all(seed, [], fact) for fact in facts(as_term(seed))]

    def arbitrary(self, where: Set, sphere: bool = False) -> tuple[Callable[[Term], Value], list[Fact]]:
        """The value of one copy at its seed, and what is known of it."""

        def one(seed: Term) -> Value:
            return where.member(variable("function", self.name), seed)

        facts = self._everywhere(lambda seed: self.arrays.contains(where, one(seed)))
        if sphere:
            facts += self._everywhere(lambda seed: [eq(self.arrays.dot(one(seed), one(seed)), 1)])
            code = self.arrays.code
            facts += self._each_copy(lambda i: gt(self._binder("Isotropic", lambda w: code(one(self.seed(w, i))), 1)))
        return one, facts + self._together()

    def named(self, law: str, parameters: tuple[Term, ...]) -> tuple[Callable[[Term], Value], list[Fact]]:
        each, h = draw(self.arrays, self.name, law, parameters), self.arrays.fresh("function", "h")

        def raw(seed: Term) -> Term:
            return entry_of(Set(law in WHOLE_LAWS).member(variable("function", self.name), seed))

        at = partial(apply, "apply", as_term(h))
        facts = self._everywhere(lambda seed: [fact.at({each.x: raw(seed)}) for fact in each.support])
        mean = each.mean(at(as_term(each.x)))
        facts += self._each_copy(lambda i: for_all(h, [], eq(self._average("Mean", lambda s: at(raw(s)), i), mean)))
        if each.unbounded or each.density:
            rate = as_term(r := self.arrays.fresh("real", "a"))
            slow = [gt(parameters[0], rate)] if law == "Exponential" else []
            moment = partial(self._average, "Finite", lambda s: power(E, rate * raw(s)))
            facts += self._each_copy(lambda i: for_all(r, slow, gt(moment(i))))
        if law == "Normal" and self.copies is not None:
            facts.append(gt(self._binder("Isotropic", lambda point: self.arrays.code(self.value(raw, point)), 0)))
        return lambda seed: substitute(each.value, {each.x: raw(seed)}), facts + self._together()

    def _together(self) -> list[Fact]:
        """The copies have one law, and all the seeds so far are independent."""
        if self.before is None:
            return []
        h, k = self.arrays.fresh("function", "h"), self.arrays.fresh("integer", "k")
        count, index = self.before + (ONE if self.copies is None else self.copies), as_term(k)
        at = partial(apply, "apply", as_term(h))

        def alike(head: str, copy: Term) -> Fact:
            return for_all(h, [], eq(self._average(head, at, copy), self._average(head, at, ONE)))

        def factor(point: Term) -> Term:
            return at(index, apply("apply", as_term(SEEDS), point, index))

        def joint(head: str) -> Term:
            return self._binder(head, lambda point: bind("Product", k, factor(point), 1, count))

        finite = for_all(k, [ge(index, 1), ge(count, index)], gt(self._binder("Finite", factor)))
        facts = [for_all(h, [], eq(joint("Mean"), bind("Product", k, self._binder("Mean", factor), 1, count)))]
        facts.append(for_all(h, [finite], gt(joint("Finite"))))
        for head in ("Mean", "Finite") if self.copies is not None else ():
            facts += self._each_copy(partial(alike, head))
        return facts


def _on_sphere(x: Atom, body: Term, d: Term) -> Term:
    """The mean over one coordinate of the sphere in R^d, which for d = 1 is a sign."""
    signs = total(substitute(body, {x: side}) for side in (ONE, -ONE)) / 2
    return step(d - 2) * bind("SphereCoord", x, body, d) + (1 - step(d - 2)) * signs


def projecting(
    head: str, marker: Atom, directions: Sequence[Term], lengths: Sequence[Term], variables: Sequence[Atom], body: Term
) -> Inference:
    """The joint law of the inner products of an isotropic vector with two functions u and v of the index.

    In the plane of u and v, these are (a, 0) and (b, c). `body` is a term in two variables, for the two products.
    The result gives its Mean as one over that plane's coordinates, or says that it is Finite.
    """
    (u, v), (a, b, c), (s, t) = directions, lengths, variables
    fixed = [as_term(marker), *directions, *lengths]
    require(s.head == t.head == "real" and s is not t, "the bound variables must differ")
    require(not any(term.mentions(variables) for term in fixed), "the bound variable is not fresh")
    # The marker has no s, so s may stand for the sample point, and t for the index.
    vector = only_atom(body_at(marker, as_term(s))) if marker.head == "Isotropic" else None
    if vector is None or vector.head != "Vec" or vector.args[1].mentions([s]) or marker.args[1] not in (ZERO, ONE):
        raise Rejected("this rule is for an isotropic vector")
    d, sphere = vector.args[1], marker.args[1] == ONE
    p, q, w = apply("apply", u, as_term(t)), apply("apply", v, as_term(t)), body_at(vector, as_term(t))

    def dot(left: Term, right: Term) -> Term:
        return bind("Sum", t, left * right, 1, d)

    averaged = (inner for atom in body.atoms for inner in atom.inside if inner.head in terms.MEASURES)
    require(all(each.inside.isdisjoint(variables) for each in averaged), "the body may not be measurable")
    needs = within(Regularity(frozenset(variables), smooth=False, unbounded=True).demands(body), [])
    whole = bind(head, s, substitute(body, {s: dot(p, w), t: dot(q, w)}))
    x, y = as_term(s), as_term(t)
    flat = substitute(body, {s: a * x, t: b * x + c * y * (root(1 - x * x) if sphere else ONE)})
    if sphere:
        mean = _on_sphere(s, _on_sphere(t, flat, d - 1) if c else flat, d)
    else:
        mean = bind("Normal", s, bind("Normal", t, flat))
    guards = [gt(as_term(marker)), eq(dot(p, p), a * a), eq(dot(p, q), a * b), eq(dot(q, q), b * b + c * c)]
    require(head in ("Mean", "Finite"), "this rule gives a Mean, or that it is Finite")
    result = conclude(eq(whole, mean) if head == "Mean" else gt(whole), [*guards, ge(d, 2 if c and sphere else 1)])
    return Inference(variables, needs, result, [body])
