import pytest

from hardcheck import InputError
from hardcheck.bounds.expansions import in_gegenbauer, in_hermite
from hardcheck.exact.values import rational_value
from hardcheck.language.reader import read_expression as read


def test_hermite():
    assert in_hermite(read("t^3 - 4*t - 2"), "t") == "He(3, t) - He(1, t) - 2*He(0, t)"
    assert in_hermite(read("x - x"), "x") == "0"
    assert in_hermite(read("sin(x)"), "x", terms=3) == "exp(-1/2)*He(1, x) + ..."


def test_gegenbauer_reads_back_as_the_same_function():
    text = in_gegenbauer(read("z^4 + z"), "z", 5)
    assert rational_value(read(text.replace("z", "3"))) == 84


@pytest.mark.parametrize("text", ["x*y", "exp(x^2)", "log(x)"])
def test_bad_input(text):
    with pytest.raises(InputError, match="cannot expand"):
        in_hermite(read(text), "x")
