"""The process between a caller and its worker, which ends the worker and all that it started when the caller goes.

A thread in the worker could not do that: a solver holds the interpreter's lock for as long as it runs.
"""

import _thread
import os
import signal
import sys
from contextlib import suppress

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def fork_worker(lifeline: int) -> None:
    """Return in a new process. This one lives until that one ends, or the caller closes the pipe `lifeline`."""
    if sys.platform == "linux":
        import ctypes

        prctl = ctypes.CDLL(None).prctl
        prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # Orphans come here, even those that left the process group.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    worker = os.fork()
    if worker == 0:
        os.close(lifeline)
        if sys.platform == "linux":
            prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        return

    def stop(*_: object) -> None:
        with suppress(OSError):
            os.kill(worker if sys.platform == "linux" else 0, signal.SIGKILL)  # 0 is the whole process group.

    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, stop)
    _thread.start_new_thread(lambda: stop(os.read(lifeline, 1)), ())
    while (ended := os.wait())[0] != worker:
        pass
    if sys.platform == "linux":
        _end_orphans()
    # As a shell does, give a signal as 128 and its number.
    status = os.waitstatus_to_exitcode(ended[1])
    os._exit(status if status >= 0 else 128 - status)


def _end_orphans() -> None:
    """Each one that dies hands its own children to this process, until there is none."""
    with suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            for name in filter(str.isdecimal, os.listdir("/proc")):
                with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as status:
                    if int(status.read().rpartition(b")")[2].split()[1]) == os.getpid():
                        os.kill(int(name), signal.SIGKILL)
            os.wait()
