"""The claims themselves run in `hardcheck verify`. These tests show that they can fail, and pin their worked values."""

from fractions import Fraction

import pytest
from hardcheck.identities import gaussian_bounds, hypercube_bounds, query_bounds

from hardcheck.bounds import finite, gaussian, low_degree, placement


def doubled(function):
    return lambda *args: 2 * function(*args)


@pytest.mark.parametrize(
    ("module", "name", "change", "search"),
    [
        (gaussian, "power_weight", doubled, gaussian_bounds.spectrum_differs),
        (gaussian, "power_weight", doubled, gaussian_bounds.alignment_differs),
        (low_degree, "sphere_moments", lambda f: lambda d: f(d + 1), gaussian_bounds.wigner_differs),
        (low_degree, "sphere_moments", lambda f: lambda d: f(d + 1), gaussian_bounds.single_index_differs),
        (placement, "_blocks", lambda f: lambda o, s, d: f(o, s, d + 1), hypercube_bounds.spectrum_differs),
        (finite, "_largest_clique", doubled, query_bounds.dimensions_differ),
    ],
)
def test_a_wrong_formula_is_caught(monkeypatch, module, name, change, search):
    monkeypatch.setattr(module, name, change(getattr(module, name)))
    assert search() is not None


def test_worked_counterexamples():
    assert [hypercube_bounds.perceptron_updates(d) for d in (4, 8, 12)] == [77, 3737, 175679]
    assert gaussian_bounds.harmonic_part_differs()["norm"] == Fraction(18, 2 + 2)
