"""What a step may rest on, and how an equation for one unknown is put into it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .nodes import REVERSED, TWO, Link, Node, bound_by, canonical, letters, rewritten, walk

_MAX_NODES = 1_500


class Fact(NamedTuple):
    """`origin` is `definition`, `cited`, `assumption`, `previous`, `text` or `range`.

    A definition holds for all values of its `parameters`. It is `distant` if it comes from another section.
    """

    link: Link
    origin: str
    parameters: tuple[Node, ...] = ()
    distant: bool = False

    @property
    def solved(self) -> bool:
        return is_solved(self.link)


def is_solved(link: Link) -> bool:
    """Whether it gives the value of one unknown."""
    left = subject_of(link)
    return link.op == "=" and left.unknown and left.form != "\\infty" and left not in walk(link.right)


def subject_of(link: Link) -> Node:
    """The left side, or its base if it is a square: a variance is often given so."""
    return link.left.args[0] if link.left.kind == "pow" and link.left.args[1] == TWO else link.left


def oriented(link: Link) -> Link:
    turned = Link(link.op, link.right, link.left)
    return turned if link.op == "=" and not is_solved(link) and is_solved(turned) else link


def parameters_of(link: Link) -> tuple[Node, ...]:
    """The arguments on the left that stand for any value: plain letters that the right side uses."""
    left = link.left
    recursive = any(node.form == left.form for node in walk(link.right))
    if left.kind != "symbol" or recursive or len(set(left.args)) < len(left.args):
        return ()
    return tuple(each for each in left.args if each.plain and each.letter.text in letters(link.right))


def same(one: Link, other: Link) -> bool:
    """Whether they differ only in order, in direction, or in being strict."""
    first, second = one.mapped(canonical), other.mapped(canonical)
    turned = Link(REVERSED.get(second.op, second.op), second.right, second.left)
    return any(first[1:] == each[1:] and first.op[0] == each.op[0] for each in (second, turned))


def instance(fact: Fact, node: Node) -> Node | None:
    """The value that a solved fact gives to `node`, if it gives one."""
    left, body = fact.link.left, fact.link.right
    if node == left:
        return body
    if not fact.parameters or node.form != left.form or node.kind != "symbol":
        return None
    values = {name: value for name, value in zip(left.args, node.args, strict=True) if name != value}
    if not values.keys() <= {*fact.parameters}:
        return None
    moved, arriving = {name.letter.text for name in values}, set().union(*map(letters, values.values()))
    for part in walk(body):
        captured = {each.letter.text for each in bound_by(part)} & (moved | arriving)
        # In f(x) = x_1 + x_2 and in what is not understood, there is no place to put another x.
        hidden = (part.kind == "opaque" and letters(part) & moved) or (part.letter.text in moved and part not in values)
        if captured or hidden:
            return None
    return rewritten(body, values.get)


def applies(fact: Fact, link: Link) -> bool:
    return any(node.form == fact.link.left.form and instance(fact, node) is not None for node in link.nodes())


def consistent(rules: Sequence[Fact]) -> list[Fact]:
    """The earlier of two rules for one unknown, and no rule that would close a circle. So they have a common point."""
    kept: list[Fact] = []
    for rule in rules:
        reached, count = [rule.link.right], 0
        while count < len(reached) < 50:
            value, count = reached[count], count + 1
            reached += [
                x.link.right for x in kept if x.link.right not in reached and applies(x, Link("", value, value))
            ]
        circular = any(applies(rule, Link("", value, value)) for value in reached)
        left = Link("", rule.link.left, rule.link.left)
        rival = any(applies(x, left) or applies(rule, Link("", x.link.left, x.link.left)) for x in kept)
        kept += [rule] * (not (circular or rival))
    return kept


def unfolded(link: Link, rules: Sequence[Fact]) -> Link:
    """With each unknown that a rule gives replaced, again and again. A variable is left alone where it is bound."""

    def visit(node: Node, bound: frozenset[str]) -> Node:
        for rule in rules if node.unknown or node.kind == "pow" else ():
            # It is taken to hold for each value of the letters on its left, but not of the others.
            generic = set().union(*map(letters, rule.link.left.args))
            if (value := instance(rule, node)) and not bound & (letters(Node("add", rule.link[1:])) - generic):
                return value
        if node.kind == "opaque" or not node.args:
            return node
        own = bound_by(node)
        inner = bound | {each.letter.text for each in own if node.text != "E" and node.kind != "diff"}
        return node.having(*[x if x in own else visit(x, bound if at else inner) for at, x in enumerate(node.args)])

    for _ in range(len(rules) + 1):
        before, link = link, link.mapped(lambda side: visit(side, frozenset()))
        if link == before or sum(1 for _ in link.nodes()) > _MAX_NODES:
            break
    return link
