"""What the mathematics in a line of a script means, given the statement and the lines above it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import cast

from ...kernel import tree
from ...kernel.algebra.logic import Fact
from ...kernel.algebra.polynomial import ONE, Atom, Term, as_term
from ...kernel.algebra.quantifiers import Ranges
from ...kernel.algebra.terms import apply, bind, is_integer, only_atom, sort_of, substitute, variable
from ...kernel.identity.arrays import Array, Set, Value, array, entry_of, literal, pointwise, shape_of
from ...kernel.identity.expectations import _drawn
from ...kernel.identity.properties import Function
from ...kernel.identity.scope import Scope
from ...kernel.identity.translate import scope_of
from ...kernel.printer import show
from ...kernel.tree import Binding, Expr, Integers, Random, Reals, Space, Statement, Var
from ...language.cursor import Definitions
from ...language.reader import read_statement
from ...runtime.errors import InputError
from .script import Given

_NO_VARIABLE = variable("real", "%unused")
# On a sample space, a random variable outside every E stands for its value here.
OUTCOME = variable("real", "%outcome")


@dataclass(frozen=True)
class Setting:
    """`bindings` declares each name to the reader, and `scope` has its meaning.

    `named` has the facts of each named `have`, with the names that they quantify over.
    """

    bindings: tuple[Binding, ...]
    scope: Scope
    definitions: Definitions
    named: Mapping[str, tuple[Sequence[Fact], Sequence[str]]] = field(default_factory=dict)

    @classmethod
    def of(cls, statement: Statement, definitions: Definitions) -> Setting:
        return cls(tuple(filter(_declares, statement.bindings)), _at_outcome(scope_of(statement)), definitions)

    def _read(self, claim: str, *more: str) -> Statement:
        listed = ", ".join([*map(show, self.bindings), *filter(None, more)])
        try:
            statement = read_statement(f"{claim} for {listed}" if listed else claim, self.definitions)
        except InputError as error:  # Its columns are those of a text that the user never wrote.
            raise InputError(re.sub(r"^column \d+: |`", "", str(error).partition("\n")[0])) from None
        if not any(more) and (new := _names(statement.bindings) - _names(self.bindings)):
            raise InputError(f"{min(new)} is not bound")
        return statement

    def _added(self, text: str) -> list[Binding]:
        """The bindings that `text` adds. A side condition on an earlier name stays one."""
        found = self._read("0 = 0", text).bindings
        return [each for each in found if each not in self.bindings]

    def over(self, text: str) -> tuple[Setting, Ranges]:
        """The setting inside these bindings, and their variables."""
        if not text:
            return self, []
        scope, ranges, added = self.scope, list[tuple[Atom, list[Fact]]](), self._added(text)
        for binding in added:
            before = len(scope.facts)
            scope, x = scope._past(binding, variable)
            ranges += [(x or _NO_VARIABLE, [])] if x or not ranges else []
            ranges[-1][1].extend(scope.facts[before:])
        return replace(self, bindings=(*self.bindings, *filter(_declares, added)), scope=scope), ranges

    def conditions(self, text: str) -> Sequence[tree.Condition]:
        """A property, a quantifier, or the links of a chain."""
        head, _, rest = text.partition("(")
        if head.strip() in (*tree.PROPERTIES, *tree.QUANTIFIERS) and rest:
            found = self._read("0 = 0", text).bindings
            return [each for each in found if isinstance(each, tree.Condition)][-1:]
        try:
            return [link.relation for link in self._read(text).links]
        except InputError as error:
            return [cast(tree.Condition, tree.children(self._inside_mean(f"indicator({text})", error))[0])]

    def facts(self, text: str) -> list[Fact]:
        return [fact for each in self.conditions(text) for fact in self.scope.condition(each)]

    def expression(self, text: str) -> Expr:
        try:
            return self._read(f"{text} = 0").relation.left
        except InputError as error:
            return self._inside_mean(text, error)

    def _inside_mean(self, text: str, error: InputError) -> Expr:
        """Read as it would be under E. Raises `error` if that does not help."""
        with suppress(InputError):
            if self.scope.sampled:
                return tree.children(self._read(f"E({text}) = 0").relation.left)[0]
        raise error

    def value(self, text: str) -> Value:
        return self.scope.value(self.expression(text))

    def term(self, text: str) -> Term:
        if isinstance(value := self.value(text), Array):
            raise InputError(f"{text.strip()} is not a number")
        return value

    def naming(self, binding: Integers | Reals | tree.Array | tree.Map, meaning: Value | Function) -> Setting:
        """With one more name. One that was bound before is hidden."""
        others = (each for each in self.bindings if binding.name not in tree.names_of(each))
        return replace(self, bindings=(*others, binding), scope=self.scope.naming(binding.name, meaning))

    def with_parameters(self) -> Setting:
        """Here a random number stands for its value inside E."""
        setting = self
        for each in self.bindings if not self.scope.sampled else ():
            if isinstance(each, Random) and each.name in _names(setting.bindings):
                sort = sort_of(each.law)
                binding = (Integers if sort == "integer" else Reals)(each.name)
                setting = setting.naming(binding, as_term(variable(sort, each.name)))
        return replace(setting, scope=replace(setting.scope, sources=())) if setting is not self else self

    def defining(self, given: Given, text: str) -> Setting:
        """After `let`, whose parameters range over the bindings in `text`."""
        if given.name in _names(self.bindings):
            raise InputError(f"{given.name} is bound twice; rename one of them")
        inner, ranges = self.over(text)
        own = {name: each for each in inner.bindings[len(self.bindings) :] for name in tree.names_of(each)}
        if tuple(own) != given.parameters:
            raise InputError("after `for`, give each index or argument its range, in the same order")
        body = inner.value(given.text)
        if given.parameters and not given.indexed:
            spaces = tuple(each.space if isinstance(each, tree.Array) else _space(each) for each in own.values())
            binding = tree.Map(given.name, spaces, _reals(shape_of(body)))
            return self.naming(binding, _function([x for x, _ in ranges], list(map(self.scope.set, spaces)), body))
        if given.indexed:
            sizes = [each.upper for each in own.values() if isinstance(each, Integers) and each.upper]
            if len(sizes) != len(own) or isinstance(body, Array):
                raise InputError("each index runs over a range 1..n, and each entry is a number")
            entry, indices = body, [x for x, _ in ranges]
            body = Array(
                tuple(map(self.scope.term, sizes)), lambda *at: substitute(entry, dict(zip(indices, at, strict=True)))
            )
        if isinstance(body, Array):
            return self.naming(tree.Array(given.name, _reals(body.shape)), body)
        return self.naming((Integers if is_integer(body) else Reals)(given.name), body)

    def given(self, given: Given, shapes: Sequence[tuple[Term, ...]] = ()) -> Term:
        """What to put for a variable. `shapes` are those of a function's arguments, which are numbers by default."""
        if not given.parameters and isinstance(function := self.scope.names.get(given.text), Function):
            return self._of_function(given.text, function)
        inner, variables = self, []
        for place, name in enumerate(given.parameters):
            x, shape = self.scope.arrays.fresh("real", name), shapes[place] if shapes[place:] else ()
            if given.indexed or shape is WHOLE:
                inner = inner.naming(Integers(name), as_term(x := self.scope.arrays.fresh("integer", name)))
            elif shape:
                inner = inner.naming(tree.Array(name, _reals(shape)), _decoded(as_term(x), shape))
            else:
                inner = inner.naming(Reals(name), as_term(x))
            variables.append(x)
        return _abstracted(variables, inner.value(given.text), self.scope)

    def random(self, texts: Sequence[str]) -> Term:
        """What to put for a random variable, or for several that have a joint law."""
        values = list(map(self.value, texts))
        return _abstracted([OUTCOME], literal(values) if values[1:] else values[0], self.scope)

    def _of_function(self, name: str, function: Function) -> Term:
        codes = [self.scope.arrays.fresh(each.sort if not each.shape else "real", "x") for each in function.sources]
        points = (_decoded(as_term(x), each.shape) for x, each in zip(codes, function.sources, strict=True))
        value, raw = function.at(*points), variable("function", name)
        own = entry_of(value, *(ONE for _ in shape_of(value))).mentions([raw])
        return as_term(raw) if own else _abstracted(codes, value, self.scope)


