"""That a polynomial is positive: as a positive combination of products of known facts and squares."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, islice

from ...exact.simplex import feasible
from ...kernel.algebra.logic import Fact
from ...kernel.algebra.polynomial import ONE, Monomial, Term, as_term
from . import clock
from .context import Context
from .steps import Step, combine, instance, multiply
from .structure import ordered

_MAX_PRODUCTS = 600


def degree(term: Term) -> int:
    return max(map(len, term.coefficients), default=0)


def by_products(context: Context, fact: Fact) -> Step | None:
    """A certificate in the manner of Handelman, with the squares of monomials and of their sums and differences."""
    candidates = list(islice(_products(context, fact.term), _MAX_PRODUCTS))
    columns = [(step.fact.term, step.fact.op == ">") for step in candidates] + [(ONE, True)]
    weights = _weights(fact.term, columns, fact.op == ">")
    if weights is None:
        return None
    return combine(fact, *((weight, step) for weight, step in zip(weights, candidates, strict=False) if weight))


def _products(context: Context, term: Term) -> Iterator[Step]:
    rows = context.rows_about(term)
    atoms = ordered(term.atoms)
    limit = max(2, degree(term))
    halves = [Term({(): 1})] + [
        _monomial(chosen) for size in range(1, limit // 2 + 1) for chosen in combinations_with_replacement(atoms, size)
    ]
    bases = [*halves[1:], *(left + sign * right for left, right in combinations(halves, 2) for sign in (1, -1))]
    squares = [instance("square", u=base) for base in islice(bases, _MAX_PRODUCTS // 4)]
    yield from squares
    for size in range(1, limit + 1):
        for chosen in combinations_with_replacement(rows, size):
            clock.check()
            height = sum(degree(row.fact.term) for row in chosen)
            if height <= limit:
                whole = multiply(">" if all(row.fact.op == ">" for row in chosen) else ">=", chosen)
                yield whole
                if size == 1:
                    fitting = (square for square in squares if degree(square.fact.term) + height <= limit)
                    yield from (multiply(">=", [whole, square]) for square in fitting)


def _monomial(atoms: Monomial) -> Term:
    result = ONE
    for atom in atoms:
        result *= as_term(atom)
    return result


def _weights(target: Term, columns: list[tuple[Term, bool]], strict: bool) -> list[Fraction] | None:
    """Weights >= 0 that combine the columns to `target`. If `strict`, a strict column must take part.

    The target is one more column, with a scale of its own, and one more row keeps the solution away from 0.
    """
    columns = [*columns, (-target, False)]
    keys = dict.fromkeys(monomial for term, _ in columns for monomial in term.coefficients)
    marks = [int(sharp) for _, sharp in columns] if strict else [0] * (len(columns) - 1) + [1]
    whole = [[*(term.coefficients.get(key, 0) for key in keys), marks[at]] for at, (term, _) in enumerate(columns)]
    solution = feasible(whole, clock.check, clock.remaining()) or {}
    *weights, scale = (solution.get(place, 0) * term.denominator for place, (term, _) in enumerate(columns))
    return [Fraction(weight, scale) for weight in weights] if scale else None
