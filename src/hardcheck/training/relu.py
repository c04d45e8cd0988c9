"""Exact fit of real labels by one hidden layer of ReLUs: Gauss-Newton from many starts, beside a complete search."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import count, pairwise

import highspy
import numpy as np

from hardcheck.kernel.evidence import Json
from hardcheck.problems.data import DataSet
from hardcheck.problems.networks import Network

from .pacing import Deadline, Search, after
from .patterns import Farkas, Regression
from .points import Floats
from .separation import INFINITY, new_lp

_NEAR = 1e-7
_STEPS, _MAX_UNKNOWNS = 40, 600
# A tree in preorder, and the states that its leaves rest on, besides its own splits.
_Refuted = tuple[list[Json], Mapping[int, bool]]


def fit_relu(data: DataSet, units: int, deadline: Deadline) -> Network | list[Json]:
    """A network that fits, or a tree for each number of units that may be added rather than subtracted."""
    if not data.rows:
        return Network.two_layers([([0] * data.dimension, 0)], ([0], 0), "relu")
    problem = Regression(data)
    if len(set(map(tuple, problem.inputs.tolist()))) < len(problem.rows):
        return []  # The kernel sees for itself that a point has two labels.
    if units >= len(problem.rows) - 1:
        return _interpolate(problem)
    searches: dict[int, Search[Network | list[Json]]] = {-1: _restarts(problem, units)}
    searches |= {added: after(2000, _branch(problem, added, units)) for added in range(units + 1)}
    trees = {}
    for added, found in filter(None, deadline.interleave(searches)):
        if isinstance(found, Network):
            return found
        trees[added] = found
        if len(trees) > units:
            break
    return [trees[added] for added in range(units + 1)]


def _interpolate(problem: Regression) -> Network:
    """Along a direction that tells the points apart, each gap between two of them takes one unit."""
    width = problem.inputs.shape[1]
    directions = (np.array([base**j for j in range(width - 1)] + [0], dtype=object) for base in count())
    direction = next(d for d in directions if len(set(problem.inputs @ d)) == len(problem.rows))
    knots = sorted(zip(problem.inputs @ direction, problem.targets, strict=True))
    slopes = [Fraction(0), *(Fraction(v - u, t - s) for (s, u), (t, v) in pairwise(knots))]
    planes = [[*direction[:-1], -place] for place, _ in knots[:-1]] or [[0] * width]
    bends = [after - before for before, after in pairwise(slopes)] or slopes
    return problem.network(np.array(planes, dtype=object), bends, knots[0][1], 1)


def _restarts(problem: Regression, most: int) -> Search[Network]:
    """Damped Gauss-Newton steps on a batch of random networks. One that fits in floats is made exact."""
    random = np.random.default_rng(0)
    features, goals = problem.features, problem.goals
    rows, width = features.shape
    most = min(most, max(1, _MAX_UNKNOWNS // width))
    tried: set[bytes] = set()
    spent = 0.0
    for turn in count():
        units = most if turn % 3 < 2 else most - turn // 3 % most
        size = units * width + 1
        batch = max(1, min(8 << min(turn, 5), 100_000 // (size * (rows + size))))
        signs = random.choice([1.0, -1.0], (batch, 1, units))
        weights = random.normal(size=(batch, size)) / width**0.5
        jacobian = np.ones((batch, rows, size))
        for step in range(_STEPS + 1):
            active = features @ weights[:, :-1].reshape(batch, units, width).transpose(0, 2, 1) >= 0
            jacobian[:, :, :-1] = ((active * signs)[:, :, :, None] * features[:, None, :]).reshape(batch, rows, -1)
            residuals = goals[:, None] - jacobian @ weights[:, :, None]
            if step < _STEPS:
                damping = rows * (0.05 * 0.8**step if step < _STEPS - 8 else 1e-9) * np.eye(size)
                across = jacobian.transpose(0, 2, 1)
                weights += np.linalg.solve(across @ jacobian + damping, across @ residuals)[:, :, 0]
            work = 40 + batch * size * (rows / 100 + size * (rows + size) / 5000)
            spent += work
            # Once a fit seems unlikely, the complete search gets most of the time.
            yield work * min(0.2 + spent / 1e5, 1 if spent < 2e6 else 3) / most
        for start in np.flatnonzero(np.abs(residuals).max(axis=(1, 2)) < _NEAR).tolist():
            if (key := active[start].tobytes() + signs[start].tobytes()) not in tried:
                tried.add(key)
                if network := problem.snap(signs[start, 0].astype(int).tolist(), weights[start]):
                    return network
                yield 300 + size * (rows + size)
    raise AssertionError("there is always another start")


def _branch(problem: Regression, added: int, units: int) -> Search[Network | list[Json]]:
    found = yield from _Tree(problem, [1] * added + [-1] * (units - added)).search()
    return found if isinstance(found, Network) else found[0]


class _Tree:
    """Branches on whether a unit is active on a point. An LP relaxes h = relu(z) to h >= 0 and h >= z where it is open.

    Its variables are the weights, and then each loaded point's h. Such a point has a row h - z for each unit, and then
    its equation. Points are loaded once a solution has missed them.
    """

    def __init__(self, problem: Regression, signs: Sequence[int]) -> None:
        self._problem, self._signs, self._units = problem, signs, len(signs)
        self._size = size = self._units * problem.features.shape[1] + 1
        self._lp = new_lp()
        self._lp.addCols(size, np.zeros(size), np.full(size, -INFINITY), np.full(size, INFINITY), 0, [], [], [])
        self._places: dict[int, int] = {}
        self._case: dict[int, bool] = {}

    def search(self) -> Search[Network | _Refuted]:
        found = yield from self._examine()
        if isinstance(found, Network):
            return found
        if isinstance(found, Farkas):
            return [self._problem.leaf(found)], found.needs
        variable, first = found
        sides = {}
        for state in (first, not first):
            self._decide(variable, state)
            side = yield from self.search()
            self._decide(variable, None)
            if isinstance(side, Network) or variable not in side[1]:
                return side  # A refutation that does not rest on this split serves both of its sides.
            sides[state] = side
        needs = {**sides[True][1], **sides[False][1]}
        del needs[variable]
        point, unit = divmod(variable, self._units)
        return [self._problem.rows[point] * self._units + unit + 1, *sides[True][0], *sides[False][0]], needs

    def _examine(self) -> Search[Network | Farkas | tuple[int, bool]]:
        """A fit, a refutation of this case, or the variable to split on with its likelier state."""
        problem, units = self._problem, self._units
        while True:
            self._lp.run()
            yield 300 + 3 * len(self._places) * units
            loaded, status = np.fromiter(self._places, np.intp), self._lp.getModelStatus()
            if status == highspy.HighsModelStatus.kInfeasible and (farkas := self._farkas()):
                return farkas
            if status != highspy.HighsModelStatus.kOptimal:
                break
            solution = np.array(self._lp.getSolution().col_value)
            sums = problem.features @ solution[: self._size - 1].reshape(units, -1).T
            gaps = solution[self._size :].reshape(-1, units) - np.maximum(sums[loaded], 0)
            misses = np.abs(np.maximum(sums, 0) @ self._signs + solution[self._size - 1] - problem.goals)
            if misses.max() < _NEAR:
                found = yield from problem.solve(self._signs, dict(enumerate((sums >= 0).tolist())))
                if isinstance(found, Farkas):
                    break
                return found[0]
            waiting = (
                np.where(np.isin(np.arange(len(misses)), loaded), 0, misses) if len(loaded) < len(misses) else None
            )
            if waiting is not None and waiting.max() > _NEAR and (len(loaded) < 4 * self._size or gaps.max() < _NEAR):
                self._load(int(waiting.argmax()))
                continue
            place, unit = divmod(int(gaps.argmax()), units)
            if (variable := int(loaded[place]) * units + unit) in self._case:
                break
            return variable, bool(sums[loaded[place], unit] > 0)
        return (yield from self._examine_exactly())

    def _examine_exactly(self) -> Search[Network | Farkas | tuple[int, bool]]:
        """For when floats fail. It heeds only the points on which all units are decided."""
        variables = {point: range(point * self._units, (point + 1) * self._units) for point in self._places}
        decided = {p: [self._case[v] for v in own] for p, own in variables.items() if all(v in self._case for v in own)}
        found = yield from self._problem.solve(self._signs, decided)
        if isinstance(found, Farkas):
            return found
        network, missed = found
        if not len(missed):
            return network
        point = max(missed.tolist(), key=lambda point: sum(v in self._case for v in variables.get(point, ())))
        if point not in self._places:
            self._load(point)
        return next(v for v in count(point * self._units) if v not in self._case), True

    def _farkas(self) -> Farkas | None:
        _, exists, ray = self._lp.getDualRay()
        table: Floats = np.array(ray).reshape(-1, self._units + 1)
        if not exists or not table[:, -1].any():
            return None
        found = self._problem.confirm(self._signs, np.fromiter(self._places, np.intp), -table[:, -1], table[:, :-1])
        return found if found and found.needs.items() <= self._case.items() else None

    def _load(self, point: int) -> None:
        units, features = self._units, self._problem.features[point]
        first, goal = self._size + len(self._places) * units, self._problem.goals[point]
        self._places[point] = len(self._places)
        self._lp.addCols(units, np.ones(units), np.zeros(units), np.full(units, INFINITY), 0, [], [], [])
        for unit in range(units):
            columns = [*range(unit * len(features), (unit + 1) * len(features)), first + unit]
            self._lp.addRow(0.0, INFINITY, len(columns), columns, [*-features, 1.0])
        self._lp.addRow(goal, goal, units + 1, [self._size - 1, *range(first, first + units)], [1.0, *self._signs])

    def _decide(self, variable: int, state: bool | None) -> None:
        point, unit = divmod(variable, self._units)
        place = self._places[point]
        self._lp.changeRowBounds(place * (self._units + 1) + unit, 0.0, 0.0 if state else INFINITY)
        self._lp.changeColBounds(self._size + place * self._units + unit, 0.0, 0.0 if state is False else INFINITY)
        if state is None:
            del self._case[variable]
        else:
            self._case[variable] = state
