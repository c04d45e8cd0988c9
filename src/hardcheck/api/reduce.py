"""`hardcheck.reduce`."""

import os
from dataclasses import dataclass

from hardcheck.problems.data import DataSet
from hardcheck.problems.models import parse_model
from hardcheck.reducing.questions import Source, read_question
from hardcheck.runtime.files import AnyPath, write_atomic
from hardcheck.runtime.outputs import guard
from hardcheck.runtime.results import Result, unlisted


@dataclass(frozen=True)
class ReduceResult(Result):
    """The training problem that an instance was mapped to. `chain` names the reductions, in order."""

    problem: str
    model: str
    chain: tuple[str, ...]
    rows: int
    dimension: int
    output: str | None
    warnings: tuple[str, ...]
    data: DataSet = unlisted()


def reduce(source: Source, to: str, output: AnyPath | None = None, *, colors: int | None = None) -> ReduceResult:
    """Map a formula or a colouring problem to data that the model `to` fits exactly when the answer is yes.

    `source` is a Formula, a Hypergraph, or the path of a DIMACS or hMETIS file; `colors` defaults to the model's K.
    The extension of `output`, if there is one, gives the format to write. Raises InputError.

    >>> from hardcheck import Hypergraph
    >>> result = reduce(Hypergraph(2, [{0, 1}]), to="intersection:2")
    >>> result.chain, list(result.data.dense()), result.data.labels
    (('set-splitting-to-quadrant',), [[0, 0], [1, 0], [0, 1], [1, 1]], (1, -1, -1, 1))
    """
    from hardcheck.formats.problem import FORMATS, format_of, render

    model = parse_model(to)
    guard([output], [source] if isinstance(source, str | os.PathLike) else [], writes=[f".{kind}" for kind in FORMATS])
    question = read_question(source, colors, model)
    kind = None if output is None else format_of(output)
    chain, data = question.reduced_to(model)
    if output and kind:
        write_atomic(output, render(kind, data, model))
    names, written = tuple(step.name for step in chain.steps), str(output) if output else None
    size = len(data.rows), data.dimension
    return ReduceResult(str(question.problem), str(model), names, *size, written, question.warnings, data)
