import json
import os
from pathlib import Path

import pytest

import hardcheck
from hardcheck.runtime import cache
from hardcheck.suite import runner

STATEMENTS = [
    ("Sum(k, (k, 1, n)) = n*(n+1)/2 for n in 0..", "proved"),
    ("x*n != -1/2 for n in 1..3, x in R", "refuted"),
    ("x^2 != 2 for x in R", "refuted"),
    ("x < 3 for x in {1, pi}", "refuted"),
    ("x/x = 1 for x in R", "undefined"),
]


def write(claims, extra=""):
    tables = (f'[[claim]]\nname = "{n}"\nstatement = "{s}"\nexpect = "{e}"\n' for n, (s, e) in enumerate(claims))
    Path("c.toml").write_text("".join(tables) + extra)


def answers(**options):
    return [claim.to_json() | {"seconds": 0} for claim in hardcheck.verify("c.toml", jobs=1, **options).claims]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HARDCHECK_CACHE", "kept")
    return tmp_path / "kept"


@pytest.fixture
def searched(monkeypatch):
    names, search = [], runner._search
    monkeypatch.setattr(runner, "_search", lambda entry, effort: names.append(entry.name) or search(entry, effort))
    return names


def test_a_second_run_only_replays_and_says_the_same(folder, searched):
    write(STATEMENTS)
    first = answers()
    assert all(claim["ok"] and claim["certified"] for claim in first)
    searched.clear()
    assert (answers(), searched) == (first, [])


def test_a_record_is_never_trusted(folder):
    write(STATEMENTS[:1])
    answers()
    (proof,) = folder.iterdir()
    write([("1 = 2", "proved")])
    honest = answers()
    (record,) = set(folder.iterdir()) - {proof}
    forged = json.loads(proof.read_text())
    forged["certificate"]["statement"] = json.loads(record.read_text())["certificate"]["statement"]
    relabelled = record.read_text().replace("refuted", "proved")
    for text in (proof.read_text(), json.dumps(forged), relabelled, "", "[]", '{"certificate": 1}', "[" * 10**5):
        record.write_text(text)
        assert answers() == honest


def test_an_edited_script_is_run_again(folder, searched):
    write(STATEMENTS[:1])
    answers()
    write(STATEMENTS[:1], 'proof = "induction n"')
    answers()
    assert searched == ["0", "0"]


def test_a_cache_that_cannot_be_written_is_harmless(folder):
    folder.write_text("a file")
    write(STATEMENTS[:1])
    assert hardcheck.verify("c.toml") and folder.read_text() == "a file"


def test_it_can_be_turned_off(folder, cli, monkeypatch, searched):
    write(STATEMENTS[:1])
    assert cli("verify", "c.toml", "--no-cache").code == 0 and not folder.exists()
    answers()
    answers(cache=False)
    monkeypatch.setenv("HARDCHECK_CACHE", "off")
    answers()
    assert len(searched) == 4 and not Path("off").exists()


def test_the_records_that_were_used_last_stay(folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 4)
    store = cache.users_cache()
    keys = [cache.key_of(text) for text in "abc"]
    for age, key in enumerate(keys):
        store.store(key, 1)
        os.utime(folder / f"{key}.json", (age, age))
    (folder / "mine.json").write_text("not a record")
    store.load(keys[0])
    store.trim()
    assert [store.holds(key) for key in keys] == [True, False, True] and (folder / "mine.json").exists()
