import pytest
from hardcheck.identities import addition_theorem_basis as theorem

from hardcheck.runtime.claims import Effort


def test_the_theorem_is_checked_and_not_called_proved():
    (claim,) = theorem.CLAIMS
    result = claim.run(Effort(30))
    assert (result.verdict, result.certified) == ("checked", False)


@pytest.mark.parametrize(("d", "l"), [(2, 0), (2, 5), (3, 4), (5, 3)])
def test_each_doubled_coefficient_is_rejected(d, l):
    right = theorem.zonal_coefficients(d, l)
    assert theorem.disagreement(d, l, right) is None
    for j in range(len(right)):
        found = theorem.disagreement(d, l, [c * (2 if i == j else 1) for i, c in enumerate(right)])
        assert (found["d"], found["l"], sum(found["exponents of x"])) == (d, l, l)


def test_the_polynomial_of_another_dimension_is_rejected():
    assert theorem.disagreement(4, 2, theorem.zonal_coefficients(3, 2)) is not None
