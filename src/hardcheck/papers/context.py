"""The steps of a document, each with what it may rest on."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from . import prose
from .calculations import Calculation, Parsed
from .comments import Declarations
from .dependence import Hints
from .facts import Fact, applies, instance, is_solved, oriented, parameters_of, same, subject_of
from .items import Unreadable, written
from .nodes import REVERSED, Link, Node, is_vague, letters, unknowns, walk
from .structure import Block, Formula, labels_in
from .tokens import Token, text_of

_MAX_FACTS = 14


class Problem(NamedTuple):
    """All that a worker needs to judge a step. `mentioned` has the symbols in the equations of the text nearby."""

    link: Link
    facts: tuple[Fact, ...] = ()
    declarations: Declarations = Declarations()
    hints: Hints = Hints()
    mentioned: tuple[str, ...] = ()
    # If it is only to be read: the reason, which may be empty.
    unjudged: str | None = None


@dataclass(eq=False)
class Source:
    """A fact, where it was stated, and the steps that it sums up."""

    fact: Fact
    start: Token
    formula: Formula
    steps: Sequence[Step] = ()

    @cached_property
    def forms(self) -> set[str]:
        """Those that a step must have one of, for this to bear on it."""
        return {subject_of(self.fact.link).form} if self.fact.solved else _forms(self.fact.link)


@dataclass(eq=False)
class Step:
    """`role` is its status if it is not to be judged, or if it is not proved. `sources` go with the problem's facts."""

    formula: Formula
    sign: Token
    left: Sequence[Token] = ()
    right: Sequence[Token] = ()
    role: str = ""
    reason: str | None = None
    problem: Problem | None = None
    sources: list[Source] = field(default_factory=list)


def _composed(links: Sequence[Link]) -> Link | None:
    """What a chain says of its two ends."""
    ops = {link.op for link in links} - {"="}
    if len(links) > 1 and not (ops <= {"<", "<="} or ops <= {">", ">="}):
        return None
    return Link(min(ops, default="="), links[0].left, links[-1].right)


def _general(link: Link) -> Fact:
    """A displayed formula for f(x) is one for any x."""
    link = oriented(link)
    return Fact(link, "cited", parameters_of(link) if is_solved(link) and link.left.form.endswith(")") else ())


def _usable(link: Link | str | None) -> bool:
    return isinstance(link, Link) and link.op in REVERSED and "~" not in link.op


def _forms(link: Link) -> set[str]:
    return {node.form for node in link.nodes() if node.unknown}


