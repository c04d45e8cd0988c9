"""Data that is still to be read, so that a worker can do it within a time limit."""

import os
import pickle
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardcheck.formats.arrays import read_arrays
from hardcheck.formats.datafile import read_data
from hardcheck.formats.reading import Choices, Reading
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.files import AnyPath

# Fewer cells than this are read in less time than a worker needs to load their library.
_FEW_CELLS = 50_000


def _is_own_stream(path: AnyPath) -> bool:
    """Whether a path, such as /dev/stdin, names something else in another process."""
    return os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))


@contextmanager
def in_reach(path: AnyPath) -> Iterator[str]:
    """A path at which a worker finds the same bytes."""
    if not _is_own_stream(path):
        yield os.fspath(path)
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, Path(path).name)
        copy.write_bytes(Path(path).read_bytes())
        yield str(copy)


@dataclass(frozen=True)
class Source:
    """A file's path, or a table and its labels."""

    table: Any
    labels: Any
    choices: Choices

    @property
    def is_file(self) -> bool:
        return isinstance(self.table, str | os.PathLike)

    def read(self, model: str) -> Reading:
        if self.is_file:
            if self.labels is not None:
                raise InputError("a file holds its own labels: give no y, and give the model as model=...")
            return read_data(self.table, model, self.choices)
        return read_arrays(self.table, self.labels, model, self.choices)

    def packed(self) -> bytes | None:
        """The source as a worker can take it, or None if it is better read here, or can only be."""
        with suppress(Exception):  # A caller's own objects can fail to pickle in any way.
            if self.is_file:
                table = os.fspath(self.table)
                return None if _is_own_stream(table) else pickle.dumps(Source(table, self.labels, self.choices))
            rows, columns = getattr(self.table, "shape", None) or (len(self.table), len(self.table[0]))
            return pickle.dumps(self) if rows * columns > _FEW_CELLS else None
        return None


def unpacked(packed: bytes) -> Source | None:
    """None if it holds objects of a class that only the caller has."""
    try:
        source: Source = pickle.loads(packed)
    except (AttributeError, ImportError):
        return None
    return source
