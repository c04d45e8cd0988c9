"""Runs several ways of choosing points side by side, and keeps what they find.

Each way is a generator that yields after a small amount of work. The one that has used the least time goes next, so a
search can be stopped and taken up again.
"""

import contextlib
import functools
import itertools
import random
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from flint import fmpq

from hardcheck.exact.evaluate import Scope
from hardcheck.exact.failures import NoValue, OutOfTime, Unknown
from hardcheck.exact.ranges import ends
from hardcheck.exact.terms import Value
from hardcheck.kernel.tree import ESTIMATES, Condition, Integers, Limit, Reals, Statement, walk

from . import proposals, solver
from .chart import Chart
from .descent import descend, slack
from .domain import Box, Domain, Point, Variable, assignments, key_of, simple_values
from .judge import Judgement, by_balls, judge, judge_trend
from .roots import roots
from .sweep import sweep
from .trials import Trials

T = TypeVar("T")
Way = Iterator[None]

_FIRST_ALLOWANCE = 0.25  # seconds for one point
_MAX_RANDOM_POINTS = 20_000
_MAX_FAILURES_IN_A_ROW = 300
_MAX_REMEMBERED = 200_000
_MAX_WITNESSES = 30
_HEAD_START = 0.015
_MAX_DESCENTS = 300


def is_pointwise(statement: Statement) -> bool:
    """Whether the sides at one point decide it: it is no rate, no estimate, and about no limit."""
    limits = any(isinstance(node, Limit) for node in walk(statement.relation))
    return not (limits or statement.approach or statement.relation.op in ESTIMATES)


