import json
import textwrap
from pathlib import Path
from xml.etree import ElementTree

import pytest

import hardcheck

TRUE = "(x + 1)^2 = x^2 + 2*x + 1 for x in R"
FALSE = "(x + 1)^2 = x^2 + 1 for x in R"
MODULE = """
import os, time
from hardcheck import Claim

CLAIMS = [
    Claim("fine", "holds", scope="one case", search=lambda: None),
    Claim("crashes", "dies", scope="none", search=lambda: os._exit(3)),
    Claim("raises", "fails", scope="none", search=lambda: 1 / 0),
    Claim("hangs", "waits", scope="none", search=lambda: time.sleep(60), timeout=0.5),
    Claim("says-false", "misleads", scope="none", search=lambda: False),
    Claim("near-miss", "n < 3", scope="n <= 9", search=lambda: {"n": 3}, expect="refuted", kind="bound"),
]
"""


def claim(name, statement=TRUE, **keys):
    lines = [f"{key} = {json.dumps(value)}" for key, value in {"name": name, "statement": statement, **keys}.items()]
    return "\n".join(["[[claim]]", *lines, "", ""])


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(textwrap.dedent(text))
    return name


def test_verdicts_are_compared_with_expectations(cli):
    text = claim("a") + claim("b", expect="checked") + claim("c", FALSE, expect="Refuted", note="n") + claim("d", FALSE)
    ran = cli("verify", write("c.toml", text), "--json")
    rows = [(c["name"], c["verdict"], c["ok"], c["line"]) for c in ran.json["claims"]]
    assert rows == [
        ("a", "proved", True, 1),
        ("b", "proved", True, 5),
        ("c", "refuted", True, 10),
        ("d", "refuted", False, 16),
    ]
    assert ran.json["claims"][2]["notes"] == {"note": "n"}
    assert ran.code == 1
    assert cli("verify", "c.toml", "-k", "A").code == 0


def test_the_table_shows_a_failure_with_its_place_and_counterexample(cli):
    ran = cli("verify", write("c.toml", claim("wrong", FALSE)))
    assert "FAIL wrong (c.toml:1): expected proved, got refuted" in ran.out
    assert "at: x = " in ran.out


def test_a_claim_that_crashes_or_hangs_fails_alone(cli):
    claims = {c["name"]: c for c in cli("verify", write("m.py", MODULE), "--json").json["claims"]}
    assert [name for name, c in claims.items() if c["ok"]] == ["fine", "near-miss"]
    assert {c["verdict"] for c in claims.values() if not c["ok"]} == {"unknown"}
    assert "ZeroDivisionError" in claims["raises"]["reason"]
    assert "time" in claims["hangs"]["reason"]


def test_a_module_that_fails_to_import_fails_the_suite_whatever_is_selected(cli):
    write("d/m.py", "import not_installed\nCLAIMS = []")
    write("d/c.toml", claim("a"))
    ran = cli("verify", "d", "-k", "a", "--json")
    assert [(c["name"], c["ok"]) for c in ran.json["claims"]] == [("a", True), ("m.py", False)]
    assert "not_installed" in ran.json["claims"][1]["reason"]


def test_a_folder_yields_only_files_with_claims_and_runs_nothing_else(cli):
    write("d/setup.py", "open('ran', 'w')\ndef f():\n    CLAIMS = []")
    write("d/text.py", "open('ran', 'w')\n'''\nCLAIMS = []\n'''")
    write("d/old.py", "print 'not Python 3'")
    write("d/pyproject.toml", "not even TOML")
    write("d/.hidden/c.toml", claim("hidden"))
    write("d/env/pyvenv.cfg", "")
    write("d/env/c.toml", claim("installed"))
    write("d/deep/c.toml", claim("found"))
    assert [c["name"] for c in cli("verify", "d", "d/deep/c.toml", "--json").json["claims"]] == ["found"]
    assert not Path("ran").exists()


def test_an_edited_neighbour_of_a_module_is_read_again(cli):
    write("m.py", "from hardcheck import Claim\nimport helper\nCLAIMS = [Claim('a', '', scope='', search=helper.f)]")
    write("helper.py", "def f(): return None")
    assert hardcheck.verify("m.py")
    write("helper.py", "def f(): return {'n': 1}")
    assert not hardcheck.verify("m.py")


