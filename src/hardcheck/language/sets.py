"""Reads sets: of numbers, such as `[0, 1)` and `\\mathbb{Z}_{>0}`, and of arrays, such as `R^(m, n)`."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import (
    INFINITY,
    MINUS_INFINITY,
    Expr,
    Integers,
    Num,
    OneOf,
    Reals,
    Relation,
    Space,
    Var,
    children,
    free_variables,
)

from .build import ONE, ZERO, call, integer, integer_value, offset, shifted
from .domain import Domain
from .progressions import is_fractional
from .source import Span
from .symbols import BRACES, BRACKETS, HALF_OPEN, ROUND, SET_BRACES, SQUARE, is_letter
from .tokens import RELATIONS, Token, Tokens, find, grouped, lone_group, lone_name, split

if TYPE_CHECKING:
    from .expressions import Parser

_NUMBER_SETS = {"R": "R", "RR": "R", "Z": "Z", "ZZ": "Z", "N": "N", "NN": "N"}
# What a script on a set's letter says of its members. None is "positive or nonnegative, depending on the author".
_SCRIPTS = {
    "N": {"": None, "_0": ">=", "^0": ">=", "_1": ">", "^+": ">", "_+": ">", "^*": ">"},
    "Z": {"": "", "^+": ">", "_+": None, "_++": ">", "^*": "!=", "^-": "<", "_0^+": ">=", "^+_0": ">="},
    "R": {"": "", "^+": None, "_+": None, "_++": ">", "^*": "!=", "_0^+": ">=", "^+_0": ">=", "_+^*": ">", "^*_+": ">"},
}


class SetReader:
    """Tells a Domain which set of numbers a variable belongs to."""

    def __init__(self, parser: Parser, domain: Domain) -> None:
        self.parser, self.source, self.domain = parser, parser.source, domain

    def member(self, name: Token, group: Token, is_plain: bool) -> None:
        items, excluded, adds_zero = group.items, [], False
        if len(items) > 2 and items[-1].is_group(BRACES, SET_BRACES) and items[-2].is_symbol("∖", "-", "∪"):
            excluded = self.values(split(self.source, items[-1], ","))
            if adds_zero := items[-2].text == "∪":
                if excluded != [ZERO]:
                    raise self.source.error(items[-2], "cannot read a union: check each part on its own")
                excluded = []
            items = items[:-2]
        head, *scripts = (*items[0].items, *items[1:]) if items[0].is_name and items[0].items else items
        if head.text in _NUMBER_SETS and not find(items, ("..",)):
            if re.search("cal|𝒩|cN", self.source.typed(head)):
                raise self.source.error(head, f"unknown set {self.source.quote(head)}: variables are integers or reals")
            self._number_set(name, grouped(items), _NUMBER_SETS[head.text], scripts, is_plain, adds_zero, excluded)
        elif adds_zero:
            raise self.source.error(group, "cannot read a union: check each part on its own")
        else:
            self._written_set(name, grouped(items))
        for value in excluded:
            self.domain.require(Relation("!=", Var(name.text), value))

    def _number_set(
        self,
        name: Token,
        span: Span,
        letter: str,
        scripts: Tokens,
        is_plain: bool,
        adds_zero: bool,
        excluded: list[Expr],
    ) -> None:
        """ℝ, ℤ or ℕ, perhaps with a script such as `_{>0}`."""
        variable = Var(name.text)
        text = "".join(item.text for token in scripts for item in (token.items if token.is_group(BRACES) else (token,)))
        known = self.domain.variables.get(name.text)
        if is_plain and not text and letter != "N" and (known is None or known.binding):
            self.domain.bind(name, Reals(name.text) if letter == "R" else Integers(name.text))
            return
        text = "^+" if text == "+" else text
        self.domain.give_sort(name, "real" if letter == "R" else "integer")
        bound = scripts[1].items if len(scripts) == 2 and scripts[0].is_symbol("_", "^") else ()
        if len(bound) > 1 and bound[0].is_symbol("<", "<=", ">", ">=") and not adds_zero:
            end = self.parser.value(grouped(bound[1:]))
            self.domain.compare(Relation(bound[0].text, variable, end))
            if letter == "N" and (bound[0].text in ("<", "<=") or not free_variables(end)):
                self.domain.doubt_zero(name, span)
            elif letter == "N":
                self.domain.naturals.append((name.text, end))
            return
        if text not in _SCRIPTS[letter] or (adds_zero and _SCRIPTS[letter][text] not in (None, ">")):
            raise self.source.error(span, f"unknown set {self.source.quote(span)}: variables are integers or reals")
        sign = ">=" if adds_zero else _SCRIPTS[letter][text]
        if sign is None and ZERO in excluded:
            excluded.remove(ZERO)
            sign = ">"
        if sign is None:
            self.domain.doubt_zero(name, span)
        elif sign:
            self.domain.compare(Relation(sign, variable, ZERO))

    def _written_set(self, name: Token, group: Token) -> None:
        """A range, an interval, a list in braces, or `[n]`."""
        inner = lone_group(group, *BRACKETS, *HALF_OPEN)
        if find(group.items, ("..",)):
            self._range(name, group)
        elif inner is None:
            cause = "expected a set: R, Z, a range such as 0..n, an interval such as [0, 1), or a list such as {-1, 1}"
            raise self.source.error(group, cause)
        elif inner.is_group(BRACES, SET_BRACES) or (inner.is_group(SQUARE) and find(inner.items, ("..",))):
            self.enumeration(name, inner)
        elif len(ends := self.parser.values(inner)) == 1 and inner.is_group(SQUARE) and not is_fractional(ends[0]):
            self.domain.bind(name, Integers(name.text, ONE, ends[0]))
        elif len(ends) == 2:
            lower, upper = None if ends[0] == MINUS_INFINITY else ends[0], None if ends[1] == INFINITY else ends[1]
            if (inner.text[0] == "[" and not lower) or (inner.text[1] == "]" and not upper):
                raise self.source.error(inner, "an interval is open at an infinite end: write [0, oo) or the like")
            self.domain.bind(name, Reals(name.text, lower, upper, inner.text[0] == "[", inner.text[1] == "]"))
        else:
            raise self.source.error(inner, "an interval has two ends; write a list of values in braces")

    def values(self, pieces: list[Token]) -> list[Expr]:
        values = []
        for piece in pieces:
            if piece.items[0].is_symbol("±") and len(piece.items) > 1:
                value = self.parser.inside(grouped(piece.items[1:]), self.parser.term)
                values += [call("neg", value), value]
            else:
                values.append(self.parser.value(piece))
        return values

    def enumeration(self, name: Token, group: Token) -> None:
        if find(group.items, ("..",)):
            self._range(name, group)
        elif not group.items:
            raise self.source.error(group, f"the set of values of {name.text} is empty")
        else:
            self.domain.bind(name, OneOf(name.text, tuple(self.values(split(self.source, group, ",")))))

    def _range(self, name: Token, group: Token) -> None:
        """`a..b`, or a progression such as `0, 1, ..., n` or `1, 3, 5, ...`."""
        dots, *more = find(group.items, ("..",))
        if more:
            raise self.source.error(more[0], "a range has one `..`; write `in Z` for all the integers")
        at = group.items.index(dots)
        before, after = group.items[:at], group.items[at + 1 :]
        before = before[: -1 if before and before[-1].is_symbol(",") else None]
        after = after[1 if after and after[0].is_symbol(",") else 0 :]
        head, tail = (self.parser.values(grouped(part)) if part else [] for part in (before, after))
        steps = {_difference(*pair) for part in (head, tail) for pair in pairwise(part)} or {1}
        step = steps.pop()
        if steps or step is None or step < 1 or (step > 1 and len(head) < 3) or not (head or tail):
            raise self.source.error(group, "cannot tell how this list goes on: write a range such as 1..n")
        lower = head[0] if head and head[0] != MINUS_INFINITY else None
        members = Integers(name.text, lower, tail[-1] if tail and tail[-1] != INFINITY else None)
        if any(is_fractional(end) for end in children(members)):
            interval = Reals(name.text, members.lower, members.upper, bool(members.lower), bool(members.upper))
            advice = f"write `{show(interval)}` for an interval, or list the values, or round the ends"
            raise self.source.error(group, f"an end of this range is not an integer: {advice}")
        self.domain.bind(name, members)
        if find(group.items, (",",)):
            self.domain.listed.append((members, group))
        if step > 1:
            start = integer_value(head[0])
            remainder = call("Mod", head[0], integer(step)) if start is None else integer(start % step)
            self.domain.require(Relation("=", call("Mod", Var(name.text), integer(step)), remainder))


def _difference(first: Expr, second: Expr) -> int | None:
    (terms, low), (other_terms, high) = offset(first), offset(second)
    return high - low if terms == other_terms else None


def _parts(group: Token) -> list[Token]:
    head, *rest = group.items
    return [*head.items, *rest] if head.is_name and head.items else [head, *rest]


def size(parser: Parser, group: Token) -> Expr:
    """The length of an axis. A letter there needs no binding: it is an integer from 1."""
    if (name := lone_name(group)) and (is_letter(name.text) or parser.is_variable(name.text)):
        parser.declare([] if parser.is_variable(name.text) or name.text in parser.definitions else [name.text])
        parser.sizes.setdefault(name.text, name)
    value = parser.value(group)
    if not (isinstance(value, Var) or (isinstance(value, Num) and integer_value(value))):
        cause = "a size is a positive whole numeral or an integer variable: bind one, as in `m in 1.., m = n + 1`"
        raise parser.source.error(group, cause)
    parser.has_arrays = True
    return value


def sizes(parser: Parser, script: Token) -> tuple[Expr, ...]:
    """The exponent of a set: `d`, `(m, n)` or `{m \\times n}`."""
    script = script if script.kind == "group" else grouped([script])
    script = lone_group(script, ROUND) or script
    items = [
        replace(item, kind="symbol", text=",")
        if parser.source.typed(item) in ("×", "\\times") or (item.text == "x" and at == 1 and len(script.items) == 3)
        else item
        for at, item in enumerate(script.items)
    ]
    pieces = split(parser.source, replace(script, items=tuple(items)), ",")
    if len(pieces) > 2:
        raise parser.source.error(script, "there are vectors and matrices, and no arrays of more axes")
    return tuple(size(parser, piece) for piece in pieces)


def _dimension(parser: Parser, script: Token) -> Expr:
    """The d of the script `d - 1` on a sphere or a simplex."""
    items = script.items if script.kind == "group" else (script,)
    if len(items) == 3 and [item.text for item in items[1:]] == ["-", "1"]:
        return size(parser, grouped(items[:1]))
    if len(items) == 1 and items[0].kind == "number":
        return shifted(size(parser, grouped(items)), 1)
    raise parser.source.error(script, "write the sphere in d dimensions as S^{d-1}")


def sphere(parser: Parser, group: Token) -> Expr | None:
    """The d of `S^{d-1}` or `Sphere(d)`."""
    head, *rest = group.items
    if head.text == "Sphere" and len(rest) == 1 and rest[0].is_group(ROUND):
        return size(parser, rest[0])
    is_sphere = head.text in ("S", "S_cal") and len(rest) == 2 and rest[0].is_symbol("^")
    return _dimension(parser, rest[1]) if is_sphere else None


def _simplex(parser: Parser, group: Token) -> Expr | None:
    head, *rest = _parts(group)
    if head.text not in ("Simplex", "simplex", "Delta") or not rest:
        return None
    script = rest[-1] if rest[-1].kind == "group" else grouped(rest[-1:])
    if len(rest) == 1 and rest[0].is_group(ROUND):
        return size(parser, lone_group(script, SQUARE) or script)
    if len(rest) == 2 and rest[0].is_symbol("_", "^") and len(script.items) == 3:
        return _dimension(parser, script)
    if len(rest) == 2 and rest[0].is_symbol("_"):
        return size(parser, script)
    raise parser.source.error(group, "how many entries has this simplex? Write `Simplex(n)` for n entries")


def _power(group: Token) -> tuple[Token, Token] | None:
    """The base and the exponent of `S^n`. The `^+` or `^*` of a set of numbers is neither."""
    items = _parts(group)
    if find(items, ("..",)):
        return None
    for at, (caret, script) in enumerate(pairwise(items)):
        texts = [item.text for item in (script.items if script.is_group(BRACES) else (script,))]
        if at and caret.is_symbol("^") and texts and texts[0] not in ("+", "-", "*", "⋆", "0", *RELATIONS):
            return grouped([*items[:at], *items[at + 2 :]]), script
    return None


def is_of_arrays(group: Token) -> bool:
    return bool(_power(group)) or _parts(group)[0].text in ("Simplex", "simplex", "Delta", "Sphere")


def space(parser: Parser, name: Token, group: Token) -> Space:
    """A set of numbers, vectors or matrices, with no side condition. `name` is for messages."""
    if length := _simplex(parser, group):
        return Space(None, (length,))
    base, script = _power(group) or (group, None)
    inner = lone_group(base, ROUND)
    is_wrapped = inner and not find(inner.items, (",",)) and inner.items
    domain = Domain(parser, is_inner=True)
    domain.power = f"^{parser.source.typed(script)}" if script else ""
    entry = replace(name, text="entry of " + name.text)
    SetReader(parser, domain).member(entry, grouped(inner.items) if inner and is_wrapped else base, is_plain=False)
    entries, *more = domain.resolve([])
    if more or not isinstance(entries, Integers | Reals | OneOf):
        raise parser.source.error(group, "expected an interval, a range or a list here: state the rest with all(...)")
    return Space(replace(entries, name=""), sizes(parser, script) if script else ())


def signature(parser: Parser, name: Token, group: Token) -> tuple[tuple[Space, ...], Space]:
    """The sets of `R^d * R -> R`. A sequence on ℕ may have a term at 0: where it is not meant, it is not used."""
    sides = split(parser.source, group, "->")
    if len(sides) != 2:
        raise parser.source.error(group, f"write a function as `{name.text}: R -> R` or the like")
    factors, items = [], list[Token]()
    for token in sides[0].items:
        is_times = token.is_symbol("*") and items and not items[-1].is_symbol("^", "_") and not find(items, ("..",))
        factors += [grouped(items)] if is_times else []
        items = [] if is_times else [*items, token]
    factors.append(grouped(items or sides[0].items))
    sources = [
        Space(Integers("", ZERO)) if [item.text for item in each.items] == ["N"] else space(parser, name, each)
        for each in factors
    ]
    return tuple(sources), space(parser, name, sides[1])
