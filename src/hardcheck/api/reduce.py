"""`hardcheck.reduce`."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardcheck.problems.data import DataSet, check_size
from hardcheck.reducing.questions import BUDGETED, Source, parse_target, read_question
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.files import AnyPath, write_atomic
from hardcheck.runtime.outputs import guard
from hardcheck.runtime.results import Result, unlisted


@dataclass(frozen=True)
class ReduceResult(Result):
    """What an instance was mapped to. `chain` names the reductions, in order, and `k` is the target's number, if any.

    `instance` is the image, and `data` its data set. A graph has a row for each edge, and a system one for each set.
    """

    problem: str
    model: str
    chain: tuple[str, ...]
    rows: int
    dimension: int
    output: str | None
    warnings: tuple[str, ...]
    k: int | None
    trusted: tuple[str, ...]
    data: DataSet = unlisted()
    instance: Any = unlisted()


def reduce(source: Source, to: str, output: AnyPath | None = None, *, colors: int | None = None) -> ReduceResult:
    """Map a formula or a colouring problem to data that the model `to` fits exactly when the answer is yes.

    `source` is a Formula, a Hypergraph, or the path of a DIMACS or hMETIS file; `colors` defaults to the model's K.
    `to` may also name a problem with a number k, such as "clique" or "halfspace-errors".
    The extension of `output`, if there is one, gives the format to write. Raises InputError.

    >>> from hardcheck import Hypergraph
    >>> result = reduce(Hypergraph(2, [{0, 1}]), to="intersection:2")
    >>> result.chain, list(result.data.dense()), result.data.labels
    (('set-splitting-to-quadrant',), [[0, 0], [1, 0], [0, 1], [1, 1]], (1, -1, -1, 1))
    """
    from hardcheck.formats.problem import FORMATS, format_of, render
    from hardcheck.reducing.traced.evaluation import EVALUATOR

    target = parse_target(to)
    own = None if target not in BUDGETED[:-1] else ".hgr" if target in ("set-cover", "hitting-set") else ".col"
    suffixes = [own] if own else [f".{kind}" for kind in FORMATS]
    guard([output], [source] if isinstance(source, str | os.PathLike) else [], writes=suffixes)
    question = read_question(source, colors, target)
    if own and output and Path(output).suffix.lower() != own:
        raise InputError(f"{output}: the extension gives the format, and for {target} it must be {own}")
    kind = None if output is None or own else format_of(output)
    chain, (*_, image) = question.reduced_to(target)
    data: Any
    if own:
        data, k, size = None, image["k"], (image["S"] if "S" in image else len(image["edge"]), image["V"])
        content = _listing(str(target), image) if output else b""
    else:
        data, k = (image, None) if isinstance(image, DataSet) else (image.data, image.errors)
        size = len(data.rows), data.dimension
        if k is not None and kind not in (None, "csv", "npz", "libsvm"):
            raise InputError(f"{output}: the data for {target} is written as .csv, .npz or .libsvm")
        if kind in ("csv", "npz"):
            check_size(*size, f"{output} (LIBSVM would hold only the nonzero ones)")
        content = render(kind, data, chain.model) if kind else b""
    if output:
        write_atomic(output, content)
    names, written = tuple(step.name for step in chain.steps), str(output) if output else None
    about = str(question.problem), str(target), names
    return ReduceResult(*about, *size, written, question.warnings, k, (EVALUATOR,), data, image)


def _listing(name: str, instance: dict[str, Any]) -> bytes:
    """A DIMACS graph, or an hMETIS hypergraph. Neither has a place for k but a comment."""
    if "edge" in instance:
        lines = [f"c {name} with k = {instance['k']}", f"p edge {instance['V']} {len(instance['edge'])}"]
        lines += [f"e {u + 1} {v + 1}" for u, v in instance["edge"]]
    else:
        sets: list[list[str]] = [[] for _ in range(instance["S"])]
        for place, element in instance["has"]:
            sets[place].append(str(element + 1))
        lines = [f"% {name} with k = {instance['k']}", f"{instance['S']} {instance['V']}", *map(" ".join, sets)]
    return "".join(f"{line}\n" for line in lines).encode()
