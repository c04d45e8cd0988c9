"""What limits, sums, products, integrals and derivatives mean, and what gives them a value."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from .. import tree
from ..algebra.logic import eq, ge, gt
from ..algebra.polynomial import ONE, ZERO, Atom, Term, as_term, product, total
from ..algebra.quantifiers import converges, eventually
from ..algebra.terms import bind, inverse, sort_of, step, substitute
from ..evidence import Rejected, require
from ..tree import INFINITY, MINUS_INFINITY, Binder, Expr, Var
from .arrays import Value, entry_of, pointwise
from .calculus import Regularity, derivative, higher_derivative
from .decay import decay
from .properties import Function
from .site import Site, closed, serial

_MAX_ORDER = 100
Read = TypeVar("Read")


def approached(site: Site, approach: tree.Approach, read: Callable[[Site], Read]) -> tuple[Atom, list[Read]]:
    """A variable x that grows, and what `read` gives on each side of the point, at x, -x or a distance 1/x."""
    site.still()
    point = None if approach.point in (INFINITY, MINUS_INFINITY) else site.term(approach.point)
    x = site.arrays.fresh("integer" if approach.whole else "real", approach.variable)
    if point is None:
        places = [as_term(x) if approach.point == INFINITY else -as_term(x)]
    else:
        places = [point + side * inverse(as_term(x)) for side in ([approach.side] if approach.side else (1, -1))]
    return x, _far_out(site, x, lambda inner: [read(inner.naming(approach.variable, each)) for each in places])


def _far_out(site: Site, x: Atom, read: Callable[[Site], Read]) -> Read:
    """What is demanded inside `read` need only hold for all large x."""
    inner = replace(site, facts=(), outer=0, demands=[], finite=[])
    result = read(inner)
    site.demand(*(eventually(x, [closed(each, serial(x))]) for each in inner.demands))
    return result


def limit(site: Site, x: Atom, sides: Sequence[Term]) -> Term:
    value = bind("WholeLimit" if x.head == "integer" else "Limit", x, sides[0])
    site.demand(converges(x, sides, value))
    return value


def binder(site: Site, node: Binder) -> Value:
    if node.lower == MINUS_INFINITY and node.kind != "Product" and node.upper == INFINITY:
        return _to_infinity(site, node, ZERO, 1) + _to_infinity(site, node, as_term(int(node.kind == "Sum")), -1)
    if node.lower == MINUS_INFINITY and node.kind != "Product":
        return _to_infinity(site, node, -site.term(node.upper), -1)
    if node.upper == INFINITY and node.kind != "Product":
        return _to_infinity(site, node, site.term(node.lower), 1)
    lower, upper = site.term(node.lower), site.term(node.upper)
    if node.kind == "Integral" and "ends" in site.ways:
        site.demand(gt(upper, lower))
        middle = (lower + upper) / 2
        return _from_end(site, node, lower, middle, 1) + _from_end(site, node, -upper, -middle, -1)
    if node.kind == "Integral":
        there, back = (entry_of(_between(site, node, *ends)) for ends in ((lower, upper), (upper, lower)))
        return step(upper - lower) * (there + back) - back
    site.demand_integer(lower)
    site.demand_integer(upper)
    if indices := site.arrays.written_out(lower, upper):
        parts = [site.naming(node.variable, k).value(node.body) for k in indices]
        return pointwise(lambda *terms: (total if node.kind == "Sum" else product)(terms), *parts)
    return _between(site, node, lower, upper)


def _between(site: Site, node: Binder, lower: Term, upper: Term, sign: int = 1) -> Value:
    """Over k from `lower` to `upper`, with sign * k for the bound variable."""
    k = site.arrays.fresh(sort_of(node.kind), node.variable)
    inner = site.naming(node.variable, sign * as_term(k), (ge(as_term(k), lower), ge(upper, as_term(k))))
    body = inner.value(node.body)
    if node.kind == "Integral":
        inner.demand_integrable(entry_of(body), [k], unbounded=False)
    return pointwise(lambda term: bind(node.kind, k, term, lower, upper), body)


def _from_end(site: Site, node: Binder, end: Term, middle: Term, sign: int) -> Term:
    site.still()
    x = site.arrays.fresh("real", "x")
    part = _far_out(site, x, lambda inner: _between(inner, node, end + inverse(as_term(x)), middle, sign))
    return limit(site, x, [entry_of(part)])


def _to_infinity(site: Site, node: Binder, start: Term, sign: int) -> Term:
    """The sum or integral over x from `start` upwards, with sign * x for the bound variable."""
    head, first = "Series" if node.kind == "Sum" else "Tail", ZERO
    if head == "Tail" and "ends" in site.ways:
        first, start = _from_end(site, node, start, start + 1, sign), start + 1
    x = site.arrays.fresh(sort_of(head), node.variable)
    inner = site.naming(node.variable, sign * as_term(x), [ge(as_term(x), start)])
    body = inner.term(node.body)
    inner.demand_integrable(body, [x] if head == "Tail" else [], unbounded=False)
    if head == "Series":
        site.demand_integer(start)
    if "limits" not in site.ways:
        with suppress(Rejected):
            site.demand(*decay(body, x, 1))
            return first + bind(head, x, body, start)
    return first + limit(site, x, [bind(node.kind, x, body, start, as_term(x))])


def differentiated(site: Site, node: Expr, name: str, order: Term) -> Term:
    meaning = site.term(Var(name))
    x = next((atom for atom in meaning.atoms if str(atom.name).partition("#")[0] == name), None)
    if x is None or x.head != "real" or meaning.by_power(x).get(1) != ONE:
        site.still()
        y = site.arrays.fresh("real", name)
        inner = site.naming(name, as_term(y), [eq(as_term(y), meaning)])
        return substitute(differentiated(inner, node, name, order), {y: meaning})
    others = (each for other, each in site.names.items() if other != name and not isinstance(each, Function))
    entangled = any(site.arrays.code(each).mentions([x]) for each in others)
    require(not entangled, "another name, such as a Normal with this mean, depends on the variable of diff")
    body = replace(site, varying=site.varying | {x}).term(node)
    site.demand_integer(order, 0)
    site.adopt(Regularity(site.varying | {x}, smooth=True, unbounded=False).demands(body))
    if order.value is None or order.value > _MAX_ORDER:
        return higher_derivative(body, x, order)
    for _ in range(int(order.value)):
        body = derivative(body, x)
    return body
