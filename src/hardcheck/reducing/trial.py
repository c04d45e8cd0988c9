"""Checks a reduction on one instance: with the witnesses that Z3 returns, or with every witness."""

from __future__ import annotations

import random
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import z3

from hardcheck.kernel.evidence import Json
from hardcheck.runtime.results import CheckResult

from .pieces import Diverged, compare, sample
from .posed import Misshapen, Posed, brief, named, plain, zip_unknowns
from .smt import Solver, Term, Translator, term_sort
from .symbols import NotSymbolic, Value, among, bind, copied, leaves, map_leaves, sort_of, substitute, trace, variable

if TYPE_CHECKING:
    from .reduction import Reduction

Direction = Literal["instance", "forward", "back"]
_OWN_CODE = "the claim's own Python code"


class Failure(Exception):
    """A counterexample. One at which the author's code raises is `undefined`; the others are `refuted`."""

    def __init__(
        self,
        reason: str,
        instance: Any,
        direction: Direction,
        witness: Json,
        verdict: Literal["refuted", "undefined"] = "refuted",
        trusted: tuple[str, ...] = (_OWN_CODE,),
    ) -> None:
        super().__init__(reason)
        self.verdict, self.trusted = verdict, trusted
        self.found = {"instance": plain(instance), "direction": direction, "witness": witness}

    def result(self, statement: str) -> CheckResult:
        return CheckResult(
            self.verdict, statement, "one instance", trusted=self.trusted, counterexample=self.found, reason=str(self)
        )


class Trial:
    """An instance and its image. Making one solves both, and maps each witness that is found to the other side."""

    def __init__(self, reduction: Reduction, instance: Any, solver: Solver) -> None:
        self.instance = instance
        source = Posed(reduction.source, instance)
        try:
            target = Posed(reduction.target, reduction.instance(deepcopy(instance)))
        except Exception as error:
            reason = f"mapping {named(instance)} to {reduction.target} raised {type(error).__name__}: {error}"
            raise Failure(reason, instance, "instance", None, "undefined") from error
        if not reduction.target.admits(target.instance):
            reason = f"{named(instance)} maps to {named(target.instance)}, which is no instance of {reduction.target}"
            raise Failure(reason, instance, "instance", None)
        self._sides: dict[Direction, tuple[Posed, Posed]] = {"forward": (source, target), "back": (target, source)}
        self._maps: dict[Direction, Any] = {"forward": reduction.forward, "back": reduction.back}
        self._witnesses = {direction: start.solve(solver) for direction, (start, _) in self._sides.items()}
        self.witness = self._witnesses["forward"]
        self.yes = self.witness is not None
        for direction, witness in self._witnesses.items():
            if witness is not None and None in self._witnesses.values():
                self._answers_differ(direction, witness)
            if witness is not None and self._maps[direction]:
                self._carry(direction, witness)

    def _map(self, direction: Direction) -> Callable[[Any], Any]:
        return partial(self._maps[direction], deepcopy(self.instance))

    def _answers_differ(self, direction: Direction, witness: Any) -> None:
        start, end = self._sides[direction]
        if self._maps[direction]:
            # If the witness can be carried over after all, the NO was the encoding's fault.
            with suppress(Failure):
                raise end.disagreement(self._carry(direction, witness))
        source, target = self._sides["forward"]
        here, there = ("YES", "NO") if direction == "forward" else ("NO", "YES")
        reason = f"{named(self.instance)} is a {here} of {source.problem}, but maps to a {there} of {target.problem}"
        raise Failure(reason, self.instance, direction, start.shown(witness), trusted=(_OWN_CODE, "Z3, for the NO"))

    def _carry(self, direction: Direction, witness: Any) -> Any:
        """The image of a valid witness, which must be valid."""
        start, end = self._sides[direction]
        try:
            mapped = self._map(direction)(copied(witness))
            objection = end.objection(mapped)
        except Diverged:
            raise
        except Exception as error:
            raised = f"raised {type(error).__name__}: {error}"
            reason = f"on {named(self.instance)}, `{direction}` or the check of its result {raised}"
            raise Failure(reason, self.instance, direction, start.shown(witness), "undefined") from error
        if objection:
            action = f"`{direction}` maps {brief(witness)} to {brief(mapped)}"
            reason = f"on {named(self.instance)}, {action}, which {objection}"
            raise Failure(reason, self.instance, direction, start.shown(witness))
        return mapped

    def every_witness(self, solver: Solver) -> None:
        """Run both maps on a symbolic witness, and ask Z3 for one whose image is not valid."""
        for direction in self._sides if self.yes else ():
            start, end = self._sides[direction]
            variables = map_leaves(lambda term: variable("witness", term_sort(term)), start.unknowns)
            image = self._symbolic_image(direction, variables)
            translate = Translator()
            for symbol, term in zip(leaves(variables), leaves(start.unknowns), strict=True):
                translate.assign(symbol, term)
            model = solver.model(start.constraint, z3.Not(_accepts(end, image, translate)))
            if model is not None:
                witness = start.read(model)
                mapped = self._carry(direction, witness)
                compare(direction, self._map(direction), [witness], substitute(image, bind(variables, witness)))
                raise end.disagreement(mapped)

    def _symbolic_image(self, direction: Direction, variables: Any) -> Any:
        image = trace(direction, self._map(direction), variables)
        generator, start = random.Random(0), self._sides[direction][0]
        witnesses = [self._witnesses[direction]]
        for guess in (sample(variables, generator, bound) for bound in (1, 1, 2, 3, 10**9)):
            with suppress(Exception):  # An author's check may well fail on numbers that are out of range.
                witnesses += [] if start.objection(guess) else [guess]
        for witness in witnesses:
            compare(direction, self._map(direction), [witness], substitute(image, bind(variables, witness)))
        return image


def _accepts(posed: Posed, witness: Any, translate: Translator) -> Term:
    """The condition that a symbolic witness is valid."""
    pairs, conditions = [], []

    def place(unknown: Term, value: Value) -> None:
        sort = term_sort(unknown)
        if sort is bool and sort_of(value) is not bool:
            conditions.append(translate(among(value, 2)))
            value = value == 1
        term = translate(value, sort)
        if term_sort(term) is not sort:
            conditions.append(z3.IsInt(term))
            term = z3.ToInt(term)
        pairs.append((unknown, term))

    try:
        zip_unknowns(place, posed.unknowns, witness)
    except Misshapen as error:
        raise NotSymbolic(f"a symbolic run did not give a witness of {posed.problem}: {error}") from None
    free = {term.get_id() for term, _ in pairs if z3.is_const(term) and term.decl().kind() == z3.Z3_OP_UNINTERPRETED}
    if len(free) != len(pairs):
        raise NotSymbolic(f"the unknowns of {posed.problem} are not all different variables")
    return z3.And(z3.substitute(posed.constraint, *pairs), *conditions)
