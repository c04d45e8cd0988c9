"""Which trees are statements.

A legal tree has one meaning and prints as text with the same meaning: no name is bound twice in one scope, no name
is both a variable and a function, and a random variable occurs only inside `E`.
"""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Literal

from .evidence import PastLimit, require
from .tree import (
    BINDERS,
    FUNCTIONS,
    INFINITY,
    LAWS,
    MINUS_INFINITY,
    OPERATORS,
    RELATIONS,
    Binder,
    Binding,
    Call,
    Expr,
    Integers,
    Num,
    OneOf,
    Random,
    Reals,
    Relation,
    Statement,
    Var,
    children,
    walk,
)

MAX_DEPTH = 200

Sort = Literal["integer", "real", "random integer", "random real"]
Scope = Mapping[str, Sort]

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_ARITY = OPERATORS | FUNCTIONS


def validate(statement: Statement) -> None:
    """Raise Rejected, with the cause, unless `statement` is legal."""
    scope: dict[str, Sort] = {}
    for binding in statement.bindings:
        if isinstance(binding, Relation):
            _relation(binding, scope, False, 0)
            continue
        for part in children(binding):
            _expression(part, scope, False, 0)
        _fresh(binding.name, scope)
        scope[binding.name] = _sort(binding)
    _relation(statement.relation, scope, False, 0)

    nodes = [node for part in (statement.relation, *statement.bindings) for node in walk(part)]
    variables = {*scope, *(node.variable for node in nodes if isinstance(node, Binder))}
    functions = {node.function for node in nodes if isinstance(node, Call) and node.function in FUNCTIONS}
    clashes = variables & (functions | {node.kind for node in nodes if isinstance(node, Binder)})
    require(not clashes, f"{', '.join(sorted(clashes))} is used both as a variable and as a function or constant")


def check_depth(depth: int) -> None:
    if depth >= MAX_DEPTH:
        raise PastLimit(f"the statement reaches the limit of nesting, {MAX_DEPTH} deep")


def _sort(binding: Binding) -> Sort:
    match binding:
        case Integers():
            return "integer"
        case Reals(_, lower, upper, lower_closed, upper_closed):
            require(not (lower_closed and lower is None), "an interval cannot be closed at -oo")
            require(not (upper_closed and upper is None), "an interval cannot be closed at oo")
        case OneOf(name, values):
            require(values, f"the set of values of {name} is empty")
        case Random(_, law, parameters):
            require(LAWS.get(law) == len(parameters), f"there is no law {law} with {len(parameters)} parameters")
            unit = law != "Normal" or parameters[1] == Num(Fraction(1))
            require(unit, "the second argument of Normal must be 1: it could be a variance or a standard deviation")
            return "random integer" if law == "Binomial" else "random real"
    return "real"


def _fresh(name: str, scope: Scope) -> None:
    require(_NAME.fullmatch(name) and name not in ("for", "in"), f"{name[:40]!r} cannot name a variable")
    require(name not in scope, f"{name} is bound twice; rename one of them")


def _relation(node: Expr, scope: Scope, averaged: bool, depth: int) -> None:
    require(isinstance(node, Relation) and node.op in RELATIONS, "expected a relation, such as x > 0")
    for side in children(node):
        _expression(side, scope, averaged, depth)


def _expression(node: Expr, scope: Scope, averaged: bool, depth: int) -> None:
    """`averaged` says whether `node` lies inside an `E`."""
    check_depth(depth)
    require(not isinstance(node, Relation), "a relation has no value; write indicator(...) for its truth as 0 or 1")
    match node:
        case Num(value):
            finite = pow(10, value.denominator.bit_length(), value.denominator) == 0
            require(value >= 0 and finite, "a numeral is a decimal with no sign")
        case Var(name):
            require(name in scope, f"{name[:40]} is not bound")
            require(averaged or not scope[name].startswith("random"), f"the random variable {name} is outside E(...)")
        case Binder(kind, body, variable, lower, upper):
            require(kind in BINDERS, f"unknown operator {kind[:40]}")
            for limit, infinity in ((lower, MINUS_INFINITY), (upper, INFINITY)):
                if limit not in ((INFINITY, MINUS_INFINITY) if kind == "Integral" else (infinity,)):
                    _expression(limit, scope, averaged, depth + 1)
            _fresh(variable, scope)
            _expression(body, {**scope, variable: "real" if kind == "Integral" else "integer"}, averaged, depth + 1)
        case Call():
            _call(node, scope, averaged, depth)


def _call(node: Call, scope: Scope, averaged: bool, depth: int) -> None:
    function, args = node.function, node.args
    require(function in _ARITY, f"unknown function {function[:40]}")
    require(function != "oo", "oo is only an upper limit of a sum, a limit of an integral, or the end of an interval")
    least, most = _ARITY[function]
    require(least <= len(args) <= (len(args) if most is None else most), f"wrong number of arguments for {function}")
    for argument in args:
        visit = _relation if function == "indicator" else _expression
        visit(argument, scope, averaged or function == "E", depth + 1)
    if function == "diff":
        real = isinstance(args[1], Var) and scope[args[1].name].endswith("real")
        require(real, "the second argument of diff must be a real variable")
