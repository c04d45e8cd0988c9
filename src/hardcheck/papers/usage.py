"""What the use of a letter shows of it: whether `a(b + c)` is a product, and whether `\\pi` is the number."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from .items import Group, Item, Letter, unbraced
from .nodes import Node

_FUNCTION_LETTERS = (
    "f",
    "g",
    "h",
    "F",
    "\\ell",
    "\\phi",
    "\\varphi",
    "\\psi",
    "O",
    "o",
    "\\Omega",
    "\\Theta",
    "\\Gamma",
)


@dataclass
class Usage:
    """The letters that stand before a bracket that can only hold arguments, and those that stand before none.

    Each is with whether it has a subscript.
    """

    applied: set[tuple[Letter, bool]] = field(default_factory=set)
    bare: set[tuple[Letter, bool]] = field(default_factory=set)

    def scan(self, items: Sequence[Item]) -> None:
        at = 0
        while at < len(items):
            item, at = items[at], at + 1
            if isinstance(item, Group):
                self.scan(item.items)
            elif item == "_":
                at += 1
            elif isinstance(item, Letter):
                end, indexed = at, False
                while end < len(items) and items[end] in ("_", "^", "'"):
                    indexed |= items[end] == "_"
                    end += 1 if items[end] == "'" else 2
                after = items[end] if end < len(items) else ""
                if not (isinstance(after, Group) and after.opening == "("):
                    self.bare.add((item, indexed))
                elif holds_arguments(after.items) and not (item.text in "ij" and at > 1 and items[at - 2] == "^"):
                    self.applied.add((item, indexed))

    def __or__(self, other: Usage) -> Usage:
        return Usage(self.applied | other.applied, self.bare | other.bare)


def holds_arguments(items: Sequence[Item]) -> bool:
    """Whether the bracket would be needless around a factor."""
    if any(item in (",", ";", "|", "\\mid", "=") for item in items):
        return True
    if len(items) == 1 and isinstance(items[0], Group) and items[0].opening == "(":
        return False
    scripts = sum(item in ("_", "^") for item in items)
    return len(items) - 2 * scripts - items.count("'") == 1 and len(unbraced(items[0])) <= 3


@dataclass(frozen=True)
class Habits:
    """The usage in one display and in its section, and the names that comments give to functions and to the rest."""

    near: Usage = field(default_factory=Usage)
    far: Usage = field(default_factory=Usage)
    functions: frozenset[str] = frozenset()
    values: frozenset[str] = frozenset()
    parsed: dict[tuple[Item, ...], Node] = field(default_factory=dict, compare=False)

    def applies(self, letter: Letter, name: str, indexed: bool, items: Sequence[Item]) -> bool:
        """In doubt it does, since a product is a special case of a function."""
        key, near = (letter, indexed), self.near
        if name in self.functions or any(item in (",", ";", "|", "\\mid") for item in items):
            return True
        if name in self.values:
            return False
        if "bf" in letter.marks and letter.text.lstrip("\\")[0].isupper() and key in near.bare | self.far.bare:
            return key not in near.bare and holds_arguments(items)
        if holds_arguments(items) or key in near.applied or letter.word:
            return True
        if key in near.bare:
            return False
        return key in self.far.applied or letter.text in _FUNCTION_LETTERS or key not in self.far.bare

    def is_constant(self, letter: Letter) -> bool:
        """Of `\\pi` and `e`, which are also a policy, a prior and an edge."""
        seen, name = self.near | self.far, letter.text.lstrip("\\")
        others = {(letter, False), (letter, True)} & seen.applied or (letter, True) in seen.bare
        return name not in self.values and not (letter.text == "\\pi" and others)
