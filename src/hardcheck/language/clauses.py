"""Reads the clauses of a domain: sets, laws, inequalities and words such as "positive integer"."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from hardcheck.kernel.tree import (
    PROPERTIES,
    Array,
    Binding,
    Expr,
    Map,
    Num,
    Random,
    Reals,
    Relation,
    Space,
    Var,
    free_variables,
)
from hardcheck.kernel.wellformed import Name

from . import quantifiers, sets
from .build import ONE, TWO, ZERO, call, integer
from .domain import Domain, Named
from .probability import give_law, read_law
from .sentence import BINDING_SIGNS, Clause
from .symbols import BARS, BRACES, NORM, ROUND, SET_BRACES
from .tokens import RELATIONS, Token, find, flattened, grouped, lone_group, lone_name, split
from .vocabulary import INDEXED_LETTERS, function_named

if TYPE_CHECKING:
    from .expressions import Parser

_ORDER = ("<", "<=", ">", ">=", "!=")
_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}


class ClauseReader:
    """Tells the parser which names are variables, then tells a Domain what each clause says of them.

    An inner one reads the range of a maximum or a quantifier, inside `parser.binding()`, and binds `own` alone.
    """

    def __init__(self, parser: Parser, clauses: list[Clause], is_inner: bool = False) -> None:
        self.parser, self.source, self.is_inner = parser, parser.source, is_inner
        self._start()
        # The variables that have a set or a law, and those of them that have it in the plain language.
        self.members: set[str] = set()
        self.plain: set[str] = set()
        for clause in clauses:
            for sign in find(clause.tokens, BINDING_SIGNS)[:1]:
                names = {name.text for name in self._subjects(clause, sign)}
                self.members |= names
                self.plain |= names if self._is_plain(sign) else set()
        self.own = set(self.members)
        # The variables of a range whose set is not written, but follows from their use.
        self.implied: list[tuple[Token, Named]] = []
        self._declare(self.members)
        self.clauses = self._join_double_bounds(clauses)
        if is_inner:
            self._declare_inner()
        else:
            parser.declare(
                [name.text for clause in self.clauses for name in self._compared(clause) if len(name.text) == 1]
            )
        # The arrays and functions, each with its side condition, if its set implies one.
        self.objects: dict[int, list[tuple[Token, Array | Map, list[Relation]]]] = {}
        for clause in self.clauses:
            self._read_objects(clause)
        for name in () if is_inner else (name for clause in self.clauses for name in self._compared(clause)):
            is_lettered = len(name.items) == 3 and name.items[0].text in INDEXED_LETTERS - parser.kinds.keys()
            parser.declare([name.text] if is_lettered or not parser.pieces(name, parser.end) else [])

    def _start(self) -> None:
        self.domain = Domain(self.parser, self.is_inner)
        self.sets = sets.SetReader(self.parser, self.domain)

    def _declare(self, names: set[str]) -> None:
        if self.is_inner:
            self.parser.bind_locally(sorted(names))
        else:
            self.parser.declare(names)

    def _declare_inner(self) -> None:
        """A range with no set binds the subjects of its first clause. One under a norm is a vector like the others."""
        for at, clause in enumerate(self.clauses):
            is_first = not (at or self.members)
            for name in self.subjects(clause):
                is_entry = bool(name.items) and name.items[0].text in self.own | self.parser.kinds.keys()
                if name.text not in self.own and not is_entry and (is_first or not self.parser.is_variable(name.text)):
                    self.own.add(name.text)
                    self._declare({name.text})
        first = self.clauses[0].tokens
        inside = first[0].items if first[0].is_group(NORM) else first[1:2] if first[0].is_symbol("‖") else ()
        shapes = {kind.shape for kind in self.parser.kinds.values() if len(kind.shape) == 1}
        if not self.own and len(inside) == 1 and inside[0].is_name and len(shapes) == 1:
            self._imply(inside[0], Space(Reals(""), shapes.pop()))
        elif not self.own:
            raise self.source.error(grouped(first), "a range begins with a variable and its set, as in `i in 1..n`")
        elif self.parser.has_functions and len(self.clauses) == 1 and not find(first, (*RELATIONS, *BINDING_SIGNS)):
            for name in self.subjects(self.clauses[0]):
                if len(sources := self._sources_at(name.text)) == 1:
                    self._imply(name, sources.pop())

    def _sources_at(self, name: str) -> set[Space]:
        """The sets of the functions that the text applies to `name`: the x of `\\min_x f(x)` runs over that of f."""
        groups = [self.parser.tokens, *(token.items for token in flattened(self.parser.tokens) if token.items)]
        self.parser.spend(len(groups))
        return {
            kind.sources[0]
            for items in groups
            for function, group in pairwise(items)
            if (kind := self.parser.kinds.get(function.text)) and len(kind.sources) == 1
            if group.is_group(ROUND) and [item.text for item in group.items] == [name]
        }

    def _imply(self, name: Token, space: Space) -> None:
        self.own.add(name.text)
        self._declare({name.text})
        if space.shape or space.entries is None:
            self.parser.kinds[name.text] = Name(shape=space.shape)
            self.implied.append((name, Array(name.text, space)))
        else:
            self.implied.append((name, replace(space.entries, name=name.text)))

    def subjects(self, clause: Clause) -> list[Token]:
        """The names that a clause is about: the i of `i in S`, of `i >= 1` and of `1 <= i <= n`."""
        if signs := find(clause.tokens, BINDING_SIGNS):
            return self._subjects(clause, signs[0])
        sides = split(self.source, grouped(clause.tokens), *RELATIONS)
        sides = sides[1:-1] or (sides[1:] if len(sides) == 2 and sides[0].items[0].kind == "number" else sides[:1])
        return [name for name in self._compared(clause) if any(side.start <= name.start < side.end for side in sides)]

    def _read_objects(self, clause: Clause) -> None:
        """The claim is read by the shapes of its variables, so these come first."""
        for sign in find(clause.tokens, BINDING_SIGNS)[:1]:
            names, counts = self._subjects(clause, sign), find(clause.tokens, ("copies",))
            if clause.tokens[-1] is sign and sign.text == "in":
                return
            group = self._after(clause, sign, "a law" if sign.text == "~" else "a set")
            count = sets.sizes(self.parser, counts[0].items[0])[:1] if counts else ()
            if sign.text == "~":
                if self.is_inner:
                    raise self.source.error(sign, "a law belongs after the statement's own `for`")
                read_law(self.parser, names, group, clause.tokens[0].is_group(ROUND), *count)
            elif sign.text == "maps" or count or (sets.is_of_arrays(group) and not clause.tokens[0].is_group(ROUND)):
                self.objects[id(clause)] = [(name, *self._object(name, sign, group, count)) for name in names]

    def _object(
        self, name: Token, sign: Token, group: Token, count: tuple[Expr, ...]
    ) -> tuple[Array | Map, list[Relation]]:
        if sign.text == "maps":
            sources, target = sets.signature(self.parser, name, group)
            self.parser.kinds[name.text] = Name(shape=target.shape, sources=sources)
            return Map(name.text, sources, target), []
        variable, conditions, items = Var(name.text), [], group.items
        if len(items) > 2 and items[-2].is_symbol("∖", "-") and items[-1].is_group(BRACES, SET_BRACES):
            conditions = [Relation("!=", variable, value) for value in self.parser.values(items[-1])]
            group = grouped(items[:-2])
        if length := sets.sphere(self.parser, group):
            space = Space(Reals(""), (length,))
            conditions.append(Relation("=", call("norm", variable), ONE))
        else:
            space = sets.space(self.parser, name, group)
        if count and (conditions or space.entries is None or len(space.shape) > 1):
            raise self.source.error(group, f"bind {name.text} as a matrix, and state the rest with all(...)")
        space = Space(space.entries, (*count, *space.shape))
        self.parser.kinds[name.text] = Name(shape=space.shape)
        return Array(name.text, space), conditions

    def _is_plain(self, sign: Token) -> bool:
        return self.source.text[sign.start : sign.end] == "in"

    def _subjects(self, clause: Clause, sign: Token) -> list[Token]:
        """The names before `in` or `~`."""
        before = [token for token in clause.tokens[: clause.tokens.index(sign)] if not token.is_symbol("copies")]
        if not before:
            raise self.source.error(sign, f"expected a variable before {self.source.quote(sign)}")
        listed = lone_group(grouped(before), ROUND) or grouped(before)
        names = [lone_name(piece) for piece in split(self.source, listed, ",")]
        if not all(names):
            raise self.source.error(listed, f"expected a variable before {self.source.quote(sign)}")
        return [name for name in names if name]

    def _compared(self, clause: Clause) -> list[Token]:
        """The names that stand alone in a clause with no set or law, and so are declared by it."""
        if find(clause.tokens, BINDING_SIGNS) or clause.is_call:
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

    def read(self, claims: Sequence[Expr]) -> tuple[Binding, ...]:
        """The bindings, given what they are for."""
        self._start()
        for name, binding in self.implied:
            self.domain.bind(name, binding)
        free = frozenset().union(*map(free_variables, claims))
        ranges, spent = ({}, set()) if self.is_inner else quantifiers.ranges_of_conditions(self, free)
        for clause in self.clauses:
            signs = find(clause.tokens, BINDING_SIGNS)
            if id(clause) in ranges:
                self._describe(clause, [])
                self.domain.require(*self.parser.quantified(clause.tokens, ranges[id(clause)]))
            elif id(clause) not in spent:
                self._describe(clause, self._binding(clause, signs[0]) if signs else self._comparison(clause))
        return self.domain.resolve(claims)

    def _after(self, clause: Clause, sign: Token, what: str) -> Token:
        if not (rest := clause.tokens[clause.tokens.index(sign) + 1 :]):
            raise self.source.error(sign, f"expected {what} after {self.source.quote(sign)}")
        return grouped(rest)

    def _binding(self, clause: Clause, sign: Token) -> list[Token]:
        names = self._subjects(clause, sign)
        if id(clause) in self.objects:
            for name, binding, conditions in self.objects[id(clause)]:
                self.domain.bind(name, binding)
                self.domain.require(*conditions)
        elif sign.text == "~":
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
                self.sets.member(name, group, self._is_plain(sign))
        return names

    def _base_of_power(self, group: Token, count: int) -> Token:
        """`S` from the `S^2` that a pair belongs to."""
        items = group.items
        if len(items) < 3 or not items[-2].is_symbol("^") or self.parser.value(grouped(items[-1:])) != integer(count):
            raise self.source.error(group, f"expected a set to the power {count}, or a set for each variable")
        return grouped(items[:-2])

    def _comparison(self, clause: Clause) -> list[Token]:
        """A clause with no set or law. Returns the variables that its adjectives describe."""
        whole, signs = grouped(clause.tokens), find(clause.tokens, RELATIONS)
        names = [
            name
            for name in self._compared(clause)
            if name.text in (self.own if self.is_inner else self.parser.declared)
        ]
        is_new = [name for name in names if name.text not in self.domain.variables and name.text not in self.members]
        sides = split(self.source, whole, *RELATIONS)
        if clause.is_call or any(sign.text not in (*_ORDER, "=", "≡") for sign in signs):
            self.domain.require(*self.parser.inside(whole, self.parser.conditions))
            return []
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
                self.sets.enumeration(name, sides[1])
            return names
        if any(sign.text in ("=", "≡") for sign in signs):
            links = self.parser.inside(whole, self.parser.chain)
            for name in names:
                self.domain.mention(name)
            self.domain.require(*links)
            return names
        values = [self.sets.values(split(self.source, side, ",")) for side in sides]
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
            self._give_properties(name, words)
            if law_words := [word for word in words if word in ("standard", "normal", "gaussian")]:
                if law_words[0] != "standard" or len(law_words) != 2:
                    raise self.source.error(words[law_words[0]], f"write the law: `{name.text} ~ Normal(0, 1)`")
                law = Random(name.text, "Normal", (ZERO, ONE))
                give_law(self.parser, name, law, words["standard"])
                self.domain.bind(name, law)

    def _give_properties(self, name: Token, words: dict[str, Token]) -> None:
        """`convex`, `L-smooth`, `positive definite` and the like."""
        variable, kind = Var(name.text), self.parser.kinds.get(name.text, Name())
        for word, token in words.items():
            if token.kind != "property":
                continue
            if not (kind.sources or (kind.shape and word != "function")):
                advice = f"bind it as in `{name.text}: R -> R`, `{name.text} in R^n` or `{name.text} in R^(n, n)`"
                raise self.source.error(token, f"{name.text} is bound as a number: {advice}")
            if "strictly" in words:
                raise self.source.error(words["strictly"], "there is no strict form of this: state it with all(...)")
            if len(token.items) + 1 != PROPERTIES.get(word, 1):
                raise self.source.error(token, f"this needs its constant, as in `{word}({name.text}, L)`")
            if word in PROPERTIES:
                self.domain.require(call(word, variable, *(self.parser.value(grouped([each])) for each in token.items)))
            elif word == "definite":
                self.domain.require(call("psd", variable), call("invertible", variable))
            elif word == "unit":
                self.domain.require(Relation("=", call("norm", variable), ONE))
