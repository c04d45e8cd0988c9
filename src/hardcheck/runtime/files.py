"""Writing users' files. Every failure is an InputError that names the file."""

import json
import os
import uuid
from pathlib import Path

from hardcheck.kernel.evidence import Json

from .errors import InputError

AnyPath = str | os.PathLike[str]


def write_atomic(path: AnyPath, content: str | bytes) -> None:
    """Write the whole file or leave it as it was. Missing folders are made.

    A writer that is killed outright can leave a hidden file whose name ends in `.partial`.
    """
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    try:
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(data)  # A device or a pipe, such as /dev/stdout, must not be replaced.
            return
        target = Path(path).resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{uuid.uuid4().hex}.partial")
        try:
            partial.write_bytes(data)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def write_json(path: AnyPath, data: Json, indent: int | None = None) -> None:
    write_atomic(path, json.dumps(data, indent=indent, separators=None if indent else (",", ":")) + "\n")
