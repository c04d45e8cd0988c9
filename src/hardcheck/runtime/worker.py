"""The inside of a worker process: read a call, run it, send back what happened."""

import contextlib
import gc
import os
import pickle
import queue
import re
import signal
import sys
import threading
from typing import BinaryIO

from .errors import InputError

# A worker whose caller is suspended ends itself this long after its time limit.
_OVERRUN_SECONDS = 5
# Imports and searches make many objects and few cycles. At Python's own 700, collecting takes a tenth of their time.
_YOUNG_OBJECTS = 50_000
# How C++, Z3, FLINT, GMP and the C library say that memory ran out.
NO_MEMORY = r"(?i)bad_alloc|out of memory|(unable to|cannot) (re)?allocate memory"

_replies: BinaryIO | None = None
_sending = threading.Lock()


def report(value: object) -> None:
    """Send progress, or the best answer so far, to the caller. Outside a worker this does nothing."""
    if _replies is not None:
        _send("report", value)


def _send(kind: str, payload: object) -> None:
    assert _replies is not None
    message = pickle.dumps((kind, payload))
    with _sending:
        pickle.dump(message, _replies)
        _replies.flush()


def _listen(source: BinaryIO, requests: "queue.SimpleQueue[tuple[str, float | None, bytes]]") -> None:
    with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            requests.put(pickle.load(source))
    os._exit(1)


def _limit_memory() -> None:
    """Runaway work must fail in its worker before it starves the machine."""
    if sys.platform == "linux":
        import resource

        half = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (half, hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _set_alarm(seconds: float | None) -> None:
    """SIGALRM's default action ends the process even while a solver holds the interpreter's lock."""
    if sys.platform != "win32":
        signal.alarm(0 if seconds is None else int(seconds) + _OVERRUN_SECONDS)


def _run(folder: str, call: bytes) -> None:
    try:
        with contextlib.suppress(OSError):
            os.chdir(folder)
        function, args = pickle.loads(call)
        _send("value", function(*args))
    except InputError as error:
        _send("input", str(error))
    except MemoryError:
        _send("memory", "ran out of memory")
    except BaseException as error:
        import traceback

        place = traceback.extract_tb(error.__traceback__)[-1]
        text = f"{type(error).__name__}: {error} ({os.path.basename(place.filename)}, line {place.lineno})"
        _send("memory" if re.search(NO_MEMORY, text) else "error", text)


def serve(limits: bool, standard_input: int | None) -> None:
    global _replies
    # The protocol keeps the pipes to itself: what a claim or a solver prints or reads cannot reach them.
    source, _replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY) if standard_input is None else standard_input, 0)
    os.dup2(2, 1)
    gc.set_threshold(_YOUNG_OBJECTS)
    sys.setrecursionlimit(10_000)
    sys.set_int_max_str_digits(0)
    if limits:
        _limit_memory()
    requests: queue.SimpleQueue[tuple[str, float | None, bytes]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(source, requests), daemon=True).start()
    while True:
        folder, seconds, call = requests.get()
        _set_alarm(seconds)
        _run(folder, call)
        _set_alarm(None)
