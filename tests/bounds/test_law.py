import pytest

from hardcheck import InputError
from hardcheck.bounds.law import law_of, link_of

PLAIN = {
    "gaussian": ["x", "He(3, z)", "relu(theta)", "t^2", "He(2, x1) + He(3, x2)", "a*He(3, b)"],
    "hypercube": ["z1", "z1 + z1*z2/2", "(1 + z1)*(z2 - z3)", "sign(z1 + z2 + z3)", "max(z1, z2)", "z_1*z_2"],
}
REDUCED_BY_SIGNS = [
    "He(2, z1) + He(3, z2)",
    "He(2, z1 + z2)",
    "legendre(2, z1 + z2)",
    "z1^2*z2 + z3",
    "z1*z1*z2",
    "z1*(z1 + z2)",
    "(z1 + z2)^2",
    "relu(z1)",
    "z1 + tanh(2*z2 - 1)",
    "abs(z1*z2) + z3",
    "indicator(z1 > 0)*z2",
    "2^z1*z2",
    "z1/z2",
    "sign(z1 + z2 + exp(z3))",
    "Sum(z1^k*z2, (k, 1, 3))",
]


@pytest.mark.parametrize(("law", "link"), [(law, link) for law, links in PLAIN.items() for link in links])
def test_a_plain_law_needs_no_flag(law, link):
    assert law_of(link_of(link), None, needed=True) == law


@pytest.mark.parametrize("link", [*REDUCED_BY_SIGNS, "relu(x1 + x2)", "x^2 + y", "sign(a + b + c)", "x*z1*x"])
def test_a_law_that_matters_is_asked_for(link):
    with pytest.raises(InputError, match="--input"):
        law_of(link_of(link), None, needed=False)
    assert [law_of(link_of(link), law, needed=True) for law in PLAIN] == list(PLAIN)


def test_a_multilinear_link_needs_a_law_only_for_its_bounds():
    assert law_of(link_of("x1 + x1*x2"), None, needed=False) is None
    with pytest.raises(InputError, match="--input"):
        law_of(link_of("x1 + x1*x2"), None, needed=True)
