"""The statement tree: what the user typed, unsimplified.

Whatever the kernel establishes about a statement is about this tree. `wellformed.validate` says which trees are legal.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True, slots=True)
class Num:
    """A numeral: nonnegative, with a finite decimal expansion. -1/3 is neg(div(1, 3))."""

    value: Fraction


@dataclass(frozen=True, slots=True)
class Var:
    name: str


@dataclass(frozen=True, slots=True)
class Call:
    """One of OPERATORS or FUNCTIONS. The argument of `indicator`, and no other, is a Relation.

    `a - b + c` is add(a, neg(b), c); `-a*b` is neg(mul(a, b)); `a*b/c*d` is mul(div(mul(a, b), c), d).
    Brackets nest: `(a + b) + c` is add(add(a, b), c). `pi` and `oo` are calls with no argument.
    """

    function: str
    args: tuple[Expr, ...] = ()


@dataclass(frozen=True, slots=True)
class Binder:
    """A Sum, Product or Integral. `variable` is bound in `body` only. A limit may be oo or neg(oo)."""

    kind: str
    body: Expr
    variable: str
    lower: Expr
    upper: Expr


@dataclass(frozen=True, slots=True)
class Relation:
    op: str
    left: Expr
    right: Expr


Expr = Num | Var | Call | Binder | Relation


@dataclass(frozen=True, slots=True)
class Integers:
    """`name in lower..upper`, ends included. None is no bound."""

    name: str
    lower: Expr | None = None
    upper: Expr | None = None


@dataclass(frozen=True, slots=True)
class Reals:
    """An interval. None is no bound, and such an end is never closed."""

    name: str
    lower: Expr | None = None
    upper: Expr | None = None
    lower_closed: bool = False
    upper_closed: bool = False


@dataclass(frozen=True, slots=True)
class OneOf:
    name: str
    values: tuple[Expr, ...]


@dataclass(frozen=True, slots=True)
class Random:
    """A random variable with one of LAWS, independent of all others."""

    name: str
    law: str
    parameters: tuple[Expr, ...]


# A Relation among the bindings is a side condition.
Binding = Integers | Reals | OneOf | Random | Relation


@dataclass(frozen=True, slots=True)
class Statement:
    relation: Relation
    bindings: tuple[Binding, ...] = ()


RELATIONS = ("=", "!=", "<", "<=", ">", ">=")
BINDERS = ("Sum", "Product", "Integral")
LAWS = {"Normal": 2, "SphereCoord": 1, "Binomial": 2, "Chi": 1}

# The least and the greatest number of arguments; None is no limit.
Arity = tuple[int, int | None]
OPERATORS: dict[str, Arity] = {"add": (2, None), "mul": (2, None), "neg": (1, 1), "div": (2, 2), "pow": (2, 2)}
_FIXED_ARITY = {
    0: "pi oo",
    1: "factorial factorial2 gamma floor ceiling sqrt exp log sin cos tan tanh abs sign relu"
    " fibonacci lucas harmonic catalan E indicator",
    2: "binomial rf ff Mod delta He hermite legendre chebyshevt chebyshevu laguerre harmonic_dim",
    3: "gegenbauer assoc_laguerre krawtchouk Q",
    4: "jacobi",
}
FUNCTIONS: dict[str, Arity] = {name: (count, count) for count, names in _FIXED_ARITY.items() for name in names.split()}
FUNCTIONS |= {"max": (2, None), "min": (2, None), "diff": (2, 3)}

INFINITY = Call("oo")
MINUS_INFINITY = Call("neg", (INFINITY,))


def children(node: Expr | Binding) -> tuple[Expr, ...]:
    """The expressions directly inside an expression or a binding."""
    match node:
        case Call():
            return node.args
        case Binder():
            return node.body, node.lower, node.upper
        case Relation():
            return node.left, node.right
        case Integers() | Reals():
            return tuple(end for end in (node.lower, node.upper) if end is not None)
        case OneOf():
            return node.values
        case Random():
            return node.parameters
    return ()


def walk(node: Expr | Binding) -> Iterator[Expr]:
    """Every expression inside `node`, and `node` itself if it is one."""
    pending = [node]
    while pending:
        current = pending.pop()
        if isinstance(current, Expr):
            yield current
        pending.extend(reversed(children(current)))


def free_variables(node: Expr | Binding) -> frozenset[str]:
    """The names that `node` mentions and no Binder inside it binds. Random variables under `E` are included."""
    if isinstance(node, Var):
        return frozenset((node.name,))
    if isinstance(node, Binder):
        return (free_variables(node.body) - {node.variable}) | free_variables(node.lower) | free_variables(node.upper)
    return frozenset().union(*map(free_variables, children(node)))
