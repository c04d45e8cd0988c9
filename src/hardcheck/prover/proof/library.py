"""The stored lemmas, as steps. The search never proves one: `serialize` copies its proof into the certificate."""

import json
from functools import cache
from typing import NamedTuple

from ...kernel.algebra.logic import Fact, conclude
from ...kernel.algebra.polynomial import Atom, Term, as_term
from ...kernel.algebra.terms import VARIABLES, only_atom
from ...kernel.identity.checker import _Replay
from ...kernel.tree import Statement
from ...language.reader import read_definitions, read_statement
from ..lemmas import Stored, shelf
from .patterns import match
from .steps import LEMMA, Step, instance
from .structure import has_objects, variables_of


class Lemma(NamedTuple):
    """A theorem in its statement's own variables, and the left side of that statement."""

    step: Step
    left: Term

    def at(self, atom: Atom) -> Step | None:
        """The instance whose left side is `atom`."""
        values = match(pattern, atom, {}) if (pattern := only_atom(self.left)) else None
        return None if values is None else instance(self.step, **{str(x.name): value for x, value in values.items()})


def find(name: str) -> Lemma | None:
    stored = shelf().named.get(name)
    return stored and load(stored)


def lemma(name: str) -> Step | None:
    """None if there is no such lemma, as there is not while it or an earlier one is being proved."""
    found = find(name)
    return found and found.step


def statement_of(name: str) -> Statement:
    """The statement of a stored lemma, as its file has it."""
    import tomllib

    for path in sorted(shelf().folder.glob("*.toml")):
        if name in (text := path.read_text(encoding="utf-8")):
            document = tomllib.loads(text)
            for table in (table for table in document["claim"] if table["name"] == name):
                return read_statement(table["statement"], read_definitions(document.get("let", ())))
    raise LookupError(name)


def lemmas_about(head: str, *ops: str) -> list[Lemma]:
    """Those that conclude `term op 0`, for one of `ops`, where the polynomial `term` has an atom with this head."""
    return [load(stored) for op, stored in shelf().about.get(head, ()) if op in ops]


def bounds_on(head: str) -> list[Lemma]:
    """Those that bound one call with this head by a constant."""
    return lemmas_about(f"bounded-{head}", ">", ">=")


def key_of(fact: Fact) -> str:
    """Where the index files a lemma with this conclusion."""
    if has_objects(fact.term):  # Such a lemma is only ever asked for by name.
        return fact.op
    heads = sorted({atom.head for atom in fact.term.atoms} - {*VARIABLES})
    varying = [atom for atom in fact.term.atoms if variables_of(as_term(atom))]
    bounded = [f"bounded-{atom.head}" for atom in varying if len(varying) == 1 and fact.op in (">", ">=")]
    return " ".join([fact.op, *heads, *bounded])


@cache
def load(stored: Stored) -> Lemma:
    claim, reader = json.loads(stored.claim), _Replay()
    for entry in claim["terms"]:
        reader.add_term(entry)
    fact, *assumptions = (Fact(op, reader.terms[place]) for op, place in (claim["fact"], *claim["assumptions"]))
    return Lemma(Step(LEMMA, (stored,), conclude(fact, assumptions), title=stored.name), reader.terms[claim["left"]])
