"""Puts a statement to SymPy, with all of it that it can be told. identity_smt.py does the same for Z3 and cvc5.

Each function gives the peer's verdict on one link, and whether the peer knew all that matters to it.
"""

import contextlib
from collections.abc import Callable
from functools import reduce
from typing import Any

from hardcheck.kernel import tree
from hardcheck.kernel.tree import (
    Binder,
    Call,
    Expr,
    Integers,
    OneOf,
    Reals,
    Relation,
    Statement,
)
from hardcheck.language.build import ZERO, add, call, subtract

Opinion = tuple[str, bool]
UNKNOWN = "unknown", False


class UntoldError(Exception):
    """The peer's language has no words for this."""


def bounds(x: Integers | Reals, name: str) -> list[Relation]:
    closed = (True, True) if isinstance(x, Integers) else (x.lower_closed, x.upper_closed)
    sides = zip("><", (x.lower, x.upper), closed, strict=True)
    return [Relation(op + "=" * inclusive, tree.Var(name), end) for op, end, inclusive in sides if end]


def rate(link: Statement) -> tuple[str, Expr, Expr]:
    """The order, the error and the scale."""
    leading, _, last = tree.remainder(link.relation.right)
    assert isinstance(last, Call)
    return last.function, subtract(link.relation.left, add(*leading, ZERO)), last.args[0]


def by_sympy(link: Statement) -> Opinion:
    """Simplifies, with each variable's sort and sign; then solves in one variable, or asks with all the conditions."""
    import sympy

    from hardcheck.language.symbolic import to_sympy

    def built(node: Expr) -> Any:
        return to_sympy(node, link.bindings)

    relation, ranged = link.relation, [x for x in link.bindings if isinstance(x, Integers | Reals)]
    if any(isinstance(x, tree.Law) for x in link.bindings):
        raise UntoldError
    if any(isinstance(x, tree.Array | tree.Map) for x in link.bindings):
        return _by_sympy_matrices(link)
    conditions = [
        *(c for x in ranged for c in bounds(x, x.name)),
        *(x for x in link.bindings if isinstance(x, Relation)),
    ]
    unsaid = [each for each in (c.func(*c.args) for c in map(built, conditions)) if each is not sympy.true]
    knew = not unsaid and not any(isinstance(x, OneOf) for x in link.bindings)
    if link.approach:
        order, error, scale = rate(link)
        ratio = built(tree.Limit(call("abs", call("div", error, scale)), link.approach)).doit()
        bounded, nonzero = ratio.is_finite, ratio.is_positive
        truths = {
            "O": [bounded],
            "o": [ratio.is_zero],
            "Theta": [bounded, nonzero],
            "Omega": [ratio.is_extended_positive],
        }
        return opinion(sympy.core.logic.fuzzy_and(truths[order]), knew and relation.op == "=")
    left, right = built(relation.left).doit(), built(relation.right).doit()
    gap = sympy.simplify(left - right) if left != right else sympy.S.Zero
    if relation.op == "=":
        return opinion(gap.equals(0), knew)
    claim = sympy.simplify(sympy.Rel(gap, 0, relation.op))
    if claim in (sympy.true, sympy.false):
        return opinion(bool(claim), knew)
    with contextlib.suppress(Exception):
        if len(link.bindings) == 1 and isinstance(x := link.bindings[0], Reals):
            ends = (built(end) if end else side * sympy.oo for end, side in ((x.lower, -1), (x.upper, 1)))
            interval = sympy.Interval(*ends, not x.lower_closed, not x.upper_closed)
            failing = sympy.solveset(sympy.Rel(gap, 0, relation.op).negated, built(tree.Var(x.name)), interval)
            if failing.is_empty is not None:
                return opinion(failing.is_empty, True)
    return opinion(sympy.ask(sympy.Rel(gap, 0, relation.op), sympy.And(*unsaid)), True)


def _by_sympy_matrices(link: Statement) -> Opinion:
    """Equations in matrices of symbolic size and in sums of unknown functions, with no hypothesis."""
    import sympy

    names: dict[str, Any] = {}
    operations: dict[str, Callable[..., Any]] = {
        "add": lambda *terms: reduce(lambda a, b: a + b, terms),
        "mul": lambda *factors: reduce(lambda a, b: a * b, factors),
        "neg": lambda a: -a,
        "div": lambda a, b: a / b,
        "pow": lambda a, b: a**b,
        "apply": lambda f, *args: f(*args),
        "at": lambda a, i, j=None: a[i - 1, j - 1] if j else a[i - 1, 0] if a.cols == 1 else a[i - 1, :].T,
        "dot": lambda a, b: sympy.trace(a.T * b),
        "norm": lambda a: sympy.sqrt(sympy.trace(a.T * a)),
        "outer": lambda a, b: a * b.T,
        "transpose": lambda a: a.T,
        "inverse": lambda a: a.I,
        "eye": sympy.Identity,
        "abs": sympy.Abs,
    }
    operations |= {name: getattr(sympy, name) for name in ("trace", "sqrt", "exp", "log")}

    def built(node: Expr) -> Any:
        if isinstance(node, tree.Num | tree.Var):
            return names[node.name] if isinstance(node, tree.Var) else sympy.Rational(node.value)
        if isinstance(node, Binder):
            names[node.variable] = k = sympy.Symbol(node.variable, integer=node.kind != "Integral")
            return getattr(sympy, node.kind)(built(node.body), (k, built(node.lower), built(node.upper)))
        if not isinstance(node, Call) or node.function not in operations:
            raise UntoldError
        return operations[node.function](*map(built, node.args))

    for x in link.bindings:
        if isinstance(x, tree.Array):
            names[x.name] = sympy.MatrixSymbol(x.name, *[*map(built, x.space.shape), 1][:2])
        elif isinstance(x, tree.Map):
            names[x.name] = sympy.Function(x.name, real=True)
        elif isinstance(x, Integers | Reals | OneOf):
            names[x.name] = sympy.Symbol(x.name, **{"integer" if isinstance(x, Integers) else "real": True})
    gap = sympy.simplify((built(link.relation.left) - built(link.relation.right)).doit().expand())
    vanishes = gap == 0 or getattr(gap, "is_ZeroMatrix", False)
    return opinion(True, True) if vanishes and "=" in link.relation.op.strip("!") else UNKNOWN


def opinion(truth: bool | None, knew: bool) -> Opinion:
    """What is true without some of its conditions is true with them."""
    return UNKNOWN if truth is None else ("proved", True) if truth else ("refuted", knew)
