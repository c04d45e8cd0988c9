"""The formulas of a document as links between Nodes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from hardcheck.runtime.errors import InputError

from . import prose
from .comments import Declarations
from .items import Item, Unreadable, nested
from .layout import Chain, chains_of, cleaned, is_relation
from .nodes import Link, Node
from .operators import split
from .parser import parse
from .structure import Comment, Formula
from .tokens import FAULT, Token, text_of
from .usage import Habits, Usage
from .vocabulary import RELATIONS

Side = tuple[Item, ...] | Unreadable


@dataclass(eq=False)
class Calculation:
    """A chain. Each of `links` is a Link, or the reason that there is none."""

    chain: Chain
    sides: list[Side]
    links: list[Link | str] = field(default_factory=list)


@dataclass(eq=False)
class Parsed:
    """A formula. `alone` has the expressions of one with no relation, and `members` those before each `\\in`."""

    formula: Formula
    calculations: list[Calculation]
    declarations: Declarations
    usage: Usage = field(default_factory=Usage)
    habits: Habits = field(default_factory=Habits)
    alone: list[Node] = field(default_factory=list)
    members: list[tuple[Node, tuple[Item, ...]]] = field(default_factory=list)

    @property
    def links(self) -> list[Link]:
        return [link for each in self.calculations for link in each.links if isinstance(link, Link)]


def _side(tokens: Sequence[Token]) -> Side:
    try:
        return nested([token.text for token in tokens])
    except Unreadable as error:
        return error


def _listed(side: Side, habits: Habits) -> list[Node]:
    with suppress(Unreadable):
        return [] if isinstance(side, Unreadable) else [parse(part, habits) for part in split(side, frozenset(","))[0]]
    return []


def _link_up(calculation: Calculation, parsed: Parsed) -> None:
    nodes: list[Node | Unreadable] = []
    for side in calculation.sides:
        try:
            nodes.append(side if isinstance(side, Unreadable) else parse(side, parsed.habits))
        except Unreadable as error:
            nodes.append(error)
    texts = {token.text for side in calculation.chain.sides for token in side}
    modular = bool(texts & {"\\pmod", "\\mod"})
    for at, sign in enumerate(calculation.chain.relations):
        left, right = nodes[at : at + 2]
        if isinstance(left, Unreadable) or isinstance(right, Unreadable):
            calculation.links.append(str(left if isinstance(left, Unreadable) else right))
        else:
            calculation.links.append(Link("\\equiv" if modular else RELATIONS.get(sign.text, sign.text), left, right))
        if sign.text == "\\in" and not isinstance(where := calculation.sides[at + 1], Unreadable):
            parsed.members += [(member, where) for member in _listed(calculation.sides[at], parsed.habits)]


def parse_all(formulas: Sequence[Formula], warn: Callable[[Token, str], None]) -> list[Parsed]:
    declared: dict[tuple[int, ...], Declarations] = {(): Declarations()}

    def declarations(comments: Sequence[Comment]) -> Declarations:
        key: tuple[int, ...] = ()
        for comment in (each for each in comments if each.word in ("for", "let")):
            earlier, key = declared[key], (*key, id(comment))
            if key not in declared:
                try:
                    text = text_of(comment.tokens).strip()
                    declared[key] = earlier.after_for(text) if comment.word == "for" else earlier.after_let(text)
                except InputError as error:
                    declared[key] = earlier
                    warn(
                        comment.start,
                        "this comment is not understood, and is ignored: " + str(error).partition("\n")[0],
                    )
        return declared[key]

    found, sections = list[Parsed](), defaultdict[int, Usage](Usage)
    lone: dict[Parsed, Side] = {}
    for formula in formulas:
        single = len(formula.tokens) == 1 and not is_relation(formula.tokens[0].text)
        chains = [] if single else chains_of(formula.tokens, formula.environment)
        calculations = [Calculation(chain, [_side(side) for side in chain.sides]) for chain in chains]
        if calculations and formula.displayed and not calculations[0].sides[0]:
            # It goes on from the display just before, or from something that only the words name.
            follows = found and found[-1].formula.displayed and found[-1].formula.paragraph == formula.paragraph
            last = found[-1].calculations[-1].sides[-1] if follows and found[-1].calculations else None
            calculations[0].sides[0] = last or (follows and lone.get(found[-1])) or ("\\ldots",)
        found.append(parsed := Parsed(formula, calculations, declarations(formula.comments)))
        if not chains:
            tokens = cleaned(formula.tokens)
            lone[parsed] = _side(tokens[:-1] if tokens and is_relation(tokens[-1].text) else tokens)
            faults = [token.text.removeprefix(FAULT) for token in formula.tokens if token.text.startswith(FAULT)]
            if isinstance(lone[parsed], Unreadable) and any(is_relation(token.text) for token in formula.tokens):
                faults.append(str(lone[parsed]))
            faults = [f"{formula.start.place}: {each}" for each in faults]
            formula.fault = formula.fault or "".join(faults[:1])
        for side in [lone[parsed]] if not chains else [side for each in calculations for side in each.sides]:
            if not isinstance(side, Unreadable):
                parsed.usage.scan(side)
        sections[formula.section].applied |= parsed.usage.applied
        sections[formula.section].bare |= parsed.usage.bare
    for parsed in found:
        given = parsed.declarations
        parsed.habits = Habits(parsed.usage, sections[parsed.formula.section], given.functions, given.values)
        for calculation in parsed.calculations:
            _link_up(calculation, parsed)
        said = (
            prose.is_random,
            prose.is_complex,
            prose.is_symmetric,
            lambda formula: prose.said_rank(formula) is not None,
        )
        if parsed in lone and any(test(parsed.formula) for test in said):
            parsed.alone = _listed(lone[parsed], parsed.habits)
    return found
