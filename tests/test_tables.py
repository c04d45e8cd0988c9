"""The manual's tables of axioms, functions and lemmas come from the code. `python tests/test_tables.py` writes them."""

import re
import tomllib
from pathlib import Path

import pytest

from hardcheck.functions.table import ENTRIES
from hardcheck.kernel import functions
from hardcheck.kernel.identity import table

ROOT = Path(__file__).parents[1]


def groups():
    """Those of `table.py` by the comments that head them, and then those that define a function."""
    parts = re.split(r"(?m)^    # ([^.\n]*).*\n", Path(table.__file__).read_text())
    found = {
        title: re.findall(r'(?m)^    "(.+?)":', text) for title, text in zip(parts[1::2], parts[2::2], strict=True)
    }
    found["Pieces"] = list(functions.PIECES)
    found["One function each"] = [name for each in functions.TABLE.values() for name in each.axioms]
    return found


def axiom_rows():
    return [(title, f"`{'`, `'.join(names)}`") for title, names in groups().items()]


def function_rows():
    """What LaTeX has an operator for needs no explanation."""
    usual = [each for each in ENTRIES.values() if each.latex.islower()]
    rows = [(f"`{each.signature}`", each.meaning.replace("*", r"\*")) for each in ENTRIES.values() if each not in usual]
    return [(", ".join(f"`{each.signature}`" for each in usual), "as usual; `log` is natural"), *rows]


def lemma_rows():
    for path in sorted((ROOT / "src/hardcheck/prover/lemmas").glob("*.toml")):
        yield f"[{path.stem[3:]}](../{path.relative_to(ROOT)})", len(tomllib.loads(path.read_text())["claim"])


TABLES = [
    ("trust.md", "| About | Axioms |", axiom_rows),
    ("language.md", "| Function | Meaning |", function_rows),
    ("proofs.md", "| Topic | Lemmas |", lemma_rows),
]


def regenerated(page, head, rows):
    text = f"{head}\n|---|---|\n" + "".join(f"| {left} | {right} |\n" for left, right in rows())
    result, count = re.subn(re.escape(head) + r"\n(?:\|.*\n)*", lambda _: text, (ROOT / "docs" / page).read_text())
    assert count == 1
    return result


@pytest.mark.parametrize(("page", "head", "rows"), TABLES, ids=[each[0] for each in TABLES])
def test_a_table_is_that_of_the_code(page, head, rows):
    assert (ROOT / "docs" / page).read_text() == regenerated(page, head, rows), "run `python tests/test_tables.py`"


def test_each_axiom_is_in_one_group():
    assert sorted(name for names in groups().values() for name in names) == sorted(table.TABLE)


def test_each_part_of_the_kernel_is_listed():
    parts = [path.parent.name for path in Path(functions.__file__).parent.glob("*/__init__.py")]
    assert [part for part in parts if f"`{part}/`" not in (ROOT / "docs/trust.md").read_text()] == []


if __name__ == "__main__":
    for each in TABLES:
        (ROOT / "docs" / each[0]).write_text(regenerated(*each))
