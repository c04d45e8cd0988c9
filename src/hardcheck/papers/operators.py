"""The part of the parser that reads sums, products, integrals, expectations and extremes, and finds their reach."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress

from .items import Group, Item, Letter, Unreadable, letters_in, unbraced, written
from .nodes import INFINITY, ONE, Node, letters, number, symbol, walk
from .usage import Habits
from .vocabulary import DOTS, EXTREMES, TIMES, commands, words

Items = Sequence[Item]
BRACKETS = {"(": ")", "[": "]", "\\{": "\\}"}
BIG = commands("sum prod int")
DIFFERENTIALS = (Letter("d"), Letter("d", ("rm",)), Letter("d", ("op",), True), "\\partial")
_MEASURES = words(r"\mu \nu \pi \rho P Q")


def unknown(items: Items, shape: str = "") -> Node:
    names = sorted({letter.text for letter in letters_in(items)})
    bold = [letter.text.lstrip("\\")[0].isupper() for letter in letters_in(items) if "bf" in letter.marks]
    return Node("opaque", tuple(map(symbol, names)), shape, written(items), Letter("", ("array",) * any(bold)))


def split(items: Items, signs: frozenset[str]) -> tuple[list[Items], list[str]]:
    places = [at for at, item in enumerate(items) if item in signs and not (at and items[at - 1] in ("_", "^"))]
    return [items[a + 1 : b] for a, b in zip([-1, *places], [*places, len(items)], strict=True)], [
        str(items[at]) for at in places
    ]


def is_bracket(item: Item) -> bool:
    return isinstance(item, Group) and item.opening in BRACKETS


class Operators(ABC):
    def __init__(self, items: Items, habits: Habits) -> None:
        self.items, self.habits, self.at = list(items), habits, 0

    def peek(self, ahead: int = 0) -> Item:
        return self.items[self.at + ahead] if self.at + ahead < len(self.items) else ""

    def take(self) -> Item:
        if not (item := self.peek()):
            raise Unreadable(f"something is missing after `{written(self.items[-3:])}`")
        self.at += 1
        return item

    @abstractmethod
    def parse(self, items: Items) -> Node:
        """Of other items. Raises Unreadable."""

    @abstractmethod
    def term(self) -> Node: ...

    def inner(self, items: Items) -> Node:
        try:
            return self.parse(items)
        except Unreadable:
            return unknown(items)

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

    def extreme(self, name: str, start: int) -> Node:
        while name == "arg" and isinstance(self.peek(), Letter):
            name += str(getattr(self.take(), "text", ""))
        lower, _ = self.scripts()
        if isinstance(group := self.peek(), Group) and is_bracket(group) and name in ("max", "min") and not lower:
            parts = [self.inner(part) for part in split(group.items, frozenset(","))[0]]
            if len(parts) > 1 and not any(
                part.form in DOTS or "\\mid" in part.form or ":" in part.form for part in parts
            ):
                self.take()
                return Node("call", tuple(parts), name)
        bound = {each.text for each in letters_in(lower)}
        first = self.at
        self.at = self.term_end()
        if not (self.at == first + 1 and is_bracket(self.items[first])):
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
                if (item in BIG or getattr(item, "text", "") in EXTREMES) and term[at + 1] == "_"
                for each in letters_in(term[at + 2 : at + 3])
            }
            if fresh & bound:
                break
            with suppress(Unreadable):
                if bound & letters(self.parse(term)):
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
        elif not (self.at == first + 1 and is_bracket(self.items[first])):
            self.at = self.reach(names)
        body = self.parse(self.items[first : self.at])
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
            if item in DIFFERENTIALS and not scripted and isinstance(self.items[at + 1], Letter | Group):
                depth -= 1
                if depth < 0:
                    end = at
                    break
        if end is None or end == first:
            return self.rest(start)
        body = self.inner(self.items[first:end])
        self.at = end + 2
        self.scripts()
        self.at += is_bracket(self.peek())
        self.scripts()
        variable = self.inner(self.items[end + 1 : self.at])
        if self.peek() in DIFFERENTIALS or self.peek() in DOTS:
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
        if not (isinstance(group := self.peek(), Group) and is_bracket(group)):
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


def _bound_in(items: Items) -> tuple[Node, ...]:
    """The letters that a range may bind: all but those of a set after `\\in`."""
    parts, _ = split(items, frozenset([",", "\\\\"]))
    found = (each for part in parts for each in letters_in(split(part, frozenset(["\\in"]))[0][0]))
    return tuple(symbol(x.text) for x in dict.fromkeys(found) if not x.word)
