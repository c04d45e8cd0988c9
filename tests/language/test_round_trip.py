"""Printing a statement and reading it back gives the same tree; no text makes the reader fail in another way."""

import random
import re
import tomllib
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.functions import FUNCTIONS
from hardcheck.kernel.printer import show
from hardcheck.kernel.tree import (
    BINDERS,
    INFINITY,
    LAWS,
    MINUS_INFINITY,
    OPERATORS,
    RELATIONS,
    Binder,
    Call,
    Integers,
    Num,
    OneOf,
    Random,
    Reals,
    Relation,
    Statement,
    Var,
)
from hardcheck.kernel.wellformed import validate
from hardcheck.language.latex import to_latex
from hardcheck.language.reader import read_definition, read_entry, read_expression, read_statement
from hardcheck.runtime.errors import InputError

CORPUS = Path(__file__).parents[1] / "corpus"
# Most of these also mean something else.
NAMES = "a d e i k l n p x y C E F H I L N P Q R T Z dx xy He pi ln sum gamma Gamma lambda delta varphi x1 x_1 T_m my_x"
# Some legal trees are what nobody means, such as E of a fixed number, `x^1/2` or `n in 0.5..`, and are refused.
NEVER_MEANT = r"is random|not vary|\^1/.* is ambiguous|is not an integer|constant unless|known sequence|a size is"
NUMERALS = [Num(Fraction(text)) for text in ("0", "1", "1", "2", "12", "0.5", "10.25")]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def fresh(self, scope):
        return self.random.choice([name for name in NAMES.split() if name not in scope])

    def expression(self, scope, depth, averaged=False):
        choose, roll = self.random.choice, self.random.random()
        usable = [Var(name) for name, sort in scope.items() if averaged or sort != "random"]
        if depth <= 0 or roll < 0.1:
            return choose(choose([usable or NUMERALS, usable or NUMERALS, NUMERALS]))
        if roll < 0.22:
            name, kind = self.fresh(scope), choose(BINDERS)
            body = self.expression(scope | {name: "real" if kind == "Integral" else "integer"}, depth - 1, averaged)
            ends = [choose([end, *self.several(scope, depth - 2, averaged, 2)]) for end in (MINUS_INFINITY, INFINITY)]
            return Binder(kind, body, name, *ends)
        function = choose([*OPERATORS, "mul"] if roll < 0.7 else [name for name in FUNCTIONS if name != "oo"])
        if function == "indicator":
            return Call(function, (self.relation(scope, depth - 1, averaged),))
        least, most = (OPERATORS | FUNCTIONS)[function]
        args = list(self.several(scope, depth - 1, averaged or function == "E", self.random.randint(least, most or 3)))
        if function == "diff":
            args[1] = choose([Var(name) for name, sort in scope.items() if sort == "real"] or NUMERALS)
        return Call(function, tuple(args))

    def several(self, scope, depth, averaged, count):
        return tuple(self.expression(scope, depth, averaged) for _ in range(count))

    def relation(self, scope, depth, averaged=False):
        return Relation(self.random.choice(RELATIONS), *self.several(scope, depth, averaged, 2))

    def statement(self):
        choose, scope, bindings = self.random.choice, {}, []
        for _ in range(self.random.randrange(6)):
            name, depth, law = self.fresh(scope), choose([0, 0, 1, 2]), choose(sorted(LAWS.keys() - {"Bernoulli"}))
            lower, upper = (choose([None, end]) for end in self.several(scope, depth, False, 2))
            closed = [end is not None and choose([True, False]) for end in (lower, upper)]
            parameters = self.several(scope, depth, False, LAWS[law])
            binding, sort = choose(
                [
                    (Integers(name, lower, upper), "integer"),
                    (Reals(name, lower, upper, *closed), "real"),
                    (OneOf(name, self.several(scope, depth, False, choose([1, 2, 3]))), "real"),
                    (Random(name, law, (parameters[0], NUMERALS[1]) if law == "Normal" else parameters), "random"),
                    (self.relation(scope, depth), None),
                ]
            )
            bindings.append(binding)
            scope |= {name: sort} if sort else {}
        return Statement(self.relation(scope, self.random.randrange(5)), tuple(bindings))


def legal_statements(seeds):
    for seed in seeds:
        statement = Generator(seed).statement()
        try:
            validate(statement)
        except Rejected:
            continue
        yield statement


def corpus_statements():
    for name in ("classical", "learning-theory", "traps", "analysis", "objects", "reports"):
        for claim in tomllib.loads((CORPUS / f"{name}.toml").read_text("utf-8"))["claim"]:
            yield read_statement(claim["statement"])


