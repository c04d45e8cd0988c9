"""An expression as its author wrote it, before anything is known of its symbols' shapes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .items import Letter
from .tokens import joined

HOLE = "#"


class Node(NamedTuple):
    """By `kind`:

    - `num`: the numeral `text`. `const`: pi or e. `add`, `neg`, `mul`, `div`, `pow`, `inner`, `T`: as usual.
    - `call`: the function `text`. `norm`: with the subscript `text`.
    - `symbol`: an unknown, whose LaTeX `form` has a HOLE for each index and argument in `args`. `text` is its name.
    - `opaque`: anything else, written as `form`. `args` are its letters, and `text` is a guess of its shape.
    - `sum`, `prod`, `int`: of `args[0]`, with the variable `args[1]` from `args[2]` to `args[3]`.
    - `over`: a sum, prod, int or E, as `text` says, of `args[0]` over what `form` says. It binds the other `args`.
    - `at`: the entry of `args[0]` at the other `args`.
    - `diff`: the derivative of `args[0]` in `args[1]`, of the order `text`.
    """

    kind: str
    args: tuple[Node, ...] = ()
    text: str = ""
    form: str = ""
    letter: Letter = Letter("")

    @property
    def unknown(self) -> bool:
        return self.kind in ("symbol", "opaque")

    @property
    def plain(self) -> bool:
        return self.kind == "symbol" and not self.args

    @property
    def bold(self) -> bool:
        return "bf" in self.letter.marks

    @property
    def capital(self) -> bool:
        return self.letter.text.lstrip("\\")[:1].isupper() and not self.letter.word

    def having(self, *args: Node) -> Node:
        return Node(self.kind, args, self.text, self.form, self.letter)


class Link(NamedTuple):
    """`op` is a relation of the language, or else the author's sign."""

    op: str
    left: Node
    right: Node

    def mapped(self, change: Callable[[Node], Node]) -> Link:
        return Link(self.op, change(self.left), change(self.right))

    def nodes(self) -> Iterator[Node]:
        yield from walk(self.left)
        yield from walk(self.right)

    def __str__(self) -> str:
        return f"{latex(self.left)} {SIGNS.get(self.op, self.op)} {latex(self.right)}"


