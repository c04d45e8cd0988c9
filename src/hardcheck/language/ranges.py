"""Reads what has a range of its own, as `max(x[i] for i in 1..n)` and `all(...)`, and properties of objects."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from hardcheck.kernel.tree import (
    INFINITY,
    MINUS_INFINITY,
    PROPERTIES,
    QUANTIFIERS,
    Binder,
    Binding,
    Condition,
    Expr,
    Integers,
    Ranged,
)
from hardcheck.kernel.wellformed import MAX_DEPTH

from . import arrays, reach
from .build import call
from .clauses import ClauseReader
from .sentence import Clause, clauses_of, has_range
from .source import TOO_DEEP
from .symbols import BRACKETS, ROUND, SET_BRACES
from .tokens import Token, Tokens, find, grouped, lone_group, split

if TYPE_CHECKING:
    from .expressions import Parser

_EXTREMES = {name: name for name in ("max", "min", "sup", "inf")} | {"infimum": "inf", "Max": "max", "Min": "min"}
_SERIES = {"Sum": "Sum", "sum": "Sum", "Product": "Product", "prod": "Product"}


def named(parser: Parser) -> Expr | None:
    """The greatest or least value, or the sum, over a range that starts here."""
    token, following = parser.peek(), parser.peek(1)
    if parser.is_word(token, *_SERIES) and has_range(following):
        parser.pop()
        return _series(parser, _SERIES[token.text], parser.pop())
    if not parser.is_word(token, *_EXTREMES):
        return None
    kind = _EXTREMES[token.text]
    if has_range(following) or (following.is_group(SET_BRACES) and find(following.items, (":",))):
        parser.pop()
        body, clauses = _cut(parser, parser.pop())
        (value,), bindings = over(parser, clauses, lambda _: [parser.value(body)])
        return Ranged(kind, value, bindings)
    if not following.is_symbol("_"):
        return None
    parser.pop()
    parser.pop()
    script = parser.script()
    clauses = clauses_of(parser.source, (lone_group(script, ROUND) or script).items, script)

    def read(reader: ClauseReader) -> list[Expr]:
        def close(body: Expr) -> Expr:
            return Ranged(kind, body, reader.read([body]))

        return [reach.body(parser, token, reader.own, close)]

    (value,), bindings = over(parser, clauses, read)
    return Ranged(kind, value, bindings)


def _cut(parser: Parser, group: Token) -> tuple[Token, list[Clause]]:
    """The two parts of `body for clauses` or `body : clauses`."""
    words = [at for at, token in enumerate(group.items) if token.is_name and token.text == "for"]
    at = words[0] if words else group.items.index(find(group.items, (":",))[0])
    if not at:
        raise parser.source.error(group, "something is missing before the range")
    return grouped(group.items[:at]), clauses_of(parser.source, group.items[at + 1 :], group)


def over(
    parser: Parser, clauses: list[Clause], read: Callable[[ClauseReader], Sequence[Expr]]
) -> tuple[Sequence[Expr], tuple[Binding, ...]]:
    """What `read` gives with the variables of `clauses` in scope, and their bindings."""
    if len(parser.local) >= MAX_DEPTH:
        raise parser.source.error(clauses[0].tokens[0], TOO_DEEP)
    with parser.binding():
        reader = ClauseReader(parser, clauses, is_inner=True)
        bodies = read(reader)
        return bodies, reader.read(bodies)


def _series(parser: Parser, kind: str, group: Token) -> Expr:
    body, clauses = _cut(parser, group)
    (value,), bindings = over(parser, clauses, lambda _: [parser.value(body)])
    for binding in reversed(bindings):
        if not isinstance(binding, Integers):
            cause = f"a {kind.lower()} runs over a range of integers: multiply by indicator(...) for a condition"
            raise parser.source.error(group, cause)
        value = Binder(kind, value, binding.name, binding.lower or MINUS_INFINITY, binding.upper or INFINITY)
    return value


def conditions(parser: Parser) -> list[Condition] | None:
    """The quantifier or the property that starts here."""
    token, group = parser.peek(), parser.peek(1)
    if parser.is_word(token, *QUANTIFIERS) and group.is_group(*BRACKETS):
        if not has_range(group):
            raise parser.source.error(group, f"write `{token.text}(condition for i in 1..n)` or the like")
        parser.pop()
        body, clauses = _cut(parser, parser.pop())
        return quantified(parser, token.text, body.items, clauses)
    if not (parser.is_word(token, *PROPERTIES) and group.is_group(ROUND)):
        return None
    parser.pop()
    subject, *constants = split(parser.source, parser.pop(), ",")
    if len(constants) + 1 != PROPERTIES[token.text]:
        count = "two arguments: the function and a constant" if PROPERTIES[token.text] > 1 else "one argument"
        raise parser.source.error(parser.since(token), f"{token.text} takes {count}")
    is_of_matrix = token.text in ("symmetric", "psd", "invertible")
    value = parser.value(subject) if is_of_matrix else arrays.function_name(parser, subject, token.text)
    return [call(token.text, value, *map(parser.value, constants))]


def quantified(parser: Parser, kind: str, body: Tokens, clauses: list[Clause]) -> list[Condition]:
    """Each link of `body` for all of a range, or all of them at some point of it."""
    links, bindings = over(parser, clauses, lambda _: parser.inside(grouped(body), parser.conditions))
    if kind == "any":
        first = [link for link in links[:-1] if isinstance(link, Condition)]
        return [Ranged(kind, links[-1], (*bindings, *first))]
    return [Ranged(kind, link, bindings) for link in links]
