"""Bounds the errors of a parity or a DNF by listing all that could do better. A set of rows is an integer's bits."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations
from operator import xor

from ..evidence import Json, integer, require
from .data import listed, positions

Term = tuple[int, ...]


def check_information_sets(words: Sequence[int], count: int, sets: Json, bound: int) -> None:
    """Brouwer and Zimmermann: list the parities with few errors on each set. Any other has more on every set."""
    used, unlisted = set[int](), 0
    for content, most in listed(sets):
        *flips, word = systematic(words, rows := positions(content, count, "row"))
        chosen = (some for size in range(min(integer(most), len(rows)) + 1) for some in combinations(flips, size))
        require(all(reduce(xor, some, word).bit_count() >= bound for some in chosen), "a parity makes fewer errors")
        unlisted += bound if most >= len(rows) else max(0, most + 1 - len(used.intersection(rows)))
        used.update(rows)
    require(unlisted >= bound, "the information sets fall short")


def systematic(words: Sequence[int], rows: Sequence[int]) -> list[int]:
    """From the odd rows of each column, and then of the labels: for each of `rows`, a sum of columns that is odd on it
    alone among them; then the errors of the parity that gets them all right. They must determine every other row."""
    words = list(words)
    for place, row in enumerate(rows):
        found = next(k for k in range(place, len(words) - 1) if words[k] >> row & 1)
        words[place], words[found] = words[found], words[place]
        words = [word ^ words[place] if k != place and word >> row & 1 else word for k, word in enumerate(words)]
    require(not any(words[len(rows) : -1]), "the rows are no information set")
    return [*words[: len(rows)], words[-1]]


def better_terms(
    literals: Sequence[tuple[int, int]], positives: int, negatives: int, terms: int, bound: int
) -> Iterator[tuple[Term, ...] | None]:
    """Yields a DNF with fewer than `bound` > 0 errors on these rows if there is one, and None after each step.

    Take one with the fewest literals, so that each rejects a negative row. It accepts at least `gain` more positive
    rows than negative ones. Its first term is the one that accepts the most positive rows, so at least its share.
    """
    if (gain := positives.bit_count() - bound + 1) <= 0:
        yield ()
    pending: list[tuple[Term, int, int, Sequence[tuple[int, int]]]] = [((), positives, negatives, literals)]
    while pending and terms and gain > 0:
        term, hit, wrong, later = pending.pop()
        if (cost := wrong.bit_count()) < bound and terms * hit.bit_count() >= gain + cost:
            for rest in better_terms(literals, positives ^ hit, negatives ^ wrong, terms - 1, bound - cost):
                yield None if rest is None else (term, *rest)
        later = [(x, rows) for x, rows in later if terms * (hit & rows).bit_count() >= gain and wrong & rows != wrong]
        pending += [((*term, x), hit & rows, wrong & rows, later[k:]) for k, (x, rows) in enumerate(later, 1)]
        yield None
