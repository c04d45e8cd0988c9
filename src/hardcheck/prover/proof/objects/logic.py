"""Goals with quantifiers, and the least upper bound."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from ....kernel.algebra.logic import Fact, ge, gt
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term
from ....kernel.algebra.quantifiers import opened
from ....kernel.algebra.terms import apply, body_at, has_sort, only_atom, root, sort_of, variable
from ....kernel.functions import term_of
from .. import quantifiers
from ..context import Stuck
from ..goals import Disproved, Goal, Tactic
from ..steps import Step, assume, combine, cut
from ..structure import deep_atoms, in_fixed_order, slope, variables_of
from .extremes import Supremum
from .known import Known, depending_on, function_of, grouped, the_atom
from .linearity import Range
from .multipliers import quotient
from .theory import hypotheses, is_quantified
from .universals import Universal, sight_of

_MAX_WITNESSES = 6
# Gives a bound on a term, under the hypotheses of a goal.
Ceiling = Callable[[Goal, Term], Term | None]


def prove(goal: Goal) -> Step:
    symbols = _functions(goal.fact)
    for fact in reversed(goal.context.facts):
        if _skeleton(fact) == _skeleton(goal.fact) and _functions(fact) == symbols:
            with suppress(Stuck, Disproved):
                return mirrored(goal, assume(fact))
    if quantifiers.universal(goal.fact):
        return quantifiers.introduce(goal)
    if source := unnamed_witness(goal):
        return quantifiers.obtain(goal, assume(source), lambda named, _: named.solve())
    if quantifiers.existential(goal.fact) and goal.budget > 0:
        for value in islice(dict.fromkeys(_witnesses(goal)), _MAX_WITNESSES):
            with suppress(Stuck, Disproved):
                return quantifiers.exhibit(replace(goal, budget=min(goal.budget - 1, 4)), value)
    raise Stuck


def _functions(fact: Fact) -> list[Atom]:
    return [x for x in variables_of(fact.term) if x.head == "function"]


def _skeleton(fact: Fact) -> tuple[str, int]:
    inside = (each for atom in fact.term.atoms for each in (atom, *atom.inside) if each.head.startswith("All"))
    return f"{fact.op}{[atom.head for atom in fact.term.atoms if is_quantified(fact)]}", len(list(inside))


def mirrored(goal: Goal, source: Step) -> Step:
    """Prove the goal from a fact with the same quantifiers, which differs from it in ways that are quickly seen."""
    fact = source.fact
    if fact == goal.fact:
        return source
    if is_quantified(goal.fact) and _skeleton(fact)[0] != _skeleton(goal.fact)[0]:
        raise Stuck
    if quantifiers.universal(goal.fact):
        x = quantifiers.new_variable(goal.assuming(fact), goal.fact)
        guards, body = opened(the_atom(goal.fact.term), as_term(x))
        inner, there = goal.instead(body).assuming(*in_fixed_order(guards)), quantifiers.specialized(source, as_term(x))
        proofs = [_from_any(inner.instead(each), guards) for each in opened(the_atom(fact.term), as_term(x))[0]]
        return quantifiers.generalized(goal.fact, x, mirrored(inner, cut(there, proofs)))
    if quantifiers.existential(goal.fact):

        def named(case: Goal, x: Atom) -> Step:
            known = quantifiers.conditions(fact, as_term(x))
            return quantifiers.exhibit(case, as_term(x), lambda part: _from_any(part, known))

        return quantifiers.obtain(goal, source, named)
    if is_quantified(goal.fact) or is_quantified(fact):
        raise Stuck
    goal = goal.assuming(fact)
    if not (step := goal.context.show(goal.fact) or hypotheses(goal).place.holds(goal.fact)):
        raise Stuck
    return cut(step, [source])


def _from_any(goal: Goal, facts: list[Fact]) -> Step:
    if goal.fact in goal.context.facts:
        return assume(goal.fact)
    for fact in facts if is_quantified(goal.fact) else [ge(0)]:
        with suppress(Stuck):
            return mirrored(goal, combine(fact) if fact.evident else assume(fact))
    raise Stuck


def unnamed_witness(goal: Goal) -> Fact | None:
    """An existential hypothesis of which no variable is known to be a witness."""
    for fact in filter(quantifiers.existential, goal.context.facts):
        sort = sort_of(the_atom(fact.term).head)
        named = (quantifiers.conditions(fact, as_term(x)) for x in variables_of(*goal.terms) if x.head == sort)
        x = quantifiers.new_variable(goal, fact)
        says = any(each.term.mentions([x]) for each in quantifiers.conditions(fact, as_term(x)))
        if says and not any({*each} <= {*goal.context.facts} for each in named):
            return fact
    return None


def _witnesses(goal: Goal) -> Iterator[Term]:
    """The arguments in sight, the ends of the range, the variables, and 0."""
    law = Universal.of(Known.assumed(goal.fact.negated()))
    x, known = law.variables[0], [fact.term for fact in goal.context.facts]
    found = law.candidates(x, sight_of(goal.fact.term, *known))
    if x.head == "function":
        count = _arity(x, [law.body.term, *(guard.term for guard in law.guards)])
        found += [
            as_term(f) for f in variables_of(*goal.terms) if f.head == "function" and _arity(f, goal.terms) == count
        ]
        found.append(function_of([variable("integer", f"%i{place}") for place in range(count)], ZERO))
    else:
        rates = ((guard, slope(guard.term, x)) for guard in law.guards)
        ends = [(as_term(x) - guard.term / rate, guard.op, rate) for guard, rate in rates if rate]
        found += [
            end + (1 if rate > 0 else -1) * (op == ">") for end, op, rate in ends if not end.mentions(law.variables)
        ]
        found += [*(as_term(each) for each in reversed(variables_of(*goal.terms)) if each.head == x.head), ZERO, ONE]
    yield from (each for each in found if has_sort(each, x.head))


def _arity(f: Atom, terms: list[Term]) -> int:
    calls = (each for term in terms for atom in term.atoms for each in (atom, *atom.inside) if each.head == "apply")
    return next((len(call.args) - 1 for call in calls if call.args[0] == as_term(f)), 1)


def _suprema(*terms: Term) -> list[Supremum]:
    return list(filter(None, (Supremum.of(atom) for atom in deep_atoms(*terms) if atom.head == "Sup")))


def attained(goal: Goal, *terms: Term) -> Iterator[Tactic]:
    """Name the index at which a maximum in these terms is attained."""
    for supremum in _suprema(*terms):
        if (step := supremum.attained(goal.context)) and step.fact not in goal.context.facts:
            yield partial(_knowing, goal, step)
            return


def suprema(goal: Goal, ceiling: Ceiling) -> Iterator[Tactic]:
    """Bound each value by what the goal allows, or the supremum by each value."""
    for supremum in (each for each in _suprema(*goal.terms) if not each.attained(goal.context) and goal.budget > 2):
        parts = goal.fact.term.by_power(supremum.atom)
        if goal.fact.op == ">=" and max(parts, default=0) == 1 and (sign := goal.context.show(gt(-parts[1]))):
            yield partial(_least, goal, supremum, quotient(parts.get(0, ZERO), sign.fact.term))
        if (
            not any(supremum.above_all())
            and supremum.upper(ZERO).fact not in goal.context.facts
            and not _is_bounding(goal, supremum)
        ):
            yield partial(_upper, goal, supremum, ceiling)
            return


def _knowing(goal: Goal, step: Step) -> Step:
    return cut(goal.assuming(step.fact).solve(), [step])


def _least(goal: Goal, supremum: Supremum, bound: Term) -> Step:
    premises = [goal.deeper(fact).solve() for fact in (supremum.below(bound), supremum.inhabited)]
    return _knowing(goal.deeper(goal.fact), cut(supremum.least(bound), premises))


def _is_bounding(goal: Goal, supremum: Supremum) -> bool:
    """Whether the goal has arisen from the search for a bound on this supremum."""
    return any(
        supremum.reaches(as_term(x)) in goal.context.facts for x in variables_of(*goal.terms) if x.head == "real"
    )


def _sizes(supremum: Supremum) -> Iterator[Term]:
    """For dot(z, v) over a ball, the radius times each norm of v."""
    z, i, atom = supremum.law.variables[0], variable("integer", "%i"), only_atom(supremum.value)
    if atom and atom.head == "Sum" and z.head == "function":
        v = body_at(atom, as_term(i)).by_power(the_atom(apply("apply", as_term(z), as_term(i)))).get(1, ZERO)
        radii = (grouped(guard.term, depending_on(z)).get((), ONE) for guard in supremum.law.guards)
        for radius in dict.fromkeys((*radii, ONE)):
            yield radius * root(Range.of(atom).bind(i, v * v))
            yield radius * Range.of(atom).bind(i, term_of("abs", v))


def _upper(goal: Goal, supremum: Supremum, ceiling: Ceiling) -> Step:
    """A bound is looked for in the hypotheses, among the ends of the range, and in the claim."""
    laws = (Universal.of(Known.assumed(fact)).body for fact in goal.context.facts if quantifiers.universal(fact))
    gaps = (*(fact.term for fact in (*laws, *supremum.law.guards) if fact.op in (">=", ">")), goal.fact.term)
    others = (as_term(atom) for atom in deep_atoms(*goal.terms) if atom.head == "Sup")
    sides = (sign * side for side in goal.search.sides if isinstance(side, Term) for sign in (1, -1))
    bounds = (
        *(gap + supremum.value for gap in gaps),
        goal.fact.term + as_term(supremum.atom),
        *_sizes(supremum),
        *sides,
        ZERO,
        *others,
    )
    best = ceiling(goal.assuming(*supremum.law.guards), supremum.value)
    fitting = (
        each
        for each in dict.fromkeys((best, *bounds))
        if each is not None and not each.mentions([*supremum.law.variables, supremum.atom])
    )
    for bound in islice(fitting, _MAX_WITNESSES):
        try:
            below = replace(goal, fact=supremum.below(bound), budget=goal.budget - 2).solve()
        except (Stuck, Disproved):
            continue
        return _knowing(goal, cut(supremum.upper(bound), [below]))
    raise Stuck
