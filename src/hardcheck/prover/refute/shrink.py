"""Moves a counterexample towards the boundary and towards simple values."""

import contextlib
import time
from dataclasses import replace

from flint import fmpq

from hardcheck.exact.balls import approximation
from hardcheck.exact.evaluate import Scope
from hardcheck.exact.failures import NoValue, OutOfTime, Unknown
from hardcheck.exact.objects import Function, Masses
from hardcheck.exact.ranges import MAX_SIZE
from hardcheck.exact.regions import simplest_between
from hardcheck.exact.terms import PI, Term, Value, bits
from hardcheck.kernel.tree import Integers, Reals

from .domain import Box, Point, at_distance, key_of, simple_values
from .instances import numbers_in, with_numbers, without
from .judge import Judgement, judge
from .search import Search
from .trials import Trials

_SCAN_SECONDS = 0.3
_REDRAW_SECONDS, _SECONDS_A_BIT = 0.6, 0.0012


def _simpler(x: Value) -> list[Value]:
    near = approximation(x)
    return [
        fmpq(0),
        fmpq(1),
        fmpq(-1),
        *(simplest_between(near - abs(near) / k, near + abs(near) / k) for k in (2, 8, 64) if near),
    ]


def _length(point: Point) -> int:
    numbers = (x for value in point.values() for x in numbers_in(value))
    curved = sum(isinstance(value, Function) and not value.is_polynomial for value in point.values())
    return 100 * curved + sum(
        200 if isinstance(x, Term) else x.p.bit_length() * 2 + x.q.bit_length() * 2 + (x < 0) for x in numbers
    )


def shrink(search: Search, found: Judgement, deadline: float) -> Judgement:
    """A point that fails in the same way as `found`, as small as time allows."""
    shrinker = _Shrinker(search, found, deadline)
    with contextlib.suppress(OutOfTime, NoValue, Unknown):
        if not search.domain.plain:
            for step in (shrinker.drop_entries, shrinker.simplify_entries, shrinker.redraw):
                step()
            shrinker.simplify_entries()
            shrinker.drop_entries()
            return shrinker.best
        shrinker.bisect_integers()
        shrinker.scan_inner_shells()
        shrinker.simplify_reals()
        shrinker.simplify_reals()  # An earlier one may have waited for a later.
    return shrinker.best


