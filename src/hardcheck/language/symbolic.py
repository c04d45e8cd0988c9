"""Trees from SymPy's objects and back. No text is parsed on the way. Importing this module imports SymPy."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import sympy

from hardcheck.functions.table import ENTRIES
from hardcheck.kernel.evidence import MAX_DIGITS, Rejected, rational
from hardcheck.kernel.functions import FUNCTIONS
from hardcheck.kernel.tree import (
    Approach,
    Array,
    Binder,
    Binding,
    Call,
    Expr,
    Integers,
    Limit,
    Map,
    Num,
    OneOf,
    Random,
    Reals,
    Relation,
    Statement,
    Var,
    children,
)
from hardcheck.kernel.wellformed import MAX_DEPTH
from hardcheck.runtime.errors import InputError

from . import limits, symbolic_objects, usage
from .build import ONE, TWO, ZERO, add, call, integer, mul
from .doubts import fixed_under_expectation
from .reader import allow_deep_trees, checked, not_random
from .scanner import tokenize
from .source import MAX_NODES, TOO_DEEP, TOO_LARGE, Source, shortened
from .vocabulary import DERIVED, logarithm

Basic = Any

_CLASSES = {name: getattr(sympy, each.sympy or name) for name, each in ENTRIES.items() if isinstance(each.sympy, str)}
_NAMES = {function: name for name, function in _CLASSES.items()}
_DERIVED = {getattr(sympy, name): DERIVED[name][1] for name in ("sinh", "cosh", "coth", "cot", "sec", "csc", "erfc")}

# The assumptions on a sign, strongest first, each as the least and the greatest integer that it allows.
_SIGNS = {"positive": (1, None), "negative": (None, -1), "nonnegative": (0, None), "nonpositive": (None, 0)}


def from_sympy(relation: Basic) -> Statement:
    """A SymPy relation as a statement. Its symbols' assumptions are the domain; a symbol with none is real.

    >>> from hardcheck.kernel.printer import show
    >>> n = sympy.Symbol("n", integer=True, positive=True)
    >>> show(from_sympy(sympy.factorial(n) <= n**n))
    'factorial(n) <= n^n for n in 1..'
    """
    if isinstance(relation, bool | sympy.logic.boolalg.BooleanAtom):
        advice = "use Eq(a, b, evaluate=False) or its like in place of == or <, or pass the statement as text"
        raise InputError(f"this relation has already collapsed to {relation}, so there is nothing to check: {advice}")
    chain = _chain(relation.args) if isinstance(relation, sympy.And) else [relation]
    if not (chain and all(isinstance(link, sympy.core.relational.Relational) for link in chain)):
        advice = "such as Eq(a, b) or a <= b, or a chain (a <= b) & (b < c)"
        raise InputError(f"expected text or one SymPy relation, {advice}, not {type(relation).__name__}")
    allow_deep_trees()
    converter = Converter()
    links = [converter.relation(link, 0) for link in chain]
    if fixed := fixed_under_expectation(links, converter.laws):
        raise InputError(not_random(fixed))
    objects = [*converter.objects.values(), *converter.laws.values()]
    uses = usage.of([*links, *objects], converter.sequences())
    sizes = {
        size.name for each in objects if isinstance(each, Array) for size in children(each) if isinstance(size, Var)
    }
    approach = converter.approach and limits.fitted(converter.approach, links, converter.sequences())
    bindings: list[Binding] = []
    for name, symbol in sorted(converter.free.items()):
        is_bare = symbol.assumptions0 == {"commutative": True}
        if name in sizes and (is_bare or symbol.assumptions0 == sympy.Symbol(name, integer=True).assumptions0):
            bindings.append(Integers(name, ONE))
        elif not (is_bare and approach and approach.variable == name):
            bindings += _domain(name, symbol, name in uses.integers | uses.doubtful)
    statement = Statement(links[0], (*bindings, *objects), tuple(links[1:]), approach)
    return checked(limits.within_domain(statement) if approach else statement)


def _chain(relations: Iterable[Basic]) -> list[Basic]:
    """Inequalities in the order in which they rise, if each starts where another ends."""
    pending = [each.reversed if getattr(each, "rel_op", "") in (">", ">=") else each for each in relations]
    if not all(getattr(each, "rel_op", "") in ("<", "<=", "==") for each in pending):
        return []
    chain = [pending.pop()]
    while link := [each for each in pending if each.lhs == chain[-1].rhs or each.rhs == chain[0].lhs][:1]:
        pending.remove(link[0])
        chain = chain + link if link[0].lhs == chain[-1].rhs else link + chain
    return [] if pending else chain


def _domain(name: str, symbol: Basic, must_be_integer: bool) -> list[Binding]:
    assumed, variable = symbol.assumptions0, Var(name)
    if assumed == {"commutative": True}:
        if must_be_integer:
            advice = f"declare it as Symbol({name!r}, integer=True, nonnegative=True) or the like"
            raise InputError(f"{name} is used as an integer but has no assumptions: {advice}")
        return [Reals(name)]

    used = {"integer" if symbol.is_integer else "real": True}
    sign = next((sign for sign in _SIGNS if assumed.get(sign)), None)
    ends = _SIGNS[sign] if sign else (None, None)
    bindings: list[Binding]
    if symbol.is_integer:
        bindings = [Integers(name, *(None if end is None else integer(end) for end in ends))]
    else:
        lower, upper = (None if end is None else ZERO for end in ends)
        bindings = [Reals(name, lower, upper, ends[0] == 0, ends[1] == 0)]
    conditions = {
        "zero": Relation("=", variable, ZERO),
        "nonzero": Relation("!=", variable, ZERO),
        "even": Relation("=", call("Mod", variable, TWO), ZERO),
        "odd": Relation("=", call("Mod", variable, TWO), ONE),
    }
    used |= {sign: True} if sign else {}
    for assumption in ("zero", "even", "odd", "nonzero"):
        if assumed.get(assumption) and not sympy.Symbol(name, **used).assumptions0.get(assumption):
            used[assumption] = True
            bindings.append(conditions[assumption])

    expressed = sympy.Symbol(name, **used).assumptions0
    lost = sorted((not value, key) for key, value in assumed.items() if expressed.get(key) != value)
    if lost or not symbol.is_real:
        what = f"the assumption {lost[0][1]}={not lost[0][0]}" if lost else "a symbol that need not be real"
        raise InputError(f"{name}: {what} cannot be stated as a domain of integers or reals")
    return bindings


class Converter:
    def __init__(self) -> None:
        self.free: dict[str, Basic] = {}
        self.laws: dict[str, Random] = {}
        self.owners: dict[str, Basic] = {}
        self.local: list[Basic] = []
        self.objects: dict[str, Array | Map] = {}
        self.approach: Approach | None = None
        self.nodes = 0

    def sequences(self) -> usage.Sequences:
        maps = (each for each in self.objects.values() if isinstance(each, Map))
        return {each.name: [isinstance(source.entries, Integers) for source in each.sources] for each in maps}

    def values_of(self, name: str, assumed: dict[str, bool]) -> Integers | Reals:
        """The set that the assumptions on a function say that its values lie in."""
        values, *conditions = _domain(name, sympy.Symbol(name, **assumed), False)
        if conditions or not isinstance(values, Integers | Reals):
            raise InputError(f"{name}: only a sign and `integer` or `real` can be assumed of a function")
        return replace(values, name="")

    def name(self, symbol: Basic) -> str:
        """A symbol's name in the language, in which `\\alpha` and `α` are `alpha`."""
        try:
            tokens = tokenize(Source(symbol.name))
        except InputError:
            tokens = []
        if len(tokens) != 1 or not tokens[0].is_name:
            raise InputError(f"{shortened(symbol.name, 40)!r} cannot name a variable: use letters, digits and _")
        name = tokens[0].text
        if self.owners.setdefault(name, symbol) != symbol:
            raise InputError(f"two different symbols are called {name}; do their assumptions differ?")
        return name

    def relation(self, node: Basic, depth: int) -> Relation:
        return Relation("=" if node.rel_op == "==" else node.rel_op, *self.each(node.args, depth))

    def each(self, nodes: Iterable[Basic], depth: int) -> list[Expr]:
        return [self.expression(sympy.Integer(node) if isinstance(node, int) else node, depth + 1) for node in nodes]

    def expression(self, node: Basic, depth: int) -> Expr:
        self.nodes += 1
        if depth >= MAX_DEPTH:
            raise InputError(TOO_DEEP)
        if self.nodes >= MAX_NODES:
            raise InputError(TOO_LARGE)
        function = type(node)
        if isinstance(node, sympy.Symbol):
            if node not in self.local:
                self.free[self.name(node)] = node
            return Var(self.name(node))
        if isinstance(node, sympy.Rational | sympy.Float):
            return _number(node)
        if not getattr(node, "is_Matrix", False) and node in _CONSTANTS:
            return _CONSTANTS[node]
        if function is sympy.Add:
            return add(*self.each(node.as_ordered_terms(), depth))
        if function in (sympy.Mul, sympy.Pow):
            return self._product(node, depth)
        if function in (sympy.Sum, sympy.Product, sympy.Integral):
            return self._binder(function.__name__, node.function, node.limits, depth)
        if function is sympy.Derivative:
            value = self.expression(node.expr, depth + len(node.variable_count))
            for point, order in node.variable_count:
                value = call("diff", value, *self.each([point] if order == 1 else [point, order], depth))
            return value
        if function is sympy.log and len(node.args) == 2:
            return logarithm(*self.each(node.args, depth))
        if function in _NAMES and len(node.args) <= (FUNCTIONS[_NAMES[function]][1] or len(node.args)):
            return call(_NAMES[function], *self.each(node.args, depth))
        if function in _DERIVED:
            return _DERIVED[function](*self.each(node.args, depth))
        if function is sympy.Limit:
            return self._limit(node, depth)
        if function is sympy.Order and len(node.variables) < 2:
            return self._order(node, depth)
        if converted := symbolic_objects.converted(self, node, depth):
            return converted
        raise _unknown(node)

    def _limit(self, node: Basic, depth: int) -> Expr:
        """SymPy's limit is from the right unless it is told otherwise."""
        body, symbol, point, direction = node.args
        side = 0 if point.is_infinite else {"+": 1, "-": -1}.get(str(direction), 0)
        approach = Approach(self.name(symbol), self.each([point], depth)[0], side, bool(symbol.is_integer))
        self.local.append(symbol)
        (value,) = self.each([body], depth)
        self.local.pop()
        return Limit(value, limits.fitted(approach, [value], self.sequences()))

    def _order(self, node: Basic, depth: int) -> Expr:
        if not node.variables:
            raise InputError("this O(...) has no variable: write O(1, (n, oo)) or the like")
        symbol, point = self.each([*node.variables, *node.point], depth)
        assert isinstance(symbol, Var)
        self.approach = Approach(symbol.name, point)
        return call("O", *self.each([node.expr], depth))

    def _product(self, node: Basic, depth: int) -> Expr:
        """A product or a power. Factors with a negative number as exponent go below the line."""
        top, bottom, is_negative = [], [], False
        for factor in node.args if node.is_Mul else (node,):
            if factor.is_Rational or factor.is_Float:
                is_negative ^= bool(factor < 0)
                numerator, denominator = (abs(factor), 1) if factor.is_Float else (abs(factor.p), factor.q)
                top += self.each([numerator], depth) if numerator != 1 else []
                bottom += self.each([denominator], depth) if denominator != 1 else []
            elif not factor.is_Pow:
                top += self.each([factor], depth)
            elif factor.exp.is_Rational and factor.exp < 0:
                bottom.append(self._power(factor.base, -factor.exp, depth))
            else:
                top.append(self._power(factor.base, factor.exp, depth))
        value = call("div", mul(*top or [ONE]), mul(*bottom)) if bottom else mul(*top or [ONE])
        return call("neg", value) if is_negative else value

    def _power(self, base: Basic, exponent: Basic, depth: int) -> Expr:
        if exponent is sympy.S.One:
            return self.expression(base, depth + 1)
        if exponent is sympy.S.Half:
            return call("sqrt", *self.each([base], depth))
        return call("pow", *self.each([base, exponent], depth))

    def _binder(self, kind: str, body: Basic, ranges: tuple[Basic, ...], depth: int) -> Expr:
        if not ranges:
            return self.expression(body, depth)
        if len(ranges[-1]) != 3:
            raise InputError(f"this {kind} needs both limits for {ranges[-1][0]}")
        symbol, lower, upper = ranges[-1]
        ends = self.each([lower, upper], depth)
        self.local.append(symbol)
        inner = self._binder(kind, body, ranges[:-1], depth + 1)
        self.local.pop()
        return Binder(kind, inner, self.name(symbol), *ends)


