"""Reads a document, has its steps judged in workers, and says what each rests on."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hardcheck.kernel.evidence import Json
from hardcheck.language.reader import allow_deep_trees
from hardcheck.runtime.cache import Cache, key_of, users_cache
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.executor import Task, run_all
from hardcheck.runtime.workers import check_timeout

from .calculations import parse_all
from .context import Context, Problem, Source, Step
from .expansion import Expansion
from .judge import Finding, as_record, judge
from .layout import CITED, LABEL, PROSE, cleaned
from .nodes import bound_by, letters
from .results import ALARMS, PaperResult, StepResult
from .structure import Outline
from .tokens import FAULT, Token, joined

DEFAULT_TIMEOUT = 5.0
MAX_STEPS = 50_000
_FEW = 4
# Of what is taken from the cache with no certificate, nothing can fail a run but a suspect, under --strict.
_HARMLESS = ("open", "checked", "suspect", "unread")
Update = Callable[[int, int], object]


class Paper:
    """A document that has been read. Raises InputError if its main file cannot be, or if it passes a limit."""

    def __init__(self, main: Path, root: Path | None = None) -> None:
        allow_deep_trees()
        self.started = time.monotonic()
        if root is not None and not root.is_dir():
            raise InputError(f"{root}: the root must be a folder")
        if main.is_dir():
            raise InputError(f"{main} is a folder; give the document's main .tex file")
        self.expansion = text = Expansion(main, root)
        outline = Outline(text.tokens, text.theorems, text.warn)
        text.tokens = []
        self.displays = {each: at for at, each in enumerate(x for x in outline.formulas if x.displayed)}
        if sum(token.text == "=" for each in self.displays for token in each.tokens) + len(self.displays) > MAX_STEPS:
            raise InputError(f"{main}: the document passes the limit of {MAX_STEPS:,} displays and equations")
        context = Context(parse_all(outline.formulas, text.warn), outline.blocks)
        for token, label in context.unknown_labels:
            text.warn(token, f"nothing before this display has the label {label}")
        self.steps = context.steps
        self._findings: dict[Step, Finding] = {}
        self._seconds: dict[Step, float] = {}

    def check(
        self,
        timeout: float | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        cache: bool = True,
        update: Update = lambda done, total: None,
    ) -> PaperResult:
        seconds, store = (
            check_timeout(DEFAULT_TIMEOUT if timeout is None else timeout),
            users_cache() if cache else None,
        )
        waiting = [step for step in self.steps if step.problem]
        while True:
            self._judge(waiting, seconds, jobs, scheduler, store, update)
            if not (waiting := [step for step in self.steps if self._drop_false_facts(step)]):
                break
        if store:
            store.trim()
        steps = tuple(map(self._result, self.steps))
        unread = {step.display for step in steps if step.status == "unread"}
        counts = len(self.displays), len(self.displays) - len(unread)
        warnings, took = tuple(dict.fromkeys(self.expansion.warnings)), time.monotonic() - self.started
        linked = {step.formula for step in self.steps}
        stepless = [
            (at, x.start.place, _latex(cleaned(x.tokens))) for x, at in self.displays.items() if x not in linked
        ]
        return PaperResult(*counts, steps, not any(step.fails() for step in steps), warnings, took, tuple(stepless))

    def _judge(
        self,
        steps: Sequence[Step],
        seconds: float,
        jobs: int | None,
        scheduler: str | None,
        store: Cache | None,
        update: Update,
    ) -> None:
        alike: dict[Problem, list[Step]] = {}
        for step in steps:
            alike.setdefault(step.problem, []).append(step) if step.problem else None
        tasks, pending = [], []
        for problem, group in alike.items():
            key = key_of("paper", _edition(), str(seconds), _described(problem)) if store else ""
            record = store.load(key) if store else None
            if found := _harmless(record, problem):
                self._findings |= dict.fromkeys(group, found)
            else:
                tasks.append(Task(judge, (problem, seconds, record), 2 * seconds))
                pending.append((key, record, group))
        if scheduler is None and jobs is None and sum(record is None for _, record, _ in pending) <= _FEW:
            jobs = 1  # A second worker would take longer to start than the replays take.
        for done, (at, outcome) in enumerate(run_all(tasks, jobs, scheduler), 1):
            key, record, group = pending[at]
            if (found := outcome.value) is None:
                reason = (
                    "the time ran out"
                    if outcome.failure == "timeout"
                    else f"the check broke down: {outcome.detail[-200:]}"
                )
                last = outcome.last_report
                found = replace(last if isinstance(last, Finding) else Finding(), reason=reason)
            replayed = found.certificate and isinstance(record, dict) and record.get("certificate") == found.certificate
            if store and outcome.failure in (None, "timeout") and not replayed:
                store.store(key, as_record(found))
            self._findings |= dict.fromkeys(group, found)
            self._seconds |= dict.fromkeys(group, outcome.seconds)
            update(done, len(tasks))

    def _is_false(self, source: Source) -> bool:
        return any(step in self._findings and self._findings[step].status in ALARMS for step in source.steps)

    def _drop_false_facts(self, step: Step) -> bool:
        """Whether the step rested on one that turned out false. It must then be judged again without."""
        found = self._findings.get(step)
        if not (found and step.problem and any(self._is_false(step.sources[at]) for at in found.used)):
            return False
        kept = [at for at, source in enumerate(step.sources) if not self._is_false(source)]
        step.problem = step.problem._replace(facts=tuple(step.problem.facts[at] for at in kept))
        step.sources = [step.sources[at] for at in kept]
        return True

    def _status(self, step: Step) -> str:
        status = self._findings[step].status if step in self._findings else step.role
        return step.role if step.role and status in ("open", "checked") else status

    def _rested_on(self, step: Step, seen: set[Step]) -> list[str]:
        """The facts that a finding used and, behind those that are proved, the ones that they used."""
        lines = []
        indices = {
            x.letter.text for node in (step.problem.link.nodes() if step.problem else ()) for x in bound_by(node)
        }
        for source in (step.sources[at] for at in self._findings[step].used):
            fact, statuses = source.fact, {self._status(each) for each in source.steps}
            if fact.origin == "definition":
                kind = "the definition"
            elif not statuses:
                kind = "the text"
            else:
                weakest = min(statuses, key=lambda status: (status == "proved", status == "definition", status))
                kind = f"the {weakest}" + " step" * (weakest in ("proved", "open", "checked"))
                kind += ", which is not proved," * (weakest in ("open", "checked", "claim"))
            general = [each.form for each in fact.parameters] + sorted(
                indices & letters(fact.link.left) if fact.solved else ()
            )
            scope = f" for any {', '.join(dict.fromkeys(general))}" * bool(general)
            lines.append(f"{fact.link}{scope}, from {kind} at {source.start.place}")
            for earlier in (each for each in source.steps if self._status(each) == "proved" and each not in seen):
                seen.add(earlier)
                lines += self._rested_on(earlier, seen)
        return lines

    def _result(self, step: Step) -> StepResult:
        found, status = self._findings.get(step, Finding(reason=step.reason)), self._status(step)
        tokens = [*step.left, step.sign, *step.right]
        assumed = [*self._rested_on(step, {step}), *found.assumed] if step in self._findings else []
        reason = f"{step.sign.place}: {found.reason}" if status == "unread" and step.problem else found.reason
        return StepResult(
            step.sign.file,
            step.sign.line,
            self._source(step.sign, tokens if step.left or step.right else [step.sign, *step.formula.tokens[:200]]),
            found.reading,
            status,
            tuple(dict.fromkeys(assumed)),
            found.certificate is not None,
            found.counterexample,
            found.repair,
            None if status in ("definition", "assumption") else reason,
            found.certificate,
            self.displays[step.formula],
            (_latex(step.left), _latex([step.sign]) if step.left or step.right else "", _latex(step.right)),
            tuple(found.repaired),
            self._seconds.get(step, 0.0),
        )

    def _source(self, sign: Token, tokens: Sequence[Token]) -> str:
        """As the author wrote it. What an opening `\\left` or a closing brace was cut from is put back."""
        own, text = [each for each in tokens if each.file == sign.file], self.expansion.texts.get(sign.file, "")
        start, end = min(each.start for each in own), max(each.end for each in own)
        for opening in ("\\left", "\\underbrace{", "\\big", "\\Big"):
            start -= len(opening) * text.endswith(opening, 0, start)
        while text[start:end].count("{") > text[start:end].count("}") and text[end : end + 1] == "}":
            end += 1
        return text[start:end]


def _latex(tokens: Sequence[Token]) -> str:
    spelled = {"\\lgroup": "(", "\\rgroup": ")"}
    texts = (f"\\text{{ {x.text.removeprefix(PROSE)} }}" if x.text.startswith(PROSE) else x.text for x in tokens)
    return joined(spelled.get(text, text) for text in texts if not text.startswith((FAULT, LABEL, CITED)))


def _described(problem: Problem) -> str:
    """The same in each run, which the order of a set is not."""
    given = problem.declarations
    definitions = [(name, each.parameters, each.body) for name, each in given.definitions]
    return repr((problem._replace(declarations=replace(given, definitions=())), definitions))


def _edition() -> str:
    """Changes with each installation, since a later release may prove what an earlier one left open."""
    return str(Path(__file__).stat().st_mtime_ns)


def _harmless(record: Json, problem: Problem) -> Finding | None:
    with suppress(TypeError, KeyError):
        found = Finding(**record)
        texts = (found.reading or "", found.repair or "", found.reason or "", *found.assumed, *found.repaired)
        sound = all(isinstance(each, str) for each in texts) and isinstance(found.counterexample, dict | None)
        if sound and found.status in _HARMLESS and all(at in range(len(problem.facts)) for at in found.used):
            return replace(found, certificate=None, used=[int(at) for at in found.used])
    return None
