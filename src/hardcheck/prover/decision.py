"""Shares one time limit among the search for counterexamples, the proof search, the kernel and the repair hints."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import ESTIMATES, Statement
from hardcheck.kernel.witness import Witness
from hardcheck.language.latex import to_latex
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.results import CheckResult

from . import attempts
from .attempts import Abandoned, Lemmas, Miss
from .refute import trends
from .refute.domain import Point
from .refute.judge import Judgement
from .refute.report import failure, no_failure, place
from .refute.search import Search
from .refute.witnesses import emptied, witness_coordinates

__all__ = ["Decision", "Lemmas"]

_GLANCE_SECONDS = 0.004
_REPORT_EVERY_SECONDS = 0.5
# The parts of the time limit by which the search for a proof ends.
_PROOF_SHARE, _SCRIPT_SHARE = 0.8, 0.95
# Beside that search, the one for counterexamples gets a turn this often, and less as it comes to nothing.
_TURN_SECONDS, _BETWEEN_TURNS = 0.04, 0.1
# A statement that has a script is seldom false, so there a turn that finds nothing counts as this many.
_SCRIPTED_TURN = 15
_AFTER_UNDEFINED_SECONDS = 1.0
# The most that is spent on a counterexample, as parts of the time limit or of 10 seconds, whichever is more.
_SHRINK_SHARE, _CERTIFY_SHARE, _REPAIR_SHARE = 0.15, 0.3, 0.4
_MAX_SUSPECTS = 3
_TREND_SECONDS = 0.05


class Decision:
    """For a statement that is no chain. `report` is told of each better answer."""

    def __init__(
        self,
        statement: Statement,
        seconds: float,
        script: str | None,
        lemmas: Lemmas,
        report: Callable[[CheckResult], None],
    ) -> None:
        self.statement, self.seconds, self.script, self.lemmas, self.report = statement, seconds, script, lemmas, report
        self.started = time.monotonic()
        self.deadline = self.started + seconds
        self.search = Search(statement)
        self.reason = "no proof was found"
        # What the numbers suggest of a limit, a rate or an estimate.
        self.trend = ""
        self.latex = to_latex(statement)
        self._turns, self._next_turn = 0, 0.0

    def _within(self, seconds: float) -> float:
        return min(self.deadline, time.monotonic() + seconds)

    def _publish(self, result: CheckResult) -> CheckResult:
        result = replace(result, seconds=time.monotonic() - self.started, latex=self.latex)
        self.report(result)
        return result

    def _undecided(self) -> CheckResult:
        """What looks false is not called checked, wherever else it holds."""
        if self.trend:
            return CheckResult("unknown", show(self.statement), reason=self.reason + self.trend)
        return no_failure(self.search, self.reason)

    def run(self, repairs: bool, overtime: float = 0) -> CheckResult:
        """A counterexample may be worked on until `overtime`, if that is after the deadline."""
        search = self.search
        search.glance(_GLANCE_SECONDS, self._within(self.seconds / 4))
        if not search.witnesses:
            search.widen()
            search.run(self._within(self.seconds / 2), lambda: search.witnesses or search.unconfirmed)
        for attempt in (self._try_the_trend, self._try_to_prove, self._try_the_opposite):
            if not search.failure and (result := attempt()) is not None:
                return self._publish(result)
        search.widen()
        while not (search.failure or search.settled) and time.monotonic() < self.deadline:
            search.glance(_REPORT_EVERY_SECONDS, self.deadline)
            self._publish(self._undecided())
        if search.empty:
            raise InputError(f"the domain is empty, so the statement says nothing: {show(self.statement)}")
        if search.undefined and not search.refuted:
            # A false point elsewhere would be the stronger finding.
            self._publish(failure(self.statement, search.undefined, self.deadline))
            search.run(self._within(min(_AFTER_UNDEFINED_SECONDS, self.seconds / 4)))
        if search.failure:
            self.deadline = max(self.deadline, overtime)
            return self._explain(search.failure, repairs)
        return self._publish(self._undecided())

    def _try_to_prove(self) -> CheckResult | None:
        search = self.search
        if not (search.witnesses or search.unconfirmed):
            return None
        self._publish(self._undecided())
        deadline = self.started + (_SCRIPT_SHARE if self.script else _PROOF_SHARE) * self.seconds
        estimate = self.statement.relation.op in ESTIMATES
        constants = (
            trends.constants(self.statement, search.witnesses, search.scope_at, _TREND_SECONDS) if estimate else ()
        )
        self._next_turn = time.thread_time() + _BETWEEN_TURNS
        try:
            outcome = attempts.proof(search, deadline, self.script, self.lemmas, constants, self._take_turn)
        except Abandoned:
            return None
        if not isinstance(outcome, Miss):
            return outcome
        self.reason = outcome.reason
        search.widen(outcome.stuck)
        search.glance(_TURN_SECONDS, self.deadline)
        return None

    def _take_turn(self) -> None:
        """A late counterexample should not wait for a long proof search."""
        if (began := time.thread_time()) > self._next_turn:
            self.search.widen()
            self.search.glance(_TURN_SECONDS, self.deadline)
            if self.search.failure:
                raise Abandoned
            self._turns += _SCRIPTED_TURN if self.script else 1
            # One slow point can make a turn long.
            overrun = max((time.thread_time() - began) / _TURN_SECONDS, 1)
            self._next_turn = time.thread_time() + _BETWEEN_TURNS * (1 + self._turns / 5) * overrun

    def _try_the_trend(self) -> CheckResult | None:
        """Numbers cannot refute a limit, a rate or an estimate, but they show where the prover should try."""
        search = self.search
        if search.pointwise:
            return None
        given = self.statement, search.witnesses, search.scope_at, _TREND_SECONDS
        search.run(self._within(_TREND_SECONDS))
        search.allow(self.deadline)
        estimate = self.statement.relation.op in ESTIMATES
        points = [] if estimate else trends.doubted(*given)
        witnesses = list(islice(trends.escapes(*given), _MAX_SUSPECTS)) if estimate else self._witnesses(points)
        if witnesses:
            self.trend = f"; numerically it looks false{place(witness_coordinates(witnesses[0]))}, which was not shown"
            self._publish(self._undecided())
        if (found := self._disproved(witnesses, 0.4)) is None:
            search.expand_at(points, self._within(self.seconds / 10))
            self.trend = "" if points and search.held == len(points) else self.trend
        return found

    def _try_the_opposite(self) -> CheckResult | None:
        """Where the evaluator cannot tell, the prover may show that the statement is false."""
        search = self.search
        search.look_closer(self._within(self.seconds / 10))
        search.expand_at([] if search.pointwise else search.witnesses, self._within(self.seconds / 10))
        if search.failure:
            return None if search.pointwise else self._disproved(self._witnesses([search.failure.point]), 0.08)
        untold = () if search.pointwise or self.trend or search.held else search.witnesses
        empty = [each for first in self._witnesses(search.witnesses[:1]) for each in emptied(search.domain, first)]
        return self._disproved(empty + self._witnesses([*search.suspects, *search.unconfirmed, *untold]), 0.12)

    def _witnesses(self, points: Iterable[Point]) -> list[Witness]:
        found = (attempts.as_witness(self.search.domain, point) for point in points)
        return list(islice((witness for witness in found if witness is not None), _MAX_SUSPECTS))

    def _disproved(self, witnesses: list[Witness], share: float) -> CheckResult | None:
        stop = self._within(share * self.seconds)
        for done, witness in enumerate(witnesses, 1):
            seconds = (stop - time.monotonic()) / (1 if done == len(witnesses) else 2)
            if (found := attempts.refutation(self.statement, witness, self._within(seconds))) is not None:
                return found
        return None

    def _explain(self, found: Judgement, repairs: bool) -> CheckResult:
        from .refute.shrink import shrink  # Proofs do not pay for loading these.
        from .repairs import suggest

        result = self._publish(failure(self.statement, found, self.deadline))
        if not self.search.pointwise:
            return result
        ample = max(self.seconds, 10)
        found = shrink(self.search, found, self._within(_SHRINK_SHARE * ample))
        result = self._publish(failure(self.statement, found, self.deadline))
        result = self._publish(attempts.certified(self.search, found, result, self._within(_CERTIFY_SHARE * ample)))
        if repairs:

            def proves(search: Search, deadline: float) -> bool:
                return not isinstance(attempts.proof(search, deadline, None, self.lemmas), Miss)

            for hint in suggest(self.statement, found, proves, self._within(_REPAIR_SHARE * ample)):
                result = self._publish(replace(result, repairs=(*result.repairs, hint)))
        return self._publish(result)
