"""Decides one step, in a worker: with no hypothesis if it can, then with few, and else by looking for a slip."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import chain

from hardcheck.kernel.evidence import Certificate, Json
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Reals, Statement
from hardcheck.prover.pipeline import decide
from hardcheck.prover.recall import replayed
from hardcheck.runtime import workers
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.results import CheckResult

from .context import Problem
from .dependence import Dependence
from .edits import Edit, described, edits
from .facts import applies, consistent, same, unfolded
from .meaning import Meaning, meaning_of
from .nodes import REVERSED, Link, canonical, is_vague, unknowns, walk
from .probe import Blind, Trial, trial
from .ranks import VECTOR, by_style
from .translation import is_identity, whole_symbols

_GLANCE_SECONDS = 0.003
# For each side of the step.
_MAX_REPAIRS = 2
_MAX_VARIANTS = 6
_MAX_STRANGERS = 4


@dataclass(frozen=True)
class Finding:
    """`used` has the places of the facts that it rests on, among the problem's."""

    status: str = "open"
    reading: str | None = None
    assumed: Sequence[str] = ()
    used: Sequence[int] = ()
    certificate: Certificate | None = None
    counterexample: Mapping[str, Json] | None = None
    repair: str | None = None
    reason: str | None = None
    # The repaired steps, in LaTeX.
    repaired: Sequence[str] = ()


@dataclass
class Variant:
    """A step with some of its facts: equations for an unknown are put in, and the others become side conditions."""

    problem: Problem
    chosen: tuple[int, ...]
    used: list[int] = field(init=False)
    links: list[Link] = field(init=False)

    def __post_init__(self) -> None:
        facts, given = self.problem.facts, self.problem.declarations
        rules = consistent([*given.rules, *(facts[at] for at in self.chosen if facts[at].solved)])
        step = unfolded(self.problem.link, rules)
        others = [(at, facts[at].link) for at in self.chosen if not facts[at].solved] + [
            (-1, x) for x in given.conditions
        ]
        conditions = [(at, unfolded(link, rules), link) for at, link in others]
        present = {node.form for node in step.nodes() if node.unknown}
        present |= {x.form for at, link, _ in conditions if at < 0 or facts[at].origin != "range" for x in link.nodes()}
        present.discard("")
        closed = [each for each in conditions if not any(x.unknown for x in each[1].nodes())]
        conditions = [each for each in conditions if each in closed or any(x.form in present for x in each[1].nodes())]
        self.links = [step, *(link for _, link, _ in conditions)]
        # A value for a square still binds its base, where that is left.
        left = {node for link in self.links for node in link.nodes()}
        squares = [rule for rule in rules if rule.link.left.kind == "pow" and rule.link.left.args[0] in left]
        self.links += [Link("=", x.link.left, unfolded(x.link, rules).right) for x in squares]
        reached = [self.problem.link, *(link for *_, link in conditions)]
        active = squares
        while new := [rule for rule in rules if rule not in active and any(applies(rule, link) for link in reached)]:
            active += new
            reached += [Link("", rule.link.right, rule.link.right) for rule in new]
        self.used = sorted({at for at, *_ in conditions if at >= 0} | {at for at in self.chosen if facts[at] in active})

    @cached_property
    def meaning(self) -> Meaning:
        return meaning_of(self.links, self.problem.declarations, self.problem.hints)

    @cached_property
    def dependence(self) -> Dependence:
        return Dependence(self.links, self.problem.declarations, self.problem.hints)

    @cached_property
    def commented(self) -> bool:
        """Whether a comment binds one of its symbols. The probe knows nothing of such bindings."""
        return any(each.declared for each in self.dependence.table.values())

    def probe(self, hasty: bool = False) -> Trial | None:
        found = self.dependence
        try:
            whole = whole_symbols(found.links, found.table, self.problem.hints)
            ones = [size.form for *_, size in found.sizes]
            ones += [form for form, each in found.table.items() if is_identity(each.node) and self._has_arrays]
            vectors = {form for form, rank in self.problem.hints.ranks if rank == VECTOR}
            arrays = {form for form, x in found.table.items() if by_style(x.node) == VECTOR or x.node.form in vectors}
            return trial(found.links, whole, ones, arrays, hasty)
        except Blind:
            return None

    @property
    def _has_arrays(self) -> bool:
        shown = any(node.bold or node.kind in ("T", "norm", "inner") for node in self.links[0].nodes())
        return shown or any(rank for _, rank in self.problem.hints.ranks)

    @cached_property
    def trial(self) -> Trial | None:
        return self.probe()

    @property
    def strangers(self) -> int:
        """How many unknowns are on one side only, and in no condition."""
        left, right = ({x.form for x in unknowns(side)} for side in self.dependence.links[0][1:])
        return len((left ^ right) - {x.form for link in self.dependence.links[1:] for x in link.nodes()})

    def finding(self, status: str, **details: Json) -> Finding:
        return Finding(status, show(self.meaning.statement), self.meaning.assumed, self.used, **details)


