"""From an expression as typed to a term, with a demand for each thing that could lack a value.

Once the demands hold, each part of the tree has a value on the whole domain, and it is the value of its term.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce

from .. import tree
from ..algebra.logic import Fact, ge, gt, ne
from ..algebra.polynomial import ONE, ZERO, Atom, Term, as_term, total
from ..algebra.quantifiers import Ranges, conjunction, every, indicator, some
from ..algebra.terms import apply, bind, inverse, is_integer, power, variable
from ..evidence import Rejected, require
from ..functions import PIECES, TABLE, quotient, term_of
from ..tree import INFINITY, Binder, Binding, Call, Expr, Integers, OneOf, Ranged, Reals, Relation, Var
from .arrays import Array, Set, Value, array, entry_of, identity, literal, pointwise, transposed
from .expectations import after_random, expectation
from .limits import approached, binder, differentiated, limit
from .properties import Function, arbitrary, of_function, of_matrix
from .site import MAX_OUTCOMES, Site


class Scope(Site):
    def after(self, binding: Binding) -> Scope:
        """Past one of the statement's own bindings."""
        if isinstance(binding, tree.Random | tree.Law):
            scope = after_random(self, binding)
        else:
            scope, _ = self._past(binding, variable)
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
                absent = [(some(over, facts) if over else conjunction(facts)).negated() for over, facts in found]
                return [conjunction(absent).negated()]
            case Call(name, (Var(subject), *constants)) if isinstance(f := self.names[subject], Function):
                if name in ("differentiable", "smooth") and f.smoothness:
                    self.adopt(f.smoothness())
                return of_function(self.arrays, name, f, *map(self.term, constants))
            case Call(name, (subject,)):
                return of_matrix(self.arrays, name, self._array(subject))
        raise Rejected("expected a condition")

    def _cases(self, bindings: Sequence[Binding]) -> list[tuple[Scope, Ranges]]:
        """The scope inside a range, with its variables. A few numerals are gone through, each with no variable."""
        self.still()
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
        require(next(self.work) < MAX_OUTCOMES, "there are too many cases to write out")
        indices = self.arrays.written_out(self.term(first.lower), self.term(first.upper))
        parts = [self.naming(first.name, i)._written_out(bindings[1:]) for i in indices or ()]
        return None if indices is None or None in parts else [scope for part in parts for scope in part or ()]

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
                return binder(self, node)
            case tree.Limit(body, approach):
                x, sides = approached(self, approach, lambda inner: inner.term(body))
                return limit(self, x, sides)
            case Ranged():
                return self._extreme(node)
            case Call("E", (body,)):
                return expectation(self, body)
            case Call("diff", (body, Var(name), *order)):
                return differentiated(self, body, name, self.term(order[0]) if order else ONE)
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
            self.demand_integer(args[position], least)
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
                    self.demand_integer(i, 1)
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