def test_definitions_serve_every_claim_of_a_file(cli):
    write("c.toml", 'let = ["sq(t) = t*t"]\n' + claim("a", "sq(x + 1) = sq(x) + 2*x + 1 for x in R"))
    assert cli("verify", "c.toml").code == 0


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("c.toml", claim("a", expcet="proved"), "line 1, claim 'a': unknown key 'expcet'; did you mean 'expect'?"),
        ("c.toml", claim("a") + claim("b", "x = = 1"), "line 5, claim 'b'"),
        ("c.toml", claim("a") + claim("a"), "an earlier claim has this name"),
        ("c.toml", claim("a", expect="true"), "`expect` is one of"),
        ("c.toml", claim("a", timeout=0), "timeout"),
        ("c.toml", claim("a", let=["f(x) = x"]), "above the first"),
        ("c.toml", claim("a", "n = n for n in 1..0"), "claim 'a'"),
        ("c.toml", "[[claim]]\nname = 'a'", "`statement` is missing"),
        ("c.toml", claim("a").replace("claim", "Claims"), "did you mean 'claim'?"),
        ("c.toml", "[claim]\nname = 'a'", "starts with a line [[claim]]"),
        ("c.toml", "[[claim]]\nname = a", "line 2"),
        ("c.toml", "[[claim]]\nname = a", "in 'name = a'"),
        ("c.toml", '["at line 99"]\n["at line 99"]\n', "at line 2,"),
        ("c.toml", '[[claim]]\nname = "a"\nstatement = "\\sum_k k = 1"', "single quotes"),
        ("c.toml", '[[claim]]\nname = "a"\nstatement = "a \\tan x = 1"', "single quotes"),
        ("c.toml", '[[claim]]\nname = "a"\nstatement = "\\frac{1}{2} = 0.5"', "single quotes"),
        ("c.toml", "", "no claim"),
        ("m.py", "x = 1", "does not assign CLAIMS"),
        ("m.py", "CLAIMS = [", "line 1"),
        ("m.py", "CLAIMS = [3]", "not a Claim"),
        ("m.py", "CLAIMS = []", "no claim found"),
    ],
)
def test_bad_files_get_one_message(cli, name, text, cause):
    ran = cli("verify", write(name, text), "--json")
    assert ran.code == 2
    assert name in ran.json["error"]
    assert cause in ran.json["error"]


def test_a_claims_file_in_another_encoding_is_run(cli):
    write("d/a.toml", claim("a"))
    Path("d/b.toml").write_text(claim("b", FALSE), encoding="utf-16")
    assert cli("verify", "d").code == 1


def test_selecting_nothing_is_bad_usage(cli):
    assert cli("verify", write("c.toml", claim("a")), "-k", "zzz").code == 2
    assert cli("verify", "missing.toml").code == 2


def test_junit_counts_failures_and_errors(cli):
    cli("verify", write("c.toml", claim("a") + claim("b", FALSE)), write("m.py", MODULE), "--junit", "r.xml", "-k", "a")
    cli("verify", "c.toml", "--junit", "c.xml")
    root = ElementTree.parse("r.xml").getroot()
    assert (root.get("tests"), root.get("failures"), root.get("errors")) == ("6", "0", "4")
    failed = ElementTree.parse("c.xml").find("testsuite/testcase[failure]")
    assert (failed.get("name"), failed.get("line")) == ("b", "5")


