import contextlib
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from hardcheck.kernel.functions import FUNCTIONS
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import BINDERS, LAWS
from hardcheck.language.reader import read_entry, read_expression, read_relation, read_statement
from hardcheck.language.vocabulary import FORMS, HELP
from hardcheck.runtime.errors import InputError

HERE = Path(__file__).parent
CORPUS = tomllib.loads((HERE.parent / "corpus" / "spellings.toml").read_text("utf-8"))["spelling"]
MORE = tomllib.loads((HERE / "spellings.toml").read_text("utf-8"))


def message(text, read=read_statement, **options):
    with pytest.raises(InputError) as raised:
        read(text, **options)
    return str(raised.value)


@pytest.mark.parametrize("entry", [entry for entry in CORPUS if "means" in entry], ids=lambda entry: entry["means"])
def test_the_corpus_is_read_as_it_is_meant(entry):
    # The reader never rearranges, and the corpus writes one half-times-a-sum as a quotient.
    reading = show(read_statement(entry["typed"])).replace("1/2*(1 + s)", "(1 + s)/2")
    assert reading == show(read_statement(entry["means"]))


@pytest.mark.parametrize("entry", [entry for entry in CORPUS if "error" in entry], ids=lambda entry: entry["typed"])
def test_ambiguous_input_is_refused_with_its_place_and_both_readings(entry):
    cause = message(entry["typed"]).split("\n")[0]
    asked = re.search(r"(Name|Point at) .*", entry["error"])[0]
    assert all(quoted in cause for quoted in re.findall(r"`(.*?)`", asked))
    assert "` or `" in cause


@pytest.mark.parametrize(("typed", "reading"), MORE["readings"].items())
def test_other_spellings(typed, reading):
    assert show(read_statement(typed)) == reading


@pytest.mark.parametrize(("typed", "cause"), MORE["refusals"].items())
def test_other_refusals(typed, cause):
    assert message(typed).split("\n")[0] == cause


@pytest.mark.parametrize("extra", [" + 777", "^{777}", "_{777}", ", 777"])
def test_nothing_is_dropped_unread(extra):
    for typed in (entry["typed"] for entry in CORPUS if "means" in entry and "label" not in entry["typed"]):
        for token in re.finditer(r"\\[A-Za-z]+|\\.|[A-Za-z]+|\S|$", typed):
            with contextlib.suppress(InputError):
                assert "77" in show(read_statement(typed[: token.start()] + extra + typed[token.start() :]))


@pytest.mark.parametrize(
    ("typed", "bracketed"),
    [
        ("-x^2", "-(x^2)"),
        ("2^3^x", "2^(3^x)"),
        ("2**-x*3", "(2^(-x))*3"),
        ("x/2*3", "(x/2)*3"),
        ("x/2/3", "(x/2)/3"),
        ("-x!^2", "-((x!)^2)"),
        ("sin(x)^2", "(sin(x))^2"),
        ("x - x % 2", "x - Mod(x, 2)"),
    ],
)
def test_precedence(typed, bracketed):
    assert read_expression(typed) == read_expression(bracketed)


def test_a_message_has_a_caret_under_the_place():
    assert message("x = 1 +\n\tsinn(x) for x in R") == (
        "line 2, column 2: unknown function `sinn`; did you mean `sin`?\n   sinn(x) for x in R\n   ^^^^"
    )


def test_a_message_about_a_long_line_shows_only_the_place():
    _, excerpt, caret = message("x + " * 1000 + "@" + " + x" * 1000).split("\n")
    assert len(excerpt) < 120
    assert excerpt[caret.index("^")] == "@"


@pytest.mark.parametrize("text", ["", " \n", "$$", "\\quad % only a comment", None, "x = \x1b[2J", "\frac12 = 1"])
def test_what_is_not_a_statement_is_bad_input(text):
    assert "\x1b" not in message(text)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("1 = 1" + " " * 100_000, "100,000 characters"),
        ("(" * 200 + "1" + ")" * 200 + " = 1", "200 deep"),
        ("-" * 5000 + "1 = 1", "200 deep"),
        ("2^" * 5000 + "1 = 1", "200 deep"),
        ("2/" * 5000 + "1 = 1", "200 deep"),
        ("sin " * 5000 + "1 = 1", "200 deep"),
        ("|" * 5000 + "1" + "|" * 5000 + " = 1", "200 deep"),
        (r"\sum_{k=0}^1 " * 1000 + "1 = 1", "200 deep"),
        (r"\int_0^1 " * 1000 + " dx" * 1000 + " = 1", "200 deep"),
        ("Sum(1" + ", (k, 0, 1)" * 1000 + ") = 1", "200 deep"),
        ("9" * 10_000 + " = 1", "10,000 digits"),
        ("1e999999999 = 1", "10,000 digits"),
        ("cosh(" * 40 + "1" + ")" * 40 + " = 1", "200,000 symbols"),
    ],
    ids=lambda value: value[:16],
)
def test_a_limit_is_named(text, limit):
    assert limit in message(text)


def test_the_deepest_statements_are_read_under_the_default_recursion_limit():
    script = r"""
from hardcheck.kernel.printer import show
from hardcheck.language.latex import to_latex
from hardcheck.language.reader import read_statement
for left, right in [("sin(", ")"), ("2^", ""), (r"\frac{1}{", "}"), (r"\sum_{k=0}^1 ", ""), ("|", "|")]:
    statement = read_statement(left * 198 + "9" * 9999 + right * 198 + " = 1")
    assert read_statement(show(statement)) == read_statement(to_latex(statement)) == statement
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_variables_of_an_expression_decide_what_is_a_product():
    assert show(read_expression("z1z2 + gamma(z1 + 1)", ["z1", "z2", "gamma"])) == "z1*z2 + gamma*(z1 + 1)"
    assert show(read_expression("z1*z2 + gamma(z1 + 1)")) == "z1*z2 + gamma(z1 + 1)"
    assert show(read_relation("2n <= n²", ["n"])) == "2*n <= n^2"
    assert "`y` is not bound: the variables here are x" in message("x + y", read_expression, variables=["x"])
    assert "unknown function `g`" in message("g(x)", read_expression)
    assert "unexpected `=`" in message("x = 1", read_expression)


def test_an_entry_with_no_relation_asks_for_a_value():
    question = read_entry("E[B^k] for k = 2, d = k + 1, B ~ Binomial(d, 1/2)")
    assert [show(question.expression), *map(show, question.laws)] == ["E(B^2)", "B ~ Binomial(2 + 1, 1/2)"]
    assert "add a relation" in message("x^2 for x in R", read_entry)


def test_every_function_and_law_has_help():
    assert HELP.keys() == {*FUNCTIONS, *BINDERS, *LAWS, *FORMS}


def test_short_spellings_of_long_numerals_count_at_their_length():
    assert "200,000" in message("+".join(["1e-9990"] * 5000) + " > 0")
