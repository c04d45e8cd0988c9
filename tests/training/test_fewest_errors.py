"""Each way of bounding errors, alone, against brute force on small and degenerate data."""

import itertools
import os
import random
from fractions import Fraction

import pytest

from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.replay import replay
from hardcheck.problems.certificates import bound_certificate
from hardcheck.problems.data import DataSet
from hardcheck.problems.encodings import fewest_errors_directly
from hardcheck.problems.models import parse_model
from hardcheck.problems.networks import DNF
from hardcheck.training.minimize import ThresholdMinimizer
from hardcheck.training.pacing import Deadline
from hardcheck.training.parities import ParityMinimizer
from hardcheck.training.terms import DNFMinimizer
from hardcheck.training.trainer import train_here

DATA_SETS = int(os.environ.get("FUZZ_EXAMPLES", 30))
VALUES = [[0, 1], range(3), range(-9, 10), [0, Fraction(1, 3), 2], [0, 1, 2**62, 2**62 + 1], [0, 1, 2, 10**40]]


def degenerate(rng):
    """Duplicates with both labels, collinear rows, and columns that depend on others exactly or nearly."""
    values, dimension = rng.choice(VALUES), rng.randint(0, 3)
    rows = [rng.choices(values, k=dimension) for _ in range(rng.randint(1, 9))]
    for _ in range(rng.randint(0, 6)):
        first, second, share = rng.choice(rows), rng.choice(rows), rng.choice([0, 2, Fraction(1, 2)])
        rows.append([a + share * (b - a) for a, b in zip(first, second, strict=True)])
    if rng.random() < 0.5:
        noise, place = rng.choice([0, 0, Fraction(1, 10**30)]), rng.randint(0, dimension)
        rows = [[*row[:place], sum(row) + 1 + noise * rng.randint(0, 1), *row[place:]] for row in rows]
    return DataSet.from_dense(rows, rng.choices([1, -1], k=len(rows)))


def boolean(rng, most):
    values, dimension = rng.choice([[0, 1], [0, 0, 0, 1], [-1, 1]]), rng.randint(0, most)
    rows = [rng.choices(values, k=dimension) for _ in range(rng.randint(1, 24))]
    if dimension > 1 and rng.random() < 0.3:
        rows = [[*row[:-1], row[0]] for row in rows]
    return DataSet.from_dense(rows, rng.choices([1, -1], k=len(rows)), dimension)


def settle(search, place, data, model, fewest):
    """Run one bounder alone. Each bound on the way must replay, and one past the optimum must not."""
    bounder, shown = search._sides[0][place], 0

    def certificate(bound, claimed):
        return bound_certificate(model, data, search.hypothesis(), search.errors, claimed, [bounder.proof(bound)])

    for _ in itertools.chain(search._grow(bounder), [None]):
        if (bound := min(bounder.bound, search.errors)) > shown:
            shown = replay(certificate(bound, bound)).lower_bound
            assert shown <= fewest
    assert search.errors == shown == fewest
    if fewest:
        with pytest.raises(Rejected):
            replay(certificate(fewest, fewest + 1))


@pytest.mark.parametrize("place", [0, 1], ids=["cores", "cones"])
def test_halfspace(place):
    rng, model = random.Random(place), parse_model("halfspace")
    for data in (degenerate(rng) for _ in range(DATA_SETS * (1 + place))):
        fewest = len(fewest_errors_directly(model, data).mistakes(data))
        settle(ThresholdMinimizer(data, model, Deadline()), place, data, model, fewest)


@pytest.mark.parametrize("digits", [400, 1500])
def test_cones_give_way_before_their_numbers_pass_the_limit(digits):
    rng, model = random.Random(0), parse_model("halfspace")
    data = DataSet.from_dense([rng.choices([0, 1, 2, 10**digits], k=3) for _ in range(14)], rng.choices([1, -1], k=14))
    result = train_here(data, model, minimize=True)
    assert result.optimal and result.errors == len(fewest_errors_directly(model, data).mistakes(data))


def test_cones_in_the_plane_agree_with_every_line(monkeypatch):
    """On a small grid, lines with weights up to twice its side give every dichotomy."""
    monkeypatch.setattr("hardcheck.training.cones._BLOCK", 8)
    rng, model = random.Random(0), parse_model("halfspace")
    for _ in range(3):
        rows = [rng.choices(range(5), k=2) for _ in range(60)]
        data = DataSet.from_dense(rows, rng.choices([1, -1], k=60))
        sums = ([a * x + b * y for x, y in rows] for a, b in itertools.product(range(-8, 9), repeat=2))
        fewest = min(
            sum((value > level) != (label == 1) for value, label in zip(values, data.labels, strict=True))
            for values in sums
            for level in {*values, -99}
        )
        settle(ThresholdMinimizer(data, model, Deadline()), 1, data, model, fewest)


@pytest.mark.parametrize("place", [0, 1], ids=["cores", "information sets"])
def test_parity(place):
    rng, model = random.Random(place), parse_model("parity")
    for data in (boolean(rng, 4 + 5 * place) for _ in range(DATA_SETS)):
        odd = -1 if any(-1 in row for row in data.dense()) else 1
        examples = list(zip(data.dense(), data.labels, strict=True))
        fewest = min(
            sum((-1) ** list(itertools.compress(row, chosen)).count(odd) != label for row, label in examples)
            for chosen in itertools.product((0, 1), repeat=data.dimension)
        )
        settle(ParityMinimizer(data), place, data, model, fewest)
        assert train_here(data, model, minimize=True).errors == fewest


@pytest.mark.parametrize("place", [0, 1], ids=["cores", "listing"])
@pytest.mark.parametrize("terms", [1, 2, 3])
def test_dnf(place, terms):
    rng, model = random.Random(terms), parse_model(f"dnf:{terms}")
    for data in (boolean(rng, 4) for _ in range(DATA_SETS // 2)):
        choices = itertools.product(*((0, j, -j) for j in range(1, data.dimension + 1)))
        formulas = (DNF((tuple(filter(None, choice)),)) for choice in choices)
        single = {frozenset(r for r, row in enumerate(data.dense()) if f.predict(row) == 1) for f in formulas}
        accepted = {frozenset()}
        for _ in range(terms):
            accepted |= {rows | more for rows in accepted for more in single}
        fewest = min(len(rows ^ {r for r, label in enumerate(data.labels) if label == 1}) for rows in accepted)
        settle(DNFMinimizer(data, terms), place if data.dimension else 1, data, model, fewest)
        assert train_here(data, model, minimize=True).errors == fewest
