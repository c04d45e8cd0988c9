"""Shares one time limit among the search for counterexamples, the proof search, the kernel and the repair hints."""

import time
from collections.abc import Mapping
from dataclasses import replace

from flint import fmpq

from hardcheck.kernel.evidence import Contradicted, Rejected
from hardcheck.kernel.printer import show
from hardcheck.kernel.replay import replay
from hardcheck.kernel.tree import Statement
from hardcheck.language.latex import to_latex
from hardcheck.runtime.errors import InputError, InternalError
from hardcheck.runtime.results import CheckResult
from hardcheck.runtime.workers import report

from .recall import KERNEL
from .refute.certificates import certify_point, known_point
from .refute.domain import Point
from .refute.judge import Judgement
from .refute.report import failure, no_failure
from .refute.search import Search
from .refute.shrink import shrink
from .repairs import suggest

_GLANCE_SECONDS = 0.04
_REPORT_EVERY_SECONDS = 0.5
# The parts of the time limit by which the attempts at a proof end.
_PROOF_SHARES = (0.1, 0.8)
_SCRIPT_SHARE = 0.95
_AFTER_UNDEFINED_SECONDS = 1.0
_SHRINK_SECONDS = 1.0
_REPAIR_SECONDS = 6.0


class Decision:
    def __init__(
        self,
        statement: Statement,
        seconds: float,
        script: str | None,
        lemmas: Mapping[str, tuple[Statement, str | None]],
    ) -> None:
        self.statement, self.seconds, self.script, self.lemmas = statement, seconds, script, lemmas
        self.started = time.monotonic()
        self.deadline = self.started + seconds
        self.search = Search(statement)
        self.reason = "no proof was found"
        self.latex = to_latex(statement)

    def _within(self, seconds: float) -> float:
        return min(self.deadline, time.monotonic() + seconds)

    def _publish(self, result: CheckResult) -> CheckResult:
        result = replace(result, seconds=time.monotonic() - self.started, latex=self.latex)
        report(result)
        return result

    def run(self, repairs: bool) -> CheckResult:
        search = self.search
        search.glance(_GLANCE_SECONDS, self._within(self.seconds / 4))
        if not search.witnesses:
            search.widen()
            search.run(self._within(self.seconds / 2), lambda: search.witnesses)
        if proof := self._try_to_prove():
            return self._publish(proof)
        search.widen()
        while not (search.failure or search.settled) and time.monotonic() < self.deadline:
            search.glance(_REPORT_EVERY_SECONDS, self.deadline)
            self._publish(no_failure(search, self.reason))
        if search.empty:
            raise InputError(f"the domain is empty, so the statement says nothing: {show(self.statement)}")
        if search.undefined and not search.refuted:
            # A false point elsewhere would be the stronger finding.
            self._publish(failure(self.statement, search.undefined, self.deadline))
            search.run(self._within(min(_AFTER_UNDEFINED_SECONDS, self.seconds / 4)))
        if search.failure:
            return self._explain(search.failure, repairs)
        return self._publish(no_failure(search, self.reason))

    def _try_to_prove(self) -> CheckResult | None:
        """A script is expected to work. Without one, a late counterexample should not wait for a long proof search."""
        search = self.search
        for share in (_SCRIPT_SHARE,) if self.script else _PROOF_SHARES:
            if search.failure or not search.witnesses:
                break
            self._publish(no_failure(search, self.reason))
            deadline = max(self.started + share * self.seconds, self._within(self.seconds / 10))
            proof, self.reason, stuck = self._prove(search, deadline, self.script)
            if proof:
                return proof
            gave_up = time.monotonic() < deadline
            search.widen(stuck)
            if gave_up:
                break
            search.glance(self.seconds / 20, self.deadline)
        return None

    def _prove(
        self, search: Search, deadline: float, script: str | None
    ) -> tuple[CheckResult | None, str, list[Point]]:
        """The result, if the kernel accepts a proof of this very statement; else why not, and where the proof stuck."""
        from .proof.search import prove  # Refutations do not pay for loading it.

        statement = search.statement
        attempt = prove(statement, deadline=deadline, script=script, lemmas=self.lemmas)
        if attempt.certificate is None:
            stuck: list[Point] = [
                {name: fmpq(x.numerator, x.denominator) for name, x in point.items()} for point in attempt.stuck
            ]
            return None, attempt.reason or "no proof was found", stuck
        if (point := known_point(search, self.deadline)) is None:
            search.widen()
            search.run(self._within(0.5), lambda: known_point(search, self.deadline) is not None)
            if (point := known_point(search, self.deadline)) is None:
                return None, "a proof was found, but no point that the kernel can place in the domain", []
        certificate = {**attempt.certificate, "point": point}
        try:
            established = replay(certificate)
        except Rejected as error:
            return None, f"the kernel rejected the proof that was found ({error})", []
        if (established.establishes, established.statement) != ("proved", statement):
            return None, "the proof that was found is about another statement", []
        trusted, outline = (*KERNEL, *established.trusted), tuple(attempt.outline)
        proof = CheckResult("proved", show(statement), "the whole domain", True, trusted, outline=outline)
        return replace(proof, certificate=certificate), "", []

    def _explain(self, found: Judgement, repairs: bool) -> CheckResult:
        self._publish(failure(self.statement, found, self.deadline))
        found = shrink(self.search, found, self._within(_SHRINK_SECONDS))
        result = self._publish(failure(self.statement, found, self.deadline))
        try:
            certificate = certify_point(self.statement, found, self.deadline)
            result = self._publish(replace(result, certified=True, trusted=KERNEL, certificate=certificate))
        except Contradicted as error:
            raise InternalError(f"the evaluator says {found.verdict}, but the kernel says that {error}") from None
        except Rejected:
            pass  # Where the kernel merely cannot follow, the evaluator's word stands, and `trusted` says so.
        if repairs:

            def proves(search: Search, deadline: float) -> bool:
                return self._prove(search, deadline, None)[0] is not None

            for hint in suggest(self.statement, found, proves, self._within(_REPAIR_SECONDS)):
                result = self._publish(replace(result, repairs=(*result.repairs, hint)))
        return self._publish(result)
