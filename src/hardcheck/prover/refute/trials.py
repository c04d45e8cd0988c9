"""Points for a domain with vectors, functions or laws: small random ones, and descents from the closest calls."""

import contextlib
import random
from collections.abc import Callable, Iterator
from dataclasses import replace

from flint import fmpq

from hardcheck.exact.arrays import Array
from hardcheck.exact.balls import approximation
from hardcheck.exact.evaluate import Scope
from hardcheck.exact.failures import NoValue, OutOfTime, Unknown
from hardcheck.exact.objects import Masses
from hardcheck.exact.terms import Value
from hardcheck.kernel import tree
from hardcheck.kernel.tree import Integers, OneOf

from .domain import Domain, Given, Point, key_of
from .instances import Sampler, numbers_in, on_simplex, with_numbers
from .judge import Judgement
from .mending import Mender

# By how far the integers may be from their boundary, the share of the work.
_SHARES = {0: 1.5, 1: 6, 2: 3, 3: 1.2, 5: 0.8, 9: 0.6}
# Only for numbers, vectors and sequences of numbers.
_FAR_SHARES = {24: 0.5, 62: 0.4}
_MAX_DRAWS = 4000
_DRAWS_A_DESCENT = 40
_STEPS = [fmpq(text) for text in ["1", "1", "1/2", "1/2", "1/4", "1/10", "1/50", "2"]]
_FACTORS = [fmpq(text) for text in ["2", "1/2", "2", "1/2", "-1", "0", "10", "1/10", "5/4", "4/5"]]


def _is_heavy(variable: Given) -> bool:
    if isinstance(variable, tree.Map):
        return any(space.shape for space in (*variable.sources, variable.target))
    return isinstance(variable, tree.Array) and len(variable.space.shape) > 1


class Trials:
    def __init__(self, domain: Domain, scope_at: Callable[[Point], Scope], seed: int = 0) -> None:
        self.domain, self.scope_at, self.rng = domain, scope_at, random.Random(seed)
        self.sampler = Sampler(self.rng)
        self.mender = Mender(domain, self.sampler, scope_at)
        # These narrow the search to small points, once a counterexample is known.
        self.max_reach = max(_FAR_SHARES)
        self.wanted: Callable[[Point], bool] = lambda _: True

    def draw(self, reach: int, variety: int) -> Point | None:
        """A point that most likely lies in the domain."""
        self.sampler.reach, self.sampler.variety = min(reach, self.max_reach), variety
        point: dict[str, Value] = {}
        with contextlib.suppress(NoValue, Unknown, OutOfTime):
            for variable in self.domain.given:
                point[key_of(variable)] = self.sampler.member(variable, self.scope_at(point))
            if self.wanted(point):
                return self.mender.mended(point, self.rng.choice((0, 0.3, 0.9)) * (variety > 1))
        return None

    def points(self) -> Iterator[Point | None]:
        """The plainest first. None is a miss."""
        good: list[Point] = []
        shares = _SHARES | ({} if self.domain.laws or any(map(_is_heavy, self.domain.given)) else _FAR_SHARES)
        work = {reach: 2 * reach for reach in shares}
        for count in range(_MAX_DRAWS):
            if count < 12:
                point = self.draw(count // 4 if count % 2 else 0, 1 if count < 2 else 3)
            elif good and self.domain.given and self.rng.random() < (0.6 if self.mender.conditions else 0.2):
                point = self._varied(self.rng.choice(good[-30:]))
            else:
                reach, before = min(shares, key=lambda each: work[each] / shares[each]), self.mender.moves
                point = self.draw(reach, self.rng.choice((3, 5, 8) if count < 50 else (3, 5, 8, 12, 20)))
                good += [point] if point else []
                work[reach] += (2 + self.mender.moves - before) * (reach + 1)
            good += [point] if point and count < 12 else []
            yield point

    def _varied(self, point: Point) -> Point | None:
        """With one variable drawn again. That keeps most hypotheses, which may have been hard to meet."""
        variable = self.rng.choice(self.mender.free or self.domain.given)
        with contextlib.suppress(NoValue, Unknown, OutOfTime):
            if isinstance(variable, Integers):
                value = point[variable.name] + self.rng.choice((1, 1, 2, 3, 5, 12))
            else:
                value = self.sampler.member(variable, self.scope_at(point))
            return self.mender.mended({**point, key_of(variable): value}, self.rng.choice((0, 0.5)))
        return None

    def run(self, op: str, examine: Callable[[Point], Judgement | None]) -> Iterator[None]:
        """Yields after each point."""
        seen: list[Judgement] = []
        for point in self.points():
            if point is not None and (found := examine(point)) and found.sides and op in ("<", "<=", ">", ">="):
                seen.append(found)
            yield
            if len(seen) >= _DRAWS_A_DESCENT:
                yield from self._descend(seen, 1 if ">" in op else -1, examine)
                seen = []

    def _descend(
        self, seen: list[Judgement], side: int, examine: Callable[[Point], Judgement | None]
    ) -> Iterator[None]:
        """Points of equality are plentiful and lead nowhere, so they count as far from failing."""
        floor = self.rng.choice((0, 0, 1))

        def slack(found: Judgement | None) -> Value:
            with contextlib.suppress(Unknown, OutOfTime):
                if found and found.sides:
                    left, right = map(approximation, found.sides)
                    return side * (left - right) / (abs(left) + abs(right) + floor) if left != right else 2
            return 3

        best = self.rng.choice(sorted(seen, key=slack)[:4])
        least, patience = slack(best), 25
        for _ in range(150 if self.domain.given else 0):
            found = None
            with contextlib.suppress(NoValue, Unknown, OutOfTime):
                point = self.mender.mended(self._changed(best.point), self.rng.choice((0, 0, 0.5)))
                found = point and examine(point)
            yield
            patience -= 1
            if found and (new := slack(found)) <= least:
                best, least, patience = found, new, 25 if new < least else patience
            if not patience:
                return

    def _changed(self, point: Point) -> Point:
        variable = self.rng.choice([x for x in self.domain.given if not isinstance(x, Integers)] or self.domain.given)
        key = key_of(variable)
        if isinstance(variable, Integers | OneOf) or self.rng.random() < 0.1:
            return {**point, key: self.sampler.member(variable, self.scope_at(point))}
        return {**point, key: self._nudged(variable, point[key])}

    def _nudged(self, variable: Given, value: Value) -> Value:
        rng, numbers = self.rng, numbers_in(value)
        if isinstance(value, Masses) and rng.random() < 0.4:
            weights = on_simplex(Array(tuple(mass * rng.choice(_FACTORS[:2] + _FACTORS[6:]) for mass in value.masses)))
            return replace(value, masses=weights.parts)
        place, kind = rng.randrange(len(numbers)), rng.random()
        if kind < 0.15:
            factor = rng.choice(_FACTORS)
            numbers = [x * factor for x in numbers]
        elif kind < 0.45:
            numbers[place] *= rng.choice(_FACTORS)
        else:
            numbers[place] += rng.choice(_STEPS) * rng.choice((1, -1))
        value = with_numbers(value, numbers)
        return on_simplex(value) if isinstance(variable, tree.Array) and variable.space.entries is None else value
