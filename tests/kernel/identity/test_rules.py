"""Each rule refuses what it must, and states the side conditions that it needs."""

import pytest

from hardcheck.kernel.algebra.logic import conclude, eq, ge, gt, ne
from hardcheck.kernel.algebra.polynomial import ONE, ZERO, as_term, exact_quotient
from hardcheck.kernel.algebra.terms import E, apply, bind, body_at, inverse, power, substitute, variable
from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.identity import operators, rules
from hardcheck.kernel.identity.calculus import derivative
from hardcheck.kernel.identity.rules import assume

K, N, X, Y = variable("integer", "k"), variable("integer", "n"), variable("real", "x"), variable("real", "y")
k, n, x, y = map(as_term, (K, N, X, Y))


def atom(term):
    (only,) = term.atoms
    return only


def binder(head, bound, body, *args):
    return atom(bind(head, bound, body, *args))


def theorem(fact):
    """A sequent that stands for something proved."""
    return conclude(fact)


SUM = binder("Sum", K, k, 0, n)
MEAN = binder("Normal", X, x)
SMALLER = rules.hypothesis(eq(n), [], n, [(N, n - 1)])
TRUE = theorem(eq(0))

REFUSED = {
    "a binder has the wrong number": lambda: bind("Sum", K, k, 0),
    "does not divide": lambda: exact_quotient(x + 1, x),
    "hypothesis cannot be instantiated": lambda: rules.instance(SMALLER, [(N, n + 1)]),
    "only a variable": lambda: rules.instance(assume(eq(SUM.args[2])), [(atom(apply("floor", x)), ONE)]),
    "the sort of its variable": lambda: rules.instance(rules.axiom("discrete"), [(N, n / 2)]),
    "does not give what was proved": lambda: rules.rewrite(TRUE, X, ONE, eq(x), []),
    "different facts": lambda: rules.cases(ge(x), assume(ge(x)), assume(gt(-x))),
    "no contradiction": lambda: rules.absurd(assume(gt(x)), eq(1)),
    "bad weight": lambda: rules.combine(ge(-x), [(-ONE, assume(ge(x)))]),
    "a bad weight": lambda: rules.combine(ge(x), [(ONE, assume(ne(x)))]),
    "an inequality only": lambda: rules.combine(eq(x), [(ONE, assume(ge(x)))]),
    "does not give the fact": lambda: rules.combine(gt(x), [(ONE, assume(ge(x)))]),
    "another product": lambda: rules.multiply(gt(y), ONE, [assume(gt(x))]),
    "not a numeral": lambda: rules.multiply(eq(x), x, []),
    "signs of the factors": lambda: rules.multiply(gt(x * y), ONE, [assume(gt(x)), assume(ge(y))]),
    "only an equation": lambda: rules.reduce(x, [(X, assume(ge(x)), theorem(ne(1)), [])]),
    "may be 0": lambda: rules.reduce(x, [(X, assume(eq(x * y)), theorem(ne(1)), [])]),
    "does not reduce": lambda: rules.reduce(x + 1, [(X, assume(eq(x)), theorem(ne(1)), [])]),
    "assumes more": lambda: rules.induction(assume(eq(n)), [], n),
    "another claim's": lambda: rules.induction(SMALLER.without(SMALLER.assumptions), [], n),
    "this rule is for Sum or Product": lambda: operators.last(binder("Integral", X, x, 0, 1)),
    "a limit may not be an integer": lambda: operators.last(binder("Sum", K, k, 0, x)),
    "cut at an integer": lambda: operators.split(SUM, n / 2),
    "for Normal, SphereCoord or Binomial": lambda: operators.unfold(SUM),
    "was not proved": lambda: operators.telescope([(ONE, SUM)], K, ZERO, n, ZERO, TRUE),
    "the bound variable is not": lambda: operators.telescope(
        [], N, ZERO, k, ZERO, rules.combine(eq(0), [(ZERO, SMALLER)])
    ),
    "not fresh": lambda: operators.telescope([(ONE, SUM)], K, ZERO, n, ZERO, assume(eq(k))),
    "is not fresh": lambda: operators.telescoping([(k, SUM)], K, ZERO, n, ZERO, "="),
    "runs over integers": lambda: operators.telescoping([], K, x, n, k, "="),
    "sum runs over integers": lambda: operators.telescoping([], K, ZERO, x, k, "="),
    "weak inequalities": lambda: operators.telescoping([(ONE, SUM)], K, ZERO, n, ZERO, "!="),
    "does not cover": lambda: operators.telescoping([(ONE, SUM)], K, -ONE, n, ZERO, "="),
    "must differ": lambda: operators.by_parts(
        [(ONE, binder("Normal", Y, bind("Normal", X, x * y)))], [X, X], [x, x], ONE
    ),
    "variable is not fresh": lambda: operators.by_parts([(x, MEAN)], [X], [ZERO], ZERO),
    "cannot be nested": lambda: operators.by_parts(
        [(ONE, binder("Integral", Y, bind("Normal", X, x), 0, 1))], [Y, X], [ZERO, ZERO], ZERO
    ),
    "a field has a sum": lambda: operators.by_parts([(ONE, MEAN)], [X], [bind("Sum", K, x * k, 0, n)], ZERO),
    "a constant has no integral": lambda: operators.by_parts([(ONE, binder("Tail", X, ONE, 0))], [X], [ZERO], ONE),
    "expected an integral": lambda: operators.by_parts([(ONE, SUM)], [K], [ZERO], ZERO),
    "wrong sort": lambda: operators.by_parts([(ONE, MEAN)], [K], [ZERO], ZERO),
    "no derivative of floor": lambda: derivative(apply("floor", x), X),
    "grow too fast": lambda: operators.by_parts([(ONE, MEAN)], [X], [power(E, x**3)], ZERO),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_rule_refuses(reason):
    with pytest.raises(Rejected, match=reason):
        REFUSED[reason]()


def test_a_hypothesis_serves_smaller_cases_only():
    assert SMALLER.assumptions == {ge(n, 1)}
    assert ge(-1) in rules.hypothesis(eq(n), [], n, []).assumptions


def test_a_sum_is_cut_and_telescoped_only_in_order():
    assert operators.split(SUM, k).assumptions == {ge(k, -1), ge(n, k)}
    assert operators.last(SUM).assumptions == {ge(n)}
    summed = operators.telescope([(ONE, SUM)], K, ONE, n, k * (k - 1) / 2, TRUE)
    assert summed == conclude(eq(as_term(SUM), n * (n + 1) / 2), [ge(n)])


@pytest.mark.parametrize(
    ("integral", "field", "demand"),
    [
        (MEAN, power(E, x * x / 2), ge(-ONE / 2)),
        (MEAN, power(x, n), ge(n)),
        (MEAN, apply("step", x), ne(x)),
        (binder("Integral", X, x, -1, 1), inverse(x), ne(x)),
        (binder("Tail", X, x, 1), power(x, y), gt(-y)),
    ],
)
def test_a_field_must_be_regular(integral, field, demand):
    inference = operators.by_parts([(ONE, integral)], [X], [field], ZERO)
    assert demand in [need.fact for need in inference.needs]
    with pytest.raises(Rejected, match="was not proved"):
        inference.given([theorem(inference.needs[0].fact)])


def test_substitution_captures_nothing():
    inner = bind("Sum", K, k * n, 0, n)
    assert body_at(atom(substitute(inner, {N: k})), x) == x * k
    assert body_at(binder("Sum", N, inner, 0, 5), k) == bind("Sum", N, n * k, 0, k)
