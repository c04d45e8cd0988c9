"""Trees, terms and files that no reader writes, each of which only one guard of the kernel stops."""

import json
from fractions import Fraction

import pytest

from hardcheck.kernel import replay as entrance
from hardcheck.kernel import tree
from hardcheck.kernel.__main__ import main
from hardcheck.kernel.algebra.polynomial import ONE, ZERO, as_term
from hardcheck.kernel.algebra.terms import apply, bind, only_atom, power, variable
from hardcheck.kernel.evidence import PastLimit, Rejected, envelope
from hardcheck.kernel.identity import operators
from hardcheck.kernel.identity.decay import decay
from hardcheck.kernel.identity.measures import measure
from hardcheck.kernel.identity.scope import Scope
from hardcheck.kernel.identity.translate import at_witness, translate
from hardcheck.kernel.learning.data import read_data
from hardcheck.kernel.numbers import intervals
from hardcheck.kernel.point import evaluation
from hardcheck.kernel.reduction.meaning import Block, Structure
from hardcheck.kernel.reduction.syntax import describe
from hardcheck.kernel.treejson import decode
from hardcheck.language.reader import read_statement
from hardcheck.prover.encoding import encode

K, X, Y = variable("integer", "k"), variable("real", "x"), variable("real", "y")
k, x, y = map(as_term, (K, X, Y))
NUMERAL = tree.Num(Fraction(1))
FUNCTIONS = Structure({"S": [Block([[k, k]])]}, {})

ONE_, TWO, OO = ["num", "1"], ["num", "2"], ["oo"]
A, F, N, T, V = (["var", name] for name in "Afntv")
REALS = ["reals", "", None, None, False, False]
LINE, TRUE, GROWS = [REALS], ["=", ONE_, ONE_], ["t", OO, 0, False]
DOMAIN = [["reals", "n", None, None, False, False], ["in", "v", [REALS, TWO]], ["in", "A", [REALS, TWO, ONE_]]]
DOMAIN.append(["map", "f", LINE, LINE])


def claiming(relation, **more):
    return {"relation": relation, "bindings": DOMAIN, **more}


def about(expression):
    return claiming(["=", expression, expression])


def binding(*bindings):
    return {"relation": TRUE, "bindings": [*DOMAIN, *bindings]}


ILLEGAL = [
    ("needs a relation", claiming(["=", ONE_])),
    ("do not join", claiming(["<", ONE_, TWO], rest=[["<", ONE_, TWO]])),
    ("cannot be a chain", claiming(["=", T, ["O", T]], rest=[["=", ["O", T], ONE_]], **{"as": GROWS})),
    ("must end with O", claiming(["=", T, ["sin", T]], **{"as": GROWS})),
    ("write f = g", claiming(["<=", T, ["Theta", T]], **{"as": GROWS})),
    ("write f = g", claiming([">=", T, ["O", T]], **{"as": GROWS})),
    ("may only end a claim", about(["O", N])),
    ("malformed limit", about(["limit", T, ["t", OO, 2, False]])),
    ("a side needs a finite point", about(["limit", T, ["t", OO, 1, False]])),
    ("a side needs a finite point", about(["limit", T, ["t", ONE_, 0, True]])),
    ("begins with a variable", about(["for", "max", ONE_, TRUE])),
    ("may only follow", about(["for", "max", T, ["integers", "t", ONE_, TWO], ["random", "s", "Rademacher"]])),
    ("may only follow", about(["indicator", ["differentiable", F]])),
    ("where a number is needed", about(["Sum", ONE_, "t", ONE_, V])),
    ("shapes do not fit", about(["mul", A, V])),
    ("needs an argument", about(F)),
    ("needs the name of a function", about(["apply", N, N])),
    ("takes a number", about(["apply", F, V])),
    ("grad has a value only", about(["grad", F, N])),
    ("a vector needs a length", binding(["in", "u", LINE])),
    ("a function needs an argument", binding(["map", "g", LINE])),
    ("malformed set", binding(["in", "u", [TRUE, TWO]])),
    ("malformed set", binding(["in", "u", [None, TWO, TWO]])),
    ("no arrays of more axes", binding(["in", "u", [REALS, TWO, TWO, TWO]])),
    ("neither a whole numeral", binding(["in", "u", [REALS, N]])),
    ("does not apply", binding(["map", "g", [["integers", "", None, None]], LINE], ["convex", ["var", "g"]])),
    (
        "does not apply",
        binding(["map", "g", [["reals", "", ONE_, TWO, True, True]], LINE], ["smooth", ["var", "g"], N]),
    ),
]


@pytest.mark.parametrize(("reason", "content"), ILLEGAL)
def test_an_illegal_tree_is_no_statement(reason, content):
    assert decode(binding())
    with pytest.raises(Rejected, match=reason):
        decode(content)


