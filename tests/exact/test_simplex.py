"""The exact simplex, alone and after HiGHS."""

import random

import pytest

from hardcheck.exact import simplex


@pytest.mark.parametrize("patience", [-1, 10**9], ids=["proposed", "exact"])
@pytest.mark.parametrize("scale", [1, 10**400], ids=["small", "beyond floats"])
def test_a_solution_is_exact_and_an_infeasible_system_has_none(monkeypatch, patience, scale):
    monkeypatch.setattr(simplex, "_PATIENCE", patience)
    rng = random.Random(0)
    for _ in range(10):
        columns = [[*(rng.randint(-9, 9) * scale + rng.randint(0, 1) for _ in range(4)), scale] for _ in range(12)]
        columns.append([*(-a - b for a, b in zip(columns[0][:-1], columns[1], strict=False)), 0])
        weights = simplex.feasible(columns, lambda: None, 60)
        *zeros, last = (sum(weight * columns[at][row] for at, weight in weights.items()) for row in range(5))
        assert min(weights.values()) >= 0 and not any(zeros) and last > 0
        assert simplex.feasible([[abs(first) + 1, *rest] for first, *rest in columns], lambda: None, 60) is None
