"""Reads a statement from JSON. A node is a list that starts with its kind, as in ["exp", ["num", "0.5"]]."""

from . import tree
from .evidence import Json, Rejected, rational
from .tree import Approach, Binding, Call, Expr, Integers, OneOf, Reals, Relation, Space, Statement
from .wellformed import check_depth, validate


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
