"""Find a proof of a statement, or of what it says at one point, as a certificate for the kernel to replay."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import combinations
from types import MappingProxyType

from ...kernel import tree
from ...kernel.algebra.logic import Sequent
from ...kernel.algebra.terms import ALL
from ...kernel.evidence import Certificate, Json, Rejected, envelope, number_text
from ...kernel.identity.translate import at_witness, translate
from ...kernel.tree import ESTIMATES, Integers, OneOf, Reals, Statement
from ...kernel.witness import Witness
from ..encoding import encode, encode_witness
from ..versions import versioned
from . import clock, quadratics
from .context import Stuck, context_of
from .directives import Director, Lemmas, goal_of
from .goals import Disproved
from .outline import outline
from .pieces import are_many
from .script import parse_script
from .steps import Step, merged, serialize
from .text import text

__all__ = ["Attempt", "disprove", "joined", "located", "parse_script", "prove"]

Ways = tuple[str, ...]
_CONSTANTS = (Fraction(1), Fraction(2), Fraction(16))
_NO_PROOF = "the search found no proof"


@dataclass(frozen=True)
class Attempt:
    """Either a certificate, not yet replayed, with an outline for a person, or the reason that there is none.

    `stuck` has the partial points at which a case of the proof failed. A counterexample is often among them.
    """

    certificate: dict[str, Json] | None = None
    outline: tuple[str, ...] = ()
    stuck: tuple[dict[str, Fraction], ...] = ()
    reason: str | None = None


def prove(
    statement: Statement,
    *,
    deadline: float,
    script: str | None = None,
    lemmas: Lemmas = MappingProxyType({}),
    constants: Sequence[Fraction] = _CONSTANTS,
) -> Attempt:
    """Search until `deadline`, by time.monotonic. The certificate still lacks its point of the domain.

    The script may use `lemmas`, each a statement with its own script. An estimate is tried with each of `constants`.
    Raises InputError if a script is malformed.
    """
    parse_script(script or "")
    if statement.rest:
        certificates, lines = [], list[str]()
        for link in statement.links:
            attempt = prove(link, deadline=deadline, script=script, lemmas=lemmas, constants=constants)
            if not attempt.certificate:
                return attempt
            certificates.append(attempt.certificate)
            lines += attempt.outline
        return Attempt(joined(statement, certificates), tuple(dict.fromkeys(lines)))
    choices = constants if statement.relation.op in ESTIMATES else [None]
    tries = [partial(_proof, statement, script, lemmas, ways, c) for ways in _ways(statement) for c in choices]
    return _first(tries, deadline)


def disprove(link: Statement, witness: Witness, deadline: float) -> Attempt:
    """A certificate that `witness` is a counterexample."""

    def attempt(ways: Ways, _: float) -> Attempt:
        steps = serialize(_solved(link, at_witness(link, witness, True, ways)))
        content = {"statement": encode(link), "witness": encode_witness(witness), **steps}
        return Attempt(envelope("counterexample", version=2, **content, **({"ways": list(ways)} if ways else {})))

    return _first([partial(attempt, ways) for ways in _ways(link)], deadline)


def located(proof: Certificate, link: Statement, witness: Witness, deadline: float) -> Attempt:
    """`proof`, with the steps that put `witness` in the domain."""

    def attempt(_: float) -> Attempt:
        goals = at_witness(link, witness, False, proof.get("links", [{}])[0].get("ways", ()))
        steps = merged([proof, serialize(_solved(link, goals))]) if goals else {}
        return Attempt({**proof, **steps, "version": 2, "witness": encode_witness(witness)})

    return _first([attempt], deadline)


def joined(chain: Statement, proofs: Sequence[Certificate]) -> dict[str, Json]:
    """One certificate from those of the links. It has no point of the domain."""
    options = [proof.get("links", [{}])[0] for proof in proofs]
    return envelope("proof", version=2, statement=encode(chain), links=options, **merged(proofs))


def _ways(link: Statement) -> Iterator[Ways]:
    """Each set of the kernel's other ways to show a value that bears on this statement, the empty one first."""
    nodes = [node for part in (link.relation, *link.bindings) for node in tree.walk(part)]
    binders = [node for node in nodes if isinstance(node, tree.Binder)]
    bearing = {
        "limits": any(node.upper == tree.INFINITY or node.lower == tree.MINUS_INFINITY for node in binders),
        "ends": any(node.kind == "Integral" for node in binders),
        "density": any(isinstance(x, tree.Random) and x.law == "Normal" and not x.copies for x in link.bindings),
    }
    names = [name for name, bears in bearing.items() if bears]
    first = ("pieces",) if are_many(link) else ()
    return ((*first, *ways) for size in range(len(names) + 1) for ways in combinations(names, size))


def _first(tries: Sequence[Callable[[float], Attempt]], deadline: float) -> Attempt:
    """The first that succeeds, or else the first failure. Each is told the part of the time that is fairly its own."""
    failures = []
    for place, attempt in enumerate(tries):
        # A search that ran out of time may have left questions marked as having no answer.
        context_of.cache_clear()
        try:
            with clock.until(deadline):
                result = attempt(clock.remaining() / min(len(tries) - place, 3))
        except Rejected as error:
            result = Attempt(reason=str(error))
        except (Stuck, Disproved, RecursionError):
            result = Attempt(reason=_NO_PROOF)
        except clock.OutOfTime:
            result = Attempt(reason="the search for a proof ran out of time")
        if result.certificate:
            return result
        failures.append(result)
        if time.monotonic() >= deadline:
            break
    return failures[0]


def _solved(link: Statement, goals: Sequence[Sequent]) -> list[Step]:
    search = Director(link, {}).search
    return [quadratics.prove(goal_of(goal, search)) for goal in goals]


def _proof(
    link: Statement, script: str | None, lemmas: Lemmas, ways: Ways, constant: Fraction | None, share: float
) -> Attempt:
    """Another way may show a value, and another constant an estimate, so those get only their share of the time."""
    director = Director(link, lemmas)
    stop = time.monotonic() + share
    demands, claim = translate(link, ways, constant)
    demands = list(dict.fromkeys(demands))
    options: dict[str, Json] = {"ways": list(ways)} if ways else {}
    options |= {"constant": number_text(constant)} if constant else {}
    defined: list[Step] = []
    try:
        with clock.until(stop):
            for demand in demands:
                defined.append(goal_of(demand, director.search).solve())
        with clock.until(stop if constant else time.monotonic() + clock.remaining()):
            proof = director.theorem(script, defined, claim if options else None)
    except (Stuck, Disproved, RecursionError):
        reason = _NO_PROOF
        for op, term in (demand.fact for demand in demands[len(defined) :][:1]):
            plain = not any(atom.head in ALL.values() for atom in term.atoms) and term.value is None
            plain &= not director.search.left
            reason += " that the statement has a value everywhere" + f", which needs {text(term)} {op} 0" * plain
        reason += director.failure()
    except clock.OutOfTime:
        reason = "the search for a proof ran out of time" + director.failure()
    else:
        content = {"statement": encode(link), **({"links": [options]} if options else {})}
        return Attempt(versioned(envelope("proof", **content, **serialize([*defined, proof])), link), outline(proof))
    names = {binding.name for binding in link.bindings if isinstance(binding, Integers | Reals | OneOf)}
    points = ({name: value for name, value in point.items() if name in names} for point in director.search.stuck)
    return Attempt(stuck=tuple(filter(None, points)), reason=reason)
