import tomllib
from pathlib import Path

import pytest

from hardcheck.kernel.printer import show
from hardcheck.language.latex import to_latex
from hardcheck.language.reader import read_conditions, read_definitions, read_expression, read_statement
from hardcheck.runtime.errors import InputError

FORMS = tomllib.loads((Path(__file__).parent / "forms.toml").read_text("utf-8"))


@pytest.mark.parametrize(("typed", "reading"), FORMS["readings"].items())
def test_a_form_is_read_and_its_reading_reads_back(typed, reading):
    statement = read_statement(typed)
    assert show(statement) == reading
    assert read_statement(reading) == read_statement(to_latex(statement)) == statement


@pytest.mark.parametrize(("typed", "cause"), FORMS["refusals"].items())
def test_a_refusal_names_its_cause(typed, cause):
    with pytest.raises(InputError) as raised:
        read_statement(typed)
    assert str(raised.value).split("\n")[0] == cause


def test_a_part_is_read_with_the_shapes_of_a_statement():
    bindings = read_statement("f(x) = 0 for f: R^d -> R, x in R^d, G ~ Normal(0, 1)^d").bindings
    assert show(read_expression(r"x^\top G + f(x) x_1", (), bindings=bindings)) == "dot(x, G) + f(x)*x[1]"
    conditions = read_conditions("all(0 <= x[i] < 1 for i in 1..d)", (), bindings=bindings)
    assert list(map(show, conditions)) == ["all(0 <= x[i] for i in 1..d)", "all(x[i] < 1 for i in 1..d)"]


@pytest.mark.parametrize(
    ("line", "typed", "claim"),
    [
        (r"q(v) = \|v\|^2 + v[1]", "q(2x) = 0", "norm(2*x)^2 + (2*x)[1] = 0"),
        ("m(v, n) = max(v[d] for d in 1..n)", "m(x, d) = 0", "max(x[d1] for d1 in 1..d) = 0"),
        ("norm(v) = dot(v, v)", "norm(x) = 0", "dot(x, x) = 0"),
        ("erf(t) = 2t", "erf(d) = 0", "2*d = 0"),
        (r"\Phi(t) = t^2", r"\Phi(d) = 0", "d^2 = 0"),
    ],
)
def test_a_definition_may_take_arrays_and_hide_a_new_function(line, typed, claim):
    assert show(read_statement(f"{typed} for x in R^d", read_definitions([line])).relation) == claim


@pytest.mark.parametrize(
    "text",
    [
        r"\max_{i \in [2]} " * 1000 + "1 = 1",
        r"\lim_{t \to 0} " * 1000 + "1 = 1",
        r"\|" * 5000 + "1" + r"\|" * 5000 + " = 1",
        "(" * 30 + "A" + ")^8" * 30 + " = A for A in R^(2, 2)",
    ],
    ids=lambda text: text[:8],
)
def test_the_limits_of_size_hold_for_the_new_forms(text):
    with pytest.raises(InputError, match="reaches the limit"):
        read_statement(text)
