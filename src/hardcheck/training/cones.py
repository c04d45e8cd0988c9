"""The fewest errors of one halfspace in few dimensions, by branch and bound over cones of weights.

Rays are exact. Their values on the points are floats, worked out again in integers where they are near 0, so that
every sign is right.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count, product
from math import gcd
from operator import mul
from typing import NamedTuple

import numpy as np

from hardcheck.kernel.evidence import MAX_DIGITS, Json
from hardcheck.kernel.learning.cones import conflict, signed_points
from hardcheck.kernel.learning.data import whole
from hardcheck.problems.data import DataSet, stored

from .isotropy import isotropic_basis, unit_rows
from .pacing import Search
from .points import Floats, Indices

_NEAR_ZERO = 1e-9
# Pairs are sought within blocks of this many points, since that work grows as the square.
_BLOCK = 400
_SHORT = 2**200
# The search gives up before a number in its proof can pass the kernel's limit.
_MAX_BITS = 3 * MAX_DIGITS


class _Ray(NamedTuple):
    coordinates: list[int]
    length: int
    unit: list[float]


def _ray(coordinates: list[int]) -> _Ray:
    common = gcd(*coordinates)
    length = sum(map(abs, coordinates))
    return _Ray([value // common for value in coordinates], length // common, [value / length for value in coordinates])


@dataclass(slots=True)
class _Node:
    """What a certificate needs of a cone. `pairs` prove `bound`, unless an ancestor's do."""

    bound: int
    pairs: Indices | tuple[()] = ()
    split: tuple[tuple[int, int, int, int], _Node, _Node] | None = None


class _Cone(NamedTuple):
    """`points` are those that the cone leaves undecided, and `errors` the cost of those that it gets wrong."""

    node: _Node
    rays: list[_Ray]
    points: Indices
    errors: int
    # Whether the last split decided no point.
    stalled: bool


