"""That a formula has no satisfying assignment, or a hypergraph no colouring. The certificate holds the instance."""

from ..evidence import Certificate, Established, integer, require
from ..learning.clauses import refute
from ..learning.data import integers, listed, positions
from ..learning.refutations import sharing_clauses


def check_unsatisfiable(certificate: Certificate) -> Established:
    """Clauses are numbered from 1. A colouring has those of `sharing_clauses`, with a plane for each colour."""
    if "clauses" in certificate:
        count, clauses = integer(certificate["variables"]), list(map(integers, listed(certificate["clauses"])))
        require(all(0 < abs(literal) <= count for clause in clauses for literal in clause), "a literal is out of range")
        refute(dict(enumerate(clauses, 1)), len(clauses), certificate)
        summary = f"the formula ({count} variables, {len(clauses)} clauses) has no satisfying assignment"
        return Established("unsatisfiable", summary)
    count, colors = integer(certificate["vertices"]), integer(certificate["colors"])
    require(colors > 0 and 0 <= count <= 10**7, "there must be a colour, and at most 10 million vertices")
    edges, used = [positions(edge, count, "vertex") for edge in listed(certificate["edges"])], min(colors, count + 1)
    refute(sharing_clauses(count, used, edges, certificate["order"]), count + len(edges) * used, certificate)
    summary = f"the hypergraph ({count} vertices, {len(edges)} edges) has no {colors}-coloring"
    return Established("unsatisfiable", summary)
