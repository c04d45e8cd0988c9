"""The command, its reports and its cache."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

import hardcheck
from hardcheck.kernel.replay import replay

EXAMPLE = Path(__file__).parents[2] / "examples" / "descent.tex"
MIXED = r"""\[ (a + b)^2 = a^2 + ab + b^2 \]
\[ u \le v + \operatorname{f}(\text{<script>alert(1)</script> \href{http://x}{y}}) \]
\[ c + c = 2c \]
% hardcheck: for x in R
\[ x^2 \ge x \]
"""


@pytest.fixture
def main(tmp_path):
    (tmp_path / "main.tex").write_text(MIXED)
    return tmp_path / "main.tex"


def test_the_example_has_one_slip_which_fails_only_a_strict_run(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("HARDCHECK_CACHE", str(tmp_path / "cache"))
    main = shutil.copy(EXAMPLE, tmp_path)
    ran = cli("paper", main, "--json", "--timeout", "60")
    assert list(ran.json) == ["displays", "displays_read", "steps", "ok", "warnings", "seconds"]
    assert (
        " ".join(ran.json["steps"][0])
        == "file line source reading status assumed certified counterexample repair reason"
    )
    assert [step["line"] for step in ran.json["steps"] if step["status"] not in ("proved", "definition")] == [29]
    assert (ran.code, cli("paper", main, "--strict", "--timeout", "60").code) == (0, 1)


def test_the_reports_put_the_worst_first(cli, main, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    junit, page, folder = tmp_path / "report.xml", tmp_path / "report.html", tmp_path / "certificates"
    ran = cli("paper", main, "--junit", junit, "--html", page, "--certificates", folder, "--timeout", "60")
    assert ran.code == 1
    assert ran.out.index("main.tex:5: refuted") < ran.out.index("main.tex:1: suspect")
    marks = [line.split(",title")[0] for line in ran.out.splitlines() if line.startswith("::")]
    assert marks == ["::error file=main.tex,line=5", "::warning file=main.tex,line=1"]
    counts = ElementTree.parse(junit).getroot().attrib
    assert (counts["tests"], counts["failures"], counts["skipped"]) == ("4", "1", "2")
    found = {path.name: replay(json.loads(path.read_text())).establishes for path in folder.iterdir()}
    assert found == {"step-main-3-1.json": "proved", "step-main-5-1.json": "refuted"}
    text = page.read_text()
    assert "<math" in text and "&lt;script&gt;" in text and "<script" not in text and 'href="http' not in text

    main.write_text("\n" + MIXED)
    cli("paper", main, "--certificates", folder, "--timeout", "60")
    assert {path.name for path in folder.iterdir()} == {"step-main-4-1.json", "step-main-6-1.json"}


def test_bad_input_is_refused_and_no_input_is_overwritten(cli, main):
    assert [
        cli("paper", *each).code for each in ([main.parent], [main.with_name("gone.tex")], [main, "--html", main])
    ] == [2] * 3
    assert main.read_text() == MIXED


def test_the_cache_is_replayed_and_never_trusted(main, tmp_path, monkeypatch):
    monkeypatch.setenv("HARDCHECK_CACHE", str(folder := tmp_path / "cache"))
    first = hardcheck.paper(main, jobs=1, timeout=60).steps
    stamps = {path: path.stat().st_ino for path in folder.iterdir()}
    assert hardcheck.paper(main, jobs=1, timeout=60).steps == first
    assert {path: path.stat().st_ino for path in folder.iterdir()} == stamps
    proof = next(record for path in stamps if (record := json.loads(path.read_text()))["status"] == "proved")
    for forged in (proof, proof | {"certificate": None}, [1], {"status": "open", "used": [9]}):
        for path in stamps:
            path.write_text(json.dumps(forged))
        assert [step.status for step in hardcheck.paper(main, jobs=1, timeout=60).steps] == [
            step.status for step in first
        ]
