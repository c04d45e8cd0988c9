"""`hardcheck.certify`."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from hardcheck.formats.reading import Choices, column_choices
from hardcheck.kernel.evidence import Established, Json, PastLimit, Rejected, require
from hardcheck.kernel.learning.checker import check_network, is_about
from hardcheck.kernel.learning.data import Data
from hardcheck.kernel.learning.hypotheses import model_of
from hardcheck.kernel.printer import show
from hardcheck.kernel.replay import Unreadable, parse, rejecting_malformed, replay
from hardcheck.kernel.tree import Statement
from hardcheck.language.reader import read_statement
from hardcheck.runtime import workers
from hardcheck.runtime.errors import InputError, InternalError
from hardcheck.runtime.files import AnyPath, descriptor_of
from hardcheck.runtime.results import Result, jsonable
from hardcheck.runtime.text import read_text

from .sources import Source

Evidence = AnyPath | Mapping[str, Json]
# Hears how the data was read.
Listener = Callable[[tuple[str, ...]], None]

_NETWORK_KEYS = {"layers", "terms", "clauses", "parity"}


@dataclass(frozen=True)
class CertifyResult(Result):
    """What the kernel made of a certificate. `summary` says what it establishes, or why it is invalid."""

    valid: bool
    summary: str
    establishes: str | None = None
    statement: str | None = None
    model: str | None = None
    errors: int | None = None
    lower_bound: int | None = None
    trusted: tuple[str, ...] = ()
    # Why the replay did not end. The certificate is then neither known to be valid nor to be invalid.
    reason: str | None = None

    def __bool__(self) -> bool:
        return self.valid


def certify(
    certificate: Evidence,
    *,
    statement: str | None = None,
    data: AnyPath | None = None,
    label: str | int | None = None,
    positive: object = None,
    ignore: Iterable[str | int] = (),
    one_hot: bool = False,
    header: bool | None = None,
    keep: Iterable[str | int] = (),
    separator: str | None = None,
    decimal: str | None = None,
    timeout: float | None = None,
) -> CertifyResult:
    """Replay a certificate, or check a network, with the kernel alone. Either is a file or its JSON as a dict.

    With `statement` it must be a proof of that statement. With `data`, a file that the other arguments say how to read
    as for `train`, it must be about that data set; a bare network needs it. Raises InputError for what cannot be read.
    If `timeout` seconds pass first, `valid` is False and `reason` says so.

    >>> from hardcheck import check
    >>> proof = check("2*x = x + x for x in R").certificate
    >>> certify(proof).establishes, certify(proof, statement="2*x = x for x in R").valid
    ('proved', False)
    """
    choices = Choices(
        label, positive, column_choices(ignore), one_hot, header, column_choices(keep), separator, decimal
    )
    return certify_against(certificate, statement, None if data is None else Source(data, None, choices), timeout)


def certify_against(
    evidence: Evidence,
    statement: str | None,
    source: Source | None,
    timeout: float | None = None,
    on_read: Listener = lambda account: None,
) -> CertifyResult:
    if statement is not None and source is not None:
        raise InputError("a certificate is about a statement or about data, so give only one of the two")
    if timeout is None:
        return _certify(evidence, statement, source, on_read)
    evidence = dict(evidence) if isinstance(evidence, Mapping) else os.fspath(evidence)
    paths = [path for path in (evidence, source and source.path) if isinstance(path, str)]
    piped = [path for path in paths if descriptor_of(path) is not None]
    if len(piped) > 1:
        raise InputError("under a time limit, only one of the certificate and the data can come from a pipe")
    task = evidence, statement, source, workers.report
    outcome = workers.call(_certify, *task, timeout=timeout, on_report=on_read, reads=piped[0] if piped else None)
    if outcome.failure in ("error", "crash"):
        raise InternalError(outcome.detail)
    if outcome.value is None:
        return CertifyResult(False, f"the replay did not end: {outcome.detail}", reason=outcome.detail)
    return outcome.value


def _certify(evidence: Evidence, statement: str | None, source: Source | None, on_read: Listener) -> CertifyResult:
    def read(model: str) -> Data:
        assert source is not None
        reading = source.read(model)
        on_read(reading.account)
        return reading.data.scaled()

    expected = None if statement is None else read_statement(statement)
    name = "the certificate" if isinstance(evidence, Mapping) else str(evidence)
    try:
        # Through JSON text, a dict's floats are read as the decimals that they print as, like those of a file.
        content = parse(json.dumps(jsonable(evidence))) if isinstance(evidence, Mapping) else parse(read_text(evidence))
        found = _establish(content, expected, read if source else None, source)
    except (Unreadable, PastLimit, _NoData) as error:
        raise InputError(f"{name}: {error}") from None
    except Rejected as error:
        return CertifyResult(False, str(error))
    text = show(found.statement) if found.statement else None
    return CertifyResult(
        True, found.summary, found.establishes, text, found.model, found.errors, found.lower_bound, found.trusted
    )


class _NoData(Exception):
    pass


def _network_in(content: Json) -> Json:
    """A bare network, or the one in what `train --json` prints. None for a certificate."""
    if not isinstance(content, dict) or "format" in content:
        return None
    return content if _NETWORK_KEYS & content.keys() else content.get("network")


def _establish(
    content: Json, expected: Statement | None, reader: Callable[[str], Data] | None, source: Source | None
) -> Established:
    if (network := _network_in(content)) is not None:
        if reader is None:
            raise _NoData("a network says nothing alone; name the data to check it on, with --data")
        with rejecting_malformed():
            model = model_of(network)
        data = reader(model)
        with rejecting_malformed():
            return check_network(network, data)
    found = replay(content)
    if expected is not None:
        proves = found.establishes == "proved" and found.statement == expected
        require(proves, f"this is not a proof of {show(expected)}. What it establishes is: {found.summary}")
    if source is not None and found.establishes == "unsatisfiable":
        from hardcheck.reducing.solving import is_about_instance

        about = source.path is not None and is_about_instance(content, source.path)
        require(about, f"this is not about the given file. What it establishes is: {found.summary}")
    elif reader is not None:
        about = found.model is not None and is_about(content, reader(found.model))
        require(about, f"this is not about the given data. What it establishes is: {found.summary}")
    return found
