"""Prove the lemmas in `lemmas/`, and store their proofs: python -m hardcheck.prover.regenerate [--all] [NAME ...]

A lemma is about the kernel's total functions. So only its claim is proved, and not that its text has a value:
`He(-1, x)` is 0 there, and `zonal(n, a, x)` has any real dimension.
"""

import argparse
import json
import sys
import time
import tomllib
import zlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..kernel.algebra.logic import Fact, Sequent, conclude
from ..kernel.algebra.polynomial import ONE, Term, as_term
from ..kernel.algebra.terms import inverse, substitute
from ..kernel.evidence import Json, Rejected
from ..kernel.identity.checker import _Replay
from ..kernel.identity.translate import translate
from ..kernel.tree import Statement
from ..language.reader import read_definitions, read_statement
from ..runtime.errors import InputError
from ..runtime.files import write_atomic
from . import lemmas
from .lemmas import Shelf, Stored
from .proof import clock
from .proof.context import Stuck, context_of
from .proof.directives import Director, left_side
from .proof.goals import Disproved
from .proof.library import key_of, lemma, load
from .proof.script import Script
from .proof.steps import LEMMA, Terms, assume, infer, serialize
from .proof.structure import deep_atoms, in_fixed_order, is_root

_SECONDS = 60


@dataclass(frozen=True)
class Source:
    """A lemma as its file states it."""

    name: str
    text: str
    lets: tuple[str, ...]
    script: str
    seconds: float
    indexed: bool = True  # If not, the search uses it only where a script or a tactic names it.

    @property
    def digest(self) -> str:
        return f"{zlib.crc32((self.text + self.script).encode()):08x}"

    @property
    def key(self) -> str:
        return key_of(self.claim.fact) if self.indexed else self.claim.fact.op

    @cached_property
    def statement(self) -> Statement:
        return read_statement(self.text, read_definitions(self.lets))

    @cached_property
    def claim(self) -> Sequent:
        claim = translate(self.statement)[1]
        return conclude(Fact(claim.fact.op, _unscaled(claim.fact.term)), claim.assumptions)


def _unscaled(term: Term) -> Term:
    """The language has `zonal` only as Q over its scale, so a lemma cancels that scale."""
    scales = [atom for atom in deep_atoms(term) if is_root(atom) and term.mentions(inverse(as_term(atom)).atoms)]
    zonal = any(atom.head == "zonal" for atom in term.atoms)
    return substitute(term, dict.fromkeys(scales, ONE)) if zonal else term


def sources(path: Path) -> Iterator[Source]:
    document = tomllib.loads(path.read_text(encoding="utf-8"))
    for table in document["claim"]:
        lets, seconds = tuple(document.get("let", ())), table.get("timeout", _SECONDS)
        indexed = table["name"] in document.get("indexed", [table["name"]])
        yield Source(table["name"], table["statement"], lets, table.get("proof", ""), seconds, indexed)


def _packed(data: Json) -> str:
    return json.dumps(data, separators=(",", ":"))


def prove(source: Source) -> Stored:
    claim = source.claim
    context_of.cache_clear()
    director = Director(source.statement, {})
    try:
        with clock.until(time.monotonic() + source.seconds):
            proof = director.theorem(Script.under(read_definitions(source.lets), source.script), claim=claim)
    except (Stuck, Disproved, clock.OutOfTime) as error:
        raise Stuck(f"{type(error).__name__}{director.failure()}") from None
    guards = in_fixed_order(claim.assumptions)
    # With each guard as an assumption, used or not, the result is the claim exactly.
    exact = infer("cut", proof, [assume(guard) for guard in guards])
    terms = Terms()
    fact, *assumptions = ([op, terms.place(term)] for op, term in (claim.fact, *guards))
    left = terms.place(_unscaled(left_side(source.statement)))
    stated = {"terms": terms.entries, "fact": fact, "assumptions": assumptions, "left": left}
    return Stored(source.name, source.digest, source.key, _packed(stated), _packed(serialize([exact], False)))


def is_sound(stored: Stored, source: Source) -> bool:
    """Whether the kernel replays the proof to the statement's claim, given the lemmas before it."""
    proof, replay = json.loads(stored.proof), _Replay()
    try:
        for entry in proof["terms"]:
            replay.add_term(entry)
        for entry in proof["steps"]:
            if entry[0] != LEMMA:
                replay.add_step(entry)
            elif used := lemma(entry[1]):
                replay.steps.append(used.sequent)
            else:
                return False
        result = replay.steps[proof["result"]]
    except (Rejected, LookupError, ValueError):
        return False
    filed = (stored.digest, stored.key) == (source.digest, source.key)
    return filed and result == source.claim == load(stored).step.sequent


def regenerate(folder: Path, chosen: Collection[str], everything: bool, say: Callable[[str], None]) -> bool:
    """Prove the chosen lemmas and topics or, with no choice, what is missing or stale. False if something failed."""
    shelf, unseen, ok = Shelf(folder=folder), set(chosen), True
    token = lemmas.IN_USE.set(shelf)
    try:
        for path in sorted(folder.glob("*.toml")):
            target, kept = path.with_suffix(".proofs"), []
            old = {each.name: each for each in lemmas.read(target)} if target.exists() else {}
            for source in sources(path):
                names = {source.name, path.stem, path.stem.partition("-")[2]}
                unseen -= names
                stored, started = old.get(source.name), time.process_time()
                try:
                    if source.name in shelf.named:
                        raise InputError("an earlier lemma has this name")
                    wanted = everything or not names.isdisjoint(chosen)
                    if wanted or not (chosen or (stored and is_sound(stored, source))):
                        stored = prove(source)
                        if not is_sound(stored, source):
                            raise Rejected("the kernel rejected the proof that was found")
                        seconds = time.process_time() - started
                        say(f"proved  {source.name} ({seconds:.1f} s, {len(stored.proof) / 1000:.0f} kB)")
                except (Stuck, Disproved, clock.OutOfTime, RecursionError, Rejected, InputError) as error:
                    say(f"FAILED  {source.name}: {str(error) or type(error).__name__}")
                    ok = False
                    if source.name in shelf.named or isinstance(error, Rejected | InputError):
                        continue
                    stored = stored if stored and is_sound(stored, source) else None
                if stored:
                    shelf.add(stored)
                    kept.append(stored)
            write_atomic(target, "".join("\t".join(each) + "\n" for each in kept))
    finally:
        lemmas.IN_USE.reset(token)
        context_of.cache_clear()
    for name in sorted(unseen):
        say(f"FAILED  {name}: there is no such lemma or topic")
    return ok and not unseen


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Prove the lemmas that are missing or stale, and store their proofs.")
    parser.add_argument("names", nargs="*", metavar="NAME", help="prove just these lemmas or topics, stale or not")
    parser.add_argument("--all", action="store_true", help="prove every lemma again")
    options = parser.parse_args()
    sys.exit(not regenerate(lemmas.FOLDER, options.names, options.all, lambda line: print(line, flush=True)))
