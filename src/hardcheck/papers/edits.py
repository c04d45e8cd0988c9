"""The small edits that undo a slip: of a sign, a factor, an exponent, an index, a symbol or the direction."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .nodes import ONE, REVERSED, SIGNS, TWO, Link, Node, combined, latex, number, signed, unknowns

_MAX_SYMBOLS = 8


class Edit(NamedTuple):
    """Of one `side`, or of neither. An earlier `stage` is a likelier slip."""

    kind: str
    link: Link
    side: str = ""
    stage: int = 0


# A kind of edit, and what a part becomes by it.
Changes = Iterator[tuple[str, Node]]


def negated(node: Node) -> Node:
    return node.args[0] if node.kind == "neg" else Node("neg", (node,))


def _times(factor: Node, term: Node) -> Node:
    if term.kind == "neg":
        return negated(_times(factor, term.args[0]))
    return Node("mul", (factor, *(term.args if term.kind == "mul" else [term])))


def _numerals(node: Node, known: Sequence[int]) -> Iterator[Node]:
    if node.text.isdigit() and len(node.text) < 10:
        value = int(node.text)
        near = (value + 1, value - 1, value * 2, value // 2, 1, 2, *known)
        yield from (number(each) for each in dict.fromkeys(near) if each != value and each > 0)


def _signs(node: Node, parent: Node | None) -> Changes:
    if node.kind == "add":
        for at, term in enumerate(node.args):
            yield "sign", node.having(*node.args[:at], negated(term), *node.args[at + 1 :])
    elif (
        parent is None
        or parent.kind == "call"
        or (parent.kind == "pow" and parent.args[1] is node)
        or (node.kind == "neg" and parent.kind != "add")
    ):
        yield "sign", negated(node)


def _own(node: Node, parent: Node | None, known: Sequence[int]) -> Changes:
    """The likeliest edits of this part itself."""
    yield from _signs(node, parent)
    if node.kind == "num":
        exponent = parent is not None and parent.kind == "pow" and parent.args[1] is node
        yield from (
            ("exponent" if exponent else "factor", each)
            for each in _numerals(node, known)
            if each != ONE or not (exponent or (parent and parent.kind == "mul"))
        )
    elif node.kind == "pow" or node.text == "sqrt":
        yield "exponent", node.args[0]
    elif node.kind == "mul":
        for at in (at for at, part in enumerate(node.args) if part.kind == "num"):
            yield "factor", combined("mul", [*node.args[:at], *node.args[at + 1 :]])
    elif node.kind == "div" and node.args[1].kind == "num":
        yield "factor", node.args[0]


def _lost(node: Node, parent: Node | None, known: Sequence[int], symbols: Sequence[Node]) -> Changes:
    """Something that was dropped here, or that slipped in."""
    around = parent.kind if parent else "add"
    whole = around in ("add", "neg", "call", "pow", "sum") or (around == "div" and node.kind != "add")
    if whole and node.kind not in ("num", "neg"):
        for factor in dict.fromkeys((2, *known)):
            yield "factor", _times(number(factor), node)
            yield "factor", _times(Node("div", (ONE, number(factor))), node)
        yield from (("factor", _times(each, node)) for each in symbols)
    if node.kind in ("symbol", "norm", "call", "add", "div", "inner") and parent and parent.kind != "pow":
        yield "exponent", Node("pow", (node, TWO))
    if node.kind == "mul":
        for at in (at for at, part in enumerate(node.args) if part.kind != "num"):
            yield "factor", combined("mul", [*node.args[:at], *node.args[at + 1 :]])
    if node.kind == "div" and node.args[1].kind != "num":
        yield "factor", node.args[0]


def _swapped(node: Node, parent: Node | None, symbols: Sequence[Node]) -> Changes:
    index = parent is not None and (
        parent.kind in ("symbol", "sum", "prod") or (parent.kind == "pow" and parent.args[1] is node)
    )
    if node.plain:
        others = (each for each in symbols if each != node and each.bold == node.bold)
        yield from (("index" if index else "symbol", each) for each in others)
    if (parent and index and node is not parent.args[0 if parent.kind != "symbol" else -1]) or (
        index and parent and parent.kind == "symbol"
    ):
        kind = "exponent" if parent and parent.kind == "pow" else "index"
        if node.plain:
            yield from ((kind, Node("add", (node, number(by)))) for by in (1, -1))
        elif node.kind == "add" and node.args[-1] in (ONE, number(-1)):
            yield kind, combined("add", list(node.args[:-1]))
        elif node.kind == "num" and node.text in "01":
            yield kind, number(1 - int(node.text))


def _places(
    node: Node, parent: Node | None = None, path: tuple[int, ...] = ()
) -> Iterator[tuple[Node, Node | None, tuple[int, ...]]]:
    yield node, parent, path
    for at, part in enumerate(node.args if node.kind != "opaque" else ()):
        if not (at == 1 and node.kind in ("sum", "prod", "int", "diff")) and not (at and node.kind == "over"):
            yield from _places(part, node, (*path, at))


def _put(node: Node, path: Sequence[int], new: Node) -> Node:
    if not path:
        return new
    return node.having(*node.args[: path[0]], _put(node.args[path[0]], path[1:], new), *node.args[path[0] + 1 :])


def _advice(old: Node, new: Node) -> str:
    """In terms of the smallest term that differs."""
    found, shown = (old, new), (latex(new), latex(old))
    while (
        found[0][::2] == found[1][::2] and len(found[0].args) == len(found[1].args) and found[0].form == found[1].form
    ):
        differing = [pair for pair in zip(found[0].args, found[1].args, strict=True) if pair[0] != pair[1]]
        if len(differing) != 1:
            break
        if found[0].kind == "add":
            term = differing[0]
            short = term[0].kind == "num" or (term[0].kind == "neg" and term[0].args[0].kind == "num")
            flipped = (term[0].kind == "neg") != (term[1].kind == "neg")
            spell = signed if flipped or term[0].kind == "neg" else latex
            shown = (
                (latex(found[1]), latex(found[0]))
                if short and len(latex(found[0])) < 30
                else (spell(term[1]), spell(term[0]))
            )
        found = differing[0]
    return "write `{}` for `{}`".format(*shown)


def edits(link: Link) -> Iterator[Edit]:
    """The likeliest first, and those of the right side before those of the left."""
    nodes = list(link.nodes())
    known = sorted({int(x.text) for x in nodes if x.kind == "num" and x.text.isdigit() and 1 < int(x.text[:9]) < 1000})[
        :4
    ]
    outermost = [each for side in link[1:] for each in unknowns(side)]
    factors = list(dict.fromkeys(each for each in outermost if not each.bold and each.plain))[:_MAX_SYMBOLS]
    symbols = list(dict.fromkeys(each for each in nodes if each.plain))[: 2 * _MAX_SYMBOLS]
    if link.op not in ("=", "!="):
        yield Edit("direction", link._replace(op=REVERSED[link.op]))
    for stage in range(3):
        for name, side in (("right", link.right), ("left", link.left)):
            for node, parent, path in _places(side):
                stages = (
                    _own(node, parent, known),
                    _lost(node, parent, known, factors),
                    _swapped(node, parent, symbols),
                )
                for kind, new in stages[stage]:
                    changed = _put(side, path, new)
                    edited = link._replace(right=changed) if name == "right" else link._replace(left=changed)
                    yield Edit(kind, edited, name, stage)


def described(link: Link, edit: Edit) -> str:
    if edit.kind == "direction":
        return "the direction: write `{}` for `{}`".format(*(SIGNS.get(op, op) for op in (edit.link.op, link.op)))
    old, new = (link.right, edit.link.right) if edit.side == "right" else (link.left, edit.link.left)
    return f"{'an' if edit.kind[0] in 'ei' else 'a'} {edit.kind}: on the {edit.side}, {_advice(old, new)}"
