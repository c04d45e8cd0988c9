"""The catalogue's reductions as a graph of problems, and their composition along a path."""

import pkgutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import pairwise
from typing import Any

import networkx as nx

from hardcheck.kernel.learning.hypotheses import MAX_SIZE
from hardcheck.problems.hypergraphs import Coloring
from hardcheck.problems.models import Model
from hardcheck.problems.networks import Hypothesis
from hardcheck.problems.problem import Problem
from hardcheck.problems.training import Training, to_hypothesis, to_witness
from hardcheck.runtime.errors import InputError

from .reduction import Reduction
from .traced.problems import FewErrors

_CATALOGUE = "hardcheck.reductions"


def _catalogue(colors: int | None) -> Iterator[Reduction]:
    """Each reduction that is claimed to be proved."""
    for found in pkgutil.iter_modules(import_module(_CATALOGUE).__path__):
        module = import_module(f"{_CATALOGUE}.{found.name}")
        claims = [c for c in getattr(module, "CLAIMS", ()) if isinstance(c, Reduction) and c.expect == "proved"]
        yield from claims
        # A module whose reduction works for any number of colours builds it with `with_colors`.
        if colors and hasattr(module, "with_colors") and all(claim.source != Coloring(colors) for claim in claims):
            yield module.with_colors(colors)


def catalogue_graph(colors: int | None = None) -> Any:
    """A MultiDiGraph of problems' names. An edge's key is a reduction's name, and it has `reduction`.

    `colors` adds the reductions from colouring with that many colours. Embeddings are not edges: they have no way back.
    """
    graph = nx.MultiDiGraph()
    for reduction in _catalogue(colors):
        ends = str(reduction.source), str(reduction.target)
        graph.add_edge(*ends, key=reduction.name, reduction=reduction)
    return graph


@dataclass(frozen=True)
class Chain:
    """Reductions composed, from a source problem to another problem, or to training a model."""

    steps: tuple[Reduction, ...]

    @property
    def model(self) -> Model:
        """Of a chain that ends in training."""
        target = self.steps[-1].target
        assert isinstance(target, Training | FewErrors)
        return target.model

    def stages(self, instance: Any) -> list[Any]:
        """The instance, and its image after each step."""
        stages = [instance]
        for step in self.steps:
            stages.append(step.instance(stages[-1]))
        return stages

    def instance(self, instance: Any) -> Any:
        return self.stages(instance)[-1]

    def forward(self, instance: Any, witness: Any) -> Hypothesis:
        """The hypothesis for a witness of the source instance."""
        *stages, data = self.stages(instance)
        for step, stage in zip(self.steps, stages, strict=True):
            assert step.forward is not None
            witness = step.forward(stage, witness)
        return to_hypothesis(self.model, data, witness)

    def back(self, stages: Sequence[Any], witness: Any) -> Any:
        """The witness of the first of the `stages`, for one of the last, or for a hypothesis that fits it."""
        if isinstance(witness, Hypothesis):
            witness = to_witness(self.model, getattr(stages[-1], "data", stages[-1]), witness)
        for step, stage in zip(reversed(self.steps), reversed(stages[:-1]), strict=True):
            assert step.back is not None
            witness = step.back(stage, witness)
        return witness


def chain(source: Problem, target: Model | str, special: Problem | None = None) -> Chain:
    """The shortest chain to a model or a problem's name: from `special`, a case of `source`, if there is one from it.

    With none, the InputError says what can be reached.
    """
    graph = catalogue_graph(source.colors if isinstance(source, Coloring) and source.colors <= MAX_SIZE else None)
    graph.add_node(str(source))
    paths = nx.single_source_shortest_path(graph, str(source))
    paths |= nx.single_source_shortest_path(graph, str(special)) if special else {}
    if len(paths.get(str(target), ())) < 2:
        names = (name for name, path in paths.items() if path[1:] and name != str(Coloring(2)))
        reached = ", ".join(sorted(names, key=lambda name: (name != "3-node" and ":" not in name, name)))
        raise InputError(f"no chain of reductions leads from {source} to {target}; it reaches {reached or 'no model'}")
    # Between the same two problems, a reduction made for them is preferred to one with a parameter.
    edges = [graph[a][b][min(graph[a][b], key=lambda name: "[" in name)] for a, b in pairwise(paths[str(target)])]
    return Chain(tuple(edge["reduction"] for edge in edges))
