"""Trees to Z3, for arithmetic and case distinctions. Z3 is loaded with the first translation."""

import operator
from collections.abc import Iterator
from functools import reduce
from typing import Any

from flint import fmpq, fmpq_poly

from hardcheck.kernel.tree import (
    ARRAY_FUNCTIONS,
    Call,
    Expr,
    Integers,
    Limit,
    OneOf,
    Ranged,
    Reals,
    Relation,
    Var,
    free_variables,
)

from . import terms
from .evaluate import Scope
from .failures import Unknown
from .terms import Term, Value

_RELATIONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_KNOWN = {"add", "mul", "neg", "div", "pow", "sqrt", "abs", "sign", "relu", "max", "min", "delta", "indicator"}
_KNOWN |= {"floor", "ceiling", "Mod"}


def is_foreign(node: Expr) -> bool:
    """Whether a tree with this node has no translation."""
    known = isinstance(node, Var | Relation) or (isinstance(node, Call) and node.function in _KNOWN)
    shaped = isinstance(node, Call) and node.function in ARRAY_FUNCTIONS
    return shaped or isinstance(node, Ranged | Limit) or (not known and bool(free_variables(node)))


def _number(z3: Any, value: Any) -> Value:
    if not z3.is_algebraic_value(value):
        return fmpq(value.as_string())
    return terms.real_root(fmpq_poly([fmpq(c.as_string()) for c in value.poly()]), value.index() - 1)


class Translation:
    """`needs` are the conditions for having a value; `definitions` fix auxiliary variables and can always be met."""

    def __init__(self, scope: Scope) -> None:
        import z3

        self.z3, self.context, self.scope = z3, z3.Context(), scope
        self.unknowns: dict[str, Any] = {}
        self.needs: list[Any] = []
        self.definitions: list[Any] = []

    def binding(self, step: Integers | Reals | OneOf | Relation) -> Iterator[Any]:
        z3 = self.z3
        if isinstance(step, Relation):
            yield self.truth(step)
            return
        whole = isinstance(step, Integers)
        self.unknowns[step.name] = (z3.Int if whole else z3.Real)(f"x{len(self.unknowns)}", self.context)
        x = self.value(Var(step.name))
        if isinstance(step, OneOf):
            yield z3.Or([x == self.value(member) for member in step.values])
            return
        closed = (True, True) if isinstance(step, Integers) else (step.lower_closed, step.upper_closed)
        for side, end, inclusive in zip((-1, 1), (step.lower, step.upper), closed, strict=True):
            if end is not None:
                yield _RELATIONS[">=" if inclusive else ">"](side * (self.value(end) - x), 0)

    def point(self, model: Any) -> dict[str, Value]:
        return {name: _number(self.z3, model.eval(x, model_completion=True)) for name, x in self.unknowns.items()}

    def truth(self, relation: Relation) -> Any:
        return _RELATIONS[relation.op](self.value(relation.left), self.value(relation.right))

    def _rational(self, node: Expr) -> Value:
        value = None if free_variables(node) else self.scope.value(node)
        if value is None or isinstance(value, Term) or terms.bits(value) > 10_000:
            raise Unknown("Z3 takes rational constants only")
        return value

    def _constant(self, value: Value) -> Any:
        return self.z3.RealVal(str(value), self.context)

    def value(self, node: Expr) -> Any:
        z3, zero, one = self.z3, self._constant(0), self._constant(1)
        if isinstance(node, Relation):
            return z3.If(self.truth(node), one, zero)
        if isinstance(node, Var):
            x = self.unknowns[node.name]
            return z3.ToReal(x) if z3.is_int(x) else x
        if not isinstance(node, Call) or not (free_variables(node) or node.function == "sqrt"):
            return self._constant(self._rational(node))
        if node.function == "pow":
            exponent, base = self._rational(node.args[1]), self.value(node.args[0])
            if exponent.q != 1 or abs(exponent) > 40:
                raise Unknown("Z3 takes small whole exponents only")
            power = reduce(operator.mul, [base] * abs(int(exponent)), one)
            return power if exponent >= 0 else self._quotient(one, power)
        x, *others = (self.value(argument) for argument in node.args)
        match node.function:
            case "add" | "mul":
                return reduce(getattr(operator, node.function), others, x)
            case "max" | "min":
                better = operator.gt if node.function == "max" else operator.lt
                return reduce(lambda best, y: z3.If(better(y, best), y, best), others, x)
            case "div":
                return self._quotient(x, others[0])
            case "Mod":
                return x - others[0] * z3.ToReal(z3.ToInt(self._quotient(x, others[0])))
            case "delta":
                return z3.If(x == others[0], one, zero)
            case "sqrt":
                root = z3.FreshReal(ctx=self.context)
                self.needs.append(x >= 0)
                self.definitions.append(z3.Implies(x >= 0, z3.And(root >= 0, root * root == x)))
                return root
        return {
            "neg": -x,
            "indicator": x,
            "abs": z3.If(x < 0, -x, x),
            "relu": z3.If(x < 0, zero, x),
            "sign": z3.If(x < 0, -one, z3.If(x > 0, one, zero)),
            "floor": z3.ToReal(z3.ToInt(x)),
            "ceiling": -z3.ToReal(z3.ToInt(-x)),
        }[node.function]

    def _quotient(self, top: Any, bottom: Any) -> Any:
        self.needs.append(bottom != 0)
        return top / bottom
