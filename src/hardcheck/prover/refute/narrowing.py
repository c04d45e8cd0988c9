"""The side condition whose lack leaves a statement without a value."""

from collections.abc import Iterator
from fractions import Fraction

from hardcheck.exact.failures import NoValue, OutOfTime, Unknown
from hardcheck.functions.table import ENTRIES
from hardcheck.kernel.tree import INFINITY, MINUS_INFINITY, Binder, Call, Expr, Num, Relation, Statement, free_variables

from .domain import Domain
from .judge import Judgement

_ZERO, _ONE = Num(Fraction(0)), Num(Fraction(1))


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
            yield Relation("!=", divisor, _ZERO)
        case Call("pow", (base, _)):
            yield from (Relation(op, base, _ZERO) for op in ("!=", ">="))
        case Call("sqrt", (x,)):
            yield Relation(">=", x, _ZERO)
        case Call("log" | "gamma", (x,)):
            yield Relation(">", x, _ZERO)
        case Call("tan", (x,)):
            yield Relation("!=", Call("cos", (x,)), _ZERO)
        case Call("factorial2", (n,)):
            yield from (Relation(">=", n, Call("neg", (_ONE,))), _whole(n))
        case Call("binomial", (_, k)):
            yield _whole(k)
        case Call("rf" | "ff", (_, n)) | Call("diff", (_, _, n)):
            yield from (Relation(">=", n, _ZERO), _whole(n))
        case Call(name, (n, *rest)) if name in ENTRIES and 0 in ENTRIES[name].integers:
            yield from (Relation(">=", n, _ZERO), _whole(n))
            if name in ("Q", "harmonic_dim"):
                yield Relation(">", rest[0], _ONE)
