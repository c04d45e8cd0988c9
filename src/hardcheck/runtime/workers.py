"""Run a function in a warm process that can be killed.

Workers are plain subprocesses. `multiprocessing` and the pools built on it either fork or import the caller's main
module again, and the API has to work from threads, notebooks and scripts with no main guard.
"""

import atexit
import contextlib
import math
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from .errors import InputError
from .worker import kill_tree, report

__all__ = ["GRACE_SECONDS", "Interrupted", "Outcome", "call", "check_timeout", "report", "warm_up"]

T = TypeVar("T")
Failure = Literal["timeout", "memory", "crash", "error"]

# Work is expected to notice its own deadline. It is killed this much later.
GRACE_SECONDS = 1.0
MAX_SECONDS = 10**7

_START = "import sys; sys.path[:] = sys.argv[1:]; from hardcheck.runtime.worker import serve; serve()"
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """A call's value, or why it has none. `last_report` survives a failure."""

    value: T | None = None
    failure: Failure | None = None
    detail: str = ""
    last_report: Any = None
    seconds: float = 0.0


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, SIGTERM or SIGHUP during a call. `last_report` is the best that the work had found."""

    def __init__(self, last_report: Any = None, seconds: float = 0.0) -> None:
        super().__init__()
        self.last_report, self.seconds = last_report, seconds


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("HARDCHECK_DEBUG") else subprocess.DEVNULL,
            # A fixed hash seed makes the order of sets, and so every search, the same in each run.
            env={**os.environ, **_ONE_THREAD, "PYTHONHASHSEED": "0"},
            start_new_session=True,  # Ctrl-C goes to the caller alone, who then kills the worker.
        )
        _alive.add(self)
        self.replies: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdout is not None
        with self.process.stdout as pipe, contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self.replies.put(pickle.load(pipe))
        self.replies.put(None)

    def send(self, request: object) -> None:
        assert self.process.stdin is not None
        with contextlib.suppress(OSError):  # A worker that has died is noticed when its replies end.
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()

    def kill(self) -> None:
        assert self.process.stdin is not None
        if self.process.returncode is None:
            kill_tree(self.process.pid)
        self.process.wait()
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        _alive.discard(self)


_alive: set[_Worker] = set()
_idle: list[_Worker] = []


@atexit.register
def _kill_all() -> None:
    for worker in list(_alive):
        worker.kill()


def _forget_all() -> None:
    """A forked child must not talk to, or kill, its parent's workers."""
    _alive.clear()
    _idle.clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_all)


def _take() -> _Worker:
    with contextlib.suppress(IndexError):
        while (worker := _idle.pop()).process.poll() is not None:
            worker.kill()
        return worker
    return _Worker()


def warm_up() -> None:
    """Start a worker now, so that it loads while the caller does something else."""
    _idle.append(_take())


def check_timeout(seconds: object) -> float:
    """A user's time limit, as a positive number of seconds."""
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"a timeout is a number of seconds above 0 and up to {MAX_SECONDS:,}, not {seconds!r}")
    return float(seconds)


def call(
    function: Callable[..., T],
    *args: object,
    timeout: float | None,
    on_report: Callable[[Any], None] | None = None,
    cancel: threading.Event | None = None,
    reuse: bool = True,
) -> Outcome[T]:
    """Run `function(*args)`, which must be importable, in a worker. An InputError is raised again here.

    Setting `cancel` ends the call as its time limit would. On any exception here the worker is killed, and Ctrl-C
    is raised again as Interrupted.
    Without `reuse` it is killed in any case, so that nothing the function did can reach a later call.
    """
    started = time.monotonic()
    deadline = math.inf if timeout is None else started + check_timeout(timeout) + GRACE_SECONDS
    request = (os.getcwd(), timeout, pickle.dumps((function, args)))
    worker, kind, payload, last_report = _take(), "report", None, None
    try:
        worker.send(request)
        while True:
            kind, payload = _receive(worker, deadline, cancel)
            if kind != "report":
                break
            last_report = payload
            if on_report:
                on_report(payload)
    except KeyboardInterrupt:
        raise Interrupted(last_report, time.monotonic() - started) from None
    finally:
        if reuse and kind in ("value", "input"):
            _idle.append(worker)
        else:
            worker.kill()
    seconds = time.monotonic() - started
    match kind:
        case "value":
            return Outcome(payload, last_report=last_report, seconds=seconds)
        case "input":
            raise InputError(payload)
        case "timeout":
            return Outcome(None, "timeout", f"ran out of time ({timeout or seconds:g} s)", last_report, seconds)
        case "crash":
            return Outcome(None, "crash", f"the worker died (status {worker.process.returncode})", last_report, seconds)
    return Outcome(None, "memory" if kind == "memory" else "error", str(payload), last_report, seconds)


def _receive(worker: _Worker, deadline: float, cancel: threading.Event | None) -> tuple[str, Any]:
    while time.monotonic() < deadline and not (cancel and cancel.is_set()):
        with contextlib.suppress(queue.Empty):
            message = worker.replies.get(timeout=0.05)
            return ("crash", None) if message is None else pickle.loads(message)
    return "timeout", None
