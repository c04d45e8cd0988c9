"""What a normal form may use of the hypotheses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ....kernel.algebra.logic import Fact
from ....kernel.algebra.polynomial import Atom, Term
from ..goals import Search
from .known import (
    Known,
)
from .networks import Node
from .universals import Universal


@dataclass(frozen=True, eq=False)
class Rule:
    """A law about one atom, `pattern`. As an equation it begins with that atom to the `degree`, and rewrites it.

    A recurrence has a `time`: it rewrites only where that is the index of a sum, or the theory unrolls it.
    """

    law: Universal
    pattern: Atom
    degree: int = 1
    time: Atom | None = None

    def may_match(self, atom: Atom) -> bool:
        pattern = self.pattern
        if not self.law.variables or pattern.head != atom.head:
            return pattern is atom
        if atom.head in ("apply", "inverse"):
            return pattern.args[0] == atom.args[0] or pattern.args[0].mentions(self.law.variables)
        return self._functions <= atom.inside and (atom.head != "Sum" or _nesting(atom) == _nesting(pattern))

    @cached_property
    def _functions(self) -> set[Atom]:
        return {x for x in self.pattern.inside if x.head == "function" and x not in self.law.variables}


def _nesting(atom: Atom) -> int:
    return 1 + max((_nesting(each) for each in atom.args[0].atoms if each.head == "Sum"), default=0)


@dataclass
class Theory:
    """What a normal form may use. `bounds` are inequalities about one atom, and `facts` have no quantifier.

    A sum is cut back to the limit in `shortest` that differs from its own by a numeral, and a power to the
    exponent in `lowest`, which is filed without the indices in it, and by whether it has any.
    """

    rules: list[Rule] = field(default_factory=list)
    symmetric: dict[tuple[str, tuple[Term, ...]], Universal] = field(default_factory=dict)
    bounds: list[Rule] = field(default_factory=list)
    facts: list[Known] = field(default_factory=list)
    unrolled: set[Term] = field(default_factory=set)
    shortest: dict[Term, Term] = field(default_factory=dict)
    lowest: dict[tuple[Term, bool], Term] = field(default_factory=dict)
    patterns: list[Node] = field(default_factory=list)
    given: Sequence[Fact] = ()
    search: Search | None = None
    undecided: list[Fact] = field(default_factory=list)
    nesting: int = 0
