"""Checks a reduction: by a certificate for all sizes or, short of one, on as many instances as there is time for."""

from __future__ import annotations

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice, permutations, takewhile
from typing import TYPE_CHECKING, Any

from hardcheck.problems.hypergraphs import Coloring, Hypergraph
from hardcheck.runtime.claims import Effort
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.results import CheckResult
from hardcheck.runtime.workers import report

from .generation import built, draws, explore, near_boundary
from .growth import Series, measure
from .pieces import Diverged
from .posed import BadEncoding, Posed, named
from .proving.goals import Unproved
from .smt import Solver, Undecided
from .symbols import NotSymbolic
from .traced.certification import certified
from .traced.evaluation import EVALUATOR
from .traced.maps import Maps
from .trial import Failure, Trial

if TYPE_CHECKING:
    from .reduction import Reduction

# Each pair is for the default effort and for --thorough. A size with more instances than the cap is left to Hypothesis.
_GENERATED = (30, 300)
_EXHAUSTIVE_CAP = (1_000, 20_000)
_BESIDE_A_PROOF = (6, 100)
_LARGEST = (16, 1_000)
# Divided by the size, the number of pairs at the boundary.
_PAIRS = 48
_LARGEST_SET = 4_096


def check_reduction(reduction: Reduction, effort: Effort) -> CheckResult:
    grades = _Grades(reduction, effort)
    try:
        return grades.climb()
    except Failure as failure:
        return failure.result(reduction.statement)
    except (BadEncoding, Diverged, NotSymbolic) as error:
        return CheckResult("unknown", reduction.statement, reason=str(error))


