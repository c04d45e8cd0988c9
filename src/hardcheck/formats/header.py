"""Whether a table's first row holds names. A wrong guess would add or drop a row, so a doubt is a refusal."""

import re
from collections.abc import Callable, Sequence
from itertools import islice

from .cells import folded, is_missing, is_numeric, quoted
from .names import is_id_name, is_label_name
from .reading import Choices


class Doubt(Exception):
    """Why the first row may be either names or data."""


def names_numbers(first: Sequence[str], below: Callable[[int], Sequence[str]]) -> bool:
    """Whether a row is all words that do not come again, and one of them stands above numbers."""
    if any(map(is_numeric, first)):
        return False
    found = False
    for column, name in enumerate(first):
        cells = list(islice(below(column), 200))
        if name and name in cells and not is_label_name(name):
            return False
        found = found or (not is_missing(name) and 2 * sum(map(is_numeric, cells)) > len(cells))
    return found


def is_header(first: Sequence[str], below: Callable[[int], Sequence[str]], choices: Choices, model: str) -> bool:
    """`below` gives the other cells of a column. Raises Doubt."""
    words = {column: folded(cell) for column, cell in enumerate(first) if not is_numeric(cell)}
    asked = {folded(str(name)) for name in (choices.label, *choices.ignore, *choices.keep) if name is not None}
    if names_numbers(first, below) or asked & set(words.values()):
        return True

    numbers = {column: cell for column, cell in enumerate(first) if column not in words}
    only_names = list(numbers.values()) == list(map(str, range(len(numbers))))
    recurs = named = False
    strays = []  # The columns in which the first word is unlike all the rest.
    for column, word in words.items():
        cells = below(column)
        values = set(map(folded, set(cells)))
        if is_missing(word):
            continue
        if word in values or (word == "y" and "n" in values):
            recurs = True
        elif is_label_name(word) or is_id_name(word):
            # Above one other word, even `target` may be a class. So may a single letter, above any words.
            if (len(word) > 1 and (only_names or len(values) > 1)) or all(map(is_numeric, values)):
                return True
            named = True
        elif len(cells) > 1 and (1 < len(values) < len(cells) or all(map(is_numeric, values))):
            strays.append(column)

    if named:
        if only_names and not recurs:
            return True
        raise Doubt("has a word that may be a name or a value")
    if _numbers_are_names(first, numbers, below, choices.two_classes(model)):
        return True
    if recurs or all(map(is_missing, first[:-1] or first)):
        return False
    if not numbers:
        if not below(0):
            return True  # A header alone.
        raise Doubt("is words that do not come again, and may be names or a row")
    # Anywhere else a stray word is refused later, as not a number.
    label = _label_position(len(first), choices)
    for column in strays:
        if (choices.one_hot or column == label) and str(column + 1) not in map(str, choices.ignore):
            kind = "numbers" if is_numeric(below(column)[0]) else "other words"
            raise Doubt(f"may be names or a row: {quoted(first[column])} is a word above {kind}")
    return False


def _label_position(width: int, choices: Choices) -> int:
    kept = [str(number) for number in range(1, width + 1) if str(number) not in map(str, choices.ignore)]
    label = str(choices.label or "".join(kept[-1:]))
    return int(label) - 1 if re.fullmatch("[0-9]{1,9}", label) else -1


def _numbers_are_names(
    first: Sequence[str], numbers: dict[int, str], below: Callable[[int], Sequence[str]], two_classes: bool
) -> bool:
    """pandas names columns 0, 1, 2, ..., and others name them by years."""
    cells = list(numbers.values())
    if not cells or not re.fullmatch("[0-9]{1,9}", cells[0]):
        return False
    start = int(cells[0])
    run = next((index for index, cell in enumerate(cells) if cell != str(start + index)), len(cells))
    # The label's name can break the count, as in 0,1,2,0.
    if run < max(len(first) - 1 - (not first[0]), 1) or not below(0):
        return False
    labels = set(below(len(first) - 1))
    new_class = run == len(cells) > 2 and 1 < len(labels) < len(below(0)) and not {first[-1], f"{first[-1]}.0"} & labels
    if start == 0 and run == len(cells):
        if new_class and two_classes and len(labels) == 2:
            return True
        if run > 1 and not first[0] and "" not in (index := below(0)) and len(set(index)) == len(index):
            return True
    named = any(map(is_label_name, first))
    doubtful = new_class or run >= (5 if start else 2 if named else 3) or (start > 1000 and run > 1)
    if doubtful or all(_all_decimal(below(column)) for column in list(numbers)[: min(run, len(first) - 1)]):
        raise Doubt(f"counts up from {start}, as the names of columns do, and may be names or a row")
    return False


def _all_decimal(cells: Sequence[str]) -> bool:
    return len(cells) > 2 and all("." in cell or "," in cell for cell in cells)
