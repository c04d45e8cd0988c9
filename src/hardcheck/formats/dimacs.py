"""DIMACS files: formulas in CNF, and graphs (.col)."""

from collections.abc import Iterable, Iterator

from hardcheck.problems.formulas import Formula
from hardcheck.problems.hypergraphs import Hypergraph
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.files import AnyPath
from hardcheck.runtime.text import read_text

from .lines import Line, lines_of

_HEADERS = "a header `p cnf VARIABLES CLAUSES` or `p edge VERTICES EDGES` (or an hMETIS file named .hgr)"


def read(path: AnyPath) -> tuple[Formula | Hypergraph, list[str]]:
    """The formula or the graph, as the header says, and warnings about the file."""
    lines = lines_of(path, read_text(path), comments=("c", "C"))
    header = next(lines, None)
    if header is None:
        raise InputError(f"{path}: expected {_HEADERS}, and found none")
    match [word.lower() for word in header.words]:
        # Some copies of SATLIB's files have a third number.
        case ["p", "cnf", _, _] | ["p", "cnf", _, _, _]:
            return _formula(header, lines), []
        case ["p", "edge" | "edges" | "col", _, _]:
            return _graph(header, lines)
    raise header.unexpected(_HEADERS)


def _formula(header: Line, lines: Iterator[Line]) -> Formula:
    variables, declared = header.integers(2)[:2]
    header.declared(variables, "variables")
    clauses: list[list[int]] = [[]]
    last = header
    for line in lines:
        if line.words[0].startswith("%"):  # SATLIB's files end with `%` and a `0` that is no clause.
            break
        last = line
        for literal in line.integers():
            if abs(literal) > variables:
                raise line.error(f"the literal {literal} is past the header's {variables} variables")
            if literal:
                clauses[-1].append(literal)
            else:
                clauses.append([])
    if not clauses[-1]:
        clauses.pop()
    elif len(clauses) != declared:  # The format lets the last 0 go, but a file that was cut short ends so too.
        raise last.error(f"the last clause does not end in 0, and is clause {len(clauses)} of the header's {declared}")
    if len(clauses) != declared:
        raise header.error(f"the header declares {declared} clauses, and the file has {len(clauses)}")
    return Formula(variables, clauses)


def _graph(header: Line, lines: Iterator[Line]) -> tuple[Hypergraph, list[str]]:
    vertices, declared = header.integers(2)
    header.declared(vertices, "vertices")
    edges: list[tuple[int, ...]] = []
    loops = []
    for line in lines:
        if line.words[0].lower() == "n" and len(line.words) == 3:  # A vertex's weight plays no part in colouring.
            line.vertices(line.integers(1)[:1], vertices)
            continue
        if line.words[0].lower() != "e" or len(line.words) != 3:
            raise line.unexpected("an edge `e U V`")
        edges.append(line.vertices(line.integers(1), vertices))
        if len(edges[-1]) == 1:
            loops.append(str(line.error(f"vertex {edges[-1][0] + 1} has a self-loop, so there is no colouring")))
    distinct = dict.fromkeys(edges)
    warnings = loops[:1]
    # Published files list, or count, each edge once or twice.
    if declared not in (len(edges), len(distinct), 2 * len(distinct)):
        warnings.append(str(header.error(f"the header declares {declared} edges, and the file has {len(distinct)}")))
    return Hypergraph(vertices, distinct), warnings


def render(formula: Formula, comments: Iterable[str] = ()) -> bytes:
    """A formula as a DIMACS CNF file.

    >>> render(Formula(2, [[1, -2]]), ["an example"])
    b'c an example\\np cnf 2 1\\n1 -2 0\\n'
    """
    lines = [f"c {line}" for comment in comments for line in comment.splitlines()]
    lines.append(f"p cnf {formula.variables} {len(formula.clauses)}")
    lines += (" ".join(map(str, (*clause, 0))) for clause in formula.clauses)
    return "\n".join([*lines, ""]).encode()
