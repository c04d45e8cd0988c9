"""What docs/trust.md takes from the code. `python tests/kernel/test_trust_page.py` writes its axioms afresh."""

import re
from pathlib import Path

from hardcheck.kernel import functions
from hardcheck.kernel.identity import table

PAGE = Path(__file__).parents[2] / "docs/trust.md"
HEAD = "| About | Axioms |\n|---|---|\n"
AXIOMS = re.compile(re.escape(HEAD) + r"(?:\|.*\n)*")


def groups():
    """Those of `table.py` by the comments that head them, and then those that define a function."""
    parts = re.split(r"(?m)^    # ([^.\n]*).*\n", Path(table.__file__).read_text())
    found = {
        title: re.findall(r'(?m)^    "(.+?)":', text) for title, text in zip(parts[1::2], parts[2::2], strict=True)
    }
    found["Pieces"] = list(functions.PIECES)
    found["One function each"] = [name for each in functions.TABLE.values() for name in each.axioms]
    return found


def axioms():
    return HEAD + "".join(f"| {title} | `{'`, `'.join(names)}` |\n" for title, names in groups().items())


def test_each_axiom_is_in_one_group():
    assert sorted(name for names in groups().values() for name in names) == sorted(table.TABLE)


def test_the_page_lists_the_axioms_of_the_code():
    assert AXIOMS.findall(PAGE.read_text()) == [axioms()], "run `python tests/kernel/test_trust_page.py`"


def test_the_page_lists_each_part_of_the_kernel():
    parts = [path.parent.name for path in Path(functions.__file__).parent.glob("*/__init__.py")]
    assert [part for part in parts if f"`{part}/`" not in PAGE.read_text()] == []


if __name__ == "__main__":
    PAGE.write_text(AXIOMS.sub(lambda _: axioms(), PAGE.read_text()))
