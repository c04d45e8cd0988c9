import pytest

from hardcheck.kernel.printer import show
from hardcheck.language.reader import read_definitions, read_statement
from hardcheck.runtime.errors import InputError


def reading(text, *definitions):
    return show(read_statement(text, read_definitions(definitions)))


@pytest.mark.parametrize(
    ("definitions", "typed", "expected"),
    [
        (["let f(x) = x^2", "g(x) := f(x) + 1"], "2g(1+2) = 0", "2*((1 + 2)^2 + 1) = 0"),
        (["f(x, y) = x - y"], "f(y, x) = 0 for x, y in R", "y - x = 0 for x in R, y in R"),
        (["c = 2pi"], "x < 7 for 0 < x < c", "x < 7 for x in (0, 2*pi)"),
        (["f(n) = Sum(k*n, (k, 0, n))"], "f(k) = 0 for k in 0..", "Sum(k1*k, (k1, 0, k)) = 0 for k in 0.."),
        (["f(n) = Sum(k*n, (k, 0, 1))"], "Sum(f(k), (k, 0, 1)) = 0", "Sum(Sum(k1*k, (k1, 0, 1)), (k, 0, 1)) = 0"),
        (["h_n(x) = He_n(x)/n!"], "h_{2}(1) = h(3, 1)", "He(2, 1)/factorial(2) = He(3, 1)/factorial(3)"),
        (["a_n = 2^n"], "a_{n+1} = a_n^2 for n in 0..", "2^(n + 1) = (2^n)^2 for n in 0.."),
        (["H(n, x) = He(n, x)"], "H_2(x) = 0", "He(2, x) = 0 for x in R"),
        (["f(x) = x^2"], "f'(x) = 2x for x in R", "diff(x^2, x) = 2*x for x in R"),
        (["f(x) = x^2"], "f(f+1) = 2f for f in R", "f*(f + 1) = 2*f for f in R"),
        (["m(k) = E(G^k)"], "m(2) = 1 for G ~ N(0, 1)", "E(G^2) = 1 for G ~ Normal(0, 1)"),
        (["m(X) = E(X^2)"], "m(2G) = 4 for G ~ N(0, 1)", "E((2*G)^2) = 4 for G ~ Normal(0, 1)"),
    ],
)
def test_a_definition_is_written_out_without_capture(definitions, typed, expected):
    assert reading(typed, *definitions) == expected


@pytest.mark.parametrize(
    ("definitions", "typed", "cause"),
    [
        (["f(n) = n*f(n-1)"], "1 = 1", "in terms of itself"),
        (["f(x) = a*x"], "f(1) = a for a in R", "`a` is neither a parameter of f nor defined"),
        (["f(x) = g(x)", "g(x) = x"], "1 = 1", "`g` is neither"),
        (["f(x, x) = x"], "1 = 1", "x names two things"),
        (["f(x) = 1", "f(x) = 2"], "1 = 1", "defined twice"),
        (["sin(x) = x"], "1 = 1", "built in"),
        (["f(x + 1) = x"], "1 = 1", "a definition is written"),
        (["f(x)"], "1 = 1", "a definition is written"),
        (["f(x) = x"], "f(1, 2) = 1", "f takes 1 argument, not 2"),
        (["f(x) = x"], "f^2(1) = 1", "a power or an iterate"),
        (["f(x) = diff(x^2, x)"], "f(2*x) = 4*x for x in R", "differentiates in x"),
        (["f(x, y) = diff(x*y, x)"], "f(x, x) = x for x in R", "differentiates in x"),
        (["m(k) = E(G^k)"], "m(2) = 1 for G in R", "needs G to be a random variable"),
        (["m(k) = E(G^k)"], "Sum(m(2), (G, 0, 1)) = 2 for G ~ N(0, 1)", "needs G to be a random variable"),
        (["f(x) = E(x*G)"], "E(f(H)^2) = 0 for G, H ~ N(0, 1)", "would average over"),
        (["f(x) = x*x*x*x"], "f(" * 12 + "1" + ")" * 12 + " = 1", "200,000 symbols"),
        (["f(x) = " + "-" * 150 + "x"], "f(f(1)) = 1", "200 deep"),
    ],
)
def test_a_bad_definition_or_use_is_refused(definitions, typed, cause):
    with pytest.raises(InputError, match=cause):
        reading(typed, *definitions)
