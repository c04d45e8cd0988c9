"""The ways to write a term as one sum."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term, total
from ..structure import ordered
from .known import grouped, is_object, of_monomial, the_atom
from .linearity import Range
from .multipliers import quotient
from .networks import Node, network
from .normal import Place


def nodes_of(atom: Atom) -> list[Node]:
    graph = network(atom) if atom.head == "Sum" and Range.of(atom).is_linear else None
    return graph.nodes if graph else []


@lru_cache(maxsize=5_000)
def bodies_of(inner: Place, atom: Atom, monomial: Term) -> list[Term]:
    """The summands of a monomial with this factor, for each index of the factor that runs over the range of `inner`."""
    nodes = nodes_of(atom)
    lifted = (nodes[0].lifted(node, inner.context).value for node in nodes if node.over == inner.over)
    return [quotient(monomial, as_term(atom)) * inner.body(the_atom(each)) for each in lifted]


def as_sums(place: Place, term: Term) -> Iterator[tuple[Place, Term]]:
    """The ways to write `term` as one sum: the place inside it, and the summand."""
    parts = grouped(term, lambda atom: is_object(atom) or atom.head == "Sum")
    for over in dict.fromkeys(node.over for monomial in parts for atom in monomial for node in nodes_of(atom)):
        inner, bodies = place.inside(over), []
        for monomial, weight in parts.items():
            options = [
                body for atom in ordered(set(monomial)) for body in bodies_of(inner, atom, of_monomial(monomial))
            ]
            size = over.args[1] - over.args[0] + 1
            bodies.append(weight * (options[0] if options else quotient(of_monomial(monomial), size)))
        yield inner, inner.normal(total(bodies)).value


def summands(place: Place, term: Term) -> Iterator[tuple[Place, Term, Term]]:
    """The ways to write `term` as one sum and a rest: the place inside the sum, the summand, and the rest."""
    parts = {
        monomial: weight * of_monomial(monomial)
        for monomial, weight in grouped(term, lambda x: x.head == "Sum").items()
    }
    for inner, _ in as_sums(place, term - parts.get((), ZERO)):
        rest = total(
            part
            for monomial, part in parts.items()
            if not any(node.over == inner.over for atom in monomial for node in nodes_of(atom))
        )
        body = next(body for other, body in as_sums(place, term - rest) if other is inner)
        yield inner, body, rest
        if rest:
            masses = (
                rule.pattern for rule in place.theory.rules if not rule.law.variables and rule.pattern.head == "Sum"
            )
            weights = [inner.body(atom) for atom in masses if Range.of(atom) == inner.over]
            for weight in (*weights, ONE):
                if mass := place.normal(inner.bind(weight)).value:
                    yield inner, body + weight * quotient(rest, mass), ZERO
