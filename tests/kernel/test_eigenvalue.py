import json
from pathlib import Path

import pytest

from hardcheck.kernel.evidence import Rejected, envelope
from hardcheck.kernel.replay import replay

SAMPLE = Path(__file__).parents[1] / "samples" / "eigenvalue.json"


def certificate(**changes):
    """The eigenvalues of [[2, 1], [1, 2]] are 3 and 1."""
    content = {"matrix": [[2, 1], [1, 2]], "weights": [1, 1], "upper": 3, "factors": [[1, [1, -1]]], "vector": [1, 1]}
    return envelope("eigenvalue", **content | changes)


def test_the_stored_sample_replays():
    established = replay(json.loads(SAMPLE.read_text()))
    assert established.establishes == "bound"
    assert established.summary.endswith("at most 170710678289/300000000000")


def test_the_summary_gives_both_ends():
    assert replay(certificate()).summary.endswith("is exactly 3")
    assert replay(certificate(upper="7/2", vector=[1, 0])).summary.endswith("is at least 2 and at most 7/2")


def test_weights_scale_the_matrix():
    assert replay(certificate(weights=["1/2", "1/2"], upper="3/2")).summary.endswith("is exactly 3/2")


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"upper": "2.999"}, "dominant diagonal"),
        ({"upper": 0, "factors": []}, "dominant diagonal"),
        ({"upper": 2, "factors": [[-1, [1, 1]]]}, "negative coefficient"),
        ({"factors": [[1, [1, -1, 0]]]}, "wrong length"),
        ({"matrix": [[2, 1, 9], [1, 2, 9]]}, "differ in size"),
        ({"matrix": [[2, 1], [0, 2]], "factors": []}, "not symmetric"),
        ({"weights": [-1, -1], "upper": -3}, "not positive"),
        ({"vector": [0, 0]}, "vector is zero"),
        ({"matrix": [], "weights": [], "vector": [], "factors": []}, "vector is zero"),
        ({"upper": 3.0}, "exact number"),
        ({"factors": [[1, [1, True]]]}, "integer"),
        ({"factors": None}, "malformed"),
    ],
)
def test_rejects(changes, reason):
    with pytest.raises(Rejected, match=reason):
        replay(certificate(**changes))
