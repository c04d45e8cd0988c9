"""From a link and a method to what is run, and to what the theory predicts of it."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from hardcheck.bounds import hypercube
from hardcheck.bounds.analysis import gaussian_link, hypercube_link, run_analysis
from hardcheck.bounds.floats import Array, Piecewise
from hardcheck.bounds.gaussian import GaussianLink
from hardcheck.bounds.law import coordinates, refusal
from hardcheck.bounds.reals import Real, precise, total
from hardcheck.bounds.result import Request
from hardcheck.exact.calculus import derivative
from hardcheck.exact.failures import Unknown
from hardcheck.kernel.tree import Expr
from hardcheck.runtime import workers
from hardcheck.runtime.errors import InputError

from . import kernels, neuron, two_layer
from .objectives import SingleIndex
from .result import Plan

_BOUNDS = ("kernel_samples", "descent_steps", "csq_queries")
_MAX_TERMS = 4096


@precise
def prepare(node: Expr, law: str, method: str, dimensions: Sequence[int]) -> None:
    """Reports the plan, and then the lower bounds in each dimension."""
    try:
        workers.report((_gaussian if law == "gaussian" else _hypercube)(node, method))
    except (InputError, Unknown) as error:
        raise refusal(node, error) from None
    for d in dimensions:
        found: dict[str, Any] = {}
        run_analysis(node, Request(law, d), found.update)
        workers.report({"dimension": d, **{name: found.get(name) for name in _BOUNDS}})


def _float(value: Real) -> float:
    number = float(value.ball)
    if abs(number) > 1e100 or (value.sign and abs(number) < 1e-100):
        raise InputError("it cannot be simulated: its numbers are too large or too small for floating point")
    return number


def _gaussian(node: Expr, method: str) -> Plan:
    link = gaussian_link(node)
    pieces = link.profile.pieces
    energies = [mu * mu * Fraction(1, math.factorial(k)) for k, mu in enumerate(link.coefficients)]
    if method == "kernel":
        return _kernel(Piecewise.of(pieces).of_first_column, "gaussian", enumerate(energies), link.energy)
    target = single_index(link)
    if not any(target.derivative.formulas) and method != "harmonic":
        raise InputError("its derivative is 0 wherever it has one, so a gradient cannot move; try harmonic or kernel")
    k = target.information_exponent
    predicted, formula = (max(1, k - 1), "k - 1") if method == "sgd" else (max(1, k / 2), "k/2")
    prediction = f"max(1, {formula}) for the information exponent k = {k}"
    return Plan(partial(neuron.descend, target, method), float(predicted), prediction, neuron.RULE)


def single_index(link: GaussianLink) -> SingleIndex:
    # A coefficient that cannot be told from 0 is far below what floats resolve.
    if (k := link.information_exponent().upper) is None:
        raise InputError(f"it has no Hermite coefficient of a degree from 1 to {len(link.coefficients) - 1} to learn")
    pieces, deviation = link.profile.pieces, math.sqrt(_float(link.variance))
    return SingleIndex(
        Piecewise.of(pieces),
        Piecewise.of([(cell, derivative(formula, 0)) for cell, formula in pieces]),
        _float(link.coefficients[0]),
        deviation,
        tuple(
            float(mu.ball / Real(math.factorial(j)).ball.sqrt()) / deviation for j, mu in enumerate(link.coefficients)
        ),
        k,
        link.profile.degree,
    )


def _hypercube(node: Expr, method: str) -> Plan:
    names = coordinates(node)
    coefficients = {mask: value for mask, value in hypercube_link(node, names).items() if value.sign}
    if len(coefficients) > _MAX_TERMS:
        raise InputError(f"its {len(coefficients):,} terms are past the limit of {_MAX_TERMS:,} for a simulation")
    masks = sorted(sorted(coefficients), key=int.bit_count)
    link = two_layer.Walsh(
        tuple(
            (name, tuple(hypercube.bits(mask)), _float(coefficients[mask]))
            for name, mask in zip(hypercube.monomials(masks, names), masks, strict=True)
        )
    )
    if method == "kernel":
        energies = [(mask.bit_count(), value * value) for mask, value in coefficients.items()]
        return _kernel(link, "hypercube", energies, total(e for _, e in energies), len(names))
    _, leap, _ = hypercube.leap_bounds(coefficients)
    prediction = f"max(1, leap - 1) for the leap {leap}, which is a conjecture in general"
    return Plan(partial(two_layer.train, link, leap), float(max(1, leap - 1)), prediction, two_layer.RULE)


def _kernel(
    link: Callable[[Array], Array], law: str, energies: Iterable[tuple[int, Real]], energy: Real, width: int = 1
) -> Plan:
    """The kernel has the least degree that leaves at most half of the energy. What it leaves acts as noise."""
    by_degree: defaultdict[int, float] = defaultdict(float)
    for degree, part in energies:
        by_degree[degree] += float(part.ball) / _float(energy)
    left = 1.0
    for degree in sorted(by_degree):
        left -= by_degree[degree]
        if left <= kernels.GOAL + 1e-12:
            break
    else:
        raise InputError(f"more than half of its energy lies above degree {max(by_degree)}, beyond any simulation")
    # With exactly half left, only infinitely many samples would do; a kernel of the next degree gets there.
    following = min((k for k, share in by_degree.items() if k > degree and share), default=degree)
    reach = degree if left < kernels.GOAL - 1e-12 else following
    problem = kernels.Regression(link, law, max(reach, 1), 0.01 + max(left, 0) / (1 - left))
    _, labels = problem.draw(np.random.default_rng(0), 4096, width)
    problem = replace(problem, classify=bool(np.allclose(abs(labels), 1)))
    prediction = f"the terms up to degree {degree} hold at least half of E[f^2]"
    return Plan(partial(kernels.regress, problem), float(degree), prediction, problem.rule())
