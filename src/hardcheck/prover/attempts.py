"""Asks the prover for a certificate, and has the kernel replay it. Nothing else certifies a result by steps."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

from flint import fmpq

from hardcheck.exact.failures import NoValue, OutOfTime, Unknown
from hardcheck.kernel.evidence import Certificate, Rejected, require
from hardcheck.kernel.printer import show
from hardcheck.kernel.replay import replay
from hardcheck.kernel.tree import (
    INFINITY,
    MINUS_INFINITY,
    Call,
    Expr,
    Limit,
    Relation,
    Statement,
    children,
    free_variables,
)
from hardcheck.kernel.witness import Formula, Witness
from hardcheck.language.build import substitute
from hardcheck.runtime.errors import InputError
from hardcheck.runtime.results import CheckResult

from .recall import KERNEL, proved
from .refute.certificates import known_point
from .refute.domain import Domain, Point
from .refute.search import Search
from .refute.witnesses import witness_coordinates, witness_of

if TYPE_CHECKING:
    from .proof.search import Attempt

Lemmas = Mapping[str, tuple[Statement, str | None]]

_MAX_WITNESSES = 6
_WITNESS_SECONDS = 0.5


class Abandoned(Exception):
    """The work beside a search has made that search pointless."""


@dataclass(frozen=True)
class Miss:
    """Why there is no proof, and the points at which the search stuck."""

    reason: str
    stuck: Sequence[Point] = ()


def _guarded(search: Callable[[], "Attempt"]) -> "Attempt":
    """The search is not trusted, so a fault in it costs this attempt and no more."""
    from .proof.search import Attempt

    try:
        return search()
    except (InputError, Abandoned, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # The panic of a library written in Rust is no Exception.
        return Attempt(reason=f"the search for a proof broke down ({type(error).__name__}: {str(error)[:80]})")


def proof(
    search: Search,
    deadline: float,
    script: str | None,
    lemmas: Lemmas,
    constants: Sequence[Fraction] = (),
    aside: Callable[[], None] = lambda: None,
) -> CheckResult | Miss:
    """The result, if the kernel accepts a proof of this very statement. `aside` is called now and then."""
    from .proof import clock  # Refutations do not pay for loading the prover.
    from .proof.search import prove

    statement, options = search.statement, {"constants": constants} if constants else {}
    with clock.sharing(aside):
        attempt = _guarded(lambda: prove(statement, deadline=deadline, script=script, lemmas=lemmas, **options))
    if attempt.certificate is None:
        stuck = [{name: fmpq(x.numerator, x.denominator) for name, x in point.items()} for point in attempt.stuck]
        return Miss(attempt.reason or "no proof was found", stuck)
    certificate = _located(search, attempt.certificate, max(deadline, time.monotonic() + _WITNESS_SECONDS))
    if certificate is None:
        return Miss("a proof was found, but no point that the kernel can place in the domain")
    try:
        established = replay(certificate)
    except Rejected as error:
        return Miss(f"the kernel rejected the proof that was found ({error})")
    if (established.establishes, established.statement) != ("proved", statement):
        return Miss("the proof that was found is about another statement")
    return replace(proved(statement, certificate, tuple(attempt.outline)), trusted=(*KERNEL, *established.trusted))


def _located(search: Search, certificate: Certificate, deadline: float) -> Certificate | None:
    """With a point of the domain: one that the kernel can evaluate, or else a witness with its proofs."""
    from .proof.search import located

    tried: list[Point] = []
    for seconds in (0, _WITNESS_SECONDS):
        if seconds:
            search.widen()
            search.run(min(deadline, time.monotonic() + seconds), lambda: len(search.witnesses) > len(tried) + 8)
        if (point := known_point(search, deadline)) is not None:
            return {**certificate, "point": point}
        for candidate in [x for x in (*search.witnesses, *search.unconfirmed) if x not in tried][:_MAX_WITNESSES]:
            tried.append(candidate)
            now = time.monotonic()
            if now < deadline and (witness := as_witness(search.domain, candidate)) is not None:
                stop = now + max((deadline - now) / 4, _WITNESS_SECONDS)
                if found := _guarded(partial(located, certificate, search.statement, witness, stop)).certificate:
                    return found
    return None


def as_witness(domain: Domain, point: Point) -> Witness | None:
    try:
        return witness_of(domain, domain.scope(point, time.monotonic() + _WITNESS_SECONDS))
    except (NoValue, Unknown, OutOfTime):
        return None


def refutation(statement: Statement, witness: Witness | None, deadline: float) -> CheckResult | None:
    """The result, if the kernel accepts a proof that `witness` is a counterexample."""
    from .proof.search import disprove

    if witness is None:
        return None
    certificate = _guarded(lambda: disprove(statement, witness, deadline)).certificate
    try:
        require(certificate, "no proof was found")
        established = replay(certificate)
    except Rejected:
        return None
    if (established.establishes, established.statement) != ("refuted", statement):
        return None
    trusted, point = (*KERNEL, *established.trusted), witness_coordinates(witness)
    return CheckResult("refuted", show(statement), "one point", True, trusted, point, certificate=certificate)


def missing_limit(statement: Statement, witness: Witness, deadline: float) -> CheckResult | None:
    """`undefined`, if the kernel accepts a proof that a limit is infinite at `witness`, or that its sides differ."""
    values = {name: x.body for name, x in witness.items() if isinstance(x, Formula) and not x.parameters}
    pending = list(children(statement.relation))
    while pending:
        node = pending.pop()
        pending += node.args if isinstance(node, Call) else ()
        claimed = node is statement.relation.left and statement.relation.right in (INFINITY, MINUS_INFINITY)
        if isinstance(node, Limit) and not claimed and free_variables(node) <= values.keys():
            for relation, cause in _lacks(substitute(node, values)):
                search = Search(Statement(relation))
                search.run(deadline)
                if not isinstance(shown := proof(search, deadline, None, {}), Miss):
                    reason = f"{show(node)} has no value: {cause}. This is proved: {show(relation)}"
                    result = CheckResult("undefined", show(statement), "one point", False, shown.trusted)
                    return replace(result, counterexample=witness_coordinates(witness), reason=reason)
    return None


def _lacks(limit: Expr) -> Iterator[tuple[Relation, str]]:
    assert isinstance(limit, Limit)
    both = not limit.approach.side and limit.approach.point not in (INFINITY, MINUS_INFINITY)
    sides = [replace(limit, approach=replace(limit.approach, side=side)) for side in (1, -1)] if both else [limit]
    if both:
        yield Relation("!=", *sides), "its two sides differ"
    for side, end in product(sides, (INFINITY, MINUS_INFINITY)):
        yield Relation("=", side, end), "it is infinite"
