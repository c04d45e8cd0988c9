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
    """`model` says whether the model that came with a yes is right, if one came."""

    answer: Answer | Literal["timeout"]
    seconds: float
    detail: str = ""
    cpu_seconds: float = 0.0
    model: Literal["valid", "invalid"] | None = None
    claimed: Answer | None = None


def run_command(words: Sequence[str], limit: float, variables: Mapping[str, str] | None = None) -> tuple[Attempt, str]:
    """The attempt, and the solver's output.

    Call this in a worker that is not reused: the solver's children end with the worker's process group.
    """
    transcript, complaints = Transcript(), [""]
    started, used = time.monotonic(), _children_seconds()
    try:
        process = Popen(words, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, env={**os.environ, **(variables or {})})
    except OSError as error:
        return Attempt("error", 0.0, f"cannot run {words[0]}: {error.strerror}"), ""
    assert process.stdout and process.stderr

    def keep_last(line: str) -> None:
        complaints[0] = line.strip()[:200] or complaints[0]

    readers = [_follow(process.stdout, transcript.read), _follow(process.stderr, keep_last)]
    # A wait with a timeout polls, which would blur short times.
    alarm = threading.Timer(limit, process.kill)
    alarm.start()
    exit_code = process.wait()
    seconds, used = time.monotonic() - started, _children_seconds() - used
    alarm.cancel()
    if seconds >= limit:
        return Attempt("timeout", limit, cpu_seconds=used), ""
    for reader in readers:
        reader.join(_DRAIN_SECONDS)
    answer, detail, claimed = transcript.reply(exit_code)
    detail = "; ".join(filter(None, [detail, complaints[0] if detail else ""]))
    return Attempt(answer, seconds, detail, used, claimed=claimed), transcript.text


def _children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _follow(pipe: IO[bytes], take: Callable[[str], None]) -> threading.Thread:
    """Hand over each line as it comes, so that a solver may print without end."""

    def read() -> None:
        with pipe:
            while line := pipe.readline(_MAX_LINE):
                take(line.decode(errors="replace"))

    thread = threading.Thread(target=read, daemon=True)
    thread.start()
    return thread
