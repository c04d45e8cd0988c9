"""Reads a data file of any of the three formats."""

import os
from dataclasses import replace

from hardcheck.runtime.errors import InputError
from hardcheck.runtime.files import AnyPath
from hardcheck.runtime.text import format_suffix, read_text

from . import libsvm, table
from .grid import read_grid
from .reading import Choices, Reading


def read_data(path: AnyPath, model: str, choices: Choices) -> Reading:
    """`model` decides how labels are read: as numbers for relu:K or "regressor", and otherwise as two classes."""
    source, suffix = os.fspath(path), format_suffix(path)
    if suffix == ".npz":
        from . import npz  # Loads NumPy.

        _refuse_column_choices(source, "NPZ", choices)
        return npz.read(source, model, choices.positive)
    text = read_text(path)
    if suffix in (".libsvm", ".svm", ".svmlight") or libsvm.looks_like(text):
        _refuse_column_choices(source, "LIBSVM", choices)
        return libsvm.parse(text, source, model, choices.positive)
    grid = read_grid(text, source, model, choices)
    del text  # The grid holds as much again.
    return table.read(grid, source, model, choices)


def _refuse_column_choices(source: str, kind: str, choices: Choices) -> None:
    if replace(choices, positive=None) != Choices():
        raise InputError(f"{source}: the flags other than --positive are for tables, and this is {kind}")
