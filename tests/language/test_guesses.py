"""A guess that could change the verdict is never made."""

import contextlib
import re
import tomllib
from pathlib import Path

import pytest

import hardcheck
from hardcheck.kernel.printer import show
from hardcheck.language.reader import read_definitions, read_statement
from hardcheck.runtime.errors import InputError

HERE = Path(__file__).parent
MISREADINGS = tomllib.loads((HERE.parent / "corpus" / "misreadings.toml").read_text("utf-8"))["misreading"]
GUESSES = tomllib.loads((HERE / "guesses.toml").read_text("utf-8"))


def refusal(typed, lines=()):
    with pytest.raises(InputError) as raised:
        read_statement(typed, read_definitions(lines))
    return str(raised.value)


@pytest.mark.parametrize("entry", MISREADINGS, ids=lambda entry: entry["typed"])
def test_a_known_misreading_does_not_get_the_wrong_verdict(entry):
    with contextlib.suppress(InputError):
        assert hardcheck.check(entry["typed"]).verdict != entry["never"]


@pytest.mark.parametrize(("typed", "cause"), GUESSES["refused"].items())
def test_a_doubt_is_refused_with_its_cause(typed, cause):
    assert cause in refusal(typed).split("\n")[0]


@pytest.mark.parametrize(("typed", "reading"), GUESSES["read"].items())
def test_what_is_beyond_doubt_is_read(typed, reading):
    assert show(read_statement(typed)) == reading


@pytest.mark.parametrize(("typed", "claims"), GUESSES["offers"].items())
def test_each_offer_can_be_pasted_over_the_carets(typed, claims):
    cause, _, carets = refusal(typed).split("\n")
    start = int(re.match(r"column (\d+)", cause)[1]) - 1
    offers = re.findall(r"`(.*?)`", cause.rpartition(": write ")[2])
    pasted = [typed[:start] + offer + typed[start + carets.count("^") :] for offer in offers]
    assert [show(read_statement(text).relation) for text in pasted] == claims


@pytest.mark.parametrize(("typed", "reading"), GUESSES["withdrawn"].items())
def test_the_let_line_in_the_message_restores_a_withdrawn_spelling(typed, reading):
    lines = []
    for _ in set(re.findall(r"([FLHC])_", typed)):
        lines.append(re.search(r"`(let .*?)`", refusal(typed, lines))[1])
    assert show(read_statement(typed, read_definitions(lines))) == reading
