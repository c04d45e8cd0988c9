"""A source problem with a known answer, carried through the reductions to training data with a certificate.

Only a worker builds one, so the libraries for that are imported late.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from random import Random
from typing import Any

from hardcheck.kernel.evidence import Json
from hardcheck.problems.certificates import fit_certificate, no_fit_certificate
from hardcheck.problems.data import DataSet, Row, check_size
from hardcheck.problems.hypergraphs import Hypergraph
from hardcheck.problems.networks import Hypothesis, Network
from hardcheck.problems.problem import Problem

from .family import Instance, Request

# The 3-node reduction adds 6 points in 3 dimensions to the quadrant's data.
_GADGET_ROWS, _GADGET_COLUMNS = 6, 3

Circuit = tuple[list[int], list[int]]


def check_shape(request: Request, elements: int, sets: int) -> None:
    """Refuse a hypergraph whose data would pass the limit on cells."""
    assert request.model
    gadget = request.model.family == "3-node"
    rows = elements + sets + request.model.threshold + gadget * _GADGET_ROWS
    check_size(rows, elements + gadget * _GADGET_COLUMNS, f"--size {request.size}")


class Reduced:
    """The data of one source instance. Certificates are built on its plain form, and the disguise comes last."""

    def __init__(self, request: Request, index: int, problem: Problem, source: Any) -> None:
        from hardcheck.reducing.graph import chain

        assert request.model
        self._model, self._source = request.model, source
        self._chain = chain(problem, request.model)
        self._random = request.random(index, "disguise") if request.disguise else None
        *_, hypergraph, data = self._chain.stages(source)
        self.hypergraph: Hypergraph = hypergraph
        self.data: DataSet = _shuffled(data, self._random) if self._random else data
        self._rows = {example: row for row, example in enumerate(zip(self.data.rows, self.data.labels, strict=True))}

    def row(self, members: Sequence[int], label: int) -> int:
        """Where the indicator vector of these ascending elements stands with this label, from 0."""
        return self._rows[Row(tuple(members), (1,) * len(members)), label]

    def obstructions(self) -> list[list[int]]:
        """For each set, the rows of its elements: no one plane cuts them all off."""
        return [[self.row([element], -1) for element in members] for members in self.hypergraph.sets]

    def fitted(self, witness: Any) -> Instance:
        """A yes, from a witness of the source instance."""
        return self._finish(self._chain.forward(self._source, witness))

    def literal(self, literal: int) -> int:
        """For a source formula: the kernel's literal that `restated` uses for one of the formula's."""
        return -self._cut_by_first(abs(literal)) if literal > 0 else self._cut_by_first(abs(literal))

    def restated(self, clauses: Sequence[Sequence[int]]) -> tuple[list[int], dict[str, Json]]:
        """For a source formula: the sets and the steps from which the kernel derives these clauses of it.

        The extra element F goes to the first plane, and a literal is true if that plane does not take its element.
        It cannot take all of a clause with F. One of the planes takes v, and the other takes not v.
        """
        extra, count = self.hypergraph.elements - 1, len(self.data.rows)
        places = {members: place for place, members in enumerate(self.hypergraph.sets)}
        negated = sorted({-literal for clause in clauses for literal in clause if literal < 0})
        sets = [places[_element(variable), _element(-variable)] for variable in negated]
        sets += [places[(*sorted(map(_element, clause)), extra)] for clause in clauses]
        # The kernel numbers a row's clause as the row; then come two for each set, one for each plane; then the steps.
        extra_row, steps, either = self.row([extra], -1) + 1, [], {}
        for place, variable in enumerate(negated):
            hints = [self.row([_element(sign * variable)], -1) + 1 for sign in (1, -1)] + [count + 2 * place + 2]
            steps.append([[self._cut_by_first(variable), self._cut_by_first(-variable)], hints])
            either[-variable] = count + 2 * len(sets) + len(steps)
        for place, clause in enumerate(clauses, len(negated)):
            hints = [extra_row, *(either[literal] for literal in clause if literal < 0), count + 2 * place + 1]
            steps.append([list(map(self.literal, clause)), hints])
        return sets, {"order": [extra_row], "steps": steps}

    def _cut_by_first(self, literal: int) -> int:
        return 2 * self.row([_element(literal)], -1) + 1

    def refuted(self, sets: Sequence[int], proof: dict[str, Json], version: int = 1) -> Instance:
        """A no, from a proof that the planes cannot share the elements without one taking all of one of these sets."""
        refutations = [{"circuits": _from_one([self._circuit(self.hypergraph.sets[j]) for j in sets]), **proof}]
        if self._model.family == "3-node":
            refutations.append(self._refute_flipped())
        return self._finish(refutations, version)

    def solved(self) -> Instance | None:
        """A no by SAT solving, or None if the answer is yes. Neither search looks at the clock."""
        if not self._model.threshold:
            from hardcheck.training.trainer import train_here

            result = train_here(self.data, self._model)
            return Instance(self.data, dict(result.certificate or {})) if result.answer == "no-fit" else None
        found = self._refute(self.obstructions())
        return self.refuted(*found) if found else None

    def _refute(self, obstructions: Sequence[Any]) -> tuple[list[int], dict[str, Json]] | None:
        from hardcheck.training.sharing import refute

        return refute(len(self.data.rows), self._model.size, obstructions)

    def _circuit(self, members: Sequence[int]) -> Circuit:
        """1_C + (|C| - 1) 0 = the sum of e_i over C, with the positive points on the left."""
        rows = [self.row(members, 1), self.row((), 1), *(self.row([element], -1) for element in members)]
        return rows, [1, len(members) - 1, *[1] * len(members)]

    def _refute_flipped(self) -> dict[str, Json]:
        """Any two of the gadget's three positive points have the sum of two negative ones, so each needs a plane."""
        first = self.hypergraph.elements
        gadget = [row for row, point in enumerate(self.data.rows) if min(point.columns, default=first) >= first]

        def pairs_by_sum(label: int) -> dict[tuple[int, ...], list[int]]:
            pairs = combinations([row for row in gadget if self.data.labels[row] == label], 2)
            return {tuple(sorted(self.data.rows[a].columns + self.data.rows[b].columns)): [a, b] for a, b in pairs}

        positive, negative = pairs_by_sum(1), pairs_by_sum(-1)
        circuits = [(pair + negative[total], [1] * 4) for total, pair in positive.items()]
        found = self._refute(list(positive.values()))
        assert found
        kept, proof = found
        return {"circuits": _from_one([circuits[j] for j in kept]), **proof}

    def _finish(self, evidence: Hypothesis | list[dict[str, Json]], version: int = 1) -> Instance:
        data, weight_bound = self.data, None
        if self._random:
            from .disguise import AffineMap

            disguise = AffineMap.random(data.dimension, self._random)
            data = disguise.data(data)
            # Weights -2 and 2 (|C| - 1) with bias 1 fit the plain data with margin 1, if anything does.
            weight_bound = 2 * max(map(len, self.hypergraph.sets), default=1) * disguise.stretch()
            evidence = disguise.network(evidence) if isinstance(evidence, Network) else evidence
        if isinstance(evidence, Hypothesis):
            return Instance(data, fit_certificate(self._model, data, evidence), weight_bound=weight_bound)
        certificate = no_fit_certificate(self._model, data, evidence) | {"version": version}
        return Instance(data, certificate, weight_bound=weight_bound)


def _shuffled(data: DataSet, rng: Random) -> DataSet:
    rows, labels = zip(*rng.sample(list(zip(data.rows, data.labels, strict=True)), len(data.rows)), strict=True)
    return replace(data, rows=rows, labels=labels)


def _element(literal: int) -> int:
    return 2 * (abs(literal) - 1) + (literal < 0)


def _from_one(circuits: Sequence[Circuit]) -> list[Json]:
    return [[[row + 1 for row in rows], multipliers] for rows, multipliers in circuits]
