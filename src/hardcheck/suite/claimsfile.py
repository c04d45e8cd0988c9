"""Claims files: TOML with one `[[claim]]` table for each statement. Nothing in them is ever executed."""

import difflib
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, cast, get_args

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Statement
from hardcheck.language.reader import read_definitions, read_statement
from hardcheck.runtime.claims import Effort, Expectation
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.results import CheckResult, jsonable
from hardcheck.runtime.text import read_text
from hardcheck.runtime.workers import check_timeout

from .entries import Entry

Lemmas = Mapping[str, tuple[Statement, str | None]]

# Loose on purpose: a file with `[[Claim]]` or `[[claims]]` must be refused with the cause, not passed over.
HEADER = re.compile(r"""^[ \t]*\[\[[ \t]*["']?claims?["']?[ \t]*\]\]""", re.MULTILINE | re.IGNORECASE)

_INPUTS = ("name", "statement", "expect", "proof", "timeout")
_NOTES = ("source", "kind", "counterexample", "trap", "note")
_ESCAPES = {"\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t"}
_QUOTING = "put LaTeX in single quotes, where a backslash is kept as it is"


def read_claims(path: Path) -> list[Entry]:
    """The claims of a file, in order. The first fault raises InputError with its place."""
    source = read_text(path)
    with _at(str(path)):
        document = _parse(source)
        _refuse_other_keys(document, ("claim", "let"))
        tables, lets = document.get("claim"), document.get("let", [])
        if not (isinstance(tables, list) and tables and all(isinstance(table, dict) for table in tables)):
            raise InputError("there is no claim; each one starts with a line [[claim]]")
        if not (isinstance(lets, list) and all(isinstance(text, str) for text in lets)):
            raise InputError('`let` is a list of definitions, such as let = ["f(x) = x^2"]')
        definitions = read_definitions([_undamaged(text, source) for text in lets])

    lines = [number for number, line in enumerate(source.split("\n"), 1) if HEADER.match(line)]
    entries: list[Entry] = []
    earlier: dict[str, tuple[Statement, str | None]] = {}
    for index, table in enumerate(tables):
        line = lines[index] if len(lines) == len(tables) else 1
        place = f"{path}, line {line}, claim {table.get('name', index + 1)!r}"
        with _at(place):
            _refuse_other_keys(table, _INPUTS + _NOTES)
            name, expect = _text(table, "name"), _expectation(table)
            if name in earlier:
                raise InputError("an earlier claim has this name")
            statement = read_statement(_undamaged(_text(table, "statement"), source), definitions=definitions)
            script = _text(table, "proof") if "proof" in table else None
            timeout = check_timeout(table["timeout"]) if "timeout" in table else None
        run = partial(_decide, place, statement, script, dict(earlier) if script else {}, expect)
        notes = jsonable({key: value for key, value in table.items() if key not in _INPUTS})
        entries.append(Entry(name, "identity", expect, show(statement), str(path), line, run, timeout, notes))
        earlier[name] = statement, script
    return entries


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _parse(source: str) -> dict[str, Any]:
    try:
        return tomllib.loads(source)
    except ValueError as error:
        place = re.search(r"\(at line (\d+), column \d+\)$", str(error))
        lines = source.split("\n")
        line = f" in {lines[int(place[1]) - 1][:120]!r}" if place else ""
        advice = f"; {_QUOTING}" if "\\" in str(error) else ""
        raise InputError(f"not valid TOML: {error}{line}{advice}") from None
    except RecursionError:
        raise InputError("the TOML is nested too deeply") from None


def _refuse_other_keys(table: Mapping[str, object], known: Collection[str]) -> None:
    for key in table:
        if key not in known and not key.startswith("x-"):
            close = difflib.get_close_matches(key.lower(), known, n=1)
            advice = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(known)} and x-..."
            if key == "let":
                advice = "`let` goes above the first [[claim]]"
            raise InputError(f"unknown key {key!r}; {advice}")


def _text(table: Mapping[str, object], key: str) -> str:
    value = table.get(key)
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"`{key}` must be text that is not empty" if key in table else f"`{key}` is missing")
    return value


def _expectation(table: Mapping[str, object]) -> Expectation:
    expect = str(table.get("expect", "proved")).strip().lower()
    if expect not in get_args(Expectation):
        raise InputError(f"`expect` is one of {', '.join(get_args(Expectation))}, not {table['expect']!r}")
    return cast(Expectation, expect)


def _undamaged(text: str, source: str) -> str:
    r"""In double quotes TOML turns `\tan` into a tab and `an`, which could be read as a product."""
    for escape, letters in re.findall(r"([\x08\f\n\r\t])(frac|binom|an|imes|ext|heta|au|eq?\b|u\b|ho|ight|eta)", text):
        command = f"\\{_ESCAPES[escape]}{letters}"
        if command in source and escape + letters not in source:
            raise InputError(f"TOML reads the start of {command} as a control character; {_QUOTING}")
    if re.search(r"[\x08\f]", text):
        raise InputError(rf"TOML reads \b and \f as control characters; {_QUOTING}")
    return text


def _decide(
    place: str, statement: Statement, script: str | None, lemmas: Lemmas, expect: Expectation, effort: Effort
) -> CheckResult:
    from hardcheck.prover.pipeline import decide

    # The expectation never steers the search. It only spares a known near miss the hunt for repairs.
    with _at(place):
        return decide(statement, effort.seconds, script, lemmas, repairs=expect not in ("refuted", "undefined"))
