"""Bounds on linear forms that come and go, after Dutertre and de Moura. Each monomial is a variable of its own."""

from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq

from hardcheck.kernel.algebra.polynomial import Monomial, Term

Rational = Any
# A strict bound is a weak one, moved by this much. The kernel checks each conflict without it.
_TINY = fmpq(1, 10**40)
# For each literal, its weight in a sum that is false.
Conflict = dict[int, Rational]


class Bound(NamedTuple):
    """`side * (variable - limit) >= 0`, which is `weight` times what the literal says."""

    variable: int
    side: int
    limit: Rational
    literal: int
    weight: Rational


class Simplex:
    def __init__(self) -> None:
        self.values: list[Rational] = []
        self.monomials: dict[Monomial, int] = {}
        self._slacks: dict[tuple[tuple[int, Rational], ...], int] = {}
        self._forms: dict[int, tuple[tuple[int, Rational], ...]] = {}
        # A basic variable, in the others. A slack with no bound loses its row.
        self._rows: dict[int, dict[int, Rational]] = {}
        self._dropped: set[int] = set()
        self._bounds: dict[tuple[int, int], Bound] = {}
        self.trail: list[tuple[tuple[int, int], Bound | None]] = []
        self._feasible = True

    def variable(self, monomial: Monomial, start: int = 0) -> int:
        if monomial not in self.monomials:
            self.monomials[monomial] = len(self.values)
            self.values.append(fmpq(start))
        return self.monomials[monomial]

    def value(self, term: Term) -> Fraction:
        whole: Rational = sum(
            (c * self.values[self.variable(m)] if m else c for m, c in term.coefficients.items()), fmpq(0)
        )
        return Fraction(int(whole.p), int(whole.q) * term.denominator)

    def bound(self, term: Term, strict: bool, literal: int) -> Bound:
        """What `term >= 0`, or `term > 0`, says."""
        parts = sorted((self.variable(monomial), c) for monomial, c in term.coefficients.items() if monomial)
        variable, lead = parts[0]
        if parts[1:]:
            form = tuple((x, fmpq(c, lead)) for x, c in parts)
            if (variable := self._slacks.setdefault(form, len(self.values))) == len(self.values):
                self.values.append(fmpq(0))
                self._forms[variable] = form
                self._dropped.add(variable)
        limit = (_TINY * strict - term.coefficients.get((), 0)) / lead
        return Bound(variable, 1 if lead > 0 else -1, limit, literal, fmpq(term.denominator, abs(lead)))

    def holds(self, bound: Bound) -> bool:
        form = self._forms.get(bound.variable, ((bound.variable, 1),))
        return bool(bound.side * (sum(c * self.values[x] for x, c in form) - bound.limit) >= 0)

    def impose(self, bound: Bound) -> Conflict | None:
        x, side, limit = bound[:3]
        old, opposite = self._bounds.get((x, side)), self._bounds.get((x, -side))
        if old and side * (old.limit - limit) >= 0:
            return None
        if opposite and side * (limit - opposite.limit) > 0:
            return {bound.literal: bound.weight, opposite.literal: opposite.weight}
        self.trail.append(((x, side), old))
        self._bounds[x, side] = bound
        if x in self._dropped:
            self._dropped.remove(x)
            self._rows[x] = {}
            for y, c in self._forms[x]:
                _add(self._rows[x], c, self._rows.get(y, {y: 1}))
            self.values[x] = sum(c * self.values[y] for y, c in self._forms[x])
        if side * (self.values[x] - limit) < 0:
            self._feasible = False
            if x not in self._rows:
                self._move(x, limit - self.values[x])
        return None

    def undo(self, length: int) -> None:
        while len(self.trail) > length:
            (x, side), old = self.trail.pop()
            if old:
                self._bounds[x, side] = old
                continue
            del self._bounds[x, side]
            if x in self._forms and x in self._rows and (x, -side) not in self._bounds:
                del self._rows[x]
                self._dropped.add(x)

    def _move(self, x: int, change: Rational) -> None:
        self.values[x] += change
        for basic, row in self._rows.items():
            if x in row:
                self.values[basic] += row[x] * change

    def check(self) -> Conflict | None:
        """Meet every bound, by Bland's rule."""
        bounds, values = self._bounds, self.values
        while not self._feasible:
            broken = [
                bound
                for x in self._rows
                for bound in (bounds.get((x, 1)), bounds.get((x, -1)))
                if bound and (values[x] < bound.limit if bound.side > 0 else values[x] > bound.limit)
            ]
            if not broken:
                self._feasible = True
                break
            bound = min(broken)
            conflict = {bound.literal: bound.weight}
            for x, c in sorted(self._rows[bound.variable].items()):
                stop = bounds.get((x, -bound.side if c > 0 else bound.side))
                if stop is None or values[x] != stop.limit:
                    self._move(x, (bound.limit - values[bound.variable]) / c)
                    self._pivot(bound.variable, x)
                    break
                conflict[stop.literal] = abs(c) * stop.weight
            else:
                return conflict
        return None

    def _pivot(self, leaving: int, entering: int) -> None:
        row = self._rows.pop(leaving)
        lead = fmpq(row.pop(entering))
        solved = {leaving: 1 / lead} | {x: -c / lead for x, c in row.items()}
        for other in self._rows.values():
            if entering in other:
                _add(other, other.pop(entering), solved)
        if entering in self._forms and (entering, 1) not in self._bounds and (entering, -1) not in self._bounds:
            self._dropped.add(entering)
        else:
            self._rows[entering] = solved


def _add(row: dict[int, Rational], factor: Rational, other: dict[int, Rational]) -> None:
    for x, c in other.items():
        if total := row.get(x, 0) + factor * c:
            row[x] = total
        else:
            del row[x]
