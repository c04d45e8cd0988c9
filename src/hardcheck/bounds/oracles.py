"""Statistical query oracles that count their queries. What is run against them is a simulation, never a verdict."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from random import Random
from typing import Any

from hardcheck.runtime.errors import InputError

from .values import Number, distribution, exact, positive, whole

_KINDS = ("STAT", "CSQ", "VSTAT", "Gaussian")
_ANSWERS = ("exact", "sampled", "adversarial")


class Oracle:
    """Answers queries about the examples (x, y), which are equally likely unless `masses` weighs them.

    | kind     | query                | answer                                                              |
    | STAT     | phi(x, y) in [-1, 1] | within `tolerance` of E phi                                         |
    | CSQ      | phi(x) in [-1, 1]    | within `tolerance` of E[y phi]                                      |
    | VSTAT    | phi(x, y) in [0, 1]  | within max(1/t, sqrt(m(1 - m)/t)) of m = E phi; t = 1/tolerance^2   |
    | Gaussian | phi(x, y) in [-1, 1] | E phi plus fresh N(0, tolerance^2) noise                            |

    `answers` is "exact" for the mean itself; "sampled" for the mean of `samples` fresh examples, which can miss the
    tolerance; or "adversarial" for the allowed value nearest to the mean under `null`. That is a list of equally likely
    examples; unless given, it is these examples with their labels made independent of x. `queries` counts the calls.

    >>> examples = [((a, b), a * b) for a in (1, -1) for b in (1, -1)]
    >>> oracle = Oracle("CSQ", examples, tolerance=0.25, answers="adversarial")
    >>> oracle(lambda x: x[0] * x[1]), oracle(lambda x: x[0]), oracle.queries
    (Fraction(3, 4), Fraction(0, 1), 2)
    """

    def __init__(
        self,
        kind: str,
        examples: Iterable[tuple[Any, Number]],
        *,
        tolerance: Number,
        answers: str = "exact",
        masses: Iterable[Number] | None = None,
        null: Iterable[tuple[Any, Number]] | None = None,
        samples: int | None = None,
        seed: int = 0,
    ) -> None:
        if kind not in _KINDS or answers not in _ANSWERS:
            raise InputError(f"an oracle's kind is one of {', '.join(_KINDS)}, and its answers {', '.join(_ANSWERS)}")
        if kind == "Gaussian" and answers != "exact":
            raise InputError("a Gaussian oracle adds its noise to the exact mean, so it has no other answers")
        if (answers == "sampled") != (samples is not None):
            raise InputError('give `samples` with answers="sampled", and only then')
        self.kind, self.tolerance, self.queries = kind, positive(tolerance, "tolerance"), 0
        self._law = _law(examples, masses)
        self._samples = None if samples is None else whole(samples, "samples", 1)
        self._null = None if answers != "adversarial" else _unlabelled(self._law) if null is None else _law(null, None)
        self._random = Random(seed)

    def __call__(self, query: Callable[..., Number]) -> Fraction:
        mean = self._mean(query, self._law)
        self.queries += 1
        if self.kind == "Gaussian":
            return mean + self.tolerance * Fraction(self._random.gauss())
        if self._samples:
            drawn = self._random.choices(self._law, [float(mass) for _, _, mass in self._law], k=self._samples)
            return self._mean(query, [(x, y, Fraction(1, self._samples)) for x, y, _ in drawn])
        if self._null is None:
            return mean
        slack = self.tolerance
        if self.kind == "VSTAT":  # The root is rounded down, which keeps the answer allowed.
            slack *= max(slack, Fraction(math.isqrt(int(mean * (1 - mean) * 4**64)), 2**64))
        return min(max(self._mean(query, self._null), mean - slack), mean + slack)

    def _mean(self, query: Callable[..., Number], law: _Law) -> Fraction:
        least, mean = 0 if self.kind == "VSTAT" else -1, Fraction(0)
        for x, y, mass in law:
            value = exact(query(x) if self.kind == "CSQ" else query(x, y), "the query's value")
            if not least <= value <= 1:
                raise InputError(f"a {self.kind} query takes values in [{least}, 1], but gave {value} at x = {x}")
            mean += mass * value * (y if self.kind == "CSQ" else 1)
        return mean


_Law = list[tuple[Any, Fraction, Fraction]]  # Each x with its label and its mass.


def _law(examples: Iterable[tuple[Any, Number]], masses: Iterable[Number] | None) -> _Law:
    listed = list(examples)
    if not listed:
        raise InputError("an oracle needs at least one example")
    weights = distribution(masses, len(listed), "masses")
    return [(x, exact(y, "a label"), mass) for (x, y), mass in zip(listed, weights, strict=True)]


def _unlabelled(law: _Law) -> _Law:
    labels: dict[Fraction, Fraction] = {}
    for _, y, mass in law:
        labels[y] = labels.get(y, 0) + mass
    return [(x, y, mass * chance) for x, _, mass in law for y, chance in labels.items()]
