"""LIBSVM's sparse text: `LABEL INDEX:VALUE ...`, with ascending indices and absent entries 0."""

import re
from array import array
from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from operator import lt

from hardcheck.kernel.evidence import number_text
from hardcheck.problems.data import MAX_CELLS, DataSet, Number, Row, sparse_row
from hardcheck.runtime.errors import InputError

from .cells import END, BadCell, Column, converted, decimal_text, exact, quoted
from .lines import text_lines
from .numeric import MANY_CELLS
from .reading import Reading, counted, labelled

_ENTRY = re.compile(r"([0-9]{1,18}):[^:]*")
_ENTRIES = re.compile(r"(?:[0-9]{1,18}+:[^ :]*+ )*+")
_QUERY = re.compile(r"qid:[0-9]+")
_LINE = re.compile(r"^[ \t]*[-+.0-9]+([ \t]+qid:\S+)?([ \t]+[0-9]+:\S+)+[ \t]*(#.*)?$", re.MULTILINE)


def looks_like(text: str) -> bool:
    return _LINE.search(text[:100_000].rpartition("\n")[0] or text[:100_000]) is not None


def render(data: DataSet) -> bytes:
    """The format has no place for the dimension, so the first row names the last column even if it holds 0."""
    text = cache(_decimal)
    lines: list[str] = []
    for row, label in zip(data.rows, data.labels, strict=True):
        entries = [f"{column + 1}:{text(value)}" for column, value in row.items()]
        if not lines and data.dimension and data.dimension - 1 not in row.columns:
            entries.append(f"{data.dimension}:0")
        lines.append(" ".join([text(label), *entries]) + "\n")
    return "".join(lines).encode()


def _decimal(value: Number) -> str:
    if (text := decimal_text(value)) is None:
        raise InputError(f"LIBSVM holds only decimals, and {number_text(value)[:40]} has none; write CSV instead")
    return text


def parse(text: str, source: str, model: str, positive: object) -> Reading:
    if text.count(":") > 2 * MAX_CELLS:
        raise InputError(f"{source}: the file passes the limit of 10 million cells")
    numbers, labels = [], []
    # The entries of all rows, one after another. Those of row r lie between starts[r] and starts[r + 1].
    indices, texts, starts = array("q"), [""], [0]
    spelled, columns = list[str](), array("q")  # The indices of the last row, which dense data repeats.
    for number, line in enumerate(text_lines(text), 1):
        if not (words := line.partition("#")[0].split()):
            continue
        if ":" in words[0]:
            raise InputError(f"{source}, line {number}: the label is missing before {quoted(words[0])}")
        # SVMlight's query id groups rows for ranking. It is no input.
        entries = words[2 if words[1:] and _QUERY.fullmatch(words[1]) else 1 :]
        if not _ENTRIES.fullmatch(joined := " ".join([*entries, ""])):
            _check(entries, f"{source}, line {number}")
        halves = joined.replace(":", " ").split(" ")[:-1]
        if halves[::2] != spelled:
            columns = array("q", map(int, spelled := halves[::2]))
            if not all(map(lt, columns, columns[1:])):
                _check(entries, f"{source}, line {number}")
        if entries:
            indices += columns
            texts.append(END.join(halves[1::2]))
        numbers.append(number)
        labels.append(words[0])
        starts.append(len(indices))
        if max(len(indices) - 1, len(labels), columns[-1] if columns else 0) > MAX_CELLS:
            raise InputError(f"{source}, line {number}: the entries or an index pass the limit of 10 million cells")
    if not indices:
        raise InputError(f"{source}: {'the rows have labels and no inputs' if labels else 'the file is empty'}")
    # scikit-learn counts from 0 unless told otherwise.
    first = min(min(indices), 1)
    dimension = max(indices) + 1 - first
    indices, values = array("q", map((-first).__add__, indices)), Column(END.join([*texts, ""]))
    del texts
    try:
        rows = _rows(indices, values, starts, dimension)
    except BadCell as error:
        word = quoted(f"{indices[error.row] + first}:{values[error.row]}")
        raise InputError(f"{source}, line {numbers[bisect(starts, error.row) - 1]}, at {word}: {error}") from None
    reading = labelled(rows, dimension, labels, model, positive, lambda row: f"{source}, line {numbers[row]}")
    layout = f"{source}: {counted(len(rows), 'row')} of LIBSVM, {counted(dimension, 'input')} numbered from {first}"
    return replace(reading, account=(layout, *reading.account))


def _check(entries: Sequence[str], place: str) -> None:
    """Raise InputError for the first entry that is at fault."""
    last = -1
    for word in entries:
        entry = _ENTRY.fullmatch(word)
        if not entry or int(entry[1]) <= last:
            cause = "the indices must ascend" if entry else "expected INDEX:VALUE"
            raise InputError(f"{place}, at {quoted(word)}: {cause}")
        last = int(entry[1])


def _rows(columns: Sequence[int], values: Column, starts: list[int], dimension: int) -> Sequence[Row]:
    if len(values) >= max(MANY_CELLS, len(starts) * dimension // 10):
        from .decimals import scattered_matrix

        if (matrix := scattered_matrix(columns, values, starts, dimension)) is not None:
            return matrix
    cells = converted(values, exact)
    return tuple(sparse_row(dict(zip(columns[a:b], cells[a:b], strict=True))) for a, b in pairwise(starts))
