"""From items to a Node. What is not understood, or could be read in two ways, becomes an unknown quantity."""

import re
from contextlib import suppress

from .items import Group, Item, Letter, Unreadable, letters_in, unbraced, written
from .layout import PROSE
from .nodes import HOLE, INFINITY, ONE, Node, combined, letters, number, walk
from .operators import BIG, BRACKETS, DIFFERENTIALS, Items, Operators, is_bracket, split, unknown
from .usage import Habits
from .vocabulary import DOTS, EXTREMES, FUNCTIONS, LOOSE, OPERATORS, TIGHT, TIMES, words

_SEPARATORS = words(r", ; | || \| \mid \parallel")
_MARKS = {
    "*": "star",
    "\\ast": "star",
    "\\star": "star",
    "\\prime": "prime",
    "\\dagger": "dagger",
    "+": "plus",
    "-": "minus",
}
_ENCLOSED = {"\\lvert": "abs", "\\lfloor": "floor", "\\lceil": "ceiling"}
_MATRICES = words("diag Diag Cov Hess blkdiag")
_TOP = ("\\top", Letter("T", ("sf",)), Letter("T", ("rm",)))


def name_of(letter: Letter) -> str:
    """As the language spells it."""
    marks = [mark for mark in letter.marks if mark not in ("bf", "op", "rm")]
    name = {"0": "zeros", "1": "ones"}.get(letter.text, letter.text)
    return "_".join([name.lstrip("\\"), *marks])


def _is_expectation(item: Item) -> bool:
    return isinstance(item, Letter) and item.text == "E" and bool({"bb", "op"} & {*item.marks})


def parse(items: Items, habits: Habits) -> Node:
    """Raises Unreadable if this is no expression at all."""
    if not items:
        raise Unreadable("an expression is missing")
    for sign in ("\\over", "\\choose"):
        if sign in items and len(halves := split(items, frozenset([sign]))[0]) == 2:
            parts = tuple(parse(part, habits) for part in halves)
            return Node("div", parts) if sign == "\\over" else Node("call", parts, "binomial")
    signs = [
        item for at, item in enumerate(items) if isinstance(item, str) and not (at and items[at - 1] in ("_", "^"))
    ]
    if any(
        each in LOOSE or each in DOTS or each in ("|", "||", "\\|", "&") or each.startswith(PROSE) for each in signs
    ):
        return unknown(items)
    # An operator looks at the terms after it before they are read, which must not double the work at each level.
    if (key := tuple(items)) not in habits.parsed:
        habits.parsed[key] = Parser(items, habits).sum()
    return habits.parsed[key]


