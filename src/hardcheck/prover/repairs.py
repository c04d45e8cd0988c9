"""Repair hints: statements near a false one that survive the search for counterexamples."""

import contextlib
import decimal
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

from flint import fmpq

from hardcheck.exact.balls import approximation
from hardcheck.exact.failures import NoValue, OutOfTime, Unknown
from hardcheck.exact.terms import Term, Value
from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.printer import show
from hardcheck.kernel.replay import rejecting_malformed
from hardcheck.kernel.tree import Binding, Call, Expr, Integers, Num, Reals, Relation, Statement, free_variables, walk
from hardcheck.kernel.wellformed import validate

from . import corrections, edits, hypotheses
from .refute.domain import Domain, Point, key_of
from .refute.judge import Judgement, judge
from .refute.narrowing import missing_condition
from .refute.report import no_failure
from .refute.search import Search
from .refute.shrink import shrink

Hint = dict[str, str]
# A candidate's hint; or a point at which it fails; or None if it could not be tested well enough.
Outcome = Hint | Judgement | None
# Says whether the statement of a search is proved by the deadline.
Prover = Callable[[Search, float], bool]

_GLANCE_SECONDS = 0.04
_PROOF_SECONDS = 0.8
_CHECK_SECONDS = 0.4
_MAX_RAISES = 8
_MAX_CUTS = 3
_MAX_NODES = 1000


def suggest(statement: Statement, found: Judgement, prover: Prover, deadline: float) -> Iterator[Hint]:
    """At most one change to the relation and one to the domain, each labelled proved or checked."""
    mender = _Mender(statement, found, prover, deadline)
    if statement.relation.op == "!=" and found.verdict == "refuted":
        return  # Solutions are so sparse that a finite check would say nothing of the next one.
    with contextlib.suppress(OutOfTime, Unknown):
        # An exception at the start of a range explains everything; an edit that also works would only restate it.
        if hint := mender.missing_hypothesis() or mender.later_start() or mender.missing_conditions():
            yield hint
            return
        yield from filter(None, [narrower := mender.nearer_end()])
        yield from filter(None, [edit := mender.edited_relation() or mender.other_constant()])
        if not narrower and (hint := mender.smaller_interval() or (None if edit else mender.initial_range())):
            yield hint


def _first(outcomes: Iterable[Outcome]) -> Hint | None:
    return next((outcome for outcome in outcomes if isinstance(outcome, dict)), None)


def _is_legal(statement: Statement) -> bool:
    try:
        validate(statement)
    except Rejected:
        return False
    return True