def judge(problem: Problem, seconds: float, record: Json = None) -> Finding:
    """`record` is an earlier finding, as JSON. Its certificate is replayed, against a statement that is read afresh."""
    if record and (found := _recalled(problem, record)):
        return found
    try:
        return _Judge(problem, seconds).run()
    except InputError as error:
        return Finding("unread", reason=str(error))


def as_record(finding: Finding) -> Json:
    return asdict(replace(finding, certificate=None)) | {"certificate": finding.certificate}


def _recalled(problem: Problem, record: Json) -> Finding | None:
    with suppress(Exception):  # Whatever is wrong with a record, the search takes over.
        variant = Variant(problem, tuple(record["used"]))
        result = replayed(record, variant.meaning.statement)
        if result is not None and (result.verdict == "proved" or variant.meaning.declared):
            found = _from_result(variant, result)
            return (
                found
                if result.verdict == "proved"
                else replace(found, repair=record["repair"], repaired=record["repaired"])
            )
    return None


def _from_result(variant: Variant, result: CheckResult) -> Finding:
    certificate = result.certificate if result.certified else None
    reason = result.reason if result.verdict != "proved" else None
    return variant.finding(result.verdict, certificate=certificate, counterexample=result.counterexample, reason=reason)


def _proof(statement: Statement, deadline: float) -> CheckResult | None:
    from hardcheck.prover import attempts  # A run that only replays does not pay for loading the search.
    from hardcheck.prover.refute.search import Search

    search = Search(statement)
    search.glance(_GLANCE_SECONDS, deadline)
    if not search.witnesses and not search.failure:
        search.widen()
        search.run(min(deadline, time.monotonic() + 0.4), lambda: search.witnesses or search.unconfirmed)
    result = None if search.failure or search.empty else attempts.proof(search, deadline, None, {})
    return result if isinstance(result, CheckResult) else None


