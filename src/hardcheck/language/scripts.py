"""Reads what follows a function's name: its scripts, and its argument, with or without brackets."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hardcheck.functions.table import ENTRIES
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Expr, Var

from .build import ONE, arguments_of, call, integer, mul
from .source import shortened
from .symbols import BRACES, BRACKETS, ROUND
from .tokens import Space, Token, find, lone_group
from .vocabulary import (
    INDEXED_LETTERS,
)

if TYPE_CHECKING:
    from .expressions import Parser


@dataclass
class Scripts:
    """What stands between a function's name and its arguments."""

    below: Token | None = None
    above: Token | None = None
    primes: int = 0


def read_scripts(parser: Parser) -> Scripts:
    scripts = Scripts()
    while mark := parser.take("_", "^", "'"):
        place = parser.last
        script = None if mark == "'" else parser.script()
        if script is None or (mark == "^" and script.items and len(find(script.items, ("'",))) == len(script.items)):
            scripts.primes += len(script.items) if script else 1
        elif scripts.below if mark == "_" else scripts.above:
            raise parser.source.error(place, f"a second `{mark}` is ambiguous: add brackets")
        elif mark == "_":
            scripts.below = script
        else:
            scripts.above = script
    return scripts


def with_scripts(parser: Parser, token: Token, value: Expr, arguments: list[Expr], scripts: Scripts) -> Expr:
    """`value` with the derivatives and the power that were written on its function's name."""
    order = lone_group(scripts.above, ROUND) if scripts.above else None
    if scripts.primes or order:
        *parameters, point = arguments or [ONE]
        if not isinstance(point, Var) or any(point.name in parser.names(other) for other in parameters):
            cause = "a derivative can be taken only at a variable that no other argument uses: write diff(f, x)"
            raise parser.source.error(parser.since(token), cause)
        if scripts.primes:
            value = call("diff", value, point, *([integer(scripts.primes)] if scripts.primes > 1 else []))
        if order:
            return call("diff", value, point, parser.value(order))
    if not scripts.above:
        return value
    exponent = parser.value(scripts.above)
    if arguments_of(exponent, "neg"):
        cause = f"is this an inverse function or a reciprocal? Write `{shortened(show(call('pow', value, exponent)))}`"
        inverse = next((entry for entry in ENTRIES.values() if entry.inverts == token.text), None)
        other = "`acos(x)`" if token.text == "cos" else inverse and f"`{inverse.signature}`"
        advice = f"the inverse is {other}" if other else "the language has no inverse of this function"
        raise parser.source.error(scripts.above, f"{cause} for the reciprocal; {advice}")
    return call("pow", value, exponent)


def argument_list(parser: Parser) -> Token | None:
    """The brackets of a call, if they come next. TeX's own braces count only around brackets or several arguments."""
    group = parser.peek()
    if group.is_group(BRACES):
        group = lone_group(group, *BRACKETS) or group
    if not group.is_group(*BRACKETS) or (group.is_group(BRACES) and not find(group.items, (",",))):
        return None
    parser.pop()
    return group


def refuse_outer_script(parser: Parser, token: Token, applied: Callable[..., Expr], inner: Expr, powers: bool) -> None:
    """In `\\log(n + 1)!` and, if `powers`, in `\\log(1 + x)^2`, the brackets may be there for what follows them."""
    if mark := parser.take("!", "!!", *(["^"] if powers else [])):
        function = {"!": "factorial", "!!": "factorial2", "^": "pow"}[mark]
        power = [parser.value(parser.script())] if mark == "^" else []
        readings = applied(call(function, inner, *power)), call(function, applied(inner), *power)
        # The call gets brackets of its own, without which LaTeX around it would raise the same doubt again.
        outer = f"({show(applied(inner))})^{show(call('pow', ONE, *power))[2:]}" if power else readings[1]
        raise parser.source.ambiguous(parser.since(token), readings[0], outer)


def is_lettered(parser: Parser) -> bool:
    return parser.peek().text in INDEXED_LETTERS and parser.peek(1).is_symbol("_")


def operand(parser: Parser, token: Token, function: Callable[..., Expr]) -> Expr:
    """The argument of `sin 2x`: numbers and variables, up to the next function or operator."""

    def applied(*factors: Expr) -> Expr:
        return function(mul(*factors))

    def at_function(ahead: int) -> bool:
        following = parser.peek(ahead) if ahead else parser.settle()
        return parser.is_function(following) and following.text not in ("pi", "frac", "sqrt", "√")

    if parser.peek().is_group(BRACES) and parser.peek(1).is_symbol("^") and token.text != "E":
        refuse_outer_script(parser, token, function, parser.value(parser.pop()), True)
    factors = [parser.factor()]
    while parser.at_operand() and not at_function(0):
        previous, following = parser.last, parser.peek()
        joined = following.space <= (Space.BLANK if parser.source.is_latex or previous.kind == "number" else Space.NONE)
        is_simple = previous.kind != "group" and following.is_name and following.text != "e" and not is_lettered(parser)
        factor = parser.power()
        if not (joined and is_simple):
            raise parser.source.ambiguous(
                parser.since(token), applied(*factors, factor), mul(applied(*factors), factor)
            )
        factors.append(factor)
    if parser.peek().is_symbol("/") and not at_function(1):
        parser.pop()
        divisor = parser.factor()
        readings = applied(call("div", mul(*factors), divisor)), call("div", applied(*factors), divisor)
        raise parser.source.ambiguous(parser.since(token), *readings)
    return mul(*factors)