class _Mender:
    def __init__(self, statement: Statement, found: Judgement, prover: Prover, deadline: float) -> None:
        self.statement, self.found, self.prover, self.deadline = statement, found, prover, deadline
        self.domain = Domain(statement)
        self.proof_seconds = max(_PROOF_SECONDS, (deadline - time.monotonic()) / 5)

    def _within(self, seconds: float) -> float:
        if time.monotonic() > self.deadline:
            raise OutOfTime
        return min(self.deadline, time.monotonic() + seconds)

    def _test(self, candidate: Statement, change: str, proved: bool = False) -> Outcome:
        """If `proved`, nothing less than a proof will do."""
        if not _is_legal(candidate):
            return None
        search = Search(candidate)
        hint = {"statement": show(candidate), "change": change}
        search.glance(_GLANCE_SECONDS / 4, self.deadline)
        # The real values that broke the statement may well break its neighbour.
        ranges = {binding.name for binding in self.domain.variables if isinstance(binding, Integers)}
        reals = {name: x for name, x in self.found.point.items() if name not in ranges}
        search.widen({**point, **reals} for point in search.witnesses[::2])
        search.glance(_GLANCE_SECONDS / 2, self.deadline)
        if search.held and not search.failure:
            if self.prover(search, self._within(self.proof_seconds)):
                return {**hint, "verdict": "proved"}
            search.glance(0 if proved else _CHECK_SECONDS * (1 if self.domain.plain else 2), self.deadline)
        if search.failure:
            return shrink(search, search.failure, self._within(_GLANCE_SECONDS))
        enough = search.held >= 8 or (search.finished and search.held and not search.digits)
        if enough and not proved and time.monotonic() < self.deadline:
            return {**hint, "verdict": "checked", "scope": no_failure(search, "").scope}
        return None

    def _rebound(self, old: Binding, new: Binding) -> Outcome:
        bindings = tuple(new if binding is old else binding for binding in self.statement.bindings)
        return self._test(replace(self.statement, bindings=bindings), f"only for {show(new)}")

    def missing_hypothesis(self) -> Hint | None:
        for bindings, change in () if self.domain.plain else hypotheses.narrowed(self.statement):
            candidate = replace(self.statement, bindings=bindings)
            excludes = _is_legal(candidate) and not self._contains_failure(candidate)
            if excludes and isinstance(outcome := self._test(candidate, change), dict):
                return outcome
        return None

    def later_start(self) -> Hint | None:
        """A larger vector can imitate a smaller one, so a later start is of no use to a size."""
        ranges = [x for x in self.domain.variables if isinstance(x, Integers) and self.domain.plain]
        return _first(
            self._raised(binding) for binding in ranges if not (binding.lower and free_variables(binding.lower))
        )

    def smaller_interval(self) -> Hint | None:
        intervals = [binding for binding in self.domain.variables if isinstance(binding, Reals)]
        usual = _first(self._rebound(binding, part) for binding in intervals for part in self._parts_of(binding))
        unbounded = ((x, side) for x in intervals for side in (1, -1) if (x.upper if side > 0 else x.lower) is None)
        return usual or _first(
            self._cut(*pair) for pair in unbounded if self.statement.relation.op != "=" and self.domain.plain
        )

    def nearer_end(self) -> Hint | None:
        """An inequality that fails near an end of a range may hold up to a number just short of it."""
        if self.statement.relation.op == "=" or self.found.verdict != "refuted":
            return None
        return _first(
            self._cut(x, side)
            for x in self.domain.variables
            if isinstance(x, Reals)
            for side in (1, -1)
            if self._is_near(x, side)
        )

    def _is_near(self, binding: Reals, side: int) -> bool:
        end, other = (self._value(each) if each else None for each in (binding.upper, binding.lower)[::side])
        if end is None or not end:
            return False
        x, end = approximation(self.found.point[binding.name]), approximation(end)
        return bool(abs(x - end) * 2 <= abs(end - approximation(other) if other is not None else end))

    def _cut(self, binding: Reals, side: int) -> Outcome:
        """Moves the upper end (side 1) or the lower one past each failure in turn."""
        outcome: Outcome = self.found
        for _ in range(_MAX_CUTS):
            if not isinstance(outcome, Judgement) or (end := self._boundary(binding, side, outcome.point)) is None:
                break
            below, above = (
                replace(binding, upper=end, upper_closed=True),
                replace(binding, lower=end, lower_closed=True),
            )
            outcome = self._rebound(binding, below if side > 0 else above)
        return outcome

    def _boundary(self, binding: Reals, side: int, point: Point) -> Expr | None:
        """The nearest number of three digits, below or above a failure, at which the statement holds."""

        def holds(x: Value) -> bool | None:
            scope = self.domain.scope({**point, binding.name: x}, self._within(_PROOF_SECONDS))
            return judge(self.statement.relation, scope).verdict == "holds" if self.domain.contains(scope) else None

        first = bad = approximation(point[binding.name])
        for doubling in range(-8, 6):
            if (truth := holds(good := bad - side * (abs(bad) or 1) * fmpq(3, 4) * fmpq(2) ** doubling)) is not False:
                break
        if not truth:
            return None
        for _ in range(14):
            good, bad = (middle, bad) if holds(middle := (good + bad) / 2) else (good, middle)
        if abs(good) * 1000 < abs(first):
            return edits.numeral(0)
        with decimal.localcontext(prec=3, rounding=decimal.ROUND_FLOOR if side > 0 else decimal.ROUND_CEILING):
            end = Fraction(decimal.Decimal(int(good.p)) / int(good.q))
        return Num(end) if end >= 0 else Call("neg", (Num(-end),))

    def _raised(self, binding: Integers) -> Hint | None:
        """Starts the range just past each failure in turn, while those stay near its start."""
        start = 0 if binding.lower is None else self._value(binding.lower)
        if start is None or isinstance(start, Term):
            return None
        outcome: Outcome = self.found
        for _ in range(_MAX_RAISES):
            if not isinstance(outcome, Judgement) or outcome.point[binding.name] >= start + 100:
                break
            lower = int(max(outcome.point[binding.name] + 1, start))
            outcome = self._rebound(binding, replace(binding, lower=edits.numeral(lower)))
        return _first([outcome])

    def missing_conditions(self) -> Hint | None:
        """Adds the conditions that are missing, one at a time."""
        candidate, added = self.statement, list[Relation]()
        outcome: Outcome = self.found
        while isinstance(outcome, Judgement) and outcome.verdict == "undefined" and len(added) < 4:
            if (condition := missing_condition(candidate, outcome, self.deadline)) is None:
                break
            added.append(condition)
            candidate = replace(candidate, bindings=(*candidate.bindings, condition))
            outcome = self._test(candidate, f"only where {' and '.join(map(show, added))}")
        return _first([outcome])

    def _value(self, node: Expr) -> Value | None:
        try:
            return None if free_variables(node) else self.domain.scope({}, self.deadline).value(node)
        except (NoValue, Unknown):
            return None

    def _parts_of(self, binding: Reals) -> list[Reals | Integers]:
        """The usual smaller sets of values that leave the counterexample out."""
        name, (minus_one, zero, one) = binding.name, map(edits.numeral, (-1, 0, 1))
        parts: list[Reals | Integers] = [replace(binding, lower_closed=False), replace(binding, upper_closed=False)]
        whole_line = binding.lower is None and binding.upper is None
        parts += [Integers(name)] if whole_line and self.statement.relation.op == "=" else []
        parts += [
            replace(binding, lower=end, lower_closed=closed)
            for end in self._inside(binding, [minus_one, zero, one])
            for closed in (True, False)
        ]
        parts += [
            replace(binding, upper=end, upper_closed=closed)
            for end in self._inside(binding, [one, Call("div", (one, edits.numeral(2))), zero])
            for closed in (True, False)
        ]
        parts += [Reals(name, end, one, True, True) for end in (minus_one, zero) if whole_line]
        return [part for part in parts if not self._still_fails(binding, part)]

    def _inside(self, binding: Reals, numbers: list[Expr]) -> list[Expr]:
        """Those that are known to lie strictly inside the interval."""
        if free_variables(binding):
            return []
        interval = Domain(
            Statement(self.statement.relation, (replace(binding, lower_closed=False, upper_closed=False),))
        )
        return [x for x in numbers if interval.contains(interval.scope({binding.name: self._value(x)}, self.deadline))]

    def _still_fails(self, old: Binding, new: Binding) -> bool:
        bindings = tuple(new if binding is old else binding for binding in self.statement.bindings)
        return self._contains_failure(replace(self.statement, bindings=bindings))

    def _contains_failure(self, candidate: Statement) -> bool:
        domain = Domain(candidate)
        alike = {key_of(each) for each in domain.given} == self.found.point.keys()
        return alike and domain.contains(domain.scope(self.found.point, self.deadline))

    def initial_range(self) -> Hint | None:
        """A statement that fails late holds up to there."""
        for binding in self.domain.variables:
            if (
                isinstance(binding, Integers)
                and self.domain.plain
                and binding.lower
                and (start := self._value(binding.lower)) is not None
            ):
                last = self.found.point[binding.name] - 1
                if not isinstance(start, Term) and start + 2 <= last <= start + 5000:
                    outcome = self._rebound(binding, replace(binding, upper=edits.numeral(int(last))))
                    if isinstance(outcome, dict):
                        return outcome
        return None

    def edited_relation(self) -> Hint | None:
        if self.found.sides is None or sum(1 for _ in walk(self.statement.relation)) > _MAX_NODES:
            return None
        relation, points = self.statement.relation, [self.found.point]
        factors = corrections.factors(self.statement, self.found.point, self.deadline)
        for edited, change in edits.neighbours(self.statement, factors, corrections.offsets(self.found.sides)):
            candidate = replace(self.statement, relation=edited)
            if edited.left != edited.right and edited != relation and self._holds_at(candidate, points):
                outcome = self._test(candidate, change)
                if isinstance(outcome, dict):
                    return outcome
                points += [outcome.point] if outcome else []
        return None

    def other_constant(self) -> Hint | None:
        """Small instances say little of a constant that may have to grow with the size, so there it must be proved."""
        relation, points = self.statement.relation, [self.found.point]
        if self.found.sides is None or relation.op == "=" or sum(1 for _ in walk(relation)) > _MAX_NODES:
            return None
        for candidate, change in edits.rescaled(self.statement):
            if (
                self._holds_at(candidate, points)
                if candidate.relation != relation
                else not self._contains_failure(candidate)
            ):
                outcome = self._test(candidate, change, proved=not self.domain.plain)
                if isinstance(outcome, dict):
                    return outcome
                points += [outcome.point] if outcome else []
        return None

    def _holds_at(self, candidate: Statement, points: list[Point]) -> bool:
        scopes = [self.domain.scope(point, self._within(_CHECK_SECONDS)) for point in points]
        try:
            with rejecting_malformed():  # Few edits hold, and `_test` asks of those whether they are legal.
                return all(judge(candidate.relation, scope).verdict == "holds" for scope in scopes)
        except (OutOfTime, Rejected, AssertionError):
            return False
