"""What a certificate must prove: of a statement on its whole domain, or at one point of it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product as grid

from .. import tree
from ..algebra.logic import Fact, Sequent, conclude, eq, ge, gt
from ..algebra.polynomial import ONE, ZERO, Atom, Term, as_term, total
from ..algebra.quantifiers import eventually, for_all, some
from ..algebra.terms import substitute, variable
from ..evidence import Rejected, require
from ..functions import term_of
from ..tree import INFINITY, MINUS_INFINITY, Expr, Statement
from ..wellformed import Name, Place
from ..witness import CONSTANT, Formula, Masses, Witness
from .arrays import Arrays, Set, Value, array, entry_of, literal, pointwise, shape_of
from .calculus import Regularity, derivative
from .expectations import drawing
from .limits import approached
from .operators import within
from .properties import Function
from .scope import Scope
from .site import Site

# Stands for the constant of an estimate, where that is to be beaten.
ANY_CONSTANT = as_term(variable("real", "%constant"))
# Other ways to show that something has a value. "limits": an infinite sum or integral is the limit of its first parts,
# which must converge. "ends": so is an integral near its finite ends. "density": a function of one normal variable
# falls fast once it is multiplied by the density. "pieces": abs, relu, max and min are atoms.
WAYS = ("limits", "ends", "density", "pieces")


def scope_of(statement: Statement, ways: Collection[str] = ()) -> Scope:
    """The scope after the statement's bindings."""
    random = [each for each in statement.bindings if isinstance(each, tree.Random | tree.Law)]
    sampled = any(isinstance(each, tree.Law) or each.copies or each.law == "Sphere" for each in random)
    several = sampled and (len(random) > 1 or random[0].copies is not None)
    scope = Scope(ways=frozenset(ways), sampled=sampled, seeds=ZERO if several else None)
    for binding in statement.bindings:
        scope = scope.after(binding)
    return scope


def translate(
    link: Statement, ways: Collection[str] = (), constant: Fraction | None = None
) -> tuple[list[Sequent], Sequent]:
    """The sequents that say that a legal statement, which is no chain, is defined; and the one that says that it holds.

    An estimate is to hold with `constant`.
    """
    require(set(ways) <= set(WAYS), "unknown way to show a value")
    require(not link.rest, "a chain is translated link by link")
    require(link.relation.op not in tree.ESTIMATES or (constant or 0) > 0, "an estimate needs a positive constant")
    scope = scope_of(link, ways)
    fact = _claim(scope, link, as_term(constant or 1))
    demands = (conclude(each.fact, scope.finite, [each]) for each in scope.demands if not each.evident)
    return list(demands), conclude(fact, (*scope.facts, *scope.finite))


def _claim(scope: Scope, link: Statement, constant: Term) -> Fact:
    relation = link.relation
    if link.approach:
        return _rate(scope, relation, link.approach)
    if relation.op in tree.ESTIMATES:
        small, large = map(scope.term, tree.children(relation)[:: 1 if relation.op == "<~" else -1])
        return ge(constant * large, small)
    if isinstance(limit := relation.left, tree.Limit) and relation.right in (INFINITY, MINUS_INFINITY):
        x, sides = approached(scope, limit.approach, lambda inner: inner.term(limit.body))
        bound, sign = scope.arrays.fresh("real", "M"), 1 if relation.right == INFINITY else -1
        return for_all(bound, [], eventually(x, [ge(sign * side, as_term(bound)) for side in sides]))
    return scope.fact(relation)


def _rate(scope: Scope, relation: tree.Relation, approach: tree.Approach) -> Fact:
    """Near the point, the error is at most c times the scale in size (O, o), at least 1/c times (Omega), or both.

    In g + Omega(h) and g + Theta(h) it also has the sign of h, and after a minus the other sign.
    """
    leading, sign, last = tree.remainder(relation.right)
    order, (scale,) = last.function if isinstance(last, tree.Call) else "", tree.children(last)
    c = as_term(constant := scope.arrays.fresh("real", "c"))

    def bounds(inner: Site) -> list[Fact]:
        error, h = inner.term(relation.left) - total(map(inner.term, leading)), inner.term(scale)
        sides, size = {"=": (1, -1), "<=": (1,), ">=": (-1,)}[relation.op], term_of("abs", h)
        above = [ge(c * size, side * error) for side in sides]
        below = [ge(c * term_of("abs", error), size), *([ge(sign * error * h)] if leading or sign < 0 else [])]
        return {"Omega": below, "Theta": above + below}.get(order, above)

    x, sides = approached(scope, approach, bounds)
    near = eventually(x, [fact for side in sides for fact in side])
    return for_all(constant, [gt(c)], near) if order == "o" else some([(constant, [gt(c)])], [near])


