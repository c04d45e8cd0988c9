"""Checks a reduction in four grades: generated, exhaustive, every witness, all sizes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from hardcheck.runtime.claims import Effort
from hardcheck.runtime.results import CheckResult
from hardcheck.runtime.workers import report

from .clauses import ClauseGadget
from .clauses_proof import prove_clauses
from .generation import explore
from .induction import ALL_SIZES, Proof, Unproved
from .pieces import Diverged
from .posed import BadEncoding
from .reduction import Reduction
from .rows import RowGadget
from .rows_proof import prove_rows
from .smt import Solver, Undecided
from .symbols import NotSymbolic
from .trial import Failure, Trial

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
        self.trials: list[Trial] = []
        # The largest size that was exhausted, and how many of the trials that took.
        self.size, self.exhausted = -1, 0
        self.generated_size = reduction.source.sizes[1] + 2 * effort.thorough
        self.every_witness = False
        self.reasons: list[str] = []

    def climb(self) -> CheckResult:
        with self._grade("not every small instance", share=0.4):
            self._exhaust()
        with self._grade("fewer generated instances", share=0.6):
            self._generate()
        if not self._met_both_answers():
            return self._vacuous()
        if self.reduction.forward is None or self.reduction.back is None:
            self.reasons.append("not every witness: `forward` or `back` is missing")
            return self._checked()
        try:
            with self._grade("not every witness", share=0.85):
                for trial in self.trials:
                    trial.every_witness()
                self.every_witness = True
            with self._grade("not all sizes", share=1):
                if self.every_witness or _gadget_of(self.reduction):
                    return self._proved(self._induct())
        except Diverged as error:
            self.every_witness = False
            self.reasons.append(f"symbolic runs are not used: {error}")
        return self._checked()

    @contextmanager
    def _grade(self, shortfall: str, share: float) -> Iterator[None]:
        """A grade has until `share` of the time is used. If it is not reached, the earlier ones stand."""
        self.solver.deadline = self.started + share * self.effort.seconds
        try:
            yield
        except (Undecided, NotSymbolic, Unproved) as error:
            if not any(str(error) in reason for reason in self.reasons):
                self.reasons.append(f"{shortfall}: {error}")
        if self._met_both_answers():
            report(self._checked())

    def _met_both_answers(self) -> bool:
        return len({trial.yes for trial in self.trials}) == 2

    def _try(self, instance: Any) -> None:
        self.trials.append(Trial(self.reduction, instance, self.solver))

    def _exhaust(self) -> None:
        source, cap = self.reduction.source, _EXHAUSTIVE_CAP[self.effort.thorough]
        for size in range(source.sizes[0] + self.effort.thorough + 1):
            instances = list(islice(source.instances(size), cap + 1))
            if len(instances) > cap:
                return
            for instance in instances:
                self._try(instance)
            self.size, self.exhausted = size, len(self.trials)

    def _generate(self) -> None:
        sizes = range(min(self.size + 1, self.generated_size), self.generated_size + 1)
        explore(self.reduction.source, sizes, _GENERATED[self.effort.thorough], self._try, Failure)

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

    def _outline(self) -> tuple[str, ...]:
        yes, others = sum(trial.yes for trial in self.trials), len(self.trials) - self.exhausted
        lines = [f"generated: {others} instances of size <= {self.generated_size}"] if others else []
        if self.exhausted:
            lines.append(f"exhaustive: {self.reduction.source.scope(self.size)} ({self.exhausted} instances)")
        lines.append(f"answers: {yes} YES and {len(self.trials) - yes} NO")
        return (*lines, *(["every witness: both ways, on each of those instances"] if self.every_witness else []))

    def _checked(self) -> CheckResult:
        others = len(self.trials) - self.exhausted
        parts = [self.reduction.source.scope(self.size)] if self.exhausted else []
        parts += [f"{others} generated instances"] if others else []
        return CheckResult(
            "checked",
            self.reduction.statement,
            " and ".join(parts) + (", with every witness" if self.every_witness else ""),
            trusted=("Z3", f"the encodings of {self.reduction.source} and {self.reduction.target}"),
            reason="; ".join(self.reasons) or None,
            outline=self._outline(),
        )

    def _proved(self, proof: Proof) -> CheckResult:
        outline = (*self._outline(), *(f"all sizes, {line}" for line in proof.outline))
        trusted = ("Z3", *proof.trusted)
        return CheckResult("proved", self.reduction.statement, ALL_SIZES, trusted=trusted, outline=outline)

    def _vacuous(self) -> CheckResult:
        if self.trials:
            answer = "YES" if self.trials[0].yes else "NO"
            self.reasons.insert(0, f"vacuous: all {len(self.trials)} instances that were tried are {answer} instances")
        return CheckResult("unknown", self.reduction.statement, reason="; ".join(self.reasons))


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
        reason = f"`forward` maps this colouring of {graph.elements} elements to a hypothesis that does not fit"
        raise Failure(reason, graph, "forward", colors)
