"""What `reduce` and `solve` are asked: a formula or a colouring problem, from a file or as a value."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hardcheck.formats import dimacs, hmetis
from hardcheck.problems.data import MAX_CELLS
from hardcheck.problems.formulas import Formula, Satisfiability
from hardcheck.problems.hypergraphs import Coloring, Hypergraph
from hardcheck.problems.models import Model, parse_model
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.files import AnyPath
from hardcheck.runtime.text import format_suffix

if TYPE_CHECKING:
    from .graph import Chain

Source = AnyPath | Formula | Hypergraph
Target = Model | str
# The problems that come with a number k.
BUDGETED = ("independent-set", "clique", "vertex-cover", "set-cover", "hitting-set", "halfspace-errors")


@dataclass(frozen=True)
class Question:
    name: str
    problem: Satisfiability | Coloring
    instance: Formula | Hypergraph
    warnings: tuple[str, ...]

    def reduced_to(self, target: Target) -> tuple["Chain", list[Any]]:
        """The chain, and its stages."""
        from .graph import chain  # Solving directly needs neither NetworkX nor the catalogue.
        from .traced.problems import ThreeSatisfiability

        instance = self.instance
        narrow = isinstance(instance, Formula) and all(len(set(clause)) <= 3 for clause in instance.clauses)
        found = chain(self.problem, target, ThreeSatisfiability() if narrow else None)
        size, what = (
            (instance.variables, "variables") if isinstance(instance, Formula) else (instance.elements, "vertices")
        )
        # A DNF's rows are nearly all ones. Elsewhere a vertex has a cell, and a variable four.
        if isinstance(target, Model) and size * (size if target.boolean else 1 + 3 * (what == "variables")) > MAX_CELLS:
            raise InputError(f"{self.name}: the data for {size:,} {what} would pass the limit of 10 million cells")
        try:
            return found, found.stages(instance)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None


def parse_target(text: str) -> Target:
    """A model, or one of BUDGETED. Fitting one halfspace is easy, so that name stands for making few errors."""
    name = "-".join(str(text).lower().replace("_", " ").split())
    name = "halfspace-errors" if name == "halfspace" else name
    try:
        return name if name in BUDGETED else parse_model(text)
    except InputError as error:
        raise InputError(f"{error}; or name one of {', '.join(BUDGETED)}") from None


def read_instance(source: Source) -> tuple[str, Formula | Hypergraph, list[str]]:
    """Its name, the instance, and any warnings."""
    if isinstance(source, Formula | Hypergraph):
        return f"the {type(source).__name__.lower()}", source, []
    if isinstance(source, str | os.PathLike):
        return str(source), *(hmetis.read(source) if format_suffix(source) == ".hgr" else dimacs.read(source))
    raise InputError(f"expected a path, a Formula or a Hypergraph, not a {type(source).__name__}")


def read_question(source: Source, colors: int | None, model: Target | None) -> Question:
    """With no `colors`, a graph gets as many as the model has planes or terms."""
    name, instance, warnings = read_instance(source)
    if isinstance(instance, Formula):
        if colors is not None:
            raise InputError(f"{name}: this is a formula, and a number of colours is for a graph")
        return Question(name, Satisfiability(), instance, tuple(warnings))
    if colors is None:
        if model is None:
            raise InputError(f"{name}: say how many colours there are, with --colors K (2 for Set-Splitting)")
        colors = 2 if isinstance(model, str) or model.family == "parity" else model.size
    return Question(name, Coloring(colors), instance, tuple(warnings))
