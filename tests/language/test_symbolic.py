import pytest
import sympy as sp
from sympy import stats

from hardcheck.exact.values import value_text
from hardcheck.kernel.functions import FUNCTIONS
from hardcheck.kernel.printer import show
from hardcheck.language.reader import read_expression, read_statement
from hardcheck.language.symbolic import from_sympy, to_sympy
from hardcheck.runtime.errors import InputError

x, y = sp.symbols("x y", real=True)
n, k = sp.symbols("n k", integer=True, nonnegative=True)


def equation(left, right=0):
    return sp.Eq(left, right, evaluate=False)


@pytest.mark.parametrize(
    ("assumptions", "domain"),
    [
        ({}, "t in R"),
        ({"real": True}, "t in R"),
        ({"positive": True}, "t in (0, oo)"),
        ({"nonpositive": True}, "t in (-oo, 0]"),
        ({"nonzero": True}, "t in R, t != 0"),
        ({"zero": True}, "t in 0.., t = 0"),
        ({"integer": True}, "t in Z"),
        ({"integer": True, "negative": True}, "t in ..-1"),
        ({"odd": True, "positive": True}, "t in 1.., Mod(t, 2) = 1"),
        ({"even": True, "nonzero": True}, "t in Z, Mod(t, 2) = 0, t != 0"),
    ],
)
def test_assumptions_are_the_domain(assumptions, domain):
    assert show(from_sympy(equation(sp.Symbol("t", **assumptions)))) == f"t = 0 for {domain}"


@pytest.mark.parametrize(
    "assumption", ["prime", "composite", "rational", "irrational", "imaginary", "complex", "extended_real", "algebraic"]
)
def test_no_assumption_is_dropped(assumption):
    with pytest.raises(InputError, match="cannot be stated"):
        from_sympy(equation(sp.Symbol("t", **{assumption: True})))


@pytest.mark.parametrize(
    ("expression", "reading"),
    [
        (-3 * x / (2 * y**2), "-3*x/(2*y^2)"),
        (x - y + sp.Rational(1, 3), "x - y + 1/3"),
        (1 / sp.sqrt(x) + sp.E, "exp(1) + 1/sqrt(x)"),
        (0.1 * x, "0.1*x"),
        (sp.Mul(x, sp.Pow(x, -1, evaluate=False), evaluate=False), "x/x"),
        (sp.Sum(k * x, (k, 0, n), (n, 0, sp.oo)), "Sum(Sum(x*k, (k, 0, n)), (n, 0, oo))"),
        (sp.Integral(x, (x, 0, x)), "Integral(x1, (x1, 0, x))"),
        (sp.Derivative(sp.hermite_prob(n, x), (x, 2)), "diff(He(n, x), x, 2)"),
        (sp.Symbol("α") + sp.Symbol(r"\beta_{1}"), "beta_1 + alpha"),
        (stats.Expectation(stats.Normal("G", 1, 2) ** 2), "E((1 + 2*G)^2)"),
        (stats.Expectation(stats.Binomial("B", n, sp.S.Half)), "E(B)"),
    ],
)
def test_expressions(expression, reading):
    assert show(from_sympy(equation(expression)).relation.left) == reading


A, B = sp.MatrixSymbol("A", sp.Symbol("d"), sp.Symbol("d")), sp.MatrixSymbol("B", 2, 3)
t = sp.Symbol("t", positive=True)