class Cones:
    """A lower bound, and weights for `offer` (the bias first, for the points as integers) whenever they are better."""

    def __init__(self, data: DataSet, offer: Callable[[list[int]], None]) -> None:
        self._data, self._offer = data, offer
        self._roots: list[_Node] = []
        self._open: list[tuple[int, int, _Cone]] = []
        self._serial = count()
        self._work = 0.0
        self.bound = 0

    def grow(self, best: Callable[[], int]) -> Search[None]:
        self._best = best
        signed, sure = signed_points(whole(self._data.scaled()))
        points = np.array(list(signed), dtype=object).reshape(len(signed), self._data.dimension + 1)
        self._basis = isotropic_basis(points)
        exact = points @ self._basis.T
        used = (exact != 0).any(axis=0)
        self._axes, self._exact = self._basis[used], exact[:, used].tolist()
        floats, self._scales = unit_rows(exact[:, used])
        self._floats, self._costs = floats.T.copy(), np.array(list(signed.values()), dtype=np.intp)
        rank, everyone = len(self._axes), np.arange(len(signed))
        room = _MAX_BITS - max([*self._scales, int(np.abs(self._basis).max())]).bit_length()
        if room < 0:
            return
        if not rank:
            self._roots, self.bound = [_Node(sure)], sure
            return
        for signs in product((1, -1), repeat=rank):
            rays = [_ray([sign * (j == k) for j in range(rank)]) for k, sign in enumerate(signs)]
            cone = _Cone(_Node(sure), rays, everyone, sure, False)
            self._roots.append(self._visit(cone, self._values(rays, everyone)))
            yield self._take_work()
        while self._open and self._open[0][0] < best():
            self.bound = self._open[0][0]
            cone = heapq.heappop(self._open)[2]
            if max(ray.length for ray in cone.rays).bit_length() > room:
                return
            self._split(cone)
            yield self._take_work()
        self.bound = best()

    def _take_work(self) -> float:
        work, self._work = self._work, 0.0
        return work

    def _value(self, ray: _Ray, point: int) -> int:
        value: int = sum(map(mul, ray.coordinates, self._exact[point]))
        return value

    def _values(self, rays: Sequence[_Ray], points: Indices) -> Floats:
        """A row for each ray, and a column for each point."""
        values: Floats = np.array([ray.unit for ray in rays]) @ self._floats.take(points, axis=1)
        lines, places = (np.abs(values) < _NEAR_ZERO).nonzero()
        for line, place, point in zip(lines.tolist(), places.tolist(), points[places].tolist(), strict=True):
            exact = self._value(rays[line], point)
            size = exact and max(abs(exact) / (rays[line].length * self._scales[point]), 1e-300)
            values[line, place] = size if exact > 0 else -size
        self._work += 10 + len(lines)
        return values

    def _visit(self, cone: _Cone, values: Floats) -> _Node:
        """Bound a cone, try the weights at its centre, and keep it if it may still hold better ones."""
        node, rays, points, errors, _ = cone
        self._work += 20 + len(points) / 20
        possible, costs = values.max(axis=0) > 0, self._costs.take(points)
        errors += int(costs @ ~possible)
        node.bound = max(node.bound, errors)
        if errors >= self._best():
            return node
        undecided = possible & (values.min(axis=0) < 0)
        values, costs, kept = values.compress(undecided, axis=1), costs[undecided], points[undecided]
        if errors + costs @ (values.sum(axis=0) <= 1e-6 * values.max(axis=0)) < self._best():
            self._offer_centre(rays)
        if 0 < 2 * (self._best() - errors) <= costs.sum():
            pairs, worth = self._match(rays, kept, values, self._best() - errors)
            if errors + worth > node.bound:
                node.bound, node.pairs = errors + worth, np.array(pairs, dtype=np.int32)
        if node.bound < self._best():
            cone = _Cone(node, rays, kept, errors, len(kept) == len(points))
            heapq.heappush(self._open, (node.bound, -next(self._serial), cone))
        return node

    def _offer_centre(self, rays: Sequence[_Ray]) -> None:
        longest = max(ray.length for ray in rays) << 40
        centre = sum(np.array(ray.coordinates, dtype=object) * (longest // ray.length) for ray in rays)
        self._offer((centre @ self._axes).tolist())

    def _match(self, rays: Sequence[_Ray], points: Indices, values: Floats, needed: int) -> tuple[list[int], int]:
        """A greedy matching of points that conflict, the most particular first, and what it is worth."""
        pairs: list[int] = []
        worth = 0
        for block in _blocks(values):
            ratios = _ratios(values[:, block])
            linked = ratios <= 1 + 1e-4
            degrees = linked.sum(axis=1)
            order = degrees.argsort(kind="stable")[np.count_nonzero(degrees == 0) :]
            packed = np.packbits(linked.take(order, axis=0).take(order, axis=1), axis=1, bitorder="little")
            members, ties = points[block][order].tolist(), (ratios > 1 - 1e-4) & linked
            unpaid, free, any_tie = self._costs[members].tolist(), (1 << len(order)) - 1, ties.any()
            self._work += 30 + ratios.size * len(rays) / 1000 + len(order) / 2
            for a, first in enumerate(members):
                partners = unpaid[a] and int.from_bytes(packed[a], "little") & free
                while partners and unpaid[a]:
                    b = (lowest := partners & -partners).bit_length() - 1
                    partners ^= lowest
                    if any_tie and ties[order[a], order[b]] and not self._conflict(rays, first, members[b]):
                        continue
                    share = min(unpaid[a], unpaid[b])
                    unpaid[a], unpaid[b], worth = unpaid[a] - share, unpaid[b] - share, worth + share
                    free ^= 0 if unpaid[b] else lowest
                    pairs += first, members[b]
                    if worth >= needed:
                        return pairs, worth
                free &= ~(1 << a)
        return pairs, worth

    def _conflict(self, rays: Sequence[_Ray], first: int, second: int) -> bool:
        return conflict([(self._value(ray, first), self._value(ray, second)) for ray in rays])

    def _split(self, cone: _Cone) -> None:
        """Split the edge that most planes cross, at the median crossing.

        A stalled cone is split exactly on the plane that crosses the fewest edges. That is why the search ends.
        """
        node, rays, points, _, stalled = cone
        values, costs = self._values(rays, points), self._costs.take(points)
        above, below = values > 0, values < 0
        crossings = (above * costs.astype(float)) @ below.T
        crossings += crossings.T
        if stalled:
            place = int((above.sum(axis=0) * below.sum(axis=0)).argmin())
            crossings *= np.outer(above[:, place], below[:, place])
        i, j = sorted(divmod(int(crossings.argmax()), len(rays)))
        if not stalled:
            places = (above[i] & below[j] | below[i] & above[j]).nonzero()[0]
            shares = values[i, places] / (values[i, places] - values[j, places])
            place = places[shares.argsort()[len(places) // 2]]
        p, q = abs(self._value(rays[j], points[place])), abs(self._value(rays[i], points[place]))
        if not stalled and (spare := min(p, q).bit_length() - 6) > 0 and p // gcd(p, q) > _SHORT:
            # An exact crossing doubles the digits of a ray, and only pays where many planes meet.
            p, q = p >> spare, q >> spare
        p, q = p // gcd(p, q), q // gcd(p, q)
        middle = _ray([p * u + q * v for u, v in zip(rays[i].coordinates, rays[j].coordinates, strict=True)])
        on_middle, children = self._values([middle], points), []
        for k in (i, j):
            own = values.copy()
            own[k] = on_middle
            child = _Cone(_Node(node.bound), [*rays[:k], middle, *rays[k + 1 :]], *cone[2:])
            children.append(self._visit(child, own))
        node.split = (i + 1, j + 1, p, q), children[0], children[1]
        self._work += 30

    def proof(self, bound: int) -> Json:
        """The top of the tree, down to the cones that reach `bound`."""
        tree: list[Json] = []
        pending = self._roots[::-1]
        while pending:
            node = pending.pop()
            if node.split and node.bound < bound:
                split, first, second = node.split
                tree.append(stored(split))
                pending += [second, first]
            else:
                tree.append({"pairs": np.add(node.pairs, 1).tolist()})
        basis = [stored(vector[:size]) for size, vector in enumerate(self._basis.tolist(), 1)]
        return {"basis": basis, "cones": tree}


def _blocks(values: Floats) -> list[Indices | slice]:
    """Groups of points whose planes cut the cone alike, whichever way they face."""
    if values.shape[1] <= _BLOCK:
        return [slice(None)]
    shapes = values * np.sign(values[0] + 1e-300) / np.abs(values).max(axis=0)
    blocks = [np.arange(values.shape[1])]
    while len(blocks[0]) > _BLOCK:
        ordered = (block[shapes[shapes[:, block].var(axis=1).argmax(), block].argsort()] for block in blocks)
        blocks = [half for block in ordered for half in np.array_split(block, 2)]
    return list(blocks)


def _ratios(values: Floats) -> Floats:
    """For points a and b, the least t with a + t b <= 0 wherever a > 0, over the greatest that b allows.

    They conflict if that is at most 1. What is too small for single precision is rounded against a conflict.
    """
    scaled = values / np.maximum(np.abs(values).max(axis=0), 1e-200)
    heights = np.where(values > 0, np.maximum(scaled, 1e-6), 0).astype(np.float32)
    slopes = np.where(scaled < -1e-6, -1 / np.minimum(scaled, -1e-6), 1e18).astype(np.float32)
    least = heights[0][:, None] * slopes[0]
    for height, slope in zip(heights[1:], slopes[1:], strict=True):
        np.maximum(least, height[:, None] * slope, out=least)
    ratios: Floats = least * least.T
    return ratios
