"""What the prompt does with each entry, whether it is typed or piped."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from textwrap import fill

from hardcheck.kernel.evidence import Json
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Expr, Statement, free_variables
from hardcheck.language import reader
from hardcheck.language.cursor import Definition
from hardcheck.language.latex import to_latex
from hardcheck.language.vocabulary import DERIVED, HELP, function_named, suggestion, written_out
from hardcheck.prover.pipeline import check_statement
from hardcheck.runtime import workers
from hardcheck.runtime.errors import InputError, InternalError
from hardcheck.runtime.files import write_atomic
from hardcheck.runtime.results import CheckResult

from .check import print_result
from .common import note, printable, say

COMMANDS = {
    "let": ("let f(n, x) = ...", "define a function or a constant; `let` alone lists the definitions"),
    "expand": ("expand F [in BASIS]", "expand in `hermite` (the default) or `gegenbauer D` polynomials"),
    "proof": ("proof", "show the outline of the last proof"),
    "latex": ("latex", "show the last statement as LaTeX"),
    "save": ("save FILE", "write what was checked as a claims file, for `hardcheck verify`"),
    "timeout": ("timeout [SECONDS]", "show or set the time limit"),
    "help": ("help [NAME]", "describe a function or a command"),
    "quit": ("quit", "leave, as Ctrl-D does"),
}
_ENTRIES = (
    ("STATEMENT", "prove or refute it: Sum(k, (k, 1, n)) = n*(n+1)/2 for n in 0.."),
    ("EXPRESSION", "show its exact value: E(relu(G)^2) for G ~ Normal(0, 1)"),
)
_SYNONYMS = {"exit": "quit", "?": "help", "outline": "proof"}
_COMMAND = re.compile(r"(:?)([a-z]+|\?)(?:(?:\s+|(?<=\?))(.*)|\(\))?", re.DOTALL)
_BASIS = re.compile(r"(.*?)\s+in\s+(?:(hermite|he)|gegenbauer\b\s*\(?(?:d\s*=\s*)?([0-9]{1,9})?\)?)", re.DOTALL | re.I)


def _value(question: reader.Question, seconds: float) -> str:
    from hardcheck.exact.values import value_text

    return value_text(question.expression, seconds, question.laws)


def _expansion(expression: Expr, variable: str, dimension: int | None) -> str:
    from hardcheck.bounds.expansions import in_gegenbauer, in_hermite

    return in_hermite(expression, variable) if dimension is None else in_gegenbauer(expression, variable, dimension)


class Dialogue:
    def __init__(self, timeout: float, as_json: bool = False) -> None:
        self.timeout, self.as_json = timeout, as_json
        self.definitions: dict[str, Definition] = {}
        self.is_over = False
        # With --json, one object for each entry.
        self.records: list[Json] = []
        # By reading: the text as typed, its result, and the time limit that it had.
        self._checked: dict[str, tuple[str, CheckResult, float]] = {}
        self._last: Statement | None = None
        self._last_proof: CheckResult | None = None
        self._saved: set[Path] = set()

    def answer(self, entry: str, place: str = "") -> None:
        """Act on one entry. Bad input is reported, after `place`, and ends nothing."""
        if not (entry := entry.strip()):
            return
        try:
            record = self._dispatch(entry)
        except (InputError, InternalError) as error:
            message = str(error) if isinstance(error, InputError) else f"internal fault, not a verdict: {error}"
            note(f"error: {place}{message}")
            record = {"error": message}
        if self.as_json:
            self.records.append({"input": entry, **record})

    def _dispatch(self, entry: str) -> dict[str, Json]:
        actions: dict[str, Callable[[str], str]] = {
            "let": self._let,
            "expand": self._expand,
            "proof": self._proof,
            "latex": self._latex,
            "save": self._save,
            "timeout": self._timeout,
            "help": self._help,
            "quit": self._quit,
        }
        if match := _COMMAND.fullmatch(entry):
            name, argument = _SYNONYMS.get(match[2], match[2]), match[3] or ""
            # "let n >= 1, then ..." is a statement.
            if name in actions and not (name == "let" and re.search(r"\b(then|we have)\b", argument, re.I)):
                if argument and COMMANDS[name][0] == name:
                    raise InputError(f"{name} takes nothing after it")
                output = actions[name](argument)
                if output and not self.as_json:
                    say(output)
                return {"output": output}
            if match[1]:
                raise InputError(f"unknown command {name}; the commands are {', '.join(COMMANDS)}")
        read = reader.read_entry(entry, self.definitions)
        return self._check(entry, read) if isinstance(read, Statement) else self._evaluate(read)

    def _check(self, entry: str, statement: Statement) -> dict[str, Json]:
        result = check_statement(statement, self.timeout)
        self._last, self._last_proof = statement, result if result else self._last_proof
        if result.verdict != "unknown" or result.statement not in self._checked:
            self._checked[result.statement] = entry, result, self.timeout
        if not self.as_json:
            print_result(result)
        return result.to_json()

    def _in_worker(self, function: Callable[..., str], *args: object) -> str:
        outcome = workers.call(function, *args, timeout=self.timeout)
        if outcome.value is None:
            raise (InternalError if outcome.failure == "error" else InputError)(outcome.detail)
        return outcome.value

    def _evaluate(self, question: reader.Question) -> dict[str, Json]:
        reading, value = show(question.expression), self._in_worker(_value, question, self.timeout)
        if not self.as_json:
            say(value if value == reading else f"{reading} {'is' if value.startswith('about') else '='} {value}")
        return {"expression": reading, "value": value}

    def _let(self, text: str) -> str:
        if not text:
            return "\n".join(map(self._definition, self.definitions)) or "nothing is defined yet"
        name, definition = reader.read_definition(f"let {text}", self.definitions)
        self.definitions[name] = definition
        return self._definition(name)

    def _definition(self, name: str) -> str:
        definition = self.definitions[name]
        parameters = f"({', '.join(definition.parameters)})" if definition.parameters else ""
        return f"let {name}{parameters} = {show(definition.body)}"

    def _expand(self, text: str) -> str:
        basis = _BASIS.fullmatch(text)
        if not text or (basis and not (basis[2] or basis[3])) or (not basis and re.search(r"\sin\s", text)):
            raise InputError("write `expand relu(x)` or, with the dimension, `expand relu(z) in gegenbauer 5`")
        expression = reader.read_expression(basis[1] if basis else text, definitions=self.definitions)
        variable = min(free_variables(expression), default="x")
        dimension = int(basis[3]) if basis and basis[3] else None
        return f"{show(expression)} = {self._in_worker(_expansion, expression, variable, dimension)}"

    def _proof(self, _: str) -> str:
        if self._last_proof is None:
            raise InputError("nothing has been proved yet")
        steps = (f"  {number}. {step}" for number, step in enumerate(self._last_proof.outline, 1))
        return "\n".join((self._last_proof.statement, *steps))

    def _latex(self, _: str) -> str:
        if self._last is None:
            raise InputError("nothing has been checked yet")
        return to_latex(self._last)

    def _save(self, name: str) -> str:
        """Each claim is saved as its reading, which needs no definition, and expects the verdict that it got."""
        if not name:
            raise InputError("name a file: save claims.toml")
        path = Path(name.strip("'\"")).expanduser()
        if path.suffix != ".toml":
            raise InputError(f"{path}: the name of a claims file ends in .toml")
        if path.exists() and path.resolve() not in self._saved:
            raise InputError(f"{path} exists already; choose another name")
        decided = [checked for checked in self._checked.values() if checked[1].verdict != "unknown"]
        if not decided:
            raise InputError("no statement has a verdict yet")
        tables = []
        for number, (typed, result, timeout) in enumerate(decided, 1):
            table: dict[str, str | float] = {"name": f"claim-{number}", "statement": result.statement}
            table |= {"expect": result.verdict, "timeout": timeout}
            table |= {"note": f"typed as: {printable(typed)}"} if typed != result.statement else {}
            # A JSON string or number is also a TOML one.
            lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in table.items())
            tables.append("[[claim]]\n" + "".join(lines))
        write_atomic(path, "\n".join(tables))
        self._saved.add(path.resolve())
        left_out = len(self._checked) - len(decided)
        remark = f", leaving out {left_out} with the verdict unknown" if left_out else ""
        return f"saved {len(decided)} claim{'s' * (len(decided) > 1)} to {path}{remark}"

    def _timeout(self, text: str) -> str:
        if text:
            try:
                self.timeout = workers.check_timeout(float(text))
            except ValueError:
                raise InputError(f"expected a positive number of seconds, not {text!r}") from None
        return f"the time limit is {self.timeout:g} s"

    def _help(self, topic: str) -> str:
        if not topic:
            rows = [f"  {form:<22}{meaning}" for form, meaning in (*_ENTRIES, *COMMANDS.values())]
            names = fill(" ".join((*HELP, *DERIVED)), 100, initial_indent="  ", subsequent_indent="  ")
            return "\n".join(
                ("Type plain text, unicode or LaTeX. Ctrl-C stops a check.", *rows, "Functions and laws:", names)
            )
        topic = topic.removesuffix("()").lstrip(":\\")
        if topic in self.definitions:
            return self._definition(topic)
        if topic in COMMANDS:
            return ": ".join(COMMANDS[topic])
        name = topic if topic in HELP else function_named(topic)
        if name is None:
            raise InputError(
                f"there is no function or command {topic}{suggestion(topic, (*self.definitions, *COMMANDS))}"
            )
        return f"{name}{HELP[name][0]}: {HELP[name][1]}" if name in HELP else written_out(name)

    def _quit(self, _: str) -> str:
        self.is_over = True
        return ""
