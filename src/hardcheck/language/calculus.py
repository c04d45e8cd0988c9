"""Reads sums, products, integrals and derivatives, and decides how far each reaches."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import INFINITY, MINUS_INFINITY, Binder, Call, Expr, Relation, Var, free_variables, walk
from hardcheck.kernel.wellformed import MAX_DEPTH

from . import arrays, usage
from .build import ONE, add, arguments_of, call, mul, shifted
from .source import TOO_DEEP, Span
from .symbols import BRACES, BRACKETS, ROUND, SET_BRACES, SQUARE, is_letter
from .tokens import RELATIONS, Token, Tokens, find, grouped, lone_group, lone_name, split
from .vocabulary import function_named

if TYPE_CHECKING:
    from .expressions import Parser, Sorts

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
    if parser.has_arrays and "^" not in scripts and (bare := _over_arrays(parser, token, kind, scripts["_"])):
        return bare
    ranges = _ranges(parser, scripts["_"], scripts.get("^"))
    return _series(parser, token, kind, [name for name, _, _ in ranges], lambda body: _nested(kind, body, ranges))


def _over_arrays(parser: Parser, token: Token, kind: str, below: Token) -> Expr | None:
    """`\\sum_{i, j}`, `\\sum_{i < j}`, `\\sum_{j \\ne i}` and so on: new names run over their arrays."""
    signs = [sign.text for sign in find(below.items, RELATIONS)]
    words = [lone_name(piece) for piece in split(parser.source, below, *(RELATIONS if signs else (",",)))]
    if not all(words) or signs not in ([], ["<"], ["<="], ["!="]):
        return None
    both = [
        parser.variable(word, False) if word and signs and parser.is_variable(word.text) else None for word in words
    ]
    names = [word.text for word, known in zip(words, both, strict=True) if word and not known]
    sides = [Var(word.text) for word in words if word]

    def close(body: Expr) -> Expr:
        lengths = [arrays.length_for(parser, name, [body], token) for name in names]
        ranges: list[Limits] = [(name, ONE, length) for name, length in zip(names, lengths, strict=True)]
        if signs == ["!="]:
            if any(isinstance(node, Call) and node.function in ("div", "log", "inverse") for node in walk(body)):
                raise parser.source.error(below, "this term may have no value where the two are equal: split the range")
            weight = call("indicator", Relation("!=", *sides))
            body = mul(weight, body) if kind == "Sum" else call("pow", body, weight)
        elif signs and both[1]:
            ranges[0] = names[0], ONE, _inward(parser, below, sides[1], -1, signs == ["<"])
        elif signs:
            ranges[-1] = names[-1], _inward(parser, below, sides[0], 1, signs == ["<"]), lengths[-1]
        return _nested(kind, body, ranges)

    return _series(parser, token, kind, names, close) if names and len(set(names)) == len(names) else None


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
    names = [token.text for triple in triples if len(triple) == 3 and (token := lone_name(triple[0]))]
    if not rest or len(names) != len(triples):
        raise parser.source.error(group, f"{kind} takes an expression and its limits: write `{kind}(f, (k, a, b))`")

    if len(parser.local) + len(names) >= MAX_DEPTH:
        raise parser.source.error(group, TOO_DEEP)
    ranges: list[Limits] = []
    for name, (_, lower, upper) in zip(reversed(names), reversed(triples), strict=True):
        with parser.binding(*(outer for outer, _, _ in ranges)):
            ranges.append((name, parser.value(lower), parser.value(upper)))
    if kind != "Integral":
        parser.indices.update(names)
    with parser.binding(*names):
        return _nested(kind, parser.value(body), ranges)


def _ranges(parser: Parser, below: Token, above: Token | None) -> list[Limits]:
    """The limits of each index, outermost first: `j, k = a` with an upper limit, or the like of `a <= j < k <= b`."""
    sides = split(parser.source, below, *RELATIONS, "in", "..")
    signs = [sign.text for sign in find(below.items, (*RELATIONS, "in", ".."))]
    is_between = len(signs) > 1 and set(signs) <= {"<", "<="}
    is_square = is_between and len(signs) == 2 and bool(find(sides[1].items, (",",)))
    indices = sides[1:-1] if is_between and not is_square else split(parser.source, sides[is_square], ",")
    names = [token.text for index in indices if (token := lone_name(index))]
    ends = _ends(parser, sides, signs, above) if not is_between else None
    if len(set(names)) == len(indices) and ends and not any(parser.names(end) & set(names[:-1]) for end in ends):
        return [(name, *ends) for name in names]
    if len(set(names)) == len(indices) and is_between and not above:
        lower, upper = parser.value(sides[0]), parser.value(sides[-1])
        upper = _inward(parser, sides[-1], upper, -1, signs[-1] == "<")
        starts = [_inward(parser, sides[0], lower, 1, signs[0] == "<")]
        after = [shifted(Var(name), sign == "<") for name, sign in zip(names, signs[1:], strict=False)]
        starts = starts * len(names) if is_square else starts + after
        if not parser.names(upper) & set(names[:-1]):
            return [(name, start, upper) for name, start in zip(names, starts, strict=False)]
    raise parser.source.error(below, "cannot read these limits: write _{k=a}^{b}, _{a <= k <= b} or _{k >= a}")


def _inward(parser: Parser, span: Span, end: Expr, step: int, strict: bool) -> Expr:
    """The first integer from a bound on an index: upward if `step` is 1, and downward if it is -1."""
    if end in (INFINITY, MINUS_INFINITY):
        return end
    limit = usage.rounded(end, step, strict, parser.names(end))

    def check(sorts: Sorts) -> None:
        if not usage.is_integer(limit, {name for name in free_variables(end) if not parser.is_real(name, sorts)}):
            cause = f"this bound need not be an integer: write `{show(usage.rounded(end, step, False, ()))}`"
            raise parser.source.error(span, cause if not strict else f"{cause} or the like, with <=")

    parser.checks.append(check)
    return limit


def _ends(parser: Parser, sides: list[Token], signs: list[str], above: Token | None) -> tuple[Expr, Expr] | None:
    match signs, above:
        case ["="], Token():
            return parser.value(sides[1]), parser.value(above)
        case ["=" | "in", ".."], None:
            return parser.value(sides[1]), parser.value(sides[2])
        case [">=" | ">"], None:
            return _inward(parser, sides[1], parser.value(sides[1]), 1, signs == [">"]), INFINITY
        case ["in"], None if (inner := lone_group(sides[1], SQUARE, SET_BRACES)) and find(inner.items, ("..",)):
            listed = [piece.items for piece in split(parser.source, inner, ",")]
            first = [[item.text for item in items] for items in listed[:-1]]
            if first in ([["0"], [".."]], [["1"], [".."]], [["0"], ["1"], [".."]], [["1"], ["2"], [".."]]):
                return parser.value(grouped(listed[0])), parser.value(grouped(listed[-1]))
        case ["in"], None if inner := lone_group(sides[1], SQUARE):
            return ONE, parser.value(inner)
    return None


def _nested(kind: str, body: Expr, ranges: list[Limits]) -> Expr:
    for limits in reversed(ranges):
        body = Binder(kind, body, *limits)
    return body


def _series(parser: Parser, token: Token, kind: str, names: list[str], close: Callable[[Expr], Expr]) -> Expr:
    """The body is one term. What follows it must be outside beyond doubt. `close` sums or multiplies a body."""
    first = parser.peek()
    if len(parser.local) + len(names) >= MAX_DEPTH:
        raise parser.source.error(first, TOO_DEEP)
    parser.indices.update(names)
    with parser.binding(*names):
        body = parser.signed()
        is_bracketed = parser.last is first and first.is_group(ROUND, SQUARE, SET_BRACES)
        sign = parser.peek()
        is_open = not (is_bracketed or (isinstance(body, Binder) and body.kind != "Integral"))
        if sign.is_symbol("+", "-") and is_open and not _next_term_is_series(parser):
            term = parser.signed()
            readings = close(add(body, term)), add(close(body), term)
            why = f"{parser.source.quote(parser.since(sign))} is inside the {kind.lower()} or after it"
            raise parser.source.ambiguous(parser.since(token), *readings, why=why)
    # A last factor that is free of the index may be inside a product or after it.
    operator = "mul" if arguments_of(body, "mul") or first.text == "frac" else "div"
    *head, tail = arguments_of(body, operator) or (body,)
    if kind == "Product" and parser.last is not first and head and parser.names(tail).isdisjoint(names):
        readings = close(body), call(operator, close(mul(*head)), tail)
        raise parser.source.ambiguous(parser.since(token), *readings)
    return close(body)


def _next_term_is_series(parser: Parser) -> bool:
    ahead = 1
    while (token := parser.peek(ahead)).kind != "end" and not token.is_symbol("+", "-", *RELATIONS):
        if parser.is_function(token) and function_named(token.text) in ("Sum", "Product"):
            return True
        ahead += 1
    return False


def _differential(parser: Parser, tokens: Tokens) -> tuple[str, list[Token]] | None:
    """If `tokens` end in `dx`: the variable, and the tokens before the `d`."""
    if not tokens or not tokens[-1].is_name:
        return None
    final = tokens[-1]
    if len(tokens) > 1 and tokens[-2].text == "d" and (tokens[-2].kind == "command" or is_letter(final.text)):
        return final.text, list(tokens[:-2])
    if final.kind != "word" or parser.is_variable(final.text):
        return None
    if final.text[0] == "d" and is_letter(final.text[1:]):
        return final.text[1:], list(tokens[:-1])
    if re.fullmatch(r"[A-Za-z]+d[a-z]", final.text):
        return final.text[-1], [*tokens[:-1], final.piece(0, -2)]
    return None


def _integral(parser: Parser, token: Token, below: Token, above: Token | None) -> Expr:
    if above:
        lower, upper = parser.value(below), parser.value(above)
    elif [item.text for item in below.items] == ["R"]:
        lower, upper = MINUS_INFINITY, INFINITY
    else:
        raise parser.source.error(below, "an integral needs both limits, or ℝ")
    name, integrand = _integrand(parser, token)
    parser.reals.add(name)
    with parser.binding(name):
        body = parser.value(grouped(integrand)) if integrand else ONE
    if not integrand and parser.at_operand():
        raise parser.source.error(parser.since(token), f"write the integrand before d{name}")
    return Binder("Integral", body, name, lower, upper)


def _integrand(parser: Parser, token: Token) -> tuple[str, list[Token]]:
    """Move past the `dx` that closes an integral, and return its variable and what stood before it."""
    body: list[Token] = []
    unclosed = 1
    while parser.pending and not parser.peek().is_symbol(*RELATIONS):
        body.append(parser.pop())
        unclosed += _is_integral(parser, body[-1]) and parser.peek().is_symbol("_", "^")
        if unclosed >= MAX_DEPTH:
            raise parser.source.error(body[-1], TOO_DEEP)
        if found := _closing(parser, body[-3:]):
            unclosed -= 1
            if not unclosed:
                parser.spend(len(body))
                return found[0], [*body[:-3], *found[1]]
    raise parser.source.error(token, "this integral has no `dx` to end it")


def _is_integral(parser: Parser, token: Token) -> bool:
    return parser.is_function(token) and function_named(token.text) == "Integral"


def _closing(parser: Parser, body: list[Token]) -> tuple[str, list[Token]] | None:
    """If `body` ends in `dx` or in a fraction with `dx` on top: the variable, and `body` without its `dx`."""
    if len(body) > 2 and body[-3].kind == "command" and body[-3].text == "frac":
        top, bottom = body[-2:]
        is_derivative = bool(top.items and bottom.items) and top.items[0].text[:1] == bottom.items[0].text[:1] == "d"
        found = _differential(parser, top.items)
        if found and not is_derivative and not any(_is_integral(parser, item) for item in top.items):
            numerator = tuple(found[1]) or (Token(top.start, top.end, "number", "1"),)
            return found[0], [*body[:-2], replace(top, items=numerator), bottom]
    is_script = len(body) > 2 and body[-3].is_symbol("^", "_") and body[-2].text == "d"
    found = None if is_script or parser.peek().is_symbol("^", "!", "_") else _differential(parser, body[-2:])
    return found and (found[0], [*body[:-2], *found[1]])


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
        power = f"^{{{show(parser.value(order))}}}" if order else ""
        offers = f"∂_{{{found[0]}}}{power}", f"(d{power}/(d*{found[0]}{power}))"
        raise parser.source.ambiguous(Span(first.start, parser.peek(length - 1).end), *offers)
    for _ in range(length):
        parser.pop()
    orders = [parser.value(order)] if order else []
    if order and not ((below := _power_of(bottom[end:])[0]) and parser.value(below) == orders[0]):
        raise parser.source.error(parser.since(first), "the orders above and below this derivative differ")
    point = parser.variable(replace(bottom[end - 1], text=found[0]), is_operand=False)
    if operand:
        return _derivative_of(parser, first, parser.value(grouped(operand)), point, orders)
    return _differentiated(parser, first, point, orders)


def _derivative_of(parser: Parser, operator: Token, body: Expr, point: Var, orders: list[Expr]) -> Expr:
    """Whoever writes dy/dx takes y for a function of x."""
    value, names = call("diff", body, point, *orders), parser.names(body)
    if names and point.name not in names:
        cause = f"{min(names)} is a number that does not depend on {point.name}"
        advice = f"write `{show(value)}` if that is meant, or define it with `let {min(names)}({point.name}) = ...`"
        raise parser.source.error(parser.since(operator), f"{cause}: {advice}")
    return value


def _power_of(tokens: Tokens) -> tuple[Token | None, Tokens]:
    """The exponent that `tokens` start with, if any, and the rest."""
    if len(tokens) > 1 and tokens[0].is_symbol("^"):
        return grouped(tokens[1:2]), tokens[2:]
    return None, tokens


def _partial(parser: Parser) -> Expr:
    operator, _ = parser.pop(), parser.pop()
    script = parser.script()
    if not isinstance(point := parser.value(script), Var):
        raise parser.source.error(script, "expected the variable of the derivative")
    orders = [parser.value(parser.script())] if parser.take("^") else []
    return _differentiated(parser, operator, point, orders)


def _differentiated(parser: Parser, operator: Token, point: Var, orders: list[Expr]) -> Expr:
    """`d/dx` applies to one bracket or factor, or a term in which only one factor depends on x."""
    first = parser.peek()
    if first.is_group(SQUARE, SET_BRACES):
        body = parser.power() if parser.peek(1).is_symbol("^", "_", "!", "!!") else parser.value(parser.pop())
        return _derivative_of(parser, operator, body, point, orders)
    body = parser.signed()
    pending, varying = [] if parser.last is first else [body], 0
    while pending:
        node = pending.pop()
        is_fraction = node is body and first.text == "frac"
        parts = (
            arguments_of(node, "mul") or arguments_of(node, "neg") or (() if is_fraction else arguments_of(node, "div"))
        )
        pending.extend(parts)
        varying += not parts and point.name in parser.names(node)
    if varying > 1:
        product = (arguments_of(body, "neg") or (body,))[0]
        assert isinstance(product, Call)
        at = next(at for at, part in enumerate(product.args) if point.name in parser.names(part)) + 1
        nearest = call("diff", mul(*product.args[:at]), point, *orders)
        nearest = call(product.function, nearest, *product.args[at:]) if product.args[at:] else nearest
        readings = call("diff", body, point, *orders), nearest if product is body else call("neg", nearest)
        raise parser.source.ambiguous(parser.since(operator), *readings, why="how far the derivative reaches")
    return _derivative_of(parser, operator, body, point, orders)