class _Shrinker:
    def __init__(self, search: Search, found: Judgement, deadline: float) -> None:
        self.search, self.domain, self.best, self.deadline = search, search.domain, found, deadline

    def _scope(self, point: Point) -> Scope:
        scope = self.domain.scope(point, self.deadline)
        scope.region.tick()
        return scope

    def _judged(self, point: Point) -> Judgement | None:
        scope = self._scope(point)
        return judge(self.search.statement.relation, scope) if self.domain.contains(scope) else None

    def _fails(self, point: Point) -> bool:
        """If so, `point` becomes the best one."""
        other = self._judged(point)
        if other is None or other.verdict != self.best.verdict:
            return False
        self.best = other
        return True

    def _sizes(self, point: Point) -> list[int]:
        return [self._distance(each, point) for each in self.domain.variables if isinstance(each, Integers)]

    def _rank(self, point: Point) -> tuple[int, int]:
        return sum(self._sizes(point)), _length(point)

    def drop_entries(self) -> None:
        """Lowers each integer. With a size goes one entry of each vector of that size."""
        mender = Trials(self.domain, self._scope).mender
        for variable in (each for each in self.domain.variables if isinstance(each, Integers)):
            name = variable.name
            if variable in mender.free:
                self._bisect(variable, self.best.point)
                continue
            for place in reversed(range(int(self.best.point[name]) if self.best.point[name] <= MAX_SIZE else 0)):
                if (point := self.best.point)[name] > 1:
                    with contextlib.suppress(Unknown):
                        cut = {key_of(x): without(x, point[key_of(x)], name, place) for x in self.domain.given}
                        self._fails(mender.redefined({**cut, name: point[name] - 1}))

    def redraw(self) -> None:
        """A smaller or plainer counterexample may be nothing like this one."""

        def examine(point: Point) -> Judgement | None:
            found = self._judged(point)
            if found and found.verdict == self.best.verdict and self._rank(point) < self._rank(self.best.point):
                self.best = found
            return found

        trials, started = Trials(self.domain, self._scope, seed=1), time.thread_time()
        trials.wanted = lambda point: sum(self._sizes(point)) <= sum(self._sizes(self.best.point))
        for _ in trials.run(self.search.statement.relation.op, examine):
            trials.max_reach = max(self._sizes(self.best.point), default=0)
            # The longer the counterexample is to read, the more a plainer one is worth.
            if time.thread_time() > started + min(_length(self.best.point) * _SECONDS_A_BIT, _REDRAW_SECONDS):
                return

    def simplify_entries(self) -> None:
        mender = Trials(self.domain, self._scope).mender
        for variable in (each for each in self.domain.given if not isinstance(each, Integers)):
            key = key_of(variable)
            if isinstance(law := self.best.point[key], Masses):
                self._simplify_masses(key, law)
            self._clear_blocks(key)
            for place in range(len(numbers_in(self.best.point[key]))):
                numbers = numbers_in(self.best.point[key])
                for simpler in _simpler(numbers[place]) if numbers[place] != 0 else ():
                    changed = with_numbers(self.best.point[key], [*numbers[:place], simpler, *numbers[place + 1 :]])
                    point = mender.redefined({**self.best.point, key: changed})
                    if _length(point) < _length(self.best.point) and self._fails(point):
                        break

    def _clear_blocks(self, key: str) -> None:
        """A long array is mostly made 0 by halves, quarters and so on."""
        width = (size := len(numbers_in(self.best.point[key]))) // 2
        while width > 4:
            for start in range(0, size, width):
                numbers = numbers_in(self.best.point[key])
                cleared = [fmpq(0) if start <= place < start + width else x for place, x in enumerate(numbers)]
                if cleared != numbers:
                    self._fails({**self.best.point, key: with_numbers(self.best.point[key], cleared)})
            width //= 2

    def _simplify_masses(self, key: str, law: Masses) -> None:
        for parts in (len(law.masses), 3, 4, 5, 10, 100):
            first = [fmpq(max((mass * parts + fmpq(1, 2)).floor(), 1), parts) for mass in law.masses[:-1]]
            rounded = replace(law, masses=(*first, 1 - sum(first, fmpq(0))))
            if rounded == law or self._fails({**self.best.point, key: rounded}):
                return

    def _distance(self, variable: Integers, point: Point) -> int:
        ((_, start),) = at_distance(variable, self._scope(point), [0])
        return abs(int(point[variable.name] - start))

    def bisect_integers(self) -> None:
        before = None
        while self.best.point != before:
            before = self.best.point
            for variable in self.domain.variables:
                if isinstance(variable, Integers):
                    self._bisect(variable, self.best.point)

    def _bisect(self, variable: Integers, point: Point) -> None:
        good, bad = -1, self._distance(variable, point)
        while bad - good > 1:
            middle = 0 if good < 0 else (good + bad) // 2
            nearer = ({**point, variable.name: n} for _, n in at_distance(variable, self._scope(point), [middle]))
            good, bad = (good, middle) if any(map(self._fails, nearer)) else (middle, bad)

    def scan_inner_shells(self) -> None:
        """Failures need not be monotone, so the shells inside the point are tried in order, for a short while."""
        integers = [step for step in self.domain.discrete if isinstance(step, Integers)]

        def radius(point: Point) -> int:
            return max((self._distance(variable, point) for variable in integers), default=0)

        cleared = self.search.swept if self.domain.continuous else self.search.sampled
        box = Box(self.domain, self._scope, cleared.radius if cleared else -1)
        reach, stop = radius(self.best.point), time.monotonic() + _SCAN_SECONDS
        while box.radius + 1 < reach:
            for discrete in box.shell():
                if time.monotonic() > stop:
                    return
                if discrete is not None and radius(discrete) < reach:
                    samples = [scope.values for scope in self.domain.samples(self._scope(discrete), 3)]
                    if any(map(self._fails, [{**self.best.point, **discrete}, *samples])):
                        return

    def simplify_reals(self) -> None:
        for variable in self.domain.variables:
            if isinstance(variable, Reals):
                self._simplify(variable)

    def _simplify(self, variable: Reals) -> None:
        def current() -> Value:
            return self.best.point[variable.name]

        def fails_with(value: Value) -> bool:
            return self._fails({**self.best.point, variable.name: value})

        scope = self._scope(self.best.point)
        simple = [*simple_values(variable, scope), *([PI / 2, PI] if isinstance(current(), Term) else [])]
        if not any(value == current() or fails_with(value) for value in simple):
            near = approximation(current())
            while abs(near) > 4 and fails_with(fmpq(near.floor() // 2)):
                near = current()
            # The simplest number nearby is often one at which the sides are equal, so round ones are tried too.
            nearby = [simplest_between(near - abs(near) / k, near + abs(near) / k) for k in (4, 64, 4096) if near]
            nearby += [fmpq((near * 10**k).floor() + up, 10**k) for k in (1, 2, 3) for up in (0, 1, -1, 2)]
            shorter = (x for x in nearby if isinstance(current(), Term) or bits(x) < bits(near))
            any(map(fails_with, sorted(shorter, key=bits)))
        if scope.region.sign(current()) < 0:
            fails_with(-current())