class Parser(Operators):
    def parse(self, items: Items) -> Node:
        return parse(items, self.habits)

    def sum(self) -> Node:
        terms = []
        while self.peek():
            terms.append(self.signed_term())
        return combined("add", terms)

    def signed_term(self) -> Node:
        negative = False
        while self.peek() in ("+", "-"):
            negative ^= self.take() == "-"
        term = self.term()
        return Node("neg", (term,)) if negative else term

    def term(self) -> Node:
        start, factors = self.at, list[Node]()
        if split(self.items[start : self.term_end()], TIGHT)[1] and not BIG & {*self.items[start : self.term_end()]}:
            return self.rest(start)
        while self.peek() not in ("", "+", "-"):
            if self.peek() == "/" and factors:
                self.take()
                factors = [Node("div", (combined("mul", factors), self.operand()))]
                if self.peek() not in ("", "+", "-", "/", *TIMES):
                    return self.rest(start)  # 1/2n
            elif self.peek() in TIMES and factors:
                sign, right = self.take(), self.operand()
                factors.append(right)
                if sign == "\\cdot" and all(x.bold and not x.capital for x in factors[-2:]):
                    factors[-2:] = [Node("inner", tuple(factors[-2:]))]
            else:
                mixed = self.peek() == "\\frac" and bool(factors) and factors[-1].kind == "num"
                factors.append(self.factor())
                if mixed and factors[-1].kind == "div" and all(each.kind == "num" for each in factors[-1].args):
                    return self.rest(start)  # It may be two and a half.
        if not factors:
            raise Unreadable("an expression is missing after a sign")
        return combined("mul", factors)

    def operand(self) -> Node:
        return Node("neg", (self.factor(),)) if self.peek() == "-" and self.take() else self.factor()

    def factor(self) -> Node:
        start, item = self.at, self.take()
        if isinstance(item, Letter):
            node = self.named(item, start)
        elif isinstance(item, Group) and item.opening == "{":
            scripted = self.peek() in ("^", "_", "'")
            if (
                scripted
                and len(item.items) > 1
                and item.items[1] not in ("_", "^", "'")
                and not isinstance(item.items[0], str)
            ):
                self.scripts()
                return unknown(self.items[start : self.at])  # TeX does not print the braces of {a+b}^2.
            if item.items[1:2] not in ((), ("_",)) and (scripted or {"\\over", "\\choose"} & {*item.items}):
                node = self.inner(item.items)
            else:
                self.items[start : self.at], self.at = item.items, start
                return self.factor() if self.peek() not in ("", "+", "-") else self.sign_or_nothing()
        elif isinstance(item, Group):
            node = self.bracket(item)
        elif item.isdigit() or (item == "." and str(self.peek()).isdigit()):
            while str(self.peek()).isdigit() or (self.peek() == "." and str(self.peek(1)).isdigit()):
                self.take()
            text = "".join(map(str, self.items[start : self.at]))
            node = Node("num", text=text) if re.fullmatch(r"\d{0,300}\.?\d{1,300}", text, re.ASCII) else unknown([text])
        else:
            node = self.command(item, start)
        return self.postfix(node, start)

    def sign_or_nothing(self) -> Node:
        if self.at and self.items[self.at - 1] not in ("+", "-"):
            raise Unreadable("a sign in braces follows a factor")
        return self.operand() if self.peek() == "-" else ONE

    def postfix(self, node: Node, start: int) -> Node:
        while self.peek() in ("^", "_", "'", "!"):
            if self.peek() == "!":
                twice = self.take() == self.peek() and self.take()
                node = Node("call", (node,), "factorial2" if twice else "factorial")
                continue
            lower, upper = self.scripts()
            if lower == ("+",) or (
                upper == ("+",) and not lower and node.kind == "add" and not any(x.bold for x in walk(node))
            ):
                node, lower, upper = Node("call", (node,), "relu"), (), upper if lower else ()
            elif node.kind == "norm" and not node.text and lower:
                node, lower = node._replace(text=written(lower)), ()
            elif lower and is_bracket(self.items[start]) and node.kind != "opaque":
                indices = self.arguments(lower if "," in lower else _spaced(lower))[1]
                if len(indices) <= 2 and all(each.plain for each in indices):
                    node, lower = Node("at", (node, *indices)), ()
            if lower or "\\prime" in upper:
                node = unknown(self.items[start : self.at], "0" if lower else "")
            elif upper:
                node = self.raised(node, upper) or unknown(self.items[start : self.at])
        return node

    def raised(self, base: Node, upper: Items) -> Node | None:
        if upper[0] == "-" and len(upper) == 2 and (inverse := self.raised(base, upper[1:])) and inverse.kind == "T":
            return Node("T", (Node("pow", (base, number(-1))),))
        if len(upper) == 1 and (upper[0] in _TOP or (upper[0] == Letter("T") and self.transposes(base))):
            return Node("T", (base,))
        with suppress(Unreadable):
            if not (is_bracket(upper[0]) and len(upper) == 1 and base.kind == "symbol") and upper[0] not in TIGHT:
                exponent = parse(upper, self.habits)
                if base.kind == "const" and base.text == "e":
                    return Node("call", (exponent,), "exp")
                return None if exponent.form.startswith("\\dagger") else Node("pow", (base, exponent))
        return None

    def transposes(self, base: Node) -> bool:
        """`x^T`, where T may be a number of rounds."""
        if any(each.bold for each in walk(base)):
            return True
        terms = base.args if base.kind == "add" else (base,)
        numeric = any(each.kind in ("num", "const", "div", "norm", "call") for each in terms)
        return not numeric and (
            self.peek() not in ("", "+", "-") or base.capital or base.kind != "symbol" or not base.form.startswith("\\")
        )

    def bracket(self, group: Group) -> Node:
        parts, _ = split(group.items, frozenset(","))
        if group.opening == "\\langle" and len(parts) == 2:
            return Node("inner", tuple(map(self.inner, parts)))
        if group.opening == "\\lVert":
            return Node("norm", (self.inner(group.items),))
        if group.opening in _ENCLOSED:
            return Node("call", (self.inner(group.items),), _ENCLOSED[group.opening])
        if BRACKETS.get(group.opening) == group.closing:
            inside = self.inner(group.items)
            # [n] is a set, and so is {x}.
            if inside.kind != "opaque" and (group.opening == "(" or not inside.plain or self.peek() == "_"):
                return inside
        tabular = any(
            re.match(r"\\begin\{(.*matrix|array)", str(getattr(x, "opening", ""))) for x in (group, *group.items)
        )
        return unknown([group], "2" * (tabular and group.closing != "" and "&" in written([group])) or "1" * tabular)

    def command(self, command: str, start: int) -> Node:
        if command in ("\\frac", "\\binom"):
            above, below = unbraced(self.take()), unbraced(self.take())
            if (
                above
                and below
                and above[0] in DIFFERENTIALS
                and below[0] in DIFFERENTIALS
                and len(below) > 1
                and not {"+", "-"} & {*below}
            ):
                return self.derivative(above, below, start)
            parts = (self.inner(above), self.inner(below))
            return Node("div", parts) if command == "\\frac" else Node("call", parts, "binomial")
        if command == "\\sqrt":
            index = self.take() if getattr(self.peek(), "opening", "") == "[" else None
            radicand = self.inner(unbraced(self.take()))
            if isinstance(index, Group):
                return Node("pow", (radicand, Node("div", (ONE, self.inner(index.items)))))
            return Node("call", (radicand,), "sqrt")
        if command in BIG:
            return self.integral(start) if command == "\\int" else self.big(command[1:])
        if command == "\\nabla":
            return self.gradient(start)
        if command == "\\infty":
            return INFINITY
        if not (command[0] == "\\" and command[1:].isalpha()) or command in TIMES:
            if command in ("/", *TIMES):
                raise Unreadable(f"an expression is missing before `{command}`")
            self.at = len(self.items)  # There is no telling how far it reaches.
            return unknown(self.items[start:])
        self.scripts()
        if not (isinstance(self.peek(), Group) and command != "\\partial"):
            return self.rest(start)
        while isinstance(group := self.take(), Group) and group.opening == "{" and isinstance(self.peek(), Group):
            pass
        return unknown(self.items[start : self.at])

    def derivative(self, above: Items, below: Items, start: int) -> Node:
        order = written(unbraced(above[2])) if above[1:2] == ("^",) and len(above) > 2 else "1"
        body = above[1 if order == "1" else 3 :]
        variable = self.inner(below[1 : None if order == "1" else -2])
        if body and is_bracket(self.peek()):
            self.take()
            return unknown(self.items[start : self.at])
        operand = self.inner(body) if body else self.term()
        whole = unknown(self.items[start : self.at])
        reach = (
            not body and operand.kind == "mul" and variable.letter.text in letters(combined("mul", [*operand.args[1:]]))
        )
        reach = reach and is_bracket(self.items[start + 3]) and self.at > start + 4
        if not (order in "1234" and variable.plain and not variable.bold and variable in walk(operand)) or reach:
            return whole
        return whole if operand == variable else Node("diff", (operand, variable), order)

    def gradient(self, start: int) -> Node:
        _, upper = self.scripts()
        prefix, shape = written(self.items[start : self.at]), "2" if upper == ("2",) else ""
        if isinstance(letter := self.peek(), Letter) and letter.text not in FUNCTIONS and not _is_expectation(letter):
            self.take()
            found = self.symbol(letter, function=True)
            if found.kind == "symbol":
                name = f"{'hess' if shape else 'grad'}_{found.text}"
                return found._replace(
                    text=name, form=f"{prefix} {found.form}", letter=Letter(letter.text, (f"nabla{shape}",))
                )
        return self.rest(start, shape or "1")

    def named(self, letter: Letter, start: int) -> Node:
        if letter in DIFFERENTIALS[1:3]:
            return self.rest(start)
        if _is_expectation(letter) or (letter.text == "E" and getattr(self.after_scripts(), "opening", "") == "["):
            return self.expectation(start)
        if letter.word and letter.text in EXTREMES:
            return self.extreme(letter.text, start)
        if letter.word and letter.text in FUNCTIONS:
            return self.function(FUNCTIONS[letter.text], start)
        if "op" in letter.marks and not is_bracket(after := self.after_scripts()) and after not in ("", "+", "-", "/"):
            return self.rest(start, "0" * (letter.text in OPERATORS))
        constant = letter.text == "\\pi" or (letter.text == "e" and self.peek() == "^")
        if constant and letter.marks in ((), ("rm",)) and self.peek() != "_" and self.habits.is_constant(letter):
            return Node("const", text=letter.text.lstrip("\\"))
        return self.symbol(letter)

    def after_scripts(self) -> Item:
        start = self.at
        self.scripts()
        item, self.at = self.peek(), start
        return item

    def arguments(self, items: Items) -> tuple[str, list[Node]]:
        parts, signs = split(items, _SEPARATORS)
        return HOLE + "".join(f"{sign} {HOLE}" for sign in signs), [self.inner(part) for part in parts]

    def symbol(self, letter: Letter, function: bool = False) -> Node:
        """With its indices, its marks and its arguments, and then any power."""
        lower, upper = self.scripts()
        name, form, args = name_of(letter), written([letter]), list[Node]()
        while upper and isinstance(upper[0], str) and upper[0] in _MARKS and (len(upper) == 1 or upper[0] not in "+-"):
            mark = _MARKS[upper[0]]
            name, form, upper = (
                f"{name}_{mark}",
                form + {"prime": "'", "star": "^*"}.get(mark, f"^{upper[0]}"),
                upper[1:],
            )
        if lower and _is_label(lower):
            name, form = (
                f"{name}_{''.join(name_of(each) for each in letters_in(lower))}",
                f"{form}_{{{written(lower)}}}",
            )
        elif lower:
            run = len(lower) > 1 and all(isinstance(each, Letter) or each == "'" for each in lower)
            holes, args = self.arguments(_spaced(lower) if run else lower)
            form += f"_{{{holes}}}"
        if len(upper) == 1 and isinstance(group := upper[0], Group) and group.opening in ("(", "["):
            holes, more = self.arguments(group.items)
            form, args, upper = f"{form}^{{{group.opening}{holes}{group.closing}}}", args + more, ()
        elif upper and (_is_label(upper) or _is_index(letter, upper, bool(lower)) or upper[0] in TIGHT):
            form, args, upper = f"{form}^{{{HOLE}}}", [*args, self.inner(upper)], ()
        group = self.peek()
        if isinstance(group, Group) and group.opening in BRACKETS and not {*upper} & {*_TOP, Letter("T")}:
            indicator = letter.text in ("1", "I", "P") and bool(letter.marks) and letter != Letter("I", ("bf",))
            set_like = group.opening == "\\{" and self.inner(group.items).kind == "opaque"
            applies = self.habits.applies(letter, name, bool(lower), group.items)
            if (
                function
                or indicator
                or set_like
                or (applies and not (upper and (letter, bool(lower)) in self.habits.near.bare))
            ):
                self.take()
                if upper and not (letter.word and upper == ("2",)):
                    form, args, upper = f"{form}^{{{HOLE}}}", [*args, self.inner(upper)], ()
                holes, more = self.arguments(group.items)
                form, args = f"{form}{group.opening}{holes}{group.closing}", args + more
        node = Node(
            "symbol",
            tuple(args),
            name,
            form,
            letter._replace(marks=(*letter.marks, *("matrix",) * (name in _MATRICES))),
        )
        if not upper:
            return node
        return self.raised(node, upper) or node._replace(form=f"{form}^{{{HOLE}}}", args=(*args, unknown(upper)))

    def function(self, name: str, start: int) -> Node:
        base, power = self.scripts()
        if is_bracket(self.peek()):
            argument = self.inner(group.items) if isinstance(group := self.take(), Group) else ONE
            doubtful = self.peek() in ("^", "_")
        else:
            factors = [self.operand()]
            while factors[-1].kind == "num" and isinstance(each := self.peek(), Letter) and not each.word:
                factors.append(self.factor())
            argument, after = combined("mul", factors), self.peek()
            doubtful = not (
                after in ("", "+", "-", *TIMES, *BIG) or (isinstance(after, Letter) and "op" in after.marks)
            )
            if doubtful:
                return self.rest(start)
        if doubtful or power[:1] == ("-",):
            self.scripts()
            return unknown(self.items[start : self.at])
        node = Node("call", (argument,), name)
        if name in ("sinh", "cosh"):
            up, down = (Node("call", (each,), "exp") for each in (argument, Node("neg", (argument,))))
            node = Node("div", (Node("add", (up, down if name == "cosh" else Node("neg", (down,)))), number(2)))
        node = Node("div", (node, Node("call", (self.inner(base),), name))) if base and name == "log" else node
        return Node("pow", (node, self.inner(power))) if power else node


def _is_label(items: Items) -> bool:
    """A word, as in `L_{\\max}`."""
    return len(items) == 1 and isinstance(items[0], Letter) and items[0].word


def _is_index(letter: Letter, upper: Items, indexed: bool) -> bool:
    """Whether a superscript counts, as in `\\theta_i^s`, and is no power."""
    first = upper[0].text if isinstance(upper[0], Letter) and not upper[0].marks else ""
    if "bf" in letter.marks and not letter.text.lstrip("\\")[0].isupper():
        return bool(first) and first != "T"
    return (indexed and first in ("i", "j", "l", "s", "\\ell")) or (
        first == "c" and len(upper) == 1 and letter.text.isupper()
    )


def _spaced(items: Items) -> list[Item]:
    """`ij` as `i, j`."""
    return [part for at, item in enumerate(items) for part in ((",", item) if at and item != "'" else (item,))]
