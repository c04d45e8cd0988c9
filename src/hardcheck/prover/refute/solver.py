"""Asks Z3 for points, when a statement is built from arithmetic and case distinctions. Its models only propose."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal

from flint import fmpq, fmpq_poly

from hardcheck.exact import terms
from hardcheck.exact.evaluate import Scope
from hardcheck.exact.failures import NoValue, Unknown
from hardcheck.exact.terms import Term, Value
from hardcheck.kernel.tree import Call, Expr, Integers, OneOf, Relation, Var, free_variables, walk

from .domain import Domain, Point, Step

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

Goal = Literal["inside", "false", "undefined"]


@dataclass(frozen=True)
class Answer:
    """`impossible` is Z3's word that there is no such point. Neither a point nor that word means no answer."""

    point: Point | None = None
    impossible: bool = False


def ask(goal: Goal, relation: Relation, domain: Domain, scope: Scope, seconds: float) -> Answer:
    """A point of the domain; or one where `relation` is false; or one where it has no value."""
    parts = [*domain.steps, *([] if goal == "inside" else [relation])]
    if any(_is_foreign(node) for part in parts for node in walk(part)):
        return Answer()
    translation = _Translation(scope)
    z3 = translation.z3
    try:
        facts = [fact for step in domain.steps for fact in translation.binding(step)]
        facts += translation.needs
        if goal != "inside":
            translation.needs = []
            truth, defined = translation.truth(relation), z3.And(*translation.needs, translation.context)
            facts += [defined, z3.Not(truth)] if goal == "false" else [z3.Not(defined)]
    except (NoValue, Unknown):
        return Answer()
    solver = z3.Solver(ctx=translation.context)
    solver.set("timeout", max(1, int(1000 * seconds)), "max_memory", 500)
    solver.add(*facts, *translation.definitions)
    try:
        outcome = solver.check()
    except z3.Z3Exception:
        return Answer()
    if outcome != z3.sat:
        return Answer(impossible=outcome == z3.unsat)
    model = solver.model()
    return Answer({name: _number(z3, model.eval(x, model_completion=True)) for name, x in translation.unknowns.items()})


def _is_foreign(node: Expr) -> bool:
    known = isinstance(node, Var | Relation) or (isinstance(node, Call) and node.function in _KNOWN)
    return not known and bool(free_variables(node))


def _number(z3: Any, value: Any) -> Value:
    if not z3.is_algebraic_value(value):
        return fmpq(value.as_string())
    return terms.real_root(fmpq_poly([fmpq(c.as_string()) for c in value.poly()]), value.index() - 1)


class _Translation:
    """`needs` are the conditions for having a value; `definitions` fix auxiliary variables and can always be met."""

    def __init__(self, scope: Scope) -> None:
        import z3

        self.z3, self.context, self.scope = z3, z3.Context(), scope
        self.unknowns: dict[str, Any] = {}
        self.needs: list[Any] = []
        self.definitions: list[Any] = []

    def binding(self, step: Step) -> Iterator[Any]:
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
