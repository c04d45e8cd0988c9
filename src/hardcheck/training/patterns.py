"""One hidden layer of ReLUs, once it is known which units are active on which points: a linear problem, in integers.

A network is c + sum s_k relu(z_k), with s_k = 1 or -1. Variable p K + k says that z_k >= 0 on point p.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, gcd, lcm

import numpy as np
from flint import fmpz_mat

from hardcheck.exact.simplex import Simplex
from hardcheck.kernel.evidence import Json
from hardcheck.kernel.learning.data import number
from hardcheck.problems.data import DataSet, stored
from hardcheck.problems.networks import Network

from .pacing import Search
from .points import Exact, Floats, Indices, Points, echelon

_ZERO = 1e-9


@dataclass(frozen=True)
class Farkas:
    """The weights and slopes of a leaf, and the states of the variables that they rest on."""

    points: Sequence[int]
    weights: Sequence[int]
    slopes: Sequence[Sequence[int]]
    needs: Mapping[int, bool]


def _farkas(
    points: Sequence[int], weights: Sequence[int], slopes: Sequence[Sequence[int]], signs: Sequence[int]
) -> Farkas:
    common = gcd(*weights, *(slope for unit in slopes for slope in unit))
    needs = {}
    for unit, sign in enumerate(signs):
        for point, weight, slope in zip(points, weights, slopes[unit], strict=True):
            if slope < 0 or slope > sign * weight:
                # A slope that is out of range on both sides is allowed in neither state.
                needs[point * len(signs) + unit if not sign * weight < slope < 0 else -1] = slope < 0
    return Farkas(
        points, [w // common for w in weights], [[slope // common for slope in unit] for unit in slopes], needs
    )


class Regression:
    """The distinct examples as integers: `inputs`, centred and with a constant, and `targets`. Both in floats too."""

    def __init__(self, data: DataSet) -> None:
        points = Points(data)
        self.rows, self._denominator = points.rows, points.denominator
        labels = [data.labels[row] for row in self.rows]
        self._scale = lcm(*{label.denominator for label in labels})
        self.targets = np.array([int(label * self._scale) for label in labels], dtype=object)
        cells = points.matrix.astype(object)
        self._centre = cells.sum(axis=0) // len(cells)
        self.inputs = np.column_stack([cells - self._centre, np.ones(len(cells), dtype=object)])
        self._level = self.targets.sum() // len(cells)
        standard, self._sizes = _standard(np.column_stack([self.inputs, self.targets - self._level]))
        self.features, self.goals = standard[:, :-1].copy(), standard[:, -1].copy()

    def network(self, planes: Exact, outputs: Sequence[int | Fraction], offset: int, divisor: int) -> Network:
        """The network that gives (offset + sum of outputs_k relu(planes_k . inputs)) / divisor for the targets."""
        hidden, factors = [], []
        for (*weights, bias), output in zip(planes.tolist(), outputs, strict=True):
            plane = [
                *(weight * self._denominator for weight in weights),
                bias - int(self._centre @ np.array(weights, dtype=object)),
            ]
            common = gcd(*plane) or 1
            hidden.append(([weight // common for weight in plane[:-1]], plane[-1] // common))
            factors.append(number(Fraction(output * common, divisor * self._scale)))
        return Network.two_layers(hidden, (factors, number(Fraction(offset, divisor * self._scale))), "relu")

    def snap(self, signs: Sequence[int], weights: Floats) -> Network | None:
        """An exact fit near weights that fit in floats. Those that their pattern's equations leave free are rounded."""
        width = self.inputs.shape[1]
        active = self.features @ weights[:-1].reshape(-1, width).T >= 0
        blocks = ((active * signs)[:, :, None] * self.inputs[:, None, :]).reshape(len(active), -1)
        equations = fmpz_mat(np.column_stack([blocks, self.inputs[:, -1], -self.targets]).tolist())
        reduced, pivots, denominator = echelon(equations)
        if len(weights) in pivots:
            return None
        sizes = [*self._sizes[:-1] * len(signs), Fraction(1)]
        exact = [
            Fraction(weight) * self._sizes[-1] / size for weight, size in zip(weights.tolist(), sizes, strict=True)
        ]
        for bits in (4, 12, 32):
            divisor = ceil(2**bits * max(sizes) / self._sizes[-1])
            free = np.array([round(v * divisor) for v in (*exact[:-1], exact[-1] + self._level, 1)], dtype=object)
            free[pivots] = 0
            solution = free * denominator
            solution[pivots] = -reduced @ free
            if not len(self._missed(signs, solution.tolist())):
                return self.network(solution[:-2].reshape(-1, width), signs, *solution[-2:])
        return None

    def solve(
        self, signs: Sequence[int], pattern: Mapping[int, Sequence[bool]]
    ) -> Search[Farkas | tuple[Network, Indices]]:
        """Why no network fits the pattern's points with those units active; or one that fits them, and its misses."""
        width = self.inputs.shape[1]
        size = len(signs) * width + 2
        simplex, chosen, columns = Simplex(size), list[int](), list[list[int]]()
        missed = np.array(list(pattern), dtype=np.intp)
        while new := [point for point in missed.tolist() if point in pattern][:size]:
            chosen += new
            columns += [column for point in new for column in self._columns(point, signs, pattern[point])]
            for _ in simplex.pivots(columns):
                yield 50 + size * (size + len(columns)) * (1 + size / 20) / 20
            if (solution := simplex.solution()) is not None:
                table = np.array([solution.get(k, 0) for k in range(len(columns))], dtype=object).reshape(
                    len(chosen), -1
                )
                used = (table != 0).any(axis=1)
                points, table = np.array(chosen)[used].tolist(), table[used]
                weights, active = table[:, 0] - table[:, 1], np.array([pattern[point] for point in points])
                slopes = np.where(active, np.outer(weights, signs) - table[:, 2:], table[:, 2:])
                return _farkas(points, weights.tolist(), slopes.T.tolist(), signs)
            missed = self._missed(signs, simplex.duals())
        *weights, offset, divisor = duals = simplex.duals() if chosen else [0] * (size - 1) + [1]
        planes = np.array(weights, dtype=object).reshape(len(signs), width)
        return self.network(planes, signs, offset, divisor), self._missed(signs, duals)

    def _columns(self, point: int, signs: Sequence[int], active: Sequence[bool]) -> Iterator[list[int]]:
        """The point's equation, both ways, and then an inequality for each unit."""
        cells = self.inputs[point].tolist()
        equation = [sign * on * cell for sign, on in zip(signs, active, strict=True) for cell in cells]
        yield (equation := [*equation, 1, -self.targets[point]])
        yield [-cell for cell in equation]
        for unit, on in enumerate(active):
            before, after = unit * len(cells), (len(signs) - unit - 1) * len(cells) + 2
            yield [0] * before + [-cell if on else cell for cell in cells] + [0] * after

    def _missed(self, signs: Sequence[int], solution: Sequence[int]) -> Indices:
        *weights, offset, divisor = solution
        sums = self.inputs @ np.array(weights, dtype=object).reshape(len(signs), -1).T
        return np.flatnonzero(np.maximum(sums, 0) @ np.array(signs, dtype=object) + offset != divisor * self.targets)

    def confirm(self, signs: Sequence[int], points: Indices, weights: Floats, slopes: Floats) -> Farkas | None:
        """Exact multipliers with the zeros and ties of these. `slopes` has a row for each point."""
        tolerance = _ZERO * np.abs(weights).max()
        weighed, sloped = np.abs(weights) > tolerance, np.abs(slopes) > tolerance
        used = weighed | sloped.any(axis=1)
        points, weights, slopes, weighed, sloped = (
            points[used],
            weights[used],
            slopes[used],
            weighed[used],
            sloped[used],
        )
        tied = sloped & (np.abs(slopes - np.outer(weights, signs)) <= tolerance)
        free = sloped & ~tied
        # Each unknown is a weight or a free slope. `effect` is what it adds to each unit's slope at its point.
        places, units = free.nonzero()
        owners = np.concatenate([np.flatnonzero(weighed), places])
        effect = np.vstack([tied[weighed] * signs, np.eye(len(signs), dtype=int)[units]])
        is_weight = np.arange(len(owners)) < weighed.sum()
        blocks = (effect[:, :, None] * self.inputs[points[owners], None, :]).reshape(len(owners), -1)
        kernel, nullity = fmpz_mat([*blocks.T.tolist(), is_weight.astype(int).tolist()]).nullspace()
        if nullity != 1:
            return None
        values = np.array([int(kernel[place, 0]) for place in range(len(owners))], dtype=object)
        total = (values * is_weight) @ self.targets[points[owners]]
        if not total:
            return None
        values *= -1 if total > 0 else 1
        exact = np.zeros((len(points), len(signs) + 1), dtype=object)
        np.add.at(exact, owners, np.column_stack([is_weight.astype(int), effect]) * values[:, None])
        weight, *rest = exact.T.tolist()
        return _farkas(points.tolist(), weight, rest, signs)

    def leaf(self, farkas: Farkas) -> Json:
        rows = [self.rows[point] + 1 for point in farkas.points]
        return {"rows": rows, "weights": stored(farkas.weights), "slopes": list(map(stored, farkas.slopes))}


def _standard(values: Exact) -> tuple[Floats, list[Fraction]]:
    """Each column of integers over about its root mean square, and those divisors."""
    tops = np.abs(values).max(axis=0, initial=1)
    scaled = (values / tops).astype(float)
    spreads = np.maximum(np.sqrt((scaled**2).mean(axis=0)), 1e-3)
    return scaled / spreads, [top * Fraction(spread) for top, spread in zip(tops, spreads.tolist(), strict=True)]
