"""The sum of equations mod P: forged sums fail, and no sum refutes clauses that have a model."""

import json
from itertools import product
from pathlib import Path
from random import Random

import pytest

from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.learning.clauses import refute
from hardcheck.kernel.replay import rejecting_malformed, replay

X, Y = [1, 2, 3], [4, 5, 6]
# x + y = 0 and 2x + 2y = 1, mod 3.
EQUATIONS = [[[1, 2], [1, 1], 0], [[1, 2], [2, 2], 1]]


def clauses_of(modulus, unknowns, equations):
    clauses = list(map(tuple, unknowns))
    for places, factors, right in equations:
        for values in product(range(modulus), repeat=len(places)):
            if (sum(a * x for a, x in zip(factors, values, strict=True)) - right) % modulus:
                clauses.append(tuple(-unknowns[place - 1][x] for place, x in zip(places, values, strict=True)))
    return list(dict.fromkeys(clauses))


def check(clauses, **system):
    with rejecting_malformed():
        linear = {"modulus": 3, "unknowns": [X, Y], "equations": EQUATIONS} | system
        refute(dict(enumerate(clauses, 1)), len(clauses), {"steps": [], "linear": linear})


CLAUSES = clauses_of(3, [X, Y], EQUATIONS)


def test_every_clause_is_needed():
    check(CLAUSES)
    for left_out in CLAUSES:
        with pytest.raises(Rejected, match=r"is missing|has a value"):
            check([clause for clause in CLAUSES if clause != left_out])


@pytest.mark.parametrize(
    ("forgery", "reason"),
    [
        ({"modulus": 1}, "2 or more"),
        ({"modulus": True}, "expected an integer"),
        ({"modulus": 2}, "one literal for each value"),
        ({"modulus": 2, "unknowns": [X[:2], Y[:2]]}, "has a value"),
        ({"unknowns": [X, [4, 5, 0]]}, "has a value"),
        ({"equations": []}, "do not add up"),
        ({"equations": EQUATIONS[1:]}, "do not add up"),
        ({"equations": EQUATIONS * 3}, "do not add up"),
        ({"equations": [[[], [], 1]]}, "is missing"),
        ({"equations": [[[1], [3], 1]]}, "is missing"),
        ({"equations": [[[1, 1], [1, 2], 1]]}, "is missing"),
        ({"equations": [[[1] * 99, [0] * 99, 0]]}, "is missing"),
        ({"equations": [[[1, 2], [1], 0]]}, "one coefficient"),
        ({"equations": [[[0, 2], [1, 1], 0]]}, "outside 1..2"),
        ({"equations": [[[1, 2], [1, "1/2"], 0]]}, "integers"),
    ],
)
def test_forgeries(forgery, reason):
    with pytest.raises(Rejected, match=reason):
        check(CLAUSES, **forgery)


def test_only_clauses_without_a_model_are_refuted():
    """Unknowns share, repeat and negate literals here, and the modulus need not be prime."""
    rng, accepted = Random(0), 0
    for _ in range(1500):
        modulus = rng.choice([2, 3, 4])
        unknowns = [rng.choices([1, 2, 3, 4, -1, -2], k=modulus) for _ in range(2)]
        widths = rng.choices([1, 2], k=rng.randint(1, 3))
        equations = [[rng.choices([1, 2], k=w), rng.choices(range(-2, 4), k=w), rng.randint(-2, 3)] for w in widths]
        clauses = [clause for clause in clauses_of(modulus, unknowns, equations) if rng.random() < 0.9]
        try:
            check(clauses, modulus=modulus, unknowns=unknowns, equations=equations)
        except Rejected:
            continue
        accepted += 1
        assert all(any(set(true).isdisjoint(c) for c in clauses) for true in product(*((v, -v) for v in range(1, 5))))
    assert accepted > 20


def test_the_stored_sample():
    certificate = json.loads((Path(__file__).parents[2] / "samples" / "training-no-fit-linear-step.json").read_text())
    assert replay(certificate).establishes == "no-fit"
    certificate["refutations"][0]["linear"]["equations"][0][2] += 1
    with pytest.raises(Rejected, match="equation 1 is missing"):
        replay(certificate)
