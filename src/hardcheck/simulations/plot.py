"""The samples that the runs needed against the dimension, and the course of a two-layer run."""

from __future__ import annotations

import math
import statistics
from collections.abc import Mapping
from typing import Any

from hardcheck.bounds.plot import new_figure, save, shortened
from hardcheck.runtime.files import AnyPath

from .result import SimulateResult, fitted_runs

_RUNS, _BOUND = "#d95f02", "#1b4f8a"


def draw(result: SimulateResult, path: AnyPath) -> None:
    figure = new_figure(12 if result.curves else 7, 5.2)
    figure.suptitle(f"{result.method} on {shortened(result.link)} (a simulation, no verdict)", parse_math=False)
    if result.curves:
        panels = figure.subplot_mosaic([["samples", "error"], ["samples", "terms"]])
        panels["terms"].sharex(panels["error"])
        _course(max(result.curves, key=lambda curve: (len(curve["samples"]) > 1, curve["dimension"])), panels)
    _samples(result, panels["samples"] if result.curves else figure.subplots())
    save(figure, path)


def _samples(result: SimulateResult, axes: Any) -> None:
    dimensions = sorted({run.dimension for run in result.runs})
    for succeeded, style, label in ((True, "o", "a run"), (False, "^", "a run that stopped short of the goal")):
        if points := [(run.dimension, run.used) for run in result.runs if run.used and bool(run.samples) == succeeded]:
            fill = _RUNS if succeeded else "none"
            axes.plot(*zip(*points, strict=True), style, color=_RUNS, markerfacecolor=fill, alpha=0.7, label=label)
    if result.exponent is not None and result.predicted is not None:
        xs, ys = zip(*fitted_runs(result.runs), strict=True)
        x, y, ends = statistics.geometric_mean(xs), statistics.geometric_mean(ys), (min(xs), max(xs))
        error = "" if result.exponent_error is None else f" ± {result.exponent_error:.2f}"
        fitted, predicted = f"fitted slope {result.exponent:.2f}{error}", f"predicted slope {result.predicted:g}"
        for slope, style, color, label in (
            (result.exponent, "-", _RUNS, fitted),
            (result.predicted, "--", "0.3", predicted),
        ):
            axes.plot(ends, [y * (d / x) ** slope for d in ends], style, color=color, label=label)
    bounds = [(row["dimension"], row["kernel_samples"]) for row in result.lower_bounds]
    if least := [(d, float(bound.value)) for d, bound in bounds if bound and 0 < bound.value < 1e300]:
        axes.plot(*zip(*least, strict=True), "s-", color=_BOUND, markersize=4, label="lower bound for kernel methods")
    axes.set(xscale="log", yscale="log", xlabel="dimension d", ylabel="samples")
    ticks = dimensions[:: math.ceil(len(dimensions) / 8)]
    axes.set_xticks(ticks, [f"{d:,}" for d in ticks])
    axes.set_xticks([], minor=True)
    if axes.lines:
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.12), ncols=2, frameon=False, fontsize="small")


def _course(curve: Mapping[str, Any], panels: Mapping[str, Any]) -> None:
    error, terms = panels["error"], panels["terms"]
    error.plot(curve["samples"], curve["error"], color=_RUNS)
    error.set(ylabel="error / variance", ylim=(0, None))
    error.set_title(f"the run with seed {curve['seed']} in dimension {curve['dimension']:,}", fontsize="medium")
    for name, values in curve["coefficients"].items():
        (line,) = terms.plot(curve["samples"], values, label=shortened(name))
        terms.axhline(curve["targets"][name], color=line.get_color(), linestyle=":", linewidth=1)
    terms.set(xlabel="samples", ylabel="coefficient")
    terms.set_title("what it has learned of each term (dotted: all of it)", fontsize="medium")
    terms.legend(loc="upper center", bbox_to_anchor=(0.5, -0.28), ncols=4, frameon=False, fontsize="small")
