"""An expression as a fast function into Arb's balls, at the working precision.

A finite ball means that the expression has a value, is continuous, and lies in that ball, wherever its variables lie in
theirs. The one exception is a limit, which is only sampled, and only where the caller gives a value to FAR.
"""

from collections.abc import Callable, Mapping
from functools import reduce
from operator import add, mul

from flint import arb, ctx, fmpq

from hardcheck.kernel import tree
from hardcheck.kernel.tree import INFINITY, MINUS_INFINITY, Binder, Call, Expr, Relation, free_variables

from . import balls
from .balls import Ball
from .evaluate import HOLDS_AT, Scope
from .failures import NoValue, Unknown
from .terms import Term, Value

# Each is an exact value or a ball.
Values = Mapping[str, Value]
Compiled = Callable[[Values], Ball]

NAN, _ZERO, _ONE = arb.nan(), arb(0), arb(1)
# How far out a limit is sampled: a rational, whose sign gives the side of a limit that has two.
FAR = "%far"


def _count(x: Ball, least: int = 0) -> Ball:
    return x if x.is_integer() and x >= least else NAN


def _whole(x: Ball) -> Ball:
    return x if x.is_integer() else NAN


def _power(base: Ball, exponent: Ball) -> Ball:
    if exponent.is_integer() or base > 0:
        return base**exponent
    return _ZERO if base.is_zero() and exponent > 0 else NAN


def _binomial(top: Ball, k: Ball) -> Ball:
    if k.is_integer() and (k < 0 or (top.is_integer() and 0 <= top < k)):
        return _ZERO
    return (top - k + 1).rising(_count(k)) * (k + 1).rgamma()


def _sign(x: Ball) -> Ball:
    return _ONE if x > 0 else -_ONE if x < 0 else _ZERO if x.is_zero() else NAN


_OWN = "exp log sqrt sin cos tan tanh asin acos atan erf gamma"
_FUNCTIONS: dict[str, Callable[..., Ball]] = {name: getattr(arb, name) for name in _OWN.split()}
_FUNCTIONS |= {
    "add": lambda *terms: reduce(add, terms),
    "mul": lambda *factors: reduce(mul, factors),
    "neg": lambda x: -x,
    "div": lambda top, bottom: top / bottom,
    "pow": _power,
    "pi": arb.pi,
    "abs": abs,
    "relu": lambda x: x.max(_ZERO),
    "max": lambda *terms: reduce(arb.max, terms),
    "min": lambda *terms: reduce(arb.min, terms),
    "sign": _sign,
    "floor": lambda x: _whole(x.floor()),
    "ceiling": lambda x: _whole(x.ceil()),
    "Phi": lambda x: (-x / arb(2).sqrt()).erfc() / 2,
    "factorial": lambda n: (_count(n) + 1).gamma(),
    "harmonic": lambda n: (_count(n) + 1).digamma() + arb.const_euler(),
    "binomial": _binomial,
    "catalan": lambda n: _binomial(2 * n, _count(n)) / (n + 1),
    "rf": lambda start, n: start.rising(_count(n)),
    "ff": lambda start, n: (start - n + 1).rising(_count(n)),
}


def as_ball(value: Value) -> Ball:
    if isinstance(value, Term):
        return balls.ball(value, ctx.prec)
    return arb(value) if isinstance(value, fmpq | arb) else NAN


class Compiler:
    """If `exact`, what has no rule here goes to the exact evaluator, in the scope that `scope_at` gives."""

    def __init__(self, scope_at: Callable[[Values], Scope], max_terms: int, exact: bool = True) -> None:
        self.scope_at, self.max_terms, self.exact = scope_at, max_terms, exact

    def __call__(self, node: Expr) -> Compiled:
        """A condition gives 1 or 0."""
        match node:
            case tree.Num(value):
                number = fmpq(value.numerator, value.denominator)
                return lambda _: arb(number)
            case tree.Var(name):
                return lambda values: as_ball(values[name])
            case Call("indicator", (condition,)):
                return self(condition)
            case Call(name, args) if name in _FUNCTIONS:
                return _applied(_FUNCTIONS[name], [self(argument) for argument in args])
            case Relation(op, left, right):
                return _applied(lambda a, b: _truth(op, _sign(a - b)), [self(left), self(right)])
            case Binder("Sum" | "Product") if node.lower != MINUS_INFINITY and node.upper != INFINITY:
                return self._finite(node)
            case tree.Limit(body, approach):
                return self.near(approach, self(body))
        return self._exact(node) if self.exact else lambda _: NAN

    def _finite(self, node: Binder) -> Compiled:
        body, lower, upper = map(self, tree.children(node))
        combine, start = (add, _ZERO) if node.kind == "Sum" else (mul, _ONE)

        def compiled(values: Values) -> Ball:
            first, last = _whole(lower(values)), _whole(upper(values))
            if not (last - first < self.max_terms and abs(first) + abs(last) < 2**62):
                return NAN
            inner, result = dict(values), start
            self.scope_at(values).region.tick()
            for k in range(int(first.unique_fmpz()), int(last.unique_fmpz()) + 1):
                inner[node.variable] = fmpq(k)
                result = combine(result, body(inner))
            return result

        return compiled

    def near(self, approach: tree.Approach, body: Compiled) -> Compiled:
        """`body` on the way to the point. A limit inside it is sampled farther out."""
        infinite = (approach.point == INFINITY) - (approach.point == MINUS_INFINITY)
        centre = self(approach.point)

        def compiled(values: Values) -> Ball:
            if (far := values.get(FAR)) is None:
                return NAN
            if infinite:
                x = infinite * abs(far)
            else:
                step, middle = approach.side / abs(far) if approach.side else 1 / far, centre(values)
                x = step + (middle.unique_fmpz() if middle.is_integer() else middle)
            return body({**values, approach.variable: x, FAR: far * abs(far)})

        return compiled

    def _exact(self, node: Expr) -> Compiled:
        names = free_variables(node)

        def compiled(values: Values) -> Ball:
            if any(isinstance(values.get(name), arb) for name in (names if names <= values.keys() else values)):
                return NAN
            try:
                value = self.scope_at(values).value(node)
                return balls.ball(value, min(ctx.prec, 256)) if isinstance(value, Term) else as_ball(value)
            except (NoValue, Unknown, RecursionError):
                return NAN

        return compiled


def _truth(op: str, side: Ball) -> Ball:
    return arb(int(int(side.unique_fmpz()) in HOLDS_AT[op])) if side.is_finite() else NAN


def _applied(function: Callable[..., Ball], parts: list[Compiled]) -> Compiled:
    def compiled(values: Values) -> Ball:
        args = [part(values) for part in parts]
        # Arb bounds the sine of anything, and takes anything to the power 0.
        return function(*args) if all(map(arb.is_finite, args)) else NAN

    return compiled
