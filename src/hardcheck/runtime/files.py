"""Writing users' files. Every failure is an InputError that names the file."""

import errno
import json
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

from hardcheck.kernel.evidence import FORMAT, Json

from .errors import InputError

AnyPath = str | os.PathLike[str]

_MAX_LINKS = 40


def descriptor_of(path: AnyPath) -> int | None:
    """The open descriptor that a name such as /dev/stdout or /dev/fd/3 stands for, through any links."""
    name = os.path.abspath(path)
    for _ in range(_MAX_LINKS):
        folder, last = os.path.split(name)
        if last.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(last)
        if not os.path.islink(name):
            break
        name = os.path.join(folder, os.readlink(name))
    return None


def require_writable(path: AnyPath) -> os.stat_result:
    """Replacing a file takes no right to it, and root has every right, so its mode is honoured here."""
    status = os.stat(path)
    if not status.st_mode & 0o222 or not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    return status


def write_atomic(path: AnyPath, content: str | bytes) -> None:
    """Write the whole file or leave it as it was. Missing folders are made, and an old file's mode is kept.

    A writer that is killed outright can leave a hidden file whose name ends in `.partial`.
    """
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    try:
        if (descriptor := descriptor_of(path)) is not None:
            # Opening it again would empty the file that the shell appends to.
            sys.stdout.flush()
            with open(descriptor, "wb", closefd=False) as stream:
                stream.write(data)
        elif Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(data)  # A device or a pipe must not be replaced.
        else:
            _replace(Path(os.path.realpath(path)), data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _replace(target: Path, data: bytes) -> None:
    old = require_writable(target) if os.path.lexists(target) else None
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{os.urandom(16).hex()}.partial")
    try:
        partial.touch(0o600 if old else 0o666)
        partial.write_bytes(data)
        if old and sys.platform != "win32":
            for owner in ((-1, old.st_gid), (old.st_uid, -1)):
                with suppress(OSError):
                    os.chown(partial, *owner)
            with suppress(OSError):  # Some disks have no modes.
                partial.chmod(stat.S_IMODE(old.st_mode))
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: AnyPath, data: Json, indent: int | None = None) -> None:
    write_atomic(path, json.dumps(data, indent=indent, separators=None if indent else (",", ":")) + "\n")


def write_certificate(path: AnyPath, certificate: Json | None) -> None:
    """With no certificate, remove an earlier one at `path`, which would pass for this run's. Other files stay."""
    if certificate:
        write_json(path, certificate)
    elif descriptor_of(path) is None and os.path.isfile(path):
        try:
            with suppress(ValueError, RecursionError):
                old = json.loads(Path(path).read_bytes())
                if isinstance(old, dict) and old.get("format") == FORMAT:
                    require_writable(path)
                    os.unlink(path)
        except OSError as error:
            raise InputError(f"cannot remove the outdated {path}: {error.strerror}") from None
