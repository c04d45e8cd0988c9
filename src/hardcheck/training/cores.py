"""Finds cores: sets of points of which every hypothesis gets one wrong. Those that a fractional cover misses matter."""

from collections.abc import Callable, Collection
from typing import Generic, Protocol, TypeVar

import numpy as np

from hardcheck.kernel.evidence import Json

from .pacing import Deadline, Search
from .points import Floats, Mask

Core = frozenset[int]
H = TypeVar("H")
H_co = TypeVar("H_co", covariant=True)
NEAR = 1e-6


class CoreFinder(Protocol):
    def missed(self, blame: Floats) -> Search[list[Core]]:
        """Cores whose blame adds up to less than 1. If none is found, the blameless points have been fitted."""

    def refutation(self, core: Core) -> Json: ...


class SubsetSearch(Protocol[H_co]):
    def fit(self, wanted: Mask) -> Search[H_co | None]:
        """A hypothesis that gets the wanted points right, or None if there is none."""

    def core(self, cost: Floats) -> Search[list[int]]:
        """After `fit` has failed: wanted points that cannot all be right, and cost little."""

    def refutation(self, deadline: Deadline, within: Collection[int]) -> Json: ...


class SubsetCores(Generic[H]):
    """A core is a set of points on which an exact search fails."""

    def __init__(self, search: SubsetSearch[H], offer: Callable[[H], None]) -> None:
        self._search = search
        self._offer = offer
        self._refutations: dict[Core, Json] = {}
        self._random = np.random.default_rng(0)

    def missed(self, blame: Floats) -> Search[list[Core]]:
        """Try to fit the least blamed points. After each core, drop half of it and try again."""
        found: list[Core] = []
        for level in (NEAR, 0.2, 0.4):
            wanted = blame < level
            while (hypothesis := (yield from self._search.fit(wanted))) is None:
                core = yield from self._search.core(blame)
                if blame[core].sum() > 1 - NEAR:
                    return found
                found.append(frozenset(core))
                wanted[self._random.choice(core, (len(core) + 1) // 2, replace=False)] = False
            self._offer(hypothesis)
            if found:
                break
        return found

    def refutation(self, core: Core) -> Json:
        if core not in self._refutations:
            self._refutations[core] = self._search.refutation(Deadline(), core)
        return self._refutations[core]
