"""A table by columns, from a file or a data frame: which is the label, which are inputs, and their values."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from hardcheck.problems.data import Number, Row, check_size
from hardcheck.runtime.errors import InputError

from .cells import BadCell, NotANumber, converted, folded, is_numeric, quoted
from .names import is_id_name, is_input_name, is_label_name, means_label
from .numeric import exact_table
from .reading import Choices, Reading, category, counted, in_order, labelled

_WHOLE = re.compile(r"\s*([0-9]{1,18})([.,]0*)?\s*")
_SUMMARY = re.compile(r"\s*((grand |sub)?totals?|sum|mean|average):?\s*", re.IGNORECASE)


class Roles(NamedTuple):
    """Columns, from 0. `ids` are those that were skipped unasked, because they name the rows."""

    inputs: list[int]
    label: int | None
    ignored: list[int]
    ids: list[int]


@dataclass(frozen=True)
class Table:
    """`cells` gives a column, as a list or an array, and `row_name` says where a row stands. Both count from 0."""

    source: str
    width: int
    height: int
    header: Sequence[str] | None
    cells: Callable[[int], Any]
    row_name: Callable[[int], str]

    def name(self, column: int) -> str:
        return f"column {column + 1}" + (f" ({quoted(self._title(column))})" if self._title(column) else "")

    def place(self, row: int, column: int) -> str:
        return f"{self.source}, {self.row_name(row)}, {self.name(column)}"

    def _title(self, column: int) -> str:
        return self.header[column] if self.header else ""

    def column(self, choice: str | int) -> int:
        """A number always counts from 1, even where the names are numbers."""
        text, header = str(choice).strip(), self.header or []
        found = [column for column, own in enumerate(header) if own == text]
        found = found or [column for column, own in enumerate(header) if folded(own) == folded(text)]
        if re.fullmatch(r"[0-9]{1,9}", text) and 1 <= int(text) <= self.width:
            return int(text) - 1
        if len(found) == 1:
            return found[0]
        names = f", or one of {', '.join(map(quoted, header[:12]))}" if header else ""
        problem = "more than one column is named" if found else "there is no column"
        raise InputError(f"{self.source}: {problem} {quoted(text)}; give a number from 1 to {self.width}{names}")

    def roles(self, choices: Choices, model: str | None, trusting: bool = False) -> Roles:
        """With no `model`, the table holds no labels. If `trusting`, no column is taken to count the rows."""
        ignored, kept = set(map(self.column, choices.ignore)), set(map(self.column, choices.keep))
        label = None if choices.label is None else self.column(choices.label)
        for column in ignored & {label, *kept}:
            role = "the label" if column == label else "kept"
            raise InputError(f"{self.source}: {self.name(column)} is both {role} and ignored")
        if not self.height:
            raise InputError(f"{self.source}: there are no rows")
        rest = [column for column in range(self.width) if column != label and column not in ignored]
        ids = [column for column in rest if column not in kept and self._is_id(column)]
        rest = [column for column in rest if column not in ids and not self._is_margin(column)]
        if model and label is None and (free := [column for column in rest if column not in kept]):
            rest.remove(label := self._label(free, choices.two_classes(model)))
        if not rest or (model and label is None):
            skipped = "".join(
                f"; {self.name(column)} names the rows, unless you say --keep {column + 1}" for column in ids
            )
            raise InputError(f"{self.source}: no column is left as {'the label' if rest else 'an input'}{skipped}")
        check_size(self.height, len(rest), self.source)
        for column in rest:
            if column not in kept and not trusting:
                self._refuse_doubtful(column, len(rest) == 1, choices.one_hot)
        for column in (*ids, *ignored):
            if (
                self.height > 1
                and _SUMMARY.fullmatch(word := str((cells := self.cells(column))[-1]))
                and word != cells[-2]
            ):
                raise InputError(f"{self.place(self.height - 1, column)}: {quoted(word)} marks a summary; remove it")
        return Roles(rest, label, sorted(ignored), ids)

    def _is_margin(self, column: int) -> bool:
        return not self._title(column) and all(isinstance(c, str) and not c for c in self.cells(column))

    def _is_id(self, column: int) -> bool:
        """Named as an id, or first and nameless, with a different integer or word in each row."""
        if not (is_id_name(self._title(column)) or (self.header and column == 0 and not self._title(0))):
            return False
        if self._title(column).casefold() in ("row", "index"):  # These are also names of inputs.
            return self._counts_rows(column, few=2)
        cells = set(map(str, self.cells(column)))
        return len(cells) == self.height and all(_WHOLE.fullmatch(cell) or not is_numeric(cell) for cell in cells)

    def _refuse_doubtful(self, column: int, alone: bool, one_hot: bool) -> None:
        """Through a column of row numbers, a network can fit labels that the real inputs do not explain."""
        title = self._title(column)
        if self.header and not title:
            cause = "the header gives it no name"
        elif is_id_name(title):
            cause = "it is named as an id"
        elif not alone and not is_input_name(title) and self._counts_rows(column):
            cause = "it counts the rows"
        elif not alone and one_hot and len(set(map(str, self.cells(column)))) == self.height >= 4:
            cause = "no two rows share its category, as with an id"
        else:
            return
        advice = f"say --ignore {column + 1} to skip it, or --keep {column + 1} if it is an input"
        raise InputError(f"{self.source}, {self.name(column)}: {cause}; {advice}")

    def _counts_rows(self, column: int, few: int = 4) -> bool:
        """At least a `few` numbers that ascend from 0 or 1, or ten or more consecutive ones in any order."""
        numbers: dict[int, None] = {}
        for cell in self.cells(column):
            if not (whole := _WHOLE.fullmatch(str(cell))) or int(whole[1]) in numbers:
                return False
            numbers[int(whole[1])] = None
        if max(numbers) - min(numbers) >= self.height:
            return False
        return self.height >= 10 or (self.height >= few and min(numbers) < 2 and list(numbers) == sorted(numbers))

    def _label(self, columns: Sequence[int], two_classes: bool) -> int:
        """The column that is named as the label, or else the last. Where the two differ, their values may decide."""
        last, titles = columns[-1], {column: self._title(column).casefold() for column in columns}
        sure = [c for c in columns if titles[c] == "label"] or [c for c in columns if means_label(titles[c])]
        if len(sure) == 1 and (titles[sure[0]] == "label" or sure[0] == last or not is_label_name(titles[last])):
            return sure[0]
        # After x, y is a coordinate.
        named = [c for c in columns if is_label_name(titles[c]) and (titles[c], titles.get(c - 1)) != ("y", "x")]
        last_is_input = titles[last].isdigit() or (titles[last] != "z" and is_input_name(titles[last]))
        rivals = named if last in named or (named and last_is_input) else [*named, last]
        if len(rivals) > 1 and two_classes:
            rivals = [column for column in rivals if len(set(map(str, self.cells(column)))) <= 2] or rivals
        if len(rivals) > 1:
            raise InputError(f"{self.source}: the label may be {' or '.join(map(self.name, rivals))}; say --label")
        return rivals[0]

    def inputs(self, columns: Sequence[int], one_hot: bool) -> tuple[Sequence[Row], tuple[str, ...]]:
        """The rows, and the name of each of their columns."""
        titles = [self._title(column) or f"x{index}" for index, column in enumerate(columns, 1)]
        try:
            if not one_hot:
                return exact_table(lambda index: self.cells(columns[index]), self.height, len(columns)), tuple(titles)
            return self._one_hot(columns, titles)
        except BadCell as error:
            advice = " (for a column of words, see --label, --ignore and --one-hot)" * isinstance(error, NotANumber)
            raise InputError(f"{self.place(error.row, columns[error.column])}: {error}{advice}") from None

    def _one_hot(self, columns: Sequence[int], titles: Sequence[str]) -> tuple[Sequence[Row], tuple[str, ...]]:
        """One column of 0/1 for each value of each input, in ascending order."""
        names: list[str] = []
        places = []
        for index, column in enumerate(columns):
            values: list[Number | str] = converted(self.cells(column), category, index)
            order = {value: place for place, value in enumerate(sorted(set(values), key=in_order), len(names))}
            names += (f"{titles[index]}={quoted(value)[1:-1]}" for value in order)
            check_size(self.height, len(names), self.source)
            places.append(list(map(order.__getitem__, values)))
        ones = (1,) * len(columns)
        return tuple(Row(row, ones) for row in zip(*places, strict=True)), tuple(names)

    def read(self, roles: Roles, model: str, choices: Choices) -> Reading:
        """The data, and an account of its columns and labels."""
        label = roles.label
        assert label is not None
        rows, names = self.inputs(roles.inputs, choices.one_hot)
        cells = self.cells(label)
        reading = labelled(rows, len(names), cells, model, choices.positive, lambda row: self.place(row, label))
        parts = [f"{counted(len(roles.inputs), 'input')}{f', one-hot as {len(names)}' * choices.one_hot}"]
        parts += [f"the label is {self.name(label)}", *(f"{self.name(column)} is ignored" for column in roles.ignored)]
        parts += (f"{self.name(column)} names the rows, and is ignored" for column in roles.ids)
        account = [f"columns: {'; '.join(parts)}"]
        account += [f"one-hot: {', '.join(names[:30])}{', ...' * (len(names) > 30)}"] * choices.one_hot
        return replace(reading, account=(*account, *reading.account), names=names)