_CONSTANTS = {
    sympy.pi: call("pi"),
    sympy.E: call("exp", ONE),
    sympy.oo: call("oo"),
    -sympy.oo: call("neg", call("oo")),
    sympy.GoldenRatio: call("div", add(ONE, call("sqrt", integer(5))), TWO),
}


def _unknown(node: Basic) -> InputError:
    return InputError(f"the statement language has nothing for SymPy's {type(node).__name__} here")


def _number(node: Basic) -> Expr:
    """A Float is the decimal that Python or SymPy prints for it."""
    if node.is_Float:
        is_double = node._prec <= 53 and sympy.Float(float(node)) == sympy.Float(node, precision=53)
        try:
            value: Expr = Num(abs(rational(repr(float(node)) if is_double else str(node))))
        except Rejected as error:
            raise InputError(str(error)) from None
    elif max(abs(node.p), node.q) >= 10 ** (MAX_DIGITS - 1):
        raise InputError(f"a number reaches the limit of {MAX_DIGITS:,} digits")
    else:
        value = integer(abs(node.p)) if node.q == 1 else call("div", integer(abs(node.p)), integer(node.q))
    return call("neg", value) if node < 0 else value


def to_sympy(node: Expr, bindings: Iterable[Binding] = ()) -> Basic:
    """An expression or a relation in SymPy. `bindings` give assumptions and laws; any other variable is real.

    SymPy evaluates as it builds, and has conventions of its own, so what it says of the result is no verdict.

    >>> from hardcheck.language.reader import read_expression
    >>> to_sympy(read_expression("He(2, x) + relu(x)"))
    x**2 + Max(0, x) - 1
    """
    symbols: dict[str, Basic] = {}
    for binding in bindings:
        if isinstance(binding, Integers | Reals | OneOf | Random):
            symbols[binding.name] = _symbol(binding, symbols)
    return _built(node, symbols)


