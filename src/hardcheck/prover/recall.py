"""A verdict from a cached certificate, with no search. The kernel replays it, and it must be about the statement."""

from __future__ import annotations

from dataclasses import replace
from math import inf
from typing import TYPE_CHECKING

from hardcheck.kernel.evidence import Certificate, Json
from hardcheck.kernel.printer import show
from hardcheck.kernel.replay import replay
from hardcheck.kernel.tree import ESTIMATES, OneOf, Statement
from hardcheck.kernel.witness import CONSTANT, decode_witness
from hardcheck.language.latex import to_latex
from hardcheck.runtime.results import CheckResult

if TYPE_CHECKING:
    from hardcheck.runtime.cache import Cache

KERNEL = ("hardcheck's parser and kernel",)


def remember(cache: Cache, key: str, result: CheckResult) -> None:
    if result.certified and result.certificate:
        cache.store(key, {"certificate": result.certificate, "outline": result.outline})


def recall(cache: Cache, key: str, statement: Statement) -> CheckResult | None:
    """Call it in a worker. Of the record, only the outline of a proof is taken at its word. Repairs are not kept."""
    return replayed(cache.load(key), statement)


def replayed(record: Json, statement: Statement) -> CheckResult | None:
    """What the record's certificate establishes, if the kernel accepts it and it is about `statement`."""
    try:
        certificate = record["certificate"]
        established = replay(certificate)
        if established.statement != statement:
            return None
        if established.establishes == "proved":
            result = proved(statement, certificate, tuple(map(str, record.get("outline", ()))))
        elif statement.rest:
            return None  # The verdicts of the other links are not in the certificate.
        elif "witness" in certificate:
            result = refuted(statement, certificate)
        else:
            result = _failure(statement, certificate["point"])
    except Exception:  # Whatever is wrong with a record, the search takes over.
        return None
    if result.verdict != established.establishes:
        return None
    trusted = (*KERNEL, *established.trusted)
    return replace(result, certified=True, trusted=trusted, certificate=certificate, latex=to_latex(statement))


def proved(statement: Statement, certificate: Certificate, outline: tuple[str, ...]) -> CheckResult:
    """For a certificate that the kernel has accepted. What it trusts is left to the caller."""
    constants = [options.get("constant") for options in certificate.get("links", [{}])]
    result = CheckResult("proved", show(statement), "the whole domain", True, outline=outline, certificate=certificate)
    if not statement.rest:
        return replace(result, constant=constants[0])
    parts = zip(statement.links, constants, strict=True)
    links = (CheckResult("proved", show(link), result.scope, True, constant=c) for link, c in parts)
    return replace(result, links=tuple(links))


def refuted(statement: Statement, certificate: Certificate) -> CheckResult:
    """As `proved`, for a counterexample with a witness."""
    from .refute.witnesses import witness_coordinates

    point = witness_coordinates(decode_witness(certificate["witness"]))
    reason = f"it is false there, whatever the constant {CONSTANT}" if statement.relation.op in ESTIMATES else None
    return CheckResult("refuted", show(statement), "one point", True, (), point, reason=reason, certificate=certificate)


def _failure(statement: Statement, point: Json) -> CheckResult:
    """The counterexample and the values there, worked out again from the point that the kernel accepted."""
    from hardcheck.language.reader import read_expression

    from .refute.domain import Domain, Point
    from .refute.judge import judge
    from .refute.report import failure

    domain = Domain(statement)
    values: Point = {}
    for variable in domain.variables:
        given = point[variable.name]
        if isinstance(variable, OneOf):
            coordinate = variable.values[given["member"]]
        else:
            coordinate = read_expression("({}) + ({})*sqrt({})".format(*given) if isinstance(given, list) else given)
        values = {**values, variable.name: domain.scope(values, inf).value(coordinate)}
    return failure(statement, judge(statement.relation, domain.scope(values, inf)), inf)
