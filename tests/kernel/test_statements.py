"""The tree's JSON form, its printer, and which trees are legal."""

from fractions import Fraction

import pytest

from hardcheck.kernel.evidence import PastLimit, Rejected, integer, number_text, rational
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import Binder, Call, Num, Relation, Statement, Var, free_variables
from hardcheck.kernel.treejson import decode
from hardcheck.kernel.wellformed import validate
from hardcheck.prover.encoding import encode

X, N, G, K = (["var", name] for name in "xnGk")
ZERO, ONE, TWO = (["num", digit] for digit in "012")
OO = ["oo"]
BINDINGS = [
    ["integers", "n", ZERO, None],
    ["reals", "x", None, None, False, False],
    ["random", "G", "Normal", ZERO, ONE],
]


def about(expression, *bindings):
    return {"relation": ["=", expression, ZERO], "bindings": [*BINDINGS, *bindings]}


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (["add", X, ["neg", ["add", N, ONE]]], "x - (n + 1)"),
        (["add", ["add", X, N], ONE], "(x + n) + 1"),
        (["neg", ["pow", X, TWO]], "-x^2"),
        (["pow", ["neg", X], TWO], "(-x)^2"),
        (["pow", ["pow", X, N], TWO], "(x^n)^2"),
        (["pow", X, ["neg", N]], "x^(-n)"),
        (["div", ONE, ["mul", TWO, N]], "1/(2*n)"),
        (["mul", ["div", ONE, TWO], N], "1/2*n"),
        (["div", X, ["div", N, TWO]], "x/(n/2)"),
        (["mul", X, ["neg", N]], "x*(-n)"),
        (["num", "100"], "100"),
        (["num", "0.0625"], "0.0625"),
        (["Sum", ["pow", X, K], "k", ZERO, OO], "Sum(x^k, (k, 0, oo))"),
        (["E", ["indicator", [">", G, ["pi"]]]], "E(indicator(G > pi))"),
    ],
)
def test_printing_brackets_what_needs_it_and_json_round_trips(expression, text):
    statement = decode(about(expression))
    assert show(statement) == f"{text} = 0 for n in 0.., x in R, G ~ Normal(0, 1)"
    assert encode(statement) == about(expression)


def test_every_kind_of_binding_prints():
    extra = [
        ["integers", "a", None, None],
        ["integers", "b", None, ZERO],
        ["reals", "c", ZERO, ONE, True, False],
        ["reals", "d", None, ZERO, False, True],
        ["one-of", "e", ONE, TWO],
        ["!=", X, ONE],
    ]
    statement = decode(about(X, *extra))
    assert show(statement).endswith("a in Z, b in ..0, c in [0, 1), d in (-oo, 0], e in {1, 2}, x != 1")
    assert decode(encode(statement)) == statement


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (about(["var", "y"]), "not bound"),
        (about(G), "outside E"),
        (about(X, ["reals", "y", G, None, False, False]), "outside E"),
        (about(X, ["reals", "x", None, None, False, False]), "bound twice"),
        (about(["Sum", N, "n", ZERO, ONE]), "bound twice"),
        (about(["Sum", K, "k", ZERO, K]), "not bound"),
        (about(X, ["integers", "y = 0 for y", None, None]), "cannot name"),
        (about(X, ["integers", "for", None, None]), "cannot name"),
        (about(["pi"], ["integers", "pi", None, None]), "both as a variable"),
        (about(["Sum", ONE, "Sum", ZERO, ONE]), "both as a variable"),
        (about(["zeta", X]), "unknown function"),
        (about(["sin", X, X]), "number of arguments"),
        (about(["add", X]), "number of arguments"),
        (about(OO), "oo is only"),
        (about(["Sum", K, "k", OO, OO]), "oo is only"),
        (about(["sin", ["<", X, X]]), "no value"),
        (about(["indicator", X]), "expected a relation"),
        (about(X, ["=>", X, X]), "expected a relation"),
        (about(["diff", X, N]), "real variable"),
        (about(["diff", X, TWO]), "real variable"),
        (about(["num", "1/3"]), "numeral"),
        (about(["num", "-1"]), "numeral"),
        (about(X, ["reals", "y", None, None, True, False]), "closed at -oo"),
        (about(X, ["reals", "y", None, None, False, True]), "closed at oo"),
        (about(X, ["one-of", "y"]), "empty"),
        (about(X, ["random", "H", "Cauchy", ONE]), "no law"),
        (about(X, ["reals", "oo", None, None, False, False]), "cannot name a variable"),
        (about(X, ["var", "x"]), "malformed binding"),
        (about("x"), "malformed expression"),
        ("x = 0", "needs a relation"),
    ],
)
def test_illegal_statements_are_rejected(data, cause):
    with pytest.raises(Rejected, match=cause):
        decode(data)


def test_an_unknown_binder_is_rejected():
    one = Num(Fraction(1))
    with pytest.raises(Rejected, match="unknown operator"):
        validate(Statement(Relation("=", Binder("Limit", one, "k", one, one), one)))


def test_nesting_is_limited_in_json_and_in_trees():
    data, tree = X, Call("pi")
    for _ in range(5000):
        data, tree = ["neg", data], Call("neg", (tree,))
    with pytest.raises(PastLimit):
        decode(about(data))
    with pytest.raises(PastLimit):
        validate(Statement(Relation("=", tree, tree)))


def test_a_binder_binds_its_variable_in_the_body_only():
    assert free_variables(Binder("Sum", Call("add", (Var("k"), Var("x"))), "k", Var("m"), Var("n"))) == {"x", "m", "n"}


@pytest.mark.parametrize(
    ("text", "value"),
    [("0.1", Fraction(1, 10)), ("-3/2", Fraction(-3, 2)), ("1e-3", Fraction(1, 1000)), ("+.5", Fraction(1, 2)), (7, 7)],
)
def test_numbers_are_exact(text, value):
    assert rational(text) == value


@pytest.mark.parametrize("text", [0.5, True, None, "", ".", "nan", "inf", "1/0", "1_0", "١", " 1", "1/-2"])
def test_other_values_are_not_numbers(text):
    with pytest.raises(Rejected):
        rational(text)


@pytest.mark.parametrize("text", ["1e999999999", "1e-999999999", "9" * 10_000, "1/" + "9" * 10_000, "1e" + "9" * 5000])
def test_huge_numbers_are_past_the_limit(text):
    with pytest.raises(PastLimit):
        rational(text)


def test_numbers_within_the_limit_survive_as_text():
    text = "-" + "7" * 9000 + "/2"
    assert number_text(rational(text)) == text


@pytest.mark.parametrize("value", [True, "1", 1.0])
def test_only_integers_are_integers(value):
    with pytest.raises(Rejected):
        integer(value)
