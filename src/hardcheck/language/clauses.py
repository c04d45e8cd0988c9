"""Reads the clauses of a domain: sets, laws, inequalities and words such as "positive integer"."""

import re
from itertools import pairwise

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import (
    INFINITY,
    MINUS_INFINITY,
    Expr,
    Integers,
    Num,
    OneOf,
    Random,
    Reals,
    Relation,
    Var,
    children,
    free_variables,
)

from .build import ONE, TWO, ZERO, call, integer, integer_value, offset
from .domain import Domain
from .expressions import Parser
from .probability import give_law, read_law
from .progressions import is_fractional
from .sentence import BINDING_SIGNS, Clause
from .source import Span
from .symbols import BARS, BRACES, BRACKETS, HALF_OPEN, ROUND, SET_BRACES, SQUARE
from .tokens import RELATIONS, Token, Tokens, find, grouped, lone_group, lone_name, split
from .vocabulary import INDEXED_LETTERS, function_named

_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}
_NUMBER_SETS = {"R": "R", "RR": "R", "Z": "Z", "ZZ": "Z", "N": "N", "NN": "N"}
# What a script on a set's letter says of its members. None is "positive or nonnegative, depending on the author".
_SCRIPTS = {
    "N": {"": None, "_0": ">=", "^0": ">=", "_1": ">", "^+": ">", "_+": ">", "^*": ">"},
    "Z": {"": "", "^+": ">", "_+": None, "_++": ">", "^*": "!=", "^-": "<", "_0^+": ">=", "^+_0": ">="},
    "R": {"": "", "^+": None, "_+": None, "_++": ">", "^*": "!=", "_0^+": ">=", "^+_0": ">=", "_+^*": ">", "^*_+": ">"},
}


