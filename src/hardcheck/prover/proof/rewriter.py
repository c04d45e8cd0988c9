"""The state that rewriting rules share: the context, and the guards that it could not decide."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from ...kernel.algebra.logic import Fact, eq
from ...kernel.algebra.polynomial import Atom, Operand, Term, as_term
from ...kernel.algebra.terms import apply, is_integer, substitute, variable
from .context import Context
from .steps import Step, assume, combine, cut, infer, instance
from .structure import fresh, in_fixed_order, is_linear, is_plain

# The atoms of a polynomial with their degrees, inner atoms first.
Atoms = Mapping[Atom, int]
# Atoms, each with an equation that eliminates it, or with None where a guard failed.
Rewrites = Iterator[tuple[Atom, Step | None]]
Key = TypeVar("Key", bound=Hashable)


@dataclass
class Rewriter:
    """If `generic`, guards that fail only at special points are assumed, and the result is a guess."""

    context: Context
    generic: bool = False
    question: Fact | None = None

    def holds(self, fact: Fact) -> Step | None:
        """A proof of a guard. If there is none, remember the first case distinction that would help."""
        if step := self.context.show(fact):
            return step
        if self.generic:
            special = fact.op == "!=" or (is_linear(fact.term) and is_integer(fact.term))
            return assume(fact) if special and not self.context.show(fact.negated()) else None
        self.ask(self.context.question(fact))
        return None

    def ask(self, question: Fact | None) -> None:
        if question and not self.question and (question.op == "!=" or is_plain(question.term)):
            self.question = question

    def discharge(self, step: Step | None) -> Step | None:
        if step is None:
            return None
        guards = in_fixed_order(step.sequent.assumptions.difference(self.context.facts))
        if any(self.context.show(guard.negated()) for guard in guards if not self.context.show(guard)):
            return None
        premises = [self.holds(guard) for guard in guards]
        return cut(step, filter(None, premises)) if all(premises) else None

    def use(self, source: str | Step | None, **values: Operand) -> Step | None:
        return None if source is None else self.discharge(instance(source, **values))


def classes(atoms: Iterable[Atom], heads: Iterable[str], key: Callable[[Atom], Key]) -> list[list[Atom]]:
    """The atoms with one of `heads`, grouped by head and by `key`."""
    groups: dict[tuple[str, Key], list[Atom]] = {}
    for atom in atoms:
        if atom.head in heads:
            groups.setdefault((atom.head, key(atom)), []).append(atom)
    return list(groups.values())


def replace_inside(term: Term, atom: Atom, equation: Step) -> Step:
    """From `atom - value = 0`, that `term` is the same with the value in place of the atom."""
    value = as_term(atom) - equation.fact.term
    fact = eq(term, substitute(term, {atom: value}))
    return cut(infer("rewrite", combine(eq(0)), atom, value, fact, []), [equation])


def replace_argument(atom: Atom, position: int, equation: Step) -> Step:
    """From `argument - value = 0`, that a call is the same with the value as that argument."""
    old = atom.args[position]
    hole = fresh(variable("real", "hole"), as_term(atom), equation.fact.term)
    call = apply(atom.head, *atom.args[:position], as_term(hole), *atom.args[position + 1 :])
    general = replace_inside(call, hole, assume(eq(as_term(hole), old - equation.fact.term)))
    return cut(infer("instance", general, [(hole, old)]), [equation])