SIGNS = {"<=": "\\le", ">=": "\\ge", "!=": "\\ne", "<~": "\\lesssim", ">~": "\\gtrsim"}
REVERSED = {"=": "=", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<=", "<~": ">~", ">~": "<~"}
RANGES = ("sum", "prod", "int")
INFINITY = Node("opaque", form="\\infty")


def number(value: int) -> Node:
    return Node("num", text=str(value)) if value >= 0 else Node("neg", (number(-value),))


ZERO, ONE, TWO = number(0), number(1), number(2)


def combined(kind: str, parts: list[Node]) -> Node:
    """A sum or a product."""
    return Node(kind, tuple(parts)) if len(parts) > 1 else parts[0] if parts else ONE if kind == "mul" else ZERO


def walk(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += node.args[::-1]


def letters(node: Node) -> set[str]:
    """The letters that it mentions, in any font, but for the variables of its own sums."""
    if node.kind in RANGES and node.args[1].form == node.args[1].letter.text:
        return letters(node.args[0]) - {node.args[1].form} | letters(node.args[2]) | letters(node.args[3])
    return {node.letter.text}.union(*map(letters, node.args)) - {""}


def is_vague(node: Node) -> bool:
    """`O(x)` and `const`, which authors let mean something else in each place."""
    orders = ("O", "o", "O_cal", "O_tilde", "O_cal_tilde", "Theta", "Theta_tilde", "Omega", "Omega_tilde", "poly")
    return node.kind == "symbol" and (
        node.text.lower() in ("const", "constant") or (node.text in orders and node.form[-1] in ")]")
    )


def symbol(letter: str) -> Node:
    return Node("symbol", (), letter.lstrip("\\"), letter, Letter(letter))


def bound_by(node: Node) -> tuple[Node, ...]:
    return node.args[1:2] if node.kind in (*RANGES, "diff") else node.args[1:] if node.kind == "over" else ()


def opaque(node: Node, shape: str = "") -> Node:
    """The same expression, as a quantity of which nothing is known."""
    return Node("opaque", tuple(map(symbol, sorted(letters(node)))), shape, latex(node))


def unknowns(node: Node) -> Iterator[Node]:
    """The outermost ones."""
    if node.unknown:
        yield node
    else:
        for part in node.args:
            yield from unknowns(part)


def rewritten(node: Node, rule: Callable[[Node], Node | None]) -> Node:
    """From the outside in. What `rule` gives is not looked into."""
    if (new := rule(node)) is not None:
        return new
    return node.having(*[rewritten(part, rule) for part in node.args]) if node.args and node.kind != "opaque" else node


def canonical(node: Node) -> Node:
    """Up to the order and the grouping of terms and factors."""
    parts = [canonical(part) for part in node.args]
    if node.kind in ("add", "mul"):
        parts = sorted(each for part in parts for each in (part.args if part.kind == node.kind else [part]))
    return node.having(*parts)


_CALLS = {"abs": "|#|", "sqrt": "\\sqrt{#}", "floor": "\\lfloor #\\rfloor", "ceiling": "\\lceil #\\rceil"}
_CALLS |= {"binomial": "\\binom{#}{#}", "factorial": "(#)!", "trace": "\\operatorname{tr}(#)"}
_LEVELS = {"add": 0, "neg": 1, "sum": 1, "prod": 1, "int": 1, "over": 1, "diff": 1, "mul": 2, "pow": 3, "T": 3}


def _filled(form: str, parts: list[str]) -> str:
    text = joined(text for pair in zip(form.split(HOLE), [*parts, ""], strict=False) for text in pair)
    return re.sub(r"_\{(\w)\}", r"_\1", text)


def latex(node: Node, level: int = 0) -> str:
    if _LEVELS.get(node.kind, 4) < level:
        return f"({latex(node)})"
    args = node.args
    match node.kind:
        case "num":
            return node.text
        case "const":
            return "\\pi" if node.text == "pi" else "e"
        case "opaque":
            return node.form
        case "symbol":
            return _filled(node.form, [latex(part) for part in args])
        case "add":
            return latex(args[0], 1) + "".join(f" {signed(part)}" for part in args[1:])
        case "neg":
            return "-" + latex(args[0], 2 if args[0].kind == "neg" else 1)
        case "mul":
            parts = [latex(part, 2 if part is not args[-1] or part.kind == "neg" else 1) for part in args]
            return parts[0] + "".join((" \\cdot " if text[:1].isdigit() else " ") + text for text in parts[1:])
        case "div":
            return f"\\frac{{{latex(args[0])}}}{{{latex(args[1])}}}"
        case "pow":
            base = f"({latex(args[0])})" if args[0].kind == "div" or "^" in args[0].form else latex(args[0], 4)
            return f"{base}^{{{latex(args[1])}}}"
        case "T":
            return latex(args[0], 4) + "^\\top"
        case "at":
            return f"({latex(args[0])})_{{{', '.join(map(latex, args[1:]))}}}"
        case "inner":
            return f"\\langle {latex(args[0])}, {latex(args[1])}\\rangle"
        case "norm":
            return f"\\|{latex(args[0])}\\|" + f"_{{{node.text}}}" * bool(node.text)
        case "call":
            default = f"\\operatorname{{{node.text}}}({', '.join(HOLE * len(args))})"
            return _filled(_CALLS.get(node.text, default), [latex(part) for part in args])
        case "diff":
            order = f"^{node.text}" * (node.text != "1")
            return f"\\frac{{d{order}}}{{d {latex(args[1])}{order}}} {latex(args[0], 1)}"
        case "over" if node.text == "E":
            return f"{node.form}[{latex(args[0])}]"
        case "over":
            return f"{node.form} {latex(args[0], 1)}"
        case "int":
            return f"\\int_{{{latex(args[2])}}}^{{{latex(args[3])}}} {latex(args[0], 1)} \\,d {latex(args[1])}"
    return f"\\{node.kind}_{{{latex(args[1])}={latex(args[2])}}}^{{{latex(args[3])}}} {latex(args[0], 1)}"


def signed(term: Node) -> str:
    return f"- {latex(term.args[0], 1)}" if term.kind == "neg" else f"+ {latex(term, 1)}"
