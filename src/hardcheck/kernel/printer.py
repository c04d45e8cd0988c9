"""Prints a tree in the plain language. Reading the text gives the same tree."""

from decimal import Decimal
from fractions import Fraction

from .tree import Binder, Binding, Call, Expr, Integers, Num, OneOf, Random, Reals, Relation, Statement, Var

# How tightly each operator binds. Everything else is an atom.
_SUM, _NEGATION, _PRODUCT, _POWER, _ATOM = range(5)
_LEVELS = {"add": _SUM, "neg": _NEGATION, "mul": _PRODUCT, "div": _PRODUCT, "pow": _POWER}


def show(node: Statement | Expr | Binding) -> str:
    match node:
        case Statement(relation, bindings):
            return f"{show(relation)} for {_listed(bindings)}" if bindings else show(relation)
        case Num(value):
            return _decimal(value)
        case Var(name):
            return name
        case Call():
            return _call(node)
        case Binder(kind, body, variable, lower, upper):
            return f"{kind}({show(body)}, ({variable}, {show(lower)}, {show(upper)}))"
        case Relation(op, left, right):
            return f"{show(left)} {op} {show(right)}"
        case Integers(name, None, None):
            return f"{name} in Z"
        case Integers(name, lower, upper):
            return f"{name} in {show(lower) if lower else ''}..{show(upper) if upper else ''}"
        case Reals(name, None, None):
            return f"{name} in R"
        case Reals(name, lower, upper, lower_closed, upper_closed):
            ends = f"{show(lower) if lower else '-oo'}, {show(upper) if upper else 'oo'}"
            return f"{name} in {'[' if lower_closed else '('}{ends}{']' if upper_closed else ')'}"
        case OneOf(name, values):
            return f"{name} in {{{_listed(values)}}}"
        case Random(name, law, parameters):
            return f"{name} ~ {law}({_listed(parameters)})"


def _listed(nodes: tuple[Expr | Binding, ...]) -> str:
    return ", ".join([show(node) for node in nodes])


def _decimal(value: Fraction) -> str:
    places = value.denominator.bit_length()
    digits = str(Decimal(value.numerator * 10**places // value.denominator)).zfill(places + 1)
    return f"{digits[:-places]}.{digits[-places:]}".rstrip("0").removesuffix(".")


def _operand(node: Expr, level: int) -> str:
    """`node`, in brackets if it binds less tightly than `level`."""
    loose = isinstance(node, Call) and _LEVELS.get(node.function, _ATOM) < level
    return f"({show(node)})" if loose else show(node)


def _term(node: Expr) -> str:
    if isinstance(node, Call) and node.function == "neg":
        return f" - {_operand(node.args[0], _PRODUCT)}"
    return f" + {_operand(node, _PRODUCT)}"


def _call(node: Call) -> str:
    match node.function, node.args:
        case "add", (first, *rest):
            return _operand(first, _NEGATION) + "".join([_term(term) for term in rest])
        case "neg", (operand,):
            return f"-{_operand(operand, _PRODUCT)}"
        case "mul", (first, *rest):
            quotient = isinstance(first, Call) and first.function == "div"
            factors = [_operand(factor, _POWER) for factor in rest]
            return "*".join([_operand(first, _PRODUCT if quotient else _POWER), *factors])
        case "div", (numerator, denominator):
            return f"{_operand(numerator, _PRODUCT)}/{_operand(denominator, _POWER)}"
        case "pow", (base, exponent):
            return f"{_operand(base, _ATOM)}^{_operand(exponent, _ATOM)}"
    return f"{node.function}({_listed(node.args)})" if node.args else node.function
