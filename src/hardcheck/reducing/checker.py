"""Checks a reduction in four grades: generated, exhaustive, every witness, all sizes."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any

from hardcheck.runtime.claims import Effort
from hardcheck.runtime.results import CheckResult
from hardcheck.runtime.workers import report

from .clauses import ClauseGadget
from .clauses_proof import prove_clauses
from .generation import explore
from .induction import ALL_SIZES, Proof, Unproved
from .pieces import Diverged
from .posed import BadEncoding, named
from .rows import RowGadget
from .rows_proof import prove_rows
from .smt import Solver, Undecided
from .symbols import NotSymbolic
from .trial import Failure, Trial

if TYPE_CHECKING:
    from .reduction import Reduction

# Each pair is for the default effort and for --thorough. A size with more instances than the cap is left to Hypothesis.
_GENERATED = (30, 300)
_EXHAUSTIVE_CAP = (1_000, 20_000)


def check_reduction(reduction: Reduction, effort: Effort) -> CheckResult:
    grades = _Grades(reduction, effort)
    try:
        return grades.climb()
    except Failure as failure:
        return failure.result(reduction.statement)
    except (BadEncoding, Diverged) as error:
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
        self.every_witness = self.runs_symbolically = None not in (reduction.forward, reduction.back)
        self.reasons = [] if self.every_witness else ["not every witness: `forward` or `back` is missing"]

    def climb(self) -> CheckResult:
        with self._stage("not every small instance", share=0.5):
            self._exhaust()
        with self._stage("fewer generated instances", share=0.75):
            sizes = range(min(self.size + 1, self.generated_size), self.generated_size + 1)
            explore(self.reduction.source, sizes, _GENERATED[self.effort.thorough], self._try, Failure)
        if len(set(self.answers)) < 2:
            return self._vacuous()
        if self.runs_symbolically:
            with self._stage("not all sizes", share=1), self._symbolically("not all sizes"):
                return self._proved(self._induct())
        return self._checked()

    @contextmanager
    def _stage(self, shortfall: str, share: float) -> Iterator[None]:
        """A stage has until `share` of the time is used. If it does not finish, what has passed still stands."""
        self.solver.deadline = self.started + share * self.effort.seconds
        try:
            yield
        except (Undecided, Unproved) as error:
            self.reasons.append(f"{shortfall}: {error}")
        if len(set(self.answers)) == 2:
            report(self._checked())

    @contextmanager
    def _symbolically(self, shortfall: str) -> Iterator[None]:
        """Once the author's code has failed on symbolic values, or differed on them, no such run counts."""
        try:
            yield
        except (NotSymbolic, Diverged) as error:
            self.every_witness = self.runs_symbolically = False
            self.reasons.append(f"{shortfall}: {error}")

    def _try(self, instance: Any) -> None:
        trial = Trial(self.reduction, instance, self.solver)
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

    def _induct(self) -> Proof:
        gadget = _gadget_of(self.reduction)
        if gadget is None:
            raise Unproved("the maps are not built from a gadget")
        if isinstance(gadget, ClauseGadget):
            return prove_clauses(gadget, self.solver)
        try:
            return prove_rows(gadget, self.solver)
        except Unproved as failure:
            if failure.suspect:
                _confirm(gadget, *failure.suspect)
            raise

    def _coverage(self) -> dict[str, str]:
        """For each of the first two grades that was reached, the instances that it covers."""
        covered = {"exhaustive": self.reduction.source.scope(self.size)} if self.exhausted else {}
        if others := len(self.answers) - self.exhausted:
            covered["generated"] = f"{others} generated instances up to size {self.generated_size}"
        return covered

    def _outline(self) -> tuple[str, ...]:
        lines = [f"{grade}: {instances}" for grade, instances in self._coverage().items()]
        lines.append(f"answers: {self.answers.count(True)} YES and {self.answers.count(False)} NO")
        return (*lines, *(["every witness: both ways, on each of those instances"] if self.every_witness else []))

    def _checked(self) -> CheckResult:
        return CheckResult(
            "checked",
            self.reduction.statement,
            ", and ".join(self._coverage().values()) + (", with every witness" if self.every_witness else ""),
            trusted=("Z3", "the problems' encodings"),
            reason="; ".join(self.reasons) or None,
            outline=self._outline(),
        )

    def _proved(self, proof: Proof) -> CheckResult:
        outline = (*self._outline(), *(f"all sizes, {line}" for line in proof.outline))
        trusted = ("Z3", *proof.trusted)
        return CheckResult("proved", self.reduction.statement, ALL_SIZES, trusted=trusted, outline=outline)

    def _vacuous(self) -> CheckResult:
        if self.answers:
            answer = "YES" if self.answers[0] else "NO"
            self.reasons.insert(0, f"vacuous: every instance that was tried is a {answer}")
        return CheckResult("unknown", self.reduction.statement, reason="; ".join(self.reasons) or "no instances")


def _gadget_of(reduction: Reduction) -> RowGadget | ClauseGadget | None:
    """The gadget of which this is the very reduction. A subclass could replace a map, so none counts."""
    gadget: Any = getattr(reduction.instance, "__self__", None)
    if type(gadget) not in (RowGadget, ClauseGadget):
        return None
    own = (gadget.source, gadget.target, gadget.instance, gadget.forward, gadget.back)
    given = (reduction.source, reduction.target, reduction.instance, reduction.forward, reduction.back)
    return gadget if all(type(a) is type(b) and a == b for a, b in zip(own, given, strict=True)) else None


def _confirm(gadget: RowGadget, graph: Any, colors: list[int]) -> None:
    """Try an instance that a failed induction points to. It is too large for Z3, but needs none."""
    witness = gadget.forward(graph, colors)
    if gadget.source.check(graph, colors) and not gadget.target.check(gadget.instance(graph), witness):
        classes = " and ".join(str(colors.count(color)) for color in sorted(set(colors)))
        reason = f"on {named(graph)}, `forward` maps colour classes of {classes} to a hypothesis that does not fit"
        raise Failure(reason, graph, "forward", colors)
