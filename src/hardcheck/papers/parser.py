"""From items to a Node. What is not understood, or could be read in two ways, becomes an unknown quantity."""

import re
from collections.abc import Sequence
from contextlib import suppress

from .items import Group, Item, Letter, Unreadable, letters_in, unbraced, written
from .layout import PROSE
from .nodes import HOLE, INFINITY, ONE, Node, combined, letters, number, symbol, walk
from .usage import Habits
from .vocabulary import DOTS, EXTREMES, FUNCTIONS, LOOSE, OPERATORS, TIGHT, TIMES, commands, words

Items = Sequence[Item]

_BRACKETS = {"(": ")", "[": "]", "\\{": "\\}"}
_SEPARATORS = words(r", ; | || \| \mid \parallel")
_BIG = commands("sum prod int")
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
_D = (Letter("d"), Letter("d", ("rm",)), Letter("d", ("op",), True), "\\partial")
_MEASURES = words(r"\mu \nu \pi \rho P Q")
_TOP = ("\\top", Letter("T", ("sf",)), Letter("T", ("rm",)))


def unknown(items: Items, shape: str = "") -> Node:
    names = sorted({letter.text for letter in letters_in(items)})
    bold = [letter.text.lstrip("\\")[0].isupper() for letter in letters_in(items) if "bf" in letter.marks]
    return Node("opaque", tuple(map(symbol, names)), shape, written(items), Letter("", ("array",) * any(bold)))


def name_of(letter: Letter) -> str:
    """As the language spells it."""
    marks = [mark for mark in letter.marks if mark not in ("bf", "op", "rm")]
    name = {"0": "zeros", "1": "ones"}.get(letter.text, letter.text)
    return "_".join([name.lstrip("\\"), *marks])


def split(items: Items, signs: frozenset[str]) -> tuple[list[Items], list[str]]:
    places = [at for at, item in enumerate(items) if item in signs and not (at and items[at - 1] in ("_", "^"))]
    return [items[a + 1 : b] for a, b in zip([-1, *places], [*places, len(items)], strict=True)], [
        str(items[at]) for at in places
    ]


def _is_bracket(item: Item) -> bool:
    return isinstance(item, Group) and item.opening in _BRACKETS


def _is_expectation(item: Item) -> bool:
    return isinstance(item, Letter) and item.text == "E" and bool({"bb", "op"} & {*item.marks})


def parse(items: Items, habits: Habits) -> Node:
    """Raises Unreadable if this is no expression at all."""
    if not items:
        raise Unreadable("an expression is missing")
    for sign in ("\\over", "\\choose"):
        if sign in items:
            parts = tuple(parse(part, habits) for part in split(items, frozenset([sign]))[0][:2])
            return Node("div", parts) if sign == "\\over" else Node("call", parts, "binomial")
    signs = [
        item for at, item in enumerate(items) if isinstance(item, str) and not (at and items[at - 1] in ("_", "^"))
    ]
    if any(
        each in LOOSE or each in DOTS or each in ("|", "||", "\\|", "&") or each.startswith(PROSE) for each in signs
    ):
        return unknown(items)
    return Parser(items, habits).sum()


