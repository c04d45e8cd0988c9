"""Writes a training problem in any format, by name."""

import re
from pathlib import Path

from hardcheck.problems.data import DataSet
from hardcheck.problems.models import Model
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.files import AnyPath
from hardcheck.runtime.text import read_text

from . import dimacs, libsvm, milp, table
from .dnf_problem import dnf_formula
from .smtlib import smtlib_text


def _npz(data: DataSet) -> bytes:
    from . import npz  # Loads NumPy.

    return npz.render(data)


_DATA_WRITERS = {"csv": table.render, "npz": _npz, "libsvm": libsvm.render}
DATA_FORMATS = tuple(_DATA_WRITERS)
FORMATS = (*DATA_FORMATS, "smt2", "cnf", "lp", "mps")
_ALIASES = {"svm": "libsvm", "smt": "smt2", "smtlib": "smt2", "dimacs": "cnf"}
_QUOTED = r'\|[^|]*\||"[^"]*"'
# What a format lets a file say beside the problem. The group is text that only looks like that.
_REMARKS = {
    "csv": r"(?m)^[ \t]*#.*\n?()",
    "libsvm": r"(?m)^[ \t]*#.*\n?|#.*()",
    "smt2": rf"\((?:\s|;.*)*+set-info\s(?:{_QUOTED}|;.*|[^()])*+\)\n?|;.*|({_QUOTED})",
    "cnf": r"(?m)^[ \t]*[cC].*\n?()",
    "lp": r"(?m)^\\.*\n?|\\.*()",
    "mps": r"(?m)^\*.*\n?|^(NAME)\b.*",
}


def format_named(name: str) -> str:
    """A format's usual name, which is also its extension."""
    word = str(name).strip().lower().removeprefix(".")
    if (word := _ALIASES.get(word, word)) not in FORMATS:
        raise InputError(f"unknown format {name!r}: use {', '.join(FORMATS)}")
    return word


def format_of(path: AnyPath) -> str:
    try:
        return format_named(Path(path).suffix)
    except InputError:
        raise InputError(f"{path}: the extension gives the format, and must be one of {', '.join(FORMATS)}") from None


def render(
    kind: str, data: DataSet, model: Model | None, *, status: str | None = None, weight_bound: int | None = None
) -> bytes:
    """The file that asks whether `model` fits `data`. A data format needs no model.

    `status`, "yes" or "no", goes into SMT-LIB's header and nowhere else. `weight_bound` is for LP and MPS.
    """
    if kind in _DATA_WRITERS:
        return _DATA_WRITERS[kind](data)
    if model is None or not (model.family == "dnf" or (model.threshold and kind != "cnf")):
        models = "dnf:K" if kind == "cnf" else "halfspace, intersection:K, 3-node and dnf:K"
        raise InputError(f"the {kind} format can state training for {models}, not for {model}")
    if kind == "cnf":
        return dimacs.render(*dnf_formula(data, model))
    if kind == "smt2":
        return smtlib_text(data, model, status).encode()
    return (milp.lp_text if kind == "lp" else milp.mps_text)(milp.program(data, model, weight_bound)).encode()


def without_remarks(kind: str, path: Path) -> bytes:
    """A file's problem and nothing else: no comment, and no SMT-LIB `set-info`, where the status stands."""
    return re.sub(_REMARKS[kind], r"\1", read_text(path)).encode() if kind in _REMARKS else path.read_bytes()
