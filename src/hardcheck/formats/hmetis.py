"""hMETIS hypergraph files (.hgr). Weights play no part in colouring, and are passed over."""

from hardcheck.problems.hypergraphs import Hypergraph
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.files import AnyPath
from hardcheck.runtime.text import read_text

from .lines import lines_of

_HEADER = "a header `EDGES VERTICES [FMT]`"


def read(path: AnyPath) -> tuple[Hypergraph, list[str]]:
    """The hypergraph, and warnings about the file."""
    lines = list(lines_of(path, read_text(path), comments="%"))
    if not lines:
        raise InputError(f"{path}: expected {_HEADER}, and found none")
    header, *body = lines
    if len(header.words) not in (2, 3):
        raise header.unexpected(_HEADER)
    edges, vertices, weights = [*header.integers(), 0][:3]
    header.declared(edges, "edges")
    header.declared(vertices, "vertices")
    if weights not in (0, 1, 10, 11):
        raise header.error(f"FMT must be 0, 1, 10 or 11, not {weights}")
    weighted_vertices = vertices if weights >= 10 else 0
    if len(body) != edges + weighted_vertices:
        declared = f"{edges} edges" + (f" and {vertices} vertex weights" if weighted_vertices else "")
        raise header.error(f"the header declares {declared} (edges come first in it), and {len(body)} lines follow")

    sets, singletons = [], []
    for line in body[:edges]:
        sets.append(line.vertices(line.integers()[weights % 2 :], vertices))
        if not sets[-1]:
            raise line.error("the edge has a weight and no vertices")
        if len(sets[-1]) == 1:
            singletons.append(str(line.error("the edge has one vertex, so there is no colouring")))
    for line in body[edges:]:
        if len(line.integers()) != 1:
            raise line.unexpected("one vertex weight")
    return Hypergraph(vertices, sets), singletons[:1]
