"""Altered statements and altered certificates. Neither may yield a proof of something that the evaluator refutes."""

import copy
import random
import re
import time

import pytest

from hardcheck.kernel.evidence import Rejected
from hardcheck.kernel.identity.checker import check_proof
from hardcheck.kernel.replay import rejecting_malformed
from hardcheck.language.reader import read_statement
from hardcheck.prover.encoding import encode
from hardcheck.prover.refute.search import Search

TRUE = [
    "He(n+1, x) = x*He(n, x) - n*He(n-1, x) for n in 1.., x in R",
    "E(He(m, G)*He(n, G)) = n!*delta(m, n) for m in 0.., n in 0.., G ~ Normal(0, 1)",
    "E(Z^(2*m)) = rf(1/2, m)/rf(d/2, m) for d in 2.., m in 0.., Z ~ SphereCoord(d)",
    "Sum((-1)^j*j^2*binomial(d, j), (j, 0, d)) = 0 for d in 3..",
    "Sum(x^k, (k, 0, n)) = (1 - x^(n+1))/(1 - x) for n in 0.., x in (1, oo)",
    "Sum(1/(k*(k+1)), (k, 1, n)) = n/(n+1) for n in 0..",
    "Integral(t^(-s), (t, 1, oo)) = 1/(s-1) for s in (1, oo)",
    "relu(s+1-k) = indicator(s = k) for k in 1.., s in 0..k",
    "sqrt(x^2*y) = x*sqrt(y) for x in (0, oo), y in (0, oo)",
    "2^n >= n^2 for n in 4..",
]


def alterations(text):
    """Each change of one sign, each numeral off by one, and each wider domain."""
    for match in re.finditer(r"[+-](?=[\w ])|\d+|\d\.\.(?![\w(])|\(\d, oo\)", text):
        token = match[0]
        if token.isdigit():
            changes = [f"({int(token) + by})" for by in (-1, 1)]
            if text[match.end() :].startswith(("..", ", oo)")):
                changes = [str(int(token) - 1), str(int(token) - 3)]
            if text[: match.start()].endswith("Normal(0, "):
                changes = []
        else:
            changes = {"+": ["-"], "-": ["+"]}.get(token, ["R", "[" + token[1:]])
        yield from (text[: match.start()] + change + text[match.end() :] for change in changes)


def fails_somewhere(text):
    search = Search(read_statement(text))
    search.glance(0.03, time.monotonic() + 60)
    return search.failure is not None


def accepted(certificate):
    try:
        with rejecting_malformed():
            return check_proof(certificate)
    except Rejected:
        return None


def damaged(certificate, generator):
    """With one entry dropped, repeated or moved, or one number in it changed."""
    result = copy.deepcopy(certificate)
    entries = result[generator.choice(["terms", "steps"])]
    place = generator.randrange(len(entries))
    if generator.random() < 0.25:
        entry = entries.pop(place)
        for _ in range(generator.randrange(3)):
            entries.insert(generator.randrange(len(entries) + 1), entry)
        return result
    holder = entries
    while isinstance(holder[place], list) and holder[place]:
        holder = holder[place]
        place = generator.randrange(len(holder))
    near = [holder[place] + by for by in (-1, 1)] * 4 if isinstance(holder[place], int) else ["=", ">", ">=", "!="]
    holder[place] = generator.choice([*near, 0, None, "1/2", []])
    return result


@pytest.mark.parametrize("text", TRUE)
def test_no_false_alteration_is_proved(attempt, text):
    certificate = attempt(text).certificate
    false = [altered for altered in alterations(text) if fails_somewhere(altered)]
    assert len(false) >= 3
    generator = random.Random(text)
    for altered in false:
        other = {**certificate, "statement": encode(read_statement(altered))}
        assert not accepted(other), altered
        assert not accepted(damaged(other, generator)), altered
    for altered in generator.sample(false, 3):
        assert attempt(altered, seconds=0.3).certificate is None, altered


@pytest.mark.parametrize("text", TRUE[3:])
def test_damage_is_rejected_or_harmless(attempt, text):
    certificate, generator = attempt(text).certificate, random.Random(text)
    results = [accepted(damaged(certificate, generator)) for _ in range(15)]
    assert {result.statement for result in results if result} <= {read_statement(text)}
    assert results.count(None) > len(results) / 2


def test_no_proof_survives_the_loss_of_an_assumption_in_its_statement(attempt):
    certificate = attempt("x/x = 1 for x in R, x != 0").certificate
    assert accepted(certificate)
    assert not accepted({**certificate, "statement": encode(read_statement("x/x = 1 for x in R"))})
