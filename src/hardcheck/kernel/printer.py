"""Prints a tree in the plain language. Reading the text gives the same tree."""

from decimal import Decimal
from fractions import Fraction

from . import tree
from .tree import Binding, Call, Expr, Integers, Num, OneOf, Reals, Space, Statement

# How tightly each operator binds. Everything else is an atom.
_SUM, _NEGATION, _PRODUCT, _POWER, _ATOM = range(5)
_LEVELS = {"add": _SUM, "neg": _NEGATION, "mul": _PRODUCT, "div": _PRODUCT, "pow": _POWER}


def show(node: Statement | Expr | Binding) -> str:
    match node:
        case Statement(relation, bindings, rest, approach):
            text = show(relation) + "".join(f" {link.op} {show(link.right)}" for link in rest)
            if approach:
                point = _operand(approach.point, _PRODUCT) if approach.side else show(approach.point)
                text += f" as {approach.variable} -> {point}{('', '+', '-')[approach.side]}{' in Z' * approach.whole}"
            return f"{text} for {_listed(bindings)}" if bindings else text
        case Num(value):
            return _decimal(value)
        case tree.Var(name):
            return name
        case Call():
            return _call(node)
        case tree.Binder(kind, body, variable, lower, upper):
            return f"{kind}({show(body)}, ({variable}, {show(lower)}, {show(upper)}))"
        case tree.Limit(body, tree.Approach(variable, point, side, whole)):
            return f"limit({show(body)}, {variable}, {show(point)}{('', ', right', ', left')[side]}{', Z' * whole})"
        case tree.Ranged(kind, body, bindings):
            return f"{kind}({show(body)} for {_listed(bindings)})"
        case tree.Relation(op, left, right):
            return f"{show(left)} {op} {show(right)}"
        case Integers() | Reals() | OneOf():
            return f"{node.name} in {_set(node)}"
        case tree.Array(name, space):
            return f"{name} in {_space(space)}"
        case tree.Map(name, sources, target):
            return f"{name}: {' * '.join(map(_space, sources))} -> {_space(target)}"
        case tree.Random(name, law, parameters, copies):
            listed = _listed(parameters)
            if law == "Normal" and parameters[1] != Num(Fraction(1)):
                listed = f"{show(parameters[0])}, variance={show(parameters[1])}"
            return f"{name} ~ {law}{f'({listed})' if parameters else ''}{_copies(copies)}"
        case tree.Law(names, space, copies):
            listed = f"({', '.join(names)})" if names[1:] else names[0]
            return f"{listed} ~ Law({_space(space)}){_copies(copies)}"


def _set(node: Integers | Reals | OneOf) -> str:
    if isinstance(node, OneOf):
        return f"{{{_listed(node.values)}}}"
    lower, upper = (show(end) if end else "" for end in (node.lower, node.upper))
    if isinstance(node, Integers):
        return f"{lower}..{upper}" if lower or upper else "Z"
    ends = f"{'[' if node.lower_closed else '('}{lower or '-oo'}, {upper or 'oo'}{']' if node.upper_closed else ')'}"
    return ends if lower or upper else "R"


def _space(space: Space) -> str:
    sizes = _listed(space.shape)
    if space.entries is None:
        return f"Simplex({sizes})"
    entries = _set(space.entries)
    entries = f"({entries})" if isinstance(space.entries, Integers) and entries != "Z" else entries
    return (entries, f"{entries}^{sizes}", f"{entries}^({sizes})")[len(space.shape)]


def _copies(count: Expr | None) -> str:
    return f"^{show(count)}" if count else ""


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
        case "at", (base, *indices):
            return f"{_operand(base, _ATOM)}[{_listed(tuple(indices))}]"
        case "array", entries:
            return f"[{_listed(entries)}]"
        case "apply", (function, *arguments):
            return f"{show(function)}({_listed(tuple(arguments))})"
    return f"{node.function}({_listed(node.args)})" if node.args else node.function
