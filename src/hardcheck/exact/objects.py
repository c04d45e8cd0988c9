"""The values of function variables and of arbitrary laws."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from hardcheck.kernel.tree import Call, Expr, Law, Map, walk

from .terms import Rational, Value


@dataclass(frozen=True)
class Function:
    """The sum of `weights` times `features`, but for the integer arguments in `table`.

    A weight has the shape of the function's values. A feature is an expression in `coordinate(0)`, `coordinate(1)` and
    so on, which are the entries of all the arguments. The first is 1, and with a table it is the only one.
    """

    binding: Map = field(repr=False)
    features: tuple[Expr, ...]
    weights: tuple[Value, ...]
    table: Mapping[tuple[int, ...], Value] = field(default_factory=dict)

    @property
    def is_polynomial(self) -> bool:
        """Or a table."""
        return all(part.function == "mul" for x in self.features for part in walk(x) if isinstance(part, Call))


def coordinate(place: int) -> str:
    return f"x{place + 1}"


@dataclass(frozen=True)
class Masses:
    """A law on finitely many points. The masses are positive, and add up to 1."""

    points: tuple[Value, ...]
    masses: tuple[Rational, ...]


def key_of(law: Law) -> str:
    """Under which a scope holds the law. Its names stand for what is drawn from it."""
    return "~" + ",".join(law.names)
