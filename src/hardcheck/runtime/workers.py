"""Run a function in a warm process that can be killed.

Workers are plain subprocesses. `multiprocessing` and the pools built on it either fork or import the caller's main
module again, and the API has to work from threads, notebooks and scripts with no main guard. See also `forked.py`.
"""

import atexit
import contextlib
import math
import os
import pickle
import queue
import re
import signal
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, Protocol, TypeVar

from .errors import InputError
from .files import AnyPath, descriptor_of
from .forked import Forked, above_standard, can_fork
from .keeper import fork_worker
from .worker import NO_MEMORY, report, serve

if TYPE_CHECKING:
    from subprocess import Popen

__all__ = ["GRACE_SECONDS", "Cancel", "Outcome", "call", "check_timeout", "report", "warm_up"]

T = TypeVar("T")
Failure = Literal["timeout", "memory", "crash", "error"]

# Work is expected to notice its own deadline. It is killed this much later.
GRACE_SECONDS = 1.0
MAX_SECONDS = 10**7

_PATH = "import sys; sys.path[:] = sys.argv[1:]"
_KEEP = "from hardcheck.runtime.keeper import fork_worker; fork_worker({})"
_SERVE = "from hardcheck.runtime.worker import serve; serve({}, {})"
# A fixed hash seed gives sets of names the same order in each run. A forked worker has its command's seed.
_SEED = {"PYTHONHASHSEED": "0"}
_KILLED = (-9, 128 + 9)
_LAST_WORDS = 1000
_KEEPER_SECONDS = 5
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """A call's value, or why it has none. `last_report` survives a failure."""

    value: T | None = None
    failure: Failure | None = None
    detail: str = ""
    last_report: Any = None
    seconds: float = 0.0


class Cancel(Protocol):
    def is_set(self) -> bool: ...


def _spawned(watched: int, limits: bool, descriptor: int | None) -> "Popen[bytes]":
    from subprocess import PIPE, Popen

    standard_input = above_standard(os.dup(0)) if descriptor == 0 else None
    kept = sys.platform != "win32"
    script = [_PATH, *[_KEEP.format(watched)] * kept, _SERVE.format(limits, standard_input)]
    try:
        return Popen(
            [sys.executable, "-c", "; ".join(script), *map(os.path.abspath, sys.path)],
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            pass_fds=[number for number in (watched, standard_input or descriptor) if kept and number is not None],
            env={**os.environ, **_ONE_THREAD, **_SEED} if limits else None,
            start_new_session=True,  # Ctrl-C goes to the caller alone, who then kills the worker.
        )
    finally:
        if standard_input is not None:
            os.close(standard_input)


def _forked(watched: int) -> Forked:
    def main() -> None:
        sys.path[:] = map(os.path.abspath, sys.path)
        fork_worker(watched)
        serve(True, None)

    return Forked(main, watched, _ONE_THREAD)


class _Worker:
    def __init__(self, limits: bool = True, descriptor: int | None = None, fork: bool = False) -> None:
        """`descriptor` is one of the caller's that the worker gets too, under the same number."""
        watched, held = map(above_standard, os.pipe())
        self.lifeline = os.fdopen(held, "wb", buffering=0)
        try:
            self.process = _forked(watched) if fork else _spawned(watched, limits, descriptor)
        finally:
            os.close(watched)
        _alive.add(self)
        self.replies: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self.last_words = b""
        self.overhearing = threading.Thread(target=self._overhear, daemon=True)
        self.overhearing.start()
        threading.Thread(target=self._listen, daemon=True).start()

    def _overhear(self) -> None:
        assert self.process.stderr is not None
        with self.process.stderr as pipe, contextlib.suppress(OSError):
            while chunk := os.read(pipe.fileno(), 1 << 16):
                self.last_words = (self.last_words + chunk)[-_LAST_WORDS:]
                if os.environ.get("HARDCHECK_DEBUG"):
                    os.write(2, chunk)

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
        self.lifeline.close()
        if sys.platform == "win32":
            self.process.kill()
        else:
            patience = time.monotonic() + _KEEPER_SECONDS
            while self.process.poll() is None and time.monotonic() < patience:
                time.sleep(0.001)
            with contextlib.suppress(OSError):  # Whatever a keeper that was itself killed has left.
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        _alive.discard(self)

    def cause_of_death(self) -> tuple[Failure, str]:
        """A solver in C++ aborts when it gets no more memory, and the system kills the largest process."""
        self.overhearing.join(1)
        if re.search(NO_MEMORY, self.last_words.decode(errors="replace")):
            return "memory", "ran out of memory"
        if self.process.returncode in _KILLED:
            return "memory", "the worker died: it was killed, perhaps for lack of memory"
        return "crash", f"the worker died (status {self.process.returncode})"


_alive: set[_Worker] = set()
_idle: list[_Worker] = []


@atexit.register
def _kill_all() -> None:
    for worker in list(_alive):
        worker.lifeline.close()  # So that they end side by side.
    for worker in list(_alive):
        worker.kill()


def _forget_all() -> None:
    """A forked child must not talk to its parent's workers, kill them, or keep them alive."""
    for worker in _alive:
        worker.lifeline.close()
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


def warm_up(fork: bool = False) -> None:
    """Start a worker now, so that it loads while the caller does something else.

    A command that has this process to itself may ask to `fork`. The worker then has all that has been imported.
    """
    _idle.append(_Worker(fork=True) if fork and can_fork() else _take())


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
    cancel: Cancel | None = None,
    reuse: bool = True,
    limits: bool = True,
    reads: AnyPath | None = None,
) -> Outcome[T]:
    """Run `function(*args)`, which must be importable, in a worker. An InputError is raised again here.

    Setting `cancel` ends the call as its time limit would. On any exception here, Ctrl-C too, the worker is killed,
    and the caller keeps what `on_report` was given.
    Without `reuse` it is killed in any case, so that nothing the function did can reach a later call.
    Without `limits` the worker has the caller's own environment and memory. `reads` is a file that the function opens,
    which may then be the caller's /dev/stdin or /dev/fd/N.
    """
    started = time.monotonic()
    deadline = math.inf if timeout is None else started + check_timeout(timeout) + GRACE_SECONDS
    request = (os.getcwd(), timeout, pickle.dumps((function, args)))
    descriptor = descriptor_of(reads) if reads is not None and os.path.exists(reads) else None
    special = not limits or descriptor is not None
    worker, kind, payload, last_report = _Worker(limits, descriptor) if special else _take(), "report", None, None
    try:
        worker.send(request)
        while True:
            kind, payload = _receive(worker, deadline, cancel)
            if kind != "report":
                break
            last_report = payload
            if on_report:
                on_report(payload)
    finally:
        if reuse and not special and kind in ("value", "input"):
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
            return Outcome(None, *worker.cause_of_death(), last_report, seconds)
    return Outcome(None, "memory" if kind == "memory" else "error", str(payload), last_report, seconds)


def _receive(worker: _Worker, deadline: float, cancel: Cancel | None) -> tuple[str, Any]:
    while time.monotonic() < deadline and not (cancel and cancel.is_set()):
        with contextlib.suppress(queue.Empty):
            message = worker.replies.get(timeout=0.05)
            return ("crash", None) if message is None else pickle.loads(message)
    return "timeout", None
