"""What training found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from hardcheck.kernel.evidence import Certificate, Json
from hardcheck.problems.networks import Hypothesis
from hardcheck.runtime.results import Result, unlisted


@dataclass(frozen=True)
class TrainResult(Result):
    """Whether a model fits the data, with the best network found and the number of errors proved necessary."""

    answer: Literal["fits", "no-fit", "unknown"]
    model: str
    errors: int | None = None
    lower_bound: int = 0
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
