"""NumPy's archive, holding the arrays X and y."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hardcheck.kernel.evidence import number_text
from hardcheck.problems.data import MAX_CELLS, DataSet, Number
from hardcheck.runtime.errors import InputError

from .arrays import read_arrays
from .cells import exact
from .reading import Choices, Reading, counted

_MAX_BYTES = 100 * MAX_CELLS
_NAMES = (("X", "y"), ("x", "y"), ("X", "Y"), ("data", "target"), ("arr_0", "arr_1"))


def render(data: DataSet) -> bytes:
    """NumPy puts no time stamp in the archive, so the bytes depend on the data alone."""
    values = _array([value for row in data.rows for value in row.values])
    table = np.full((len(data.rows), data.dimension), 0, dtype=values.dtype)
    lines = np.repeat(np.arange(len(data.rows)), [len(row.columns) for row in data.rows])
    table[lines, [column for row in data.rows for column in row.columns]] = values
    archive = io.BytesIO()
    np.savez_compressed(archive, X=table, y=_array(data.labels))
    return archive.getvalue()


def _array(values: Sequence[Number]) -> Any:
    """Integers or doubles where they read back as the same numbers, and otherwise text."""
    distinct = set(values)
    if all(-(2**63) < value < 2**63 for value in distinct):
        if all(value.denominator == 1 for value in distinct):
            return np.array(values, dtype="<i8")
        if all(exact(float(value)) == value for value in distinct):
            return np.array(values, dtype="<f8")
    return np.array(list(map(number_text, values)))


def read(path: str, model: str, positive: object) -> Reading:
    try:
        with zipfile.ZipFile(path) as archive:
            members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
            names = next((pair for pair in _NAMES if set(pair) <= members.keys()), None)
            if names is None:
                raise InputError(f"{path}: expected the arrays X and y, found {', '.join(members) or 'none'}")
            if any(members[name].file_size > _MAX_BYTES for name in names):
                raise InputError(f"{path}: an array of over 1 GB passes the limit of 10 million cells")
            table, labels = (np.lib.format.read_array(archive.open(members[n]), allow_pickle=False) for n in names)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, MemoryError, RuntimeError) as error:
        raise InputError(f"{path}: not a readable NPZ file ({error})") from None
    reading = read_arrays(table, labels, model, Choices(positive=positive), f"{path}: ")
    size = f"{counted(len(reading.data.rows), 'row')} of {counted(reading.data.dimension, 'input')}"
    return replace(reading, account=(f"{path}: {size} in {names[0]}, labels in {names[1]}", *reading.account))
