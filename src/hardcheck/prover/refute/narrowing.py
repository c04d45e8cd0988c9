"""The side condition whose lack leaves a statement without a value."""

from collections.abc import Iterator

from hardcheck.exact.failures import NoValue, OutOfTime, Unknown
from hardcheck.kernel.functions import TABLE, u
from hardcheck.kernel.tree import INFINITY, MINUS_INFINITY, Binder, Call, Expr, Relation, Statement, free_variables
from hardcheck.language.build import ONE, ZERO, integer, monomial

from .domain import Domain
from .judge import Judgement


def missing_condition(statement: Statement, found: Judgement, deadline: float) -> Relation | None:
    """A condition on the statement's own variables that the part with no value needs, and that fails at the point."""
    assert isinstance(found.cause, NoValue) and found.cause.node is not None
    scope = Domain(statement).scope(found.point, deadline)
    for condition in _needs(found.cause.node):
        names = free_variables(condition)
        try:
            if names and names <= found.point.keys() and not scope.value(condition):
                return condition
        except (NoValue, Unknown, OutOfTime):
            continue
    return None


def _whole(node: Expr) -> Relation:
    return Relation("=", node, Call("floor", (node,)))


def _needs(node: Expr) -> Iterator[Relation]:
    match node:
        case Binder("Sum" | "Product", _, _, lower, upper):
            yield from (_whole(limit) for limit in (lower, upper) if limit not in (INFINITY, MINUS_INFINITY))
        case Call("div" | "Mod", (_, divisor)):
            yield Relation("!=", divisor, ZERO)
        case Call("pow", (base, _)):
            yield from (Relation(op, base, ZERO) for op in ("!=", ">="))
        case Call("gamma", (x,)):
            yield Relation(">", x, ZERO)
        case Call("tan", (x,)):
            yield Relation("!=", Call("cos", (x,)), ZERO)
        case Call("diff", (_, _, n)):
            yield from (Relation(">=", n, ZERO), _whole(n))
        case Call("Q" | "harmonic_dim", (n, dimension, *_)):
            yield from (Relation(">=", n, ZERO), _whole(n), Relation(">", dimension, ONE))
        case Call(name, args) if name in TABLE:
            for at, (_, least) in TABLE[name].whole.items():
                yield from [Relation(">=", args[at], integer(least))] if least is not None else []
                yield _whole(args[at])
            for op, margin in TABLE[name].domain(u) if len(args) == 1 else ():
                for side, written in ((1, op), (-1, op.replace(">", "<"))):
                    if (end := (u - side * margin).value) is not None:
                        yield Relation(written, args[0], monomial(end))
