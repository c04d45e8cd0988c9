"""Which trees are statements.

A legal tree has one meaning and prints as text with the same meaning: no name is bound twice in one scope, no name
is both a variable and a function, a random variable occurs only inside `E`, and all shapes fit.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from . import tree
from .evidence import PastLimit, Rejected, require
from .functions import FUNCTIONS
from .printer import show
from .shapes import Shape, described, mismatch, of_call
from .tree import INFINITY, MINUS_INFINITY, Binding, Call, Expr, Integers, Num, Reals, Relation, Space, Statement, Var

MAX_DEPTH = 200
ZERO = Num(Fraction(0))

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_ARITY = tree.OPERATORS | FUNCTIONS | tree.ARRAY_FUNCTIONS
_UNNAMED = {*tree.OPERATORS, "at", "array", "apply"}
_INFINITIES = (INFINITY, MINUS_INFINITY)


class Name(NamedTuple):
    """What a name is bound to. For a function, `shape` is that of its values."""

    whole: bool = False
    random: bool = False
    shape: Shape = ()
    sources: tuple[Space, ...] = ()


def validate(statement: Statement) -> None:
    """Raise Rejected, with the cause, unless `statement` is legal."""
    calls = (each for each in statement.bindings if isinstance(each, Call))
    smooth = {each.args[0] for each in calls if each.function in ("differentiable", "smooth") and each.args}
    place = Place(differentiable=frozenset(smooth))
    for binding in statement.bindings:
        place = place.after(binding, outermost=True)
    links = (statement.relation, *statement.rest)
    require(all(a.right == b.left for a, b in pairwise(links)), "the links of a chain do not join")
    if statement.approach:
        require(not statement.rest, "a claim with O, o or Theta cannot be a chain")
        place.near(statement.approach).asymptotic(statement.relation)
    for link in () if statement.approach else links:
        if link.op in tree.ESTIMATES:
            place.numbers(link.left, link.right)
        elif link.op == "=" and isinstance(link.left, tree.Limit) and link.right in _INFINITIES:
            place.numbers(link.left)
        else:
            place.condition(link)

    parts = (*links, *statement.bindings, *([statement.approach.point] if statement.approach else ()))
    functions = {word for part in parts for word in _words(part)}
    clashes = place.ever & functions
    require(not clashes, f"{', '.join(sorted(clashes))} is used both as a variable and as a function or constant")


def _words(part: Expr | Binding) -> Iterator[str]:
    for node in tree.walk(part):
        if isinstance(node, Call) and node.function not in _UNNAMED:
            yield node.function
        elif isinstance(node, tree.Binder | tree.Ranged | tree.Limit):
            yield "limit" if isinstance(node, tree.Limit) else node.kind


def check_depth(depth: int) -> None:
    if depth >= MAX_DEPTH:
        raise PastLimit(f"the statement reaches the limit of nesting, {MAX_DEPTH} deep")


@dataclass(frozen=True)
class Place:
    """A place in a tree. `averaged` says whether it lies inside an E. `ever` gathers the names bound anywhere."""

    names: Mapping[str, Name] = field(default_factory=dict)
    differentiable: frozenset[Expr] = frozenset()
    averaged: bool = False
    depth: int = 0
    ever: set[str] = field(default_factory=set)

    def bind(self, name: str, meaning: Name) -> Place:
        require(_NAME.fullmatch(name) and name not in ("for", "in", "oo"), f"{name[:40]!r} cannot name a variable")
        require(name not in self.names, f"{name} is bound twice; rename one of them")
        self.ever.add(name)
        return replace(self, names={**self.names, name: meaning})

    def after(self, binding: Binding, outermost: bool = False) -> Place:
        match binding:
            case tree.Random() | tree.Law() if not outermost:
                raise Rejected(f"{show(binding)[:80]} may only follow the statement's own `for`")
            case Relation() | tree.Ranged() | Call():
                self.condition(binding, outermost)
                return self
            case tree.Array(name, space):
                require(space.shape, "a vector needs a length")
                return self.bind(name, Name(shape=self._space(space)))
            case tree.Map(name, sources, target):
                require(sources, "a function needs an argument")
                *_, shape = map(self._space, (*sources, target))
                return self.bind(name, Name(shape=shape, sources=sources))
            case tree.Random(name, law, parameters):
                known = tree.LAWS.get(law) == len(parameters)
                require(known, f"there is no law {law[:40]} with {len(parameters)} parameters")
                self.numbers(*parameters)
                shape = self._sizes(*filter(None, [binding.copies]), *(parameters if law == "Sphere" else ()))
                return self.bind(name, Name(law in tree.WHOLE_LAWS, True, shape))
            case tree.Law(names, space):
                shape, place = self._space(space), self
                if len(names) != 1:
                    joint = names and shape == (Num(Fraction(len(names))),)
                    require(joint, f"{len(names)} names need a law on R^{len(names)}")
                shape = self._sizes(*filter(None, [binding.copies]), *(shape if len(names) == 1 else ()))
                for name in names:
                    place = place.bind(name, Name(isinstance(space.entries, Integers), True, shape))
                return place
        self._set(binding)
        return self.bind(binding.name, Name(isinstance(binding, Integers)))

    def _set(self, entries: Integers | Reals | tree.OneOf) -> None:
        self.numbers(*tree.children(entries))
        if isinstance(entries, Reals):
            require(not (entries.lower_closed and entries.lower is None), "an interval cannot be closed at -oo")
            require(not (entries.upper_closed and entries.upper is None), "an interval cannot be closed at oo")
        require(not isinstance(entries, tree.OneOf) or entries.values, f"the set of values of {entries.name} is empty")

    def _space(self, space: Space) -> Shape:
        require(len(space.shape) == 1 if space.entries is None else not space.entries.name, "malformed set")
        if space.entries is not None:
            self._set(space.entries)
        return self._sizes(*space.shape)

    def _sizes(self, *sizes: Expr) -> Shape:
        require(len(sizes) <= 2, "there are vectors and matrices, and no arrays of more axes")
        self.numbers(*sizes)
        for size in sizes:
            named = isinstance(size, Var) and self.names[size.name] == Name(whole=True)
            whole = named or (isinstance(size, Num) and size.value.denominator == 1)
            require(whole, f"the size {show(size)[:40]} is neither a whole numeral nor an integer variable")
        return sizes

    def near(self, approach: tree.Approach) -> Place:
        infinite = approach.point in _INFINITIES
        require(not (approach.side if infinite else approach.whole), "a side needs a finite point, and integers oo")
        self.numbers(*[approach.point] * (not infinite))
        return self.bind(approach.variable, Name(approach.whole))

    def asymptotic(self, relation: Relation) -> None:
        leading, sign, last = tree.remainder(relation.right)
        if not (isinstance(last, Call) and last.function in tree.ORDERS and len(last.args) == 1):
            raise Rejected("after `as`, the right side must end with O(...), o(...), Theta(...) or Omega(...)")
        one_sided = last.function in ("O", "o") and relation.op == ("<=" if sign > 0 else ">=")
        require(relation.op == "=" or one_sided, "write f = g + Theta(h), f <= g + O(h) or f >= g - O(h)")
        self.numbers(relation.left, *leading, *last.args)

    def condition(self, node: Expr, outermost: bool = False) -> None:
        match node:
            case Relation(op, left, right) if op in tree.RELATIONS:
                shapes = self.shape(left), self.shape(right)
                if any(shapes) and not (op in ("=", "!=") and (shapes[0] == shapes[1] or ZERO in (left, right))):
                    raise mismatch(show(node), *shapes)
            case tree.Ranged(kind, body) if kind in tree.QUANTIFIERS:
                self._within(node).condition(body)
            case Call(name, args) if tree.PROPERTIES.get(name) == len(args):
                self._property(node, outermost)
            case _:
                raise Rejected("expected a relation, such as x > 0")

    def _property(self, node: Call, outermost: bool) -> None:
        name, (subject, *constants) = node.function, node.args
        self.numbers(*constants)
        if name in ("symmetric", "psd", "invertible"):
            of_call(node, [self.shape(subject)])
            return
        function = self._function(subject, name)
        entries, shape = function.sources[0].entries, function.sources[0].shape
        fits = len(function.sources) == 1 and (name == "lipschitz" or not function.shape)
        if name in ("increasing", "decreasing"):
            fits &= not shape
        elif name in ("differentiable", "smooth"):
            require(outermost, f"{name} may only follow the statement's own `for`")
            fits &= isinstance(entries, Reals) and not (entries.lower_closed or entries.upper_closed)
        elif name != "lipschitz":
            fits &= isinstance(entries, Reals | None)
        require(fits, f"{show(node)[:80]} does not apply to a function between these sets")

    def _function(self, node: Expr, user: str) -> Name:
        found = self.names.get(node.name) if isinstance(node, Var) else None
        if found is None or not found.sources:
            raise Rejected(f"{user} needs the name of a function, bound as in f: R -> R")
        return found

    def _within(self, node: tree.Ranged) -> Place:
        require(node.bindings and tree.names_of(node.bindings[0]), f"the range of {node.kind} begins with a variable")
        own = {Var(name) for binding in node.bindings for name in tree.names_of(binding)}
        place = replace(self, depth=self.depth + 1, differentiable=self.differentiable - own)
        for binding in node.bindings:
            place = place.after(binding)
        return place

    def numbers(self, *nodes: Expr) -> None:
        for node in nodes:
            if shape := self.shape(node):
                raise Rejected(f"{show(node)[:80]} is {described(shape)}, where a number is needed")

    def shape(self, node: Expr) -> Shape:
        """The shape of an expression that is legal here. Raises Rejected if it is not."""
        check_depth(self.depth)
        inner = replace(self, depth=self.depth + 1) if not isinstance(node, Num | Var) else self
        match node:
            case Num(value):
                finite = pow(10, value.denominator.bit_length(), value.denominator) == 0
                require(value >= 0 and finite, "a numeral is a decimal with no sign")
            case Var(name):
                require(name in self.names, f"{name[:40]} is not bound")
                require(self.averaged or not self.names[name].random, f"the random variable {name} is outside E(...)")
                require(not self.names[name].sources, f"the function {name} needs an argument")
                return self.names[name].shape
            case tree.Binder(kind, body, variable, lower, upper):
                require(kind in tree.BINDERS, f"unknown operator {kind[:40]}")
                for limit, infinity in ((lower, MINUS_INFINITY), (upper, INFINITY)):
                    inner.numbers(*[limit] * (limit not in (_INFINITIES if kind == "Integral" else (infinity,))))
                inner = inner.bind(variable, Name(kind != "Integral"))
                if kind == "Sum" and not {lower, upper} & {*_INFINITIES}:
                    shape = inner.shape(body)
                    require(Var(variable) not in shape, f"the size of a term depends on {variable}, its index")
                    return shape
                inner.numbers(body)
            case tree.Limit(body, approach):
                inner.near(approach).numbers(body)
            case tree.Ranged(kind, body) if kind in tree.EXTREMES:
                self._within(node).numbers(body)
            case Call(function) if function not in tree.PROPERTIES:
                return inner._call(node)
            case _:
                raise Rejected("a relation has no value; write indicator(...) for its truth as 0 or 1")
        return ()

    def _call(self, node: Call) -> Shape:
        function, args = node.function, node.args
        if function in tree.ORDERS:
            raise Rejected(f"{function}(...) may only end a claim that has `as`, such as `as n -> oo`")
        if function == "oo":
            raise Rejected("oo is only an upper limit of a sum, a limit of an integral, or the end of an interval")
        require(function in _ARITY, f"unknown function {function[:40]}")
        least, most = _ARITY[function]
        require(least <= len(args) and (most is None or len(args) <= most), f"wrong number of arguments for {function}")
        if function == "indicator":
            self.condition(args[0])
            return ()
        if function in ("apply", "grad"):
            named, shapes = self._function(args[0], function), [self.shape(each) for each in args[1:]]
            if shapes != (wanted := [source.shape for source in named.sources]):
                takes = ", and ".join(map(described, wanted))
                raise Rejected(f"{mismatch(show(node), *shapes)}, and {show(args[0])} takes {takes}")
            known = function == "apply" or args[0] in self.differentiable
            require(known, f"grad has a value only under differentiable({show(args[0])}) or smooth({show(args[0])}, L)")
            return named.shape if function == "apply" else shapes[0]
        if function == "eye":
            self._sizes(*args)
        place = replace(self, averaged=True) if function == "E" else self
        shapes = [place.shape(each) for each in (args[:1] if function == "norm" and args[-1] == INFINITY else args)]
        if function == "diff":
            real = isinstance(args[1], Var) and not self.names[args[1].name].whole
            require(real, "the second argument of diff must be a real variable")
        return of_call(node, shapes)