class _Judge:
    def __init__(self, problem: Problem, seconds: float) -> None:
        self.problem, self.seconds, self.started = problem, seconds, time.monotonic()
        self.bare = Variant(problem, ())

    def within(self, share: float) -> float:
        return min(time.monotonic() + share * self.seconds, self.started + self.seconds)

    @property
    def late(self) -> bool:
        return time.monotonic() > self.started + self.seconds

    def run(self) -> Finding:
        problem, link = self.problem, self.problem.link
        if link.op not in REVERSED:
            return Finding(reading=self._unjudged(), reason=problem.unjudged)
        if problem.unjudged is not None:
            return self.bare.finding("open", reason=problem.unjudged)
        workers.report(self.bare.finding("open", reason="the time ran out"))
        variants, hopeful = [], 0
        for variant in self._variants():
            variants.append(variant)
            seen = None if variant.commented or "~" in link.op else variant.trial
            if (seen is None or seen.holds) and hopeful < (6 if variant.commented else 3) and not self.late:
                hopeful += 1
                # A hypothesis that the probe cannot judge is a long shot, and must leave time to look for a slip.
                share = 0.08 if seen is None and not variant.commented and self.bare.trial else 0.4
                for each in (*self._leaner(variant), variant):
                    with suppress(InputError):
                        if result := _proof(each.meaning.statement, self.within(share)):
                            return _from_result(each, result)
        fullest = max(reversed(variants), key=lambda each: len(each.used))
        if self.bare.meaning.declared and "~" not in link.op:
            return self._declared(fullest if fullest.meaning.declared else None, variants)
        return self._slip(variants) or self._open(variants)

    def _leaner(self, variant: Variant) -> Iterator[Variant]:
        """The same without the facts that it seems to do without, if there are any."""
        lean = variant
        for at in reversed(variant.used if len(variant.used) > 1 and not variant.commented else []):
            fewer = Variant(self.problem, tuple(each for each in lean.used if each != at))
            lean = fewer if fewer.trial and fewer.trial.holds and not self.late else lean
        if lean is not variant and lean.used:
            yield Variant(self.problem, tuple(lean.used))

    def _unjudged(self) -> str:
        link = self.problem.link
        sides = [Variant(self.problem._replace(link=Link("=", side, side)), ()).meaning for side in link[1:]]
        return f" {link.op} ".join(show(each.statement.relation.left) for each in sides)

    def _variants(self) -> Iterator[Variant]:
        """From the fewest facts to the most, and no two alike."""
        facts = list(enumerate(self.problem.facts))
        ranges = [at for at, fact in facts if fact.origin == "range"]
        rules = [at for at, fact in facts if fact.solved]
        others = [at for at, _ in facts if at not in ranges + rules]
        singles = [[at] for at in sorted(rules + others)]
        defined = [at for at in rules if self.problem.facts[at].origin == "definition"]
        groups = [
            [],
            *singles,
            defined,
            rules,
            *([at, *defined] for at in sorted({*rules, *others} - {*defined})),
            others,
            rules + others,
        ]
        seen = [self.bare.used]
        yield self.bare
        for group in groups:
            if not self.late and (variant := Variant(self.problem, (*group, *ranges))).used not in seen:
                seen.append(variant.used)
                # What is recalled later is built from `used` alone, so this must be too.
                yield variant if variant.chosen == tuple(variant.used) else Variant(self.problem, tuple(variant.used))

    def _declared(self, fullest: Variant | None, variants: Sequence[Variant]) -> Finding:
        """A counterexample must satisfy all that the step may rest on."""
        variant = fullest or max((each for each in variants if each.meaning.declared), key=lambda each: len(each.used))
        facts = self.problem.facts
        if any(facts[at].origin == "cited" and at not in variant.used for each in variants for at in each.used):
            return variant.finding("open", reason="what it cites has symbols that no comment declares")
        try:
            result = decide(variant.meaning.statement, max(self.within(0.5) - time.monotonic(), 0.2), repairs=False)
        except InputError:
            reason = "its declarations and hypotheses contradict each other"
            if not variant.used:
                return variant.finding("open", reason=reason)
            return self._declared(self.bare, variants)
        if result.verdict == "unknown":
            return variant.finding("open", reason=result.reason)
        found = _from_result(variant, result)
        if result.verdict == "refuted":
            if _is_rounded(variant):
                return variant.finding(
                    "open", reason="a decimal seems to be rounded, or a logarithm to have another base"
                )
            slip = self._slip([variant], known_false=True)
            return replace(found, repair=slip.repair, repaired=slip.repaired) if slip else found
        return found

    def _slip(self, variants: Sequence[Variant], known_false: bool = False) -> Finding | None:
        link = self.problem.link
        seen = [each.trial for each in variants if not each.commented and each.trial]
        if not known_false and any(each.positive and not each.failures for each in seen):
            return None
        for variant in variants:
            vague = [Counter(filter(is_vague, walk(side))) for side in variant.links[0][1:]]
            if vague[0] != vague[1] or link.op in ("!=", "<~", ">~"):
                return None
        near = [
            x
            for x in variants
            if not any(self.problem.facts[at].distant for at in x.used) and x.strangers <= _MAX_STRANGERS
        ]
        for variant in sorted(near, key=lambda each: (each.strangers, len(each.used)))[:_MAX_VARIANTS]:
            if variant.trial and variant.trial.failures and (found := list(self._repairs(variant))):
                witness = None if known_false else self._counterexample(variant)
                if witness or known_false or not variant.commented:
                    repair = "; or ".join(described(link, each) for each in found)
                    repaired = [str(each.link) for each in found]
                    reason = "it is false as it stands, and is proved with this repair"
                    return variant.finding(
                        "suspect", counterexample=witness, repair=repair, repaired=repaired, reason=reason
                    )
        return None

    def _counterexample(self, variant: Variant) -> Mapping[str, Json] | None:
        with suppress(InputError):
            result = decide(variant.meaning.statement, max(self.within(0.1) - time.monotonic(), 0.2), repairs=False)
            return result.counterexample if result.verdict == "refuted" else None
        return None

    def _repairs(self, variant: Variant) -> Iterator[Edit]:
        link, tried, found = self.problem.link, set[Link](), list[Edit]()
        always_false = bool(variant.trial and variant.trial.failures == 1)
        for edit in edits(link):
            if self.late or (found and edit.stage > found[0].stage):
                return
            if edit.link in tried or sum(each.side == edit.side for each in found) >= _MAX_REPAIRS:
                continue
            tried.add(edit.link)
            changed = Variant(self.problem._replace(link=edit.link), variant.chosen)
            seen = changed.probe(hasty=True)
            if not (seen and seen.holds and self._is_plausible(edit, changed)):
                continue
            # Few points come near the edge of a hypothesis.
            tight = seen.least < (0.1 if any(self.problem.facts[at].origin != "range" for at in changed.used) else 2e-3)
            # An inequality that holds somewhere may only lack a condition, and a weaker one is no repair.
            if link.op != "=" and not always_false and (seen.equal or not tight or _is_drastic(edit)):
                continue
            with suppress(InputError):
                if _proof(changed.meaning.statement, self.within(0.3)):
                    found.append(edit)
                    yield edit

    def _is_plausible(self, edit: Edit, changed: Variant) -> bool:
        """An edit that only undoes what the step set out to do shows no slip."""
        old, new = self.problem.link, edit.link
        if any(same(fact.link, new) for fact in self.problem.facts):
            return False
        moved = Counter(x for x in old.nodes() if x.plain)
        moved.subtract(x for x in new.nodes() if x.plain)
        # A new formula for a name may be a new definition, which other symbols can always be bent to fit.
        if any(moved.values()) and any(fact.solved and fact.link.left == old.left for fact in self.problem.facts):
            return False
        related = {*self.problem.mentioned, *(x.link.left.form for x in self.problem.facts if x.solved)}
        if any(count and node.form in related for node, count in moved.items()):
            return False
        if edit.kind == "factor" and {x.form for x in old.nodes()} != {x.form for x in new.nodes()}:
            return False  # What stands only there has a value that was given elsewhere.
        # Between two products, a symbol more or less is a fact such as P^2 = P, and a sign is a symmetry.
        kinds = {node.kind for node in old.nodes()}
        if "add" not in kinds and (any(moved.values()) or (edit.kind == "sign" and "over" in kinds)):
            return False
        if canonical(new.left) != canonical(new.right):
            return True
        outer = [set(chain(*map(unknowns, link[1:]))) for link in (old, new)]
        simple = edit.kind in ("sign", "factor") and outer[0] == outer[1] and not any(moved.values())
        return (
            simple
            and old.op == "="
            and sum(1 for _ in old.nodes()) > 16
            and not any(x.kind == "over" for x in old.nodes())
        )

    def _open(self, variants: Sequence[Variant]) -> Finding:
        for variant in variants:
            if variant.commented or not (seen := variant.trial):
                continue
            if seen.holds:
                return variant.finding("open", reason=f"no proof was found; {_advice(variant)}")
            if seen.positive and not seen.failures and _is_declarable(variant):
                names = [each.name for each in variant.meaning.guessed if isinstance(each, Reals) and not each.lower]
                comment = ", ".join(f"{_spelled(variant, name)} > 0" for name in names) or "..."
                return variant.finding("open", reason=f"it may only need signs, as in `% hardcheck: for {comment}`")
        rests = (
            "it seems to rest on something said elsewhere: cite that by `% hardcheck: using LABEL`, "
            "or accept the step by `% hardcheck: assume`"
        )
        return self.bare.finding(
            "open", reason=rests + (f"; or {_advice(self.bare)}" if _is_declarable(self.bare) else "")
        )


def _is_drastic(edit: Edit) -> bool:
    """A new square, or another symbol, can make almost any inequality true."""
    return edit.stage > 0 and edit.kind != "factor"


def _spelled(variant: Variant, name: str) -> str:
    written = variant.meaning.spelled.get(name, name)
    return name if written.lstrip("\\") == name else written


def _is_declarable(variant: Variant) -> bool:
    return bool(variant.meaning.guessed) and all(x.node.plain and not x.role for x in variant.dependence.table.values())


def _advice(variant: Variant) -> str:
    if not _is_declarable(variant):
        return "`% hardcheck: assume` accepts it"
    return f"have it decided by `% hardcheck: for {', '.join(map(show, variant.meaning.guessed))}`"


def _is_rounded(variant: Variant) -> bool:
    """Of a step between numerals, which nothing had to declare."""
    nodes = list(variant.problem.link.nodes())
    if not variant.meaning.statement.bindings and any(node.text == "log" for node in nodes):
        return True
    places = [len(node.text.partition(".")[2]) for node in nodes if node.kind == "num" and "." in node.text]
    return bool(
        places and variant.trial and variant.trial.positive and min(variant.trial.positive) > -5 * 10.0 ** -min(places)
    )
