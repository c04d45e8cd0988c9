"""What a family of instances is, and what it is asked for."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import Any, Literal

from hardcheck.kernel.evidence import Json, Rejected, rational
from hardcheck.problems.data import MAX_CELLS, DataSet
from hardcheck.problems.formulas import Formula
from hardcheck.problems.models import Model
from hardcheck.runtime.errors import InputError

Answer = Literal["yes", "no"]


@dataclass(frozen=True)
class Parameter:
    """A setting of one family. `read` turns its text into a value; with no default, the family derives one."""

    name: str
    meaning: str
    read: Callable[[str], Any]
    default: str | None = None


@dataclass(frozen=True)
class Whole:
    least: int
    most: int = MAX_CELLS

    def __call__(self, text: str) -> int:
        value = _exact(text)
        if value.denominator != 1 or not self.least <= value <= self.most:
            raise InputError(f"expected a whole number from {self.least} to {self.most:,}")
        return value.numerator


@dataclass(frozen=True)
class UpTo:
    most: int

    def __call__(self, text: str) -> Fraction:
        if not 0 <= (value := _exact(text)) <= self.most:
            raise InputError(f"expected a number from 0 to {self.most:,}")
        return value


def _exact(text: str) -> Fraction:
    try:
        return rational(text)
    except Rejected as error:
        raise InputError(str(error)) from None


@dataclass(frozen=True)
class Request:
    """All that an instance depends on, but for its index. `settings` holds the parameters that were given, as values.

    With `alike`, the answer is a secret, and the instance's shape must not tell it.
    """

    family: Family
    size: int
    answer: Answer | None
    model: Model | None
    seed: int
    formats: tuple[str, ...]
    disguise: bool
    settings: Mapping[str, Any]
    alike: bool = False

    def __getitem__(self, name: str) -> Any:
        """A parameter's value, or None if it is the family's to derive."""
        (parameter,) = (item for item in self.family.parameters if item.name == name)
        if name in self.settings or parameter.default is None:
            return self.settings.get(name)
        return parameter.read(parameter.default)

    def random(self, index: int, purpose: str) -> Random:
        """A stream of its own for each instance and purpose, so that no count, format or disguise shifts another."""
        return Random(f"{self.family.name} {self.size} {self.seed} {index} {purpose}")


@dataclass(frozen=True)
class Instance:
    """Data with a certificate that is yet to be replayed, or with its planted truth."""

    data: DataSet
    certificate: dict[str, Json] | None = None
    planted: dict[str, Json] | None = None
    # A formula that is satisfiable iff the problem that was reduced to this data has a solution.
    source: Formula | None = None
    weight_bound: int | None = None


def no_caveat(request: Request) -> None:
    return None


@dataclass(frozen=True)
class Family:
    """`check` refuses a request at once if it cannot be met; `draw` then makes the instance of a given index.

    `caveat` says how that instance will be easier than the family's name suggests, if it will.
    """

    name: str
    size_counts: str
    hard_because: str
    broken_by: str
    check: Callable[[Request], None]
    draw: Callable[[Request, int], Instance]
    parameters: tuple[Parameter, ...] = ()
    # As the command line spells them, with K for any size from 2 on. A statistical family has none.
    models: tuple[str, ...] = ()
    caveat: Callable[[Request], str | None] = no_caveat

    @property
    def answers(self) -> tuple[Answer, ...]:
        return ("yes", "no") if self.models else ()

    def offers(self, model: Model) -> bool:
        return str(model) in self.models or (f"{model.family}:K" in self.models and model.size > 1)

    def to_json(self) -> dict[str, Json]:
        return {
            "name": self.name,
            "size": self.size_counts,
            "models": list(self.models),
            "answers": list(self.answers),
            "parameters": [{"name": p.name, "default": p.default, "meaning": p.meaning} for p in self.parameters],
            "hard_because": self.hard_because,
            "broken_by": self.broken_by,
        }
