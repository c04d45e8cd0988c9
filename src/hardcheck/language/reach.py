"""How far `\\max_i`, `\\sup_t` and `\\lim` reach."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from hardcheck.kernel.tree import Binder, Call, Expr, Num, Ranged

from .build import TWO, add, arguments_of, call, mul
from .symbols import SET_BRACES, SQUARE
from .tokens import RELATIONS, Token, Tokens, find

if TYPE_CHECKING:
    from .expressions import Parser

_OPERATORS = ("max", "min", "sup", "inf", "infimum", "lim", "limit", "Sum", "Product")


def body(parser: Parser, token: Token, names: Collection[str], close: Callable[[Expr], Expr] | None = None) -> Expr:
    """The terms up to the last that mentions one of `names`.

    `close` applies the operator. It is given if a factor after the operator would change the result from inside it.
    """
    first = parser.peek()
    is_closed = first.is_group(SET_BRACES) or (first.is_group(SQUARE) and not find(first.items, RELATIONS))
    if is_closed and not parser.peek(1).is_symbol("^", "_", "!"):
        return parser.value(parser.pop())
    terms = [parser.signed()]
    while parser.peek().is_symbol("+", "-") and _is_mentioned_ahead(parser, names):
        terms.append(parser.signed() if parser.pop().text == "+" else call("neg", parser.signed()))
    operator = "mul" if arguments_of(terms[0], "mul") or first.text == "frac" else "div"
    *head, tail = arguments_of(terms[0], operator) or terms[:1]
    is_open = close and head and len(terms) == 1 and parser.last is not first
    if close and is_open and parser.names(tail).isdisjoint(names) and not _is_nonnegative(tail):
        raise parser.source.ambiguous(parser.since(token), close(terms[0]), call(operator, close(mul(*head)), tail))
    return add(*terms)


def words_in(tokens: Tokens) -> set[str]:
    """The names that `tokens` may mention: each word, each part of a name, and each letter of a short word."""
    found, pending = set(), list(tokens)
    while pending:
        token = pending.pop()
        pending.extend(token.items)
        if token.is_name:
            found.add(token.text)
            found.update(token.text if token.kind == "word" and len(token.text) < 4 and not token.items else ())
    return found


def _is_mentioned_ahead(parser: Parser, names: Collection[str]) -> bool:
    bars = 0
    for ahead in range(len(parser.pending)):
        token = parser.peek(ahead)
        parser.spend(1)
        if token.is_symbol(*RELATIONS, ",", "->", "~"):
            break
        if token.is_symbol("|", "‖"):
            is_opening = parser.peek(ahead - 1).is_symbol("+", "-", "*", "/")
            bars += 1 if is_opening or not (bars or parser.open_bars) else -1
            if bars < 0:
                break
        is_operator = token.text in _OPERATORS and parser.peek(ahead + 1).is_symbol("_")
        if is_operator and not words_in([parser.peek(ahead + 2)]).isdisjoint(names):
            break
        if not words_in([token]).isdisjoint(names):
            return True
    return False


def _is_nonnegative(node: Expr) -> bool:
    match node:
        case Num() | Call("abs" | "norm" | "frobenius" | "opnorm" | "sqrt" | "exp" | "pi" | "relu" | "indicator", _):
            return True
        case Call("pow", (base, exponent)):
            return exponent == TWO or _is_nonnegative(base)
        case Call("add" | "mul" | "div", args):
            return all(map(_is_nonnegative, args))
        case Binder("Sum", inner) | Ranged(_, inner):
            return _is_nonnegative(inner)
    return False