class _Grades:
    """The evidence so far. Small instances come first, so that a counterexample is as small as it can be."""

    def __init__(self, reduction: Reduction, effort: Effort) -> None:
        self.reduction, self.effort, self.started = reduction, effort, time.monotonic()
        self.solver = Solver(self.started)
        # The answer to each instance that has passed, and how many of them make up the sizes that were exhausted.
        self.answers: list[bool] = []
        self.size, self.exhausted = -1, 0
        self.generated_size = reduction.source.sizes[1] + 2 * effort.thorough
        self.every_witness = None not in (reduction.forward, reduction.back)
        self.reasons = [] if self.every_witness else ["not every witness: `forward` or `back` is missing"]
        # The first YES and the first NO, each with its witness; what was tried before a proof; and why there is none.
        self.examples: dict[str, tuple[Any, Any]] = {}
        self.tested = self.unproved = ""
        # How many instances at the boundary have passed, and the last size at which they all did.
        self.boundary = self.reached = 0
        self.growth: list[Series] = []

    def climb(self) -> CheckResult:
        maps = self.reduction.maps
        if maps and not maps.pieces:
            maps.claim  # noqa: B018 (maps that cannot be traced cannot run either)
        hopeful = self.reduction.expect != "refuted"
        early = None
        try:
            if maps and hopeful and (proved := self._prove_first(maps)):
                return proved
        except Failure as failure:
            early = failure  # There may be a smaller one.
        with self._stage("not every small instance", share=0.6):
            self._exhaust()
        with self._stage("fewer generated instances", share=0.7):
            sizes = range(min(self.size + 1, self.generated_size), self.generated_size + 1)
            explore(self.reduction.source, sizes, _GENERATED[self.effort.thorough], self._try, Failure)
        if early:
            raise early
        if len(set(self.answers)) < 2:
            return self._vacuous()
        if not maps:
            self.unproved = "the maps are plain functions, so their size is measured and not proved"
            self.growth = list(measure(self.reduction, self._deadline(0.8)))
            if steep := [str(series) for series in self.growth if series.exponential]:
                return CheckResult(
                    "unknown", self.reduction.statement, reason=f"it looks exponential: {'; '.join(steep)}"
                )
        elif isinstance(self.reduction.source, Coloring):
            _try_lopsided(self.reduction, self._deadline(0.75))
        report(self._checked())
        with suppress(Undecided):
            self._enlarge(self._deadline(0.75 if maps else 0.9))
        return (self._prove(maps, self._deadline(0.95)) if maps else None) or self._checked()

    def _deadline(self, share: float) -> float:
        return self.started + share * self.effort.seconds

    @contextmanager
    def _stage(self, shortfall: str, share: float) -> Iterator[None]:
        """A stage has until `share` of the time is used. If it does not finish, what has passed still stands."""
        self.solver.deadline = self._deadline(share)
        try:
            yield
        except Undecided as error:
            self.reasons.append(f"{shortfall}: {error}")
        if len(set(self.answers)) == 2:
            report(self._checked())

    @contextmanager
    def _symbolically(self, shortfall: str) -> Iterator[None]:
        """Once the author's code has failed on symbolic values, or differed on them, no such run counts."""
        try:
            yield
        except (NotSymbolic, Diverged) as error:
            self.every_witness = False
            self.reasons.append(f"{shortfall}: {error}")

    def _trial(self, instance: Any) -> Trial:
        trial = Trial(self.reduction, instance, self.solver)
        self.examples.setdefault("yes" if trial.yes else "no", (instance, trial.witness))
        return trial

    def _try(self, instance: Any) -> None:
        if not self.reduction.source.admits(instance):
            return
        trial = self._trial(instance)
        if self.every_witness:
            # One hard query must not take the time of the lower grades.
            solver = Solver(time.monotonic() + 0.15 * self.effort.seconds)
            try:
                with self._symbolically("not every witness"):
                    trial.every_witness(solver)
            except Undecided as error:
                self.every_witness = False
                self.reasons.append(f"not every witness: {error}")
        self.answers.append(trial.yes)

    def _exhaust(self) -> None:
        source, cap = self.reduction.source, _EXHAUSTIVE_CAP[self.effort.thorough]
        for size in range(source.sizes[0] + self.effort.thorough + 1):
            instances = list(islice(source.instances(size), cap + 1))
            if len(instances) > cap:
                raise Undecided(f"size {size} has more than {cap:,}")
            for instance in instances:
                self._try(instance)
            self.size, self.exhausted = size, len(self.answers)

    def _prove_first(self, maps: Maps) -> CheckResult | None:
        """A short try. It needs a YES and a NO; a few more instances test the code that computes the trees."""
        source, generator, count = self.reduction.source, random.Random(0), 0
        small = (each for size in range(source.sizes[0] + 1) for each in islice(source.instances(size), 50))
        sizes = [min(3 + place % 3, self.generated_size) for place in range(_BESIDE_A_PROOF[self.effort.thorough])]
        larger = (built(source, size, draws(generator)) for size in sizes)
        self.solver.deadline = self._deadline(0.2)
        with suppress(Undecided):
            for instance in filter(source.admits, chain(takewhile(lambda _: len(self.examples) < 2, small), larger)):
                count += bool(self._trial(instance))
        if len(self.examples) < 2:
            self.unproved = "time ran out"
            return None
        self.tested = f"generated: {count} instances up to size {max(sizes)}, as a test of the code that runs the trees"
        return self._prove(maps, self._deadline(0.5), patient=False)

    def _prove(self, maps: Maps, deadline: float, patient: bool = True) -> CheckResult | None:
        try:
            return certified(self.reduction.statement, maps, self.examples, deadline, self._outline(), patient)
        except (Unproved, NotSymbolic, Diverged) as error:
            self.unproved = str(error)
            return None

    def _enlarge(self, deadline: float) -> None:
        """Ever larger instances, in pairs that one choice takes from YES to NO."""
        source, generator, self.solver.deadline = self.reduction.source, random.Random(0), deadline

        def answer(instance: Any) -> bool:
            return source.admits(instance) and Posed(source, instance).solve(self.solver) is not None

        last = max(_LARGEST[self.effort.thorough], 2 * self.generated_size)
        for size in range(max(self.size + 1, self.generated_size - 1), last + 1):
            for _ in range(max(2, _PAIRS // max(size, 6))):
                try:
                    pair = near_boundary(source, size, answer, generator)
                except (LookupError, ValueError):  # An author's `build` need not work past `sizes`.
                    return
                for trial in map(self._trial, filter(source.admits, pair)):
                    self.boundary += 1
                    with suppress(Undecided, NotSymbolic, Diverged):
                        if self.every_witness:
                            trial.every_witness(Solver(min(deadline, time.monotonic() + 0.2)))
            self.reached = size
            report(self._checked())

    def _coverage(self) -> dict[str, str]:
        """For each of the first two grades that was reached, the instances that it covers."""
        covered = {"exhaustive": self.reduction.source.scope(self.size)} if self.exhausted else {}
        if others := len(self.answers) - self.exhausted:
            covered["generated"] = f"{others} generated instances up to size {self.generated_size}"
        return covered

    def _outline(self) -> tuple[str, ...]:
        if not self.answers:
            return (self.tested,)
        lines = [f"{grade}: {instances}" for grade, instances in self._coverage().items()]
        lines.append(f"answers: {self.answers.count(True)} YES and {self.answers.count(False)} NO")
        lines += ["every witness: both ways, on each of those instances"] * self.every_witness
        return (*lines, *(f"growth, {series}" for series in self.growth))

    def _checked(self) -> CheckResult:
        scope = ", and ".join(self._coverage().values()) + ", with every witness" * self.every_witness
        scope += f"; {self.boundary} more near the yes/no boundary, up to size {self.reached}" * bool(self.reached)
        reasons = self.reasons + [f"not all sizes: {self.unproved}"] * (self.unproved not in "; ".join(self.reasons))
        trusted = ("Z3", "the problems' encodings", *[EVALUATOR] * bool(self.reduction.maps))
        reason = "; ".join(reasons) or None
        return CheckResult(
            "checked", self.reduction.statement, scope, trusted=trusted, reason=reason, outline=self._outline()
        )

    def _vacuous(self) -> CheckResult:
        if self.answers:
            answer = "YES" if self.answers[0] else "NO"
            self.reasons.insert(0, f"vacuous: every instance that was tried is a {answer}")
        return CheckResult("unknown", self.reduction.statement, reason="; ".join(self.reasons) or "no instances")


def _try_lopsided(reduction: Reduction, deadline: float) -> None:
    """One large set, all of one colour but for one element. It is too large for Z3, but `forward` needs none."""
    colors = range(min(getattr(reduction.source, "colors", 0), 3))

    def failure(size: int) -> Failure | None:
        graph = Hypergraph(size, [range(size)])
        image = reduction.instance(graph)
        for most, other in permutations(colors, 2):
            witness = [most] * (size - 1) + [other]
            if reduction.forward and not reduction.target.check(image, reduction.forward(graph, witness)):
                action = f"`forward` maps colour classes of {size - 1} and 1 to no witness of {reduction.target}"
                return Failure(f"on {named(graph)}, {action}", graph, "forward", witness)
        return None

    low, high, found = 1, 8, None
    with suppress(InputError):  # The image has passed the limit on cells.
        while (started := time.monotonic()) < deadline and high <= _LARGEST_SET and not (found := failure(high)):
            low, high = high, 2 * high if time.monotonic() < started + 1 else _LARGEST_SET + 1
    while found and high - low > 1:
        middle = (low + high) // 2
        low, high, found = (low, middle, smaller) if (smaller := failure(middle)) else (middle, high, found)
    if found:
        raise found
