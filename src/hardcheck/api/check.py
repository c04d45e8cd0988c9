"""`hardcheck.check`."""

from hardcheck.prover.pipeline import DEFAULT_TIMEOUT, check_statement
from hardcheck.runtime.results import CheckResult


def check(statement: object, *, timeout: float = DEFAULT_TIMEOUT) -> CheckResult:
    """Prove or refute a statement: text in the statement language or LaTeX, or a SymPy relation.

    The domain of a SymPy relation comes from its symbols' assumptions. The result is true only when proved.
    Raises InputError if the statement cannot be read or its domain is empty.

    >>> result = check("Sum(k, (k, 1, n)) = n^2 for n in 0..")
    >>> result.verdict, result.counterexample, result.values
    ('refuted', {'n': '2'}, {'left': '3', 'right': '4'})
    """
    if isinstance(statement, str):
        return check_statement(statement, timeout)
    from hardcheck.language.symbolic import from_sympy

    return check_statement(from_sympy(statement), timeout)
