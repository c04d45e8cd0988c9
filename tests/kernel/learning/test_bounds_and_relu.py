"""Cones, information sets, listings, Boolean cores and trees of ReLUs: written out in full, and forged."""

import random
from pathlib import Path

import pytest

from hardcheck.kernel.evidence import Rejected, envelope
from hardcheck.kernel.learning.cones import conflict
from hardcheck.kernel.replay import load, replay

SAMPLES = Path(__file__).parents[2] / "samples"


def data(rows, labels):
    sparse = [[[j for j, v in enumerate(row, 1) if v], [v for v in row if v]] for row in rows]
    return {"dimension": len(rows[0]), "rows": sparse, "labels": labels}


def bound(model, examples, network, errors, proof, claimed):
    keys = {"network": network, "errors": errors, "lower_bound": claimed, "bounds": [proof]}
    return envelope("training", version=2, claim="bound", model=model, data=examples, **keys)


def layer(weights, biases):
    return {"weights": weights, "biases": biases, "activation": "sign"}


LEAF = {"pairs": []}
PAIRED = [LEAF, {"pairs": [2, 3]}, LEAF, LEAF]


def cones(tree=PAIRED, basis=((1,), (0, 1)), rows=((0,), (1,), (2,)), labels=(1, -1, 1), claimed=1, model="halfspace"):
    network = {"layers": [layer([[0]], [0])] + [layer([[1]], [0])] * (model != "halfspace")}
    return bound(model, data(rows, labels), network, labels.count(-1), {"basis": basis, "cones": tree}, claimed)


def split(node):
    return cones([LEAF, node, LEAF, LEAF, LEAF, LEAF])


# Each of two columns is asked three times, and one answer of each three dissents.
VOTES = data([[1, 0], [0, 1]] * 3, [1, 1, 1, 1, -1, -1])
XOR = data([[0, 0], [1, 1], [0, 1], [1, 0]], [1, 1, -1, -1])
PACKED = [{"cores": [1], "weights": [1], "scale": 1}]


def sets(*listed, claimed=2, examples=VOTES):
    return bound("parity", examples, {"parity": []}, 2, {"sets": listed}, claimed)


def dnf(proof, terms=1, claimed=1):
    return bound(f"dnf:{terms}", XOR, {"terms": [[1, 2]]}, 1, proof, claimed)


def parity_core(rows, examples=VOTES):
    return bound("parity", examples, {"parity": []}, 2, {"cores": [{"rows": rows}], "tree": PACKED}, 1)


CORE = {"rows": [1, 2, 3], "steps": [[[], [1, 4, 2, 6, 7]]]}


def relu(trees, labels=(0, 1, 0), model="relu:1"):
    return envelope(
        "training", version=2, claim="no-fit", model=model, data=data([[0], [1], [2]], labels), refutations=trees
    )


def leaf(weights, *slopes):
    return {"rows": [1, 2, 3], "weights": weights, "slopes": slopes}


# The points 0, 1, 2 have the labels 0, 1, 0. An added unit is convex. A subtracted one is monotone.
BUMP = load(SAMPLES / "training-no-fit-relu.json")


@pytest.mark.parametrize(
    "certificate",
    [
        cones(),
        split([1, 2, 1, 1]),
        cones(model="intersection:1"),
        cones([LEAF], rows=((5,), (5,)), labels=(1, -1)),
        sets([[1, 2], 2]),
        sets([[1, 2], 0], [[3, 4], 0]),
        sets([[1, 2], 0], [[1, 4], 1]),
        parity_core([1, 5]),
        dnf({"listing": True}),
        dnf({"cores": [CORE], "tree": PACKED}),
    ],
)
def test_valid(certificate):
    assert replay(certificate).lower_bound == certificate["lower_bound"] > 0


