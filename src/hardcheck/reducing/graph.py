"""The catalogue's reductions as a graph of problems, and their composition along a path."""

import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from itertools import pairwise
from typing import Any

import networkx as nx

from hardcheck.kernel.learning.hypotheses import MAX_SIZE
from hardcheck.problems.data import DataSet
from hardcheck.problems.hypergraphs import Coloring
from hardcheck.problems.models import Model
from hardcheck.problems.networks import Hypothesis
from hardcheck.problems.problem import Problem
from hardcheck.problems.training import Training, to_hypothesis, to_witness
from hardcheck.runtime.errors import InputError

from .reduction import Reduction

_CATALOGUE = "hardcheck.reductions"


def _catalogue(colors: int | None) -> Iterator[tuple[Reduction, bool]]:
    """Each reduction that is claimed to be proved, and whether `verify` runs that very claim."""
    for found in pkgutil.iter_modules(import_module(_CATALOGUE).__path__):
        module = import_module(f"{_CATALOGUE}.{found.name}")
        claims = [c for c in getattr(module, "CLAIMS", ()) if isinstance(c, Reduction) and c.expect == "proved"]
        yield from ((claim, True) for claim in claims)
        # A module whose reduction works for any number of colours builds it with `with_colors`.
        if colors and hasattr(module, "with_colors") and all(claim.source != Coloring(colors) for claim in claims):
            yield module.with_colors(colors), False


def catalogue_graph(colors: int | None = None) -> Any:
    """A MultiDiGraph of problems' names. An edge's key is a reduction's name; it has `reduction` and `in_suite`.

    `colors` adds the reductions from colouring with that many colours. Embeddings are not edges: they have no way back.
    """
    graph = nx.MultiDiGraph()
    for reduction, in_suite in _catalogue(colors):
        ends = str(reduction.source), str(reduction.target)
        graph.add_edge(*ends, key=reduction.name, reduction=reduction, in_suite=in_suite)
    return graph


@dataclass(frozen=True)
class Chain:
    """Reductions composed, from a source problem to training a model."""

    steps: tuple[Reduction, ...]
    model: Model
    # The names of the steps that `verify` does not run, as their number of colours is not in the suite.
    unproved: frozenset[str]

    def stages(self, instance: Any) -> list[Any]:
        """The instance, and its image after each step."""
        stages = [instance]
        for step in self.steps:
            stages.append(step.instance(stages[-1]))
        return stages

    def instance(self, instance: Any) -> DataSet:
        data: DataSet = self.stages(instance)[-1]
        return data

    def forward(self, instance: Any, witness: Any) -> Hypothesis:
        """The hypothesis for a witness of the source instance."""
        *stages, data = self.stages(instance)
        for step, stage in zip(self.steps, stages, strict=True):
            assert step.forward is not None
            witness = step.forward(stage, witness)
        return to_hypothesis(self.model, data, witness)

    def back(self, instance: Any, hypothesis: Hypothesis) -> Any:
        """The witness of the source instance for a hypothesis that fits its image."""
        *stages, data = self.stages(instance)
        witness = to_witness(self.model, data, hypothesis)
        for step, stage in zip(reversed(self.steps), reversed(stages), strict=True):
            assert step.back is not None
            witness = step.back(stage, witness)
        return witness


def chain(source: Problem, model: Model) -> Chain:
    """The shortest chain from `source` to training `model`. With none, the InputError says what can be reached."""
    graph = catalogue_graph(source.colors if isinstance(source, Coloring) and source.colors <= MAX_SIZE else None)
    graph.add_node(str(source))
    paths = nx.single_source_shortest_path(graph, str(source))
    if str(model) not in paths:
        targets = {edge.target for _, _, edge in graph.edges(paths, data="reduction")}
        models = ", ".join(sorted(str(target) for target in targets if isinstance(target, Training)))
        raise InputError(f"no chain of reductions leads from {source} to {model}; it reaches {models or 'no model'}")
    # Between the same two problems, a reduction made for them is preferred to one with a parameter.
    edges = [graph[a][b][min(graph[a][b], key=lambda name: "[" in name)] for a, b in pairwise(paths[str(model)])]
    unproved = frozenset(edge["reduction"].name for edge in edges if not edge["in_suite"])
    return Chain(tuple(edge["reduction"] for edge in edges), model, unproved)
