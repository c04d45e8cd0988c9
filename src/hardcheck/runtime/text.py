"""Reading users' files as text. Every failure is an InputError that names the file."""

from pathlib import Path

from .errors import InputError
from .files import AnyPath


def read_text(path: AnyPath) -> str:
    """A UTF-8 file's text, without a byte-order mark and with every line ending as a newline."""
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from None
