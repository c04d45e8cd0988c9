"""Finds the certificate of traced maps, and has the kernel replay it."""

from collections.abc import Sequence
from typing import Any

from hardcheck.kernel.algebra.polynomial import as_term
from hardcheck.kernel.evidence import Established, Json, Rejected, envelope
from hardcheck.kernel.reduction.checker import obligations
from hardcheck.kernel.replay import replay
from hardcheck.prover.proof import clock
from hardcheck.prover.proof.steps import serialize
from hardcheck.runtime.results import CheckResult

from ..proving.goals import Manner, Unproved, prove
from ..proving.inference import HOLE, age, function
from .evaluation import EVALUATOR
from .maps import MOST_PIECES, Maps, written_out
from .trees import mentions

ALL_SIZES = "all sizes"


def certified(
    statement: str, maps: Maps, examples: dict[str, Any], deadline: float, tested: Sequence[str], patient: bool = True
) -> CheckResult:
    """Raises Unproved. A gadget's piece that acts otherwise on concrete values raises Diverged."""
    if len(maps.pieces) > MOST_PIECES:
        raise Unproved("the gadget has too many colours to be written as trees")
    for piece in maps.pieces:
        piece.probe()
    certificate, found = certify_maps(maps, examples, deadline, patient)
    outline = (*tested, "all sizes: the kernel checked each direction", found.summary.splitlines()[-1])
    return CheckResult(
        "proved", statement, ALL_SIZES, True, (*found.trusted, EVALUATOR), outline=outline, certificate=certificate
    )


def certify_maps(
    maps: Maps, examples: dict[str, Any], deadline: float, patient: bool = True
) -> tuple[dict[str, Json], Established]:
    """`examples` has an (instance, witness) under "yes" and, for a reduction, under "no". Raises Unproved."""
    source, claim = maps.ends[0], dict(maps.claim)
    for name, (instance, witness) in examples.items():
        tables = source.tables(instance)
        claim[name] = written_out(source, tables | ({} if witness is None else source.witness_tables(tables, witness)))
    steps, fixed = [], 3 * (len(claim["cases"]) - 1)
    try:
        with clock.until(deadline):
            for place, (name, sequent, structure) in enumerate(obligations(claim)):
                hints = maps.lemmas(name) if place >= fixed else []
                ordered = mentions([claim["cases"][-1].get(name), hints], _orders_indices)
                given = sorted(sequent.assumptions, key=lambda fact: age(fact.term))
                picks = maps.picks() if name == "forward" else []
                functions = tuple(function(structure.at(["i1"], [as_term(HOLE)]).term(each)) for each in picks)
                try:
                    steps.append(
                        prove(
                            sequent.fact, given, list(map(structure.fact, hints)), Manner(ordered, patient, functions)
                        )
                    )
                except Unproved as error:
                    raise Unproved(f"for `{name}`, {error}") from None
        certificate = envelope(version=2, **claim, **serialize(steps))
        return certificate, replay(certificate)
    except Rejected as error:
        raise Unproved(f"the kernel refused it: {error}") from None


def _orders_indices(node: list[Any]) -> bool:
    return node[:1] in (["<"], ["<="]) and all(isinstance(each, str) for each in node[1:])
