"""Squares, Cauchy-Schwarz and the triangle inequality, for the vectors in sight."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice, permutations

from ....kernel.algebra.logic import ge
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term
from ....kernel.algebra.terms import (
    apply,
    body_at,
    only_atom,
    substitute,
    variable,
)
from ....kernel.functions import term_of
from ..library import lemma
from ..steps import instance
from ..structure import is_root, ordered, variables_of
from . import forms
from .forms import Form
from .inverses import inverted
from .known import Known, added, function_of, grouped, is_plain, the_atom
from .linearity import Range
from .pool import Pool
from .universals import Universal

_MAX_PAIRS = 40
_MAX_VECTORS = 12
_MAX_NORMS = 7


def see_vectors(pool: Pool) -> None:
    for term in pool.written:
        pool.spaces.see_written(term)
    for atom in pool.atoms:
        if pool.is_new("vectors", atom):
            pool.spaces.see_written(as_term(atom))
            pool.spaces.see_normal(atom)


def of_overlaps(pool: Pool) -> None:
    """An equation between vectors, times a vector in sight, may be rewritten by another equation.

    With the inverse of a matrix applied to x in sight, so are the parts of the form of the matrix there.
    """
    see_vectors(pool)
    for matrix in inverted(*map(as_term, pool.atoms)):
        inner = pool.place.inside(Range.up_to(matrix.shape[0]))
        i, j = inner.index, variable("integer", "%a")
        for y in [y for y in pool.spaces.at(inner).basis if any(inverted(y))][:2]:
            row = inner.over.bind(j, matrix.entry(as_term(i), as_term(j)) * substitute(y, {i: as_term(j)}))
            for atom in ordered(pool.place.bare.normal(inner.bind(y * row)).value.atoms):
                pool.spaces.see_normal(atom)
    for rule in (rule for rule in pool.place.theory.rules if rule.pattern.head == "Sum"):
        if len(rule.law.variables) == 1 and (over := rule.law.range_of(i := rule.law.variables[0])):
            inner = pool.place.inside(over)
            known = inner.instance(rule.law, {i: as_term(inner.index)}) if i.head == "integer" else None
            for vector in list(pool.spaces.at(inner).basis)[:_MAX_VECTORS] if known else ():
                assert known
                pool.add(pool.place.bare.known(inner.summed(pool.place, added("=", (vector, known)))), given=True)


def _of_psd_matrices(pool: Pool) -> None:
    """An entry of one is its form at two unit vectors, and the product of two has a trace that is at least 0."""
    found = [(over, _matrix(law)) for law in pool.laws if is_form(law) and (over := law.range_of(law.variables[0]))]
    for over, matrix in found:
        space, names = pool.spaces.at(pool.place.inside(over)), variables_of(matrix or ZERO)
        entries = (x for x in pool.atoms if x.head == "apply" and len(x.args) == 3 and x.args[0].mentions(names))
        for index in (index for atom in entries for index in atom.args[1:]):
            space.see(term_of("delta", as_term(space.inner.index), index))
    for (over, a), (_, b) in permutations(found, 2) if not pool.outer else ():
        law = a and b and lemma("trace-of-psd-product")
        if a and b and law and (known := pool.discharged(instance(law, A=a, B=b, n=over.args[1]))):
            pool.add(known, seen=False, given=True)


def of_forms(pool: Pool) -> None:
    see_vectors(pool)
    _of_psd_matrices(pool)
    if squared := [atom for monomial in pool.monomials if len(set(monomial)) == 1 < len(monomial) for atom in monomial]:
        unknowns = [as_term(atom) for atom in dict.fromkeys(squared) if atom.head == "apply"]
        points = (pair for seen in pool.sight.values() for pair in combinations(seen, 2))
        gaps = [x - y for x, y in points if not any(atom.head == "Vec" for atom in (x - y).atoms)]
        for each in (*unknowns, ONE, *gaps) if unknowns else ():
            pool.spaces.at(pool.place).see(each)
    for space in list(pool.spaces.found.values()):
        if not space.basis or len(space.basis) > _MAX_VECTORS * (1 + pool.effort):
            continue
        pool.forms.append(forms.euclidean(space))
        for vector in (each for each in space.basis if only_atom(each) and not is_plain(each) and space.indices):
            if not any(each.head in ("Sum", "step") for each in vector.atoms) and (
                sign := space.inner.show(ge(vector))
            ):
                pool.forms.append(forms.weighted(space, Known.by(sign)))
        for law in pool.laws:
            if is_form(law) and pool.place.inside(law.range_of(law.variables[0]) or space.inner.over) is space.inner:
                pool.forms.append(Form(space, _of_law(law, space.indices)))
    for form in pool.forms:
        if not pool.place.theory.patterns:  # Nothing shrinks a product, so a large one could cancel nothing.
            form.space.keep(max((forms.size(monomial) for monomial in pool.monomials), default=0))
        for known in _of_form(pool, form):
            pool.add(known, seen=False)


def _of_form(pool: Pool, form: Form) -> Iterator[Known]:
    space, own = form.space, [pool.place.index] if pool.outer else []
    vectors = list(islice(dict.fromkeys((*space.vectors, *space.basis)), 3 * _MAX_VECTORS))
    squared = [u for u in vectors if pool.has_atoms(form.square(u).term)]
    for known in _of_norms(pool, form, vectors):
        pool.add(known)
    terms = [*pool.targets, *(each.term for each in pool.given)]
    more = [space.direction(each) for each in form.completions(terms, loose=pool.effort > 0)]
    basis = [u for u in space.basis if pool.effort or u in squared]
    more += [u + sign * v for u, v in combinations(basis, 2) if pool.in_sight(form.product(u, v)) for sign in (1, -1)]
    written = [u for u in dict.fromkeys(x for pair in space.pairs for x in pair) if u not in space.basis or pool.effort]
    pairs = islice(combinations(written, 2), _MAX_PAIRS)
    more += [u + sign * v for u, v in pairs if pool.in_sight(form.product(u, v)) for sign in (1, -1)]
    yield from (form.square(u) for u in dict.fromkeys((*vectors, *more)) if u and (not own or u.mentions(own)))
    for u, v in combinations(squared, 2) if space.indices else ():
        a, b, c = form.square(u).term, form.product(u, v), form.square(v).term
        fixed = is_plain(b) and not is_plain(a * c) and pool.in_sight(a * c)
        if b and (fixed or (not is_plain(b) and pool.in_sight(b * b))):
            yield from form.law("form-cauchy-schwarz", u, v)


def _of_norms(pool: Pool, form: Form, vectors: Sequence[Term]) -> Iterator[Known]:
    if not form.space.indices or not (any(map(is_root, pool.atoms)) or pool.place.theory.rules):
        return
    normed = [u for u in vectors if form.square(u).term and pool.has_atoms(form.norm(u))][:_MAX_NORMS]
    for u, v in combinations(normed, 2):
        if pool.effort or any(each in pool.monomials for each in grouped(form.product(u, v))):
            for sign in (1, -1):
                yield from form.law("form-cauchy-schwarz-roots", u, sign * v)
    yield from forms.triangles(form, normed)


def is_form(law: Universal) -> bool:
    """Whether it says that a quadratic form is at least 0."""
    if len(law.variables) != 1 or law.guards or law.body.op != ">=" or law.variables[0].head != "function":
        return False
    (x,) = law.variables
    return not law.triggers[x] and law.range_of(x) is not None and law.is_quadratic


def _matrix(law: Universal) -> Term | None:
    """The A of a law that was written as dot(x, A*x) >= 0."""
    term, indices = law.body.term, [variable("integer", name) for name in ("%a", "%b")]
    for index in indices:
        if not (atom := only_atom(term)) or atom.head != "Sum":
            return None
        entry = apply("apply", as_term(law.variables[0]), as_term(index))
        term = body_at(atom, as_term(index)).by_power(the_atom(entry)).get(1, ZERO)
    return function_of(indices, term)


def _of_law(law: Universal, indices: Sequence[Atom]) -> Callable[[Term], Known]:
    def positive(u: Term) -> Known:
        values = {law.variables[0]: function_of(indices, u)}
        return Known(law.body.at(values), lambda: law.prove(values))

    return positive