def _symbol(binding: Integers | Reals | OneOf | Random, symbols: dict[str, Basic]) -> Basic:
    if isinstance(binding, OneOf):
        return sympy.Symbol(binding.name, real=True)
    if isinstance(binding, Random):
        from sympy import stats

        parameters = [_built(parameter, symbols) for parameter in binding.parameters]
        if binding.law == "SphereCoord":
            return 2 * stats.Beta(binding.name, (parameters[0] - 1) / 2, (parameters[0] - 1) / 2) - 1
        if binding.copies or binding.law == "Sphere":
            raise InputError("random vectors are not passed to SymPy")
        if binding.law == "Normal":  # SymPy's second parameter is the standard deviation.
            parameters[1] = sympy.sqrt(parameters[1])
        return getattr(stats, binding.law)(binding.name, *parameters)
    assumptions = {"integer" if isinstance(binding, Integers) else "real": True}
    if binding.lower and (lower := _built(binding.lower, symbols)).is_nonnegative:
        is_positive = lower.is_positive or (isinstance(binding, Reals) and not binding.lower_closed)
        assumptions["positive" if is_positive else "nonnegative"] = True
    return sympy.Symbol(binding.name, **assumptions)


def _harmonic_dimension(l: Basic, d: Basic) -> Basic:
    return sympy.binomial(d + l - 1, l) - sympy.binomial(d + l - 3, l - 2)


