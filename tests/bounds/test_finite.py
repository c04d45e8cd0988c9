import math
from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pytest

from hardcheck import InputError
from hardcheck.bounds import DetectionProblem, FiniteClass, descent_steps, descent_success
from hardcheck.bounds.finite import szorenyi_bound
from hardcheck.kernel.replay import replay


@pytest.mark.parametrize(("d", "k", "alignment"), [(6, 3, 20), (5, 1, 5), (4, None, 16)])
def test_orthonormal_targets_have_their_number_as_alignment(d, k, alignment):
    found = FiniteClass.parities(d, k).alignment()
    assert found.lower == found.upper == alignment
    assert replay(found.certificate).summary.endswith(f"exactly 1/{alignment}")


@pytest.mark.parametrize("seed", range(12))
def test_alignment_encloses_the_floating_point_value(seed):
    random = Random(seed)
    size, scale = random.randint(1, 9), Fraction(10) ** random.choice((-400, 0, 400))
    rows = [[random.randint(-4, 4) for _ in range(6)] for _ in range(size)]
    inputs, prior = ([random.randint(1, 10 ** random.randint(1, 9)) for _ in range(n)] for n in (6, size))
    scaled = np.sqrt(np.array(prior) / sum(prior))[:, None] * rows * np.sqrt(np.array(inputs) / sum(inputs))
    found = FiniteClass([[v * scale for v in row] for row in rows], inputs=inputs, prior=prior).alignment()
    assert found.lower <= found.upper <= found.lower * Fraction(100_000_001, 100_000_000)
    assert float(found.lower * scale**2) == pytest.approx(np.linalg.norm(scaled, 2) ** -2, rel=1e-8)


def test_a_rational_eigenvalue_that_is_not_the_largest_is_not_taken():
    # The eigenvalues are 1 + 1e-14, 1 and 0, up to scale, and floats round the first to the second.
    rows = [[1, 0], [0, 1], [Fraction(1, 10**7), 0]]
    found = FiniteClass(rows).alignment()
    assert found.lower <= 6 / (1 + Fraction(1, 10**14)) <= found.upper


def test_arrays_floats_and_text_read_alike():
    found = [FiniteClass(rows).alignment() for rows in (np.array([[0.1, 1]]), [["1/10", np.int64(1)]], [[0.1, True]])]
    assert {value.exact for value in found} == {"200/101"}


def test_the_dimension_bound_carries_its_certificate():
    bound = FiniteClass.parities(5, 2).kernel_samples(error="1/4")
    assert (bound.value, bound.vacuous) == (8, False)
    assert replay(bound.certificate).establishes == "bound"
    assert FiniteClass([[1, 1]]).kernel_samples(error=0.5).vacuous


def test_the_worked_statistical_dimensions():
    problem = FiniteClass.parities(3).against_random_labels()
    assert problem.sda("3/10") == Fraction(8, 3)
    assert problem.sdc(0, 1) * Fraction(3, 10) == Fraction(12, 5)
    assert problem.sda(1) is None
    assert problem.sdc(0, "1/2") == 0
    assert FiniteClass.parities(1).against_random_labels().sda("3/4") == 2


def test_sda_with_huge_denominators():
    assert DetectionProblem([[10**30, 1], [1, 10**30 + 1]]).sda("1/2") == 1


def test_sq_alignment_under_a_skewed_null():
    # The chi-squared divergence of (1/2, 1/2) from (1/4, 3/4) is 1/3.
    assert DetectionProblem([[1, 1]], null=[1, 3]).alignment().exact == "3"


def test_the_alignment_is_above_half_the_sq_dimension():
    rows = [[1, 1, 1, 1, 1, 1], [1, 1, 1, 1, -1, -1], [1, 1, -1, -1, 1, 1]]
    assert FiniteClass(rows).sq_dimension() == 3
    assert FiniteClass(rows).alignment().lower > Fraction(3, 2)


def test_szorenyi_for_all_parities_on_twenty_bits():
    assert szorenyi_bound(2**20, Fraction(1, 10)).value == 5242
    assert FiniteClass.parities(2).szorenyi_queries(1).vacuous


def test_the_worked_junk_flow_bound():
    assert math.comb(100, 5) == 75287520
    bound = descent_success(75287520, steps=10**4, margin=0.1, noise=0.1)
    assert Fraction("0.0576") < bound.value <= Fraction("0.0577")
    assert (bound.value - Fraction(10, 75287520)) ** 2 >= Fraction(25 * 10**4, 75287520)
    assert not bound.vacuous


@pytest.mark.parametrize(("alignment", "success"), list(product((1000, 75287520), ("1/2", "9/10"))))
def test_steps_invert_the_success_bound(alignment, success):
    steps = descent_steps(alignment, margin=0.1, noise=0.3, clip=2, success=success).value
    before, at = (descent_success(alignment, steps=n, margin=0.1, noise=0.3, clip=2).value for n in (steps - 1, steps))
    assert before < Fraction(success) <= at


def test_a_margin_below_the_reciprocal_alignment_is_vacuous():
    bound = descent_steps(3, margin="1/3", noise=100)
    assert bound.value == 0
    assert str(bound).startswith("vacuous")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: FiniteClass([]), "at least one target"),
        (lambda: FiniteClass([1, 2]), "a row of values"),
        (lambda: FiniteClass([[1, 2], [1]]), "target 2 has 1 values"),
        (lambda: FiniteClass([[float("nan")]]), "exact number"),
        (lambda: FiniteClass([[1]], prior=[1, 1]), "2 masses"),
        (lambda: FiniteClass([[1]], inputs=[0]), "above 0"),
        (lambda: FiniteClass([[1, 1]]).alignment([1, 1]), "infinite"),
        (lambda: FiniteClass([[1, 1]]).alignment([1]), "reference has 1"),
        (lambda: FiniteClass([[2, 1]]).sq_dimension(), "norm 1"),
        (lambda: FiniteClass([[2, 1]]).against_random_labels(), "1 or -1"),
        (lambda: FiniteClass.parities(20), "limit"),
        (lambda: FiniteClass.parities(5).against_random_labels().sda(0.5), "limit"),
        (lambda: DetectionProblem([[1, -1]]), "no distribution"),
        (lambda: descent_steps(10, margin=0, noise=1), "above 0"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
