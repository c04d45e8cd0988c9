"""The counting behind the bounds on statistical queries, on generated finite classes, with near misses."""

import math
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


def one_query_rules_out_too_many() -> Found:
    """The extreme queries are signs. Checks the bound from the alignment, and Szörényi's where it applies."""
    for rows in sign_classes():
        alignment, eps = finite_class(rows).alignment().lower, largest_correlation(rows)
        for query in product((1, -1), repeat=len(rows[0])):
            sizes = [abs(correlation(query, row)) for row in rows]
            for tau in (Fraction(1, 5), Fraction(2, 5), Fraction(7, 10), Fraction(9, 10)):
                count = sum(size > tau for size in sizes)
                if count * alignment * tau**2 > len(rows) or (eps < tau**2 and count * (tau**2 - eps) >= 1 - eps):
                    return {"targets": rows, "query": query, "tolerance": tau}
    return None


def sda_below_sdc_bound(rounded: bool) -> Found:
    """The integer-valued SDA is the largest integer D for which no subset of size N/D or more is too correlated."""
    for rows, level in product(sign_classes(), (Fraction(3, 4), Fraction(3, 10))):
        if (gamma := largest_correlation(rows)) < level:
            sda = finite_class(rows).against_random_labels().sda(level)
            sda, promised = math.ceil(sda) - 1 if rounded else sda, len(rows) * (level - gamma) / (1 - gamma)
            if sda < promised:
                return {"targets": rows, "level": level, "sda": sda, "bound": promised}
    return None


def too_few_samples(factor: int) -> Found:
    from flint import arb, fmpq

    for tau, delta in ((fmpq(1, 10), fmpq(1, 100)), (fmpq(9, 10), fmpq(9, 10)), (fmpq(1, 4), fmpq(1, 20))):
        n = int((factor * arb(2 / delta).log() / tau**2).ceil().unique_fmpz())
        failure = fmpq(sum(math.comb(n, k) for k in range(n + 1) if abs(2 * k - n) > tau * n), 2**n)
        if failure > delta:
            return {"tolerance": tau, "delta": delta, "n": n, "failure": f"about {float(failure):.4f}"}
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


GRID = [Fraction(n, 6) for n in range(6, -7, -1)]


def label_split_fails(divisor: int) -> Found:
    for plus, minus, y in product(GRID, GRID, (1, -1)):
        if (plus if y == 1 else minus) != y * (plus - minus) / 2 + (plus + minus) / divisor:
            return {"phi(1, x)": plus, "phi(-1, x)": minus, "y": y}
    return None


def threshold_misleads(thirds: int) -> Found:
    for eps, truth, answer in product(GRID[:6], GRID[6::-1], GRID):
        if abs(answer - truth) <= eps / 3 and answer >= thirds * eps / 3 and truth < eps / 3:
            return {"eps": eps, "correlation": truth, "answer": answer}
    return None


def rescaled_vstat_errs(least: int) -> Found:
    """phi = 2 psi - 1, so the error doubles. Squares are compared."""
    for t, mean in product(range(least, 30), reversed(GRID)):
        m = (mean + 1) / 2
        if (square := 4 * max(Fraction(1, t**2), m * (1 - m) / t)) > Fraction(1, t):
            return {"t": t, "mean": mean, "squared error": square}
    return None


def gaussian_noise_escapes(reduced: bool) -> Found:
    from flint import arb, fmpq

    for q, delta in product((1, 10, 1000), (fmpq(1, 4), fmpq(1, 100))):
        deviations = (2 * arb(2 * q / delta).log()).sqrt() if reduced else arb(1)
        failure = 1 - (deviations / arb(2).sqrt()).erf() ** q
        if not failure <= delta:
            return {"queries": q, "delta": delta, "failure": failure.str(6)}
    return None


def pair(name: str, miss: str, statement: str, scope: str, search: Any, *cases: tuple[str, object]) -> list[Claim]:
    """A true claim and its near miss. Each case is the text for the gap in `statement`, and the search's argument."""
    (right, holds), (wrong, fails) = cases
    return [
        bound(name, statement.format(right), scope=scope, search=partial(search, holds)),
        bound(f"{name}-{miss}", statement.format(wrong), scope=scope, search=partial(search, fails), expect="refuted"),
    ]


bound = partial(Claim, kind="bound")
_CLASSES = "the parities on up to 3 bits, and 20 generated classes of up to 6 sign functions on 8 points"
_SIXTHS = "the multiples of 1/6 in [-1, 1]"

CLAIMS = [
    bound(
        "statistical-dimensions",
        "the SQ dimension, the SDC and the SDA equal the values found by looking at every subset",
        scope=_CLASSES,
        search=dimensions_differ,
    ),
    bound(
        "targets-ruled-out-by-one-query",
        "the answer 0 rules out at most N/(alignment tau^2) targets, and fewer than (1 - eps)/(tau^2 - eps)",
        scope=f"every sign query, four tolerances, {_CLASSES}",
        search=one_query_rules_out_too_many,
    ),
    bound(
        "adaptive-queries-share-a-sample",
        "one sample of size 2 log(2q/delta)/tau^2 answers q adaptive queries within tau, with probability 1 - delta",
        scope="two queries, tau = delta = 1/2",
        search=adaptive_queries_overfit,
        expect="refuted",
    ),
    *pair(
        "sda-from-sdc",
        "as-an-integer",
        "N signs with correlations at most gamma have {} of at least N (level - gamma)/(1 - gamma)",
        _CLASSES,
        sda_below_sdc_bound,
        ("an SDA", False),
        ("an integer-valued SDA", True),
    ),
    *pair(
        "hoeffding-samples",
        "halved",
        "{}log(2/delta)/tau^2 samples estimate a mean on [-1, 1] within tau, with probability 1 - delta",
        "fair signs, at three pairs of tau and delta",
        too_few_samples,
        ("2 ", 2),
        ("", 1),
    ),
    *pair(
        "label-free-part",
        "not-halved",
        "phi(y, x) = y (phi(1, x) - phi(-1, x))/2 + (phi(1, x) + phi(-1, x)){} for y = 1 and -1",
        _SIXTHS,
        label_split_fails,
        ("/2", 2),
        ("", 1),
    ),
    *pair(
        "correlation-threshold",
        "at-the-tolerance",
        "with tolerance eps/3, an answer of at least {} shows a correlation of at least eps/3",
        _SIXTHS,
        threshold_misleads,
        ("2 eps/3", 2),
        ("eps/3", 1),
    ),
    *pair(
        "vstat-simulates-stat",
        "for-small-t",
        "for t >= {}, VSTAT(t) answers a rescaled query on [-1, 1] within 1/sqrt(t)",
        f"t < 30, and means at {_SIXTHS}",
        rescaled_vstat_errs,
        ("4", 4),
        ("2", 2),
    ),
    *pair(
        "gaussian-oracle-simulates-stat",
        "at-equal-noise",
        "with Gaussian noise of size {}, all q answers are within tau with probability 1 - delta",
        "q = 1, 10 and 1000, delta = 1/4 and 1/100",
        gaussian_noise_escapes,
        ("tau/sqrt(2 log(2q/delta))", True),
        ("tau", False),
    ),
]
