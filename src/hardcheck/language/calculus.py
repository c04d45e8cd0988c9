"""Reads sums, products, integrals and derivatives, and decides how far each reaches."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from hardcheck.kernel.tree import INFINITY, MINUS_INFINITY, Binder, Expr, Var, free_variables

from .build import ONE, add, arguments_of, call, mul, shifted
from .source import Span
from .symbols import BRACES, BRACKETS, GREEK, ROUND, SET_BRACES, SQUARE
from .tokens import RELATIONS, Token, Tokens, find, grouped, lone_group, lone_name, split
from .vocabulary import function_named

if TYPE_CHECKING:
    from .expressions import Parser

Limits = tuple[str, Expr, Expr]


def big_operator(parser: Parser, token: Token, kind: str) -> Expr:
    """A Sum, Product or Integral whose name, `token`, has just been read."""
    if parser.peek().is_group(ROUND, SQUARE):
        return _as_call(parser, parser.pop(), kind)
    scripts: dict[str, Token] = {}
    while (mark := parser.peek().text) not in scripts and parser.take("_", "^"):
        script = parser.script()
        scripts[mark] = lone_group(script, ROUND) or script
    if "_" not in scripts:
        raise parser.source.error(token, f"{parser.source.quote(token)} needs limits, as in {kind}(f, (k, 0, n))")
    if parser.last.kind != "group" and parser.peek().is_symbol("+", "-") and not parser.peek().space:
        raise parser.source.error(parser.peek(), "is this part of the limit? Put the limit in braces")
    if kind == "Integral":
        return _integral(parser, token, scripts["_"], scripts.get("^"))
    return _series(parser, kind, _range(parser, scripts["_"], scripts.get("^")))


def _as_call(parser: Parser, group: Token, kind: str) -> Expr:
    """`Sum(f, (k, a, b), ...)` with the innermost limits first, `sum(f, k, a, b)` or `sum(f, k = a..b)`."""
    body, *rest = split(parser.source, group, ",")
    if len(rest) == 3 and lone_name(rest[0]):
        triples = [rest]
    else:
        triples = [
            split(parser.source, inner, ",")
            if (inner := lone_group(piece, *BRACKETS))
            else split(parser.source, piece, "=", "in", "..")
            for piece in rest
        ]
    names = [name.text for triple in triples if len(triple) == 3 and (name := lone_name(triple[0]))]
    if not rest or len(names) != len(triples):
        raise parser.source.error(group, f"{kind} takes an expression and its limits: write `{kind}(f, (k, a, b))`")

    outside, limits = len(parser.local), []
    for name, (_, lower, upper) in zip(reversed(names), reversed(triples), strict=True):
        limits.append((name, parser.value(lower), parser.value(upper)))
        parser.local.append(name)
    node = parser.value(body)
    del parser.local[outside:]
    if kind != "Integral":
        parser.indices.update(names)
    for name, low, high in reversed(limits):
        node = Binder(kind, node, name, low, high)
        parser.shape(node)
    return node


def _range(parser: Parser, below: Token, above: Token | None) -> Limits:
    """`k = a` with an upper limit, or one of `k = a..b`, `a <= k < b` and `k >= a` alone."""
    sides = split(parser.source, below, *RELATIONS, "in", "..")
    signs = [sign.text for sign in find(below.items, (*RELATIONS, "in", ".."))]
    is_between = len(signs) == 2 and set(signs) <= {"<", "<="}
    if name := lone_name(sides[1 if is_between else 0]):
        if above and signs == ["="]:
            return name.text, parser.value(sides[1]), parser.value(above)
        if not above and signs in (["=", ".."], ["in", ".."]):
            return name.text, parser.value(sides[1]), parser.value(sides[2])
        if not above and signs in ([">="], [">"]):
            return name.text, shifted(parser.value(sides[1]), signs == [">"]), INFINITY
        if not above and is_between:
            lower, upper = parser.value(sides[0]), parser.value(sides[2])
            lower = lower if lower == MINUS_INFINITY else shifted(lower, signs[0] == "<")
            return name.text, lower, upper if upper == INFINITY else shifted(upper, -(signs[1] == "<"))
    raise parser.source.error(below, "cannot read these limits: write _{k=a}^{b}, _{a <= k <= b} or _{k >= a}")


def _series(parser: Parser, kind: str, limits: Limits) -> Expr:
    """The body is one term. What follows it must be outside beyond doubt."""
    name, first = limits[0], parser.peek()
    parser.indices.add(name)
    with parser.binding(name):
        body = parser.signed()
        is_enclosed = (parser.last is first and first.is_group(ROUND, SQUARE, SET_BRACES)) or isinstance(body, Binder)
        sign = parser.peek()
        if sign.is_symbol("+", "-") and not is_enclosed and not _next_term_is_series(parser):
            term = parser.signed()
            readings = Binder(kind, add(body, term), *limits), add(Binder(kind, body, *limits), term)
            raise parser.source.ambiguous(parser.since(sign), *readings, why=f"inside the {kind.lower()} or after it")
    if kind == "Product" and parser.last is not first:
        _refuse_constant_tail(parser, first, body, limits)
    return Binder(kind, body, *limits)


def _next_term_is_series(parser: Parser) -> bool:
    ahead = 1
    while (token := parser.peek(ahead)).kind != "end" and not token.is_symbol("+", "-", *RELATIONS):
        if parser.is_function(token) and function_named(token.text) in ("Sum", "Product"):
            return True
        ahead += 1
    return False


def _refuse_constant_tail(parser: Parser, first: Token, body: Expr, limits: Limits) -> None:
    """A last factor that is free of the index may be inside a product or after it."""
    operator = "mul" if arguments_of(body, "mul") or first.text == "frac" else "div"
    *head, tail = arguments_of(body, operator) or (body,)
    if head and limits[0] not in free_variables(tail):
        readings = Binder("Product", body, *limits), call(operator, Binder("Product", mul(*head), *limits), tail)
        raise parser.source.ambiguous(parser.since(first), *readings)


def _differential(parser: Parser, tokens: Tokens) -> tuple[str, list[Token]] | None:
    """If `tokens` end in `dx`: the variable, and the tokens before the `d`."""
    if not tokens or not tokens[-1].is_name:
        return None
    final = tokens[-1]
    if len(tokens) > 1 and tokens[-2].text == "d" and (tokens[-2].kind == "command" or _is_letter(final.text)):
        return final.text, list(tokens[:-2])
    if final.text[:1] == "d" and _is_letter(final.text[1:]) and not parser.is_variable(final.text):
        return final.text[1:], list(tokens[:-1])
    if final.kind == "word" and re.fullmatch(r"[A-Za-z]+d[a-z]", final.text) and not parser.is_variable(final.text):
        return final.text[-1], [*tokens[:-1], final.piece(0, -2)]
    return None


def _is_letter(name: str) -> bool:
    return name in GREEK or bool(re.fullmatch(r"[A-Za-z]_?[0-9]*", name))


def _integral(parser: Parser, token: Token, below: Token, above: Token | None) -> Expr:
    if above:
        lower, upper = parser.value(below), parser.value(above)
    elif [item.text for item in below.items] == ["R"]:
        lower, upper = MINUS_INFINITY, INFINITY
    else:
        raise parser.source.error(below, "an integral needs both limits, or ℝ")
    name, integrand = _integrand(parser, token)
    with parser.binding(name):
        body = parser.value(grouped(integrand)) if integrand else ONE
    if not integrand and parser.at_operand():
        raise parser.source.error(parser.since(token), f"write the integrand before d{name}")
    return Binder("Integral", body, name, lower, upper)


def _integrand(parser: Parser, token: Token) -> tuple[str, list[Token]]:
    """Move past the `dx` that closes an integral, and return its variable and what stood before it."""
    body: list[Token] = []
    inner = 0
    while parser.pending and not parser.peek().is_symbol(*RELATIONS):
        body.append(current := parser.pop())
        inner += (
            parser.is_function(current)
            and function_named(current.text) == "Integral"
            and parser.peek().kind == "symbol"
        )
        in_fraction = len(body) > 2 and body[-3].text == "frac" and body[-3].kind == "command"
        if in_fraction and (found := _differential(parser, body[-2].items)) and not _is_d(body[-2].items[0], current):
            top = replace(body[-2], items=tuple(found[1]) or (Token(current.start, current.start, "number", "1"),))
            found, kept = (found[0], [body[-3], top, current]), body[:-3]
        elif parser.peek().is_symbol("^", "!", "_") or (
            len(body) > 2 and body[-3].is_symbol("^", "_") and body[-2].text == "d"
        ):
            continue
        else:
            found, kept = _differential(parser, body[-2:]), body[:-2] if current.is_name else []
        if found and not inner:
            return found[0], [*kept, *found[1]]
        inner -= bool(found)
    raise parser.source.error(token, "this integral has no `dx` to end it")


def _is_d(top: Token, bottom: Token) -> bool:
    """Whether a fraction whose top and bottom start so is a derivative."""
    return top.text[:1] == "d" and bool(bottom.items) and bottom.items[0].text[:1] == "d"


def derivative(parser: Parser) -> Expr | None:
    """`d/dx f`, `\\frac{d^n}{dx^n} f`, `\\frac{d f}{dx}` or `\\partial_x f`, if one starts here."""
    first = parser.peek()
    if first.kind == "command" and first.text == "frac":
        top, bottom = (parser.peek(i).items if parser.peek(i).is_group(BRACES) else (parser.peek(i),) for i in (1, 2))
        length = 3
    elif first.text == "d":
        slash = 3 if parser.peek(1).is_symbol("^") else 1
        if first.kind == "command" and parser.peek(1).is_symbol("_"):
            return _partial(parser)
        if not parser.peek(slash).is_symbol("/"):
            return None
        length = slash + 2 + (parser.peek(slash + 1).text == "d") + (slash - 1)
        top, bottom = (tuple(map(parser.peek, span)) for span in (range(slash), range(slash + 1, length)))
    else:
        return None
    order, operand = _power_of(top[1:])
    end = len(bottom) - 2 if order else len(bottom)
    found = _differential(parser, bottom[:end])
    if not (top and top[0].text == "d" and found) or found[1]:
        return None
    if top[0].kind != "command" and parser.is_variable("d"):
        if operand or not bottom[0].text[1:]:
            return None
        raise parser.source.ambiguous(Span(first.start, bottom[-1].end), f"diff(f, {found[0]})", f"d/(d*{found[0]})")
    for _ in range(length):
        parser.pop()
    orders = [parser.value(order)] if order else []
    if order and not ((below := _power_of(bottom[end:])[0]) and parser.value(below) == orders[0]):
        raise parser.source.error(parser.since(first), "the orders above and below this derivative differ")
    point = parser.variable(replace(bottom[end - 1], text=found[0]))
    body = parser.value(grouped(operand)) if operand else _differentiated(parser, point)
    return call("diff", body, point, *orders)


def _power_of(tokens: Tokens) -> tuple[Token | None, Tokens]:
    """The exponent that `tokens` start with, if any, and the rest."""
    if len(tokens) > 1 and tokens[0].is_symbol("^"):
        return grouped(tokens[1:2]), tokens[2:]
    return None, tokens


def _partial(parser: Parser) -> Expr:
    parser.pop()
    parser.pop()
    script = parser.script()
    if not isinstance(point := parser.value(script), Var):
        raise parser.source.error(script, "expected the variable of the derivative")
    orders = [parser.value(parser.script())] if parser.take("^") else []
    return call("diff", _differentiated(parser, point), point, *orders)


def _differentiated(parser: Parser, point: Var) -> Expr:
    """What `d/dx` applies to: one bracket or factor, or a term in which only one factor depends on x."""
    first = parser.peek()
    if first.is_group(SQUARE, SET_BRACES):
        return parser.power()
    body = parser.signed()
    pending, varying = [] if parser.last is first else [body], 0
    while pending:
        node = pending.pop()
        is_fraction = node is body and first.text == "frac"
        parts = (
            arguments_of(node, "mul") or arguments_of(node, "neg") or (() if is_fraction else arguments_of(node, "div"))
        )
        pending.extend(parts)
        varying += not parts and point.name in free_variables(node)
    if varying > 1:
        cause = "how far this derivative reaches is ambiguous: put what it applies to in square brackets"
        raise parser.source.error(parser.since(first), cause)
    return body
