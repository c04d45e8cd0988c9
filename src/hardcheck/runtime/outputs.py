"""The one guard of all outputs. Every command and public function that writes calls it before it starts to work."""

import os
import stat
import sys
from collections.abc import Collection, Hashable, Iterable
from contextlib import suppress
from pathlib import Path

from .errors import InputError
from .files import AnyPath, descriptor_of, require_writable

# What users write themselves. After a flag, such a name is an input in the wrong place: `--junit a.toml b.toml`.
_SOURCES = (".toml", ".py", ".tex", ".bib", ".csv", ".tsv", ".data", ".npz", ".libsvm", ".cnf", ".col", ".hgr")


def guard(
    outputs: Iterable[AnyPath | None],
    inputs: Iterable[AnyPath | None] = (),
    *,
    folders: Iterable[AnyPath | None] = (),
    writes: Collection[str] = (),
) -> None:
    """Raise InputError unless each output can be written, and is neither an input nor another output.

    `folders` will receive files. An existing file with the extension of a source, such as .toml or .csv, is replaced
    only if `writes` lists that extension. None stands for an option that was not given. Nothing is left on the disk.
    """
    read = {key: path for path in inputs if path is not None and (key := _stored(path))}
    printed = {_stored(descriptor) for descriptor in (1, 2)}
    files = [path for path in outputs if path is not None]
    places = [path for path in folders if path is not None]
    written: dict[Hashable, AnyPath] = {}
    for path, is_folder in [*((path, False) for path in files), *((path, True) for path in places)]:
        try:
            stored = _stored(path)
            if stored in read:
                raise _refusal(path, f"that would overwrite the input {read[stored]}")
            (_probe_folder if is_folder else _probe_file)(path)
            if stored and descriptor_of(path) is None:
                if stored in printed:
                    raise _refusal(path, "what the command prints goes there too; outputs must be different files")
                suffix = Path(os.path.realpath(path)).suffix.lower()
                if suffix in _SOURCES and suffix not in writes and os.path.getsize(path):
                    raise _refusal(path, f"that would replace a {suffix} file, which looks like an input")
            if not is_folder and (identity := _identity(path)):
                if identity in written:
                    raise _refusal(path, f"{written[identity]} is written too; outputs must be different files")
                written[identity] = path
        except OSError as error:
            raise _refusal(path, error.strerror) from None
        except ValueError as error:
            raise _refusal(path, str(error)) from None
    for path in (*files, *places):
        resolved = _resolved(path)
        for folder in (*resolved.parents, *[resolved] * (path in places)):
            if folder in written:
                raise _refusal(path, f"{written[folder]} cannot be both a file and a folder")


def _refusal(path: AnyPath, cause: str | None) -> InputError:
    return InputError(f"cannot write {path}: {cause}")


def _resolved(path: AnyPath) -> Path:
    """macOS, like Windows, ignores the case of names unless it was set up otherwise."""
    resolved = os.path.realpath(path)
    return Path(resolved.casefold() if sys.platform == "darwin" else resolved)


def _status(path: AnyPath | int) -> os.stat_result | None:
    """As a write would find it: `new/../a` is `a`, even while there is no `new`."""
    with suppress(OSError, ValueError):
        return os.stat(path if isinstance(path, int) or os.path.exists(path) else os.path.realpath(path))
    return None


def _stored(path: AnyPath | int) -> tuple[int, int] | None:
    """What all the names of an existing regular file have in common."""
    status = _status(path)
    return (status.st_dev, status.st_ino) if status and stat.S_ISREG(status.st_mode) else None


def _identity(path: AnyPath) -> Hashable | None:
    """Equal for two outputs that would clash. A terminal or /dev/null can take any number."""
    status = _status(path)
    if status is None:
        return _resolved(path)
    return None if stat.S_ISCHR(status.st_mode) else (status.st_dev, status.st_ino)


def _probe_file(path: AnyPath) -> None:
    if (descriptor := descriptor_of(path)) is not None:
        os.write(descriptor, b"")
        return
    status = _status(path)
    if not os.path.basename(path) or (status and stat.S_ISDIR(status.st_mode)):
        raise _refusal(path, "it is a folder" if os.fspath(path) else "the name is empty")
    target = os.path.realpath(path)
    with suppress(FileNotFoundError):
        require_writable(target)
    if status is None or stat.S_ISREG(status.st_mode):
        _probe_folder(os.path.dirname(target), os.path.basename(target))


def _probe_folder(path: AnyPath, *names: str) -> None:
    """Only making a file shows that one can be made: permissions say nothing of a read-only disk."""
    import tempfile

    target = Path(os.path.realpath(path))
    existing = next(folder for folder in (target, *target.parents) if os.path.lexists(folder))
    for name in (*target.relative_to(existing).parts, *names):
        with suppress(FileNotFoundError):
            os.stat(existing / name)  # Another error shows a name that is too long.
    tempfile.TemporaryFile(dir=existing).close()