def _spherical(l: Basic, d: Basic, z: Basic) -> Basic:
    a = (d - 3) / 2
    return sympy.sqrt(_harmonic_dimension(l, d)) * sympy.jacobi(l, a, a, z) / sympy.binomial(l + a, l)


def _krawtchouk(k: Basic, x: Basic, d: Basic) -> Basic:
    j = sympy.Dummy("j", integer=True)
    return sympy.Sum((-1) ** j * sympy.binomial(x, j) * sympy.binomial(d - x, k - j), (j, 0, k))


def _expectation(body: Basic) -> Basic:
    from sympy import stats

    return stats.Expectation(body)


_BUILDERS: dict[str, Callable[..., Basic]] = {
    **{name: partial(each.sympy, sympy) for name, each in ENTRIES.items() if callable(each.sympy)},
    **_CLASSES,
    "add": sympy.Add,
    "mul": sympy.Mul,
    "pow": sympy.Pow,
    "sqrt": sympy.sqrt,
    "neg": lambda x: -x,
    "div": lambda x, y: x / y,
    "pi": lambda: sympy.pi,
    "oo": lambda: sympy.oo,
    "relu": lambda x: sympy.Max(x, 0),
    "indicator": lambda relation: sympy.Piecewise((1, relation.func(*relation.args)), (0, True)),
    "diff": lambda f, x, order=1: sympy.Derivative(f, (x, order)),
    "E": _expectation,
    "harmonic_dim": _harmonic_dimension,
    "Q": _spherical,
    "krawtchouk": _krawtchouk,
}


def _built(node: Expr, symbols: dict[str, Basic]) -> Basic:
    match node:
        case Num(value):
            return sympy.Rational(value.numerator, value.denominator)
        case Var(name):
            return symbols[name] if name in symbols else sympy.Symbol(name, real=True)
        case Relation(op, left, right):
            return sympy.Rel(_built(left, symbols), _built(right, symbols), "==" if op == "=" else op, evaluate=False)
        case Binder(kind, body, name, lower, upper):
            symbol = sympy.Symbol(name, **{"real" if kind == "Integral" else "integer": True})
            ends = symbol, _built(lower, symbols), _built(upper, symbols)
            return getattr(sympy, kind)(_built(body, symbols | {name: symbol}), ends)
        case Limit(body, Approach(name, point, side, whole)):
            symbol = sympy.Symbol(name, **{"integer" if whole else "real": True})
            return sympy.Limit(
                _built(body, symbols | {name: symbol}), symbol, _built(point, symbols), ("+-", "+", "-")[side]
            )
    if not isinstance(node, Call) or node.function not in _BUILDERS:
        raise InputError("only expressions in numbers, sums, integrals and limits are passed to SymPy")
    return _BUILDERS[node.function](*[_built(argument, symbols) for argument in node.args])
