"""The greatest of n values is one of them."""

from ....kernel.algebra.logic import Fact, ge
from ....kernel.algebra.polynomial import ONE, Atom, Term, as_term
from ....kernel.algebra.terms import substitute
from .. import quantifiers
from ..context import Context, Stuck
from ..objects.extremes import Supremum
from ..setting import lambdas
from ..steps import Step, assume, cut, infer
from .theorems import given, stored


def candidates(top: Atom, k: Atom) -> tuple[Term, Term] | None:
    """The value at k and the last index, if this Sup is a maximum over k = 1..n."""
    found = Supremum.of(top) if top.head == "Sup" else None
    if not (found and found.over and found.over.is_linear and found.over.args[0] == ONE):
        return None
    return substitute(found.value, {found.law.variables[0]: as_term(k)}), found.over.args[1]


def above(k: Atom, value: Term, count: Term) -> Step:
    """The maximum is at least the value at k, which this assumes to be in range."""
    return given(stored("max-upper"), a=lambdas([k], value), lo=1, hi=count, m=as_term(k))


def attained(top: Atom, k: Atom, fact: Fact, each: Step, context: Context) -> Step:
    """A fact about the maximum. `each` proves it of the value at k, and may assume that k is in range."""
    found, supremum = candidates(top, k), Supremum.of(top)
    if not (found and supremum and (some := supremum.attained(context))):
        raise Stuck
    value, count = found
    same = given("antisymmetry", above(k, value, count), assume(ge(value, as_term(top))), u=as_term(top) - value)
    return quantifiers.obtained(some, k, cut(infer("rewrite", each, top, value, fact, []), [same]))
