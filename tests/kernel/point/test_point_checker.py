import json
import random
from fractions import Fraction
from pathlib import Path

import pytest
from flint import arb, ctx, fmpq

from hardcheck.kernel.evidence import Rejected, envelope
from hardcheck.kernel.numbers import intervals
from hardcheck.kernel.point import evaluation
from hardcheck.kernel.point.checker import check_in_domain
from hardcheck.kernel.replay import replay
from hardcheck.language.reader import read_statement
from hardcheck.prover.encoding import encode


def certificate(text, verdict="refuted", precision=64, **point):
    return envelope("point", statement=encode(read_statement(text)), verdict=verdict, point=point, precision=precision)


def test_the_stored_sample_replays():
    established = replay(json.loads((Path(__file__).parents[2] / "samples" / "point.json").read_text()))
    assert established.establishes == "refuted"
    assert established.summary.endswith("is false at n = 1, s = -1, x = sqrt(2)")


def test_a_point_without_a_value():
    established = replay(certificate("(u^2 - 9)/(u - 3) = u + 3 for u in R", "undefined", u="3"))
    assert established.establishes == "undefined"
    assert established.summary.endswith("has no value at u = 3: division by zero")


def test_one_side_without_a_value_is_enough():
    assert replay(certificate("gamma(1/3) = 1/0", "undefined")).establishes == "undefined"


@pytest.mark.parametrize(
    ("forged", "reason"),
    [
        (certificate("x = 1 for x in R", x="1"), "holds at x = 1"),
        (certificate("x^2 <= 2 for x in R", x=["0", "1", "2"]), "holds"),
        (certificate("1/x = 1 for x in R", x="0"), "not false there"),
        (certificate("x = 1 for x in R", "undefined", x="0"), "has a value"),
        (certificate("x = 1 for x in R", "proved", x="0"), "has a value"),
        (certificate("x = 1 for x in R", x="0", y="0"), "does not have"),
        (certificate("x = 1 for x in R"), "malformed"),
        (certificate("x = 1 for x in R", x=0.5), "exact number"),
        (certificate("x = 1 for x in R", x=["0", "1", "0"]), "root of a positive"),
        (certificate("x = 1 for x in R", x=["0", "1"]), "malformed"),
        (certificate("x = 1 for x in {1, 2}", x={"member": -1}), "malformed"),
        (certificate("x = 1 for x in {1, 2}", x="3"), "malformed"),
        (certificate("x = 1 for x in R", precision=0, x="0"), "precision must be"),
        (certificate("x = 1 for x in R", precision=10**6, x="0"), "precision must be"),
        (certificate("sin(1)^2 + cos(1)^2 = 1"), "too low to tell a sign"),
        (certificate("floor(exp(log(3))) = 3"), "precision is too low"),
    ],
)
def test_forgeries_are_rejected(forged, reason):
    with pytest.raises(Rejected, match=reason):
        replay(forged)


@pytest.mark.parametrize(
    ("bindings", "inside", "outside"),
    [
        ("x in 1..3", ["1", "3"], ["0", "4", "3/2", ["0", "1", "2"]]),
        ("x in Z", ["-7"], ["1/2"]),
        ("x in (0, 1]", ["1", "1/2"], ["0", "2"]),
        ("x in [0, pi)", ["0", "3"], ["-1", "22/7"]),
        ("x in R, x^2 = 2", [["0", "-1", "2"]], ["1"]),
        ("x in R, 1/x > 0", ["1"], ["0", "-1"]),
    ],
)
def test_the_domain(bindings, inside, outside):
    text = f"x = 100 for {bindings}"
    for x in inside:
        check_in_domain(read_statement(text), {"x": x})
        assert replay(certificate(text, x=x)).establishes == "refuted"
    for x in outside:
        with pytest.raises(Rejected):
            check_in_domain(read_statement(text), {"x": x})
        for verdict in ("refuted", "undefined"):
            with pytest.raises(Rejected):
                replay(certificate(text, verdict, x=x))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("2^600000", "number is too large"),
        ("exp(10^70)", "argument of exp, sin or cos is too large"),
        ("factorial(30000)", "count is too large"),
        ("He(400, 0)", "degree is too large"),
        ("E(((1 + G)^17*(1 + H)^17)^2)", "product is too large"),
        ("E(exp(G))", "a function of a variable"),
        ("E(abs(G - 1))", "sign that may change"),
        ("E(1/G)", "no polynomial"),
        ("E(G/G)", "gap at a point"),
        ("E(1/(B - 1))", "gap at a point"),
        ("Integral(t/t, (t, -1, 1))", "gap at a point"),
        ("Integral(1/t, (t, 0, 0))", "gap at a point"),
        ("Integral(1/t^2, (t, oo, oo))", "same infinity"),
        ("Sum(1, (k, 0, oo))", "infinite sum"),
        ("gamma(exp(log(3)))", "precision is too low"),
        ("Q(1, 1, 1)", "small or fractional dimension"),
        ("harmonic_dim(1, 5/2)", "small or fractional dimension"),
        ("diff(x^(3/2), x)", "one side only"),
    ],
)
def test_what_the_kernel_cannot_follow_establishes_nothing(text, reason):
    statement = f"{text} = -7 for x in R, G ~ Normal(0, 1), H ~ Normal(0, 1), B ~ Binomial(1, 0)"
    for verdict in ("refuted", "undefined"):
        with pytest.raises(Rejected, match=reason):
            replay(certificate(statement, verdict, x="0"))


@pytest.mark.parametrize("law", ["Binomial(2, 3/2)", "Binomial(2, -1)", "Binomial(-1, 1/2)", "Chi(0)"])
def test_a_law_with_impossible_parameters_has_no_mean(law):
    assert replay(certificate(f"E(B) = 0 for B ~ {law}", "undefined")).establishes == "undefined"


def test_the_work_is_bounded(monkeypatch):
    monkeypatch.setattr(evaluation, "MAX_STEPS", 100)
    with pytest.raises(Rejected, match="too long"):
        replay(certificate("Sum(k, (k, 1, 200)) = 0"))


def test_intervals_enclose_arbs_values_at_low_precision():
    def to_arb(x):
        return arb(fmpq(x.numerator, x.denominator))

    rng = random.Random(0)
    with ctx.workprec(400):
        for _ in range(150):
            x, bits = Fraction(rng.randint(1, 4000), rng.randint(1, 4000)) * rng.choice((1, 1, 30)), rng.randint(16, 40)
            width = rng.choice((Fraction(0), x / 1000))
            wide, inside = (
                intervals.Interval(x, x + width, bits if width else 0),
                to_arb(x + width * rng.randint(0, 2) / 2),
            )
            cases = [
                (intervals.exp(-wide, bits), (-inside).exp()),
                (intervals.log(wide, bits), inside.log()),
                (intervals.sqrt(wide, bits), inside.sqrt()),
                (intervals.pi(bits) * wide.inverse(), arb.pi() / inside),
                *zip(intervals.cos_and_sin(wide, bits), (inside.cos(), inside.sin()), strict=True),
            ] if x < 500 else []  # fmt: skip
            for interval, truth in cases:
                assert not truth < to_arb(interval.low) and not truth > to_arb(interval.high)
