"""Finds the claims in files and folders."""

import os
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from pathlib import Path

from hardcheck.runtime.errors import InputError
from hardcheck.runtime.executor import Task, run_all
from hardcheck.runtime.text import read_text

from . import claimsfile, modules
from .entries import Entry
from .modules import Module

_CATALOGUES = ("hardcheck.reductions", "hardcheck.identities")
_IMPORT_SECONDS = 10.0

Source = list[Entry] | Module
Warn = Callable[[str], None]


def holds_claims(path: Path) -> bool:
    """Whether a file met in a folder looks as if it has claims. Other files may be anything, and are left alone."""
    suffix = path.suffix.lower()
    if suffix not in (".toml", ".py") or not os.path.isfile(path):
        return False
    try:
        text = read_text(path)
    except InputError:
        try:
            # Claims that cannot be decoded must still be recognised, to be refused instead of passed over.
            text = path.read_bytes().replace(b"\0", b"").decode("ascii", errors="ignore").replace("\r", "\n")
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
    return claimsfile.looks_like_claims(text) if suffix == ".toml" else bool(modules.MENTION.search(text))


def _files(folder: Path, warn: Warn) -> Iterator[Path]:
    """Links are followed, and each folder is entered once."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    entered: set[str] = set()
    for root, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(root)) in entered:
            folders.clear()
            continue
        entered.add(real)
        visible = (name for name in folders if not name.startswith("."))
        folders[:] = sorted(name for name in visible if not os.path.exists(Path(root, name, "pyvenv.cfg")))
        for path in (Path(root, name) for name in sorted(names)):
            if holds_claims(path):
                yield path
            elif not os.path.exists(path) and not path.name.startswith("."):
                if path.suffix.lower() == ".toml":
                    raise InputError(f"{path}: the link leads nowhere")
                warn(f"{path} was skipped: the link leads nowhere")


def read_source(path: Path, package: str | None = None) -> Source | None:
    if path.suffix.lower() == ".py":
        return modules.read_module(path, package)
    return claimsfile.read_claims(path)


def _sources(paths: Sequence[Path], warn: Warn) -> Iterator[Source]:
    roots: list[tuple[Path, str | None]] = [(path, None) for path in paths]
    roots = roots or [(Path(import_module(name).__path__[0]), name) for name in _CATALOGUES]
    seen: set[str] = set()
    for root, package in roots:
        files = list(_files(root, warn)) if os.path.isdir(root) else [root]
        if not files:
            warn(f"{root} holds no claims")
        for path in files:
            if (real := os.path.realpath(path)) in seen:
                continue
            seen.add(real)
            if source := read_source(path, package):
                yield source
            elif path == root:
                raise InputError(f"{path}: the module does not assign CLAIMS at top level")


def entries_of(sources: Sequence[Source], seconds: float, jobs: int | None = None) -> list[Entry]:
    """The claims of each source in turn. Modules are imported in workers, where they can crash or hang alone."""
    found = {index: source for index, source in enumerate(sources) if isinstance(source, list)}
    waiting = [(index, source) for index, source in enumerate(sources) if isinstance(source, Module)]
    limit = max(seconds, _IMPORT_SECONDS)
    tasks = [Task(modules.list_claims, (module,), limit, reuse=bool(module.builtin_name)) for _, module in waiting]
    for number, outcome in run_all(tasks, jobs):
        index, module = waiting[number]
        found[index] = [modules.broken(module, outcome.detail)] if outcome.value is None else outcome.value
    return [entry for index in sorted(found) for entry in found[index]]


def discover(paths: Sequence[Path], seconds: float, jobs: int | None, warn: Warn) -> list[Entry]:
    """The claims under `paths`, or with no path the built-in catalogue."""
    return entries_of(list(_sources(paths, warn)), seconds, jobs)