# In place of a shape: the argument is an integer.
WHOLE: tuple[Term, ...] = (as_term(-1),)


def _at_outcome(scope: Scope) -> Scope:
    return cast(Scope, _drawn(scope, ((source, [as_term(OUTCOME)]) for source in scope.sources if scope.sampled)))


def _declares(binding: Binding) -> bool:
    """Whether the reader needs it: it binds a name, or gives `grad` a value."""
    smooth = isinstance(binding, tree.Call) and binding.function in ("differentiable", "smooth")
    return smooth or bool(tree.names_of(binding))


def _names(bindings: Sequence[Binding]) -> set[str]:
    return {name for each in bindings for name in tree.names_of(each)}


def _space(binding: Binding) -> Space:
    return Space(Integers("") if isinstance(binding, Integers) else Reals(""))


def _reals(shape: Sequence[Term]) -> Space:
    sizes: list[Expr] = []
    for size in shape:
        if size.value is None and not ((atom := only_atom(size)) and atom.head == "integer"):
            raise InputError("a size is a numeral or an integer variable")
        sizes.append(Var(str(next(iter(size.atoms)).name)) if size.atoms else tree.Num(size.value or Fraction()))
    return Space(Reals(""), tuple(sizes))


def _decoded(code: Term, shape: tuple[Term, ...]) -> Value:
    def entry(*indices: Term) -> Term:
        value = code
        for index in indices:
            value = apply("entry", value, index)
        return value

    return array(shape, entry)


def _abstracted(variables: Sequence[Atom], value: Value, scope: Scope) -> Term:
    """`value` as a function of the variables, and then of its indices."""
    indices = [scope.arrays.fresh("integer", "i") for _ in shape_of(value)]
    return lambdas([*variables, *indices], entry_of(value, *map(as_term, indices)))


def lambdas(variables: Sequence[Atom], body: Term) -> Term:
    """The function of these variables. Where that is a function variable, it is that variable."""
    atom = only_atom(body)
    if atom and atom.head == "apply" and atom.args[1:] == tuple(map(as_term, variables)):
        return atom.args[0]
    for x in reversed(variables):
        body = bind("Lambda", x, body)
    return body


def _function(variables: Sequence[Atom], sources: Sequence[Set], body: Value) -> Function:
    def at(*points: Value) -> Value:
        values = {}
        for x, point in zip(variables, points, strict=True):
            indices = [variable("integer", f"%{x.name}{place}") for place, _ in enumerate(shape_of(point))]
            values[x] = lambdas(indices, entry_of(point, *map(as_term, indices)))
        return pointwise(lambda term: substitute(term, values), body)

    def gradient(_: Value) -> Value:
        raise InputError("a function that `let` defines has no grad")

    return Function(sources, at, gradient)
