"""Runs the manual's examples, page by page, and the examples in docstrings."""

import doctest
import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import hardcheck

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "src/hardcheck/kernel/README.md", *sorted((ROOT / "docs").glob("*.md"))]
PACKAGE = Path(hardcheck.__file__).parent
WITH_EXAMPLES = [path.relative_to(PACKAGE) for path in sorted(PACKAGE.rglob("*.py")) if ">>> " in path.read_text()]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def matches(expected, output):
    """White space and times are free, and `...` between spaces stands for any text."""

    def plain(text):
        return re.sub(r'(?<="seconds": )[\d.e-]+|\b[\d.]+(?= s\b)', "0", " ".join(text.split()))

    parts = re.split(r" ?(?<!\.)\.\.\.(?!\.) ?", plain(expected))
    return re.fullmatch(".*".join(map(re.escape, parts)), plain(output)) is not None


def run_console(block):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    environment.pop("GITHUB_ACTIONS", None)
    environment["PYTHONUNBUFFERED"] = "1"
    for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        ran = subprocess.run(
            ["bash", "-c", command], env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert matches(expected, ran.stdout), f"$ {command}\n{ran.stdout}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_examples_of_a_page_give_what_it_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(ROOT / "examples")
    names = {}
    for info, block in re.findall(r"^```(.*)\n((?:.*\n)*?)```$", page.read_text(), re.MULTILINE):
        if title := re.search(r'title="(.+)"', info):
            Path(title[1]).write_text(block)
        elif info == "console":
            run_console(block)
        elif info == "pycon":
            examples = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(examples, clear_globs=False).failed
            names = examples.globs


def test_the_comparison_of_output_can_fail():
    assert matches("proved in 0.1 s\n...\nend", "proved  in 12 s\nmore\nend\n")
    assert not matches("proved in 0.1 s", "refuted in 0.1 s")
    assert not matches("proved", "proved\nand more")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=str)
def test_docstring_examples(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = importlib.import_module(".".join(["hardcheck", *path.with_suffix("").parts]).removesuffix(".__init__"))
    failed, attempted = doctest.testmod(module, optionflags=FLAGS)
    assert (failed, attempted > 0) == (0, True)
