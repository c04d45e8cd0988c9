"""Positive semidefinite forms: the inner product, a weighted one, or that of a psd matrix. Each gives the same laws."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, combinations_with_replacement, permutations

from ....kernel.algebra.logic import ge
from ....kernel.algebra.polynomial import ZERO, Atom, Monomial, Term, as_term, product, total
from ....kernel.algebra.quantifiers import for_all
from ....kernel.algebra.terms import only_atom, root, substitute, variable
from .. import quantifiers
from ..algebra import factor
from ..library import lemma
from ..steps import Step, combine, cut, instance
from ..structure import is_inverse, is_root, key, ordered
from .known import Known, depending_on, grouped, is_object, is_plain, of_monomial
from .linearity import Range
from .networks import network
from .normal import Place

_MAX_FACTORS = 4
_MAX_DEPTH = 2
_T = variable("real", "%t")


@dataclass(eq=False)
class Space:
    """The vectors in sight whose indices are those of `inner` that lie inside `outer`. Each is its entry there.

    If `inner` is `outer`, they are numbers: combinations of 1 and of unknowns.
    """

    outer: Place
    inner: Place
    vectors: dict[Term, None] = field(default_factory=dict)
    basis: dict[Term, None] = field(default_factory=dict)
    # The factors of each inner product that was written as one.
    pairs: dict[tuple[Term, Term], None] = field(default_factory=dict)

    products: list[Sequence[Term]] = field(default_factory=list)

    @property
    def indices(self) -> list[Atom]:
        return [place.index for place in reversed(self.inner.up_to(self.outer))]

    def varies(self, atom: Atom) -> bool:
        return depending_on(*self.indices)(atom) if self.inner is not self.outer else is_object(atom)

    def coordinates(self, vector: Term) -> dict[Monomial, Term]:
        return grouped(vector, self.varies)

    def direction(self, vector: Term) -> Term:
        """In normal form, and without the factors that do not depend on the indices."""
        vector = self.inner.normal(vector).value
        return vector and product(each**n for each, n in factor(vector)[1] if any(map(self.varies, each.atoms)))

    def see(self, vector: Term) -> Term:
        if vector := self.direction(vector):
            self.vectors[vector] = None
            monomials = sorted(self.coordinates(vector), key=lambda atoms: sorted(map(key, atoms)))
            self.basis.update(dict.fromkeys(map(of_monomial, monomials)))
        return vector

    def keep(self, largest: int) -> None:
        """Forget the vectors whose squares have more factors than this."""
        for vectors in (self.vectors, self.basis):
            for vector in [each for each in vectors if 2 * max(map(size, self.coordinates(each))) > largest + 1]:
                del vectors[vector]

    def see_product(self, factors: Sequence[Term], written: bool = False, whole: bool = False) -> None:
        """The ways to read a sum of this product as an inner product. If `whole`, one factor may be 1."""
        self.products.append(factors)
        whole = whole or len(factors) == 1 or any(map(_is_sign, factors))
        distinct = list(dict.fromkeys(factors))
        if all(factors.count(each) % 2 == 0 for each in distinct):
            self.see(product(each ** (factors.count(each) // 2) for each in distinct))
        if len(factors) <= _MAX_FACTORS:
            for size in range(not whole, len(factors) // 2 + 1):
                for chosen in combinations(range(len(factors)), size):
                    u = self.see(product(factors[place] for place in chosen))
                    v = self.see(product(each for place, each in enumerate(factors) if place not in chosen))
                    if written and u and v:
                        self.pairs[u, v] = None


def size(monomial: Monomial) -> int:
    """The number of factors that are entries or values of functions, those inside sums and norms too."""

    def of_atom(atom: Atom) -> int:
        if atom.head == "Sum" or is_root(atom):
            return max(map(size, atom.args[0].coefficients), default=0)
        return is_object(atom) and atom.head != "step"

    return sum(map(of_atom, monomial))


def _is_sign(term: Term) -> bool:
    return any(atom.head == "step" for atom in term.atoms)


class Spaces:
    """All the vectors in sight at one place."""

    def __init__(self, place: Place) -> None:
        self.place, self.found = place, dict[Place, Space]()
        self._seen: set[Atom] = set()

    def at(self, inner: Place) -> Space:
        return self.found.setdefault(inner, Space(self.place, inner))

    def see_written(self, term: Term) -> None:
        """The factors of the sums, and the arguments of functions, as they stand."""
        for atom in ordered(term.atoms - self._seen):
            self._seen.add(atom)
            if atom.head == "Vec":
                inner = self.place.inside(Range.up_to(atom.args[1]))
                if not any(each.head == "Vec" for each in inner.body(atom).atoms):
                    self.at(inner).see(inner.body(atom))
            elif atom.head == "Sum":
                inner, body = self.place, as_term(atom)
                while (each := only_atom(body)) and each.head == "Sum" and Range.of(each).is_linear:
                    inner = inner.inside(Range.of(each))
                    body = inner.body(each)
                    nested = (deeper := only_atom(body)) and deeper.head == "Sum"
                    if inner.depth <= self.place.depth + _MAX_DEPTH and not is_plain(body) and not nested:
                        space = self.at(inner)
                        parts = [x for x, n in factor(body)[1] for _ in range(n) if x.mentions(space.indices)]
                        space.see_product(parts, written=True)
            elif atom.head in ("apply", "pow", "step", "log"):
                for argument in atom.args:
                    self.see_written(argument)

    def see_normal(self, atom: Atom) -> None:
        """The two parts into which an index cuts a network; or two indices, where matrices are in sight."""
        if atom.head != "Sum" or not Range.of(atom).is_linear or not (graph := network(atom)):
            return
        for cut_at in (*permutations(graph.nodes, 1), *permutations(graph.nodes, 2)):
            inner = self.place
            for node in cut_at:
                inner = inner.inside(node.over)
            if len(cut_at) == 1 or inner in self.found:
                space, parts = self.at(inner), graph.pieces(cut_at)
                names = {node.index: as_term(x) for node, x in zip(cut_at, space.indices, strict=True)}
                if len(parts) > 1 or len(cut_at) == 1:
                    space.see_product([inner.normal(substitute(part, names)).value for part in parts])


class Form:
    """`positive` shows that the form is at least 0 at a vector."""

    def __init__(self, space: Space, positive: Callable[[Term], Known], euclidean: bool = False) -> None:
        self.space, self.place, self.positive, self.euclidean = space, space.outer, positive, euclidean
        self._squares: dict[Term, Known] = {}

    def square(self, u: Term) -> Known:
        if u not in self._squares:
            self._squares[u] = self.place.known(self.positive(u))
        return self._squares[u]

    def product(self, u: Term, v: Term) -> Term:
        return (
            self.square(u).term if u == v else (self.square(u + v).term - self.square(u).term - self.square(v).term) / 2
        )

    def norm(self, u: Term) -> Term:
        return self.place.normal(root(self.positive(u).term)).value

    def law(self, name: str, u: Term, v: Term) -> Iterator[Known]:
        """A stored consequence of a*t^2 + 2*b*t + c >= 0, which is the form at t*u + v."""
        if not (stored := lemma(name)):
            return
        a, b, c, t = self.positive(u).term, self.product(u, v), self.positive(v).term, as_term(_T)
        values = {"a": a, "b": b, "c": c, "s": self.positive(u + v).term}
        general = instance(stored, **values)

        def prove() -> Step:
            quadratic = ge(a * t * t + 2 * b * t + c)
            equal, whole = self.place.normal(quadratic.term), self.square(t * u + v)
            always = quantifiers.generalized(
                for_all(_T, [], quadratic), _T, combine(quadratic, (1, whole.step), (1, equal.step))
            )
            others = (self.place.holds(fact) for fact in general.sequent.assumptions if fact.op == "=")
            signs = (self.positive(each).step for each in (u, v, u + v))
            return cut(general, [always, *signs, *filter(None, others)])

        yield Known(general.fact, prove)

    def completions(self, terms: Iterable[Term], loose: bool = False) -> Iterator[Term]:
        """The vectors that complete the squares in each term: its gradients, and those of what is left after each.

        If `loose`, also those that use up only half of a square in the first term.
        """
        basis = list(self.space.basis)
        table: dict[Monomial, tuple[int, int]] = {}
        for i, j in combinations_with_replacement(range(len(basis)), 2):
            entry = self.product(basis[i], basis[j])
            if len(entry.coefficients) == 1 and entry == of_monomial(monomial := next(iter(entry.coefficients))):
                table.setdefault(monomial, (i, j))
        atoms = {atom for monomial in table for atom in monomial if is_object(atom) or self.space.indices}
        scalar = not self.space.indices
        for place, term in enumerate(terms):
            matrix: dict[int, dict[int, Term]] = {}
            weights = grouped(term, is_object if scalar else atoms.__contains__)
            for monomial, (i, j) in table.items():
                if monomial and (weight := weights.get(monomial)):
                    matrix.setdefault(i, {})[j] = matrix.setdefault(j, {})[i] = weight * (1 + (i == j))
            while matrix:
                pivots = [i for i, row in matrix.items() if i in row]
                for i in pivots if place else matrix:
                    yield total(weight * basis[j] for j, weight in matrix[i].items())
                for i in pivots if loose and not place else ():
                    yield total(weight * basis[j] * (1 + (i != j)) for j, weight in matrix[i].items())
                matrix = _eliminated(matrix, pivots[0]) if pivots and not place else {}


def _eliminated(matrix: dict[int, dict[int, Term]], pivot: int) -> dict[int, dict[int, Term]]:
    """A multiple of the Schur complement."""
    top, rest = matrix[pivot], [i for i in matrix if i != pivot]

    def entry(i: int, j: int) -> Term:
        return matrix[i].get(j, ZERO) * top[pivot] - top.get(i, ZERO) * top.get(j, ZERO)

    rows = {i: {j: each for j in rest if (each := entry(i, j))} for i in rest}
    small = all(len(each.coefficients) < 40 for row in rows.values() for each in row.values())
    return {i: row for i, row in rows.items() if row and small}


def euclidean(space: Space) -> Form:
    return Form(space, lambda u: space.inner.squares(space.outer, u), euclidean=True)


def weighted(space: Space, weight: Known) -> Form:
    """`weight` is at least 0 at each index."""

    def positive(u: Term) -> Known:
        return space.inner.summed(space.outer, weight.times(Known(ge(u * u), lambda: instance("square", u=u))))

    own = Space(space.outer, space.inner)
    for factors in (list(each) for each in space.products if weight.term in each):
        factors.remove(weight.term)
        own.see_product(factors, written=True, whole=True)
    if (atom := only_atom(weight.term)) and is_inverse(atom):
        # A sum of u is the inner product of u and w, under the weight 1/w.
        for others in (each for each in space.products if weight.term not in each):
            own.see_product([product(others), atom.args[0]], written=True)
    return Form(own, positive)


def triangles(form: Form, vectors: Sequence[Term]) -> Iterator[Known]:
    """The triangle inequality, for each three of the vectors of which one is a combination of the others."""
    for trio in combinations(vectors, 3):
        rows = list(map(form.space.coordinates, trio))
        places = list(dict.fromkeys(monomial for row in rows for monomial in row))
        columns = [[row.get(monomial, ZERO) for row in rows] for monomial in places]
        crosses = ([p[i - 2] * q[i - 1] - p[i - 1] * q[i - 2] for i in range(3)] for p, q in combinations(columns, 2))
        weights = next((each for each in crosses if all(each)), None)
        if weights and not total(w * u for w, u in zip(weights, trio, strict=True)):
            for u, v in combinations([w * u for w, u in zip(weights, trio, strict=True)], 2):
                yield from form.law("form-triangle", u, v)
