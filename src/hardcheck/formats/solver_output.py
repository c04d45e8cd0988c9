"""What a SAT or SMT solver answered, read from its standard output and its exit code."""

import io
from typing import Literal, NamedTuple

Answer = Literal["yes", "no", "unknown", "error"]

# The competition's lines, MiniSat's (which lack the "s"), and SMT-LIB's.
_LINES: dict[str, Answer] = {
    "s satisfiable": "yes",
    "s unsatisfiable": "no",
    "s unknown": "unknown",
    "satisfiable": "yes",
    "unsatisfiable": "no",
    "indeterminate": "unknown",
    "sat": "yes",
    "unsat": "no",
    "unknown": "unknown",
    "timeout": "unknown",
}
_MAX_KEPT = 1 << 27
_EXIT_CODES: dict[int, Answer] = {10: "yes", 20: "no"}


class Reply(NamedTuple):
    """`claimed` is an answer that was printed before the first error. It earns nothing, but it can be wrong."""

    answer: Answer
    detail: str = ""
    claimed: Answer | None = None


class Transcript:
    """Takes a solver's output line by line, and keeps the text for the sake of a model, unless it passes 128 MB.

    >>> transcript = Transcript()
    >>> transcript.read("s UNSATISFIABLE")
    >>> transcript.reply(exit_code=20).answer
    'no'
    """

    def __init__(self) -> None:
        self._answers: set[Answer] = set()
        self._error = ""
        self._claimed: Answer | None = None
        self._kept = io.StringIO()

    @property
    def text(self) -> str:
        return self._kept.getvalue() if self._kept.tell() < _MAX_KEPT else ""

    def read(self, line: str) -> None:
        if self._kept.tell() < _MAX_KEPT:
            self._kept.write(line)
        line = " ".join(line.split())
        if answer := _LINES.get(line.lower()):
            self._answers.add(answer)
        elif line.startswith("(error") and not self._error:
            self._error = line[:200]
            self._claimed = min(self._answers) if len(self._answers) == 1 else None

    def reply(self, exit_code: int) -> Reply:
        """The one answer on which the text and the exit code agree."""
        # A script that asks for a model cannot know that there will be none.
        if self._claimed == "no" and self._answers == {"no"} and "model" in self._error:
            return Reply("no")
        # Z3 goes on to print an answer after an error, about whatever part of the file it could read.
        if self._error:
            return Reply("error", self._error, self._claimed)
        answers = set(self._answers)
        if exit_code in _EXIT_CODES:
            answers.add(_EXIT_CODES[exit_code])
        elif exit_code:
            return Reply("error", f"exit code {exit_code}" if exit_code > 0 else f"killed by signal {-exit_code}")
        if len(answers) > 1:
            return Reply("error", f"its output and exit code say {' and '.join(sorted(answers))}")
        return Reply(answers.pop()) if answers else Reply("unknown", "it printed no answer")
