"""From the statement as typed to sequents: one for its relation, and one for each thing that could lack a value.

Once the latter hold, each part of the tree has a value on the whole domain, and it is the value of its term.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from itertools import count

from ..algebra.logic import Fact, Sequent, conclude, eq, ge, gt, ne
from ..algebra.polynomial import ONE, ZERO, Atom, Term, as_term, exact_quotient, product, total
from ..algebra.terms import (
    PI,
    E,
    apply,
    bind,
    binomial,
    family,
    inverse,
    is_integer,
    power,
    rf,
    rgamma,
    root,
    step,
    variable,
)
from ..evidence import Rejected, require
from ..tree import (
    INFINITY,
    MINUS_INFINITY,
    Binder,
    Binding,
    Call,
    Expr,
    Integers,
    Num,
    OneOf,
    Random,
    Reals,
    Relation,
    Statement,
    Var,
    children,
)
from .calculus import Regularity, derivative, higher_derivative
from .decay import decay
from .measures import measure, sort_of

_MAX_ORDER = 100

# The functions that need nothing of their arguments beyond _LEAST.
_PLAIN: dict[str, Callable[..., Term]] = {
    "add": lambda *terms: total(terms),
    "mul": lambda *terms: product(terms),
    "neg": lambda u: -u,
    "pi": lambda: PI,
    "exp": lambda u: power(E, u),
    "tanh": lambda u: 1 - 2 * inverse(power(E, 2 * u) + 1),
    "ceiling": lambda u: -apply("floor", -u),
    "relu": lambda u: u * step(u),
    "abs": lambda u: u * (2 * step(u) - 1),
    "sign": lambda u: step(u) - step(-u),
    "delta": lambda u, v: step(u - v) * step(v - u),
    "max": lambda *terms: reduce(lambda u, v: v + (u - v) * step(u - v), terms),
    "min": lambda *terms: reduce(lambda u, v: u - (u - v) * step(u - v), terms),
    "factorial": lambda n: inverse(rgamma(n + 1)),
    "binomial": binomial,
    "rf": rf,
    "ff": lambda a, n: rf(a - n + 1, n),
    "catalan": lambda n: binomial(2 * n, n) * inverse(n + 1),
    "He": lambda n, x: family("He", n, x),
    "hermite": lambda n, x: family("hermite", n, x),
    "gegenbauer": lambda n, a, x: family("gegenbauer", n, x, a),
    "legendre": lambda n, x: family("gegenbauer", n, x, Fraction(1, 2)),
    "chebyshevu": lambda n, x: family("gegenbauer", n, x, 1),
    "chebyshevt": lambda n, x: family("zonal", n, x, 2),
    "Q": lambda n, d, x: root(apply("harmonic_dim", n, d)) * family("zonal", n, x, d),
    "laguerre": lambda n, x: family("laguerre", n, x, 0),
    "assoc_laguerre": lambda n, a, x: family("laguerre", n, x, a),
    "jacobi": lambda n, a, b, x: family("jacobi", n, x, a, b),
    "krawtchouk": lambda k, x, d: apply("krawtchouk", k, x, d - x),
}
# By position, the arguments that must be integers, each with its least value, if it has one.
_COUNTED = "factorial fibonacci lucas harmonic catalan He hermite gegenbauer legendre chebyshevu chebyshevt laguerre"
_LEAST: dict[str, dict[int, int | None]] = {name: {0: 0} for name in _COUNTED.split()}
_LEAST |= {"assoc_laguerre": {0: 0}, "jacobi": {0: 0}, "krawtchouk": {0: 0}}
_LEAST |= {"factorial2": {0: -1}, "binomial": {1: None}, "rf": {1: 0}, "ff": {1: 0}}
_LEAST |= {"Q": {0: 0, 1: 2}, "harmonic_dim": {0: 0, 1: 2}, "SphereCoord": {0: 2}, "Chi": {0: 1}, "Binomial": {0: 0}}


def translate(statement: Statement) -> tuple[list[Sequent], Sequent]:
    """The sequents that say that a legal statement is defined, and the one that says that it holds."""
    scope = Scope()
    for binding in statement.bindings:
        scope = scope.after(binding)
    claim = conclude(scope.fact(statement.relation), scope.facts)
    return [demand for demand in scope.demands if not demand.evident], claim


@dataclass(frozen=True)
class Scope:
    """A place in the tree: what names mean there, and what is known. `varying` is what `diff` varies around it."""

    names: Mapping[str, Term] = field(default_factory=dict)
    laws: Mapping[str, tuple[str, tuple[Term, ...]]] = field(default_factory=dict)
    facts: tuple[Fact, ...] = ()
    varying: frozenset[Atom] = frozenset()
    # These two are shared by all the scopes of one statement.
    demands: list[Sequent] = field(default_factory=list)
    serials: Iterator[int] = field(default_factory=count)

    def after(self, binding: Binding) -> Scope:
        if isinstance(binding, Relation):
            return replace(self, facts=(*self.facts, self.fact(binding)))
        if isinstance(binding, Random):
            parameters = tuple(map(self.term, binding.parameters))
            self._demand_integers(binding.law, parameters)
            if binding.law == "Binomial":
                self._demand(ge(parameters[1]), ge(1, parameters[1]))
            return replace(self, laws={**self.laws, binding.name: (binding.law, parameters)})
        if isinstance(binding, OneOf):
            values = [self.term(value) for value in binding.values]
            x = as_term(variable("integer" if all(map(is_integer, values)) else "real", binding.name))
            return self._with(binding.name, x, [eq(product(x - value for value in values))])
        x = as_term(variable("integer" if isinstance(binding, Integers) else "real", binding.name))
        above, below = ge, ge
        if isinstance(binding, Reals):
            above, below = ge if binding.lower_closed else gt, ge if binding.upper_closed else gt
        facts = [] if binding.lower is None else [above(x, self.term(binding.lower))]
        facts += [] if binding.upper is None else [below(self.term(binding.upper), x)]
        return self._with(binding.name, x, facts)

    def _with(self, name: str, meaning: Term, facts: Iterable[Fact]) -> Scope:
        return replace(self, names={**self.names, name: meaning}, facts=(*self.facts, *facts))

    def _fresh(self, head: str, name: str) -> Atom:
        return variable(sort_of(head), f"{name}#{next(self.serials)}")

    def _demand(self, *facts: Fact) -> None:
        """Under `diff` the facts must hold near the point too: they must be strict, and their terms continuous."""
        for fact in facts:
            if fact.term.mentions(self.varying):
                self._adopt(Regularity(self.varying, smooth=True, unbounded=False).demands(fact.term))
                fact = Fact(">" if fact.op == ">=" else fact.op, fact.term)
            self._adopt([conclude(fact)])

    def _adopt(self, demands: Iterable[Sequent]) -> None:
        self.demands.extend(conclude(demand.fact, self.facts, [demand]) for demand in demands)

    def _demand_integer(self, term: Term, least: int | None = None) -> None:
        require(not term.mentions(self.varying), "a degree or a limit depends on the variable of diff")
        if not is_integer(term):
            self._demand(eq(apply("floor", term), term))
        if least is not None:
            self._demand(ge(term, least))

    def _demand_integers(self, function: str, args: tuple[Term, ...]) -> None:
        for position, least in _LEAST.get(function, {}).items():
            self._demand_integer(args[position], least)

    def fact(self, relation: Relation) -> Fact:
        difference = self.term(relation.left) - self.term(relation.right)
        if relation.op in ("<", "<="):
            return Fact(relation.op.replace("<", ">"), -difference)
        return Fact(relation.op, difference)

    def term(self, node: Expr) -> Term:
        match node:
            case Num(value):
                return as_term(value)
            case Var(name):
                return self.names[name]
            case Binder():
                return self._binder(node)
            case Call("E", (body,)):
                return self._expectation(body)
            case Call("diff", (body, Var(name), *order)):
                return self._derivative(body, name, self.term(order[0]) if order else ONE)
            case Call("indicator", (Relation() as relation,)):
                op, u = self.fact(relation)
                equal = step(u) * step(-u)
                return {">=": step(u), ">": 1 - step(-u), "=": equal, "!=": 1 - equal}[op]
            case Call(function, args) if function != "oo":
                return self._call(function, tuple(map(self.term, args)))
        raise Rejected("the kernel has no rule for this infinite limit")

    def _call(self, function: str, args: tuple[Term, ...]) -> Term:
        self._demand_integers(function, args)
        if function in _PLAIN:
            return _PLAIN[function](*args)
        match function, args:
            case "div", (u, v):
                return self._quotient(u, v)
            case "Mod", (u, v):
                return u - v * apply("floor", self._quotient(u, v))
            case "tan", (u,):
                return self._quotient(apply("sin", u), apply("cos", u))
            case "gamma", (u,):
                return self._quotient(ONE, rgamma(u))
            case "sqrt", (u,):
                self._demand(ge(u))
                return root(u)
            case "log", (u,):
                self._demand(gt(u))
            case "pow", (base, exponent):
                self._demand_power(base, exponent)
        return apply(function, *args)

    def _quotient(self, top: Term, bottom: Term) -> Term:
        self._demand(ne(bottom))
        if len(bottom.coefficients) > 1:
            return top * inverse(bottom)
        # 1/2^k is written 2^-k, and 1/exp(x) exp(-x), so that their growth can be read off.
        for atom in next(iter(bottom.coefficients), ()):
            if atom.head == "pow" and (atom.args[0] == E or gt(atom.args[0]).evident):
                top, bottom = top * power(atom.args[0], -atom.args[1]), exact_quotient(bottom, as_term(atom))
        return top * inverse(bottom)

    def _demand_power(self, base: Term, exponent: Term) -> None:
        """The base is not 0 if the exponent is negative, and not negative unless the exponent is an integer."""
        if not is_integer(exponent):
            self._demand(ge(base))
        negative = () if exponent.mentions(self.varying) else (gt(-exponent),)
        replace(self, facts=(*self.facts, *negative))._demand(ne(base))

    def _binder(self, node: Binder) -> Term:
        if node.lower == MINUS_INFINITY and node.kind == "Integral" and node.upper == INFINITY:
            return self._to_infinity(node, ZERO, 1) + self._to_infinity(node, ZERO, -1)
        if node.lower == MINUS_INFINITY and node.kind != "Product":
            return self._to_infinity(node, -self.term(node.upper), -1)
        if node.upper == INFINITY and node.kind != "Product":
            return self._to_infinity(node, self.term(node.lower), 1)
        lower, upper = self.term(node.lower), self.term(node.upper)
        if node.kind == "Integral":
            forward = step(upper - lower)
            return forward * self._between(node, lower, upper) - (1 - forward) * self._between(node, upper, lower)
        self._demand_integer(lower)
        self._demand_integer(upper)
        return self._between(node, lower, upper)

    def _between(self, node: Binder, lower: Term, upper: Term) -> Term:
        k = self._fresh(node.kind, node.variable)
        inner = self._with(node.variable, as_term(k), (ge(as_term(k), lower), ge(upper, as_term(k))))
        body = inner.term(node.body)
        if node.kind == "Integral":
            inner._demand_integrable(body, [k], unbounded=False)
        return bind(node.kind, k, body, lower, upper)

    def _to_infinity(self, node: Binder, start: Term, sign: int) -> Term:
        """The sum or integral over x from `start` upwards, with sign * x for the bound variable."""
        head = "Series" if node.kind == "Sum" else "Tail"
        x = self._fresh(head, node.variable)
        inner = self._with(node.variable, sign * as_term(x), [ge(as_term(x), start)])
        body = inner.term(node.body)
        inner._demand_integrable(body, [x] if head == "Tail" else [], unbounded=False)
        self._demand(*decay(body, x, 1))
        if head == "Series":
            self._demand_integer(start)
        return bind(head, x, body, start)

    def _expectation(self, node: Expr) -> Term:
        """One binder for each random variable that this E averages over, the first bound outermost."""
        averaged = _unaveraged(node)
        inner, binders = self, []
        for name, (law, parameters) in self.laws.items():
            if name in averaged:
                shift, parameters = (parameters[0], ()) if law == "Normal" else (ZERO, parameters)
                each = measure(law, self._fresh(law, name), parameters)
                inner = inner._with(name, shift + as_term(each.x), each.closure)
                binders.append((law, each, parameters))
        body = inner.term(node)
        continuous = [each for _, each, _ in binders if each.x.head == "real"]
        inner._demand_integrable(body, [each.x for each in continuous], any(each.unbounded for each in continuous))
        for law, each, parameters in reversed(binders):
            body = bind(law, each.x, body, *parameters)
        return body

    def _demand_integrable(self, body: Term, variables: list[Atom], unbounded: bool) -> None:
        require(not self.varying, "the kernel has no derivative of an integral, an expectation or a series")
        self._adopt(Regularity(frozenset(variables), smooth=False, unbounded=unbounded).demands(body))

    def _derivative(self, node: Expr, name: str, order: Term) -> Term:
        x = next(atom for atom in self.names[name].atoms if str(atom.name).partition("#")[0] == name)
        require(x.head == "real", "the variable of diff takes integer values only")
        require(self.names[name].by_power(x)[1] == ONE, "the kernel has no diff in an integral from -oo")
        others = (meaning for other, meaning in self.names.items() if other != name)
        require(not any(meaning.mentions([x]) for meaning in others), "the variable of diff is in the mean of a Normal")
        body = replace(self, varying=self.varying | {x}).term(node)
        self._demand_integer(order, 0)
        self._adopt(Regularity(self.varying | {x}, smooth=True, unbounded=False).demands(body))
        if order.value is None or order.value > _MAX_ORDER:
            return higher_derivative(body, x, order)
        for _ in range(int(order.value)):
            body = derivative(body, x)
        return body


def _unaveraged(node: Expr) -> set[str]:
    """The names in `node` that are outside each E in it."""
    if isinstance(node, Var):
        return {node.name}
    if isinstance(node, Call) and node.function == "E":
        return set()
    return set().union(*map(_unaveraged, children(node)))
