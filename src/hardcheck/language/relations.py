"""Reads relations: chains, congruences, and the conditions of a domain or an indicator."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from hardcheck.kernel.tree import Condition, Expr, Relation

from . import arrays, ranges
from .build import ZERO, call, subtract
from .source import Span
from .symbols import ENDINGS, ROUND
from .tokens import ESTIMATES, LOEWNER, RELATIONS, Token, find, grouped

if TYPE_CHECKING:
    from .expressions import Parser


def chain(parser: Parser) -> list[Relation]:
    """The links of `a < b <= c`."""
    links, first, left = [], parser.peek(), parser.sum()
    modulus = _take_modulus(parser, first, left)
    while parser.peek().is_symbol(*RELATIONS):
        before, operator = parser.last, parser.pop()
        if operator.text == "!=" and parser.source.text[operator.start] == "!" and not operator.space:
            operand = parser.source.text[before.start : before.end][-20:]
            raise parser.source.ambiguous(operator, f"{operand}! = ...", f"{operand} != ...")
        op = "=" if operator.text == "≡" else operator.text
        left, right = arrays.with_identities(parser, [left, parser.sum()])
        if modulus:
            links.append(Relation(op, call("Mod", left if right == ZERO else subtract(left, right), modulus), ZERO))
        else:
            links.append(Relation(op, left, right))
        left = right
    if not links:
        raise parser.unexpected() if parser.pending else parser.expected("a relation: =, !=, <, <=, > or >=")
    return links


def relation(parser: Parser) -> Relation:
    operators = find(parser.pending[::-1], RELATIONS)
    link, *more = claim(parser)
    if more:
        raise parser.source.error(operators[-1], "expected one relation here: check each link of a chain on its own")
    return link


def claim(parser: Parser) -> list[Relation]:
    first = parser.peek()
    if ranges.conditions(parser):
        cause = "a claim is a relation: state this for variables of the domain, or put it after `for` as a condition"
        raise parser.source.error(parser.since(first), cause)
    links = chain(parser)
    signs = [link.op for link in links]
    if any(sign in LOEWNER for sign in signs):
        raise parser.source.error(parser.since(first), "state A ⪰ B as dot(v, A*v) >= dot(v, B*v), for a vector v")
    if signs.count("!=") > 1:
        raise parser.source.error(parser.since(first), "does this mean that all of them differ? Check each `!=` alone")
    if signs == ["≍"]:
        return [Relation("<~", links[0].left, links[0].right), Relation("<~", links[0].right, links[0].left)]
    if "≍" in signs:
        raise parser.source.error(parser.since(first), "check a link by ≍ on its own")
    return links


def conditions(parser: Parser) -> list[Condition]:
    """A quantifier, a property, or the links of a chain."""
    first, found = parser.peek(), ranges.conditions(parser)
    if found:
        return found
    found = []
    for link in chain(parser):
        if link.op in ESTIMATES:
            raise parser.source.error(parser.since(first), "only a claim may hold up to a constant: bind the constant")
        if link.op in LOEWNER:
            high, low = (link.left, link.right) if link.op in "⪰≻" else (link.right, link.left)
            gap = high if low == ZERO else subtract(high, low)
            found += [call(name, gap) for name in ("psd", "invertible")[: 1 + (link.op in "≻≺")]]
        else:
            found.append(link)
    return found


def is_mod(parser: Parser, token: Token) -> bool:
    return token.is_symbol("bmod") or (token.is_name and token.text == "mod" and not parser.is_variable("mod"))


def _take_modulus(parser: Parser, first: Token, left: Expr) -> Expr | None:
    """Before the sign of a relation: remove the `(mod n)`, `\\pmod{n}` or `mod n` that makes it a congruence."""
    if len(find(parser.pending, RELATIONS)) != 1 or not parser.peek().is_symbol("=", "≡", "!="):
        return None
    final = parser.pending[0]
    if final.is_group(ROUND) and len(final.items) > 1 and is_mod(parser, final.items[0]):
        return parser.value(grouped(parser.pending.pop(0).items[1:]))
    for at, (word, before) in enumerate(pairwise(parser.pending)):
        if at and is_mod(parser, word) and (before.kind != "symbol" or before.is_symbol(*ENDINGS)):
            typed = parser.source.text[word.start : word.end]
            if parser.peek().text == "≡" or typed == "\\pmod":
                tokens, parser.pending = parser.pending[:at][::-1], parser.pending[at + 1 :]
                return parser.value(grouped(tokens))
            if typed != "\\bmod":
                sign, whole = parser.peek().text, Span(first.start, parser.pending[0].end)
                parts = parser.pending[at + 1 : -1], parser.pending[:at]
                right, modulus = (parser.value(grouped(part[::-1])) if part else parser.sum() for part in parts)
                remainder = Relation(sign, left, call("Mod", right, modulus))
                congruence = Relation(sign, call("Mod", subtract(left, right), modulus), ZERO)
                raise parser.source.ambiguous(whole, remainder, congruence, why="a remainder or a congruence")
    return None
