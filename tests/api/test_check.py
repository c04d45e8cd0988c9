import pytest
import sympy

import hardcheck


def test_a_result_is_true_only_when_proved():
    assert hardcheck.check("(x + 1)^2 = x^2 + 2*x + 1 for x in R")
    assert not hardcheck.check(
        "chebyshevt(m, chebyshevt(n, x)) = chebyshevt(m*n, x) for m in 0.., n in 0.., x in R", timeout=2
    )


def test_the_assumptions_of_a_sympy_relation_are_its_domain():
    n = sympy.Symbol("n", integer=True, positive=True)
    result = hardcheck.check(n**2 <= 2**n)
    assert (result.verdict, result.counterexample) == ("refuted", {"n": "3"})


@pytest.mark.parametrize(("statement", "timeout"), [(sympy.true, 1), (3, 1), ("1 = 1", 0), ("1 = 1", None)])
def test_bad_input(statement, timeout):
    with pytest.raises(hardcheck.InputError):
        hardcheck.check(statement, timeout=timeout)
