"""From proofs under thresholds to the quantified facts: eventually, again and again, and with some constant."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from ....kernel.algebra.logic import Fact, ge, gt
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term, exact_quotient
from ....kernel.algebra.quantifiers import FALSE, converges, for_all, opened
from ....kernel.algebra.terms import PI, apply, bind, body_at, inverse, sort_of, substitute, variable
from ....kernel.identity.operators import converging
from ..context import Stuck, Undecided
from ..goals import Disproved, Goal
from ..quantifiers import conflict, existential, generalized, introduce, specialized, universal, witnessed
from ..steps import Step, assume, combine, cut, infer, instance, multiply
from ..structure import deep_atoms, fresh, in_fixed_order
from .balls import above, exp
from .expansions import PRECISIONS, Expansion, Far, Imprecise, Rules, engine, precisely
from .scale import atom_of

Prove = Callable[[Far, Fact], Step]

_THRESHOLD, ERROR = variable("real", "%threshold"), variable("real", "%error")
PARTIAL = {"Series": "Sum", "Tail": "Integral"}
_MAX_GUARDS = 6
# Past this, a fact that no expansion shows is left to the other tactics.
_FAR_OUT = 100


def plainly(far: Far, fact: Fact) -> Step:
    return far.prove(fact)


def growing(goal: Goal, sort: str, *terms: Term) -> Atom:
    return fresh(variable(sort, "far"), *goal.terms, *terms)


def claims(goal: Goal, fact: Fact) -> tuple[Atom, list[Fact]] | None:
    """If `fact` says that some facts hold eventually: a fresh variable, and these facts of it."""
    atom = existential(fact)
    if atom is None or atom.head != "AllReal":
        return None
    guards, body = opened(atom, as_term(_THRESHOLD))
    inner = [each for guard in guards if (each := universal(guard))]
    if body != FALSE or not inner or len(inner) < len(guards) or len({each.head for each in inner}) > 1:
        return None
    x = growing(goal, sort_of(inner[0].head), fact.term)
    pairs = [opened(each, as_term(x)) for each in inner]
    plain = all(own == [gt(as_term(x), as_term(_THRESHOLD))] and not f.term.mentions([_THRESHOLD]) for own, f in pairs)
    return (x, list(in_fixed_order(each for _, each in pairs))) if plain else None


def thresholds(x: Atom, step: Step) -> list[Fact]:
    return [fact for fact in step.sequent.assumptions if fact.op == ">" and x in fact.term.atoms]


def beyond(x: Atom, steps: Sequence[Step]) -> tuple[Term, list[Step]]:
    """One threshold T, and the steps with x > T in place of their own thresholds."""
    facts = list(dict.fromkeys(fact for step in steps for fact in thresholds(x, step)))
    bound, proofs = above(as_term(x) - fact.term for fact in facts)
    far = assume(gt(as_term(x), bound))
    implied = [combine(fact, (1, far), (1, proof)) for fact, proof in zip(facts, proofs, strict=True)]
    return bound, [cut(step, implied) for step in steps]


def picked(x: Atom, *steps: Step, also: Sequence[tuple[Atom, Term]] = ()) -> list[Step]:
    """The steps at one value of x that is beyond their thresholds, and with `also` for other variables."""
    bound, moved = beyond(x, steps)
    values, past = [(x, apply("floor", bound) + 1), *also], instance("floor-above", u=bound)
    return [cut(infer("instance", step, values), [past]) for step in moved]


def later(x: Atom) -> Atom:
    return variable(x.head, "%later")


def moved(x: Atom, t: Atom, step: Step, past: Fact) -> Step:
    """The step of t in place of x, where `past` puts t at or beyond x. The thresholds stay those of x."""
    there = [combine(fact.at({x: as_term(t)}), (1, assume(fact)), (1, assume(past))) for fact in thresholds(x, step)]
    return cut(infer("instance", step, [(x, as_term(t))]), there)


def rising(x: Atom, term: Term, step: Step) -> Step:
    """From that a sequence does not fall from x to x + 1, that it is no less at any `later` place."""
    k, at_x = variable("integer", "%k"), as_term(x)
    premise = moved(x, k, step, ge(as_term(k), at_x))
    return infer("telescope", [], k, at_x, as_term(later(x)) - 1, -substitute(term, {x: as_term(k)}), premise)


def since(x: Atom, *steps: Step) -> list[Step]:
    """From facts about x and a `later` place, the same about a fixed place and x."""
    fixed = picked(x, *steps, also=[(later(x), as_term(x))])
    past = (fact for step in fixed for fact in step.sequent.assumptions if fact.op == ">=" and x in fact.term.atoms)
    weaker = [combine(fact, (1, assume(gt(fact.term)))) for fact in past]
    return [cut(step, weaker) for step in fixed]


def concluded(fact: Fact, x: Atom, steps: Sequence[Step]) -> Step:
    """`fact` says that the facts of these steps hold eventually."""
    bound, steps = beyond(x, steps)
    each = [generalized(for_all(x, [gt(as_term(x), bound)], step.fact), x, step) for step in steps]
    return witnessed(fact, bound, each)


def holding(far: Far, attempt: Callable[[Goal], Step], *guards: Fact) -> Step:
    """Run a tactic for large x: each case distinction about x is settled by an expansion. Its guards stay assumed."""
    goal = replace(far.goal, budget=4).assuming(gt(as_term(far.x), 1), *guards)
    for _ in range(_MAX_GUARDS):
        try:
            return attempt(goal)
        except Undecided as undecided:
            term = undecided.fact.term
            if not term.mentions([far.x]):
                raise
            sign = precisely(far.goal, far.x, far.rules, lambda each: each.sign_of(term))  # noqa: B023
            goal = goal.assuming(gt(sign * term) if sign else Fact("=", term))
        except Disproved:
            break
    raise Stuck


def shown(goal: Goal, x: Atom, rules: Rules, fact: Fact, prove: Prove = plainly) -> Step:
    """A fact about x, from the context and thresholds."""
    far_out = replace(goal, fact=fact, budget=min(goal.budget, 3)).assuming(gt(as_term(x), _FAR_OUT))
    if step := far_out.context.show(fact):
        return step
    with suppress(Stuck):
        if universal(fact):
            return introduce(goal.instead(fact), partial(_guarded, goal, x, rules))
        return precisely(goal, x, rules, lambda far: prove(far, fact))
    try:
        return far_out.solve()
    except Disproved:
        raise Stuck from None


def _guarded(outer: Goal, x: Atom, rules: Rules, goal: Goal) -> Step:
    """What has to hold only under guards holds anyway, or one of them fails."""
    if step := goal.context.assuming(gt(as_term(x), _FAR_OUT)).show(goal.fact):
        return step
    if universal(goal.fact):
        return introduce(goal, partial(_guarded, outer, x, rules))
    known = {x, *deep_atoms(*outer.terms)}
    for fact in (goal.fact, *(each.negated() for each in goal.context.facts if each not in outer.context.facts)):
        if all(atom in known for atom in deep_atoms(fact.term) if atom.name):
            with suppress(Stuck):
                step = precisely(outer, x, rules, partial(plainly, fact=fact))
                return step if fact == goal.fact else conflict(step, assume(fact.negated()), goal.fact)
    raise Stuck


def eventual(goal: Goal, rules: Rules, prove: Prove = plainly) -> Step:
    """Of a goal that says that some facts hold eventually, or that they do not."""
    if found := claims(goal, goal.fact):
        x, facts = found
        return concluded(goal.fact, x, [shown(goal, x, rules, fact, prove) for fact in facts])
    if not (found := claims(goal, goal.fact.negated())):
        return goal.solve()
    x, facts = found
    n = growing(goal, "integer", as_term(x))
    ways = [(fact, *way) for way in _subsequences(x, n, facts) for fact in facts]
    for precision in PRECISIONS:
        for way in list(ways):
            fact, index, place = way
            far = engine(goal, index, precision, rules)
            try:
                return _failing(goal.fact, far, for_all(x, [gt(as_term(x), as_term(_THRESHOLD))], fact), place, prove)
            except Imprecise:
                continue
            except Stuck:
                ways.remove(way)
    raise Stuck


def _subsequences(x: Atom, n: Atom, facts: Sequence[Fact]) -> Iterator[tuple[Atom, Term]]:
    """All large x, and then those at which a wave or a sign has a fixed value."""
    yield x, as_term(x)
    for atom in deep_atoms(*(fact.term for fact in facts)):
        if x in atom.inside and x.head == "integer" and (atom.head == "floor" or atom.args[0] == -ONE):
            yield from ((n, 2 * as_term(n) + odd) for odd in (0, 1))
        elif x in atom.inside and x.head == "real" and atom.head in ("sin", "cos"):
            rate = atom.args[0].by_power(x).get(1, ONE).value or Fraction(1)
            yield from ((n, (2 * as_term(n) + as_term(quarter) / 2) * PI / abs(rate)) for quarter in range(4))


def _failing(fact: Fact, far: Far, always: Fact, place: Term, prove: Prove) -> Step:
    """`fact` denies that `always` holds for some threshold."""
    wrong = specialized(assume(always), place)
    past = far.prove(gt(place, as_term(_THRESHOLD)))
    absurd = conflict(prove(far, wrong.fact.negated()), cut(wrong, [past]), FALSE)
    return generalized(fact, _THRESHOLD, picked(far.x, absurd)[0])


def with_constant(goal: Goal, rules: Rules) -> Step:
    """The goal says that there is a constant with which something holds eventually, or fails to."""
    atom, large = atom_of(goal.fact.term), fresh(variable("real", "C"), *goal.terms)
    guards, body = opened(atom, as_term(large))
    # Against o(g), the constant is to be small.
    value = inverse(as_term(large)) if body != FALSE and guards else as_term(large)
    guards, body = opened(atom, value)
    inner = goal.assuming(gt(as_term(large)))
    needs = [each for each in (*guards, body.negated()) if not each.evident]
    prove = partial(_outweighing, large, atom_of(value))
    steps = [eventual(inner.instead(each), rules, prove) for each in needs]
    return picked(large, witnessed(goal.fact, value, steps))[0]


def _outweighing(large: Atom, constant: Atom, far: Far, fact: Fact) -> Step:
    """`constant` is `large` or its inverse. The proof may assume thresholds for `large` too."""
    parts, small = fact.term.by_power(constant), constant is not large
    wins, loses = (parts.get(count, ZERO) for count in ((0, 1) if small else (1, 0)))
    if parts.keys() - {0, 1} or wins.mentions([large]) or loses.mentions([large]):
        return far.prove(fact)
    try:
        ball, bound = far.dominated(loses, wins)
    except Stuck as failure:
        with suppress(Stuck, Undecided):
            return far.prove(fact)
        raise failure from None
    spare = multiply(">", [assume(gt(as_term(large), bound.fact.term)), far.prove(gt(wins))])
    step = combine(gt(as_term(large) * wins + loses), (1, spare), ball.part(-1))
    if not small:
        return combine(fact, (1, step))
    scaled = multiply(">", [step, far.context.need(gt(as_term(constant)))])
    return combine(fact, (1, scaled), (-wins, far.unit(as_term(large))))


def errors(goal: Goal, fact: Fact) -> tuple[Atom, list[Term]] | None:
    """If `fact` says that some terms tend to 0: a fresh variable, and these terms in it."""
    atom = universal(fact)
    if atom is None or atom.head != "AllReal":
        return None
    guards, body = opened(atom, as_term(ERROR))
    if guards != [gt(as_term(ERROR))] or not (found := claims(goal, body)):
        return None
    x, facts = found
    terms: list[Term] = []
    for term in (as_term(ERROR) - each.term for each in facts):
        terms += [] if -term in terms else [term]
    expected = {ge(as_term(ERROR), sign * term) for term in terms for sign in (1, -1)}
    return (x, terms) if expected == {*facts} and not any(term.mentions([ERROR]) for term in terms) else None


def vanishing(far: Far, f: Expansion) -> list[Step]:
    """That the term is within any positive error of 0, from thresholds."""
    error = as_term(ERROR)
    if not far.falls(f.rate):
        if f.terms and far.sign(f.lead[0]):
            raise Stuck
        raise Imprecise
    ball, slack = far.magnitude(f), [(ONE, assume(gt(error)))]
    if f.rate is not None:
        constant = exact_quotient(ball.radius, exp(f.rate))
        small = multiply(">", [assume(gt(error)), far.outgrows(ONE, exp(f.rate), constant * inverse(error))])
        unit = cut(instance("pow-add-integer", b=error, m=1, n=-1), [multiply("!=", [assume(gt(error))])])
        slack = [(ONE, small), (-ball.radius, unit)]
    return [combine(ge(error, sign * f.term), ball.part(sign), *slack) for sign in (1, -1)]


def converged(fact: Fact, x: Atom, steps: Sequence[Step]) -> Step:
    """`fact` says that terms converge, and `steps` are what `vanishing` gives for each."""
    return generalized(fact, ERROR, concluded(opened(atom_of(fact.term), as_term(ERROR))[1], x, steps))


def named_limit(x: Atom, term: Term, value: Term, convergence: Step) -> Step:
    """From that the term converges to `value`, that its Limit or WholeLimit is that."""
    function = bind("Lambda", x, term)
    return cut(instance("whole-limit" if x.head == "integer" else "limit", f=function, a=value), [convergence])


def convergence(far: Far, term: Term, value: Term, error: Expansion) -> Step:
    """That the term converges to `value`, given the expansion of their difference."""
    return converged(converges(far.x, [term], value), far.x, vanishing(far, error))


def solved(goal: Goal, step: Step) -> Step:
    """`step`, with what it assumes beyond the context proved."""
    guards = in_fixed_order(step.sequent.assumptions.difference(goal.context.facts))
    return cut(step, [goal.deeper(fact).solve() for fact in guards])


def whole_limit(goal: Goal, atom: Atom, x: Atom) -> Step:
    """`limit - atom = 0`, for a Series or a Tail and the limit of its first parts."""
    premises = [goal.deeper(each.fact, *in_fixed_order(each.assumptions)).solve() for each in converging(atom, x).needs]
    step = solved(goal, infer("converges", atom, x, premises))
    parts = bind(PARTIAL[atom.head], x, body_at(atom, as_term(x)), atom.args[1], as_term(x))
    return named_limit(x, parts, as_term(atom), step)