def test_failures_become_github_annotations(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    write("p/c.toml", claim("a") + claim("100%: b,\n::error::c", FALSE))
    (line,) = [line for line in cli("verify", "p").out.splitlines() if line.lstrip().startswith("::")]
    assert line.startswith("::error file=p/c.toml,line=5,title=100%25%3A b%2C%0A%3A%3Aerror%3A%3Ac::expected proved")
    ran = cli("verify", "p", "--json")
    assert ran.json["ok"] is False
    assert line in ran.err


def test_names_stay_text_in_every_output(cli):
    names = ["<script>alert(1)</script>", "=1+1", "../../up", "[bold]x", "\x1b[2J", "A", "a"]
    write("c.toml", "".join(claim(name, note=name) for name in names))
    ran = cli("verify", "c.toml", "--junit", "r.xml", "--html", "r.html", "--certificates", "out/certificates")
    assert ran.code == 0
    assert "[bold]x" in ran.out
    assert "\x1b" not in ran.out
    assert [case.get("name") for case in ElementTree.parse("r.xml").iter("testcase")][:4] == names[:4]
    page = Path("r.html").read_text()
    assert "<script" not in page
    assert "&lt;script&gt;alert(1)" in page
    assert "<math" in page
    certificates = list(Path("out/certificates").iterdir())
    assert len({path.name.lower() for path in certificates}) == len(names)
    assert all(cli("certify", path, "--statement", TRUE).code == 0 for path in certificates)


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("b.toml", 'claim = [{name="b", statement="1=2"}]', 1),
        ("b.toml", '"claim" = [\n  {name="b", statement="1=2"},\n]', 1),
        ("b.toml", 'claim = [{name="b", statement="1=2"', 2),
        ("b.toml", "[claim]\nname = 'b'", 2),
        ("b.toml", "[claim.b]\nstatement = '1=2'", 2),
        ("b.toml", "claim.statement = '1=2'", 2),
        ("b.toml", claim("b").replace("claim", "cliam"), 2),
        ("b.toml", claim("b").replace("claim", "tool.hardcheck.claim"), 2),
        ("b.toml", claim("b").replace("[[claim]]", ""), 2),
        ("b.py", "import hardcheck\nif True:\n    CLAIMS = [hardcheck.Claim('b', '', scope='', search=dict)]", 1),
        ("b.toml", "claims = ['iss', 'sub']\n[tool]\nstatement = 'other'", 0),
    ],
)
def test_no_file_with_claims_is_passed_over(cli, name, text, code):
    write("d/a.toml", claim("a"))
    write(f"d/{name}", text)
    assert cli("verify", "d").code == code


def test_linked_folders_are_entered_once_and_broken_links_are_named(cli):
    write("d/a.toml", claim("a"))
    write("elsewhere/b.toml", claim("b", "1 = 2"))
    for link, target in {"d/one": "../elsewhere", "d/two": "one", "elsewhere/back": "../d", "d/gone": "x"}.items():
        Path(link).symlink_to(target)
    Path("empty").mkdir()
    ran = cli("verify", "d", "empty", "--json")
    assert ([c["name"] for c in ran.json["claims"]], ran.code) == (["a", "b"], 1)
    assert "gone was skipped" in ran.err and "empty holds no claims" in ran.err
    Path("d/c.toml").symlink_to("x")
    assert cli("verify", "d").code == 2


def test_an_unreadable_claim_is_reported_everywhere_and_the_others_run(cli):
    write("c.toml", claim("a") + claim("bad", "x = = 1") + claim("void", "n = n for n in 1..0") + claim("z"))
    ran = cli("verify", "c.toml", "--junit", "r.xml", "--html", "r.html")
    assert ran.code == 2 and "(2 proved, 2 unreadable)" in ran.out and "line 5, claim 'bad'" in ran.err
    errors = ElementTree.parse("r.xml").findall("testsuite/testcase[error]")
    assert [case.get("name") for case in errors] == ["bad", "void"]
    assert Path("r.html").read_text().count("it cannot be read") == 2
    result = hardcheck.verify("c.toml")
    assert not result and [(c.ok, bool(c.error)) for c in result.claims] == [(1, 0), (0, 1), (0, 1), (1, 0)]
    assert "error" not in cli("verify", "c.toml", "-k", "z", "--json").json


def test_an_unreadable_definition_fails_only_the_claims_that_need_it(cli):
    lets = 'let = ["f(t) = t +", "g(t) = 2*f(t)", "h(t) = t"]\n'
    uses = [claim(name, f"{name}(x) = {name}(x) for x in R") for name in "fgh"]
    ran = cli("verify", write("c.toml", lets + "".join(uses)), "--json")
    found = {c["name"]: c["verdict"] for c in ran.json["claims"]}
    assert (ran.code, found) == (2, {"let f(t)": "unknown", "f": "unknown", "g": "unknown", "h": "proved"})


def test_a_claim_that_is_no_longer_certified_loses_its_certificate(cli):
    write("1.toml", claim("a b") + claim("a/b", FALSE, expect="refuted") + claim("other"))
    cli("verify", "1.toml", "--certificates", "out")
    write("1.toml", claim("a b", "x = = 1") + claim("a/b", FALSE, expect="refuted") + claim("other"))
    cli("verify", "1.toml", "--certificates", "out", "-k", "a")
    cli("verify", "1.toml", "--certificates", "out", "-k", "a/b")
    assert sorted(path.name for path in Path("out").iterdir()) == ["a_b-2.json", "other.json"]
    assert "different files" in cli("verify", "1.toml", "--certificates", "out", "--junit", "out/other.json").err
