"""Points in the form that the kernel reads."""

import time
from collections.abc import Iterator

from hardcheck.exact.evaluate import Scope
from hardcheck.exact.failures import OutOfTime
from hardcheck.exact.terms import HALF, ONE, ZERO, Term, Value
from hardcheck.kernel.evidence import Certificate, Imprecise, Json, Rejected, envelope, require
from hardcheck.kernel.point.checker import DEFAULT_PRECISION, MAX_PRECISION, check_in_domain
from hardcheck.kernel.replay import rejecting_malformed, replay
from hardcheck.kernel.tree import OneOf, Statement
from hardcheck.prover.encoding import encode

from ..versions import versioned
from .domain import Domain
from .judge import Judgement
from .search import Search


def _coordinate(value: Value) -> Json:
    if not isinstance(value, Term):
        return str(value)
    rational, roots = ZERO, []
    for monomial, poly in value.parts.items():
        radicand = ONE
        for atom, exponent in monomial:
            if (atom.kind, exponent) != ("radix", HALF):
                raise Rejected("the point is not of the form a + b*sqrt(m)")
            radicand *= atom.argument
        if monomial:
            roots += [poly.leading_coefficient(), radicand]
        else:
            rational = poly.leading_coefficient()
    if len(roots) > 2:
        raise Rejected("the point is not of the form a + b*sqrt(m)")
    return [str(number) for number in (rational, *roots)]


def _point(domain: Domain, scope: Scope) -> Json:
    """Raises Rejected if the kernel has no form for the point."""
    require(domain.variables == domain.given, "the point is not made of numbers")

    def members(binding: OneOf) -> Iterator[int]:
        return (i for i, member in enumerate(binding.values) if scope.value(member) == scope.values[binding.name])

    return {
        x.name: {"member": next(members(x))} if isinstance(x, OneOf) else _coordinate(scope.values[x.name])
        for x in domain.variables
    }


def certify_point(statement: Statement, found: Judgement, deadline: float) -> Certificate:
    """A certificate that the kernel has replayed for this statement and verdict. Raises Rejected if there is none."""
    domain = Domain(statement)
    try:
        point = _point(domain, domain.scope(found.point, deadline))
    except OutOfTime:
        raise Rejected("time ran out") from None
    precision = DEFAULT_PRECISION
    while True:
        certificate = envelope(
            "point", statement=encode(statement), verdict=found.verdict, point=point, precision=precision
        )
        certificate = versioned(certificate, statement)
        try:
            established = replay(certificate)
        except Imprecise:
            if precision >= MAX_PRECISION or time.monotonic() > deadline:
                raise
            precision *= 2
        else:
            if (established.establishes, established.statement) != (found.verdict, statement):
                raise Rejected("the certificate is about something else")
            return certificate


def known_point(search: Search, deadline: float) -> Json | None:
    """One of the points that `search` met, which the kernel accepts as lying in the domain."""
    for witness in search.witnesses:
        try:
            point = _point(search.domain, search.domain.scope(witness, deadline))
            with rejecting_malformed():
                check_in_domain(search.statement, point)
        except (Rejected, OutOfTime):
            continue
        return point
    return None
