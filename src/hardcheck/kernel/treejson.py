"""A statement as JSON: each node is a list that starts with its kind, such as ["He", ["var", "n"], ["num", "0.5"]]."""

from .evidence import Json, Rejected, rational
from .printer import show
from .tree import (
    BINDERS,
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
)
from .wellformed import check_depth, validate


def encode(statement: Statement) -> Json:
    return {"relation": encode_node(statement.relation), "bindings": [encode_node(item) for item in statement.bindings]}


def encode_node(node: Expr | Binding | None) -> Json:
    match node:
        case Num():
            return ["num", show(node)]
        case Var(name):
            return ["var", name]
        case Call(function, args):
            return [function, *[encode_node(argument) for argument in args]]
        case Binder(kind, body, variable, lower, upper):
            return [kind, encode_node(body), variable, encode_node(lower), encode_node(upper)]
        case Relation(op, left, right):
            return [op, encode_node(left), encode_node(right)]
        case Integers(name, lower, upper):
            return ["integers", name, encode_node(lower), encode_node(upper)]
        case Reals(name, lower, upper, lower_closed, upper_closed):
            return ["reals", name, encode_node(lower), encode_node(upper), lower_closed, upper_closed]
        case OneOf(name, values):
            return ["one-of", name, *[encode_node(value) for value in values]]
        case Random(name, law, parameters):
            return ["random", name, law, *[encode_node(parameter) for parameter in parameters]]
    return None


def decode(data: Json) -> Statement:
    """The legal statement that `data` encodes; raises Rejected if there is none."""
    match data:
        case {"relation": [str(op), left, right], "bindings": list(bindings)}:
            relation = Relation(op, decode_expression(left), decode_expression(right))
            statement = Statement(relation, tuple(_binding(item) for item in bindings))
            validate(statement)
            return statement
    raise Rejected("a statement needs a relation and a list of bindings")


def decode_expression(data: Json, depth: int = 0) -> Expr:
    """An expression, not yet validated."""
    check_depth(depth)
    match data:
        case ["num", str(text)]:
            return Num(rational(text))
        case ["var", str(name)]:
            return Var(name)
        case [str(kind), body, str(variable), lower, upper] if kind in BINDERS:
            body, lower, upper = (decode_expression(part, depth + 1) for part in (body, lower, upper))
            return Binder(kind, body, variable, lower, upper)
        case [str(op), left, right] if op in RELATIONS:
            return Relation(op, decode_expression(left, depth), decode_expression(right, depth))
        case [str(function), *args]:
            return Call(function, tuple([decode_expression(argument, depth + 1) for argument in args]))
    raise Rejected("malformed expression")


def _end(data: Json) -> Expr | None:
    return None if data is None else decode_expression(data)


def _binding(data: Json) -> Binding:
    match data:
        case ["integers", str(name), lower, upper]:
            return Integers(name, _end(lower), _end(upper))
        case ["reals", str(name), lower, upper, bool(lower_closed), bool(upper_closed)]:
            return Reals(name, _end(lower), _end(upper), lower_closed, upper_closed)
        case ["one-of", str(name), *values]:
            return OneOf(name, tuple(map(decode_expression, values)))
        case ["random", str(name), str(law), *parameters]:
            return Random(name, law, tuple(map(decode_expression, parameters)))
        case [str(op), left, right]:
            return Relation(op, decode_expression(left), decode_expression(right))
    raise Rejected("malformed binding")
