"""Building trees, and substituting in them without capture."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import count

from hardcheck.kernel.tree import Binder, Call, Expr, Num, Relation, Var, children, free_variables, walk


def call(function: str, *args: Expr) -> Call:
    return Call(function, args)


def integer(value: int) -> Expr:
    return Num(Fraction(value)) if value >= 0 else call("neg", Num(Fraction(-value)))


ZERO, ONE, TWO = integer(0), integer(1), integer(2)


def add(*terms: Expr) -> Expr:
    return Call("add", terms) if len(terms) > 1 else terms[0]


def mul(*factors: Expr) -> Expr:
    return Call("mul", factors) if len(factors) > 1 else factors[0]


def subtract(left: Expr, right: Expr) -> Expr:
    return add(left, call("neg", right))


def monomial(scale: Fraction, above: Sequence[Expr] = (), below: Sequence[Expr] = ()) -> Expr:
    """`scale` times the factors `above`, over those `below`, with no needless 1."""
    top = [integer(abs(scale.numerator))] * (abs(scale.numerator) != 1 or not above) + [*above]
    bottom = [integer(scale.denominator)] * (scale.denominator != 1) + [*below]
    value = call("div", mul(*top), mul(*bottom)) if bottom else mul(*top)
    return call("neg", value) if scale < 0 else value


def raised(base: Expr, exponent: Fraction | int) -> Expr:
    if exponent == Fraction(1, 2):
        return call("sqrt", base)
    return base if exponent == 1 else call("pow", base, monomial(Fraction(exponent)))


def arguments_of(node: Expr, function: str) -> tuple[Expr, ...]:
    """The arguments of `node` if it is a call of `function`, and none otherwise."""
    return node.args if isinstance(node, Call) and node.function == function else ()


def integer_value(node: Expr) -> int | None:
    """The value of a whole numeral, which may have a minus sign."""
    match node:
        case Num(value) if value.denominator == 1:
            return value.numerator
        case Call("neg", (Num(value),)) if value.denominator == 1:
            return -value.numerator
    return None


def offset(node: Expr) -> tuple[tuple[Expr, ...], int]:
    """`node` as some terms plus a whole number."""
    terms = arguments_of(node, "add") or (node,)
    constant = integer_value(terms[-1])
    return (terms, 0) if constant is None else (terms[:-1], constant)


def shifted(node: Expr, amount: int) -> Expr:
    """`node + amount`, with whole numerals added up."""
    if not amount:
        return node
    terms, constant = offset(node)
    return add(*terms) if terms and constant + amount == 0 else add(*terms, integer(constant + amount))


def unaveraged(node: Expr) -> Iterator[Var]:
    """The variables in `node` that are outside every `E`."""
    pending = [node]
    while pending:
        current = pending.pop()
        if isinstance(current, Var):
            yield current
        elif not arguments_of(current, "E"):
            pending.extend(children(current))


def names_in(node: Expr) -> set[str]:
    """Every variable of `node`, free or bound."""
    nodes = list(walk(node))
    return {n.name for n in nodes if isinstance(n, Var)} | {n.variable for n in nodes if isinstance(n, Binder)}


def substitute(node: Expr, values: Mapping[str, Expr], reserved: Collection[str] = ()) -> Expr:
    """`node` with its free variables replaced all at once.

    The variable of a sum or an integral is renamed if it would capture a name in `values`, if it is `reserved`, or if
    an enclosing one has its name.
    """
    binds = any(isinstance(part, Binder) for part in walk(node))
    if not (binds or values):
        return node
    taken = set(reserved).union(*map(free_variables, values.values() if binds else ()))
    used = taken | names_in(node)
    numbers = count(1)

    def visit(node: Expr, values: Mapping[str, Expr]) -> Expr:
        match node:
            case Var(name):
                return values.get(name, node)
            case Call(function, args):
                return Call(function, tuple([visit(argument, values) for argument in args]))
            case Relation(op, left, right):
                return Relation(op, visit(left, values), visit(right, values))
            case Binder(kind, body, variable, lower, upper):
                name = variable
                while name in taken or (name != variable and name in used):
                    name = f"{variable}{next(numbers)}"
                taken.add(name)
                body = visit(body, {**values, variable: Var(name)})
                taken.remove(name)
                return Binder(kind, body, name, visit(lower, values), visit(upper, values))
        return node

    return visit(node, values)
