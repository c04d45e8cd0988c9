"""What `reduce` and `solve` are asked: a formula or a colouring problem, from a file or as a value."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hardcheck.formats import dimacs, hmetis
from hardcheck.problems.data import MAX_CELLS, DataSet
from hardcheck.problems.formulas import Formula, Satisfiability
from hardcheck.problems.hypergraphs import Coloring, Hypergraph
from hardcheck.problems.models import Model
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.files import AnyPath
from hardcheck.runtime.text import format_suffix

if TYPE_CHECKING:
    from .graph import Chain

Source = AnyPath | Formula | Hypergraph


@dataclass(frozen=True)
class Question:
    name: str
    problem: Satisfiability | Coloring
    instance: Formula | Hypergraph
    warnings: tuple[str, ...]

    def reduced_to(self, model: Model) -> tuple["Chain", DataSet]:
        from .graph import chain  # Solving directly needs neither NetworkX nor the catalogue.

        found = chain(self.problem, model)
        instance = self.instance
        size, what = (
            (instance.variables, "variables") if isinstance(instance, Formula) else (instance.elements, "vertices")
        )
        if size * size > MAX_CELLS:
            raise InputError(f"{self.name}: the data for {size:,} {what} would pass the limit of 10 million cells")
        try:
            return found, found.instance(instance)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None


def read_question(source: Source, colors: int | None, model: Model | None) -> Question:
    """With no `colors`, a graph gets as many as the model has planes or terms."""
    instance: Formula | Hypergraph
    if isinstance(source, Formula | Hypergraph):
        name, instance, warnings = f"the {type(source).__name__.lower()}", source, list[str]()
    elif isinstance(source, str | os.PathLike):
        name = str(source)
        instance, warnings = hmetis.read(source) if format_suffix(source) == ".hgr" else dimacs.read(source)
    else:
        raise InputError(f"expected a path, a Formula or a Hypergraph, not a {type(source).__name__}")
    if isinstance(instance, Formula):
        if colors is not None:
            raise InputError(f"{name}: this is a formula, and a number of colours is for a graph")
        return Question(name, Satisfiability(), instance, tuple(warnings))
    if colors is None:
        if model is None:
            raise InputError(f"{name}: say how many colours there are, with --colors K (2 for Set-Splitting)")
        colors = 2 if model.family in ("halfspace", "parity") else model.size
    return Question(name, Coloring(colors), instance, tuple(warnings))