@pytest.mark.parametrize(
    ("relation", "reading"),
    [
        (equation(sp.Limit(sp.sin(x) / x, x, 0), 1), "limit(sin(x)/x, x, 0, right) = 1"),
        (equation(sp.Limit(x, x, y, "+-"), y), "limit(x, x, y) = y for y in R"),
        (equation(sp.Limit(1 / n, n, sp.oo)), "limit(1/n, n, oo, Z) = 0"),
        (equation(sp.sin(x), x + sp.O(x**3)), "sin(x) = x + O(x^3) as x -> 0"),
        (equation(sp.sqrt(t), sp.O(1, t)), "sqrt(t) = O(1) as t -> 0+"),
        (equation(sp.harmonic(n), sp.O(n, (n, sp.oo))), "harmonic(n) = O(n) as n -> oo in Z"),
        ((x**2 >= x - 1) & (x**2 < y), "x - 1 <= x^2 < y for x in R, y in R"),
        (equation(sp.Trace(A.T * A.I)), "trace(transpose(A)*inverse(A)) = 0 for d in 1.., A in R^(d, d)"),
        (equation(B[0, 2]), "B[1, 3] = 0 for B in R^(2, 3)"),
        (equation(A**2, 2 * sp.Identity(A.rows)), "A*A = 2*eye(d) for d in 1.., A in R^(d, d)"),
        (equation(sp.Function("f", positive=True)(x)), "f(x) = 0 for x in R, f: R -> (0, oo)"),
        (equation(sp.Sum(sp.IndexedBase("a")[k], (k, 0, n))), "Sum(a(k), (k, 0, n)) = 0 for n in 0.., a: Z -> R"),
        (equation(stats.Variance(stats.Poisson("X", 2))), "E(X^2) - E(X)^2 = 0 for X ~ Poisson(2)"),
        (equation(stats.Probability(stats.Uniform("U", 0, 2) > 1)), "E(indicator(U > 1)) = 0 for U ~ Uniform(0, 2)"),
        (equation(stats.Expectation(stats.Rademacher("s"))), "E(s) = 0 for s ~ Rademacher"),
        (equation(stats.Expectation(stats.Bernoulli("b", sp.S.Half))), "E(b) = 0 for b ~ Binomial(1, 1/2)"),
    ],
)
def test_limits_chains_matrices_functions_and_laws(relation, reading):
    assert show(from_sympy(relation)) == reading
    assert read_statement(reading) == from_sympy(relation)


@pytest.mark.parametrize(
    ("relation", "cause"),
    [
        (True, "collapsed to True"),
        (sp.Eq(x, x), "collapsed to True"),
        (x**2 < 0, "collapsed to False"),
        (x + 1, "one SymPy relation"),
        ((x > 0) & (y > 0), "one SymPy relation"),
        (equation(sp.Function("sin")(x)), "nothing for"),
        (equation(sp.harmonic(n, 2)), "nothing for"),
        (equation(stats.Variance(x)), "nothing is random"),
        (equation(sp.Limit(sp.log(x), x, -1)), "outside its domain"),
        (equation(sp.Determinant(A)), "nothing for"),
        (equation(sp.I * x), "nothing for"),
        (equation(sp.Integral(x, x)), "both limits"),
        (equation(sp.factorial(sp.Symbol("m"))), "integer=True"),
        (equation(x + sp.Symbol("x")), "two different symbols"),
        (equation(sp.Symbol("a b")), "cannot name a variable"),
    ],
)
def test_what_cannot_be_stated_is_refused(relation, cause):
    with pytest.raises(InputError, match=cause):
        from_sympy(relation)


SAMPLES = {1: "3", 2: "3, 4", 3: "2, 3, 5", 4: "2, 1, 3, 1/2"}
OWN_SAMPLES = {"asin": "1/3", "acos": "-1/2", "stirling1": "6, 3", "stirling2": "6, 3", "bernoulli": "1"}


@pytest.mark.parametrize("name", sorted(FUNCTIONS.keys() - {"pi", "oo", "E", "diff", "indicator"}))
def test_sympy_and_the_evaluator_agree_on_every_function(name):
    expression = read_expression(f"{name}({OWN_SAMPLES.get(name) or SAMPLES[FUNCTIONS[name][0]]})")
    ours = to_sympy(read_expression(value_text(expression)))
    assert abs(sp.N(to_sympy(expression).doit() - ours)) < 1e-12


def test_bindings_become_assumptions_and_laws():
    statement = read_statement(
        "E(G^2) + indicator(t > 0) = Sum(diff(k*t, t), (k, 1, 1)) + 1 for t in (0, 1), G ~ N(0, 1)"
    )
    assert [side.doit() for side in to_sympy(statement.relation, statement.bindings).args] == [2, 2]
