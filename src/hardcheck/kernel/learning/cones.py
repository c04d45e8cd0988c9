"""Checks a lower bound on the errors of one halfspace: a tree of cones that covers all weights.

With the bias raised a little, weights w get a row right iff w.a > 0, where a = y (1, x). A cone is the nonnegative
combinations of its rays. Splitting it at a new ray between two of them gives two cones that cover it.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product
from math import gcd
from operator import mul, neg

from ..evidence import Json, require
from .data import Data, integers, listed, numbers

# A ray's coordinates in the basis, its value on each point that may still matter, and the points where that is above 0.
Ray = tuple[list[int], dict[int, int], set[int]]


def _ray(coordinates: list[int], values: dict[int, int]) -> Ray:
    return coordinates, values, {point for point, value in values.items() if value > 0}


def signed_points(data: Data) -> tuple[Counter[tuple[int, ...]], int]:
    """Each a of data in integers, and its copies. Of a and -a one is wrong: they cancel, and count as sure errors."""
    examples = zip((dict(row.items()) for row in data.rows), map(int, data.labels), strict=True)
    points = Counter((y, *(y * int(x.get(j, 0)) for j in range(data.dimension))) for x, y in examples)
    points -= Counter({tuple(map(neg, point)): count for point, count in points.items()})
    return points, (len(data.rows) - points.total()) // 2


def conflict(values: Sequence[tuple[int, int]]) -> bool:
    """From two points' values on each ray: whether some p a + q b, with p > 0 and q >= 0, is at most 0 on the cone."""
    p, q = 1, 0
    for a, b in values:
        p, q = (-b, a) if p * a + q * b > 0 else (p, q)
    return p > 0 and q >= 0 and all(p * a + q * b <= 0 for a, b in values)


def check_cones(data: Data, proof: Json, bound: int) -> None:
    """The tree holds each orthant of the basis in turn, in preorder. Axes that are 0 on all points are left out."""
    basis = [integers(numbers(vector)) for vector in listed(proof["basis"])]
    triangular = all(len(vector) == size and vector[-1] for size, vector in enumerate(basis, 1))
    require(triangular and len(basis) == data.dimension + 1, "the basis is not triangular with a nonzero diagonal")
    points, sure = signed_points(data)
    costs, nodes = dict(enumerate(points.values(), 1)), iter(listed(proof["cones"]))
    axes = [axis for axis in ([sum(map(mul, vector, point)) for point in points] for vector in basis) if any(axis)]
    halves = [
        [_ray([s * (j == k) for j in range(len(axes))], {n: s * v for n, v in enumerate(axis, 1)}) for s in (1, -1)]
        for k, axis in enumerate(axes)
    ]
    for cones in ([(list(orthant), set(costs), sure)] for orthant in product(*halves)):
        while cones:
            rays, left, errors = cones.pop()
            wrong = left.difference(*(right for _, _, right in rays))
            left, errors = left - wrong, errors + sum(map(costs.__getitem__, wrong))
            require((node := next(nodes, None)) is not None, "the tree leaves a cone open")
            if isinstance(node, Mapping):
                # One point of each pair is wrong, so it is worth the smaller of the costs that the two have left.
                unpaid, members = {point: costs[point] for point in left}, integers(node["pairs"])
                for m, n in zip(members[::2], members[1::2], strict=True):
                    require(conflict([(values[m], values[n]) for _, values, _ in rays]), "a pair does not conflict")
                    share = min(unpaid[m], unpaid[n])
                    unpaid[m], unpaid[n], errors = unpaid[m] - share, unpaid[n] - share, errors + share
                require(errors >= bound, "a cone falls short")
                continue
            i, j, p, q = integers(numbers(node))
            require(0 < i < j <= len(rays) and min(p, q) > 0, "a split needs two rays, and positive multipliers")
            left -= left.intersection(*(right for _, _, right in rays))
            (first, a, _), (second, b, _) = rays[i - 1], rays[j - 1]
            common = gcd(*(between := [p * u + q * v for u, v in zip(first, second, strict=True)]))
            middle = _ray([u // common for u in between], {n: (p * a[n] + q * b[n]) // common for n in left})
            cones += [([*rays[: k - 1], middle, *rays[k:]], left, errors) for k in (j, i)]
    require(next(nodes, None) is None, "the tree goes on after its last cone")
