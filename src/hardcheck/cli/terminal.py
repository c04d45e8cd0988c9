"""The prompt in a terminal: line editing, history, completion and Ctrl-C."""

import contextlib
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.output import create_output

from hardcheck.language import symbols
from hardcheck.language.reader import read_statement
from hardcheck.language.vocabulary import DERIVED, HELP
from hardcheck.prover.pipeline import check_statement
from hardcheck.runtime.errors import InternalError

from .common import note
from .dialogue import COMMANDS, Dialogue

_INTERRUPTED = 130
_TABLES = (
    symbols.LETTERS,
    symbols.SYMBOLS,
    symbols.WORDS,
    symbols.COMMANDS,
    symbols.FONTS,
    symbols.OPENING,
    symbols.CLOSING,
)
_LATEX = sorted(spelling for table in _TABLES for spelling in table if re.fullmatch(r"\\[A-Za-z]+", spelling))


class NameCompleter(Completer):
    """Completes commands, functions, definitions and LaTeX commands, and a file's name after `save`."""

    def __init__(self, dialogue: Dialogue) -> None:
        self.dialogue = dialogue

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        text = document.text_before_cursor
        if saving := re.match(r":?save\s+", text):
            yield from PathCompleter(expanduser=True).get_completions(Document(text[saving.end() :]), complete_event)
            return
        if not (word := re.search(r"\\[A-Za-z]*\Z|[A-Za-z][A-Za-z0-9_]*\Z", text[-40:])):
            return
        meanings = {name: f"{name}{arguments}: {meaning}" for name, (arguments, meaning) in HELP.items()}
        meanings |= dict.fromkeys((*DERIVED, *self.dialogue.definitions, *_LATEX), "")
        if text.removesuffix(word[0]).strip(": ") in ("", "help"):
            meanings |= {name: meaning for name, (_, meaning) in COMMANDS.items()}
        for name, meaning in meanings.items():
            if name.startswith(word[0]):
                yield Completion(name, -len(word[0]), display_meta=meaning)


def _history() -> History:
    """Kept between runs if the user's folder for such files can be written."""
    try:
        path = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state", "hardcheck", "history")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.open("ab").close()
    except (OSError, RuntimeError):
        return InMemoryHistory()
    return FileHistory(path)


def _warm_up() -> None:
    """Have the worker load the prover while the user types. The last worker may have been killed."""
    with contextlib.suppress(InternalError):  # The user's own first check reports a fault.
        check_statement(read_statement("Sum(1, (k, 1, n)) = n for n in 0.."))


def _pasted(text: str) -> list[str]:
    """Pasted lines are one entry, unless each is a definition or a statement with its own domain."""
    lines = text.strip().splitlines()
    return lines if all(re.match(r"let\s|.*[=<>≤≥≠].*\sfor\s|\s*$", line[:1000]) for line in lines) else [text]


def converse(dialogue: Dialogue) -> None:
    prompt = PromptSession[str](
        "hardcheck> ",
        history=_history(),
        completer=NameCompleter(dialogue),
        complete_while_typing=False,
        auto_suggest=AutoSuggestFromHistory(),
        output=create_output(always_prefer_tty=True),
    )

    terminated = False

    def leave() -> None:
        if prompt.app.is_running and not prompt.app.is_done:
            prompt.app.exit(exception=EOFError)

    def terminate(*_: object) -> None:
        """Elsewhere SIGTERM acts as Ctrl-C, which here would only stop the current check."""
        nonlocal terminated
        terminated = True
        if prompt.app.is_running and prompt.app.loop:  # An exception raised inside its loop could be lost.
            prompt.app.loop.call_soon_threadsafe(leave)
        else:
            sys.exit(_INTERRUPTED)

    signal.signal(signal.SIGTERM, terminate)
    # Whatever a script's background job starts inherits SIGINT as ignored, and Ctrl-C would then stop no check.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, signal.SIG_DFL)  # Without its terminal there is nothing left to do.
    note("Type a statement or an expression. `help` lists the commands, Tab completes, and Ctrl-D leaves.")
    warming = None
    while not dialogue.is_over:
        entry = ""
        try:
            if not (warming and warming.is_alive()):
                warming = threading.Thread(target=_warm_up, daemon=True)
                warming.start()
            try:
                entry = prompt.prompt()
            finally:
                if terminated:
                    sys.exit(_INTERRUPTED)
            if entry.strip() not in ("", "quit", "exit", "help"):
                warming.join()
            for part in _pasted(entry):
                dialogue.answer(part)
            sys.stdout.flush()
        except KeyboardInterrupt:
            if entry:
                note("\nstopped")
        except EOFError:
            return
