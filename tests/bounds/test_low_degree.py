import math
from fractions import Fraction

import mpmath
import pytest

from hardcheck import InputError
from hardcheck.bounds import clique_norm, single_index_norm, wigner_norm


def test_the_exact_worked_values():
    assert wigner_norm(dimension=10, signal="1/2", degree=2).exact == "293/256"
    assert clique_norm(vertices=6, clique=3, degree=2).exact == "7/4"
    assert single_index_norm("abs", samples=2, dimension=3, degree=4).exact == "34/15"


def test_the_rounded_worked_values():
    wigner = [wigner_norm(dimension=1000, signal=s, degree=20) for s in (0.5, 0.9, 1, 1.5)]
    clique = [clique_norm(vertices=10**4, clique=k, degree=10) for k in (20, 50, 100, 200)]
    single = [single_index_norm("abs", samples=n, dimension=1000, degree=20) for n in (100, 250, 500, 1000)]
    assert [f"{float(norm):.6g}" for norm in wigner] == ["1.1546", "2.26179", "4.79232", "1.80758e+06"]
    assert [f"{float(norm):.6g}" for norm in clique] == ["1.00076", "1.06007", "879.744", "1.61828e+09"]
    assert [f"{float(norm):.6g}" for norm in single] == ["1.11824", "1.4151", "3.70014", "371.705"]
    assert all("conjecture" in norm.trusted[0] for norm in wigner + clique + single)


def test_the_full_wigner_sum():
    norm = wigner_norm(dimension=10, signal=0.9, degree=100)
    assert float(norm) == pytest.approx(float(mpmath.hyp1f1(0.5, 5, 4.05)), rel=1e-12)
    assert norm.upper**2 <= 1 / (1 - Fraction(81, 100))


def test_sign_labels_agree_with_their_hermite_coefficients():
    # For y = sign(G), E(He_k | y) = y * mu_k.
    series = [
        0 if k % 2 == 0 else math.prod(range(1, k - 1, 2)) ** 2 * 2 / math.pi / math.factorial(k) for k in range(1, 9)
    ]
    named, listed = (single_index_norm(labels, samples=5, dimension=4, degree=8) for labels in ("sign", series))
    assert float(named) == pytest.approx(float(listed), rel=1e-12)
    assert single_index_norm("sign", samples=2, dimension=4, degree=2).exact == "1 + 1/pi^2"


@pytest.mark.parametrize(
    "call",
    [
        lambda: clique_norm(vertices=3, clique=4, degree=1),
        lambda: wigner_norm(dimension=3, signal=1, degree=10**6),
        lambda: wigner_norm(dimension=2.5, signal=1, degree=1),
        lambda: single_index_norm("relu", samples=1, dimension=2, degree=2),
        lambda: single_index_norm([1], samples=1, dimension=2, degree=2),
    ],
)
def test_bad_input(call):
    with pytest.raises(InputError):
        call()