@pytest.mark.parametrize(
    ("certificate", "reason"),
    [
        (cones(claimed=2), "falls short"),
        (cones([LEAF] * 4), "falls short"),
        (cones(PAIRED[:3]), "leaves a cone open"),
        (cones([*PAIRED, LEAF]), "goes on"),
        (cones([LEAF, {"pairs": [1, 3]}, LEAF, LEAF]), "does not conflict"),
        (cones([LEAF, {"pairs": [1, 2]}, LEAF, LEAF]), "does not conflict"),
        (cones([LEAF, {"pairs": [2, 2]}, LEAF, LEAF]), "does not conflict"),
        (cones([LEAF, {"pairs": [2]}, LEAF, LEAF]), "malformed"),
        (cones([{"pairs": [2, 1]}, *PAIRED[1:]]), "malformed"),
        (cones([{"pairs": [2, 2]}] * 4, claimed=2), "malformed"),
        (cones(basis=[[1]], tree=[LEAF] * 2), "triangular"),
        (cones(basis=[[1], [1, 0]], tree=[LEAF] * 4), "triangular"),
        (cones(basis=[[1, 1], [1, 1]]), "triangular"),
        (cones(basis=[[1], [0, "1/2"]]), "integers"),
        (cones(labels=(1, -1, -1)), "falls short|does not conflict|malformed"),
        (cones(model="intersection:2"), "malformed"),
        (cones([LEAF], rows=((5,), (5,)), labels=(1, -1), claimed=2), "falls short"),
        *((split(node), "a split needs") for node in ([1, 1, 1, 1], [0, 2, 1, 1], [1, 3, 1, 1], [1, 2, -1, 1])),
        (split([1, 2, 0, 1]), "a split needs"),
        (split([1, 2, 1, 3]), "falls short"),
        (sets([[1, 2], 2], claimed=3), "makes fewer"),
        (sets([[1, 2], 0]), "fall short"),
        (sets([[1, 2], 0], [[1, 2], 0]), "fall short"),
        (sets([[1, 2], 0], [[1, 4], 0]), "fall short"),
        (sets([[5, 6], 0], [[5, 6], 0], [[5, 6], 0], claimed=3), "fall short"),
        (sets([[1, 2], -1], [[3, 4], -1]), "fall short"),
        (sets([[1], 1]), "no information set"),
        (sets([[], 0]), "no information set"),
        (sets([[1, 3], 2]), "malformed"),
        (sets([[1, 1], 2]), "malformed"),
        (sets([[1, 7], 2]), "outside"),
        (parity_core([1, 3]), "do not add up"),
        # Alone, the first row would be read as one of 0/1, where it is odd.
        (parity_core([1], data([[1], [-1]], [1, -1])) | {"errors": 1}, "do not add up"),
        (dnf({"listing": True}, terms=2), "a DNF is better"),
        (dnf({"listing": True}, claimed=2), "a DNF is better"),
        (dnf({"sets": [[[3, 4], 2]]}), "malformed"),
        (dnf({"cores": [CORE], "tree": PACKED}, terms=2), "does not follow"),
        (dnf({"cores": [CORE | {"rows": [1, 1, 3]}], "tree": PACKED}), "does not follow"),
        (dnf({"cores": [CORE], "tree": PACKED}, claimed=2), "falls short"),
        (sets() | {"bounds": [{"listing": True}]}, "malformed"),
        (bound("cnf:1", XOR, {"clauses": []}, 2, {"listing": True}, 1), "no such claim"),
        (relu(BUMP["refutations"][:1]), "a tree is needed"),
        (relu([]), "a tree is needed"),
        (relu(BUMP["refutations"][::-1]), "out of range"),
        (relu(BUMP["refutations"], labels=(0, 0, 1)), "no contradiction"),
        (relu(BUMP["refutations"], labels=(0, 0, 0)), "no contradiction"),
        (relu([*BUMP["refutations"], []], model="relu:2"), "malformed|out of range"),
        (relu([tree[:-1] for tree in BUMP["refutations"]]), "leaves a case open"),
        (relu([[leaf([1, -2, 1], [-1, 2, -1])], [leaf([1, -2, 1], [1, -2, 1])]]), "out of range"),
        (relu([[leaf([1, -2, 1], [0, 0, 0])]] * 2), "out of range"),
        (relu([[leaf([0, -1, 0], [0, 0, 0])]] * 2), "no contradiction"),
        (relu([[leaf([1, -2, 1])]] * 2), "malformed"),
        (relu([[1, 3, leaf([1, -2, 1], [-1, 0, -1])]] * 2), "do not sum to zero"),
        (relu([[1, 1, leaf([1, -2, 1], [0, 0, 0])]] * 2), "already decided"),
    ],
)
def test_forged(certificate, reason):
    with pytest.raises(Rejected, match=reason):
        replay(certificate)


@pytest.mark.parametrize(
    "halves",
    [data([["1/2"], ["1/2"]], [1, -1]), {"dimension": 1, "matrix": ["1", "1"], "denominator": 2, "labels": [1, -1]}],
)
def test_halves_are_not_bits(halves):
    with pytest.raises(Rejected, match="denominator"):
        replay(envelope("training", claim="no-fit", model="parity", data=halves, refutations=[{"rows": [1, 2]}]))


def test_a_point_pays_for_one_pair_only():
    """Labelled + - + +, one error is enough, though the negative point conflicts with two others."""
    line = {"rows": ((0,), (1,), (2,), (3,)), "labels": (1, -1, 1, 1)}
    twice = [LEAF, {"pairs": [2, 3, 2, 4]}, LEAF, LEAF]
    assert replay(cones(twice, **line)).lower_bound == 1
    for tree in (twice, [LEAF, {"pairs": [2, 3, 3, 2]}, LEAF, LEAF]):
        with pytest.raises(Rejected, match="falls short"):
            replay(cones(tree, **line, claimed=2))


def test_two_points_conflict_iff_no_weights_in_the_cone_get_both_right():
    rng = random.Random(0)
    for _ in range(500):
        values = [(rng.randint(-2, 2), rng.randint(-2, 2)) for _ in range(rng.randint(1, 4))]
        sums = [
            (p * a + q * c, p * b + q * d) for a, b in values for c, d in values for p in range(5) for q in range(5)
        ]
        if any(b > 0 for _, b in values):
            assert conflict(values) == all(min(both) <= 0 for both in sums)


@pytest.mark.parametrize(
    ("name", "establishes", "least"),
    [
        ("optimum-cones", "optimum", 7),
        ("optimum-parity", "optimum", 4),
        ("optimum-parity-cores", "optimum", 1),
        ("optimum-dnf", "optimum", 2),
        ("optimum-dnf-cores", "optimum", 1),
        ("no-fit-relu", "no-fit", 1),
        ("fits-matrix", "fits", 0),
    ],
)
def test_stored_samples(name, establishes, least):
    shown = replay(load(SAMPLES / f"training-{name}.json"))
    assert (shown.establishes, shown.lower_bound) == (establishes, least)
