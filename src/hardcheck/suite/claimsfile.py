"""Claims files: TOML with one `[[claim]]` table for each statement. Nothing in them is ever executed."""

import difflib
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, cast, get_args

from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Statement
from hardcheck.language.cursor import Definition
from hardcheck.language.reader import read_definition, read_statement
from hardcheck.prover.proof.script import Script
from hardcheck.runtime.cache import key_of
from hardcheck.runtime.claims import Effort, Expectation
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.results import CheckResult, jsonable
from hardcheck.runtime.text import read_text
from hardcheck.runtime.workers import check_timeout

from .entries import Entry, unreadable

Lemmas = Mapping[str, tuple[Statement, str | None]]

_HEADER = re.compile(r"""[ \t]*\[\[[ \t]*["']?claim["']?[ \t]*\]\]""")
_CLAIM_OR_STATEMENT = re.compile(
    r"""^[ \t]*(\[+[ \t]*["']?claims?\b|["']?(claims?|statement)["']?[ \t]*[=.])""", re.MULTILINE | re.IGNORECASE
)

_INPUTS = ("name", "statement", "expect", "proof", "timeout")
_NOTES = ("source", "kind", "counterexample", "trap", "note")
_ESCAPES = {"\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t"}
_QUOTING = "put LaTeX in single quotes, where a backslash is kept as it is"


def looks_like_claims(source: str) -> bool:
    """Loose on purpose: a file with `[claim]` or `[[Claims]]` must be refused with the cause, not passed over."""
    if not re.search("claim|statement", source, re.IGNORECASE):
        return False
    try:
        document = tomllib.loads(source)
    except (ValueError, RecursionError):
        return bool(_CLAIM_OR_STATEMENT.search(source))
    pending: list[object] = [document]
    for key, value in document.items():
        tables = isinstance(value, list) and any(isinstance(item, dict) for item in value)
        if key.lower() in ("claim", "claims") and (tables or (key.lower() == "claim" and isinstance(value, dict))):
            return True
    while pending:
        item = pending.pop()
        if isinstance(item, dict) and all(isinstance(item.get(key), str) for key in ("name", "statement")):
            return True
        pending += item.values() if isinstance(item, dict) else item if isinstance(item, list) else ()
    return False


def read_claims(path: Path) -> list[Entry]:
    """The claims of a file, in order. A fault in one fails it alone; a fault of the whole file raises InputError."""
    source = read_text(path)
    with _at(str(path)):
        document = _parse(source)
        _refuse_other_keys(document, ("claim", "let"))
        tables, lets = document.get("claim"), document.get("let", [])
        if not (isinstance(tables, list) and tables and all(isinstance(table, dict) for table in tables)):
            raise InputError("there is no claim; each one starts with a line [[claim]]")
        if not (isinstance(lets, list) and all(isinstance(text, str) for text in lets)):
            raise InputError('`let` is a list of definitions, such as let = ["f(x) = x^2"]')
        reader = _Reader(lets, source)

    entries = [
        unreadable(f"let {head}", text, str(path), _line_of(head, source), InputError(f"{path}: {error}"), named=False)
        for head, text, error in reader.faults
    ]
    lines = [number for number, line in enumerate(source.split("\n"), 1) if _HEADER.match(line)]
    earlier: dict[str, tuple[Statement, str | None]] = {}
    keys: dict[str, str] = {}
    for index, table in enumerate(tables):
        named = isinstance(table.get("name"), str) and bool(table["name"].strip())
        name = table["name"] if named else f"claim {index + 1}"
        line = lines[index] if len(lines) == len(tables) else _line_of(name, source)
        place = f"{path}, line {line}, claim {name if named else index + 1!r}"
        try:
            with _at(place):
                _refuse_other_keys(table, _INPUTS + _NOTES)
                name, expect = _text(table, "name"), _expectation(table)
                if name in keys:
                    raise InputError("an earlier claim has this name")
                keys[name] = ""
                statement = reader.read(_text(table, "statement"))
                script = Script.under(reader.definitions[0], _text(table, "proof")) if "proof" in table else None
                timeout = check_timeout(table["timeout"]) if "timeout" in table else None
        except InputError as error:
            entries.append(unreadable(name, str(table.get("statement", "")), str(path), line, error, named))
            continue
        run = partial(_decide, place, statement, script, dict(earlier) if script else {}, expect)
        notes = jsonable({key: value for key, value in table.items() if key not in _INPUTS})
        text = show(statement)
        # A script that was edited, or whose lemmas were, has to work again.
        used = [key for lemma, key in keys.items() if lemma in script] if script else []
        keys[name] = key_of(text, script, *used, *(lets if script else ()))
        cached = keys[name], statement
        entries.append(Entry(name, "identity", expect, text, str(path), line, run, timeout, notes, cached=cached))
        earlier[name] = statement, script
    return entries


class _Reader:
    """Reads statements under a file's definitions, some of which may be unreadable.

    Leaving one out would turn f(x) into a product. It gets two stand-ins: a statement needs it if they read apart.
    """

    def __init__(self, lets: Sequence[str], source: str) -> None:
        self.source = source
        self.faults: list[tuple[str, str, InputError]] = []
        self.definitions: tuple[dict[str, Definition], ...] = ({}, {})
        for text in lets:
            head = text.partition("=")[0]
            try:
                self._define([_undamaged(text, source)] * 2)
            except InputError as error:
                fault = InputError(f"in the definition {text[:40]!r}, {error}")
                try:
                    self._define([f"{head}= 2", f"{head}= 3"])
                except InputError:
                    raise fault from None
                self.faults.append((head.strip(": ").removeprefix("let "), text, fault))

    def _define(self, texts: Sequence[str]) -> None:
        read = [read_definition(text, known) for text, known in zip(texts, self.definitions, strict=True)]
        for (name, definition), known in zip(read, self.definitions, strict=True):
            if name in known:
                raise InputError(f"{name} is defined twice")
            known[name] = definition

    def read(self, text: str) -> Statement:
        statement = read_statement(_undamaged(text, self.source), definitions=self.definitions[0])
        if self.faults and statement != read_statement(text, definitions=self.definitions[1]):
            raise InputError("it uses a definition that cannot be read")
        return statement


def _line_of(start: str, source: str) -> int:
    """Of the first string that begins so."""
    found = re.search(f"[\"']{re.escape(start)}(?![\\w-])", source)
    return source.count("\n", 0, found.start()) + 1 if found else 1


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
