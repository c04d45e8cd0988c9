"""A statement as JSON: each node is a list that starts with its kind, such as ["He", ["var", "n"], ["num", "0.5"]]."""

from . import tree
from .evidence import Json, Rejected, rational
from .printer import show
from .tree import Approach, Binding, Call, Expr, Integers, OneOf, Reals, Relation, Space, Statement
from .wellformed import check_depth, validate


def encode(statement: Statement) -> Json:
    data = {"relation": encode_node(statement.relation), "bindings": list(map(encode_node, statement.bindings))}
    more = {"rest": list(map(encode_node, statement.rest)), "as": encode_node(statement.approach)}
    return data | {key: value for key, value in more.items() if value}


def encode_node(node: Expr | Binding | Space | Approach | None) -> Json:
    match node:
        case tree.Num():
            return ["num", show(node)]
        case tree.Var(name):
            return ["var", name]
        case Call(function, args):
            return [function, *[encode_node(argument) for argument in args]]
        case tree.Binder(kind, body, variable, lower, upper):
            return [kind, encode_node(body), variable, encode_node(lower), encode_node(upper)]
        case Relation(op, left, right):
            return [op, encode_node(left), encode_node(right)]
        case Approach(variable, point, side, whole):
            return [variable, encode_node(point), side, whole]
        case tree.Limit(body, approach):
            return ["limit", encode_node(body), encode_node(approach)]
        case tree.Ranged(kind, body, bindings):
            return ["for", kind, encode_node(body), *map(encode_node, bindings)]
        case Integers(name, lower, upper):
            return ["integers", name, encode_node(lower), encode_node(upper)]
        case Reals(name, lower, upper, lower_closed, upper_closed):
            return ["reals", name, encode_node(lower), encode_node(upper), lower_closed, upper_closed]
        case OneOf(name, values):
            return ["one-of", name, *map(encode_node, values)]
        case Space(entries, shape):
            return [encode_node(entries), *map(encode_node, shape)]
        case tree.Array(name, space):
            return ["in", name, encode_node(space)]
        case tree.Map(name, sources, target):
            return ["map", name, *map(encode_node, (*sources, target))]
        case tree.Random(name, law, parameters, copies):
            single = ["random", name, law, *map(encode_node, parameters)]
            return ["copies", single, encode_node(copies)] if copies else single
        case tree.Law(names, space, copies):
            return ["law", list(names), encode_node(space), encode_node(copies)]
    return None


def decode(data: Json) -> Statement:
    """The legal statement that `data` encodes; raises Rejected if there is none."""
    match data:
        case {"relation": first, "bindings": list(bindings)}:
            relation, *rest = map(_link, [first, *data.get("rest", ())])
            approach = _approach(data["as"], 0) if "as" in data else None
            statement = Statement(relation, tuple(_binding(item, 0) for item in bindings), tuple(rest), approach)
            validate(statement)
            return statement
    raise Rejected("a statement needs a relation and a list of bindings")


def _link(data: Json) -> Relation:
    match data:
        case [str(op), left, right]:
            return Relation(op, decode_expression(left), decode_expression(right))
    raise Rejected("a statement needs a relation and a list of bindings")


def decode_expression(data: Json, depth: int = 0) -> Expr:
    """An expression, not yet validated."""
    check_depth(depth)
    match data:
        case ["num", str(text)]:
            return tree.Num(rational(text))
        case ["var", str(name)]:
            return tree.Var(name)
        case [str(kind), body, str(variable), lower, upper] if kind in tree.BINDERS:
            body, lower, upper = (decode_expression(part, depth + 1) for part in (body, lower, upper))
            return tree.Binder(kind, body, variable, lower, upper)
        case [str(op), left, right] if op in tree.RELATIONS:
            return Relation(op, decode_expression(left, depth), decode_expression(right, depth))
        case ["limit", body, approach]:
            return tree.Limit(decode_expression(body, depth + 1), _approach(approach, depth + 1))
        case ["for", str(kind), body, *bindings]:
            ranges = tuple(_binding(each, depth + 1) for each in bindings)
            return tree.Ranged(kind, decode_expression(body, depth + 1), ranges)
        case [str(function), *args]:
            return Call(function, tuple([decode_expression(argument, depth + 1) for argument in args]))
    raise Rejected("malformed expression")


def _approach(data: Json, depth: int) -> Approach:
    match data:
        case [str(variable), point, -1 | 0 | 1 as side, bool(whole)]:
            return Approach(variable, decode_expression(point, depth), int(side), whole)
    raise Rejected("malformed limit")


def _binding(data: Json, depth: int) -> Binding:
    def part(each: Json) -> Expr:
        return decode_expression(each, depth)

    def end(each: Json) -> Expr | None:
        return None if each is None else part(each)

    def space(each: Json) -> Space:
        entries = None if each[0] is None else _binding(each[0], depth + 1)
        if isinstance(entries, Integers | Reals | OneOf | None):
            return Space(entries, tuple(map(part, each[1:])))
        raise Rejected("malformed set")

    match data:
        case ["integers", str(name), lower, upper]:
            return Integers(name, end(lower), end(upper))
        case ["reals", str(name), lower, upper, bool(lower_closed), bool(upper_closed)]:
            return Reals(name, end(lower), end(upper), lower_closed, upper_closed)
        case ["one-of", str(name), *values]:
            return OneOf(name, tuple(map(part, values)))
        case ["in", str(name), where]:
            return tree.Array(name, space(where))
        case ["map", str(name), *sources, target]:
            return tree.Map(name, tuple(map(space, sources)), space(target))
        case ["random", str(name), str(law), *parameters]:
            return tree.Random(name, law, tuple(map(part, parameters)))
        case ["copies", ["random", str(name), str(law), *parameters], count]:
            return tree.Random(name, law, tuple(map(part, parameters)), part(count))
        case ["law", list(names), where, count]:
            return tree.Law(tuple(names), space(where), end(count))
    if isinstance(condition := part(data), tree.Condition):
        return condition
    raise Rejected("malformed binding")
