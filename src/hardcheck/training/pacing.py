"""Deadlines, and searches that take turns.

A search is a generator that yields an estimate of the work that it has just done, in units of about a microsecond,
and returns its answer. Turns are given by those estimates and never by the clock, so a run can be repeated exactly.
"""

import math
import time
from collections.abc import Generator, Iterator, Mapping
from typing import TypeVar

K = TypeVar("K")
T = TypeVar("T")
Search = Generator[float, None, T]


def weighted(search: Search[T], factor: float) -> Search[T]:
    """The same search, with its work counted `factor` times over, so that it gets fewer turns."""
    while True:
        try:
            work = next(search)
        except StopIteration as end:
            answer: T = end.value
            return answer
        yield work * factor


def after(work: float, search: Search[T]) -> Search[T]:
    """The same search, which starts once the others have done this much work."""
    yield work
    return (yield from search)


class OutOfTime(Exception):
    pass


class Deadline:
    def __init__(self, seconds: float | None = None, spent: float = 0.0) -> None:
        self._start = time.monotonic() - spent
        self._seconds = math.inf if seconds is None else seconds

    def elapsed(self) -> float:
        return time.monotonic() - self._start

    def left(self) -> float:
        return self._seconds - self.elapsed()

    def check(self) -> None:
        if self.left() <= 0:
            raise OutOfTime

    def finish(self, search: Search[T]) -> T:
        """Run one search to its end."""
        while True:
            self.check()
            try:
                next(search)
            except StopIteration as end:
                answer: T = end.value
                return answer

    def interleave(self, searches: Mapping[K, Search[T]]) -> Iterator[tuple[K, T] | None]:
        """Give each turn to the search that has worked least, and yield its answer if that turn brought one."""
        work = dict.fromkeys(searches, 0.0)
        while work:
            self.check()
            key = min(work, key=work.__getitem__)
            try:
                work[key] += next(searches[key])
            except StopIteration as end:
                del work[key]
                yield key, end.value
            else:
                yield None
