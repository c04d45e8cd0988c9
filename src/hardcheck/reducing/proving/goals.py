"""Proves one obligation: part by part, by ever wider strategies, after the author's own lemmas."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from hardcheck.kernel.algebra.logic import Fact
from hardcheck.kernel.algebra.polynomial import Atom, Term, as_term
from hardcheck.kernel.algebra.terms import body_at, variable, variables_in
from hardcheck.prover.proof import clock
from hardcheck.prover.proof.steps import Step, assume, by_contradiction, combine, cut, infer
from hardcheck.prover.proof.structure import deep_atoms, ordered

from .inference import binder_of, conjoined, parts
from .search import Spent
from .sums import SumTableau
from .tableau import Strategy, is_size, range_of

# Each decision of the tableau is a few frames deep.
_FRAMES = 20_000
_WIDEST = 2_000


class Unproved(Exception):
    """Its text is the goal that was left."""


class Manner(NamedTuple):
    """`least` is for maps that compare indices, as in picking the first. Unless `patient`, the search stays narrow."""

    least: bool = False
    patient: bool = True
    functions: tuple[Term, ...] = ()


_USUAL = Manner()


def prove(fact: Fact, given: Sequence[Fact], lemmas: Sequence[Fact] = (), manner: Manner = _USUAL) -> Step:
    """`fact`, from `given`. Each lemma is proved first, and then known. Raises Unproved, also when time runs out."""
    if lemmas:
        first = prove(lemmas[0], given, (), manner)
        return cut(prove(fact, [*given, lemmas[0]], lemmas[1:], manner), [first])
    if fact.evident or fact in given:
        return combine(fact) if fact.evident else assume(fact)
    # Induction needs the whole claim as its hypothesis.
    inductive = not _opaque(fact) <= {atom for each in given for atom in _opaque(each)}
    if (binder := binder_of(fact)) and binder.head == "AllReal" and fact.op == ">=" and not inductive:
        return conjoined(fact, [prove(part, given, (), manner) for part in parts(binder)])
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
    try:
        for strategy in _strategies(fact, inductive, manner):
            with suppress(Spent):
                if step := _attempt(fact, given, strategy):
                    return step
    except clock.OutOfTime:
        raise Unproved(f"time ran out at the goal {fact_text(fact)[:_WIDEST]}") from None
    raise Unproved(f"the goal that is left: {fact_text(fact)[:_WIDEST]}")


def _opaque(fact: Fact) -> set[Atom]:
    """No rule but induction speaks of a product, or of the remainder of a sum."""
    atoms = {inner for atom in fact.term.atoms for inner in (atom, *atom.inside)}
    return {a for a in atoms if a.head == "Product" or (a.head == "floor" and a.args[0].denominator > 1)}


def _strategies(fact: Fact, inductive: bool, manner: Manner) -> Iterator[Strategy]:
    if inductive:
        yield from (Strategy(integers=True, unfold=size) for size in ordered(filter(is_size, variables_in(fact.term))))
    quick = [
        Strategy(0, decisions=150),
        Strategy(1),
        Strategy(2, decisions=500),
        Strategy(1, integers=True, decisions=1_000),
    ]
    slow = [
        Strategy(2, decisions=6_000),
        Strategy(1, 3, decisions=6_000),
        Strategy(3, 2, integers=True, decisions=10_000),
    ]
    yield from (
        replace(strategy, least=manner.least, functions=manner.functions) for strategy in quick + slow * manner.patient
    )


def _attempt(fact: Fact, given: Sequence[Fact], strategy: Strategy) -> Step | None:
    if not (size := strategy.unfold):
        refutation = SumTableau(strategy).refute([fact.negated(), *given])
        return refutation and by_contradiction(fact, refutation)
    # An integer that the terms of a sum depend on stays as it is while the sum grows.
    inner = {atom for top in deep_atoms(fact.term) if top.head == "Sum" for atom in top.inside}
    fixed = [atom for atom in deep_atoms(fact.term) if atom in inner and atom.head == "floor" and size in atom.inside]
    names = {atom: variable("integer", f"t%{place}") for place, atom in enumerate(fixed)}
    claim = fact.at({atom: as_term(x) for atom, x in names.items()})
    given = [each for each in given if all(map(is_size, variables_in(each.term)))]
    before = infer("hypothesis", claim, given, as_term(size), [(size, as_term(size) - 1)])
    if not (refutation := SumTableau(strategy).refute([claim.negated(), *given], [before])):
        return None
    step = infer("induction", by_contradiction(claim, refutation), given, as_term(size))
    return infer("instance", step, [(x, as_term(atom)) for atom, x in names.items()])


def fact_text(fact: Fact, depth: int = 0) -> str:
    """In the words of a traced map, with each structured set written out."""
    binder, negative = binder_of(fact), fact.op == ">"
    if binder is None:
        return f"{_term_text(fact.term, depth)} {fact.op} 0"
    if binder.head == "AllReal":
        inner = [fact_text(each.negated() if negative else each, depth) for each in parts(binder)]
        return f"({(' or ' if negative else ' and ').join(inner)})"
    if binder.head == "AllFunction":
        return f"{'every' if negative else 'some'}(... for a function)"
    index, size = as_term(variable("integer", f"i{depth + 1}")), range_of(binder)
    rest = [each for each in parts(binder, index) if each.term not in (index, as_term(size or 0) - 1 - index)]
    inner = [fact_text(each.negated() if negative else each, depth + 1) for each in rest] or [str(not negative)]
    body = (" or " if negative else " and ").join(inner)
    return f"{'every' if negative else 'some'}({body} for i{depth + 1} in {str(size and size.name).strip('|')})"


def _term_text(term: Term, depth: int) -> str:
    words = []
    for atoms, c in term.coefficients.items():
        scale = Fraction(c, term.denominator)
        factors = [str(abs(scale))] * (abs(scale) != 1 or not atoms) + [_atom_text(atom, depth) for atom in atoms]
        words.append(f"{'-' if scale < 0 else '+'} {'*'.join(factors)}")
    return " ".join(words).removeprefix("+ ") or "0"


def _atom_text(atom: Atom, depth: int) -> str:
    if atom.head == "step":
        return f"[{fact_text(Fact('>=', atom.args[0]), depth)}]"
    if atom.head in ("Sum", "Product"):
        body = _term_text(body_at(atom, as_term(variable("integer", f"i{depth + 1}"))), depth + 1)
        where = _term_text(atom.args[2] + 1, depth).strip("|")
        return f"{'total' if atom.head == 'Sum' else 'product'}({body} for i{depth + 1} in {where})"
    texts = [_term_text(arg, depth) for arg in atom.args]
    if atom.head == "apply":
        return texts[0] + f"[{', '.join(texts[2:])}]" * bool(texts[2:])
    return f"{atom.head}({', '.join(texts)})" if texts else str(atom.name)
