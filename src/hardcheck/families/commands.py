"""Runs a solver's command line, with no shell, and reads its answer."""

import os
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, Literal, NamedTuple

from hardcheck.formats.solver_output import Answer, Transcript

_MAX_LINE = 1 << 16
# A child that outlives the solver can hold its output open. It is given this long.
_DRAIN_SECONDS = 0.5


class Attempt(NamedTuple):
    answer: Answer | Literal["timeout"]
    seconds: float
    detail: str = ""


def run_command(words: Sequence[str], limit: float, variables: Mapping[str, str] | None = None) -> Attempt:
    """Call this in a worker that is not reused: the solver's children end with the worker's process group."""
    transcript, complaints = Transcript(), [""]
    started = time.monotonic()
    try:
        process = Popen(words, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, env={**os.environ, **(variables or {})})
    except OSError as error:
        return Attempt("error", 0.0, f"cannot run {words[0]}: {error.strerror}")
    assert process.stdout and process.stderr

    def keep_last(line: str) -> None:
        complaints[0] = line.strip()[:200] or complaints[0]

    readers = [_follow(process.stdout, transcript.read), _follow(process.stderr, keep_last)]
    # A wait with a timeout polls, which would blur short times.
    alarm = threading.Timer(limit, process.kill)
    alarm.start()
    exit_code = process.wait()
    seconds = time.monotonic() - started
    alarm.cancel()
    if seconds >= limit:
        return Attempt("timeout", limit)
    for reader in readers:
        reader.join(_DRAIN_SECONDS)
    answer, detail = transcript.reply(exit_code)
    return Attempt(answer, seconds, "; ".join(filter(None, [detail, complaints[0] if detail else ""])))


def _follow(pipe: IO[bytes], take: Callable[[str], None]) -> threading.Thread:
    """Hand over each line as it comes, so that a solver may print without end."""

    def read() -> None:
        with pipe:
            while line := pipe.readline(_MAX_LINE):
                take(line.decode(errors="replace"))

    thread = threading.Thread(target=read, daemon=True)
    thread.start()
    return thread