class Context:
    """Goes through the document once. `steps` is the result."""

    def __init__(self, document: Sequence[Parsed], blocks: Sequence[Block]) -> None:
        self.steps: list[Step] = []
        self.unknown_labels: list[tuple[Token, str]] = []
        self._blocks = {label: block for block in blocks for label in block.labels}
        self._labelled: dict[str, list[Source]] = defaultdict(list)
        self._stated: dict[Block, list[Source]] = defaultdict(list)
        self._supposed: dict[Block, list[Source]] = defaultdict(list)
        self._definitions: list[Source] = []
        self._assumed: list[Source] = []
        self._previous: list[Source] = []
        self._ranges: dict[str, list[Source]] = {}
        self._seen: set[Node] = set()
        self._ranks: dict[str, int] = {}
        self._survey(document)
        self._inline = {each: list(self._inline_facts(each)) for each in document if not each.formula.displayed}
        self._labels = {x for each in document for part in each.calculations for x in part.chain.labels}
        for at, parsed in enumerate(document):
            if at and parsed.formula.section != document[at - 1].formula.section:
                self._previous, self._ranges, self._seen = [], {}, set()
            self._ranks |= self._declared_ranks(parsed)
            if parsed.formula.displayed:
                self._display(parsed, list(_nearby(document, at)))
            else:
                self._note(parsed)

    def _survey(self, document: Sequence[Parsed]) -> None:
        """What each section shows of its symbols, before their use or after."""
        self._shown = defaultdict[int, dict[str, int]](dict)
        self._whole = defaultdict[int, dict[str, int]](dict)
        self._random = defaultdict[int, set[str]](set)
        self._complex = defaultdict[int, set[str]](set)
        self._symmetric = defaultdict[int, set[str]](set)
        for parsed in document:
            section, nodes = parsed.formula.section, [side for link in parsed.links for side in link[1:]]
            self._shown[section] |= {form: rank for node in nodes for form, rank in prose.shown_ranks(node)}
            self._shown[section] |= {form: rank for form, rank in self._declared_ranks(parsed).items() if rank}
            limits = (each.args[3] for node in nodes for each in walk(node) if each.kind in ("sum", "prod"))
            self._whole[section] |= {each.form: 1 for each in limits if each.plain}
            for member, where in parsed.members:
                self._complex[section].update([member.form] * written(where).startswith("\\mathbb{C}"))
                if member.plain and (least := prose.least_of_set(where)) is not None:
                    self._whole[section].setdefault(member.form, least)
            if not parsed.formula.displayed and prose.is_symmetric(parsed.formula):
                self._symmetric[section] |= {x.form for x in (*parsed.alone, *(x.left for x in parsed.links[:1]))}
            self._complex[section] |= {each.form for each in parsed.alone if prose.is_complex(parsed.formula)}
            drawn = [link.left for link in parsed.links if link.op == "\\sim"]
            self._random[section] |= {
                x.form for x in (*drawn, *parsed.alone * prose.is_random(parsed.formula)) if x.unknown
            }

    def _declared_ranks(self, parsed: Parsed) -> dict[str, int]:
        ranks = [(member, prose.rank_of_set(where)) for member, where in parsed.members]
        if named := parsed.alone or [link.left for link in parsed.links[:1] if not parsed.formula.displayed]:
            ranks += [(each, prose.said_rank(parsed.formula)) for each in named]
        return {node.form: rank for node, rank in ranks if rank is not None and node.kind == "symbol"}

    def _conditions(self, parsed: Parsed, calculations: Iterable[Calculation]) -> Iterator[Link]:
        for calculation in calculations:
            yield from (link for link in calculation.links if isinstance(link, Link) and _usable(link))
        for member, where in parsed.members:
            with suppress(Unreadable):
                yield from prose.bounds(member, where, parsed.habits) if member.kind == "symbol" else ()

    def _inline_facts(self, parsed: Parsed) -> Iterator[Source]:
        formula = parsed.formula
        if not parsed.calculations or formula.fault:
            return
        claimed = formula.within("claim") is not None
        given = prose.is_supposed(formula) if claimed else prose.is_given(formula)
        given |= bool(formula.within("assumption") or formula.within("definition"))
        marked = any(sign.text == ":=" for each in parsed.calculations for sign in each.chain.relations)
        for link in self._conditions(parsed, parsed.calculations):
            own = parameters_of(link) if is_solved(link) else ()
            formula_like = bool(own) and link.left.form.endswith(")") and not claimed and not prose.is_wanted(formula)
            # "Where x = 0" names a case, and not x.
            named = prose.is_defining(formula) and (prose.is_naming(formula) or any(unknowns(link.right)))
            if is_solved(link) and (marked or formula_like or named):
                yield Source(Fact(link, "definition", own), formula.start, formula)
            elif given:
                yield Source(Fact(oriented(link), "range" if prose.is_range(link) else "text"), formula.start, formula)

    def _note(self, parsed: Parsed) -> None:
        formula, ranges = parsed.formula, defaultdict(list)
        for source in self._inline[parsed]:
            if source.fact.origin == "definition":
                self._definitions.append(source)
            elif source.fact.origin == "range":
                ranges["".join(_forms(source.fact.link))].append(source)
            if block := formula.within("claim"):
                self._supposed[block].append(source)
            elif block := formula.within("assumption"):
                self._stated[block].append(source)
        self._ranges |= ranges
        if (block := formula.within("claim")) and not self._inline[parsed]:
            self._stated[block] += [
                Source(Fact(oriented(x), "cited"), formula.start, formula) for x in parsed.links if _usable(x)
            ]

    def _role(self, parsed: Parsed) -> str:
        formula = parsed.formula
        said = {comment.word for comment in formula.comments}
        if "skip" in said:
            return "skipped"
        innermost = next((block.kind for block in reversed(formula.blocks) if block.kind), "")
        if "assume" in said or innermost == "assumption" or (innermost == "claim" and prose.is_supposed(formula)):
            return "assumption"
        return "claim" if innermost == "claim" else ""

    def _defines(self, parsed: Parsed, link: Link, sign: Token, first: bool) -> bool:
        formula, left = parsed.formula, link.left
        if sign.text in (":=", "=:"):
            return True
        if not (first and is_solved(link) and left.kind == "symbol"):
            return False
        if prose.is_defining(formula) or formula.within("definition"):
            return True
        arguments = [each for each in left.args if each.kind != "num"] if left.form.endswith(")") else []
        earlier = [x.fact for x in self._live(formula) if x.formula.section == formula.section]
        known = [each for each in earlier if instance(each, left) is not None]
        if known and same(known[0].link, link):
            return not formula.within("claim")
        new = left not in self._seen or (bool(parameters_of(link)) and left.form.endswith(")"))
        declared = left.text in parsed.declarations.values | parsed.declarations.functions
        simple = all(each.unknown for each in arguments) and not any(
            mark.startswith("nabla") for mark in left.letter.marks
        )
        named = left.letter.word and left.form[-1] in ")]"
        return simple and new and not (known or declared or formula.within("claim") or named)

    def _live(self, formula: Formula) -> Iterator[Source]:
        """The definitions so far, latest first. One in a proof holds there; one in a theorem, in its proof too."""
        proved = [claim for block in formula.blocks for claim in block.proves]
        for source in reversed(self._definitions[-400:]):
            home = source.formula.within("proof") or source.formula.within("claim")
            # In another section a letter is soon used afresh, unless its definition was set apart.
            lasting = source.formula.section == formula.section or source.formula.within("definition") or source.steps
            if lasting and (home is None or home in formula.blocks or home in proved):
                yield source

    def _display(self, parsed: Parsed, nearby: Sequence[Parsed]) -> None:
        formula, role = parsed.formula, self._role(parsed)
        if formula.fault and role != "skipped":
            self.steps.append(Step(formula, formula.start, role="unread", reason=formula.fault))
            self._previous = []
            return
        using = [x for each in formula.comments if each.word == "using" for x in labels_in(text_of(each.tokens))]
        self.unknown_labels += [(formula.start, x) for x in using if x not in self._labelled and x not in self._blocks]
        asides = self._conditions(parsed, [each for each in parsed.calculations if each.chain.aside])
        local = [Source(Fact(x, "range" if prose.is_range(x) else "text"), formula.start, formula) for x in asides]
        local += [source for each in nearby for source in self._inline[each]]
        mentioned = {form for each in nearby for link in each.links if link.op == "=" for form in _forms(link)}
        mentioned |= {form for source in local if source.fact.link.op == "=" for form in _forms(source.fact.link)}
        own: list[Source] = []
        for calculation in (each for each in parsed.calculations if not each.chain.aside):
            chain, steps, defined = calculation.chain, [], []
            for at, (sign, link) in enumerate(zip(chain.relations, calculation.links, strict=True)):
                steps.append(step := Step(formula, sign, chain.sides[at], chain.sides[at + 1], role))
                if role == "skipped":
                    continue
                if isinstance(link, str):
                    step.role, step.reason = "unread", f"{sign.place}: {link}"
                    continue
                if self._defines(parsed, link, sign, not at):
                    step.role = "definition" if role != "assumption" or sign.text != "=" else role
                    meant = (
                        Link("=", link.right, link.left)
                        if sign.text == "=:" or (at and is_solved(Link("=", link.right, link.left)))
                        else link
                    )
                    if is_solved(meant):
                        defined.append(Source(Fact(meant, "definition", parameters_of(meant)), sign, formula, [step]))
                elif not role and formula.within("definition"):
                    step.role = "definition" if len(chain.relations) == 1 else ""
                cited = [*using, *chain.cited.get(at, ()), *formula.cited]
                self._pose(
                    step,
                    link,
                    parsed,
                    [*self._cited(cited, formula), *local, *reversed(own), *self._previous],
                    mentioned,
                )
            self.steps += steps
            self._definitions += defined
            if role != "skipped":
                own += self._record(calculation, steps, role)
        self._seen.update(each for link in parsed.links for side in link[1:] for each in unknowns(side))
        self._previous = own[::-1]

    def _record(self, calculation: Calculation, steps: Sequence[Step], role: str) -> list[Source]:
        """Files the chain under its labels and its theorem, and gives what the next display may use of it."""
        formula, pairs = steps[0].formula, list(zip(calculation.links, steps, strict=True))
        links = [link for link, _ in pairs if isinstance(link, Link) and _usable(link)]
        parts = [(link, [step]) for link, step in pairs if isinstance(link, Link) and _usable(link)]
        if len(pairs) == len(links) > 1 and (whole := _composed(links)):
            parts.append((whole, list(steps)))
        sources = [Source(_general(link), each[-1].sign, formula, each) for link, each in parts]
        for label in calculation.chain.labels:
            self._labelled[label] += sources[::-1]
        for block in formula.blocks:
            if block.kind == "claim" and role == "assumption":
                self._supposed[block] += sources
            elif block.kind != "proof" and block.labels:
                self._stated[block] += sources
        if role == "assumption" and not (formula.within("claim") or formula.within("assumption")):
            self._assumed += sources
        return [Source(each.fact._replace(origin="previous"), each.start, formula, each.steps) for each in sources[-3:]]

    def _cited(self, labels: Sequence[str], formula: Formula) -> Iterator[Source]:
        for label in dict.fromkeys(labels):
            yield from self._labelled.get(label, ())
            if label in self._blocks:
                yield from self._stated[self._blocks[label]]
        for block in formula.blocks:
            for claim in (block, *block.proves):
                yield from self._supposed[claim]
        here = (each for each in self._assumed if each.formula.section == formula.section)
        yield from (each for each in here if all(block in formula.blocks for block in each.formula.blocks))

    def _pose(self, step: Step, link: Link, parsed: Parsed, offered: Sequence[Source], mentioned: set[str]) -> None:
        formula = parsed.formula
        unjudged = "" if step.role in ("definition", "assumption") else self._out_of_reach(link, formula)
        read_only = unjudged is not None
        goals = [claim for block in formula.blocks for claim in block.proves or [block] * (block.kind == "claim")]
        supposed = [each.steps or each for claim in goals for each in self._supposed[claim]]

        def allowed(source: Source) -> bool:
            home = source.formula.within("claim")
            concluded = (
                home in goals and source.fact.origin != "definition" and (source.steps or source) not in supposed
            )
            elsewhere = source.fact.origin in ("previous", "range") and (home or source.formula.within("proof"))
            return not (
                concluded or (elsewhere and elsewhere not in (*formula.blocks, *goals)) or same(source.fact.link, link)
            )

        waiting = (
            [] if read_only else [*offered, *(x for each in self._ranges.values() for x in each), *self._live(formula)]
        )
        reached, chosen = [link], dict[Link, Source]()
        for _ in range(3):
            forms = set().union(*map(_forms, reached))
            for source in waiting:
                fact = source.fact
                if len(chosen) >= _MAX_FACTS or forms.isdisjoint(source.forms) or fact.link in chosen:
                    continue
                if fact.solved:
                    bears = any(applies(fact, each) for each in reached)
                    bears = bears and not any(
                        each.fact.origin == fact.origin == "definition" and each.fact.link.left == fact.link.left
                        for each in chosen.values()
                    )
                else:
                    bears = not any(map(is_vague, fact.link.nodes()))
                if bears and allowed(source):
                    chosen[fact.link] = source
            if len(reached) == len(reached := [link, *chosen]):
                break
        step.sources = list(chosen.values())
        facts = [
            each.fact._replace(distant=each.formula.section != formula.section and each.fact.origin == "definition")
            for each in step.sources
        ]
        forms = set().union(*map(_forms, reached))
        step.problem = Problem(
            link,
            tuple(facts),
            parsed.declarations,
            self._hints(formula, forms, facts),
            tuple(sorted(mentioned & forms)),
            unjudged,
        )

    def _out_of_reach(self, link: Link, formula: Formula) -> str | None:
        if link.op not in REVERSED:
            return f"a link by {link.op} is read, and is not judged"
        ordered = link.op != "=" or any(node.kind in ("call", "norm", "inner") for node in link.nodes())
        if ordered and _forms(link) & self._complex[formula.section]:
            return "the text makes one of its symbols complex, and the language has only real numbers"
        left, right = (Counter(x for x in walk(side) if is_vague(x)) for side in link[1:])
        if any(
            count > 1 and x not in other for one, other in ((left, right), (right, left)) for x, count in one.items()
        ):
            return "two terms such as O(x) on one side need not be equal, so they cannot cancel"
        if not _forms(link) and prose.may_be_false(formula):
            return "it may be meant as a contradiction, or in another arithmetic"
        return None

    def _hints(self, formula: Formula, forms: set[str], facts: Sequence[Fact]) -> Hints:
        def only(known: Mapping[str, int]) -> tuple[tuple[str, int], ...]:
            return tuple((form, known[form]) for form in sorted(forms) if form in known)

        section = formula.section
        depends = {}
        for fact in reversed([each for each in facts if each.solved and not each.distant]):
            depends[fact.link.left.form] = tuple(sorted(letters(fact.link.right) - letters(fact.link.left)))
        ranks = only({**self._ranks, **self._shown[section]})
        random, symmetric = (tuple(sorted(forms & each[section])) for each in (self._random, self._symmetric))
        return Hints(ranks, only(self._whole[section]), random, tuple(depends.items()), symmetric)


def _nearby(document: Sequence[Parsed], at: int) -> Iterator[Parsed]:
    """The inline formulas since the display before, in its paragraph, and those that end its sentence."""
    formula = document[at].formula
    for each in document[at + 1 : at + 5]:
        lead = each.formula.lead
        rest = lead.removeprefix(formula.lead).split()
        if each.formula.displayed or not lead.startswith(formula.lead) or each.formula.blocks != formula.blocks:
            break
        if rest[:1] == ["$"] and not {"so", "hence", "thus", "therefore", "which", "i", "or", "implies"} & {*rest}:
            yield each
    for each in document[max(at - 8, 0) : at][::-1]:
        if (
            each.formula.displayed
            or each.formula.paragraph < formula.paragraph - 1
            or each.formula.blocks != formula.blocks
        ):
            break
        yield each
