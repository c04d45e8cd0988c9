import json
from pathlib import Path

import pytest

from hardcheck.kernel.evidence import Rejected, envelope
from hardcheck.kernel.replay import replay

SAMPLE = Path(__file__).parents[1] / "samples" / "svm.json"


def kernel(of="dot", numerator=(0, 1), denominator=(1,)):
    return {"of": of, "numerator": list(numerator), "denominator": list(denominator)}


def certificate(**changes):
    """The minimiser is g(x) = x, whose margins are 1 and 2."""
    content = {"points": [[1], [-2]], "labels": [1, -1], "kernel": kernel(), "penalty": "1/8", "dual": [1, 0]}
    return envelope("svm", version=2, **content | {"factors": []} | changes)


def test_the_stored_sample_replays():
    established = replay(json.loads(SAMPLE.read_text()))
    assert established.establishes == "optimum" and "p = (1) and q = (1, 1)" in established.summary


def test_the_summary_gives_the_least_value():
    assert "1/8*|g|^2 over combinations g of the K(x_i, .) is 1/8," in replay(certificate()).summary


# With K = -1 at the one point, the gap is zero at the dual's bound, but the primal has no least value.
NEGATIVE = {"points": [[1]], "labels": [1], "penalty": "1/2", "dual": [1]}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"dual": ["0.999", 0]}, "gap is not zero"),
        ({"dual": [0, 0]}, "gap is not zero"),
        ({"points": [[2], [-2]]}, "gap is not zero"),
        ({"labels": [1, 1]}, "gap is not zero"),
        ({"kernel": kernel(numerator=(1, 1))}, "gap is not zero"),
        ({"penalty": 1}, "outside"),  # The gap is zero, but the dual is not feasible.
        ({"dual": [2, "-1/2"]}, "outside"),
        ({"penalty": 0}, "not positive"),
        ({"penalty": -1, "dual": [0, 0]}, "not positive"),
        ({"labels": [1, -2]}, "neither"),
        ({"labels": [True, -1]}, "integer"),
        ({"dual": [1]}, "differ in size"),
        ({"points": [[1], [-2, 5]]}, "differ in size"),
        ({"points": [], "labels": [], "dual": []}, "differ in size"),
        ({"dual": [1.0, 0]}, "exact number"),
        ({"kernel": kernel(of="angle")}, "function of"),
        ({"kernel": kernel(denominator=(2, 1))}, "no value"),
        ({"kernel": kernel(denominator=())}, "no value"),
        (NEGATIVE | {"kernel": kernel(numerator=(0, -1))}, "dominant diagonal"),
        (NEGATIVE | {"kernel": kernel(denominator=(-1,))}, "dominant diagonal"),
        (NEGATIVE | {"kernel": kernel(denominator=(1, -2))}, "dominant diagonal"),
        (NEGATIVE | {"kernel": kernel(numerator=(-1,)), "factors": [[-1, [1]]]}, "negative coefficient"),
        ({"kernel": kernel("dist"), "dual": [2, 2]}, "dominant diagonal"),
    ],
)
def test_rejects(changes, reason):
    with pytest.raises(Rejected, match=reason):
        replay(certificate(**changes))
