"""LIBSVM's sparse text: `LABEL INDEX:VALUE ...`, with ascending indices and absent entries 0."""

import re
from dataclasses import replace
from functools import cache

from hardcheck.kernel.evidence import number_text
from hardcheck.problems.data import MAX_CELLS, DataSet, Number, check_size, sparse_row
from hardcheck.runtime.errors import InputError

from .cells import BadCell, decimal_text, exact, quoted
from .lines import text_lines
from .reading import Reading, counted, labelled

_ENTRY = re.compile(r"([0-9]{1,18}):(\S*)")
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
    read = cache(exact)
    numbers, labels, rows = [], [], []
    for number, line in enumerate(text_lines(text), 1):
        if not (words := line.partition("#")[0].split()):
            continue
        if ":" in words[0]:
            raise InputError(f"{source}, line {number}: the label is missing before {quoted(words[0])}")
        cells: dict[int, Number] = {}
        # SVMlight's query id groups rows for ranking. It is no input.
        for word in words[2 if words[1:] and _QUERY.fullmatch(words[1]) else 1 :]:
            try:
                if not (entry := _ENTRY.fullmatch(word)):
                    raise BadCell("expected INDEX:VALUE")
                if cells and int(entry[1]) <= next(reversed(cells)):
                    raise BadCell("the indices must ascend")
                cells[int(entry[1])] = read(entry[2])
            except BadCell as error:
                raise InputError(f"{source}, line {number}, at {quoted(word)}: {error}") from None
        numbers.append(number)
        labels.append(words[0])
        rows.append(cells)
        check_size(len(rows), len(cells), source)
    if not rows:
        raise InputError(f"{source}: the file is empty")
    # scikit-learn counts from 0 unless told otherwise.
    first = 0 if any(0 in cells for cells in rows) else 1
    dimension = max(max(cells, default=0) for cells in rows) + 1 - first
    if not dimension:
        raise InputError(f"{source}: the rows have labels and no inputs")
    check_size(len(rows), dimension, source)
    sparse = tuple(sparse_row({index - first: value for index, value in cells.items()}) for cells in rows)
    reading = labelled(sparse, dimension, labels, model, positive, lambda row: f"{source}, line {numbers[row]}")
    layout = f"{source}: {counted(len(rows), 'row')} of LIBSVM, {counted(dimension, 'input')} numbered from {first}"
    return replace(reading, account=(layout, *reading.account))