class ClauseReader:
    """Tells the parser which names are variables, then tells a Domain what each clause says of them."""

    def __init__(self, parser: Parser, clauses: list[Clause]) -> None:
        self.parser, self.source, self.domain = parser, parser.source, Domain(parser)
        # The variables that have a set or a law, and those of them that have it in the plain language.
        self.members: set[str] = set()
        self.plain: set[str] = set()
        for clause in clauses:
            for sign in find(clause.tokens, BINDING_SIGNS)[:1]:
                names = {name.text for name in self._subjects(clause, sign)}
                self.members |= names
                self.plain |= names if self._is_plain(sign) else set()
        parser.declare(self.members)
        self.clauses = self._join_double_bounds(clauses)
        compared = [name for clause in self.clauses for name in self._compared(clause)]
        parser.declare([name.text for name in compared if len(name.text) == 1])
        parser.declare([name.text for name in compared if _is_lettered(name) or not parser.pieces(name, parser.end)])

    def _is_plain(self, sign: Token) -> bool:
        return self.source.text[sign.start : sign.end] == "in"

    def _subjects(self, clause: Clause, sign: Token) -> list[Token]:
        """The names before `in` or `~`."""
        before = clause.tokens[: clause.tokens.index(sign)]
        if not before:
            raise self.source.error(sign, f"expected a variable before {self.source.quote(sign)}")
        listed = lone_group(grouped(before), ROUND) or grouped(before)
        names = [lone_name(piece) for piece in split(self.source, listed, ",")]
        if not all(names):
            raise self.source.error(listed, f"expected a variable before {self.source.quote(sign)}")
        return [name for name in names if name]

    def _compared(self, clause: Clause) -> list[Token]:
        """The names that stand alone in a clause with no set or law, and so are declared by it."""
        if find(clause.tokens, BINDING_SIGNS):
            return []
        sides = split(self.source, grouped(clause.tokens), *RELATIONS, ",")
        if signs := find(clause.tokens, ("=", "≡")):
            sides = [side for side in sides if side.end <= signs[0].start]
        bare = [
            [token for token in (lone_group(side, BARS) or side).items if not token.is_symbol("|")] for side in sides
        ]
        names = [tokens[0] for tokens in bare if len(tokens) == 1 and tokens[0].is_name]
        only_name = sum(token.is_name for token in clause.tokens) == 1
        return [name for name in names if not self._is_constant(name) or (name.text == "e" and only_name)]

    def _is_constant(self, name: Token) -> bool:
        if name.text in self.members:
            return False
        is_term = len(name.items) == 3 and name.items[0].text in self.parser.definitions
        return is_term or name.text in ("e", *self.parser.definitions) or function_named(name.text) in ("pi", "oo")

    def _join_double_bounds(self, clauses: list[Clause]) -> list[Clause]:
        """`0 <= j, k <= n` bounds both variables on both sides."""
        joined = clauses[:1]
        for clause in clauses[1:]:
            left, right = joined[-1].tokens, clause.tokens
            signs = [sign.text for sign in find((*left[-20:], *right), (*RELATIONS, *BINDING_SIGNS))]
            is_double = (
                clause.lead == ","
                and len(signs) == 2
                and set(signs) <= {"<", "<="}
                and len(left) > 2
                and left[-2].is_symbol("<", "<=")
                and all(name.is_name and name.text not in self.plain for name in (left[-1], right[0]))
                and not (left[0].is_name or self._is_constant(left[-1]))
                and bool(find(right[1:2], (",", "<", "<=")))
                and left[-1].text not in [token.text for token in right]
            )
            if is_double:
                joined[-1].absorb(clause)
            else:
                joined.append(clause)
        return joined

    def read(self) -> Domain:
        for clause in self.clauses:
            signs = find(clause.tokens, BINDING_SIGNS)
            self._describe(clause, self._binding(clause, signs[0]) if signs else self._comparison(clause))
        return self.domain

    def _after(self, clause: Clause, sign: Token, what: str) -> Token:
        if not (rest := clause.tokens[clause.tokens.index(sign) + 1 :]):
            raise self.source.error(sign, f"expected {what} after {self.source.quote(sign)}")
        return grouped(rest)

    def _binding(self, clause: Clause, sign: Token) -> list[Token]:
        names = self._subjects(clause, sign)
        if sign.text == "~":
            read_law(self.parser, names, self._after(clause, sign, "a law"))
            for name in names:
                self.domain.bind(name, self.parser.laws[name.text][0])
        elif clause.tokens[-1] is sign and clause.adjectives.keys() & {"integer", "real", "natural"}:
            for name in names:
                self.domain.mention(name)
        else:
            group = self._after(clause, sign, "a set")
            if clause.tokens[0].is_group(ROUND):
                group = self._base_of_power(group, len(names))
            for name in names:
                self._member(name, group, self._is_plain(sign))
        return names

    def _base_of_power(self, group: Token, count: int) -> Token:
        """`S` from the `S^2` that a pair belongs to."""
        items = group.items
        if len(items) < 3 or not items[-2].is_symbol("^") or self.parser.value(grouped(items[-1:])) != integer(count):
            raise self.source.error(group, f"expected a set to the power {count}, or a set for each variable")
        return grouped(items[:-2])

    def _member(self, name: Token, group: Token, is_plain: bool) -> None:
        items, excluded, adds_zero = group.items, [], False
        if len(items) > 2 and items[-1].is_group(BRACES, SET_BRACES) and items[-2].is_symbol("∖", "-", "∪"):
            excluded = self._values(split(self.source, items[-1], ","))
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
            self._enumeration(name, inner)
        elif len(ends := self.parser.values(inner)) == 1 and inner.is_group(SQUARE):
            self.domain.bind(name, Integers(name.text, ONE, ends[0]))
        elif len(ends) == 2:
            lower, upper = None if ends[0] == MINUS_INFINITY else ends[0], None if ends[1] == INFINITY else ends[1]
            if (inner.text[0] == "[" and not lower) or (inner.text[1] == "]" and not upper):
                raise self.source.error(inner, "an interval is open at an infinite end: write [0, oo) or the like")
            self.domain.bind(name, Reals(name.text, lower, upper, inner.text[0] == "[", inner.text[1] == "]"))
        else:
            raise self.source.error(inner, "an interval has two ends; write a list of values in braces")

    def _values(self, pieces: list[Token]) -> list[Expr]:
        values = []
        for piece in pieces:
            if piece.items[0].is_symbol("±") and len(piece.items) > 1:
                value = self.parser.inside(grouped(piece.items[1:]), self.parser.term)
                values += [call("neg", value), value]
            else:
                values.append(self.parser.value(piece))
        return values

    def _enumeration(self, name: Token, group: Token) -> None:
        if find(group.items, ("..",)):
            self._range(name, group)
        elif not group.items:
            raise self.source.error(group, f"the set of values of {name.text} is empty")
        else:
            self.domain.bind(name, OneOf(name.text, tuple(self._values(split(self.source, group, ",")))))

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

    def _comparison(self, clause: Clause) -> list[Token]:
        """A clause with no set or law. Returns the variables that its adjectives describe."""
        whole, signs = grouped(clause.tokens), find(clause.tokens, RELATIONS)
        names = [name for name in self._compared(clause) if name.text in self.parser.declared]
        is_new = [name for name in names if name.text not in self.domain.variables and name.text not in self.members]
        sides = split(self.source, whole, *RELATIONS)
        if not signs:
            if len(names) != len(split(self.source, whole, ",")) or not (clause.adjectives or clause.lead == "for"):
                raise self.source.error(whole, "expected a domain such as `n in 0..`, or a condition such as `x > 0`")
            for name in names:
                self.domain.mention(name)
            return names
        is_list = find(sides[-1].items, (",", "..", "±"))
        if (
            [sign.text for sign in signs] == ["="]
            and names
            and (is_list or (is_new == names and not clause.adjectives))
        ):
            for name in names:
                self._enumeration(name, sides[1])
            return names
        if any(sign.text in ("=", "≡") for sign in signs):
            links = self.parser.inside(whole, self.parser.chain)
            for name in names:
                self.domain.mention(name)
            for link in links:
                self.domain.require(link)
            return names
        values = [self._values(split(self.source, side, ",")) for side in sides]
        if any(find(side.items, ("±",)) for side in sides) and [sign.text for sign in signs] != ["!="]:
            raise self.source.error(whole, "cannot read `±` in an inequality: write both bounds")
        if [sign.text for sign in signs].count("!=") > 1:
            raise self.source.error(whole, "does this mean that all of them differ? Write each `!=` on its own")
        self._refuse_bounded_constants(sides, values)
        # After `x ∈ ℝ with`, a condition stays one, which is how conditions are printed.
        narrows = clause.lead != "with" or self.members.isdisjoint(name.text for name in names)
        self.domain.chain(names, values, [sign.text for sign in signs], whole, narrows)
        is_plural = any(word.text.endswith("s") for word in clause.adjectives.values())
        first = next((side for side in sides if any(side.start <= name.start < side.end for name in names)), whole)
        return (is_new or names) if is_plural else [name for name in names if first.start <= name.start < first.end]

    def _refuse_bounded_constants(self, sides: list[Token], values: list[list[Expr]]) -> None:
        """Whoever writes `0 < e < x` or `\\pi > 0` in a domain means a variable."""
        for at, side in enumerate(sides):
            neighbours = [value for other in (at - 1, at + 1) if 0 <= other < len(sides) for value in values[other]]
            for name in map(lone_name, split(self.source, side, ",")):
                is_constant = name and name.text in ("e", "pi") and not self.parser.is_variable(name.text)
                if name and is_constant and any(isinstance(value, Num) for value in neighbours):
                    cause = f"{self.source.quote(name)} is a constant unless it has a set, as in `{name.text} in R`"
                    raise self.source.error(name, cause)

    def _describe(self, clause: Clause, names: list[Token]) -> None:
        words = clause.adjectives
        if words and not names:
            raise self.source.error(next(iter(words.values())), "this describes no variable")
        self.domain.says_integers |= "integer" in words and words["integer"].text.endswith("s")
        for name in names:
            variable = Var(name.text)
            if words.keys() & {"integer", "natural", "even", "odd"}:
                self.domain.give_sort(name, "integer")
            if "real" in words:
                self.domain.give_sort(name, "real")
            if "natural" in words:
                self.domain.doubt_zero(name, words["natural"])
            for word in words:
                if word in _SIGNS:
                    self.domain.compare(Relation(_SIGNS[word], variable, ZERO))
                elif word in ("even", "odd"):
                    self.domain.require(Relation("=", call("Mod", variable, TWO), integer(word == "odd")))
            if law_words := [word for word in words if word in ("standard", "normal", "gaussian")]:
                if law_words[0] != "standard" or len(law_words) != 2:
                    raise self.source.error(words[law_words[0]], f"write the law: `{name.text} ~ Normal(0, 1)`")
                law = Random(name.text, "Normal", (ZERO, ONE))
                give_law(self.parser, name, law, words["standard"])
                self.domain.bind(name, law)


def _is_lettered(name: Token) -> bool:
    return len(name.items) == 3 and name.items[0].text in INDEXED_LETTERS


def _difference(first: Expr, second: Expr) -> int | None:
    (terms, low), (other_terms, high) = offset(first), offset(second)
    return high - low if terms == other_terms else None
