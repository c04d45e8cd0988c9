"""From an expression as typed to a term, with a demand for each thing that could lack a value.

Once the demands hold, each part of the tree has a value on the whole domain, and it is the value of its term.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import TypeVar

from .. import tree
from ..algebra.logic import Fact, Sequent, conclude, eq, ge, gt, ne
from ..algebra.polynomial import ONE, ZERO, Atom, Term, as_term, product, total
from ..algebra.quantifiers import Ranges, conjunction, converges, eventually, every, indicator, some
from ..algebra.terms import (
    E,
    apply,
    bind,
    inverse,
    is_integer,
    power,
    root,
    sort_of,
    step,
    substitute,
    variable,
    variables_in,
)
from ..evidence import Rejected, require
from ..functions import PIECES, TABLE, quotient, term_of
from ..tree import INFINITY, MINUS_INFINITY, Binder, Binding, Call, Expr, Integers, OneOf, Ranged, Reals, Relation, Var
from . import sampling
from .arrays import Array, Arrays, Set, Value, array, entry_of, identity, literal, pointwise, shape_of, transposed
from .calculus import Regularity, derivative, higher_derivative
from .decay import decay
from .properties import Function, arbitrary, of_function, of_matrix
from .sampling import Draw, Sampler

_MAX_ORDER = 100
_MAX_OUTCOMES = 5_000
# The laws whose first parameter counts something, with its least value.
_LEAST = {"SphereCoord": 2, "Chi": 1, "Binomial": 0, "Sphere": 1}
# Other ways to show that something has a value. "limits": an infinite sum or integral is the limit of its first parts,
# which must converge. "ends": so is an integral near its finite ends. "density": a function of one normal variable
# falls fast once it is multiplied by the density. "pieces": abs, relu, max and min are atoms.
WAYS = ("limits", "ends", "density", "pieces")

# A named law with its parameters, or a list of masses with their points.
Part = tuple[str, tuple[Term, ...]] | list[tuple[Term, Value]]
Read = TypeVar("Read")


@dataclass(frozen=True)
class Source:
    """A random binding. `assemble` gives its value from one of each of `parts`, or else from the sample point."""

    names: tuple[str, ...]
    assemble: Callable[[Sequence[Value]], Value]
    parts: Sequence[Part] = ()
    arbitrary: bool = False


@dataclass(frozen=True)
class Scope:
    """A place in the tree: what names mean there, and what is known. `varying` is what `diff` varies around it.

    The first `outer` facts are the statement's own. `seeds` is None unless the random variables share a sample space
    with several seeds, and then counts those so far. `demands` and `finite` gather what is met on the way: `finite` has
    what the statement assumes of its arbitrary laws.
    """

    names: Mapping[str, Value | Function] = field(default_factory=dict)
    sources: tuple[Source, ...] = ()
    facts: tuple[Fact, ...] = ()
    outer: int = 0
    varying: frozenset[Atom] = frozenset()
    ways: frozenset[str] = frozenset()
    sampled: bool = False
    seeds: Term | None = None
    arrays: Arrays = field(default_factory=Arrays)
    demands: list[Sequent] = field(default_factory=list)
    finite: list[Fact] = field(default_factory=list)
    work: Iterator[int] = field(default_factory=itertools.count)

    # Bindings

    def after(self, binding: Binding) -> Scope:
        """Past one of the statement's own bindings."""
        scope = (
            self._random(binding) if isinstance(binding, tree.Random | tree.Law) else self._past(binding, variable)[0]
        )
        return replace(scope, outer=len(scope.facts))

    def _past(self, binding: Binding, new: Callable[[str, str], Atom]) -> tuple[Scope, Atom | None]:
        """The scope after a binding that is not random, and the variable that `new` made for it."""
        match binding:
            case Relation() | Ranged() | Call():
                return self.assuming(self.condition(binding)), None
            case tree.Map(name, sources, target):
                f, (*froms, to) = new("function", name), map(self.set, (*sources, target))
                slopes = replace(froms[0], whole=False)
                function = Function(
                    froms,
                    lambda *args: to.member(f, *map(self.arrays.code, args)),
                    lambda point: slopes.member(variable("function", f"{name}%grad"), self.arrays.code(point)),
                )
                points, ranges = zip(*(arbitrary(self.arrays, each, "x") for each in froms), strict=True)
                inside = [every(ranges, fact) for fact in self.arrays.contains(to, function.at(*points))]
                return self.naming(name, function, inside), f
            case Integers() | Reals() | OneOf() | tree.Array():
                where = self.set(binding.space if isinstance(binding, tree.Array) else tree.Space(binding))
                value = where.member(x := new(where.sort, binding.name))
                return self.naming(binding.name, value, self.arrays.contains(where, value)), x
        raise Rejected("a random variable is bound inside an expression")

    def set(self, space: tree.Space) -> Set:
        entries, shape = space.entries, tuple(map(self.term, space.shape))
        self.demand(*(ge(size, int(entries is None)) for size in shape))
        if entries is None:
            return Set(False, lambda x: [ge(x)], shape, simplex=True)
        if isinstance(entries, OneOf):
            values = [self.term(value) for value in entries.values]
            return Set(all(map(is_integer, values)), lambda x: [eq(product(x - value for value in values))], shape)
        lower, upper = ([] if end is None else [self.term(end)] for end in (entries.lower, entries.upper))
        closed = (entries.lower_closed, entries.upper_closed) if isinstance(entries, Reals) else (True, True)
        above, below = (ge if each else gt for each in closed)
        return Set(
            isinstance(entries, Integers), lambda x: [above(x, a) for a in lower] + [below(b, x) for b in upper], shape
        )

    def _random(self, binding: tree.Random | tree.Law) -> Scope:
        names, copies = tree.names_of(binding), self.term(binding.copies) if binding.copies else None
        self.demand(*([] if copies is None else [ge(copies)]))
        law, parameters = (
            (binding.law, tuple(map(self.term, binding.parameters))) if isinstance(binding, tree.Random) else ("", ())
        )
        if law in _LEAST:
            self._demand_integer(parameters[0], _LEAST[law])
        self.demand(*sampling.conditions(law, parameters))
        if not self.sampled:
            return self.drawing(names, copies, *self._parts(law, parameters))
        sampler = Sampler(self.arrays, ",".join(names), copies, self.seeds)
        if isinstance(binding, tree.Law):
            one, facts = sampler.arbitrary(self.set(binding.space))
        else:
            one, facts = (
                sampler.arbitrary(Set(shape=parameters), True) if law == "Sphere" else sampler.named(law, parameters)
            )
        source = Source(names, lambda point: sampler.value(one, entry_of(point[0])), arbitrary=not law)
        seeds = None if self.seeds is None else self.seeds + (ONE if copies is None else copies)
        return replace(self.assuming(facts), sources=(*self.sources, source), seeds=seeds)

    def _parts(self, law: str, parameters: tuple[Term, ...]) -> tuple[list[Part], Callable[[Sequence[Value]], Value]]:
        """A point of a sphere is one coordinate, and a point of a smaller sphere scaled to fit."""
        if law != "Sphere":
            return [list(sampling.outcomes(law, parameters) or ()) or (law, parameters)], lambda drawn: drawn[0]

        def assemble(drawn: Sequence[Value]) -> Value:
            radii = [root(1 - entry_of(z) ** 2) for z in drawn]
            return literal([entry_of(z) * product(radii[:place]) for place, z in enumerate(drawn)])

        coordinates: list[Part] = [("SphereCoord", (d,)) for d in reversed(self.count(parameters[0])[1:])]
        return coordinates + self._parts("Rademacher", ())[0], assemble

    def count(self, size: Term) -> list[Term]:
        if not (indices := self.arrays.written_out(ONE, size)):
            raise Rejected("at a point, a size must be a small positive numeral")
        return indices

    def drawing(
        self, names: tuple[str, ...], copies: Term | None, parts: list[Part], one: Callable[[Sequence[Value]], Value]
    ) -> Scope:
        """With a random binding that is averaged part by part."""

        def several(drawn: Sequence[Value]) -> Value:
            return literal([one(drawn[start : start + len(parts)]) for start in range(0, len(drawn), len(parts))])

        source = (
            Source(names, one, parts) if copies is None else Source(names, several, parts * len(self.count(copies)))
        )
        return replace(self, sources=(*self.sources, source))

    def naming(self, name: str, meaning: Value | Function, facts: Iterable[Fact] = ()) -> Scope:
        return replace(self, names={**self.names, name: meaning}, facts=(*self.facts, *facts))

    def assuming(self, facts: Iterable[Fact]) -> Scope:
        return replace(self, facts=(*self.facts, *facts))

    # Demands

    def demand(self, *facts: Fact) -> None:
        """Under `diff` the facts must hold near the point too: they must be strict, and their terms continuous."""
        for fact in facts:
            if fact.term.mentions(self.varying):
                require(fact.op != "=", "under diff, the value needs an equation that holds at one point only")
                self.adopt(Regularity(self.varying, smooth=True, unbounded=False).demands(fact.term))
                fact = Fact(">" if fact.op == ">=" else fact.op, fact.term)
            self.adopt([conclude(fact)])

    def adopt(self, demands: Iterable[Sequent]) -> None:
        self.demands.extend(conclude(demand.fact, self.facts, [demand]) for demand in demands if not demand.evident)

    def _demand_integer(self, term: Term, least: int | None = None) -> None:
        require(not term.mentions(self.varying), "a degree or a limit depends on the variable of diff")
        if not is_integer(term):
            self.demand(eq(apply("floor", term), term))
        if least is not None:
            self.demand(ge(term, least))

    def _still(self) -> None:
        require(not self.varying, "the kernel has no derivative of an integral, an expectation, a series or a limit")

    def _demand_integrable(self, body: Term, variables: list[Atom], unbounded: bool) -> None:
        self._still()
        self.adopt(Regularity(frozenset(variables), smooth=False, unbounded=unbounded).demands(body))

    # Conditions

    def fact(self, node: Expr) -> Fact:
        return conjunction(self.condition(node))

    def condition(self, node: Expr) -> list[Fact]:
        """Facts that all hold exactly when the condition does."""
        match node:
            case Relation(op, left, right):
                gap = pointwise(Term.__sub__, self.value(left), self.value(right))
                if isinstance(gap, Array):
                    facts = self.arrays.equal(gap, ZERO)
                    return facts if op == "=" else [conjunction(facts).negated()]
                return [Fact(op.replace("<", ">"), -gap) if "<" in op else Fact(op, gap)]
            case Ranged("all", body, bindings):
                return [every(over, f) for inner, over in self._cases(bindings) for f in inner.condition(body)]
            case Ranged(_, body, bindings):
                found = [(over, inner.condition(body)) for inner, over in self._cases(bindings)]
                return [
                    conjunction(
                        [(some(*each) if each[0] else conjunction(each[1])).negated() for each in found]
                    ).negated()
                ]
            case Call(name, (Var(subject), *constants)) if isinstance(f := self.names[subject], Function):
                if name in ("differentiable", "smooth") and f.smoothness:
                    self.adopt(f.smoothness())
                return of_function(self.arrays, name, f, *map(self.term, constants))
            case Call(name, (subject,)):
                return of_matrix(self.arrays, name, self._array(subject))
        raise Rejected("expected a condition")

    def _cases(self, bindings: Sequence[Binding]) -> list[tuple[Scope, Ranges]]:
        """The scope inside a range, with its variables. A few numerals are gone through, each with no variable."""
        self._still()
        if (written := self._written_out(bindings)) is not None:
            return [(scope, []) for scope in written]
        scope, ranges = self, []
        for binding in bindings:
            before = len(scope.facts)
            scope, x = scope._past(binding, self.arrays.fresh)
            ranges += [(x, list[Fact]())] if x else []
            ranges[-1][1].extend(scope.facts[before:])
        return [(scope, ranges)]

    def _written_out(self, bindings: Sequence[Binding]) -> list[Scope] | None:
        if not bindings:
            return [self]
        first = bindings[0]
        if not (self.arrays.concrete and isinstance(first, Integers) and first.lower and first.upper):
            return None
        require(next(self.work) < _MAX_OUTCOMES, "there are too many cases to write out")
        indices = self.arrays.written_out(self.term(first.lower), self.term(first.upper))
        parts = [self.naming(first.name, i)._written_out(bindings[1:]) for i in indices or ()]
        return None if indices is None or None in parts else [scope for part in parts for scope in part or ()]

    # Expressions

    def term(self, node: Expr) -> Term:
        return entry_of(self.value(node))

    def _array(self, node: Expr) -> Array:
        if not isinstance(value := self.value(node), Array):
            raise Rejected("expected a vector or a matrix")
        return value

    def value(self, node: Expr) -> Value:
        match node:
            case tree.Num(value):
                return as_term(value)
            case Var(name) if not isinstance(meaning := self.names[name], Function):
                return meaning
            case Binder():
                return self._binder(node)
            case tree.Limit(body, approach):
                x, sides = self.approached(approach, lambda inner: inner.term(body))
                return self._limit(x, sides)
            case Ranged():
                return self._extreme(node)
            case Call("E", (body,)):
                return self._expectation(body)
            case Call("diff", (body, Var(name), *order)):
                return self._derivative(body, name, self.term(order[0]) if order else ONE)
            case Call("indicator", (condition,)):
                return indicator(self.condition(condition))
            case Call("apply" | "grad" as call, (Var(name), *args)) if isinstance(f := self.names[name], Function):
                points = list(map(self.value, args))
                for where, point in zip(f.sources, points, strict=True):
                    self.demand(*self.arrays.contains(where, point))
                return f.at(*points) if call == "apply" else f.gradient(*points)
            case Call("norm", (vector, order)) if order == INFINITY:
                return self._largest_entry(self._array(vector))
            case Call(function, args) if function in tree.ARRAY_FUNCTIONS:
                return self._of_arrays(function, list(map(self.value, args)))
            case Call(function, args) if function != "oo":
                return self._call(function, list(map(self.value, args)))
        raise Rejected("the kernel has no rule for this infinite limit")

    def _call(self, function: str, values: list[Value]) -> Value:
        if function == "mul":
            return reduce(self.arrays.times, values)
        if function in ("add", "neg"):
            return pointwise((lambda *terms: total(terms)) if function == "add" else Term.__neg__, *values)
        if function == "div":
            self.demand(ne(entry_of(values[1])))
            return pointwise(quotient, *values)
        args = list(map(entry_of, values))
        if function == "pow":
            self._demand_power(*args)
            return power(*args)
        if function in PIECES and "pieces" in self.ways:
            return reduce(partial(apply, function), args) if args[1:] else apply(function, *args)
        for position, (_, least) in TABLE[function].whole.items():
            self._demand_integer(args[position], least)
        self.demand(*TABLE[function].domain(*args))
        return term_of(function, *args)

    def _demand_power(self, base: Term, exponent: Term) -> None:
        """The base is not 0 if the exponent is negative, and not negative unless the exponent is an integer."""
        if not is_integer(exponent):
            self.demand(ge(base))
        self.assuming(() if exponent.mentions(self.varying) else [gt(-exponent)]).demand(ne(base))

    def _of_arrays(self, function: str, values: list[Value]) -> Value:
        arrays = self.arrays
        match function, values:
            case "array", _:
                return literal(values)
            case "eye", [Term() as size]:
                self.demand(ge(size))
                return identity(size)
            case "at", [Array(shape, entry), *places]:
                indices = list(map(entry_of, places))
                for i, size in zip(indices, shape, strict=False):
                    self._demand_integer(i, 1)
                    self.demand(ge(size, i))
                return array(shape[len(indices) :], partial(entry, *indices))
            case "dot", [left, right]:
                return arrays.dot(left, right)
            case "norm" | "frobenius", [x, *order] if order in ([], [as_term(2)]):
                return arrays.norm(x)
            case "norm", [x, Term() as p]:
                self.demand(ge(p, 1))
                return power(arrays.dot(pointwise(lambda u: power(term_of("abs", u), p), x), ONE), inverse(p))
            case "outer", [Array(rows, left_entry), Array(columns, right_entry)]:
                return Array(rows + columns, lambda i, j: left_entry(i) * right_entry(j))
            case "transpose", [Array() as matrix]:
                return transposed(matrix)
            case "trace", [Array(shape, entry)]:
                return arrays.sum(shape[0], lambda i: entry(i, i))
            case "inverse", [Array() as matrix]:
                self.demand(*of_matrix(arrays, "invertible", matrix))
                return arrays.inverse(matrix)
            case "opnorm", [Array() as matrix]:
                x, (unknown, _) = arbitrary(arrays, Set(shape=matrix.shape[1:]), "x")
                return self._greatest([([(unknown, [ge(1, arrays.dot(x, x))])], arrays.norm(arrays.times(matrix, x)))])
        raise Rejected(f"the kernel has no meaning for this use of {function}")

    def _largest_entry(self, x: Array) -> Term:
        (size,) = x.shape
        self.demand(ge(size, 1))
        if indices := self.arrays.written_out(ONE, size):
            return term_of("max", *(term_of("abs", x.entry(i)) for i in indices))
        i = as_term(index := self.arrays.fresh("integer", "i"))
        return self._greatest([([(index, [ge(i, 1), ge(size, i)])], term_of("abs", x.entry(i)))])

    def _greatest(self, cases: Sequence[tuple[Ranges, Term]]) -> Term:
        """The supremum of the numbers that some value reaches."""
        if not cases[0][0]:
            return term_of("max", *(value for _, value in cases))
        ((ranges, value),), level = cases, self.arrays.fresh("real", "t")
        return bind("Sup", level, some(ranges, [ge(value, as_term(level))]).term)

    def _extreme(self, node: Ranged) -> Term:
        sign, cases = 1 if node.kind in ("max", "sup") else -1, self._cases(node.bindings)
        require(cases, "the range is empty")
        values = [(ranges, sign * inner.term(node.body)) for inner, ranges in cases]
        top, (inner, _), (ranges, value) = self._greatest(values), cases[0], values[0]
        bound = [each for each in node.bindings if tree.names_of(each)]
        if all(isinstance(x, OneOf) or (isinstance(x, Integers) and x.lower and x.upper) for x in bound):
            if ranges:
                simple = len(node.bindings) == 1 and isinstance(bound[0], Integers)
                ends = [fact.term for fact in ranges[0][1]]
                whole = simple and all(map(is_integer, ends))
                self.demand(ge(total(ends)) if whole else some(ranges, []))
        else:
            inner.demand(ge(top, value))
            self.demand(some(ranges, [ge(value, top)] if node.kind in ("max", "min") else []))
        return sign * top

    # Limits

    def approached(self, approach: tree.Approach, read: Callable[[Scope], Read]) -> tuple[Atom, list[Read]]:
        """A variable x that grows, and what `read` gives on each side of the point, at x, -x or a distance 1/x."""
        self._still()
        point = None if approach.point in (INFINITY, MINUS_INFINITY) else self.term(approach.point)
        x = self.arrays.fresh("integer" if approach.whole else "real", approach.variable)
        if point is None:
            places = [as_term(x) if approach.point == INFINITY else -as_term(x)]
        else:
            places = [point + side * inverse(as_term(x)) for side in ([approach.side] if approach.side else (1, -1))]
        return x, self._far_out(x, lambda inner: [read(inner.naming(approach.variable, each)) for each in places])

    def _far_out(self, x: Atom, read: Callable[[Scope], Read]) -> Read:
        """What is demanded inside `read` need only hold for all large x."""
        inner = replace(self, facts=(), outer=0, demands=[], finite=[])
        result = read(inner)
        self.demand(*(eventually(x, [_closed(each, _serial(x))]) for each in inner.demands))
        return result

    def _limit(self, x: Atom, sides: Sequence[Term]) -> Term:
        value = bind("WholeLimit" if x.head == "integer" else "Limit", x, sides[0])
        self.demand(converges(x, sides, value))
        return value

    # Sums, products and integrals

    def _binder(self, node: Binder) -> Value:
        if node.lower == MINUS_INFINITY and node.kind != "Product" and node.upper == INFINITY:
            return self._to_infinity(node, ZERO, 1) + self._to_infinity(node, as_term(int(node.kind == "Sum")), -1)
        if node.lower == MINUS_INFINITY and node.kind != "Product":
            return self._to_infinity(node, -self.term(node.upper), -1)
        if node.upper == INFINITY and node.kind != "Product":
            return self._to_infinity(node, self.term(node.lower), 1)
        lower, upper = self.term(node.lower), self.term(node.upper)
        if node.kind == "Integral" and "ends" in self.ways:
            self.demand(gt(upper, lower))
            middle = (lower + upper) / 2
            return self._from_end(node, lower, middle, 1) + self._from_end(node, -upper, -middle, -1)
        if node.kind == "Integral":
            forward, there, back = (
                step(upper - lower),
                self._between(node, lower, upper),
                self._between(node, upper, lower),
            )
            return forward * entry_of(there) - (1 - forward) * entry_of(back)
        self._demand_integer(lower)
        self._demand_integer(upper)
        if indices := self.arrays.written_out(lower, upper):
            parts = [self.naming(node.variable, k).value(node.body) for k in indices]
            return pointwise(lambda *terms: (total if node.kind == "Sum" else product)(terms), *parts)
        return self._between(node, lower, upper)

    def _between(self, node: Binder, lower: Term, upper: Term, sign: int = 1) -> Value:
        """Over k from `lower` to `upper`, with sign * k for the bound variable."""
        k = self.arrays.fresh(sort_of(node.kind), node.variable)
        inner = self.naming(node.variable, sign * as_term(k), (ge(as_term(k), lower), ge(upper, as_term(k))))
        body = inner.value(node.body)
        if node.kind == "Integral":
            inner._demand_integrable(entry_of(body), [k], unbounded=False)
        return pointwise(lambda term: bind(node.kind, k, term, lower, upper), body)

    def _from_end(self, node: Binder, end: Term, middle: Term, sign: int) -> Term:
        self._still()
        x = self.arrays.fresh("real", "x")
        part = self._far_out(x, lambda inner: inner._between(node, end + inverse(as_term(x)), middle, sign))
        return self._limit(x, [entry_of(part)])

    def _to_infinity(self, node: Binder, start: Term, sign: int) -> Term:
        """The sum or integral over x from `start` upwards, with sign * x for the bound variable."""
        head, first = "Series" if node.kind == "Sum" else "Tail", ZERO
        if head == "Tail" and "ends" in self.ways:
            first, start = self._from_end(node, start, start + 1, sign), start + 1
        x = self.arrays.fresh(sort_of(head), node.variable)
        inner = self.naming(node.variable, sign * as_term(x), [ge(as_term(x), start)])
        body = inner.term(node.body)
        inner._demand_integrable(body, [x] if head == "Tail" else [], unbounded=False)
        if head == "Series":
            self._demand_integer(start)
        if "limits" not in self.ways:
            with suppress(Rejected):
                self.demand(*decay(body, x, 1))
                return first + bind(head, x, body, start)
        return first + self._limit(x, [bind(node.kind, x, body, start, as_term(x))])

    # Expectations

    def _expectation(self, node: Expr) -> Value:
        """Over each random variable that is not inside a further E, the first bound outermost."""
        self._still()
        averaged = tree.free_variables(node, past_means=False)
        sources = [source for source in self.sources if averaged.intersection(source.names)]
        if not (self.sampled and sources):
            return self._mean(node, sources, [], [])
        point = self.arrays.fresh("real", "w")
        body = self._drawn([(source, [as_term(point)]) for source in sources]).value(node)
        finite = self.arrays.each(shape_of(body), lambda *at: [gt(bind("Finite", point, entry_of(body, *at)))])
        if any(source.arbitrary for source in sources):
            self.finite.extend(_closed(conclude(fact, self.facts[self.outer :]), -1) for fact in finite)
        else:
            self.demand(*finite)
            require(not any(map(_may_be_wild, tree.walk(node))), "the kernel cannot show that this is measurable")
        return pointwise(partial(bind, "Mean", point), body)

    def _drawn(self, values: Iterable[tuple[Source, Sequence[Value]]]) -> Scope:
        scope = self
        for source, parts in values:
            value = source.assemble(parts)
            for place, name in enumerate(source.names, 1):
                scope = scope.naming(name, _column(value, as_term(place)) if source.names[1:] else value)
        return scope

    def _mean(self, node: Expr, sources: list[Source], drawn: list[Value], draws: list[Draw]) -> Value:
        parts = [(source.names[0], part) for source in sources for part in source.parts][len(drawn) :]
        if not parts:
            require(next(self.work) < _MAX_OUTCOMES, "there are too many cases to write out")
            rest = iter(drawn)
            body = self._drawn((each, [next(rest) for _ in each.parts]) for each in sources).value(node)
            indices = [as_term(self.arrays.fresh("integer", "i")) for _ in shape_of(body)]
            ends = (end for i, size in zip(indices, shape_of(body), strict=True) for end in (ge(i, 1), ge(size, i)))
            self.assuming(ends)._demand_mean(entry_of(body, *indices), draws)
            return body
        name, part = parts[0]
        if isinstance(part, list):
            terms = (self.arrays.times(mass, self._mean(node, sources, [*drawn, point], draws)) for mass, point in part)
            return self._call("add", list(terms))
        each = sampling.draw(self.arrays, name, *part)
        return pointwise(
            each.mean, self.assuming(each.support)._mean(node, sources, [*drawn, each.value], [*draws, each])
        )

    def _demand_mean(self, body: Term, draws: list[Draw]) -> None:
        """A draw with a density is the only one, or else the body grows at most like a polynomial in it."""
        infinite = [each for each in draws if each.x.head == "real" or each.density]
        continuous = [each.x for each in infinite if each.x.head == "real"]
        if len(infinite) == 1:
            (only,), x = infinite, as_term(infinite[0].x)
            normal = "density" in self.ways and not only.support
            if density := power(E, -x * x / 2) if normal else only.density:
                self._demand_integrable(body, continuous, unbounded=False)
                for side in (x, -x) if normal else (x,):
                    self.demand(*decay(substitute(body, {only.x: side}) * density, only.x, 1))
                return
        slow = [each.x for each in infinite if each.density]
        tame = all(atom in slow or atom.head == "step" or not as_term(atom).mentions(slow) for atom in body.atoms)
        require(tame, "the kernel cannot show that this expectation is finite")
        self._demand_integrable(body, continuous, any(each.unbounded for each in infinite))

    # Derivatives

    def _derivative(self, node: Expr, name: str, order: Term) -> Term:
        meaning = self.term(Var(name))
        x = next((atom for atom in meaning.atoms if str(atom.name).partition("#")[0] == name), None)
        if x is None or x.head != "real" or meaning.by_power(x).get(1) != ONE:
            self._still()
            y = self.arrays.fresh("real", name)
            inner = self.naming(name, as_term(y), [eq(as_term(y), meaning)])
            return substitute(inner._derivative(node, name, order), {y: meaning})
        others = (each for other, each in self.names.items() if other != name and not isinstance(each, Function))
        entangled = any(self.arrays.code(each).mentions([x]) for each in others)
        require(not entangled, "another name, such as a Normal with this mean, depends on the variable of diff")
        body = replace(self, varying=self.varying | {x}).term(node)
        self._demand_integer(order, 0)
        self.adopt(Regularity(self.varying | {x}, smooth=True, unbounded=False).demands(body))
        if order.value is None or order.value > _MAX_ORDER:
            return higher_derivative(body, x, order)
        for _ in range(int(order.value)):
            body = derivative(body, x)
        return body


def _serial(x: Atom) -> int:
    """That of a fresh variable; -1 for the statement's own. The indices that `Regularity` opens come after all."""
    name, _, number = str(x.name).partition("#")
    return int(number or -1) + (0 if name else 10**9)


def _closed(demand: Sequent, since: int) -> Fact:
    """As one fact, for all values of the variables that were made after number `since`."""
    mentioned = variables_in(demand.fact.term, *(fact.term for fact in demand.assumptions))
    local = sorted((x for x in mentioned if _serial(x) > since), key=_serial)
    *outer, last = local or [variable("real", "%unused")]
    return (
        every([*((x, ()) for x in outer), (last, [*demand.assumptions])], demand.fact)
        if local or demand.assumptions
        else demand.fact
    )


def _column(value: Value, place: Term) -> Value:
    return array(shape_of(value)[:-1], lambda *indices: entry_of(value, *indices, place))


def _may_be_wild(node: Expr) -> bool:
    """Whether it may make a function of a random variable that is not measurable."""
    if isinstance(node, Ranged):
        return any(not isinstance(each, Integers | OneOf | tree.Condition) for each in node.bindings)
    return isinstance(node, Call) and node.function in ("apply", "grad")
