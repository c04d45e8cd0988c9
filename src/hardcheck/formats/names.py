"""What the name of a column says about its role."""

import re

_ID = re.compile(
    r"(?i:(.*[ _.-])?id|idx|index|level_\d|unnamed: \d+|\.\.\.1|#|no\.|nr\.?|s\.? ?no\.?"
    r"|(row|sample|record|case|obs|serial)[ _.]?(id|no\.?|nr|num|number|names?)|row)|.*[a-z](Id|ID)"
)
_INPUT = re.compile(r"([xyz]|feature|feat|input)[ _]?\d*", re.IGNORECASE)
# Names that mean the label, and names that often do.
_LABELS = frozenset({"label", "labels", "target", "targets"})
_LIKELY_LABELS = frozenset({"class", "classes", "class_label", "y", "outcome", "output", "response", "result"})


def is_id_name(name: str) -> bool:
    return _ID.fullmatch(name) is not None


def is_input_name(name: str) -> bool:
    return _INPUT.fullmatch(name) is not None


def means_label(name: str) -> bool:
    return name.casefold() in _LABELS


def is_label_name(name: str) -> bool:
    return means_label(name) or name.casefold() in _LIKELY_LABELS
