"""Statements and witnesses as the JSON that the kernel reads."""

from ..kernel import tree
from ..kernel.evidence import Json
from ..kernel.printer import show
from ..kernel.tree import Approach, Binding, Call, Expr, Integers, OneOf, Reals, Relation, Space, Statement
from ..kernel.witness import Formula, Masses, Witness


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


def encode_witness(witness: Witness) -> Json:
    def one(given: Formula | Masses) -> Json:
        if isinstance(given, Formula):
            return {"of": list(given.parameters), "value": encode_node(given.body)}
        return [list(map(encode_node, pair)) for pair in given]

    return {name: one(given) for name, given in witness.items()}
