"""The statement tree: what the user typed, unsimplified.

Whatever the kernel establishes about a statement is about this tree. `wellformed.validate` says which trees are legal.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain


@dataclass(frozen=True, slots=True)
class Num:
    """A numeral: nonnegative, with a finite decimal expansion. -1/3 is neg(div(1, 3))."""

    value: Fraction


@dataclass(frozen=True, slots=True)
class Var:
    name: str


@dataclass(frozen=True, slots=True)
class Call:
    """An operator, a function, or one of PROPERTIES or ORDERS. The argument of `indicator` is a Condition.

    `a - b + c` is add(a, neg(b), c); `-a*b` is neg(mul(a, b)); `a*b/c*d` is mul(div(mul(a, b), c), d).
    Brackets nest: `(a + b) + c` is add(add(a, b), c). `pi` and `oo` are calls with no argument.
    `A[i, j]` is at(A, i, j), `[a, b]` is array(a, b), and `f(x)` for a bound f is apply(f, x).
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


@dataclass(frozen=True, slots=True)
class Approach:
    """`variable -> point`, which it never reaches. Only at oo or neg(oo) may it be `whole`, and run over the integers.

    `side` is 1 from the right, -1 from the left, and 0 from both sides or at infinity.
    """

    variable: str
    point: Expr
    side: int = 0
    whole: bool = False


@dataclass(frozen=True, slots=True)
class Limit:
    body: Expr
    approach: Approach


@dataclass(frozen=True, slots=True)
class Ranged:
    """`kind(body for bindings)`: one of EXTREMES of a number, or one of QUANTIFIERS of a Condition."""

    kind: str
    body: Expr
    bindings: tuple[Binding, ...]


Expr = Num | Var | Call | Binder | Relation | Limit | Ranged
# What is true or false: a relation, a quantifier, or a call of one of PROPERTIES.
Condition = Relation | Ranged | Call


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
class Space:
    """Numbers, vectors or matrices, by the length of `shape`. A size is a numeral or an integer variable.

    `entries` is the set of each entry, with an empty name. None is the simplex.
    """

    entries: Integers | Reals | OneOf | None
    shape: tuple[Expr, ...] = ()


@dataclass(frozen=True, slots=True)
class Array:
    """A vector or a matrix."""

    name: str
    space: Space


@dataclass(frozen=True, slots=True)
class Map:
    """Any function or sequence, with one argument from each of `sources`."""

    name: str
    sources: tuple[Space, ...]
    target: Space


@dataclass(frozen=True, slots=True)
class Random:
    """A random variable with one of LAWS, independent of all others; or that many independent `copies` of it."""

    name: str
    law: str
    parameters: tuple[Expr, ...]
    copies: Expr | None = None


@dataclass(frozen=True, slots=True)
class Law:
    """Any law on `space` under which each E of the statement is finite. Several names are the entries of a vector."""

    names: tuple[str, ...]
    space: Space
    copies: Expr | None = None


# A Condition among the bindings is a side condition.
Binding = Integers | Reals | OneOf | Array | Map | Random | Law | Condition


@dataclass(frozen=True, slots=True)
class Statement:
    """In a chain, each relation of `rest` begins with the right side of the one before.

    With an `approach` there is no chain, and the right side is, or ends with, plus or minus one of ORDERS.
    """

    relation: Relation
    bindings: tuple[Binding, ...] = ()
    rest: tuple[Relation, ...] = ()
    approach: Approach | None = None

    @property
    def links(self) -> tuple[Statement, ...]:
        """The statement holds if each of these does."""
        return tuple(Statement(link, self.bindings, (), self.approach) for link in (self.relation, *self.rest))


