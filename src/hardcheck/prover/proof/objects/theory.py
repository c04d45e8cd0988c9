"""Sort the hypotheses of a goal: equations become rewriting rules where they can, and the rest is for instantiation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from ....kernel.algebra.logic import Fact, eq
from ....kernel.algebra.polynomial import ONE, ZERO, Atom, Term, as_term
from ....kernel.algebra.terms import ALL, apply, is_integer, variable
from ..context import Context, clash, context_of
from ..goals import Goal
from ..library import lemma
from ..steps import assume, combine, cut, infer, instance, multiply
from ..structure import constant_of, is_root, key, ordered, residue, slope
from .known import Known, added, function_of, grouped, is_object, is_plain
from .networks import network
from .normal import Place
from .rules import Rule, Theory
from .universals import Universal, arguments, is_closed


@dataclass(frozen=True)
class Hypotheses:
    """`facts` have no quantifier, and are as they were given. `place` is outside all binders."""

    place: Place
    facts: list[Known]
    laws: list[Universal]


def is_quantified(fact: Fact) -> bool:
    return any(atom.head in ALL.values() for atom in fact.term.atoms)


def on_parameters(context: Context) -> Context:
    return context_of(tuple(fact for fact in context.facts if is_plain(fact.term) and not is_quantified(fact)))


def hypotheses(goal: Goal, more: Sequence[Universal] = (), unrolling: bool = False) -> Hypotheses:
    """A recurrence is applied at an index if the one before is in sight too; if `unrolling`, at any."""
    context = goal.context
    plain, theory = on_parameters(context), Theory(given=context.facts, search=goal.search)
    laws = [*(_law(fact) for fact in context.facts if fact not in plain.facts), *more]
    laws = [law for law in laws if not is_quantified(law.body)]
    facts = [law.itself for law in laws if not law.variables]
    theory.facts += facts

    terms = [goal.fact.term, *(each.term for each in facts)]
    seen = {argument for _, argument in arguments(*terms) if is_integer(argument)}
    theory.unrolled = {each for each in seen if unrolling or each - 1 in seen}
    for upper in sorted(_upper_limits(goal.terms), key=constant_of, reverse=True):
        theory.shortest[residue(upper)] = upper

    powers = {each for term in terms for atom in term.atoms for each in (atom, *atom.inside) if each.head == "pow"}
    exponents = [(grouped(x.args[1], lambda y: y.head == "bound").get((), ZERO), x.args[1]) for x in ordered(powers)]
    for fixed, whole in sorted(exponents, key=lambda pair: constant_of(pair[0]), reverse=True):
        if fixed.value is None and is_integer(fixed):
            theory.lowest[residue(fixed), fixed != whole] = fixed

    for law in laws:
        if law.variables and law.body.op != "=":
            _add_bound(theory, law)
    equations = [law for law in laws if law.body.op == "="]
    equations += [Universal.of(Known.assumed(fact)) for fact in plain.facts if fact.op == "="]
    rest, pending = [law for law in laws if law.body.op != "=" and law.variables], sorted(equations, key=_size)
    while pending:
        law = pending.pop(0)
        place = Place(theory, plain.assuming(*law.guards))
        known = place.known(law.itself)
        pending[:0] = _consequences(place, law, known)
        count = len(theory.rules)
        if known.term and not _add_rule(place, law, known) and law.variables:
            rest.append(law)
        for new in (rule for rule in theory.rules[count:] if rule.pattern.head == "apply" and not rule.time):
            # A definition may change what an earlier rule looks for.
            stale = [x for x in theory.rules[:count] if any(map(new.may_match, x.pattern.inside - {new.pattern}))]
            theory.rules[:] = [rule for rule in theory.rules if rule not in stale]
            pending += (rule.law for rule in stale)
    if theory.rules:
        for law in rest:
            _add_bound(theory, law, Place(theory, plain.assuming(*law.guards)))
    place = Place(theory, plain)
    theory.facts += [normal for each in facts if (normal := place.known(each)) is not each]
    theory.undecided.clear()
    return Hypotheses(Place(theory, plain), facts, rest)


@lru_cache(maxsize=2_000)
def _law(fact: Fact) -> Universal:
    return Universal.of(Known.assumed(fact))


def _upper_limits(terms: Sequence[Term]) -> Iterator[Term]:
    """Those of the sums that begin where another with nearly the same end does."""
    atoms = {each for term in terms for atom in term.atoms for each in (atom, *atom.inside)}
    ranges = {atom.args[1:] for atom in atoms if atom.head in ("Sum", "Product") and is_closed(atom.args[2])}
    for lower, upper in ranges:
        if any(lower == start and end != upper and residue(end) == residue(upper) for start, end in ranges):
            yield upper


def _size(law: Universal) -> tuple[bool, int]:
    """Definitions come first, since they change the others."""
    atoms = [atom for atom in law.body.term.atoms if is_object(atom)]
    return all(atom.head != "apply" for atom in atoms), sum(len(atom.inside) for atom in atoms)


def _add_bound(theory: Theory, law: Universal, place: Place | None = None) -> None:
    known = place.known(law.itself) if place else law.itself
    atoms = [atom for atom in known.term.atoms if is_object(atom) and not atom.inside.isdisjoint(law.variables)]
    if len(atoms) == 1 and not (place and known.fact == law.body):
        theory.bounds.append(Rule(Universal.schema(known, law.variables, law.guards), atoms[0]))


def _consequences(place: Place, law: Universal, known: Known) -> Iterator[Universal]:
    """An equation for a norm gives one for its square. If that is 0, so is each entry."""
    for atom in ordered(known.term.atoms):
        if is_object(atom) and known.term == as_term(atom) ** 2:
            null = eq(as_term(atom))
            nonzero = multiply("!=", [assume(null.negated())] * 2)
            proof = infer("cases", null, assume(null), clash(nonzero, known.step, null))
            yield Universal.schema(Known.by(proof), law.variables, law.guards)
        rate, norm = slope(known.term, atom), as_term(atom)
        if not rate or not is_object(atom):
            continue
        value = norm - known.term / rate
        square = place.as_square(atom.args[0] if is_root(atom) else norm)
        if is_root(atom) and not any(map(is_root, filter(is_object, value.atoms))):
            yield Universal.schema(place.known(added("=", ((norm + value) / rate, known))), law.variables, law.guards)
        elif square and not value and square[0].parent is place and (zero := lemma("squares-vanish")):
            inner, vector = square
            i = variable("integer", f"%p{len(law.variables)}")
            (lower, upper), a = inner.over.args, function_of([inner.index], vector)
            step = instance(zero, a=a, m=as_term(i), lo=lower, hi=upper)
            entry = Known(step.fact, lambda: cut(step, [combine(eq(norm), (1 / rate, known.step))]))  # noqa: B023
            yield Universal.schema(entry, [*law.variables, i], [*law.guards, *inner.over.guards(i)])


def _add_rule(place: Place, law: Universal, known: Known) -> bool:
    theory, term = place.theory, known.term
    if len(law.variables) == 2 and (pair := _mirrored(term, law.variables)):
        ordered_variables = [x for index in pair.args[-2:] for x in index.atoms]
        turned = added("=", (1 / (slope(term, pair) or Fraction(1)), known))
        theory.symmetric[pair.head, pair.args[:-2]] = Universal.schema(turned, ordered_variables, law.guards)
        return True
    options = []
    for monomial, weight in grouped(term, is_object if not is_plain(term) else lambda atom: True).items():
        if len(set(monomial)) != 1 or any(monomial[0] in each.inside for each in term.atoms):
            continue
        atom, degree = monomial[0], len(monomial)
        alone = all(atom not in other or other == (atom,) * len(other) for other in grouped(term))
        if not alone or degree < max(term.by_power(atom)) or (degree < 2 and not is_object(atom)):
            continue
        if not all(x in atom.inside for x in law.variables) or weight.value is None:
            continue
        kin = [each for each in _calls(term) if each is not atom and each.args[:1] == atom.args[:1]]
        time = _time(atom, kin, law.variables) if atom.head == "apply" else None
        defines = atom.head in ("apply", "inverse") and (time is not None or not kin)
        if defines or (not any(len(other.inside) > len(atom.inside) for other in kin) and not _has_time(atom, kin)):
            rank = (defines, defines and weight == ONE, defines and bool(time), (-1 if defines else 1) * _weight(atom))
            options.append((rank, key(atom), Rule(law, atom, degree, time), weight.value))
    if not options:
        return False
    *_, rule, scale = max(options, key=lambda option: option[:2])
    unit = Universal.schema(added("=", (1 / scale, known)), law.variables, law.guards)
    if not all(Universal(unit.variables, (), eq(as_term(rule.pattern)), unit.prove).triggers.values()):
        return False
    theory.rules.append(replace(rule, law=unit))
    if rule.pattern.head == "Sum" and (graph := network(rule.pattern)):
        theory.patterns.append(graph)
    return not (rule.time and len(law.variables) == 1)


def _weight(atom: Atom) -> int:
    graph = network(atom) if atom.head == "Sum" else None
    return len(atom.inside) + (100 * len(graph.all_factors) if graph else 0)


def _calls(term: Term) -> set[Atom]:
    return {each for atom in term.atoms for each in (atom, *atom.inside) if each.head in ("apply", "inverse")}


def _has_time(atom: Atom, kin: Sequence[Atom]) -> bool:
    """Whether this is a call of a function that the equation also calls elsewhere, so that rewriting may not end."""
    return atom.head == "apply" and bool(kin)


def _time(atom: Atom, kin: Sequence[Atom], variables: Sequence[Atom]) -> Atom | None:
    """The variable of a recurrence of which `atom` is the latest value."""
    when = atom.args[1]
    t = next((x for x in variables if x.head == "integer" and slope(when, x) == 1), None)
    lags = [(when - each.args[1]).value for each in kin]
    return t if t and (kin or when != as_term(t)) and all(lag and lag > 0 for lag in lags) else None


def _mirrored(term: Term, variables: Sequence[Atom]) -> Atom | None:
    """The call that `term` compares with its transpose."""
    i, j = map(as_term, variables)
    for atom in term.atoms:
        if atom.args[-2:] == (i, j) and not any(arg.mentions(variables) for arg in atom.args[:-2]):
            difference = as_term(atom) - apply(atom.head, *atom.args[:-2], j, i)
            if atom.head in ("apply", "inverse") and term == difference * (slope(term, atom) or 0):
                return atom
    return None
