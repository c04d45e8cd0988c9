"""The deadline of the search in this thread."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf

_DEADLINE: ContextVar[float] = ContextVar("deadline", default=inf)
_ASIDE: ContextVar[Callable[[], None] | None] = ContextVar("aside", default=None)


class OutOfTime(Exception):
    pass


@contextmanager
def until(deadline: float) -> Iterator[None]:
    token = _DEADLINE.set(deadline)
    try:
        yield
    finally:
        _DEADLINE.reset(token)


@contextmanager
def sharing(aside: Callable[[], None]) -> Iterator[None]:
    """Calls `aside` at each check, so that other work may go on beside the search, or end it by an exception."""
    token = _ASIDE.set(aside)
    try:
        yield
    finally:
        _ASIDE.reset(token)


def remaining() -> float:
    return _DEADLINE.get() - time.monotonic()


def check() -> None:
    if aside := _ASIDE.get():
        aside()
    if remaining() <= 0:
        raise OutOfTime
