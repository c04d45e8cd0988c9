"""Derivatives, and the conditions under which a term is smooth or integrable."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..algebra.logic import Fact, Sequent, conclude, ge, gt, ne
from ..algebra.polynomial import ONE, ZERO, Atom, Term, as_term, total
from ..algebra.terms import BINDERS, FAMILIES, MEASURES, E, apply, bind, body_at, is_integer, power, rf, unused
from ..evidence import Rejected, require
from ..functions import TABLE


def derivative(term: Term, x: Atom) -> Term:
    """The derivative in x, wherever `Regularity` finds `term` smooth."""
    return total(
        part * count * as_term(atom) ** (count - 1) * _atom_derivative(atom, x)
        for atom in term.atoms
        if as_term(atom).mentions([x])
        for count, part in term.by_power(atom).items()
        if count
    )


def _atom_derivative(atom: Atom, x: Atom) -> Term:
    if atom is x:
        return ONE
    if atom.head == "step":
        return ZERO
    if atom.head == "Sum":
        k = unused("integer", atom.inside)
        return bind("Sum", k, derivative(body_at(atom, as_term(k)), x), *atom.args[1:])
    if atom.head in FAMILIES:
        degree, argument, order, *parameters = atom.args
        return apply(atom.head, degree, argument, order + 1, *parameters) * derivative(argument, x)
    if atom.head == "pow":
        u, v = atom.args
        rate = ONE if u == E else apply("log", u)
        return v * power(u, v - 1) * derivative(u, x) + as_term(atom) * rate * derivative(v, x)
    if atom.head in TABLE and (slope := TABLE[atom.head].derivative):
        return slope(atom.args[0]) * derivative(atom.args[0], x)
    raise Rejected(f"the kernel has no derivative of {atom.head}")


def higher_derivative(term: Term, x: Atom, order: Term) -> Term:
    """The derivative of a symbolic order >= 0, for a linear combination of powers, exponentials and families.

    It holds wherever `Regularity` finds `term` smooth.
    """
    result = ZERO
    for monomial, c in term.coefficients.items():
        varying = tuple(atom for atom in monomial if as_term(atom).mentions([x]))
        constant = Term({tuple(atom for atom in monomial if atom not in varying): c}, term.denominator)
        if set(varying) <= {x}:
            result += constant * _power_rule(as_term(x), as_term(len(varying)), order)
            continue
        atom, unknown = varying[0], "the kernel has no derivative of symbolic order for this function"
        require(len(varying) == 1 and atom.head in ("pow", *FAMILIES), unknown)
        first, second, *rest = atom.args
        require(sum(arg.mentions([x]) for arg in atom.args) == 1, unknown)
        if atom.head in FAMILIES:
            inner, outer = second, apply(atom.head, first, second, rest[0] + order, *rest[1:])
        elif first == E:
            inner, outer = second, as_term(atom)
        else:
            inner, outer = first, _power_rule(first, second, order)
        slope = derivative(inner, x)
        require(inner.mentions([x]) and not slope.mentions([x]), unknown)
        result += constant * power(slope, order) * outer
    return result


def _power_rule(base: Term, exponent: Term, order: Term) -> Term:
    return rf(exponent - order + 1, order) * power(base, exponent - order)


@dataclass(frozen=True)
class Regularity:
    """A class of functions of `variables`, closed under sums and products.

    If `smooth`, its members are infinitely differentiable near each point at which the demands hold. If not, they are
    bounded on each compact set on which the demands hold. If `unbounded`, and the demands hold on a whole line or half
    line, they (and, if `smooth`, their derivatives) are also at most C*exp(C*|x|). With `ends`, smooth is weakened to
    continuous on the set on which the demands hold. All members are measurable.
    """

    variables: frozenset[Atom]
    smooth: bool
    unbounded: bool
    ends: bool = False
    # Those of the sums around the term, which an inner sum must not take for its own.
    indices: frozenset[Atom] = frozenset()

    def demands(self, term: Term) -> Iterator[Sequent]:
        """What puts `term` in the class. Raises Rejected if the kernel knows of nothing that does."""
        for atom in term.atoms - self.variables:
            if self._varies(as_term(atom)):
                yield from self._atom(atom)

    def _varies(self, *terms: Term) -> bool:
        return any(term.mentions(self.variables) for term in terms)

    def _atom(self, atom: Atom) -> Iterator[Sequent]:
        head, args = atom.head, atom.args
        if head == "step":
            if self.smooth:
                yield from self.demands(args[0])
                yield conclude(ne(args[0]))
            varying = [inner for inner in atom.inside if self._varies(as_term(inner))]
            require(not any(map(_is_wild, varying)), "the kernel cannot show that this condition is measurable")
        elif (head in TABLE and TABLE[head].bounded) or (head == "floor" and not self.smooth):
            yield from self.demands(args[0])
        elif head in FAMILIES and not self._varies(args[0], *args[2:]):
            yield from self.demands(args[1])
        elif head == "pow":
            yield from self._power(args[0], args[1])
        elif head == "log":
            yield from self._logarithm(args[0])
        elif head in TABLE and TABLE[head].derivative and not self.unbounded:
            ends = self.ends or not self.smooth
            yield from replace(self, smooth=True, ends=ends).demands(args[0])
            yield from (conclude(fact if ends else gt(fact.term)) for fact in TABLE[head].domain(args[0]))
        elif head == "Sum" and not self._varies(*args[1:]):
            index = unused("integer", atom.inside | self.indices)
            k = as_term(index)
            for demand in replace(self, indices=self.indices | {index}).demands(body_at(atom, k)):
                yield conclude(demand.fact, (ge(k, args[1]), ge(args[2], k)), [demand])
        else:
            raise Rejected(f"the kernel cannot show that this use of {head} is smooth or integrable")

    def _power(self, base: Term, exponent: Term) -> Iterator[Sequent]:
        if self._varies(exponent) and not self._varies(base):
            yield from self.demands(exponent)
            yield from map(conclude, self._slow_exponent(base, exponent) if self.unbounded else [gt(base)])
            return
        negative = exponent.value is not None and exponent.value < 0
        if self._varies(exponent):
            require(not self.unbounded, "the kernel cannot bound a power whose base and exponent both vary")
            yield from self.demands(exponent)
            yield from self._away_from_zero(base, gt(base))
        elif self.ends and not (negative or is_integer(exponent)):
            yield from self.demands(base)
            yield from (conclude(ge(base)), conclude(gt(base), [ge(-exponent)]))
        elif not negative and (is_integer(exponent) or not self.smooth):
            yield from self.demands(base)
            polynomial = not self._varies(*map(as_term, base.atoms - self.variables))
            yield conclude(ne(base), [gt(-exponent)]) if polynomial and not self.unbounded else conclude(ge(exponent))
        else:
            yield from self._away_from_zero(base, ne(base) if is_integer(exponent) else gt(base))

    def _away_from_zero(self, term: Term, nonzero: Fact) -> Iterator[Sequent]:
        """A continuous term with no zero stays away from 0 on a compact set. On a line it must be at least 1."""
        yield from replace(self, smooth=True).demands(term)
        yield conclude(ge(term, 1) if self.unbounded else nonzero)

    def _slow_exponent(self, base: Term, exponent: Term) -> Iterator[Fact]:
        """What makes base^exponent at most C*exp(C*|x|): the exponent is linear, or the base is e and it is concave."""
        yield gt(base)
        for x in self.variables:
            parts = exponent.by_power(x)
            exponent = parts.pop(0, ZERO)
            allowed = {1, 2} if base == E else {1}
            require(parts.keys() <= allowed and not self._varies(*parts.values()), "an exponent may grow too fast")
            yield ge(-parts.get(2, ZERO))
        require(not self._varies(exponent), "an exponent is not a polynomial")

    def _logarithm(self, argument: Term) -> Iterator[Sequent]:
        """The logarithm of a product of powers of e is the sum of their exponents."""
        powers = [atom for atom in next(iter(argument.coefficients), ()) if atom.head == "pow" and atom.args[0] == E]
        if argument == Term({tuple(powers): 1}):
            yield from self.demands(total(atom.args[1] for atom in powers))
        else:
            yield from self._away_from_zero(argument, gt(argument))


def _is_wild(atom: Atom) -> bool:
    """Whether it may depend on its arguments in any way at all, as an arbitrary function does."""
    if atom.head in ("Sum", "Product", *MEASURES):
        return atom.head == "Mean" or any(map(_is_wild, atom.inside))
    return atom.head in ("apply", "entry", "inverse", *BINDERS)