@pytest.mark.parametrize("write", [show, to_latex])
def test_what_is_printed_reads_back_as_the_same_tree(write):
    for statement in corpus_statements():
        assert read_statement(write(statement)) == statement, write(statement)
    count = 0
    for statement in legal_statements(range(600)):
        try:
            assert read_statement(write(statement)) == statement, write(statement)
            count += 1
        except InputError as error:
            assert re.search(NEVER_MEANT, str(error)), write(statement)
    assert count > 450


OBJECTS = (
    " for n in 1.., i in 1..n, c in R, x in R^n, e in [0, 1]^n, w_hat in Simplex(n), A in R^(n, n), H in (0..n)^(n, n),"
    " f: R^n -> R, g: R -> R, L: Z -> R^n, G ~ Normal(c, variance=2)^n, smooth(f, c), any(x[j] > 0 for j in 1..n)"
)
# The forms of a number (s), a vector (v), a matrix (m) and an index (k).
GRAMMAR = {
    "s": "c|2|$v[$k]|$m[$k, $k]|dot($v, $v)|norm($v)|norm($v, 1)|norm($v, oo)|norm($v, $s)|trace($m)|opnorm($m)|f($v)"
    "|frobenius($m)|g($s)|($s*$s)|($s - $s)|($s/$s)|($s^2)|(-$s)|E(dot(G, $v))|max($s*x[j] for j in 1..n, $s < j)"
    "|sup(dot(u, $v) + $s for u in R^n, norm(u) <= $s)|limit($s + t, t, c, right)|limit($s*m!, m, oo)|abs($s)"
    "|indicator(all(e[j] > $s for j in 1..n))|Sum($s*x[j], (j, 1, n))",
    "v": "x|e|w_hat|L($k)|$m[$k]|($m*$v)|($s*$v)|($v*$s)|($v + $v)|($v/$s)|grad(f, $v)|(-$v)|Sum($m[j], (j, 1, n))",
    "m": "A|H|eye(n)|transpose($m)|inverse($m)|outer($v, $v)|($m*$m)|($s*$m*$m)|($m - $m)|(-$m)",
    "k": "i|1|12|i + 1|2*i|i*n",
}


def sentence(draw, form, depth):
    choices = GRAMMAR[form].split("|")
    text = draw.choice(choices if depth > 0 else [choice for choice in choices if "$" not in choice])
    return re.sub(r"\$(.)", lambda match: sentence(draw, match[1], depth - 1), text)


@pytest.mark.parametrize("write", [show, to_latex])
def test_statements_about_arrays_and_functions_read_back(write):
    for seed in range(150):
        draw, form = random.Random(seed), "ssvm"[seed % 4]
        statement = read_statement(f"{sentence(draw, form, 3)} = {sentence(draw, form, 2)}{OBJECTS}")
        assert read_statement(write(statement)) == statement, write(statement)


FRAGMENTS = r"""
    x n k G d e 1 2 12 0.5 xy dx + - * / // % ^ _ ! !! ' , ; : . .. | = != < <= >= ~ ± ≡ ² ₙ ½ √ ( ) [ ] { } \{ \}
    (x) (n,x) {n} {k=0} {x>0} (0,1) {} () for all in and then if with mod real integer positive a is let R Z N E P H C T
    He sin log diff Sum sum delta indicator oo pi \sum \prod \int \frac \binom \sqrt \partial \mathrm \mathbb \text
    \quad \left| \right| \choose \pmod \setminus \cup \chi \underline $ & \\ f c
    \| \langle \rangle ^\top \nabla \hat \max_i \lim -> as O R^d [i] all ⪰ <~ convex"""
TYPED = [entry["typed"] for entry in tomllib.loads((CORPUS / "spellings.toml").read_text("utf-8"))["spelling"]]
FORMS = tomllib.loads((Path(__file__).parent / "forms.toml").read_text("utf-8"))
TYPED += FORMS["readings"]
fragments = st.lists(st.sampled_from([*FRAGMENTS.split(), *" " * 25]), max_size=12).map("".join)


@st.composite
def damaged(draw):
    text = draw(st.sampled_from(TYPED))
    start = draw(st.integers(0, len(text)))
    return text[:start] + draw(fragments) + text[start + draw(st.integers(0, 6)) :]


def read_every_way(text):
    """Whatever is accepted must be a statement that survives printing."""
    definitions = dict(map(read_definition, ("f(n, x) = He(n, x)", "c = 2")))
    for read in (read_expression, read_definition, read_entry):
        try:
            result = read(text, definitions=definitions)
        except InputError as error:
            assert str(error)
        else:
            if isinstance(result, Statement):
                assert read_statement(show(result)) == result


@settings(max_examples=400, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.one_of(fragments, damaged(), fragments.map("x = x for {}".format), st.text(max_size=12)))
def test_the_reader_raises_nothing_but_input_errors(text):
    read_every_way(text)