def refuted_at_a_point(text, precision=64):
    content = {"statement": encode(read_statement(text)), "verdict": "refuted", "precision": precision, "point": {}}
    return entrance.replay(envelope("point", **content))


def matrix(*lines, denominator=1):
    return read_data({"dimension": 2, "matrix": lines, "denominator": denominator, "labels": [1] * len(lines)})


def doubled_inside():
    mean = bind("Normal", X, 2 * bind("Normal", Y, ONE))
    return operators.by_parts([(ONE, only_atom(mean))], [X, Y], [ZERO, ZERO], ONE)


REFUSED = [
    ("cannot bound this at infinity", lambda: list(decay(power(power(2, -k) + k * power(3, -k), -2), K, 1))),
    ("cannot bound factorial2", lambda: list(decay(power(2, -k) * apply("factorial2", k), K, 1))),
    ("cannot bound pow", lambda: list(decay(power(2, -k) * power(k, k), K, 1))),
    ("linear exponent", lambda: list(decay(power(2, k * k) * power(3, -k), K, 1))),
    ("expected an integral", lambda: measure("Sum", K, (ZERO, ONE))),
    ("expected an integral", doubled_inside),
    ("unknown way", lambda: translate(read_statement("1 = 1"), ["faith"])),
    ("the range is empty", lambda: at_witness(read_statement("max(i for i in 2..1) = 0"), {}, True)),
    ("too many cases", lambda: at_witness(read_statement("E(s[1]) = 1 for s ~ Rademacher^13"), {}, True)),
    # Only a tree that was not validated gets this far.
    ("bound inside an expression", lambda: Scope()._past(tree.Random("s", "Rademacher", ()), variable)),
    ("expected a condition", lambda: Scope().condition(NUMERAL)),
    ("expected a vector", lambda: Scope().value(tree.Call("norm", (NUMERAL, tree.INFINITY)))),
    ("no meaning for this use", lambda: Scope().value(tree.Call("trace", (NUMERAL,)))),
    ("cannot follow this: rgamma", lambda: evaluation.Scope(64)._term(apply("rgamma", ONE / 3), {})),
    # Points
    ("cannot follow this: a limit", lambda: refuted_at_a_point("limit(t, t, 1) = 1")),
    ("cannot follow this: this law", lambda: refuted_at_a_point("E(G^2) = 2 for G ~ Normal(0, variance=2)")),
    ("too low to tell a floor", lambda: refuted_at_a_point("Sum(1, (k, 1, exp(log(2)))) = 0")),
    ("a count is too large", lambda: refuted_at_a_point("bell(1501) = 0")),
    ("a number is too large", lambda: refuted_at_a_point("exp(10^6) = 0")),
    ("too low for gamma", lambda: intervals.gamma(intervals.exact(Fraction(3, 2)), 64)),
    # Problems and data
    (
        "malformed table",
        lambda: describe({"name": "P", "sets": [], "given": {"a": ["int", [None]]}, "witness": {}}, "bool"),
    ),
    ("functions cannot be compared", lambda: FUNCTIONS.value(["some", "f", "S", ["some", "g", "S", ["==", "f", "g"]]])),
    ("at most 10 million", lambda: entrance.replay(envelope("unsatisfiable", vertices=10**8, colors=2))),
    ("positive denominator", lambda: matrix("1 2", denominator=-1)),
    ("one cell for each column", lambda: matrix("1 2", "1")),
]


@pytest.mark.parametrize(("reason", "forged"), REFUSED, ids=[each[0] for each in REFUSED])
def test_a_guard_refuses(reason, forged):
    with pytest.raises(Rejected, match=reason):
        forged()


def test_a_file_that_is_missing_or_too_long_is_not_judged(tmp_path, monkeypatch):
    with pytest.raises(entrance.Unreadable):
        entrance.load(tmp_path / "long.json")
    (tmp_path / "long.json").write_text("[1, 2]")
    monkeypatch.setattr(entrance, "MAX_BYTES", 6)
    with pytest.raises(PastLimit):
        entrance.load(tmp_path / "long.json")


def test_running_out_of_memory_is_a_refusal():
    with pytest.raises(PastLimit, match="memory"), entrance.rejecting_malformed():
        raise MemoryError


def test_a_reason_cannot_pass_for_a_verdict(tmp_path, capsys):
    (tmp_path / "forged.json").write_text(json.dumps(envelope("point", statement=about(["\rvalid\ud800"]))))
    assert main([str(tmp_path / "forged.json")]) == 1
    assert capsys.readouterr().out == "invalid: unknown function \\rvalid\\ud800\n"
