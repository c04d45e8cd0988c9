"""Scripts help the search, and cannot make it prove what is false."""

import pytest

from hardcheck import InputError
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
