import random
from math import inf

import mpmath as m
import pytest
from flint import arb, ctx, fmpq

from hardcheck.exact import balls, terms
from hardcheck.exact.evaluate import Scope
from hardcheck.exact.expansions import Expander
from hardcheck.exact.failures import NoValue, Unknown
from hardcheck.exact.numeric import Compiler, as_ball
from hardcheck.exact.regions import Cell, Region
from hardcheck.language.reader import read_expression


def scope_at(values):
    return Scope(Region(inf), values, {})


KNOWN = {
    "Sum(1/k^(3/2), (k, 1, oo))": m.zeta(1.5),
    "Sum(log(k)/k^2, (k, 1, oo))": -m.zeta(2, derivative=1),
    "Sum((-1)^k/sqrt(k + 1), (k, 0, oo))": m.altzeta(0.5),
    "Sum(1/k - log(1 + 1/k), (k, 1, oo))": m.euler,
    "Sum(atan(1/(k^2 + k + 1)), (k, 1, oo))": m.pi / 4,
    "Sum(exp(-k^2), (k, 1, oo))": (m.jtheta(3, 0, 1 / m.e) - 1) / 2,
    "Sum(k!/k^k, (k, 1, oo))": m.fsum(m.factorial(k) / m.mpf(k) ** k for k in range(1, 80)),
    "Sum((1/3)^floor(j/2), (j, 0, oo))": 3,
    "Integral(log(t)^2, (t, 0, 1))": 2,
    "Integral(1 - Phi(t), (t, 0, oo))": 1 / m.sqrt(2 * m.pi),
    "Integral(1/t - 1/(t + 1), (t, 1, oo))": m.log(2),
    "Integral((1 - cos(t))/t^2, (t, 0, 1))": m.si(1) + m.cos(1) - 1,
    "Integral(exp(-t^4), (t, -oo, oo))": 2 * m.gamma(1.25),
}


@pytest.mark.parametrize("text", KNOWN)
def test_enclosures_hold_the_known_value(text):
    found = balls.ball(scope_at({}).value(read_expression(text)), 64)
    assert found.overlaps(arb(float(KNOWN[text]), 1e-14)) and found.rad() < 0.01


@pytest.mark.parametrize(
    "text",
    [
        "Sum(1/sqrt(k), (k, 1, oo))",
        "Sum(1/(k*log(k)), (k, 2, oo))",
        "Sum(sin(1/k), (k, 1, oo))",
        "Integral(1/sin(t), (t, 0, 1))",
        "0*Integral(tan(t), (t, 0, pi/2))",
    ],
)
def test_what_diverges_has_no_value(text):
    with pytest.raises(NoValue):
        scope_at({}).value(read_expression(text))


FORMS = "A + B; A - B; A*B; A/B; sqrt(A); log(A); exp(A); exp(-A); sin(A); atan(A); erf(A); tanh(A); gamma(A); A^B; A^3"


def random_text(rng, depth, forms, leaves):
    if not depth:
        return rng.choice(leaves)
    parts = {hole: f"({random_text(rng, rng.randrange(depth), forms, leaves)})" for hole in "AB"}
    return "".join(parts.get(letter, letter) for letter in rng.choice(forms.split("; ")))


def test_an_expansion_encloses_its_function_past_the_threshold():
    rng, compared = random.Random(1), 0
    region, x = Region(inf).enter(Cell(fmpq(8), None))
    for _ in range(250):
        node = read_expression(random_text(rng, 3, FORMS, ["x", "x", "1/x", "x + 1", "1 + 1/x", "2"]))
        with ctx.workprec(200):
            try:
                value = Scope(region, {"x": x}, {}).value(node)
                parts = Expander(10).expand(value) if terms.variables(value) else None
            except Exception as error:
                assert type(error).__name__ in ("Unknown", "Undecided", "NoValue", "Split")
                continue
            for point in (10, 13, 300) if parts else ():
                model = sum(scale.at(arb(point)) * as_ball(c) for scale, c in parts)
                direct = Compiler(scope_at, 0)(node)({"x": fmpq(point)})
                assert model.overlaps(direct), node
                compared += model.is_finite() and direct.is_finite()
    assert compared > 300


def test_balls_hold_the_exact_value_and_are_finite_only_where_there_is_one():
    forms = (
        FORMS + "; binomial(A, B); factorial(A); harmonic(A); floor(A); max(A, B); sign(A); asin(A); Phi(A); rf(A, B)"
    )
    forms += "; ff(A, B); catalan(A); indicator(A <= B); Sum(A*k, (k, 1, B)); tan(A); relu(A); ceiling(A)"
    rng, compared = random.Random(2), 0
    for _ in range(800):
        node = read_expression(random_text(rng, 2, forms, ["0", "1", "2", "5", "-1", "-3", "1/2", "-5/2"]))
        found = Compiler(scope_at, 100, exact=False)(node)({})
        try:
            value = scope_at({}).value(node)
        except NoValue:
            assert not found.is_finite(), node
        except Unknown:
            continue
        else:
            assert found.overlaps(as_ball(value)), node
            compared += found.is_finite()
    assert compared > 400
