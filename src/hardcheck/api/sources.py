"""Data that is still to be read, so that a worker can do it within a time limit."""

import os
import pickle
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from hardcheck.formats.arrays import read_arrays
from hardcheck.formats.datafile import read_data
from hardcheck.formats.reading import Choices, Reading
from hardcheck.runtime.errors import InputError

# Fewer cells than this are read in less time than a worker needs to load their library.
_FEW_CELLS = 50_000


@dataclass(frozen=True)
class Source:
    """A file's path, or a table and its labels."""

    table: Any
    labels: Any
    choices: Choices

    @property
    def path(self) -> str | None:
        return os.fspath(self.table) if isinstance(self.table, str | os.PathLike) else None

    def read(self, model: str) -> Reading:
        if self.path is not None:
            if self.labels is not None:
                raise InputError("a file holds its own labels: give no y, and give the model as model=...")
            return read_data(self.table, model, self.choices)
        return read_arrays(self.table, self.labels, model, self.choices)

    def packed(self) -> bytes | None:
        """The source as a worker can take it, or None if it is better read here, or can only be."""
        with suppress(Exception):  # A caller's own objects can fail to pickle in any way.
            if self.path is not None:
                return pickle.dumps(Source(self.path, self.labels, self.choices))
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
