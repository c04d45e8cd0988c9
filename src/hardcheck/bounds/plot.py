"""The kernel lower bound, drawn below a simulation of kernel ridge regression."""

from __future__ import annotations

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from hardcheck.runtime.errors import InputError
from hardcheck.runtime.extras import import_extra
from hardcheck.runtime.files import AnyPath, write_atomic
from hardcheck.runtime.outputs import guard

from .algorithms import Array, kernel_ridge
from .result import AnalyzeResult
from .spectrum import Spectrum

MAX_DIMENSION = 1000
_FORMATS = (".png", ".svg", ".pdf")
_SIZES = (2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048)
_TEST_POINTS = 4000
_RIDGES = (1e-3, 1e-1, 10.0)


def check_dimension(dimension: int | None) -> None:
    if dimension is None:
        raise InputError("a plot needs a dimension")
    if dimension > MAX_DIMENSION:
        raise InputError(f"a plot simulates the problem, and has a limit of dimension {MAX_DIMENSION:,}")


def check_plot(path: AnyPath) -> None:
    """Refuse before any work is done."""
    if Path(path).suffix.lower() not in _FORMATS:
        raise InputError(f"{path}: a plot's name ends in one of {', '.join(_FORMATS)}")
    guard([path])
    import_extra("matplotlib.figure", "plot")


def simulate(target: Callable[[Array], Array], law: str, d: int, spectrum: Spectrum) -> dict[str, tuple[float, ...]]:
    """Relative errors at several sample sizes. The kernel treats all directions alike, so one target stands for all."""
    random = np.random.default_rng(0)
    shape = (_TEST_POINTS + _SIZES[-1], d)
    inputs = random.normal(size=shape) if law == "gaussian" else random.choice((1.0, -1.0), size=shape)
    labels = np.asarray(target(inputs))
    test, truth, inputs, labels = (
        inputs[:_TEST_POINTS],
        labels[:_TEST_POINTS],
        inputs[_TEST_POINTS:],
        labels[_TEST_POINTS:],
    )

    if not 0 < (energy := np.mean(truth**2)) < np.inf:
        raise InputError("it cannot be simulated for a plot: in floating point, its labels are all zero or overflow")

    def kernel(left: Array, right: Array) -> Array:
        distances = (left**2).sum(axis=1)[:, None] + (right**2).sum(axis=1) - 2 * left @ right.T
        return np.exp(-distances / (2 * d))

    def error(n: int, ridge: float) -> float:
        predict = kernel_ridge(inputs[:n], labels[:n], kernel=kernel, ridge=ridge / n)
        return float(np.mean((predict(test) - truth) ** 2) / energy)

    return {
        "samples": _SIZES,
        "bound": tuple(float(spectrum.error(n)) for n in _SIZES),
        "simulated": tuple(min(error(n, ridge) for ridge in _RIDGES) for n in _SIZES),
    }


def draw(result: AnalyzeResult, path: AnyPath) -> None:
    assert result.simulation is not None
    samples, bound, simulated = (result.simulation[key] for key in ("samples", "bound", "simulated"))
    figure = new_figure(7, 4.5)
    axes = figure.subplots()
    axes.plot(samples, simulated, "o-", color="#d95f02", label="one simulated run of kernel ridge (no verdict)")
    axes.plot(samples, bound, "s-", color="#1b4f8a", markersize=4, label="lower bound for every kernel method")
    axes.fill_between(samples, bound, color="#1b4f8a", alpha=0.12)
    axes.set_title(f"{shortened(result.link)} in dimension {result.dimension}", parse_math=False)
    axes.set(xscale="log", xlabel="samples", ylabel="mean squared error / E[f²]", ylim=(0, max(1.0, *simulated) * 1.05))
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize="small")
    save(figure, path)


def shortened(link: str) -> str:
    return link if len(link) <= 50 else f"{link[:47]}..."


def new_figure(width: float, height: float) -> Any:
    return import_extra("matplotlib.figure", "plot").Figure(figsize=(width, height), layout="constrained")


def save(figure: Any, path: AnyPath) -> None:
    image = io.BytesIO()
    figure.savefig(image, format=Path(path).suffix[1:].lower(), dpi=130)
    write_atomic(path, image.getvalue())
