"""A DNF of k terms is a CNF of width at most k, so Valiant's elimination learns it, though not as a DNF.

There is a clause for each way to pick one literal from every term.

Size: the number of clauses is the product of the terms' lengths.
Edge cases: an empty term is true, and leaves no clauses. No terms is false, and leaves one empty clause. Repeated picks
make a clause narrower, and opposite ones make it true.
"""

from collections.abc import Callable, Iterator
from itertools import combinations, product
from typing import Any

from hardcheck import Embedding, TermGadget

GADGET = TermGadget(start=[[]], additions=lambda literal: [[literal]])


def satisfies(clauses: list[tuple[int, ...]], x: list[Any]) -> Any:
    return sum(sum(x[abs(l) - 1] == (l > 0) for l in clause) == 0 for clause in clauses) == 0


def clauses_of_width(d: int, width: int) -> list[tuple[int, ...]]:
    """Every clause of that many different literals."""
    return list(combinations([sign * v for v in range(1, d + 1) for sign in (1, -1)], width))


def eliminate(sample: dict[str, Any]) -> list[tuple[int, ...]]:
    """Valiant's learner: the clauses that no positive example falsifies."""
    clauses = clauses_of_width(sample["d"], min(sample["k"], sample["d"]))
    return [clause for clause in clauses if all(satisfies([clause], x) for x in sample["positives"])]


def samples(d: int, unknown: Callable[[type], Any]) -> Iterator[tuple[Any, Any]]:
    for count in range(2**d + 1):
        for positives in combinations(product((0, 1), repeat=d), count):
            yield {"d": d, "k": 1, "positives": positives}, [unknown(bool) for _ in range(d)]


def was_seen(sample: dict[str, Any], x: list[Any]) -> Any:
    return sum(sum(a != b for a, b in zip(x, seen, strict=True)) == 0 for seen in sample["positives"]) > 0


CLAIMS = [
    Embedding.from_gadget("dnf-to-cnf", GADGET),
    Embedding(
        "elimination-accepts-only-positives",
        statement="The k-CNF that elimination learns accepts only the positive examples that it has seen",
        cases=samples,
        embed=eliminate,
        before=was_seen,
        after=satisfies,
        expect="refuted",
    ),
    Embedding(
        "all-clauses-are-false",
        statement="The AND of all clauses of k different literals on d >= 1 variables is false",
        cases=lambda d, unknown: [({"d": d, "k": k}, [unknown(bool) for _ in range(d)]) for k in (1, 2, 3) if d],
        embed=lambda size: clauses_of_width(size["d"], size["k"]),
        before=lambda size, x: False,
        after=satisfies,
        expect="refuted",
    ),
]
