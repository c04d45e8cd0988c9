"""Instances of quantified hypotheses and of stored lemmas, at the terms in sight."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from itertools import product as grid

from ....kernel.algebra.logic import ge
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term, product
from ....kernel.algebra.terms import (
    apply,
    bind,
    body_at,
    is_integer,
    only_atom,
    substitute,
    variable,
)
from ..algebra import factor
from ..library import lemma
from ..steps import instance
from ..structure import deep_atoms, is_root
from .extremes import Supremum
from .geometry import is_form, see_vectors
from .known import Known, function_of, grouped, is_norm, is_object, the_atom
from .linearity import Range
from .multipliers import quotient
from .pool import Pool
from .summands import as_sums
from .universals import Universal, arguments

_MAX_INSTANCES = 40
_MAX_VECTORS = 12


def instantiate(pool: Pool, laws: Sequence[Universal]) -> None:
    laws, before = list(laws), len(pool.laws)
    for atom in pool.atoms:
        if atom.head == "Sup" and pool.is_new(atom) and (supremum := Supremum.of(atom)):
            pool.laws += supremum.above_all()
            for known in supremum.bounds(pool.place.context):
                pool.add(known, given=True)
    _of_averages(pool)
    if pool.effort:
        _of_absolute_sums(pool)
    if pool.effort and pool.is_new("descents"):
        _see_descents(pool)
    found = [known for law in (*laws, *pool.laws[before:]) for known in islice(_instances(pool, law), _MAX_INSTANCES)]
    if pool.functions.laws and not pool.effort:
        # The lemmas on a function mostly do better than its norms and absolute values, which cost far more.
        kinks = {each.head == "step" or is_root(each) for each in pool.atoms if is_object(each)}
        found = [
            x
            for x in found
            if True in kinks
            or not any(y.head == "step" or is_root(y) for y in pool.place.known(x).term.atoms if is_object(y))
        ]
        slopes = _gradients(*(as_term(atom) for outer in pool.nest for atom in outer.atoms))
        found = [each for each in found if not slopes or _gradients(pool.place.known(each).term) <= slopes]
    for known in found:
        pool.add(known, given=True)


def _instances(pool: Pool, law: Universal) -> Iterator[Known]:
    if is_form(law):
        return
    options = {x: _candidates(pool, law, x) for x in law.variables}
    unsettled = [x for x, values in options.items() if not values]
    if len(unsettled) > 1 or (unsettled and unsettled[0].head != "real"):
        return
    chosen = [x for x in law.variables if x not in unsettled]
    for point in islice(grid(*(options[x] for x in chosen)), 4 * _MAX_INSTANCES):
        values = dict(zip(chosen, point, strict=True))
        for more in _solutions(pool, law, unsettled[0], values) if unsettled else [{}]:
            own = (
                not pool.outer
                or not law.variables
                or any(x.mentions([pool.place.index]) for x in (*point, *more.values()))
            )
            if own and pool.is_new(law, *point, *more.values()) and (known := pool.place.instance(law, values | more)):
                yield known


def _candidates(pool: Pool, law: Universal, x: Atom) -> list[Term]:
    found, over = law.candidates(x, pool.sight), law.range_of(x)
    if x.head == "integer" and pool.outer:
        found += [as_term(each) for each in pool.indices if each.head == "integer"]
    if x.head == "integer" and over and not found:
        found += over.args
    if x.head == "function" and over and (not law.triggers[x] or not found):
        see_vectors(pool)
        space = pool.spaces.at(pool.place.inside(over))
        named = [u for u in space.basis if (atom := only_atom(u)) and atom.head == "apply"]
        vectors = dict.fromkeys((*named, *space.basis, *space.vectors) if pool.effort or not named else named)
        found += [
            function_of(space.indices, sign * each)
            for each in islice(vectors, _MAX_VECTORS)
            for sign in (1, -1)[: pool.effort + 1]
        ]
        if any(atom.head == "Sup" for atom in law.body.term.atoms) and any(map(is_norm, law.body.term.atoms)):
            found = [
                each
                for each in dict.fromkeys((*space.vectors, *space.basis))
                if _is_image(pool, law.body.at({x: function_of(space.indices, each)}).term)
            ]
            found = [function_of(space.indices, each) for each in found]
    if not law.body.term.mentions([x]) and not any(guard.term.mentions([x]) for guard in law.guards):
        return [ZERO] if x.head != "function" else found[:1]
    return list(dict.fromkeys(found))


def _is_image(pool: Pool, bound: Term) -> bool:
    """Whether, in a bound by an operator norm, the vector that the matrix gives is in sight."""
    norms = (atom for atom in bound.atoms if is_root(atom) and bound.by_power(atom)[1] == -ONE)
    squares = filter(None, (pool.place.as_square(atom.args[0]) for atom in norms))
    return any(
        (space := pool.spaces.at(inner)).direction(vector) in (*space.vectors, *space.basis)
        for inner, vector in squares
    )


def _solutions(pool: Pool, law: Universal, t: Atom, values: dict[Atom, Term]) -> Iterator[dict[Atom, Term]]:
    """The values of the last variable that put an argument in sight; or else the numbers in sight."""
    compound = [(slot, each) for slot, each in arguments(law.body.term) if each.mentions([t])]
    for slot, argument in compound:
        parts = _entries(pool, substitute(argument, values)).by_power(t)
        for seen in pool.sight.get(slot, ()) if parts.keys() - {0} == {1} else ():
            gap, direction = grouped(_entries(pool, seen) - parts.get(0, ZERO)), grouped(parts[1])
            if gap.keys() != direction.keys():
                continue
            ratios = [quotient(gap[each], direction[each]) for each in direction]
            if len({pool.place.lowest_terms(each).value for each in ratios}) == 1 and ratios[0] != ONE:
                yield {t: ratios[0]}
    ends = (as_term(t) - guard.term * rate for guard in law.guards for rate in (1, -1))
    variables = (as_term(x) for x in deep_atoms(*pool.targets) if x.head == "real")
    for value in (each for each in (*ends, ZERO, *variables) if not each.mentions(law.variables)):
        there = ((slot, substitute(each, {**values, t: value})) for slot, each in compound)
        if all(pool.place.normal(each).value in pool.sight.get(slot, ()) for slot, each in there):
            yield {t: value}


def _entries(pool: Pool, argument: Term) -> Term:
    if (code := only_atom(argument)) and code.head == "Vec":
        inner = pool.place.inside(Range.up_to(code.args[1]))
        return inner.normal(inner.body(code)).value
    return pool.place.normal(argument).value


def _see_descents(pool: Pool) -> None:
    """A smooth function that is bounded below is worth a look after a gradient step."""
    for f, constant in pool.functions.smoothness:
        if any(len(law.variables) == 1 and law.body.term.mentions([f]) for law in pool.laws):
            for point in list(pool.sight.get((str(f.name), 1), ())):
                gradient, code = as_term(variable("function", f"{f.name}%grad")), only_atom(point)
                if code and code.head == "Vec":
                    i = variable("integer", "%i")
                    entry = body_at(code, as_term(i)) - quotient(apply("apply", gradient, point, as_term(i)), constant)
                    after = bind("Vec", i, entry, code.args[1])
                else:
                    after = point - quotient(apply("apply", gradient, point), constant)
                if not point.mentions(gradient.atoms):
                    pool.see(apply("apply", as_term(f), after))


def _of_averages(pool: Pool) -> None:
    """Jensen's inequality at each point that is a sum, and the triangle inequality for the norm of one."""
    for f, jensen in pool.functions.jensen:
        for point in (each for each in list(pool.sight.get((str(f.name), 1), ())) if pool.is_new(jensen, each)):
            code = only_atom(point)
            inner = pool.place.inside(Range.up_to(code.args[1])) if code and code.head == "Vec" else pool.place
            indices = [inner.index] * (inner is not pool.place)
            for deeper, body in as_sums(inner, _entries(pool, point)):
                scale, parts = factor(body)
                fixed = [each for each, n in parts for _ in range(n) if not each.mentions(indices)]
                subsets = (each for size in range(len(fixed), -1, -1) for each in combinations(fixed, size))
                for weight in (product(each) * c for each in subsets for c in dict.fromkeys((as_term(scale), ONE))):
                    values = {
                        "%p": function_of([deeper.index], weight),
                        "%lo": deeper.over.args[0],
                        "%hi": deeper.over.args[1],
                    }
                    values["%X"] = function_of([deeper.index, *indices], quotient(body, weight))
                    if known := pool.discharged(instance(jensen, **values)):
                        pool.add(known, given=True)
                        break
    for atom in pool.atoms:
        square = is_root(atom) and pool.is_new("norm", atom) and pool.place.as_square(atom.args[0])
        if square and square[0].parent is pool.place and (law := lemma("norm-of-sum")):
            inner, vector = square
            for deeper, body in as_sums(inner, vector):
                lower, upper = deeper.over.args
                x = function_of([deeper.index, inner.index], body)
                if known := pool.discharged(instance(law, X=x, d=inner.over.args[1], lo=lower, hi=upper)):
                    pool.add(known, given=True)


