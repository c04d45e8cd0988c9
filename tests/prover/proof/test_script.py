"""Scripts help the search, and cannot make it prove what is false."""

import pytest

from hardcheck import InputError, verify
from hardcheck.prover.proof.search import parse_script

SQUARES = "Sum(2*k + 1, (k, 0, n)) = (n + 1)^2 for n in 0.."
SHIFT = {"shift": "E(He(n, x + H)) = x^n for n in 0.., x in R, H ~ Normal(0, 1)"}


@pytest.mark.parametrize(
    ("text", "script", "line"),
    [
        (SQUARES, "telescope k: k^2", "G(k) = k^2"),
        (SQUARES, "telescope k: -k^2  # either sign", "G(k) = k^2"),
        (SQUARES, "\n  Induction n: 1;\n      -1\n", "D(n) - D(n - 1) = 0"),
        (SQUARES, "induction n", "Induction on n"),
        (SQUARES, "cases n >= 7", "Split by whether n >= 7"),
        ("He(n, 1) = (-1)^n*He(n, -1) for n in 0..", "expand", "Compare the sums"),
        (
            "Sum(1/k^2, (k, 1, n)) < 2 for n in 1..",
            "have Sum(1/k^2, (k, 1, n)) <= 2 - 1/n\n    induction n",
            "Show that Sum(1/k^2, (k, 1, n)) <= 2 - 1/n",
        ),
    ],
)
def test_each_directive(attempt, text, script, line):
    assert any(line in each for each in attempt(text, script).outline)


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("E(He(2*m, y + G)) >= 0 for m in 0.., y in [0, 1], G ~ Normal(0, 1)", "use shift with n = 2*m; x = y"),
        ("E(G*He(n, G + H)) = E(G^(n+1)) for n in 0.., G ~ Normal(0, 1), H ~ Normal(0, 1)", "use shift with x = G"),
    ],
)
def test_an_earlier_claim_is_proved_again_inside_the_certificate(attempt, text, script):
    assert attempt(text, script, SHIFT).outline[-1].endswith("proved again in the certificate: shift.")


@pytest.mark.parametrize("script", ["have n = n + 1", "use wrong", "telescope k: k", "induction n: 1; -1"])
def test_a_script_proves_nothing_false(attempt, script):
    text = "Sum(2*k + 1, (k, 0, n)) = n^2 for n in 0.."
    assert attempt(text, script, {"wrong": text}).certificate is None


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("by magic", "line 1: unknown directive 'by'"),
        ("expand\n\ninduction", "line 3: expected induction n"),
        ("telescope k", "expected telescope k: EXPRESSION"),
        ("use shift with n", "expected use NAME"),
    ],
)
def test_a_malformed_script(script, message):
    with pytest.raises(InputError, match=message):
        parse_script(script)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("induction m", "m is not an integer variable"),
        ("have n +", "line 1: "),
        ("cases y > 0", "y is not bound"),
        ("use nothing", "no earlier claim named 'nothing'"),
        ("use shift with z = 1", "shift has no variable z"),
        ("use shift", "x is not bound"),
        ("use shift with n = n/2; x = 0", "sort of its variable, integer"),
    ],
)
def test_a_script_that_does_not_fit_its_statement(attempt, script, message):
    with pytest.raises(InputError, match=message):
        attempt(SQUARES, script, SHIFT)


def test_an_induction_may_move_other_variables(attempt):
    text = "diff(He(n, x), x, m) = ff(n, m)*He(n - m, x) for n in 0.., m in 0..n, x in R"
    assert "Induction on m" in attempt(text, "induction m with n = n - 1").outline[0]
    with pytest.raises(InputError, match="n plus a whole number"):
        attempt(text, "induction m with n = 2*n")


def test_lines_beneath_an_induction_are_its_step(attempt):
    text = "Sum(1/k^2, (k, 1, n)) <= 2 - 1/n for n in 1.."
    script = "induction n\n    have Sum(1/k^2, (k, 1, n)) = Sum(1/k^2, (k, 1, n - 1)) + 1/n^2"
    assert attempt(text, script).outline[0] == "Induction on n."
    assert not attempt(text.replace("<= 2", "<= 3/2"), script).certificate
    with pytest.raises(InputError, match="a least value of n"):
        attempt("n^2 >= 0 for n in Z", "induction n\n    expand")


SEQUENCE = "a(T) <= a(0) for T in 0.., a: Z -> R, all(a(t + 1) <= a(t) for t in 0..T - 1)"
SPREAD = "norm(x - y)^2 <= 4*r^2 for d in 1.., x in R^d, y in R^d, r in R, norm(x) <= r, norm(y) <= r"


@pytest.mark.parametrize(
    ("text", "script"),
    [
        (SPREAD, "have norm(x - y) <= norm(x) + norm(y) <= 2*r"),
        (SPREAD, "let v[i] = x[i] - y[i] for i in 1..d\nhave v + y = x"),
        (SPREAD, "have two: dot(u, v) <= norm(u)*norm(v) for u in R^d, v in R^d\nuse two with v = -y; u = x"),
        (SPREAD, "obtain norm(x) = s for s in [0, r]\n    take s = norm(x)"),
        (SPREAD, "suppose r > 0\n    have x = 0"),
        (SEQUENCE, "induction T\nuse induction\nuse all(a(t + 1) <= a(t) for t in 0..T - 1) with t = T - 1"),
        ("f(0) <= 1 for f: R -> R, any(f(0) <= t for t in [0, 1])", "obtain t in R"),
        ("f(1) <= f(0)/2 + f(2)/2 for f: R -> R, convex(f)", "use convex(f) with x = 0; y = 2; t = 1/2"),
        (
            "x[1]^4 <= Sum(x[i]^4, (i, 1, d)) for d in 1.., x in R^d",
            "let g(k) = x[k]^4 for k in Z\nuse term-below-sum with a = g; m = 1; lo = 1; hi = d",
        ),
    ],
)
def test_each_directive_with_objects(attempt, text, script):
    assert attempt(text, script).certificate


@pytest.mark.parametrize(
    "script",
    [
        "induction T\nuse induction with T = T",
        "obtain a(T) >= a(0) for s in R",
        "have a(t) >= a(0) for t in 0..T",
        "use all(a(t) >= a(0) for t in 0..T) with t = T",
    ],
)
def test_a_script_proves_nothing_false_of_a_sequence(attempt, script):
    found = attempt(SEQUENCE.replace("a(T) <=", "a(T) >="), script, seconds=0.5)
    assert found.certificate is None and "of the script needs" in found.reason


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("have x <= y", "line 1: .*vector"),
        ("let x = y", "x is bound twice"),
        ("let v[i] = x[i]", "give each index or argument its range"),
        ("use induction", "no induction here"),
        ("take s = 1", "does not ask for such a value"),
        ("obtain s in R", "no fact here says"),
        ("have one: r >= 0\nuse one with r = 1", "line 2: one does not say something of all"),
        ("use squares-vanish with a = r; m = 1; lo = 1; hi = d", "a vector, a matrix or a function"),
    ],
)
def test_a_script_that_does_not_fit_its_objects(attempt, script, message):
    with pytest.raises(InputError, match=message):
        attempt(SPREAD, script)


def test_a_script_knows_the_definitions_of_its_file(tmp_path):
    path = tmp_path / "claims.toml"
    claim = 'name = "a"\nstatement = "sq(x) + 1 > 0 for x in R"\nproof = "have sq(x) >= 0"'
    path.write_text(f'let = ["sq(t) = t^2"]\n[[claim]]\n{claim}')
    assert [claim.verdict for claim in verify(path).claims] == ["proved"]
