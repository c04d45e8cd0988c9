"""What training found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from hardcheck.formats.arrays import unlabelled
from hardcheck.formats.reading import Reading
from hardcheck.kernel.evidence import Certificate, Json
from hardcheck.kernel.learning.hypotheses import outputs
from hardcheck.problems.networks import Hypothesis, Network
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.results import Result, unlisted

Answer = Literal["fits", "no-fit", "unknown"]


class Layout(NamedTuple):
    """How the training data was read: a Reading without its cells."""

    dimension: int
    names: tuple[str, ...] | None = None
    classes: tuple[object, object] | None = None
    rows: int = 0
    account: tuple[str, ...] = ()

    @classmethod
    def of(cls, reading: Reading) -> Layout:
        data = reading.data
        return cls(data.dimension, reading.names, reading.classes, len(data.rows), reading.account)


@dataclass(frozen=True)
class TrainResult(Result):
    """Whether a model fits the data, with the best network found and the number of errors proved necessary."""

    answer: Answer
    model: str
    errors: int | None = None
    lower_bound: int = 0
    # Whether no hypothesis of the model makes fewer errors than `network`.
    optimal: bool = field(init=False)
    network: Hypothesis | None = None
    certified: bool = False
    trusted: tuple[str, ...] = ()
    seconds: float = 0.0
    # Why the answer is unknown, or the optimum not proved.
    reason: str | None = None
    # For cnf:K: the rows that suffice to learn any K-CNF on these columns, as {"clauses", "epsilon", "delta", "rows"}.
    sample_bound: Mapping[str, Json] | None = None
    certificate: Certificate | None = unlisted()
    # (seconds, errors, lower bound), each time that one of the bounds moved.
    _history: tuple[tuple[float, int, int], ...] = unlisted(())
    _layout: Layout = unlisted(Layout(0))

    def __post_init__(self) -> None:
        object.__setattr__(self, "optimal", self.errors == self.lower_bound)

    def predict(self, X: Any) -> list[Any]:
        """The network's exact value on each row of `X`, as one of the labels that it was trained on.

        A class that has no one label, as with one class against the rest, comes back as None. The columns of a data
        frame are matched by name. Raises InputError if there is no network, or the rows do not suit it.

        >>> from hardcheck import train
        >>> train([[0], [1], [2]], [0, 2, 4], model="relu:1").predict([["1/3"]])
        [Fraction(2, 3)]
        """
        if self.network is None:
            raise InputError(f"the answer is {self.answer!r}, with no network to predict with (see minimize=True)")
        dimension, names, classes, *_ = self._layout
        data = unlabelled(X, dimension, names)
        if isinstance(self.network, Network):
            values = outputs(self.network.to_json(), data.scaled())
        elif all(set(row.values) <= {1, -1} for row in data.rows):
            values = list(map(self.network.predict, data.dense()))
        else:
            raise InputError(f"{self.model} needs columns of 0/1 or of -1/1")
        return [classes[value != 1] for value in values] if classes else values
