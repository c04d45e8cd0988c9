"""Training a K-term DNF, as a formula. Every solver format states that problem through it."""

from hardcheck.kernel.evidence import PastLimit
from hardcheck.kernel.learning.refutations import dnf_clauses
from hardcheck.problems.data import DataSet
from hardcheck.problems.formulas import Formula
from hardcheck.problems.models import Model
from hardcheck.runtime.errors import InputError


def dnf_formula(data: DataSet, model: Model) -> tuple[Formula, list[str]]:
    """A formula that is satisfiable iff the model fits, and lines that say what its variables mean."""
    try:
        clauses = dnf_clauses(data, model.size, []).values()
    except PastLimit as error:
        raise InputError(str(error)) from None
    terms = min(model.size, data.labels.count(1))
    legend = [
        f"Satisfiable iff a {model} hypothesis fits the data. Variable {terms} (i - 1) + c says that term c",
        f"holds x_j if i = 2j - 1, holds not x_j if i = 2j, and accepts row r if i = {2 * data.dimension} + r.",
    ]
    return Formula(max((abs(literal) for clause in clauses for literal in clause), default=0), clauses), legend
