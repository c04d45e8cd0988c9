"""A nested sum of one monomial is a tensor network. Any of its indices can be brought outermost."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations, count, product

from ....kernel.algebra.logic import eq
from ....kernel.algebra.polynomial import Atom, Term, as_term
from ....kernel.algebra.terms import body_at, sort_of, substitute, variable
from ..context import Context
from ..steps import Step, combine
from ..structure import key, ordered, spelling
from .known import Equal, of_monomial, the_atom
from .linearity import Range, congruent, scaled, swapped

# The calls that do not change when their last two arguments are swapped, by their head and their other arguments.
Symmetric = Collection[tuple[str, tuple[Term, ...]]]
_OWN, _OUTER = re.compile(r"%n\d+"), re.compile(r"%k\d+")


@dataclass(frozen=True, eq=False)
class Node:
    index: Atom
    over: Range
    factors: tuple[Atom, ...]
    children: tuple[Node, ...]

    @cached_property
    def body(self) -> Term:
        return of_monomial([*self.factors, *(the_atom(child.term) for child in self.children)])

    @cached_property
    def term(self) -> Term:
        return self.over.bind(self.index, self.body)

    @cached_property
    def nodes(self) -> list[Node]:
        return [self, *(node for child in self.children for node in child.nodes)]

    @cached_property
    def all_factors(self) -> list[Atom]:
        return [factor for node in self.nodes for factor in node.factors]

    def touching(self, node: Node) -> list[Atom]:
        return [factor for factor in self.all_factors if node.index in (factor, *factor.inside)]

    def lifted(self, target: Node, context: Context) -> Equal:
        """The same sum with the index of `target` outermost."""
        child = next((child for child in self.children if target in child.nodes), None)
        if child is None:
            return Equal.same(self.term)
        inner, k, j = child.lifted(target, context), self.index, target.index
        weight = of_monomial([*self.factors, *(the_atom(each.term) for each in self.children if each is not child)])
        body = body_at(the_atom(inner.value), as_term(j))
        value = target.over.bind(j, self.over.bind(k, weight * body))

        def prove() -> Step:
            gathered = eq(self.body, target.over.bind(j, weight * body))
            premise = combine(gathered, (weight, inner.step), (1, scaled(target.over, j, weight, body, context)))
            within = congruent(self.over, k, self.body, premise, context)
            return combine(eq(self.term, value), (1, within), (1, swapped(self.over, k, target.over, j, weight * body)))

        return Equal(self.term, value, prove)

    def pieces(self, cut: Sequence[Node]) -> list[Term]:
        """The connected parts that are left when these indices are held fixed."""
        parts: list[tuple[set[Node], list[Atom]]] = []
        for factor in self.all_factors:
            own = {node for node in self.nodes if node not in cut and node.index in (factor, *factor.inside)}
            joined = [part for part in parts if part[0] & own]
            parts = [part for part in parts if not part[0] & own]
            parts.append((own.union(*(each for each, _ in joined)), [factor, *(x for _, xs in joined for x in xs)]))
        found = []
        for nodes, factors in parts:
            term = of_monomial(factors)
            for node in (node for node in reversed(self.nodes) if node in nodes):
                term = node.over.bind(node.index, term)
            found.append(term)
        return found


@lru_cache(maxsize=5_000)
def network(atom: Atom) -> Node | None:
    """None unless the body is a monomial. A sum whose range depends on another index counts as a factor."""
    return _network(atom, count(), ())


def _network(atom: Atom, serials: Iterator[int], bound: Sequence[Atom]) -> Node | None:
    index = variable(sort_of(atom.head), f"%n{next(serials)}")
    body = body_at(atom, as_term(index))
    if body.denominator != 1 or list(body.coefficients.values()) != [1]:
        return None
    factors, children, bound = [], [], (*bound, index)
    for each in ordered(next(iter(body.coefficients))):
        free = each.head == "Sum" and Range.of(each).is_linear and not any(end.mentions(bound) for end in each.args[1:])
        if child := _network(each, serials, bound) if free else None:
            children.append(child)
        else:
            factors.append(each)
    return Node(index, Range.of(atom), tuple(factors), tuple(children))


def outline_of(root: Node, node: Node, symmetric: Symmetric) -> Hashable:
    """Which calls an index stands in, and where."""

    def place(factor: Atom) -> str:
        positions = [at for at, arg in enumerate(factor.args) if arg.mentions([node.index])]
        if (factor.head, factor.args[:-2]) in symmetric:
            positions = [len(positions)]
        return f"{factor.head} {spelling(factor.args[0]) if factor.head in ('apply', 'inverse') else ''} {positions}"

    return node.over, tuple(sorted(map(place, root.touching(node))))


def outermost(root: Node, symmetric: Symmetric, patterns: Sequence[Node]) -> Node:
    """The index that the normal form has outermost. It keeps clear of a part that looks like one of `patterns`."""
    ranks = _ranks(root, symmetric)
    nodes = sorted((node for node in root.nodes if node.over.head == "Sum"), key=ranks.__getitem__)
    outlines = {node: outline_of(root, node, symmetric) for node in nodes} if patterns else {}
    for pattern in patterns:
        wanted = [outline_of(pattern, node, symmetric) for node in pattern.nodes]
        # The root comes first among its ties, and should stay outermost if it can.
        for chosen in product(*([node for node in reversed(nodes) if outlines[node] == each] for each in wanted)):
            pairs = combinations(zip(pattern.nodes, chosen, strict=True), 2)
            fits = all(_adjacent(pattern, a, b) == _adjacent(root, c, d) and c is not d for (a, c), (b, d) in pairs)
            if fits and len(chosen) < len(nodes):
                return next(node for node in nodes if node not in chosen)
    return nodes[0]


def _adjacent(root: Node, one: Node, other: Node) -> bool:
    return not set(root.touching(one)).isdisjoint(root.touching(other))


def _ranks(root: Node, symmetric: Symmetric) -> dict[Node, tuple[int, ...]]:
    """Colour refinement. Indices that tie are taken to be interchangeable. Outer indices only break ties."""
    named = {str(node.index.name): node for node in root.nodes}
    ranks = dict.fromkeys(root.nodes, tuple[int, ...]())

    def colour(node: Node, blind: bool) -> str:
        def spelled(text: str) -> str:
            text = _OWN.sub(lambda name: "*" if named[name[0]] is node else str(ranks[named[name[0]]][-1:]), text)
            return _OUTER.sub("%k", text) if blind else text

        def of_factor(factor: Atom) -> str:
            if factor.head not in ("apply", "inverse"):  # Its spelling is sorted, so the indices are renamed first.
                renamed = {each.index: as_term(variable("integer", spelled(name))) for name, each in named.items()}
                return spelled(spelling(substitute(as_term(factor), renamed)))
            if (factor.head, factor.args[:-2]) not in symmetric:
                return spelled(key(factor)[1])
            args = [spelled(spelling(arg)) for arg in factor.args]
            return str([factor.head, *args[:-2], *sorted(args[-2:])])

        limits = [spelled(spelling(end)) for end in node.over.args]
        return str([ranks[node][-1:], limits, sorted(map(of_factor, root.touching(node)))])

    for blind in (True, False):
        for _ in root.nodes:
            colours = {node: colour(node, blind) for node in root.nodes}
            order = sorted(set(colours.values()))
            ranks = {node: (*ranks[node], order.index(colours[node])) for node in root.nodes}
            if len(order) == len(ranks):
                return ranks
    return ranks
