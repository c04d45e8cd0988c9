"""Quantified facts, and the values in sight at which to instantiate them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property

from ....kernel.algebra.logic import Fact
from ....kernel.algebra.polynomial import Atom, Term, as_term
from ....kernel.algebra.quantifiers import opened
from ....kernel.algebra.terms import apply, body_at, has_sort, only_atom, sort_of, variable
from .. import quantifiers
from ..steps import Step, infer
from ..structure import in_fixed_order, is_root, ordered, slope
from .known import Known, function_of
from .linearity import Range

Values = Mapping[Atom, Term]
# A function by its name, or an inverse by the code of its matrix; and the position of an argument.
Slot = tuple[str | Term, int]
_INDICES = [variable("integer", f"%i{place}") for place in range(2)]


@dataclass(frozen=True, eq=False)
class Universal:
    """`body` holds at all values of the variables that meet the guards. `prove` leaves these assumed."""

    variables: Sequence[Atom]
    guards: Sequence[Fact]
    body: Fact
    prove: Callable[[Values], Step]

    @staticmethod
    def of(known: Known) -> Universal:
        """A fact with no quantifier has no variables."""
        variables, guards, body = list[Atom](), list[Fact](), known.fact
        while atom := quantifiers.universal(body):
            variables.append(variable(sort_of(atom.head), f"%p{len(variables)}"))
            more, body = opened(atom, as_term(variables[-1]))
            guards += in_fixed_order(more)
        return Universal(
            variables, guards, body, lambda at: quantifiers.specialized(known.step, *(at[x] for x in variables))
        )

    @staticmethod
    def schema(known: Known, variables: Sequence[Atom], guards: Sequence[Fact]) -> Universal:
        """A fact in which these variables are free, and which assumes nothing of them but the guards."""
        return Universal(
            variables, guards, known.fact, lambda at: infer("instance", known.step, [(x, at[x]) for x in variables])
        )

    @property
    def itself(self) -> Known:
        """The body, under the guards."""
        return Known(self.body, lambda: self.prove({x: as_term(x) for x in self.variables}))

    @cached_property
    def triggers(self) -> dict[Atom, list[tuple[Slot, Term]]]:
        """For each variable, the arguments of calls that it can be read off."""
        found: dict[Atom, list[tuple[Slot, Term]]] = {x: [] for x in self.variables}
        for slot, argument in arguments(self.body.term, *(guard.term for guard in self.guards)):
            own = [x for x in self.variables if argument.mentions([x])]
            if len(own) == 1 and (_codes(argument, own[0]) if own[0].head == "function" else slope(argument, own[0])):
                found[own[0]].append((slot, argument))
        return found

    @cached_property
    def is_quadratic(self) -> bool:
        """Whether the body is homogeneous of degree 2 in the first variable, a vector."""
        return _degrees(self.body.term, self.variables[0]) == {2}

    def candidates(self, x: Atom, sight: Mapping[Slot, Iterable[Term]]) -> list[Term]:
        found: list[Term] = []
        for slot, argument in self.triggers[x]:
            for seen in sight.get(slot, ()):
                if x.head == "function":
                    found += filter(None, [decoded(seen)])
                elif has_sort(value := as_term(x) + (seen - argument) / (slope(argument, x) or 1), x.head):
                    found.append(value)
        return list(dict.fromkeys(found))

    def range_of(self, x: Atom) -> Range | None:
        """That of an integer between two limits that depend on no variable; or the indices of a vector."""
        if x.head == "function":
            sums = (each for atom in self.body.term.atoms for each in (atom, *atom.inside) if each.head == "Sum")
            entry = apply("apply", as_term(x), as_term(_INDICES[0]))
            return next((Range.of(s) for s in ordered(sums) if _has_entry(s, entry)), None)
        ends = {slope(guard.term, x): guard.term for guard in self.guards if guard.op == ">="}
        if x.head != "integer" or not {1, -1} <= ends.keys():
            return None
        limits = as_term(x) - ends[1], ends[-1] + as_term(x)  # type: ignore[index]
        return None if any(end.mentions(self.variables) for end in limits) else Range("Sum", limits)


def _degrees(term: Term, x: Atom) -> set[Fraction | None]:
    """Those of the monomials in the entries of x. None is for one that has none."""

    def of_atom(atom: Atom) -> Fraction | None:
        if x not in atom.inside or (atom.head == "apply" and not any(arg.mentions([x]) for arg in atom.args[1:])):
            return Fraction(x in atom.inside)
        inner = _degrees(atom.args[0], x) if atom.head in ("Sum", "Mean") or is_root(atom) else {None}
        degree = inner.pop() if len(inner) == 1 else None
        return degree / 2 if degree and is_root(atom) else degree

    found = ([of_atom(atom) for atom in monomial] for monomial in term.coefficients)
    return {None if None in degrees else sum(filter(None, degrees), Fraction()) for degrees in found}


def _has_entry(binder: Atom, entry: Term) -> bool:
    return body_at(binder, as_term(_INDICES[0])).mentions(entry.atoms)


def arguments(*terms: Term) -> Iterator[tuple[Slot, Term]]:
    """The arguments of functions that use no bound variable, each with its slot. A gradient shares its function's."""
    for term in terms:
        for atom in ordered(term.atoms):
            yield from _arguments(atom)


@cache
def _arguments(atom: Atom) -> tuple[tuple[Slot, Term], ...]:
    found = []
    for call in ordered(each for each in (atom, *atom.inside) if each.head in ("apply", "inverse")):
        function = only_atom(call.args[0])
        name = str(function.name).removesuffix("%grad") if function and call.head == "apply" else call.args[0]
        found += [((name, at), argument) for at, argument in enumerate(call.args) if at and is_closed(argument)]
    return tuple(dict.fromkeys(found))


def sight_of(*terms: Term) -> dict[Slot, list[Term]]:
    sight: dict[Slot, list[Term]] = {}
    for slot, argument in dict.fromkeys(arguments(*terms)):
        sight.setdefault(slot, []).append(argument)
    return sight


def is_closed(term: Term) -> bool:
    return all(each.head != "bound" for atom in term.atoms for each in (atom, *atom.inside))


def decoded(code: Term) -> Term | None:
    """The vector or matrix that a term codes, as a function of its indices."""
    indices = list[Atom]()
    while (atom := only_atom(code)) and atom.head == "Vec" and len(indices) < len(_INDICES):
        indices.append(_INDICES[len(indices)])
        code = body_at(atom, as_term(indices[-1]))
    return function_of(indices, code) if indices else None


def _codes(code: Term, x: Atom) -> bool:
    wholes = [function_of(_INDICES[:n], apply("apply", as_term(x), *map(as_term, _INDICES[:n]))) for n in (1, 2)]
    return decoded(code) in wholes
