"""Asks the prover for a certificate, and has the kernel replay it."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from flint import fmpq

from hardcheck.exact.failures import NoValue, OutOfTime, Unknown
from hardcheck.kernel.evidence import Certificate, Contradicted, Rejected
from hardcheck.kernel.replay import replay
from hardcheck.kernel.tree import (
    Statement,
)
from hardcheck.kernel.witness import Witness
from hardcheck.runtime.errors import InputError, InternalError
from hardcheck.runtime.results import CheckResult

from .recall import KERNEL, proved, refuted
from .refute.certificates import certify_point, known_point
from .refute.domain import Domain, Point
from .refute.judge import Judgement
from .refute.search import Search
from .refute.witnesses import witness_of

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
    if certificate is None:
        return None
    try:
        established = replay(certificate)
    except Rejected:
        return None
    if (established.establishes, established.statement) != ("refuted", statement):
        return None
    return replace(refuted(statement, certificate), trusted=(*KERNEL, *established.trusted))


def certified(search: Search, found: Judgement, result: CheckResult, deadline: float) -> CheckResult:
    """`result`, with a certificate for `found`. Without one the evaluator's word stands, and `trusted` says so."""
    try:
        certificate = certify_point(search.statement, found, deadline)
        return replace(result, certified=True, trusted=KERNEL, certificate=certificate)
    except Contradicted as error:
        raise InternalError(f"the evaluator says {found.verdict}, but the kernel says that {error}") from None
    except Rejected:
        witness = as_witness(search.domain, found.point) if found.verdict == "refuted" else None
    if (shown := refutation(search.statement, witness, deadline)) is None:
        return result
    return replace(result, certified=True, trusted=shown.trusted, certificate=shown.certificate)
