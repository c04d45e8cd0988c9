"""The rules of logic and algebra. Each takes sequents that hold, and returns one that holds."""

from collections.abc import Sequence

from ..algebra.logic import Fact, Hypothesis, Sequent, conclude, eq, ge, gt
from ..algebra.polynomial import Atom, Term, as_term, exact_quotient, product, pseudo_remainder, total
from ..algebra.quantifiers import opened
from ..algebra.terms import VARIABLES, has_sort, sort_of, substitute
from ..evidence import require
from .table import TABLE

Values = Sequence[tuple[Atom, Term]]


def axiom(name: str) -> Sequent:
    return TABLE[name]


def assume(fact: Fact) -> Sequent:
    return conclude(fact, [fact])


def cut(sequent: Sequent, premises: Sequence[Sequent]) -> Sequent:
    """Replace assumptions by their proofs."""
    return conclude(sequent.fact, (), [sequent.without(premise.fact for premise in premises), *premises])


def instance(sequent: Sequent, values: Values) -> Sequent:
    """Put terms for variables."""
    require(not sequent.hypotheses, "an induction hypothesis cannot be instantiated")
    for atom, value in values:
        require(atom.head in VARIABLES, "only a variable can be instantiated")
        require(has_sort(value, atom.head), f"the term does not have the sort of its variable, {atom.head}")
    mapping = dict(values)
    return conclude(sequent.fact.at(mapping), (fact.at(mapping) for fact in sequent.assumptions))


def specialize(universal: Atom, value: Term) -> Sequent:
    """What holds of all values holds of this one."""
    require(has_sort(value, sort_of(universal.head)), "the term does not have the sort of the bound variable")
    guards, fact = opened(universal, value)
    return conclude(fact, [gt(as_term(universal)), *guards])


def rewrite(sequent: Sequent, atom: Atom, value: Term, fact: Fact, assumptions: Sequence[Fact]) -> Sequent:
    """`sequent` shows `fact` from `assumptions`, with `value` for `atom` in both. If these are equal, undo that."""
    require(atom.head != "function", "two functions that agree as numbers may differ")
    mapping = {atom: value}
    require(fact.at(mapping) == sequent.fact, "rewriting the fact does not give what was proved")
    rest = sequent.without(each.at(mapping) for each in assumptions)
    return conclude(fact, (*assumptions, eq(Term({(atom,): 1}), value)), [rest])


def cases(fact: Fact, when_true: Sequent, when_false: Sequent) -> Sequent:
    require(when_true.fact == when_false.fact, "two cases prove different facts")
    return conclude(when_true.fact, (), [when_true.without([fact]), when_false.without([fact.negated()])])


def absurd(sequent: Sequent, fact: Fact) -> Sequent:
    """Anything follows from a false fact about a numeral."""
    require(sequent.fact.negated().evident, "there is no contradiction")
    return conclude(fact, (), [sequent])


def combine(fact: Fact, parts: Sequence[tuple[Term, Sequent]]) -> Sequent:
    """Add any multiples of equations, positive numerals times inequalities, and a numeral."""
    inequalities = [(weight, part.fact.op) for weight, part in parts if part.fact.op != "="]
    require(all(op != "!=" and gt(weight).evident for weight, op in inequalities), "an inequality has a bad weight")
    slack = fact.term - total(weight * part.fact.term for weight, part in parts)
    require(not inequalities or fact.op in (">=", ">"), "inequalities add up to an inequality only")
    strict = any(op == ">" for _, op in inequalities)
    require(Fact(">=" if strict else fact.op, slack).evident, "the combination does not give the fact")
    return conclude(fact, (), (part for _, part in parts))


# The signs that a term may have, given a fact about it.
_SIGNS = {"=": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


def multiply(fact: Fact, scale: Term, factors: Sequence[Sequent]) -> Sequent:
    """The sign of a numeral times a product."""
    require(fact.term == scale * product(factor.fact.term for factor in factors), "the factors have another product")
    require(scale.value is not None, "the scale is not a numeral")
    signs = {gt(scale).evident - gt(-scale).evident}
    for factor in factors:
        signs = {left * right for left in signs for right in _SIGNS[factor.fact.op]}
    require(signs <= _SIGNS[fact.op], "the signs of the factors do not give the fact")
    return conclude(fact, (), factors)


# An atom to eliminate, an equation in it, that the equation's leading coefficient is not 0, and factors to cancel.
Move = tuple[Atom, Sequent, Sequent, Sequence[Term]]


def reduce(term: Term, moves: Sequence[Move]) -> Sequent:
    """Show that `term` is 0. After each move, what remains is 0 only if what went before is."""
    remainder = term
    for atom, equation, nonzero, factors in moves:
        require(equation.fact.op == "=", "only an equation can eliminate an atom")
        remainder, lead = pseudo_remainder(remainder, equation.fact.term, atom)
        require(nonzero.fact == Fact("!=", lead), "a leading coefficient may be 0")
        for factor in factors:
            remainder = exact_quotient(remainder, factor)
    require(not remainder, "the term does not reduce to 0")
    return conclude(eq(term), (), (premise for _, *premises, _ in moves for premise in premises))


def hypothesis(fact: Fact, assumptions: Sequence[Fact], measure: Term, values: Values) -> Sequent:
    """An instance, of smaller measure, of the claim that `fact` follows from `assumptions`."""
    claim = conclude(fact, assumptions)
    there, smaller = instance(claim, values), substitute(measure, dict(values))
    usable = Sequent(there.assumptions, there.fact, frozenset([Hypothesis(claim, measure)]))
    return conclude(there.fact, (ge(smaller), ge(measure, smaller + 1)), [usable])


def induction(sequent: Sequent, assumptions: Sequence[Fact], measure: Term) -> Sequent:
    """Drop the induction hypothesis. A counterexample would give another, of measure >= 0 and less by 1, for ever."""
    claim = conclude(sequent.fact, assumptions)
    require(sequent.assumptions <= claim.assumptions, "an induction step assumes more than its claim")
    require(sequent.hypotheses <= {Hypothesis(claim, measure)}, "an induction step uses another claim's hypothesis")
    return claim
