"""The facts that may bear on a goal, in normal form: instances at the terms in sight, and their sums over ranges."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, count, islice, permutations
from itertools import product as grid

from ....kernel.algebra.logic import Fact, ge, gt
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Monomial, Term, as_term, product, total
from ....kernel.algebra.terms import (
    BINDERS,
    apply,
    bind,
    body_at,
    is_integer,
    only_atom,
    sort_of,
    substitute,
    variable,
)
from ....kernel.functions import term_of
from .. import clock
from ..algebra import factor
from ..context import Stuck
from ..library import lemma
from ..steps import Step, cut, instance
from ..structure import deep_atoms, in_fixed_order, is_root, key, offset, ordered, variables_of
from . import forms, linearity, numbers
from .extremes import Supremum
from .forms import Form, Spaces
from .inverses import inverted
from .known import Known, added, function_of, grouped, is_object, is_plain, of_monomial, the_atom
from .linearity import Range
from .multipliers import quotient
from .networks import Node, network
from .normal import Place
from .properties import Properties
from .universals import Slot, Universal, arguments

_MAX_DEPTH = 2
_MAX_INSTANCES = 40
_MAX_PRODUCTS = 150
_MAX_VECTORS = 12
_MAX_FACTORS = 8
_MAX_NORMS = 7
_MAX_WORK = 3_000


class Pool:
    """`targets` are the terms that the facts are to bound. With more `effort`, more is looked at."""

    def __init__(
        self, place: Place, laws: Sequence[Universal], functions: Properties, effort: int, outer: Pool | None = None
    ) -> None:
        self.place, self.laws, self.functions, self.effort, self.outer = place, list(laws), functions, effort, outer
        self.facts: dict[Fact, Known] = {}
        self.targets: list[Term] = []
        self.written: list[Term] = []
        self.monomials: dict[Monomial, None] = {}
        self.sight: dict[Slot, dict[Term, None]] = {slot: {**x} for slot, x in outer.sight.items()} if outer else {}
        self.spaces = Spaces(place)
        self.forms: list[Form] = []
        # The hypotheses and their instances, without what holds of all vectors and numbers.
        self.given: list[Known] = []
        self._indices = [each.index for each in place.up_to(place.top)]
        self._atoms: dict[Atom, None] = {}
        self._first: list[Monomial] = []
        self._work: Iterator[int] = outer._work if outer else count()
        self._tried: set[Hashable] = set()

    def _is_unknown(self, atom: Atom) -> bool:
        return is_object(atom) or atom in self._indices or not atom.inside.isdisjoint(self._indices)

    def _new(self, *what: Hashable) -> bool:
        known = what in self._tried
        self._tried.add(what)
        return not known

    def see(self, term: Term) -> Term:
        self.written.append(term)
        value = self.place.normal(term).value
        for monomial in self._monomials(value):
            self.monomials[monomial] = None
            self._atoms.update(dict.fromkeys(monomial))
        for slot, argument in arguments(value):
            self.sight.setdefault(slot, {})[argument] = None
        return value

    def _monomials(self, term: Term) -> list[Monomial]:
        return sorted(filter(None, grouped(term, self._is_unknown)), key=lambda atoms: sorted(map(key, atoms)))

    def aim(self, term: Term) -> None:
        self.targets.append(self.see(term))

    def add(self, known: Known, seen: bool = True, given: bool = False) -> None:
        """Unless it is `seen`, its terms suggest no further facts."""
        clock.check()
        if next(self._work) > _MAX_WORK:
            raise Stuck
        normal = self.place.known(known)
        if normal.fact not in self.facts and not normal.fact.evident:
            self.facts[normal.fact] = normal
            self.given += [normal] * given
            if seen:
                self.see(known.term)
        elif given and not self.outer:
            self.written.append(known.term)

    @property
    def atoms(self) -> list[Atom]:
        return list(self._atoms)

    def _in_sight(self, term: Term) -> bool:
        return all(monomial in self.monomials for monomial in grouped(term, self._is_unknown) if monomial)

    def _has_atoms(self, term: Term) -> bool:
        return self._atoms.keys() >= {*filter(is_object, term.atoms)}

    def grow(self, depth: int = _MAX_DEPTH) -> Pool:
        """`depth` is how many sums, one inside the other, are looked into."""
        # The normal form of a hypothesis may have lost a point, as that of grad(f, x) = 0 has.
        for slot, argument in arguments(*(fact.term for fact in self.place.theory.given)) if not self.outer else ():
            if not is_integer(argument):
                self.sight.setdefault(slot, {})[self.place.normal(argument).value] = None
        if not self.outer:
            self._of_bounds(seen=True)
        self._first = list(self.monomials)
        for _ in range(2 if self.effort else 1):
            self._instantiate(self.laws)
        if depth:
            for over in self._ranges():
                self._sum_over(over, depth - 1)
            self._instantiate([law for law in self.laws if self.effort or len(law.variables) == 1])
        self._of_terms()
        if self.effort and not self.outer:
            self._of_overlaps()
        self._of_numbers()
        self._of_forms()
        self._multiply()
        if self.effort and not self.outer:
            self._of_squares()
        return self

    # Instances

    def _instantiate(self, laws: Sequence[Universal]) -> None:
        laws, before = list(laws), len(self.laws)
        for atom in self.atoms:
            if atom.head == "Sup" and self._new(atom) and (supremum := Supremum.of(atom)):
                self.laws += supremum.above_all()
                for known in supremum.sign(self.place.context):
                    self.add(known, given=True)
        self._of_averages()
        if self.effort:
            self._of_absolute_sums()
        if self.effort and self._new("descents"):
            self._see_descents()
        found = [
            known for law in (*laws, *self.laws[before:]) for known in islice(self._instances(law), _MAX_INSTANCES)
        ]
        if self.functions.laws and not self.effort:
            # The lemmas on a function mostly do better than its norms and absolute values, which cost far more.
            kinks = {each.head == "step" or is_root(each) for each in self.atoms if is_object(each)}
            found = [
                x
                for x in found
                if True in kinks
                or not any(y.head == "step" or is_root(y) for y in self.place.known(x).term.atoms if is_object(y))
            ]
            slopes = _gradients(*(as_term(atom) for pool in self._nest for atom in pool.atoms))
            found = [each for each in found if not slopes or _gradients(self.place.known(each).term) <= slopes]
        for known in found:
            self.add(known, given=True)

    def _instances(self, law: Universal) -> Iterator[Known]:
        if _is_form(law):
            return
        options = {x: self._candidates(law, x) for x in law.variables}
        unsettled = [x for x, values in options.items() if not values]
        if len(unsettled) > 1 or (unsettled and unsettled[0].head != "real"):
            return
        chosen = [x for x in law.variables if x not in unsettled]
        for point in islice(grid(*(options[x] for x in chosen)), 4 * _MAX_INSTANCES):
            values = dict(zip(chosen, point, strict=True))
            for more in self._solutions(law, unsettled[0], values) if unsettled else [{}]:
                own = (
                    not self.outer
                    or not law.variables
                    or any(x.mentions([self.place.index]) for x in (*point, *more.values()))
                )
                if (
                    own
                    and self._new(law, *point, *more.values())
                    and (known := self.place.instance(law, values | more))
                ):
                    yield known

    def _candidates(self, law: Universal, x: Atom) -> list[Term]:
        found, over = law.candidates(x, self.sight), law.range_of(x)
        if x.head == "integer" and self.outer:
            found += [as_term(each) for each in self._indices if each.head == "integer"]
        if x.head == "integer" and over and not found:
            found += over.args
        if x.head == "function" and over and (not law.triggers[x] or not found):
            self._see_vectors()
            space = self.spaces.at(self.place.inside(over))
            named = [u for u in space.basis if (atom := only_atom(u)) and atom.head == "apply"]
            vectors = dict.fromkeys((*named, *space.basis, *space.vectors) if self.effort or not named else named)
            found += [
                function_of(space.indices, sign * each)
                for each in islice(vectors, _MAX_VECTORS)
                for sign in (1, -1)[: self.effort + 1]
            ]
        if not law.body.term.mentions([x]) and not any(guard.term.mentions([x]) for guard in law.guards):
            return [ZERO] if x.head != "function" else found[:1]
        return list(dict.fromkeys(found))

    def _solutions(self, law: Universal, t: Atom, values: dict[Atom, Term]) -> Iterator[dict[Atom, Term]]:
        """The values of the last variable that put an argument in sight; or else the numbers in sight."""
        compound = [(slot, each) for slot, each in arguments(law.body.term) if each.mentions([t])]
        for slot, argument in compound:
            parts = self._entries(substitute(argument, values)).by_power(t)
            for seen in self.sight.get(slot, ()) if parts.keys() - {0} == {1} else ():
                gap, direction = grouped(self._entries(seen) - parts.get(0, ZERO)), grouped(parts[1])
                if gap.keys() != direction.keys():
                    continue
                ratios = [quotient(gap[each], direction[each]) for each in direction]
                if len({self.place.lowest_terms(each).value for each in ratios}) == 1 and ratios[0] != ONE:
                    yield {t: ratios[0]}
        ends = (as_term(t) - guard.term * rate for guard in law.guards for rate in (1, -1))
        variables = (as_term(x) for x in deep_atoms(*self.targets) if x.head == "real")
        for value in (each for each in (*ends, ZERO, *variables) if not each.mentions(law.variables)):
            there = ((slot, substitute(each, {**values, t: value})) for slot, each in compound)
            if all(self.place.normal(each).value in self.sight.get(slot, ()) for slot, each in there):
                yield {t: value}

    def _entries(self, argument: Term) -> Term:
        if (code := only_atom(argument)) and code.head == "Vec":
            inner = self.place.inside(Range.up_to(code.args[1]))
            return inner.normal(inner.body(code)).value
        return self.place.normal(argument).value

    def _see_descents(self) -> None:
        """A smooth function that is bounded below is worth a look after a gradient step."""
        for f, constant in self.functions.smoothness:
            if any(len(law.variables) == 1 and law.body.term.mentions([f]) for law in self.laws):
                for point in list(self.sight.get((str(f.name), 1), ())):
                    gradient, code = as_term(variable("function", f"{f.name}%grad")), only_atom(point)
                    if code and code.head == "Vec":
                        i = variable("integer", "%i")
                        entry = body_at(code, as_term(i)) - quotient(
                            apply("apply", gradient, point, as_term(i)), constant
                        )
                        after = bind("Vec", i, entry, code.args[1])
                    else:
                        after = point - quotient(apply("apply", gradient, point), constant)
                    if not point.mentions(gradient.atoms):
                        self.see(apply("apply", as_term(f), after))

    def _of_averages(self) -> None:
        """Jensen's inequality at each point that is a sum, and the triangle inequality for the norm of one."""
        for f, jensen in self.functions.jensen:
            for point in (each for each in list(self.sight.get((str(f.name), 1), ())) if self._new(jensen, each)):
                code = only_atom(point)
                inner = self.place.inside(Range.up_to(code.args[1])) if code and code.head == "Vec" else self.place
                indices = [inner.index] * (inner is not self.place)
                for deeper, body in as_sums(inner, self._entries(point)):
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
                        if known := self._discharged(instance(jensen, **values)):
                            self.add(known, given=True)
                            break
        for atom in self.atoms:
            square = is_root(atom) and self._new("norm", atom) and self.place.as_square(atom.args[0])
            if square and square[0].parent is self.place and (law := lemma("norm-of-sum")):
                inner, vector = square
                for deeper, body in as_sums(inner, vector):
                    lower, upper = deeper.over.args
                    x = function_of([deeper.index, inner.index], body)
                    if known := self._discharged(instance(law, X=x, d=inner.over.args[1], lo=lower, hi=upper)):
                        self.add(known, given=True)

    def _of_absolute_sums(self) -> None:
        """The size of a sum is at most that of its terms, out of which the factors that are at least 0 are taken."""
        for atom in (atom for atom in self.atoms if atom.head == "step" and self._new("size", atom)):
            if (law := lemma("abs-of-sum")) and () not in grouped(atom.args[0]):
                for inner, body in islice(as_sums(self.place, atom.args[0]), 1):
                    weight = product(each**n for each, n in factor(body)[1] if inner.show(ge(each)))
                    w, a = (function_of([inner.index], each) for each in (weight, quotient(body, weight)))
                    step = instance(law, w=w, a=a, lo=inner.over.args[0], hi=inner.over.args[1])
                    if known := self._discharged(step):
                        self.add(known, given=True)

    def _discharged(self, step: Step) -> Known | None:
        proofs = []
        for fact in in_fixed_order(step.sequent.assumptions):
            if not (proof := self.place.holds(fact)):
                return None
            proofs.append(proof)
        return Known.by(cut(step, proofs))

    # Sums

    def _ranges(self) -> list[Range]:
        """Those of the sums in sight, and those of the hypotheses that a sum or a recurrence could reach."""
        slots = {slot for law in self.laws for x in law.variables if x.head == "integer" for slot, _ in law.triggers[x]}
        graphs = [nodes for atom in self.atoms if (nodes := nodes_of(atom))]
        summed = [node.over for nodes in graphs for node in nodes if not _is_bare(nodes[0], node, slots)]
        laws = [*self.laws, *(rule.law for rule in self.place.theory.rules if rule.time)] if not self.outer else []
        ruled = [over for law in laws for x in law.variables[:1] if x.head == "integer" and (over := law.range_of(x))]
        return [over for over in dict.fromkeys((*ruled, *summed)) if over.is_linear and over.head == "Sum"]

    def _sum_over(self, over: Range, depth: int) -> None:
        place, inner = self.place, self.place.inside(over)
        pool, k = Pool(inner, self.laws, self.functions, self.effort, self), inner.index
        for atom in self.atoms:
            near = atom.head == "Sum" and Range.of(atom) != over and _is_near(Range.of(atom), over)
            if near and (step := place.context.discharge(linearity.moved(k, inner.body(atom), Range.of(atom), over))):
                self.add(Known.by(step))
        for term in self.written:
            for atom in (atom for atom in ordered(term.atoms) if atom.head == "Sum" and Range.of(atom) == over):
                pool.written.append(inner.body(atom))
        for term in (*self.targets, *(each.term for each in self.facts.values())):
            bodies = [
                weight * body
                for monomial, weight in grouped(term).items()
                for atom in ordered(set(monomial))
                for body in _bodies(inner, atom, of_monomial(monomial))
            ]
            for body in bodies:
                pool.see(body)
            if term in self.targets and bodies:
                pool.targets.append(inner.normal(total(bodies)).value)
        telescoped = self._telescope(pool)
        pool.grow(depth)
        if not telescoped:
            self._telescope(pool)
        for known in pool.facts.values():
            if known.fact.op != "!=" and known.term.mentions([k]):
                self.add(inner.summed(place, known), seen=known in pool.given, given=known in pool.given)

    def _telescope(self, pool: Pool) -> bool:
        """Where the index is shifted, each monomial in sight may be a state whose rises add up."""
        inner, k = pool.place, as_term(pool.place.index)
        lower, upper = inner.over.args
        shifts = {shift for seen in pool.sight.values() for each in seen if (shift := offset(each, k)) is not None}
        recurrences = [
            rule.law for rule in inner.theory.rules if rule.time and rule.law.range_of(rule.time) == inner.over
        ]
        for law in (
            *recurrences,
            *(law for law in self.laws if len(law.variables) == 1 and law.range_of(law.variables[0]) == inner.over),
        ):
            t = as_term(law.variables[0])
            shifts |= {shift for _, each in arguments(law.body.term) if (shift := offset(each, t)) is not None}
        if len(shifts) < 2 or not (long := self.place.context.show(ge(upper + 1, lower))):
            return False
        states = [
            retimed(of_monomial(monomial), end + shift, k + shift)
            for monomial in (self.monomials if self.effort else self._first)
            if not any(node.over == inner.over for atom in monomial for node in nodes_of(atom))
            for end in (lower, upper + 1)
            for shift in range(min(shifts), max(shifts))
        ]
        for monomial in list(pool.monomials):
            state = of_monomial(monomial)
            own = {shift for _, each in arguments(state) if (shift := offset(each, k)) is not None}
            states += [state] * (bool(own) and max(own) < max(shifts))
            states += [substitute(state, {inner.index: k - 1})] * (bool(own) and min(own) > min(shifts))
        states = [state for state in dict.fromkeys(states) if state.mentions([inner.index])]
        if self.effort and any(part.mentions(upper.atoms) for term in self.targets for part in grouped(term).values()):
            states += [k * state for state in states if any(each.head == "apply" for each in state.atoms)]
        for state in states:
            pool.aim(substitute(state, {inner.index: k + 1}) - state)
            step = linearity.telescoped(inner.over, inner.index, state)
            self.add(Known.by(cut(step, [long])))
        return True

    # Numbers

    @property
    def _nest(self) -> list[Pool]:
        return [self, *self.outer._nest] if self.outer else [self]

    def _of_terms(self) -> None:
        """A sum of terms that are at least 0 is at least 0, and at least each of them."""
        written = deep_atoms(*(term for pool in self._nest for term in pool.written))
        indices = dict.fromkeys(each for seen in self.sight.values() for each in seen if is_integer(each))
        indices = {each: None for each in indices if not self.outer or each.mentions([self.place.index])}
        for atom in (atom for atom in written if atom.head == "Sum" and is_object(atom) and Range.of(atom).is_linear):
            if not (signs := [each for each in self.place.signs(atom) if each.term == as_term(atom)]):
                continue
            if not self.outer:
                self.add(signs[-1], seen=False)
            inner, law = self.place.inside(Range.of(atom)), lemma("term-below-sum")
            for m in indices if law and (not self.outer or self.effort) else ():
                calls = [each for each in deep_atoms(self.place.normal(body_at(atom, m)).value) if each.head == "apply"]
                if calls and all(any(each in (x, *x.inside) for x in self.atoms) for each in calls):
                    a, (lower, upper) = function_of([inner.index], inner.body(atom)), inner.over.args
                    if law and (known := self._discharged(instance(law, a=a, m=m, lo=lower, hi=upper))):
                        self.add(known, seen=False, given=not self.outer)

    def _of_overlaps(self) -> None:
        """An equation between vectors, times a vector in sight, may be rewritten by another equation.

        With the inverse of a matrix applied to x in sight, so are the parts of the form of the matrix there.
        """
        self._see_vectors()
        for matrix in inverted(*map(as_term, self.atoms)):
            inner = self.place.inside(Range.up_to(matrix.shape[0]))
            i, j = inner.index, variable("integer", "%a")
            for y in [y for y in self.spaces.at(inner).basis if any(inverted(y))][:2]:
                row = inner.over.bind(j, matrix.entry(as_term(i), as_term(j)) * substitute(y, {i: as_term(j)}))
                for atom in ordered(self.place.bare.normal(inner.bind(y * row)).value.atoms):
                    self.spaces.see_normal(atom)
        for rule in (rule for rule in self.place.theory.rules if rule.pattern.head == "Sum"):
            if len(rule.law.variables) == 1 and (over := rule.law.range_of(i := rule.law.variables[0])):
                inner = self.place.inside(over)
                known = inner.instance(rule.law, {i: as_term(inner.index)}) if i.head == "integer" else None
                for vector in list(self.spaces.at(inner).basis)[:_MAX_VECTORS] if known else ():
                    assert known
                    self.add(self.place.bare.known(inner.summed(self.place, added("=", (vector, known)))), given=True)

    def _of_numbers(self) -> None:
        calls = (atom for pool in self._nest for term in pool.targets for atom in ordered(term.atoms) if atom.args)
        others = list(dict.fromkeys((*calls, *(atom for pool in self._nest for atom in pool.atoms))))
        for atom in self.atoms:
            if is_object(atom) and (not self.outer or self.place.index in atom.inside):
                for known in numbers.roots_of_bounds(self.place, atom, self.given):
                    self.add(known, given=True)
                for known in numbers.about(self.place, atom, others):
                    self.add(known, seen=atom.head != "pow" or self.effort > 0)
        self._of_bounds(seen=self.effort > 0)

    def _of_bounds(self, seen: bool) -> None:
        for known in [each for each in self.given if self._new("bound", each)]:
            for each in (*numbers.consequences(self.place, known), *numbers.divided(self.place, known, self.atoms)):
                self.add(each, seen=seen or not any(map(is_root, known.term.atoms)), given=True)

    def _of_squares(self) -> None:
        """Complete the square of a sum that stands squared in a fact."""
        found = {}
        for known in self.facts.values():
            for atom in (atom for atom in ordered(known.term.atoms) if atom.head == "Sum" and atom in self._atoms):
                if (
                    max(parts := known.term.by_power(atom)) == 2
                    and is_plain(parts[2])
                    and is_plain(linear := parts.get(1, ZERO))
                ):
                    found.update({c * parts[2] * as_term(atom) + linear: None for c in (1, 2)})
        for u in islice(found, _MAX_VECTORS):
            self.add(Known.by(instance("square", u=u)), seen=False)

    def _sign(self, monomial: Monomial) -> Known | None:
        """That the monomial is at least 0, from the signs of its atoms."""
        known = Known.by(self.place.context.need(gt(1)))
        for atom, degree in Counter(monomial).items():
            term = as_term(atom)
            if shown := self.place.show(gt(term)) or (self.place.show(ge(term)) if degree % 2 else None):
                factors = [Known.by(shown)] * degree
            elif degree % 2:
                return None
            else:
                factors = [Known.by(instance("square", u=term))] * (degree // 2)
            for each in factors:
                known = known.times(each)
        return known

    def _multiply(self) -> None:
        """Products of facts with monomials and with each other, where they give monomials in sight."""
        for monomial in list(self.monomials):
            if sign := self._sign(monomial):
                self.add(sign, seen=False)
        small = [
            each
            for each in self.facts.values()
            if len(each.term.coefficients) <= 4 * _MAX_FACTORS and each.fact.op != "!="
        ]
        rows = {known: self._monomials(known.term) for known in small}
        found: list[Known] = []
        for _ in range(2):
            for whole in [each for each in self.monomials if len(each) > 1 and self._new("divided", each)]:
                for known, parts in rows.items():
                    for rest in dict.fromkeys(filter(None, (_without(whole, part) for part in parts))):
                        weight = Known(ge(of_monomial(rest)), _never) if known.fact.op == "=" else self._sign(rest)
                        if (
                            weight
                            and len(parts) <= _MAX_FACTORS * (2 if self.outer else 1)
                            and len(found) < _MAX_PRODUCTS
                        ):
                            found.append(known.times(weight))
                            self.add(found[-1], seen=known in self.given or len(parts) < 3)
        bounds = [known for known, parts in rows.items() if len(parts) <= 3 and (known in self.given or self.effort)]
        bounds += [known for known, parts in rows.items() if len(parts) == 1 and known not in bounds]
        for one, other in islice(combinations(bounds, 2), 4 * _MAX_PRODUCTS):
            if rows[one] and rows[other] and self._in_sight(self.place.normal(one.term * other.term).value):
                self.add(one.times(other), seen=False)

    # Inner products

    def _see_vectors(self) -> None:
        for term in self.written:
            self.spaces.see_written(term)
        for atom in self.atoms:
            if self._new("vectors", atom):
                self.spaces.see_written(as_term(atom))
                self.spaces.see_normal(atom)

    def _of_psd_matrices(self) -> None:
        """An entry of one is its form at two unit vectors, and the product of two has a trace that is at least 0."""
        found = [
            (over, _matrix(law)) for law in self.laws if _is_form(law) and (over := law.range_of(law.variables[0]))
        ]
        for over, matrix in found:
            space, names = self.spaces.at(self.place.inside(over)), variables_of(matrix or ZERO)
            entries = (x for x in self.atoms if x.head == "apply" and len(x.args) == 3 and x.args[0].mentions(names))
            for index in (index for atom in entries for index in atom.args[1:]):
                space.see(term_of("delta", as_term(space.inner.index), index))
        for (over, a), (_, b) in permutations(found, 2) if not self.outer else ():
            law = a and b and lemma("trace-of-psd-product")
            if a and b and law and (known := self._discharged(instance(law, A=a, B=b, n=over.args[1]))):
                self.add(known, seen=False, given=True)

    def _of_forms(self) -> None:
        self._see_vectors()
        self._of_psd_matrices()
        if squared := [
            atom for monomial in self.monomials if len(set(monomial)) == 1 < len(monomial) for atom in monomial
        ]:
            unknowns = [as_term(atom) for atom in dict.fromkeys(squared) if atom.head == "apply"]
            points = (pair for seen in self.sight.values() for pair in combinations(seen, 2))
            gaps = [x - y for x, y in points if not any(atom.head == "Vec" for atom in (x - y).atoms)]
            for each in (*unknowns, ONE, *gaps) if unknowns else ():
                self.spaces.at(self.place).see(each)
        for space in list(self.spaces.found.values()):
            if not space.basis or len(space.basis) > _MAX_VECTORS * (1 + self.effort):
                continue
            self.forms.append(forms.euclidean(space))
            for vector in (each for each in space.basis if only_atom(each) and not is_plain(each) and space.indices):
                if not any(each.head in ("Sum", "step") for each in vector.atoms) and (
                    sign := space.inner.show(ge(vector))
                ):
                    self.forms.append(forms.weighted(space, Known.by(sign)))
            for law in self.laws:
                if (
                    _is_form(law)
                    and self.place.inside(law.range_of(law.variables[0]) or space.inner.over) is space.inner
                ):
                    self.forms.append(Form(space, _of_law(law, space.indices)))
        for form in self.forms:
            if not self.place.theory.patterns:  # Nothing shrinks a product, so a large one could cancel nothing.
                form.space.keep(max((forms.size(monomial) for monomial in self.monomials), default=0))
            for known in self._of_form(form):
                self.add(known, seen=False)

    def _of_form(self, form: Form) -> Iterator[Known]:
        space, own = form.space, [self.place.index] if self.outer else []
        vectors = list(islice(dict.fromkeys((*space.vectors, *space.basis)), 3 * _MAX_VECTORS))
        squared = [u for u in vectors if self._has_atoms(form.square(u).term)]
        for known in self._of_norms(form, vectors):
            self.add(known)
        terms = [*self.targets, *(each.term for each in self.given)]
        more = [space.direction(each) for each in form.completions(terms, loose=self.effort > 0)]
        basis = [u for u in space.basis if self.effort or u in squared]
        more += [
            u + sign * v for u, v in combinations(basis, 2) if self._in_sight(form.product(u, v)) for sign in (1, -1)
        ]
        written = [
            u for u in dict.fromkeys(x for pair in space.pairs for x in pair) if u not in space.basis or self.effort
        ]
        pairs = islice(combinations(written, 2), _MAX_INSTANCES)
        more += [u + sign * v for u, v in pairs if self._in_sight(form.product(u, v)) for sign in (1, -1)]
        yield from (form.square(u) for u in dict.fromkeys((*vectors, *more)) if u and (not own or u.mentions(own)))
        for u, v in combinations(squared, 2) if space.indices else ():
            a, b, c = form.square(u).term, form.product(u, v), form.square(v).term
            known = is_plain(b) and not is_plain(a * c) and self._in_sight(a * c)
            if b and (known or (not is_plain(b) and self._in_sight(b * b))):
                yield from form.law("form-cauchy-schwarz", u, v)

    def _of_norms(self, form: Form, vectors: Sequence[Term]) -> Iterator[Known]:
        if not form.space.indices or not (any(map(is_root, self.atoms)) or self.place.theory.rules):
            return
        normed = [u for u in vectors if form.square(u).term and self._has_atoms(form.norm(u))][:_MAX_NORMS]
        for u, v in combinations(normed, 2):
            if self.effort or any(each in self.monomials for each in grouped(form.product(u, v))):
                for sign in (1, -1):
                    yield from form.law("form-cauchy-schwarz-roots", u, sign * v)
        yield from forms.triangles(form, normed)


def _never() -> Step:
    raise AssertionError("the multiplier of an equation needs no sign")


def _gradients(*terms: Term) -> set[tuple[Term, ...]]:
    """Each gradient that occurs, with its point."""
    calls = (each for term in terms for atom in term.atoms for each in (atom, *atom.inside) if each.head == "apply")
    return {each.args[:2] for each in calls if str(the_atom(each.args[0]).name).endswith("%grad")}


def _is_form(law: Universal) -> bool:
    """Whether it says that a quadratic form is at least 0."""
    if len(law.variables) != 1 or law.guards or law.body.op != ">=" or law.variables[0].head != "function":
        return False
    (x,) = law.variables
    return not law.triggers[x] and law.range_of(x) is not None and law.is_quadratic


def _matrix(law: Universal) -> Term | None:
    """The A of a law that was written as dot(x, A*x) >= 0."""
    term, indices = law.body.term, [variable("integer", name) for name in ("%a", "%b")]
    for index in indices:
        if not (atom := only_atom(term)) or atom.head != "Sum":
            return None
        entry = apply("apply", as_term(law.variables[0]), as_term(index))
        term = body_at(atom, as_term(index)).by_power(the_atom(entry)).get(1, ZERO)
    return function_of(indices, term)


def _of_law(law: Universal, indices: Sequence[Atom]) -> Callable[[Term], Known]:
    def positive(u: Term) -> Known:
        values = {law.variables[0]: function_of(indices, u)}
        return Known(law.body.at(values), lambda: law.prove(values))

    return positive


def _without(whole: Monomial, part: Monomial) -> Monomial | None:
    rest = list(whole)
    for atom in part:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)