def _of_absolute_sums(pool: Pool) -> None:
    """The size of a sum is at most that of its terms, out of which the factors that are at least 0 are taken."""
    for atom in (atom for atom in pool.atoms if atom.head == "step" and pool.is_new("size", atom)):
        if (law := lemma("abs-of-sum")) and () not in grouped(atom.args[0]):
            for inner, body in islice(as_sums(pool.place, atom.args[0]), 1):
                weight = product(each**n for each, n in factor(body)[1] if inner.show(ge(each)))
                w, a = (function_of([inner.index], each) for each in (weight, quotient(body, weight)))
                step = instance(law, w=w, a=a, lo=inner.over.args[0], hi=inner.over.args[1])
                if known := pool.discharged(step):
                    pool.add(known, given=True)


def of_terms(pool: Pool) -> None:
    """A sum of terms that are at least 0 is at least 0, and at least each of them."""
    written = deep_atoms(*(term for outer in pool.nest for term in outer.written))
    indices = dict.fromkeys(each for seen in pool.sight.values() for each in seen if is_integer(each))
    indices = {each: None for each in indices if not pool.outer or each.mentions([pool.place.index])}
    for atom in (atom for atom in written if atom.head == "Sum" and is_object(atom) and Range.of(atom).is_linear):
        if not (signs := [each for each in pool.place.signs(atom) if each.term == as_term(atom)]):
            continue
        if not pool.outer:
            pool.add(signs[-1], seen=False)
        inner, law = pool.place.inside(Range.of(atom)), lemma("term-below-sum")
        for m in indices if law and (not pool.outer or pool.effort) else ():
            calls = [each for each in deep_atoms(pool.place.normal(body_at(atom, m)).value) if each.head == "apply"]
            if calls and all(any(each in (x, *x.inside) for x in pool.atoms) for each in calls):
                a, (lower, upper) = function_of([inner.index], inner.body(atom)), inner.over.args
                if law and (known := pool.discharged(instance(law, a=a, m=m, lo=lower, hi=upper))):
                    pool.add(known, seen=False, given=not pool.outer)


def _gradients(*terms: Term) -> set[tuple[Term, ...]]:
    """Each gradient that occurs, with its point."""
    calls = (each for term in terms for atom in term.atoms for each in (atom, *atom.inside) if each.head == "apply")
    return {each.args[:2] for each in calls if str(the_atom(each.args[0]).name).endswith("%grad")}
