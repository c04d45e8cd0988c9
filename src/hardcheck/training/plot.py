"""Pictures of a result: the plane's points with the network or the obstruction, or else the bounds over time."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hardcheck.formats.reading import Reading
from hardcheck.kernel.evidence import Json
from hardcheck.problems.networks import Network
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.extras import import_extra

from .result import TrainResult

_FORMATS = ("png", "svg", "pdf")
_COLOURS = {1: "#0072b2", -1: "#d55e00"}
_MARKERS = {1: "o", -1: "^"}
_DRAWABLE = 10**100
_CIRCUITS_SHOWN = 8
Point = tuple[float, float]


def format_of(path: str) -> str:
    """The picture's format. Called before training, so that no search is lost to a bad name or a missing library."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in _FORMATS:
        raise InputError(f"{path}: a plot's name must end in .png, .svg or .pdf")
    import_extra("matplotlib.figure", "plot")
    return suffix


def draw(reading: Reading, result: TrainResult, picture_format: str) -> bytes:
    figure = import_extra("matplotlib.figure", "plot").Figure(figsize=(6.4, 5.2), layout="constrained")
    axes = figure.subplots()
    data = reading.data
    drawable = all(-_DRAWABLE < value < _DRAWABLE for row in data.rows for value in row.values)
    if data.dimension == 2 and data.rows and reading.classes and drawable:
        _draw_plane(axes, reading, result)
    else:
        _draw_bounds(axes, result)
    proved = result.errors and result.errors == result.lower_bound
    gap = f"{result.lower_bound} to {result.errors} errors" if result.errors else result.answer
    axes.set_title(f"{result.model}: {f'fewest errors {result.errors}' if proved else gap}")
    for text in figure.legend(loc="outside lower center", ncols=3, frameon=False).get_texts():
        text.set_parse_math(False)
    picture = io.BytesIO()
    figure.savefig(picture, format=picture_format, dpi=130)
    return picture.getvalue()


def _draw_bounds(axes: Any, result: TrainResult) -> None:
    steps = [*result._history, (result.seconds, result.errors, result.lower_bound)]
    style = {"where": "post", "marker": "o", "markersize": 4, "clip_on": False}
    found = [(time, errors) for time, errors, _ in steps if errors is not None]
    if found:
        axes.step(*zip(*found, strict=True), label="best network found", color=_COLOURS[-1], **style)
    proved = [(0.0, 0), *((time, bound) for time, _, bound in steps)]
    axes.step(*zip(*proved, strict=True), label="proved lower bound", color=_COLOURS[1], **style)
    axes.set(xlabel="seconds", ylabel="errors", xlim=(0, None), ylim=(0, max(1.1, axes.get_ylim()[1])))
    axes.yaxis.get_major_locator().set_params(integer=True)


def _draw_plane(axes: Any, reading: Reading, result: TrainResult) -> None:
    data, network = reading.data, result.network
    points = [(float(x), float(y)) for x, y in data.dense()]
    assert reading.classes is not None
    for label, name in zip((1, -1), reading.classes, strict=True):
        if own := [point for point, other in zip(points, data.labels, strict=True) if other == label]:
            text = f"label {name}" if name is not None else "other labels"
            axes.scatter(*zip(*own, strict=True), s=24, c=_COLOURS[label], marker=_MARKERS[label], label=text, zorder=3)
    axes.margins(0.08)
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    for set_label, name in zip((axes.set_xlabel, axes.set_ylabel), reading.names or ("x1", "x2"), strict=True):
        set_label(name, parse_math=False)

    ringed, meaning = (network.mistakes(data), "misclassified") if network else ([], "")
    if isinstance(network, Network):
        _draw_network(axes, network)
    elif result.certificate and not network:
        circuits = _circuits(result.certificate)
        ringed, meaning = sorted({row for circuit in circuits for row in circuit}), "in an obstructing circuit"
        for circuit in circuits[:_CIRCUITS_SHOWN]:
            for label, colour in _COLOURS.items():
                hull = [points[row] for row in circuit if data.labels[row] == label]
                axes.fill(*zip(*hull, strict=True), facecolor=f"{colour}20", edgecolor=colour, linewidth=1.2)
    if ringed:
        rings = zip(*(points[row] for row in ringed), strict=True)
        axes.scatter(*rings, s=130, facecolors="none", edgecolors="black", linewidths=0.9, label=meaning, zorder=4)


def _circuits(certificate: Json) -> list[list[int]]:
    refutations = [proof for proof in certificate.get("refutations", []) if "circuits" in proof]
    return [[row - 1 for row in rows] for proof in refutations for rows, _ in proof["circuits"]]


def _draw_network(axes: Any, network: Network) -> None:
    """Each plane as a line, and their intersection shaded in the colour of the class that it holds."""
    (left, right), (low, high) = axes.get_xlim(), axes.get_ylim()
    region = window = [(left, low), (right, low), (right, high), (left, high)]
    weights, biases, _ = network.layers[0]
    for unit, bias in zip(weights, biases, strict=True):
        scale = max(max(value, -value) for value in (*unit, bias)) or 1
        plane = [float(value / scale) for value in (*unit, bias)]
        region, _ = _clip(region, plane)
        if ends := _clip(window, plane)[1]:
            axes.plot(*zip(*ends, strict=True), color="#333333", linewidth=1.2)
    inside = -1 if len(network.layers) > 1 and network.layers[1].weights[0][0] < 0 else 1
    if region:
        axes.fill(*zip(*region, strict=True), color=_COLOURS[inside], alpha=0.13, linewidth=0)


def _clip(polygon: Sequence[Point], plane: Sequence[float]) -> tuple[list[Point], list[Point]]:
    """The part of a convex polygon on a plane's nonnegative side, and the points at which the plane crosses it."""
    kept, crossings = [], []
    for start, end in zip(polygon, [*polygon[1:], *polygon[:1]], strict=True):
        before, after = (plane[0] * x + plane[1] * y + plane[2] for x, y in (start, end))
        if before >= 0:
            kept.append(start)
        if (before >= 0) != (after >= 0):
            share = before / (before - after)
            crossings.append((start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])))
            kept.append(crossings[-1])
    return kept, crossings
