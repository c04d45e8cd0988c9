"""Lemmas as data. `NN-topic.toml` states them, and `NN-topic.proofs` has a line for each, which `regenerate.py` writes.

A proof may use only the lemmas before it, in the order of the files' names and then of their claims. Nothing here is
trusted: a certificate gets a copy of each proof that it uses, and the kernel replays that copy.
"""

from collections.abc import Iterable
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent


class Stored(NamedTuple):
    """The fields of a line, between tabs. The last two are JSON, which is parsed only when it is needed."""

    name: str
    digest: str  # Of the statement and the script.
    key: str  # The relation of the conclusion, then the words under which the index files it.
    claim: str  # "terms", and by position "fact", "assumptions" and "left".
    proof: str  # "terms" and "steps" as in a certificate, and "result". ["lemma", name] stands for another proof.


class Shelf:
    """Lemmas in their order, by name and by head."""

    def __init__(self, lemmas: Iterable[Stored] = (), folder: Path = FOLDER) -> None:
        self.folder = folder
        self.named: dict[str, Stored] = {}
        self.about: dict[str, list[tuple[str, Stored]]] = {}
        for each in lemmas:
            self.add(each)

    def add(self, lemma: Stored) -> None:
        self.named[lemma.name] = lemma
        op, *heads = lemma.key.split()
        for head in heads:
            self.about.setdefault(head, []).append((op, lemma))


def read(path: Path) -> list[Stored]:
    return [Stored(*line.split("\t")) for line in path.read_text(encoding="utf-8").split("\n") if line]


@cache
def _installed() -> Shelf:
    return Shelf(lemma for path in sorted(FOLDER.glob("*.proofs")) for lemma in read(path))


IN_USE: ContextVar[Shelf | None] = ContextVar("shelf", default=None)


def shelf() -> Shelf:
    """All the lemmas or, while one is being proved, those before it."""
    return IN_USE.get() or _installed()
