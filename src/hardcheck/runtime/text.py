"""Reading users' files as text. Every failure is an InputError that names the file."""

import io
from pathlib import Path

from .errors import InputError
from .files import AnyPath

MAX_BYTES = 10**9
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
# UTF-16 and UTF-32 are tried only after their byte-order marks. Latin-1 has the five bytes that Windows-1252 lacks.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


def format_suffix(path: AnyPath) -> str:
    """The extension that tells what a file holds: `.hgr` for `Graph.HGR.gz`."""
    file = Path(path)
    return Path(file.stem if file.suffix.lower() in _COMPRESSED else file).suffix.lower()


def read_text(path: AnyPath) -> str:
    """A file's text, unpacked if it is compressed, with no byte-order mark and every line ending as a newline."""
    from charset_normalizer import from_bytes

    # An empty sample leaves nothing to guess from, so the first encoding that can decode the file is taken.
    # Left to judge how natural the text looks, the library would garble short files and mathematics.
    match = from_bytes(_read_bytes(path), steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    if not match or "\0" in (text := str(match.best())):
        raise InputError(f"{path}: not a text file; save it as UTF-8 text (from a spreadsheet, as CSV)")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _read_bytes(path: AnyPath) -> bytes:
    from xopen import xopen

    content = io.BytesIO()
    try:
        if Path(path).stat().st_size < MAX_BYTES:
            with xopen(Path(path), "rb", threads=0) as file:
                while content.tell() < MAX_BYTES:
                    if not content.write(file.read(2**20)):
                        return content.getvalue()
    except MemoryError:
        raise
    except Exception as error:  # Each decompressor has error classes of its own.
        cause = getattr(error, "strerror", None) or f"cannot be unpacked ({error})"
        raise InputError(f"{path}: {cause}") from None
    raise InputError(f"{path}: the file reaches the limit of 1 GB, unpacked")
