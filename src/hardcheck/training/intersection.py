"""The complete search for an intersection of K halfspaces: SAT shares the outer points, and LPs find circuits."""

from collections.abc import Collection, Sequence

import numpy as np

from hardcheck.kernel.evidence import Json
from hardcheck.problems.data import stored

from .pacing import Deadline, Search
from .points import Circuit, Floats, Mask, Plane
from .separation import Cut, Geometry, Separator
from .sharing import Sharing, leading_rows, refute


class IntersectionSearch:
    """Looks for K planes with the class `inside` in their intersection. With `switched`, on any subset of points."""

    def __init__(self, geometry: Geometry, planes: int, inside: int, switched: bool = False) -> None:
        self.geometry = geometry
        self.planes = planes
        self.inside = inside
        self._inner = geometry.points.labels == inside
        # One plane for each outer point is as good as any number.
        useful = max(1, min(planes, int((~self._inner).sum())))
        self._sharing = Sharing(useful, switched)
        self._separators: dict[int, Separator] = {}
        self._circuits: dict[Circuit, list[int]] = {}
        for point in leading_rows(map(self._outer_points, geometry.seeds), useful):
            self._sharing.introduce(point)
        for circuit in geometry.seeds:
            self._learn(circuit)

    def fit(self, wanted: Mask) -> Search[list[Plane] | None]:
        """Exact planes that get the wanted points right, or None if there are none."""
        inner, outer, flags = wanted & self._inner, wanted & ~self._inner, wanted.tolist()
        while (shares := (yield from self._sharing.share(flags))) is not None:
            masks = {plane: _mask(share, len(wanted)) for plane, share in enumerate(shares) if share}
            if len(shares) == 1 and outer.any():
                masks = {0: outer}  # One plane has no choice, and its LP takes in the points faster.
            answers = {plane: self._separator(plane).separate(inner, mask) for plane, mask in masks.items()}
            cuts = {plane: answer for plane, answer in answers.items() if isinstance(answer, Cut)}
            if len(cuts) < len(answers):
                self._learn_from(list(answers.values()))
            elif (planes := self._extend(cuts, masks, inner, outer)) is not None:
                return planes
            yield 200 + sum(separator.take_work() for separator in self._separators.values())
        return None

    def _extend(self, cuts: dict[int, Cut], masks: dict[int, Mask], inner: Mask, outer: Mask) -> list[Plane] | None:
        """Every share is separable. Either the planes happen to cut off all outer points, or the worst one is added."""
        values = {plane: np.where(masks[plane], -np.inf, cut.values) for plane, cut in cuts.items()}
        lowest = np.min([np.full(len(outer), np.inf), *values.values()], axis=0)
        missed = np.flatnonzero(outer & (lowest >= -1e-9))
        if len(missed):
            worst = int(missed[np.argmax(lowest[missed])])
            self._sharing.introduce(worst, min(values, key=lambda plane: values[plane][worst], default=0))
            return None
        settled = [self._separator(c).settle(cut, inner, outer & (values[c] == lowest)) for c, cut in cuts.items()]
        planes = [plane for plane in settled if not isinstance(plane, Circuit)]
        self._learn_from(settled)
        return planes if len(planes) == len(settled) else None

    def core(self, cost: Floats) -> Search[list[int]]:
        """After a switched `fit` has failed: wanted points that cannot all be right."""
        return self._sharing.core(cost.tolist())

    def refutation(self, deadline: Deadline, within: Collection[int] | None = None) -> dict[str, Json]:
        """The certificate's proof that `fit` had to fail on all the points, or on a core."""
        circuits = [c for c in self._circuits if within is None or all(point in within for point in c.points)]
        rows = self.geometry.points.rows
        obstructions = [[rows[point] for point in self._circuits[circuit]] for circuit in circuits]
        found = refute(self.geometry.points.row_count, self.planes, obstructions, deadline)
        assert found is not None, "the same circuits have been refuted once already"
        kept = (circuits[index] for index in found[0])
        return {"circuits": [[[rows[p] + 1 for p in c.points], stored(c.multipliers)] for c in kept], **found[1]}

    def _separator(self, plane: int) -> Separator:
        if plane not in self._separators:
            self._separators[plane] = Separator(self.geometry, self.inside)
        return self._separators[plane]

    def _outer_points(self, circuit: Circuit) -> list[int]:
        return [point for point in circuit.points if not self._inner[point]]

    def _learn_from(self, answers: Sequence[object]) -> None:
        for answer in answers:
            if isinstance(answer, Circuit):
                self._learn(answer)

    def _learn(self, circuit: Circuit) -> None:
        if circuit not in self._circuits:
            outer = self._circuits[circuit] = self._outer_points(circuit)
            self._sharing.forbid(outer, [point for point in circuit.points if self._inner[point]])


def _mask(points: Sequence[int], count: int) -> Mask:
    mask = np.zeros(count, dtype=bool)
    mask[points] = True
    return mask
