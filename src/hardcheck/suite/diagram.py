"""Lays out the reductions of a suite as a graph, from left to right."""

from collections.abc import Sequence
from dataclasses import dataclass

import networkx

from .entries import ClaimResult

_GAP, _ROW, _LETTER, _PADDING = 90, 48, 8, 20


@dataclass(frozen=True)
class Box:
    """A problem. `x` is its left side and `y` its middle."""

    name: str
    x: int
    y: int
    width: int


@dataclass(frozen=True)
class Arrow:
    """`number` is the claim's place in the suite, from 1."""

    number: int
    claim: ClaimResult
    start: Box
    end: Box


@dataclass(frozen=True)
class Diagram:
    boxes: list[Box]
    arrows: list[Arrow]
    width: int
    height: int


def diagram(claims: Sequence[ClaimResult]) -> Diagram | None:
    """Near misses that were refuted, as expected, are left out: they connect nothing."""
    shown = [(n, c, c.edge) for n, c in enumerate(claims, 1) if c.edge and not (c.ok and c.verdict == "refuted")]
    if not shown:
        return None
    graph = networkx.DiGraph([edge for _, _, edge in shown])
    boxes: dict[str, Box] = {}
    widths = [_LETTER * len(name) + _PADDING for name in graph]
    top = 0
    # Problems that reduce to each other share a column, and unconnected parts stand one below another.
    for part in sorted(map(sorted, networkx.weakly_connected_components(graph))):
        condensed = networkx.condensation(graph.subgraph(part))
        columns = [
            sorted(name for node in generation for name in condensed.nodes[node]["members"])
            for generation in networkx.topological_generations(condensed)
        ]
        height = _ROW * max(map(len, columns))
        for index, column in enumerate(columns):
            for row, name in enumerate(column):
                middle = top + (height - _ROW * len(column)) // 2 + _ROW * row + _ROW // 2
                boxes[name] = Box(name, 1 + index * (max(widths) + _GAP), middle, max(widths))
        top += height
    arrows = [Arrow(number, claim, boxes[edge[0]], boxes[edge[1]]) for number, claim, edge in shown]
    return Diagram(list(boxes.values()), arrows, max(box.x + box.width for box in boxes.values()) + 1, top)