RELATIONS = ("=", "!=", "<", "<=", ">", ">=")
# Up to a constant factor. Only a claim may be one of these, and not a condition.
ESTIMATES = ("<~", ">~")
ORDERS = ("O", "o", "Theta", "Omega")
BINDERS = ("Sum", "Product", "Integral")
EXTREMES = ("max", "min", "sup", "inf")
QUANTIFIERS = ("all", "any")
# With the number of parameters. The second of Normal is its variance.
LAWS = {"Normal": 2, "SphereCoord": 1, "Binomial": 2, "Chi": 1, "Uniform": 2, "Bernoulli": 1, "Rademacher": 0}
LAWS |= {"Poisson": 1, "Exponential": 1, "Sphere": 1}
WHOLE_LAWS = ("Binomial", "Bernoulli", "Rademacher", "Poisson")
# With the number of arguments.
PROPERTIES = dict.fromkeys(("convex", "concave", "increasing", "decreasing", "differentiable"), 1)
PROPERTIES |= {"strongly_convex": 2, "lipschitz": 2, "smooth": 2, "symmetric": 1, "psd": 1, "invertible": 1}

# The least and the greatest number of arguments; None is no limit.
Arity = tuple[int, int | None]
OPERATORS: dict[str, Arity] = {"add": (2, None), "mul": (2, None), "neg": (1, 1), "div": (2, 2), "pow": (2, 2)}
ARRAY_FUNCTIONS: dict[str, Arity] = {"at": (2, 3), "array": (1, None), "apply": (2, None), "norm": (1, 2)}
ARRAY_FUNCTIONS |= dict.fromkeys(("dot", "outer", "grad"), (2, 2))
ARRAY_FUNCTIONS |= dict.fromkeys(("transpose", "trace", "inverse", "eye", "frobenius", "opnorm"), (1, 1))

INFINITY = Call("oo")
MINUS_INFINITY = Call("neg", (INFINITY,))


def names_of(binding: Binding) -> tuple[str, ...]:
    """The names that it binds."""
    return () if isinstance(binding, Condition) else binding.names if isinstance(binding, Law) else (binding.name,)


def remainder(right: Expr) -> tuple[tuple[Expr, ...], int, Expr]:
    """The right side of an asymptotic claim: its leading terms, the sign of its last, and that term without it."""
    *leading, last = right.args if isinstance(right, Call) and right.function == "add" else (right,)
    if isinstance(last, Call) and last.function == "neg":
        return tuple(leading), -1, last.args[0]
    return tuple(leading), 1, last


def children(node: Expr | Binding | Space | None) -> tuple[Expr, ...]:
    """The expressions directly inside an expression or a binding."""
    match node:
        case Call():
            return node.args
        case Num() | Var():
            return ()
        case Binder():
            return node.body, node.lower, node.upper
        case Relation():
            return node.left, node.right
        case Limit():
            return node.body, node.approach.point
        case Ranged():
            parts = ((each,) if isinstance(each, Condition) else children(each) for each in node.bindings)
            return node.body, *chain.from_iterable(parts)
        case Integers() | Reals():
            return tuple(end for end in (node.lower, node.upper) if end is not None)
        case OneOf():
            return node.values
        case Space():
            return *children(node.entries), *node.shape
        case Array():
            return children(node.space)
        case Map():
            return tuple(chain.from_iterable(map(children, (*node.sources, node.target))))
        case Random() | Law():
            parts_of_law = node.parameters if isinstance(node, Random) else children(node.space)
            return (*parts_of_law, node.copies) if node.copies else parts_of_law
    return ()


def walk(node: Expr | Binding) -> Iterator[Expr]:
    """Every expression inside `node`, and `node` itself if it is one."""
    pending = [node]
    while pending:
        current = pending.pop()
        if isinstance(current, Expr):
            yield current
        pending.extend(reversed(children(current)))


def free_variables(node: Expr | Binding, past_means: bool = True) -> frozenset[str]:
    """The names that `node` mentions and nothing inside it binds. Unless `past_means`, no E is looked into."""
    if isinstance(node, Var):
        return frozenset((node.name,))
    if isinstance(node, Call) and node.function == "E" and not past_means:
        return frozenset()
    if isinstance(node, Ranged):
        free = free_variables(node.body, past_means)
        for binding in reversed(node.bindings):
            free = free.difference(names_of(binding)) | free_variables(binding, past_means)
        return free
    parts = [free_variables(child, past_means) for child in children(node)]
    if isinstance(node, Binder | Limit):
        parts[0] -= {node.variable if isinstance(node, Binder) else node.approach.variable}
    return frozenset().union(*parts)