class Search:
    def __init__(self, statement: Statement) -> None:
        self.statement, self.domain = statement, Domain(statement)
        self.refuted: Judgement | None = None
        self.undefined: Judgement | None = None
        # Some points of the domain, whatever the statement does there.
        self.witnesses: list[Point] = []
        # Points that may be counterexamples, or that may lie in the domain, for the prover to tell.
        self.suspects: list[Point] = []
        self.unconfirmed: list[Point] = []
        self.held = 0
        # The sizes and other integers of the instances that held, by name.
        self.integers: dict[str, set[int]] = {}
        self.digits: int | None = None
        # The points of `sampled` that could not be evaluated.
        self.doubts = 0
        self.first_doubt: Judgement | None = None
        # Boxes that were gone through: at sample values of the real variables, and for all of them.
        self.sampled: Box | None = None
        self.swept: Box | None = None
        self.solver_agrees = False
        self.empty = False
        self._deadline = 0.0
        self._wide = False
        self._seen: set[str] = set()
        self._expanded: list[Point] = []
        self.pointwise = is_pointwise(statement)
        self._boxed = self.domain.plain and self.pointwise and not self.domain.limits
        sampling = self._sampling() if self._boxed else self._trying()
        # This way sets the scope of `checked`, so its time counts for less.
        self._favoured = self._sweeping() if self._boxed and self.domain.continuous else sampling
        self._ways = dict.fromkeys((sampling, self._favoured), 0.0)

    @property
    def failure(self) -> Judgement | None:
        return self.refuted or self.undefined

    @property
    def finished(self) -> bool:
        """Whether the whole domain has been gone through."""
        box = self.swept if self.domain.continuous else self.sampled
        return self.empty or (box is not None and box.exhausted and not box.gaps and bool(self.witnesses))

    @property
    def settled(self) -> bool:
        """Whether more time would add nothing."""
        return self.finished or self.solver_agrees or not self._ways

    def widen(self, hints: Iterable[Point] = ()) -> None:
        """Also look far from the boundary, starting from `hints`, which may leave variables out."""
        if not self._boxed:
            return
        ways = [self._hinted(hints)]
        if not self._wide:
            ways += [
                self._near_constants(),
                self._descending(),
                self._striding(),
                self._approximating(),
                self._scattering(),
            ]
            ways += [self._trying()] * any(isinstance(step, Condition) for step in self.domain.steps)
            # The sweep gives an algebraic root exactly, and Z3 is slow to start.
            for way in (self._rooting(), self._solving()):
                self._ways[way] = min(self._ways.values(), default=0.0) + _HEAD_START * bool(self.witnesses)
        self._wide = True
        self._ways |= dict.fromkeys(ways, min(self._ways.values(), default=0.0))

    def run(self, deadline: float, until: Callable[[], object] = lambda: False) -> None:
        """Until a false point is found, the domain is exhausted, `until()` is true, or time is up."""
        self._deadline = deadline
        while self._ways and not (self.refuted or self.finished or until()) and (now := time.monotonic()) < deadline:
            way = min(self._ways, key=self._ways.__getitem__)
            if next(way, "done"):
                del self._ways[way]
            else:
                self._ways[way] += (time.monotonic() - now) / (3 if way is self._favoured else 1)

    def allow(self, deadline: float) -> None:
        """Lets others use `scope_at` until then."""
        self._deadline = deadline

    def glance(self, seconds: float, deadline: float) -> None:
        """Until any failure, or for `seconds` of processor time: a busy machine should not look at fewer points."""
        stop = time.thread_time() + seconds
        self.run(deadline, lambda: self.failure or self.solver_agrees or time.thread_time() > stop)

    def scope_at(self, point: Point, allowance: float = _FIRST_ALLOWANCE) -> Scope:
        return self.domain.scope(point, min(self._deadline, time.monotonic() + allowance))

    def examine(self, scope: Scope) -> Judgement | None:
        """Judges and records a point. None if it is outside the domain, or was settled before."""
        key = repr([scope.values[key_of(variable)] for variable in self.domain.given])
        if key in self._seen or not self.domain.contains(scope):
            return None
        if len(self.witnesses) < _MAX_WITNESSES:
            self.witnesses.append(scope.values)
        if not self.pointwise:
            self._seen.add(key)
            return None
        found = judge(self.statement.relation, scope)
        if found.close and len(self.suspects) < _MAX_WITNESSES and found.point not in self.suspects:
            self.suspects.append(found.point)
        if len(self._seen) < _MAX_REMEMBERED and found.verdict != "unknown":
            self._seen.add(key)
        return self._record(found)

    def _record(self, found: Judgement) -> Judgement:
        match found.verdict:
            case "holds":
                self.held += 1
                self.digits = min(filter(None, (self.digits, found.digits)), default=None)
            case "refuted":
                self.refuted = self.refuted or found
            case "undefined":
                self.undefined = self.undefined or found
        return found

    def expand_at(self, points: Iterable[Point], deadline: float) -> None:
        """Judges a limit or a rate. No single point says anything of an estimate."""
        with contextlib.suppress(OutOfTime):
            for point in () if self.statement.relation.op in ESTIMATES else points:
                if not self.refuted and point not in self._expanded:
                    self._expanded.append(point)
                    self._record(judge_trend(self.statement, self.domain.scope(point, deadline)))

    def look_closer(self, deadline: float) -> None:
        """At 10,000 digits, where the sides could not be told apart."""
        with contextlib.suppress(OutOfTime):
            for point in self.suspects[:2] if self.digits else ():
                found = by_balls(self.statement.relation, self.domain.scope(point, deadline), [2**15 + 2**10])
                self.refuted = self.refuted or (found if found and found.verdict == "refuted" else None)

    def _trying(self) -> Way:
        trials = Trials(self.domain, self.scope_at)
        idle = progress = 0
        for _ in trials.run(self.statement.relation.op, self._examine_trial):
            idle = idle + 1 if len(self._seen) + self.doubts == progress else 0
            progress = len(self._seen) + self.doubts
            yield
            enough = not self.pointwise and len(self.witnesses) >= _MAX_WITNESSES
            if enough or (self.witnesses and (not self.domain.given or idle > _MAX_FAILURES_IN_A_ROW)):
                return

    def _examine_trial(self, point: Point) -> Judgement | None:
        try:
            found = self.examine(self.scope_at(point, _FIRST_ALLOWANCE * (1 if self.held else 8)))
            if (
                not self.witnesses
                and len(self.unconfirmed) < _MAX_WITNESSES
                and self.domain.may_contain(self.scope_at(point))
            ):
                self.unconfirmed += [point] * (point not in self.unconfirmed)
        except OutOfTime:
            return None
        if found and found.verdict == "unknown" and not self._boxed:
            self.doubts += 1
            self.first_doubt = self.first_doubt or found
        for x in self.domain.variables if found and found.verdict == "holds" else ():
            if isinstance(x, Integers):
                self.integers.setdefault(x.name, set()).add(int(point[x.name]))
        return found

    def _persist(self, work: Callable[[Scope], T], point: Point) -> Generator[None, None, T]:
        """Tries `work` with twice the time, again and again, until it ends."""
        allowance = _FIRST_ALLOWANCE
        while True:
            try:
                result = work(self.scope_at(point, allowance))
            except OutOfTime:
                allowance *= 2
                yield
            else:
                yield
                return result

    def _box(self) -> Box:
        # A shell cannot be taken up again after an exception, so its ranges get ample time.
        return Box(self.domain, lambda point: self.domain.scope(point, max(self._deadline, time.monotonic() + 0.5)))

    def _shell(self, box: Box) -> Iterator[Point | None]:
        try:
            yield from box.shell()
        except OutOfTime:
            yield None

    def _sampling(self) -> Way:
        box, failures = self._box(), 0
        while not box.exhausted and failures < _MAX_FAILURES_IN_A_ROW:
            sample = functools.partial(self.domain.samples, count=40 if box.radius < 0 else 10 if box.radius < 3 else 2)
            for point in self._shell(box):
                if point is None:
                    yield
                    continue
                held = self.held
                scopes = yield from self._persist(sample, point)
                for scope in scopes:
                    found = yield from self._persist(self.examine, scope.values)
                    if found and found.verdict == "unknown":
                        self.doubts += 1
                        self.first_doubt = self.first_doubt or found
                failures = 0 if self.held > held or not scopes else failures + 1
            self.sampled = replace(box)
        self.empty = box.exhausted and not (box.gaps or self.witnesses or self.domain.continuous)

    def _sweeping(self) -> Way:
        box, complete, inhabited = self._box(), True, False
        work = functools.partial(sweep, self.statement.relation, self.domain.continuous)
        while not box.exhausted:
            for point in self._shell(box):
                if point is None:
                    yield
                    continue
                survey = yield from self._persist(work, point)
                complete &= survey.complete
                inhabited |= survey.inhabited
                first = [survey.witness] if survey.witness is not None and not self.held else []
                for suspect in (*first, *survey.suspects):
                    yield from self._persist(self.examine, suspect)
                if not survey.complete:
                    yield from self._slicing(point)
            if complete:
                self.swept = replace(box)
        self.empty = complete and not (box.gaps or inhabited)

    def _slicing(self, point: Point) -> Way:
        """Sweeps one real variable at a time, with the others at generic values."""
        reals = [step for step in self.domain.continuous if isinstance(step, Reals)]
        scopes = yield from self._persist(lambda scope: self.domain.samples(scope, 1), point)
        for scope, binding in itertools.product(scopes, reals if len(reals) > 1 else ()):
            survey = yield from self._persist(
                functools.partial(sweep, self.statement.relation, [binding]), scope.values
            )
            for suspect in survey.suspects:
                yield from self._persist(self.examine, suspect)

    def _try(self, partial: Point) -> bool:
        """Completes a point in a few ways and examines those. False if that was too slow or too hard."""
        try:
            for style in (0, -1):

                def choose(binding: Variable, scope: Scope, style: int = style) -> list[Value]:
                    if binding.name in partial:
                        return [partial[binding.name]]
                    values = simple_values(binding, scope)
                    return values and [values[style]]

                for scope in assignments(self.domain.steps, self.scope_at({}), choose):
                    if (found := self.examine(scope)) and found.verdict == "unknown":
                        return False
        except OutOfTime:
            return False
        return True

    def _hinted(self, hints: Iterable[Point]) -> Way:
        for hint in hints:
            self._try(hint)
            yield

    def _near_constants(self) -> Way:
        with contextlib.suppress(OutOfTime, Unknown):
            for constant in proposals.constants(self.statement, self.scope_at({})):
                for variable in self.domain.variables:
                    for value in proposals.near_constant(constant, isinstance(variable, Integers)):
                        easy = self._try({variable.name: value})
                        yield
                        if not easy:
                            break

    def _striding(self) -> Way:
        """Growing steps in each integer variable alone and in all together, and the far ends of finite ranges."""
        integers = [variable for variable in self.domain.variables if isinstance(variable, Integers)]
        groups = [[variable] for variable in integers] + [integers] * (len(integers) > 1)
        for variable in integers:
            with contextlib.suppress(KeyError, NoValue, Unknown, OutOfTime):
                if (upper := ends(variable, self.scope_at({}))[1]) is not None:
                    self._try({variable.name: upper})
            yield
        size = 8
        while groups and size < 10**30:
            size = size * 3 // 2 if size < 10**6 else size * 10
            for group in list(groups):
                partials = ({variable.name: fmpq(n) for variable in group} for n in (size, size + 1, -size))
                if not all(map(self._try, partials)):
                    groups.remove(group)
                yield

    def _approximating(self) -> Way:
        names = [variable.name for variable in self.domain.variables if isinstance(variable, Integers)]
        if not proposals.is_diophantine(self.statement.relation):
            return
        with contextlib.suppress(OutOfTime, Unknown):
            for constant in proposals.constants(self.statement, self.scope_at({})):
                for p, q in proposals.convergents(constant):
                    partials = [{name: n} for name in names for n in (p, q, p / 2, q / 2)]
                    partials += [{first: p, second: q} for first, second in itertools.permutations(names[:4], 2)]
                    easy = all(map(self._try, partials))
                    yield
                    if not easy:
                        break

    def _scattering(self) -> Way:
        rng, reach = random.Random(0), 8.0

        def choose(binding: Variable, scope: Scope) -> list[Value]:
            return proposals.random_value(binding, scope, rng, int(reach))

        for _ in range(_MAX_RANDOM_POINTS if self.domain.variables else 0):
            try:
                for scope in assignments(self.domain.steps, self.scope_at({}), choose):
                    self.examine(scope)
                reach = min(reach * 1.003, 2000)
            except OutOfTime:
                reach = max(reach / 2, 4)
            yield

    def _descending(self) -> Way:
        relation, rng = self.statement.relation, random.Random(0)
        if relation.op in ("=", "!=") or not self.domain.variables:
            return
        chart = Chart(self.domain, self.scope_at)
        objectives = [slack(chart, relation, floor) for floor in (0, 0, 1)]
        for _ in range(_MAX_DESCENTS):
            for best in descend(chart, rng.choice(objectives), rng):
                if best and best[0] < 0:
                    yield from self._persist(self.examine, best[1])
                    break
                yield

    def _rooting(self) -> Way:
        chart = Chart(self.domain, self.scope_at)
        for place in range(_MAX_WITNESSES if self.domain.continuous else 0):
            for start in self.witnesses[place : place + 1] if place % 5 == 0 or place < 3 else ():
                for found in roots(chart, self.statement.relation, start):
                    if found:
                        self._record(found)
                    yield

    def _solving(self) -> Way:
        goals: list[solver.Goal] = ["false", "undefined"] if self.witnesses else ["inside", "false", "undefined"]
        impossible = []
        for goal in goals if self.domain.variables else ():
            seconds = min(1.5, (self._deadline - time.monotonic()) / 4)
            with contextlib.suppress(OutOfTime):
                answer = solver.ask(goal, self.statement.relation, self.domain, self.scope_at({}), seconds)
                if answer.point is not None:
                    self.examine(self.scope_at(answer.point))
                impossible += [goal] * answer.impossible
            self.empty |= "inside" in impossible and not self.witnesses
            yield
        self.solver_agrees = {"false", "undefined"} <= set(impossible)