class Parser:
    def __init__(self, items: Items, habits: Habits) -> None:
        self.items, self.habits, self.at = list(items), habits, 0

    def peek(self, ahead: int = 0) -> Item:
        return self.items[self.at + ahead] if self.at + ahead < len(self.items) else ""

    def take(self) -> Item:
        if not (item := self.peek()):
            raise Unreadable(f"something is missing after `{written(self.items[-3:])}`")
        self.at += 1
        return item

    def inner(self, items: Items) -> Node:
        try:
            return parse(items, self.habits)
        except Unreadable:
            return unknown(items)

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

    def term_end(self) -> int:
        """A sign after `\\cdot` or in a script does not end it."""
        later = range(self.at + 1, len(self.items))
        ends = (
            at for at in later if self.items[at] in ("+", "-") and self.items[at - 1] not in ("_", "^", "/", *TIMES)
        )
        return next(ends, len(self.items))

    def rest(self, start: int, shape: str = "") -> Node:
        """From `start` to the end of the term, as an unknown."""
        self.at = max(self.at - 1, start)
        self.at = self.term_end()
        return unknown(self.items[start : self.at], shape)

    def term(self) -> Node:
        start, factors = self.at, list[Node]()
        if split(self.items[start : self.term_end()], TIGHT)[1] and not _BIG & {*self.items[start : self.term_end()]}:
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
                factors.append(self.factor())
        if not factors:
            raise Unreadable("an expression is missing after a sign")
        return combined("mul", factors)

    def operand(self) -> Node:
        return Node("neg", (self.factor(),)) if self.peek() == "-" and self.take() else self.factor()

    def script(self) -> Items:
        item = self.take()
        return unbraced(item) if item not in ("\\frac",) else (item, self.take(), self.take())

    def scripts(self) -> tuple[Items, Items]:
        """The subscript and the superscript. Primes are part of the latter."""
        lower: Items = ()
        upper: Items = ()
        while (sign := self.peek()) == "'" or (sign == "_" and not lower) or (sign == "^" and {*upper} <= {"\\prime"}):
            self.take()
            if sign == "_":
                lower = self.script()
            else:
                upper = (*upper, *(("\\prime",) if sign == "'" else self.script()))
        return lower, upper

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
            if not (_is_bracket(upper[0]) and len(upper) == 1 and base.kind == "symbol") and upper[0] not in TIGHT:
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
        if _BRACKETS.get(group.opening) == group.closing:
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
            if above and below and above[0] in _D and below[0] in _D and len(below) > 1 and not {"+", "-"} & {*below}:
                return self.derivative(above, below, start)
            parts = (self.inner(above), self.inner(below))
            return Node("div", parts) if command == "\\frac" else Node("call", parts, "binomial")
        if command == "\\sqrt":
            index = self.take() if getattr(self.peek(), "opening", "") == "[" else None
            radicand = self.inner(unbraced(self.take()))
            if isinstance(index, Group):
                return Node("pow", (radicand, Node("div", (ONE, self.inner(index.items)))))
            return Node("call", (radicand,), "sqrt")
        if command in _BIG:
            return self.integral(start) if command == "\\int" else self.big(command[1:])
        if command == "\\nabla":
            return self.gradient(start)
        if command == "\\infty":
            return INFINITY
        if not (command[0] == "\\" and command[1:].isalpha()) or command in TIMES:
            raise Unreadable(f"`{command}` is not expected here")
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
        if body and _is_bracket(self.peek()):
            self.take()
            return unknown(self.items[start : self.at])
        operand = self.inner(body) if body else self.term()
        whole = unknown(self.items[start : self.at])
        reach = (
            not body and operand.kind == "mul" and variable.letter.text in letters(combined("mul", [*operand.args[1:]]))
        )
        reach = reach and _is_bracket(self.items[start + 3]) and self.at > start + 4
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
        if letter in _D[1:3]:
            return self.rest(start)
        if _is_expectation(letter) or (letter.text == "E" and getattr(self.after_scripts(), "opening", "") == "["):
            return self.expectation(start)
        if letter.word and letter.text in EXTREMES:
            return self.extreme(letter.text, start)
        if letter.word and letter.text in FUNCTIONS:
            return self.function(FUNCTIONS[letter.text], start)
        if "op" in letter.marks and not _is_bracket(after := self.after_scripts()) and after not in ("", "+", "-", "/"):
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
        if isinstance(group, Group) and group.opening in _BRACKETS and not {*upper} & {*_TOP, Letter("T")}:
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
        if _is_bracket(self.peek()):
            argument = self.inner(group.items) if isinstance(group := self.take(), Group) else ONE
            doubtful = self.peek() in ("^", "_")
        else:
            factors = [self.operand()]
            while factors[-1].kind == "num" and isinstance(each := self.peek(), Letter) and not each.word:
                factors.append(self.factor())
            argument, after = combined("mul", factors), self.peek()
            doubtful = not (
                after in ("", "+", "-", *TIMES, *_BIG) or (isinstance(after, Letter) and "op" in after.marks)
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

    def extreme(self, name: str, start: int) -> Node:
        while name == "arg" and isinstance(self.peek(), Letter):
            name += str(getattr(self.take(), "text", ""))
        lower, _ = self.scripts()
        if isinstance(group := self.peek(), Group) and _is_bracket(group) and name in ("max", "min") and not lower:
            parts = [self.inner(part) for part in split(group.items, frozenset(","))[0]]
            if len(parts) > 1 and not any(
                part.form in DOTS or "\\mid" in part.form or ":" in part.form for part in parts
            ):
                self.take()
                return Node("call", tuple(parts), name)
        bound = {each.text for each in letters_in(lower)}
        first = self.at
        self.at = self.term_end()
        if not (self.at == first + 1 and _is_bracket(self.items[first])):
            self.at = self.reach({next((x.text for x in letters_in(lower)), "")} & bound)
        return unknown(self.items[start : self.at], "" if name.startswith("arg") else "0")

    def reach(self, bound: set[str]) -> int:
        """An operator takes each later term up to the last that has its variable, and does not bind it afresh."""
        start = end = self.at
        while self.peek():
            first, self.at = self.at, self.term_end()
            term = self.items[first : self.at]
            fresh = {
                each.text
                for at, item in enumerate(term[:-2])
                if (item in _BIG or getattr(item, "text", "") in EXTREMES) and term[at + 1] == "_"
                for each in letters_in(term[at + 2 : at + 3])
            }
            if fresh & bound:
                break
            with suppress(Unreadable):
                if bound & letters(parse(term, self.habits)):
                    end = self.at
        self.at = start
        return end

    def big(self, kind: str) -> Node:
        start = self.at - 1
        lower, upper = self.scripts()
        head = written(self.items[start : self.at])
        limits = self.limits(lower, upper)
        bound = limits[:1] if limits else _bound_in(lower)
        names = {each.letter.text for each in bound}
        first, self.at = self.at, self.term_end()
        if kind == "prod":
            stops = (at for at in range(first + 1, self.at) if self.items[at] in ("\\prod", "\\cdot", "\\times"))
            self.at = next(
                (
                    at
                    for at in stops
                    if not names & letters(self.inner(self.items[at + 1 - (self.items[at] == "\\prod") : self.at]))
                ),
                self.at,
            )
        elif not (self.at == first + 1 and _is_bracket(self.items[first])):
            self.at = self.reach(names)
        body = parse(self.items[first : self.at], self.habits)
        if limits and INFINITY not in walk(limits[1]):
            return Node(kind, (body, *limits))
        return Node("over", (body, *bound), kind, head)

    def limits(self, lower: Items, upper: Items) -> tuple[Node, ...]:
        """The variable, and where it begins and ends."""
        parts, signs = split(lower, words(r"= \le \leq < \in ,"))
        if not all(parts):
            return ()
        nodes = [self.inner(part) for part in parts]
        found: tuple[Node, ...]
        if not signs and upper:
            found = (nodes[0], ONE, self.inner(upper))
        elif signs == ["="] and upper:
            found = (*nodes, self.inner(upper))
        elif (
            signs == ["\\in"] and len(parts[1]) == 1 and isinstance(size := parts[1][0], Group) and size.opening == "["
        ):
            found = (nodes[0], ONE, self.inner(size.items))
        elif len(signs) == 2 and {*signs} <= {"\\le", "\\leq", "<"} and not upper and nodes[0].kind != "symbol":
            ends = zip((nodes[0], nodes[2]), signs, (1, -1), strict=True)
            found = (nodes[1], *(Node("add", (end, number(by))) if sign == "<" else end for end, sign, by in ends))
        else:
            return ()
        return found if found[0].plain and not any("," in each.form and each.kind == "opaque" for each in found) else ()

    def integral(self, start: int) -> Node:
        lower, upper = self.scripts()
        first, depth, end = self.at, 0, None
        for at in range(first, len(self.items) - 1):
            item, scripted = self.items[at], self.items[at - 1] in ("_", "^")
            depth += item == "\\int"
            if item in _D and not scripted and isinstance(self.items[at + 1], Letter | Group):
                depth -= 1
                if depth < 0:
                    end = at
                    break
        if end is None or end == first:
            return self.rest(start)
        body = self.inner(self.items[first:end])
        self.at = end + 2
        self.scripts()
        self.at += _is_bracket(self.peek())
        self.scripts()
        variable = self.inner(self.items[end + 1 : self.at])
        if self.peek() in _D or self.peek() in DOTS:
            return self.rest(start)
        ends = [self.inner(split(each, frozenset("="))[0][-1]) for each in (lower, upper) if each]
        if len(ends) == 2 and variable.plain:
            return Node("int", (body, variable, *ends))
        measure = self.items[end + 1 : self.at]
        brackets = [each.items for each in measure[1:] if isinstance(each, Group) and each.opening == "("]
        named = [x for x in lower if len(lower) == 1 and isinstance(x, Letter) and x.text.islower()]
        own = measure[:1] if variable.kind == "symbol" and variable.letter.text not in _MEASURES else []
        bound = _bound_in(brackets[0] if brackets else named or own)
        return Node("over", (body, *bound), "int", written([*self.items[start:first], "[", "d", *measure, "]"]))

    def expectation(self, start: int) -> Node:
        lower, upper = self.scripts()
        head = written([Letter("E", ("bb",)), *self.items[start + 1 : self.at]])
        if not (isinstance(group := self.peek(), Group) and _is_bracket(group)):
            body = self.term()
            if body.kind == "mul" and any(each.text == "E" for each in body.args[1:]):
                return unknown(self.items[start : self.at])
            return Node("over", (body, *_bound_in(lower)), "E", head)
        self.take()
        (inside, *given), _ = split(group.items, words(r"| \mid"))
        if upper or (group.opening == "(" and self.peek() == "^") or len(given) > 1:
            self.scripts()
            return unknown(self.items[start : self.at])
        head += f"_{{| {written(given[0])}}}" if given else ""
        return Node("over", (self.inner(inside), *_bound_in([*lower, *(given[0] if given else ())])), "E", head)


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


def _bound_in(items: Items) -> tuple[Node, ...]:
    """The letters that a range may bind: all but those of a set after `\\in`."""
    parts, _ = split(items, frozenset([",", "\\\\"]))
    found = (each for part in parts for each in letters_in(split(part, frozenset(["\\in"]))[0][0]))
    return tuple(symbol(x.text) for x in dict.fromkeys(found) if not x.word)