def at_witness(link: Statement, witness: Witness, refuting: bool, ways: Collection[str] = ()) -> list[Sequent]:
    """The sequents that put `witness` in the domain and, if `refuting`, give the claim a value and make it false there.

    Against an estimate, the witness may depend on the constant.
    """
    beaten = refuting and link.relation.op in tree.ESTIMATES
    base = Scope(ways=frozenset(ways), arrays=Arrays(concrete=True))
    base = base.naming(CONSTANT, ANY_CONSTANT, [gt(ANY_CONSTANT)]) if beaten else base
    scope, used = replace(base, names={}), set()
    for binding in link.bindings:
        if isinstance(binding, tree.Condition):
            scope.demand(*scope.condition(binding))
        elif isinstance(binding, tree.Random):
            scope = scope.after(binding)
        else:
            used.add(name := ",".join(tree.names_of(binding)))
            scope = _given(scope, base, binding, witness[name])
    require(used == witness.keys(), "the point names a variable that the statement does not have")
    # Beside a named law, finitely many outcomes do not make each E finite.
    if refuting or {tree.Law, tree.Random} <= set(map(type, link.bindings)):
        claim = _claim(scope, link, ANY_CONSTANT if beaten else ONE)
        scope.demand(*[claim.negated()] * refuting)
    return [each for each in dict.fromkeys(scope.demands) if not each.evident]


def _given(scope: Scope, base: Scope, binding: tree.Binding, given: Formula | Masses) -> Scope:
    """The scope in which a name has the meaning that the witness gives it. Formulas are read in `base`."""

    def member(where: Set, formula: Formula) -> Value:
        value = _value(base, formula, where.shape)
        scope.demand(*scope.arrays.contains(where, value))
        return value

    match binding, given:
        case tree.Law(names, space, copies), tuple():
            where = scope.set(space)
            masses = [(entry_of(_value(base, Formula(p), ())), member(where, Formula(x))) for x, p in given]
            scope.demand(eq(total(mass for mass, _ in masses), 1), *(gt(mass) for mass, _ in masses))
            return drawing(scope, names, scope.term(copies) if copies else None, [masses], lambda drawn: drawn[0])
        case tree.Map(name, sources, target), Formula():
            return scope.naming(name, _function(base, list(map(scope.set, sources)), scope.set(target), given))
        case tree.Array(name, space), Formula():
            return scope.naming(name, member(scope.set(space), given))
        case tree.Integers() | tree.Reals() | tree.OneOf(), Formula():
            return scope.naming(binding.name, member(scope.set(tree.Space(binding)), given))
    raise Rejected("the point gives a variable a value of another kind")


def _read(scope: Scope, body: Expr) -> Value:
    """Of a formula, which is checked first. The sizes in reach are numerals."""
    place = Place()
    for name, meaning in scope.names.items():
        sizes = () if isinstance(meaning, Function) else shape_of(meaning)
        place = place.bind(name, Name(shape=tuple(tree.Num(size.value or Fraction()) for size in sizes)))
    place.shape(body)
    return scope.value(body)


def _value(base: Scope, formula: Formula, shape: tuple[Term, ...]) -> Value:
    """A formula with parameters gives each entry from its indices."""
    if not formula.parameters:
        value = _read(base, formula.body)
    else:
        entries = _function(base, [Set(True, partial(_between, size)) for size in shape], Set(), formula)
        value = array(shape, lambda *indices: entry_of(entries.at(*indices)))
    require(shape_of(value) == shape, "the point gives a variable a value of another shape")
    return value


def _between(size: Term, index: Term) -> list[Fact]:
    return [ge(index, 1), ge(size, index)]


def _function(base: Scope, sources: Sequence[Set], target: Set, formula: Formula) -> Function:
    """The formula is read once, with a variable for each entry of each argument."""
    inner, places = base, []
    for name, where in zip(formula.parameters, sources, strict=True):
        sort, indices = "integer" if where.whole else "real", list(grid(*map(base.count, where.shape)))
        places.append({at: base.arrays.fresh(sort, name) for at in indices})
        inner = inner.naming(name, value := _filled(where.shape, base, places[-1]), base.arrays.contains(where, value))
    body = _read(inner, formula.body)
    require(shape_of(body) == target.shape, "the point gives a function values of another shape")
    inner.demand(*base.arrays.contains(target, body))

    def at(value: Value, *args: Value) -> Value:
        values = {x: entry_of(arg, *i) for arg, own in zip(args, places, strict=True) for i, x in own.items()}
        return pointwise(lambda term: substitute(term, values), value)

    def gradient(point: Value) -> Value:
        slopes = {index: derivative(entry_of(body), x) for index, x in places[0].items()}
        return at(_filled(sources[0].shape, base, slopes), point)

    def smoothness() -> list[Sequent]:
        smooth = Regularity(frozenset(places[0].values()), smooth=True, unbounded=False)
        return within(smooth.demands(entry_of(body)), inner.facts)

    return Function(sources, partial(at, body), gradient, smoothness)


def _filled(shape: tuple[Term, ...], base: Scope, entries: Mapping[tuple[Term, ...], Atom | Term], *at: Term) -> Value:
    if not shape:
        return as_term(entries[at])
    return literal([_filled(shape[1:], base, entries, *at, i) for i in base.count(shape[0])])
