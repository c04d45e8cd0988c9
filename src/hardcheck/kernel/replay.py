"""The kernel's one entrance: read a certificate, and hand it to the checker of its kind."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .evidence import FORMAT, VERSIONS, Established, Json, PastLimit, Rejected, integer, rational, require
from .treejson import decode

MAX_BYTES = 10**9
_MALFORMED = LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError, StopIteration


class Unreadable(Exception):
    """The file cannot be read as JSON, so there is nothing to judge."""


def load(path: Path) -> Json:
    """The JSON in a file. Messages leave it to the caller to name the file."""
    try:
        if path.stat().st_size >= MAX_BYTES:
            raise PastLimit("the file reaches the limit of 1 GB for a certificate")
        return parse(path.read_bytes())
    except OSError as error:
        raise Unreadable(error.strerror) from None


def parse(text: str | bytes) -> Json:
    """JSON, with its decimals as exact fractions. Bytes are UTF-8, UTF-16 or UTF-32."""
    try:
        return json.loads(text, parse_float=rational, parse_int=_whole, parse_constant=rational)
    except ValueError as error:
        raise Unreadable(f"not JSON: {error}") from None
    except RecursionError:
        raise Unreadable("the JSON is nested too deeply") from None
    except Rejected as error:
        raise Unreadable(str(error)) from None


def _whole(text: str) -> int:
    return int(text) if len(text) < 100 else rational(text).numerator


@contextmanager
def rejecting_malformed() -> Iterator[None]:
    """Checkers index and unpack untrusted JSON freely. Whatever goes wrong in doing so is a rejection."""
    try:
        yield
    except _MALFORMED as error:
        raise Rejected(f"malformed certificate ({type(error).__name__}: {str(error)[:80]})") from error
    except MemoryError:
        raise PastLimit("replaying the certificate needs more memory than there is") from None


def replay(certificate: Json) -> Established:
    """What `certificate` establishes. Raises Rejected, with the reason, if it establishes nothing."""
    with rejecting_malformed():
        require(certificate.get("format") == FORMAT, f'this is not a certificate: "format" is not "{FORMAT}"')
        require(integer(certificate["version"]) in VERSIONS, "this hardcheck reads certificates of versions 1 and 2")
        # Each checker is imported on use, so that a replay loads only the code that it trusts.
        match certificate["kind"]:
            case "proof":
                from .identity.checker import check_proof
                from .point.checker import check_in_domain

                # A proof over an empty domain would be valid and say nothing.
                if "witness" not in certificate:
                    check_in_domain(decode(certificate["statement"]), certificate["point"])
                return check_proof(certificate)
            case "counterexample":
                from .identity.checker import check_counterexample

                return check_counterexample(certificate)
            case "point":
                from .point.checker import check_point

                return check_point(certificate)
            case "training":
                from .learning.checker import check_training

                return check_training(certificate)
            case "reduction" | "embedding":
                from .reduction.checker import check_reduction

                return check_reduction(certificate)
            case "unsatisfiable":
                from .reduction.unsatisfiable import check_unsatisfiable

                return check_unsatisfiable(certificate)
            case "eigenvalue":
                from .eigenvalue import check_eigenvalue

                return check_eigenvalue(certificate)
            case "svm":
                from .svm import check_svm

                return check_svm(certificate)
    raise Rejected("unknown kind of certificate")
