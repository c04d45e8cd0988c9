"""What random bindings and E mean, and what gives an expectation a value."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from .. import tree
from ..algebra.logic import conclude, ge, gt
from ..algebra.polynomial import ONE, Term, as_term, product, total
from ..algebra.terms import E, bind, power, root, substitute
from ..evidence import require
from ..tree import Call, Expr, Integers, OneOf, Ranged
from . import sampling
from .arrays import Set, Value, array, entry_of, literal, pointwise, shape_of
from .decay import decay
from .sampling import Draw, Sampler
from .site import MAX_OUTCOMES, Assemble, Part, Site, Source, closed

# The laws whose first parameter counts something, with its least value.
_LEAST = {"SphereCoord": 2, "Chi": 1, "Binomial": 0, "Sphere": 1}
Some = TypeVar("Some", bound=Site)


def after_random(site: Some, binding: tree.Random | tree.Law) -> Some:
    names, copies = tree.names_of(binding), site.term(binding.copies) if binding.copies else None
    site.demand(*([] if copies is None else [ge(copies)]))
    law, given = (binding.law, binding.parameters) if isinstance(binding, tree.Random) else ("", ())
    parameters = tuple(map(site.term, given))
    if law in _LEAST:
        site.demand_integer(parameters[0], _LEAST[law])
    site.demand(*sampling.conditions(law, parameters))
    if not site.sampled:
        return drawing(site, names, copies, *_parts(site, law, parameters))
    sampler = Sampler(site.arrays, ",".join(names), copies, site.seeds)
    if isinstance(binding, tree.Law):
        one, facts = sampler.arbitrary(site.set(binding.space))
    elif law == "Sphere":
        one, facts = sampler.arbitrary(Set(shape=parameters), sphere=True)
    else:
        one, facts = sampler.named(law, parameters)
    source = Source(names, lambda point: sampler.value(one, entry_of(point[0])), arbitrary=not law)
    seeds = None if site.seeds is None else site.seeds + (ONE if copies is None else copies)
    return replace(site.assuming(facts), sources=(*site.sources, source), seeds=seeds)


def _parts(site: Site, law: str, parameters: tuple[Term, ...]) -> tuple[list[Part], Assemble]:
    """A point of a sphere is one coordinate, and a point of a smaller sphere scaled to fit."""
    if law != "Sphere":
        return [list(sampling.outcomes(law, parameters) or ()) or (law, parameters)], lambda drawn: drawn[0]

    def assemble(drawn: Sequence[Value]) -> Value:
        radii = [root(1 - entry_of(z) ** 2) for z in drawn]
        return literal([entry_of(z) * product(radii[:place]) for place, z in enumerate(drawn)])

    coordinates: list[Part] = [("SphereCoord", (d,)) for d in reversed(site.count(parameters[0])[1:])]
    return coordinates + _parts(site, "Rademacher", ())[0], assemble


def drawing(site: Some, names: tuple[str, ...], copies: Term | None, parts: list[Part], one: Assemble) -> Some:
    """With a random binding that is averaged part by part."""

    def several(drawn: Sequence[Value]) -> Value:
        return literal([one(drawn[start : start + len(parts)]) for start in range(0, len(drawn), len(parts))])

    source = Source(names, one, parts) if copies is None else Source(names, several, parts * len(site.count(copies)))
    return replace(site, sources=(*site.sources, source))


def expectation(site: Site, node: Expr) -> Value:
    """Over each random variable that is not inside a further E, the first bound outermost."""
    site.still()
    averaged = tree.free_variables(node, past_means=False)
    sources = [source for source in site.sources if averaged.intersection(source.names)]
    if not (site.sampled and sources):
        return _mean(site, node, sources, [], [])
    point = site.arrays.fresh("real", "w")
    body = _drawn(site, [(source, [as_term(point)]) for source in sources]).value(node)
    finite = site.arrays.each(shape_of(body), lambda *at: [gt(bind("Finite", point, entry_of(body, *at)))])
    if any(source.arbitrary for source in sources):
        site.finite.extend(closed(conclude(fact, site.facts[site.outer :]), -1) for fact in finite)
    else:
        site.demand(*finite)
        require(not any(map(_may_be_wild, tree.walk(node))), "the kernel cannot show that this is measurable")
    return pointwise(partial(bind, "Mean", point), body)


def _drawn(site: Site, values: Iterable[tuple[Source, Sequence[Value]]]) -> Site:
    for source, parts in values:
        value = source.assemble(parts)
        for place, name in enumerate(source.names, 1):
            site = site.naming(name, _column(value, as_term(place)) if source.names[1:] else value)
    return site


def _mean(site: Site, node: Expr, sources: list[Source], drawn: list[Value], draws: list[Draw]) -> Value:
    parts = [(source.names[0], part) for source in sources for part in source.parts][len(drawn) :]
    if not parts:
        require(next(site.work) < MAX_OUTCOMES, "there are too many cases to write out")
        rest = iter(drawn)
        body = _drawn(site, [(each, [next(rest) for _ in each.parts]) for each in sources]).value(node)
        indices = [as_term(site.arrays.fresh("integer", "i")) for _ in shape_of(body)]
        ends = (end for i, size in zip(indices, shape_of(body), strict=True) for end in (ge(i, 1), ge(size, i)))
        _demand_mean(site.assuming(ends), entry_of(body, *indices), draws)
        return body
    name, part = parts[0]
    if isinstance(part, list):
        terms = (site.arrays.times(mass, _mean(site, node, sources, [*drawn, point], draws)) for mass, point in part)
        return pointwise(lambda *each: total(each), *terms)
    each = sampling.draw(site.arrays, name, *part)
    body = _mean(site.assuming(each.support), node, sources, [*drawn, each.value], [*draws, each])
    return pointwise(each.mean, body)


def _demand_mean(site: Site, body: Term, draws: list[Draw]) -> None:
    """A draw with a density is the only one, or else the body grows at most like a polynomial in it."""
    infinite = [each for each in draws if each.x.head == "real" or each.density]
    continuous = [each.x for each in infinite if each.x.head == "real"]
    if len(infinite) == 1:
        (only,), x = infinite, as_term(infinite[0].x)
        normal = "density" in site.ways and not only.support
        if density := power(E, -x * x / 2) if normal else only.density:
            site.demand_integrable(body, continuous, unbounded=False)
            for side in (x, -x) if normal else (x,):
                site.demand(*decay(substitute(body, {only.x: side}) * density, only.x, 1))
            return
    slow = [each.x for each in infinite if each.density]
    tame = all(atom in slow or atom.head == "step" or not as_term(atom).mentions(slow) for atom in body.atoms)
    require(tame, "the kernel cannot show that this expectation is finite")
    site.demand_integrable(body, continuous, any(each.unbounded for each in infinite))


def _column(value: Value, place: Term) -> Value:
    return array(shape_of(value)[:-1], lambda *indices: entry_of(value, *indices, place))


def _may_be_wild(node: Expr) -> bool:
    """Whether it may make a function of a random variable that is not measurable."""
    if isinstance(node, Ranged):
        return any(not isinstance(each, Integers | OneOf | tree.Condition) for each in node.bindings)
    return isinstance(node, Call) and node.function in ("apply", "grad")
