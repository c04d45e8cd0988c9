"""Run many tasks, each in a killable worker, on this machine or on a Dask cluster."""

import os
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from .errors import InputError
from .workers import Cancel, Outcome, call

T = TypeVar("T")
Finished = Generator[tuple[int, Outcome[T]], None, None]


@dataclass(frozen=True)
class Task(Generic[T]):
    """A call of an importable function. On a cluster it may run twice, and it sees none of this machine's files."""

    function: Callable[..., T]
    args: tuple[Any, ...] = ()
    timeout: float | None = None
    reuse: bool = True
    limits: bool = True


def run_all(tasks: Sequence[Task[T]], jobs: int | None = None, scheduler: str | None = None) -> Finished[T]:
    """Yield each task's index and outcome as it ends. A task that crashes or hangs fails alone.

    `jobs` defaults to the number of cores. An InputError in any task stops them all, as does closing the generator.
    """
    if jobs is not None and (isinstance(jobs, bool) or not isinstance(jobs, int) or jobs < 1):
        raise InputError(f"the number of jobs must be a whole number, 1 or more, not {jobs!r}")
    if scheduler is None:
        return _locally(tasks, jobs or _cores())
    if jobs is not None:
        raise InputError("give either jobs or a scheduler: a cluster has its own number of workers")
    from .cluster import run_on_cluster

    return run_on_cluster([partial(_run, task) for task in tasks], scheduler)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _run(task: Task[T], cancel: Cancel) -> Outcome[T]:
    return call(task.function, *task.args, timeout=task.timeout, cancel=cancel, reuse=task.reuse, limits=task.limits)


def _locally(tasks: Sequence[Task[T]], jobs: int) -> Finished[T]:
    cancel = threading.Event()
    pool = ThreadPoolExecutor(jobs)
    try:
        futures = {pool.submit(_run, task, cancel): index for index, task in enumerate(tasks)}
        for future in as_completed(futures):
            yield futures.pop(future), future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        cancel.set()
        pool.shutdown()
