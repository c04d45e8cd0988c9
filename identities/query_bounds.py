"""The dimensions behind the bounds on statistical queries, on generated finite classes, and a near miss."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, product
from random import Random
from typing import Any

from hardcheck import Claim

Rows = list[list[int]]
Found = dict[str, object] | None


def correlation(left: Sequence[int], right: Sequence[int]) -> Fraction:
    return Fraction(sum(a * b for a, b in zip(left, right, strict=True)), len(left))


def sign_classes() -> Iterator[Rows]:
    """The parities on 1 to 3 bits, and then generated classes of signs on 8 points."""
    for d in (1, 2, 3):
        yield [[(-1) ** (s & x).bit_count() for x in range(2**d)] for s in range(2**d)]
    random = Random(0)
    for _ in range(20):
        yield [random.choices((1, -1), k=8) for _ in range(random.randint(2, 6))]


def subsets(rows: Rows) -> Iterator[tuple[list[int], ...]]:
    return (subset for size in range(1, len(rows) + 1) for subset in combinations(rows, size))


def largest_correlation(rows: Sequence[list[int]]) -> Fraction:
    return max((abs(correlation(*pair)) for pair in combinations(rows, 2)), default=Fraction(0))


def finite_class(rows: Rows) -> Any:
    from hardcheck.bounds import FiniteClass

    return FiniteClass(rows)


def dimensions_differ() -> Found:
    """Against random labels, the correlation of two likelihood ratios is that of the two targets."""
    for rows, level in product(sign_classes(), (Fraction(3, 10), Fraction(1, 2))):
        sq = max(len(s) for s in subsets(rows) if largest_correlation(s) <= Fraction(1, len(s)))
        sdc = max(len(s) for s in subsets(rows) if largest_correlation(s) <= level)
        bad = max(
            len(s) for s in subsets(rows) if sum(abs(correlation(f, g)) for f in s for g in s) > level * len(s) ** 2
        )
        members = finite_class(rows)
        problem = members.against_random_labels()
        if (members.sq_dimension(), problem.sdc(level, 1), problem.sda(level)) != (sq, sdc, Fraction(len(rows), bad)):
            return {"targets": rows, "level": level}
    return None


def adaptive_queries_overfit() -> Found:
    """The first answer spells out the sample in base n + 1, and the second query is that sample's indicator."""
    from flint import arb

    tau, delta, random = Fraction(1, 2), Fraction(1, 2), Random(0)
    n = int((8 * arb(8).log()).ceil().unique_fmpz())  # 2 log(2q/delta) / tau^2 for q = 2
    domain = range(1, 4 * n + 1)
    sample = random.choices(domain, k=n)
    digits = n * sum(Fraction(1, n * (n + 1) ** x) for x in sample)
    seen = {x for x in domain if int(digits * (n + 1) ** x) % (n + 1)}
    gap = Fraction(sum(x in seen for x in sample), n) - Fraction(len(seen), len(domain))
    # The gap is at least 3/4 whatever the sample, since at most n of the 4n points are seen.
    return {"tolerance": tau, "delta": delta, "n": n, "points": len(domain), "gap": gap} if gap > tau else None


bound = partial(Claim, kind="bound")
_CLASSES = "the parities on up to 3 bits, and 20 generated classes of up to 6 sign functions on 8 points"

CLAIMS = [
    bound(
        "statistical-dimensions",
        "the SQ dimension, the SDC and the SDA equal the values found by looking at every subset",
        scope=_CLASSES,
        search=dimensions_differ,
    ),
    bound(
        "adaptive-queries-share-a-sample",
        "one sample of size 2 log(2q/delta)/tau^2 answers q adaptive queries within tau, with probability 1 - delta",
        scope="two queries, tau = delta = 1/2",
        search=adaptive_queries_overfit,
        expect="refuted",
    ),
]
