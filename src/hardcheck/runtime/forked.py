"""A command's first worker is a copy of the command, which saves starting Python and importing the same modules twice.

Only a process that has no threads, and has run no code but ours, is safe to copy. The Python API never does this.
"""

import os
import signal
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress


def above_standard(descriptor: int) -> int:
    """If the caller has closed a standard stream, a new descriptor takes its number, which in a worker is in use."""
    if descriptor > 2:
        return descriptor
    higher = above_standard(os.dup(descriptor))
    os.close(descriptor)
    return higher


def can_fork() -> bool:
    """On Linux, with one thread. NumPy, once loaded, would no longer heed a worker's limit on its threads."""
    with suppress(OSError):
        return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1 and "numpy" not in sys.modules
    return False


class Forked:
    """As much of `subprocess.Popen` as a worker needs. The child has its own session, and no descriptor but `kept`."""

    def __init__(self, main: Callable[[], None], kept: int, environment: Mapping[str, str]) -> None:
        (source, requests), (replies, sink), (words, noise) = (map(above_standard, os.pipe()) for _ in range(3))
        self.returncode: int | None = None
        self.pid = os.fork()
        if self.pid == 0:
            try:
                os.setsid()
                for number in (signal.SIGTERM, signal.SIGHUP):
                    signal.signal(number, signal.SIG_DFL)
                for standard, descriptor in enumerate((source, sink, noise)):
                    os.dup2(descriptor, standard)
                for descriptor in set(map(int, os.listdir("/proc/self/fd"))) - {0, 1, 2, kept}:
                    with suppress(OSError):  # One was that of the listing.
                        os.close(descriptor)
                os.environ.update(environment)
                main()
            finally:
                os._exit(1)
        for descriptor in (source, sink, noise):
            os.close(descriptor)
        self.stdin, self.stdout, self.stderr = (
            os.fdopen(requests, "wb"),
            os.fdopen(replies, "rb"),
            os.fdopen(words, "rb"),
        )

    def poll(self) -> int | None:
        if self.returncode is None:
            try:
                ended, status = os.waitpid(self.pid, os.WNOHANG)
            except ChildProcessError:  # The command was started with SIGCHLD ignored.
                ended, status = self.pid, 0
            self.returncode = os.waitstatus_to_exitcode(status) if ended else None
        return self.returncode

    def wait(self) -> None:
        while self.poll() is None:
            time.sleep(0.001)
