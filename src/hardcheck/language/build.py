"""Building trees, and substituting in them without capture."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import count
from typing import TypeVar, cast

from hardcheck.kernel import tree
from hardcheck.kernel.tree import (
    Binder,
    Binding,
    Call,
    Expr,
    Limit,
    Num,
    Ranged,
    Relation,
    Var,
    children,
    free_variables,
    walk,
)

B = TypeVar("B", bound=Binding | tree.Space)


def call(function: str, *args: Expr) -> Call:
    return Call(function, args)


def integer(value: int) -> Expr:
    return Num(Fraction(value)) if value >= 0 else call("neg", Num(Fraction(-value)))


ZERO, ONE, TWO = integer(0), integer(1), integer(2)


def add(*terms: Expr) -> Expr:
    return Call("add", terms) if len(terms) > 1 else terms[0]


def mul(*factors: Expr) -> Expr:
    return Call("mul", factors) if len(factors) > 1 else factors[0]


def subtract(left: Expr, right: Expr) -> Expr:
    return add(left, call("neg", right))


def monomial(scale: Fraction, above: Sequence[Expr] = (), below: Sequence[Expr] = ()) -> Expr:
    """`scale` times the factors `above`, over those `below`, with no needless 1."""
    top = [integer(abs(scale.numerator))] * (abs(scale.numerator) != 1 or not above) + [*above]
    bottom = [integer(scale.denominator)] * (scale.denominator != 1) + [*below]
    value = call("div", mul(*top), mul(*bottom)) if bottom else mul(*top)
    return call("neg", value) if scale < 0 else value


def raised(base: Expr, exponent: Fraction | int) -> Expr:
    if exponent == Fraction(1, 2):
        return call("sqrt", base)
    return base if exponent == 1 else call("pow", base, monomial(Fraction(exponent)))


def arguments_of(node: Expr, function: str) -> tuple[Expr, ...]:
    """The arguments of `node` if it is a call of `function`, and none otherwise."""
    return node.args if isinstance(node, Call) and node.function == function else ()


def integer_value(node: Expr) -> int | None:
    """The value of a whole numeral, which may have a minus sign."""
    match node:
        case Num(value) if value.denominator == 1:
            return value.numerator
        case Call("neg", (Num(value),)) if value.denominator == 1:
            return -value.numerator
    return None


def offset(node: Expr) -> tuple[tuple[Expr, ...], int]:
    """`node` as some terms plus a whole number."""
    terms = arguments_of(node, "add") or (node,)
    constant = integer_value(terms[-1])
    return (terms, 0) if constant is None else (terms[:-1], constant)


def shifted(node: Expr, amount: int) -> Expr:
    """`node + amount`, with whole numerals added up."""
    if not amount:
        return node
    terms, constant = offset(node)
    return add(*terms) if terms and constant + amount == 0 else add(*terms, integer(constant + amount))


def unaveraged(node: Expr) -> Iterator[Var]:
    """The variables in `node` that are outside every `E`."""
    pending = [node]
    while pending:
        current = pending.pop()
        if isinstance(current, Var):
            yield current
        elif not arguments_of(current, "E"):
            pending.extend(children(current))


def bound_by(node: Expr) -> list[str]:
    """The variables of a sum, an integral, a limit or a range."""
    match node:
        case Binder(variable=name) | Limit(approach=tree.Approach(name)):
            return [name]
        case Ranged():
            return [name for binding in node.bindings for name in tree.names_of(binding)]
    return []


def names_in(node: Expr | Binding) -> set[str]:
    """Every variable of `node`, free or bound."""
    return {name for part in walk(node) for name in ([part.name] if isinstance(part, Var) else bound_by(part))}


def mapped(binding: B, change: Callable[[Expr], Expr]) -> B:
    """A binding or a space with each expression in it changed. A condition is changed as a whole."""

    def each(nodes: Sequence[Expr]) -> tuple[Expr, ...]:
        return tuple([change(node) for node in nodes])

    node: Binding | tree.Space | Expr = binding
    match node:
        case tree.Integers(_, lower, upper) | tree.Reals(_, lower, upper):
            node = replace(node, lower=lower and change(lower), upper=upper and change(upper))
        case tree.OneOf(name, values):
            node = tree.OneOf(name, each(values))
        case tree.Space(entries, shape):
            node = tree.Space(entries and mapped(entries, change), each(shape))
        case tree.Array(name, space):
            node = tree.Array(name, mapped(space, change))
        case tree.Map(name, sources, target):
            node = tree.Map(name, tuple(mapped(source, change) for source in sources), mapped(target, change))
        case tree.Random(name, law, parameters, copies):
            node = tree.Random(name, law, each(parameters), copies and change(copies))
        case tree.Law(names, space, copies):
            node = tree.Law(names, mapped(space, change), copies and change(copies))
        case _:
            node = change(node)
    return cast(B, node)


def substitute(node: Expr, values: Mapping[str, Expr], reserved: Collection[str] = ()) -> Expr:
    """`node` with its free variables replaced all at once.

    The variable of a sum, a limit or the like is renamed if it would capture a name in `values`, if it is `reserved`,
    or if an enclosing one has its name.
    """
    binds = any(isinstance(part, Binder | Limit | Ranged) for part in walk(node))
    if not (binds or values):
        return node
    taken = set(reserved).union(*map(free_variables, values.values() if binds else ()))
    used = taken | names_in(node)
    numbers = count(1)

    def fresh(variable: str) -> str:
        name = variable
        while name in taken or (name != variable and name in used):
            name = f"{variable}{next(numbers)}"
        taken.add(name)
        return name

    def under(variable: str, body: Expr, values: Mapping[str, Expr]) -> tuple[Expr, str]:
        name = fresh(variable)
        body = visit(body, {**values, variable: Var(name)})
        taken.remove(name)
        return body, name

    def over(node: Ranged, values: Mapping[str, Expr]) -> Ranged:
        bindings = []
        for binding in node.bindings:
            binding = mapped(binding, partial(visit, values=values))
            if not isinstance(binding, tree.Condition | tree.Law):
                values = {**values, binding.name: Var(name := fresh(binding.name))}
                binding = replace(binding, name=name)
            bindings.append(binding)
        node = Ranged(node.kind, visit(node.body, values), tuple(bindings))
        taken.difference_update(bound_by(node))
        return node

    def visit(node: Expr, values: Mapping[str, Expr]) -> Expr:
        match node:
            case Var(name):
                return values.get(name, node)
            case Call(function, args):
                return Call(function, tuple([visit(argument, values) for argument in args]))
            case Relation(op, left, right):
                return Relation(op, visit(left, values), visit(right, values))
            case Binder(kind, body, variable, lower, upper):
                return Binder(kind, *under(variable, body, values), visit(lower, values), visit(upper, values))
            case Limit(body, approach):
                body, name = under(approach.variable, body, values)
                return Limit(body, replace(approach, variable=name, point=visit(approach.point, values)))
            case Ranged():
                return over(node, values)
        return node

    return visit(node, values)


def unshadowed(node: B, names: Collection[str]) -> B:
    """A binding or a condition in which no inner variable has one of `names`."""
    return mapped(node, lambda part: substitute(part, {}, names))
