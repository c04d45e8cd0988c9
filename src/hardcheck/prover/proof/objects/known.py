"""Facts whose proofs are built only when they are needed, since a search looks at far more facts than it uses."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property

from ....kernel.algebra.logic import Fact, eq
from ....kernel.algebra.polynomial import ONE, Atom, Monomial, Operand, Term, as_term, product, total
from ....kernel.algebra.terms import bind
from ..goals import shifted
from ..steps import Step, assume, combine, multiply
from ..structure import is_root


class Known:
    def __init__(self, fact: Fact, prove: Callable[[], Step]) -> None:
        self.fact, self._prove = fact, prove

    @cached_property
    def step(self) -> Step:
        return self._prove()

    @property
    def term(self) -> Term:
        return self.fact.term

    @staticmethod
    def by(step: Step) -> Known:
        return Known(step.fact, lambda: step)

    @staticmethod
    def assumed(fact: Fact) -> Known:
        return Known(fact, lambda: assume(fact))

    def times(self, other: Known) -> Known:
        if "=" in (self.fact.op, other.fact.op):
            zero, weight = (self, other) if self.fact.op == "=" else (other, self)
            return added("=", (weight.term, zero))
        op = ">" if self.fact.op == other.fact.op == ">" else ">="
        return Known(Fact(op, self.term * other.term), lambda: multiply(op, [self.step, other.step]))

    def through(self, equal: Equal) -> Known:
        """The same fact about the value of its term."""
        if equal.value == self.term:
            return self
        fact = Fact(self.fact.op, equal.value)
        return Known(fact, lambda: shifted(fact, self.step, combine(eq(-equal.term), (-1, equal.step))))


def added(op: str, *parts: tuple[Operand, Known]) -> Known:
    fact = Fact(op, total(each.term * weight for weight, each in parts))
    return Known(fact, lambda: combine(fact, *((weight, each.step) for weight, each in parts)))


class Equal(Known):
    """That `left` is `value`."""

    def __init__(self, left: Term, value: Term, prove: Callable[[], Step]) -> None:
        self.left, self.value, self._prove = left, value, prove

    @cached_property
    def fact(self) -> Fact:  # type: ignore[override]
        return eq(self.left, self.value)

    @staticmethod
    def same(term: Term) -> Equal:
        return Equal(term, term, lambda: combine(eq(0)))

    @staticmethod
    def of(left: Term, step: Step) -> Equal:
        """From a proof of `left - value = 0`."""
        return Equal(left, left - step.fact.term, lambda: step)

    @property
    def moves(self) -> bool:
        return self.left is not self.value and self.left != self.value

    def then(self, other: Equal) -> Equal:
        if not (self.moves and other.moves):
            return self if self.moves else other
        return chained(self.left, other.value, lambda: [(ONE, self), (ONE, other)])

    def reversed(self) -> Equal:
        return chained(self.value, self.left, lambda: [(-ONE, self)])


def chained(left: Term, value: Term, parts: Callable[[], Iterable[tuple[Term, Known]]]) -> Equal:
    """`left - value` is this combination of equations."""
    return Equal(left, value, lambda: combine(eq(left, value), *((w, each.step) for w, each in parts() if each.term)))


def replaced(term: Term, values: Mapping[Atom, Equal]) -> Equal:
    """With these values for the polynomial's own atoms."""
    if not values:
        return Equal.same(term)
    groups: dict[Monomial, dict[Monomial, int]] = {}
    for monomial, c in term.coefficients.items():
        changed = tuple(atom for atom in monomial if atom in values)
        groups.setdefault(changed, {})[tuple(atom for atom in monomial if atom not in values)] = c
    kept = {changed: Term(rest, term.denominator) for changed, rest in groups.items()}

    def parts() -> list[tuple[Term, Known]]:
        weights: dict[Atom, list[Term]] = {atom: [] for atom in values}
        for changed, rest in kept.items():
            for place, atom in enumerate(changed):
                weights[atom].append(rest * Term({changed[place + 1 :]: 1}))
                rest *= values[atom].value
        return [(total(each), values[atom]) for atom, each in weights.items()]

    value = total(product(values[atom].value for atom in changed) * rest for changed, rest in kept.items())
    return chained(term, value, parts)


@cache
def is_object(atom: Atom) -> bool:
    """Whether it depends on a function variable, or is a supremum. The other atoms are called parameters."""
    return any(each.head in ("apply", "Sup") for each in (atom, *atom.inside))


def is_norm(atom: Atom) -> bool:
    return is_root(atom) and is_object(atom)


def is_plain(term: Term) -> bool:
    return not any(map(is_object, term.atoms))


def grouped(term: Term, chosen: Callable[[Atom], bool] = is_object) -> dict[Monomial, Term]:
    """The coefficient of each monomial in the chosen atoms."""
    groups: dict[Monomial, dict[Monomial, int]] = {}
    among = {atom for atom in term.atoms if chosen(atom)}
    for monomial, c in term.coefficients.items():
        inside = tuple(atom for atom in monomial if atom in among)
        groups.setdefault(inside, {})[tuple(atom for atom in monomial if atom not in among)] = c
    return {inside: Term(rest, term.denominator) for inside, rest in groups.items()}


def depending_on(*variables: Atom) -> Callable[[Atom], bool]:
    return lambda atom: atom in variables or not atom.inside.isdisjoint(variables)


def of_monomial(atoms: Iterable[Atom]) -> Term:
    return product(map(as_term, atoms))


def the_atom(term: Term) -> Atom:
    (atom,) = term.atoms
    return atom


def function_of(variables: Sequence[Atom], body: Term) -> Term:
    for x in reversed(variables):
        body = bind("Lambda", x, body)
    return body
