"""Finds the claims in files and folders."""

import os
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path

from hardcheck.runtime.errors import InputError
from hardcheck.runtime.executor import Task, run_all

from . import claimsfile, modules
from .entries import Entry
from .modules import Module

_CATALOGUES = ("hardcheck.reductions", "hardcheck.identities")
_IMPORT_SECONDS = 10.0

Source = list[Entry] | Module


def holds_claims(path: Path) -> bool:
    """Whether a file met in a folder looks as if it has claims. Other files may be anything, and are left alone."""
    pattern = {".toml": claimsfile.HEADER, ".py": modules.MENTION}.get(path.suffix.lower())
    if pattern is None or not path.is_file():
        return False
    try:
        # Without its zero bytes UTF-16 text is recognised too, and is then refused instead of passed over.
        text = path.read_bytes().replace(b"\0", b"").decode("utf-8-sig", errors="ignore")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return bool(pattern.search(text.replace("\r", "\n")))


def _files(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    for root, folders, names in os.walk(folder, onerror=refuse):
        visible = (name for name in folders if not name.startswith("."))
        folders[:] = sorted(name for name in visible if not Path(root, name, "pyvenv.cfg").exists())
        yield from filter(holds_claims, (Path(root, name) for name in sorted(names)))


def read_source(path: Path, package: str | None = None) -> Source | None:
    if path.suffix.lower() == ".py":
        return modules.read_module(path, package)
    return claimsfile.read_claims(path)


def _sources(paths: Sequence[Path]) -> Iterator[Source]:
    roots: list[tuple[Path, str | None]] = [(path, None) for path in paths]
    roots = roots or [(Path(import_module(name).__path__[0]), name) for name in _CATALOGUES]
    seen: set[Path] = set()
    for root, package in roots:
        for path in _files(root) if root.is_dir() else [root]:
            if path.resolve() in seen:
                continue
            seen.add(path.resolve())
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


def discover(paths: Sequence[Path], seconds: float, jobs: int | None = None) -> list[Entry]:
    """The claims under `paths`, or with no path the built-in catalogue."""
    return entries_of(list(_sources(paths)), seconds, jobs)
