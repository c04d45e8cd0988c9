"""Polynomial cores: a sum of squares, each times a product of known facts.

A linear program picks among simple squares. If that fails, Clarabel solves the semidefinite program, its solution
suggests better squares, and the linear program, which is exact, picks among those.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial
from itertools import combinations, combinations_with_replacement, compress, islice
from typing import Any

from ....exact.simplex import feasible
from ....kernel.algebra.logic import Fact, ge, gt
from ....kernel.algebra.polynomial import ONE, Atom, Monomial, Term, as_term, exact_quotient, product, total
from ....kernel.algebra.terms import substitute
from .. import clock
from ..context import Context, Stuck, divide
from ..goals import Goal
from ..steps import Step, assume, combine, instance, multiply, noted
from ..structure import is_plain, ordered, spelling
from ..text import text
from .moves import DISCRETE, Move, calls, weight

_MAX_COLUMNS = 900
_MAX_BASIS = 28


@dataclass(frozen=True)
class Column:
    """root^2 times the product of `rows`. If the only row is an equation, `root` is not squared."""

    root: Term
    rows: tuple[Step, ...] = ()

    @property
    def is_equation(self) -> bool:
        return bool(self.rows) and self.rows[0].fact.op == "="

    @property
    def term(self) -> Term:
        return self.root ** (1 if self.is_equation else 2) * product(row.fact.term for row in self.rows)

    @property
    def strict(self) -> bool:
        return self.root == ONE and all(row.fact.op == ">" for row in self.rows)

    def part(self, scale: Fraction) -> tuple[Term | Fraction, Step]:
        if self.is_equation:
            return self.root * scale, self.rows[0]
        squares = [instance("square", u=self.root)] * (self.root != ONE)
        return scale, multiply(">" if self.strict else ">=", [*squares, *self.rows])


def degree(term: Term) -> int:
    return max(map(len, term.coefficients), default=0)


def moves(goal: Goal) -> Iterator[Move]:
    term = goal.fact.term
    facts = [fact.term for fact in goal.context.facts]
    if any(atom.head in DISCRETE for atom in calls(term)) or (
        len(term.atoms) < 2 and max(map(degree, facts), default=0) < 2
    ):
        return
    size = weight(term) + 6 if calls(term) else min(weight(term), 9)
    yield Move(partial(_run, False), lambda: size)
    if all(atom.head in ("sin", "cos") for atom in calls(term)):
        yield Move(partial(_run, True), lambda: size + 5)


def orderings(goal: Goal) -> Iterator[Move]:
    """A polynomial that is tight where its variables are equal often has no negative coefficient in their gaps."""
    term, variables = goal.fact.term, ordered(goal.fact.term.atoms)
    tight = not substitute(term, dict.fromkeys(variables, as_term(variables[0])))
    if (
        is_plain(term)
        and 3 <= len(variables) <= 4
        and tight
        and not goal.context.sign(as_term(variables[0]) - as_term(variables[1]))
    ):
        yield Move(partial(_in_order, variables), lambda: 11.0)


def _in_order(variables: list[Atom], goal: Goal) -> Step:
    if goal.context.absurdity:
        return goal.solve()
    for x, y in combinations(map(as_term, variables), 2):
        if not goal.context.sign(x - y):
            return goal.cases(ge(x, y), partial(_in_order, variables))
    return _run(False, goal)


def by_binomials(fact: Fact) -> Step | None:
    """As a sum of squares of one or two monomials, which is quick to try however many variables there are."""
    if not is_plain(fact.term):
        return None
    # A square that alone has some product is forced, which keeps the linear program small.
    columns = list(_binomial_squares(fact.term))
    crosses = {each: m for each in columns for m in each.term.coefficients if _half(m) is None}
    counts = Counter(crosses.values())
    sizes = {each: Fraction(abs(fact.term.coefficients[m]), 2 * fact.term.denominator) for each, m in crosses.items()}
    forced = {each: size for each, size in sizes.items() if counts[crosses[each]] == 1}
    rest = Fact(fact.op, fact.term - total(each.term * size for each, size in forced.items()))
    step = combine(rest) if rest.evident else combination(rest, [each for each in columns if each not in forced])
    whole = step and combine(fact, (1, step), *(each.part(size) for each, size in forced.items()))
    return whole and noted(whole, lambda: f"{text(fact.term)} is a sum of squares.")


def _run(semidefinite: bool, goal: Goal) -> Step:
    op, term = goal.fact
    step = by_squares(goal.context, goal.fact, semidefinite)
    # Not every positive polynomial is a sum of squares, but most are once multiplied by one.
    if step is None and semidefinite and is_plain(term) and len(term.atoms) <= 3 and not goal.context.facts:
        scale = 1 + total(as_term(x) ** 2 for x in term.atoms)
        whole, positive = by_squares(goal.context, Fact(op, scale * term), True), goal.context.show(gt(scale))
        step = whole and positive and divide(positive, whole, term)
    if step is None:
        raise Stuck
    return noted(step, lambda: f"{text(goal.fact.term)} is a positive combination of products of bounds and squares.")


@lru_cache(maxsize=1_000)
def by_squares(context: Context, fact: Fact, semidefinite: bool) -> Step | None:
    rows = list(dict.fromkeys(row for row in (*context.rows_about(fact.term), *context.rows) if not _is_derived(row)))
    equations = [assume(each) for each in context.facts if each.op == "="]
    top = max(2, degree(fact.term), *(degree(row.fact.term) for row in (*rows, *equations)))
    atoms = ordered(fact.term.atoms.union(*(row.fact.term.atoms for row in (*rows, *equations))))
    for limit in range(top, top + (3 if semidefinite and len(atoms) < 5 else 1)):
        multiples = [
            Column(sign * root, (each,))
            for each in equations
            for root in islice(_monomials(atoms, limit - degree(each.fact.term)), 200)
            for sign in (1, -1)
        ]
        blocks = list(islice(_blocks(fact.term, atoms, rows, limit, bare=not (rows or equations)), _MAX_COLUMNS // 3))
        for squares in _suggested(fact, blocks, multiples[::2]) if semidefinite else [_simple(blocks)]:
            if step := combination(fact, [*multiples, *squares]):
                return step
    return None


def _is_derived(row: Step) -> bool:
    """The sign of a monomial, which products give anyway, or one half of an equation."""
    monomial = len(row.fact.term.coefficients) == 1 and degree(row.fact.term) > 1 and row.rule != "assume"
    return monomial or any(fact.op == "=" for fact in row.sequent.assumptions)


def _monomials(atoms: Sequence[Atom], top: int) -> Iterator[Term]:
    for size in range(top + 1):
        yield from (product(map(as_term, chosen)) for chosen in combinations_with_replacement(atoms, size))


def _half(monomial: Monomial) -> Term | None:
    return Term({monomial[::2]: 1}) if monomial[::2] == monomial[1::2] else None


def _binomial_squares(term: Term) -> Iterator[Column]:
    """The squares of those monomials whose squares occur, and of their sums and differences where the product does."""
    halves = sorted(filter(None, (_half(m) for m, c in term.coefficients.items() if c > 0)), key=spelling)
    yield from map(Column, halves)
    single = {monomial: half for half in halves for monomial in half.coefficients}
    for monomial, c in term.coefficients.items():
        sizes = range(len(monomial) + 1) if len(monomial) <= 12 else ()
        for chosen in dict.fromkeys(part for size in sizes for part in combinations(monomial, size) if part in single):
            rest = exact_quotient(Term({monomial: 1}), single[chosen])
            if spelling(rest) < spelling(single[chosen]) and next(iter(rest.coefficients)) in single:
                yield Column(single[chosen] + rest if c > 0 else single[chosen] - rest)


Block = tuple[tuple[Step, ...], list[Term]]


def _blocks(term: Term, atoms: list[Atom], rows: list[Step], limit: int, bare: bool) -> Iterator[Block]:
    """Products of facts, each with the monomials of the squares that may multiply it."""
    lowest = min(map(len, term.coefficients)) if bare else 0
    caps = {atom: max(term.by_power(atom)) // 2 if bare else limit for atom in atoms}
    for size in range(limit + 1):
        for chosen in combinations_with_replacement(rows, size):
            clock.check()
            if (room := limit - sum(degree(row.fact.term) for row in chosen)) >= 0:
                basis = (each for each in _monomials(atoms, room // 2) if 2 * degree(each) >= lowest)
                fitting = (each for each in basis if all(max(each.by_power(atom)) <= caps[atom] for atom in each.atoms))
                yield chosen, list(islice(fitting, _MAX_BASIS if size < 2 else 1 + len(atoms) * (size == 2)))


def _simple(blocks: list[Block]) -> list[Column]:
    columns = [Column(root, rows) for rows, basis in blocks for root in basis]
    pairs = (
        Column(a + sign * b, rows) for rows, basis in blocks for a, b in combinations(basis, 2) for sign in (1, -1)
    )
    return [*columns, *islice(pairs, _MAX_COLUMNS // 2)][:_MAX_COLUMNS]


def combination(fact: Fact, columns: list[Column]) -> Step | None:
    """The target is one more column, with a scale of its own, and one more row keeps the solution away from 0."""
    columns = list({(each.term, each.strict): each for each in (*columns, Column(ONE))}.values())
    terms = [*(each.term for each in columns), -fact.term]
    # A column is of no use if it alone has some monomial with that sign.
    while True:
        signs = {(monomial, c > 0) for term in terms for monomial, c in term.coefficients.items()}
        useful = [all((monomial, c < 0) in signs for monomial, c in term.coefficients.items()) for term in terms]
        if not useful[-1]:
            return None
        if all(useful):
            break
        terms, columns = list(compress(terms, useful)), list(compress(columns, useful))
    keys = dict.fromkeys(monomial for term in terms for monomial in term.coefficients)
    marks = [*(int(each.strict) for each in columns), 0] if fact.op == ">" else [0] * len(columns) + [1]
    whole = [[*(term.coefficients.get(key, 0) for key in keys), mark] for term, mark in zip(terms, marks, strict=True)]
    solution = feasible(whole, clock.check, clock.remaining()) or {}
    *weights, scale = (solution.get(place, 0) * term.denominator for place, term in enumerate(terms))
    if not scale:
        return None
    return combine(fact, *(each.part(Fraction(w, scale)) for each, w in zip(columns, weights, strict=True) if w))


def _suggested(fact: Fact, blocks: list[Block], free: list[Column]) -> Iterator[list[Column]]:
    """Squares that span the solution of the semidefinite program, rounded more and more finely."""
    import clarabel
    import numpy as np
    from scipy import sparse

    entries = [(each.term, 1.0) for each in free]
    for rows, basis in blocks:
        scale = product(row.fact.term for row in rows)
        entries += [(a * b * scale, 1.0 if a is b else 2**0.5) for j, b in enumerate(basis) for a in basis[: j + 1]]
    # Clarabel gives up, and may panic, where the numbers span more than a float's digits.
    sizes = [abs(c) for term in (fact.term, *(each for each, _ in entries)) for c in term.coefficients.values()]
    if len(entries) > 4_000 or max(sizes) > 10**9:
        return
    keys = {
        m: place
        for place, m in enumerate(
            dict.fromkeys(m for term in (fact.term, *(e[0] for e in entries)) for m in term.coefficients)
        )
    }
    cells = [
        (keys[m], j, w * c / term.denominator)
        for j, (term, w) in enumerate(entries)
        for m, c in term.coefficients.items()
    ]
    count, largest = len(entries), max(map(abs, fact.term.coefficients.values()))
    cells += [(len(keys) + j - len(free), j, -1.0) for j in range(len(free), count)]
    row, column, data = zip(*cells, strict=True)
    target = np.zeros(len(keys) + count - len(free))
    target[: len(fact.term.coefficients)] = [c / largest for c in fact.term.coefficients.values()]
    cones = [clarabel.ZeroConeT(len(keys)), *(clarabel.PSDTriangleConeT(len(basis)) for _, basis in blocks if basis)]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.time_limit = False, max(min(clock.remaining(), 2.0), 0.01)
    matrix = sparse.csc_matrix((data, (row, column)), shape=(len(target), count))
    solver = clarabel.DefaultSolver(sparse.csc_matrix((count, count)), np.zeros(count), matrix, target, cones, settings)
    try:
        found = solver.solve()
    except BaseException as error:
        if type(error).__module__ == "pyo3_runtime":  # A panic in Rust, whose class cannot be imported.
            return
        raise
    if "Solved" not in str(found.status):
        return
    numbers, grams = iter(found.x[len(free) :]), []
    for _, basis in blocks:
        gram = np.zeros((len(basis), len(basis)))
        for j in range(len(basis)):
            for i in range(j + 1):
                gram[i, j] = gram[j, i] = next(numbers) / (1 if i == j else 2**0.5)
        grams.append(gram)
    for noise, fineness in ((1e-4, 12), (1e-6, 100), (1e-8, 3_000)):
        pairs = zip(blocks, grams, strict=True)
        yield [Column(root, rows) for (rows, basis), gram in pairs for root in _roots(gram, basis, noise, fineness)]


def _roots(gram: Any, basis: list[Term], noise: float, fineness: int) -> Iterator[Term]:
    """The matrix's range has a simple basis. In it, round a square root, and add sums and differences for slack."""
    import numpy as np
    from scipy.linalg import qr

    values, vectors = np.linalg.eigh(gram) if basis else (np.zeros(0), gram)
    span = vectors[:, values > noise].T
    if not len(span):
        return
    pivots = np.sort(qr(span, pivoting=True)[2][: len(span)])

    def rounded(weights: Any, terms: list[Term], fineness: int) -> Term:
        return total(Fraction(w).limit_denominator(fineness) * term for w, term in zip(weights, terms, strict=True))

    simple = [rounded(row, basis, fineness) for row in np.linalg.solve(span[:, pivots], span)]
    yield from simple
    if len(simple) > 1:
        values, vectors = np.linalg.eigh(gram[np.ix_(pivots, pivots)])
        yield from (rounded(np.round(vector * 8 * fineness), simple, 1) for vector in vectors.T)
        yield from (a + sign * b for a, b in combinations(simple, 2) for sign in (1, -1))
