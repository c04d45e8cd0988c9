"""One solver on one instance: the files that it needs, and its run in a worker."""

import os
import re
import shlex
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from hardcheck.formats.manifest import Entry
from hardcheck.formats.problem import DATA_FORMATS, FORMATS, render, without_remarks
from hardcheck.problems.models import parse_model
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.workers import report

from .commands import Attempt, run_command
from .solvers import BUILTINS, read_instance
from .witnesses import check_model

_PLACEHOLDER = re.compile(rf"\{{({'|'.join(FORMATS)}|model)\}}")
_ALIASES = {"train": "hardcheck", "trainer": "hardcheck", "gd": "gradient", "cms": "cryptominisat"}


@dataclass(frozen=True)
class Solver:
    """A built-in solver, or with `words` a user's command."""

    name: str
    words: tuple[str, ...] = ()

    @classmethod
    def read(cls, text: str) -> "Solver":
        if (name := _ALIASES.get(text.strip().lower(), text.strip().lower())) in BUILTINS:
            return cls(name)
        try:
            words = shlex.split(text)
        except ValueError as error:
            raise InputError(f"--solver {text!r}: {str(error).lower()}") from None
        if not words:
            raise InputError(f"--solver takes {', '.join(BUILTINS)} or a command")
        for word in words:
            if re.fullmatch(r"\{\w*\}", word) and not _PLACEHOLDER.fullmatch(word):
                known = ", ".join(f"{{{kind}}}" for kind in (*FORMATS, "model"))
                raise InputError(f"--solver {text!r}: {word} stands for nothing; use {known}")
        return cls(text.strip(), tuple(words))

    def needs(self, entry: Entry) -> list[str]:
        """The formats of the instance's files that it is run on. A built-in solver's own is made from the data."""
        model = parse_model(str(entry["model"]))
        if self.words:
            choices = [[kind] for word in self.words for kind in _PLACEHOLDER.findall(word) if kind != "model"]
        elif self.name == "gradient" and not model.threshold:
            raise InputError(f"gradient descent trains networks, and {entry['name']} is for {model}")
        elif "cnf" in BUILTINS[self.name].formats and model.threshold:
            choices = [["cnf"]]  # The source formula cannot be made from the data.
        else:
            choices = [[*BUILTINS[self.name].formats, *DATA_FORMATS]]
        for kinds in choices:
            if not entry["files"].keys() & kinds:
                raise InputError(f"{self.name} needs a {kinds[0]} file of {entry['name']}; generate with that --format")
        return [next(kind for kind in kinds if kind in entry["files"]) for kinds in choices]


@dataclass(frozen=True)
class File:
    """An instance's file. A cluster's workers cannot see it, so for them it travels along, compressed."""

    path: Path
    packed: bytes | None

    def copy(self, kind: str, scratch: Path) -> Path:
        """What a solver is given: neither its remarks, its name, its date nor its neighbours tell the answer."""
        copy = scratch / f"instance.{kind}"
        if self.packed is not None:
            copy.write_bytes(zlib.decompress(self.packed))
        copy.write_bytes(without_remarks(kind, self.path if self.packed is None else copy))
        return copy


@dataclass(frozen=True)
class Job:
    """All that a worker is told, which does not include the answer. `scratch` is removed by the caller."""

    solver: Solver
    files: dict[str, File]
    model: str
    weight_bound: int | None
    limit: float
    scratch: str | None


def attempt(job: Job) -> Attempt:
    with TemporaryDirectory(dir=job.scratch, ignore_cleanup_errors=True) as scratch:
        paths = _files(job, Path(scratch))
        if job.solver.words:
            values = {"model": job.model, **{kind: str(path) for kind, path in paths.items()}}
            words = [_PLACEHOLDER.sub(lambda match: values[match[1]], word) for word in job.solver.words]
            tried, output = run_command(words, job.limit)
        else:
            (file,) = paths.values()
            # Its own deadline lies past the limit, so that running out of time always shows as a time-out.
            words = [sys.executable, "-P", "-m", "hardcheck.families.solvers", job.solver.name, str(file), job.model]
            variables = {"PYTHONPATH": os.pathsep.join(sys.path)}
            tried, output = run_command([*words, str(job.limit + 1)], job.limit, variables)
    if tried.answer != "yes":
        return tried
    report(tried)  # The answer stands even if the check runs out of time.
    # The solver may have changed its copies.
    with TemporaryDirectory(dir=job.scratch) as scratch:
        paths = _files(job, Path(scratch))
        checks = list(filter(None, (check_model(output, kind, path, job.model) for kind, path in paths.items())))
    if faults := [check.fault for check in checks if check.fault]:
        return tried._replace(model="invalid", detail=faults[0])
    return tried._replace(model="valid") if checks else tried


def _files(job: Job, scratch: Path) -> dict[str, Path]:
    """The solver's files by format. A built-in solver's own is made from the data if need be. This is not timed."""
    paths = {kind: file.copy(kind, scratch) for kind, file in job.files.items()}
    if job.solver.words or paths.keys() & (formats := BUILTINS[job.solver.name].formats):
        return paths
    (path,) = paths.values()
    data, made = read_instance(str(path), job.model), scratch / f"instance.{formats[0]}"
    made.write_bytes(render(formats[0], data, parse_model(job.model), weight_bound=job.weight_bound))
    made.write_bytes(without_remarks(formats[0], made))
    return {formats[0]: made}