def _is_near(one: Range, other: Range) -> bool:
    gaps = [offset(a, b) for a, b in zip(one.args, other.args, strict=True)]
    return all(gap is not None and abs(gap) <= 2 for gap in gaps)


def nodes_of(atom: Atom) -> list[Node]:
    graph = network(atom) if atom.head == "Sum" and Range.of(atom).is_linear else None
    return graph.nodes if graph else []


def _is_bare(root: Node, node: Node, slots: Collection[Slot]) -> bool:
    """Whether the index only picks entries of vectors of which no law speaks, so there is nothing to say of one."""
    index, factors = as_term(node.index), root.touching(node)
    others = [each.index for each in root.nodes if each is not node]
    mentions = [(slot, each) for slot, each in arguments(*map(as_term, factors)) if each.mentions([node.index])]
    entries = all(each.head == "apply" for each in factors)
    linked = any(as_term(other) in each.args[1:] for each in factors for other in others)
    plain = all(each == index and slot not in slots for slot, each in mentions)
    return entries and plain and len(factors) <= 2 and not linked


@lru_cache(maxsize=5_000)
def _bodies(inner: Place, atom: Atom, monomial: Term) -> list[Term]:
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
            options = [body for atom in ordered(set(monomial)) for body in _bodies(inner, atom, of_monomial(monomial))]
            size = over.args[1] - over.args[0] + 1
            bodies.append(weight * (options[0] if options else quotient(of_monomial(monomial), size)))
        yield inner, inner.normal(total(bodies)).value


def retimed(term: Term, old: Term, new: Term, depth: int = 0) -> Term:
    """With `new` for each first argument of a function that is `old`."""
    values = {}
    for atom in filter(is_object, term.atoms):
        if atom.head in BINDERS:
            x = variable(sort_of(atom.head), f"%r{depth}")
            values[atom] = bind(atom.head, x, retimed(body_at(atom, as_term(x)), old, new, depth + 1), *atom.args[1:])
        else:
            args = [retimed(argument, old, new, depth) for argument in atom.args]
            values[atom] = apply(
                atom.head, *(new if at == 1 and atom.head == "apply" and x == old else x for at, x in enumerate(args))
            )
    return (
        total(product(values.get(atom, as_term(atom)) for atom in atoms) * c for atoms, c in term.coefficients.items())
        / term.denominator
    )
